//! Mutations of what an instruction computes, and from what.

use misfold_ir::{BinaryOp, CastOp, Constant, Feature, Inst, InstId, Int, Op, Type, Value};

use super::sites::{
    free_sites, insert_before, is_anchor, operand_at, pick_inst, pick_site, rewrite, set_operand,
};
use crate::annotations::float_classes;
use crate::builder::{Builder, is_numeric, width_of};
use crate::constants::{lanes_of, power_of_two, relative, scalar_constant, some_constant};
use crate::operands::{partner_of, pick, resize};
use crate::operation::{Form, Operation, apply, sibling_of};
use crate::shapes::calls::use_of;
use crate::shapes::memory::{store, transfer};
use crate::shapes::places::{pointer_parameter, writable};
use crate::shapes::scalars::{arithmetic, connective, freeze, select};
use crate::shapes::some_statements;

pub(super) fn change_constant(b: &mut Builder) -> Option<()> {
    if b.choices.chance(15) && change_immediate(b).is_some() {
        return Some(());
    }
    let is_constant = |b: &Builder, it| b.body.as_constant(it).is_some() && is_numeric(b.ty(it));
    let site = pick_site(b, |b, _, operand| is_constant(b, operand))?;
    let old = operand_at(b, site);
    let new = varied(b, &b.body.as_constant(old)?.clone());
    let new = b.body.constant(new);
    let sites = if b.choices.chance(25) { free_sites(b) } else { vec![site] };
    for site in sites {
        if operand_at(b, site) == old {
            set_operand(b, site, new);
        }
    }
    (new != old).then_some(())
}

/// A constant near `old`, or any other of its type.
fn varied(b: &mut Builder, old: &Constant) -> Constant {
    let ty = old.ty();
    match old {
        Constant::Aggregate(_, lanes) if b.choices.coin() => {
            let (index, mut new) = (b.choices.below(lanes.len()), old.clone());
            new.parts_mut()[index] = match b.choices.below(4) {
                0 => Constant::Poison(ty.scalar()),
                1 => lanes[b.choices.below(lanes.len())].clone(),
                _ => varied(b, &lanes[index]),
            };
            new
        }
        Constant::Aggregate(_, lanes) => Constant::splat(ty, varied(b, &lanes[0])),
        Constant::Int(int) if b.choices.chance(60) => Constant::Int(near(b, int)),
        Constant::Float(kind, bits) if kind.bits() <= 64 && b.choices.chance(30) => {
            let sign = 1 << (kind.bits() - 1);
            let options = [bits ^ sign, bits ^ sign, bits + 1, bits.wrapping_sub(1)];
            Constant::Float(*kind, b.choices.pick(&options) & (2 * sign - 1))
        }
        _ if b.choices.chance(3) => Constant::Poison(ty),
        _ => lanes_of(b, ty, true, |b| scalar_constant(b, ty.scalar())),
    }
}

pub(super) fn near(b: &mut Builder, int: &Int) -> Int {
    let (width, old) = (int.width(), int.to_i128().unwrap_or(0));
    let new = match b.choices.below(8) {
        0 | 1 => old.wrapping_add(b.choices.pick(&[1, -1, 1, -1, 2, -2, 8, -8])),
        2 => old ^ power_of_two(b, width),
        _ => relative(b, old, width),
    };
    Int::signed(width, b.remember(new))
}

/// Changes a constant that must stay one: a switch's case, or an intrinsic's last argument.
fn change_immediate(b: &mut Builder) -> Option<()> {
    let form = |b: &Builder, inst: &Inst| match Operation::of(b.module, &b.body, inst) {
        Some(Operation::Intrinsic(intrinsic)) => Some(intrinsic.form),
        _ => None,
    };
    let id = pick_inst(b, |b, inst| {
        inst.op == Op::Switch && inst.operands.len() > 1
            || matches!(form(b, inst), Some(Form::Edged | Form::Class))
    })?;
    let inst = b.body[id].clone();
    let index =
        if inst.op == Op::Switch { 1 + b.choices.below(inst.operands.len() - 1) } else { 1 };
    let old = b.body.as_int(inst.operands[index])?.clone();
    let new = match form(b, &inst) {
        Some(Form::Edged) => Int::new(1, old.is_zero().into()),
        Some(_) if b.choices.coin() => Int::new(32, float_classes(b).into()),
        Some(_) => {
            Int::new(32, old.to_u128()? ^ b.choices.pick(&[3, 4, 8, 16, 32, 64, 128, 256, 512]))
        }
        None => near(b, &old),
    };
    let new = b.body.constant(Constant::Int(new));
    (!inst.operands.contains(&new)).then(|| b.body[id].operands[index] = new)
}

