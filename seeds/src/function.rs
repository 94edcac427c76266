//! The end of a function: its result, and keeping every other value alive.

use misfold_ir::{
    Access, Attr, Attrs, DenormalMode, Denormals, Feature, Function, FunctionType, Global,
    GlobalId, GlobalKind, Inst, Linkage, Module, Name, Op, Type, Value, Variable,
};

use crate::aliasing::add_aliasing;
use crate::annotations::{add_profile, annotates, value_attrs};
use crate::back_end;
use crate::builder::{Builder, Place, is_numeric};
use crate::operands::{resize, value_or_constant};
use crate::shapes::calls::use_of;
use crate::shapes::scalars::some_number;

/// Adds a function that is to be filled in later, so that its name is settled.
pub(crate) fn reserve(module: &mut Module, name: Name, linkage: Linkage) -> GlobalId {
    let function = Function::new(FunctionType::new(Type::Void, []), None);
    let mut global = Global::new(name, GlobalKind::Function(Box::new(function)));
    global.linkage = linkage;
    module.add(global)
}

/// Whether `value` means the same to the caller of the source and of the target. A pointer
/// that can be accessed does, but it says little.
fn is_worth_showing(b: &Builder, value: Value) -> bool {
    let is_result = |place: Place| !place.private && place.above == 0;
    is_numeric(b.ty(value)) || b.known_place(value).is_some_and(is_result)
}

/// Returns the latest value that has no use. Only the last `ret` may return a pointer, since
/// the first settles the type for all.
pub fn emit_ret(b: &mut Builder, is_last: bool) {
    let suits = |ty: Type| match b.result() {
        Some(result) => ty == result || ty.is_int() && result.is_int(),
        None => is_last || !ty.is_ptr(),
    };
    let is_fit = |&it: &Value| is_worth_showing(b, it) && suits(b.ty(it)) && b.is_available(it);
    let value = match (b.unused().iter().copied().rfind(is_fit), b.result()) {
        (Some(value), result) => Some(resize(b, value, result.unwrap_or(b.ty(value)))),
        (None, Some(Type::Void)) => None,
        (None, Some(result)) => Some(value_or_constant(b, result)),
        (None, None) if is_last && b.has_pointers() && b.choices.coin() => None,
        (None, None) => Some(some_number(b)),
    };

    b.emit(Inst::new(Op::Ret, Type::Void, value));
}

/// Shows each value that still has no use: in the present block, which has its terminator, if
/// it is available there, or else in its own.
pub fn observe_unused(b: &mut Builder) {
    // Each call of machine code crosses a pipe.
    let rates = if b.mix.back_end.is_some() { [0, 0, 0, 50] } else { [100, 100, 50, 0] };
    let by_call = b.choices.pick(&rates);
    for value in b.take_unused() {
        let Some(inst) = value.as_inst().filter(|_| is_worth_showing(b, value)) else {
            continue;
        };
        let block = if b.is_available(value) { Some(b.block()) } else { b.body.block_of(inst) };
        let Some(end) = block.and_then(|block| b.body.terminator(block)) else { continue };
        let ty = b.ty(value);
        let layout = &b.module.layout;
        let fills_bytes = !ty.is_scalable() && layout.bit_size(ty.scalar()).is_multiple_of(8);
        let observation = if fills_bytes && !b.choices.chance(by_call) {
            store_to_output(b, value)
        } else {
            use_of(b, value)
        };
        b.body.insert_before(end, observation);
    }
}

fn store_to_output(b: &mut Builder, value: Value) -> Inst {
    let ty = b.ty(value);
    let variable = Variable { ty, constant: false, initializer: None, attrs: Attrs::default() };
    let output = b.module.add(Global::new(b.global_name("out"), GlobalKind::Variable(variable)));
    let access = Access::aligned(b.module.layout.abi_align(ty));
    b.module[output].align = Some(access.align);
    Inst::new(Op::Store(access), Type::Void, [value, b.address_of(output)])
}

/// Puts the function, all of whose blocks have ended, into the module.
pub fn finish(mut builder: Builder) {
    let b = &mut builder;
    observe_unused(b);
    b.attrs.result = value_attrs(b, b.result().unwrap_or(Type::Void));
    for (keyword, rate) in [("mustprogress", 50), ("optsize", 20)] {
        if annotates(b) && b.choices.chance(rate) {
            b.attrs.function.insert(Attr::flag(keyword));
        }
    }
    if b.mix.back_end.is_some() {
        back_end::add_attributes(b);
    } else if b.mix.vector.is_some_and(|vector| vector.scalable) && b.choices.coin() {
        b.attrs.function.insert(Attr::VscaleRange(1, 4));
    }
    let has_modes = b.has(Feature::DenormalAttribute) && b.mix.back_end.is_none();
    if has_modes && b.mix.cell.is_float() && b.choices.chance(4) {
        use DenormalMode::*;
        let mode = b.choices.pick(&[PreserveSign, PreserveSign, PositiveZero, Dynamic]);
        let modes = Denormals { output: mode, input: mode };
        b.attrs.function.insert(Attr::Denormals { all: modes, float: modes });
    }
    add_aliasing(b);
    if b.mix.has_profile {
        let calls = add_profile(b);
        let id = b.function();
        b.module[id].attachments.push(calls);
    }
    builder.install();
}
