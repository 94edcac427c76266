//! `newgvn`: optimistic value numbering, with the facts of PredicateInfo.
//!
//! The values are first sorted into congruence classes, without any change to the function. Each is
//! then replaced by a constant, an argument or a member of its class that dominates it.

mod classes;

use misfold_ir::{InstId, Value};
use rustc_hash::FxHashMap;

use self::classes::Classes;
use super::dce;
use crate::predicate_info::PredicateInfo;
use crate::unit::Unit;

pub fn run(unit: &mut Unit) {
    let info = PredicateInfo::insert_copies(unit);
    if let Some(classes) = Classes::find(unit, &info) {
        eliminate(unit, &info, &classes);
    }
    info.remove_copies(unit);
    dce::run(unit);
}

fn eliminate(unit: &mut Unit, info: &PredicateInfo, classes: &Classes) {
    let insts = unit.insts_in_dominance_order();
    weaken_members(unit, &insts, classes);
    let mut kept = FxHashMap::<Value, Vec<InstId>>::default();
    for inst in insts {
        let Some(leader) = classes.leader(inst.into()) else { continue };
        let members = kept.entry(leader).or_default();
        let dominates = |&&member: &&InstId| {
            unit.home(member) == unit.home(inst)
                || unit.is_defined_above(member.into(), unit.home(inst))
        };
        match (leader, members.iter().find(dominates)) {
            (Value::Const(_) | Value::Arg(_), _) => unit.replace(inst, leader),
            (Value::Inst(_), Some(&member)) => unit.replace(inst, member.into()),
            // A copy stands where its fact does not yet hold, so it can replace nothing.
            (Value::Inst(_), None) => {
                if info.predicate(inst).is_none() {
                    members.push(inst);
                }
            }
        }
    }
}

/// Makes the members of each class equally poisonous. One may stand in for another that it does
/// not replace, as the operand of a phi that does.
fn weaken_members(unit: &mut Unit, insts: &[InstId], classes: &Classes) {
    let members: Vec<_> = insts
        .iter()
        .filter_map(|&inst| Some((inst, classes.leader(inst.into())?.as_inst()?)))
        .collect();
    for &(member, leader) in members.iter().filter(|&&(member, _)| !classes.is_derived(member)) {
        unit.weaken_to(leader, member);
    }
    for (member, leader) in members {
        if classes.is_derived(member) {
            unit.retain_flags(member, misfold_ir::Flags::empty());
            unit.retain_attachments(member, |_| false);
        } else {
            unit.weaken_to(member, leader);
        }
    }
}
