//! Control flow that goes forwards.

use misfold_ir::{BlockId, Inst, Intrinsic, Op, Type, Value};
use smallvec::SmallVec;

use super::scalars::{compare, logic};
use super::some_statements;
use crate::annotations::some_flags;
use crate::builder::{Builder, Edge, Label, is_numeric, width_of};
use crate::constants::{some_constant, some_integer, wrap};
use crate::function::emit_ret;
use crate::operands::{pick_typed, some_scalar_int, some_value, wants_input};

const MOST_PHIS: usize = 3;

/// Goes on in the block of `label`, with phis for values that would otherwise be lost.
pub fn enter(b: &mut Builder, label: Label) {
    b.arrive(&label);
    let is_join = label.edges.iter().any(|edge| edge.from != label.edges[0].from);
    for count in 0..if is_join { MOST_PHIS } else { 0 } {
        let is_lost = |value: Value| {
            !b.is_available(value) && label.edges.iter().any(|it| it.scope.contains(&value))
        };
        let lost = b.unused().iter().copied().rfind(|&it| is_numeric(b.ty(it)) && is_lost(it));
        let ty = match lost.or(b.tested().first().copied().filter(|_| count == 0)) {
            Some(value) if is_numeric(b.ty(value)) => b.ty(value),
            _ if count == 0 && b.choices.coin() => Type::Int(b.mix.width),
            _ => break,
        };
        let ty = if count == 0 && b.choices.chance(8) { Type::I1 } else { ty };
        merge(b, ty, &label);
    }
}

fn merge(b: &mut Builder, ty: Type, label: &Label) -> Value {
    let mut incoming = SmallVec::<[(Value, BlockId); 4]>::new();
    let constants = b.choices.pick(&[15, 40, 100]);
    for edge in &label.edges {
        let earlier = incoming.iter().find(|it| it.1 == edge.from).map(|it| it.0);
        let value = earlier.unwrap_or_else(|| along(b, edge, ty, constants));
        incoming.push((value, edge.from));
    }
    let flags = some_flags(b, &Op::Phi, ty);
    b.emit(Inst::phi(ty, incoming).with_flags(flags))
}

/// A value that is available along `edge`. Nothing may be emitted for it.
fn along(b: &mut Builder, edge: &Edge, ty: Type, constants: u8) -> Value {
    let is_lost = |&value: &Value| edge.scope.contains(&value) && !b.is_available(value);
    if let Some(&lost) = b.unused().iter().rfind(|it| b.ty(**it) == ty && is_lost(it)) {
        return lost;
    }
    let (block, scope) = (b.block(), b.scope().to_vec());
    b.resume(edge.from, edge.scope.clone());
    let value = pick_typed(b, |other| other == ty);
    b.resume(block, scope);
    value.filter(|_| !b.choices.chance(constants)).unwrap_or_else(|| some_constant(b, ty))
}

/// A scalar condition.
pub fn new_condition(b: &mut Builder) -> Value {
    let counters = b.loops().last().map_or(&[][..], |frame| &frame.counters).to_vec();
    let counter = b.choices.pick_any(counters.into_iter());
    let is_scalar = |ty: Type| ty.is_float() || ty.is_int() && ty != Type::I1;
    let subject = match (b.choices.below(10), counter) {
        (0..4, Some(counter)) if b.is_available(counter) => counter,
        (8 | 9, _) => return some_value(b, Type::I1),
        (4..8, _) if b.mix.cell.is_float() => some_value(b, b.mix.cell),
        _ => match pick_typed(b, is_scalar) {
            Some(value) if !wants_input(b) => value,
            _ => some_scalar_int(b),
        },
    };
    let test = compare(b, subject);
    let test = if b.choices.chance(22) { logic(b, test) } else { test };
    if !b.mix.has_profile || !b.choices.chance(25) {
        return test;
    }
    let likely = b.body.int(Type::I1, b.choices.pick(&[0, 1]));
    b.call(Intrinsic::Expect, Type::I1, &[test, likely])
}

/// One of two values, by a `select` or by a branch and a `phi`.
pub fn choose(b: &mut Builder, options: [Value; 2]) -> Value {
    let (ty, condition) = (b.ty(options[0]), new_condition(b));
    if b.choices.chance(65) {
        return b.plain(Op::Select, ty, &[condition, options[0], options[1]]);
    }
    let (mut arm, mut join) = (b.label(), b.label());
    b.branch(condition, &mut arm, &mut join);
    b.arrive(&arm);
    some_statements(b, 0, 1);
    b.jump(&mut join);
    b.arrive(&join);
    b.emit(Inst::phi(ty, options.into_iter().zip(join.edges.iter().map(|edge| edge.from))))
}

