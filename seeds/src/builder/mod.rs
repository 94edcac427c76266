//! Builds one function, at the end of a block that moves along.
//!
//! The builder keeps the values that dominate that point, and offers no others as operands, so SSA
//! holds by construction. Parameters are added as operands are wanted, and the result type is
//! settled by the first `ret`. It draws nothing: shapes and mutations are functions over it.

mod blocks;
mod place;

pub(crate) use blocks::{Edge, Grid, Label, LoopFrame, Transformation};
use misfold_ir::{
    Arg, AttrList, Attrs, BinaryOp, BlockId, Body, Constant, Flags, FunctionType, GlobalId, Inst,
    Intern, Module, Name, Op, Releases, Type, Value, intrinsic,
};
pub(crate) use place::Place;
use rustc_hash::FxHashMap;

use crate::choices::Choices;
use crate::mix::Mix;

/// The least and the greatest value that an integer can have. Neither is negative.
pub(crate) type Span = (i64, i64);

pub(crate) struct Builder<'a, 'bytes> {
    pub choices: &'a mut Choices<'bytes>,
    pub mix: Mix,
    pub module: &'a mut Module,
    pub body: Body,
    pub attrs: AttrList,
    function: GlobalId,
    block: BlockId,
    state: State,
}

#[derive(Default)]
struct State {
    result: Option<Type>,
    /// Parameters and globals.
    everywhere: Vec<Value>,
    scope: Vec<Value>,
    unused: Vec<Value>,
    tested: Vec<Value>,
    places: FxHashMap<Value, Place>,
    spans: FxHashMap<Value, Span>,
    constants: Vec<i128>,
    loops: Vec<LoopFrame>,
    depth: usize,
    is_callee: bool,
}

impl<'a, 'bytes> Builder<'a, 'bytes> {
    /// A builder at the entry of `function`, which has no body until [`Builder::install`].
    pub fn new(
        module: &'a mut Module,
        choices: &'a mut Choices<'bytes>,
        mix: Mix,
        function: GlobalId,
    ) -> Self {
        let old = module[function].function_mut().expect("it is a function");
        let result = old.body.is_some().then_some(old.ty.result);
        let (mut body, attrs) = (old.body.take().unwrap_or_default(), old.attrs.clone());
        let block = body.order.first().copied().unwrap_or_else(|| body.add_block(""));
        let everywhere = (0..body.args.len() as u32).map(Value::Arg).collect();
        let state = State { result, everywhere, ..State::default() };
        Builder { choices, mix, module, body, attrs, function, block, state }
    }

    /// A builder of a function that this one is going to call.
    pub fn callee(&mut self, mix: Mix, function: GlobalId) -> Builder<'_, 'bytes> {
        let mut callee = Builder::new(self.module, self.choices, mix, function);
        callee.state.is_callee = true;
        callee.state.depth = self.state.depth + 1 + self.state.loops.len();
        callee
    }

    /// Puts the function as it now stands into the module.
    pub fn install(self) {
        let ty = self.function_type();
        let function = self.module[self.function].function_mut().expect("it is a function");
        (function.ty, function.attrs, function.body) = (ty, self.attrs, Some(self.body));
    }

    pub fn function(&self) -> GlobalId {
        self.function
    }

    pub fn function_type(&self) -> Intern<FunctionType> {
        let params: Vec<_> = self.body.args.iter().map(|arg| arg.ty).collect();
        FunctionType::new(self.result().unwrap_or(Type::Void), params)
    }

    pub fn result(&self) -> Option<Type> {
        self.state.result
    }

    /// Whether generated code calls this function, and so must be able to supply its parameters.
    pub fn is_callee(&self) -> bool {
        self.state.is_callee
    }

    pub fn has(&self, feature: impl Into<Releases>) -> bool {
        self.module.dialect.has(feature)
    }

    pub fn ty(&self, value: Value) -> Type {
        self.body.type_of(value)
    }

    pub fn size_of(&self, ty: Type) -> i64 {
        self.module.layout.alloc_size(ty) as i64
    }

    pub fn index_type(&self) -> Type {
        Type::Int(self.module.layout.pointer(0).index_bits)
    }

    pub fn emit(&mut self, inst: Inst) -> Value {
        self.state.unused.retain(|value| !inst.operands.contains(value));
        if inst.op == Op::Ret {
            self.state.result = Some(inst.operands.first().map_or(Type::Void, |&it| self.ty(it)));
        }
        let has_result = inst.ty != Type::Void;
        let value = self.body.append(self.block, inst).into();
        if has_result {
            self.offer(value);
            self.mark_unused(value);
        }
        value
    }

    /// Emits an operation with no flag.
    pub fn plain(&mut self, op: Op, ty: Type, operands: &[Value]) -> Value {
        self.emit(Inst::new(op, ty, operands.iter().copied()))
    }

    /// Emits `left op right` with exactly these flags.
    pub fn binary_with(&mut self, op: BinaryOp, flags: Flags, left: Value, right: i128) -> Value {
        let ty = self.ty(left);
        let right = self.body.int(ty, right);
        self.emit(Inst::new(Op::Binary(op), ty, [left, right]).with_flags(flags))
    }

    /// A name for a new global of this function.
    pub fn global_name(&self, role: &str) -> Name {
        smol_str::format_smolstr!("{}.{role}", self.module[self.function].name())
    }

    pub fn address_of(&mut self, global: GlobalId) -> Value {
        self.body.constant(self.module.address_of(global))
    }

