//! The x86 integer vector intrinsics that InstCombine folds, spelt out in generic operations.

use misfold_ir::{BinaryOp, IntPredicate, Type};

use super::build::malformed;
use super::{Lowering, Slot};
use crate::arithmetic::IntOp;
use crate::code::Step;
use crate::stop::Stop;

/// Most of these work on each 128-bit section of a vector apart.
const SECTION_BITS: u32 = 128;

impl Lowering<'_, '_> {
    /// Lowers a name such as `x86.avx2.psrl.d` if it is one of them.
    pub(super) fn x86_intrinsic(
        &mut self,
        name: &str,
        args: &[Slot],
        to: Slot,
    ) -> Option<Result<(), Stop>> {
        let mut words = name.split('.').skip(2);
        let (stem, detail) = (words.next()?, words.next().unwrap_or_default());
        let &[a, b] = args else { return None };
        let size = self.bits(a).ok()? * a.lanes;
        if !a.ty.scalar().is_int() || !b.ty.scalar().is_int() || size % SECTION_BITS != 0 {
            return None;
        }
        let result = match stem {
            "psll" | "pslli" | "psllv" => self.x86_shift(BinaryOp::Shl, stem.ends_with('v'), a, b),
            "psrl" | "psrli" | "psrlv" => self.x86_shift(BinaryOp::LShr, stem.ends_with('v'), a, b),
            "psra" | "psrai" | "psrav" => self.x86_shift(BinaryOp::AShr, stem.ends_with('v'), a, b),
            _ if a.ty != b.ty => return None,
            "pavg" => self.x86_average(a, b),
            "psign" => self.x86_sign(a, b),
            "phadd" => self.x86_horizontal(BinaryOp::Add, detail == "sw", a, b),
            "phsub" => self.x86_horizontal(BinaryOp::Sub, detail == "sw", a, b),
            "pmadd" | "pmaddw" | "pmaddubs" => self.x86_multiply_add(a, b),
            "pmulh" | "pmulhu" => self.x86_multiply_high(stem == "pmulh", a, b),
            "pshuf" if detail == "b" => self.x86_shuffle_bytes(a, b),
            "packsswb" | "packssdw" | "packuswb" | "packusdw" => {
                self.x86_pack(stem.starts_with("packss"), a, b)
            }
            _ => return None,
        };
        Some(result.and_then(|result| self.copy(result, to)))
    }

    /// A count past the width shifts everything out.
    fn x86_shift(
        &mut self,
        op: BinaryOp,
        is_per_lane: bool,
        value: Slot,
        mut count: Slot,
    ) -> Result<Slot, Stop> {
        let width = self.bits(value)?;
        if count.ty.is_vector() && !is_per_lane {
            let low = Slot { lanes: (64 / self.bits(count)?).min(count.lanes), ..count };
            count = self.fresh(Type::I64)?;
            self.bitcast(low, count)?;
        }
        let (most, zero) =
            (self.number(count.ty, i128::from(width) - 1)?, self.number(value.ty, 0)?);
        let amount =
            self.computed(IntOp::Extreme(IntPredicate::Ult), &[count, most], count.ty.scalar())?;
        let amount = self.resized(amount, width, false)?;
        let (shifted, is_past) =
            (self.binary(op, value, amount)?, self.compared(IntPredicate::Ugt, count, most)?);
        if op == BinaryOp::AShr { Ok(shifted) } else { self.selected(is_past, zero, shifted) }
    }

    /// `a op b` at twice the width.
    fn at_double_width(
        &mut self,
        op: BinaryOp,
        (a, a_signed): (Slot, bool),
        (b, b_signed): (Slot, bool),
    ) -> Result<Slot, Stop> {
        let width = 2 * self.bits(a)?;
        let (a, b) = (self.resized(a, width, a_signed)?, self.resized(b, width, b_signed)?);
        self.binary(op, a, b)
    }

    fn narrowed(&mut self, wide: Slot, shift: u32) -> Result<Slot, Stop> {
        let shift = self.number(wide.ty, shift.into())?;
        let shifted = self.binary(BinaryOp::LShr, wide, shift)?;
        self.resized(shifted, self.bits(wide)? / 2, false)
    }

