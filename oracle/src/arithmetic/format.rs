//! The bit layout of each floating-point type, and its text.

use misfold_ir::FloatKind;
use rustc_apfloat::{Float, FloatConvert, Round, StatusAnd, ieee};

use crate::lane::mask;

/// The bits of `llvm.is.fpclass` and `nofpclass`.
pub mod class {
    pub const SIGNALLING: u32 = 1;
    pub const QUIET: u32 = 2;
    pub const NAN: u32 = SIGNALLING | QUIET;
    pub const INFINITE: u32 = 4 | 512;
    pub const SUBNORMAL: u32 = 16 | 128;
    pub const ZERO: u32 = 32 | 64;
}

/// Evaluates `$body` with `$float` as the type that implements `$kind`. Nothing computes on
/// `ppc_fp128`, so it only needs a type of its size.
macro_rules! with_float {
    ($kind:expr, $float:ident => $body:expr) => {{
        use misfold_ir::FloatKind as Kind;
        use rustc_apfloat::ieee;
        match $kind {
            Kind::Half => with_float!(@ ieee::Half, $float, $body),
            Kind::BFloat => with_float!(@ ieee::BFloat, $float, $body),
            Kind::Float => with_float!(@ ieee::Single, $float, $body),
            Kind::Double => with_float!(@ ieee::Double, $float, $body),
            Kind::X86Fp80 => with_float!(@ ieee::X87DoubleExtended, $float, $body),
            Kind::Fp128 | Kind::PpcFp128 => with_float!(@ ieee::Quad, $float, $body),
        }
    }};
    (@ $ty:ty, $float:ident, $body:expr) => {{
        type $float = $ty;
        $body
    }};
}
pub(super) use with_float;

#[derive(Clone, Copy, Debug)]
pub struct Format {
    pub kind: FloatKind,
    pub sign: u128,
    pub exponent: u128,
    /// `x86_fp80` spells out the bit before the point. Elsewhere this is zero.
    pub integer_bit: u128,
    pub fraction: u128,
}

impl Format {
    pub fn of(kind: FloatKind) -> Format {
        let fraction_bits = with_float!(kind, F => F::PRECISION as u32 - 1);
        let integer_bit = u128::from(kind == FloatKind::X86Fp80) << fraction_bits;
        let (sign, fraction) = (1 << (kind.bits() - 1), mask(fraction_bits));
        Format {
            kind,
            sign,
            exponent: (sign - 1) & !(fraction | integer_bit),
            integer_bit,
            fraction,
        }
    }

    pub fn quiet_bit(&self) -> u128 {
        self.fraction ^ (self.fraction >> 1)
    }

    pub fn infinity(&self) -> u128 {
        self.exponent | self.integer_bit
    }

    pub fn preferred_nan(&self) -> u128 {
        self.infinity() | self.quiet_bit()
    }

    /// The one bit of [`class`] that describes the value.
    pub fn class(&self, bits: u128) -> u32 {
        let (exponent, fraction) = (bits & self.exponent, bits & self.fraction);
        let distance_from_zero = match (exponent, fraction) {
            (0, 0) => 0,
            (0, _) => 1,
            _ if exponent != self.exponent => 2,
            (_, 0) => 3,
            _ if fraction & self.quiet_bit() == 0 => return class::SIGNALLING,
            _ => return class::QUIET,
        };
        if bits & self.sign == 0 { 64 << distance_from_zero } else { 32 >> distance_from_zero }
    }

    pub fn is(&self, bits: u128, classes: u32) -> bool {
        self.class(bits) & classes != 0
    }

    /// `bits` with the integer bit that its exponent implies.
    pub fn canonical(&self, bits: u128) -> u128 {
        if bits & self.exponent == 0 { bits & !self.integer_bit } else { bits | self.integer_bit }
    }

    /// The value, rounded to nearest, in another format.
    pub fn convert(&self, bits: u128, to: FloatKind) -> u128 {
        self.convert_in(bits, to, Round::NearestTiesToEven).value
    }

    pub fn convert_in(&self, bits: u128, to: FloatKind, round: Round) -> StatusAnd<u128> {
        // Every format fits in this one, so only the second step rounds.
        let exact: StatusAnd<ieee::Quad> =
            with_float!(self.kind, F => F::from_bits(bits).convert(&mut false));
        let rounded = with_float!(to, F => FloatConvert::<F>::convert_r(exact.value, round, &mut false).map(F::to_bits));
        (exact.status | rounded.status).and(rounded.value)
    }

    pub fn encode(&self, value: f64) -> u128 {
        Format::of(FloatKind::Double).convert(value.to_bits().into(), self.kind)
    }

    pub fn approximate(&self, bits: u128) -> f64 {
        f64::from_bits(self.convert(bits, FloatKind::Double) as u64)
    }
}

/// Text that [`parse_float`] reads back as the same bits.
pub fn float_text(kind: FloatKind, bits: u128) -> String {
    let format = Format::of(kind);
    if format.is(bits, class::NAN) {
        return format!("nan({bits:#x})");
    }
    let nearest = format.approximate(bits);
    let short = [format!("{:?}", nearest as f32), format!("{nearest:?}")];
    let exact = short.into_iter().find(|text| parse_float(kind, text) == Some(bits));
    exact.filter(|_| kind != FloatKind::PpcFp128).unwrap_or_else(|| format!("bits({bits:#x})"))
}

pub fn parse_float(kind: FloatKind, text: &str) -> Option<u128> {
    match text.strip_prefix("nan(0x").or(text.strip_prefix("bits(0x")) {
        Some(digits) => u128::from_str_radix(digits.strip_suffix(')')?, 16)
            .ok()
            .filter(|&bits| bits <= mask(kind.bits())),
        None => Some(Format::of(kind).encode(text.parse().ok()?)),
    }
}
