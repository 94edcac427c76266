//! The function that is being optimized, with what is known about it.
//!
//! A [`Unit`] reads as its [`Body`], but is edited only through its own methods. They keep the use
//! lists and MemorySSA up to date, from the first pass of a pipeline to the last.

mod edges;
mod ssa;

use std::cell::{OnceCell, RefCell};
use std::ops::Deref;

use cranelift_entity::SecondaryMap;
use misfold_ir::{
    Attachment, AttrList, BlockId, Body, Cfg, Constant, DataLayout, Dominators, Flags, Global,
    GlobalId, Inst, InstId, Module, Op, Printer, Value,
};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

pub use self::ssa::SsaBuilder;
use crate::analysis::effects::Effects;
use crate::memory_ssa::MemorySsa;
use crate::{Fault, Options};

pub struct Unit<'m> {
    /// The function's body there is empty until the unit is dropped.
    module: &'m mut Module,
    function: GlobalId,
    pub options: &'m Options,
    body: Body,
    memory: MemorySsa,
    /// Every user of each argument and instruction, and maybe some that no longer are.
    users: FxHashMap<Value, SmallVec<[InstId; 4]>>,
    effects: SecondaryMap<InstId, Effects>,
    /// What alias analysis has found of each stack slot. No pass lets one escape.
    pub private_slots: RefCell<FxHashMap<InstId, bool>>,
    cfg: OnceCell<Cfg>,
    dominators: OnceCell<Dominators>,
}

/// The place just before the instruction at `index`, or the end of the block.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Point {
    pub block: BlockId,
    pub index: usize,
}

/// One operand of an instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Use {
    pub user: InstId,
    pub index: usize,
}

impl Deref for Unit<'_> {
    type Target = Body;

    fn deref(&self) -> &Body {
        &self.body
    }
}

impl Drop for Unit<'_> {
    fn drop(&mut self) {
        self.swap_bodies();
    }
}