    fn x86_average(&mut self, a: Slot, b: Slot) -> Result<Slot, Stop> {
        let sum = self.at_double_width(BinaryOp::Add, (a, false), (b, false))?;
        let one = self.number(sum.ty, 1)?;
        let rounded = self.binary(BinaryOp::Add, sum, one)?;
        self.narrowed(rounded, 1)
    }

    fn x86_multiply_high(&mut self, signed: bool, a: Slot, b: Slot) -> Result<Slot, Stop> {
        let product = self.at_double_width(BinaryOp::Mul, (a, signed), (b, signed))?;
        self.narrowed(product, self.bits(a)?)
    }

    fn x86_sign(&mut self, a: Slot, b: Slot) -> Result<Slot, Stop> {
        let zero = self.number(a.ty, 0)?;
        let (negated, is_negative) =
            (self.binary(BinaryOp::Sub, zero, a)?, self.compared(IntPredicate::Slt, b, zero)?);
        let (signed, is_zero) =
            (self.selected(is_negative, negated, a)?, self.compared(IntPredicate::Eq, b, zero)?);
        self.selected(is_zero, zero, signed)
    }

    /// Each section of `a`, followed by that of `b`.
    fn by_sections(&mut self, a: Slot, b: Slot) -> Result<Slot, Stop> {
        let lanes = (SECTION_BITS / self.bits(a)?).max(1);
        let sections =
            (0..a.lanes / lanes).flat_map(|section| [a, b].map(|row| row.first + section * lanes));
        self.gathered(a.ty.scalar(), sections.flat_map(|first| first..first + lanes))
    }

    /// Combines each even lane with the next.
    fn pairwise(&mut self, op: BinaryOp, saturate: bool, row: Slot) -> Result<Slot, Stop> {
        let even = self.gathered(row.ty.scalar(), row.registers().step_by(2))?;
        let odd = self.gathered(row.ty.scalar(), row.registers().skip(1).step_by(2))?;
        let op = if saturate { IntOp::Saturating { op, signed: true } } else { IntOp::Binary(op) };
        self.computed(op, &[even, odd], row.ty.scalar())
    }

    fn x86_horizontal(
        &mut self,
        op: BinaryOp,
        saturate: bool,
        a: Slot,
        b: Slot,
    ) -> Result<Slot, Stop> {
        let row = self.by_sections(a, b)?;
        self.pairwise(op, saturate, row)
    }

    /// The form for bytes reads `a` as unsigned, and saturates.
    fn x86_multiply_add(&mut self, a: Slot, b: Slot) -> Result<Slot, Stop> {
        let is_bytes = self.bits(a)? == 8;
        let products = self.at_double_width(BinaryOp::Mul, (a, !is_bytes), (b, true))?;
        self.pairwise(BinaryOp::Add, is_bytes, products)
    }

    fn x86_pack(&mut self, signed: bool, a: Slot, b: Slot) -> Result<Slot, Stop> {
        let half =
            Some(self.bits(a)? / 2).filter(|half| (8..=16).contains(half)).ok_or_else(malformed)?;
        let least = if signed { -1 << (half - 1) } else { 0 };
        let mut row = self.by_sections(a, b)?;
        for (predicate, bound) in
            [(IntPredicate::Sgt, least), (IntPredicate::Slt, least + (1 << half) - 1)]
        {
            let bound = self.number(a.ty, bound)?;
            row = self.computed(IntOp::Extreme(predicate), &[row, bound], a.ty.scalar())?;
        }
        self.resized(row, half, false)
    }

    fn x86_shuffle_bytes(&mut self, bytes: Slot, control: Slot) -> Result<Slot, Stop> {
        if self.bits(bytes)? != 8 {
            return Err(malformed());
        }
        let (zero, low_bits) = (self.number(bytes.ty, 0)?, self.number(bytes.ty, 15)?);
        let (indices, picked) =
            (self.binary(BinaryOp::And, control, low_bits)?, self.like(bytes, Type::I8)?);
        for lane in 0..bytes.lanes {
            let (to, vector, index) =
                (picked.first + lane, bytes.first + lane / 16 * 16, indices.first + lane);
            self.push(Step::ExtractElement { to, vector, lanes: 16, index, bits: 8 });
        }
        let is_cleared = self.compared(IntPredicate::Slt, control, zero)?;
        self.selected(is_cleared, zero, picked)
    }
}
