//! Values whose surroundings say something about them: a test that they have passed, the arms that
//! they come from, or the loop that they move with.

use misfold_ir::{Inst, Op, Type, Value};

use super::flow::{enter, exit_if, new_condition};
use super::idioms::{Family, idiom_about};
use super::memory::load_as;
use super::places::{pick_pointer, pointer_parameter};
use super::scalars::{arithmetic, assume_that, compare, intrinsic_call, some_number};
use super::some_statements;
use crate::annotations::{flagged, some_flags};
use crate::builder::{Builder, width_of};
use crate::constants::some_constant;
use crate::operands::{operand_for, partner_of, resize, some_value};
use crate::operation::{
    Form, Operation, apply, binary_op, second_operand, some_comparison, some_intrinsic,
};

/// A scalar that idioms can be about.
fn some_subject(b: &mut Builder) -> Value {
    let ty = match b.mix.cell {
        float @ Type::Float(_) => float,
        _ => Type::Int(b.mix.width.max(3)),
    };
    some_value(b, ty)
}

/// Tests a value, and computes on it where the outcome is known.
pub fn premise(b: &mut Builder) {
    let subject = some_subject(b);
    let condition = idiom_about(b, subject, Family::Premise);
    match b.choices.below(10) {
        0..3 => {
            assume_that(b, condition);
            use_tested(b, subject);
        }
        3 | 4 => {
            let arm = use_tested(b, subject);
            if !b.ty(arm).is_aggregate() {
                let mut operands = [condition, arm, operand_for(b, arm)];
                operands[1..].rotate_left(b.choices.below(2));
                flagged(b, Op::Select, b.ty(arm), &operands);
            }
        }
        _ => {
            let (mut arm, mut join) = (b.label(), b.label());
            if b.choices.coin() {
                b.branch(condition, &mut arm, &mut join)
            } else {
                b.branch(condition, &mut join, &mut arm)
            }
            b.arrive(&arm);
            use_tested(b, subject);
            some_statements(b, 0, 1);
            b.jump(&mut join);
            enter(b, join);
        }
    }
}

fn use_tested(b: &mut Builder, subject: Value) -> Value {
    b.set_tested(subject);
    match b.choices.below(8) {
        0..3 => idiom_about(b, subject, Family::Peephole),
        3 | 4 => idiom_about(b, subject, Family::Premise),
        5 => intrinsic_call(b, subject),
        _ => arithmetic(b, subject),
    }
}

/// The same kind of operation in each arm of a branch, and a use of the phi that joins them.
pub fn sibling_arms(b: &mut Builder) {
    let first = some_number(b);
    let ty = b.ty(first);
    let joined = match b.choices.below(10) {
        0 | 1 if width_of(ty) > 1 => {
            let to = ty.with_scalar(Type::Int(b.choices.pick(&[b.mix.narrow, b.mix.wide])));
            across_arms(b, |b| {
                let value = partner_of(b, first);
                resize(b, value, to)
            })
        }
        2 => {
            let cell = b.mix.cell;
            across_arms(b, |b| {
                let known = pick_pointer(b, |it| it.cell == cell).filter(|_| b.choices.coin());
                let pointer = known.unwrap_or_else(|| pointer_parameter(b, cell, false));
                load_as(b, cell, pointer)
            })
        }
        kind => {
            let operation = match some_intrinsic(b, ty, |form| form == Form::Binary) {
                Some(intrinsic) if kind == 3 => intrinsic,
                _ if kind < 6 => some_comparison(b, ty),
                _ => Operation::Binary(binary_op(b, ty)),
            };
            let (second, varied) = (second_operand(b, operation, first), b.choices.below(5));
            across_arms(b, |b| {
                let left = if varied < 3 { partner_of(b, first) } else { first };
                let right = if varied < 2 { second } else { second_operand(b, operation, left) };
                apply(b, operation, &[left, right])
            })
        }
    };
    match b.choices.below(4) {
        0 => drop(compare(b, joined)),
        1 => drop(arithmetic(b, joined)),
        _ => {}
    }
}

/// A phi of what `emit` gives in each of two or three arms, or now and then of a constant.
pub fn across_arms(b: &mut Builder, emit: impl Fn(&mut Builder) -> Value) -> Value {
    let (mut join, mut incoming) = (b.label(), Vec::new());
    for is_last in b.choices.pick(&[&[false, true][..], &[false, true], &[false, false, true]]) {
        let mut rest = (!is_last).then(|| b.label());
        if let Some(rest) = &mut rest {
            let (condition, mut arm) = (new_condition(b), b.label());
            b.branch(condition, &mut arm, rest);
            b.arrive(&arm);
        }
        let value = match incoming.first() {
            Some(&(first, _)) if b.choices.chance(20) => some_constant(b, b.ty(first)),
            _ => emit(b),
        };
        incoming.push((value, b.block()));
        b.jump(&mut join);
        rest.iter().for_each(|rest| b.arrive(rest));
    }
    b.arrive(&join);
    let ty = b.ty(incoming[0].0);
    let flags = some_flags(b, &Op::Phi, ty);
    b.emit(Inst::phi(ty, incoming).with_flags(flags))
}

/// An expression of a loop's counter and of invariants, which may decide when the loop ends.
pub fn loop_variant(b: &mut Builder) {
    let counters = b.loops().last().into_iter().flat_map(|frame| &frame.counters).copied();
    let counters: Vec<_> =
        counters.filter(|&it| b.is_available(it) && width_of(b.ty(it)) > 2).collect();
    let Some(counter) = b.choices.pick_any(counters.into_iter()) else {
        return premise(b);
    };
    let value = b.over_invariants(|b| idiom_about(b, counter, Family::Loop));
    if b.ty(value) == Type::I1 && b.choices.coin() {
        exit_if(b, value);
    }
}
