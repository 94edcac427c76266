//! Emits the steps that work lane by lane, and so lets a larger operation be spelt out in them.

use misfold_ir::{BinaryOp, Flags, Int, IntPredicate, Type};

use super::{Lowering, Slot};
use crate::arithmetic::{FloatOp, IntOp, LaneOp, Operation};
use crate::code::{Map, MapOp, Operand, Reg, Step};
use crate::lane::Lane;
use crate::stop::Stop;

/// For an intrinsic whose declaration is not what LangRef says.
pub(super) fn malformed() -> Stop {
    Stop::unsupported("an intrinsic with an unexpected signature")
}

/// The first `N` of an intrinsic's arguments.
pub(super) fn arguments<const N: usize>(args: &[Slot]) -> Result<[Slot; N], Stop> {
    args.first_chunk().copied().ok_or_else(malformed)
}

impl Slot {
    pub(super) fn operand(self) -> Operand {
        Operand { first: self.first, is_row: self.lanes != 1 }
    }
}

impl Lowering<'_, '_> {
    pub(super) fn bits(&self, slot: Slot) -> Result<u32, Stop> {
        Ok(self.scalar(slot.ty)?.bits())
    }

    pub(super) fn map(&mut self, op: MapOp, operands: &[Slot], to: Slot) -> Result<(), Stop> {
        if operands.iter().any(|operand| operand.lanes != to.lanes && operand.lanes != 1) {
            return Err(malformed());
        }
        let operands = operands.iter().map(|slot| slot.operand()).collect();
        self.push(Step::Map(Box::new(Map { op, to: to.first, lanes: to.lanes, operands })));
        Ok(())
    }

    fn lane_op(
        &mut self,
        operation: Operation,
        flags: Flags,
        operands: &[Slot],
        to: Slot,
    ) -> Result<(), Stop> {
        let (Some(first), Some(&last)) = (operands.first(), operands.last()) else {
            return Err(malformed());
        };
        let (from, last_bits) = (self.scalar(first.ty)?, self.bits(last)?);
        let op = LaneOp { operation, flags, from, last_bits, to: self.scalar(to.ty)? };
        self.map(MapOp::Lane(op), operands, to)
    }

    pub(super) fn integer(
        &mut self,
        op: IntOp,
        flags: Flags,
        operands: &[Slot],
        to: Slot,
    ) -> Result<(), Stop> {
        let ty = operands.first().map(|first| first.ty.scalar()).filter(|ty| ty.is_int());
        if operands.iter().any(|operand| Some(operand.ty.scalar()) != ty) {
            return Err(malformed());
        }
        let narrow = |slot: &Slot| {
            let width = slot.ty.int_width().filter(|&width| width <= 64 && slot.lanes == 1)?;
            Some((slot.first, width as u8))
        };
        let narrow: Option<smallvec::SmallVec<[_; 4]>> =
            [&to].into_iter().chain(operands).map(narrow).collect();
        let step = match (op, narrow.as_deref()) {
            (IntOp::Binary(op), Some(&[(to, _), (left, width), (right, _)])) => {
                Step::Binary { op, flags, width, to, left, right }
            }
            (IntOp::Compare(predicate), Some(&[(to, _), (left, width), (right, _)])) => {
                Step::Compare { predicate, flags, width, to, left, right }
            }
            (
                IntOp::Trunc | IntOp::ZExt | IntOp::SExt,
                Some(&[(to, to_width), (from, from_width)]),
            ) if flags.is_empty() => {
                Step::Resize { signed: op == IntOp::SExt, from_width, to_width, to, from }
            }
            _ => return self.lane_op(Operation::Int(op), flags, operands, to),
        };
        self.push(step);
        Ok(())
    }

    pub(super) fn float(
        &mut self,
        op: FloatOp,
        flags: Flags,
        operands: &[Slot],
        to: Slot,
    ) -> Result<(), Stop> {
        let mut slots = operands.iter().take(1).chain([&to]);
        let float = slots.find(|slot| slot.ty.scalar().is_float()).ok_or_else(malformed)?;
        let operation = Operation::Float(op, self.denormals(float.ty));
        self.lane_op(operation, flags | self.implied_flags, operands, to)
    }

    pub(super) fn gather(
        &mut self,
        from: impl IntoIterator<Item = Reg>,
        to: Slot,
    ) -> Result<(), Stop> {
        let from: Box<[Reg]> = from.into_iter().collect();
        if from.len() != to.lanes as usize {
            return Err(malformed());
        }
        self.push(Step::Gather { to: to.first, from });
        Ok(())
    }

