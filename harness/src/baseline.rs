//! A second compiler that each case is also given to, so that only what a change broke counts.
//!
//! Where the two outputs are equal nothing is judged. Elsewhere each side is judged by the rules of
//! its own release, and a side that passed is tried again on the input that the other failed on.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};

use misfold_driver::{self as driver, Codegen, Flags, Optimizer, Spec};
use misfold_ir::{Dialect, GlobalId, Module, Name};
use misfold_oracle::Options;
use serde::Serialize;

use crate::difference::{in_assembly, in_ir, output_of};
use crate::text::generalized;
use crate::trial::{entries, isolate};
use crate::{Error, Failure, Kind, Outcome, Rerun, Trial, Unjudged, trial, unless_refused};

/// A crash that depends on the heap does not come every time.
const CRASH_TRIES: usize = 4;
/// The share of the time limit that part of a broken batch gets.
const SPLIT_TIME_SCALE: f64 = 0.25;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Class {
    Same,
    Regressed,
    Fixed,
    BothFail,
    BothPass,
}

#[derive(Default)]
pub struct Comparison {
    /// Of the optimizer under test, on the functions whose outputs differ.
    pub trial: Trial,
    /// Each function's class, or `None` if one side could not be judged.
    pub classes: BTreeMap<Name, Option<Class>>,
    /// The baseline's failures on the functions that are fixed.
    pub fixes: Vec<Failure>,
}

/// A trial without a baseline has no classes.
impl From<Trial> for Comparison {
    fn from(trial: Trial) -> Comparison {
        Comparison { trial, ..Comparison::default() }
    }
}

pub struct Baseline {
    spec: Spec,
    optimizer: Optimizer,
    /// The flags and the pipeline under test, for which `optimizer` and `pipeline` stand.
    mirrors: (Flags, String),
    pipeline: String,
    notices: BTreeSet<String>,
}

impl Baseline {
    /// The baseline of `spec`, if it has one. Nothing is started until it is needed.
    pub fn of(spec: &Spec) -> Option<Baseline> {
        let mut own = spec.baseline.as_ref()?.with_flags(Flags::default());
        (own.limits, own.deadline) = (spec.limits, spec.deadline);
        let (mirrors, pipeline, notices) = Default::default();
        Some(Baseline { optimizer: own.start(), spec: own, mirrors, pipeline, notices })
    }

    /// What it has been found to lack, each as a sentence.
    pub fn take_notices(&mut self) -> BTreeSet<String> {
        std::mem::take(&mut self.notices)
    }

    /// Gives `source` to both compilers, and classes each of its entry points.
    pub fn compare(
        &mut self,
        optimizer: &mut Optimizer,
        source: &Module,
        pipeline: &str,
        options: &Options,
    ) -> Result<Comparison, Error> {
        let entries = entries(source, pipeline);
        let differing = self.differing(optimizer, source, pipeline, &entries)?;
        let same = entries.iter().filter(|entry| !differing.contains(entry));
        let classes = same.map(|&id| (source[id].name().clone(), Some(Class::Same))).collect();
        let mut comparison = Comparison { classes, ..Comparison::default() };
        if differing.is_empty() {
            return Ok(comparison);
        }
        let part = isolate(source, differing);
        comparison.trial = trial(optimizer, &part, pipeline, options)?;
        comparison.trial.functions.retain(|(name, _)| !comparison.classes.contains_key(name));
        let theirs = unless_refused(self.trial(&part, options))?.unwrap_or_default();
        let mut theirs: BTreeMap<_, _> = theirs.functions.into_iter().collect();
        for (name, ours) in &mut comparison.trial.functions {
            let class = match (&*ours, theirs.remove(name)) {
                (Outcome::Fails(failure), theirs) if is_bug(ours) => {
                    let again = if theirs.as_ref().is_some_and(is_bug) {
                        Rerun::Fails
                    } else {
                        self.confirmed_rerun(failure, options)?
                    };
                    match again {
                        Rerun::Fails => Some(Class::BothFail),
                        Rerun::Passes => Some(Class::Regressed),
                        Rerun::Unjudged(why) => {
                            *ours = Outcome::Inconclusive(Unjudged::Baseline(Box::new(why)));
                            None
                        }
                    }
                }
                // Part of a batch that hung has had only part of the time.
                (_, Some(Outcome::Fails(failure)))
                    if failure.kind() == Kind::Hang
                        && self.rerun(&failure, options)? != Rerun::Fails =>
                {
                    None
                }
                (_, Some(Outcome::Fails(failure))) if failure.departure().is_none() => {
                    let options = with_input(options, optimizer.spec().dialect(), &failure);
                    match verdict(trial(optimizer, &failure.source, pipeline, &options), &failure)?
                    {
                        Rerun::Fails => Some(Class::BothFail),
                        Rerun::Unjudged(_) => None,
                        Rerun::Passes => {
                            comparison.fixes.push(*failure);
                            Some(Class::Fixed)
                        }
                    }
                }
                (Outcome::Inconclusive(_), _) | (_, None | Some(Outcome::Inconclusive(_))) => None,
                _ => Some(Class::BothPass),
            };
            comparison.classes.insert(name.clone(), class);
        }
        Ok(comparison)
    }

