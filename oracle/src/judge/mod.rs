//! Decides whether a target function refines a source function.

mod annotations;
mod checker;
mod effort;
mod explain;

mod pair;
mod unchanged;

use std::cell::RefCell;
use std::rc::Rc;
use std::time::Instant;

use misfold_ir::{Constant, Dialect, GlobalId, GlobalKind, Linkage, Module};

pub use self::annotations::without_unmodelled;
use self::checker::Checker;
pub use self::effort::Effort;
use self::pair::Pair;
use self::unchanged::Changes;
use crate::addresses::AddressMap;
use crate::input::Input;
use crate::native::{MachineCode, SharedCode};
use crate::rules::Side;
use crate::solver::{Connection, Solver};
use crate::verdict::{Judgement, Reason, Verdict};

#[derive(Clone, Debug)]
pub struct Options {
    /// The release whose rules apply.
    pub dialect: Dialect,
    pub effort: Effort,
    /// Tried before any others. They need not fit the function.
    pub first_inputs: Vec<Input>,
    /// Asked for more inputs when the others have shown nothing.
    pub solver: Option<Solver>,
    /// Whether arguments and the results of calls may be `undef`.
    pub undef: bool,
    /// Whether the optimizer was told that there are no other threads, or to lower atomics.
    pub single_threaded: bool,
    /// From then on, judgements are [`Reason::Interrupted`].
    pub deadline: Option<Instant>,
}

impl Options {
    pub fn new(dialect: Dialect, effort: Effort) -> Self {
        Options {
            dialect,
            effort,
            first_inputs: Vec::new(),
            solver: None,
            undef: false,
            single_threaded: false,
            deadline: None,
        }
    }
}

/// Which functions an optimizer must leave fit to be called with any arguments.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    /// Those that another module can call.
    Visible,
    /// All of them, since the pipeline looks at one function at a time.
    EveryFunction,
}

pub fn entry_points(module: &Module, scope: Scope) -> Vec<GlobalId> {
    let is_visible = |id: GlobalId| {
        !module[id].linkage.is_local() && module[id].linkage != Linkage::AvailableExternally
    };
    module
        .definitions()
        .map(|(id, _)| id)
        .filter(|&id| scope == Scope::EveryFunction || is_visible(id))
        .collect()
}

/// Judges the functions of one pair of modules, and shares the work that they have in common.
pub struct Judge<'m> {
    source: &'m Module,
    target: &'m Module,
    options: Options,
    addresses: Rc<AddressMap<'m>>,
    changes: Option<Changes>,
    /// One for each `vscale` that has been needed.
    pairs: Vec<Pair<'m>>,
    /// What runs in place of the target's IR.
    code: Option<SharedCode<'m>>,
    connection: Option<Connection>,
}

impl<'m> Judge<'m> {
    pub fn new(source: &'m Module, target: &'m Module, options: &Options) -> Self {
        let addresses = Rc::new(AddressMap::new(source, target));
        Judge {
            source,
            target,
            options: options.clone(),
            addresses,
            changes: None,
            pairs: Vec::new(),
            code: None,
            connection: options.solver.map(Connection::new),
        }
    }

    /// A judge with which [`Judge::compare`] sets a function of `module` against its machine code.
    pub fn for_machine_code(
        module: &'m Module,
        code: impl MachineCode + 'm,
        options: &Options,
    ) -> Self {
        let addresses = Rc::new(AddressMap::for_machine_code(module, &code));
        let (options, code) = (options.clone(), Some(Rc::new(RefCell::new(code)) as _));
        Judge {
            source: module,
            target: module,
            options,
            addresses,
            changes: None,
            pairs: Vec::new(),
            code,
            connection: None,
        }
    }

    /// Whether the two functions and all that they reach are the same but for names.
    pub fn is_unchanged(&mut self, source: GlobalId, target: GlobalId) -> bool {
        let changes = self.changes.get_or_insert_with(|| Changes::new(&self.addresses));
        changes.spare(&self.addresses, source, target)
    }

    /// Judges a function of the source against the one of that name in the target.
    pub fn entry(&mut self, source: GlobalId) -> Judgement {
        let verdict = match self
            .addresses
            .global_of(Side::Target, self.addresses.object_of(Side::Source, source))
        {
            Some(target) if self.is_unchanged(source, target) => Verdict::Unchanged,
            Some(target) => return self.compare(source, target),
            None => Verdict::Inconclusive(Reason::Removed),
        };
        Judgement { verdict, executions: 0 }
    }

    pub fn compare(&mut self, source: GlobalId, mut target: GlobalId) -> Judgement {
        if let GlobalKind::Alias { aliasee: Constant::Global(aliasee, _), .. } =
            self.target[target].kind
        {
            target = aliasee;
        }
        match self.obstacle(source, target) {
            Some(reason) => Judgement { verdict: Verdict::Inconclusive(reason), executions: 0 },
            None => {
                let judgement = Checker::new(self, source, target).conduct();
                if self.options.effort == Effort::Campaign {
                    // Cases share little, and memory that is used again is still in the cache.
                    for pair in &mut self.pairs {
                        pair.source.clear();
                        pair.target.clear();
                    }
                }
                judgement
            }
        }
    }

    fn obstacle(&self, source: GlobalId, target: GlobalId) -> Option<Reason> {
        let signature =
            |global: &misfold_ir::Global| global.body().and(global.function()).map(|it| it.ty);
        let (Some(before), Some(after)) =
            (signature(&self.source[source]), signature(&self.target[target]))
        else {
            return Some(Reason::Removed);
        };
        if before != after {
            return Some(Reason::SignatureChanged);
        }
        // An optimizer may run a constructor early, which changes the state that functions start in.
        let has_run = constructors(self.source) != constructors(self.target);
        has_run.then(|| Reason::Unsupported("a constructor that was evaluated".into()))
    }

    fn pair(&mut self, vscale: u32) -> &mut Pair<'m> {
        let is_scaled = |pair: &Pair| pair.source.program.layouts.vscale == vscale;
        let index = self.pairs.iter().position(is_scaled).unwrap_or(self.pairs.len());
        if index == self.pairs.len() {
            let mut pair = Pair::new(&self.addresses, self.options.dialect, vscale);
            // Without its atomics feature, WebAssembly has one thread.
            let is_wasm =
                self.source.triple.as_ref().is_some_and(|triple| triple.starts_with("wasm"));
            pair.environment.has_threads =
                !self.options.single_threaded && !is_wasm && self.code.is_none();
            (pair.environment.plain_callees, pair.environment.deadline) =
                (self.code.is_some(), self.options.deadline);
            pair.source.run.alu.probe.watches_strangers =
                self.options.effort == Effort::Thorough && self.code.is_none();
            pair.code.clone_from(&self.code);
            self.pairs.push(pair);
        }
        &mut self.pairs[index]
    }
}

pub(crate) fn constructors(module: &Module) -> u64 {
    module
        .find("llvm.global_ctors")
        .and_then(|id| module[id].variable())
        .map_or(0, |list| list.ty.member_count())
}

/// An input on which the function is defined, if a short search finds one.
pub fn defined_input(module: &Module, function: GlobalId, dialect: Dialect) -> Option<Input> {
    module[function].body()?;
    let mut judge = Judge::new(module, module, &Options::new(dialect, Effort::Campaign));
    Checker::new(&mut judge, function, function).find_defined()
}
