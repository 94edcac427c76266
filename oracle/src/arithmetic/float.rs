//! Floating-point operations on definite operands, with the freedoms that LangRef gives them.

use std::cmp::Ordering;

use misfold_ir::{BinaryOp, DenormalMode, Denormals, Flags, FloatKind, FloatPredicate};
use num_bigint::BigUint;
use rustc_apfloat::{Float, Round, Status, StatusAnd};

use super::format::{Format, class, with_float};
use super::{Alu, LaneOp};
use crate::lane::{Cause, Lane, State, mask, sign_extend};
use crate::layout::Scalar;
use crate::stop::Stop;

#[derive(Clone, Copy, Debug)]
pub enum FloatOp {
    /// Only applies the flags, as a `select`, a `phi` or a call does to its result.
    Keep,
    Neg,
    Abs,
    CopySign,
    IsClass(u32),
    Compare(FloatPredicate),
    Binary(BinaryOp),
    Fma,
    /// Fused or not.
    MulAdd,
    Sqrt,
    Integral(Round),
    /// To an integer, in the rounding mode that is in force.
    Rint,
    /// The first result of `modf`.
    Fraction,
    Extreme {
        greatest: bool,
        nan: NanRule,
    },
    Canonicalize,
    Convert,
    FromInt {
        signed: bool,
    },
    ToInt {
        signed: bool,
        saturate: bool,
    },
    /// `lround` and `lrint`, whose result is arbitrary if it does not fit.
    RoundToInt(Round),
    Ldexp,
    FrexpFraction,
    FrexpExponent,
    /// A function with no one right result, and the host's version of it.
    Library(fn(f64, f64) -> f64),
    Powi,
}

/// What a minimum or maximum makes of one NaN.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NanRule {
    /// `minimum`
    Propagate,
    /// `minimumnum`
    Ignore,
    /// `minnum`, on which releases differ for a signalling NaN and for zeros of both signs.
    IgnoreQuiet,
}

impl FloatOp {
    /// Whether it only looks at bits or moves them, and so keeps NaNs and denormals as they are.
    pub fn is_bitwise(self) -> bool {
        matches!(self, Self::Keep | Self::Neg | Self::Abs | Self::CopySign | Self::IsClass(_))
    }

    /// How many of the operands, from the first, are floats.
    pub fn float_operands(self, count: usize) -> usize {
        match self {
            Self::FromInt { .. } => 0,
            Self::Ldexp | Self::Powi => 1,
            _ => count,
        }
    }
}

fn kind_of(scalar: Scalar) -> Option<FloatKind> {
    match scalar {
        Scalar::Float(kind) => Some(kind),
        _ => None,
    }
}

impl Alu {
    pub(super) fn float(
        &mut self,
        op: FloatOp,
        denormals: Denormals,
        lane_op: &LaneOp,
        operands: &[Lane],
    ) -> Result<Lane, Stop> {
        let kinds = [lane_op.from, lane_op.to].map(kind_of);
        if kinds.contains(&Some(FloatKind::PpcFp128))
            || lane_op.last_bits.max(lane_op.to.bits()) > 128
        {
            return Err(Stop::unsupported(
                "ppc_fp128, or a float with an integer of over 128 bits",
            ));
        }
        let format = Format::of(kinds[0].or(kinds[1]).expect("one side is a float"));
        let floats = &operands[..op.float_operands(operands.len())];
        if let Some(cause) =
            floats.iter().find_map(|lane| ruled_out(lane_op.flags, &format, lane.bits))
        {
            return Ok(self.poison(cause));
        }

        let mut bits = [0; 3];
        let mut is_vague =
            !op.is_bitwise() && kinds[1].is_some() && lane_op.flags.intersects(Flags::APPROXIMATE);
        for (index, lane) in operands.iter().enumerate() {
            let mut seen = Lane::of(lane.bits);
            if index < floats.len() {
                seen = self.operand(op, denormals.input, lane_op.flags, &format, index, lane.bits);
                is_vague |= !op.is_bitwise() && format.canonical(lane.bits) != lane.bits;
            }
            is_vague |= !seen.is_definite();
            bits[index] = seen.bits;
        }
        // Outside the default mode, an operation that is not constrained may round in either way.
        is_vague |= self.environment.is_foreign() && !op.is_bitwise();
        let mut result =
            with_float!(format.kind, F => self.float_in::<F>(op, lane_op, &format, bits));
        let has_free_sign = lane_op.flags.contains(Flags::NSZ)
            && self.has_free_sign(op, lane_op, &format, bits, floats.len());
        if let (Some(kind), false) = (kinds[1], result.is_poison()) {
            result =
                self.float_result(op, denormals.output, lane_op, floats, &Format::of(kind), result);
            if has_free_sign && !result.is_poison() {
                result = self.with_free_zero(lane_op.flags, &Format::of(kind), result);
            }
        }
        if is_vague {
            result = self.uncertain(result, mask(lane_op.to.bits()));
        }
        let may_be_poison =
            lane_op.flags.intersects(Flags::NNAN | Flags::NINF) || kinds[1].is_none();
        if result.state.contains(State::INEXACT)
            && may_be_poison
            && !matches!(op, FloatOp::Compare(_))
        {
            result.state |= State::RISKY;
        }
        Ok(result)
    }

