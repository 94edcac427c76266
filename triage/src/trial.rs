//! One trial: print a module for the optimizer, optimize it, read the output, and judge.
//!
//! An `Err` here is the user's or the machine's fault, and never a finding. Output that LLVM's
//! verifier accepts and misfold cannot read is misfold's gap, and so is inconclusive.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use misfold_driver::{self as driver, Optimizer};
use misfold_ir::{GlobalId, Module, Name};
use misfold_oracle::{Divergence, Effort, Input, Judge, Options, Scope, Verdict};

use crate::{Error, Failure, Kind, Symptom, Tally};

const UNREADABLE: &str = "misfold cannot read the optimizer's output";
const NOT_ISOLATED: &str = "the optimizer failed on its batch";

/// A batch is split until this many crashes are pinned on functions. Hangs cost more: one will do.
const CULPRITS_PER_BATCH: usize = 8;
/// The share of the time limit that part of a hung batch gets.
const SPLIT_PATIENCE: f64 = 0.25;

#[derive(Debug, Default)]
pub struct Trial {
    /// Each entry point's name and fate.
    pub functions: Vec<(Name, Outcome)>,
    /// Interpreter runs, of either side.
    pub executions: u64,
    /// The output, if the optimizer got through the whole module.
    pub optimized: Option<Module>,
}

#[derive(Debug)]
pub enum Outcome {
    Unchanged,
    Agrees { inputs: u64, exhaustive: bool },
    Inconclusive(String),
    Fails(Box<Failure>),
}

/// Optimizes `source` and judges each of its entry points. If the optimizer crashes, hangs or
/// writes invalid IR, the module is split to find the functions behind that.
pub fn trial(
    optimizer: &mut Optimizer,
    source: &Module,
    pipeline: &str,
    options: &Options,
) -> Result<Trial, Error> {
    let mut bench = Bench { optimizer, pipeline, options, patience: 1.0 };
    let entries = bench.entries(source);
    let mut trial = Trial::default();
    trial.optimized = bench.run_batch(source, &entries, &mut trial)?;
    Ok(trial)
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
    let mut bench = Bench { optimizer, pipeline, options: &options, patience: 1.0 };
    match bench.find(source, None, |symptom| symptom.departure().is_none())? {
        None => bench.find(source, None, |_| true),
        found => Ok(found),
    }
}

impl Tally {
    /// Counts all but the instructions.
    pub fn add(&mut self, trial: &Trial) {
        self.generated += trial.functions.len() as u64;
        self.executions += trial.executions;
        for (_, outcome) in &trial.functions {
            let (changed, judged) = match outcome {
                Outcome::Unchanged => (false, false),
                Outcome::Agrees { .. } => (true, true),
                Outcome::Inconclusive(reason) => {
                    *self.inconclusive.entry(reason.clone()).or_default() += 1;
                    (true, false)
                }
                Outcome::Fails(failure) => {
                    self.failed += 1;
                    let is_miscompile = failure.kind() == Kind::Miscompile;
                    (is_miscompile, is_miscompile)
                }
            };
            self.changed += u64::from(changed);
            self.judged += u64::from(judged);
        }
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

/// An optimizer, set up to run one pipeline and have the results judged.
pub(crate) struct Bench<'a> {
    pub optimizer: &'a mut Optimizer,
    pub pipeline: &'a str,
    pub options: &'a Options,
    /// A factor on the optimizer's time limit.
    pub patience: f64,
}

/// What came back from the optimizer.
pub(crate) enum Reply {
    Optimized(Box<Target>),
    Unreadable,
    Broken(Symptom, Option<Arc<str>>),
}

pub(crate) struct Target {
    pub module: Module,
    text: Arc<str>,
}

impl Bench<'_> {
    /// The first wanted failure, of `function` if that is an entry point, and else of any.
    pub(crate) fn find(
        &mut self,
        source: &Module,
        function: Option<GlobalId>,
        is_wanted: impl Fn(&Symptom) -> bool,
    ) -> Result<Option<Failure>, Error> {
        let reply = self.optimize(source)?;
        self.find_in(&reply, source, function, is_wanted)
    }

