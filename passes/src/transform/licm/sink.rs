//! Moves an instruction whose result only leaves the loop to the exits, to be run once.

use misfold_ir::{Inst, InstId, Op};

use super::{is_movable, writes_in};
use crate::analysis::loops::Loop;
use crate::transform::lcssa;
use crate::unit::Unit;

pub fn run(unit: &mut Unit, current: &Loop) {
    let writes = writes_in(unit, current);
    // Users go first, so that a whole chain can follow them out.
    for inst in current.insts(unit).into_iter().rev() {
        if let Some(phis) = exit_phis(unit, current, inst)
            && is_movable(unit, inst, &writes)
        {
            sink(unit, current, inst, phis);
        }
    }
}

/// The users of `inst`, if all are phis that only carry it out of the loop.
fn exit_phis(unit: &Unit, current: &Loop, inst: InstId) -> Option<Vec<InstId>> {
    let mut users: Vec<_> = unit.uses(inst.into()).map(|used| used.user).collect();
    users.dedup();
    let carries_out = |&user: &InstId| {
        unit[user].op == Op::Phi
            && !current.contains(unit.home(user))
            && unit[user]
                .incoming()
                .all(|(value, from)| value == inst.into() && current.contains(from))
    };
    users.iter().all(carries_out).then_some(users)
}

fn sink(unit: &mut Unit, current: &Loop, inst: InstId, mut phis: Vec<InstId>) {
    // One copy serves an exit, since two of a `freeze` could differ.
    phis.sort_by_key(|&phi| unit.home(phi));
    let exits: Vec<_> =
        phis.chunk_by(|&left, &right| unit.home(left) == unit.home(right)).collect();
    for phis in exits {
        let copy = Inst { debug: Vec::new(), ..unit[inst].clone() };
        let copy = unit.insert(unit.top_of(unit.home(phis[0])), copy);
        phis.iter().for_each(|&phi| unit.replace(phi, copy.into()));
    }
    unit.remove(inst);
    for operand in unit[inst].operands.clone() {
        if let Some(operand) = operand.as_inst().filter(|_| !current.is_invariant(unit, operand)) {
            lcssa::close(unit, current, operand);
        }
    }
}
