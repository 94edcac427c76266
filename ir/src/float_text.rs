//! How floating-point literals are spelt, for the parser and the printer alike.

use std::fmt::Write;

use rustc_apfloat::ieee::{BFloat, Double, Half, Quad, Single, X87DoubleExtended};
use rustc_apfloat::ppc::DoubleDouble;
use rustc_apfloat::{Float, FloatConvert, Round, Status};

use crate::FloatKind;

/// Which releases read a literal.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Spelling {
    /// A decimal that is exactly a value of its type.
    Common,
    /// `0x…`, with the bits of a double or a letter for the type.
    Old,
    /// See [`Feature::FloatLiterals`](crate::Feature).
    New,
}

/// The bits of a literal, if it is a value of `kind`.
pub(crate) fn parse(text: &str, kind: FloatKind) -> Option<(u128, Spelling)> {
    if let Some(hex) = text.strip_prefix("0x").filter(|hex| !hex.contains('.')) {
        return Some((parse_old_hex(hex, kind)?, Spelling::Old));
    }
    let is_decimal =
        text.ends_with(|c: char| c.is_ascii_digit() || c == '.') && !text.contains('x');
    let double = text.parse::<f64>().ok().filter(|_| is_decimal);
    if let Some(bits) = double.and_then(|double| from_double(double.to_bits(), kind)) {
        return Some((bits, Spelling::Common));
    }
    let bits = match (text.strip_prefix("f0x"), kind) {
        (Some(digits), _) if digits.len() * 4 != kind.bits() as usize => None,
        (Some(digits), _) => u128::from_str_radix(digits, 16).ok(),
        (_, FloatKind::Half) => parse_new::<Half>(text),
        (_, FloatKind::BFloat) => parse_new::<BFloat>(text),
        (_, FloatKind::Float) => parse_new::<Single>(text),
        (_, FloatKind::Double) => parse_new::<Double>(text),
        (_, FloatKind::X86Fp80) => parse_new::<X87DoubleExtended>(text),
        (_, FloatKind::Fp128) => parse_new::<Quad>(text),
        (_, FloatKind::PpcFp128) => parse_new::<DoubleDouble>(text),
    };
    Some((bits?, Spelling::New))
}

fn parse_new<F: Float>(text: &str) -> Option<u128> {
    let magnitude = text.trim_start_matches(['+', '-']);
    let payload = |name: &str| {
        let digits = magnitude.strip_prefix(name)?.strip_prefix("(0x")?.strip_suffix(')')?;
        u128::from_str_radix(digits, 16).ok()
    };
    let value = match (magnitude, payload("nan"), payload("snan")) {
        ("inf", ..) => F::INFINITY,
        ("qnan", ..) => F::qnan(None),
        (_, quiet @ Some(_), _) => F::qnan(quiet),
        (.., signalling @ Some(_)) => F::snan(signalling),
        // Its time grows with the square of the length.
        _ if magnitude.len() > 20_000 => return None,
        _ => {
            let read = F::from_str_r(magnitude, Round::NearestTiesToEven).ok()?;
            let vanished = read.value.is_zero() && read.status.contains(Status::INEXACT);
            Some(read.value).filter(|value| value.is_finite() && !vanished)?
        }
    };
    Some(if text.starts_with('-') { -value } else { value }.to_bits())
}

fn parse_old_hex(hex: &str, kind: FloatKind) -> Option<u128> {
    let Some(digits) = hex.strip_prefix(hex_letter(kind)).filter(|rest| rest.len() < hex.len())
    else {
        return from_double(u64::from_str_radix(hex, 16).ok()?, kind);
    };
    let bits = u128::from_str_radix(digits, 16).ok()?;
    match kind.bits() {
        128 if digits.len() < 16 => Some(bits << 64),
        128 => {
            let rest = 4 * (digits.len().min(32) - 16);
            Some(bits >> rest | (bits & ((1 << rest) - 1)) << 64)
        }
        width => (bits >> width == 0).then_some(bits),
    }
}