    /// Like [`Bench::find`], for a source that has been optimized already.
    pub(crate) fn find_in(
        &mut self,
        reply: &Reply,
        source: &Module,
        function: Option<GlobalId>,
        is_wanted: impl Fn(&Symptom) -> bool,
    ) -> Result<Option<Failure>, Error> {
        let target = match reply {
            Reply::Optimized(target) => target,
            Reply::Broken(symptom, output) if is_wanted(symptom) => {
                return Ok(Some(self.failure(source.clone(), symptom.clone(), output.clone())));
            }
            Reply::Broken(..) | Reply::Unreadable => return Ok(None),
        };
        let mut entries = self.entries(source);
        match function.filter(|function| entries.contains(function)) {
            Some(function) => entries = vec![function],
            None => entries.sort_by_cached_key(|&entry| reach(source, entry)),
        }
        let mut judge = Judge::new(source, &target.module, self.options);
        for entry in entries {
            if let Verdict::Diverges(divergence) = judge.entry(entry).verdict
                && let Outcome::Fails(failure) = self.accuse(source.clone(), target, &divergence)?
                && is_wanted(&failure.symptom)
            {
                return Ok(Some(*failure));
            }
        }
        Ok(None)
    }

    pub(crate) fn optimize(&mut self, source: &Module) -> Result<Reply, Error> {
        let text = misfold_ir::print(source, self.options.dialect)?;
        let limit = self.optimizer.time_limit(&text).mul_f64(self.patience);
        Ok(match self.optimizer.optimize_within(&text, self.pipeline, limit)? {
            driver::Outcome::Optimized(output) => self.read(output.into()),
            driver::Outcome::Crash { message, frames } => {
                Reply::Broken(Symptom::Crash { message, frames }, None)
            }
            driver::Outcome::Hang => Reply::Broken(hang(limit), None),
            driver::Outcome::Invalid { message, output } => {
                Reply::Broken(Symptom::InvalidIr { message }, output.map(Arc::from))
            }
        })
    }

    fn read(&self, text: Arc<str>) -> Reply {
        let is_verified = self.optimizer.spec().verifies_output();
        let message = match misfold_ir::parse(text.as_bytes()) {
            Err(_) if is_verified => return Reply::Unreadable,
            Err(error) => error.message,
            Ok(module) => match (!is_verified).then(|| misfold_ir::verify(&module)) {
                Some(Err(error)) => error.message,
                _ => return Reply::Optimized(Box::new(Target { module, text })),
            },
        };
        Reply::Broken(Symptom::InvalidIr { message }, Some(text))
    }

    fn entries(&self, source: &Module) -> Vec<GlobalId> {
        let is_function_level = driver::is_function_level(self.pipeline);
        let scope = if is_function_level { Scope::EveryFunction } else { Scope::Visible };
        misfold_oracle::entry_points(source, scope)
    }

    /// Adds an outcome for each of `entries` to `trial`, and gives the optimized module.
    fn run_batch(
        &mut self,
        source: &Module,
        entries: &[GlobalId],
        trial: &mut Trial,
    ) -> Result<Option<Module>, Error> {
        match self.optimize(source)? {
            Reply::Optimized(target) => {
                self.judge_each(source, &target, entries, trial)?;
                return Ok(Some(target.module));
            }
            Reply::Unreadable => give_up(source, entries, UNREADABLE, trial),
            Reply::Broken(symptom, output) => {
                let whole = self.failure(source.clone(), symptom, output);
                // Each part that crashes costs another start.
                let plain = self
                    .optimizer
                    .spec()
                    .without_coverage()
                    .filter(|_| whole.kind() == Kind::Crash);
                match plain {
                    Some(plain) => Bench { optimizer: &mut plain.start(), ..*self }
                        .split(whole, entries, trial)?,
                    None => self.split(whole, entries, trial)?,
                }
            }
        }
        Ok(None)
    }

