//! Code that is nearly the same as other code, for the passes that merge, hoist, sink or outline
//! it. Their bugs are in the differences that they overlook.

use misfold_ir::{BinaryOp, Flags, GlobalId, Inst, InstId, Linkage, Op, Type, Value};
use smallvec::SmallVec;

use super::flow::{enter, new_condition};
use super::{DEEPEST, some_statements};
use crate::annotations::{load_attachments, some_flags, value_attrs};
use crate::builder::{Builder, is_numeric};
use crate::function::reserve;
use crate::operands::operand_for;
use crate::operation::{Operation, second_operand};

/// Repeats an instruction from anywhere in the function, such as another arm of a branch.
pub fn repeat(b: &mut Builder) {
    let can_repeat = |inst: &Inst| {
        let is_free = match inst.op {
            Op::Phi | Op::Alloca { .. } | Op::Invoke(_) | Op::LandingPad { .. } => false,
            Op::Store(_) => true,
            _ => inst.ty != Type::Void,
        };
        is_free && inst.operands.iter().all(|&operand| b.is_available(operand))
    };
    let recent = b.body.insts().rev().filter(|&id| can_repeat(&b.body[id]));
    let recent: SmallVec<[InstId; 8]> = recent.take(8).collect();
    let Some(original) = b.choices.pick_any(recent.into_iter()) else { return };
    let mut copy = b.body[original].clone();
    if matches!(copy.op, Op::Store(_)) && b.choices.coin() {
        vary(b, &mut copy);
    }
    restate(b, &mut copy);
    emit_copy(b, original, copy);
}

/// A few statements, and then the same again.
pub fn duplicate(b: &mut Builder) {
    let originals = straight_line(b);
    some_statements(b, 0, 1);
    copy_statements(b, &originals);
}

/// A branch whose two arms do the same.
pub fn twin_arms(b: &mut Builder) {
    let condition = new_condition(b);
    let [mut first, mut second, mut join] = [(); 3].map(|()| b.label());
    b.branch(condition, &mut first, &mut second);
    b.arrive(&first);
    let originals = straight_line(b);
    b.jump(&mut join);
    b.arrive(&second);
    copy_statements(b, &originals);
    b.jump(&mut join);
    enter(b, join);
}

/// An internal function that is `original` again, but for what one instruction promises.
pub fn twin_of(b: &mut Builder, original: GlobalId) -> GlobalId {
    let mut function = b.module[original].function().expect("it is a function").clone();
    let body = function.body.as_mut().expect("it is defined");
    let results: Vec<_> = body.insts().filter(|&id| body[id].ty != Type::Void).collect();
    if let Some(changed) = b.choices.pick_any(results.into_iter()) {
        restate(b, &mut body[changed]);
    }
    let twin = reserve(b.module, b.global_name("twin"), Linkage::Internal);
    *b.module[twin].function_mut().expect("it is a function") = function;
    twin
}

/// Emits a few statements, and gives their instructions unless they branch.
fn straight_line(b: &mut Builder) -> Vec<InstId> {
    let block = b.block();
    // A new `alloca` goes to the top of the entry.
    let written = |b: &Builder| -> Vec<InstId> {
        let insts = b.body[block].insts().iter().copied();
        insts.filter(|&id| !matches!(b.body[id].op, Op::Alloca { .. })).collect()
    };
    let before = written(b).len();
    b.mix.statements += 2;
    b.at_depth(DEEPEST, |b| some_statements(b, 1, 4));
    if b.block() == block { written(b).split_off(before) } else { Vec::new() }
}

fn copy_statements(b: &mut Builder, originals: &[InstId]) {
    let rate = b.choices.pick(&[0, 15, 30, 60]);
    let mut copies = Vec::new();
    for &original in originals {
        let mut copy = b.body[original].clone();
        // What keeps an index in bounds must stay as it is.
        let is_index = |value: &Value| b.span(*value).is_some();
        let is_free = !is_index(&original.into()) && !copy.operands.iter().any(is_index);
        for operand in &mut copy.operands {
            let position = originals.iter().position(|&id| Value::from(id) == *operand);
            *operand = position.map_or(*operand, |position| copies[position]);
        }
        if is_free && b.choices.chance(rate) {
            vary(b, &mut copy);
        }
        if b.choices.chance(rate) {
            restate(b, &mut copy);
        }
        copies.push(emit_copy(b, original, copy));
    }
}

/// Gives it another number to work on, or makes a quotient the remainder.
fn vary(b: &mut Builder, copy: &mut Inst) {
    let index = match copy.op {
        Op::Binary(op @ (BinaryOp::UDiv | BinaryOp::SDiv)) if b.choices.coin() => {
            let remainder = if op == BinaryOp::UDiv { BinaryOp::URem } else { BinaryOp::SRem };
            (copy.op, copy.flags) = (Op::Binary(remainder), Flags::empty());
            return;
        }
        Op::Binary(op) if b.choices.chance(70) => {
            copy.operands[1] = second_operand(b, Operation::Binary(op), copy.operands[0]);
            return;
        }
        Op::Binary(_) | Op::Store(_) | Op::Cast(_) => 0,
        Op::ICmp(_) | Op::FCmp(_) | Op::Select => b.choices.below(copy.operands.len()),
        _ => return,
    };
    if is_numeric(b.ty(copy.operands[index])) {
        copy.operands[index] = operand_for(b, copy.operands[index]);
    }
}

/// Says the same with other promises, and perhaps with the operands the other way round.
fn restate(b: &mut Builder, copy: &mut Inst) {
    let flags = some_flags(b, &copy.op, copy.ty);
    // More flags could make a pointer poison that is going to be accessed.
    copy.flags = if matches!(copy.op, Op::Gep { .. }) { copy.flags & flags } else { flags };
    match copy.op {
        Op::Load(_) => copy.attachments = load_attachments(b, copy.ty),
        Op::Binary(op) if op.is_commutative() && b.choices.coin() => copy.operands.reverse(),
        _ => {}
    }
    let ty = copy.ty;
    if let Some(call) = copy.call_mut().filter(|_| is_numeric(ty)) {
        call.attrs.result = value_attrs(b, ty);
    }
}

fn emit_copy(b: &mut Builder, original: InstId, copy: Inst) -> Value {
    let value = b.emit(copy);
    if let Some(place) = b.known_place(original.into()) {
        b.placed(value, place);
    }
    value
}
