//! Constants that folds guarded about: edges, masks, and relatives of those already in the function.

use misfold_ir::{Constant, FloatKind, Int, Type, Value};
use rustc_apfloat::ieee::{BFloat, Double, Half, Quad, Single, X87DoubleExtended};
use rustc_apfloat::{Float, FloatConvert};

use crate::builder::Builder;

/// A float constant that means something in every format.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Real {
    Near(f64),
    Largest,
    SmallestNormal,
    Smallest,
}

impl Real {
    pub fn constant(self, kind: FloatKind, negated: bool) -> Constant {
        let bits = match kind {
            FloatKind::Half => self.bits::<Half>(negated),
            FloatKind::BFloat => self.bits::<BFloat>(negated),
            FloatKind::Float => self.bits::<Single>(negated),
            // The low half of a double-double is its larger part.
            FloatKind::Double | FloatKind::PpcFp128 => self.bits::<Double>(negated),
            FloatKind::X86Fp80 => self.bits::<X87DoubleExtended>(negated),
            FloatKind::Fp128 => self.bits::<Quad>(negated),
        };
        Constant::Float(kind, bits)
    }

    fn bits<F: Float>(self, negated: bool) -> u128
    where
        Double: FloatConvert<F>,
    {
        let value = match self {
            Real::Near(value) => {
                Double::from_bits(value.to_bits().into()).convert(&mut false).value
            }
            Real::Largest => F::largest(),
            Real::SmallestNormal => F::smallest_normalized(),
            Real::Smallest => F::SMALLEST,
        };
        (if negated { -value } else { value }).to_bits()
    }
}

/// The least signed value of a width. Past 128 bits, constants are those of 128, sign-extended.
pub(crate) fn signed_min(width: u32) -> i128 {
    -1 << (width.min(128) - 1)
}

/// The low `width` bits of `value`, read as signed.
pub(crate) fn wrap(width: u32, value: i128) -> i128 {
    let spare = 128 - width.min(128);
    value << spare >> spare
}

/// A constant of `ty`. Those of a type that is not numeric are zero.
pub fn some_constant(b: &mut Builder, ty: Type) -> Value {
    let constant = lanes_of(b, ty, true, |b| scalar_constant(b, ty.scalar()));
    b.body.constant(constant)
}

/// An integer constant whose lanes `draw` gives, from their width.
pub fn int_constant(b: &mut Builder, ty: Type, draw: impl Fn(&mut Builder, u32) -> i128) -> Value {
    int_lanes(b, ty, true, draw)
}

/// A constant with no lane that is zero or poison.
pub fn some_divisor(b: &mut Builder, ty: Type) -> Value {
    int_lanes(b, ty, false, |b, width| match some_integer(b, width) {
        0 => -1,
        other => other,
    })
}

fn int_lanes(
    b: &mut Builder,
    ty: Type,
    holes: bool,
    draw: impl Fn(&mut Builder, u32) -> i128,
) -> Value {
    let width = crate::builder::width_of(ty);
    let lane = |b: &mut Builder| Constant::Int(Int::signed(width, draw(b, width)));
    let constant = lanes_of(b, ty, holes, lane);
    b.body.constant(constant)
}

/// A scalar, or a vector that is mostly a splat. With `holes`, a lane may be poison.
pub fn lanes_of(
    b: &mut Builder,
    ty: Type,
    holes: bool,
    mut lane: impl FnMut(&mut Builder) -> Constant,
) -> Constant {
    let mut constant = Constant::splat(ty, lane(b));
    if ty.is_vector() && !ty.is_scalable() {
        let lanes = constant.parts_mut();
        if b.choices.chance(25) {
            lanes[1..].iter_mut().for_each(|other| *other = lane(b));
        }
        if holes && lanes.len() > 1 && b.choices.chance(b.mix.poison_lanes) {
            lanes[b.choices.below(lanes.len())] = Constant::Poison(ty.scalar());
        }
    }
    constant
}

pub fn scalar_constant(b: &mut Builder, ty: Type) -> Constant {
    match ty {
        Type::Int(width) => Constant::Int(Int::signed(width, some_integer(b, width))),
        Type::Float(kind) => some_real(b).constant(kind, b.choices.chance(35)),
        _ => Constant::zero(ty),
    }
}

