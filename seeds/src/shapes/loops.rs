//! Loops. Each has a counter that ends it, whatever its body does.

use misfold_ir::{
    Attachment, BinaryOp, BlockId, Constant, Flags, Inst, IntPredicate, Op, Type, Value,
};

use super::counts::{Count, Test, any_count, exactly, upward};
use super::flow::{early_exit, enter, exit_if, new_condition};
use super::memory::{initialise, load, store, uninitialised_local};
use super::places::{cell_at, offset_from};
use super::recurrences::{Recurrence, Update, next_value, some_recurrence};
use super::scalars::{arithmetic, division, some_number};
use super::{Shape, some_statements};
use crate::aliasing::add_mixed_types;
use crate::annotations::{loop_hints, some_flags};
use crate::builder::{Builder, Label, LoopFrame, Transformation};
use crate::operands::some_value;
use crate::operation::{apply, some_comparison};
use crate::weights::INVARIANTS;

/// The trips that all the loops of a nest make together, roughly.
const NEST_TRIPS: i64 = 160;

pub fn trips_left(b: &Builder) -> i64 {
    b.loops().iter().fold(NEST_TRIPS, |left, frame| left / frame.trips).max(3)
}

pub fn counted_loop(b: &mut Builder) {
    let most = b.choices.pick(&[4, 4, 8, 14]).min(trips_left(b));
    let count = any_count(b, most);
    let recurrences = some_recurrences(b, &[0, 1, 1, 2, 2, 3], &count);
    let invariant_exit = b.choices.chance(10).then(|| new_condition(b));
    emit_loop(b, count, recurrences, |b| {
        invariant_exit.into_iter().for_each(|condition| exit_if(b, condition));
        some_statements(b, 1, 6);
        match b.choices.below(10) {
            7 => further_bound(b),
            8 | 9 => early_exit(b),
            _ => {}
        }
    });
}

/// Leaves the loop at a bound that each trip works out anew from invariants. The number of trips
/// can still be computed, though perhaps not safely before the loop.
pub fn further_bound(b: &mut Builder) {
    let counter = b.loops().last().map(|frame| frame.counter);
    let Some(counter) = counter.filter(|&it| b.ty(it).is_int() && b.is_available(it)) else {
        return;
    };
    let ty = b.ty(counter);
    let bound = b.over_invariants(|b| {
        let value = some_value(b, ty);
        b.choices.pick(&[arithmetic, division])(b, value)
    });
    let comparison = some_comparison(b, ty);
    let condition = apply(b, comparison, &[counter, bound]);
    exit_if(b, condition);
}

pub fn state_machine(b: &mut Builder) {
    let count = upward(b, 8.min(trips_left(b)), Test::Next);
    let state = Recurrence { start: b.body.int(Type::I32, 0), update: Update::Transition };
    emit_loop(b, count, vec![state], |b| some_statements(b, 0, 1));
}

/// As many recurrences as one of `numbers` says.
pub fn some_recurrences(b: &mut Builder, numbers: &[usize], count: &Count) -> Vec<Recurrence> {
    (0..b.choices.pick(numbers)).map(|_| some_recurrence(b, count)).collect()
}

/// Whether a loop with this count goes on when its counter is `counter`, and branches on that.
fn test_count(b: &mut Builder, count: &Count, counter: Value, on: &mut Label, exit: &mut Label) {
    let is_inverted = b.choices.chance(40);
    let predicate = if is_inverted { count.goes_on.inverse() } else { count.goes_on };
    let mut test = Inst::new(Op::ICmp(predicate), Type::I1, [counter, count.limit]);
    if count.span.is_some() {
        test.flags = some_flags(b, &test.op, Type::I1);
    }
    let test = b.emit(test);
    if is_inverted { b.branch(test, exit, on) } else { b.branch(test, on, exit) }
}

