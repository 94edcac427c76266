//! Operations that move values between lanes.

use misfold_ir::Intrinsic::{self, *};
use misfold_ir::{CastOp, Constant, Feature, Op, Type, Value, VectorType};

use super::masked::masked_operation;
use super::places::bounded;
use crate::builder::{Builder, is_numeric, width_of};
use crate::constants::{Real, some_constant};
use crate::operands::{
    new_input, operand_for, pick_typed, some_scalar_int, some_value, value_or_constant, wants_input,
};
use crate::operation::emit_call;
use crate::weights::LANE_COUNTS;

const INT_REDUCTIONS: &[Intrinsic] = &[
    ReduceAdd, ReduceAnd, ReduceOr, ReduceXor, ReduceMul, ReduceSMin, ReduceSMax, ReduceUMin,
    ReduceUMax,
];
const FLOAT_REDUCTIONS: &[Intrinsic] = &[
    ReduceFAdd,
    ReduceFMul,
    ReduceFMin,
    ReduceFMax,
    ReduceFMinimum,
    ReduceFMaximum,
    ReduceFMinimumNum,
    ReduceFMaximumNum,
];
const MOST_LANES: u32 = 16;

pub fn some_vector(b: &mut Builder) -> Value {
    match pick_typed(b, |ty| ty.is_vector() && is_numeric(ty)) {
        Some(vector) if !wants_input(b) => vector,
        _ => {
            let lanes = b.choices.weighted(LANE_COUNTS);
            let usual = VectorType { element: Type::I1, lanes, scalable: false };
            let shape = Type::Vector(b.mix.vector.unwrap_or(usual).into());
            let is_float = b.mix.cell.is_float();
            let element = if is_float { b.mix.cell } else { Type::Int(b.mix.width) };
            new_input(b, shape.with_scalar(element))
        }
    }
}

pub fn shuffle(b: &mut Builder, first: Value) -> Value {
    let ty = b.ty(first);
    let is_unary = b.choices.chance(45);
    let second = if is_unary { b.poison(ty) } else { operand_for(b, first) };
    let lanes = ty.member_count() as u32;
    let mask = if ty.is_scalable() {
        vec![Some(0); lanes as usize]
    } else {
        shuffle_mask(b, lanes, if is_unary { lanes } else { 2 * lanes })
    };
    let shape = ty.as_vector().expect("it is a vector");
    let result = Type::Vector(VectorType { lanes: mask.len() as u32, ..shape }.into());
    b.plain(Op::Shuffle(mask.into()), result, &[first, second])
}

/// A mask over `sources` lanes: a permutation, a blend, a splat, a slice, and the like.
fn shuffle_mask(b: &mut Builder, lanes: u32, sources: u32) -> Vec<Option<u32>> {
    let lengths = [lanes, lanes, lanes, lanes, lanes.div_ceil(2), (2 * lanes).min(MOST_LANES)];
    let length = b.choices.pick(&lengths);
    let start = b.choices.below(sources as usize) as u32;
    let pattern = b.choices.below(10);
    let lane = |index: u32| {
        let source = match pattern {
            0 | 1 => index + lanes * b.choices.pick(&[0, 1]),
            2 => 0,
            3 => start,
            4 => index,
            5 => index + start,
            6 => length - 1 - index,
            7 => index / 2 + lanes * (index % 2),
            _ => b.choices.below(sources as usize) as u32,
        };
        unless_hole(b, source % sources)
    };
    (0..length).map(lane).collect()
}

/// A lane of a shuffle's mask. Until LLVM 17 a hole is undef, which is too free to judge.
pub fn unless_hole(b: &mut Builder, lane: u32) -> Option<u32> {
    (!b.has(Feature::PoisonShuffleHoles) || !b.choices.chance(b.mix.poison_lanes / 2))
        .then_some(lane)
}

/// The index of a lane: mostly a constant, and now and then out of range.
fn lane_index(b: &mut Builder, vector: Type) -> Value {
    let lanes = vector.member_count() as i64;
    let ty = b.choices.pick(&[Type::I64, Type::I32]);
    let index = match b.choices.below(16) {
        0..4 => 0,
        4..13 => b.choices.within(0..=lanes - 1),
        13 if !b.choices.chance(b.mix.guarded) => b.choices.within(lanes..=lanes + 1),
        14 if !b.choices.chance(b.mix.guarded) => return some_scalar_int(b),
        _ => return bounded(b, ty, lanes - 1),
    };
    b.body.int(ty, index.into())
}

