//! How a loop counts: so that it iterates a few times, and ends well within the oracle's fuel.

use misfold_ir::{BinaryOp, Flags, IntPredicate, Type, Value};
use strum::VariantArray;

use super::places::{bounded, gep, new_object};
use crate::builder::{Builder, Place, Span, width_of};
use crate::constants::{some_integer, wrap};
use crate::operands::{new_parameter, partner_of, some_value, value_or_constant};

/// The most trips that a constant count is followed for.
const LONGEST_FIXED: i64 = 24;

/// Where the counter is tested.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Test {
    Top,
    /// At the bottom, after the step.
    Next,
    /// At the bottom, as it was before the step.
    Last,
}

#[derive(Clone, Copy)]
pub(crate) struct Count {
    pub start: Value,
    /// Each trip applies this operation, with `step` as its second operand.
    pub op: BinaryOp,
    pub step: i128,
    pub flags: Flags,
    pub test: Test,
    /// The loop goes on while this holds of the counter and the limit.
    pub goes_on: IntPredicate,
    pub limit: Value,
    /// The values of the counter within the loop, if they suit an index.
    pub span: Option<Span>,
    /// Where the counter points, if it is a pointer that moves on by one cell.
    pub cursor: Option<Place>,
    /// The most trips that it makes, on the inputs that are meant for it.
    pub trips: i64,
}

impl Count {
    /// Up by ones, with no flag.
    fn new(start: Value, goes_on: IntPredicate, limit: Value, test: Test, trips: i64) -> Count {
        let (op, flags) = (BinaryOp::Add, Flags::empty());
        Count { start, op, step: 1, flags, test, goes_on, limit, span: None, cursor: None, trips }
    }
}

/// A count of any kind, of about `most` trips at most.
pub fn any_count(b: &mut Builder, most: i64) -> Count {
    let test = b.choices.pick(&[Test::Next, Test::Next, Test::Top, Test::Last]);
    match b.choices.below(20) {
        0..9 => upward(b, most, test),
        9 | 10 => downward(b, most, test),
        11..15 if b.loops().is_empty() => free_count(b, test),
        15 if b.loops().is_empty() => shifting(b, test),
        16 => walking(b, most, test),
        _ => fixed_count(b, most.min(LONGEST_FIXED), test),
    }
}

fn counter_type(b: &mut Builder) -> Type {
    let own = Type::Int(b.mix.width.max(8));
    b.choices.pick(&[own, own, b.index_type(), Type::I32])
}

fn some_of(b: &mut Builder, flags: Flags) -> Flags {
    flags.iter().filter(|_| b.choices.chance(55)).collect()
}

/// A bound from `least` to `most`, which is a constant or depends on the input.
fn some_bound(b: &mut Builder, ty: Type, least: i64, most: i64) -> Value {
    if most <= least || b.choices.chance(35) {
        let bound = b.choices.within((least + 1).min(most)..=most).max(least);
        let bound = b.remember(bound.into());
        return b.body.int(ty, bound);
    }
    let bounded = bounded(b, ty, most - least);
    let flags = some_of(b, Flags::NUW | Flags::NSW);
    if least == 0 { bounded } else { b.binary_with(BinaryOp::Add, flags, bounded, least.into()) }
}

/// From near zero, up to a bound. The counter stays below `most`, if that is 8 or more.
pub fn upward(b: &mut Builder, most: i64, test: Test) -> Count {
    use IntPredicate::*;
    let ty = counter_type(b);
    let (start, step) = (b.choices.pick(&[0, 0, 0, 1, 2]), b.choices.pick(&[1, 1, 1, 1, 2, 3]));
    let goes_on =
        b.choices.pick(&[Ult, Slt, Ule, Sle, Ne, Ne, Ne][..if step == 1 { 7 } else { 4 }]);
    let last = (most - 1 - step).max(start + 2);
    // With no bound of its own, it overruns its arrays or its fuel on larger inputs.
    let is_unbounded = b.loops().is_empty() && goes_on != Ne && b.choices.chance(10);
    let least = if goes_on == Ne { start + 1 } else { 0 };
    let limit = if is_unbounded { new_parameter(b, ty) } else { some_bound(b, ty, least, last) };
    let count = Count::new(b.body.int(ty, start.into()), goes_on, limit, test, last / step + 2);
    let flags = some_of(b, Flags::NUW | Flags::NSW);
    Count { step: step.into(), flags, span: Some((start, last + step)), ..count }
}

/// From a bound below `most`, down to zero.
pub fn downward(b: &mut Builder, most: i64, test: Test) -> Count {
    let (ty, first) = (counter_type(b), (most - 1).max(2));
    let (start, flags) = (some_bound(b, ty, 1, first), some_of(b, Flags::NSW));
    let goes_on = b.choices.pick(&[IntPredicate::Ne, IntPredicate::Sgt, IntPredicate::Ugt]);
    let count = Count::new(start, goes_on, b.body.int(ty, 0), test, first + 1);
    Count { step: -1, flags, span: Some((0, first)), ..count }
}