    /// A call of the function `name`, which is declared if need be. An intrinsic's name gets the
    /// suffixes for its types.
    pub fn call_to(&mut self, name: impl ToString, result: Type, args: &[Value]) -> Inst {
        let params: Vec<_> = args.iter().map(|&arg| self.ty(arg)).collect();
        let ty = FunctionType::new(result, params);
        let callee = self.declare(&name.to_string(), ty);
        Inst::new_call(misfold_ir::Call::new(ty), self.address_of(callee), args.iter().copied())
    }

    pub fn call(&mut self, name: impl ToString, result: Type, args: &[Value]) -> Value {
        let call = self.call_to(name, result, args);
        self.emit(call)
    }

    pub fn declare(&mut self, name: &str, ty: Intern<FunctionType>) -> GlobalId {
        let mangled = intrinsic::mangled_name(name, &ty);
        let id = self.module.declare(mangled.as_deref().unwrap_or(name), ty);
        self.module[id].address_space = self.module.layout.program_space;
        id
    }

    pub fn poison(&mut self, ty: Type) -> Value {
        self.body.constant(Constant::Poison(ty))
    }

    pub fn add_parameter(&mut self, ty: Type, attrs: Attrs) -> Value {
        let index = self.body.args.len();
        self.body.args.push(Arg { ty, name: Name::default() });
        *self.attrs.param_mut(index) = attrs;
        self.offer(Value::Arg(index as u32));
        Value::Arg(index as u32)
    }

    /// The values that may be operands: parameters and globals, then the others, oldest first.
    pub fn available(&self) -> impl Iterator<Item = Value> {
        self.state.everywhere.iter().chain(&self.state.scope).copied()
    }

    pub fn is_available(&self, value: Value) -> bool {
        value.as_inst().is_none() || self.state.scope.contains(&value)
    }

    /// Makes a value that dominates this point available.
    pub fn offer(&mut self, value: Value) {
        let State { scope, everywhere, .. } = &mut self.state;
        if value.as_inst().is_some() { scope.push(value) } else { everywhere.push(value) }
    }

    pub fn hide(&mut self, value: Value) {
        self.state.scope.retain(|&other| other != value);
        self.state.everywhere.retain(|&other| other != value);
    }

    /// The values that wait for a use, oldest first. Operands come from these by preference.
    pub fn unused(&self) -> &[Value] {
        &self.state.unused
    }

    pub fn mark_unused(&mut self, value: Value) {
        self.state.unused.push(value);
    }

    pub fn mark_used(&mut self, value: Value) {
        self.state.unused.retain(|&other| other != value);
    }

    pub fn take_unused(&mut self) -> Vec<Value> {
        std::mem::take(&mut self.state.unused)
    }

    /// What the latest branch or assumption has said something about.
    pub fn tested(&self) -> &[Value] {
        &self.state.tested
    }

    pub fn set_tested(&mut self, value: Value) {
        self.state.tested = vec![value];
    }

    /// Favours what `condition` tests as operands, so that what it implies gets used.
    pub fn recall(&mut self, condition: Value) {
        let mut tested = vec![condition];
        for index in 0..8 {
            let inst = tested.get(index).and_then(|&value| self.body.definition(value));
            let operands = inst.filter(|it| it.ty == Type::I1).map_or(&[][..], |it| &it.operands);
            tested.extend(operands.iter().filter(|&&it| self.body.as_constant(it).is_none()));
        }
        tested.sort_by_key(|&value| self.ty(value) == Type::I1);
        self.state.tested = tested;
    }

    /// # Panics
    /// If the pointer has not been [placed](Builder::placed).
    pub fn place(&self, pointer: Value) -> Place {
        self.state.places[&pointer]
    }

    pub fn known_place(&self, value: Value) -> Option<Place> {
        self.state.places.get(&value).copied()
    }

    pub fn has_pointers(&self) -> bool {
        !self.state.places.is_empty()
    }

    pub fn placed(&mut self, pointer: Value, place: Place) -> Value {
        self.state.places.insert(pointer, place);
        pointer
    }

    pub fn span(&self, value: Value) -> Option<Span> {
        self.state.spans.get(&value).copied()
    }

    pub fn spanned(&mut self, value: Value, span: Span) -> Value {
        self.state.spans.insert(value, span);
        value
    }

    /// The integer constants so far, from which related ones are derived.
    pub fn constants(&self) -> &[i128] {
        &self.state.constants
    }

    pub fn remember(&mut self, value: i128) -> i128 {
        self.state.constants.push(value);
        value
    }

    /// How many statements enclose the present one.
    pub fn depth(&self) -> usize {
        self.state.depth
    }

    pub fn at_depth(&mut self, depth: usize, emit: impl FnOnce(&mut Self)) {
        let outer = std::mem::replace(&mut self.state.depth, depth);
        emit(self);
        self.state.depth = outer;
    }
}

/// The width of an integer or of a vector's integers, and 0 for any other type.
pub(crate) fn width_of(ty: Type) -> u32 {
    ty.scalar().int_width().unwrap_or(0)
}

/// Whether `ty` is an integer, a float or a vector of either.
pub(crate) fn is_numeric(ty: Type) -> bool {
    ty.scalar().is_int() || ty.scalar().is_float()
}

/// A type as part of a function's name, such as `4xi32`.
pub(crate) fn suffix(ty: Type) -> String {
    ty.to_string().replace(|c: char| !c.is_ascii_alphanumeric(), "")
}
