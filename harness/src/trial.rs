//! A trial of a whole module, in which each function gets an outcome of its own.

use std::collections::BTreeSet;
use std::sync::Arc;

use misfold_driver::{self as driver, Codegen, Optimizer, Spec};
use misfold_ir::{GlobalId, Module, Name, ParseError};
use misfold_oracle::{Divergence, Effort, Input, Judge, Options, Scope, entry_points};

use crate::output::Optimized;
use crate::{Error, Failure, Harness, Kind, Outcome, Output, Unjudged, confirm};

/// A batch is split until this many crashes are pinned on functions. Hangs cost more: one will do.
const CULPRITS_PER_BATCH: usize = 8;
/// The share of the time limit that part of a hung batch gets.
const SPLIT_TIME_SCALE: f64 = 0.25;

#[derive(Debug, Default)]
pub struct Trial {
    /// Each entry point's name and fate.
    pub functions: Vec<(Name, Outcome)>,
    /// Interpreter runs, of either side.
    pub executions: u64,
    /// The output, if the optimizer got through the whole module.
    pub optimized: Option<Module>,
    /// The first thing in the output that could not be read, with that output.
    pub unread: Option<(ParseError, Arc<str>)>,
}

/// Optimizes `source` and judges each of its entry points. If the optimizer crashes, hangs or
/// writes invalid IR, the module is split to find the functions behind that.
pub fn trial(
    optimizer: &mut Optimizer,
    source: &Module,
    pipeline: &str,
    options: &Options,
) -> Result<Trial, Error> {
    let mut harness = Harness { optimizer, pipeline, options, time_scale: 1.0 };
    if let Some((passes, step)) = Codegen::split(pipeline)? {
        return harness.codegen_trial(source, &passes, &step);
    }
    let entries = entries(source, pipeline);
    let mut trial = Trial::default();
    trial.optimized = harness.run_batch(source, &entries, &mut trial)?;
    Ok(trial)
}

/// A trial whose failures have been put to [`confirm`].
pub fn confirmed_trial(
    optimizer: &mut Optimizer,
    source: &Module,
    pipeline: &str,
    options: &Options,
) -> Result<Trial, Error> {
    let mut trial = trial(optimizer, source, pipeline, options)?;
    confirm_failures(optimizer.spec(), &mut trial).map(|()| trial)
}

pub fn confirm_failures(spec: &Spec, trial: &mut Trial) -> Result<(), Error> {
    for (_, outcome) in &mut trial.functions {
        let Outcome::Fails(failure) = outcome else { continue };
        // A miscompile is there to see in the output, even if the optimizer does not repeat it.
        if failure.kind() != Kind::Miscompile {
            match confirm(spec, failure)? {
                Some(confirmed) => **failure = confirmed,
                None => *outcome = Outcome::Inconclusive(Unjudged::NotRepeated),
            }
        }
    }
    Ok(())
}

/// The functions that a trial judges.
pub fn entries(source: &Module, pipeline: &str) -> Vec<GlobalId> {
    let is_function_level = driver::is_function_level(pipeline);
    entry_points(source, if is_function_level { Scope::EveryFunction } else { Scope::Visible })
}

/// A module of internal functions alone can only have been through a function pass.
pub fn visible_functions(module: &Module) -> Vec<GlobalId> {
    let visible = entry_points(module, Scope::Visible);
    if visible.is_empty() { entry_points(module, Scope::EveryFunction) } else { visible }
}

/// The failure of the entry point that reaches the least code. A real bug comes before any of
/// LLVM's accepted departures.
pub fn first_failure(
    optimizer: &mut Optimizer,
    source: &Module,
    pipeline: &str,
    inputs: Vec<Input>,
) -> Result<Option<Failure>, Error> {
    let mut options = Options::new(optimizer.spec().dialect(), Effort::Thorough);
    options.first_inputs = inputs;
    let mut harness = Harness { optimizer, pipeline, options: &options, time_scale: 1.0 };
    match harness.find(source, None, |symptom| symptom.departure().is_none())? {
        None => harness.find(source, None, |_| true),
        found => Ok(found),
    }
}

impl Trial {
    pub fn failures(&self) -> impl Iterator<Item = &Failure> {
        self.functions.iter().filter_map(|(_, outcome)| match outcome {
            Outcome::Fails(failure) => Some(&**failure),
            _ => None,
        })
    }
}

