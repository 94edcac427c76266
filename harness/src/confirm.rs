//! Asking again: a fresh optimizer, another compiler, or the same one about a smaller module.

use misfold_driver::{Flags, Optimizer, Spec};
use misfold_ir::{GlobalId, Module};
use misfold_oracle::{Effort, Options, Witness};

use crate::{
    Error, Failure, Harness, Kind, Outcome, Symptom, Unjudged, confirmed_trial, unless_refused,
};

/// A hang is reported only if it outlasts this many time limits, which load alone does not cause.
const CONFIRMING_TIME_SCALE: f64 = 5.0;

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
            wanted: failure.symptom.clone(),
            function: failure.function_in(&failure.source),
            options: Options { first_inputs: failure.input().into_iter().collect(), ..options },
        }
    }

    /// [`confirm`], for a caller that has more to ask: starting LLVM costs a hundred tests.
    pub fn confirming(spec: &Spec, failure: &Failure) -> Result<Option<(Self, Failure)>, Error> {
        let mut fresh =
            Reproducer { time_scale: CONFIRMING_TIME_SCALE, ..Self::new(spec, failure) };
        let confirmed = fresh.reproduce(&failure.source)?;
        Ok(confirmed.map(|confirmed| (Reproducer { time_scale: 1.0, ..fresh }, confirmed)))
    }

    /// Makes `failure` the one to look for.
    pub fn aim_at(&mut self, failure: &Failure) {
        (self.pipeline, self.wanted) = (failure.pipeline.clone(), failure.symptom.clone());
        self.function = failure.function_in(&failure.source);
        self.options.first_inputs = failure.input().into_iter().collect();
    }

    pub fn reproduce(&mut self, module: &Module) -> Result<Option<Failure>, Error> {
        let Some(failure) = self.find(module)? else { return Ok(None) };
        if module.triple.is_none() || !module.layout.text().is_empty() {
            return Ok(Some(failure));
        }
        // Some optimizers infer the layout from the triple, and a test has to fail under those too.
        let mut inferred = module.clone();
        self.optimizer.retarget(&mut inferred)?;
        let is_alike = inferred.layout.text().is_empty() || self.find(&inferred)?.is_some();
        Ok(is_alike.then_some(failure))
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
        let found = self.harness().find(module, function, |symptom| symptom.is_same(&wanted));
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
