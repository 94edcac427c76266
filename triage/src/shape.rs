//! The shape of a reduced miscompile: what the optimizer did, without names, widths or constants.
//!
//! Two reductions of one bug rarely meet exactly. They differ in how the wrong value is observed,
//! how a loop is counted and which way a branch goes, and all of that is made of a few *plumbing*
//! operations. So the shape is one of three things:
//!
//! - a *move* of an operation to another block;
//! - a *peephole* in straight-line code, where every operation that comes or goes counts;
//! - a *deduction* from memory or control flow, where the plumbing is left out, and the most
//!   particular thing that the optimizer could have reasoned from is named.

use std::collections::{BTreeMap, BTreeSet};

use misfold_ir::{BinaryOp, Body, Cfg, Inst, Module, Name, Op, Type, intrinsic};
use misfold_oracle::Mismatch;

use crate::bucket::generalized;
use crate::{Failure, Miscompile};

const PLUMBING: &[&str] = &["add", "and", "or", "icmp", "select", "phi", "getelementptr", "alloca"];
const MEMORY: &[&str] = &["load", "store"];
/// Of several operations that were moved, the first of these is the likeliest to be at fault.
const HAZARDS: &[&str] = &["division", "load", "call", "store"];

/// The kinds of operation in a module.
#[derive(Debug)]
pub(crate) struct Ingredients(BTreeSet<String>);

impl Ingredients {
    pub(crate) fn of(module: &Module) -> Ingredients {
        Ingredients(operations(module).into_iter().map(|(operation, _)| operation).collect())
    }

    pub(crate) fn include(&self, other: &Ingredients) -> bool {
        self.0.is_superset(&other.0)
    }
}

pub(crate) fn of(failure: &Failure) -> String {
    let (Some(miscompile), Some(target)) = (failure.symptom.miscompile(), failure.target()) else {
        return String::new();
    };
    let source = &failure.source;
    let rewrite = Rewrite::new(source, &target);
    let mut shape = match (rewrite.hazard(), premise(source, &rewrite)) {
        (Some(moved), _) => movement(source, moved, miscompile),
        (None, Some(premise)) => rewrite.deduction(premise),
        (None, None) => rewrite.peephole(source, miscompile),
    };
    // What the reducer could not take away is needed.
    if has(source, |inst| !inst.attachments.is_empty()) {
        shape += ", with metadata";
    }
    if !source.layout.text().is_empty() {
        shape += ", for a target";
    }
    shape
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

    fn deduction(&self, premise: &str) -> String {
        // Once a load is replaced, whatever used it may fold too.
        let is_cause = |kind: &&str| MEMORY.contains(kind) || !self.removes_memory_access();
        let (removed, added) = (notable(&self.removed).filter(is_cause), notable(&self.added));
        format!("{} -> {}, given {premise}", list(removed), list(added))
    }

    fn peephole(&self, source: &Module, miscompile: &Miscompile) -> String {
        let all = |kinds: &BTreeSet<String>| list(kinds.iter().map(String::as_str));
        match &miscompile.origin {
            _ if !self.removed.is_empty() || !self.added.is_empty() => {
                format!("{} -> {}", all(&self.removed), all(&self.added))
            }
            // The same operations now break a promise, such as an attribute that was inferred.
            Some(origin) => generalized(&origin.cause),
            None => format!("changes {}", all(&Ingredients::of(source).0)),
        }
    }
}

fn movement(source: &Module, moved: &str, miscompile: &Miscompile) -> String {
    if miscompile.mismatch != Mismatch::UndefinedBehaviour.to_string() {
        format!("moves {moved}")
    } else if moved != "call" && Ingredients::of(source).0.contains("call") {
        format!("speculates {moved} past a call")
    } else {
        format!("speculates {moved}")
    }
}

/// What the optimizer may have reasoned from, or `None` for straight-line computation.
fn premise(source: &Module, rewrite: &Rewrite) -> Option<&'static str> {
    let has = |test: fn(&Inst) -> bool| has(source, test);
    let branches = has(|inst| !inst.blocks.is_empty());
    let assumes = Ingredients::of(source).0.contains("llvm.assume");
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

fn has(module: &Module, test: impl Fn(&Inst) -> bool) -> bool {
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

fn has_loop(body: &Body) -> bool {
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
    let callee = module.callee(body, inst).map(|callee| callee.name());
    let operation = match (&inst.op, callee) {
        (Op::Binary(op), _) if op.is_division() => "division".to_owned(),
        (_, Some(name)) if name.starts_with("llvm.") => {
            format!("llvm.{}", intrinsic::base_name(name).unwrap_or_default())
        }
        (op, _) => op.mnemonic().to_owned(),
    };
    let flags = inst.flags.iter_names().map(|(flag, _)| format!(" {}", flag.to_lowercase()));
    operation + &flags.collect::<String>()
}

/// What occurs more often in `more` than in `fewer`.
fn surplus<T: Ord>(more: Vec<T>, fewer: Vec<T>) -> BTreeSet<T> {
    let mut counts = BTreeMap::<T, isize>::new();
    more.into_iter().for_each(|item| *counts.entry(item).or_default() += 1);
    fewer.into_iter().for_each(|item| *counts.entry(item).or_default() -= 1);
    counts.into_iter().filter_map(|(item, count)| (count > 0).then_some(item)).collect()
}

fn notable(kinds: &BTreeSet<String>) -> impl Iterator<Item = &str> {
    let is_notable = |kind: &&str| !PLUMBING.contains(kind) && *kind != "llvm.assume";
    kinds.iter().map(String::as_str).filter(is_notable)
}

fn list<'a>(kinds: impl Iterator<Item = &'a str>) -> String {
    format!("[{}]", kinds.collect::<Vec<_>>().join(", "))
}
