//! `ptrtoint` of a `getelementptr` on null, which is the offset that its indices add up to.
//!
//! The sum is taken in the pointer's index width, which may differ from the width of an index, of
//! the pointer and of the result. A non-integral pointer has no such value, and never folds.

use misfold_ir::{BinaryOp, CastOp, Constant, Flags, Inst, InstId, Op, Type, Value};

use super::{emit, resize, width};
use crate::Fault;
use crate::analysis::address::{self, Step};
use crate::unit::Unit;

/// The steps from null to a pointer.
struct Offset {
    /// Each with whether its `getelementptr` promises no signed overflow.
    steps: Vec<(Step, bool)>,
    /// An integer of the index width, or a vector of them.
    ty: Type,
}

impl Offset {
    fn of(unit: &Unit, mut pointer: Value) -> Option<Offset> {
        let shape = unit.type_of(pointer);
        let Type::Ptr(space) = shape.scalar() else { return None };
        let mut steps = Vec::new();
        while !unit.as_constant(pointer).is_some_and(Constant::is_zero) {
            let gep = unit.definition(pointer)?;
            let no_overflow = gep.flags.intersects(Flags::INBOUNDS | Flags::NUSW);
            steps.splice(
                0..0,
                address::steps(unit, gep)?.into_iter().map(|step| (step, no_overflow)),
            );
            pointer = gep.operands[0];
        }
        let ty = shape.with_scalar(Type::Int(unit.layout().pointer(space).index_bits));
        (!unit.layout().is_non_integral(space)).then_some(Offset { steps, ty })
    }
}

fn adds_nothing(unit: &Unit, step: Step) -> bool {
    match step {
        Step::Field { offset } => offset == 0,
        Step::Element { index, .. } => unit.as_constant(index).is_some_and(Constant::is_zero),
    }
}

/// The index that a `ptrtoint` gives back unchanged, if there is one.
pub fn as_index(unit: &Unit, cast: &Inst) -> Option<Value> {
    let offset = Offset::of(unit, cast.operands[0])?;
    let [ref leading @ .., (Step::Element { index, ty }, _)] = offset.steps[..] else {
        return None;
    };
    let counts_bytes = unit.layout().alloc_size(ty) == 1 || unit.has(Fault::IgnoresStride);
    let stands_alone = leading.iter().all(|&(step, _)| adds_nothing(unit, step))
        || unit.has(Fault::IgnoresLeadingIndices);
    let is_uncut = width(cast.ty) <= width(offset.ty) || unit.has(Fault::IgnoresIndexWidth);
    (counts_bytes && stands_alone && is_uncut && unit.type_of(index) == cast.ty).then_some(index)
}

/// Computes a `ptrtoint` by arithmetic, just before it.
pub fn expand(unit: &mut Unit, cast: InstId) -> Option<Value> {
    let Offset { mut steps, ty } = Offset::of(unit, unit[cast].operands[0])?;
    steps.retain(|&(step, _)| !adds_nothing(unit, step));
    let needs_splat = |&(step, _): &(Step, bool)| matches!(step, Step::Element { index, .. } if unit.type_of(index).is_vector() != ty.is_vector());
    if steps.iter().any(needs_splat) {
        return None;
    }
    let mut sum = unit.constant(Constant::zero(ty));
    for (step, no_overflow) in steps {
        let term = match step {
            Step::Field { offset } => unit.constant(Constant::int(ty, offset.into())),
            Step::Element { index, ty: element } => {
                let extension =
                    if unit.has(Fault::ZeroExtendsIndex) { CastOp::ZExt } else { CastOp::SExt };
                let index = resize(unit, cast, index, ty, extension);
                scale(unit, cast, index, element, no_overflow)
            }
        };
        sum = emit(unit, cast, Inst::new(Op::Binary(BinaryOp::Add), ty, [sum, term]));
    }
    Some(resize(unit, cast, sum, unit[cast].ty, CastOp::ZExt))
}

fn scale(unit: &mut Unit, anchor: InstId, index: Value, element: Type, no_overflow: bool) -> Value {
    let (layout, ty) = (unit.layout(), unit.type_of(index));
    let stride = if unit.has(Fault::StrideIsStoreSize) {
        layout.store_size(element)
    } else {
        layout.alloc_size(element)
    };
    let is_positive = u64::BITS - stride.leading_zeros() < width(ty);
    let is_nsw = no_overflow && is_positive || unit.has(Fault::AlwaysNsw);
    let stride = unit.constant(Constant::int(ty, stride.into()));
    let product = Inst::new(Op::Binary(BinaryOp::Mul), ty, [index, stride]);
    emit(unit, anchor, product.with_flags(if is_nsw { Flags::NSW } else { Flags::empty() }))
}
