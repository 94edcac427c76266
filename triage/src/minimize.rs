//! Confirming a failure, and shrinking it while it stays the same failure.

use std::sync::atomic::AtomicBool;

use misfold_driver::{Optimizer, Spec};
use misfold_ir::{BlockId, Constant, GlobalId, Module, Value};
use misfold_oracle::{self as oracle, Options, Witness};
use misfold_reducer::{self as reducer, Hints, Predicate};

use crate::bucket::signature;
use crate::error::unless_refused;
use crate::trial::Bench;
use crate::{Error, Failure, Kind, Symptom, blame};

/// A hang is reported only if it outlasts this many time limits, which load alone does not cause.
const CONFIRMING_PATIENCE: f64 = 5.0;
/// While a hang is reduced, the first of these shares of the time limit is taken for one. On a
/// loaded machine that can lead to a module which is only slow, and then the next is tried.
const REDUCING_PATIENCE: [f64; 2] = [0.15, 1.0];

pub struct Effort<'a> {
    pub jobs: usize,
    /// Once it is set, the best result so far is returned.
    pub stop: &'a AtomicBool,
    /// Hears of each smaller failure.
    pub on_progress: &'a (dyn Fn(&Failure) + Sync),
}

/// The failure as a fresh optimizer gives it, or `None` if that does not fail in the same way.
pub fn confirm(spec: &Spec, failure: Failure) -> Result<Option<Failure>, Error> {
    SameFailure::new(spec, &failure, CONFIRMING_PATIENCE).test(&failure.source)
}

/// Shrinks the pipeline and the module. Gives `None` if the failure is not confirmed.
pub fn minimize(spec: &Spec, failure: Failure, effort: &Effort) -> Result<Option<Failure>, Error> {
    let Some(original) = SameFailure::new(spec, &failure, 1.0).test(&failure.source)? else {
        return Ok(None);
    };
    for patience in REDUCING_PATIENCE {
        let reduced = reduce(spec, original.clone(), effort, patience)?;
        if let Some(confirmed) = confirm(spec, reduced)? {
            return Ok(Some(confirmed));
        }
        // Only a hang is worth another try, and only if it is one.
        if original.kind() != Kind::Hang || confirm(spec, original.clone())?.is_none() {
            break;
        }
    }
    confirm(spec, original)
}

fn reduce(spec: &Spec, failure: Failure, effort: &Effort, patience: f64) -> Result<Failure, Error> {
    let mut best = blame::shorten(spec, failure, patience)?;
    loop {
        (effort.on_progress)(&best);
        best = shrink(spec, best, effort, patience)?;
        // A smaller module may need fewer passes, and fewer passes may allow a smaller module.
        let pipeline = best.pipeline.clone();
        best = blame::shorten(spec, best, patience)?;
        if best.pipeline == pipeline {
            return Ok(best);
        }
    }
}

fn shrink(
    spec: &Spec,
    mut best: Failure,
    effort: &Effort,
    patience: f64,
) -> Result<Failure, Error> {
    let new_predicate = |_| SameFailure::new(spec, &best, patience);
    let mut predicates: Vec<_> = (0..effort.jobs.max(1)).map(new_predicate).collect();
    let options = reducer::Options { stop: Some(effort.stop), ..Default::default() };
    reducer::reduce(best.source.clone(), &mut predicates, &options, |_, smaller, _| {
        (effort.on_progress)(&smaller);
        best = smaller;
    })?;
    Ok(best)
}

/// Whether two symptoms are of one failure: the same kind, the same signature, and the same accepted
/// departure or none. How a miscompile shows may change, so that a wrong store can become a wrong
/// result.
pub(crate) fn is_same(one: &Symptom, other: &Symptom) -> bool {
    one.kind() == other.kind()
        && one.departure() == other.departure()
        && signature(one) == signature(other)
}

/// The reducer's predicate. The oracle sees to it that a miscompile's source stays defined, and
/// free of choices that matter.
pub(crate) struct SameFailure {
    optimizer: Optimizer,
    pub pipeline: String,
    wanted: Symptom,
    /// The miscompiled function.
    function: Option<GlobalId>,
    /// Holds the input that last showed the miscompile.
    options: Options,
    patience: f64,
}

impl SameFailure {
    /// `patience` is a factor on the time limit, if the failure is a hang.
    pub(crate) fn new(spec: &Spec, failure: &Failure, patience: f64) -> SameFailure {
        let mut predicate = SameFailure {
            optimizer: spec.start(),
            pipeline: failure.pipeline.clone(),
            wanted: failure.symptom.clone(),
            function: None,
            options: Options::new(spec.dialect(), oracle::Effort::Reduce),
            patience: if failure.kind() == Kind::Hang { patience } else { 1.0 },
        };
        predicate.accepted(&failure.source, failure);
        predicate
    }

    pub(crate) fn bench(&mut self) -> Bench<'_> {
        let SameFailure { optimizer, pipeline, options, patience, .. } = self;
        Bench { optimizer, pipeline, options, patience: *patience }
    }
}

impl Predicate for SameFailure {
    type Evidence = Failure;
    type Error = Error;

    fn test(&mut self, candidate: &Module) -> Result<Option<Failure>, Error> {
        let (wanted, function) = (self.wanted.clone(), self.function);
        let mut bench = self.bench();
        let found = bench.find(candidate, function, |symptom| is_same(symptom, &wanted));
        Ok(unless_refused(found)?.flatten())
    }

    fn accepted(&mut self, best: &Module, failure: &Failure) {
        self.function = failure.function_in(best);
        self.options.first_inputs = failure.input().into_iter().collect();
    }

    fn hints<'m>(&mut self, best: &'m Module) -> Option<Box<dyn Hints + 'm>> {
        let input = self.options.first_inputs.first()?;
        let witness = oracle::witness(best, self.function?, input, self.options.dialect)?;
        Some(Box::new(WitnessHints(witness)))
    }
}

/// What the source did on the input that shows the miscompile.
struct WitnessHints(Witness);

impl Hints for WitnessHints {
    fn ran(&self, function: GlobalId, block: BlockId) -> bool {
        self.0.ran(function, block)
    }

    fn value(&self, function: GlobalId, value: Value) -> Option<Constant> {
        self.0.value(function, value)
    }

    fn successor(&self, function: GlobalId, block: BlockId) -> Option<BlockId> {
        self.0.successor(function, block)
    }
}
