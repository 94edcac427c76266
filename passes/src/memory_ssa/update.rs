//! The updater: keeps MemorySSA in step with edits to the function.
//!
//! Every update that can leave a trivial phi ends in [`MemorySsa::remove_trivial_phis`].

use misfold_ir::{BlockId, Body, InstId};

use super::{Access, MemorySsa, Version, access_of};
use crate::Fault;
use crate::unit::{Point, Unit};

impl MemorySsa {
    /// Removes each of these blocks' phis that merges just one version, then each phi that this
    /// makes trivial, and so on.
    pub(super) fn remove_trivial_phis(&mut self, mut suspects: Vec<BlockId>) {
        while let Some(block) = suspects.pop() {
            let Some(incoming) = self.phis.get(&block) else { continue };
            if let Some(version) = self.only_version(block, incoming) {
                self.phis.remove(&block);
                suspects.extend(self.replace(Version::Phi(block), version));
            }
        }
    }

    /// Gives the blocks whose phis changed.
    fn replace(&mut self, old: Version, new: Version) -> Vec<BlockId> {
        let update = |version: &mut Version| {
            let found = *version == old;
            if found {
                *version = new;
            }
            found
        };
        let defining = self.accesses.values_mut().flatten().map(|access| &mut access.defining);
        for version in defining.chain(self.starts.values_mut()) {
            update(version);
        }
        let mut changed = Vec::new();
        for (&block, incoming) in &mut self.phis {
            changed.extend(
                incoming.iter_mut().filter_map(|(_, version)| update(version).then_some(block)),
            );
        }
        changed
    }

    /// Takes note of an instruction that has just been placed.
    pub fn insert_access(&mut self, unit: &Unit, inst: InstId) {
        let Some(access) = access_of(unit, inst, Version::default()) else { return };
        let point = unit.before(inst);
        self.accesses[inst] = Some(Access { defining: self.version_at(unit, point), ..access });
        let below = Point { index: point.index + 1, ..point };
        if access.writes && self.relink(unit, below, Version::Def(inst)) {
            self.refresh(unit, unit.successors(point.block));
        }
    }

    pub fn remove_access(&mut self, inst: InstId) {
        if let Some(Access { writes: true, defining }) = self.accesses[inst].take() {
            let changed = self.replace(Version::Def(inst), defining);
            self.remove_trivial_phis(changed);
        }
    }

    /// Makes `version` the one that holds from `point` on. Says whether it leaves the block.
    fn relink(&mut self, body: &Body, point: Point, version: Version) -> bool {
        body[point.block].insts()[point.index..].iter().all(|&inst| {
            let Some(access) = &mut self.accesses[inst] else { return true };
            access.defining = version;
            !access.writes
        })
    }

    /// Takes note that the edges into `blocks` are new, or bring new versions.
    pub fn refresh(&mut self, unit: &Unit, blocks: &[BlockId]) {
        let mut stale = blocks.to_vec();
        let mut suspects = Vec::new();
        while let Some(block) = stale.pop() {
            let incoming = self.incoming_versions(unit, block);
            let start = match incoming[..] {
                [(_, version)] if !self.phis.contains_key(&block) => version,
                _ => self.add_phi(block, incoming),
            };
            suspects.push(block);
            if std::mem::replace(&mut self.starts[block], start) != start
                && self.relink(unit, Point { block, index: 0 }, start)
            {
                stale.extend(unit.successors(block));
            }
        }
        self.remove_trivial_phis(suspects);
    }

    /// Takes note that `from` no longer leads to `to`.
    pub fn remove_edge(&mut self, from: BlockId, to: BlockId) {
        self.retain_incoming(to, |source| source != from);
    }

    /// Takes note that just one of the edges from `from` to `to` is left.
    pub fn remove_duplicate_edges(&mut self, from: BlockId, to: BlockId) {
        let mut has_one = self.faults.contains(Fault::DropsAllDuplicateEdges);
        self.retain_incoming(to, |source| source != from || !std::mem::replace(&mut has_one, true));
    }

    fn retain_incoming(&mut self, block: BlockId, mut keep: impl FnMut(BlockId) -> bool) {
        if let Some(incoming) = self.phis.get_mut(&block) {
            incoming.retain(|&(source, _)| keep(source));
            self.remove_trivial_phis(vec![block]);
        }
    }

    /// Takes note that these unreachable blocks are about to go.
    pub fn remove_blocks(&mut self, body: &Body, dead: &[BlockId]) {
        for &block in dead {
            self.phis.remove(&block);
            body[block].insts().iter().for_each(|&inst| self.accesses[inst] = None);
        }
        for &block in dead {
            body.successors(block).iter().for_each(|&next| self.remove_edge(block, next));
        }
    }

    /// Takes note that the edges from `sources` to `block` now go through `new`.
    pub fn split_predecessors(&mut self, block: BlockId, sources: &[BlockId], new: BlockId) {
        self.move_incoming(block, sources, new);
        self.remove_trivial_phis(vec![block, new]);
    }

    /// Takes note that the back edges of a loop now go through `new`.
    pub fn insert_backedge_block(&mut self, header: BlockId, latches: &[BlockId], new: BlockId) {
        self.move_incoming(header, latches, new);
        let suspect = if self.faults.contains(Fault::CleansWrongPhi) { header } else { new };
        self.remove_trivial_phis(vec![suspect]);
    }

    /// Moves what `sources` bring to the phi of `block` into a phi in `new`.
    fn move_incoming(&mut self, block: BlockId, sources: &[BlockId], new: BlockId) {
        self.starts[new] = self.starts[block];
        if let Some(incoming) = self.phis.get_mut(&block) {
            let moved = incoming.extract_if(.., |(from, _)| sources.contains(from)).collect();
            incoming.push((new, Version::Phi(new)));
            self.starts[new] = self.add_phi(new, moved);
        }
    }

    pub fn rename_incoming(&mut self, block: BlockId, old: BlockId, new: BlockId) {
        let incoming = self.phis.get_mut(&block).into_iter().flatten();
        incoming.filter(|(from, _)| *from == old).for_each(|(from, _)| *from = new);
    }
}
