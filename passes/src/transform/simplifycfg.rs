//! `simplifycfg`: removes edges that are never taken, and blocks and branches that do no work.

use misfold_ir::{BlockId, Inst, InstId, Op, Value};

use crate::analysis::speculation;
use crate::fold;
use crate::unit::Unit;

/// How many instructions one arm of a branch may have, to be run whichever way it goes.
const SPECULATION_LIMIT: usize = 2;

/// Each step says whether it changed anything.
const STEPS: &[fn(&mut Unit, BlockId) -> bool] =
    &[remove_trivial_phis, fold_terminator, merge_successor, bypass_if_empty, flatten_branch];

pub fn run(unit: &mut Unit) {
    let mut changed = true;
    while std::mem::take(&mut changed) {
        for block in unit.order.clone() {
            while unit.terminator(block).is_some() && STEPS.iter().any(|step| step(unit, block)) {
                changed = true;
            }
        }
    }
}

fn remove_trivial_phis(unit: &mut Unit, block: BlockId) -> bool {
    let count = unit.phis(block).len();
    for phi in unit.phis(block).to_vec() {
        if let Some(value) = fold::only_incoming(unit, phi) {
            unit.replace(phi, value);
        }
    }
    unit.phis(block).len() < count
}

/// The one successor that a branch or a switch on `selector` goes to, if that is known.
pub fn taken_successor(unit: &Unit, terminator: &Inst, selector: Value) -> Option<BlockId> {
    let is_zero = unit.as_int(selector)?.is_zero();
    match terminator.op {
        Op::Br => Some(terminator.blocks[usize::from(is_zero)]),
        Op::Switch => {
            let case = terminator.incoming().skip(1).find(|&(value, _)| value == selector);
            Some(case.map_or(terminator.blocks[0], |(_, target)| target))
        }
        _ => None,
    }
}

fn fold_terminator(unit: &mut Unit, block: BlockId) -> bool {
    let old = &unit[unit.last(block)];
    let (Op::Br | Op::Switch, Some(&selector)) = (&old.op, old.operands.first()) else {
        return false;
    };
    let (default, others) = (old.blocks[0], &old.blocks[1..]);
    let only_target = others.iter().all(|&other| other == default).then_some(default);
    let new = match taken_successor(unit, old, selector).or(only_target) {
        Some(target) => Inst::jump(target),
        None if others.contains(&default) => {
            let cases = old.incoming().skip(1).filter(|&(_, target)| target != default);
            let (operands, blocks): (Vec<_>, Vec<_>) =
                [(selector, default)].into_iter().chain(cases).unzip();
            Inst::new(Op::Switch, old.ty, operands).with_blocks(blocks)
        }
        None => return false,
    };
    unit.narrow_terminator(block, new);
    true
}

/// Where a block goes, if it ends in an unconditional branch to another.
fn jump_target(unit: &Unit, block: BlockId) -> Option<BlockId> {
    let terminator = &unit[unit.last(block)];
    let (Op::Br, &[target]) = (&terminator.op, &terminator.blocks[..]) else { return None };
    (target != block).then_some(target)
}

fn merge_successor(unit: &mut Unit, block: BlockId) -> bool {
    let Some(next) =
        jump_target(unit, block).filter(|&next| unit.cfg().predecessors(next) == [block])
    else {
        return false;
    };
    remove_trivial_phis(unit, next);
    unit.merge_into(block, next);
    true
}

fn bypass_if_empty(unit: &mut Unit, block: BlockId) -> bool {
    let is_empty = unit[block].insts().len() == 1 && block != unit.entry();
    let Some(target) = jump_target(unit, block).filter(|_| is_empty) else { return false };
    // A phi has one value for a predecessor, however many edges come from it.
    let agrees = |phi: &Inst, source| {
        phi.incoming_from(source).is_none_or(|direct| Some(direct) == phi.incoming_from(block))
    };
    let sources = unit.cfg().predecessors(block);
    if !unit
        .phis(target)
        .iter()
        .all(|&phi| sources.iter().all(|&source| agrees(&unit[phi], source)))
    {
        return false;
    }
    unit.bypass(block, target);
    true
}

/// Turns a triangle or a diamond with cheap arms into selects.
fn flatten_branch(unit: &mut Unit, block: BlockId) -> bool {
    let branch = unit.last(block);
    let (Op::Br, &[then, otherwise]) = (&unit[branch].op, &unit[branch].blocks[..]) else {
        return false;
    };
    let (join, ends) = match [then, otherwise].map(|arm| cheap_arm_target(unit, arm)) {
        [Some(left), Some(right)] if left == right => (left, [then, otherwise]),
        [Some(next), _] if next == otherwise => (next, [then, block]),
        [_, Some(next)] if next == then => (next, [block, otherwise]),
        _ => return false,
    };
    for arm in ends.into_iter().filter(|&end| end != block) {
        for inst in work_of(unit, arm).to_vec() {
            speculation::prepare(unit, inst);
            unit.hoist(inst, block);
        }
    }
    for phi in unit.phis(join).to_vec() {
        select_for_phi(unit, branch, phi, ends);
    }
    unit.narrow_terminator(block, Inst::jump(then));
    true
}

fn work_of<'u>(unit: &'u Unit, block: BlockId) -> &'u [InstId] {
    unit[block].insts().split_last().map_or(&[], |(_, work)| work)
}

/// Where an arm goes on to, if all that it does could as well be done before the branch.
fn cheap_arm_target(unit: &Unit, arm: BlockId) -> Option<BlockId> {
    let work = work_of(unit, arm);
    let is_cheap = unit.cfg().predecessors(arm).len() == 1
        && work.len() <= SPECULATION_LIMIT
        && work.iter().all(|&inst| speculation::is_safe(unit, inst));
    jump_target(unit, arm).filter(|_| is_cheap)
}

/// Makes the first of `ends` bring a phi the value that either did.
fn select_for_phi(unit: &mut Unit, branch: InstId, phi: InstId, ends: [BlockId; 2]) {
    let uses = ends.map(|end| unit.use_from(phi, end));
    let [then, otherwise] = uses.map(|used| unit[phi].operands[used.index]);
    let select = Inst::new(Op::Select, unit[phi].ty, [unit[branch].operands[0], then, otherwise]);
    let value = fold::emit(unit, branch, select.named(unit[phi].name.clone()));
    unit.set_operand(uses[0], value);
}
