//! Edits that keep a body's uses, edges and phis in step. There are no use lists: an edit that
//! concerns uses sweeps the body once, so make many replacements in one call.

use cranelift_entity::SecondaryMap;

use crate::{BlockId, Body, Cfg, Constant, Inst, InstId, Name, Value};

impl Body {
    /// Passes each operand, and each value that debug records name, through `map`.
    pub fn map_values(&mut self, mut map: impl FnMut(Value) -> Value) {
        self.for_each_inst_mut(|_, inst| {
            let mut update = |value: &mut Value| *value = map(*value);
            inst.operands.iter_mut().for_each(&mut update);
            let described = inst.debug.iter_mut().flat_map(|record| &mut record.operands);
            described.for_each(|operand| operand.visit_locals_mut(&mut update));
        });
    }

    pub fn replace_uses(&mut self, old: Value, new: Value) {
        self.map_values(|value| if value == old { new } else { value });
    }

    /// Each instruction's users, once for each use.
    pub fn users(&self) -> SecondaryMap<InstId, Vec<InstId>> {
        let mut users = SecondaryMap::<_, Vec<_>>::new();
        for user in self.insts() {
            let used = self[user].operands.iter().filter_map(|operand| operand.as_inst());
            used.for_each(|inst| users[inst].push(user));
        }
        users
    }

    /// The first index of `block` at which an ordinary instruction may stand.
    pub fn first_insertion_index(&self, block: BlockId) -> usize {
        let phis = self.phis(block).len();
        phis + usize::from(
            self[block].insts().get(phis).is_some_and(|&inst| self[inst].op.is_pad()),
        )
    }

    /// Drops one entry for `from` from each phi of `to`, for an edge that has gone.
    pub fn remove_incoming(&mut self, from: BlockId, to: BlockId) {
        for phi in self.phis(to).to_vec() {
            let phi = &mut self[phi];
            if let Some(index) = phi.blocks.iter().position(|&block| block == from) {
                phi.blocks.remove(index);
                phi.operands.remove(index);
            }
        }
    }

    /// Makes the phis of `block` name `new` wherever they named `old`.
    pub fn rename_incoming(&mut self, block: BlockId, old: BlockId, new: BlockId) {
        for phi in self.phis(block).to_vec() {
            self[phi].blocks.iter_mut().filter(|from| **from == old).for_each(|from| *from = new);
        }
    }

    /// Replaces a block's terminator with one whose edges are some of the old one's.
    pub fn narrow_terminator(&mut self, block: BlockId, terminator: Inst) {
        let mut kept = terminator.blocks.clone();
        for successor in self.successors(block).to_vec() {
            match kept.iter().position(|&other| other == successor) {
                Some(index) => drop(kept.swap_remove(index)),
                None => self.remove_incoming(block, successor),
            }
        }
        if let Some(old) = self.terminator(block) {
            self.remove(old);
        }
        self.append(block, terminator);
    }

    /// A new block just after `anchor`.
    pub fn add_block_after(&mut self, anchor: BlockId, name: impl Into<Name>) -> BlockId {
        let block = self.create_block(name);
        let index = self.order.iter().position(|&other| other == anchor);
        self.order.insert(index.map_or(self.order.len(), |index| index + 1), block);
        block
    }

    /// Moves the instructions from `index` on into a new block, to which `block` then jumps.
    pub fn split_block(&mut self, block: BlockId, index: usize, name: impl Into<Name>) -> BlockId {
        let tail = self.add_block_after(block, name);
        self.move_tail(block, index, Some(tail));
        for successor in self.successors(tail).to_vec() {
            self.rename_incoming(successor, block, tail);
        }
        self.append(block, Inst::jump(tail));
        tail
    }

    /// Removes the blocks that the entry does not reach, and says whether there were any.
    pub fn remove_unreachable_blocks(&mut self) -> bool {
        let cfg = Cfg::new(self);
        let (live, dead): (Vec<_>, Vec<_>) =
            self.order.iter().partition(|&&block| cfg.is_reachable(block));
        for &block in &dead {
            for successor in self.successors(block).to_vec() {
                self.remove_incoming(block, successor);
            }
            self.move_tail(block, 0, None);
        }
        self.order = live;
        !dead.is_empty()
    }

    pub fn poison_like(&mut self, value: Value) -> Value {
        self.constant(Constant::Poison(self.type_of(value)))
    }
}
