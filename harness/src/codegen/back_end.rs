//! Has a module compiled to an object, and the object run.

use std::sync::{Mutex, PoisonError};

use misfold_driver::{self as driver, Codegen, Emitted, FileType, Optimizer};
use misfold_ir::{GlobalId, Module, Name};
use misfold_oracle::{
    Divergence, Effort, Judgement, Options, Reason, Scope, Verdict, entry_points,
};
use misfold_runner::{Architecture, Compiled, Executor, Runner};

use super::helpers::Helpers;
use super::support;
use crate::{Error, Failure, Kind, Outcome, Symptom, Trial, Unjudged, assembly};

/// The share of the time limit that part of a hung batch gets.
const SPLIT_TIME_SCALE: f64 = 0.25;

/// The runners that are not in use. They outlive the optimizers, since an emulator is slow to start.
static IDLE: Mutex<Vec<Runner>> = Mutex::new(Vec::new());

/// Ends the processes that have run machine code, so that their time counts as ours.
pub fn stop_runners() {
    IDLE.lock().unwrap_or_else(PoisonError::into_inner).clear();
}

pub struct BackEnd<'a> {
    pub optimizer: &'a mut Optimizer,
    pub step: &'a Codegen,
    pub options: Options,
    /// A factor on the optimizer's time limit.
    pub time_scale: f64,
}

enum Compilation {
    Object(Vec<u8>),
    /// With the function that it stopped at, if that is known.
    Stopped(Stop, Option<GlobalId>),
}

enum Stop {
    Refused(String),
    Broken(Symptom),
}

