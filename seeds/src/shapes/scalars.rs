//! Single operations on numbers, each of which works on vectors too.

use misfold_ir::{BinaryOp, CastOp, Intrinsic, Op, Type, Value};
use smallvec::SmallVec;

use super::calls::use_of;
use super::context::across_arms;
use super::flow::new_condition;
use super::memory::load;
use super::places::{offset_from, pointer_parameter};
use crate::annotations::flagged;
use crate::builder::{Builder, is_numeric, width_of};
use crate::operands::{
    operand_for, partner_of, pick, pick_typed, resize, some_float, some_int, some_value,
    value_or_constant,
};
use crate::operation::{
    Operation, apply, apply_to, binary_op, emit_call, second_operand, some_comparison,
    some_intrinsic,
};

pub fn some_number(b: &mut Builder) -> Value {
    pick_typed(b, is_numeric).unwrap_or_else(|| some_int(b))
}

pub fn some_int_or_condition(b: &mut Builder) -> Value {
    pick_typed(b, |ty| width_of(ty) > 0).unwrap_or_else(|| some_int(b))
}

/// A boolean or a vector of them.
pub fn some_condition(b: &mut Builder) -> Value {
    pick_typed(b, |ty| width_of(ty) == 1).unwrap_or_else(|| {
        let subject = some_number(b);
        compare(b, subject)
    })
}

pub fn arithmetic(b: &mut Builder, first: Value) -> Value {
    let ty = b.ty(first);
    let operation = if ty.scalar().is_float() && b.choices.chance(22) {
        Operation::FNeg
    } else {
        Operation::Binary(binary_op(b, ty))
    };
    apply_to(b, operation, first)
}

/// A division that is undefined for some inputs, and so must not be speculated.
pub fn division(b: &mut Builder, first: Value) -> Value {
    use BinaryOp::*;
    let operation = Operation::Binary(b.choices.pick(&[UDiv, SDiv, URem, SRem]));
    let ty = b.ty(first);
    let operands = match b.choices.below(7) {
        0 | 1 => [value_or_constant(b, ty), first],
        2 | 3 => [first, b.body.int(ty, -1)],
        _ => [first, second_operand(b, operation, first)],
    };
    apply(b, operation, &operands)
}

pub fn compare(b: &mut Builder, first: Value) -> Value {
    let operation = some_comparison(b, b.ty(first));
    apply_to(b, operation, first)
}

pub fn intrinsic_call(b: &mut Builder, first: Value) -> Value {
    let operation = some_intrinsic(b, b.ty(first), |_| true).expect("every number has some");
    let result = apply_to(b, operation, first);
    if b.ty(result).is_aggregate() && b.depth() <= 1 && b.choices.chance(10) {
        let packed = repacked(b, result);
        let observation = use_of(b, packed);
        b.emit(observation);
    } else if b.ty(result).is_aggregate() {
        for index in b.choices.pick(&[&[0, 1][..], &[1, 0], &[1], &[0]]) {
            extract_field(b, result, *index);
        }
    }
    result
}

pub fn extract_field(b: &mut Builder, aggregate: Value, index: u32) -> Value {
    let ty = b.ty(aggregate).member(index.into()).expect("the field exists");
    b.plain(Op::ExtractValue([index].into()), ty, &[aggregate])
}

/// One of the numbers that `subject` is computed from, which has as many lanes.
fn tested_with(b: &mut Builder, subject: Value) -> Option<Value> {
    let ty = b.ty(subject);
    let parts = b.body.definition(subject).map_or(&[][..], |inst| &inst.operands);
    let parts = parts.iter().copied().filter(|&part| b.body.as_constant(part).is_none());
    let parts: SmallVec<[_; 3]> =
        parts.filter(|&part| is_alike(b.ty(part), ty) && b.is_available(part)).collect();
    b.choices.pick_any(parts.into_iter())
}

/// A condition with the lanes of `subject`, which often tests that or what it is made of.
fn condition_about(b: &mut Builder, subject: Value) -> Value {
    let ty = b.ty(subject);
    let tested = match b.choices.below(10) {
        0..3 => subject,
        3..6 => tested_with(b, subject).unwrap_or(subject),
        6 | 7 => return some_value(b, ty.with_scalar(Type::I1)),
        _ => pick_typed(b, |other| is_alike(other, ty)).unwrap_or(subject),
    };
    if width_of(b.ty(tested)) == 1 { tested } else { compare(b, tested) }
}

