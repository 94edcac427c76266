//! A function's body: its arenas, and where each instruction and block stands.

use std::ops::{Index, IndexMut};

use cranelift_entity::packed_option::PackedOption;
use cranelift_entity::{PrimaryMap, SecondaryMap, entity_impl};
use rustc_hash::FxHashMap;

use crate::{Constant, DataLayout, GlobalId, Inst, Int, Name, Op, Type};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct InstId(u32);
entity_impl!(InstId, "inst");

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct BlockId(u32);
entity_impl!(BlockId, "block");

/// A constant in a body's pool. Equal constants have one id.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ConstId(u32);
entity_impl!(ConstId, "const");

/// An operand. It has meaning only within one body.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Value {
    Const(ConstId),
    Arg(u32),
    Inst(InstId),
}

impl Value {
    pub fn as_inst(self) -> Option<InstId> {
        match self {
            Value::Inst(id) => Some(id),
            _ => None,
        }
    }
}

impl From<InstId> for Value {
    fn from(id: InstId) -> Value {
        Value::Inst(id)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Arg {
    pub ty: Type,
    pub name: Name,
}

#[derive(Clone, Debug, Default)]
pub struct Block {
    pub name: Name,
    insts: Vec<InstId>,
}

impl Block {
    pub fn insts(&self) -> &[InstId] {
        &self.insts
    }
}

#[derive(Clone, Debug, Default)]
pub struct Body {
    /// Their types are those of the function's type.
    pub args: Vec<Arg>,
    /// The blocks that are in the function, entry first.
    pub order: Vec<BlockId>,
    blocks: PrimaryMap<BlockId, Block>,
    insts: PrimaryMap<InstId, Inst>,
    parents: SecondaryMap<InstId, PackedOption<BlockId>>,
    constants: PrimaryMap<ConstId, Constant>,
    /// It may be empty until the next constant is added.
    constant_ids: FxHashMap<Constant, ConstId>,
}

impl Body {
    /// A body with unnamed arguments and no block.
    pub fn new(params: &[Type]) -> Body {
        let args = params.iter().map(|&ty| Arg { ty, name: Name::default() }).collect();
        Body { args, ..Body::default() }
    }

    pub fn entry(&self) -> BlockId {
        self.order[0]
    }

    /// The instructions that are in the function, in order.
    pub fn insts(&self) -> impl DoubleEndedIterator<Item = InstId> + '_ {
        self.order.iter().flat_map(|&block| self[block].insts.iter().copied())
    }

    pub fn instruction_count(&self) -> usize {
        self.order.iter().map(|&block| self[block].insts.len()).sum()
    }

    /// One more than the greatest instruction index, removed ones included.
    pub fn inst_capacity(&self) -> usize {
        self.insts.len()
    }

    /// One more than the greatest block index, removed ones included.
    pub fn block_capacity(&self) -> usize {
        self.blocks.len()
    }

    /// One more than the greatest constant index, unused ones included.
    pub fn constant_capacity(&self) -> usize {
        self.constants.len()
    }

    /// Gives back the room that only editing needs.
    pub fn shrink_to_fit(&mut self) {
        // Some allocators leave a block as it is unless it shrinks by half, so the bulk is moved.
        let exact = PrimaryMap::with_capacity(self.insts.len());
        for (_, inst) in std::mem::replace(&mut self.insts, exact) {
            self.insts.push(inst);
        }
        self.blocks.shrink_to_fit();
        self.constants.shrink_to_fit();
        self.constant_ids = FxHashMap::default();
    }

    /// `None` once the instruction is removed.
    pub fn block_of(&self, inst: InstId) -> Option<BlockId> {
        self.parents[inst].expand()
    }

    /// An instruction's block and its index there, found by a scan of that block.
    pub fn position(&self, inst: InstId) -> Option<(BlockId, usize)> {
        let block = self.block_of(inst)?;
        Some((block, self[block].insts.iter().rposition(|&other| other == inst)?))
    }

    pub fn terminator(&self, block: BlockId) -> Option<InstId> {
        self[block].insts.last().copied().filter(|&last| self[last].op.is_terminator())
    }

    /// One entry for each edge, so a block may appear more than once.
    pub fn successors(&self, block: BlockId) -> &[BlockId] {
        self.terminator(block).map_or(&[], |last| &self[last].blocks)
    }

    pub fn phis(&self, block: BlockId) -> &[InstId] {
        let insts = &self[block].insts;
        &insts[..insts.iter().take_while(|&&inst| self[inst].op == Op::Phi).count()]
    }

    pub fn type_of(&self, value: Value) -> Type {
        match value {
            Value::Const(id) => self[id].ty(),
            Value::Arg(index) => self.args[index as usize].ty,
            Value::Inst(id) => self[id].ty,
        }
    }

    pub fn as_constant(&self, value: Value) -> Option<&Constant> {
        match value {
            Value::Const(id) => Some(&self[id]),
            _ => None,
        }
    }

    pub fn as_int(&self, value: Value) -> Option<&Int> {
        self.as_constant(value)?.as_int()
    }

    pub fn as_global(&self, value: Value) -> Option<GlobalId> {
        match self.as_constant(value)? {
            Constant::Global(id, _) => Some(*id),
            _ => None,
        }
    }

    /// The instruction that gives `value`, if one does.
    pub fn definition(&self, value: Value) -> Option<&Inst> {
        value.as_inst().map(|id| &self[id])
    }

    /// The size of the object, if `value` is an `alloca` of a fixed size.
    pub fn allocated_bytes(&self, value: Value, layout: &DataLayout) -> Option<u64> {
        let inst = self.definition(value)?;
        let Op::Alloca { element, .. } = inst.op else { return None };
        let count = inst.operands.first().map_or(Some(1), |&count| self.as_int(count)?.to_u64())?;
        layout.alloc_size(element).checked_mul(count).filter(|_| !element.is_scalable())
    }

    /// Whether LLVM 22 allows a lifetime marker on `value`.
    pub fn can_have_lifetime(&self, value: Value) -> bool {
        matches!(self.definition(value), Some(Inst { op: Op::Alloca { .. }, .. }))
            || matches!(self.as_constant(value), Some(Constant::Poison(_)))
    }

    pub fn constant(&mut self, constant: Constant) -> Value {
        if self.constant_ids.is_empty() {
            self.constant_ids.extend(self.constants.iter().map(|(id, old)| (old.clone(), id)));
        }
        let entry = self.constant_ids.entry(constant);
        Value::Const(*entry.or_insert_with_key(|constant| self.constants.push(constant.clone())))
    }

    /// Short for the constant [`Constant::int`].
    pub fn int(&mut self, ty: Type, value: i128) -> Value {
        self.constant(Constant::int(ty, value))
    }

    /// A new block, which is not yet in [`Body::order`].
    pub fn create_block(&mut self, name: impl Into<Name>) -> BlockId {
        self.blocks.push(Block { name: name.into(), insts: Vec::new() })
    }

    /// A new block at the end of the function.
    pub fn add_block(&mut self, name: impl Into<Name>) -> BlockId {
        let block = self.create_block(name);
        self.order.push(block);
        block
    }

    /// A new instruction, which is not yet in any block.
    pub fn create(&mut self, inst: Inst) -> InstId {
        self.insts.push(inst)
    }

    /// Puts an instruction at `index` of `block`, after taking it from wherever it was.
    pub fn place(&mut self, inst: InstId, block: BlockId, index: usize) {
        self.remove(inst);
        self.blocks[block].insts.insert(index, inst);
        self.parents[inst] = block.into();
    }

    pub fn insert(&mut self, block: BlockId, index: usize, inst: Inst) -> InstId {
        let id = self.create(inst);
        self.place(id, block, index);
        id
    }

    pub fn append(&mut self, block: BlockId, inst: Inst) -> InstId {
        self.insert(block, self[block].insts.len(), inst)
    }

    /// # Panics
    /// If `anchor` is in no block.
    pub fn insert_before(&mut self, anchor: InstId, inst: Inst) -> InstId {
        let (block, index) = self.position(anchor).expect("the anchor is in a block");
        self.insert(block, index, inst)
    }

    /// Takes an instruction out of its block, if it is in one. Its uses are the caller's business.
    pub fn remove(&mut self, inst: InstId) {
        if let Some((block, index)) = self.position(inst) {
            self.blocks[block].insts.remove(index);
            self.parents[inst] = None.into();
        }
    }

    /// Takes the other instructions out of their blocks, in one sweep.
    pub fn retain(&mut self, mut keep: impl FnMut(InstId, &Inst) -> bool) {
        for &block in &self.order {
            self.blocks[block].insts.retain(|&inst| {
                let kept = keep(inst, &self.insts[inst]);
                if !kept {
                    self.parents[inst] = None.into();
                }
                kept
            });
        }
    }

    /// Moves the instructions from `index` on to the end of the block `to`, or out of the function.
    pub fn move_tail(&mut self, from: BlockId, index: usize, to: Option<BlockId>) {
        let tail = self.blocks[from].insts.split_off(index);
        tail.iter().for_each(|&inst| self.parents[inst] = to.into());
        if let Some(to) = to {
            self.blocks[to].insts.extend(tail);
        }
    }

    /// Lets `edit` change each constant in the pool. Any that become equal become one.
    pub fn map_constants(&mut self, mut edit: impl FnMut(&mut Constant)) {
        let old = std::mem::take(&mut self.constants);
        self.constant_ids.clear();
        let mut new = Vec::with_capacity(old.len());
        for (_, mut constant) in old {
            edit(&mut constant);
            new.push(self.constant(constant));
        }
        self.map_values(|value| match value {
            Value::Const(id) => new[id.as_u32() as usize],
            _ => value,
        });
    }

    /// Frees the instructions and constants that are no longer in the function, and gives the rest
    /// new ids. Blocks keep theirs.
    pub fn compact(&mut self) {
        let mut old = std::mem::take(self);
        (self.args, self.order) = (std::mem::take(&mut old.args), std::mem::take(&mut old.order));
        self.blocks = std::mem::take(&mut old.blocks);
        let mut ids = SecondaryMap::<InstId, PackedOption<InstId>>::with_capacity(old.insts.len());
        for &block in &self.order {
            for id in &mut self.blocks[block].insts {
                let stand_in = Inst::new(Op::Unreachable, Type::Void, []);
                let new = self.insts.push(std::mem::replace(&mut old.insts[*id], stand_in));
                self.parents[new] = block.into();
                (ids[*id], *id) = (new.into(), new);
            }
        }
        let mut pool = Body::default();
        let renumbered = |value: Value| match value {
            Value::Inst(id) => ids[id].expand().map(Value::Inst),
            Value::Arg(_) => Some(value),
            Value::Const(_) => None,
        };
        self.map_values(|value| {
            renumbered(value).unwrap_or_else(|| {
                let mut constant =
                    old.as_constant(value).cloned().unwrap_or(Constant::Poison(old.type_of(value)));
                if let Constant::Metadata(metadata) = &mut constant {
                    std::sync::Arc::make_mut(metadata).visit_locals_mut(&mut |local| {
                        *local = renumbered(*local).unwrap_or_else(|| {
                            pool.constant(Constant::Poison(old.type_of(*local)))
                        });
                    });
                }
                pool.constant(constant)
            })
        });
        (self.constants, self.constant_ids) = (pool.constants, pool.constant_ids);
    }

    /// Calls `visit` with each instruction that is in the function, in order.
    pub fn for_each_inst_mut(&mut self, mut visit: impl FnMut(InstId, &mut Inst)) {
        for &block in &self.order {
            self.blocks[block].insts.iter().for_each(|&id| visit(id, &mut self.insts[id]));
        }
    }
}

macro_rules! index_arena {
    ($id:ty, $item:ty, $arena:ident $(, $mutable:ident)?) => {
        impl Index<$id> for Body {
            type Output = $item;

            fn index(&self, id: $id) -> &$item {
                &self.$arena[id]
            }
        }
        $(impl $mutable<$id> for Body {
            fn index_mut(&mut self, id: $id) -> &mut $item {
                &mut self.$arena[id]
            }
        })?
    };
}

index_arena!(InstId, Inst, insts, IndexMut);
index_arena!(BlockId, Block, blocks, IndexMut);
index_arena!(ConstId, Constant, constants);
