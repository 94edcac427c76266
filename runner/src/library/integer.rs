//! Integer arithmetic that a processor may lack.

use misfold_ir::{FunctionType, Type};

use super::{Fault, Routine, integer_mode, signed};

pub fn routine(name: &str) -> Option<Routine> {
    let unary = |result, bits, body: fn(i128) -> u128| {
        let body = move |arguments: &[u128]| body(signed(arguments[0], bits));
        Some(Routine::pure(result, &[Type::Int(bits)], body))
    };
    let first_set = |value: i128| u128::from((value.trailing_zeros() + 1) % 129);
    match name {
        "abs" => unary(Type::I32, 32, i128::unsigned_abs),
        "labs" | "llabs" => unary(Type::I64, 64, i128::unsigned_abs),
        "ffs" => unary(Type::I32, 32, first_set),
        "ffsl" | "ffsll" => unary(Type::I32, 64, first_set),
        _ => binary(name.strip_prefix("__")?.strip_suffix('3')?),
    }
}

/// An operation and a mode, such as `udivti`.
fn binary(name: &str) -> Option<Routine> {
    let (operation, mode) = name.split_at_checked(name.len().checked_sub(2)?)?;
    let bits = integer_mode(mode)?;
    type Operation = fn(u128, u128, u32) -> Option<u128>;
    let (second, operation): (_, Operation) = match operation {
        "mul" => (bits, |a, b, _| Some(a.wrapping_mul(b))),
        "udiv" => (bits, |a, b, _| a.checked_div(b)),
        "umod" => (bits, |a, b, _| a.checked_rem(b)),
        "div" => (bits, |a, b, bits| {
            (b != 0).then(|| signed(a, bits).wrapping_div(signed(b, bits)).cast_unsigned())
        }),
        "mod" => (bits, |a, b, bits| {
            (b != 0).then(|| signed(a, bits).wrapping_rem(signed(b, bits)).cast_unsigned())
        }),
        "ashl" => (32, |a, b, _| Some(a.wrapping_shl(b as u32))),
        "lshr" => (32, |a, b, _| Some(a.wrapping_shr(b as u32))),
        "ashr" => (32, |a, b, bits| Some(signed(a, bits).wrapping_shr(b as u32).cast_unsigned())),
        _ => return None,
    };
    Some(Routine {
        ty: FunctionType::new(Type::Int(bits), [Type::Int(bits), Type::Int(second)]),
        body: Box::new(move |_, arguments| {
            operation(arguments[0], arguments[1], bits).ok_or(Fault::Trap)
        }),
    })
}
