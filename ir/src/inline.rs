//! Copying one function's body into another's.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::{BlockId, Body, Constant, Inst, Op, Value};

impl Body {
    /// Copies the blocks of `callee` to just after `anchor`, with `args` for its parameters and a
    /// jump to `rest` for each return. Gives the copy's entry, and each result with its block.
    pub fn inline(
        &mut self,
        callee: &Body,
        args: &[Value],
        anchor: BlockId,
        rest: BlockId,
    ) -> (BlockId, Vec<(Value, BlockId)>) {
        let (mut blocks, mut copies) = (FxHashMap::default(), FxHashMap::default());
        let mut previous = anchor;
        for &block in &callee.order {
            previous = self.add_block_after(previous, callee[block].name.clone());
            blocks.insert(block, previous);
            for &inst in callee[block].insts() {
                copies.insert(inst, self.append(previous, callee[inst].clone()));
            }
        }
        let mut results = Vec::new();
        for old in callee.insts() {
            let mut inst = callee[old].clone();
            inst.blocks.iter_mut().for_each(|block| *block = blocks[block]);
            for operand in &mut inst.operands {
                *operand = match *operand {
                    Value::Arg(index) => args[index as usize],
                    Value::Inst(id) => copies[&id].into(),
                    Value::Const(id) => self.constant(without_locals(callee[id].clone())),
                };
            }
            if let Some(call) = inst.call_mut() {
                // A `tail` call promises to leave the caller's stack alone.
                call.tail = None;
            } else if inst.op == Op::Ret {
                results.extend(inst.operands.first().copied().zip(self.block_of(copies[&old])));
                inst = Inst::jump(rest);
            }
            self[copies[&old]] = inst;
        }
        (blocks[&callee.entry()], results)
    }
}

/// A metadata argument may name a value of the old body, which means nothing in the new one.
fn without_locals(mut constant: Constant) -> Constant {
    if let Constant::Metadata(metadata) = &mut constant {
        Arc::make_mut(metadata).visit_locals_mut(&mut |local| *local = Value::Arg(u32::MAX));
    }
    constant
}