/// A `select` with `arm` on one side, and often what the condition tests on the other.
pub fn select(b: &mut Builder, arm: Value) -> Value {
    let ty = b.ty(arm);
    let condition = if ty.is_vector() && b.choices.chance(15) {
        some_value(b, Type::I1)
    } else {
        condition_about(b, arm)
    };
    let tested = b.body.definition(condition).map_or(&[][..], |inst| &inst.operands);
    let tested = tested.iter().copied().filter(|&it| it != arm && b.ty(it) == ty);
    let tested: SmallVec<[_; 3]> = tested.filter(|&it| b.is_available(it)).collect();
    let other = match b.choices.pick_any(tested.into_iter()) {
        Some(tested) if b.choices.chance(40) => tested,
        _ if b.choices.chance(20) => arithmetic(b, arm),
        _ => operand_for(b, arm),
    };
    let [then, otherwise] = if b.choices.coin() { [other, arm] } else { [arm, other] };
    flagged(b, Op::Select, ty, &[condition, then, otherwise])
}

/// Joins a condition with another, which often tests the same value.
pub fn logic(b: &mut Builder, first: Value) -> Value {
    let second = match condition_about(b, first) {
        same if same == first => {
            let tested = tested_with(b, first).unwrap_or(first);
            if tested == first { partner_of(b, first) } else { compare(b, tested) }
        }
        other => other,
    };
    let op = b.choices.weighted(&[(BinaryOp::And, 5), (BinaryOp::Or, 5), (BinaryOp::Xor, 1)]);
    let operands = if b.choices.coin() { [second, first] } else { [first, second] };
    let short_circuit = b.choices.coin();
    connective(b, op, short_circuit, operands)
}

/// `and`, `or` or `xor` of conditions. Written as a `select`, the first two stop poison.
pub fn connective(
    b: &mut Builder,
    op: BinaryOp,
    short_circuit: bool,
    operands: [Value; 2],
) -> Value {
    let [first, second] = operands;
    let ty = b.ty(first);
    let arms = match op {
        BinaryOp::And if short_circuit => [second, b.body.int(ty, 0)],
        BinaryOp::Or if short_circuit => [b.body.int(ty, 1), second],
        _ => return flagged(b, Op::Binary(op), ty, &operands),
    };
    b.plain(Op::Select, ty, &[first, arms[0], arms[1]])
}

pub fn int_cast(b: &mut Builder, value: Value) -> Value {
    let ty = b.ty(value);
    let mix = &b.mix;
    let widths = [mix.width, mix.width, mix.width, mix.narrow, mix.narrow, mix.wide, mix.wide, 1];
    let others = widths.into_iter().filter(|&width| width != width_of(ty));
    let width = b.choices.pick_any(others).expect("the wide width is not the main one");
    resize(b, value, ty.with_scalar(Type::Int(width)))
}

pub fn float_cast(b: &mut Builder) {
    if b.choices.chance(30) {
        let value = some_int_or_condition(b);
        int_to_float(b, value);
        return;
    }
    let value = some_float(b);
    let ty = b.ty(value);
    let bits = b.module.layout.bit_size(ty.scalar()) as u32;
    match b.choices.below(8) {
        0..4 => resize_float(b, value),
        4 | 5 => float_to_int(b, value),
        _ => b.plain(Op::Cast(CastOp::BitCast), ty.with_scalar(Type::Int(bits)), &[value]),
    };
}

pub fn int_to_float(b: &mut Builder, value: Value) -> Value {
    let ty = b.ty(value);
    let cast = match b.choices.below(3) {
        // Not every pattern of 80 bits is a number.
        0 if width_of(ty) == b.mix.float.bits() && width_of(ty) != 80 => CastOp::BitCast,
        1 => CastOp::UiToFp,
        _ => CastOp::SiToFp,
    };
    flagged(b, Op::Cast(cast), ty.with_scalar(Type::Float(b.mix.float)), &[value])
}

pub fn float_to_int(b: &mut Builder, value: Value) -> Value {
    let to = b.ty(value).with_scalar(Type::Int(b.mix.width));
    let cast = b.choices.pick(&[CastOp::FpToSi, CastOp::FpToUi]);
    if b.choices.chance(b.mix.guarded.max(15)) {
        let name = if cast == CastOp::FpToSi { Intrinsic::FpToSiSat } else { Intrinsic::FpToUiSat };
        let call = b.call_to(name, to, &[value]);
        return emit_call(b, call);
    }
    b.plain(Op::Cast(cast), to, &[value])
}