impl Harness<'_> {
    /// Adds an outcome for each of `entries` to `trial`, and gives the optimized module.
    fn run_batch(
        &mut self,
        source: &Module,
        entries: &[GlobalId],
        trial: &mut Trial,
    ) -> Result<Option<Module>, Error> {
        let output = self.optimize(source)?;
        trial.unread = trial.unread.take().or_else(|| output.unread());
        match output {
            Output::Optimized(target) => {
                self.judge_each(source, &target, entries, trial)?;
                return Ok(Some(target.module).filter(|module| module.first_unread().is_none()));
            }
            Output::Unreadable(error, _) => give_up(source, entries, Unjudged::from(&error), trial),
            Output::Broken(symptom, output) => {
                let whole = self.failure(source.clone(), symptom, output);
                // Each part that crashes costs another start.
                match self.optimizer.spec().without_coverage() {
                    Some(plain) if whole.kind() == Kind::Crash => {
                        Harness { optimizer: &mut plain.start(), ..*self }
                            .split(whole, entries, trial)?;
                    }
                    _ => self.split(whole, entries, trial)?,
                }
            }
        }
        Ok(None)
    }

    fn judge_each(
        &mut self,
        source: &Module,
        target: &Optimized,
        entries: &[GlobalId],
        trial: &mut Trial,
    ) -> Result<(), Error> {
        let mut judge = Judge::new(source, &target.module, &self.judge_options());
        for &entry in entries {
            if let Some(why) = target.unread_from(source[entry].name()) {
                give_up(source, &[entry], why, trial);
                continue;
            }
            let judgement = judge.entry(entry);
            if matches!(
                judgement.verdict,
                misfold_oracle::Verdict::Inconclusive(misfold_oracle::Reason::Interrupted)
            ) {
                return Err(Error::INTERRUPTED);
            }
            let outcome = Outcome::of(judgement.verdict).or_else(|divergence| {
                let evidence = self.evidence(source, entry, &divergence)?;
                self.accuse(evidence, target, divergence)
            })?;
            trial.executions += judgement.executions;
            trial.functions.push((source[entry].name().clone(), outcome));
        }
        Ok(())
    }

    /// The function with what bears on it, or the whole module if that is not enough: some passes
    /// merge or outline functions that have nothing to do with each other.
    fn evidence(
        &mut self,
        source: &Module,
        entry: GlobalId,
        seen: &Divergence,
    ) -> Result<Module, Error> {
        let alone = isolate(source, vec![entry]);
        let is_all = alone.definitions().count() == source.definitions().count();
        if is_all || seen.departure.is_some() || driver::is_function_level(self.pipeline) {
            return Ok(alone);
        }
        let options = Options { first_inputs: vec![seen.input.clone()], ..self.options.clone() };
        let mut harness = Harness { optimizer: self.optimizer, options: &options, ..*self };
        let is_enough = harness.find(&alone, alone.find(&seen.function), |_| true)?.is_some();
        Ok(if is_enough { alone } else { source.clone() })
    }

    /// Bisects a batch on which the optimizer broke. If neither half breaks it, the whole is to blame.
    fn split(
        &mut self,
        whole: Failure,
        entries: &[GlobalId],
        trial: &mut Trial,
    ) -> Result<(), Error> {
        let culprits =
            |trial: &Trial| trial.failures().filter(|f| f.kind() == whole.kind()).count();
        let is_hang = whole.kind() == Kind::Hang;
        let (first, culprits_before) = (trial.functions.len(), culprits(trial));
        if culprits_before >= if is_hang { 1 } else { CULPRITS_PER_BATCH } {
            give_up(&whole.source, entries, Unjudged::FailedBatch, trial);
            return Ok(());
        }
        if entries.len() > 1 {
            self.time_scale = if is_hang { SPLIT_TIME_SCALE } else { self.time_scale };
            for half in entries.chunks(entries.len().div_ceil(2)) {
                let judged = trial.functions.len();
                match self.run_batch(&whole.source.extract(half.iter().copied()), half, trial) {
                    // What is known to fail is not lost for want of time to narrow it down.
                    Err(error) if error.is_interruption() => {
                        trial.functions.truncate(judged);
                        give_up(&whole.source, half, Unjudged::FailedBatch, trial);
                    }
                    other => _ = other?,
                }
            }
        }
        let is_break = |outcome: &Outcome| match outcome {
            Outcome::Fails(failure) => failure.kind() != Kind::Miscompile,
            _ => false,
        };
        if !trial.functions[first..].iter().any(|(_, outcome)| is_break(outcome)) {
            let name = entries.first().map(|&entry| whole.source[entry].name().clone());
            let blamed = (name.unwrap_or_default(), Outcome::Fails(Box::new(whole)));
            match trial.functions.get_mut(first) {
                Some(function) => *function = blamed,
                None => trial.functions.push(blamed),
            }
        }
        Ok(())
    }
}

fn give_up(source: &Module, entries: &[GlobalId], why: Unjudged, trial: &mut Trial) {
    let outcome = |&entry| (source[entry].name().clone(), Outcome::Inconclusive(why.clone()));
    trial.functions.extend(entries.iter().map(outcome));
}

/// All that can bear on how `roots` are optimized: what they reach, and the other users of any
/// local global in that, since a module pass reasons from all of a local's uses.
pub fn isolate(module: &Module, mut roots: Vec<GlobalId>) -> Module {
    loop {
        let kept: BTreeSet<_> = module.reachable(roots.iter().copied()).into_iter().collect();
        let uses_kept_local = |id: &GlobalId| {
            let mut uses = false;
            let mut note = |used| uses |= kept.contains(&used) && module[used].linkage.is_local();
            module[*id].visit_globals(&mut note);
            uses
        };
        let count = roots.len();
        let others = module.globals().iter().copied().filter(|id| !kept.contains(id));
        roots.extend(others.filter(uses_kept_local));
        if roots.len() == count {
            return module.extract(roots);
        }
    }
}
