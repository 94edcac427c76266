//! `loop-simplify`: gives each loop a preheader, exits that only it leads to, and one back edge.
//!
//! An edge into a landing pad cannot be split, so a loop may fall short of this form.

use misfold_ir::BlockId;

use crate::analysis::loops::{self, Loop};
use crate::unit::Unit;

pub fn run(unit: &mut Unit) {
    for Loop { header, .. } in loops::innermost_first(unit) {
        // Found afresh, with the blocks that its inner loops have gained.
        let current = Loop::headed_by(unit, header).expect("splitting edges keeps every loop");
        simplify(unit, &current);
    }
}

fn simplify(unit: &mut Unit, current: &Loop) {
    for exit in current.exits(unit) {
        if !current.is_dedicated(unit, exit) && !is_pad(unit, exit) {
            let mut sources = unit.distinct_predecessors(exit);
            sources.retain(|&source| current.contains(source));
            unit.split_predecessors(exit, &sources, "loopexit");
        }
    }
    if is_pad(unit, current.header) {
        return;
    }
    if current.preheader(unit).is_none() {
        unit.split_predecessors(current.header, &current.entries(unit), "preheader");
    }
    // One edge comes from the preheader, and the others are back edges.
    if unit.cfg().predecessors(current.header).len() > 2 {
        unit.insert_backedge_block(current.header, &current.latches);
    }
}

pub fn is_pad(unit: &Unit, block: BlockId) -> bool {
    unit.first_insertion_index(block) > unit.phis(block).len()
}
