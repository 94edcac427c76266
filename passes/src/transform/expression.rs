//! The key by which both value numberings tell that two instructions give the same value.
//!
//! Flags and metadata are no part of it, so whichever instruction is kept must be weakened.

use misfold_ir::{BlockId, Inst, InstId, Op, Type, Value};
use smallvec::SmallVec;

use crate::memory_ssa::Version;
use crate::unit::Unit;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Expression {
    /// The version of memory is there if the operation reads it.
    Operation(Op, Type, SmallVec<[Value; 3]>, Option<Version>),
    Load(Type, Value, Version),
    Phi(BlockId, SmallVec<[(BlockId, Value); 2]>),
}

impl Expression {
    pub fn operation(inst: &Inst, memory: Option<Version>) -> Expression {
        let (mut op, mut operands) = (inst.op.clone(), inst.operands.clone());
        if let [left, right] = &mut operands[..]
            && left > right
            && let Some(swapped) = swapped(&op)
        {
            op = swapped;
            std::mem::swap(left, right);
        }
        Expression::Operation(op, inst.ty, operands, memory)
    }

    pub fn phi(block: BlockId, incoming: impl Iterator<Item = (Value, BlockId)>) -> Expression {
        let mut incoming: SmallVec<_> = incoming.map(|(value, from)| (from, value)).collect();
        incoming.sort();
        Expression::Phi(block, incoming)
    }
}

/// The operation that gives the same with its two operands the other way round.
fn swapped(op: &Op) -> Option<Op> {
    match *op {
        Op::Binary(op) => op.is_commutative().then_some(Op::Binary(op)),
        Op::ICmp(predicate) => Some(Op::ICmp(predicate.swapped())),
        Op::FCmp(predicate) => Some(Op::FCmp(predicate.swapped())),
        _ => None,
    }
}

/// Whether the instruction's result depends only on its operands and on memory.
pub fn is_repeatable(unit: &Unit, inst: InstId) -> bool {
    unit[inst].ty != Type::Void
        && !matches!(unit[inst].op, Op::Alloca { .. })
        && unit.effects(inst).only_computes()
}
