//! What moves lanes about or combines them: vector and aggregate instructions and intrinsics.

use misfold_ir::{BinaryOp, Flags, IntPredicate, Op, Type};

use super::build::malformed;
use super::{Lowering, Slot};
use crate::arithmetic::IntOp;
use crate::code::{Masked, Reg, Step};
use crate::lane::{Lane, mask, sign_extend};
use crate::stop::Stop;

impl Lowering<'_, '_> {
    pub(super) fn rearrangement(
        &mut self,
        op: &Op,
        operands: &[Slot],
        to: Slot,
    ) -> Result<(), Stop> {
        let is_split =
            |slot: &Slot| slot.ty.is_vector() && matches!(slot.ty.scalar(), Type::Byte(9..));
        if !matches!(op, Op::ExtractValue(_) | Op::InsertValue(_)) && operands.iter().any(is_split)
        {
            return Err(Stop::unsupported("a lane of a vector of wide bytes"));
        }
        let step = match (op, operands) {
            (Op::ExtractElement, &[vector, index]) => Step::ExtractElement {
                to: to.first,
                vector: vector.first,
                lanes: vector.lanes,
                index: index.first,
                bits: self.bits(to)?,
            },
            (Op::InsertElement, &[vector, value, index]) => {
                let (bits, lanes) = (self.bits(to)? as u16, to.lanes);
                let [to, vector, value, index] = [to, vector, value, index].map(|slot| slot.first);
                Step::InsertElement { to, vector, lanes, value, index, bits }
            }
            (Op::Shuffle(mask), &[left, right]) => return self.shuffle(mask, left, right, to),
            (Op::ExtractValue(path), &[whole]) => {
                let start = whole.first + self.lanes_before(whole.ty, path)?;
                return self.gather(start..start + to.lanes, to);
            }
            (Op::InsertValue(path), &[whole, part]) => {
                let start = self.lanes_before(whole.ty, path)?;
                return self.gather(spliced(whole, part, start), to);
            }
            _ => return Err(Stop::unsupported(op.mnemonic())),
        };
        self.push(step);
        Ok(())
    }

    fn shuffle(
        &mut self,
        mask: &[Option<u32>],
        left: Slot,
        right: Slot,
        to: Slot,
    ) -> Result<(), Stop> {
        let hole = if self.alu.rules.shuffle_hole_is_poison {
            self.poison()
        } else {
            Lane::undef(self.bits(to)?)
        };
        let hole = self.literals(to.ty.scalar(), [hole].into_iter())?.first;
        let source = |index: &Option<u32>| match *index {
            Some(index) if index < left.lanes => left.first + index,
            Some(index) if index - left.lanes < right.lanes => right.first + index - left.lanes,
            _ => hole,
        };
        // The mask of a scalable shuffle is the same throughout.
        self.gather(mask.iter().map(source).cycle().take(to.lanes as usize), to)
    }

    fn lanes_before(&mut self, mut ty: Type, path: &[u32]) -> Result<u32, Stop> {
        let mut before = 0;
        for &index in path {
            let member = ty.member(index.into()).ok_or_else(malformed)?;
            before += match ty {
                Type::Struct(record) => record.fields[..index as usize]
                    .iter()
                    .map(|&field| self.lanes(field))
                    .sum::<Result<_, _>>()?,
                _ => index * self.lanes(member)?,
            };
            ty = member;
        }
        Ok(before)
    }

    pub(super) fn reverse(&mut self, [vector]: [Slot; 1], to: Slot) -> Result<(), Stop> {
        self.gather(vector.registers().rev(), to)
    }

    pub(super) fn last_active(&mut self, args: [Slot; 3], to: Slot) -> Result<(), Stop> {
        let [values, mask, mut found] = args;
        for lane in 0..values.lanes {
            found = self.selected(mask.lane(lane), values.lane(lane), found)?;
        }
        self.copy(found, to)
    }

    /// Each active lane goes to the position that the count of those before it gives.
    pub(super) fn compress(&mut self, args: [Slot; 3], to: Slot) -> Result<(), Stop> {
        let [values, mask, mut packed] = args;
        let (positions, mut count) =
            (self.lane_numbers(Slot { ty: Type::I32, ..to })?, self.number(Type::I32, 0)?);
        for lane in 0..values.lanes {
            let is_next = self.compared(IntPredicate::Eq, positions, count)?;
            let is_filled = self.binary(BinaryOp::And, is_next, mask.lane(lane))?;
            packed = self.selected(is_filled, values.lane(lane), packed)?;
            let step = self.resized(mask.lane(lane), 32, false)?;
            count = self.binary(BinaryOp::Add, count, step)?;
        }
        self.copy(packed, to)
    }

    /// The lane at which `part` starts.
    fn start_of(&self, part: Slot, index: Slot) -> u32 {
        let scale = if part.ty.is_scalable() { self.layouts.vscale } else { 1 };
        self.immediate(index).min(1 << 20) as u32 * scale
    }

    pub(super) fn extract_part(&mut self, [whole, index]: [Slot; 2], to: Slot) -> Result<(), Stop> {
        let from = whole.registers().skip(self.start_of(to, index) as usize);
        self.gather_or_poison(from.take(to.lanes as usize).collect(), to)
    }

    pub(super) fn insert_part(&mut self, args: [Slot; 3], to: Slot) -> Result<(), Stop> {
        let [whole, part, index] = args;
        self.gather_or_poison(spliced(whole, part, self.start_of(part, index)).collect(), to)
    }