/// Emits a loop whose `body` may leave it early, or skip to its next trip.
pub fn emit_loop(
    b: &mut Builder,
    count: Count,
    recurrences: Vec<Recurrence>,
    body: impl FnOnce(&mut Builder),
) {
    let (mut header, mut exit) = (b.label(), b.label());
    let is_variable = |value| b.body.as_constant(value).is_none();
    let may_skip = is_variable(count.start) || is_variable(count.limit);
    if count.test != Test::Top && may_skip && b.choices.chance(35) {
        let mut preheader = b.label();
        test_count(b, &count, count.start, &mut preheader, &mut exit);
        b.arrive(&preheader);
    }
    let (preheader, invariants) = (b.block(), b.scope().len());
    b.jump(&mut header);
    b.arrive(&header);
    let counter = b.emit(Inst::phi(b.ty(count.start), [(count.start, preheader)]));
    if let Some(span) = count.span {
        b.spanned(counter, span);
    }
    let (phis, mut counters) = header_phis(b, &recurrences, preheader);
    match count.cursor {
        Some(place) => drop(b.placed(counter, place)),
        None => counters.push(counter),
    }

    let step = |b: &mut Builder| match count.cursor {
        Some(place) => next_value(b, Update::Advance(1, place), counter),
        None => b.binary_with(count.op, count.flags, counter, count.step),
    };
    let early_next =
        b.choices.chance(if count.test == Test::Top { 60 } else { 20 }).then(|| step(b));
    b.mark_used(counter);
    if let Some(next) = early_next {
        b.mark_used(next);
        if count.cursor.is_none() {
            counters.push(next);
        }
    }
    if count.test == Test::Top {
        let mut on = b.label();
        test_count(b, &count, counter, &mut on, &mut exit);
        b.arrive(&on);
    }
    let is_direct = count.test == Test::Top && early_next.is_some();
    let latch =
        if is_direct { Label { block: header.block, edges: Vec::new() } } else { b.label() };
    b.loops_mut().iter_mut().for_each(|outer| outer.suits = Some(Transformation::UnrollAndJam));
    let frame = LoopFrame {
        counter,
        counters,
        carried: phis.clone(),
        grid: None,
        exit,
        latch,
        invariants,
        trips: count.trips,
        suits: None,
    };
    let LoopFrame { mut exit, mut latch, suits, .. } = b.in_loop(frame, body);
    let shortcuts = if is_direct { std::mem::take(&mut latch.edges) } else { Vec::new() };
    if !latch.edges.is_empty() {
        b.jump(&mut latch);
        enter(b, latch);
    }

    let updates = recurrences.iter().zip(&phis).map(|(it, &phi)| next_value(b, it.update, phi));
    let updates: Vec<_> = updates.collect();
    let next = early_next.unwrap_or_else(|| step(b));
    match count.test {
        Test::Top => b.jump(&mut header),
        Test::Next => test_count(b, &count, next, &mut header, &mut exit),
        Test::Last => test_count(b, &count, counter, &mut header, &mut exit),
    }
    hint_loop(b, &phis, suits);
    for (&phi, &update) in phis.iter().zip(&updates).chain([(&counter, &next)]) {
        add_incoming(b, phi, update, b.block());
        let unchanged = if phi == counter { next } else { phi };
        shortcuts.iter().for_each(|edge| add_incoming(b, phi, unchanged, edge.from));
    }
    for (&phi, &update) in phis.iter().zip(&updates) {
        let is_early = count.test == Test::Top || b.choices.chance(15);
        b.mark_unused(if is_early { phi } else { update });
    }
    if b.choices.chance(if b.mix.walks_arrays() { 5 } else { 25 }) {
        b.mark_unused(counter);
    }
    enter(b, exit);
}

/// A phi for each recurrence, and those of them that are integers which change by a step.
fn header_phis(
    b: &mut Builder,
    all: &[Recurrence],
    preheader: BlockId,
) -> (Vec<Value>, Vec<Value>) {
    let (mut phis, mut counters) = (Vec::new(), Vec::new());
    for &Recurrence { start, update } in all {
        let phi = b.emit(Inst::phi(b.ty(start), [(start, preheader)]));
        match update {
            Update::Advance(_, place) => drop(b.placed(phi, place)),
            Update::Step(..) | Update::Lag if b.ty(phi).is_int() => counters.push(phi),
            // A reduction that the body also uses is no reduction.
            Update::Reduce | Update::ReduceIf | Update::ReplaceIf if b.choices.chance(70) => {
                b.hide(phi)
            }
            _ => {}
        }
        phis.push(phi);
    }
    (phis, counters)
}

fn add_incoming(b: &mut Builder, phi: Value, value: Value, from: BlockId) {
    let Some(phi) = phi.as_inst() else { return };
    b.mark_used(value);
    b.body[phi].operands.push(value);
    b.body[phi].blocks.push(from);
}

