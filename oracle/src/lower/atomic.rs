//! `atomicrmw` and `cmpxchg`, each as a load, some arithmetic and a store.

use misfold_ir::{Access, BinaryOp, Flags, IntPredicate, Ordering, RmwOp, Type};

use super::{Lowering, Slot};
use crate::arithmetic::{FloatOp, IntOp, NanRule};
use crate::code::{MapOp, Part};
use crate::stop::Stop;

impl Lowering<'_, '_> {
    pub(super) fn update(
        &mut self,
        op: RmwOp,
        access: Access,
        [pointer, value]: [Slot; 2],
        to: Slot,
    ) -> Result<(), Stop> {
        self.load(access, Part::Read, pointer, to, &[])?;
        let updated = self.updated(op, to, value)?;
        self.store(access, Part::Update, Slot { ty: to.ty, ..updated }, pointer)
    }

    pub(super) fn exchange(
        &mut self,
        (access, failure, weak): (Access, Ordering, bool),
        [pointer, expected, new]: [Slot; 3],
        to: Slot,
    ) -> Result<(), Stop> {
        let (old, succeeded) =
            (Slot { lanes: 1, ty: new.ty, ..to }, Slot { ty: Type::I1, ..to.lane(1) });
        self.load(access, Part::Read, pointer, old, &[])?;
        self.compare(IntPredicate::Eq, Flags::empty(), [old, expected], succeeded)?;
        if weak {
            self.map(MapOp::MayFail, &[succeeded], succeeded)?;
        }
        let stored = self.selected(succeeded, new, old)?;
        self.store(access, Part::Exchange(succeeded.first, failure), stored, pointer)
    }

    /// What an `atomicrmw` stores.
    fn updated(&mut self, op: RmwOp, old: Slot, value: Slot) -> Result<Slot, Stop> {
        use IntPredicate::*;
        let extreme = |greatest, nan| FloatOp::Extreme { greatest, nan };
        let float = match op {
            RmwOp::FAdd => FloatOp::Binary(BinaryOp::FAdd),
            RmwOp::FSub => FloatOp::Binary(BinaryOp::FSub),
            RmwOp::FMax | RmwOp::FMin => extreme(op == RmwOp::FMax, NanRule::IgnoreQuiet),
            RmwOp::FMaximum | RmwOp::FMinimum => extreme(op == RmwOp::FMaximum, NanRule::Propagate),
            RmwOp::FMaximumNum | RmwOp::FMinimumNum => {
                extreme(op == RmwOp::FMaximumNum, NanRule::Ignore)
            }
            RmwOp::Xchg => return Ok(value),
            RmwOp::Add => return self.binary(BinaryOp::Add, old, value),
            RmwOp::Sub => return self.binary(BinaryOp::Sub, old, value),
            RmwOp::And => return self.binary(BinaryOp::And, old, value),
            RmwOp::Or => return self.binary(BinaryOp::Or, old, value),
            RmwOp::Xor => return self.binary(BinaryOp::Xor, old, value),
            RmwOp::Max => {
                return self.computed(IntOp::Extreme(Sgt), &[old, value], old.ty.scalar());
            }
            RmwOp::Min => {
                return self.computed(IntOp::Extreme(Slt), &[old, value], old.ty.scalar());
            }
            RmwOp::UMax => {
                return self.computed(IntOp::Extreme(Ugt), &[old, value], old.ty.scalar());
            }
            RmwOp::UMin => {
                return self.computed(IntOp::Extreme(Ult), &[old, value], old.ty.scalar());
            }
            RmwOp::USubSat => {
                let op = IntOp::Saturating { op: BinaryOp::Sub, signed: false };
                return self.computed(op, &[old, value], old.ty.scalar());
            }
            RmwOp::Nand | RmwOp::UIncWrap | RmwOp::UDecWrap | RmwOp::USubCond => {
                return self.compound_update(op, old, value);
            }
        };
        let to = self.fresh(old.ty)?;
        self.float(float, Flags::empty(), &[old, value], to).map(|()| to)
    }

    fn compound_update(&mut self, op: RmwOp, old: Slot, value: Slot) -> Result<Slot, Stop> {
        let (zero, ones) = (self.number(old.ty, 0)?, self.number(old.ty, -1)?);
        let (tested, below, otherwise) = match op {
            RmwOp::UIncWrap => (old, self.binary(BinaryOp::Sub, old, ones)?, zero),
            RmwOp::UDecWrap => {
                self.binary(BinaryOp::Add, old, ones).map(|less| (less, less, value))?
            }
            RmwOp::USubCond => (old, old, self.binary(BinaryOp::Sub, old, value)?),
            _ => {
                return self
                    .binary(BinaryOp::And, old, value)
                    .and_then(|both| self.binary(BinaryOp::Xor, both, ones));
            }
        };
        let is_below = self.compared(IntPredicate::Ult, tested, value)?;
        self.selected(is_below, below, otherwise)
    }
}
