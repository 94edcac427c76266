//! One job of a campaign.
//!
//! A panic in the generator, the oracle or the reducer is misfold's own fault. It costs the batch
//! or leaves the case pending, and never becomes a finding.

mod aimed;
mod guided;

use std::ops::Range;
use std::time::{Duration, Instant};

use misfold_driver::{Flags, catch_panic};
use misfold_harness::text::{generalized, printable};
use misfold_harness::{
    self as harness, Baseline, Class, Comparison, Outcome, unless_refused, visible_functions,
};
use misfold_ir::{Module, Name};
use misfold_oracle::{Effort, Options};
use misfold_triage::{Error, Filed};

use super::Running;
use super::cases::Batch;
use super::schedule::Turn;
use crate::test_file::Optimizers;

struct Job<'r> {
    running: &'r Running<'r>,
    optimizers: Optimizers,
    baseline: Option<Baseline>,
    options: Options,
    /// The time that has gone into the guide's leads.
    slicing: Duration,
}

/// How a module is to be optimized.
#[derive(Clone, Copy)]
struct Setting<'s> {
    turn: &'s Turn,
    flags: &'s Flags,
}

#[derive(Default)]
struct Examined {
    optimized: Option<Module>,
    /// The cases for which the baseline gives another output.
    differing: Vec<Name>,
    /// Whether some case was changed, and found to be right.
    has_agreement: bool,
}

pub(super) fn run(running: &Running) -> anyhow::Result<()> {
    let Running { campaign, halt, deadlines, state, .. } = running;
    let mut spec = campaign.spec.clone();
    spec.deadline = deadlines.map(|[first, _]| first);
    let optimizers = Optimizers::new(&spec);
    let (options, baseline) = (Options::new(spec.dialect(), Effort::Campaign), Baseline::of(&spec));
    let mut job = Job { running, optimizers, baseline, options, slicing: Duration::ZERO };
    unless_interrupted(job.run_batches())?;
    drop(job);
    state.lock().ledger.end_gap(running.started.elapsed());
    loop {
        let grace = deadlines.map(|[first, _]| first.saturating_duration_since(Instant::now()));
        let drain = || campaign.triage.drain(halt, grace, |filed| announce(running, &filed));
        if reduce(running, || unless_interrupted(drain()))?.is_some() {
            return Ok(());
        }
    }
}

fn unless_interrupted(result: Result<(), Error>) -> Result<(), Error> {
    match result {
        Err(Error::Trial(error)) if error.is_interruption() => Ok(()),
        other => other,
    }
}

/// Gives `None` if the work panicked.
fn reduce<T>(
    running: &Running,
    work: impl FnOnce() -> Result<T, Error>,
) -> Result<Option<T>, Error> {
    let warn =
        |panic| running.warn(format!("{panic}"), &format!("a case stays pending: misfold {panic}"));
    catch_panic(work).map_err(warn).ok().transpose()
}

fn announce(running: &Running, filed: &Filed) {
    running.state.lock().ledger.reduced += 1;
    running.watcher.filed(filed);
    running.halt_if_enough_is_found();
}