pub fn conditional(b: &mut Builder) {
    let condition = new_condition(b);
    let count = b.choices.within(2..=3) as usize;
    let mut labels = b.labels(count);
    let flip = b.choices.below(2);
    let targets = [flip, 1 - flip].map(|index| b.edge_to(&mut labels[index]));
    b.emit(Inst::branch(condition, targets[0], targets[1]));
    fill_arms(b, labels, 0, (1, 3));
}

pub fn emit_switch(b: &mut Builder) {
    let count = b.choices.within(2..=5) as usize;
    let mut labels = b.labels(count);
    let subject = some_scalar_int(b);
    switch_among(b, subject, &mut labels);
    let statements = b.choices.pick(&[(0, 2), (1, 1), (0, 1), (0, 0)]);
    fill_arms(b, labels, 12, statements);
}

pub fn random_dag(b: &mut Builder) {
    let count = b.choices.within(3..=6) as usize;
    let mut labels = b.labels(count);
    fork(b, &mut labels);
    fill_arms(b, labels, 60, (0, 2));
}

/// Fills each label that something reaches, in order, and goes on in the last. At the rate
/// `forking`, an arm branches again among the later ones.
fn fill_arms(b: &mut Builder, mut labels: Vec<Label>, forking: u8, (least, most): (i64, i64)) {
    loop {
        let label = labels.remove(0);
        if label.edges.is_empty() {
            continue;
        }
        enter(b, label);
        let Some(last) = labels.len().checked_sub(1) else { return };
        some_statements(b, least, most);
        if b.choices.chance(forking) {
            fork(b, &mut labels);
        } else {
            let next = if b.choices.chance(forking) { 0 } else { last };
            b.jump(&mut labels[next]);
        }
    }
}

/// Ends the block with a branch or a switch to some of `labels`.
fn fork(b: &mut Builder, labels: &mut [Label]) {
    if labels.len() == 1 || b.choices.chance(25) {
        let subject = some_scalar_int(b);
        return switch_among(b, subject, labels);
    }
    let condition = new_condition(b);
    let mut targets = [0, b.choices.within(1..=labels.len() as i64 - 1) as usize];
    targets.rotate_left(b.choices.below(2));
    let targets = targets.map(|index| b.edge_to(&mut labels[index]));
    b.emit(Inst::branch(condition, targets[0], targets[1]));
}

/// Ends the block with a switch whose cases are dense or scattered, and may share targets.
pub fn switch_among(b: &mut Builder, subject: Value, labels: &mut [Label]) {
    let ty = b.ty(subject);
    let width = width_of(ty);
    let first = if b.choices.coin() { some_integer(b, width) } else { 0 };
    let stride = b.choices.pick(&[1, 1, 1, 2, 4, 0, 0]);
    let mut cases = Vec::new();
    for index in 0..b.choices.within(1..=labels.len() as i64 + 2) {
        let next = first.wrapping_add((stride * index).into());
        let case = if stride == 0 { some_integer(b, width) } else { wrap(width, next) };
        if !cases.contains(&case) {
            cases.push(case);
        }
    }
    let mut switch = Inst::new(Op::Switch, Type::Void, [subject]);
    switch.operands.extend(cases.iter().map(|&case| b.body.int(ty, case)));
    if cases.len() > 2 && b.depth() <= 1 && b.choices.chance(10) {
        let default = b.body.add_block("");
        b.body.append(default, Inst::new(Op::Unreachable, Type::Void, []));
        switch.blocks.push(default);
    }
    for edge in switch.blocks.len()..=cases.len() {
        let in_turn = (edge + labels.len() - 1) % labels.len();
        let index = if b.choices.chance(40) { b.choices.below(labels.len()) } else { in_turn };
        switch.blocks.push(b.edge_to(&mut labels[index]));
    }
    b.emit(switch);
}

/// Under a condition, leaves the loop or the function, or goes on to the next trip.
pub fn early_exit(b: &mut Builder) {
    let condition = new_condition(b);
    exit_if(b, condition);
}

pub fn exit_if(b: &mut Builder, condition: Value) {
    let (mut away, mut on) = (b.label(), b.label());
    let (how, depth) = (b.choices.below(10), b.loops().len());
    let frame = if b.choices.chance(15) { 0 } else { depth.saturating_sub(1) };
    b.outside_loops(|b, loops| {
        let target = match (loops.get_mut(frame), how) {
            (Some(frame), 0..5) => &mut frame.exit,
            (Some(frame), 5..8) => &mut frame.latch,
            _ => &mut away,
        };
        if b.choices.coin() {
            b.branch(condition, target, &mut on)
        } else {
            b.branch(condition, &mut on, target)
        }
        if !away.edges.is_empty() {
            enter(b, away);
            some_statements(b, 0, 1);
            if depth == 0 && how == 0 {
                b.plain(Op::Unreachable, Type::Void, &[]);
            } else {
                emit_ret(b, false);
            }
        }
    });
    enter(b, on);
}
