//! The values besides its counter that a loop carries from trip to trip.

use misfold_ir::{BinaryOp, Inst, Op, Type, Value};

use super::Place;
use crate::builder::{Builder, width_of};
use crate::operation::{Form, Operation};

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

impl Builder<'_, '_> {
    /// A recurrence for a loop of at most `trips` trips. What it needs is emitted before the loop.
    pub fn recurrence(&mut self, trips: i64) -> Recurrence {
        use BinaryOp::*;
        let ty = match self.choices.below(12) {
            0..3 => self.mix.cell,
            3 => Type::I1,
            4 => Type::Int(self.choices.pick(&[self.mix.narrow, self.mix.wide])),
            _ => Type::Int(self.mix.width),
        };
        let start = if self.choices.coin() { self.constant(ty) } else { self.value(ty) };
        let update = match self.choices.below(18) {
            0..5 if ty.is_float() => Update::Step(FAdd, self.constant(ty)),
            0..5 => Update::Step(self.choices.pick(&[Add, Add, Add, Sub]), self.operand(start)),
            5 if ty.is_int() => {
                let op = self.choices.pick(&[Shl, LShr, AShr, Mul, Xor, UDiv]);
                Update::Step(op, self.second_operand(Operation::Binary(op), start))
            }
            6 => {
                return self
                    .pointer_recurrence(trips)
                    .unwrap_or(Recurrence { start, update: Update::Reduce });
            }
            7 | 8 => Update::Replace,
            9 => Update::ReduceIf,
            10 | 11 => Update::ReplaceIf,
            16 if width_of(ty) > self.mix.narrow => {
                Update::Recast(Type::Int(self.mix.narrow), self.operand(start))
            }
            17 if ty.is_int() => return self.chosen_recurrence(ty),
            _ => Update::Reduce,
        };
        Recurrence { start, update }
    }

    /// One of two constant progressions.
    fn chosen_recurrence(&mut self, ty: Type) -> Recurrence {
        let condition = self.condition();
        let [start, step] = [(); 2].map(|()| {
            let operands = [condition, self.constant(ty), self.constant(ty)];
            self.plain(Op::Select, ty, &operands)
        });
        Recurrence { start, update: Update::Step(BinaryOp::Add, step) }
    }

    fn pointer_recurrence(&mut self, trips: i64) -> Option<Recurrence> {
        let start = self.pick_pointer(|_| true).unwrap_or_else(|| self.object(true, true));
        let place = self.places[&start];
        let size = self.size_of(place.cell);
        let cells = self.choices.pick(&[1, 1, 2]);
        let throughout = place.advanced(0, trips * cells * size, size);
        (throughout.above >= size)
            .then_some(Recurrence { start, update: Update::Advance(cells, throughout) })
    }

    /// The value for the next trip, of a recurrence that is now `current`.
    pub fn update(&mut self, update: Update, current: Value) -> Value {
        let ty = self.ty(current);
        match update {
            Update::Step(op, by) => self.apply(Operation::Binary(op), &[current, by]),
            Update::Recast(narrow, by) => {
                let cut = self.resize(current, narrow);
                let extended = self.resize(cut, ty);
                self.apply(Operation::Binary(BinaryOp::Add), &[extended, by])
            }
            Update::Reduce => self.accumulate(current),
            Update::Replace => self.value_of_trip(current),
            Update::ReduceIf | Update::ReplaceIf => {
                let changed = match update {
                    Update::ReduceIf => self.accumulate(current),
                    _ if self.choices.chance(30) => self.constant(ty),
                    _ => self.value_of_trip(current),
                };
                let (condition, flip) = (self.condition(), self.choices.below(2));
                let arms = [changed, current];
                self.flagged(Op::Select, ty, &[condition, arms[flip], arms[1 - flip]])
            }
            Update::Advance(cells, place) => {
                let index = self.body.int(self.index_type(), cells.into());
                self.gep(place.cell, &[current, index], place.astray(), true)
            }
            Update::Transition => self.transition(current),
        }
    }

    /// A value of the type of `current`, which is the latest that waits for a use if one can be.
    fn value_of_trip(&mut self, current: Value) -> Value {
        let ty = self.ty(current);
        let fits = |other: Type| other == ty || other.is_int() && ty.is_int();
        let is_phi = |value| self.body.definition(value).is_some_and(|inst| inst.op == Op::Phi);
        let suits = |&it: &Value| fits(self.ty(it)) && self.is_available(it) && it != current;
        match self.waiting.iter().copied().filter(suits).rfind(|&it| !is_phi(it)) {
            Some(value) => self.resize(value, ty),
            None => self.partner(current),
        }
    }

    fn accumulate(&mut self, current: Value) -> Value {
        use BinaryOp::*;
        let (ty, term) = (self.ty(current), self.value_of_trip(current));
        let ops: &[_] =
            if ty.is_float() { &[FAdd, FMul] } else { &[Add, Add, Sub, Mul, And, Or, Xor] };
        let operation = match self.intrinsic(ty, |form| form == Form::Binary) {
            Some(intrinsic) if self.choices.chance(25) => intrinsic,
            _ => Operation::Binary(self.choices.pick(ops)),
        };
        self.apply(operation, &[current, term])
    }

    /// Switches on a state, each of whose arms does some work and names the next state.
    fn transition(&mut self, state: Value) -> Value {
        let (ty, count) = (self.ty(state), self.choices.within(2..=4));
        let (mut arms, mut join) = (self.labels(count as usize), self.label());
        let mut switch = Inst::new(Op::Switch, Type::Void, [state]);
        switch.operands.extend((1..count).map(|case| self.body.int(ty, case.into())));
        switch.blocks.extend(arms.iter_mut().map(|arm| self.edge_to(arm)));
        self.emit(switch);
        let mut incoming = Vec::new();
        for arm in arms {
            self.enter(arm);
            self.some_statements(0, 2);
            let states = [(); 2].map(|()| self.body.int(ty, self.choices.within(0..=count).into()));
            let next = if self.choices.chance(30) { self.choose(states) } else { states[0] };
            incoming.push((next, self.block));
            self.jump(&mut join);
        }
        self.arrive(&join);
        self.emit(Inst::phi(ty, incoming))
    }
}