impl<'m> Unit<'m> {
    pub fn new(module: &'m mut Module, function: GlobalId, options: &'m Options) -> Unit<'m> {
        let mut unit = Unit {
            module,
            function,
            options,
            body: Body::default(),
            memory: MemorySsa::default(),
            users: FxHashMap::default(),
            effects: SecondaryMap::with_default(Effects::UNKNOWN),
            private_slots: RefCell::default(),
            cfg: OnceCell::new(),
            dominators: OnceCell::new(),
        };
        unit.swap_bodies();
        unit.inst_list().into_iter().for_each(|inst| unit.record(inst));
        unit.memory = MemorySsa::build(&unit);
        unit
    }

    fn swap_bodies(&mut self) {
        if let Some(home) = self.module[self.function].body_mut() {
            std::mem::swap(home, &mut self.body);
        }
    }

    pub fn module(&self) -> &Module {
        self.module
    }

    pub fn global(&self) -> &Global {
        &self.module[self.function]
    }

    pub fn attrs(&self) -> &AttrList {
        &self.global().function().expect("a unit is a function").attrs
    }

    pub fn layout(&self) -> &DataLayout {
        &self.module.layout
    }

    pub fn has(&self, fault: Fault) -> bool {
        self.options.faults.contains(fault)
    }

    pub fn memory(&self) -> &MemorySsa {
        &self.memory
    }

    pub fn cfg(&self) -> &Cfg {
        self.cfg.get_or_init(|| Cfg::new(&self.body))
    }

    pub fn dominators(&self) -> &Dominators {
        self.dominators.get_or_init(|| Dominators::new(self.cfg()))
    }

    pub fn effects(&self, inst: InstId) -> Effects {
        self.effects[inst]
    }

    /// Lets `write` name the function's values as they are now.
    pub fn with_printer(&mut self, write: impl FnOnce(&Unit, &Printer) -> String) -> String {
        let copy = self.body.clone();
        self.swap_bodies();
        self.body = copy;
        write(self, &Printer::within(self.module, self.function))
    }

    /// The reachable instructions, each after all that dominate it.
    pub fn insts_in_dominance_order(&self) -> Vec<InstId> {
        let blocks = self.cfg().reverse_postorder().iter();
        blocks.flat_map(|&block| self[block].insts()).copied().collect()
    }

    /// A copy of [`Body::insts`], to go through while editing.
    pub fn inst_list(&self) -> Vec<InstId> {
        self.insts().collect()
    }

    pub fn is_placed(&self, inst: InstId) -> bool {
        self.block_of(inst).is_some()
    }

    /// The block of an instruction that has not been removed.
    pub fn home(&self, inst: InstId) -> BlockId {
        self.block_of(inst).expect("the instruction is in a block")
    }

    pub fn before(&self, inst: InstId) -> Point {
        let (block, index) = self.position(inst).expect("the instruction is in a block");
        Point { block, index }
    }

    /// The first place in `block` for an ordinary instruction.
    pub fn top_of(&self, block: BlockId) -> Point {
        Point { block, index: self.first_insertion_index(block) }
    }

    /// The place after the terminator, where nothing can be inserted.
    pub fn end_of(&self, block: BlockId) -> Point {
        Point { block, index: self[block].insts().len() }
    }

    pub fn last(&self, block: BlockId) -> InstId {
        self.terminator(block).expect("every block ends in a terminator")
    }

    /// The uses of an argument or an instruction. Those of constants are not kept.
    pub fn uses(&self, value: Value) -> impl Iterator<Item = Use> {
        let users = self.users.get(&value).into_iter().flatten();
        users.filter(|&&user| self.is_placed(user)).flat_map(move |&user| {
            let operands = self[user].operands.iter().enumerate();
            operands
                .filter(move |&(_, &other)| other == value)
                .map(move |(index, _)| Use { user, index })
        })
    }

    pub fn is_unused(&self, inst: InstId) -> bool {
        self.uses(inst.into()).next().is_none()
    }

    /// Where a use needs its value: a phi does at the end of the incoming block.
    pub fn block_of_use(&self, Use { user, index }: Use) -> BlockId {
        if self[user].op == Op::Phi { self[user].blocks[index] } else { self.home(user) }
    }

    /// A phi's first use for the edges from `source`.
    pub fn use_from(&self, phi: InstId, source: BlockId) -> Use {
        let index = self[phi].blocks.iter().position(|&from| from == source);
        Use { user: phi, index: index.expect("a phi has every predecessor") }
    }

    /// Whether every path to `block` takes an edge from `from` to `to`.
    pub fn edge_dominates(&self, from: BlockId, to: BlockId, block: BlockId) -> bool {
        let dominators = self.dominators();
        let mut ways_in = self.cfg().predecessors(to).iter();
        dominators.dominates(to, block)
            && ways_in.all(|&other| other == from || dominators.dominates(to, other))
    }

    /// Whether `value` has been computed on every path to the start of `block`.
    pub fn is_defined_above(&self, value: Value, block: BlockId) -> bool {
        let Value::Inst(inst) = value else { return true };
        let home = self.home(inst);
        match self[inst].op {
            Op::Invoke(_) => self.edge_dominates(home, self[inst].blocks[0], block),
            _ => home != block && self.dominators().dominates(home, block),
        }
    }

    pub fn constant(&mut self, constant: Constant) -> Value {
        self.body.constant(constant)
    }

    /// Takes note of a new instruction's operands and effects.
    fn record(&mut self, user: InstId) {
        self.effects[user] = Effects::of(self.module, &self.body, &self[user]);
        for operand in self[user].operands.clone() {
            self.record_use(operand, user);
        }
    }

    fn record_use(&mut self, value: Value, user: InstId) {
        if !matches!(value, Value::Const(_)) {
            let users = self.users.entry(value).or_default();
            if !users.contains(&user) {
                users.push(user);
            }
        }
    }

    fn update_memory(&mut self, update: impl FnOnce(&mut MemorySsa, &Unit)) {
        let mut memory = std::mem::take(&mut self.memory);
        update(&mut memory, self);
        self.memory = memory;
    }

    fn add_access(&mut self, inst: InstId) {
        self.update_memory(|memory, unit| memory.insert_access(unit, inst));
    }

    pub fn insert(&mut self, at: Point, inst: Inst) -> InstId {
        let id = self.body.insert(at.block, at.index, inst);
        self.record(id);
        self.add_access(id);
        id
    }

    pub fn insert_before(&mut self, anchor: InstId, inst: Inst) -> Value {
        self.insert(self.before(anchor), inst).into()
    }

    pub fn insert_phi(&mut self, block: BlockId, phi: Inst) -> InstId {
        self.insert(Point { block, index: self.phis(block).len() }, phi)
    }

    /// Removes an instruction. Its uses are the caller's business.
    pub fn remove(&mut self, inst: InstId) {
        // Debug records describe a place, so they stay there.
        if !self[inst].debug.is_empty() {
            let Point { block, index } = self.before(inst);
            if let Some(&next) = self[block].insts().get(index + 1) {
                let records = std::mem::take(&mut self.body[inst].debug);
                self.body[next].debug.splice(0..0, records);
            }
        }
        self.memory.remove_access(inst);
        self.body.remove(inst);
    }

    /// Moves an instruction to the end of another block, before its terminator.
    pub fn hoist(&mut self, inst: InstId, block: BlockId) {
        self.remove(inst);
        self.body.place(inst, block, self[block].insts().len() - 1);
        self.add_access(inst);
    }

    pub fn set_operand(&mut self, Use { user, index }: Use, value: Value) {
        self.body[user].operands[index] = value;
        self.record_use(value, user);
        // A call that has become direct may be known to touch less.
        if self[user].callee() == Some(value) {
            self.memory.remove_access(user);
            self.record(user);
            self.add_access(user);
        }
    }

    pub fn add_incoming(&mut self, phi: InstId, value: Value, from: BlockId) {
        self.body[phi].operands.push(value);
        self.body[phi].blocks.push(from);
        self.record_use(value, phi);
    }

    /// Removes an instruction, whose users get `value` instead.
    pub fn replace(&mut self, inst: InstId, value: Value) {
        for used in self.uses(inst.into()).collect::<Vec<_>>() {
            self.set_operand(used, value);
        }
        self.remove(inst);
    }

    pub fn retain_flags(&mut self, inst: InstId, kept: Flags) {
        self.body[inst].flags &= kept;
    }

    /// The debug location always stays.
    pub fn retain_attachments(&mut self, inst: InstId, mut keep: impl FnMut(&Attachment) -> bool) {
        self.body[inst].attachments.retain(|other| other.kind() == "dbg" || keep(other));
    }

    /// Drops the promises about a call's arguments and result.
    pub fn clear_value_attrs(&mut self, inst: InstId) {
        if let Some(call) = self.body[inst].call_mut() {
            call.attrs = AttrList { function: call.attrs.function.clone(), ..AttrList::default() };
        }
    }

    /// Lets `kept` stand in for `other`, by dropping each promise that `other` does not make.
    pub fn weaken_to(&mut self, kept: InstId, other: InstId) {
        let attachments = self[other].attachments.clone();
        self.retain_flags(kept, self[other].flags);
        self.retain_attachments(kept, |attachment| attachments.contains(attachment));
    }
}
