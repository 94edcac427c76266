//! Floating point in software, and the exact functions of `<math.h>`.

use std::cmp::Ordering;

use misfold_ir::{FloatKind, FunctionType, Type};
use rustc_apfloat::ieee::{BFloat, Double, Half, Quad, Single, X87DoubleExtended};
use rustc_apfloat::{Float, FloatConvert, Round};

use super::{Fault, Routine, integer_mode, signed};
use crate::Architecture;

/// Evaluates `$body` with `$format` standing for the type that has the format of `$kind`.
macro_rules! in_format {
    ($kind:expr, $format:ident => $body:expr) => {
        in_format!($kind, $format => $body; Half: Half, BFloat: BFloat, Float: Single,
            Double: Double, X86Fp80: X87DoubleExtended, Fp128: Quad)
    };
    ($kind:expr, $format:ident => $body:expr; $($variant:ident: $ty:ty),*) => {
        match $kind {
            $(FloatKind::$variant => {
                type $format = $ty;
                $body
            })*
            FloatKind::PpcFp128 => None,
        }
    };
}

pub fn routine(name: &str, architecture: Architecture) -> Option<Routine> {
    let long_double =
        if architecture == Architecture::X86_64 { FloatKind::X86Fp80 } else { FloatKind::Fp128 };
    let suffixes = [
        ("", FloatKind::Double),
        ("f", FloatKind::Float),
        ("l", long_double),
        ("f128", FloatKind::Fp128),
    ];
    match name.strip_prefix("__") {
        Some(name) => conversion(name).or_else(|| {
            let (operation, kind) = split_mode(name.strip_suffix(['2', '3'])?, float_mode)?;
            in_format!(kind, F => arithmetic::<F>(operation, Type::Float(kind)))
        }),
        None => suffixes.into_iter().find_map(|(suffix, kind)| {
            let name = name.strip_suffix(suffix)?;
            in_format!(kind, F => math::<F>(name, Type::Float(kind)))
        }),
    }
}

/// The format that GCC's name for a machine mode stands for.
fn float_mode(mode: &str) -> Option<FloatKind> {
    Some(match mode {
        "hf" => FloatKind::Half,
        "bf" => FloatKind::BFloat,
        "sf" => FloatKind::Float,
        "df" => FloatKind::Double,
        "xf" => FloatKind::X86Fp80,
        "tf" => FloatKind::Fp128,
        _ => return None,
    })
}

/// The start of a name, and the mode that it ends in.
fn split_mode<T>(name: &str, mode: fn(&str) -> Option<T>) -> Option<(&str, T)> {
    let (start, end) = name.split_at_checked(name.len().checked_sub(2)?)?;
    Some((start, mode(end)?))
}

fn conversion(name: &str) -> Option<Routine> {
    if let Some((start, bits)) = split_mode(name, integer_mode) {
        let (operation, kind) = split_mode(start, float_mode)?;
        return in_format!(kind, F => to_integer::<F>(operation, Type::Float(kind), bits));
    }
    let (start, to) = split_mode(name.trim_end_matches('2'), float_mode)?;
    if let Some((operation, bits)) = split_mode(start, integer_mode) {
        return in_format!(to, F => from_integer::<F>(operation, Type::Float(to), bits));
    }
    let ("extend" | "trunc", from) = split_mode(start, float_mode)? else { return None };
    let body: fn(&[u128]) -> u128 =
        in_format!(from, F => in_format!(to, T => Some(convert::<F, T> as _)))?;
    Some(Routine::pure(Type::Float(to), &[Type::Float(from)], body))
}

fn convert<F: FloatConvert<T>, T: Float>(arguments: &[u128]) -> u128 {
    F::from_bits(arguments[0]).convert(&mut false).value.to_bits()
}

fn to_integer<F: Float + 'static>(operation: &str, ty: Type, bits: u32) -> Option<Routine> {
    let body: fn(F, usize) -> u128 = match operation {
        "fix" => |value, bits| value.to_i128(bits).value.cast_unsigned(),
        "fixuns" => |value, bits| value.to_u128(bits).value,
        _ => return None,
    };
    let body = move |arguments: &[u128]| body(F::from_bits(arguments[0]), bits as usize);
    Some(Routine::pure(Type::Int(bits), &[ty], body))
}

fn from_integer<F: Float + 'static>(operation: &str, ty: Type, bits: u32) -> Option<Routine> {
    let body: fn(u128, u32) -> F = match operation {
        "float" => |value, bits| F::from_i128(signed(value, bits)).value,
        "floatun" => |value, _| F::from_u128(value).value,
        _ => return None,
    };
    Some(Routine::pure(ty, &[Type::Int(bits)], move |arguments| body(arguments[0], bits).to_bits()))
}

