//! `licm`: loop-invariant code motion.
//!
//! Each loop, innermost first, has instructions hoisted to its preheader, then sunk to its exits,
//! and then has memory promoted to registers. The graph does not change.

mod certainty;
mod hoist;
mod promote;
mod sink;

use misfold_ir::{InstId, Op};

use super::{lcssa, loop_simplify};
use crate::Fault;
use crate::analysis::alias::{self, Location};
use crate::analysis::loops::{self, Loop};
use crate::unit::Unit;

pub fn run(unit: &mut Unit) {
    loop_simplify::run(unit);
    lcssa::run(unit);
    for current in loops::innermost_first(unit) {
        let Some(preheader) = current.preheader(unit) else { continue };
        let owns_exits =
            current.exits(unit).into_iter().all(|exit| current.is_dedicated(unit, exit));
        hoist::run(unit, &current, preheader);
        if !owns_exits {
            continue;
        }
        sink::run(unit, &current);
        if promote::run(unit, &current, preheader) {
            hoist::run(unit, &current, preheader);
        }
    }
    lcssa::run(unit);
}

/// The loop's MemoryDefs.
fn writes_in(unit: &Unit, current: &Loop) -> Vec<InstId> {
    let mut insts = current.insts(unit);
    insts.retain(|&inst| unit.memory().is_def(inst));
    insts
}

/// Whether `inst` gives the same on the same operands, whatever of `writes` has run.
fn is_movable(unit: &Unit, inst: InstId, writes: &[InstId]) -> bool {
    let effects = unit.effects(inst);
    match unit[inst].op {
        _ if !effects.only_computes() => false,
        Op::Phi | Op::Alloca { .. } => false,
        Op::Load(_) => Location::of_access(unit, inst).is_some_and(|location| {
            !writes.iter().any(|&write| {
                alias::may_write(unit, write, &location) && !is_excused(unit, inst, write)
            })
        }),
        _ => !effects.reads() || writes.is_empty(),
    }
}

fn is_excused(unit: &Unit, load: InstId, write: InstId) -> bool {
    unit.has(Fault::PointersNeverAlias)
        && unit[write].access().is_some_and(|(pointer, _)| pointer != unit[load].operands[0])
}
