//! `gvn`: global value numbering, and the elimination of redundant loads.
//!
//! Instructions are visited in dominance order and replaced at once, so equal values are the same
//! operand by the time that their users are reached.

mod available;
mod edges;
mod select;

use misfold_ir::{Constant, InstId, Op, Value};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::dce;
use super::expression::{self, Expression};
use crate::predicate_info::PredicateInfo;
use crate::unit::Unit;
use crate::{Fault, fold};

/// A change around a back edge shows only in the next round.
const ROUND_LIMIT: usize = 6;

pub fn run(unit: &mut Unit) {
    for _ in 0..ROUND_LIMIT {
        if !(propagate_facts(unit) | number_values(unit) | merge_loads(unit)) {
            break;
        }
    }
    dce::run(unit);
}

/// Uses what branches, switches and assumes prove. Says whether that changed anything.
fn propagate_facts(unit: &mut Unit) -> bool {
    let info = PredicateInfo::insert_copies(unit);
    let outcome = |inst| Some((inst, info.outcome(unit, &unit[inst])?));
    let settled: Vec<_> = unit.insts().filter_map(outcome).collect();
    // All is decided before anything is replaced, since facts are stated in terms of copies.
    let equivalents: Vec<_> = info
        .copies()
        .iter()
        .filter_map(|&copy| {
            let other = info.original(info.equivalent(unit, copy)?);
            (other < info.original(copy.into())).then_some((copy, other))
        })
        .collect();
    let changed = !settled.is_empty() || !equivalents.is_empty();
    for (copy, value) in equivalents {
        unit.replace(copy, value);
    }
    info.remove_copies(unit);
    for (compare, outcome) in settled {
        let value = unit.constant(Constant::bool(outcome));
        unit.replace(compare, value);
    }
    changed
}

/// Says whether it changed anything.
fn number_values(unit: &mut Unit) -> bool {
    let mut table = Table::default();
    let mut changed = false;
    for inst in unit.insts_in_dominance_order() {
        let simpler = match unit[inst].op {
            _ if !expression::is_repeatable(unit, inst) => None,
            Op::Load(_) => available::for_load(unit, inst),
            _ => fold::simplify(unit, inst).or_else(|| table.leader(unit, inst)),
        };
        changed |= simpler.inspect(|&value| unit.replace(inst, value)).is_some();
    }
    changed
}

/// Says whether it changed anything.
fn merge_loads(unit: &mut Unit) -> bool {
    let mut loads = unit.insts_in_dominance_order();
    loads.retain(|&inst| matches!(unit[inst].op, Op::Load(access) if access.is_plain()));
    // The last goes first: a load that has become a phi is no longer there for others to find.
    loads.into_iter().rev().filter(|&load| edges::eliminate_load(unit, load)).count() > 0
}

/// The instructions seen so far that compute each expression.
#[derive(Default)]
struct Table(FxHashMap<Expression, SmallVec<[InstId; 2]>>);

impl Table {
    /// An earlier instruction, made ready to stand in for `inst`. If there is none, `inst` is noted.
    fn leader(&mut self, unit: &mut Unit, inst: InstId) -> Option<Value> {
        let block = unit.home(inst);
        let expression = match unit[inst].op {
            Op::Phi => Expression::phi(block, unit[inst].incoming()),
            _ => Expression::operation(
                &unit[inst],
                unit.memory().access(inst).map(|access| access.defining),
            ),
        };
        let candidates = self.0.entry(expression).or_default();
        let dominates = |&&other: &&InstId| {
            unit.dominators().dominates(unit.home(other), block)
                || unit.has(Fault::IgnoresDominance)
        };
        let Some(&leader) = candidates.iter().find(dominates) else {
            candidates.push(inst);
            return None;
        };
        unit.weaken_to(leader, inst);
        Some(leader.into())
    }
}
