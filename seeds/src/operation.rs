//! Operations that work lane by lane, instructions and intrinsics alike, and how to emit them.

use misfold_ir::{
    Attachment, BinaryOp, Body, Constant, FloatPredicate, Inst, IntPredicate, Intrinsic, Module,
    Op, Type, Value,
};
use strum::VariantArray;

use crate::annotations::{
    annotates, flagged, float_classes, load_attachments, some_flags, value_attrs,
};
use crate::builder::{Builder, width_of};
use crate::constants::{int_constant, shift_amount, some_divisor};
use crate::operands::{operand_for, partner_of, value_or_constant};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Operation {
    Binary(BinaryOp),
    FNeg,
    ICmp(IntPredicate),
    FCmp(FloatPredicate),
    Intrinsic(&'static Lanewise),
}

#[derive(Debug, PartialEq)]
pub(crate) struct Lanewise {
    pub name: Intrinsic,
    pub float: bool,
    pub form: Form,
    pub weight: u8,
}

/// An intrinsic's signature, over the type of its first operand.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Form {
    Unary,
    Binary,
    Ternary,
    /// Unary, on an even number of bytes.
    Bytes,
    /// Unary, with a constant that says whether an edge case is poison.
    Edged,
    /// Binary, and it gives the result and whether that overflowed.
    Overflow,
    /// Binary, and it gives -1, 0 or 1 in a type of its own.
    ThreeWay,
    /// A float and a constant mask of classes.
    Class,
    /// A float and an `i32`.
    Scale,
    /// Unary, and it gives a float and an `i32`.
    Split,
}

const fn int(name: Intrinsic, form: Form, weight: u8) -> Lanewise {
    Lanewise { name, float: false, form, weight }
}

const fn float(name: Intrinsic, form: Form, weight: u8) -> Lanewise {
    Lanewise { name, float: true, form, weight }
}

/// Only intrinsics with one right result: no `fmuladd`, and none of libm's approximations.
pub(crate) const INTRINSICS: &[Lanewise] = &[
    int(Intrinsic::SMin, Form::Binary, 6),
    int(Intrinsic::SMax, Form::Binary, 6),
    int(Intrinsic::UMin, Form::Binary, 6),
    int(Intrinsic::UMax, Form::Binary, 6),
    int(Intrinsic::Abs, Form::Edged, 7),
    int(Intrinsic::Ctlz, Form::Edged, 4),
    int(Intrinsic::Cttz, Form::Edged, 4),
    int(Intrinsic::Ctpop, Form::Unary, 4),
    int(Intrinsic::BitReverse, Form::Unary, 2),
    int(Intrinsic::Bswap, Form::Bytes, 3),
    int(Intrinsic::Fshl, Form::Ternary, 4),
    int(Intrinsic::Fshr, Form::Ternary, 3),
    int(Intrinsic::UAddSat, Form::Binary, 3),
    int(Intrinsic::USubSat, Form::Binary, 3),
    int(Intrinsic::SAddSat, Form::Binary, 2),
    int(Intrinsic::SSubSat, Form::Binary, 2),
    int(Intrinsic::UShlSat, Form::Binary, 1),
    int(Intrinsic::SShlSat, Form::Binary, 1),
    int(Intrinsic::UAddWithOverflow, Form::Overflow, 2),
    int(Intrinsic::SAddWithOverflow, Form::Overflow, 2),
    int(Intrinsic::USubWithOverflow, Form::Overflow, 2),
    int(Intrinsic::SSubWithOverflow, Form::Overflow, 2),
    int(Intrinsic::UMulWithOverflow, Form::Overflow, 2),
    int(Intrinsic::SMulWithOverflow, Form::Overflow, 2),
    int(Intrinsic::SCmp, Form::ThreeWay, 2),
    int(Intrinsic::UCmp, Form::ThreeWay, 2),
    int(Intrinsic::Clmul, Form::Binary, 1),
    int(Intrinsic::Pdep, Form::Binary, 2),
    int(Intrinsic::Pext, Form::Binary, 2),
    int(Intrinsic::SMulh, Form::Binary, 1),
    int(Intrinsic::UMulh, Form::Binary, 1),
    float(Intrinsic::FAbs, Form::Unary, 14),
    float(Intrinsic::CopySign, Form::Binary, 10),
    float(Intrinsic::MinNum, Form::Binary, 4),
    float(Intrinsic::MaxNum, Form::Binary, 4),
    float(Intrinsic::Minimum, Form::Binary, 4),
    float(Intrinsic::Maximum, Form::Binary, 4),
    float(Intrinsic::MinimumNum, Form::Binary, 1),
    float(Intrinsic::MaximumNum, Form::Binary, 1),
    float(Intrinsic::Sqrt, Form::Unary, 4),
    float(Intrinsic::Fma, Form::Ternary, 4),
    float(Intrinsic::Floor, Form::Unary, 1),
    float(Intrinsic::Ceil, Form::Unary, 1),
    float(Intrinsic::Trunc, Form::Unary, 1),
    float(Intrinsic::Round, Form::Unary, 1),
    float(Intrinsic::RoundEven, Form::Unary, 1),
    float(Intrinsic::Rint, Form::Unary, 1),
    float(Intrinsic::NearbyInt, Form::Unary, 1),
    float(Intrinsic::Canonicalize, Form::Unary, 1),
    float(Intrinsic::IsFpClass, Form::Class, 6),
    float(Intrinsic::Ldexp, Form::Scale, 2),
    float(Intrinsic::Frexp, Form::Split, 1),
];

