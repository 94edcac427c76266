//! Confirming a failure, and shrinking it while it stays the same failure.

use std::iter;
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
    let mut first = SameFailure::new(spec, &failure, 1.0);
    let Some(original) = first.test(&failure.source)? else { return Ok(None) };
    // Starting LLVM costs as much as a hundred tests, so one optimizer serves until the last test.
    let mut started = Some(first.optimizer);
    let mut milestones = Vec::new();
    for patience in REDUCING_PATIENCE {
        let optimizers = started.take().into_iter().chain(iter::repeat_with(|| spec.start()));
        let predicate = |optimizer| SameFailure::on(optimizer, &original, patience);
        let predicates = optimizers.take(effort.jobs.max(1)).map(predicate).collect();
        let best = reduce(predicates, original.clone(), effort, &mut milestones)?;
        if let Some(confirmed) = confirm(spec, best)? {
            return Ok(Some(confirmed));
        }
        // Only a hang is worth another try, and only if it is one.
        if original.kind() != Kind::Hang || confirm(spec, original.clone())?.is_none() {
            break;
        }
    }
    // A failure that depends on the optimizer's heap can shrink until only a used one repeats it.
    let candidates = milestones.into_iter().rev().chain([original]);
    candidates.map(|failure| confirm(spec, failure)).find_map(Result::transpose).transpose()
}

/// `milestones` gets the failure each time that its size has halved.
fn reduce(
    mut predicates: Vec<SameFailure>,
    failure: Failure,
    effort: &Effort,
    milestones: &mut Vec<Failure>,
) -> Result<Failure, Error> {
    let mut last_size = failure.source.instruction_count();
    let mut on_progress = |smaller: &Failure| {
        (effort.on_progress)(smaller);
        let size = smaller.source.instruction_count();
        if 2 * size < last_size {
            last_size = size;
            milestones.push(smaller.clone());
        }
    };
    let mut best = blame::shorten(&mut predicates[0], failure)?;
    loop {
        on_progress(&best);
        best = shrink(&mut predicates, best, effort.stop, &mut on_progress)?;
        // A smaller module may need fewer passes, and fewer passes may allow a smaller module.
        let pipeline = best.pipeline.clone();
        best = blame::shorten(&mut predicates[0], best)?;
        if best.pipeline == pipeline {
            return Ok(best);
        }
    }
}

fn shrink(
    predicates: &mut [SameFailure],
    mut best: Failure,
    stop: &AtomicBool,
    mut on_progress: impl FnMut(&Failure),
) -> Result<Failure, Error> {
    predicates.iter_mut().for_each(|predicate| predicate.aim_at(&best));
    let options = reducer::Options { stop: Some(stop), ..Default::default() };
    reducer::reduce(best.source.clone(), predicates, &options, |_, smaller, _| {
        on_progress(&smaller);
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
    pub optimizer: Optimizer,
    pub pipeline: String,
    wanted: Symptom,
    /// The miscompiled function.
    function: Option<GlobalId>,
    /// Holds the input that last showed the miscompile.
    options: Options,
    /// A factor on the time limit, if the failure is a hang.
    patience: f64,
}

impl SameFailure {
    pub(crate) fn new(spec: &Spec, failure: &Failure, patience: f64) -> SameFailure {
        SameFailure::on(spec.start(), failure, patience)
    }

    fn on(optimizer: Optimizer, failure: &Failure, patience: f64) -> SameFailure {
        let options = Options::new(optimizer.spec().dialect(), oracle::Effort::Reduce);
        let (pipeline, wanted) = (failure.pipeline.clone(), failure.symptom.clone());
        let mut predicate =
            SameFailure { optimizer, pipeline, wanted, function: None, options, patience };
        predicate.accepted(&failure.source, failure);
        predicate
    }

    /// Makes `failure` the one to keep.
    pub(crate) fn aim_at(&mut self, failure: &Failure) {
        (self.pipeline, self.wanted) = (failure.pipeline.clone(), failure.symptom.clone());
        self.accepted(&failure.source, failure);
    }

    fn find(&mut self, module: &Module) -> Result<Option<Failure>, Error> {
        let (wanted, function) = (self.wanted.clone(), self.function);
        let found = self.bench().find(module, function, |symptom| is_same(symptom, &wanted));
        Ok(unless_refused(found)?.flatten())
    }

    pub(crate) fn bench(&mut self) -> Bench<'_> {
        let patience = if self.wanted.kind() == Kind::Hang { self.patience } else { 1.0 };
        let SameFailure { optimizer, pipeline, options, .. } = self;
        Bench { optimizer, pipeline, options, patience }
    }
}

impl Predicate for SameFailure {
    type Evidence = Failure;
    type Error = Error;

    fn test(&mut self, candidate: &Module) -> Result<Option<Failure>, Error> {
        let Some(failure) = self.find(candidate)? else { return Ok(None) };
        if candidate.triple.is_none() || !candidate.layout.text().is_empty() {
            return Ok(Some(failure));
        }
        // Some optimizers infer the layout from the triple, and a test has to fail under those too.
        let mut inferred = candidate.clone();
        self.optimizer.retarget(&mut inferred)?;
        let is_alike = inferred.layout.text().is_empty() || self.find(&inferred)?.is_some();
        Ok(is_alike.then_some(failure))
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
