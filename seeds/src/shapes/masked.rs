//! Operations on the lanes that a mask enables.

use misfold_ir::{Constant, Intrinsic, Op, Type, Value};

use super::vectors::lane_mask;
use crate::annotations::flagged;
use crate::builder::Builder;
use crate::constants::lanes_of;
use crate::operands::{operand_for, some_value, value_or_constant};
use crate::operation::emit_call;

/// A division of some lanes, those lanes packed together, or the last of them.
pub fn masked_operation(b: &mut Builder, vector: Value) -> Value {
    use Intrinsic::*;
    let ty = b.ty(vector);
    let mask = if ty.is_scalable() {
        some_value(b, ty.with_scalar(Type::I1))
    } else {
        lane_mask(b, ty.with_scalar(Type::I1))
    };
    let call = match b.choices.below(4) {
        0 | 1 if ty.scalar().is_int() => {
            let name = b.choices.pick(&[MaskedUDiv, MaskedSDiv, MaskedURem, MaskedSRem]);
            let divisor = operand_for(b, vector);
            b.call_to(name, ty, &[vector, divisor, mask])
        }
        0 | 2 => {
            let rest = value_or_constant(b, ty);
            b.call_to(VectorCompress, ty, &[vector, mask, rest])
        }
        _ => {
            let otherwise = value_or_constant(b, ty.scalar());
            b.call_to(VectorExtractLastActive, ty.scalar(), &[vector, mask, otherwise])
        }
    };
    emit_call(b, call)
}

/// A masked load, store, gather or scatter.
pub fn masked_access(b: &mut Builder, pointer: Value) {
    let place = b.place(pointer);
    let lanes = b.mix.vector.map_or(4, |vector| vector.lanes);
    let ty = Type::vector(place.cell, lanes);
    if b.size_of(ty) > place.above {
        return;
    }
    let (value, mask) = (some_value(b, ty), lane_mask(b, ty.with_scalar(Type::I1)));
    let (pointer, load, store) = match b.choices.below(10) {
        7.. => (scattered(b, pointer, lanes), Intrinsic::MaskedGather, Intrinsic::MaskedScatter),
        6 => (pointer, Intrinsic::MaskedExpandLoad, Intrinsic::MaskedCompressStore),
        _ => (pointer, Intrinsic::MaskedLoad, Intrinsic::MaskedStore),
    };
    let call = if b.choices.coin() {
        b.call_to(load, ty, &[pointer, mask, value])
    } else {
        b.call_to(store, Type::Void, &[value, pointer, mask])
    };
    b.emit(call);
}

/// A vector of pointers, each to one of the first `lanes` cells from `base`.
fn scattered(b: &mut Builder, base: Value, lanes: u32) -> Value {
    let last = i64::from(lanes) - 1;
    let indices = Type::vector(b.index_type(), lanes);
    let indices = lanes_of(b, indices, false, |b| {
        Constant::int(b.index_type(), b.choices.within(0..=last).into())
    });
    let operands = [base, b.body.constant(indices)];
    flagged(b, Op::gep(b.place(base).cell), Type::vector(Type::PTR, lanes), &operands)
}
