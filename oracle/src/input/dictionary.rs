//! Draws values that are likely to tell two functions apart.

use misfold_ir::{Constant, FloatKind, Int, Name};
use num_bigint::BigInt;
use rand::seq::{IndexedRandom, IteratorRandom};
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64Mcg;

use super::{Answer, Argument, Atom, Atoms, Exit, Input, Place};
use super::{COMMON_OBJECTS, COMMON_SIZE, HUGE_OBJECTS, OWN_OBJECTS};
use crate::arithmetic::Format;
use crate::contract::{Contract, Interface, Param};
use crate::lane::mask;
use crate::layout::Scalar;
use crate::noise::mix;

/// The most constants of one kind that are kept.
const CONSTANTS: usize = 256;
/// Where pointers into a roomy object start, so that small negative offsets are in bounds too.
const MARGIN: i64 = 64;
/// The size of the object behind a `noalias` pointer, unless it is to be tight.
const ROOMY: u64 = 4096;

/// What a value is drawn for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Argument {
        noalias: bool,
    },
    Cell,
    Result,
    /// The result of a stand-in without state, which the input does not record.
    Computed,
}

/// What the two functions under comparison suggest.
#[derive(Clone, Debug, Default)]
pub struct Dictionary {
    pub ints: Vec<i128>,
    pub floats: Vec<(FloatKind, u128)>,
    /// The globals that a caller could pass a pointer to.
    pub globals: Vec<Name>,
    /// The distance between the objects that inputs point to.
    pub stride: u64,
    pub offers_undef: bool,
}

/// An input's seed makes all its integers small, or lets it have poison, or neither.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Bias {
    Small,
    Poisonous,
    Any,
}

impl Bias {
    pub fn of(seed: u64) -> Bias {
        [Bias::Small, Bias::Any, Bias::Poisonous, Bias::Any, Bias::Any][(seed % 5) as usize]
    }
}

impl Dictionary {
    pub fn add_int(&mut self, value: i128) {
        if self.ints.len() < CONSTANTS && !self.ints.contains(&value) {
            self.ints.push(value);
        }
    }

    pub fn add_constant(&mut self, constant: &Constant) {
        match *constant {
            Constant::Int(ref int) => {
                if let Some(value) = int.to_i128() {
                    self.add_int(value)
                }
            }
            Constant::Float(kind, bits) if self.floats.len() < CONSTANTS => {
                self.floats.push((kind, bits))
            }
            _ => constant.parts().iter().take(CONSTANTS).for_each(|part| self.add_constant(part)),
        }
    }

    /// Gives `input` one argument for each parameter, keeping those that it has and that can serve.
    pub fn fit_arguments(&self, input: &mut Input, interface: &Interface, names: &[Name]) {
        let fits = |((argument, param), name): ((&Argument, &Param), &Name)| {
            let scalars = param.layout.scalars.iter().map(|scalar| scalar.ty());
            argument.name == *name && argument.atoms.iter().map(Atom::ty).eq(scalars)
        };
        if input.arguments.len() == names.len()
            && input.arguments.iter().zip(&interface.params).zip(names).all(fits)
        {
            return;
        }
        let old: Vec<_> = input.arguments.drain(..).collect();
        let mut rng = Pcg64Mcg::seed_from_u64(input.seed);
        for (index, (param, name)) in interface.params.iter().zip(names).enumerate() {
            let is_renamed = |argument: &&Argument| !names.contains(&argument.name);
            let kept = old
                .iter()
                .find(|argument| argument.name == *name)
                .or(old.get(index).filter(is_renamed));
            let mut contract = std::borrow::Cow::Borrowed(&param.contract);
            if let Some((size, _)) = param.byval {
                contract.to_mut().dereferenceable = size.max(1);
            }
            input.arguments.push(Argument { name: name.clone(), atoms: Atoms::new() });
            for (lane, &scalar) in param.layout.scalars.iter().enumerate() {
                let role = Role::Argument { noalias: param.terms.noalias };
                let atom = kept.and_then(|kept| refit(kept.atoms.get(lane)?, scalar));
                let atom =
                    atom.unwrap_or_else(|| self.draw(&mut rng, scalar, &contract, role, input));
                input.arguments[index].atoms.push(atom);
            }
        }
    }

