//! A module and its globals.

use std::ops::{Index, IndexMut};
use std::sync::Arc;

use cranelift_entity::{PrimaryMap, entity_impl};
use internment::Intern;
use rustc_hash::FxHashMap;
use strum::{Display, EnumString};

use crate::{
    Attachment, AttrList, Attrs, Body, Constant, DataLayout, Dialect, FunctionType, Inst,
    Intrinsic, Metadata, MetadataId, MetadataNode, Name, ParseError, Type,
};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct GlobalId(u32);
entity_impl!(GlobalId, "@");

#[derive(Clone, Debug, Default)]
pub struct Module {
    /// The release that it was generated for, or whose syntax its text has.
    pub dialect: Dialect,
    /// Whether to write no `splat`, because its text had none and may be older than it looks.
    pub spells_out_splats: bool,
    /// The same for the floating-point literals that are new in LLVM 23.
    pub(crate) keeps_hex_floats: bool,
    pub source_filename: Option<Name>,
    pub triple: Option<Name>,
    pub layout: DataLayout,
    /// The lines of `module asm`, each after its properties as they were spelt.
    pub asm: Vec<(Name, Name)>,
    /// Each comdat's name and selection kind.
    pub comdats: Vec<(Name, Name)>,
    /// The printer writes only the nodes that something refers to.
    pub metadata: PrimaryMap<MetadataId, MetadataNode>,
    pub named_metadata: Vec<(Name, Vec<Metadata>)>,
    /// Top-level entries that are only kept, such as summary entries, as they were spelt.
    pub verbatim: Vec<Name>,
    /// The structs that are mentioned only inside a type that is kept as text.
    pub kept_types: Vec<Type>,
    pub(crate) first_unread: Option<Arc<ParseError>>,
    globals: PrimaryMap<GlobalId, Global>,
    order: Vec<GlobalId>,
    by_name: FxHashMap<Name, GlobalId>,
}

#[derive(Clone, Debug)]
pub struct Global {
    name: Name,
    pub kind: GlobalKind,
    pub linkage: Linkage,
    pub address_space: u32,
    pub align: Option<u64>,
    /// Keywords after the linkage, as spelt: `dso_local`, `hidden`, `thread_local(…)`,
    /// `unnamed_addr`, `externally_initialized`, …
    pub qualifiers: Vec<Name>,
    /// Clauses at the end, as spelt: `section "…"`, `gc "…"`, `no_sanitize_address`, …
    pub clauses: Vec<Name>,
    pub comdat: Option<Name>,
    pub attachments: Vec<Attachment>,
    /// Where it starts in the text that it was parsed from, counted from 1, or else 0.
    pub line: u32,
    /// Why [`read_tolerantly`](crate::read_tolerantly) left only its name.
    pub unread: Option<Arc<ParseError>>,
}

#[derive(Clone, Debug)]
pub enum GlobalKind {
    Variable(Variable),
    Function(Box<Function>),
    Alias { ty: Type, aliasee: Constant },
    IFunc { ty: Type, resolver: Constant },
}

#[derive(Clone, Debug)]
pub struct Variable {
    pub ty: Type,
    pub constant: bool,
    pub initializer: Option<Constant>,
    pub attrs: Attrs,
}

#[derive(Clone, Debug)]
pub struct Function {
    pub ty: Intern<FunctionType>,
    pub attrs: AttrList,
    /// The calling convention as spelt, or empty for C's.
    pub convention: Name,
    /// `prefix`, `prologue` and `personality`, each with its operand.
    pub extras: Vec<(Name, Constant)>,
    pub body: Option<Body>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Display, EnumString)]
#[strum(serialize_all = "snake_case")]
pub enum Linkage {
    #[default]
    External,
    Private,
    Internal,
    AvailableExternally,
    Linkonce,
    LinkonceOdr,
    Weak,
    WeakOdr,
    Common,
    Appending,
    ExternWeak,
}

impl Linkage {
    /// Whether no other module can name the global.
    pub fn is_local(self) -> bool {
        matches!(self, Self::Private | Self::Internal)
    }

    /// Whether the linker may put a different definition in its place.
    pub fn is_interposable(self) -> bool {
        matches!(self, Self::Linkonce | Self::Weak | Self::Common | Self::ExternWeak)
    }
}

impl Function {
    pub fn new(ty: Intern<FunctionType>, body: Option<Body>) -> Function {
        let (attrs, convention) = (AttrList::default(), Name::default());
        Function { ty, attrs, convention, extras: Vec::new(), body }
    }
}

impl Global {
    pub fn new(name: impl Into<Name>, kind: GlobalKind) -> Global {
        Global {
            name: name.into(),
            kind,
            linkage: Linkage::External,
            address_space: 0,
            align: None,
            qualifiers: Vec::new(),
            clauses: Vec::new(),
            comdat: None,
            attachments: Vec::new(),
            line: 0,
            unread: None,
        }
    }

