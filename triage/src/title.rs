//! One line on what a pass did wrong, from the difference between its input and its output.

use std::collections::BTreeSet;

use misfold_harness::Symptom;
use misfold_ir::{Body, Inst, Module, Op, intrinsic};

use crate::fingerprint::{PLUMBING, has, has_loop, promises, surplus};

/// How many operations a title names in a row.
const MOST_NAMED: usize = 3;

/// What follows the pass's name. The modules are given where they can be read.
pub(crate) fn deed(symptom: &Symptom, source: Option<&Module>, target: Option<&Module>) -> String {
    match symptom {
        Symptom::Miscompile(divergence) => match (divergence.departure, source.zip(target)) {
            (Some(departure), _) => format!("departs from LangRef: {departure}"),
            (None, Some((source, target))) => {
                format!(
                    "{}: {}",
                    rewrite(source, target, divergence.origin.as_ref().map_or("", |it| &it.cause)),
                    divergence.mismatch
                )
            }
            (None, None) => format!("miscompiles: {}", divergence.mismatch),
        },
        Symptom::Crash { frames, .. } => {
            // A code generator's pass stands in for a frame, and has its own preposition.
            let place = frames.first().map(|frame| match frame.split(' ').next() {
                Some("in" | "after" | "before") => format!(" {frame}"),
                _ => format!(" in {}", short_name(frame)),
            });
            format!("crashes{}: {}", place.unwrap_or_default(), symptom.headline())
        }
        Symptom::InvalidIr { .. } => format!("writes invalid IR: {}", symptom.headline()),
        Symptom::Hang { .. } => {
            match source.map(|it| names(&steps(it))).filter(|names| !names.is_empty()) {
                Some(names) => format!("hangs on {}", list(&names)),
                None => "hangs".into(),
            }
        }
    }
}

/// A function of LLVM with its class, and without its namespaces.
pub(crate) fn short_name(function: &str) -> &str {
    let function = function.strip_prefix("llvm::").unwrap_or(function);
    function.rmatch_indices("::").nth(1).map_or(function, |(at, _)| &function[at + 2..])
}

/// An instruction, as far as a title speaks of it.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Step {
    name: String,
    flags: Vec<String>,
    block: String,
    touches_memory: bool,
}

/// Of the promises that were added, those that `complaint` speaks of are named.
fn rewrite(source: &Module, target: &Module, complaint: &str) -> String {
    let (before, after) = (steps(source), steps(target));
    let (removed, added) =
        (surplus(names(&before), names(&after)), surplus(names(&after), names(&before)));
    let has_vectors = |module| has(module, |inst| inst.ty.is_vector());
    let flag = new_flag(&before, &after);
    if has_vectors(target) && !has_vectors(source) {
        let what = list(&names(&before));
        let loops = source.definitions().any(|(_, body)| has_loop(body));
        return format!("vectorizes {}{what}", if loops { "a loop of " } else { "" });
    }
    if let Some(movement) =
        reordering(&before, &after).or_else(|| movement(&before, &after, &removed))
    {
        return movement;
    }
    let promised = surplus(promises(target), promises(source));
    let is_blamed = |promise: &&String| complaint.contains(promise.trim_start_matches('!'));
    if promised.iter().any(|promise| is_blamed(&promise)) {
        return format!("adds {}", list(promised.iter().filter(is_blamed)));
    }
    let remains = |name: &String| after.iter().any(|step| step.name == *name);
    match (removed.is_empty(), added.is_empty(), flag) {
        (true, true, Some((flag, name))) => format!("adds {flag} to {}", one(name)),
        (true, true, None) if !promised.is_empty() => format!("adds {}", list(&promised)),
        (true, true, None) if names(&before).is_empty() => {
            "changes a function that does nothing".into()
        }
        (true, true, None) => format!("rewrites {}", list(&names(&before))),
        (false, true, Some((flag, name))) => {
            format!("removes {} and adds {flag} to {}", list(&removed), one(name))
        }
        (false, true, None) if removed.len() == 1 && removed.iter().all(remains) => {
            format!("removes one {} of several", list(&removed))
        }
        (false, true, None) => format!("removes {}", list(&removed)),
        (true, false, _) => format!("rewrites {}, adding {}", list(&names(&before)), list(&added)),
        (false, false, flag) => {
            let with = flag.map(|(flag, _)| format!(" with {flag}")).unwrap_or_default();
            format!("turns {} into {}{with}", list(&removed), list(&added))
        }
    }
}

/// The first flag that is on an operation which did not have it.
fn new_flag<'s>(before: &[Step], after: &'s [Step]) -> Option<(&'s str, &'s str)> {
    let had = |name: &str, flag| before.iter().any(|it| it.name == name && it.flags.contains(flag));
    after.iter().find_map(|step| {
        let flag = step.flags.iter().find(|flag| !had(&step.name, flag))?;
        Some((flag.as_str(), step.name.as_str()))
    })
}