const INT_OPS: &[(BinaryOp, u8)] = &[
    (BinaryOp::Add, 16),
    (BinaryOp::Sub, 11),
    (BinaryOp::And, 11),
    (BinaryOp::Or, 9),
    (BinaryOp::Xor, 9),
    (BinaryOp::Mul, 7),
    (BinaryOp::Shl, 8),
    (BinaryOp::LShr, 6),
    (BinaryOp::AShr, 5),
    (BinaryOp::UDiv, 2),
    (BinaryOp::SDiv, 2),
    (BinaryOp::URem, 2),
    (BinaryOp::SRem, 2),
];
const FLOAT_OPS: &[(BinaryOp, u8)] = &[
    (BinaryOp::FAdd, 5),
    (BinaryOp::FSub, 4),
    (BinaryOp::FMul, 6),
    (BinaryOp::FDiv, 4),
    (BinaryOp::FRem, 1),
];

impl Lanewise {
    pub fn of(name: Intrinsic) -> Option<&'static Lanewise> {
        INTRINSICS.iter().find(|intrinsic| intrinsic.name == name)
    }

    pub fn accepts(&self, ty: Type) -> bool {
        self.float == ty.scalar().is_float()
            && (self.form != Form::Bytes || width_of(ty).is_multiple_of(16))
    }
}

impl Operation {
    /// The operation that `inst`, an instruction of `body`, performs.
    pub fn of(module: &Module, body: &Body, inst: &Inst) -> Option<Operation> {
        Some(match inst.op {
            Op::Binary(op) => Operation::Binary(op),
            Op::FNeg => Operation::FNeg,
            Op::ICmp(predicate) => Operation::ICmp(predicate),
            Op::FCmp(predicate) => Operation::FCmp(predicate),
            Op::Call(_) => Operation::Intrinsic(Lanewise::of(module.intrinsic(body, inst)?)?),
            _ => return None,
        })
    }

    /// How many operands of the operation's own type it takes.
    pub fn arity(self) -> usize {
        match self {
            Operation::FNeg => 1,
            Operation::Binary(_) | Operation::ICmp(_) | Operation::FCmp(_) => 2,
            Operation::Intrinsic(intrinsic) => match intrinsic.form {
                Form::Binary | Form::Overflow | Form::ThreeWay => 2,
                Form::Ternary => 3,
                _ => 1,
            },
        }
    }

