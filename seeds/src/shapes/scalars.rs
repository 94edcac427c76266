//! Single operations on numbers, each of which works on vectors too.

use misfold_ir::{BinaryOp, CastOp, Op, Type, Value};
use smallvec::SmallVec;

use crate::builder::{Builder, is_numeric, width_of};
use crate::operation::Operation;

impl Builder<'_, '_> {
    pub fn some_number(&mut self) -> Value {
        self.pick_typed(is_numeric).unwrap_or_else(|| self.some_int())
    }

    pub fn some_int_or_condition(&mut self) -> Value {
        self.pick_typed(|ty| width_of(ty) > 0).unwrap_or_else(|| self.some_int())
    }

    /// A boolean or a vector of them.
    pub fn some_condition(&mut self) -> Value {
        self.pick_typed(|ty| width_of(ty) == 1).unwrap_or_else(|| {
            let subject = self.some_number();
            self.compare(subject)
        })
    }

    pub fn arithmetic(&mut self, first: Value) -> Value {
        let ty = self.ty(first);
        let operation = match ty.scalar().is_float() && self.choices.chance(22) {
            true => Operation::FNeg,
            false => Operation::Binary(self.binary_op(ty)),
        };
        self.apply_to(operation, first)
    }

    /// A division that is undefined for some inputs, and so must not be speculated.
    pub fn division(&mut self, first: Value) -> Value {
        use BinaryOp::*;
        let operation = Operation::Binary(self.choices.pick(&[UDiv, SDiv, URem, SRem]));
        let ty = self.ty(first);
        let operands = match self.choices.below(7) {
            0 | 1 => [self.value_or_constant(ty), first],
            2 | 3 => [first, self.body.int(ty, -1)],
            _ => [first, self.second_operand(operation, first)],
        };
        self.apply(operation, &operands)
    }

    pub fn compare(&mut self, first: Value) -> Value {
        let operation = self.comparison(self.ty(first));
        self.apply_to(operation, first)
    }

    pub fn intrinsic_call(&mut self, first: Value) -> Value {
        let operation = self.intrinsic(self.ty(first), |_| true).expect("every number has some");
        let result = self.apply_to(operation, first);
        if self.ty(result).is_aggregate() && self.depth <= 1 && self.choices.chance(10) {
            let packed = self.repacked(result);
            let observation = self.observation(packed);
            self.emit(observation);
        } else if self.ty(result).is_aggregate() {
            for index in self.choices.pick(&[&[0, 1][..], &[1, 0], &[1], &[0]]) {
                self.field(result, *index);
            }
        }
        result
    }

    pub fn field(&mut self, aggregate: Value, index: u32) -> Value {
        let ty = self.ty(aggregate).member(index.into()).expect("the field exists");
        self.plain(Op::ExtractValue([index].into()), ty, &[aggregate])
    }

    /// One of the numbers that `subject` is computed from, which has as many lanes.
    fn tested_with(&mut self, subject: Value) -> Option<Value> {
        let ty = self.ty(subject);
        let parts = self.body.definition(subject).map_or(&[][..], |inst| &inst.operands);
        let parts = parts.iter().copied().filter(|&part| self.body.as_constant(part).is_none());
        let parts: SmallVec<[_; 3]> =
            parts.filter(|&part| is_alike(self.ty(part), ty) && self.is_available(part)).collect();
        self.choices.pick_any(parts.into_iter())
    }

    /// A condition with the lanes of `subject`, which often tests that or what it is made of.
    fn condition_about(&mut self, subject: Value) -> Value {
        let ty = self.ty(subject);
        let tested = match self.choices.below(10) {
            0..3 => subject,
            3..6 => self.tested_with(subject).unwrap_or(subject),
            6 | 7 => return self.value(ty.with_scalar(Type::I1)),
            _ => self.pick_typed(|other| is_alike(other, ty)).unwrap_or(subject),
        };
        if width_of(self.ty(tested)) == 1 { tested } else { self.compare(tested) }
    }