/// A pointer, from the start of an array to an end that is at most `most` cells on.
pub fn walking(b: &mut Builder, most: i64, test: Test) -> Count {
    let start = new_object(b, true, true);
    let place = b.place(start);
    let size = b.size_of(place.cell);
    let most = most.min(place.above / size - 1);
    let length = some_bound(b, b.index_type(), 1, most);
    let goes_on = b.choices.pick(&[IntPredicate::Ne, IntPredicate::Ult]);
    let limit = gep(b, place.cell, &[start, length], place.unbounded(), true);
    let cursor = Some(place.advanced(0, most * size, size));
    Count { cursor, ..Count::new(start, goes_on, limit, test, most + 1) }
}

/// From one value to another, by ones, in a type so narrow that it must get there.
fn free_count(b: &mut Builder, test: Test) -> Count {
    use IntPredicate::*;
    let width = b.mix.width.clamp(3, 8);
    let (step, goes_on) =
        b.choices.pick(&[(1, Ult), (1, Slt), (1, Ne), (-1, Ugt), (-1, Sgt), (-1, Ne)]);
    let safe = match goes_on {
        Ult => Flags::NUW,
        Slt | Sgt => Flags::NSW,
        _ => Flags::empty(),
    };
    let flags = some_of(b, safe);
    let start = value_or_constant(b, Type::Int(width));
    let limit = partner_of(b, start);
    Count { step, flags, ..Count::new(start, goes_on, limit, test, 1 << width) }
}

/// Shifts a value until none of its bits is left.
fn shifting(b: &mut Builder, test: Test) -> Count {
    let ty = counter_type(b);
    let (start, trips) = (some_value(b, ty), i64::from(width_of(ty)) + 1);
    let op = b.choices.pick(&[BinaryOp::LShr, BinaryOp::LShr, BinaryOp::Shl]);
    Count { op, ..Count::new(start, IntPredicate::Ne, b.body.int(ty, 0), test, trips) }
}

/// From zero by ones, a constant number of times.
pub fn exactly(b: &mut Builder, trips: i64) -> Count {
    let ty = b.index_type();
    let [start, limit] = [0, trips].map(|it| b.body.int(ty, it.into()));
    let flags = some_of(b, Flags::NUW | Flags::NSW);
    let goes_on = b.choices.pick(&[IntPredicate::Ult, IntPredicate::Ne]);
    Count {
        flags,
        span: Some((0, trips - 1)),
        ..Count::new(start, goes_on, limit, Test::Next, trips)
    }
}

/// Constants throughout, often across a point where the counter wraps.
fn fixed_count(b: &mut Builder, most: i64, test: Test) -> Count {
    let width = b.mix.width.clamp(3, 64);
    let step = if b.choices.coin() { b.choices.pick(&[1, -1]) } else { some_integer(b, width) };
    let trips = b.choices.within(2..=most.max(2));
    let before = b.choices.within(0..=trips);
    let start = wrap(width, some_integer(b, width) - step * i128::from(before));
    let limit = wrap(width, start + step * i128::from(trips));
    let counters = (0..=most.max(2) + 1).map(|trip| wrap(width, start + step * i128::from(trip)));
    let tested = counters.clone().skip(usize::from(test == Test::Next));
    let ends = |goes_on| tested.clone().position(|it| !holds(goes_on, it, limit));
    let options = IntPredicate::VARIANTS.iter().filter(|&&it| ends(it).is_some_and(|at| at > 0));
    let goes_on = b.choices.pick_any(options).copied().unwrap_or(IntPredicate::Ne);

    let stepped = counters.take(ends(goes_on).unwrap_or(0) + 1);
    let unsigned = |value: i128| value & ((1 << width) - 1);
    let mut safe = Flags::empty();
    safe.set(Flags::NSW, stepped.clone().all(|it| wrap(width, it + step) == it + step));
    safe.set(Flags::NUW, stepped.clone().all(|it| (unsigned(it) + unsigned(step)) >> width == 0));
    let [start, limit] = [start, limit].map(|it| b.body.int(Type::Int(width), it));
    let flags = some_of(b, safe);
    Count { step, flags, ..Count::new(start, goes_on, limit, test, most + 2) }
}

/// Compares values that are sign-extended from one width, which keeps their unsigned order too.
fn holds(predicate: IntPredicate, left: i128, right: i128) -> bool {
    use IntPredicate::*;
    let order =
        if predicate.is_signed() { left.cmp(&right) } else { (left as u128).cmp(&(right as u128)) };
    match predicate {
        Eq => order.is_eq(),
        Ne => order.is_ne(),
        Ugt | Sgt => order.is_gt(),
        Uge | Sge => order.is_ge(),
        Ult | Slt => order.is_lt(),
        Ule | Sle => order.is_le(),
    }
}