    pub(super) fn copy(&mut self, from: Slot, to: Slot) -> Result<(), Stop> {
        self.gather(from.registers(), to)
    }

    /// A temporary with as many lanes as `like`, each of type `scalar`.
    pub(super) fn like(&mut self, like: Slot, scalar: Type) -> Result<Slot, Stop> {
        self.fresh_row(scalar, like.lanes)
    }

    /// A temporary that holds the given registers' lanes.
    pub(super) fn gathered(
        &mut self,
        scalar: Type,
        from: impl IntoIterator<Item = Reg>,
    ) -> Result<Slot, Stop> {
        let from: Vec<Reg> = from.into_iter().collect();
        let to = self.fresh_row(scalar, from.len() as u32)?;
        self.gather(from, to).map(|()| to)
    }

    pub(super) fn literals(
        &mut self,
        scalar: Type,
        lanes: impl ExactSizeIterator<Item = Lane>,
    ) -> Result<Slot, Stop> {
        let slot = self.fresh_row(scalar, lanes.len() as u32)?;
        self.registers.splice(slot.first as usize.., lanes);
        Ok(slot)
    }

    /// One integer of the type of `ty`'s lanes.
    pub(super) fn number(&mut self, ty: Type, value: i128) -> Result<Slot, Stop> {
        let width = ty.scalar().int_width().ok_or_else(malformed)?;
        let bits = self.alu.wide.bits_of(&Int::signed(width, value));
        self.literals(ty.scalar(), [Lane::of(bits)].into_iter())
    }

    /// The result of `op`, in a temporary whose lanes are of type `scalar`.
    pub(super) fn computed(
        &mut self,
        op: IntOp,
        operands: &[Slot],
        scalar: Type,
    ) -> Result<Slot, Stop> {
        let to =
            self.fresh_row(scalar, operands.iter().map(|slot| slot.lanes).max().unwrap_or(1))?;
        self.integer(op, Flags::empty(), operands, to).map(|()| to)
    }

    pub(super) fn binary(&mut self, op: BinaryOp, left: Slot, right: Slot) -> Result<Slot, Stop> {
        self.computed(IntOp::Binary(op), &[left, right], left.ty.scalar())
    }

    pub(super) fn compared(
        &mut self,
        predicate: IntPredicate,
        left: Slot,
        right: Slot,
    ) -> Result<Slot, Stop> {
        let to = self.fresh_row(Type::I1, left.lanes.max(right.lanes))?;
        self.compare(predicate, Flags::empty(), [left, right], to).map(|()| to)
    }

    pub(super) fn compare(
        &mut self,
        predicate: IntPredicate,
        flags: Flags,
        operands: [Slot; 2],
        to: Slot,
    ) -> Result<(), Stop> {
        if let Type::Ptr(space) = operands[0].ty.scalar() {
            let pointer = self.layouts.data.pointer(space);
            let bits = if self.alu.rules.compares_address_bits {
                pointer.index_bits
            } else {
                pointer.bits
            };
            return self.map(MapOp::ComparePointers { predicate, flags, bits }, &operands, to);
        }
        self.integer(IntOp::Compare(predicate), flags, &operands, to)
    }

    pub(super) fn selected(
        &mut self,
        condition: Slot,
        then: Slot,
        otherwise: Slot,
    ) -> Result<Slot, Stop> {
        let to =
            self.fresh_row(then.ty.scalar(), condition.lanes.max(then.lanes).max(otherwise.lanes))?;
        self.map(MapOp::Select { bits: self.bits(then)? }, &[condition, then, otherwise], to)
            .map(|()| to)
    }

    /// `value` truncated or extended to `width` bits.
    pub(super) fn resized(&mut self, value: Slot, width: u32, signed: bool) -> Result<Slot, Stop> {
        let op = match (self.bits(value)?.cmp(&width), signed) {
            (std::cmp::Ordering::Equal, _) => return Ok(value),
            (std::cmp::Ordering::Greater, _) => IntOp::Trunc,
            (_, true) => IntOp::SExt,
            (_, false) => IntOp::ZExt,
        };
        self.computed(op, &[value], Type::Int(width))
    }

    /// The value of an argument that LangRef requires to be a constant integer.
    pub(super) fn immediate(&self, slot: Slot) -> u128 {
        self.registers.get(slot.first as usize).map_or(0, |lane| lane.bits)
    }
}