/// The same accesses and calls in another order.
fn reordering(before: &[Step], after: &[Step]) -> Option<String> {
    let accesses = |steps: &[Step]| {
        Vec::from_iter(steps.iter().filter(|it| it.touches_memory).map(|it| it.name.clone()))
    };
    let (before, after) = (accesses(before), accesses(after));
    if before.len() != after.len() || !surplus(before.clone(), after.clone()).is_empty() {
        return None;
    }
    let (first, second) = before.iter().zip(&after).find(|(old, new)| old != new)?;
    // Passes move loads far more often than what they pass.
    let (moved, passed) =
        if second.contains("load") || first == "call" { (second, first) } else { (first, second) };
    Some(format!("moves {} past {}", one(moved), one(passed)))
}

/// An operation that has left a block which is still there.
fn movement(before: &[Step], after: &[Step], removed: &BTreeSet<String>) -> Option<String> {
    let places =
        |steps: &[Step]| Vec::from_iter(steps.iter().map(|it| (it.name.clone(), it.block.clone())));
    let left = surplus(places(before), places(after));
    let stands = |block: &str| after.iter().any(|step| step.block == block);
    let is_move = |(name, block): &&(String, String)| {
        !removed.contains(name) && is_notable(name) && stands(block)
    };
    let (name, from) = left.iter().find(is_move)?;
    let position = |block: &str| after.iter().position(|step| step.block == block);
    let to = surplus(places(after), places(before)).into_iter().find(|(other, _)| other == name)?.1;
    Some(format!(
        "{} {}",
        if position(&to) < position(from) { "hoists" } else { "sinks" },
        one(name)
    ))
}

/// Every instruction. A jump or a return has no name, and only marks its block.
fn steps(module: &Module) -> Vec<Step> {
    let mut steps = Vec::new();
    for (_, body) in module.definitions() {
        for &block in &body.order {
            steps.extend(body[block].insts().iter().map(|&inst| {
                let (inst, block) = (&body[inst], body[block].name.to_string());
                let name = name(module, body, inst);
                let flags = inst.flags.iter_names().map(|(flag, _)| flag.to_lowercase()).collect();
                let is_access = ["load", "store", "gather", "scatter", "mem"]
                    .iter()
                    .any(|it| name.contains(it));
                Step {
                    touches_memory: inst.access().is_some() || is_access || name == "call",
                    name,
                    flags,
                    block,
                }
            }));
        }
    }
    steps
}

fn name(module: &Module, body: &Body, inst: &Inst) -> String {
    match module.callee(body, inst) {
        Some(callee) if callee.is_intrinsic() => {
            intrinsic::base_name(callee.name()).unwrap_or("intrinsic").replace("masked.", "masked ")
        }
        _ if inst.op == Op::Switch || !inst.op.is_terminator() || inst.call().is_some() => {
            inst.op.mnemonic().into()
        }
        _ if inst.blocks.len() > 1 => "branch".into(),
        _ => String::new(),
    }
}

fn names(steps: &[Step]) -> Vec<String> {
    steps.iter().map(|step| step.name.clone()).filter(|name| !name.is_empty()).collect()
}

fn is_notable(name: &str) -> bool {
    !PLUMBING.contains(&name) && !["branch", "assume", ""].contains(&name)
}

/// "load, select and zext", the most telling first.
pub(crate) fn list<'n>(names: impl IntoIterator<Item = &'n String>) -> String {
    let mut names = Vec::from_iter(BTreeSet::from_iter(names.into_iter().map(String::as_str)));
    names.sort_by_key(|name| !is_notable(name));
    match names[..] {
        [] => "nothing".into(),
        [only] => only.into(),
        [ref others @ .., last] if names.len() <= MOST_NAMED => {
            format!("{} and {last}", others.join(", "))
        }
        _ => format!("{} and more", names[..MOST_NAMED].join(", ")),
    }
}

/// "a load", "an fadd"
fn one(name: &str) -> String {
    let is_spelt_out = ["fa", "fc", "fd", "fm", "fp", "fs", "fn", "sd", "sr", "sm", "ls", "xo"];
    let has_vowel = name.starts_with(['a', 'e', 'i', 'o'])
        || is_spelt_out.iter().any(|it| name.starts_with(it));
    format!("{} {name}", if has_vowel { "an" } else { "a" })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_title_says_what_happened() {
        let (load, store) = ("%v = load i8, ptr %p", "store i8 %x, ptr %q");
        let guarded = |early, late| {
            format!("{early}\nbr i1 %c, label %a, label %b\na:\n{late}\nbr label %b\nb:")
        };
        let divide = "%v = udiv i8 1, %x";
        for (before, after, title) in [
            (format!("{load}\n{store}"), format!("{store}\n{load}"), "moves a load past a store"),
            (guarded("", divide), guarded(divide, ""), "hoists a udiv"),
            ("%v = add i8 %x, 1".into(), "%v = add nsw i8 %x, 1".into(), "adds nsw to an add"),
            (
                "%v = mul i8 %x, 2".into(),
                "%v = shl nuw i8 %x, 1".into(),
                "turns mul into shl with nuw",
            ),
            (store.into(), String::new(), "removes store"),
            (load.into(), "%v = load <2 x i8>, ptr %p".into(), "vectorizes load"),
        ] {
            let [source, target] = [before, after].map(|body| {
                let text = format!(
                    "define void @f(ptr %p, ptr %q, i8 %x, i1 %c) {{\ne:\n{body}\nret void\n}}"
                );
                misfold_ir::parse(text.as_bytes()).unwrap()
            });
            assert_eq!(rewrite(&source, &target, ""), title);
        }
    }
}