    /// A `select` with `arm` on one side, and often what the condition tests on the other.
    pub fn select(&mut self, arm: Value) -> Value {
        let ty = self.ty(arm);
        let condition = match ty.is_vector() && self.choices.chance(15) {
            true => self.value(Type::I1),
            false => self.condition_about(arm),
        };
        let tested = self.body.definition(condition).map_or(&[][..], |inst| &inst.operands);
        let tested = tested.iter().copied().filter(|&it| it != arm && self.ty(it) == ty);
        let tested: SmallVec<[_; 3]> = tested.filter(|&it| self.is_available(it)).collect();
        let other = match self.choices.pick_any(tested.into_iter()) {
            Some(tested) if self.choices.chance(40) => tested,
            _ if self.choices.chance(20) => self.arithmetic(arm),
            _ => self.operand(arm),
        };
        let [then, otherwise] = if self.choices.coin() { [other, arm] } else { [arm, other] };
        self.flagged(Op::Select, ty, &[condition, then, otherwise])
    }

    /// Joins a condition with another, which often tests the same value.
    pub fn logic(&mut self, first: Value) -> Value {
        let second = match self.condition_about(first) {
            same if same == first => {
                let tested = self.tested_with(first).unwrap_or(first);
                if tested == first { self.partner(first) } else { self.compare(tested) }
            }
            other => other,
        };
        let op =
            self.choices.weighted(&[(BinaryOp::And, 5), (BinaryOp::Or, 5), (BinaryOp::Xor, 1)]);
        let operands = if self.choices.coin() { [second, first] } else { [first, second] };
        let short_circuit = self.choices.coin();
        self.connective(op, short_circuit, operands)
    }

    /// `and`, `or` or `xor` of conditions. Written as a `select`, the first two stop poison.
    pub fn connective(&mut self, op: BinaryOp, short_circuit: bool, operands: [Value; 2]) -> Value {
        let [first, second] = operands;
        let ty = self.ty(first);
        let arms = match op {
            BinaryOp::And if short_circuit => [second, self.body.int(ty, 0)],
            BinaryOp::Or if short_circuit => [self.body.int(ty, 1), second],
            _ => return self.flagged(Op::Binary(op), ty, &operands),
        };
        self.plain(Op::Select, ty, &[first, arms[0], arms[1]])
    }

    pub fn int_cast(&mut self, value: Value) -> Value {
        let ty = self.ty(value);
        let mix = &self.mix;
        let widths =
            [mix.width, mix.width, mix.width, mix.narrow, mix.narrow, mix.wide, mix.wide, 1];
        let others = widths.into_iter().filter(|&width| width != width_of(ty));
        let width = self.choices.pick_any(others).expect("the wide width is not the main one");
        self.resize(value, ty.with_scalar(Type::Int(width)))
    }

    pub fn float_cast(&mut self) {
        if self.choices.chance(30) {
            let value = self.some_int_or_condition();
            self.int_to_float(value);
            return;
        }
        let value = self.some_float();
        let ty = self.ty(value);
        let bits = self.module.layout.bit_size(ty.scalar()) as u32;
        match self.choices.below(8) {
            0..4 => self.resize_float(value),
            4 | 5 => self.float_to_int(value),
            _ => self.plain(Op::Cast(CastOp::BitCast), ty.with_scalar(Type::Int(bits)), &[value]),
        };
    }

    pub fn int_to_float(&mut self, value: Value) -> Value {
        let ty = self.ty(value);
        let cast = match self.choices.below(3) {
            // Not every pattern of 80 bits is a number.
            0 if width_of(ty) == self.mix.float.bits() && width_of(ty) != 80 => CastOp::BitCast,
            1 => CastOp::UiToFp,
            _ => CastOp::SiToFp,
        };
        self.flagged(Op::Cast(cast), ty.with_scalar(Type::Float(self.mix.float)), &[value])
    }

    pub fn float_to_int(&mut self, value: Value) -> Value {
        let to = self.ty(value).with_scalar(Type::Int(self.mix.width));
        let cast = self.choices.pick(&[CastOp::FpToSi, CastOp::FpToUi]);
        if self.choices.chance(self.mix.care.max(15)) {
            let call = self.call_to(&format!("llvm.{cast}.sat"), to, &[value]);
            return self.emit_call(call);
        }
        self.plain(Op::Cast(cast), to, &[value])
    }

