//! Calls: of functions that the oracle stands in for, and of generated ones.

use misfold_ir::{
    Attr, AttrList, BinaryOp, Call, Captures, Flags, GlobalId, Inst, IntPredicate, Linkage,
    MemoryEffects, ModRef, Op, TailKind, Type, Value,
};

use super::context::across_arms;
use super::duplicates::twin_of;
use super::flow::{choose, enter};
use super::memory::{initialise, load_as, uninitialised_local};
use super::places::{
    CALLEE_ROOM, bounded, gep, new_table, pick_pointer, pointer_parameter, readable, writable,
};
use super::side_paths::call_or_invoke;
use super::{some_statements, statements};
use crate::annotations::{annotates, value_attrs};
use crate::builder::{Builder, Place, is_numeric, suffix};
use crate::constants::some_constant;
use crate::function::{emit_ret, finish, reserve};
use crate::mix::Mix;
use crate::operands::{new_parameter, pick_typed, some_scalar_int, some_value, value_or_constant};
use crate::operation::{Operation, apply, binary_op};

const DEEPEST_RECURSION: i64 = 5;

/// A declared function. Its name says what its attributes are, so cases can share it.
#[derive(Clone, Copy)]
enum External {
    /// It takes a value and touches nothing that the module can see, but the call is observed.
    Use,
    /// The same, but it need not return.
    Check,
    Pure,
    Reads,
    /// It reads and writes through its argument alone, and does not keep that.
    Updates,
    Anything,
}

impl External {
    fn name(self) -> &'static str {
        ["use", "check", "pure", "reads", "updates", "anything"][self as usize]
    }

    fn attrs(self) -> AttrList {
        let (none, all) = (MemoryEffects::NONE, ModRef::all());
        let mut attrs = AttrList::default();
        let effects = match self {
            Self::Use | Self::Check => MemoryEffects { inaccessible: all, ..none },
            Self::Pure => none,
            Self::Reads => MemoryEffects::everywhere(ModRef::READ),
            Self::Updates => MemoryEffects { argument: all, ..none },
            Self::Anything => return attrs,
        };
        attrs.function = [Attr::Memory(effects), Attr::flag("nounwind")].into_iter().collect();
        if !matches!(self, Self::Check) {
            attrs.function.insert(Attr::flag("willreturn"));
        }
        if matches!(self, Self::Updates) {
            let nothing = Captures::empty();
            attrs.param_mut(0).insert(Attr::Captures { returned: nothing, other: nothing });
        }
        attrs
    }
}

fn call_of(b: &mut Builder, external: External, result: Type, arg: Value) -> Inst {
    let mut name = format!("{}.{}", external.name(), suffix(b.ty(arg)));
    if result != Type::Void {
        name = name + "." + &suffix(result);
    }
    call_declared(b, &name, result, &[arg], || external.attrs())
}

/// A call of `name`, which is declared with these attributes if it is new.
pub fn call_declared(
    b: &mut Builder,
    name: &str,
    result: Type,
    args: &[Value],
    attrs: impl FnOnce() -> AttrList,
) -> Inst {
    let is_new = b.module.find(name).is_none();
    let call = b.call_to(name, result, args);
    let callee = call.callee().and_then(|callee| b.body.as_global(callee));
    if let Some(function) = callee.filter(|_| is_new).and_then(|id| b.module[id].function_mut()) {
        function.attrs = attrs();
    }
    call
}

/// A call that lets the oracle see `value`, and that the optimizer must keep.
pub fn use_of(b: &mut Builder, value: Value) -> Inst {
    call_of(b, External::Use, Type::Void, value)
}

/// Gives a value one more use, which many folds depend on its not having.
pub fn extra_use(b: &mut Builder) {
    let Some(value) = pick_typed(b, is_numeric) else { return };
    let call = use_of(b, value);
    let block = b.block();
    b.body.append(block, call);
}

pub fn external_call(b: &mut Builder) {
    use External::*;
    let external = match b.choices.pick(&[Check, Check, Pure, Reads, Updates, Anything, Anything]) {
        // Machine code is given no answers but those that the source's calls recorded.
        Pure | Reads | Updates if b.mix.back_end.is_some() => Anything,
        external => external,
    };
    let arg = match external {
        Reads => readable(b),
        Updates => writable(b),
        Anything if b.choices.coin() => writable(b),
        _ => some_scalar_int(b),
    };
    let returns =
        matches!(external, Pure | Reads) || matches!(external, Anything) && b.choices.coin();
    let result = if returns { Type::Int(b.mix.width) } else { Type::Void };
    let mut call = call_of(b, external, result, arg);
    if annotates(b) {
        *call.call_mut().expect("it is a call").attrs.param_mut(0) = value_attrs(b, b.ty(arg));
    }
    call_or_invoke(b, call);
}

/// Builds an internal function from the same mix, and whatever `fill` emits.
fn new_callee(b: &mut Builder, fill: impl FnOnce(&mut Builder)) -> GlobalId {
    let id = reserve(b.module, b.global_name("callee"), Linkage::Internal);

    let mix = Mix { statements: b.choices.within(1..=6) as usize, ..b.mix.clone() };
    let mut callee = b.callee(mix, id);
    fill(&mut callee);
    if callee.choices.chance(30) {
        let keyword = callee.choices.pick(&["noinline", "alwaysinline"]);
        callee.attrs.function.insert(Attr::flag(keyword));
    }
    if callee.module.dialect.has_attribute("noipa") && callee.choices.chance(15) {
        let keyword = callee.choices.pick(&["noipa", "flatten", "nooutline"]);
        callee.attrs.function.insert(Attr::flag(keyword));
    }
    finish(callee);
    id
}

