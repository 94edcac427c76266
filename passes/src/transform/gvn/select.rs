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

pub fn find(unit: &Unit, point: Point, address: &Address, ty: Type) -> Option<Selection> {
    let select = address.base.as_inst().filter(|&base| unit[base].op == Op::Select)?;
    let fits = |other: Type| {
        other == ty || unit.has(Fault::SelectIgnoresType) && other.is_int() && ty.is_int()
    };
    let [first, second] = [1, 2].map(|arm| {
        available::earlier_access(
            unit,
            point,
            &address.rebased(unit, unit[select].operands[arm]),
            fits,
        )
    });
    let selection = Selection { condition: unit[select].operands[0], accesses: [first?, second?] };
    let checked = if unit.has(Fault::SelectChecksOneAddress) { 1 } else { 2 };
    let mut accesses = selection.accesses.into_iter().take(checked);
    accesses.all(|access| selection.still_holds(unit, access, select, point)).then_some(selection)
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