    /// What an id stands for while it stands for nothing.
    pub(crate) fn placeholder() -> Global {
        let attrs = Attrs::default();
        let variable = Variable { ty: Type::I8, constant: false, initializer: None, attrs };
        Global::new("", GlobalKind::Variable(variable))
    }

    pub(crate) fn give_up(&mut self, error: Arc<ParseError>) {
        let (name, address_space) = (std::mem::take(&mut self.name), self.address_space);
        *self = Global { name, address_space, unread: Some(error), ..Global::placeholder() };
    }

    /// Whether it is a function without a body or a variable without an initializer.
    pub fn is_declaration(&self) -> bool {
        match &self.kind {
            GlobalKind::Variable(variable) => variable.initializer.is_none(),
            GlobalKind::Function(function) => function.body.is_none(),
            _ => false,
        }
    }

    /// Whether its name is one that LLVM keeps for intrinsics and its own lists.
    pub fn is_intrinsic(&self) -> bool {
        self.name.starts_with("llvm.")
    }

    /// Change it with [`Module::rename`].
    pub fn name(&self) -> &Name {
        &self.name
    }

    pub fn function(&self) -> Option<&Function> {
        match &self.kind {
            GlobalKind::Function(function) => Some(function),
            _ => None,
        }
    }

    pub fn function_mut(&mut self) -> Option<&mut Function> {
        match &mut self.kind {
            GlobalKind::Function(function) => Some(function),
            _ => None,
        }
    }

    pub fn variable(&self) -> Option<&Variable> {
        match &self.kind {
            GlobalKind::Variable(variable) => Some(variable),
            _ => None,
        }
    }

    pub fn body(&self) -> Option<&Body> {
        self.function()?.body.as_ref()
    }

    pub fn body_mut(&mut self) -> Option<&mut Body> {
        self.function_mut()?.body.as_mut()
    }

    /// Calls `visit` with each global that this one mentions outside metadata, maybe repeatedly.
    pub fn visit_globals(&self, visit: &mut impl FnMut(GlobalId)) {
        match &self.kind {
            GlobalKind::Variable(variable) => {
                variable.initializer.iter().for_each(|value| value.visit_globals(visit));
            }
            GlobalKind::Alias { aliasee: value, .. }
            | GlobalKind::IFunc { resolver: value, .. } => {
                value.visit_globals(visit);
            }
            GlobalKind::Function(function) => {
                function.extras.iter().for_each(|(_, value)| value.visit_globals(visit));
                let Some(body) = &function.body else { return };
                let operands = body.insts().flat_map(|inst| &body[inst].operands);
                let constants = operands.filter_map(|&operand| body.as_constant(operand));
                constants.for_each(|value| value.visit_globals(visit));
            }
        }
    }
}

impl Module {
    pub fn new(dialect: Dialect) -> Module {
        Module { dialect, ..Module::default() }
    }

    /// The globals that have not been removed, in order.
    pub fn globals(&self) -> &[GlobalId] {
        &self.order
    }

    /// The functions that have a body, in order.
    pub fn definitions(&self) -> impl Iterator<Item = (GlobalId, &Body)> {
        self.order.iter().filter_map(|&id| Some((id, self[id].body()?)))
    }

    pub fn find(&self, name: &str) -> Option<GlobalId> {
        self.by_name.get(name).copied()
    }

    /// Adds a global at the end. If its name is taken, it gets a numbered suffix.
    pub fn add(&mut self, global: Global) -> GlobalId {
        let id = self.reserve();
        self.define(id, global.name.clone(), global);
        id
    }

    /// An id for a global that is still to be [defined](Self::define).
    pub(crate) fn reserve(&mut self) -> GlobalId {
        self.globals.push(Global::placeholder())
    }

    pub(crate) fn define(&mut self, id: GlobalId, name: Name, global: Global) {
        self.globals[id] = Global { name: Name::default(), ..global };
        self.order.push(id);
        self.rename(id, name);
    }

    /// The node that `metadata` is or refers to.
    pub fn node<'m>(&'m self, metadata: &'m Metadata) -> Option<&'m MetadataNode> {
        match metadata {
            Metadata::Node(id) => self.metadata.get(*id),
            Metadata::Inline(node) => Some(node),
            _ => None,
        }
    }

    /// The function of this name, which is declared first if there is none.
    pub fn declare(&mut self, name: &str, ty: Intern<FunctionType>) -> GlobalId {
        self.find(name).unwrap_or_else(|| {
            self.add(Global::new(name, GlobalKind::Function(Box::new(Function::new(ty, None)))))
        })
    }

    /// If the name is taken, it gets a numbered suffix.
    pub fn rename(&mut self, id: GlobalId, name: Name) {
        self.by_name.remove(&self.globals[id].name);
        let mut free = name.clone();
        let mut suffix = 0;
        while self.by_name.contains_key(&free) {
            suffix += 1;
            free = smol_str::format_smolstr!("{name}.{suffix}");
        }
        if !free.is_empty() {
            self.by_name.insert(free.clone(), id);
        }
        self.globals[id].name = free;
    }