    /// An operand as the operation sees it.
    fn operand(
        &mut self,
        op: FloatOp,
        mode: DenormalMode,
        flags: Flags,
        format: &Format,
        index: usize,
        bits: u128,
    ) -> Lane {
        // Elsewhere, the sign of a zero operand can only change the sign of a zero result.
        let sign_matters =
            index == 1 && matches!(op, FloatOp::CopySign | FloatOp::Binary(BinaryOp::FDiv));
        let lane = if op.is_bitwise() {
            Lane::of(bits)
        } else {
            self.flushed(mode, format, Lane::of(bits))
        };
        if sign_matters { self.with_free_zero(flags, format, lane) } else { lane }
    }

    fn float_result(
        &mut self,
        op: FloatOp,
        mode: DenormalMode,
        lane_op: &LaneOp,
        floats: &[Lane],
        format: &Format,
        mut result: Lane,
    ) -> Lane {
        if let Some(cause) = ruled_out(lane_op.flags, format, result.bits) {
            return self.poison(cause);
        }
        if !op.is_bitwise() {
            result = if format.is(result.bits, class::NAN) {
                self.some_nan(lane_op, floats, format).widened(result.unknown, result.state)
            } else {
                self.flushed(mode, format, result)
            };
        }
        result
    }

    /// Whether `nsz` leaves the sign of the result open, should that be a zero.
    fn has_free_sign(
        &mut self,
        op: FloatOp,
        lane_op: &LaneOp,
        format: &Format,
        bits: [u128; 3],
        floats: usize,
    ) -> bool {
        if self.rules.nsz_frees_results {
            // It may let `fabs` return a negative zero, but no implementation does.
            return !matches!(op, FloatOp::Abs) || self.rules.strict_fast_math;
        }
        let zeros = (0..floats)
            .filter(|&index| format.is(bits[index], class::ZERO))
            .fold(0, |zeros, index| zeros | 1 << index);
        match op {
            FloatOp::FromInt { .. } => true,
            FloatOp::Extreme { .. } => zeros == 0b11 && bits[0] != bits[1],
            FloatOp::Abs | FloatOp::CopySign => false,
            FloatOp::Binary(BinaryOp::FAdd | BinaryOp::FSub) | FloatOp::Fma | FloatOp::MulAdd => {
                let flipped = |flips: usize| {
                    std::array::from_fn(|index| {
                        bits[index] ^ if flips >> index & 1 == 1 { format.sign } else { 0 }
                    })
                };
                let mut results = (0..8).filter(|flips| flips & !zeros == 0).map(|flips| with_float!(format.kind, F => self.float_in::<F>(op, lane_op, format, flipped(flips))).bits);
                let first = results.next();
                results.any(|other| Some(other) != first)
            }
            FloatOp::Binary(BinaryOp::FRem | BinaryOp::FDiv) => zeros & 1 == 1,
            _ => zeros != 0,
        }
    }

    /// The source may skip a flush that LangRef asks for, since LLVM folds `x * 1.0` to `x`.
    fn flushed(&mut self, mode: DenormalMode, format: &Format, lane: Lane) -> Lane {
        if mode == DenormalMode::Ieee || !format.is(lane.bits, class::SUBNORMAL) {
            return lane;
        }
        let [signed, positive] = [lane.bits & format.sign, 0].map(|bits| Lane { bits, ..lane });
        let options: &[Lane] = match mode {
            DenormalMode::PreserveSign => &[signed, lane],
            DenormalMode::PositiveZero => &[positive, lane],
            DenormalMode::Ieee | DenormalMode::Dynamic => &[lane, signed, positive],
        };
        self.first_or_any(options, format.kind.bits())
    }

    fn with_free_zero(&mut self, flags: Flags, format: &Format, lane: Lane) -> Lane {
        if flags.contains(Flags::NSZ) && format.is(lane.bits, class::ZERO) {
            // LangRef calls this sign insignificant, which may let each use see its own. One
            // setting for all uses can then excuse a target, but not convict it.
            self.doubt |= self.choices.is_enumerating();
            return self.choices.fix_sign(lane, format.sign, format.kind.bits());
        }
        lane
    }

