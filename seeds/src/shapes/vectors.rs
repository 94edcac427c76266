//! Operations that move values between lanes.

use misfold_ir::{CastOp, Constant, Op, Type, Value, VectorType};

use crate::builder::{Builder, is_numeric, width_of};
use crate::constants::Real;
use crate::weights::LANE_COUNTS;

const INT_REDUCTIONS: &[&str] = &["add", "and", "or", "xor", "mul", "smin", "smax", "umin", "umax"];
const FLOAT_REDUCTIONS: &[&str] = &["fadd", "fmul", "fmin", "fmax", "fminimum", "fmaximum"];
const MOST_LANES: u32 = 16;

impl Builder<'_, '_> {
    pub fn some_vector(&mut self) -> Value {
        match self.pick_typed(|ty| ty.is_vector() && is_numeric(ty)) {
            Some(vector) if !self.wants_input() => vector,
            _ => {
                let lanes = self.choices.weighted(LANE_COUNTS);
                let usual = VectorType { element: Type::I1, lanes, scalable: false };
                let shape = Type::Vector(self.mix.vector.unwrap_or(usual).into());
                let is_float = self.mix.cell.is_float();
                let element = if is_float { self.mix.cell } else { Type::Int(self.mix.width) };
                self.input(shape.with_scalar(element))
            }
        }
    }

    pub fn shuffle(&mut self, first: Value) -> Value {
        let ty = self.ty(first);
        let is_unary = self.choices.chance(45);
        let second = if is_unary { self.poison(ty) } else { self.operand(first) };
        let lanes = ty.member_count() as u32;
        let mask = match ty.is_scalable() {
            true => vec![Some(0); lanes as usize],
            false => self.shuffle_mask(lanes, if is_unary { lanes } else { 2 * lanes }),
        };
        let shape = ty.as_vector().expect("it is a vector");
        let result = Type::Vector(VectorType { lanes: mask.len() as u32, ..shape }.into());
        self.plain(Op::Shuffle(mask.into()), result, &[first, second])
    }

    /// A mask over `sources` lanes: a permutation, a blend, a splat, a slice, and the like.
    fn shuffle_mask(&mut self, lanes: u32, sources: u32) -> Vec<Option<u32>> {
        let lengths = [lanes, lanes, lanes, lanes, lanes.div_ceil(2), (2 * lanes).min(MOST_LANES)];
        let length = self.choices.pick(&lengths);
        let start = self.choices.below(sources as usize) as u32;
        let pattern = self.choices.below(10);
        let lane = |index: u32| {
            let source = match pattern {
                0 | 1 => index + lanes * self.choices.pick(&[0, 1]),
                2 => 0,
                3 => start,
                4 => index,
                5 => index + start,
                6 => length - 1 - index,
                7 => index / 2 + lanes * (index % 2),
                _ => self.choices.below(sources as usize) as u32,
            };
            self.unless_hole(source % sources)
        };
        (0..length).map(lane).collect()
    }

    /// A lane of a shuffle's mask. Until LLVM 17 a hole is undef, which is too free to judge.
    pub fn unless_hole(&mut self, lane: u32) -> Option<u32> {
        (!self.since(17) || !self.choices.chance(self.mix.poison_lanes / 2)).then_some(lane)
    }

    /// The index of a lane: mostly a constant, and now and then out of range.
    fn lane_index(&mut self, vector: Type) -> Value {
        let lanes = vector.member_count() as i64;
        let ty = self.choices.pick(&[Type::I64, Type::I32]);
        let index = match self.choices.below(16) {
            0..4 => 0,
            4..13 => self.choices.within(0..=lanes - 1),
            13 if !self.choices.chance(self.mix.care) => self.choices.within(lanes..=lanes + 1),
            14 if !self.choices.chance(self.mix.care) => return self.some_scalar_int(),
            _ => return self.bounded(ty, lanes - 1),
        };
        self.body.int(ty, index.into())
    }

