//! Integer operations on definite operands.
//!
//! Each is stated once, as LangRef does, in terms of the exact result: the arithmetic is done in a
//! signed type at least twice as wide as the operands, and then cut to size.

use std::ops::{Add, BitAnd, BitOr, BitXor, Div, Rem, Shl, Shr, Sub};

use ethnum::I256;
use misfold_ir::{BinaryOp, Flags, IntPredicate};
use num_bigint::BigInt;

use super::{Alu, LaneOp};
use crate::lane::{Cause, Lane, mask};
use crate::stop::Stop;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum IntOp {
    Binary(BinaryOp),
    Compare(IntPredicate),
    Trunc,
    ZExt,
    SExt,
    /// The first operand if the predicate holds, else the second: `smax`, `umin` and so on.
    Extreme(IntPredicate),
    Abs {
        minimum_is_poison: bool,
    },
    Saturating {
        op: BinaryOp,
        signed: bool,
    },
    Overflows {
        op: BinaryOp,
        signed: bool,
    },
    ThreeWay {
        signed: bool,
    },
    FixedPoint {
        divide: bool,
        signed: bool,
        saturate: bool,
        scale: u32,
    },
    CountOnes,
    LeadingZeros {
        zero_is_poison: bool,
    },
    TrailingZeros {
        zero_is_poison: bool,
    },
    /// Reverses the order of groups of this many bits.
    Reverse(u32),
    FunnelLeft,
    FunnelRight,
    /// The upper half of the whole product.
    HighProduct {
        signed: bool,
    },
    CarrylessProduct,
    /// `pdep` and `pext`
    Deposit,
    Extract,
}

/// Why an operation has no one value.
pub enum Fault<N> {
    Poison(Cause),
    Undefined(&'static str),
    /// LangRef does not say how it rounds. This is one way.
    Unspecified(N),
}

pub trait Exact:
    Clone
    + Ord
    + From<i32>
    + Add<Output = Self>
    + Sub<Output = Self>
    + Div<Output = Self>
    + Rem<Output = Self>
    + BitAnd<Output = Self>
    + BitOr<Output = Self>
    + BitXor<Output = Self>
    + Shl<u32, Output = Self>
    + Shr<u32, Output = Self>
{
    /// Only the product of two large unsigned operands wraps. It is then negative, so it is still
    /// seen not to fit, and its low half is still right.
    fn times(self, other: Self) -> Self;
    fn low_u32(&self) -> u32;
    fn ones(&self) -> u32;
    fn bit_len(&self) -> u32;
}

macro_rules! exact {
    ($($ty:ty: $bits:literal, $low:expr;)*) => {$(
        impl Exact for $ty {
            #[inline]
            fn times(self, other: Self) -> Self {
                self.wrapping_mul(other)
            }
            #[inline]
            fn low_u32(&self) -> u32 {
                $low(*self)
            }
            fn ones(&self) -> u32 {
                self.count_ones()
            }
            fn bit_len(&self) -> u32 {
                $bits - self.leading_zeros()
            }
        }
    )*};
}

exact! {
    i128: 128, |value| value as u32;
    I256: 256, I256::as_u32;
}

impl Exact for BigInt {
    fn times(self, other: Self) -> Self {
        self * other
    }
    fn low_u32(&self) -> u32 {
        self.iter_u32_digits().next().unwrap_or(0)
    }
    fn ones(&self) -> u32 {
        self.magnitude().count_ones() as u32
    }
    fn bit_len(&self) -> u32 {
        self.bits() as u32
    }
}

/// An operand: its unsigned value and its width.
#[derive(Clone)]
pub struct Word<N> {
    pub value: N,
    pub width: u32,
}

impl<N: Exact> Word<N> {
    #[inline]
    fn unsigned(&self) -> N {
        self.value.clone()
    }

    #[inline]
    fn signed(&self) -> N {
        let sign = power::<N>(self.width - 1);
        (self.unsigned() ^ sign.clone()) - sign
    }