    /// A computed NaN has any sign and payload, and is quiet unless an operand was not.
    fn some_nan(&mut self, lane_op: &LaneOp, floats: &[Lane], format: &Format) -> Lane {
        let from = Format::of(kind_of(lane_op.from).unwrap_or(format.kind));
        let mut nans = floats.iter().filter(|lane| from.is(lane.bits, class::NAN));
        if self.rules.nans_pass_through && from.kind == format.kind {
            return Lane::of(nans.next().map_or(format.preferred_nan(), |lane| lane.bits));
        }
        let signed = self.choices.fix_sign(
            Lane::of(format.preferred_nan()),
            format.sign,
            format.kind.bits(),
        );
        if !self.rules.covers_all_runs {
            return signed;
        }
        let may_signal = nans.any(|lane| (!lane.bits | lane.unknown) & from.quiet_bit() != 0);
        signed.widened(
            if may_signal { format.fraction } else { format.fraction >> 1 },
            State::empty(),
        )
    }

    fn float_in<F: Float>(
        &mut self,
        op: FloatOp,
        lane_op: &LaneOp,
        format: &Format,
        bits: [u128; 3],
    ) -> Lane {
        let [a, b, c] = bits.map(F::from_bits);
        let float = |value: F| Lane::of(value.to_bits());
        let (to, round) = (lane_op.to.bits(), self.environment.round());
        let exponent = || sign_extend(bits[1], lane_op.last_bits).clamp(-1 << 20, 1 << 20) as i32;
        match op {
            FloatOp::Keep | FloatOp::Canonicalize => Lane::of(bits[0]),
            FloatOp::Neg => Lane::of(bits[0] ^ format.sign),
            FloatOp::Abs => Lane::of(bits[0] & !format.sign),
            FloatOp::CopySign => Lane::of(bits[0] & !format.sign | bits[1] & format.sign),
            FloatOp::IsClass(classes) => Lane::of(format.is(bits[0], classes)),
            FloatOp::Compare(predicate) => {
                Lane::of(predicate as u8 & outcome(a.partial_cmp(&b)) != 0)
            }
            FloatOp::Binary(op) => float(self.environment.note(binary(op, format, a, b, round))),
            FloatOp::Fma => float(self.environment.note(a.mul_add_r(b, c, round))),
            FloatOp::MulAdd => {
                let (separate, fused) =
                    (a.mul_r(b, round).value.add_r(c, round).value, a.mul_add_r(b, c, round).value);
                if separate.bitwise_eq(fused) {
                    float(fused)
                } else {
                    self.first_or_any(&[float(separate), float(fused)], to)
                }
            }
            FloatOp::Sqrt => float(self.environment.note(square_root(a, round))),
            FloatOp::Rint => float(a.round_to_integral(round).value),
            FloatOp::Fraction if a.is_infinite() => float(F::ZERO.copy_sign(a)),
            FloatOp::Fraction => {
                float((a - a.round_to_integral(Round::TowardZero).value).value.copy_sign(a))
            }
            FloatOp::Integral(round) => float(a.round_to_integral(round).value),
            FloatOp::Extreme { greatest, nan } => self.extreme(greatest, nan, a, b),
            FloatOp::Convert => Lane::of(self.environment.note(format.convert_in(
                bits[0],
                kind_of(lane_op.to).unwrap_or(format.kind),
                round,
            ))),
            FloatOp::FromInt { signed } => match sign_extend(bits[0], lane_op.from.bits()) {
                ..0 if lane_op.flags.contains(Flags::NNEG) => self.poison(Cause::Negative),
                value if signed => float(self.environment.note(F::from_i128_r(value, round))),
                _ => float(self.environment.note(F::from_u128_r(bits[0], round))),
            },
            FloatOp::ToInt { signed, saturate } => match to_int(a, to, signed, Round::TowardZero) {
                Err(_) if !saturate => self.poison(Cause::DoesNotFit),
                Ok(value) | Err(value) => Lane::of(value),
            },
            FloatOp::RoundToInt(round) => match to_int(a, to, true, round) {
                Ok(value) => Lane::of(value),
                Err(value) => self.uncertain(Lane::of(value), mask(to)),
            },
            FloatOp::Ldexp => float(a.scalbn_r(exponent(), round)),
            FloatOp::FrexpFraction => float(a.frexp(&mut 0)),
            FloatOp::FrexpExponent => {
                let exponent = Lane::of(if a.is_finite_non_zero() {
                    (a.ilogb() + 1) as u128 & mask(to)
                } else {
                    0
                });
                if a.is_finite() { exponent } else { self.uncertain(exponent, mask(to)) }
            }
            FloatOp::Library(function) => {
                let value = function(format.approximate(bits[0]), format.approximate(bits[1]));
                self.uncertain(Lane::of(format.encode(value)), mask(to))
            }
            FloatOp::Powi => {
                let value = format.approximate(bits[0]).powi(exponent());
                self.uncertain(Lane::of(format.encode(value)), mask(to))
            }
        }
    }