    /// `value` in the case's other float type, or as it is if that has the same size.
    pub fn resize_float(&mut self, value: Value) -> Value {
        let ty = self.ty(value);
        let is_main = ty.scalar() == Type::Float(self.mix.float);
        let kind = if is_main { self.mix.other_float } else { self.mix.float };
        let cast = match self.module.layout.bit_size(ty.scalar()).cmp(&kind.bits().into()) {
            std::cmp::Ordering::Less => CastOp::FpExt,
            std::cmp::Ordering::Greater => CastOp::FpTrunc,
            std::cmp::Ordering::Equal => return value,
        };
        self.flagged(Op::Cast(cast), ty.with_scalar(Type::Float(kind)), &[value])
    }

    pub fn freeze(&mut self, value: Value) -> Value {
        self.plain(Op::Freeze, self.ty(value), &[value])
    }

    pub fn assume_that(&mut self, condition: Value) {
        let call = self.call_to("llvm.assume", Type::Void, &[condition]);
        self.emit(call);
        self.recall(condition);
    }

    pub fn assume(&mut self) {
        let pointer = self.pick(|this, it| this.places.get(&it).is_some_and(|it| !it.private));
        let Some(pointer) = pointer.filter(|_| self.choices.chance(25)) else {
            let condition = self.condition();
            return self.assume_that(condition);
        };
        let (tag, amount) = match self.choices.below(3) {
            0 => ("nonnull", None),
            1 => ("dereferenceable", Some(self.places[&pointer].above.min(8))),
            _ => ("align", Some(self.choices.pick(&[2, 4, 8, 16]))),
        };
        self.assume_bundle(tag, pointer, amount);
    }

    /// A pointer that is assumed to be better aligned than its cells, and an access through it.
    pub fn aligned_pointer(&mut self) {
        let pointer = self.pointer_parameter(self.mix.cell, true);
        let align = self.choices.pick(&[2, 4, 8, 16, 32]);
        self.assume_bundle("align", pointer, Some(align));
        let part = self.offset(pointer);
        self.load(part);
    }

    fn assume_bundle(&mut self, tag: &str, pointer: Value, amount: Option<i64>) {
        let truth = self.body.int(Type::I1, 1);
        let mut call = self.call_to("llvm.assume", Type::Void, &[truth]);
        let amount = amount.map(|amount| self.body.int(Type::I64, amount.into()));
        call.operands.insert_many(1, [pointer].into_iter().chain(amount));
        let bundle = misfold_ir::Bundle { tag: tag.into(), len: 1 + usize::from(amount.is_some()) };
        call.call_mut().expect("it is a call").bundles.push(bundle);
        self.emit(call);
    }

    /// Packs two values into a struct, perhaps chooses between two such, and takes a field out.
    pub fn aggregate(&mut self) {
        let fields = [self.some_number(), self.some_number()];
        let types = fields.map(|field| self.ty(field));
        if types.iter().any(|ty| ty.is_scalable()) {
            return;
        }
        let ty = if types[0] == types[1] { Type::array(types[0], 2) } else { Type::tuple(types) };
        let mut packed = self.poison(ty);
        for (index, field) in (0..).zip(fields) {
            packed = self.plain(Op::InsertValue([index].into()), ty, &[packed, field]);
        }
        if self.choices.coin() {
            let field = self.operand(fields[0]);
            let other = self.plain(Op::InsertValue([0].into()), ty, &[packed, field]);
            let condition = self.condition();
            packed = self.plain(Op::Select, ty, &[condition, packed, other]);
        }

        let index = self.choices.pick(&[0, 1]);
        self.field(packed, index);
    }

    /// A pair that is put together again from the fields of `pair`, perhaps by way of phis.
    fn repacked(&mut self, pair: Value) -> Value {
        let ty = self.ty(pair);
        let mut packed = self.poison(ty);
        for index in self.choices.pick(&[[0, 1], [1, 0]]) {
            let field = match self.choices.chance(30) {
                true => self.across_arms(|this| this.field(pair, index)),
                false => self.field(pair, index),
            };
            packed = self.plain(Op::InsertValue([index].into()), ty, &[packed, field]);
        }
        packed
    }
}

/// Whether `ty` is numeric, and has the lanes of `other`.
fn is_alike(ty: Type, other: Type) -> bool {
    is_numeric(ty) && ty.with_scalar(Type::I1) == other.with_scalar(Type::I1)
}
