//! Decides whether a target function refines a source function.

mod annotations;
mod explain;
mod inquiry;
mod refine;
mod trial;
mod unchanged;

use std::rc::Rc;

use misfold_ir::{Constant, Dialect, GlobalId, GlobalKind, Linkage, Module};

pub use self::annotations::without_unmodelled;
use self::inquiry::Inquiry;
use self::trial::Pair;
pub(crate) use self::trial::Subject;
use self::unchanged::Changes;
use crate::atlas::Atlas;
use crate::{Input, Judgement, Reason, Verdict};

/// How hard to look for an input that tells two functions apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effort {
    /// A few dozen inputs: another function is a better bet than another input.
    Campaign,
    /// The first inputs, then a short search near them.
    Reduce,
    Thorough,
}

#[derive(Clone, Debug)]
pub struct Options {
    /// The release whose rules apply.
    pub dialect: Dialect,
    pub effort: Effort,
    /// Tried before any others. They need not fit the function.
    pub first_inputs: Vec<Input>,
}

impl Options {
    pub fn new(dialect: Dialect, effort: Effort) -> Self {
        Options { dialect, effort, first_inputs: Vec::new() }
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
    atlas: Rc<Atlas<'m>>,
    changes: Option<Changes>,
    /// One for each `vscale` that has been needed.
    pairs: Vec<Pair<'m>>,
}

impl<'m> Judge<'m> {
    pub fn new(source: &'m Module, target: &'m Module, options: &Options) -> Self {
        let atlas = Rc::new(Atlas::new(source, target));
        Judge { source, target, options: options.clone(), atlas, changes: None, pairs: Vec::new() }
    }

    /// Whether the two functions and all that they reach are the same but for names.
    pub fn is_unchanged(&mut self, source: GlobalId, target: GlobalId) -> bool {
        self.changes.get_or_insert_with(|| Changes::new(&self.atlas)).spare(
            &self.atlas,
            source,
            target,
        )
    }

    /// Judges a function of the source against the one of that name in the target.
    pub fn entry(&mut self, source: GlobalId) -> Judgement {
        use crate::stop::Side;
        let verdict =
            match self.atlas.global_of(Side::Target, self.atlas.object_of(Side::Source, source)) {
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
            None => Inquiry::new(self, source, target).conduct(),
        }
    }

    fn obstacle(&self, source: GlobalId, target: GlobalId) -> Option<Reason> {
        let signature = |module: &Module, id: GlobalId| {
            module[id]
                .function()
                .filter(|function| function.body.is_some())
                .map(|function| function.ty)
        };
        let (Some(before), Some(after)) =
            (signature(self.source, source), signature(self.target, target))
        else {
            return Some(Reason::Removed);
        };
        if before != after {
            return Some(Reason::SignatureChanged);
        }
        // An optimizer may run a constructor early, which changes the state that functions start in.
        (constructors(self.source) != constructors(self.target))
            .then(|| Reason::Unsupported("a constructor that was evaluated".into()))
    }

    fn pair(&mut self, vscale: u32) -> &mut Pair<'m> {
        let index =
            self.pairs.iter().position(|pair| pair.source.shapes.vscale == vscale).unwrap_or_else(
                || {
                    self.pairs.push(Pair::new(&self.atlas, self.options.dialect, vscale));
                    self.pairs.len() - 1
                },
            );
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
    Inquiry::new(
        &mut Judge::new(module, module, &Options::new(dialect, Effort::Campaign)),
        function,
        function,
    )
    .find_defined()
}