    /// Removes the other globals. Uses are the caller's business, but metadata may still name one.
    pub fn retain(&mut self, mut keep: impl FnMut(GlobalId, &Global) -> bool) {
        self.order.retain(|&id| {
            let global = &mut self.globals[id];
            let kept = keep(id, global);
            if !kept {
                self.by_name.remove(&std::mem::take(&mut global.name));
                if let Some(function) = global.function_mut() {
                    function.body = None;
                }
            }
            kept
        });
    }

    /// Puts the globals in the order of `key`.
    pub fn sort_globals_by_key<K: Ord>(&mut self, mut key: impl FnMut(GlobalId, &Global) -> K) {
        self.order.sort_by_key(|&id| key(id, &self.globals[id]));
    }

    pub fn address_of(&self, id: GlobalId) -> Constant {
        Constant::Global(id, self[id].address_space)
    }

    /// The global that `inst`, an instruction of `body`, calls by name.
    pub fn callee(&self, body: &Body, inst: &Inst) -> Option<&Global> {
        body.as_global(inst.callee()?).map(|id| &self[id])
    }

    /// The known intrinsic that `inst`, an instruction of `body`, calls.
    pub fn intrinsic(&self, body: &Body, inst: &Inst) -> Option<Intrinsic> {
        Intrinsic::named(self.callee(body, inst)?.name())
    }

    /// `roots` and every global that they mention, however indirectly, in the order found.
    pub fn reachable(&self, roots: impl IntoIterator<Item = GlobalId>) -> Vec<GlobalId> {
        let mut seen = rustc_hash::FxHashSet::default();
        let mut found: Vec<_> = roots.into_iter().filter(|&id| seen.insert(id)).collect();
        let mut next = 0;
        while let Some(&id) = found.get(next) {
            self[id].visit_globals(&mut |other| {
                if seen.insert(other) {
                    found.push(other);
                }
            });
            next += 1;
        }
        found
    }

    /// The first thing that [`read_tolerantly`](crate::read_tolerantly) could not read.
    pub fn first_unread(&self) -> Option<&ParseError> {
        self.first_unread.as_deref()
    }

    /// Why `root`, or something that it reaches, could not be read.
    pub fn unread_from(&self, root: GlobalId) -> Option<&ParseError> {
        self.first_unread.as_ref()?;
        self.reachable([root]).into_iter().find_map(|id| self[id].unread.as_deref())
    }

    /// A copy without the other globals, and without numbered metadata.
    pub(crate) fn with_globals(&self, keep: impl Fn(GlobalId) -> bool) -> Module {
        let order: Vec<_> = self.order.iter().copied().filter(|&id| keep(id)).collect();
        let copy = |(id, global): (_, &Global)| {
            if keep(id) { global.clone() } else { Global::placeholder() }
        };
        let named = order.iter().map(|&id| (self[id].name.clone(), id));
        let used: rustc_hash::FxHashSet<_> =
            order.iter().filter_map(|&id| self[id].comdat.as_ref()).collect();
        Module {
            dialect: self.dialect,
            spells_out_splats: self.spells_out_splats,
            keeps_hex_floats: self.keeps_hex_floats,
            source_filename: self.source_filename.clone(),
            triple: self.triple.clone(),
            layout: self.layout.clone(),
            asm: self.asm.clone(),
            comdats: self.comdats.iter().filter(|(name, _)| used.contains(name)).cloned().collect(),
            metadata: PrimaryMap::new(),
            named_metadata: self.named_metadata.clone(),
            verbatim: self.verbatim.clone(),
            kept_types: self.kept_types.clone(),
            first_unread: self.first_unread.clone(),
            globals: self.globals.iter().map(copy).collect(),
            by_name: named.filter(|(name, _)| !name.is_empty()).collect(),
            order,
        }
    }

    /// Lets `edit` change a function's body while it reads the rest of the module, in which that
    /// body is meanwhile empty. Gives `None` if the global has no body.
    pub fn edit_body<T>(
        &mut self,
        id: GlobalId,
        edit: impl FnOnce(&Module, &mut Body) -> T,
    ) -> Option<T> {
        let mut body = std::mem::take(self[id].body_mut()?);
        let result = edit(self, &mut body);
        *self[id].body_mut()? = body;
        Some(result)
    }

    pub fn instruction_count(&self) -> usize {
        self.definitions().map(|(_, body)| body.instruction_count()).sum()
    }
}

impl Index<GlobalId> for Module {
    type Output = Global;

    fn index(&self, id: GlobalId) -> &Global {
        &self.globals[id]
    }
}

impl IndexMut<GlobalId> for Module {
    fn index_mut(&mut self, id: GlobalId) -> &mut Global {
        &mut self.globals[id]
    }
}
