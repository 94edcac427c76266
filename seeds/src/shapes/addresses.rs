//! Arithmetic on pointers that are never accessed, so that any index and any flag will do.
//!
//! Only pointers into one object are compared or subtracted, and no integer becomes a pointer:
//! LLVM is known to disregard provenance there.

use misfold_ir::{BinaryOp, CastOp, Constant, Intrinsic, Op, Type, Value};

use super::memory::choose_pointer;
use super::places::pointer_parameter;
use crate::annotations::flagged;
use crate::builder::{Builder, Place};
use crate::constants::some_constant;
use crate::operands::{pick, resize, some_value, value_or_constant};
use crate::operation::{Operation, apply, apply_to, some_comparison};

pub fn address_arithmetic(b: &mut Builder) {
    let base = visible_pointer(b);
    let first = any_gep(b, base);
    let is_offset = b.body.as_constant(b.place(base).root) == Some(&Constant::Null(0));
    match b.choices.below(10) {
        0..8 if is_offset => drop(address_bits(b, first)),
        0 | 1 => {}
        2 => drop(masked_pointer(b, first)),
        3..6 => drop(any_gep(b, first)),
        use_ => {
            let second = if b.choices.chance(35) { base } else { any_gep(b, base) };
            relate(b, use_, [first, second]);
        }
    }
}

fn relate(b: &mut Builder, how: usize, pair: [Value; 2]) {
    match how {
        6 | 7 => {
            let comparison = some_comparison(b, Type::PTR);
            apply(b, comparison, &pair);
        }
        8 => {
            let first = address_bits(b, pair[0]);
            let second = b.plain(Op::Cast(CastOp::PtrToInt), b.ty(first), &[pair[1]]);
            apply(b, Operation::Binary(BinaryOp::Sub), &[first, second]);
        }
        _ => drop(choose_pointer(b, pair)),
    }
}

/// Null, or a pointer whose address the caller could know.
fn visible_pointer(b: &mut Builder) -> Value {
    let visible = pick(b, |b, it| b.known_place(it).is_some_and(|it| !it.private));
    match visible {
        _ if b.is_callee() || b.choices.chance(30) => {
            let null = b.body.constant(Constant::Null(0));
            b.placed(null, Place::new(null, 0, 1, Type::I8))
        }
        Some(pointer) => pointer,
        None => pointer_parameter(b, b.mix.cell, true),
    }
}

/// `pointer` as an integer, which often has the type of the index that led to it.
fn address_bits(b: &mut Builder, pointer: Value) -> Value {
    let last = b.body.definition(pointer).and_then(|gep| gep.operands.last());
    let index = last.map(|&index| b.ty(index)).filter(|ty| ty.is_int());
    let (usual, own) = (b.index_type(), Type::Int(b.mix.width));
    let ty = b.choices.pick(&[usual, Type::I64, own]);
    let ty = index.filter(|_| b.choices.coin()).unwrap_or(ty);
    b.plain(Op::Cast(CastOp::PtrToInt), ty, &[pointer])
}

fn masked_pointer(b: &mut Builder, pointer: Value) -> Value {
    let ty = b.index_type();
    let mask = if b.choices.chance(70) {
        b.body.int(ty, -1 << b.choices.below(6))
    } else {
        value_or_constant(b, ty)
    };
    let masked = b.call(Intrinsic::PtrMask, Type::PTR, &[pointer, mask]);
    b.placed(masked, b.place(pointer).unbounded())
}

fn any_gep(b: &mut Builder, base: Value) -> Value {
    let scalars = [Type::I8, Type::I8, Type::I8, Type::I32, Type::I16, Type::I64, Type::Int(24)];
    let scalar = b.choices.pick(&scalars);
    let last = any_index(b);
    let (element, operands) = match b.choices.below(8) {
        0..5 => (scalar, vec![base, last]),
        5 | 6 => {
            let zero = b.body.int(b.index_type(), 0);
            let first = if b.choices.coin() { any_index(b) } else { zero };
            (Type::array(scalar, b.choices.pick(&[4, 1, 3, 16])), vec![base, first, last])
        }
        _ => {
            let field = b.body.int(Type::I32, b.choices.pick(&[0, 1]));
            (Type::tuple([b.mix.cell, scalar]), vec![base, last, field])
        }
    };
    let pointer = flagged(b, Op::gep(element), Type::PTR, &operands);
    b.placed(pointer, b.place(base).unbounded())
}

/// An index of any width, which is often a constant away from a value, or scaled.
fn any_index(b: &mut Builder) -> Value {
    let usual = b.index_type();
    let ty = b.choices.pick(&[usual, Type::I64, Type::Int(b.mix.width)]);
    if b.choices.chance(25) {
        let small = b.choices.within(-2..=8).into();
        return if b.choices.coin() { b.body.int(ty, small) } else { some_constant(b, ty) };
    }
    let mut index = some_value(b, ty);
    while b.choices.chance(40) && b.body.instruction_count() < 100 {
        use BinaryOp::*;
        let op = b.choices.pick(&[Add, Add, Add, Sub, Mul, Shl, Or, Xor, AShr, SDiv]);
        index = apply_to(b, Operation::Binary(op), index);
    }
    if b.choices.chance(35) { resize(b, index, usual) } else { index }
}