    /// Likewise for the answer to call `number`.
    pub fn fit_answer(&self, input: &mut Input, number: usize, interface: &Interface) {
        let mut rng = Pcg64Mcg::seed_from_u64(mix(input.seed, number as u64));
        if input.answers.len() <= number {
            let is_wild = input.seed != 0;
            let (writes, returns) = (
                is_wild && rng.random_ratio(2, 5),
                !is_wild || rng.random_ratio(5, 6 + (number < 2) as u32) || number > 8,
            );
            let roll = mix(input.seed, !(number as u64));
            let exit = if returns {
                Exit::Returns
            } else {
                [Exit::Halts, Exit::Unwinds, Exit::Jumps][(roll % 3) as usize]
            };
            let frees = is_wild && (roll >> 8).is_multiple_of(12);
            input.answers.push(Answer { writes, frees, exit, result: Atoms::new() });
        }
        let old = std::mem::take(&mut input.answers[number].result);
        for (lane, &scalar) in interface.result.scalars.iter().enumerate() {
            let atom = old.get(lane).and_then(|atom| refit(atom, scalar));
            let atom = atom.unwrap_or_else(|| {
                self.draw(&mut rng, scalar, &interface.result_contract, Role::Result, input)
            });
            input.answers[number].result.push(atom);
        }
    }

    pub fn draw_keyed(
        &self,
        key: u64,
        scalar: Scalar,
        contract: &Contract,
        role: Role,
        input: &Input,
    ) -> Atom {
        let mut rng = Pcg64Mcg::new(u128::from(mix(key, 1)) << 64 | u128::from(key));
        self.draw(&mut rng, scalar, contract, role, input)
    }

    /// A value that mostly keeps `contract`, and is often related to those that `input` has.
    pub fn draw(
        &self,
        rng: &mut Pcg64Mcg,
        scalar: Scalar,
        contract: &Contract,
        role: Role,
        input: &Input,
    ) -> Atom {
        let bias = if role == Role::Computed { Bias::Any } else { Bias::of(input.seed) };
        if bias == Bias::Poisonous && !contract.needs_defined() && rng.random_ratio(1, 4) {
            let is_undef = self.offers_undef && role != Role::Cell && rng.random_ratio(2, 3);
            return if is_undef { Atom::Undef(scalar.ty()) } else { Atom::Poison(scalar.ty()) };
        }
        // Breaking a contract gives poison, which is worth trying unless it is undefined.
        let is_bound = contract.needs_defined() || role == Role::Computed || rng.random_ratio(3, 4);
        match scalar {
            Scalar::Int(width) => match contract.ranges.first().and_then(|all| all.choose(rng)) {
                Some((low, high)) if is_bound && low.width() == width => {
                    Atom::Int(self.int_between(rng, low, high, bias, input))
                }
                _ => Atom::Int(self.int(rng, width, bias, input)),
            },
            Scalar::Byte => Atom::Int(self.int(rng, 8, bias, input)),
            Scalar::Float(kind) => {
                let format = Format::of(kind);
                let mut tries = (0..16).map(|_| self.float(rng, &format, bias, input));
                let bits = tries.find(|&bits| !is_bound || !format.is(bits, contract.nofpclass));
                Atom::Float(kind, bits.unwrap_or(0))
            }
            Scalar::Ptr { .. } if is_bound => self.pointer(rng, contract, role, input),
            Scalar::Ptr { .. } => self.pointer(rng, &Contract::NONE, role, input),
        }
    }

