//! Integer arithmetic for the folder: exact, on unbounded numbers, then cut to the width.

use std::cmp::Ordering;

use misfold_ir::{BinaryOp, Constant, Int, IntPredicate, Type};
use num_bigint::BigInt;

fn value(int: &Int, is_signed: bool) -> BigInt {
    if is_signed { int.to_signed_big() } else { int.to_big().into() }
}

/// `None` for a division by zero.
pub fn binary(op: BinaryOp, left: &Int, right: &Int) -> Option<Constant> {
    use BinaryOp::*;
    let width = left.width();
    let [a, b] = [left, right].map(|int| value(int, matches!(op, SDiv | SRem | AShr)));
    let shift = right.to_u64().filter(|&shift| shift < width.into());
    let result = match (op, shift) {
        (Shl | LShr | AShr, None) => return Some(Constant::Poison(Type::Int(width))),
        (Shl, Some(shift)) => a << shift,
        (LShr | AShr, Some(shift)) => a >> shift,
        (UDiv | SDiv | URem | SRem, _) if right.is_zero() => return None,
        (UDiv | SDiv, _) => a / b,
        (URem | SRem, _) => a % b,
        (Add, _) => a + b,
        (Sub, _) => a - b,
        (Mul, _) => a * b,
        (And, _) => a & b,
        (Or, _) => a | b,
        (Xor, _) => a ^ b,
        (FAdd | FSub | FMul | FDiv | FRem, _) => return None,
    };
    Some(Constant::Int(Int::from_big(width, &result)))
}

pub fn compare(predicate: IntPredicate, left: &Int, right: &Int) -> bool {
    let [left, right] = [left, right].map(|int| value(int, predicate.is_signed()));
    accepts(predicate, left.cmp(&right))
}

pub fn accepts(predicate: IntPredicate, order: Ordering) -> bool {
    use IntPredicate::*;
    match predicate {
        Eq => order.is_eq(),
        Ne => order.is_ne(),
        Ugt | Sgt => order.is_gt(),
        Uge | Sge => order.is_ge(),
        Ult | Slt => order.is_lt(),
        Ule | Sle => order.is_le(),
    }
}

/// How every other integer of its width compares with `int`, if all compare alike.
pub fn side_of_limit(int: &Int, is_signed: bool) -> Option<Ordering> {
    let own = value(int, is_signed);
    let wraps =
        |step: i8| value(&Int::from_big(int.width(), &(&own + step)), is_signed) != &own + step;
    wraps(-1).then_some(Ordering::Greater).or_else(|| wraps(1).then_some(Ordering::Less))
}

pub fn resize(int: &Int, width: u32, is_signed: bool) -> Int {
    Int::from_big(width, &value(int, is_signed))
}