    fn judge_each(
        &mut self,
        source: &Module,
        target: &Target,
        entries: &[GlobalId],
        trial: &mut Trial,
    ) -> Result<(), Error> {
        let mut judge = Judge::new(source, &target.module, self.options);
        for &entry in entries {
            let judgement = judge.entry(entry);
            let outcome = match judgement.verdict {
                Verdict::Unchanged => Outcome::Unchanged,
                Verdict::Agrees { inputs, exhaustive } => Outcome::Agrees { inputs, exhaustive },
                Verdict::Inconclusive(reason) => Outcome::Inconclusive(reason.to_string()),
                Verdict::Diverges(divergence) => {
                    let evidence = self.evidence(source, entry, &divergence)?;
                    self.accuse(evidence, target, &divergence)?
                }
            };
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
        let alone = isolate(source, entry);
        let is_all = alone.definitions().count() == source.definitions().count();
        if is_all || seen.departure.is_some() || driver::is_function_level(self.pipeline) {
            return Ok(alone);
        }
        let options = Options { first_inputs: vec![seen.input.clone()], ..self.options.clone() };
        let mut bench = Bench { optimizer: self.optimizer, options: &options, ..*self };
        let is_enough = bench.find(&alone, alone.find(&seen.function), |_| true)?.is_some();
        Ok(if is_enough { alone } else { source.clone() })
    }

    /// Makes a failure of a divergence, unless something that misfold does not model may excuse it.
    fn accuse(
        &mut self,
        source: Module,
        target: &Target,
        divergence: &Divergence,
    ) -> Result<Outcome, Error> {
        // Left until now because it is rarely needed: LLVM has verified nearly all output.
        if misfold_ir::verify(&target.module).is_err() {
            return Ok(Outcome::Inconclusive(UNREADABLE.to_owned()));
        }
        let failure = match divergence.unmodelled.first() {
            None => self.failure(source, divergence.into(), Some(target.text.clone())),
            Some(annotation) => match self.recheck(&source, divergence)? {
                Some(failure) => failure,
                None => return Ok(Outcome::Inconclusive(format!("not modelled: {annotation}"))),
            },
        };
        Ok(Outcome::Fails(Box::new(failure)))
    }

    /// An annotation that is not enforced may have made the source undefined. The divergence counts
    /// only if the optimizer still causes one when it cannot rely on any such annotation.
    fn recheck(&mut self, source: &Module, seen: &Divergence) -> Result<Option<Failure>, Error> {
        let source = misfold_oracle::without_unmodelled(source);
        let (Reply::Optimized(target), Some(function)) =
            (self.optimize(&source)?, source.find(&seen.function))
        else {
            return Ok(None);
        };
        let options = Options { first_inputs: vec![seen.input.clone()], ..self.options.clone() };
        let verdict = Judge::new(&source, &target.module, &options).entry(function).verdict;
        Ok(match verdict {
            Verdict::Diverges(again) if again.unmodelled.is_empty() => {
                Some(self.failure(source, (&*again).into(), Some(target.text)))
            }
            _ => None,
        })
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
            give_up(&whole.source, entries, NOT_ISOLATED, trial);
            return Ok(());
        }
        if entries.len() > 1 {
            self.patience = if is_hang { SPLIT_PATIENCE } else { self.patience };
            for half in entries.chunks(entries.len().div_ceil(2)) {
                self.run_batch(&whole.source.extract(half.iter().copied()), half, trial)?;
            }
        }
        let is_explained = |(_, outcome): &(Name, Outcome)| match outcome {
            Outcome::Fails(failure) => failure.kind() != Kind::Miscompile,
            _ => false,
        };
        if !trial.functions[first..].iter().any(is_explained) {
            let name = entries.first().map(|&entry| whole.source[entry].name().clone());
            let blamed = (name.unwrap_or_default(), Outcome::Fails(Box::new(whole)));
            match trial.functions.get_mut(first) {
                Some(function) => *function = blamed,
                None => trial.functions.push(blamed),
            }
        }
        Ok(())
    }

    fn failure(&self, source: Module, symptom: Symptom, output: Option<Arc<str>>) -> Failure {
        Failure { source, pipeline: self.pipeline.to_owned(), symptom, output }
    }
}

fn hang(limit: Duration) -> Symptom {
    Symptom::Hang { seconds: (limit.as_secs_f64() * 10.0).round() / 10.0 }
}

fn give_up(source: &Module, entries: &[GlobalId], why: &str, trial: &mut Trial) {
    let outcome = |&entry| (source[entry].name().clone(), Outcome::Inconclusive(why.to_owned()));
    trial.functions.extend(entries.iter().map(outcome));
}

/// How many instructions a function reaches.
fn reach(module: &Module, function: GlobalId) -> usize {
    let bodies = module.reachable([function]).into_iter().filter_map(|id| module[id].body());
    bodies.map(|body| body.instruction_count()).sum()
}

/// All that can bear on how `function` is optimized: what it reaches, and the other users of any
/// local global in that, since a module pass reasons from all of a local's uses.
fn isolate(module: &Module, function: GlobalId) -> Module {
    let mut roots = vec![function];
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
