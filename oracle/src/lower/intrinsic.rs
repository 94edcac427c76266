//! The intrinsics that compute a value from their arguments alone.

use misfold_ir::{BinaryOp, Flags, IntPredicate, Intrinsic, Type};

use super::build::malformed;
use super::meaning::{Meaning, meaning};
use super::{Lowering, Slot};
use crate::arithmetic::{FloatOp, IntOp};
use crate::code::MapOp;
use crate::stop::Stop;

impl Lowering<'_, '_> {
    /// Lowers an intrinsic, unless it stays a call.
    pub(super) fn pure_intrinsic(
        &mut self,
        intrinsic: Intrinsic,
        flags: Flags,
        args: &[Slot],
        to: Slot,
    ) -> Option<Result<(), Stop>> {
        let last = args.last().map_or(0, |&slot| self.immediate(slot));
        let meaning = meaning(intrinsic, last);
        let only_moves =
            matches!(meaning, Meaning::Identity | Meaning::Masked { .. } | Meaning::Steps(_));
        if !only_moves || flags.is_empty() || !self.alu.rules.strict_fast_math {
            return self.lower_meaning(meaning, flags, args, to);
        }
        // No operation of it heeds the flags, so they bind as on a call of an ordinary function.
        let mut args = args.to_vec();
        let broken = self.hold_to_flags(&mut args, flags);
        Some(self.lower_meaning(meaning, flags, &args, to)?.and_then(|()| {
            self.poison_if(broken?, to)?;
            self.apply_fast_math(to, flags)
        }))
    }

    fn lower_meaning(
        &mut self,
        meaning: Meaning,
        flags: Flags,
        args: &[Slot],
        to: Slot,
    ) -> Option<Result<(), Stop>> {
        Some(match meaning {
            Meaning::Int(op, count) => self.integer(op, Flags::empty(), args.get(..count)?, to),
            Meaning::Float(op, count) => self.float(op, flags, args.get(..count)?, to),
            Meaning::ReduceInt(op) => self
                .reduce(args, flags, to, |this, pair| this.integer(op, Flags::empty(), pair, to)),
            Meaning::ReduceFloat(op) => {
                self.reduce(args, flags, to, |this, pair| this.float(op, flags, pair, to))
            }
            Meaning::WithOverflow { op, signed } => fields(to).and_then(|[result, overflows]| {
                self.integer(IntOp::Binary(op), Flags::empty(), args, result)?;
                self.integer(IntOp::Overflows { op, signed }, Flags::empty(), args, overflows)
            }),
            Meaning::Identity => self.copy(*args.first()?, to),
            Meaning::Nothing => Ok(()),
            Meaning::Unspecified(usual) => self.unspecified(usual, to),
            Meaning::Masked { is_load, is_compressed } => {
                Ok(self.masked(is_load, is_compressed, args, to)?)
            }
            Meaning::MaskedDivision(op) => {
                self.on_active_lanes(op, *args.first_chunk()?, *args.get(2)?, to)
            }
            Meaning::Steps(lower) => lower(self, args, to),
            Meaning::Call => return None,
        })
    }

    pub(super) fn vscale(&mut self, to: Slot) -> Result<(), Stop> {
        self.layouts.scaled = true;
        let vscale = self.number(to.ty, self.layouts.vscale.into())?;
        self.copy(vscale, to)
    }

    pub(super) fn type_id(&mut self, [descriptor]: [Slot; 1], to: Slot) -> Result<(), Stop> {
        let id = self.number(to.ty, self.registers[descriptor.first as usize].type_id().into())?;
        self.copy(id, to)
    }

    pub(super) fn object_size(&mut self, [_, least]: [Slot; 2], to: Slot) -> Result<(), Stop> {
        self.unspecified(self.immediate(least) as i128 - 1, to)
    }

    pub(super) fn pointer_mask(&mut self, args: [Slot; 2], to: Slot) -> Result<(), Stop> {
        self.map(MapOp::PtrMask { bits: self.bits(args[1])? }, &args, to)
    }

