//! What can be told of an example by reading it, with no optimizer at hand.

use std::collections::BTreeSet;

use misfold_harness::{Codegen, Divergence, Failure, Mismatch, Symptom};
use misfold_ir::{Constant, Flags, FloatKind, Global, Module, Type};

use crate::fingerprint::{Operations, has, operations_of, promises};
use crate::key::{KEY_VERSION, Key};
use crate::machine_code::CodeFingerprint;
use crate::{Example, title};

#[derive(Clone, Debug)]
pub(crate) struct Profile {
    /// What the pass did, as the rest of a sentence.
    pub deed: String,
    pub effect: Effect,
    /// Whether the source has any flag, attribute or metadata.
    pub is_annotated: bool,
    /// Whether it has only the types that C programs have.
    pub has_ordinary_types: bool,
    /// The key that it would get today.
    pub key: String,
    pub operations: Operations,
    /// The kinds of flag, attribute and metadata that the reducer could not take away.
    pub needs: BTreeSet<String>,
}

/// What a failure does to a program, the worst first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, strum::Display)]
pub(crate) enum Effect {
    #[strum(to_string = "it gives a wrong plain result")]
    WrongResult,
    #[strum(to_string = "it needs no flag, attribute or metadata")]
    Unannotated,
    #[strum(to_string = "it stops the compiler, so nothing wrong is shipped")]
    StopsCompiler,
    #[strum(
        to_string = "it brings in poison or undefined behaviour, given a flag, attribute or metadata"
    )]
    NewUndefined,
    #[strum(to_string = "it turns on the sign of a zero or the bits of a NaN")]
    ZeroOrNan,
    #[strum(to_string = "it needs poison or undef as an input")]
    PoisonInput,
}

impl Profile {
    /// The share of their kinds of operation that two examples have in common.
    pub(crate) fn shared_with(&self, other: &Profile) -> f64 {
        let (ours, theirs) = (&self.operations, &other.operations);
        ours.intersection(theirs).count() as f64 / ours.union(theirs).count().max(1) as f64
    }

    pub(crate) fn of(example: &Example) -> Profile {
        let failure = example.failure().ok();
        let source = failure.as_ref().map(|failure| &failure.source);
        let target = failure
            .as_ref()
            .filter(|it| Codegen::of(&it.pipeline).is_none())
            .and_then(Failure::target);
        let effect = match &example.symptom {
            Symptom::Miscompile(divergence) => effect(divergence, source, target.as_ref()),
            Symptom::Crash { .. } | Symptom::InvalidIr { .. } | Symptom::Hang { .. } => {
                Effect::StopsCompiler
            }
        };
        let deed = title::deed(&example.symptom, source, target.as_ref());
        let code = failure.as_ref().and_then(CodeFingerprint::of);
        Profile {
            deed: code.map(|code| code.deed(&example.symptom, &deed)).unwrap_or(deed),
            effect,
            is_annotated: source.is_none_or(is_annotated),
            has_ordinary_types: source.is_some_and(has_ordinary_types),
            key: failure
                .as_ref()
                .map(|it| Key::new(it, KEY_VERSION).to_string())
                .unwrap_or_default(),
            operations: source.map(operations_of).unwrap_or_default(),
            needs: source.map(needs_of).unwrap_or_default(),
        }
    }
}

fn needs_of(source: &Module) -> BTreeSet<String> {
    let operations = operations_of(source);
    let flags = operations.iter().flat_map(|kind| kind.split(' ').skip(1));
    flags.map(String::from).chain(promises(source)).collect()
}

fn effect(divergence: &Divergence, source: Option<&Module>, target: Option<&Module>) -> Effect {
    let is_undefined =
        matches!(divergence.mismatch, Mismatch::Poison | Mismatch::UndefinedBehaviour);
    let has_nsz = |module: &Module| has(module, |inst| inst.flags.contains(Flags::NSZ));
    if divergence.input.has_poison() || source.is_some_and(has_indeterminate_operand) {
        Effect::PoisonInput
    } else if !is_undefined
        && (source.into_iter().chain(target).any(has_nsz) || is_same_number(divergence))
    {
        Effect::ZeroOrNan
    } else if !is_undefined {
        Effect::WrongResult
    } else if source.is_some_and(|source| !is_annotated(source)) {
        Effect::Unannotated
    } else {
        Effect::NewUndefined
    }
}

/// Whether both results read alike once zeros have no sign and NaNs no bits. A stored example
/// has its results only as text.
fn is_same_number(divergence: &Divergence) -> bool {
    let blurred = |text: &str| -> Vec<String> {
        let blur = |word: &str| match word.to_lowercase() {
            word if word.contains("nan") => "nan".into(),
            word if word == "-0.0" => "0.0".into(),
            word => word,
        };
        text.split([' ', ',', '<', '>']).map(blur).collect()
    };
    divergence.expected != divergence.actual
        && blurred(&divergence.expected) == blurred(&divergence.actual)
}

/// The reducer would have put a plain value there if it could. A vector that is being filled in
/// starts as poison in any program.
fn has_indeterminate_operand(module: &Module) -> bool {
    module.definitions().any(|(_, body)| {
        let mut operands = body.insts().flat_map(|inst| body[inst].operands.iter().copied());
        operands.any(|it| {
            body.as_constant(it).is_some_and(
                |it| matches!(it, Constant::Undef(ty) | Constant::Poison(ty) if !ty.is_vector()),
            )
        })
    })
}

fn is_annotated(module: &Module) -> bool {
    let own = module.globals().iter().map(|&id| &module[id]).filter(|it| !it.is_intrinsic());
    has(module, |inst| !inst.flags.is_empty())
        || own.filter_map(Global::function).any(|function| !function.attrs.function.is_empty())
        || !promises(module).is_empty()
}

fn has_ordinary_types(module: &Module) -> bool {
    let is_ordinary = |ty: Type| match ty.scalar() {
        _ if ty.is_scalable() => false,
        Type::Int(width) => [1, 8, 16, 32, 64].contains(&width),
        Type::Float(kind) => matches!(kind, FloatKind::Float | FloatKind::Double),
        Type::Ptr(space) => space == 0,
        _ => true,
    };
    module.definitions().all(|(_, body)| {
        let results = body.insts().map(|inst| body[inst].ty);
        body.args.iter().map(|arg| arg.ty).chain(results).all(is_ordinary)
    })
}
