//! The fingerprint of a reduced miscompile: what the optimizer did, without names, widths or constants.
//!
//! Two reductions of one bug rarely meet exactly. They differ in how the wrong value is observed,
//! how a loop is counted and which way a branch goes, and all of that is made of a few *plumbing*
//! operations. So it is one of three things:
//!
//! - a *move* of an operation to another block;
//! - a *peephole* in straight-line code, where every operation that comes or goes counts;
//! - a *deduction* from memory or control flow, where the plumbing is left out, and the most
//!   particular thing that the optimizer could have reasoned from is named.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use misfold_harness::{Failure, Mismatch};
use misfold_ir::{
    Attrs, BinaryOp, Body, Cfg, Global, Inst, Intrinsic, Module, Name, Op, Type, intrinsic,
};

use crate::text::generalized;

pub(crate) const PLUMBING: &[&str] =
    &["add", "and", "or", "icmp", "select", "phi", "getelementptr", "alloca"];
const MEMORY: &[&str] = &["load", "store"];
/// Of several operations that were moved, the first of these is the likeliest to be at fault.
const HAZARDS: &[&str] = &["division", "load", "call", "store"];

/// Kinds of operation, each with its flags.
pub(crate) type Operations = BTreeSet<String>;

pub(crate) fn operations_of(module: &Module) -> Operations {
    operations(module).into_iter().map(|(operation, _)| operation).collect()
}

/// The kinds of operation that there are fewer of in `target`, flags aside.
pub(crate) fn removed_from(source: &Module, target: &Module) -> Operations {
    let bare = |(kind, _): (String, Name)| kind.split(' ').take(1).collect::<String>();
    let [before, after] = [source, target].map(|it| operations(it).into_iter().map(bare).collect());
    surplus(before, after)
}

pub(crate) struct Fingerprint {
    change: Change,
    /// What the reducer could not take away is needed.
    needs_metadata: bool,
    needs_target: bool,
}

/// The last three leave the same operations. Version 1 had the oracle's words for most of those.
enum Change {
    Moves(String),
    Speculates { operation: String, past_call: bool },
    Replaces { removed: Vec<String>, added: Vec<String>, premise: Option<&'static str> },
    Promises(Vec<String>),
    Alters(Vec<String>),
    Described(String),
}

impl Fingerprint {
    pub(crate) fn of(failure: &Failure, version: u32) -> Fingerprint {
        let source = &failure.source;
        let target = failure.target().unwrap_or_else(|| source.clone());
        let (rewrite, miscompile) = (Rewrite::new(source, &target), failure.symptom.miscompile());
        let is_undefined = miscompile.is_some_and(|it| it.mismatch == Mismatch::UndefinedBehaviour);
        let all = operations_of(source);
        let promised = Vec::from_iter(surplus(promises(&target), promises(source)));
        let change = match (rewrite.hazard(), premise(source, &rewrite)) {
            (Some(moved), _) if !is_undefined => Change::Moves(moved.into()),
            (Some(moved), _) => {
                let past_call = moved != "call" && all.contains("call");
                Change::Speculates { operation: moved.into(), past_call }
            }
            (None, Some(premise)) => rewrite.deduction(premise),
            _ if !rewrite.removed.is_empty() || !rewrite.added.is_empty() => {
                let [removed, added] = [rewrite.removed, rewrite.added].map(Vec::from_iter);
                Change::Replaces { removed, added, premise: None }
            }
            _ => match miscompile.and_then(|it| it.origin.as_ref()) {
                Some(origin) if version == 1 => Change::Described(generalized(&origin.cause)),
                Some(_) if !promised.is_empty() => Change::Promises(promised),
                _ => Change::Alters(Vec::from_iter(all)),
            },
        };
        let needs_metadata = has(source, |inst| !inst.attachments.is_empty());
        Fingerprint { change, needs_metadata, needs_target: !source.layout.text().is_empty() }
    }
}

/// Its part of a key.
impl fmt::Display for Fingerprint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let when = |holds, text| if holds { text } else { "" };
        let change = match &self.change {
            Change::Moves(operation) => format!("moves {operation}"),
            Change::Speculates { operation, past_call } => {
                format!("speculates {operation}{}", when(*past_call, " past a call"))
            }
            Change::Replaces { removed, added, premise } => {
                let given = premise.map(|it| format!(", given {it}")).unwrap_or_default();
                format!("[{}] -> [{}]{given}", removed.join(", "), added.join(", "))
            }
            Change::Promises(added) => format!("promises [{}]", added.join(", ")),
            Change::Alters(operations) => format!("changes [{}]", operations.join(", ")),
            Change::Described(words) => words.clone(),
        };
        let metadata = when(self.needs_metadata, ", with metadata");
        write!(f, "{change}{metadata}{}", when(self.needs_target, ", for a target"))
    }
}