    #[inline]
    fn read(&self, signed: bool) -> N {
        if signed { self.signed() } else { self.unsigned() }
    }

    fn is_negative(&self) -> bool {
        self.value >= power(self.width - 1)
    }

    fn set_bits(&self) -> impl Iterator<Item = u32> {
        (0..self.width).filter(|&bit| wrap(self.unsigned() >> bit, 1) != N::from(0))
    }

    fn is_zero(&self) -> bool {
        self.value == N::from(0)
    }

    #[inline]
    fn as_shift(&self) -> Result<u32, Fault<N>> {
        poison_if(self.value >= number(self.width), Cause::ShiftTooFar)?;
        Ok(self.value.low_u32())
    }
}

#[inline]
fn number<N: Exact>(value: u32) -> N {
    N::from(value as i32)
}

#[inline]
fn power<N: Exact>(exponent: u32) -> N {
    N::from(1) << exponent
}

#[inline]
fn wrap<N: Exact>(value: N, width: u32) -> N {
    value & (power::<N>(width) - N::from(1))
}

/// The least and the greatest value of a width.
#[inline]
fn range<N: Exact>(width: u32, signed: bool) -> (N, N) {
    let least = if signed { N::from(0) - power(width - 1) } else { N::from(0) };
    (least.clone(), least + power(width) - N::from(1))
}

#[inline]
fn fits<N: Exact>(value: &N, width: u32, signed: bool) -> bool {
    let (least, greatest) = range::<N>(width, signed);
    least <= *value && *value <= greatest
}

#[inline]
fn poison_if<N>(condition: bool, cause: Cause) -> Result<(), Fault<N>> {
    if condition { Err(Fault::Poison(cause)) } else { Ok(()) }
}

/// Applies `nuw` and `nsw`, given the exact result under each reading of the operands.
#[inline]
fn check_wrap<N: Exact>(
    flags: Flags,
    width: u32,
    exact: impl Fn(bool) -> N,
) -> Result<N, Fault<N>> {
    let unsigned = exact(false);
    poison_if(flags.contains(Flags::NUW) && !fits(&unsigned, width, false), Cause::UnsignedWrap)?;
    poison_if(flags.contains(Flags::NSW) && !fits(&exact(true), width, true), Cause::SignedWrap)?;
    Ok(unsigned)
}

/// The exact result of an operation that can overflow. A shift's amount must be in range.
#[inline(always)]
fn unbounded<N: Exact>(op: BinaryOp, a: &Word<N>, b: &Word<N>, signed: bool) -> N {
    match op {
        BinaryOp::Add => a.read(signed) + b.read(signed),
        BinaryOp::Sub => a.read(signed) - b.read(signed),
        BinaryOp::Mul => a.read(signed).times(b.read(signed)),
        _ => a.read(signed) << b.value.low_u32(),
    }
}

fn divide<N: Exact>(op: BinaryOp, flags: Flags, a: &Word<N>, b: &Word<N>) -> Result<N, Fault<N>> {
    let signed = matches!(op, BinaryOp::SDiv | BinaryOp::SRem);
    if b.is_zero() {
        return Err(Fault::Undefined("division by zero"));
    }
    let quotient = a.read(signed) / b.read(signed);
    if !fits(&quotient, a.width, signed) {
        return Err(Fault::Undefined("signed division overflows"));
    }
    let remainder = a.read(signed) - quotient.clone().times(b.read(signed));
    poison_if(flags.contains(Flags::EXACT) && remainder != N::from(0), Cause::Inexact)?;
    Ok(if matches!(op, BinaryOp::UDiv | BinaryOp::SDiv) { quotient } else { remainder })
}

#[inline(always)]
pub fn binary<N: Exact>(
    op: BinaryOp,
    flags: Flags,
    a: &Word<N>,
    b: &Word<N>,
) -> Result<N, Fault<N>> {
    use BinaryOp::*;
    let exact = match op {
        Add => check_wrap(flags, a.width, |signed| unbounded(Add, a, b, signed))?,
        Sub => check_wrap(flags, a.width, |signed| unbounded(Sub, a, b, signed))?,
        Mul => check_wrap(flags, a.width, |signed| unbounded(Mul, a, b, signed))?,
        Shl => {
            b.as_shift()?;
            check_wrap(flags, a.width, |signed| unbounded(Shl, a, b, signed))?
        }
        LShr | AShr => {
            let amount = b.as_shift()?;
            poison_if(
                flags.contains(Flags::EXACT) && wrap(a.unsigned(), amount) != N::from(0),
                Cause::Inexact,
            )?;
            a.read(op == AShr) >> amount
        }
        And => return Ok(a.unsigned() & b.unsigned()),
        Or => {
            let overlaps = || a.unsigned() & b.unsigned() != N::from(0);
            poison_if(flags.contains(Flags::DISJOINT) && overlaps(), Cause::Overlap)?;
            return Ok(a.unsigned() | b.unsigned());
        }
        Xor => return Ok(a.unsigned() ^ b.unsigned()),
        UDiv | SDiv | URem | SRem => divide(op, flags, a, b)?,
        FAdd | FSub | FMul | FDiv | FRem => unreachable!("lowered as float operations"),
    };
    Ok(wrap(exact, a.width))
}

#[inline(always)]
pub fn compare<N: Exact>(
    predicate: IntPredicate,
    flags: Flags,
    a: &Word<N>,
    b: &Word<N>,
) -> Result<bool, Fault<N>> {
    use IntPredicate::*;
    poison_if(
        flags.contains(Flags::SAMESIGN) && a.is_negative() != b.is_negative(),
        Cause::SignsDiffer,
    )?;
    let order = a.read(predicate.is_signed()).cmp(&b.read(predicate.is_signed()));
    Ok(match predicate {
        Eq => order.is_eq(),
        Ne => order.is_ne(),
        Ugt | Sgt => order.is_gt(),
        Uge | Sge => order.is_ge(),
        Ult | Slt => order.is_lt(),
        Ule | Sle => order.is_le(),
    })
}

fn saturated<N: Exact>(value: N, width: u32, signed: bool) -> N {
    let (least, greatest) = range(width, signed);
    value.clamp(least, greatest)
}

/// Any operation, with a result of `to` bits that is not yet cut to size.
#[inline(always)]
pub fn evaluate<N: Exact>(
    op: IntOp,
    flags: Flags,
    to: u32,
    [a, b, c]: [&Word<N>; 3],
) -> Result<N, Fault<N>> {
    let width = a.width;
    Ok(match op {
        IntOp::Binary(op) => binary(op, flags, a, b)?,
        IntOp::Compare(predicate) => number(compare(predicate, flags, a, b)?.into()),
        IntOp::Trunc => check_wrap(flags, to, |signed| a.read(signed))?,
        IntOp::ZExt => {
            poison_if(flags.contains(Flags::NNEG) && a.is_negative(), Cause::Negative)?;
            a.unsigned()
        }
        IntOp::SExt => a.signed(),
        IntOp::Extreme(predicate) => {
            if compare(predicate, flags, a, b)? { a } else { b }.unsigned()
        }
        IntOp::Abs { minimum_is_poison } => {
            poison_if(minimum_is_poison && a.value == power(width - 1), Cause::RuledOut)?;
            a.signed().max(N::from(0) - a.signed())
        }
        IntOp::Saturating { op, signed } => {
            if op == BinaryOp::Shl {
                b.as_shift()?;
            }
            saturated(unbounded(op, a, b, signed), width, signed)
        }
        IntOp::Overflows { op, signed } => {
            number((!fits(&unbounded(op, a, b, signed), width, signed)).into())
        }
        IntOp::ThreeWay { signed } => N::from(a.read(signed).cmp(&b.read(signed)) as i32),
        IntOp::FixedPoint { divide, signed, saturate, scale } => {
            let (numerator, denominator) = match divide {
                true if b.is_zero() => return Err(Fault::Undefined("division by zero")),
                true => (a.read(signed) << scale, b.read(signed)),
                false => (a.read(signed).times(b.read(signed)), power(scale)),
            };
            let quotient = numerator.clone() / denominator.clone();
            if !saturate && !fits(&quotient, width, signed) {
                return Err(Fault::Undefined("a fixed-point result does not fit"));
            }
            let result = saturated(quotient, width, signed);
            if numerator % denominator != N::from(0) {
                return Err(Fault::Unspecified(result));
            }
            result
        }
        IntOp::CountOnes => number(a.value.ones()),
        IntOp::LeadingZeros { zero_is_poison } => {
            poison_if(zero_is_poison && a.is_zero(), Cause::RuledOut)?;
            number(width - a.value.bit_len())
        }
        IntOp::TrailingZeros { zero_is_poison } => {
            poison_if(zero_is_poison && a.is_zero(), Cause::RuledOut)?;
            let below_lowest = (a.unsigned() - N::from(1)) & (N::from(-1) ^ a.unsigned());
            number(wrap(below_lowest, width).ones())
        }
        IntOp::Reverse(group) => (0..width / group).fold(N::from(0), |reversed, index| {
            reversed << group | wrap(a.unsigned() >> (index * group), group)
        }),
        IntOp::HighProduct { signed } => a.read(signed).times(b.read(signed)) >> width,
        IntOp::CarrylessProduct => {
            b.set_bits().fold(N::from(0), |sum, bit| sum ^ wrap(a.unsigned() << bit, width))
        }
        IntOp::Deposit => b
            .set_bits()
            .zip(0..)
            .fold(N::from(0), |all, (to, from)| all | wrap(a.unsigned() >> from, 1) << to),
        IntOp::Extract => b
            .set_bits()
            .zip(0..)
            .fold(N::from(0), |all, (from, to)| all | wrap(a.unsigned() >> from, 1) << to),
        IntOp::FunnelLeft | IntOp::FunnelRight => {
            let amount = (c.unsigned() % number(width)).low_u32();
            let right = if op == IntOp::FunnelLeft { width - amount } else { amount };
            wrap(a.unsigned(), right) << (width - right) | b.unsigned() >> right
        }
    })
}

impl Alu {
    pub(super) fn integer(
        &mut self,
        op: IntOp,
        lane_op: &LaneOp,
        operands: [u128; 3],
    ) -> Result<Lane, Stop> {
        let (from, to) = (lane_op.from.bits(), lane_op.to.bits());
        // A fixed-point product is used whole, so it needs a spare bit.
        let widest = from.max(to) + u32::from(matches!(op, IntOp::FixedPoint { .. }));
        if widest <= 64 {
            self.integer_in(op, lane_op, operands.map(|bits| bits as i128), |value| value as u128)
        } else if widest <= 128 {
            self.integer_in(op, lane_op, operands.map(I256::from), I256::as_u128)
        } else if self.wide.is_full() {
            Err(Stop::unsupported("so many different integers of over 128 bits"))
        } else {
            let wide = self.wide.clone();
            let operands = operands.map(|bits| BigInt::from(wide.decode(bits, from)));
            self.integer_in(op, lane_op, operands, |value| wide.encode(value.into_parts().1, to))
        }
    }

    fn integer_in<N: Exact>(
        &mut self,
        op: IntOp,
        lane_op: &LaneOp,
        operands: [N; 3],
        encode: impl Fn(N) -> u128,
    ) -> Result<Lane, Stop> {
        let (width, to) = (lane_op.from.bits(), lane_op.to.bits());
        let words = operands.map(|value| Word { value, width });
        let lane = |value| Lane::of(encode(wrap(value, to)));
        match evaluate(op, lane_op.flags, to, words.each_ref()) {
            Ok(value) => Ok(lane(value)),
            Err(Fault::Poison(cause)) => Ok(self.poison(cause)),
            Err(Fault::Undefined(what)) => Err(Stop::undefined(what)),
            Err(Fault::Unspecified(value)) => Ok(self.uncertain(lane(value), mask(to))),
        }
    }
}
