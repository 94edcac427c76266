//! The labels of globals, values and blocks: a number for each that has no name, and a suffix for
//! each whose name is taken.

use cranelift_entity::SecondaryMap;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Writer;
use crate::intrinsic::{self, RetiredOperand};
use crate::{
    BlockId, Body, Constant, Dialect, GlobalId, GlobalKind, InstId, Module, Name, Type, Value,
};

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Label {
    /// It has been removed, or gives no value.
    #[default]
    None,
    Number(u32),
    Name,
    Suffixed(u32),
}

/// How an older release has an intrinsic.
pub(super) struct OldIntrinsic {
    pub name: Name,
    pub operand: Option<RetiredOperand>,
}

pub(super) struct GlobalNames {
    /// As LLVM orders them: variables, aliases, indirect functions, functions.
    pub order: Vec<GlobalId>,
    pub labels: SecondaryMap<GlobalId, Label>,
    pub old_intrinsics: FxHashMap<GlobalId, OldIntrinsic>,
}

impl GlobalNames {
    pub fn new(module: &Module, dialect: Dialect) -> Self {
        let mut order = module.globals().to_vec();
        order.sort_by_key(|&id| match module[id].kind {
            GlobalKind::Variable(_) => 0,
            GlobalKind::Alias { .. } => 1,
            GlobalKind::IFunc { .. } => 2,
            GlobalKind::Function(_) => 3,
        });
        let (mut labels, mut old_intrinsics) = (SecondaryMap::new(), FxHashMap::default());
        let mut numbers = (0..).map(Label::Number);
        for &id in &order {
            let name = module[id].name();
            labels[id] =
                if name.is_empty() { numbers.next().unwrap_or_default() } else { Label::Name };
            let operand = RetiredOperand::of(name).filter(|old| !dialect.has(old.successor()));
            let old_name = intrinsic::name_in(name, dialect);
            if operand.is_some() || old_name.is_some() {
                let name = old_name.unwrap_or_else(|| name.clone());
                old_intrinsics.insert(id, OldIntrinsic { name, operand });
            }
        }
        GlobalNames { order, labels, old_intrinsics }
    }
}

#[derive(Clone)]
pub(super) struct Scope<'m> {
    pub function: GlobalId,
    pub body: &'m Body,
    pub args: Vec<Label>,
    pub blocks: SecondaryMap<BlockId, Label>,
    pub insts: SecondaryMap<InstId, Label>,
}

struct Labeller<'m> {
    body: &'m Body,
    next_number: u32,
    taken: FxHashSet<&'m str>,
    /// Every name in the body. Only a clash needs them.
    wished: FxHashSet<&'m str>,
    last_suffix: FxHashMap<&'m str, u32>,
}

impl<'m> Labeller<'m> {
    fn label(&mut self, name: &'m str) -> Label {
        if name.is_empty() {
            self.next_number += 1;
            return Label::Number(self.next_number - 1);
        } else if self.taken.insert(name) {
            return Label::Name;
        }
        let body = self.body;
        if self.wished.is_empty() {
            self.wished.extend(body.args.iter().map(|arg| arg.name.as_str()));
            self.wished.extend(body.order.iter().map(|&block| body[block].name.as_str()));
            self.wished.extend(body.insts().map(|inst| body[inst].name.as_str()));
        }
        let suffix = self.last_suffix.entry(name).or_default();
        *suffix += 1;
        while self.wished.contains(format!("{name}.{suffix}").as_str()) {
            *suffix += 1;
        }
        Label::Suffixed(*suffix)
    }
}

impl<'m> Scope<'m> {
    pub fn new(module: &'m Module, function: GlobalId) -> Option<Self> {
        let body = module[function].body()?;
        let (taken, wished, last_suffix) = Default::default();
        let mut labeller = Labeller { body, next_number: 0, taken, wished, last_suffix };
        labeller.taken.reserve(body.order.len() * 4);
        let args = body.args.iter().map(|arg| labeller.label(&arg.name)).collect();
        let mut blocks = SecondaryMap::with_capacity(body.block_capacity());
        let mut insts = SecondaryMap::with_capacity(body.inst_capacity());
        for &block in &body.order {
            blocks[block] = labeller.label(&body[block].name);
            for &inst in body[block].insts().iter().filter(|&&inst| body[inst].ty != Type::Void) {
                insts[inst] = labeller.label(&body[inst].name);
            }
        }
        Some(Scope { function, body, args, blocks, insts })
    }
}

impl<'m> Writer<'m> {
    /// # Panics
    /// Outside a function.
    pub(super) fn scope(&self) -> &Scope<'m> {
        self.scope.as_ref().expect("the printer is within a function that has a body")
    }

    pub(super) fn label(&mut self, sigil: &str, label: Label, name: &str) {
        self.push(sigil);
        match label {
            Label::None => self.push("<removed>"),
            Label::Number(number) => self.number(number),
            Label::Name => crate::spelling::push_name(&mut self.out, name),
            Label::Suffixed(suffix) => {
                crate::spelling::push_name(&mut self.out, &format!("{name}.{suffix}"))
            }
        }
    }

    pub(super) fn global_name(&mut self, id: GlobalId) {
        let (names, module) = (self.names, self.module);
        let name = names.old_intrinsics.get(&id).map_or(module[id].name(), |old| &old.name);
        self.label("@", names.labels[id], name);
    }

    pub(super) fn block(&mut self, block: BlockId) {
        let scope = self.scope();
        self.label("%", scope.blocks[block], &scope.body[block].name);
    }

    pub(super) fn value(&mut self, value: Value) {
        let scope = self.scope();
        let body = scope.body;
        match value {
            Value::Const(id) => self.constant(&body[id]),
            Value::Arg(index) => {
                self.label("%", scope.args[index as usize], &body.args[index as usize].name);
            }
            Value::Inst(id) => self.label("%", scope.insts[id], &body[id].name),
        }
    }

    pub(super) fn typed_value(&mut self, value: Value) {
        self.ty(self.scope().body.type_of(value));
        self.push(" ");
        self.value(value);
    }

    pub(super) fn block_address(&mut self, function: GlobalId, block: BlockId) {
        let module = self.module;
        let scope =
            self.other_scopes.entry(function).or_insert_with(|| Scope::new(module, function));
        let scope = scope.as_ref().filter(|scope| scope.blocks[block] != Label::None);
        let (label, name) =
            scope.map_or((Label::None, ""), |scope| (scope.blocks[block], &scope.body[block].name));
        self.push("blockaddress(");
        self.global_name(function);
        self.label(", %", label, name);
        self.push(")");
    }

    /// Whether all that a constant mentions is still there. Only metadata may mention what is not.
    pub(super) fn is_intact(&self, constant: &Constant) -> bool {
        let mut intact = true;
        constant.visit_globals(&mut |id| intact &= self.names.labels[id] != Label::None);
        intact
    }
}
