//! Asking again: a fresh optimizer, another compiler, or the same one about a smaller module.

use std::ops::RangeInclusive;
use std::time::{Duration, Instant};

use misfold_driver::{Flags, Optimizer, Spec};
use misfold_ir::{GlobalId, Module};
use misfold_oracle::{Effort, Options, Witness};

use crate::{
    Baseline, Error, Failure, Harness, Kind, Outcome, Symptom, Unjudged, confirmed_trial,
    unless_refused,
};

/// How many time limits a hang has to outlast, so that a slow optimizer is not taken for one. It
/// is fewer only if the time is nearly up, and the finding says how long it was.
const CONFIRMING_TIME_SCALE: RangeInclusive<f64> = 0.5..=5.0;
/// A crash that depends on the heap does not come every time, nor always in the same place.
const CRASH_TRIES: usize = 4;

fn confirming_time_scale(spec: &Spec) -> f64 {
    let left =
        spec.deadline.map_or(Duration::MAX, |it| it.saturating_duration_since(Instant::now()));
    // An optimizer that sleeps gets twice its limit by the clock, and it has to start first.
    let fits = left.div_duration_f64(spec.limits.time) / 3.0;
    fits.clamp(*CONFIRMING_TIME_SCALE.start(), *CONFIRMING_TIME_SCALE.end())
}

/// The failure as a fresh optimizer gives it, or `None` if that does not fail in the same way.
pub fn confirm(spec: &Spec, failure: &Failure) -> Result<Option<Failure>, Error> {
    Ok(Reproducer::confirming(spec, failure)?.map(|(_, confirmed)| confirmed))
}

/// Says of any module whether an optimizer fails on it in one given way. The oracle sees to it that
/// a miscompile's source stays defined, and free of choices that matter.
pub struct Reproducer {
    pub optimizer: Optimizer,
    pub pipeline: String,
    /// A factor on the time limit, if the failure is a hang.
    pub time_scale: f64,
    /// A wild read or write ends in another signal, or another frame, from run to run.
    pub takes_any_crash: bool,
    baseline: Option<Baseline>,
    wanted: Symptom,
    /// The miscompiled function.
    function: Option<GlobalId>,
    /// Holds the input that last showed the miscompile.
    options: Options,
}

impl Reproducer {
    pub fn new(spec: &Spec, failure: &Failure) -> Reproducer {
        let options = Options::new(spec.dialect(), Effort::Reduce);
        Reproducer {
            optimizer: spec.start(),
            pipeline: failure.pipeline.clone(),
            time_scale: 1.0,
            takes_any_crash: false,
            baseline: Baseline::of(spec),
            wanted: failure.symptom.clone(),
            function: failure.function_in(&failure.source),
            options: Options { first_inputs: failure.input().into_iter().collect(), ..options },
        }
    }

    /// [`confirm`], for a caller that has more to ask: starting LLVM costs a hundred tests.
    pub fn confirming(spec: &Spec, failure: &Failure) -> Result<Option<(Self, Failure)>, Error> {
        let tries = if failure.kind() == Kind::Crash { CRASH_TRIES } else { 1 };
        for attempt in 1..=tries {
            let mut fresh = Reproducer::new(spec, failure);
            fresh.time_scale = confirming_time_scale(spec);
            fresh.takes_any_crash = attempt == CRASH_TRIES;
            if let Some(confirmed) = fresh.reproduce(&failure.source)? {
                return Ok(Some((
                    Reproducer { time_scale: 1.0, takes_any_crash: false, ..fresh },
                    confirmed,
                )));
            }
        }
        Ok(None)
    }

    /// From then on, every test ends as interrupted.
    pub fn stop_at(&mut self, deadline: Instant) {
        self.options.deadline = Some(deadline);
    }

    /// Makes `failure` the one to look for.
    pub fn aim_at(&mut self, failure: &Failure) {
        (self.pipeline, self.wanted) = (failure.pipeline.clone(), failure.symptom.clone());
        self.function = failure.function_in(&failure.source);
        self.options.first_inputs = failure.input().into_iter().collect();
    }

