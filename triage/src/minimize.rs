//! Shrinking a failure while it stays the same failure.

use std::iter;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use misfold_harness::{Error, Failure, Kind, Reproducer, Spec, Witness, confirm};
use misfold_ir::{BlockId, Constant, GlobalId, Module, Value};
use misfold_reducer::{self as reducer, Hints, Predicate};

use crate::blame;

pub struct Minimizer<'a> {
    pub jobs: usize,
    /// Once it is set, the work ends as interrupted.
    pub stop: Option<&'a AtomicBool>,
    /// After this long, the best so far is the result.
    pub budget: Duration,
    /// A newer LLVM. If it has the miscompile too, the result still fails there, and so has not
    /// slid to a bug that is mended.
    pub newest: Option<Spec>,
}

/// What makes a candidate interesting. Each kind of failure has a quick test, and some have a
/// careful one for when that leads to a result which a fresh optimizer does not repeat.
#[derive(Clone, Copy, PartialEq)]
enum Test {
    Plain,
    /// A hang, by a small share of the time limit. That can lead to a module which is only slow.
    Impatient,
    /// A crash that comes twice, each time in a fresh optimizer. One that depends on the heap can
    /// otherwise shrink until only a used optimizer repeats it, or only by luck.
    Twice,
    /// The same for any crash at all, if the first one changes from run to run.
    Wild,
}

const IMPATIENT_TIME_SCALE: f64 = 0.15;
const WILDNESS_RUNS: usize = 3;

impl Minimizer<'_> {
    pub const SERIAL: Self =
        Minimizer { jobs: 1, stop: None, budget: Duration::from_secs(20), newest: None };

    /// Shrinks the pipeline and the module. Gives `None` if the failure is not confirmed.
    /// `on_progress` hears of the confirmed failure, and then of each smaller one.
    pub fn minimize(
        &self,
        spec: &Spec,
        failure: &Failure,
        mut on_progress: impl FnMut(&Failure),
    ) -> Result<Option<Failure>, Error> {
        let Some((first, mut sure)) = Reproducer::confirming(spec, failure)? else {
            return Ok(None);
        };
        on_progress(&sure);
        let others = iter::repeat_with(|| Reproducer::new(spec, &sure));
        let jobs = iter::once(first).chain(others).take(self.jobs.max(1));
        let mut jobs = Vec::from_iter(jobs.map(|it| SameFailure {
            reproducer: it,
            test: Test::Plain,
            newest: None,
        }));
        let deadline = Instant::now().checked_add(self.budget);
        let is_wild = sure.kind() == Kind::Crash && is_wild(spec, &sure)?;
        let tests: &[Test] = match sure.kind() {
            Kind::Hang => &[Test::Impatient, Test::Plain],
            Kind::Crash if is_wild => &[Test::Wild],
            Kind::Crash => &[Test::Plain, Test::Twice],
            Kind::Miscompile | Kind::InvalidIr => &[Test::Plain],
        };
        for &test in tests {
            jobs.iter_mut().for_each(|job| job.prepare(test, deadline));
            let (mut best, mut halvings) = (sure.clone(), Vec::new());
            let reduced = self.reduce(&mut jobs, &mut best, |smaller| {
                on_progress(smaller);
                let last: &Failure = halvings.last().unwrap_or(&sure);
                if 2 * smaller.source.instruction_count() < last.source.instruction_count() {
                    halvings.push(smaller.clone());
                }
            });
            let is_out_of_time = deadline.is_some_and(|deadline| Instant::now() >= deadline);
            match reduced {
                Err(error) if error.is_interruption() && is_out_of_time => {}
                other => other?,
            }
            if self.stop.is_some_and(|stop| stop.load(Ordering::Relaxed)) {
                return Err(Error::INTERRUPTED);
            }
            if let Some(confirmed) = confirm(spec, &best)? {
                return Ok(Some(confirmed));
            }
            let mut confirmed = halvings.iter().rev().map(|failure| confirm(spec, failure));
            sure = confirmed.find_map(Result::transpose).transpose()?.unwrap_or(sure);
            if is_out_of_time {
                break;
            }
        }
        Ok(Some(sure))
    }

    /// A reproducer on the newest LLVM, if `failure` shows there.
    fn also_failing(
        &self,
        started: Option<Reproducer>,
        own: &Reproducer,
        failure: &Failure,
    ) -> Result<Option<Reproducer>, Error> {
        let Some(newest) = self.newest.as_ref().filter(|_| failure.kind() == Kind::Miscompile)
        else {
            return Ok(None);
        };
        let start =
            || Reproducer::new(&newest.with_flags(own.optimizer.spec().flags.clone()), failure);
        let mut newest = started.unwrap_or_else(start);
        newest.aim_at(failure);
        Ok(newest.reproduce(&failure.source)?.map(|_| newest))
    }

    fn reduce(
        &self,
        jobs: &mut [SameFailure],
        best: &mut Failure,
        mut on_progress: impl FnMut(&Failure),
    ) -> Result<(), Error> {
        let options = reducer::Options { stop: self.stop, ..Default::default() };
        *best = blame::shorten(&mut jobs[0].reproducer, best.clone())?;
        loop {
            on_progress(best);
            for job in jobs.iter_mut() {
                job.reproducer.aim_at(best);
                job.newest = self.also_failing(job.newest.take(), &job.reproducer, best)?;
            }
            reducer::reduce(best.source.clone(), jobs, &options, |_, smaller, _| {
                on_progress(&smaller);
                *best = smaller;
            })?;
            // A smaller module may need fewer passes, and fewer passes may allow a smaller module.
            let pipeline = best.pipeline.clone();
            *best = blame::shorten(&mut jobs[0].reproducer, best.clone())?;
            if best.pipeline == pipeline {
                return Ok(());
            }
        }
    }
}