/// The kinds of operation that an optimizer removed, added, or moved to another block.
struct Rewrite {
    removed: BTreeSet<String>,
    added: BTreeSet<String>,
    moved: BTreeSet<String>,
}

impl Rewrite {
    fn new(source: &Module, target: &Module) -> Rewrite {
        let (before, after) = (operations(source), operations(target));
        let kinds = |all: &[(String, Name)]| Vec::from_iter(all.iter().map(|one| one.0.clone()));
        let removed = surplus(kinds(&before), kinds(&after));
        let added = surplus(kinds(&after), kinds(&before));
        // What stood in a block that was merged into another has not moved.
        let still_stands = |block: &Name| {
            let mut bodies = target.definitions().map(|(_, body)| body);
            bodies.any(|body| body.order.iter().any(|&other| body[other].name == *block))
        };
        let left = surplus(before, after).into_iter().filter(|(_, block)| still_stands(block));
        let moved = left.map(|(kind, _)| kind).filter(|kind| !removed.contains(kind)).collect();
        Rewrite { removed, added, moved }
    }

    /// The moved operation that matters most.
    fn hazard(&self) -> Option<&str> {
        let rank = |kind: &&str| HAZARDS.iter().position(|hazard| hazard == kind);
        notable(&self.moved).min_by_key(|kind| rank(kind).unwrap_or(HAZARDS.len()))
    }

    fn removes_memory_access(&self) -> bool {
        MEMORY.iter().any(|&kind| self.removed.contains(kind))
    }

    fn deduction(&self, premise: &'static str) -> Change {
        // Once a load is replaced, whatever used it may fold too.
        let is_cause = |kind: &&str| MEMORY.contains(kind) || !self.removes_memory_access();
        let removed = notable(&self.removed).filter(is_cause).map(String::from).collect();
        let added = notable(&self.added).map(String::from).collect();
        Change::Replaces { removed, added, premise: Some(premise) }
    }
}

/// The attributes on parameters and results, and the kinds of metadata on instructions. Those of an
/// intrinsic's declaration are LLVM's own.
pub(crate) fn promises(module: &Module) -> Vec<String> {
    let insts = || module.definitions().flat_map(|(_, body)| body.insts().map(|inst| &body[inst]));
    let functions = module.globals().iter().map(|&id| &module[id]).filter(|it| !it.is_intrinsic());
    let functions = functions.filter_map(Global::function);
    let lists =
        functions.map(|it| &it.attrs).chain(insts().filter_map(|it| Some(&it.call()?.attrs)));
    let attrs =
        lists.flat_map(|list| list.params.iter().chain([&list.result])).flat_map(Attrs::iter);
    let metadata = insts().flat_map(|inst| &inst.attachments).map(|it| format!("!{}", it.kind()));
    attrs.map(|attr| attr.key().to_owned()).chain(metadata).collect()
}