    fn extreme<F: Float>(&mut self, greatest: bool, nan: NanRule, a: F, b: F) -> Lane {
        let ordered = if greatest { a.maximum(b) } else { a.minimum(b) };
        let (result, alternative) = match (a.is_nan(), b.is_nan()) {
            (true, false) if nan != NanRule::Propagate => (b, a.is_signaling().then_some(F::NAN)),
            (false, true) if nan != NanRule::Propagate => (a, b.is_signaling().then_some(F::NAN)),
            _ => (ordered, (a == b && !a.bitwise_eq(b)).then_some(-ordered)),
        };
        let result = Lane::of(result.to_bits());
        match alternative.filter(|_| nan == NanRule::IgnoreQuiet) {
            Some(other) if other.is_nan() => self.uncertain(result, mask(F::BITS as u32)),
            Some(other) => self.first_or_any(&[result, Lane::of(other.to_bits())], F::BITS as u32),
            None => result,
        }
    }
}

fn ruled_out(flags: Flags, format: &Format, bits: u128) -> Option<Cause> {
    if flags.contains(Flags::NNAN) && format.is(bits, class::NAN) {
        return Some(Cause::Nan);
    }
    (flags.contains(Flags::NINF) && format.is(bits, class::INFINITE)).then_some(Cause::Infinity)
}

/// The bit of a [`FloatPredicate`] that accepts this order.
fn outcome(order: Option<Ordering>) -> u8 {
    match order {
        Some(Ordering::Equal) => 1,
        Some(Ordering::Greater) => 2,
        Some(Ordering::Less) => 4,
        None => 8,
    }
}

fn binary<F: Float>(op: BinaryOp, format: &Format, a: F, b: F, round: Round) -> StatusAnd<F> {
    match op {
        BinaryOp::FAdd => a.add_r(b, round),
        BinaryOp::FSub => a.sub_r(b, round),
        BinaryOp::FMul => a.mul_r(b, round),
        BinaryOp::FDiv => a.div_r(b, round),
        // A remainder is exact in any wider format, and the host's is far quicker.
        _ if F::BITS <= 64 && a.is_finite() && b.is_finite_non_zero() => {
            let remainder = format.approximate(a.to_bits()) % format.approximate(b.to_bits());
            Status::OK.and(F::from_bits(format.encode(remainder)))
        }
        _ => a.c_fmod(b),
    }
}

/// The integer, or as an error the nearest one that fits. A NaN is nearest to zero.
fn to_int<F: Float>(value: F, width: u32, signed: bool, round: Round) -> Result<u128, u128> {
    let (least, greatest) =
        if signed { (1 << (width - 1), mask(width) >> 1) } else { (0, mask(width)) };
    let limit = if value.is_negative() { least } else { greatest };
    let magnitude = value.round_to_integral(round).value.abs().to_u128(128);
    if value.is_nan() {
        Err(0)
    } else if magnitude.status.contains(Status::INVALID_OP) || magnitude.value > limit {
        Err(limit)
    } else {
        Ok(if value.is_negative() {
            magnitude.value.wrapping_neg() & mask(width)
        } else {
            magnitude.value
        })
    }
}

/// Correctly rounded, by an integer root with spare bits and a sticky one.
fn square_root<F: Float>(value: F, round: Round) -> StatusAnd<F> {
    if value.is_signaling() || value < F::ZERO {
        return Status::INVALID_OP.and(F::NAN);
    }
    if !value.is_finite_non_zero() {
        return Status::OK.and(value);
    }
    let precision = F::PRECISION as i32;
    let exponent = value.ilogb() - (precision - 1);
    let significand = value.scalbn(-exponent).to_u128(128).value;
    let shift = precision + 4 + ((exponent - precision) & 1);
    let scaled = BigUint::from(significand) << shift;
    let root = scaled.sqrt();
    let sticky = u128::from(&root * &root != scaled);
    let root = u128::try_from(root).expect("a root has few more bits than the precision");
    F::from_u128_r(root | sticky, round).map(|root| root.scalbn((exponent - shift) / 2))
}