    pub fn reproduce(&mut self, module: &Module) -> Result<Option<Failure>, Error> {
        if self.options.deadline.is_some_and(|deadline| Instant::now() >= deadline) {
            return Err(Error::INTERRUPTED);
        }
        let Some(failure) = self.find(module)? else { return Ok(None) };
        if !self.counts(&failure)? {
            return Ok(None);
        }
        if module.triple.is_none() || !module.layout.text().is_empty() {
            return Ok(Some(failure));
        }
        // Some optimizers infer the layout from the triple, and a test has to fail under those too.
        let mut inferred = module.clone();
        self.optimizer.retarget(&mut inferred)?;
        let is_alike = inferred.layout.text().is_empty() || self.find(&inferred)?.is_some();
        Ok(is_alike.then_some(failure))
    }

    /// Whether a failure is a regression, if there is a baseline to ask.
    pub fn counts(&mut self, failure: &Failure) -> Result<bool, Error> {
        let Some(baseline) = &mut self.baseline else { return Ok(true) };
        baseline.passes(self.optimizer.spec(), failure, &self.options)
    }

    /// What the source does on the input that shows the miscompile.
    pub fn witness(&self, source: &Module) -> Option<Witness> {
        let input = self.options.first_inputs.first()?;
        misfold_oracle::witness(source, self.function?, input, self.options.dialect)
    }

    pub fn harness(&mut self) -> Harness<'_> {
        let time_scale = if self.wanted.kind() == Kind::Hang { self.time_scale } else { 1.0 };
        let Reproducer { optimizer, pipeline, options, .. } = self;
        Harness { optimizer, pipeline, options, time_scale }
    }

    fn find(&mut self, module: &Module) -> Result<Option<Failure>, Error> {
        let (wanted, function) = (self.wanted.clone(), self.function);
        let is_lax = self.takes_any_crash && wanted.kind() == Kind::Crash;
        let is_wanted =
            |symptom: &Symptom| symptom.is_same(&wanted) || is_lax && symptom.kind() == Kind::Crash;
        let found = self.harness().find(module, function, is_wanted);
        Ok(unless_refused(found)?.flatten())
    }
}

/// What some compiler makes of a case that failed.
#[derive(Debug, PartialEq)]
pub enum Rerun {
    Fails,
    Passes,
    Unjudged(Unjudged),
}

/// Tries on `spec` a failure that any optimizer had under `flags`.
pub fn rerun(spec: &Spec, flags: &Flags, case: &Failure, effort: Effort) -> Result<Rerun, Error> {
    let mut options = Options::new(spec.dialect(), effort);
    options.first_inputs.extend(case.input());
    let trial = transplant(spec, flags, case).and_then(|(mut optimizer, case)| {
        confirmed_trial(&mut optimizer, &case.source, &case.pipeline, &options)
    });
    let trial = match trial {
        Err(error) if error.is_refusal() => {
            return Ok(Rerun::Unjudged(Unjudged::Refused(error.to_string())));
        }
        other => other?,
    };
    // An accepted departure is no sign of a bug, unless it is what was stored.
    if trial.failures().any(|again| [None, case.departure()].contains(&again.departure())) {
        return Ok(Rerun::Fails);
    }
    let empty = trial.functions.is_empty().then_some(Unjudged::NoFunction);
    let doubt = trial.functions.into_iter().rev().find_map(|(_, outcome)| match outcome {
        Outcome::Inconclusive(why) => Some(why),
        _ => None,
    });
    Ok(doubt.or(empty).map_or(Rerun::Passes, Rerun::Unjudged))
}

/// Sets an optimizer up as the case's own was, but for the flags that it has been given itself.
pub fn transplant(
    spec: &Spec,
    flags: &Flags,
    case: &Failure,
) -> Result<(Optimizer, Failure), Error> {
    let (given, stored) = (spec.flags.clone(), flags.clone());
    let extra = given.llvm_args.iter().filter(|arg| !flags.llvm_args.contains(arg));
    let flags = Flags {
        llvm_args: stored.llvm_args.into_iter().chain(extra.cloned()).collect(),
        triple: given.triple.or(stored.triple),
        cpu: given.cpu.or(stored.cpu),
    };
    let mut optimizer = spec.with_flags(flags).start();
    let mut case = case.clone();
    case.source.weaken_to(spec.dialect());
    optimizer.retarget(&mut case.source)?;
    // Releases differ in the parameters that their passes take.
    if optimizer.validate(&case.pipeline).is_err() {
        case.pipeline = spec.pipeline(&case.pipeline)?.without_parameters().to_string();
    }
    Ok((optimizer, case))
}