/// What the optimizer may have reasoned from, or `None` for straight-line computation.
fn premise(source: &Module, rewrite: &Rewrite) -> Option<&'static str> {
    let has = |test: fn(&Inst) -> bool| has(source, test);
    let branches = has(|inst| !inst.blocks.is_empty());
    let assumes = operations_of(source).contains(&Intrinsic::Assume.to_string());
    let candidates = if rewrite.removes_memory_access() {
        vec![
            (has(|inst| inst.op == Op::Select && inst.ty.is_ptr()), "a select of pointers"),
            (source.definitions().any(|(_, body)| has_loop(body)), "a loop"),
            (branches, "a branch"),
        ]
    } else if branches || assumes {
        vec![
            (has(|inst| matches!(inst.op, Op::FCmp(_))), "a comparison of floats"),
            (has(is_logic), "a compound condition"),
            (assumes, "an assumption"),
            (has(|inst| shares_target(inst, 1)), "cases with one target"),
            (has(|inst| shares_target(inst, 0)), "a case with the default's target"),
            (true, "a branch"),
        ]
    } else {
        Vec::new()
    };
    candidates.into_iter().find_map(|(holds, premise)| holds.then_some(premise))
}

pub(crate) fn has(module: &Module, test: impl Fn(&Inst) -> bool) -> bool {
    module.definitions().any(|(_, body)| body.insts().any(|inst| test(&body[inst])))
}

fn is_logic(inst: &Inst) -> bool {
    inst.ty == Type::I1 && matches!(inst.op, Op::Select | Op::Binary(BinaryOp::And | BinaryOp::Or))
}

/// Whether it is a switch in which two edges, from the one numbered `first` on, go to one block.
fn shares_target(inst: &Inst, first: usize) -> bool {
    let targets = inst.blocks.get(first..).unwrap_or_default();
    inst.op == Op::Switch && BTreeSet::from_iter(targets).len() < targets.len()
}

pub(crate) fn has_loop(body: &Body) -> bool {
    let cfg = Cfg::new(body);
    let order = cfg.reverse_postorder();
    let goes_back =
        |(at, &block)| body.successors(block).iter().any(|to| order[..=at].contains(to));
    order.iter().enumerate().any(goes_back)
}

/// The kind of each instruction but the terminators, with the name of its block.
fn operations(module: &Module) -> Vec<(String, Name)> {
    let mut operations = Vec::new();
    for (_, body) in module.definitions() {
        for &block in &body.order {
            let insts = body[block].insts().iter().map(|&inst| &body[inst]);
            let insts = insts.filter(|inst| !inst.op.is_terminator());
            operations
                .extend(insts.map(|inst| (kind(module, body, inst), body[block].name.clone())));
        }
    }
    operations
}

/// The operation and its flags.
fn kind(module: &Module, body: &Body, inst: &Inst) -> String {
    let operation = match (&inst.op, module.callee(body, inst)) {
        (Op::Binary(op), _) if op.is_division() => "division".to_owned(),
        // By name, since a target's own intrinsics are in no table.
        (_, Some(callee)) if callee.is_intrinsic() => {
            format!("llvm.{}", intrinsic::base_name(callee.name()).unwrap_or_default())
        }
        (op, _) => op.mnemonic().to_owned(),
    };
    let flags = inst.flags.iter_names().map(|(flag, _)| format!(" {}", flag.to_lowercase()));
    operation + &flags.collect::<String>()
}

/// What occurs more often in `more` than in `fewer`.
pub(crate) fn surplus<T: Ord>(more: Vec<T>, fewer: Vec<T>) -> BTreeSet<T> {
    let mut counts = BTreeMap::<T, isize>::new();
    more.into_iter().for_each(|item| *counts.entry(item).or_default() += 1);
    fewer.into_iter().for_each(|item| *counts.entry(item).or_default() -= 1);
    counts.into_iter().filter_map(|(item, count)| (count > 0).then_some(item)).collect()
}

fn notable(kinds: &BTreeSet<String>) -> impl Iterator<Item = &str> {
    let is_notable =
        |kind: &&str| !PLUMBING.contains(kind) && *kind != Intrinsic::Assume.to_string();
    kinds.iter().map(String::as_str).filter(is_notable)
}