    /// Whether the baseline gets right the case that `spec`'s optimizer has failed on.
    pub(crate) fn passes(
        &mut self,
        spec: &Spec,
        failure: &Failure,
        options: &Options,
    ) -> Result<bool, Error> {
        self.mirror(&spec.flags, &failure.pipeline)?;
        Ok(self.rerun(failure, options)? == Rerun::Passes)
    }

    /// Those of `entries` for which the two compilers give different outputs.
    fn differing(
        &mut self,
        optimizer: &mut Optimizer,
        source: &Module,
        pipeline: &str,
        entries: &[GlobalId],
    ) -> Result<Vec<GlobalId>, Error> {
        self.mirror(&optimizer.spec().flags, pipeline)?;
        if source.triple.is_none() && Codegen::of(pipeline).is_some() {
            return Ok(entries.to_vec());
        }
        let found = unless_refused(self.bisect(optimizer, source, entries, 1.0))?;
        Ok(found.unwrap_or_else(|| entries.to_vec()))
    }

    fn bisect(
        &mut self,
        optimizer: &mut Optimizer,
        source: &Module,
        entries: &[GlobalId],
        time_scale: f64,
    ) -> Result<Vec<GlobalId>, Error> {
        use driver::Outcome::{Crash, Hang, Invalid, Optimized};
        let dialects = [optimizer.spec().dialect(), self.spec.dialect()];
        let mut text = misfold_ir::print(source, dialects[0])?;
        let limit = optimizer.time_limit(&text).mul_f64(time_scale);
        let ours = output_of(optimizer, &text, &self.mirrors.1, limit)?;
        if dialects[0] != dialects[1] {
            text = misfold_ir::print(&self.adapted(source), dialects[1])?;
        }
        let is_asked = matches!(ours, Optimized(_)) || entries.len() <= 1;
        let theirs = is_asked.then(|| output_of(&mut self.optimizer, &text, &self.pipeline, limit));
        let is_same = match (ours, theirs.transpose()?) {
            (Optimized(ours), Some(Optimized(theirs))) if ours == theirs => true,
            (Optimized(ours), Some(Optimized(theirs))) => {
                return Ok(match Codegen::of(&self.pipeline) {
                    Some(_) => in_assembly(source, entries, [ours, theirs]),
                    None => in_ir(source, entries, [ours, theirs], dialects[0].max(dialects[1])),
                });
            }
            _ if entries.len() > 1 => {
                let mut differing = Vec::new();
                for half in entries.chunks(entries.len().div_ceil(2)) {
                    let part = source.extract(half.iter().copied());
                    differing.extend(self.bisect(optimizer, &part, half, SPLIT_TIME_SCALE)?);
                }
                return Ok(differing);
            }
            (Hang, Some(Hang)) => true,
            (Crash { message, .. }, Some(Crash { message: other, .. }))
            | (Invalid { message, .. }, Some(Invalid { message: other, .. })) => {
                generalized(&message) == generalized(&other)
            }
            _ => false,
        };
        Ok(if is_same { Vec::new() } else { entries.to_vec() })
    }