impl Job<'_> {
    fn run_batches(&mut self) -> Result<(), Error> {
        let running @ Running { campaign, halt, .. } = self.running;
        if let Some(guide) = &campaign.guide {
            self.replay(guide)?;
        }
        while let Some(range) = self.next_range() {
            let mut batch = campaign.cases.batch(range.clone());
            if let Some(guide) = &campaign.guide {
                guide.steer(&mut batch);
            }
            if let Some(aim) = campaign.aim.as_ref().filter(|aim| aim.surveys(&batch)) {
                self.guarded(&batch, range.clone(), |job| job.survey(aim, range))?;
            } else if let Some(aim) = campaign.aim.as_ref().filter(|aim| aim.steer(&mut batch)) {
                self.guarded(&batch, range.clone(), |job| job.follow_leads(aim, range))?;
            } else {
                let mut optimized = None;
                for part in batch.parts() {
                    optimized = self.guarded(&batch, part.clone(), |job| {
                        job.run_part(&batch, part, optimized)
                    })?;
                }
            }
            if let Some(guide) = &campaign.guide {
                self.guarded(&batch, 0..0, |job| job.slice_leads(guide))?;
            }
            if let Some(filed) = reduce(running, || campaign.triage.work(halt))?.flatten() {
                announce(running, &filed);
            }
        }
        Ok(())
    }

    fn is_over(&self) -> bool {
        self.running.is_halted() || self.running.is_past(self.running.campaign.time)
    }

    fn next_range(&self) -> Option<Range<u64>> {
        let batches = self.running.campaign.cases.batches();
        if self.is_over() { None } else { self.running.state.lock().cursor.advance(batches) }
    }

    /// Runs one module, and gives what the optimizer made of it.
    fn run_part(
        &mut self,
        batch: &Batch,
        part: Range<u64>,
        previous: Option<Module>,
    ) -> Result<Option<Module>, Error> {
        let source = batch.module(part, previous);
        let (setting, campaign) =
            (Setting { turn: &batch.turn, flags: &batch.flags }, self.running.campaign);
        if let Some(aim) = &campaign.aim {
            return self.explore(aim, setting, &source);
        }
        let optimized = self.examine(setting, &source)?.optimized;
        if let Some(guide) = &campaign.guide {
            self.find_leads(guide, setting, &source)?;
        }
        Ok(optimized)
    }

    /// If `work` panics, these cases count as lost.
    fn guarded<T: Default>(
        &mut self,
        batch: &Batch,
        cases: Range<u64>,
        work: impl FnOnce(&mut Self) -> Result<T, Error>,
    ) -> Result<T, Error> {
        catch_panic(|| work(self)).unwrap_or_else(|panic| {
            let (running, reason) = (self.running, "an internal error in misfold".into());
            running
                .warn(panic.to_string(), &format!("some cases were not judged: misfold {panic}"));
            running.state.lock().ledger.add_lost(
                &batch.turn.label,
                cases.end - cases.start,
                reason,
            );
            Ok(T::default())
        })
    }

    /// Has a module optimized and judged. If the optimizer refuses it, only the cases that it
    /// refuses on their own are left out.
    fn examine(&mut self, setting: Setting, source: &Module) -> Result<Examined, Error> {
        let (optimizer, pipeline) =
            (self.optimizers.with_flags(setting.flags), &setting.turn.pipeline);
        let result = match &mut self.baseline {
            Some(baseline) => baseline.compare(optimizer, source, pipeline, &self.options),
            None => {
                harness::trial(optimizer, source, pipeline, &self.options).map(Comparison::from)
            }
        };
        for notice in self.baseline.iter_mut().flat_map(Baseline::take_notices) {
            self.running.warn(notice.clone(), &notice);
        }
        let refusal = match result {
            Ok(comparison) => return self.account(setting, source, comparison),
            Err(error) if error.is_refusal() => error,
            Err(error) => return Err(error.into()),
        };
        let cases = visible_functions(source);
        if cases.len() > 1 && refusal.is_about_the_module() {
            for half in cases.chunks(cases.len().div_ceil(2)) {
                self.examine(setting, &source.extract(half.iter().copied()))?;
            }
        } else {
            let (message, name) =
                (printable(&refusal.to_string()), self.running.campaign.spec.name());
            let (label, reason) = (&setting.turn.label, generalized(&message));
            let warning =
                format!("going on without the cases that {name} does not take; {message}");
            self.running.warn(reason.clone(), &warning);
            self.running.state.lock().ledger.add_lost(label, cases.len() as u64, reason);
        }
        Ok(Examined::default())
    }

    fn account(
        &self,
        setting: Setting,
        source: &Module,
        comparison: Comparison,
    ) -> Result<Examined, Error> {
        let Comparison { mut trial, classes, fixes } = comparison;
        let (running, label, now) =
            (self.running, &setting.turn.label, self.running.started.elapsed());
        // A case's local helpers are judged as well, but are not cases themselves.
        let is_helper =
            |name: &str| source.find(name).is_some_and(|id| source[id].linkage.is_local());
        let helpers: Vec<_> = trial.functions.extract_if(.., |(name, _)| is_helper(name)).collect();

        let mut state = running.state.lock();
        state.ledger.add(label, &trial, source.instruction_count(), now);
        for (_, &class) in classes.iter().filter(|(name, _)| !is_helper(name)) {
            state.ledger.add_class(label, class, now);
        }
        fixes.into_iter().for_each(|fix| state.ledger.add_fix(fix));
        drop(state);
        let has_agreement =
            trial.functions.iter().any(|(_, outcome)| matches!(outcome, Outcome::Agrees { .. }));
        for (name, outcome) in trial.functions.into_iter().chain(helpers) {
            if let Outcome::Fails(failure) = outcome
                && classes.get(&name).is_none_or(|&class| class == Some(Class::Regressed))
            {
                running.state.lock().ledger.bugs += usize::from(failure.departure().is_none());
                running.campaign.triage.submit(*failure, setting.flags)?;
                running.halt_if_enough_is_found();
            }
        }
        let differing = classes
            .into_iter()
            .filter(|(name, class)| *class != Some(Class::Same) && !is_helper(name));
        Ok(Examined {
            optimized: trial.optimized,
            differing: differing.map(|(name, _)| name).collect(),
            has_agreement,
        })
    }

    /// Runs a module without judging it, for what it reaches. Gives whether it got through.
    fn optimizes(&mut self, setting: Setting, module: &Module) -> Result<bool, Error> {
        let optimizer = self.optimizers.with_flags(setting.flags);
        let text = misfold_ir::print(module, optimizer.spec().dialect())?;
        let outcome = optimizer.optimize(&text, &setting.turn.pipeline).map_err(Into::into);
        Ok(matches!(unless_refused(outcome)?, Some(misfold_driver::Outcome::Optimized(_))))
    }
}
