//! `lcssa`: makes every value that leaves a loop pass through a phi in an exit block.

use misfold_ir::{Inst, InstId, Intrinsic, Name};

use crate::analysis::loops::{self, Loop};
use crate::unit::{SsaBuilder, Unit, Use};

pub fn run(unit: &mut Unit) {
    let loops = loops::innermost_first(unit);
    let mut pending = unit.inst_list();
    pending.reverse();
    while let Some(inst) = pending.pop() {
        let home = unit.block_of(inst);
        if let Some(innermost) =
            loops.iter().find(|other| home.is_some_and(|home| other.contains(home)))
        {
            // The new phis may be in other loops, which they must leave in turn.
            pending.extend(close(unit, innermost, inst));
        }
    }
}

/// Rewrites the uses of `inst` outside its loop, and gives the phis that this took.
pub fn close(unit: &mut Unit, current: &Loop, inst: InstId) -> Vec<InstId> {
    if outside_uses(unit, current, inst).is_empty() {
        return Vec::new();
    }
    let (ty, name) = (unit[inst].ty, &unit[inst].name);
    let name = if name.is_empty() { Name::default() } else { format!("{name}.lcssa").into() };
    let mut builder = SsaBuilder::new(ty, name.clone());
    let mut phis = Vec::new();
    for exit in current.exits(unit) {
        if unit.is_defined_above(inst.into(), exit) {
            let incoming = unit.cfg().predecessors(exit).iter().map(|&from| (inst.into(), from));
            let phi = unit.insert_phi(exit, Inst::phi(ty, incoming).named(name.clone()));
            builder.assign(exit, phi.into());
            phis.push(phi);
        }
    }
    // An exit's phi is at its top, so the value at the end of a block holds throughout it.
    for used in outside_uses(unit, current, inst) {
        let value = builder.value_at_end(unit, unit.block_of_use(used));
        unit.set_operand(used, value);
    }
    let mut kept = builder.finish(unit);
    for phi in phis {
        if unit.is_unused(phi) { unit.remove(phi) } else { kept.push(phi) }
    }
    kept
}

/// A lifetime marker is left out, since it must name the `alloca` itself.
fn outside_uses(unit: &Unit, current: &Loop, inst: InstId) -> Vec<Use> {
    let is_marker =
        |user: InstId| unit.effects(user).intrinsic.is_some_and(Intrinsic::is_lifetime_marker);
    let uses = unit.uses(inst.into());
    uses.filter(|&used| !current.contains(unit.block_of_use(used)) && !is_marker(used.user))
        .collect()
}
