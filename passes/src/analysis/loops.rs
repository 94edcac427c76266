//! Natural loops. A cycle with more than one way in is no loop here.

use misfold_ir::{BlockId, InstId, Value};
use rustc_hash::FxHashSet;

use crate::unit::Unit;

#[derive(Clone, Debug)]
pub struct Loop {
    pub header: BlockId,
    /// The blocks with a back edge.
    pub latches: Vec<BlockId>,
    /// In reverse postorder, those of inner loops included.
    pub blocks: Vec<BlockId>,
    members: FxHashSet<BlockId>,
}

/// All the loops, each before any that contains it.
pub fn innermost_first(unit: &Unit) -> Vec<Loop> {
    let blocks = unit.cfg().reverse_postorder().iter().rev();
    blocks.filter_map(|&block| Loop::headed_by(unit, block)).collect()
}

impl Loop {
    pub fn headed_by(unit: &Unit, header: BlockId) -> Option<Loop> {
        let mut latches = unit.distinct_predecessors(header);
        latches.retain(|&from| unit.dominators().dominates(header, from));
        if latches.is_empty() {
            return None;
        }
        let mut members = FxHashSet::from_iter([header]);
        let mut pending = latches.clone();
        while let Some(block) = pending.pop() {
            if members.insert(block) {
                pending.extend(unit.cfg().predecessors(block));
            }
        }
        let mut blocks: Vec<_> = members.iter().copied().collect();
        blocks.sort_by_key(|&block| unit.cfg().rank(block));
        Some(Loop { header, latches, blocks, members })
    }

    pub fn contains(&self, block: BlockId) -> bool {
        self.members.contains(&block)
    }

    pub fn is_invariant(&self, unit: &Unit, value: Value) -> bool {
        value.as_inst().is_none_or(|inst| !self.contains(unit.home(inst)))
    }

    /// Each instruction after all that dominate it.
    pub fn insts(&self, unit: &Unit) -> Vec<InstId> {
        self.blocks.iter().flat_map(|&block| unit[block].insts()).copied().collect()
    }

    /// The blocks outside that lead to the header.
    pub fn entries(&self, unit: &Unit) -> Vec<BlockId> {
        let mut entries = unit.distinct_predecessors(self.header);
        entries.retain(|&from| !self.contains(from));
        entries
    }

    /// The only entry, if it leads nowhere else.
    pub fn preheader(&self, unit: &Unit) -> Option<BlockId> {
        let [entry] = self.entries(unit)[..] else { return None };
        (unit.successors(entry).len() == 1).then_some(entry)
    }

    /// The blocks outside that the loop leads to, each once.
    pub fn exits(&self, unit: &Unit) -> Vec<BlockId> {
        let successors = self.blocks.iter().flat_map(|&block| unit.successors(block));
        let mut exits: Vec<_> = successors.copied().filter(|&next| !self.contains(next)).collect();
        exits.sort_by_key(|&exit| unit.cfg().rank(exit));
        exits.dedup();
        exits
    }

    /// Whether nothing but the loop leads to `exit`.
    pub fn is_dedicated(&self, unit: &Unit, exit: BlockId) -> bool {
        unit.cfg().predecessors(exit).iter().all(|&from| self.contains(from))
    }
}