    pub fn insert_lane(&mut self, vector: Value) -> Value {
        let ty = self.ty(vector);
        let base = match self.choices.below(8) {
            0..4 => vector,
            4 | 5 => self.constant(ty),
            _ => self.poison(ty),
        };
        let lane = self.value_or_constant(ty.scalar());
        if base != vector && self.choices.chance(40) {
            return self.splat(lane, ty);
        }
        let index = self.lane_index(ty);
        self.plain(Op::InsertElement, ty, &[base, lane, index])
    }

    pub fn splat(&mut self, lane: Value, ty: Type) -> Value {
        let (poison, zero) = (self.poison(ty), self.body.int(Type::I64, 0));
        let first = self.plain(Op::InsertElement, ty, &[poison, lane, zero]);
        let mask = vec![Some(0); ty.member_count() as usize];
        self.plain(Op::Shuffle(mask.into()), ty, &[first, poison])
    }

    pub fn extract_lane(&mut self, vector: Value) -> Value {
        let ty = self.ty(vector);
        let index = self.lane_index(ty);
        self.plain(Op::ExtractElement, ty.scalar(), &[vector, index])
    }

    pub fn reduce(&mut self, vector: Value) -> Value {
        let ty = self.ty(vector);
        let floats = &FLOAT_REDUCTIONS[..if self.since(17) { 6 } else { 4 }];
        let kinds = if ty.scalar().is_float() { floats } else { INT_REDUCTIONS };
        let kind = self.choices.pick(kinds);
        let start = match (kind, ty.scalar()) {
            ("fadd", Type::Float(float)) if self.choices.coin() => {
                Some(self.body.constant(Real::Near(0.0).constant(float, true)))
            }
            ("fadd" | "fmul", scalar) => Some(self.value_or_constant(scalar)),
            _ => None,
        };
        let args: Vec<_> = start.into_iter().chain([vector]).collect();
        let call = self.call_to(&format!("llvm.vector.reduce.{kind}"), ty.scalar(), &args);
        self.emit_call(call)
    }

    /// Reverses a vector, takes a part out of it, or puts one in.
    pub fn rearrange(&mut self, vector: Value) -> Value {
        let ty = self.ty(vector);
        let lanes = ty.member_count() as u32;
        let length = self.choices.pick(&[1, lanes.div_ceil(2), lanes.div_ceil(2), lanes]);
        let part = Type::vector(ty.scalar(), length);
        let start = length * self.choices.below((lanes / length) as usize) as u32;
        let start = self.body.int(Type::I64, start.into());
        let call = match self.choices.below(4) {
            0 => self.call_to("llvm.vector.extract", part, &[vector, start]),
            1 => {
                let inserted = self.value_or_constant(part);
                self.call_to("llvm.vector.insert", ty, &[vector, inserted, start])
            }
            _ => self.call_to("llvm.vector.reverse", ty, &[vector]),
        };
        self.emit(call)
    }

    /// The same bits as a vector with other lanes, or as one integer.
    pub fn reinterpret(&mut self, value: Value) -> Value {
        let from = self.ty(value);
        let bits = self.module.layout.bit_size(from) as u32;
        let with_lanes = |lanes| match lanes {
            1 => Type::Int(bits),
            _ => Type::vector(Type::Int(bits / lanes), lanes),
        };
        let counts = [1, 2, 4, 8].into_iter().filter(|&lanes| bits.is_multiple_of(lanes));
        let options = counts.map(with_lanes).filter(|&to| to != from && width_of(to) <= 256);
        match self.choices.pick_any(options) {
            Some(to) if !from.is_scalable() => self.plain(Op::Cast(CastOp::BitCast), to, &[value]),
            _ => value,
        }
    }

    /// A vector of booleans: often a constant, for the folds of masked operations.
    pub fn lane_mask(&mut self, ty: Type) -> Value {
        if self.choices.coin() {
            return self.value(ty);
        }
        if self.choices.chance(20) {
            let bounds = [(); 2].map(|()| self.value_or_constant(Type::I32));
            let call = self.call_to("llvm.get.active.lane.mask", ty, &bounds);
            return self.emit(call);
        }
        let lanes = (0..ty.member_count()).map(|_| Constant::bool(self.choices.chance(65)));
        self.body.constant(Constant::Aggregate(ty, lanes.collect()))
    }
}