/// Whether fresh optimizers crash on one module in more than one way.
fn is_wild(spec: &Spec, crash: &Failure) -> Result<bool, Error> {
    for _ in 0..WILDNESS_RUNS {
        let mut fresh = Reproducer::new(spec, crash);
        fresh.takes_any_crash = true;
        if fresh.reproduce(&crash.source)?.is_some_and(|it| !it.symptom.is_same(&crash.symptom)) {
            return Ok(true);
        }
    }
    Ok(false)
}

struct SameFailure {
    reproducer: Reproducer,
    test: Test,
    newest: Option<Reproducer>,
}

impl SameFailure {
    fn prepare(&mut self, test: Test, deadline: Option<Instant>) {
        (self.test, self.reproducer.takes_any_crash) = (test, test == Test::Wild);
        self.reproducer.time_scale =
            if test == Test::Impatient { IMPATIENT_TIME_SCALE } else { 1.0 };
        if let Some(deadline) = deadline {
            self.reproducer.stop_at(deadline);
        }
    }

    fn afresh(&mut self, candidate: &Module) -> Result<Option<Failure>, Error> {
        self.reproducer.optimizer = self.reproducer.optimizer.spec().start();
        self.reproducer.reproduce(candidate)
    }
}

impl Predicate for SameFailure {
    type Evidence = Failure;
    type Error = Error;

    fn test(&mut self, candidate: &Module) -> Result<Option<Failure>, Error> {
        if matches!(self.test, Test::Plain | Test::Impatient) {
            let failure = self.reproducer.reproduce(candidate)?;
            if let (Some(_), Some(newest)) = (&failure, &mut self.newest)
                && newest.reproduce(candidate)?.is_none()
            {
                return Ok(None);
            }
            return Ok(failure);
        }
        // Two of three, so that one unlucky run does not block a step.
        match (self.afresh(candidate)?, self.afresh(candidate)?) {
            (Some(_), Some(failure)) => Ok(Some(failure)),
            (None, None) => Ok(None),
            _ => self.afresh(candidate),
        }
    }

    fn accepted(&mut self, _: &Module, failure: &Failure) {
        self.reproducer.aim_at(failure);
        self.newest.iter_mut().for_each(|newest| newest.aim_at(failure));
    }

    fn hints<'m>(&mut self, best: &'m Module) -> Option<Box<dyn Hints + 'm>> {
        Some(Box::new(WitnessHints(self.reproducer.witness(best)?)))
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
