//! Shrinking a failure while it stays the same failure.

use std::iter;
use std::sync::atomic::AtomicBool;

use misfold_harness::{Error, Failure, Kind, Reproducer, Spec, Witness, confirm};
use misfold_ir::{BlockId, Constant, GlobalId, Module, Value};
use misfold_reducer::{self as reducer, Hints, Predicate};

use crate::blame;

/// While a hang is reduced, the first of these shares of the time limit is taken for one. On a
/// loaded machine that can lead to a module which is only slow, and then the next is tried.
const TIME_SCALES: [f64; 2] = [0.15, 1.0];

pub struct Minimizer<'a> {
    pub jobs: usize,
    /// Once it is set, the best result so far is returned.
    pub stop: Option<&'a AtomicBool>,
}

impl Minimizer<'_> {
    pub const SERIAL: Self = Minimizer { jobs: 1, stop: None };

    /// Shrinks the pipeline and the module. Gives `None` if the failure is not confirmed.
    pub fn minimize(
        &self,
        spec: &Spec,
        failure: &Failure,
        mut on_progress: impl FnMut(&Failure),
    ) -> Result<Option<Failure>, Error> {
        let Some((first, original)) = Reproducer::confirming(spec, failure)? else {
            return Ok(None);
        };
        let others = iter::repeat_with(|| Reproducer::new(spec, &original));
        let jobs = iter::once(first).chain(others).take(self.jobs.max(1));
        let (mut jobs, mut milestones) = (Vec::from_iter(jobs.map(SameFailure)), Vec::new());
        let tries = if original.kind() == Kind::Hang { TIME_SCALES.len() } else { 1 };
        for time_scale in &TIME_SCALES[..tries] {
            jobs.iter_mut().for_each(|job| job.0.time_scale = *time_scale);
            let best = self.reduce(&mut jobs, original.clone(), |smaller| {
                on_progress(smaller);
                let last: &Failure = milestones.last().unwrap_or(&original);
                if 2 * smaller.source.instruction_count() < last.source.instruction_count() {
                    milestones.push(smaller.clone());
                }
            })?;
            if let Some(confirmed) = confirm(spec, &best)? {
                return Ok(Some(confirmed));
            }
        }
        // A failure that depends on the optimizer's heap can shrink until only a used one repeats it.
        let mut confirmed = milestones.iter().rev().map(|failure| confirm(spec, failure));
        Ok(confirmed.find_map(Result::transpose).transpose()?.or(Some(original)))
    }

    fn reduce(
        &self,
        jobs: &mut [SameFailure],
        failure: Failure,
        mut on_progress: impl FnMut(&Failure),
    ) -> Result<Failure, Error> {
        let options = reducer::Options { stop: self.stop, ..Default::default() };
        let mut best = blame::shorten(&mut jobs[0].0, failure)?;
        loop {
            on_progress(&best);
            jobs.iter_mut().for_each(|job| job.0.aim_at(&best));
            reducer::reduce(best.source.clone(), jobs, &options, |_, smaller, _| {
                on_progress(&smaller);
                best = smaller;
            })?;
            // A smaller module may need fewer passes, and fewer passes may allow a smaller module.
            let pipeline = best.pipeline.clone();
            best = blame::shorten(&mut jobs[0].0, best)?;
            if best.pipeline == pipeline {
                return Ok(best);
            }
        }
    }
}

struct SameFailure(Reproducer);

impl Predicate for SameFailure {
    type Evidence = Failure;
    type Error = Error;

    fn test(&mut self, candidate: &Module) -> Result<Option<Failure>, Error> {
        self.0.reproduce(candidate)
    }

    fn accepted(&mut self, _: &Module, failure: &Failure) {
        self.0.aim_at(failure);
    }

    fn hints<'m>(&mut self, best: &'m Module) -> Option<Box<dyn Hints + 'm>> {
        Some(Box::new(WitnessHints(self.0.witness(best)?)))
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
