//! The choice of operands: values that are at hand, new parameters, or constants.

use misfold_ir::{CastOp, Op, Type, Value};
use smallvec::SmallVec;

use crate::annotations::{flagged, value_attrs};
use crate::builder::{Builder, width_of};
use crate::constants::some_constant;

/// Few parameters keep the oracle's inputs dense, and make operands meet again.
const USUAL_PARAMETERS: usize = 4;
const MOST_PARAMETERS: usize = 8;

/// An available value that `suits`: often one that waits for a use, was tested, or is recent.
pub fn pick(b: &mut Builder, suits: impl Fn(&Builder, Value) -> bool) -> Option<Value> {
    let options: SmallVec<[Value; 32]> = b.available().filter(|&value| suits(b, value)).collect();
    let unused = b.unused().iter().rfind(|value| options.contains(value)).copied();
    let tested = b.tested().iter().find(|value| options.contains(value)).copied();
    let options = match b.choices.below(10) {
        3..6 if tested.is_some() => return tested,
        0..5 if unused.is_some() => return unused,
        0..7 => &options[options.len().saturating_sub(3)..],
        _ => &options[..],
    };
    b.choices.pick_any(options.iter().copied())
}

pub fn pick_typed(b: &mut Builder, suits: impl Fn(Type) -> bool) -> Option<Value> {
    pick(b, |b, value| suits(b.ty(value)))
}

/// Whether to bring in a new input, though a value is at hand.
pub fn wants_input(b: &mut Builder) -> bool {
    let count = b.body.args.len();
    count < USUAL_PARAMETERS && b.choices.chance([60, 30, 14, 6][count])
}

/// A value of a numeric type, which is seldom a constant.
pub fn some_value(b: &mut Builder, ty: Type) -> Value {
    match pick_typed(b, |other| other == ty) {
        Some(value) if !wants_input(b) => value,
        _ => new_input(b, ty),
    }
}

/// A value of the type of `partner`, and usually not the same one.
pub fn partner_of(b: &mut Builder, partner: Value) -> Value {
    let ty = b.ty(partner);
    match pick(b, |b, value| value != partner && b.ty(value) == ty) {
        _ if b.choices.chance(4) => partner,
        Some(value) if !wants_input(b) => value,
        _ => new_input(b, ty),
    }
}

/// A second operand for `first`: a constant or a value.
pub fn operand_for(b: &mut Builder, first: Value) -> Value {
    if b.choices.chance(b.mix.constants) {
        some_constant(b, b.ty(first))
    } else {
        partner_of(b, first)
    }
}

pub fn value_or_constant(b: &mut Builder, ty: Type) -> Value {
    if b.choices.chance(b.mix.constants / 2) { some_constant(b, ty) } else { some_value(b, ty) }
}

/// A new parameter, or something else of that numeric type once there are enough.
pub fn new_input(b: &mut Builder, ty: Type) -> Value {
    let count = b.body.args.len();
    let is_like = |other: Type| ty.is_int() && other.is_int() && other != Type::I1;
    match pick_typed(b, |other| other == ty || is_like(other)) {
        _ if b.choices.chance(b.mix.known_inputs) => some_constant(b, ty),
        Some(value) if count >= USUAL_PARAMETERS => resize(b, value, ty),
        None if count >= MOST_PARAMETERS => some_constant(b, ty),
        _ => new_parameter(b, ty),
    }
}

pub fn new_parameter(b: &mut Builder, ty: Type) -> Value {
    let attrs = value_attrs(b, ty);
    b.add_parameter(ty, attrs)
}

/// An integer, or a vector of them, truncated or extended to `ty`.
pub fn resize(b: &mut Builder, value: Value, ty: Type) -> Value {
    let cast = match width_of(b.ty(value)).cmp(&width_of(ty)) {
        std::cmp::Ordering::Equal => return value,
        std::cmp::Ordering::Greater => CastOp::Trunc,
        std::cmp::Ordering::Less => b.choices.pick(&[CastOp::ZExt, CastOp::SExt]),
    };
    flagged(b, Op::Cast(cast), ty, &[value])
}

/// `scalar`, or a vector of it if the case has vectors.
pub fn maybe_vector(b: &mut Builder, scalar: Type) -> Type {
    match b.mix.vector {
        Some(vector) if !b.choices.chance(12) => Type::Vector(vector.into()).with_scalar(scalar),
        _ => scalar,
    }
}

/// An integer or a vector of them, and a boolean only if those are the case's integers.
pub fn some_int(b: &mut Builder) -> Value {
    let least = b.mix.width.min(2);
    match pick_typed(b, |ty| width_of(ty) >= least) {
        Some(value) if !wants_input(b) => value,
        _ => {
            let ty = maybe_vector(b, Type::Int(b.mix.width));
            new_input(b, ty)
        }
    }
}

pub fn some_scalar_int(b: &mut Builder) -> Value {
    match pick_typed(b, |ty| ty.is_int() && ty != Type::I1) {
        Some(value) if !wants_input(b) => value,
        _ => new_input(b, Type::Int(b.mix.width.max(2))),
    }
}

/// A float or a vector of them.
pub fn some_float(b: &mut Builder) -> Value {
    match pick_typed(b, |ty| ty.scalar().is_float()) {
        Some(value) if !wants_input(b) => value,
        _ => {
            let ty = maybe_vector(b, Type::Float(b.mix.float));
            new_input(b, ty)
        }
    }
}
