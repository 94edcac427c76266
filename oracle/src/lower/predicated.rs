//! `llvm.vp.*`: the operation of that name on the lanes that are on in the mask and below the length.

use misfold_ir::{BinaryOp, CastOp, Flags, IntPredicate, Op, Type};

use super::build::{arguments, malformed};
use super::meaning::{Meaning, meaning};
use super::{Lowering, Slot};
use crate::arithmetic::IntOp;
use crate::code::{MapOp, Step};
use crate::stop::Stop;

impl Lowering<'_, '_> {
    pub(super) fn predicated(
        &mut self,
        name: &str,
        args: &[Slot],
        to: Slot,
    ) -> Option<Result<(), Stop>> {
        let args: Vec<Slot> = args.iter().copied().filter(|arg| arg.ty != Type::Metadata).collect();
        match name {
            "select" | "merge" => {
                return Some(
                    arguments(&args).and_then(|args| self.merge(name == "merge", args, to)),
                );
            }
            "splice" => {
                return Some(arguments(&args).and_then(|args| self.splice_within(args, to)));
            }
            _ => {}
        }
        let (operands, &[mask, length]) = args.split_last_chunk()?;
        let active = match self.active(mask, length) {
            Ok(active) => active,
            Err(stop) => return Some(Err(stop)),
        };
        let (flags, predicate) = (self.body[self.current].flags, self.metadata_strings().pop());
        let op = match name {
            "fneg" => Some(Op::FNeg),
            "icmp" => Some(Op::ICmp(predicate?.parse().ok()?)),
            "fcmp" => Some(Op::FCmp(predicate?.parse().ok()?)),
            _ => name
                .parse::<BinaryOp>()
                .map(Op::Binary)
                .or(name.parse::<CastOp>().map(Op::Cast))
                .ok(),
        };
        let lowered = match (op, name, operands) {
            (Some(Op::Binary(op)), _, &[a, b]) if op.is_division() => {
                return Some(self.on_active_lanes(op, [a, b], active, to));
            }
            (Some(op), ..) => self.operation(&op, flags, operands, to, &[]),
            (_, "load" | "gather", &[pointers]) => {
                let poison = self.poison_like(to).ok()?;
                Ok(self.masked(true, false, &[pointers, active, poison], to)?)
            }
            (_, "store" | "scatter", &[value, pointers]) => {
                return self.masked(false, false, &[value, pointers, active], to).map(Ok);
            }
            (_, "strided.load", &[base, stride]) => {
                let (pointers, poison) =
                    (self.strided(base, stride, to).ok()?, self.poison_like(to).ok()?);
                Ok(self.masked(true, false, &[pointers, active, poison], to)?)
            }
            (_, "strided.store", &[value, base, stride]) => {
                let pointers = self.strided(base, stride, value).ok()?;
                return self.masked(false, false, &[value, pointers, active], to).map(Ok);
            }
            (_, "splat", &[value]) => self.gather((0..to.lanes).map(|_| value.first), to),
            (_, "reverse", &[vector]) => self.reverse_within(vector, length, to),
            (_, _, &[start, vector]) if name.starts_with("reduce.") => {
                let meaning = meaning(format!("vector.{name}").parse().ok()?, 0);
                return Some(self.reduce_active(meaning, [start, vector, active], to));
            }
            _ => self.pure_intrinsic(name.parse().ok()?, flags, operands, to)?,
        };
        Some(lowered.and_then(|()| self.keep_active(active, to)))
    }

    /// A pointer for each lane of `like`, each `stride` bytes past the one before.
    fn strided(&mut self, base: Slot, stride: Slot, like: Slot) -> Result<Slot, Stop> {
        let (stride, numbers) =
            (self.resized(stride, 64, true)?, self.lane_numbers(Slot { ty: Type::I64, ..like })?);
        let (offsets, pointers) =
            (self.binary(BinaryOp::Mul, numbers, stride)?, self.like(like, base.ty)?);
        self.gep(Type::I8, Flags::empty(), base, &[offsets], pointers).map(|()| pointers)
    }

    fn poison_like(&mut self, like: Slot) -> Result<Slot, Stop> {
        self.literals(like.ty, std::iter::repeat_n(self.poison(), like.lanes as usize))
    }

    /// The lanes that are on in `mask` and below `length`, which must not be past the last.
    fn active(&mut self, mask: Slot, length: Slot) -> Result<Slot, Stop> {
        let lanes = self.number(length.ty, mask.lanes.into())?;
        let fits = self.compared(IntPredicate::Ule, length, lanes)?;
        if self.alu.rules.excess_length_is_undefined {
            self.push(Step::Assume(fits.first));
        }
        let (numbers, off) =
            (self.lane_numbers(Slot { ty: length.ty, ..mask })?, self.number(Type::I1, 0)?);
        let is_below = self.compared(IntPredicate::Ult, numbers, length)?;
        let active = self.selected(is_below, mask, off)?;
        self.selected(fits, active, off)
    }

    fn keep_active(&mut self, active: Slot, to: Slot) -> Result<(), Stop> {
        let poison = self.poison_like(to)?;
        self.map(MapOp::Select { bits: self.bits(to)? }, &[active, to, poison], to)
    }

