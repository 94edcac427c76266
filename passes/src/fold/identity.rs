//! Algebraic identities, whose result is one of the operands or a constant.

use std::cmp::Ordering;

use misfold_ir::{BinaryOp, CastOp, Constant, Inst, IntPredicate, Op, Value};

use super::int;
use crate::unit::Unit;

pub fn apply(unit: &mut Unit, inst: &Inst) -> Option<Value> {
    match (&inst.op, &inst.operands[..]) {
        (&Op::Binary(op), &[left, right]) if !op.is_float() => binary(unit, op, left, right)
            .or_else(|| op.is_commutative().then(|| binary(unit, op, right, left))?),
        (&Op::ICmp(predicate), &[left, right]) => {
            let outcome = compare(unit, predicate, left, right)
                .or_else(|| compare(unit, predicate.swapped(), right, left))?;
            Some(unit.constant(Constant::int(inst.ty, outcome.into())))
        }
        (Op::Select, &[condition, then, otherwise]) => select(unit, condition, then, otherwise),
        (Op::Cast(CastOp::BitCast), &[value]) if unit.type_of(value) == inst.ty => Some(value),
        (Op::Gep { .. }, &[base, ref indices @ ..]) if unit.type_of(base) == inst.ty => {
            indices.iter().all(|&index| is(unit, index, 0)).then_some(base)
        }
        _ => None,
    }
}

/// Whether `value` is the integer `number`, in every lane.
fn is(unit: &Unit, value: Value, number: i128) -> bool {
    unit.as_constant(value).is_some_and(|constant| {
        constant.ty().scalar().is_int() && *constant == Constant::int(constant.ty(), number)
    })
}

fn binary(unit: &mut Unit, op: BinaryOp, left: Value, right: Value) -> Option<Value> {
    use BinaryOp::*;
    let ty = unit.type_of(left);
    Some(match op {
        Add | Sub | Or | Xor | Shl | LShr | AShr if is(unit, right, 0) => left,
        Mul | UDiv | SDiv if is(unit, right, 1) => left,
        And if is(unit, right, -1) => left,
        And | Or if left == right => left,
        Mul | And if is(unit, right, 0) => right,
        Or if is(unit, right, -1) => right,
        Shl | LShr | AShr | UDiv | SDiv | URem | SRem if is(unit, left, 0) => left,
        Sub | Xor | URem | SRem if left == right => unit.constant(Constant::zero(ty)),
        URem | SRem if is(unit, right, 1) => unit.constant(Constant::zero(ty)),
        UDiv | SDiv if left == right => unit.constant(Constant::int(ty, 1)),
        _ => return None,
    })
}

/// The outcome of comparing a value with itself, or with the least or the greatest integer.
fn compare(unit: &Unit, predicate: IntPredicate, left: Value, right: Value) -> Option<bool> {
    let if_equal = int::accepts(predicate, Ordering::Equal);
    if left == right {
        return Some(if_equal);
    }
    let otherwise = int::side_of_limit(unit.as_int(right)?, predicate.is_signed())?;
    (int::accepts(predicate, otherwise) == if_equal).then_some(if_equal)
}

fn select(unit: &Unit, condition: Value, then: Value, otherwise: Value) -> Option<Value> {
    let is_boolean = unit.type_of(condition) == unit.type_of(then);
    if then == otherwise || is(unit, condition, 1) {
        Some(then)
    } else if is(unit, condition, 0) {
        Some(otherwise)
    } else {
        (is_boolean && is(unit, then, 1) && is(unit, otherwise, 0)).then_some(condition)
    }
}