    fn int(&self, rng: &mut Pcg64Mcg, width: u32, bias: Bias, input: &Input) -> Int {
        let near = |rng: &mut Pcg64Mcg, value: i128| match rng.random_range(0..10) {
            0..5 => value,
            5 | 6 => value.wrapping_sub(1),
            7 => value.wrapping_add(1),
            8 => value.wrapping_neg(),
            _ => !value,
        };
        let constant = |rng: &mut Pcg64Mcg| self.ints.choose(rng).copied().unwrap_or(0);
        let top = width.min(128) - 1;
        let value = match rng.random_range(0..20) {
            _ if width == 1 => rng.random_range(0..2),
            roll if bias == Bias::Small => rng.random_range(0..if roll < 14 { 6 } else { 40 }),
            0..3 => rng.random_range(-2..5),
            3 => rng.random_range(0..=width.into()),
            4..7 => near(rng, -1 << top),
            7..11 => Some(constant(rng)).map_or(0, |value| near(rng, value)),
            11 => combine(
                rng.random(),
                constant(rng),
                [constant(rng), -1 << top][rng.random_range(0..2)],
            ),
            12 | 13 => Some(1 << rng.random_range(0..=top)).map_or(0, |value| near(rng, value)),
            14..16 => {
                let earlier = input.atoms().filter_map(|atom| {
                    if let Atom::Int(int) = atom { int.to_i128() } else { None }
                });
                Some(earlier.take(16).choose(rng).unwrap_or(-1)).map_or(0, |value| near(rng, value))
            }
            16 | 17 => rng.random::<i128>() >> (127 - rng.random_range(0..=top)),
            _ => rng.random(),
        };
        if width > 128 && bias != Bias::Small && rng.random() {
            let shift = [width - 128, rng.random_range(0..width)][rng.random_range(0..2)];
            return Int::from_big(
                width,
                &((BigInt::from(value) << shift) - rng.random_range(0..2)),
            );
        }
        Int::signed(width, value)
    }

    fn int_between(
        &self,
        rng: &mut Pcg64Mcg,
        low: &Int,
        high: &Int,
        bias: Bias,
        input: &Input,
    ) -> Int {
        let (width, drawn) = (low.width(), self.int(rng, low.width(), bias, input));
        let (Some(start), Some(end), Some(value)) =
            (low.to_u128(), high.to_u128(), drawn.to_u128())
        else {
            return low.clone();
        };
        let size = end.wrapping_sub(start) & mask(width);
        let step = match value.wrapping_sub(start) & mask(width) {
            inside if inside < size || size == 0 => inside,
            outside => [0, size - 1, outside % size][rng.random_range(0..3)],
        };
        Int::new(width, start.wrapping_add(step))
    }

    fn float(&self, rng: &mut Pcg64Mcg, format: &Format, bias: Bias, input: &Input) -> u128 {
        let all = mask(format.kind.bits());
        let least_normal = format.exponent & format.exponent.wrapping_neg();
        let near = |rng: &mut Pcg64Mcg, bits: u128| {
            bits.wrapping_add_signed([0, 0, 0, 1, -1][rng.random_range(0..5)])
        };
        let converted = |&(kind, bits): &(FloatKind, u128)| {
            if kind == format.kind { bits } else { Format::of(kind).convert(bits, format.kind) }
        };
        let magnitude = match rng.random_range(0..20) {
            roll if bias == Bias::Small && roll > 3 => {
                format.encode(f64::from(rng.random_range(0..9)) / 2.0)
            }
            0..4 => 0,
            4 | 5 => format.infinity(),
            6 | 7 => format.preferred_nan(),
            8 => {
                format.infinity()
                    | [1, format.fraction, rng.random::<u128>() & format.fraction]
                        [rng.random_range(0..3)]
            }
            9 => [1, format.fraction, least_normal][rng.random_range(0..3)],
            10 => (format.exponent - least_normal) | format.fraction,
            11 | 12 => format.encode(f64::from(rng.random_range(1..9)) / 2.0),
            13..16 => self
                .floats
                .choose(rng)
                .map(converted)
                .map_or(format.encode(1.0), |bits| near(rng, bits)),
            16 => {
                let earlier = input.atoms().filter_map(|atom| {
                    if let Atom::Float(kind, bits) = *atom { Some((kind, bits)) } else { None }
                });
                earlier.take(16).choose(rng).as_ref().map_or(0, converted)
            }
            17 => {
                let power = *[7, 8, 15, 16, 24, 31, 32, 53, 63, 64].choose(rng).unwrap_or(&0);
                near(rng, format.encode(2f64.powi(power)))
            }
            18 => format.encode(rng.random_range(0.0..300.0)),
            _ => rng.random(),
        };
        format.canonical((magnitude ^ if rng.random_ratio(2, 5) { format.sign } else { 0 }) & all)
    }

