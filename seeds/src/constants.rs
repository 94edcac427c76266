//! Constants that folds care about: edges, masks, and relatives of those already in the function.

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

impl Builder<'_, '_> {
    /// A constant of `ty`. Those of a type that is not numeric are zero.
    pub fn constant(&mut self, ty: Type) -> Value {
        let constant = self.lanes_of(ty, true, |this| this.scalar_constant(ty.scalar()));
        self.body.constant(constant)
    }

    /// An integer constant whose lanes `draw` gives, from their width.
    pub fn int_constant(&mut self, ty: Type, draw: impl Fn(&mut Self, u32) -> i128) -> Value {
        self.int_lanes(ty, true, draw)
    }

    /// A constant with no lane that is zero or poison.
    pub fn divisor(&mut self, ty: Type) -> Value {
        self.int_lanes(ty, false, |this, width| match this.integer(width) {
            0 => -1,
            other => other,
        })
    }

    fn int_lanes(&mut self, ty: Type, holes: bool, draw: impl Fn(&mut Self, u32) -> i128) -> Value {
        let width = crate::builder::width_of(ty);
        let lane = |this: &mut Self| Constant::Int(Int::signed(width, draw(this, width)));
        let constant = self.lanes_of(ty, holes, lane);
        self.body.constant(constant)
    }

    /// A scalar, or a vector that is mostly a splat. With `holes`, a lane may be poison.
    pub fn lanes_of(
        &mut self,
        ty: Type,
        holes: bool,
        mut lane: impl FnMut(&mut Self) -> Constant,
    ) -> Constant {
        let mut constant = Constant::splat(ty, lane(self));
        if ty.is_vector() && !ty.is_scalable() {
            let lanes = constant.parts_mut();
            if self.choices.chance(25) {
                lanes[1..].iter_mut().for_each(|other| *other = lane(self));
            }
            if holes && lanes.len() > 1 && self.choices.chance(self.mix.poison_lanes) {
                lanes[self.choices.below(lanes.len())] = Constant::Poison(ty.scalar());
            }
        }
        constant
    }

    pub fn scalar_constant(&mut self, ty: Type) -> Constant {
        match ty {
            Type::Int(width) => Constant::Int(Int::signed(width, self.integer(width))),
            Type::Float(kind) => self.real().constant(kind, self.choices.chance(35)),
            _ => Constant::zero(ty),
        }
    }

    fn real(&mut self) -> Real {
        match self.choices.below(32) {
            0..9 => Real::Near(0.0),
            9..13 => Real::Near(1.0),
            13..17 => Real::Near(f64::INFINITY),
            17..21 => Real::Near(self.choices.pick(&[2.0, 0.5, 4.0, 3.0, 1.5, 0.1, 42.0])),
            21..24 => Real::Near(self.integer(self.mix.width) as f64),
            24..26 => Real::Near(2f64.powi(self.choices.pick(&[7, 8, 11, 15, 24, 31, 32, 53, 63]))),
            26 => Real::Near(2f64.powi(self.choices.within(-150..=130) as i32)),
            27 => Real::Near(f64::NAN),
            28 => Real::Largest,
            29 | 30 => Real::SmallestNormal,
            _ => Real::Smallest,
        }
    }

    /// A signed value of `width` bits.
    pub fn integer(&mut self, width: u32) -> i128 {
        let value = match self.choices.pick_any(self.constants.iter().rev().take(6).copied()) {
            Some(earlier) if self.choices.chance(40) => self.relative(earlier, width),
            _ => self.unrelated_integer(width),
        };
        self.remember(wrap(width, value))
    }

    pub fn remember(&mut self, value: i128) -> i128 {
        self.constants.push(value);
        value
    }

    fn unrelated_integer(&mut self, width: u32) -> i128 {
        let min = signed_min(width);
        match self.choices.below(32) {
            0..4 => 1,
            4..7 => 0,
            7..10 => -1,
            10..15 => self.choices.within(2..=9).into(),
            15..17 => self.choices.within(-9..=-2).into(),
            17..20 => self.power_of_two(width),
            20..22 => self.power_of_two(width).wrapping_sub(1),
            22 => self.power_of_two(width).wrapping_neg(),
            23 => !self.power_of_two(width),
            24 | 25 => min,
            26 => !min,
            27 => {
                self.choices.pick(&[min + 1, !min - 1, min >> 1, width.into(), width as i128 - 1])
            }
            28 => {
                let min = signed_min(self.mix.narrow);
                self.choices.pick(&[min, !min, min.wrapping_neg(), !(min << 1)])
            }
            29 => self.choices.within(10..=100).into(),
            _ => self.choices.bits() as i128,
        }
    }

    /// A value that a fold might match together with `value`.
    pub fn relative(&mut self, value: i128, width: u32) -> i128 {
        let other = self.choices.pick_any(self.constants.iter().copied()).unwrap_or(1);
        let as_shift = value.rem_euclid(width.min(128).into()) as u32;
        match self.choices.below(20) {
            0..4 => value,
            4..7 => value.wrapping_add(1),
            7..10 => value.wrapping_sub(1),
            10 | 11 => value.wrapping_neg(),
            12 => !value,
            13 => self.choices.pick(&[value << 1, value >> 1]),
            14 => 1 << as_shift,
            15 => self.choices.pick(&[-1 << as_shift, !(-1 << as_shift)]),
            16 => i128::from(width).wrapping_sub(value),
            17 => value.trailing_zeros().min(width - 1).into(),
            18 => value ^ signed_min(width),
            _ => self.choices.pick(&[
                value.wrapping_add(other),
                value.wrapping_sub(other),
                value.wrapping_mul(other),
                value & other,
                value | other,
                value ^ other,
            ]),
        }
    }

    pub fn power_of_two(&mut self, width: u32) -> i128 {
        1 << self.bit_index(width).min(127)
    }

    fn bit_index(&mut self, width: u32) -> u32 {
        let width = width as usize;
        let index = match self.choices.below(10) {
            0..3 => self.choices.within(1..=4) as usize,
            3 | 4 => width - 1,
            5 => width / 2,
            _ => self.choices.below(width),
        };
        index.min(width - 1) as u32
    }

    /// An amount by which `width` bits can be shifted.
    pub fn shift_amount(&mut self, width: u32) -> i128 {
        let earlier = self.constants.iter().copied().rfind(|&value| value > 0);
        let amount = match earlier.filter(|&value| value < width.into()) {
            Some(earlier) if self.choices.chance(35) => {
                self.choices.pick(&[earlier, earlier, i128::from(width) - earlier])
            }
            _ => self.bit_index(width).into(),
        };
        self.remember(amount)
    }
}