pub(super) fn change_operation(b: &mut Builder) -> Option<()> {
    let id = pick_inst(b, |b, inst| {
        Operation::of(b.module, &b.body, inst).is_some()
            || matches!(inst.op, Op::Cast(cast) if other_signedness(cast).is_some())
            || as_connective(b, inst).is_some()
    })?;
    let inst = b.body[id].clone();
    let operation = Operation::of(b.module, &b.body, &inst);
    match (&inst.op, as_connective(b, &inst)) {
        (&Op::Cast(cast), _) => set_op(b, id, Op::Cast(other_signedness(cast)?)),
        (_, Some((op, operands))) if operation.is_none() || b.choices.coin() => {
            replace_inst(b, id, |b| connective(b, op, inst.op != Op::Select, operands))
        }
        _ => {
            let sibling = sibling_of(b, operation?, b.ty(inst.operands[0]));
            if Some(sibling) == operation { None } else { set_operation(b, id, sibling) }
        }
    }
}

/// Has an instruction apply another operation to its operands.
pub(super) fn set_operation(b: &mut Builder, id: InstId, operation: Operation) -> Option<()> {
    let inst = b.body[id].clone();
    match operation {
        Operation::Binary(op) if inst.call().is_none() => set_op(b, id, Op::Binary(op)),
        Operation::ICmp(predicate) => set_op(b, id, Op::ICmp(predicate)),
        Operation::FCmp(predicate) => set_op(b, id, Op::FCmp(predicate)),
        _ => replace_inst(b, id, |b| apply(b, operation, &inst.operands[..operation.arity()])),
    }
}

pub(super) fn set_op(b: &mut Builder, id: InstId, op: Op) -> Option<()> {
    let inst = &mut b.body[id];
    inst.flags &= op.allowed_flags(inst.ty, b.module.dialect);
    inst.attachments.clear();
    inst.op = op;
    Some(())
}

/// The `and` or the `or` of conditions that `inst` is, as an opcode or as a `select`.
pub(super) fn as_connective(b: &Builder, inst: &Inst) -> Option<(BinaryOp, [Value; 2])> {
    let is = |value, truth| b.body.as_constant(value) == Some(&Constant::int(inst.ty, truth));
    match (&inst.op, &inst.operands[..]) {
        (_, &[first, ..]) if width_of(inst.ty) != 1 || b.ty(first) != inst.ty => None,
        (&Op::Binary(op @ (BinaryOp::And | BinaryOp::Or)), &[first, second]) => {
            Some((op, [first, second]))
        }
        (Op::Select, &[first, second, no]) if is(no, 0) => Some((BinaryOp::And, [first, second])),
        (Op::Select, &[first, yes, second]) if is(yes, 1) => Some((BinaryOp::Or, [first, second])),
        _ => None,
    }
}

/// Replaces an instruction with the integer or the value of its type that `compute` gives.
pub(super) fn replace_inst(
    b: &mut Builder,
    id: InstId,
    compute: impl FnOnce(&mut Builder) -> Value,
) -> Option<()> {
    let new = insert_before(b, id, |b| {
        let new = compute(b);
        let new = resize(b, new, b.body[id].ty);
        b.take_unused();
        new
    });
    b.body.replace_uses(id.into(), new);
    b.body.remove(id);
    Some(())
}

pub(super) fn change_operand(b: &mut Builder) -> Option<()> {
    let site =
        pick_site(b, |b, _, operand| is_numeric(b.ty(operand)) || b.ty(operand) == Type::PTR)?;
    rewrite(b, site, |b, old| match b.ty(old) {
        Type::PTR => other_pointer(b, old),
        ty if b.choices.chance(25) => some_constant(b, ty),
        _ => partner_of(b, old),
    });
    Some(())
}

pub(super) fn other_pointer(b: &mut Builder, pointer: Value) -> Value {
    let other = pick(b, |b, it| it != pointer && b.ty(it) == Type::PTR);
    other.unwrap_or_else(|| pointer_parameter(b, b.mix.cell, true))
}

/// Swaps two operands, the arms of a `select`, or the targets of a branch.
pub(super) fn commute(b: &mut Builder) -> Option<()> {
    let id = pick_inst(b, can_swap)?;
    let keeps_meaning = b.choices.coin();
    swap(b, id, keeps_meaning)
}

