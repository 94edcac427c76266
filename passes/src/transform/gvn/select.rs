//! A load of a pointer select is a select of the two values, if both are known.

use misfold_ir::{CastOp, Inst, InstId, Op, Type, Value};

use super::available;
use crate::analysis::address::Address;
use crate::analysis::alias::{self, Location};
use crate::unit::{Point, Unit};
use crate::{Fault, fold, memory_ssa};

#[derive(Clone, Copy, Debug)]
pub struct Selection {
    condition: Value,
    /// The load or store that gives the value at each address.
    accesses: [InstId; 2],
}

/// The select that an address is based on.
pub fn base_of(unit: &Unit, address: &Address) -> Option<InstId> {
    address.base.as_inst().filter(|&base| unit[base].op == Op::Select)
}

pub fn find(unit: &Unit, point: Point, address: &Address, ty: Type) -> Option<Selection> {
    let select = base_of(unit, address)?;
    let arms = [1, 2].map(|arm| address.rebased(unit, unit[select].operands[arm]));
    let fits = |other: Type| {
        other == ty || unit.has(Fault::SelectIgnoresType) && other.is_int() && ty.is_int()
    };
    let among = |accepts: &dyn Fn(InstId) -> bool| {
        let nearest = |arm| available::earlier_access(unit, point, arm, accepts);
        let accesses = [nearest(&arms[0])?, nearest(&arms[1])?];
        let selection = Selection { condition: unit[select].operands[0], accesses };
        let checked = if unit.has(Fault::SelectChecksOneAddress) { 1 } else { 2 };
        let holds = |&access| selection.still_holds(unit, access, select, point);
        accesses[..checked].iter().all(holds).then_some(selection)
    };
    // Most often the two were loaded to decide the condition.
    among(&|load| fits(unit[load].ty))
        .or_else(|| among(&|access| fits(alias::accessed_type(unit, access))))
}

impl Selection {
    /// Whether nothing may have overwritten what `access` saw or left, by the time of `point`.
    fn still_holds(&self, unit: &Unit, access: InstId, select: InstId, point: Point) -> bool {
        let Some(location) = Location::of_access(unit, access) else { return false };
        let memory = unit.memory();
        let since = if unit.has(Fault::SelectIgnoresClobber) {
            memory.version_at(unit, unit.before(select))
        } else if unit.has(Fault::SelectScansFromLaterLoad) {
            memory.version_after(self.later_access(unit))
        } else {
            memory.version_after(access)
        };
        !memory_ssa::writes_between(unit, since, memory.version_at(unit, point), |write| {
            alias::may_write(unit, write, &location)
                && (matches!(unit[write].op, Op::Store(_))
                    || !unit.has(Fault::SelectSeesOnlyStores))
        })
    }

    fn later_access(&self, unit: &Unit) -> InstId {
        let place =
            |access: &InstId| (unit.cfg().rank(unit.home(*access)), unit.before(*access).index);
        std::cmp::max_by_key(self.accesses[0], self.accesses[1], place)
    }

    pub fn emit(self, unit: &mut Unit, anchor: InstId, load: InstId) -> Value {
        let ty = unit[load].ty;
        let [then, otherwise] = self.accesses.map(|access| {
            let is_load = matches!(unit[access].op, Op::Load(_));
            let value = if is_load && unit.has(Fault::SelectKeepsMetadata) {
                access.into()
            } else {
                available::reuse(unit, access, load)
            };
            if unit.type_of(value) == ty {
                value
            } else {
                fold::resize(unit, anchor, value, ty, CastOp::ZExt)
            }
        });
        fold::emit(unit, anchor, Inst::new(Op::Select, ty, [self.condition, then, otherwise]))
    }
}
