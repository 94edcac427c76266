//! Edits to the control-flow graph. Each keeps the phis and MemorySSA in step.

use misfold_ir::{Attachment, BlockId, Inst, Name, Op};

use super::Unit;

impl Unit<'_> {
    fn forget_graph(&mut self) {
        self.cfg.take();
        self.dominators.take();
    }

    /// Each predecessor once.
    pub fn distinct_predecessors(&self, block: BlockId) -> Vec<BlockId> {
        let mut predecessors = self.cfg().predecessors(block).to_vec();
        predecessors.dedup();
        predecessors
    }

    /// The name of `block` with a suffix, or none if it has none.
    pub fn name_after(&self, block: BlockId, suffix: &str) -> Name {
        let name = &self[block].name;
        if name.is_empty() { Name::default() } else { format!("{name}.{suffix}").into() }
    }

    pub fn remove_unreachable_blocks(&mut self) -> bool {
        let blocks = self.order.iter().copied();
        let dead: Vec<_> = blocks.filter(|&block| !self.cfg().is_reachable(block)).collect();
        if !dead.is_empty() {
            self.memory.remove_blocks(&self.body, &dead);
            self.body.remove_unreachable_blocks();
            self.forget_graph();
        }
        !dead.is_empty()
    }

    /// Replaces a terminator with one that keeps, of the edges to each successor, all, one or none.
    /// Blocks that this cuts off are removed.
    pub fn narrow_terminator(&mut self, block: BlockId, mut terminator: Inst) {
        let edges = |edges: &[BlockId], to| edges.iter().filter(|&&other| other == to).count();
        let old = self.last(block);
        let successors = self.body.successors(block);
        for &to in successors {
            match edges(&terminator.blocks, to) {
                0 => self.memory.remove_edge(block, to),
                kept if kept < edges(successors, to) => {
                    self.memory.remove_duplicate_edges(block, to)
                }
                _ => {}
            }
        }
        terminator.debug = std::mem::take(&mut self.body[old].debug);
        terminator.attachments = self[old].attachments.clone();
        terminator.attachments.retain(|attachment| attachment.kind() == "dbg");
        self.body.narrow_terminator(block, terminator);
        self.record(self.last(block));
        self.forget_graph();
        self.remove_unreachable_blocks();
    }

    /// Leads the edges from `sources` to `block` through a new block. `block` is no landing pad.
    pub fn split_predecessors(
        &mut self,
        block: BlockId,
        sources: &[BlockId],
        suffix: &str,
    ) -> BlockId {
        let new = self.interpose(block, sources, suffix);
        self.memory.split_predecessors(block, sources, new);
        new
    }

    /// Leads all of a loop's back edges through one new block.
    pub fn insert_backedge_block(&mut self, header: BlockId, latches: &[BlockId]) {
        let mut loop_ids =
            latches.iter().map(|&latch| self.take_loop_id(latch)).collect::<Vec<_>>();
        loop_ids.dedup();
        let new = self.interpose(header, latches, "backedge");
        if let [Some(shared)] = &loop_ids[..] {
            let jump = self.last(new);
            self.body[jump].attachments.push(shared.clone());
        }
        self.memory.insert_backedge_block(header, latches, new);
    }

    fn take_loop_id(&mut self, latch: BlockId) -> Option<Attachment> {
        let terminator = self.last(latch);
        let attachments = &mut self.body[terminator].attachments;
        attachments.extract_if(.., |attachment| attachment.kind() == "llvm.loop").next()
    }

    fn interpose(&mut self, block: BlockId, sources: &[BlockId], suffix: &str) -> BlockId {
        let name = self.name_after(block, suffix);
        let new = self.body.add_block_after(sources[sources.len() - 1], name);
        let jump = self.body.append(new, Inst::jump(block));
        self.record(jump);
        sources.iter().for_each(|&source| self.retarget(source, block, new));
        for phi in self.phis(block).to_vec() {
            let (moved, kept): (Vec<_>, Vec<_>) =
                self[phi].incoming().partition(|(_, from)| sources.contains(from));
            let merged = if moved.iter().all(|&(value, _)| value == moved[0].0) {
                moved[0].0
            } else {
                let name = self[phi].name.clone();
                self.insert_phi(new, Inst::phi(self[phi].ty, moved).named(name)).into()
            };
            (self.body[phi].operands, self.body[phi].blocks) = kept.into_iter().unzip();
            self.add_incoming(phi, merged, new);
        }
        new
    }

    fn retarget(&mut self, source: BlockId, old: BlockId, new: BlockId) {
        let terminator = self.last(source);
        let targets = self.body[terminator].blocks.iter_mut();
        targets.filter(|target| **target == old).for_each(|target| *target = new);
        self.forget_graph();
    }

    /// Removes a block that only jumps to `target`, by sending its predecessors there.
    pub fn bypass(&mut self, block: BlockId, target: BlockId) {
        let sources = self.cfg().predecessors(block).to_vec();
        for phi in self.phis(target).to_vec() {
            let value = self[phi].incoming_from(block).expect("a phi has every predecessor");
            sources.iter().for_each(|&source| self.add_incoming(phi, value, source));
        }
        sources.iter().for_each(|&source| self.retarget(source, block, target));
        self.update_memory(|memory, unit| memory.refresh(unit, &[target]));
        self.remove_unreachable_blocks();
    }

    /// Appends `block`, which has no phis, to the only block that jumps to it.
    pub fn merge_into(&mut self, predecessor: BlockId, block: BlockId) {
        let jump = self.last(predecessor);
        debug_assert!(self[jump].op == Op::Br && self[jump].blocks[..] == [block]);
        for successor in self.successors(block).to_vec() {
            self.body.rename_incoming(successor, block, predecessor);
            self.memory.rename_incoming(successor, block, predecessor);
        }
        self.body.move_tail(block, 0, Some(predecessor));
        self.remove(jump);
        self.body.order.retain(|&other| other != block);
        self.forget_graph();
    }
}