/// `value` in the case's other float type, or as it is if that has the same size.
pub fn resize_float(b: &mut Builder, value: Value) -> Value {
    let ty = b.ty(value);
    let is_main = ty.scalar() == Type::Float(b.mix.float);
    let kind = if is_main { b.mix.other_float } else { b.mix.float };
    let cast = match b.module.layout.bit_size(ty.scalar()).cmp(&kind.bits().into()) {
        std::cmp::Ordering::Less => CastOp::FpExt,
        std::cmp::Ordering::Greater => CastOp::FpTrunc,
        std::cmp::Ordering::Equal => return value,
    };
    flagged(b, Op::Cast(cast), ty.with_scalar(Type::Float(kind)), &[value])
}

pub fn freeze(b: &mut Builder, value: Value) -> Value {
    b.plain(Op::Freeze, b.ty(value), &[value])
}

pub fn assume_that(b: &mut Builder, condition: Value) {
    b.call(Intrinsic::Assume, Type::Void, &[condition]);
    b.recall(condition);
}

pub fn assume(b: &mut Builder) {
    let pointer = pick(b, |b, it| b.known_place(it).is_some_and(|it| !it.private));
    let Some(pointer) = pointer.filter(|_| b.choices.chance(25)) else {
        let condition = new_condition(b);
        return assume_that(b, condition);
    };
    let (tag, amount) = match b.choices.below(3) {
        0 => ("nonnull", None),
        1 => ("dereferenceable", Some(b.place(pointer).above.min(8))),
        _ => ("align", Some(b.choices.pick(&[2, 4, 8, 16]))),
    };
    assume_bundle(b, tag, pointer, amount);
}

/// A pointer that is assumed to be better aligned than its cells, and an access through it.
pub fn aligned_pointer(b: &mut Builder) {
    let pointer = pointer_parameter(b, b.mix.cell, true);
    let align = b.choices.pick(&[2, 4, 8, 16, 32]);
    assume_bundle(b, "align", pointer, Some(align));
    let part = offset_from(b, pointer);
    load(b, part);
}

fn assume_bundle(b: &mut Builder, tag: &str, pointer: Value, amount: Option<i64>) {
    let truth = b.body.int(Type::I1, 1);
    let mut call = b.call_to(Intrinsic::Assume, Type::Void, &[truth]);
    let amount = amount.map(|amount| b.body.int(Type::I64, amount.into()));
    call.operands.insert_many(1, [pointer].into_iter().chain(amount));
    let bundle = misfold_ir::Bundle { tag: tag.into(), len: 1 + usize::from(amount.is_some()) };
    call.call_mut().expect("it is a call").bundles.push(bundle);
    b.emit(call);
}

/// Packs two values into a struct, perhaps chooses between two such, and takes a field out.
pub fn pack_aggregate(b: &mut Builder) {
    let fields = [some_number(b), some_number(b)];
    let types = fields.map(|field| b.ty(field));
    if types.iter().any(|ty| ty.is_scalable()) {
        return;
    }
    let ty = if types[0] == types[1] { Type::array(types[0], 2) } else { Type::tuple(types) };
    let mut packed = b.poison(ty);
    for (index, field) in (0..).zip(fields) {
        packed = b.plain(Op::InsertValue([index].into()), ty, &[packed, field]);
    }
    if b.choices.coin() {
        let field = operand_for(b, fields[0]);
        let other = b.plain(Op::InsertValue([0].into()), ty, &[packed, field]);
        let condition = new_condition(b);
        packed = b.plain(Op::Select, ty, &[condition, packed, other]);
    }

    let index = b.choices.pick(&[0, 1]);
    extract_field(b, packed, index);
}

/// A pair that is put together again from the fields of `pair`, perhaps by way of phis.
fn repacked(b: &mut Builder, pair: Value) -> Value {
    let ty = b.ty(pair);
    let mut packed = b.poison(ty);
    for index in b.choices.pick(&[[0, 1], [1, 0]]) {
        let field = if b.choices.chance(30) {
            across_arms(b, |b| extract_field(b, pair, index))
        } else {
            extract_field(b, pair, index)
        };
        packed = b.plain(Op::InsertValue([index].into()), ty, &[packed, field]);
    }
    packed
}

/// Whether `ty` is numeric, and has the lanes of `other`.
fn is_alike(ty: Type, other: Type) -> bool {
    is_numeric(ty) && ty.with_scalar(Type::I1) == other.with_scalar(Type::I1)
}
