//! Puts a variable that is assigned in several blocks into SSA form.
//!
//! A query walks up the graph and gives every join on its way a phi. [`SsaBuilder::finish`] then
//! removes those that merge nothing, so the answers must be in use by then.

use misfold_ir::{BlockId, Constant, Inst, InstId, Name, Type, Value};
use rustc_hash::FxHashMap;

use super::Unit;
use crate::fold::only_incoming;

pub struct SsaBuilder {
    ty: Type,
    name: Name,
    at_end: FxHashMap<BlockId, Value>,
    at_start: FxHashMap<BlockId, Value>,
    phis: Vec<InstId>,
    /// How many of the phis have their operands.
    filled: usize,
}

impl SsaBuilder {
    pub fn new(ty: Type, name: Name) -> SsaBuilder {
        let (at_end, at_start) = Default::default();
        SsaBuilder { ty, name, at_end, at_start, phis: Vec::new(), filled: 0 }
    }

    /// Says what the variable holds at the end of `block`. All of these come before any query.
    pub fn assign(&mut self, block: BlockId, value: Value) {
        self.at_end.insert(block, value);
    }

    pub fn value_at_end(&mut self, unit: &mut Unit, block: BlockId) -> Value {
        self.at_end.get(&block).copied().unwrap_or_else(|| self.value_at_start(unit, block))
    }

    pub fn value_at_start(&mut self, unit: &mut Unit, block: BlockId) -> Value {
        let value = self.walk_up(unit, block);
        while let Some(&phi) = self.phis.get(self.filled) {
            self.filled += 1;
            for from in unit.cfg().predecessors(unit.home(phi)).to_vec() {
                let assigned = self.at_end.get(&from).copied();
                let incoming = assigned.unwrap_or_else(|| self.walk_up(unit, from));
                unit.add_incoming(phi, incoming, from);
            }
        }
        value
    }

    /// Follows single predecessors to an assignment, or to a join, which gets an empty phi.
    fn walk_up(&mut self, unit: &mut Unit, mut block: BlockId) -> Value {
        loop {
            if let Some(&known) = self.at_start.get(&block) {
                return known;
            }
            match *unit.cfg().predecessors(block) {
                [] => return unit.constant(Constant::Poison(self.ty)),
                [from] => match self.at_end.get(&from) {
                    Some(&assigned) => return assigned,
                    None => block = from,
                },
                _ => {
                    let phi =
                        unit.insert_phi(block, Inst::phi(self.ty, []).named(self.name.clone()));
                    self.at_start.insert(block, phi.into());
                    self.phis.push(phi);
                }
            }
        }
    }

    /// Replaces an instruction that may be among the assigned values.
    pub fn replace(&mut self, unit: &mut Unit, inst: InstId, value: Value) {
        let assigned = self.at_end.values_mut().filter(|assigned| **assigned == inst.into());
        assigned.for_each(|assigned| *assigned = value);
        unit.replace(inst, value);
    }

    /// Gives the new phis that remain.
    pub fn finish(mut self, unit: &mut Unit) -> Vec<InstId> {
        loop {
            let count = self.phis.len();
            self.phis.retain(|&phi| {
                only_incoming(unit, phi).inspect(|&value| unit.replace(phi, value)).is_none()
            });
            if self.phis.len() == count {
                return self.phis;
            }
        }
    }
}