    /// A division whose other lanes are poison, and cannot trap.
    pub(super) fn on_active_lanes(
        &mut self,
        op: BinaryOp,
        [a, b]: [Slot; 2],
        active: Slot,
        to: Slot,
    ) -> Result<(), Stop> {
        let (one, mut is_safe) = (self.number(b.ty, 1)?, active);
        if !self.alu.rules.poison_mask_is_undefined {
            is_safe = self.like(active, Type::I1)?;
            self.map(MapOp::OrZero, &[active], is_safe)?;
        }
        // In one bit, 1 is -1, so the dividend must be harmless too.
        let zero = self.number(a.ty, 0)?;
        let operands = [self.selected(is_safe, a, zero)?, self.selected(is_safe, b, one)?];
        self.integer(IntOp::Binary(op), Flags::empty(), &operands, to)?;
        self.keep_active(active, to)
    }

    fn merge(
        &mut self,
        keeps_rest: bool,
        [condition, then, otherwise, length]: [Slot; 4],
        to: Slot,
    ) -> Result<(), Stop> {
        let (flags, numbers) =
            (self.body[self.current].flags, self.lane_numbers(Slot { ty: length.ty, ..to })?);
        let (is_below, off) =
            (self.compared(IntPredicate::Ult, numbers, length)?, self.number(Type::I1, 0)?);
        let condition = self.selected(is_below, condition, off)?;
        self.operation(&Op::Select, flags, &[condition, then, otherwise], to, &[])?;
        if keeps_rest {
            return Ok(());
        }
        let active = self.active(is_below, length)?;
        self.keep_active(active, to)
    }

    fn reduce_active(
        &mut self,
        meaning: Meaning,
        [start, vector, active]: [Slot; 3],
        to: Slot,
    ) -> Result<(), Stop> {
        let (mut total, flags) = (start, self.body[self.current].flags);
        for lane in 0..vector.lanes {
            let (pair, next) = ([total, vector.lane(lane)], self.fresh(to.ty)?);
            match meaning {
                Meaning::ReduceInt(op) => self.integer(op, Flags::empty(), &pair, next)?,
                Meaning::ReduceFloat(op) => self.float(op, flags, &pair, next)?,
                _ => return Err(malformed()),
            }
            total = self.selected(active.lane(lane), next, total)?;
        }
        self.copy(total, to)?;
        self.apply_fast_math(to, self.on_result(flags))
    }

    /// Fills each lane of `to` from the lane of `vector` that `indices` gives, or else with poison.
    fn permute(&mut self, vector: Slot, indices: Slot, to: Slot) -> Result<(), Stop> {
        let (bits, lanes) = (self.bits(to)?, vector.lanes);
        for lane in 0..to.lanes {
            let (to, index) = (to.first + lane, indices.first + lane);
            self.push(Step::ExtractElement { to, vector: vector.first, lanes, index, bits });
        }
        Ok(())
    }

    fn reverse_within(&mut self, vector: Slot, length: Slot, to: Slot) -> Result<(), Stop> {
        let (numbers, ones) =
            (self.lane_numbers(Slot { ty: length.ty, ..to })?, self.number(length.ty, -1)?);
        let last = self.binary(BinaryOp::Add, length, ones)?;
        let indices = self.binary(BinaryOp::Sub, last, numbers)?;
        self.permute(vector, indices, to)
    }

    fn splice_within(&mut self, args: [Slot; 6], to: Slot) -> Result<(), Stop> {
        let [left, right, amount, mask, left_length, length] = args;
        let active = self.active(mask, length)?;
        self.active(mask, left_length)?;
        let is_from_end = self.immediate(amount) >> 31 != 0;
        let start =
            if is_from_end { self.binary(BinaryOp::Add, left_length, amount)? } else { amount };
        let is_inside = self.compared(IntPredicate::Ult, start, left_length)?;
        self.push(Step::Assume(is_inside.first));
        let numbers = self.lane_numbers(Slot { ty: length.ty, ..to })?;
        let in_left = self.binary(BinaryOp::Add, numbers, start)?;
        let (in_right, rest) =
            (self.binary(BinaryOp::Sub, in_left, left_length)?, self.fresh(to.ty)?);
        self.permute(left, in_left, to)?;
        self.permute(right, in_right, rest)?;
        let is_left = self.compared(IntPredicate::Ult, in_left, left_length)?;
        let joined = self.selected(is_left, to, rest)?;
        self.copy(joined, to)?;
        self.keep_active(active, to)
    }

    /// `llvm.experimental.get.vector.length` may leave some of the lanes for the next round.
    pub(super) fn vector_length(
        &mut self,
        [count, factor, is_scalable]: [Slot; 3],
        to: Slot,
    ) -> Result<(), Stop> {
        let scale = if self.immediate(is_scalable) == 1 {
            self.layouts.scaled = true;
            self.layouts.vscale
        } else {
            1
        };
        let (count, lanes) = (
            self.resized(count, 64, false)?,
            self.number(Type::I64, self.immediate(factor) as i128 * i128::from(scale))?,
        );
        let fits = self.compared(IntPredicate::Ule, count, lanes)?;
        let some = self.like(lanes, Type::I64)?;
        self.map(MapOp::Uncertain { bits: 32 }, &[lanes], some)?;
        let length = self.selected(fits, count, some)?;
        let length = self.resized(length, self.bits(to)?, false)?;
        self.copy(length, to)
    }
}