    /// Two operations on the same arguments, for the two fields of the result.
    pub(super) fn both(&mut self, ops: [FloatOp; 2], args: &[Slot], to: Slot) -> Result<(), Stop> {
        let flags = self.body[self.current].flags;
        ops.into_iter()
            .zip(fields(to)?)
            .try_for_each(|(op, field)| self.float(op, flags, args, field))
    }

    pub(super) fn frexp(&mut self, args: [Slot; 1], to: Slot) -> Result<(), Stop> {
        let [fraction, exponent] = fields(to)?;
        self.float(FloatOp::FrexpFraction, self.body[self.current].flags, &args, fraction)?;
        self.float(FloatOp::FrexpExponent, Flags::empty(), &args, exponent)
    }

    /// Lowers a C library function that does what some intrinsic does. `errno` is not modelled.
    pub(super) fn pure_library_call(
        &mut self,
        name: &str,
        flags: Flags,
        args: &[Slot],
        to: Slot,
    ) -> Option<Result<(), Stop>> {
        use Intrinsic::*;
        const NAMESAKES: [Intrinsic; 28] = [
            FAbs, CopySign, Floor, Ceil, Trunc, Round, RoundEven, Rint, NearbyInt, Sqrt, Fma, Pow,
            Sin, Cos, Tan, Asin, Acos, Atan, Atan2, Sinh, Cosh, Tanh, Exp, Exp2, Exp10, Log, Log2,
            Log10,
        ];
        let is_uniform = args.iter().all(|arg| arg.ty == to.ty) && to.ty.is_float();
        let stems = [Some(name), name.strip_suffix(['f', 'l'])];
        match (name, args) {
            ("abs" | "labs" | "llabs", [value]) if value.ty == to.ty && to.ty.is_int() => {
                Some(self.integer(IntOp::Abs { minimum_is_poison: true }, Flags::empty(), args, to))
            }
            ("ffs" | "ffsl" | "ffsll", &[value]) if value.ty.is_int() && to.ty.is_int() => {
                Some(self.first_set_bit(value, to))
            }
            _ => stems.into_iter().flatten().filter(|_| is_uniform).find_map(|stem| match stem {
                "fmod" if args.len() == 2 => {
                    Some(self.float(FloatOp::Binary(BinaryOp::FRem), flags, args, to))
                }
                "fmin" => self.pure_intrinsic(MinNum, flags | Flags::NSZ, args, to),
                "fmax" => self.pure_intrinsic(MaxNum, flags | Flags::NSZ, args, to),
                _ => self.pure_intrinsic(
                    stem.parse().ok().filter(|it| NAMESAKES.contains(it))?,
                    flags,
                    args,
                    to,
                ),
            }),
        }
    }

    fn first_set_bit(&mut self, value: Slot, to: Slot) -> Result<(), Stop> {
        let (zero, one) = (self.number(value.ty, 0)?, self.number(value.ty, 1)?);
        let below =
            self.computed(IntOp::TrailingZeros { zero_is_poison: false }, &[value], value.ty)?;
        let position = self.binary(BinaryOp::Add, below, one)?;
        let is_zero = self.compared(IntPredicate::Eq, value, zero)?;
        let result = self.selected(is_zero, zero, position)?;
        let result = self.resized(result, self.bits(to)?, false)?;
        self.copy(result, to)
    }

    fn unspecified(&mut self, usual: i128, to: Slot) -> Result<(), Stop> {
        let usual = self.number(to.ty, usual)?;
        self.map(MapOp::Uncertain { bits: self.bits(to)? }, &[usual], to)
    }
}

/// The two halves of a struct of two scalars or two vectors.
fn fields(pair: Slot) -> Result<[Slot; 2], Stop> {
    let lanes = pair.lanes / 2;
    let field = |index: u32, ty: Type| Slot { first: pair.first + index * lanes, lanes, ty };
    match (pair.ty.member(0), pair.ty.member(1)) {
        (Some(first), Some(second)) => Ok([field(0, first), field(1, second)]),
        _ => Err(malformed()),
    }
}
