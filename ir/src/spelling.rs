//! How names, strings and floating-point numbers are spelt, for the parser and the printer alike.

use std::borrow::Cow;
use std::fmt::Write;

use crate::FloatKind;

/// Whether each byte may stand in a name without quotes.
pub(crate) static NAME_BYTES: [bool; 256] = {
    let mut table = [false; 256];
    let mut byte = 0u8;
    while byte < 128 {
        table[byte as usize] =
            byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'$' | b'.' | b'_');
        byte += 1;
    }
    table
};

pub(crate) fn needs_quotes(name: &str) -> bool {
    name.starts_with(|first: char| first.is_ascii_digit())
        || !name.bytes().all(|byte| NAME_BYTES[usize::from(byte)])
}

pub(crate) fn push_name(out: &mut String, name: &str) {
    let quote = if needs_quotes(name) { "\"" } else { "" };
    out.extend([quote, name, quote]);
}

fn is_plain(byte: u8) -> bool {
    matches!(byte, b' '..=b'~') && byte != b'"' && byte != b'\\'
}

pub(crate) fn push_escaped(out: &mut String, bytes: &[u8]) {
    const DIGITS: &[u8; 16] = b"0123456789ABCDEF";
    let digit = |value: u8| char::from(DIGITS[usize::from(value)]);
    for &byte in bytes {
        match byte {
            b'\\' => out.push_str("\\\\"),
            _ if is_plain(byte) => out.push(byte.into()),
            _ => out.extend(['\\', digit(byte >> 4), digit(byte & 15)]),
        }
    }
}

/// The bytes that the text between quotes stands for. A stray backslash stands for itself.
pub fn unescape(text: &str) -> Vec<u8> {
    let digit = |byte: u8| char::from(byte).to_digit(16).map(|digit| digit as u8);
    let mut bytes = Vec::with_capacity(text.len());
    let mut rest = text.as_bytes();
    while let [first, tail @ ..] = rest {
        let escape = match (first, tail) {
            (b'\\', [b'\\', after @ ..]) => Some((b'\\', after)),
            (b'\\', [high, low, after @ ..]) => {
                digit(*high).zip(digit(*low)).map(|(high, low)| (high << 4 | low, after))
            }
            _ => None,
        };
        let (byte, after) = escape.unwrap_or((*first, tail));
        bytes.push(byte);
        rest = after;
    }
    bytes
}

/// The one spelling that LLVM gives to the text between quotes.
pub(crate) fn canonical(text: &str) -> Cow<'_, str> {
    if text.bytes().all(is_plain) {
        return text.into();
    }
    let mut escaped = String::with_capacity(text.len());
    push_escaped(&mut escaped, &unescape(text));
    escaped.into()
}

/// The bits of a literal, if it is exactly a value of `kind`.
pub(crate) fn parse_float(text: &str, kind: FloatKind) -> Option<u128> {
    let Some(hex) = text.strip_prefix("0x") else {
        return from_double(text.parse::<f64>().ok()?.to_bits(), kind);
    };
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

pub(crate) fn push_float(out: &mut String, kind: FloatKind, bits: u128) {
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
    let value = f64::from_bits(double);
    let decimal = format!("{value:.6e}");
    let _ = match decimal.split_once('e').filter(|_| decimal.parse() == Ok(value)) {
        Some((digits, power)) => write!(out, "{digits}e{:+03}", power.parse().unwrap_or(0)),
        None => write!(out, "0x{double:016X}"),
    };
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
