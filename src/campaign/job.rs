//! One job of a campaign.
//!
//! A panic in the generator, the oracle or the reducer is misfold's own fault. It costs the batch
//! or leaves the case pending, and never becomes a finding.

use std::ops::Range;
use std::time::Instant;

use misfold_driver::catch_panic;
use misfold_harness::{Outcome, Trial, trial};
use misfold_ir::Module;
use misfold_oracle::{Effort, Options};
use misfold_triage::{Error, Filed, Tally};

use super::Running;
use super::cases::Batch;
use crate::test_file::Optimizers;

const INTERNAL_ERROR: &str = "an internal error in misfold";
const REFUSED: &str = "the optimizer refused the batch";

/// At most one part in so many of a campaign goes to running what earlier ones kept.
const REPLAY_SHARE: u32 = 3;

struct Job<'r> {
    running: &'r Running<'r>,
    optimizers: Optimizers,
    options: Options,
}

pub(super) fn run(running: &Running) -> anyhow::Result<()> {
    let spec = &running.campaign.spec;
    let options = Options::new(spec.dialect(), Effort::Campaign);
    match (Job { running, optimizers: Optimizers::new(spec), options }).run() {
        Err(Error::Trial(error)) if error.is_interruption() => {
            running.halt();
            Ok(())
        }
        result => Ok(result?),
    }
}

impl Job<'_> {
    fn run(&mut self) -> Result<(), Error> {
        let Running { campaign, halt, started, .. } = self.running;
        if let Some(guide) = &campaign.guide {
            let limit = campaign.time.map(|time| time / REPLAY_SHARE);
            let may_go_on = || !self.running.is_halted() && !self.running.is_past(limit);
            while may_go_on() && guide.replay_one(&campaign.cases, &mut self.optimizers)? {}
        }
        while let Some(range) = self.next_range() {
            let mut batch = campaign.cases.batch(range);
            if let Some(guide) = &campaign.guide {
                guide.steer(&mut batch, &campaign.cases);
            }
            let mut optimized = None;
            for part in batch.parts() {
                optimized = self.run_part(&batch, part, optimized)?;
            }
            if let Some(filed) = self.reduce(|| campaign.triage.work(halt))?.flatten() {
                self.announce(&filed);
            }
        }
        loop {
            let grace = campaign.closing_time().map(|time| time.saturating_sub(started.elapsed()));
            let drain = || campaign.triage.drain(halt, grace, |filed| self.announce(&filed));
            if self.reduce(drain)?.is_some() {
                return Ok(());
            }
        }
    }

    fn next_range(&self) -> Option<Range<u64>> {
        let is_over = self.running.is_halted() || self.running.is_past(self.running.campaign.time);
        let batches = self.running.campaign.cases.batches();
        if is_over { None } else { self.running.state.lock().cursor.advance(batches) }
    }

    /// Gives `None` if the work panicked.
    fn reduce<T>(&self, work: impl FnOnce() -> Result<T, Error>) -> Result<Option<T>, Error> {
        let warn = |panic| self.running.warn(format!("a case stays pending: misfold {panic}"));
        catch_panic(work).map_err(warn).ok().transpose()
    }

    fn announce(&self, filed: &Filed) {
        self.running.state.lock().reduced += 1;
        self.running.watcher.filed(filed);
        self.running.halt_if_enough_is_found();
    }

    /// Runs one module, and gives what the optimizer made of it.
    fn run_part(
        &mut self,
        batch: &Batch,
        part: Range<u64>,
        previous: Option<Module>,
    ) -> Result<Option<Module>, Error> {
        let optimizer = self.optimizers.with_flags(&batch.flags);
        let result = catch_panic(|| {
            let began = Instant::now();
            let source = batch.module(part.clone(), previous);
            let trial = trial(optimizer, &source, &batch.turn.pipeline, &self.options)?;
            if let Some(guide) = &self.running.campaign.guide {
                guide.learn(batch, &source, optimizer, began.elapsed())?;
            }
            Ok::<_, Error>((source, trial))
        });
        let (reason, complaint) = match result {
            Ok(Ok((source, mut trial))) => {
                return self.account(batch, &source, &mut trial).map(|()| trial.optimized);
            }
            Ok(Err(Error::Trial(error))) if error.is_refusal() => (REFUSED, error.to_string()),
            Ok(Err(error)) => return Err(error),
            Err(panic) => (INTERNAL_ERROR, format!("misfold {panic}")),
        };
        self.running.warn(format!("some cases were not judged: {complaint}"));
        let generated = part.end - part.start;
        let inconclusive = [(reason.to_owned(), generated)].into();
        self.count(batch, &Tally { generated, inconclusive, ..Tally::default() });
        Ok(None)
    }

    fn account(&self, batch: &Batch, source: &Module, trial: &mut Trial) -> Result<(), Error> {
        // A case's local helpers are judged as well, but are not cases themselves.
        let is_helper =
            |name: &str| source.find(name).is_some_and(|id| source[id].linkage.is_local());
        let helpers: Vec<_> = trial.functions.extract_if(.., |(name, _)| is_helper(name)).collect();
        let mut tally =
            Tally { instructions: source.instruction_count() as u64, ..Tally::default() };
        tally.add(trial);
        self.count(batch, &tally);
        for (_, outcome) in trial.functions.drain(..).chain(helpers) {
            if let Outcome::Fails(failure) = outcome {
                self.running.state.lock().bugs += usize::from(failure.departure().is_none());
                self.running.campaign.triage.submit(*failure, &batch.flags)?;
                self.running.halt_if_enough_is_found();
            }
        }
        Ok(())
    }

    fn count(&self, batch: &Batch, tally: &Tally) {
        *self.running.state.lock().passes.entry(batch.turn.label.clone()).or_default() += tally;
    }
}