pub fn insert_lane(b: &mut Builder, vector: Value) -> Value {
    let ty = b.ty(vector);
    let base = match b.choices.below(8) {
        0..4 => vector,
        4 | 5 => some_constant(b, ty),
        _ => b.poison(ty),
    };
    let lane = value_or_constant(b, ty.scalar());
    if base != vector && b.choices.chance(40) {
        return splat(b, lane, ty);
    }
    let index = lane_index(b, ty);
    b.plain(Op::InsertElement, ty, &[base, lane, index])
}

pub fn splat(b: &mut Builder, lane: Value, ty: Type) -> Value {
    let (poison, zero) = (b.poison(ty), b.body.int(Type::I64, 0));
    let first = b.plain(Op::InsertElement, ty, &[poison, lane, zero]);
    let mask = vec![Some(0); ty.member_count() as usize];
    b.plain(Op::Shuffle(mask.into()), ty, &[first, poison])
}

pub fn extract_lane(b: &mut Builder, vector: Value) -> Value {
    let ty = b.ty(vector);
    let index = lane_index(b, ty);
    b.plain(Op::ExtractElement, ty.scalar(), &[vector, index])
}

pub fn reduce(b: &mut Builder, vector: Value) -> Value {
    let ty = b.ty(vector);
    let kinds = if ty.scalar().is_float() { FLOAT_REDUCTIONS } else { INT_REDUCTIONS };
    let kinds: Vec<_> = kinds.iter().copied().filter(|&kind| b.has(kind)).collect();
    let kind = b.choices.pick(&kinds);
    let start = match (kind, ty.scalar()) {
        (ReduceFAdd, Type::Float(float)) if b.choices.coin() => {
            Some(b.body.constant(Real::Near(0.0).constant(float, true)))
        }
        (ReduceFAdd | ReduceFMul, scalar) => Some(value_or_constant(b, scalar)),
        _ => None,
    };
    let args: Vec<_> = start.into_iter().chain([vector]).collect();
    let call = b.call_to(kind, ty.scalar(), &args);
    emit_call(b, call)
}

/// Reverses a vector, takes a part out of it, or puts one in.
pub fn rearrange(b: &mut Builder, vector: Value) -> Value {
    if b.has(MaskedUDiv) && b.choices.coin() {
        return masked_operation(b, vector);
    }
    let ty = b.ty(vector);
    let lanes = ty.member_count() as u32;
    let length = b.choices.pick(&[1, lanes.div_ceil(2), lanes.div_ceil(2), lanes]);
    let part = Type::vector(ty.scalar(), length);
    let start = length * b.choices.below((lanes / length) as usize) as u32;
    let start = b.body.int(Type::I64, start.into());
    match b.choices.below(4) {
        0 => b.call(VectorExtract, part, &[vector, start]),
        // Most back ends crash on a part that fills no register, which need not be seen so often.
        1 if b.mix.back_end.is_none() || length > 1 || b.choices.chance(10) => {
            let inserted = value_or_constant(b, part);
            b.call(VectorInsert, ty, &[vector, inserted, start])
        }
        _ => b.call(VectorReverse, ty, &[vector]),
    }
}

/// The same bits as a vector with other lanes, or as one integer.
pub fn reinterpret(b: &mut Builder, value: Value) -> Value {
    let from = b.ty(value);
    let bits = b.module.layout.bit_size(from) as u32;
    let with_lanes = |lanes| match lanes {
        1 => Type::Int(bits),
        _ => Type::vector(Type::Int(bits / lanes), lanes),
    };
    let counts = [1, 2, 4, 8].into_iter().filter(|&lanes| bits.is_multiple_of(lanes));
    let options = counts.map(with_lanes).filter(|&to| to != from && width_of(to) <= 256);
    match b.choices.pick_any(options) {
        Some(to) if !from.is_scalable() => b.plain(Op::Cast(CastOp::BitCast), to, &[value]),
        _ => value,
    }
}

/// A vector of booleans: often a constant, for the folds of masked operations.
pub fn lane_mask(b: &mut Builder, ty: Type) -> Value {
    if b.choices.coin() {
        return some_value(b, ty);
    }
    if b.choices.chance(20) {
        let bounds = [(); 2].map(|()| value_or_constant(b, Type::I32));
        return b.call(GetActiveLaneMask, ty, &bounds);
    }
    let lanes = (0..ty.member_count()).map(|_| Constant::bool(b.choices.chance(65)));
    b.body.constant(Constant::Aggregate(ty, lanes.collect()))
}