pub fn internal_call(b: &mut Builder) {
    let callee = new_callee(b, |callee| {
        statements(callee, usize::MAX);
        emit_ret(callee, true);
        if callee.choices.chance(20) {
            new_parameter(callee, Type::Int(callee.mix.width));
        }
    });
    let other = if b.choices.chance(25) { twin_of(b, callee) } else { callee };
    for called in &[callee, other][..b.choices.pick(&[1, 2, 2])] {
        let target = if callee != other && b.choices.chance(40) {
            dispatch(b, [callee, other])
        } else {
            b.address_of(*called)
        };
        let result = call_with(b, callee, target, None);
        if b.choices.chance(10) {
            b.mark_used(result);
        }
        some_statements(b, 0, 1);
    }
}

/// The address of one of two functions, chosen by a condition or looked up in a table.
fn dispatch(b: &mut Builder, functions: [GlobalId; 2]) -> Value {
    if b.choices.coin() {
        let addresses = functions.map(|function| b.address_of(function));
        return choose(b, addresses);
    }
    let entries = functions.map(|function| b.module.address_of(function));
    let table = new_table(b, Type::PTR, entries.into());
    // Other statements would read its pointers as numbers.
    b.hide(table);
    let (zero, index) = (b.body.int(b.index_type(), 0), bounded(b, b.index_type(), 1));
    let place = b.place(table).unbounded();
    let entry = gep(b, Type::array(Type::PTR, 2), &[table, zero, index], place, true);
    b.placed(entry, Place { private: true, ..place });
    load_as(b, Type::PTR, entry)
}

/// A function that counts its first argument down, and calls itself last or nearly so.
pub fn recursion(b: &mut Builder) {
    if b.is_callee() {
        return;
    }
    let callee = new_callee(b, recursive_body);
    let depth = bounded(b, Type::I32, DEEPEST_RECURSION);
    let target = b.address_of(callee);
    call_with(b, callee, target, Some(depth));
}

fn recursive_body(b: &mut Builder) {
    let (depth, zero) = (new_parameter(b, Type::I32), b.body.int(Type::I32, 0));
    b.attrs.params.clear();
    let (mut base, mut step) = (b.label(), b.label());
    let is_done = b.plain(Op::ICmp(IntPredicate::Eq), Type::I1, &[depth, zero]);
    b.branch(is_done, &mut base, &mut step);
    enter(b, base);
    some_statements(b, 0, 1);
    emit_ret(b, false);
    enter(b, step);
    some_statements(b, 1, 4);

    // The call settles the function's type, so every operand is found before it.
    let result = b.result().expect("the base case has returned");
    let other = (result != Type::Void && b.choices.chance(60)).then(|| some_value(b, result));
    let mut args = vec![b.binary_with(BinaryOp::Add, Flags::empty(), depth, -1)];
    for index in 1..b.body.args.len() as u32 {
        let ty = b.ty(Value::Arg(index));
        args.push(pick_typed(b, |it| it == ty && !ty.is_ptr()).unwrap_or(Value::Arg(index)));
    }
    let call = Call { attrs: passing(&b.attrs), ..Call::new(b.function_type()) };
    let is_tail = !args.iter().any(|&arg| b.ty(arg).is_ptr()) && b.choices.coin();
    let call = Call { tail: is_tail.then_some(TailKind::Tail), ..call };
    let callee = b.address_of(b.function());
    let mut value = b.emit(Inst::new_call(call, callee, args));
    if let Some(other) = other {
        let op = binary_op(b, result);
        value = apply(b, Operation::Binary(op), &[value, other]);
    }
    b.emit(Inst::new(Op::Ret, Type::Void, (result != Type::Void).then_some(value)));
}

/// Calls `target`, which is `callee` or takes the same arguments.
fn call_with(b: &mut Builder, callee: GlobalId, target: Value, first: Option<Value>) -> Value {
    let function = b.module[callee].function().expect("it is a function");
    let (ty, attrs) = (function.ty, passing(&function.attrs));
    let mut args = Vec::from_iter(first);
    for &param in &ty.params[args.len()..] {
        args.push(match param {
            Type::Ptr(_) => roomy_pointer(b),
            _ if b.choices.chance(30) => some_constant(b, param),
            _ if b.choices.chance(8) => across_arms(b, |b| value_or_constant(b, param)),
            _ => some_value(b, param),
        });
    }
    call_or_invoke(b, Inst::new_call(Call { attrs, ..Call::new(ty) }, target, args))
}

/// A pointer that has the room which a generated callee expects.
fn roomy_pointer(b: &mut Builder) -> Value {
    let cell = b.mix.cell;
    match pick_pointer(b, |it| it.cell == cell && it.writable && it.above >= CALLEE_ROOM) {
        Some(pointer) if b.choices.chance(75) => pointer,
        _ if b.choices.coin() => pointer_parameter(b, cell, true),
        _ => {
            let slot = uninitialised_local(b, CALLEE_ROOM / b.size_of(cell));
            initialise(b, slot);
            slot
        }
    }
}

/// Those of a function's attributes that say how arguments are passed, which a call must repeat.
fn passing(attrs: &AttrList) -> AttrList {
    let params = attrs.params.iter().map(|param| param.get("byval").cloned().into_iter().collect());
    AttrList { params: params.collect(), ..AttrList::default() }
}
