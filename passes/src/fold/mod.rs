//! Finds a simpler value for an instruction.
//!
//! A result may be more defined than the instruction, never less. So flags can be ignored, and
//! `undef`, each use of which may differ, is never reasoned about.

mod constant;
pub mod float;
mod identity;
mod int;
pub mod null_gep;

use std::cmp::Ordering;

use misfold_ir::{BinaryOp, CastOp, Flags, Inst, InstId, Op, Type, Value};

pub use self::constant::part_at;
use crate::unit::Unit;

/// Looks at nothing but `inst`, so that its operands may be any values that equal the real ones.
pub fn by_operands(unit: &mut Unit, inst: &Inst) -> Option<Value> {
    match constant::fold(unit, inst) {
        Some(constant) => Some(unit.constant(constant)),
        None => identity::apply(unit, inst),
    }
}

/// Also looks at where the operands come from.
pub fn simplify(unit: &mut Unit, id: InstId) -> Option<Value> {
    match unit[id].op {
        Op::Phi => only_incoming(unit, id),
        Op::Store(_) | Op::Br | Op::Ret => None,
        _ => by_definitions(unit, &unit[id]).or_else(|| {
            let inst = unit[id].clone();
            by_operands(unit, &inst)
        }),
    }
}

/// The one value that a phi merges, apart from itself.
pub fn only_incoming(unit: &Unit, phi: InstId) -> Option<Value> {
    let mut others = unit[phi].operands.iter().copied().filter(|&value| value != phi.into());
    others.next().filter(|&first| others.all(|other| other == first))
}

fn by_definitions(unit: &Unit, inst: &Inst) -> Option<Value> {
    use CastOp::*;
    if let (&Op::Binary(op), &[left, right]) = (&inst.op, &inst.operands[..]) {
        return cancel(unit, op, left, right)
            .or_else(|| cancel(unit, op, right, left).filter(|_| op.is_commutative()));
    }
    let source = unit.definition(*inst.operands.first()?)?;
    match (&inst.op, &source.op) {
        (Op::Cast(PtrToInt), Op::Gep { .. }) => null_gep::as_index(unit, inst),
        // It chooses the sign of a zero, and its other users must see the same choice.
        (Op::FNeg, Op::FNeg) if source.flags.contains(Flags::NSZ) => None,
        (Op::Cast(Trunc), Op::Cast(ZExt | SExt)) | (Op::FNeg, Op::FNeg) => {
            Some(source.operands[0]).filter(|&inner| unit.type_of(inner) == inst.ty)
        }
        (Op::Freeze, Op::Freeze) => Some(inst.operands[0]),
        (Op::ExtractValue(read), Op::InsertValue(written)) if read == written => {
            Some(source.operands[1])
        }
        _ => None,
    }
}

/// What is left of `inner op other`, where `inner` is itself an operation on `other`.
fn cancel(unit: &Unit, op: BinaryOp, inner: Value, other: Value) -> Option<Value> {
    use BinaryOp::*;
    let inst = unit.definition(inner)?;
    let (&Op::Binary(inner_op), &[left, right]) = (&inst.op, &inst.operands[..]) else {
        return None;
    };
    let rest = if right == other {
        left
    } else {
        (left == other && inner_op.is_commutative()).then_some(right)?
    };
    match (inner_op, op) {
        (Add, Sub) | (Sub, Add) | (Xor, Xor) => Some(rest),
        (And, Or) | (Or, And) => Some(other),
        (And, And) | (Or, Or) => Some(inner),
        _ => None,
    }
}

/// Gives the value of `inst`, which is inserted before `anchor` unless it folds.
pub fn emit(unit: &mut Unit, anchor: InstId, inst: Inst) -> Value {
    by_operands(unit, &inst).unwrap_or_else(|| unit.insert_before(anchor, inst))
}

/// Truncates or extends an integer to `ty`, just before `anchor`.
pub fn resize(unit: &mut Unit, anchor: InstId, value: Value, ty: Type, extension: CastOp) -> Value {
    let op = match width(unit.type_of(value)).cmp(&width(ty)) {
        Ordering::Less => extension,
        Ordering::Equal => return value,
        Ordering::Greater => CastOp::Trunc,
    };
    emit(unit, anchor, Inst::new(Op::Cast(op), ty, [value]))
}

fn width(ty: Type) -> u32 {
    ty.scalar().int_width().expect("an integer or a vector of integers")
}
