//! Congruence classes, by Simpson's iteration over the reverse postorder.
//!
//! At first no edge is taken and no value is known. Each round numbers every reached instruction
//! with a fresh table, so what comes round a back edge is believed until a later round refutes it.
//! Only the fixed point is true.

use cranelift_entity::{EntitySet, SecondaryMap};
use misfold_ir::{BlockId, Constant, Inst, InstId, Op, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::fold;
use crate::memory_ssa::{self, Version};
use crate::predicate_info::PredicateInfo;
use crate::transform::expression::{self, Expression};
use crate::transform::simplifycfg::taken_successor;
use crate::unit::Unit;

/// Folding is not monotonic, so the rounds need not settle.
const ROUND_LIMIT: usize = 50;

#[derive(Default)]
pub struct Classes {
    /// A class is named by its constant, its argument or its first instruction.
    leaders: SecondaryMap<InstId, Option<Value>>,
    /// The instructions whose class follows from a rule, and not from what they compute.
    derived: EntitySet<InstId>,
    /// The version that a MemoryPhi has been found to be, where its other edges are not taken.
    memory_phis: FxHashMap<BlockId, Version>,
    taken: FxHashSet<(BlockId, BlockId)>,
    table: FxHashMap<Expression, Value>,
    /// What the walker has said of each load.
    clobbers: FxHashMap<InstId, Version>,
}

/// How an instruction finds its class.
enum Numbering {
    Unique,
    Computes(Expression),
    Equals(Value),
}

impl Classes {
    pub fn find(unit: &mut Unit, info: &PredicateInfo) -> Option<Classes> {
        let mut classes = Classes::default();
        let blocks = unit.cfg().reverse_postorder().to_vec();
        for _ in 0..ROUND_LIMIT {
            classes.table.clear();
            classes.derived.clear();
            let changes = blocks.iter().filter(|&&block| classes.visit(unit, info, block)).count();
            if changes == 0 {
                return Some(classes);
            }
        }
        None
    }

    /// `None` for an instruction that never runs.
    pub fn leader(&self, value: Value) -> Option<Value> {
        value.as_inst().map_or(Some(value), |inst| self.leaders[inst])
    }

    pub fn is_derived(&self, inst: InstId) -> bool {
        self.derived.contains(inst)
    }

    fn number(&self, value: Value) -> Value {
        self.leader(value).unwrap_or(value)
    }

    fn is_taken(&self, from: BlockId, to: BlockId) -> bool {
        self.taken.contains(&(from, to))
    }

    /// Says whether anything changed.
    fn visit(&mut self, unit: &mut Unit, info: &PredicateInfo, block: BlockId) -> bool {
        let sources = unit.cfg().predecessors(block);
        if block != unit.entry() && !sources.iter().any(|&from| self.is_taken(from, block)) {
            return false;
        }
        let mut changed = self.visit_memory_phi(unit, block);
        // Phis act at once, so none may see what another has just become.
        let phis = unit.phis(block).to_vec();
        let numberings: Vec<_> = phis.iter().map(|&phi| self.number_phi(unit, phi)).collect();
        for (&phi, numbering) in phis.iter().zip(numberings) {
            changed |= self.assign(phi, numbering);
        }
        for index in phis.len()..unit[block].insts().len() {
            let inst = unit[block].insts()[index];
            let numbering = self.number_inst(unit, info, inst);
            changed |= self.assign(inst, numbering);
        }
        changed | self.take_edges(unit, block)
    }

    fn assign(&mut self, inst: InstId, numbering: Numbering) -> bool {
        let leader = match numbering {
            Numbering::Unique => inst.into(),
            Numbering::Computes(expression) => *self.table.entry(expression).or_insert(inst.into()),
            Numbering::Equals(value) => {
                self.derived.insert(inst);
                value
            }
        };
        self.leaders[inst].replace(leader) != Some(leader)
    }

    fn take_edges(&mut self, unit: &Unit, block: BlockId) -> bool {
        let terminator = &unit[unit.last(block)];
        let selector = terminator.operands.first().map(|&selector| self.number(selector));
        let only = selector.and_then(|selector| taken_successor(unit, terminator, selector));
        let possible = terminator.blocks.iter().filter(|&&to| only.is_none_or(|only| only == to));
        possible.filter(|&&to| self.taken.insert((block, to))).count() > 0
    }

    fn visit_memory_phi(&mut self, unit: &Unit, block: BlockId) -> bool {
        let own = Version::Phi(block);
        let taken =
            unit.memory().phi(block).iter().filter(|&&(from, _)| self.is_taken(from, block));
        let versions = taken.map(|&(_, version)| self.version_number(version));
        let version = only_other(versions, own).unwrap_or(own);
        self.memory_phis.insert(block, version) != Some(version)
    }

    fn version_number(&self, version: Version) -> Version {
        let Version::Phi(block) = version else { return version };
        self.memory_phis.get(&block).copied().unwrap_or(version)
    }

    fn number_phi(&self, unit: &Unit, phi: InstId) -> Numbering {
        let block = unit.home(phi);
        let taken = || {
            let incoming = unit[phi].incoming().filter(|&(_, from)| self.is_taken(from, block));
            incoming.map(|(value, from)| (self.number(value), from))
        };
        match only_other(taken().map(|(value, _)| value), phi.into()) {
            Some(value) => Numbering::Equals(value),
            None => Numbering::Computes(Expression::phi(block, taken())),
        }
    }

    fn number_inst(&mut self, unit: &mut Unit, info: &PredicateInfo, id: InstId) -> Numbering {
        if info.predicate(id).is_some() {
            let own = self.number(unit[id].operands[0]);
            let other = info.equivalent(unit, id).map_or(own, |other| self.number(other));
            return Numbering::Equals(own.min(other));
        }
        if !expression::is_repeatable(unit, id) {
            return Numbering::Unique;
        }
        if let Some(outcome) = info.outcome(unit, &unit[id]) {
            return Numbering::Equals(unit.constant(Constant::bool(outcome)));
        }
        let operands = unit[id].operands.iter().map(|&operand| self.number(operand));
        let inst = Inst::new(unit[id].op.clone(), unit[id].ty, operands);
        if let Op::Load(_) = inst.op {
            return self.number_load(unit, id, inst.operands[0]);
        }
        let memory = unit.memory().access(id).map(|access| self.version_number(access.defining));
        match fold::by_operands(unit, &inst) {
            Some(value) => Numbering::Equals(value),
            None => Numbering::Computes(Expression::operation(&inst, memory)),
        }
    }

    fn number_load(&mut self, unit: &Unit, load: InstId, pointer: Value) -> Numbering {
        let clobber =
            *self.clobbers.entry(load).or_insert_with(|| memory_ssa::source_of(unit, load));
        let version = self.version_number(clobber);
        if let Version::Def(write) = version
            && let (Op::Store(access), &[value, target]) =
                (&unit[write].op, &unit[write].operands[..])
            && access.is_plain()
            && self.number(target) == pointer
            && unit.type_of(value) == unit[load].ty
        {
            return Numbering::Equals(self.number(value));
        }
        Numbering::Computes(Expression::Load(unit[load].ty, pointer, version))
    }
}

/// The one item that is not `own`, however often it comes.
fn only_other<T: Copy + PartialEq>(items: impl Iterator<Item = T>, own: T) -> Option<T> {
    let mut others = items.filter(|&item| item != own);
    others.next().filter(|&first| others.all(|other| other == first))
}
