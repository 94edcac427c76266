//! Arithmetic on `float` and `double` for the folder, done by the host.
//!
//! Nothing folds to or from a NaN, whose bits the host would choose, or a subnormal, which a
//! function may ask to have flushed.

use std::cmp::Ordering;

use misfold_ir::{BinaryOp, CastOp, Constant, FloatKind, Int, Op, Type};

/// Whether it is a number that no other bits compare equal to.
pub fn is_normal(kind: FloatKind, bits: u128) -> bool {
    decode(&Constant::Float(kind, bits)).is_some_and(|number| number != 0.0)
}

fn decode(constant: &Constant) -> Option<f64> {
    let (number, is_subnormal) = match *constant {
        Constant::Float(FloatKind::Float, bits) => {
            let number = f32::from_bits(bits as u32);
            (number.into(), number.is_subnormal())
        }
        Constant::Float(FloatKind::Double, bits) => {
            let number = f64::from_bits(bits as u64);
            (number, number.is_subnormal())
        }
        _ => return None,
    };
    (!is_subnormal && !number.is_nan()).then_some(number)
}

/// A `double` has over twice the digits of a `float`, so rounding a result twice is harmless.
fn encode(kind: FloatKind, number: f64) -> Option<Constant> {
    let bits = if kind == FloatKind::Float {
        (number as f32).to_bits().into()
    } else {
        number.to_bits().into()
    };
    Some(Constant::Float(kind, bits)).filter(|constant| decode(constant).is_some())
}

pub fn negate(kind: FloatKind, bits: u128) -> Option<Constant> {
    (kind != FloatKind::PpcFp128).then(|| Constant::Float(kind, bits ^ 1 << (kind.bits() - 1)))
}

pub fn from_int(int: &Int, is_signed: bool, kind: FloatKind) -> Option<Constant> {
    let value = if is_signed { int.to_i128()? } else { int.to_u128()?.try_into().ok()? };
    encode(kind, if kind == FloatKind::Float { (value as f32).into() } else { value as f64 })
}

pub fn fold(op: &Op, ty: Type, operands: &[&Constant]) -> Option<Constant> {
    let numbers: Vec<f64> =
        operands.iter().map(|operand| decode(operand)).collect::<Option<_>>()?;
    match (op, ty, &numbers[..]) {
        (Op::Binary(op), Type::Float(kind), &[left, right]) => {
            encode(kind, binary(*op, left, right)?)
        }
        (Op::FCmp(predicate), _, [left, right]) => {
            let outcome = match left.partial_cmp(right)? {
                Ordering::Equal => 1,
                Ordering::Greater => 2,
                Ordering::Less => 4,
            };
            Some(Constant::bool(*predicate as u8 & outcome != 0))
        }
        (Op::Cast(_), Type::Float(kind), &[number]) => encode(kind, number),
        // A number that does not fit the type gives poison, so then any result will do.
        (Op::Cast(CastOp::FpToSi | CastOp::FpToUi), Type::Int(..=64), &[number]) => {
            Some(Constant::int(ty, number as i128))
        }
        _ => None,
    }
}

fn binary(op: BinaryOp, left: f64, right: f64) -> Option<f64> {
    match op {
        BinaryOp::FAdd => Some(left + right),
        BinaryOp::FSub => Some(left - right),
        BinaryOp::FMul => Some(left * right),
        BinaryOp::FDiv => Some(left / right),
        BinaryOp::FRem => Some(left % right),
        _ => None,
    }
}
