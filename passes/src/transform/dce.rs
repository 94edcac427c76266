//! `dce`: removes each instruction that no effect depends on, cycles of phis included.

use cranelift_entity::EntitySet;

use crate::unit::Unit;

pub fn run(unit: &mut Unit) {
    let insts = unit.inst_list();
    let mut live = EntitySet::new();
    let mut pending = insts.clone();
    pending.retain(|&inst| !unit.effects(inst).only_computes());
    while let Some(inst) = pending.pop() {
        if live.insert(inst) {
            pending.extend(unit[inst].operands.iter().filter_map(|operand| operand.as_inst()));
        }
    }
    insts.into_iter().filter(|&inst| !live.contains(inst)).for_each(|inst| unit.remove(inst));
}