pub(crate) fn push_old(out: &mut String, kind: FloatKind, bits: u128) {
    let double = match kind {
        FloatKind::Double => bits as u64,
        FloatKind::Float => widen(bits as u32),
        _ => {
            // The 128-bit kinds are written low word first.
            let bits = if kind.bits() == 128 { bits.rotate_left(64) } else { bits };
            let digits = kind.bits() as usize / 4;
            let _ = write!(out, "0x{}{bits:0digits$X}", hex_letter(kind));
            return;
        }
    };
    match exact_decimal(f64::from_bits(double)) {
        Some(decimal) => out.push_str(&decimal),
        None => _ = write!(out, "0x{double:016X}"),
    }
}

pub(crate) fn push_new(out: &mut String, kind: FloatKind, bits: u128) {
    let readable = match kind {
        FloatKind::Half => readable::<Half>(bits),
        FloatKind::BFloat => readable::<BFloat>(bits),
        FloatKind::Float => readable::<Single>(bits),
        FloatKind::Double => readable::<Double>(bits),
        FloatKind::X86Fp80 => readable::<X87DoubleExtended>(bits),
        FloatKind::Fp128 => readable::<Quad>(bits),
        FloatKind::PpcFp128 => None,
    };
    // An odd encoding of `x86_fp80` would not survive.
    match readable.filter(|text| parse(text, kind).is_some_and(|read| read.0 == bits)) {
        Some(text) => out.push_str(&text),
        None => _ = write!(out, "f0x{bits:0digits$X}", digits = kind.bits() as usize / 4),
    }
}

/// Only exact decimals are written, so that older releases read as much as they can.
fn readable<F: Float + FloatConvert<Double>>(bits: u128) -> Option<String> {
    let value = F::from_bits(bits);
    if value.is_finite() {
        return exact_decimal(f64::from_bits(value.convert(&mut false).value.to_bits() as u64));
    }
    let sign = if value.is_negative() { '-' } else { '+' };
    Some(match bits & ((1 << (F::PRECISION - 2)) - 1) {
        _ if value.is_infinite() => format!("{sign}inf"),
        0 => format!("{sign}qnan"),
        payload if value.is_signaling() => format!("{sign}snan(0x{payload:X})"),
        payload => format!("{sign}nan(0x{payload:X})"),
    })
}

fn exact_decimal(value: f64) -> Option<String> {
    let decimal = format!("{value:.6e}");
    let (digits, power) = decimal.split_once('e').filter(|_| decimal.parse() == Ok(value))?;
    Some(format!("{digits}e{:+03}", power.parse().unwrap_or(0)))
}

fn hex_letter(kind: FloatKind) -> &'static str {
    match kind {
        FloatKind::Half => "H",
        FloatKind::BFloat => "R",
        FloatKind::Float | FloatKind::Double => "",
        FloatKind::X86Fp80 => "K",
        FloatKind::Fp128 => "L",
        FloatKind::PpcFp128 => "M",
    }
}

/// The double that spells a float. A conversion in hardware would quiet a signalling NaN.
fn widen(bits: u32) -> u64 {
    let value = f32::from_bits(bits);
    if value.is_nan() {
        u64::from(bits >> 31) << 63 | 0x7ff << 52 | u64::from(bits & 0x7f_ffff) << 29
    } else {
        f64::from(value).to_bits()
    }
}

fn from_double(double: u64, kind: FloatKind) -> Option<u128> {
    let (exponent_bits, fraction_bits) = match kind {
        FloatKind::Double => return Some(double.into()),
        FloatKind::Float => (8, 23),
        FloatKind::Half => (5, 10),
        FloatKind::BFloat => (8, 7),
        _ => return None,
    };
    let (exponent, fraction) = ((double >> 52 & 0x7ff) as i64, double & ((1 << 52) - 1));
    let greatest: i64 = (1 << exponent_bits) - 1;
    let (exponent, significand, denormal_shift) = match exponent - 1023 + greatest / 2 {
        _ if double << 1 == 0 => (0, 0, 0),
        _ if exponent == 0x7ff => (greatest, fraction, 0),
        rebiased if rebiased >= greatest => return None,
        rebiased if rebiased > 0 => (rebiased, fraction, 0),
        rebiased => (0, fraction | 1 << 52, 1 - rebiased),
    };
    let shift = 52 - fraction_bits + denormal_shift;
    (i64::from(significand.trailing_zeros()) >= shift).then(|| {
        let sign = double >> 63 << (exponent_bits + fraction_bits);
        (sign | (exponent as u64) << fraction_bits | significand >> shift).into()
    })
}