pub(super) fn can_swap(b: &Builder, inst: &Inst) -> bool {
    Operation::of(b.module, &b.body, inst).is_some_and(|it| it.arity() > 1)
        || matches!(inst.op, Op::Select | Op::Shuffle(_))
        || inst.op == Op::Br && inst.blocks.len() == 2
}

pub(super) fn swap(b: &mut Builder, id: InstId, keeps_meaning: bool) -> Option<()> {
    let inst = &mut b.body[id];
    match &mut inst.op {
        Op::Br => inst.blocks.swap(0, 1),
        Op::Select => inst.operands.swap(1, 2),
        op => {
            inst.operands.swap(0, 1);
            match op {
                Op::ICmp(predicate) if keeps_meaning => *predicate = predicate.swapped(),
                Op::FCmp(predicate) if keeps_meaning => *predicate = predicate.swapped(),
                _ => {}
            }
        }
    }
    Some(())
}

pub(super) fn change_mask(b: &mut Builder) -> Option<()> {
    let id = pick_inst(b, |_, inst| matches!(inst.op, Op::Shuffle(_)) && !inst.ty.is_scalable())?;
    let sources = 2 * b.ty(b.body[id].operands[0]).member_count() as usize;
    let index = b.choices.below(b.body[id].ty.member_count() as usize);
    let source = b.choices.below(sources) as u32;
    let lane = (!b.has(Feature::PoisonShuffleHoles) || !b.choices.chance(25)).then_some(source);
    let Op::Shuffle(mask) = &mut b.body[id].op else { return None };
    (std::mem::replace(&mut mask[index], lane) != lane).then_some(())
}

pub(super) fn add_use(b: &mut Builder) -> Option<()> {
    let site = pick_site(b, |b, _, it| it.as_inst().is_some() && is_numeric(b.ty(it)))?;
    rewrite(b, site, |b, value| {
        let call = use_of(b, value);
        b.emit(call);
        value
    });
    Some(())
}

pub(super) fn insert_statements(b: &mut Builder) -> Option<()> {
    let Some(site) = pick_site(b, |b, _, operand| is_numeric(b.ty(operand))) else {
        let anchor = pick_inst(b, |_, inst| is_anchor(inst))?;
        insert_before(b, anchor, |b| some_statements(b, 1, 2));
        return Some(());
    };
    rewrite(b, site, |b, old| match b.choices.below(10) {
        0..3 => arithmetic(b, old),
        3 => select(b, old),
        4 => freeze(b, old),
        _ => {
            b.mark_unused(old);
            some_statements(b, 1, 2);
            b.mark_used(old);
            let is_like = |&it: &Value| b.ty(it) == b.ty(old) && b.is_available(it);
            b.unused().iter().copied().rfind(is_like).unwrap_or(old)
        }
    });
    Some(())
}

pub(super) fn bypass(b: &mut Builder) -> Option<()> {
    let stand_ins = |b: &Builder, inst: &Inst| -> Vec<Value> {
        let operands = if inst.call().is_some() { inst.args() } else { &inst.operands };
        operands.iter().copied().filter(|&it| b.ty(it) == inst.ty).collect()
    };
    let id = pick_inst(b, |b, inst| match inst.op {
        Op::Store(_) => true,
        _ => is_anchor(inst) && !inst.op.is_terminator() && !stand_ins(b, inst).is_empty(),
    })?;
    if let Some(stand_in) = b.choices.pick_any(stand_ins(b, &b.body[id]).into_iter()) {
        b.body.replace_uses(id.into(), stand_in);
    }
    b.body.remove(id);
    Some(())
}

/// Writes to memory just before a load, so between it and any earlier one.
pub(super) fn clobber(b: &mut Builder) -> Option<()> {
    let load = pick_inst(b, |_, inst| matches!(inst.op, Op::Load(_)))?;
    insert_before(b, load, |b| {
        let pointer = writable(b);
        if b.choices.chance(80) { store(b, pointer) } else { transfer(b, pointer) }
    });
    Some(())
}

pub(super) fn other_signedness(cast: CastOp) -> Option<CastOp> {
    use CastOp::*;
    let pairs = [[ZExt, SExt], [UiToFp, SiToFp], [FpToUi, FpToSi]];
    pairs.iter().find(|pair| pair.contains(&cast))?.iter().copied().find(|&other| other != cast)
}
