//! Moves invariant instructions to the preheader.

use misfold_ir::BlockId;

use super::certainty::FirstTrip;
use super::{is_movable, writes_in};
use crate::analysis::loops::Loop;
use crate::analysis::speculation;
use crate::unit::Unit;

pub fn run(unit: &mut Unit, current: &Loop, preheader: BlockId) {
    let first_trip = FirstTrip::new(unit, current, preheader);
    let writes = writes_in(unit, current);
    for &block in &current.blocks {
        if is_seldom_reached(unit, current, block) {
            continue;
        }
        for inst in unit[block].insts().to_vec() {
            let is_invariant =
                unit[inst].operands.iter().all(|&operand| current.is_invariant(unit, operand));
            if !is_invariant || !is_movable(unit, inst, &writes) {
                continue;
            }
            if first_trip.surely_runs(unit, inst) {
                unit.hoist(inst, preheader);
            } else if speculation::is_safe(unit, inst) {
                speculation::prepare(unit, inst);
                unit.hoist(inst, preheader);
            }
        }
    }
}

/// A guess, for want of a profile, from how many paths lead away from `block` on the way to it.
fn is_seldom_reached(unit: &Unit, current: &Loop, block: BlockId) -> bool {
    let has_profile =
        unit.global().attachments.iter().any(|attachment| attachment.kind() == "prof");
    let above =
        unit.dominators().ancestors(block).skip(1).take_while(|&above| current.contains(above));
    let divergence: usize = above.map(|above| unit.successors(above).len() - 1).sum();
    !has_profile && divergence > unit.options.licm_divergence_threshold as usize
}
