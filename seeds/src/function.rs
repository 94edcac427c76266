//! The end of a function: its result, and keeping every other value alive.

use misfold_ir::{
    Access, Attr, Attrs, Function, FunctionType, Global, GlobalId, GlobalKind, Inst, Intern,
    Linkage, Module, Name, Op, Type, Value, Variable,
};

use crate::builder::{Builder, is_numeric};

/// Adds a function that is to be filled in later, so that its name is settled.
pub(crate) fn reserve(module: &mut Module, name: Name, linkage: Linkage) -> GlobalId {
    let function = Function::new(FunctionType::new(Type::Void, []), None);
    let mut global = Global::new(name, GlobalKind::Function(Box::new(function)));
    global.linkage = linkage;
    module.add(global)
}

impl Builder<'_, '_> {
    /// Whether `value` means the same to the caller of the source and of the target. A pointer
    /// that can be accessed does, but it says little.
    fn is_worth_showing(&self, value: Value) -> bool {
        let is_result = |place: &crate::shapes::Place| !place.private && place.above == 0;
        is_numeric(self.ty(value)) || self.places.get(&value).is_some_and(is_result)
    }

    /// Returns the latest value that has no use. Only the last `ret` may return a pointer, since
    /// the first settles the type for all.
    pub fn ret(&mut self, is_last: bool) {
        let suits = |ty: Type| match self.result {
            Some(result) => ty == result || ty.is_int() && result.is_int(),
            None => is_last || !ty.is_ptr(),
        };
        let is_fit =
            |&it: &Value| self.is_worth_showing(it) && suits(self.ty(it)) && self.is_available(it);
        let value = match (self.waiting.iter().copied().rfind(is_fit), self.result) {
            (Some(value), result) => Some(self.resize(value, result.unwrap_or(self.ty(value)))),
            (None, Some(Type::Void)) => None,
            (None, Some(result)) => Some(self.value_or_constant(result)),
            (None, None) if is_last && !self.places.is_empty() && self.choices.coin() => None,
            (None, None) => Some(self.some_number()),
        };
        self.result = Some(value.map_or(Type::Void, |value| self.ty(value)));
        self.emit(Inst::new(Op::Ret, Type::Void, value));
    }

    /// Shows each value that still has no use: in the present block, which has its terminator, if
    /// it is available there, or else in its own.
    pub fn observe_unused(&mut self) {
        let by_call = self.choices.pick(&[100, 100, 50, 0]);
        for value in std::mem::take(&mut self.waiting) {
            let Some(inst) = value.as_inst().filter(|_| self.is_worth_showing(value)) else {
                continue;
            };
            let block =
                if self.is_available(value) { Some(self.block) } else { self.body.block_of(inst) };
            let Some(end) = block.and_then(|block| self.body.terminator(block)) else { continue };
            let ty = self.ty(value);
            let layout = &self.module.layout;
            let fills_bytes = !ty.is_scalable() && layout.bit_size(ty.scalar()).is_multiple_of(8);
            let observation = match fills_bytes && !self.choices.chance(by_call) {
                true => self.store_to_output(value),
                false => self.observation(value),
            };
            self.body.insert_before(end, observation);
        }
    }

    fn store_to_output(&mut self, value: Value) -> Inst {
        let ty = self.ty(value);
        let variable = Variable { ty, constant: false, initializer: None, attrs: Attrs::default() };
        let output =
            self.module.add(Global::new(self.global_name("out"), GlobalKind::Variable(variable)));
        let access = Access::aligned(self.module.layout.abi_align(ty));
        self.module[output].align = Some(access.align);
        Inst::new(Op::Store(access), Type::Void, [value, self.address_of(output)])
    }

    pub fn function_type(&self) -> Intern<FunctionType> {
        let params: Vec<_> = self.body.args.iter().map(|arg| arg.ty).collect();
        FunctionType::new(self.result.unwrap_or(Type::Void), params)
    }

    /// Puts the function, all of whose blocks have ended, in the place of `id`.
    pub fn finish(mut self, id: GlobalId) {
        self.observe_unused();
        self.attrs.result = self.value_attrs(self.result.unwrap_or(Type::Void));
        for (keyword, rate) in [("mustprogress", 50), ("optsize", 20)] {
            if self.annotates() && self.choices.chance(rate) {
                self.attrs.function.insert(Attr::flag(keyword));
            }
        }
        if self.mix.vector.is_some_and(|vector| vector.scalable) && self.choices.coin() {
            self.attrs.function.insert(Attr::VscaleRange(1, 4));
        }
        if self.mix.has_profile {
            let calls = self.profile();
            self.module[id].attachments.push(calls);
        }
        self.install(id);
    }

    /// Makes `id` the function as it now stands.
    pub fn install(self, id: GlobalId) {
        let ty = self.function_type();
        let function = self.module[id].function_mut().expect("it is a function");
        (function.ty, function.attrs, function.body) = (ty, self.attrs, Some(self.body));
    }
}