/// Asks for the loop that has just been closed to be vectorized or unrolled, whatever the cost.
fn hint_loop(b: &mut Builder, phis: &[Value], suits: Option<Transformation>) {
    let number =
        |b: &mut Builder, options: &[i128]| Constant::int(Type::I32, b.choices.pick(options));
    let mut hints = Vec::new();
    // Asking for vectors also allows float operations to be reordered.
    let carries_floats = phis.iter().any(|&phi| b.ty(phi).scalar().is_float());
    let rate = if b.mix.walks_arrays() { 70 } else { 10 };
    if suits == Some(Transformation::UnrollAndJam) && b.choices.chance(rate) {
        hints.push(("unroll_and_jam.count", number(b, &[2, 2, 3, 4])));
    } else if !carries_floats && b.choices.chance(rate) {
        hints.push(("vectorize.width", number(b, &[2, 4, 4, 8])));
        hints.push(("interleave.count", number(b, &[1, 1, 2])));
        if b.choices.chance(25) {
            hints.push(("vectorize.predicate.enable", Constant::bool(true)));
        }
    } else if b.choices.chance(15) {
        hints.push(("unroll.count", number(b, &[2, 3, 4])));
    }
    let is_distributable = suits == Some(Transformation::Distribute);
    if b.choices.chance(if is_distributable { 90 } else { rate / 5 }) {
        hints.push(("distribute.enable", Constant::bool(true)));
    }
    let hints: Option<Attachment> = (!hints.is_empty()).then(|| loop_hints(b, hints));
    if let Some(terminator) = b.body.terminator(b.block()) {
        b.body[terminator].attachments.extend(hints);
    }
}

/// A statement over values from before the loop, often under a condition.
pub fn invariant(b: &mut Builder) {
    let shape = b.choices.weighted(INVARIANTS);
    if b.loops().is_empty() {
        return shape.emit(b);
    }
    let spoils_loop = b.mix.walks_arrays() && shape == Shape::ExternalCall;
    let shape = if spoils_loop { Shape::Load } else { shape };
    perhaps_guarded(b, |b| b.over_invariants(|b| shape.emit(b)));
}

fn perhaps_guarded(b: &mut Builder, work: impl FnOnce(&mut Builder)) {
    let mut join = b.choices.chance(45).then(|| b.label());
    if let Some(join) = &mut join {
        let (condition, mut arm) = (new_condition(b), b.label());
        b.branch(condition, &mut arm, join);
        b.arrive(&arm);
    }
    work(b);
    if let Some(mut join) = join {
        b.jump(&mut join);
        enter(b, join);
    }
}

/// A loop that works on a local, which is read afterwards. No other thread can see that, so a pass
/// may store to it on runs that did not.
pub fn loop_over_local(b: &mut Builder) {
    let trips = b.choices.pick(&[2, 4]).min(trips_left(b));
    let slot = uninitialised_local(b, trips);
    initialise(b, slot);
    let fixed = if b.choices.coin() { slot } else { offset_from(b, slot) };
    let (count, earlier) = (exactly(b, trips), b.body.insts().collect::<Vec<_>>());
    emit_loop(b, count, Vec::new(), |b| {
        for _ in 0..b.choices.within(2..=3) {
            perhaps_guarded(b, |b| {
                let counter = b.loops().last().map(|frame| frame.counter);
                let index = counter.filter(|_| b.choices.coin());
                let pointer = index.map_or(fixed, |index| cell_at(b, slot, index));
                if b.choices.chance(75) { store(b, pointer) } else { _ = load(b, pointer) }
            });
        }
    });
    if b.choices.coin() {
        add_mixed_types(b, slot, &earlier);
    }
    load(b, fixed);
}

/// Blocks in a ring, with a way in at two of them, so that none is the header.
pub fn cycle(b: &mut Builder) {
    let carried = some_number(b);
    let (size, trips) = (b.choices.within(2..=3) as usize, b.choices.within(2..=6));
    let (ring, mut exit) = (b.labels(size), b.label());
    let (condition, zero) = (new_condition(b), b.body.int(Type::I8, 0));
    b.emit(Inst::branch(condition, ring[0].block, ring[1].block));
    let (entry, outside) = (b.block(), b.scope().to_vec());

    let (mut phis, mut ends) = (Vec::new(), Vec::new());
    for (index, label) in ring.iter().enumerate() {
        b.start(label.block);
        b.resume(label.block, outside.clone());
        let entered = |value| (index < 2).then_some((value, entry));
        let [counter, value] = [zero, carried].map(|it| b.emit(Inst::phi(b.ty(it), entered(it))));
        b.mark_used(counter);
        some_statements(b, 0, 2);
        let changed = arithmetic(b, value);
        let next = b.binary_with(BinaryOp::Add, Flags::empty(), counter, 1);
        let limit = b.body.int(Type::I8, trips.into());
        let goes_on = b.plain(Op::ICmp(IntPredicate::Ult), Type::I1, &[next, limit]);
        let out = b.edge_to(&mut exit);
        b.emit(Inst::branch(goes_on, ring[(index + 1) % size].block, out));
        phis.push([counter, value]);
        ends.push(([next, changed], b.block()));
    }
    ends.rotate_right(1);
    for (phis, (values, from)) in phis.into_iter().zip(ends) {
        phis.into_iter().zip(values).for_each(|(phi, value)| add_incoming(b, phi, value, from));
        b.mark_unused(values[1]);
    }
    enter(b, exit);
}
