//! Calls: of functions that the oracle stands in for, and of generated ones.

use misfold_ir::{
    Attr, AttrList, BinaryOp, Body, Call, Captures, Flags, GlobalId, Inst, IntPredicate, Linkage,
    MemoryEffects, ModRef, Op, TailKind, Type, Value,
};

use super::places::{CALLEE_ROOM, Place};
use crate::builder::{Builder, is_numeric, suffix};
use crate::function::reserve;
use crate::operation::Operation;
use crate::weights::Mix;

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

impl Builder<'_, '_> {
    fn call_of(&mut self, external: External, result: Type, arg: Value) -> Inst {
        let mut name = format!("{}.{}", external.name(), suffix(self.ty(arg)));
        if result != Type::Void {
            name = name + "." + &suffix(result);
        }
        self.call_declared(&name, result, &[arg], || external.attrs())
    }

    /// A call of `name`, which is declared with these attributes if it is new.
    pub fn call_declared(
        &mut self,
        name: &str,
        result: Type,
        args: &[Value],
        attrs: impl FnOnce() -> AttrList,
    ) -> Inst {
        let is_new = self.module.find(name).is_none();
        let call = self.call_to(name, result, args);
        let callee = call.callee().and_then(|callee| self.body.as_global(callee));
        if let Some(function) =
            callee.filter(|_| is_new).and_then(|id| self.module[id].function_mut())
        {
            function.attrs = attrs();
        }
        call
    }

    /// A call that lets the oracle see `value`, and that the optimizer must keep.
    pub fn observation(&mut self, value: Value) -> Inst {
        self.call_of(External::Use, Type::Void, value)
    }

    /// Gives a value one more use, which many folds depend on its not having.
    pub fn extra_use(&mut self) {
        let Some(value) = self.pick_typed(is_numeric) else { return };
        let call = self.observation(value);
        self.body.append(self.block, call);
    }

    pub fn external_call(&mut self) {
        use External::*;
        let external = self.choices.pick(&[Check, Check, Pure, Reads, Updates, Anything, Anything]);
        let arg = match external {
            Reads => self.readable(),
            Updates => self.writable(),
            Anything if self.choices.coin() => self.writable(),
            _ => self.some_scalar_int(),
        };
        let returns =
            matches!(external, Pure | Reads) || matches!(external, Anything) && self.choices.coin();
        let result = if returns { Type::Int(self.mix.width) } else { Type::Void };
        let mut call = self.call_of(external, result, arg);
        if self.annotates() {
            *call.call_mut().expect("it is a call").attrs.param_mut(0) =
                self.value_attrs(self.ty(arg));
        }
        self.call_or_invoke(call);
    }

    /// Builds an internal function from the same mix, and whatever `fill` emits.
    fn callee(&mut self, fill: impl FnOnce(&mut Builder, GlobalId)) -> GlobalId {
        let id = reserve(self.module, self.global_name("callee"), Linkage::Internal);
        let name = self.module[id].name().clone();
        let mix = Mix { statements: self.choices.within(1..=6) as usize, ..self.mix.clone() };
        let mut callee = Builder::new(self.module, self.choices, mix, name, Body::default());
        (callee.is_callee, callee.depth) = (true, self.depth + 1 + self.loops.len());
        fill(&mut callee, id);
        if callee.choices.chance(30) {
            let keyword = callee.choices.pick(&["noinline", "alwaysinline"]);
            callee.attrs.function.insert(Attr::flag(keyword));
        }
        callee.finish(id);
        id
    }

    pub fn internal_call(&mut self) {
        let callee = self.callee(|callee, _| {
            callee.statements(usize::MAX);
            callee.ret(true);
            if callee.choices.chance(20) {
                callee.parameter(Type::Int(callee.mix.width));
            }
        });
        let other = if self.choices.chance(25) { self.twin_of(callee) } else { callee };
        for called in &[callee, other][..self.choices.pick(&[1, 2, 2])] {
            let target = match callee != other && self.choices.chance(40) {
                true => self.dispatch([callee, other]),
                false => self.address_of(*called),
            };
            let result = self.call_with(callee, target, None);
            if self.choices.chance(10) {
                self.waiting.retain(|&value| value != result);
            }
            self.some_statements(0, 1);
        }
    }

