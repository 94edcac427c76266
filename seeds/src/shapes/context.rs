//! Values whose surroundings say something about them: a test that they have passed, the arms that
//! they come from, or the loop that they move with.

use misfold_ir::{Inst, Op, Type, Value};

use super::idioms::Family;
use crate::builder::{Builder, width_of};
use crate::operation::{Form, Operation};

impl Builder<'_, '_> {
    /// A scalar that idioms can be about.
    fn subject(&mut self) -> Value {
        let ty = match self.mix.cell {
            float @ Type::Float(_) => float,
            _ => Type::Int(self.mix.width.max(3)),
        };
        self.value(ty)
    }

    /// Tests a value, and computes on it where the outcome is known.
    pub fn premise(&mut self) {
        let subject = self.subject();
        let condition = self.idiom_about(subject, Family::Premise);
        match self.choices.below(10) {
            0..3 => {
                self.assume_that(condition);
                self.conclude(subject);
            }
            3 | 4 => {
                let arm = self.conclude(subject);
                if !self.ty(arm).is_aggregate() {
                    let mut operands = [condition, arm, self.operand(arm)];
                    operands[1..].rotate_left(self.choices.below(2));
                    self.flagged(Op::Select, self.ty(arm), &operands);
                }
            }
            _ => {
                let (mut arm, mut join) = (self.label(), self.label());
                match self.choices.coin() {
                    true => self.branch(condition, &mut arm, &mut join),
                    false => self.branch(condition, &mut join, &mut arm),
                }
                self.arrive(&arm);
                self.conclude(subject);
                self.some_statements(0, 1);
                self.jump(&mut join);
                self.enter(join);
            }
        }
    }

    fn conclude(&mut self, subject: Value) -> Value {
        self.tested = vec![subject];
        match self.choices.below(8) {
            0..3 => self.idiom_about(subject, Family::Peephole),
            3 | 4 => self.idiom_about(subject, Family::Premise),
            5 => self.intrinsic_call(subject),
            _ => self.arithmetic(subject),
        }
    }

    /// The same kind of operation in each arm of a branch, and a use of the phi that joins them.
    pub fn siblings(&mut self) {
        let first = self.some_number();
        let ty = self.ty(first);
        let joined = match self.choices.below(10) {
            0 | 1 if width_of(ty) > 1 => {
                let to =
                    ty.with_scalar(Type::Int(self.choices.pick(&[self.mix.narrow, self.mix.wide])));
                self.across_arms(|this| {
                    Some(this.partner(first)).map_or(first, |it| this.resize(it, to))
                })
            }
            2 => {
                let cell = self.mix.cell;
                self.across_arms(|this| match this.pick_pointer(|it| it.cell == cell) {
                    Some(pointer) if this.choices.coin() => this.load_as(cell, pointer),
                    _ => Some(this.pointer_parameter(cell, false))
                        .map_or(first, |it| this.load_as(cell, it)),
                })
            }
            kind => {
                let operation = match self.intrinsic(ty, |form| form == Form::Binary) {
                    Some(intrinsic) if kind == 3 => intrinsic,
                    _ if kind < 6 => self.comparison(ty),
                    _ => Operation::Binary(self.binary_op(ty)),
                };
                let (second, varied) =
                    (self.second_operand(operation, first), self.choices.below(5));
                self.across_arms(|this| {
                    let left = if varied < 3 { this.partner(first) } else { first };
                    let right =
                        if varied < 2 { second } else { this.second_operand(operation, left) };
                    this.apply(operation, &[left, right])
                })
            }
        };
        match self.choices.below(4) {
            0 => drop(self.compare(joined)),
            1 => drop(self.arithmetic(joined)),
            _ => {}
        }
    }

    /// A phi of what `emit` gives in each of two or three arms, or now and then of a constant.
    pub fn across_arms(&mut self, emit: impl Fn(&mut Self) -> Value) -> Value {
        let (mut join, mut incoming) = (self.label(), Vec::new());
        for is_last in
            self.choices.pick(&[&[false, true][..], &[false, true], &[false, false, true]])
        {
            let mut rest = (!is_last).then(|| self.label());
            if let Some(rest) = &mut rest {
                let (condition, mut arm) = (self.condition(), self.label());
                self.branch(condition, &mut arm, rest);
                self.arrive(&arm);
            }
            let value = match incoming.first() {
                Some(&(first, _)) if self.choices.chance(20) => self.constant(self.ty(first)),
                _ => emit(self),
            };
            incoming.push((value, self.block));
            self.jump(&mut join);
            rest.iter().for_each(|rest| self.arrive(rest));
        }
        self.arrive(&join);
        let ty = self.ty(incoming[0].0);
        let flags = self.flags(&Op::Phi, ty);
        self.emit(Inst::phi(ty, incoming).with_flags(flags))
    }

    /// An expression of a loop's counter and of invariants, which may decide when the loop ends.
    pub fn moving(&mut self) {
        let counters = self.loops.last().into_iter().flat_map(|frame| &frame.counters).copied();
        let counters: Vec<_> =
            counters.filter(|&it| self.is_available(it) && width_of(self.ty(it)) > 2).collect();
        let Some(counter) = self.choices.pick_any(counters.into_iter()) else {
            return self.premise();
        };
        let value = self.over_invariants(|this| this.idiom_about(counter, Family::Loop));
        if self.ty(value) == Type::I1 && self.choices.coin() {
            self.exit_if(value);
        }
    }
}