    /// Takes up the flags and the passes under test, as far as it has them.
    fn mirror(&mut self, flags: &Flags, pipeline: &str) -> Result<(), Error> {
        let name = format!("the baseline, {},", self.spec.name());
        if self.mirrors.0 != *flags {
            let mut own = Flags { llvm_args: Vec::new(), ..flags.clone() };
            for arg in &flags.llvm_args {
                let alone = Flags { llvm_args: vec![arg.clone()], ..Flags::default() };
                match spelt(&mut self.spec.with_flags(alone).start(), "verify")? {
                    Some(_) => own.llvm_args.push(arg.clone()),
                    None => {
                        _ = self
                            .notices
                            .insert(format!("{name} runs without `{arg}`, which it lacks"))
                    }
                }
            }
            (self.optimizer, self.mirrors.0) = (self.spec.with_flags(own).start(), flags.clone());
        }
        if self.mirrors.1 != pipeline {
            let whole = spelt(&mut self.optimizer, pipeline)?;
            let mut passes = Vec::new();
            for pass in
                pipeline.parse::<driver::Pipeline>()?.passes().iter().filter(|_| whole.is_none())
            {
                let bare = pass.without_parameters().to_string();
                match spelt(&mut self.optimizer, &pass.to_string())?
                    .or(spelt(&mut self.optimizer, &bare)?)
                {
                    Some(own) => passes.push(own),
                    None => {
                        _ = self.notices.insert(format!(
                            "{name} lacks `{}`, so what that pass breaks is a regression",
                            pass.names().join(",")
                        ))
                    }
                }
            }
            let kept = if passes.is_empty() { "verify".into() } else { passes.join(",") };
            (self.pipeline, self.mirrors.1) = (whole.unwrap_or(kept), pipeline.into());
        }
        Ok(())
    }

    fn adapted<'m>(&self, source: &'m Module) -> Cow<'m, Module> {
        let mut source = Cow::Borrowed(source);
        if source.dialect > self.spec.dialect() {
            source.to_mut().weaken_to(self.spec.dialect());
        }
        source
    }

    fn trial(&mut self, source: &Module, options: &Options) -> Result<Trial, Error> {
        let (source, dialect) = (self.adapted(source), self.spec.dialect());
        trial(&mut self.optimizer, &source, &self.pipeline, &Options { dialect, ..options.clone() })
    }

    fn rerun(&mut self, failure: &Failure, options: &Options) -> Result<Rerun, Error> {
        verdict(
            self.trial(&failure.source, &with_input(options, self.spec.dialect(), failure)),
            failure,
        )
    }

    fn confirmed_rerun(&mut self, failure: &Failure, options: &Options) -> Result<Rerun, Error> {
        let mut again = self.rerun(failure, options)?;
        for _ in 1..if failure.kind() == Kind::Crash { CRASH_TRIES } else { 1 } {
            if again == Rerun::Passes {
                self.optimizer = self.optimizer.spec().start();
                again = self.rerun(failure, options)?;
            }
        }
        Ok(again)
    }
}

fn is_bug(outcome: &Outcome) -> bool {
    matches!(outcome, Outcome::Fails(failure) if failure.departure().is_none())
}

/// The optimizer's own spelling of a pipeline, if it takes that.
fn spelt(optimizer: &mut Optimizer, pipeline: &str) -> Result<Option<String>, Error> {
    unless_refused(optimizer.validate(pipeline).map(|it| it.to_string()).map_err(Error::from))
}

fn with_input(options: &Options, dialect: Dialect, failure: &Failure) -> Options {
    Options { dialect, first_inputs: failure.input().into_iter().collect(), ..options.clone() }
}

/// What a trial of a case says about the `failure` that the other compiler had on it.
fn verdict(trial: Result<Trial, Error>, failure: &Failure) -> Result<Rerun, Error> {
    let trial = match trial {
        Err(error) if error.is_refusal() => {
            return Ok(Rerun::Unjudged(Unjudged::Refused(error.to_string())));
        }
        other => other?,
    };
    let Some(miscompile) = failure.symptom.miscompile() else {
        // To get through a case is to do better than to crash on it, even if it is never defined.
        let fails = trial.functions.iter().any(|(_, outcome)| is_bug(outcome));
        return Ok(if fails { Rerun::Fails } else { Rerun::Passes });
    };
    Ok(match trial.functions.into_iter().find(|(name, _)| *name == miscompile.function) {
        Some((_, Outcome::Fails(_))) => Rerun::Fails,
        Some((_, Outcome::Inconclusive(why))) => Rerun::Unjudged(why),
        Some(_) => Rerun::Passes,
        None => Rerun::Unjudged(Unjudged::NoFunction),
    })
}
