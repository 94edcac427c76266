//! Judging one module, and what can come of it.

use std::path::{Path, PathBuf};
use std::{fmt, fs};

use misfold_driver::{CUSTOM_PASS, Spec};
use misfold_harness::{Kind, Outcome, Symptom, confirmed_trial, visible_functions};
use misfold_ir::Module;
use misfold_oracle::{Effort, Input, Judge, Options};
use misfold_triage::Example;

use super::optimizer::spec_of;
use super::{Error, Optimizer, read, read_source};

/// What became of a module. Of its functions' verdicts, it is the one that is listed first here.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Verdict {
    /// The optimizer has a bug.
    Fails(Failure),
    /// The output is wrong by LangRef, but in one of the few ways that LLVM itself accepts.
    Departs(Failure),
    /// A function was changed and could not be judged, for this reason.
    Inconclusive(String),
    /// No input told the two sides apart. That is a test, and not a proof.
    #[non_exhaustive]
    Agrees {
        /// The inputs that were compared, over all functions.
        inputs: u64,
    },
    /// Nothing was changed, so nothing was run.
    Unchanged,
}

/// A module that an optimizer gets wrong. It prints as the input, both results and a diff.
#[derive(Clone)]
pub struct Failure(pub(super) Box<Example>);

/// How an optimizer went wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum FailureKind {
    /// On some input, the output does what the source may not.
    Miscompile,
    /// It panicked.
    Crash,
    /// The output does not parse or verify.
    InvalidIr,
    /// It did not return.
    Hang,
}

/// Optimizes a module, and judges each function that another module could call.
///
/// A test that [`Failure::save`] wrote has its recorded input tried first.
pub fn check(optimizer: impl Optimizer, source: &str) -> Result<Verdict, Error> {
    let inputs = misfold_triage::recorded_inputs(source);
    check_module(&spec_of(optimizer)?, &read_source(source, "source")?, inputs)
}

pub(super) fn check_module(
    spec: &Spec,
    source: &Module,
    first_inputs: Vec<Input>,
) -> Result<Verdict, Error> {
    let options = Options { first_inputs, ..Options::new(spec.dialect(), Effort::Thorough) };
    let trial = confirmed_trial(&mut spec.start(), source, CUSTOM_PASS, &options);
    let outcomes = trial.map_err(Error::of_trial)?.functions.into_iter();
    Verdict::of(outcomes.map(|(_, outcome)| outcome), spec)
}

/// Judges each function of `target` against the one of that name in `source`, by the rules of the
/// release that `target` is written for.
///
/// ```
/// use misfold::{Verdict, judge};
///
/// let wraps = "define i8 @f(i8 %x) {\n  %y = add i8 %x, 1\n  ret i8 %y\n}";
/// let may_not_wrap = wraps.replace("add", "add nsw");
/// assert!(matches!(judge(&may_not_wrap, wraps)?, Verdict::Agrees { .. }));
/// assert!(matches!(judge(wraps, &may_not_wrap)?, Verdict::Fails(_)));
/// # Ok::<(), misfold::Error>(())
/// ```
pub fn judge(source: &str, target: &str) -> Result<Verdict, Error> {
    let (source, optimized) = (read_source(source, "source")?, read(target, "target")?);
    let options = Options::new(optimized.dialect, Effort::Thorough);
    let mut judge = Judge::new(&source, &optimized, &options);
    let outcomes = visible_functions(&source).into_iter().map(|function| {
        Outcome::without_optimizer(judge.entry(function).verdict).unwrap_or_else(|divergence| {
            Outcome::Fails(Box::new(misfold_harness::Failure {
                source: source.clone(),
                pipeline: CUSTOM_PASS.into(),
                symptom: Symptom::Miscompile(divergence),
                output: Some(target.into()),
            }))
        })
    });
    // It never runs, and only lends a test its name and the release that the source is written for.
    let unknown = Spec::custom("an unnamed optimizer".into(), source.dialect, str::to_owned);
    Verdict::of(outcomes, &unknown)
}

impl Verdict {
    fn of(outcomes: impl Iterator<Item = Outcome>, spec: &Spec) -> Result<Verdict, Error> {
        let (mut departure, mut doubt, mut compared) = (None, None, None);
        for outcome in outcomes {
            match outcome {
                Outcome::Fails(failure) if failure.departure().is_none() => {
                    return Failure::new(&failure, spec).map(Verdict::Fails);
                }
                Outcome::Fails(failure) => departure = departure.or(Some(failure)),
                Outcome::Inconclusive(reason) => doubt = doubt.or(Some(reason)),
                Outcome::Agrees { inputs, .. } => *compared.get_or_insert(0) += inputs,
                Outcome::Unchanged => {}
            }
        }
        Ok(match (departure, doubt, compared) {
            (Some(failure), ..) => Verdict::Departs(Failure::new(&failure, spec)?),
            (_, Some(reason), _) => Verdict::Inconclusive(reason.to_string()),
            (.., Some(inputs)) => Verdict::Agrees { inputs },
            _ => Verdict::Unchanged,
        })
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Verdict::Fails(failure) | Verdict::Departs(failure) => failure.fmt(f),
            Verdict::Inconclusive(reason) => write!(f, "inconclusive: {reason}"),
            Verdict::Agrees { inputs: 1 } => f.write_str("agrees on 1 input"),
            Verdict::Agrees { inputs } => write!(f, "agrees on {inputs} inputs"),
            Verdict::Unchanged => f.write_str("unchanged"),
        }
    }
}

impl Failure {
    pub(super) fn new(failure: &misfold_harness::Failure, spec: &Spec) -> Result<Failure, Error> {
        Ok(Failure(Box::new(Example::new(failure, spec).map_err(Error::of_trial)?)))
    }

    /// How the optimizer went wrong.
    pub fn kind(&self) -> FailureKind {
        match self.0.symptom.kind() {
            Kind::Miscompile => FailureKind::Miscompile,
            Kind::Crash => FailureKind::Crash,
            Kind::InvalidIr => FailureKind::InvalidIr,
            Kind::Hang => FailureKind::Hang,
        }
    }

    /// The IR that shows it.
    pub fn source(&self) -> &str {
        &self.0.source
    }

    /// What the optimizer gave back, unless it crashed or hung.
    pub fn output(&self) -> Option<&str> {
        self.0.output.as_deref()
    }

    /// Writes a regression test for [`replay`](crate::replay) into a folder, which is made if need
    /// be, and gives its path. The file is named after the source, so saving twice leaves one.
    pub fn save(&self, folder: impl AsRef<Path>) -> Result<PathBuf, Error> {
        let (kind, digest) = (self.0.symptom.kind(), misfold_triage::digest(self.source()));
        let path = folder.as_ref().join(format!("{kind}-{digest}.ll"));
        let written = fs::create_dir_all(folder).and_then(|()| fs::write(&path, self.0.test()));
        written.map_err(|why| Error::System(format!("cannot write {}: {why}", path.display())))?;
        Ok(path)
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}\n{}", self.0.symptom.kind(), self.0.symptom.headline(), self.0)
    }
}

impl fmt::Debug for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