    /// The address of one of two functions, chosen by a condition or looked up in a table.
    fn dispatch(&mut self, functions: [GlobalId; 2]) -> Value {
        if self.choices.coin() {
            let addresses = functions.map(|function| self.address_of(function));
            return self.choose(addresses);
        }
        let entries = functions.map(|function| self.module.address_of(function));
        let table = self.table(Type::PTR, entries.into());
        // Other statements would read its pointers as numbers.
        self.everywhere.retain(|&value| value != table);
        let (zero, index) =
            (self.body.int(self.index_type(), 0), self.bounded(self.index_type(), 1));
        let place = self.places[&table].astray();
        let entry = self.gep(Type::array(Type::PTR, 2), &[table, zero, index], place, true);
        self.places.insert(entry, Place { private: true, ..place });
        self.load_as(Type::PTR, entry)
    }

    /// A function that counts its first argument down, and calls itself last or nearly so.
    pub fn recursion(&mut self) {
        if self.is_callee {
            return;
        }
        let callee = self.callee(|callee, id| callee.recursive_body(id));
        let depth = self.bounded(Type::I32, DEEPEST_RECURSION);
        let target = self.address_of(callee);
        self.call_with(callee, target, Some(depth));
    }

    fn recursive_body(&mut self, own: GlobalId) {
        let (depth, zero) = (self.parameter(Type::I32), self.body.int(Type::I32, 0));
        self.attrs.params.clear();
        let (mut base, mut step) = (self.label(), self.label());
        let is_done = self.plain(Op::ICmp(IntPredicate::Eq), Type::I1, &[depth, zero]);
        self.branch(is_done, &mut base, &mut step);
        self.enter(base);
        self.some_statements(0, 1);
        self.ret(false);
        self.enter(step);
        self.some_statements(1, 4);

        // The call settles the function's type, so every operand is found before it.
        let result = self.result.expect("the base case has returned");
        let other = (result != Type::Void && self.choices.chance(60)).then(|| self.value(result));
        let mut args = vec![self.binary_with(BinaryOp::Add, Flags::empty(), depth, -1)];
        for index in 1..self.body.args.len() as u32 {
            let ty = self.ty(Value::Arg(index));
            args.push(self.pick_typed(|it| it == ty && !ty.is_ptr()).unwrap_or(Value::Arg(index)));
        }
        let call = Call { attrs: passing(&self.attrs), ..Call::new(self.function_type()) };
        let is_tail = !args.iter().any(|&arg| self.ty(arg).is_ptr()) && self.choices.coin();
        let call = Call { tail: is_tail.then_some(TailKind::Tail), ..call };
        let callee = self.address_of(own);
        let mut value = self.emit(Inst::new_call(call, callee, args));
        if let Some(other) = other {
            let op = self.binary_op(result);
            value = self.apply(Operation::Binary(op), &[value, other]);
        }
        self.emit(Inst::new(Op::Ret, Type::Void, (result != Type::Void).then_some(value)));
    }

    /// Calls `target`, which is `callee` or takes the same arguments.
    fn call_with(&mut self, callee: GlobalId, target: Value, first: Option<Value>) -> Value {
        let function = self.module[callee].function().expect("it is a function");
        let (ty, attrs) = (function.ty, passing(&function.attrs));
        let mut args = Vec::from_iter(first);
        for &param in &ty.params[args.len()..] {
            args.push(match param.is_ptr() {
                true => self.roomy_pointer(),
                false if self.choices.chance(30) => self.constant(param),
                false if self.choices.chance(8) => {
                    self.across_arms(|it| it.value_or_constant(param))
                }
                false => self.value(param),
            });
        }
        self.call_or_invoke(Inst::new_call(Call { attrs, ..Call::new(ty) }, target, args))
    }

    /// A pointer that has the room which a generated callee expects.
    fn roomy_pointer(&mut self) -> Value {
        let cell = self.mix.cell;
        match self.pick_pointer(|it| it.cell == cell && it.writable && it.above >= CALLEE_ROOM) {
            Some(pointer) if self.choices.chance(75) => pointer,
            _ if self.choices.coin() => self.pointer_parameter(cell, true),
            _ => {
                let slot = self.uninitialised_local(CALLEE_ROOM / self.size_of(cell));
                self.initialise(slot);
                slot
            }
        }
    }
}

/// Those of a function's attributes that say how arguments are passed, which a call must repeat.
fn passing(attrs: &AttrList) -> AttrList {
    let params = attrs.params.iter().map(|param| param.get("byval").cloned().into_iter().collect());
    AttrList { params: params.collect(), ..AttrList::default() }
}
