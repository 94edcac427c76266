//! The fingerprint of a reduced miscompile in a code generator.
//!
//! There is no rewritten IR to look at, so it is what the reducer had to leave: the target, the
//! selector, the operations that do more than carry a value, and the kinds of type.

use std::collections::BTreeSet;
use std::fmt;

use misfold_harness::{Codegen, Failure, Symptom};
use misfold_ir::{FloatKind, Module, Type};

use crate::fingerprint::operations_of;
use crate::title::list;

/// These only bring a value in or take it out, unless there is nothing else.
const CARRIERS: &[&str] = &["alloca", "call", "getelementptr", "load", "phi", "store"];

pub(crate) struct CodeFingerprint {
    /// The target and the selector, such as `aarch64, GlobalISel`.
    pub back_end: String,
    pub operations: Vec<String>,
    pub types: Vec<&'static str>,
}

impl CodeFingerprint {
    pub(crate) fn of(failure: &Failure) -> Option<CodeFingerprint> {
        let (step, source) = (Codegen::of(&failure.pipeline)?, &failure.source);
        let architecture = source.triple.as_deref()?.split('-').next()?;
        let selector = match (step.global_isel, step.level) {
            (true, _) => "GlobalISel",
            (false, 0) => "-O0",
            (false, _) => "SelectionDAG",
        };
        let bare = |operation: &String| operation.split(' ').next().map(String::from);
        let all: BTreeSet<_> = operations_of(source).iter().filter_map(bare).collect();
        let (carriers, mut operations): (Vec<_>, Vec<_>) =
            all.into_iter().partition(|operation| CARRIERS.contains(&operation.as_str()));
        let mut types = kinds_of_type(source);
        if failure.symptom.miscompile().is_some_and(|it| it.input.has_signalling_nan()) {
            // A value that is promoted to a wider float is quieted, whatever is done with it.
            operations = vec!["a signalling NaN".into()];
            types.retain(|kind| !kind.ends_with("vectors"));
        } else if operations.is_empty() {
            operations = carriers;
        }
        Some(CodeFingerprint { back_end: format!("{architecture}, {selector}"), operations, types })
    }

    /// What follows `codegen` in a title. `plain` is what would be said of any pass.
    pub(crate) fn deed(&self, symptom: &Symptom, plain: &str) -> String {
        let CodeFingerprint { back_end, operations, types } = self;
        let Some(divergence) = symptom.miscompile() else { return format!("({back_end}) {plain}") };
        let what = if operations.is_empty() { "ret".into() } else { list(operations) };
        let on = if types.is_empty() { String::new() } else { format!(" on {}", types.join(", ")) };
        format!("({back_end}) miscompiles {what}{on}: {}", divergence.mismatch)
    }
}

/// Its part of a key.
impl fmt::Display for CodeFingerprint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let CodeFingerprint { back_end, operations, types } = self;
        write!(f, "{back_end}: [{}] on [{}]", operations.join(", "), types.join(", "))
    }
}

/// Those that a back end treats in ways of their own.
fn kinds_of_type(module: &Module) -> Vec<&'static str> {
    let mut kinds = BTreeSet::new();
    for (_, body) in module.definitions() {
        let operands = body.insts().flat_map(|inst| &body[inst].operands);
        let results = body.insts().map(|inst| body[inst].ty);
        for ty in operands.map(|&operand| body.type_of(operand)).chain(results) {
            if ty.is_vector() {
                kinds.insert(if ty.is_scalable() { "scalable vectors" } else { "vectors" });
            }
            kinds.extend(match ty.scalar() {
                Type::Float(FloatKind::Half) => Some("half"),
                Type::Float(FloatKind::BFloat) => Some("bfloat"),
                Type::Float(FloatKind::X86Fp80 | FloatKind::Fp128) => Some("long floats"),
                _ => None,
            });
        }
    }
    kinds.into_iter().collect()
}