    /// The operation that does the same with its two operands swapped.
    pub fn commuted(self) -> Option<Operation> {
        match self {
            Operation::Binary(op) => op.is_commutative().then_some(self),
            Operation::ICmp(predicate) => Some(Operation::ICmp(predicate.swapped())),
            Operation::FCmp(predicate) => Some(Operation::FCmp(predicate.swapped())),
            Operation::Intrinsic(Lanewise { name, .. }) => {
                let name = name.base_name();
                ["min", "max", "add", "mul"].iter().any(|word| name.contains(word)).then_some(self)
            }
            Operation::FNeg => None,
        }
    }
}

pub fn binary_op(b: &mut Builder, ty: Type) -> BinaryOp {
    b.choices.weighted(if ty.scalar().is_float() { FLOAT_OPS } else { INT_OPS })
}

/// Every operation from operands of `ty` to a result of that type.
pub fn closed_operations(b: &Builder, ty: Type) -> Vec<Operation> {
    let is_float = ty.scalar().is_float();
    let ops =
        if is_float { FLOAT_OPS } else { INT_OPS }.iter().map(|&(op, _)| Operation::Binary(op));
    let is_closed = |form| {
        matches!(form, Form::Unary | Form::Binary | Form::Ternary | Form::Bytes | Form::Edged)
    };
    let calls =
        INTRINSICS.iter().filter(|it| is_closed(it.form) && it.accepts(ty) && b.has(it.name));
    ops.chain(is_float.then_some(Operation::FNeg)).chain(calls.map(Operation::Intrinsic)).collect()
}

pub fn some_comparison(b: &mut Builder, ty: Type) -> Operation {
    if ty.scalar().is_float() && b.choices.chance(15) {
        Operation::FCmp(b.choices.pick(&[FloatPredicate::Oeq, FloatPredicate::Une]))
    } else if ty.scalar().is_float() {
        // The first and the last are the constants `false` and `true`.
        Operation::FCmp(b.choices.pick(&FloatPredicate::VARIANTS[1..15]))
    } else if b.choices.chance(20) {
        Operation::ICmp(b.choices.pick(&[IntPredicate::Eq, IntPredicate::Ne]))
    } else {
        Operation::ICmp(b.choices.pick(IntPredicate::VARIANTS))
    }
}

/// An intrinsic for operands of `ty` that the dialect has, and whose form `suits`.
pub fn some_intrinsic(
    b: &mut Builder,
    ty: Type,
    suits: impl Fn(Form) -> bool,
) -> Option<Operation> {
    let options = INTRINSICS.iter().filter(|it| it.accepts(ty) && suits(it.form));
    let options: smallvec::SmallVec<[_; 32]> =
        options.filter(|it| b.has(it.name)).map(|it| (it, it.weight)).collect();
    (!options.is_empty()).then(|| Operation::Intrinsic(b.choices.weighted(&options)))
}

/// An operation that takes and gives the same types as `operation` does on `ty`.
pub fn sibling_of(b: &mut Builder, operation: Operation, ty: Type) -> Operation {
    let like = |b: &mut Builder, form| some_intrinsic(b, ty, |it| it == form).unwrap_or(operation);
    match operation {
        Operation::ICmp(_) | Operation::FCmp(_) => some_comparison(b, ty),
        Operation::FNeg => like(b, Form::Unary),
        Operation::Binary(_) if b.choices.chance(15) => like(b, Form::Binary),
        Operation::Binary(_) => Operation::Binary(binary_op(b, ty)),
        Operation::Intrinsic(intrinsic) => like(b, intrinsic.form),
    }
}

/// Emits `operation` with flags of its own. The operands have one type, which it accepts.
pub fn apply(b: &mut Builder, operation: Operation, operands: &[Value]) -> Value {
    let ty = b.ty(operands[0]);
    match operation {
        Operation::Binary(op) => flagged(b, Op::Binary(op), ty, operands),
        Operation::FNeg => flagged(b, Op::FNeg, ty, operands),
        Operation::ICmp(it) => flagged(b, Op::ICmp(it), ty.with_scalar(Type::I1), operands),
        Operation::FCmp(it) => flagged(b, Op::FCmp(it), ty.with_scalar(Type::I1), operands),
        Operation::Intrinsic(intrinsic) => apply_intrinsic(b, intrinsic, operands),
    }
}

