//! The values besides its counter that a loop carries from trip to trip.

use misfold_ir::{BinaryOp, Inst, Op, Type, Value};

use super::counts::Count;
use super::flow::{choose, enter, new_condition};
use super::places::{gep, new_object, pick_pointer};
use super::some_statements;
use crate::annotations::flagged;
use crate::builder::{Builder, Place, width_of};
use crate::constants::some_constant;
use crate::operands::{operand_for, partner_of, resize, some_value};
use crate::operation::{Form, Operation, apply, second_operand, some_intrinsic};

#[derive(Clone, Copy)]
pub(crate) enum Update {
    /// By a constant or by an invariant value: another induction variable, or a geometric one.
    Step(BinaryOp, Value),
    /// By a step, after it has been cut to this type and extended again.
    Recast(Type, Value),
    /// By a value of the trip: a sum, a maximum, and so on.
    Reduce,
    /// The same, on some trips only.
    ReduceIf,
    /// To a value of the trip, on some trips only.
    ReplaceIf,
    /// To a value of the trip.
    Replace,
    /// To what another phi is on this trip, so that it lags behind that one.
    Lag,
    /// A pointer, by this many cells. The place holds throughout.
    Advance(i64, Place),
    /// To one of a few constants, by a `switch` on it.
    Transition,
}

#[derive(Clone, Copy)]
pub(crate) struct Recurrence {
    pub start: Value,
    pub update: Update,
}

/// A recurrence for a loop with this count. What it needs is emitted before the loop.
pub fn some_recurrence(b: &mut Builder, count: &Count) -> Recurrence {
    use BinaryOp::*;
    if count.cursor.is_none() && b.choices.chance(10) {
        return Recurrence { start: some_constant(b, b.ty(count.start)), update: Update::Lag };
    }
    let ty = match b.choices.below(12) {
        0..3 => b.mix.cell,
        3 => Type::I1,
        4 => Type::Int(b.choices.pick(&[b.mix.narrow, b.mix.wide])),
        _ => Type::Int(b.mix.width),
    };
    let start = if b.choices.coin() { some_constant(b, ty) } else { some_value(b, ty) };
    let update = match b.choices.below(18) {
        0..5 if ty.is_float() => Update::Step(FAdd, some_constant(b, ty)),
        0..5 => Update::Step(b.choices.pick(&[Add, Add, Add, Sub]), operand_for(b, start)),
        5 if ty.is_int() => {
            let op = b.choices.pick(&[Shl, LShr, AShr, Mul, Xor, UDiv]);
            Update::Step(op, second_operand(b, Operation::Binary(op), start))
        }
        6 => {
            return pointer_recurrence(b, count.trips)
                .unwrap_or(Recurrence { start, update: Update::Reduce });
        }
        7 | 8 => Update::Replace,
        9 => Update::ReduceIf,
        10 | 11 => Update::ReplaceIf,
        16 if width_of(ty) > b.mix.narrow => {
            Update::Recast(Type::Int(b.mix.narrow), operand_for(b, start))
        }
        17 if ty.is_int() => return chosen_recurrence(b, ty),
        _ => Update::Reduce,
    };
    Recurrence { start, update }
}

/// One of two constant progressions.
fn chosen_recurrence(b: &mut Builder, ty: Type) -> Recurrence {
    let condition = new_condition(b);
    let [start, step] = [(); 2].map(|()| {
        let operands = [condition, some_constant(b, ty), some_constant(b, ty)];
        b.plain(Op::Select, ty, &operands)
    });
    Recurrence { start, update: Update::Step(BinaryOp::Add, step) }
}

fn pointer_recurrence(b: &mut Builder, trips: i64) -> Option<Recurrence> {
    let start = pick_pointer(b, |_| true).unwrap_or_else(|| new_object(b, true, true));
    let place = b.place(start);
    let size = b.size_of(place.cell);
    let cells = b.choices.pick(&[1, 1, 2]);
    let throughout = place.advanced(0, trips * cells * size, size);
    (throughout.above >= size)
        .then_some(Recurrence { start, update: Update::Advance(cells, throughout) })
}