impl BackEnd<'_> {
    /// Adds an outcome for each visible function to `trial`.
    pub fn run_batch(&mut self, module: &Module, trial: &mut Trial) -> Result<(), Error> {
        let entries = entry_points(module, Scope::Visible);
        let (stop, culprit) = match self.compile(module)? {
            Compilation::Object(object) => {
                let outcomes = self.judge(module, &object, &entries, &mut trial.executions)?;
                let names = entries.iter().map(|&entry| module[entry].name().clone());
                trial.functions.extend(names.zip(outcomes));
                return Ok(());
            }
            Compilation::Stopped(stop, culprit) => (stop, culprit),
        };
        let is_hang = matches!(stop, Stop::Broken(Symptom::Hang { .. }));
        if is_hang && trial.failures().any(|failure| failure.kind() == Kind::Hang) {
            give_up(module, &entries, trial);
            return Ok(());
        }
        if let Some(culprit) = culprit {
            return self.run_around(module, &entries, (stop, culprit), trial);
        }
        let (first, failures) = (trial.functions.len(), trial.failures().count());
        if entries.len() > 1 {
            self.time_scale = if is_hang { SPLIT_TIME_SCALE } else { self.time_scale };
            for half in entries.chunks(entries.len().div_ceil(2)) {
                self.run_batch(&module.extract(half.iter().copied()), trial)?;
            }
        }
        // If neither half breaks it, the whole is to blame.
        let is_stop = |(_, outcome): &(Name, Outcome)| {
            matches!(outcome, Outcome::Inconclusive(Unjudged::TargetLacks(_)))
        };
        if trial.failures().count() == failures && !trial.functions[first..].iter().any(is_stop) {
            let name = entries.first().map(|&entry| module[entry].name().clone());
            let blamed = (name.unwrap_or_default(), self.outcome_of(stop, module.clone())?);
            trial.functions.splice(first..trial.functions.len().min(first + 1), [blamed]);
        }
        Ok(())
    }

    /// Blames one function, and runs those before it and after it. The former are known to compile.
    fn run_around(
        &mut self,
        module: &Module,
        entries: &[GlobalId],
        (stop, culprit): (Stop, GlobalId),
        trial: &mut Trial,
    ) -> Result<(), Error> {
        let reaches = |&entry: &GlobalId| module.reachable([entry]).contains(&culprit);
        let (callers, others): (Vec<_>, Vec<_>) = entries.iter().copied().partition(reaches);
        let blamed = callers.iter().copied().find(|&it| it == culprit).or(callers.first().copied());
        let blamed = blamed.unwrap_or(culprit);
        let position = |id| module.globals().iter().position(|&other| other == id);
        let before = others.partition_point(|&entry| position(entry) < position(blamed));

        let run = |this: &mut Self, part: &[GlobalId], trial: &mut Trial| match part {
            [] => Ok(()),
            _ => this.run_batch(&module.extract(part.iter().copied()), trial),
        };
        run(self, &others[..before], trial)?;
        let outcome = self.outcome_of(stop, module.extract([blamed]))?;
        trial.functions.push((module[blamed].name().clone(), outcome));
        give_up(module, &Vec::from_iter(callers.into_iter().filter(|&it| it != blamed)), trial);
        run(self, &others[before..], trial)
    }

    /// The first wanted failure, of `function` if that is visible, and else of any.
    pub fn find(
        &mut self,
        module: &Module,
        function: Option<GlobalId>,
        is_wanted: &dyn Fn(&Symptom) -> bool,
    ) -> Result<Option<Failure>, Error> {
        let outcomes = match self.compile(module)? {
            Compilation::Stopped(Stop::Broken(symptom), _) if is_wanted(&symptom) => {
                vec![self.outcome_of(Stop::Broken(symptom), module.clone())?]
            }
            Compilation::Stopped(..) => Vec::new(),
            Compilation::Object(object) => {
                let mut entries = entry_points(module, Scope::Visible);
                if let Some(function) = function.filter(|function| entries.contains(function)) {
                    entries = vec![function];
                }
                self.judge(module, &object, &entries, &mut 0)?
            }
        };
        Ok(outcomes.into_iter().find_map(|outcome| match outcome {
            Outcome::Fails(failure) if is_wanted(&failure.symptom) => Some(*failure),
            _ => None,
        }))
    }

    fn compile(&mut self, module: &Module) -> Result<Compilation, Error> {
        let text = misfold_ir::print(module, self.options.dialect)?;
        let limit = self.optimizer.time_limit(&text).mul_f64(self.time_scale);
        let (stop, function) =
            match self.optimizer.emit(&text, self.step, FileType::Object, limit)? {
                Emitted::File(object) => return Ok(Compilation::Object(object)),
                Emitted::Refused { message, function } => (Stop::Refused(message), function),
                Emitted::Crash { message, frames, function } => {
                    (Stop::Broken(Symptom::Crash { message, frames }), function)
                }
                Emitted::Hang => {
                    let seconds = (limit.as_secs_f64() * 10.0).round() / 10.0;
                    (Stop::Broken(Symptom::Hang { seconds }), None)
                }
            };
        let culprit = function.and_then(|name| module.find(&name));
        Ok(Compilation::Stopped(stop, culprit.filter(|&id| module[id].body().is_some())))
    }

    fn outcome_of(&mut self, stop: Stop, module: Module) -> Result<Outcome, Error> {
        let lacking = match stop {
            Stop::Refused(message) => message,
            Stop::Broken(symptom) => {
                match support::lacking(self.optimizer, self.step, &module, &symptom)? {
                    Some(what) => what,
                    None => return Ok(self.failure(module, symptom, None)),
                }
            }
        };
        Ok(Outcome::Inconclusive(Unjudged::TargetLacks(crate::text::generalized(&lacking))))
    }

    fn judge(
        &mut self,
        module: &Module,
        object: &[u8],
        entries: &[GlobalId],
        executions: &mut u64,
    ) -> Result<Vec<Outcome>, Error> {
        let triple = module.triple.as_deref().unwrap_or_default();
        let architecture = Architecture::of(triple);
        let executors = architecture.map(Architecture::executors).unwrap_or_default();
        let Some(executor) = executors.first() else {
            let name = triple.split('-').next().unwrap_or_default();
            let why =
                if architecture.is_some() { Unjudged::NoEmulator } else { Unjudged::NoExecutor };
            return Ok(entries.iter().map(|_| Outcome::Inconclusive(why(name.into()))).collect());
        };
        let judgements = self.execute(module, object, entries, executor, &self.options.clone())?;
        let mut outcomes = Vec::new();
        for (&entry, judgement) in entries.iter().zip(judgements) {
            *executions += judgement.executions;
            outcomes.push(Outcome::of(judgement.verdict).or_else(|divergence| {
                self.accuse(module, object, entry, divergence, &executors)
            })?);
        }
        Ok(outcomes)
    }

    fn execute(
        &mut self,
        module: &Module,
        object: &[u8],
        entries: &[GlobalId],
        executor: &Executor,
        options: &Options,
    ) -> Result<Vec<Judgement>, driver::Error> {
        let flags = &self.optimizer.spec().flags;
        let is_disabled = |feature: &String| feature.starts_with('-');
        let disables_features = flags.features().iter().chain(&self.step.features).any(is_disabled);
        let code = Compiled { module, object, vector_bits: flags.vector_bits(), disables_features };
        let idle = || IDLE.lock().unwrap_or_else(PoisonError::into_inner);
        let mut runner = idle().pop().unwrap_or_default();
        let mut helpers = Helpers { optimizer: self.optimizer, step: self.step, error: None };
        let judgements = runner.judge(&code, entries, executor, options, &mut helpers);
        // A runner remembers the adapters that could not be compiled, whatever the reason.
        helpers.error.map_or(Ok(()), Err)?;
        idle().push(runner);
        let is_cut_short =
            |it: &Judgement| matches!(it.verdict, Verdict::Inconclusive(Reason::Interrupted));
        if judgements.iter().any(is_cut_short) {
            Err(driver::Error::Interrupted)
        } else {
            Ok(judgements)
        }
    }

    /// Makes a failure of a divergence, unless something that misfold does not model may excuse it.
    fn accuse(
        &mut self,
        module: &Module,
        object: &[u8],
        entry: GlobalId,
        mut divergence: Box<Divergence>,
        executors: &[Executor],
    ) -> Result<Outcome, Error> {
        let first_inputs = vec![divergence.input.clone()];
        let options = Options { first_inputs, ..self.options.clone() };
        let alone = module.extract([entry]);
        if let Some(annotation) = divergence.unmodelled.first() {
            let plain = misfold_oracle::without_unmodelled(&alone);
            let mut again = BackEnd { optimizer: self.optimizer, options, ..*self };
            let is_changed = plain.to_string() != alone.to_string();
            let found = if is_changed { again.find(&plain, Some(entry), &|_| true)? } else { None };
            let reason = Unjudged::Oracle(Reason::Unsupported(annotation.clone()));
            return Ok(found.map_or(Outcome::Inconclusive(reason), |it| Outcome::Fails(it.into())));
        }
        // A campaign's failure is tried again before anyone reads it.
        if self.options.effort == Effort::Campaign {
            return Ok(self.failure(alone, Symptom::Miscompile(divergence), None));
        }
        let mut seen = executors[0].to_string();
        for other in &executors[1..] {
            let judgement = self.execute(module, object, &[entry], other, &options)?.remove(0);
            match judgement.verdict {
                Verdict::Diverges(_) => seen += &format!(", and {other} too"),
                Verdict::Agrees { .. } => seen += &format!(", but not {other}"),
                Verdict::Unchanged | Verdict::Inconclusive(_) => {}
            }
        }
        divergence.seen = Some(seen);
        // What else is in the module may bear on the function, and a reducer wants all of it back.
        let source = if self.options.effort == Effort::Reduce { module.clone() } else { alone };
        let text = misfold_ir::print(&source, self.options.dialect)?;
        let assembly = assembly::compile(self.optimizer, &text, self.step)?;
        Ok(self.failure(source, Symptom::Miscompile(divergence), assembly))
    }

    fn failure(&self, source: Module, symptom: Symptom, assembly: Option<String>) -> Outcome {
        let (pipeline, output) = (self.step.to_string(), assembly.map(Into::into));
        Outcome::Fails(Box::new(Failure { source, pipeline, symptom, output }))
    }
}

fn give_up(module: &Module, entries: &[GlobalId], trial: &mut Trial) {
    let outcome = |&id| (module[id].name().clone(), Outcome::Inconclusive(Unjudged::FailedBatch));
    trial.functions.extend(entries.iter().map(outcome));
}