fn apply_intrinsic(b: &mut Builder, intrinsic: &Lanewise, operands: &[Value]) -> Value {
    let ty = b.ty(operands[0]);
    let (result, extra) = match intrinsic.form {
        Form::Unary | Form::Binary | Form::Ternary | Form::Bytes => (ty, None),
        Form::Edged => {
            let is_poison = b.choices.chance(b.mix.flags.max(20));
            (ty, Some(b.body.constant(Constant::bool(is_poison))))
        }
        Form::Overflow => (Type::tuple([ty, ty.with_scalar(Type::I1)]), None),
        Form::Split => (Type::tuple([ty, ty.with_scalar(Type::I32)]), None),
        Form::ThreeWay => (ty.with_scalar(Type::Int(b.mix.width.max(2))), None),
        Form::Class => {
            let classes = float_classes(b);
            (ty.with_scalar(Type::I1), Some(b.body.int(Type::I32, classes.into())))
        }
        Form::Scale => (ty, Some(value_or_constant(b, ty.with_scalar(Type::I32)))),
    };
    let args: smallvec::SmallVec<[_; 3]> = operands.iter().copied().chain(extra).collect();
    let call = b.call_to(intrinsic.name, result, &args);
    emit_call(b, call)
}

/// Emits a call with flags and attributes on its result.
pub fn emit_call(b: &mut Builder, mut call: Inst) -> Value {
    call.flags = some_flags(b, &call.op, call.ty);
    if annotates(b) {
        let attrs = value_attrs(b, call.ty);
        if !b.module.dialect.has_attribute("range") {
            // Metadata says what the `range` attribute will.
            let attachments = load_attachments(b, call.ty).into_iter();
            call.attachments.extend(attachments.filter(|it| matches!(it, Attachment::Range(_))));
        }
        call.call_mut().expect("it is a call").attrs.result = attrs;
    }
    b.emit(call)
}

/// Emits `operation` on `first` and on whatever else it needs.
pub fn apply_to(b: &mut Builder, operation: Operation, first: Value) -> Value {
    match (operation, operation.arity()) {
        (_, 1) => apply(b, operation, &[first]),
        (_, 2) => {
            let second = second_operand(b, operation, first);
            let is_risky =
                matches!(operation, Operation::Binary(op) if op.is_division() || op.is_shift());
            let is_canonical = operation.commuted().is_some() && second.as_inst().is_none();
            let rate = match (is_risky, is_canonical) {
                (true, _) => (100 - b.mix.guarded) / 4,
                (_, true) => 8,
                _ => 35,
            };
            let swapped = b.choices.chance(rate);
            apply(b, operation, &if swapped { [second, first] } else { [first, second] })
        }
        _ => {
            let second = if b.choices.chance(30) { first } else { operand_for(b, first) };
            let third = operand_for(b, first);
            apply(b, operation, &[first, second, third])
        }
    }
}

/// A second operand that suits `operation`: mostly a shift in range, a divisor that is not 0.
pub fn second_operand(b: &mut Builder, operation: Operation, first: Value) -> Value {
    let ty = b.ty(first);
    let op = match operation {
        Operation::Binary(op) if op.is_shift() || op.is_division() => op,
        _ => return operand_for(b, first),
    };
    if b.choices.chance(b.mix.constants.max(50)) {
        return if op.is_shift() { int_constant(b, ty, shift_amount) } else { some_divisor(b, ty) };
    }
    let value = partner_of(b, first);
    let in_range = (1 << width_of(ty).ilog2()) - 1;
    let (guard, mask) = if op.is_shift() { (BinaryOp::And, in_range) } else { (BinaryOp::Or, 1) };
    if b.choices.chance(b.mix.guarded) {
        b.binary_with(guard, <_>::default(), value, mask)
    } else {
        value
    }
}