    fn pointer(&self, rng: &mut Pcg64Mcg, contract: &Contract, role: Role, input: &Input) -> Atom {
        let needed = contract.dereferenceable.max(contract.dereferenceable_or_null);
        let earlier = input.atoms().filter_map(|atom| {
            if let Atom::Pointer(place, offset) = atom { Some((place, *offset)) } else { None }
        });
        let is_open =
            |(place, _): &(&Place, i64)| matches!(place, Place::Common(_) | Place::Huge(_));
        let own = |size| {
            let is_taken = |index| {
                earlier.clone().any(|(place, _)| matches!(place, Place::Own { index: taken, .. } if *taken == index))
            };
            (0..OWN_OBJECTS)
                .find(|&index| role != Role::Computed && !is_taken(index))
                .map(|index| Place::Own { index, size })
        };
        let skew = *[0, 0, 0, 0, 0, 0, 16, 16, 8, 8, 4, 2, 1].choose(rng).unwrap_or(&0);
        let is_exclusive = role == Role::Argument { noalias: true };
        let roll = rng.random_range(0..40);
        let chosen = match roll {
            0..3 if !contract.nonnull && contract.dereferenceable == 0 => Some((Place::Null, 0)),
            3..7 => own(if needed > 0 {
                needed
            } else {
                1 << rng.random_range(0..6) >> u32::from(roll == 3)
            })
            .map(|place| (place, 0)),
            _ if is_exclusive => {
                own(ROOMY.max(needed) + 2 * MARGIN as u64).map(|place| (place, MARGIN + skew))
            }
            7..11 if role == Role::Result => Some((Place::Known(rng.random_range(0..8)), 0)),
            11..14 => self.globals.choose(rng).map(|label| (Place::Global(label.clone()), 0)),
            14..23 => {
                earlier.clone().filter(is_open).take(16).choose(rng).map(|(place, offset)| {
                    if roll < 19 {
                        return (place.clone(), offset);
                    }
                    let sign = [-1, 1][rng.random_range(0..2)];
                    (place.clone(), offset + (sign << rng.random_range(0..5)))
                })
            }
            // The address of an earlier pointer, with another object's provenance.
            23 if needed == 0 => {
                earlier.clone().filter(is_open).take(16).choose(rng).and_then(|(place, offset)| {
                    match *place {
                        Place::Common(index @ 1..) => {
                            Some((Place::Common(index - 1), offset + self.stride as i64))
                        }
                        Place::Common(0) => Some((Place::Common(1), offset - self.stride as i64)),
                        _ => None,
                    }
                })
            }
            _ => None,
        };
        let (place, offset) = chosen.unwrap_or_else(|| {
            let count = earlier.clone().filter(is_open).count() as u32;
            if roll < 33 && needed <= COMMON_SIZE - 2 * MARGIN as u64 {
                return (Place::Common(count % COMMON_OBJECTS), MARGIN + skew);
            }
            let start = [MARGIN, self.stride as i64 / 4][rng.random_range(0..2)];
            (Place::Huge(count % HUGE_OBJECTS), start + skew)
        });
        Atom::Pointer(place, offset & (contract.align.max(1) as i64).wrapping_neg())
    }
}

/// What an optimizer might make of two constants.
fn combine(how: u8, a: i128, b: i128) -> i128 {
    match how % 6 {
        0 => a.wrapping_add(b),
        1 => b.wrapping_sub(a),
        2 => a ^ b,
        3 => a.wrapping_mul(b),
        4 => b.checked_div(a).unwrap_or(0),
        _ => b >> (a & 127),
    }
}

/// An atom as a value of another type, if the two are alike.
fn refit(atom: &Atom, scalar: Scalar) -> Option<Atom> {
    Some(match (atom, scalar) {
        (Atom::Poison(_), _) => Atom::Poison(scalar.ty()),
        (Atom::Undef(_), _) => Atom::Undef(scalar.ty()),
        (Atom::Int(int), Scalar::Int(width)) if int.width() != width => {
            Atom::Int(Int::signed(width, int.to_i128()?))
        }
        (&Atom::Float(from, bits), Scalar::Float(to)) if from != to => {
            Atom::Float(to, Format::of(from).convert(bits, to))
        }
        (Atom::Int(int), Scalar::Byte) => Atom::Int(Int::signed(8, int.to_i128()?)),
        (Atom::Int(_), Scalar::Int(_))
        | (Atom::Float(..), Scalar::Float(_))
        | (Atom::Pointer(..), Scalar::Ptr { .. }) => atom.clone(),
        _ => return None,
    })
}
