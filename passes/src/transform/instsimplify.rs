//! `instsimplify`: replaces instructions with values that already exist.

use cranelift_entity::EntityRef;
use misfold_ir::{InstId, Value};

use super::dce;
use crate::fold;
use crate::unit::Unit;

pub fn run(unit: &mut Unit) {
    rewrite(unit, fold::simplify);
}

/// Replaces each instruction with what `rule` gives, and goes on to its users and to what is new.
pub fn rewrite(unit: &mut Unit, rule: fn(&mut Unit, InstId) -> Option<Value>) {
    let mut pending = unit.insts_in_dominance_order();
    pending.reverse();
    while let Some(inst) = pending.pop() {
        let first_new = unit.inst_capacity();
        if unit.is_placed(inst)
            && let Some(value) = rule(unit, inst)
        {
            pending.extend(unit.uses(inst.into()).map(|used| used.user));
            pending.extend((first_new..unit.inst_capacity()).rev().map(InstId::new));
            unit.replace(inst, value);
        }
    }
    dce::run(unit);
}