/// The value for the next trip, of a recurrence that is now `current`.
pub fn next_value(b: &mut Builder, update: Update, current: Value) -> Value {
    let ty = b.ty(current);
    match update {
        Update::Step(op, by) => apply(b, Operation::Binary(op), &[current, by]),
        Update::Recast(narrow, by) => {
            let cut = resize(b, current, narrow);
            let extended = resize(b, cut, ty);
            apply(b, Operation::Binary(BinaryOp::Add), &[extended, by])
        }
        Update::Reduce => accumulate(b, current),
        Update::Replace => value_of_trip(b, current),
        Update::Lag => {
            let is_phi = |it| b.body.definition(it).is_some_and(|inst| inst.op == Op::Phi);
            let suits = |&it: &Value| it != current && b.ty(it) == ty && is_phi(it);
            let phis: Vec<_> = b.scope().iter().copied().filter(suits).collect();
            b.choices.pick_any(phis.into_iter()).unwrap_or(current)
        }
        Update::ReduceIf | Update::ReplaceIf => {
            let changed = match update {
                Update::ReduceIf => accumulate(b, current),
                _ if b.choices.chance(30) => some_constant(b, ty),
                _ => value_of_trip(b, current),
            };
            let (condition, flip) = (new_condition(b), b.choices.below(2));
            let arms = [changed, current];
            flagged(b, Op::Select, ty, &[condition, arms[flip], arms[1 - flip]])
        }
        Update::Advance(cells, place) => {
            let index = b.body.int(b.index_type(), cells.into());
            gep(b, place.cell, &[current, index], place.unbounded(), true)
        }
        Update::Transition => transition(b, current),
    }
}

/// A value of the type of `current`, which is the latest that waits for a use if one can be.
fn value_of_trip(b: &mut Builder, current: Value) -> Value {
    let ty = b.ty(current);
    let fits = |other: Type| other == ty || other.is_int() && ty.is_int();
    let is_phi = |value| b.body.definition(value).is_some_and(|inst| inst.op == Op::Phi);
    let suits = |&it: &Value| fits(b.ty(it)) && b.is_available(it) && it != current;
    match b.unused().iter().copied().filter(suits).rfind(|&it| !is_phi(it)) {
        Some(value) => resize(b, value, ty),
        None => partner_of(b, current),
    }
}

fn accumulate(b: &mut Builder, current: Value) -> Value {
    use BinaryOp::*;
    let (ty, term) = (b.ty(current), value_of_trip(b, current));
    let ops: &[_] = if ty.is_float() { &[FAdd, FMul] } else { &[Add, Add, Sub, Mul, And, Or, Xor] };
    let operation = match some_intrinsic(b, ty, |form| form == Form::Binary) {
        Some(intrinsic) if b.choices.chance(25) => intrinsic,
        _ => Operation::Binary(b.choices.pick(ops)),
    };
    apply(b, operation, &[current, term])
}

/// Switches on a state, each of whose arms does some work and names the next state.
fn transition(b: &mut Builder, state: Value) -> Value {
    let (ty, count) = (b.ty(state), b.choices.within(2..=4));
    let (mut arms, mut join) = (b.labels(count as usize), b.label());
    let mut switch = Inst::new(Op::Switch, Type::Void, [state]);
    switch.operands.extend((1..count).map(|case| b.body.int(ty, case.into())));
    switch.blocks.extend(arms.iter_mut().map(|arm| b.edge_to(arm)));
    b.emit(switch);
    let mut incoming = Vec::new();
    for arm in arms {
        enter(b, arm);
        some_statements(b, 0, 2);
        let states = [(); 2].map(|()| b.body.int(ty, b.choices.within(0..=count).into()));
        let next = if b.choices.chance(30) { choose(b, states) } else { states[0] };
        incoming.push((next, b.block()));
        b.jump(&mut join);
    }
    b.arrive(&join);
    b.emit(Inst::phi(ty, incoming))
}