    pub(super) fn interleave(&mut self, args: &[Slot], to: Slot) -> Result<(), Stop> {
        let lanes = 0..args.iter().map(|arg| arg.lanes).min().unwrap_or(0);
        self.gather(lanes.flat_map(|lane| args.iter().map(move |arg| arg.first + lane)), to)
    }

    pub(super) fn deinterleave(&mut self, [vector]: [Slot; 1], to: Slot) -> Result<(), Stop> {
        let ways = to.ty.member_count() as usize;
        self.gather((0..ways).flat_map(|way| vector.registers().skip(way).step_by(ways)), to)
    }

    /// A part that does not fit in its vector makes all of the result poison.
    fn gather_or_poison(&mut self, from: Vec<Reg>, to: Slot) -> Result<(), Stop> {
        if from.len() == to.lanes as usize {
            return self.gather(from, to);
        }
        let poison =
            self.literals(to.ty.scalar(), std::iter::repeat_n(self.poison(), to.lanes as usize))?;
        self.copy(poison, to)
    }

    pub(super) fn splice(&mut self, from_end: bool, args: [Slot; 3], to: Slot) -> Result<(), Stop> {
        let [left, right, amount] = args;
        if self.body.as_int(self.body[self.current].args()[2]).is_none() {
            return Err(Stop::unsupported("a splice by a variable amount"));
        }
        let amount = sign_extend(self.immediate(amount), self.bits(amount)?.min(128));
        let start = match amount {
            _ if from_end => i128::from(left.lanes) - amount,
            ..0 => i128::from(left.lanes) + amount,
            _ => amount,
        };
        let from = left
            .registers()
            .chain(right.registers())
            .skip(usize::try_from(start).unwrap_or(usize::MAX));
        self.gather_or_poison(from.take(to.lanes as usize).collect(), to)
    }

    pub(super) fn lane_numbers(&mut self, like: Slot) -> Result<Slot, Stop> {
        let all = mask(self.bits(like)?);
        let numbers = (0..like.lanes).map(|index| Lane::of(u128::from(index) & all));
        self.literals(like.ty.scalar(), numbers)
    }

    pub(super) fn active_lanes(&mut self, [base, count]: [Slot; 2], to: Slot) -> Result<(), Stop> {
        let steps = self.lane_numbers(Slot { ty: base.ty, ..to })?;
        let add = IntOp::Saturating { op: BinaryOp::Add, signed: false };
        let indices = self.computed(add, &[base, steps], base.ty)?;
        self.compare(IntPredicate::Ult, Flags::empty(), [indices, count], to)
    }

    pub(super) fn first_set_lane(&mut self, args: [Slot; 2], to: Slot) -> Result<(), Stop> {
        let [vector, zero_is_poison] = args;
        let zero = self.number(vector.ty, 0)?;
        let is_set = self.compared(IntPredicate::Ne, vector, zero)?;
        let mut found = match self.immediate(zero_is_poison) {
            0 => self.number(to.ty, vector.lanes.into())?,
            _ => self.literals(to.ty, [self.poison()].into_iter())?,
        };
        for lane in (0..vector.lanes).rev() {
            let number = self.number(to.ty, lane.into())?;
            found = self.selected(is_set.lane(lane), number, found)?;
        }
        self.copy(found, to)
    }

    /// Applies `step` to the result so far and each lane in turn.
    pub(super) fn reduce(
        &mut self,
        args: &[Slot],
        flags: Flags,
        to: Slot,
        step: impl Fn(&mut Self, &[Slot]) -> Result<(), Stop>,
    ) -> Result<(), Stop> {
        let mut lanes = args.iter().flat_map(|arg| (0..arg.lanes).map(|lane| arg.lane(lane)));
        self.copy(lanes.next().ok_or_else(malformed)?, to)?;
        lanes.try_for_each(|lane| step(self, &[to, lane]))?;
        self.apply_fast_math(to, self.on_result(flags))
    }

    /// The alignment is an attribute of the pointer, so it has been enforced already.
    pub(super) fn masked(
        &mut self,
        is_load: bool,
        is_compressed: bool,
        args: &[Slot],
        to: Slot,
    ) -> Option<()> {
        let &[a, b, c] = args else { return None };
        let [pointers, mask, value] = if is_load { [a, b, c] } else { [b, c, a] };
        let scalar = self.scalar(value.ty).ok().filter(|scalar| scalar.bits().is_multiple_of(8))?;
        let rows = [Some(mask), is_load.then_some(to), (pointers.lanes != 1).then_some(pointers)];
        if rows.iter().flatten().any(|row| row.lanes != value.lanes) {
            return None;
        }
        self.push(Step::Masked(Box::new(Masked {
            to: is_load.then_some(to.first),
            value: value.first,
            pointers: pointers.operand(),
            mask: mask.first,
            lanes: value.lanes,
            scalar,
            is_compressed,
        })));
        Some(())
    }
}

/// The registers of `whole`, with those of `part` in place of the ones from lane `start` on.
fn spliced(whole: Slot, part: Slot, start: u32) -> impl Iterator<Item = Reg> {
    let (before, after) = (start as usize, (start + part.lanes) as usize);
    whole.registers().take(before).chain(part.registers()).chain(whole.registers().skip(after))
}
