//! Arithmetic on pointers that are never accessed, so that any index and any flag will do.
//!
//! Only pointers into one object are compared or subtracted, and no integer becomes a pointer:
//! LLVM is known to disregard provenance there.

use misfold_ir::{BinaryOp, CastOp, Constant, Op, Type, Value};

use super::Place;
use crate::builder::Builder;
use crate::operation::Operation;

impl Builder<'_, '_> {
    pub fn address_arithmetic(&mut self) {
        let base = self.visible_pointer();
        let first = self.wild_gep(base);
        let is_offset = self.body.as_constant(self.places[&base].root) == Some(&Constant::Null(0));
        match self.choices.below(10) {
            0..8 if is_offset => drop(self.address_bits(first)),
            0 | 1 => {}
            2 => drop(self.masked_pointer(first)),
            3..6 => drop(self.wild_gep(first)),
            use_ => {
                let second = if self.choices.chance(35) { base } else { self.wild_gep(base) };
                self.relate(use_, [first, second]);
            }
        }
    }

    fn relate(&mut self, how: usize, pair: [Value; 2]) {
        match how {
            6 | 7 => {
                let comparison = self.comparison(Type::PTR);
                self.apply(comparison, &pair);
            }
            8 => {
                let first = self.address_bits(pair[0]);
                let second = self.plain(Op::Cast(CastOp::PtrToInt), self.ty(first), &[pair[1]]);
                self.apply(Operation::Binary(BinaryOp::Sub), &[first, second]);
            }
            _ => drop(self.choose_pointer(pair)),
        }
    }

    /// Null, or a pointer whose address the caller could know.
    fn visible_pointer(&mut self) -> Value {
        let visible = self.pick(|this, it| this.places.get(&it).is_some_and(|it| !it.private));
        match visible {
            _ if self.is_callee || self.choices.chance(30) => {
                let null = self.body.constant(Constant::Null(0));
                self.placed(null, Place::new(null, 0, 1, Type::I8))
            }
            Some(pointer) => pointer,
            None => self.pointer_parameter(self.mix.cell, true),
        }
    }

    /// `pointer` as an integer, which often has the type of the index that led to it.
    fn address_bits(&mut self, pointer: Value) -> Value {
        let last = self.body.definition(pointer).and_then(|gep| gep.operands.last());
        let index = last.map(|&index| self.ty(index)).filter(|ty| ty.is_int());
        let (usual, own) = (self.index_type(), Type::Int(self.mix.width));
        let ty = self.choices.pick(&[usual, Type::I64, own]);
        let ty = index.filter(|_| self.choices.coin()).unwrap_or(ty);
        self.plain(Op::Cast(CastOp::PtrToInt), ty, &[pointer])
    }

    fn masked_pointer(&mut self, pointer: Value) -> Value {
        let ty = self.index_type();
        let mask = match self.choices.chance(70) {
            true => self.body.int(ty, -1 << self.choices.below(6)),
            false => self.value_or_constant(ty),
        };
        let call = self.call_to("llvm.ptrmask", Type::PTR, &[pointer, mask]);
        let masked = self.emit(call);
        self.placed(masked, self.places[&pointer].astray())
    }

    fn wild_gep(&mut self, base: Value) -> Value {
        let scalars =
            [Type::I8, Type::I8, Type::I8, Type::I32, Type::I16, Type::I64, Type::Int(24)];
        let scalar = self.choices.pick(&scalars);
        let last = self.wild_index();
        let (element, operands) = match self.choices.below(8) {
            0..5 => (scalar, vec![base, last]),
            5 | 6 => {
                let zero = self.body.int(self.index_type(), 0);
                let first = if self.choices.coin() { self.wild_index() } else { zero };
                (Type::array(scalar, self.choices.pick(&[4, 1, 3, 16])), vec![base, first, last])
            }
            _ => {
                let field = self.body.int(Type::I32, self.choices.pick(&[0, 1]));
                (Type::tuple([self.mix.cell, scalar]), vec![base, last, field])
            }
        };
        let pointer = self.flagged(Op::gep(element), Type::PTR, &operands);
        self.placed(pointer, self.places[&base].astray())
    }

    /// An index of any width, which is often a constant away from a value, or scaled.
    fn wild_index(&mut self) -> Value {
        let usual = self.index_type();
        let ty = self.choices.pick(&[usual, Type::I64, Type::Int(self.mix.width)]);
        if self.choices.chance(25) {
            let small = self.choices.within(-2..=8).into();
            return if self.choices.coin() { self.body.int(ty, small) } else { self.constant(ty) };
        }
        let mut index = self.value(ty);
        while self.choices.chance(40) && self.body.instruction_count() < 100 {
            use BinaryOp::*;
            let op = self.choices.pick(&[Add, Add, Add, Sub, Mul, Shl, Or, Xor, AShr, SDiv]);
            index = self.apply_to(Operation::Binary(op), index);
        }
        if self.choices.chance(35) { self.resize(index, usual) } else { index }
    }
}