fn some_real(b: &mut Builder) -> Real {
    match b.choices.below(32) {
        0..9 => Real::Near(0.0),
        9..13 => Real::Near(1.0),
        13..17 => Real::Near(f64::INFINITY),
        17..21 => Real::Near(b.choices.pick(&[2.0, 0.5, 4.0, 3.0, 1.5, 0.1, 42.0])),
        21..24 => Real::Near(some_integer(b, b.mix.width) as f64),
        24..26 => Real::Near(2f64.powi(b.choices.pick(&[7, 8, 11, 15, 24, 31, 32, 53, 63]))),
        26 => Real::Near(2f64.powi(b.choices.within(-150..=130) as i32)),
        27 => Real::Near(f64::NAN),
        28 => Real::Largest,
        29 | 30 => Real::SmallestNormal,
        _ => Real::Smallest,
    }
}

/// A signed value of `width` bits.
pub fn some_integer(b: &mut Builder, width: u32) -> i128 {
    let index = b.choices.below(b.constants().len().min(6));
    let value = match b.constants().iter().rev().nth(index).copied() {
        Some(earlier) if b.choices.chance(40) => relative(b, earlier, width),
        _ => unrelated_integer(b, width),
    };
    b.remember(wrap(width, value))
}

fn unrelated_integer(b: &mut Builder, width: u32) -> i128 {
    let min = signed_min(width);
    match b.choices.below(32) {
        0..4 => 1,
        4..7 => 0,
        7..10 => -1,
        10..15 => b.choices.within(2..=9).into(),
        15..17 => b.choices.within(-9..=-2).into(),
        17..20 => power_of_two(b, width),
        20..22 => power_of_two(b, width).wrapping_sub(1),
        22 => power_of_two(b, width).wrapping_neg(),
        23 => !power_of_two(b, width),
        24 | 25 => min,
        26 => !min,
        27 => b.choices.pick(&[min + 1, !min - 1, min >> 1, width.into(), width as i128 - 1]),
        28 => {
            let min = signed_min(b.mix.narrow);
            b.choices.pick(&[min, !min, min.wrapping_neg(), !(min << 1)])
        }
        29 => b.choices.within(10..=100).into(),
        _ => b.choices.bits() as i128,
    }
}

/// A value that a fold might match together with `value`.
pub fn relative(b: &mut Builder, value: i128, width: u32) -> i128 {
    let index = b.choices.below(b.constants().len());
    let other = b.constants().get(index).copied().unwrap_or(1);
    let as_shift = value.rem_euclid(width.min(128).into()) as u32;
    match b.choices.below(20) {
        0..4 => value,
        4..7 => value.wrapping_add(1),
        7..10 => value.wrapping_sub(1),
        10 | 11 => value.wrapping_neg(),
        12 => !value,
        13 => b.choices.pick(&[value << 1, value >> 1]),
        14 => 1 << as_shift,
        15 => b.choices.pick(&[-1 << as_shift, !(-1 << as_shift)]),
        16 => i128::from(width).wrapping_sub(value),
        17 => value.trailing_zeros().min(width - 1).into(),
        18 => value ^ signed_min(width),
        _ => b.choices.pick(&[
            value.wrapping_add(other),
            value.wrapping_sub(other),
            value.wrapping_mul(other),
            value & other,
            value | other,
            value ^ other,
        ]),
    }
}

pub fn power_of_two(b: &mut Builder, width: u32) -> i128 {
    1 << bit_index(b, width).min(127)
}

fn bit_index(b: &mut Builder, width: u32) -> u32 {
    let width = width as usize;
    let index = match b.choices.below(10) {
        0..3 => b.choices.within(1..=4) as usize,
        3 | 4 => width - 1,
        5 => width / 2,
        _ => b.choices.below(width),
    };
    index.min(width - 1) as u32
}

/// An amount by which `width` bits can be shifted.
pub fn shift_amount(b: &mut Builder, width: u32) -> i128 {
    let earlier = b.constants().iter().copied().rfind(|&value| value > 0);
    let amount = match earlier.filter(|&value| value < width.into()) {
        Some(earlier) if b.choices.chance(35) => {
            b.choices.pick(&[earlier, earlier, i128::from(width) - earlier])
        }
        _ => bit_index(b, width).into(),
    };
    b.remember(amount)
}