fn binary<F: Float + 'static>(ty: Type, body: fn(F, F) -> F) -> Option<Routine> {
    let body = move |arguments: &[u128]| {
        body(F::from_bits(arguments[0]), F::from_bits(arguments[1])).to_bits()
    };
    Some(Routine::pure(ty, &[ty, ty], body))
}

fn arithmetic<F: Float + 'static>(operation: &str, ty: Type) -> Option<Routine> {
    // Targets differ in the width of the result, and a whole word suits them all.
    let comparison = |answer: fn(Option<Ordering>) -> i128| {
        let body = move |arguments: &[u128]| {
            answer(F::from_bits(arguments[0]).partial_cmp(&F::from_bits(arguments[1]))) as u128
        };
        Some(Routine::pure(Type::I64, &[ty, ty], body))
    };
    match operation {
        "add" => binary::<F>(ty, |a, b| (a + b).value),
        "sub" => binary::<F>(ty, |a, b| (a - b).value),
        "mul" => binary::<F>(ty, |a, b| (a * b).value),
        "div" => binary::<F>(ty, |a, b| (a / b).value),
        "eq" | "ne" | "lt" | "le" => comparison(|order| order.map_or(1, |order| order as i128)),
        "gt" | "ge" => comparison(|order| order.map_or(-1, |order| order as i128)),
        "unord" => comparison(|order| order.is_none().into()),
        _ => None,
    }
}

fn math<F: Float + 'static>(name: &str, ty: Type) -> Option<Routine> {
    let unary = |body: fn(u128) -> u128| Some(Routine::pure(ty, &[ty], move |all| body(all[0])));
    let rounding = |mode| {
        let body = move |all: &[u128]| F::from_bits(all[0]).round_to_integral(mode).value.to_bits();
        Some(Routine::pure(ty, &[ty], body))
    };
    let to_long = |mode| {
        let body =
            move |all: &[u128]| F::from_bits(all[0]).to_i128_r(64, mode, &mut true).value as u128;
        Some(Routine::pure(Type::I64, &[ty], body))
    };
    match name {
        "floor" => rounding(Round::TowardNegative),
        "ceil" => rounding(Round::TowardPositive),
        "trunc" => rounding(Round::TowardZero),
        "round" => rounding(Round::NearestTiesToAway),
        "roundeven" | "rint" | "nearbyint" => rounding(Round::NearestTiesToEven),
        "lround" | "llround" => to_long(Round::NearestTiesToAway),
        "lrint" | "llrint" => to_long(Round::NearestTiesToEven),
        "fabs" => unary(|bits| F::from_bits(bits).abs().to_bits()),
        "sqrt" if F::BITS == 32 => {
            unary(|bits| f32::from_bits(bits as u32).sqrt().to_bits().into())
        }
        "sqrt" if F::BITS == 64 => {
            unary(|bits| f64::from_bits(bits as u64).sqrt().to_bits().into())
        }
        "copysign" => binary::<F>(ty, F::copy_sign),
        "fmod" => binary::<F>(ty, |a, b| a.c_fmod(b).value),
        "fmin" | "fminimum_num" => binary::<F>(ty, |a, b| of_numbers(a, b, F::minimum)),
        "fmax" | "fmaximum_num" => binary::<F>(ty, |a, b| of_numbers(a, b, F::maximum)),
        "fma" => Some(Routine::pure(ty, &[ty; 3], |all| {
            let [a, b, c] = [0, 1, 2].map(|index| F::from_bits(all[index]));
            a.mul_add(b, c).value.to_bits()
        })),
        "frexp" => Some(Routine {
            ty: FunctionType::new(ty, [ty, Type::PTR]),
            body: Box::new(|memory, all| {
                let (value, mut exponent) = (F::from_bits(all[0]), 0);
                let fraction = value.frexp(&mut exponent);
                let exponent: i32 = if value.is_finite() { exponent } else { 0 };
                let place = memory.get_mut(all[1] as u64, 4).ok_or(Fault::Trap)?;
                place.copy_from_slice(&exponent.to_le_bytes());
                Ok(fraction.to_bits())
            }),
        }),
        "ldexp" | "scalbn" => Some(Routine::pure(ty, &[ty, Type::I32], |all| {
            F::from_bits(all[0]).scalbn(all[1] as i32).to_bits()
        })),
        _ => None,
    }
}

/// A NaN counts as missing, and -0 is below +0.
fn of_numbers<F: Float>(a: F, b: F, choose: fn(F, F) -> F) -> F {
    match (a.is_nan(), b.is_nan()) {
        (true, true) => F::NAN,
        (true, false) => b,
        (false, true) => a,
        (false, false) => choose(a, b),
    }
}
