//! Whether an instruction is sure to run once its loop is entered.
//!
//! That it dominates the exits is not enough: a call before it may never return, and a cycle
//! that avoids it may never end.

use misfold_ir::{BlockId, Inst, InstId, Op, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::analysis::loops::Loop;
use crate::transform::simplifycfg::taken_successor;
use crate::unit::Unit;
use crate::{Fault, fold};

/// The paths of a loop's first iteration.
pub struct FirstTrip<'l> {
    current: &'l Loop,
    /// The blocks whose branch is known to go one way the first time that it runs.
    taken: FxHashMap<BlockId, BlockId>,
}

impl<'l> FirstTrip<'l> {
    pub fn new(unit: &mut Unit, current: &'l Loop, preheader: BlockId) -> FirstTrip<'l> {
        let mut taken = FxHashMap::default();
        for &block in &current.blocks {
            let terminator = unit.last(block);
            let Some(&selector) = unit[terminator].operands.first() else { continue };
            let selector = first_value(unit, current.header, preheader, selector);
            taken.extend(taken_successor(unit, &unit[terminator], selector).map(|to| (block, to)));
        }
        FirstTrip { current, taken }
    }

    pub fn surely_runs(&self, unit: &Unit, inst: InstId) -> bool {
        let point = unit.before(inst);
        let mut reached = FxHashSet::from_iter([self.current.header]);
        // Blocks are in reverse postorder, so any cycle has an edge that leads back in that order.
        for &block in self.current.blocks.iter().filter(|&&block| block != point.block) {
            if !reached.contains(&block) {
                continue;
            }
            let successors =
                self.taken.get(&block).map_or(unit.successors(block), std::slice::from_ref);
            let goes_on = |&next: &BlockId| {
                self.current.contains(next) && unit.cfg().rank(next) > unit.cfg().rank(block)
            };
            if !all_continue(unit, unit[block].insts()) || !successors.iter().all(goes_on) {
                return false;
            }
            reached.extend(successors);
        }
        all_continue(unit, &unit[point.block].insts()[..point.index])
    }
}

pub fn all_continue(unit: &Unit, insts: &[InstId]) -> bool {
    insts.iter().all(|&inst| unit.effects(inst).continues || unit.has(Fault::CallsAlwaysReturn))
}

/// What a phi of the header, or a comparison of such phis, is in the first iteration.
fn first_value(unit: &mut Unit, header: BlockId, preheader: BlockId, value: Value) -> Value {
    let on_entry = |value: Value| {
        let phi = value.as_inst().filter(|inst| unit.phis(header).contains(inst));
        phi.and_then(|phi| unit[phi].incoming_from(preheader)).unwrap_or(value)
    };
    match unit.definition(value) {
        Some(compare) if matches!(compare.op, Op::ICmp(_)) => {
            let first = Inst::new(
                compare.op.clone(),
                compare.ty,
                compare.operands.iter().copied().map(on_entry),
            );
            fold::by_operands(unit, &first).unwrap_or(value)
        }
        _ => on_entry(value),
    }
}
