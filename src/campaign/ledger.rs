//! What a campaign has counted, and the samples that it keeps for its summary.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use misfold_harness::{Class, Failure, Outcome, Trial};
use misfold_ir::ParseError;
use misfold_triage::Tally;
use serde::Serialize;

const MOST_FIXES: usize = 3;

#[derive(Default)]
pub struct Ledger {
    pub passes: BTreeMap<String, Tally>,
    /// Changed functions that a better misfold would have judged.
    unjudged: u64,
    /// Functions that never got to be optimized, or that misfold panicked on.
    lost: u64,
    /// The first thing in an output that could not be read, with that output.
    pub unread: Option<(ParseError, Arc<str>)>,
    pub baseline: Classes,
    /// The smallest cases that only the baseline fails on, each under another pipeline.
    pub fixes: Vec<Failure>,
    /// The longest time for which no function was judged.
    pub longest_gap: Duration,
    last_judged: Duration,
    /// Failing cases that are not accepted departures.
    pub bugs: usize,
    /// How many pending cases, its own or earlier ones, it reduced.
    pub reduced: u64,
}

/// How the functions compare with the baseline's.
#[derive(Clone, Copy, Default, Serialize)]
pub struct Classes {
    pub same: u64,
    pub differ: u64,
    pub regressed: u64,
    pub fixed: u64,
    pub both_fail: u64,
    pub both_pass: u64,
}

impl Ledger {
    pub fn total(&self) -> Tally {
        self.passes.values().sum()
    }

    /// How many functions went unjudged for reasons of misfold's own, and out of how many.
    pub fn own_failings(&self) -> (u64, u64) {
        (self.unjudged + self.lost, self.total().changed + self.lost)
    }

    pub(super) fn add(&mut self, label: &str, trial: &Trial, instructions: usize, now: Duration) {
        let tally = self.passes.entry(label.into()).or_default();
        let judged = tally.judged;
        tally.instructions += instructions as u64;
        tally.add(trial);
        if tally.judged > judged {
            self.end_gap(now);
        }
        for (_, outcome) in &trial.functions {
            self.unjudged +=
                u64::from(matches!(outcome, Outcome::Inconclusive(why) if why.is_own_fault()));
        }
        self.unread = self.unread.take().or_else(|| trial.unread.clone());
    }

    pub(super) fn add_lost(&mut self, label: &str, count: u64, reason: String) {
        let tally = self.passes.entry(label.into()).or_default();
        tally.generated += count;
        *tally.inconclusive.entry(reason).or_default() += count;
        self.lost += count;
    }

    /// `None` is a function that differs, and that one side's verdict is missing for.
    pub(super) fn add_class(&mut self, label: &str, class: Option<Class>, now: Duration) {
        let counts = &mut self.baseline;
        counts.differ += u64::from(class != Some(Class::Same));
        match class {
            Some(Class::Same) => {
                counts.same += 1;
                self.passes.entry(label.into()).or_default().generated += 1;
                self.end_gap(now);
            }
            Some(Class::Regressed) => counts.regressed += 1,
            Some(Class::Fixed) => counts.fixed += 1,
            Some(Class::BothFail) => counts.both_fail += 1,
            Some(Class::BothPass) => counts.both_pass += 1,
            None => {}
        }
    }

    pub(super) fn add_fix(&mut self, fix: Failure) {
        self.fixes.push(fix);
        self.fixes.sort_by_key(|fix| fix.source.instruction_count());
        let mut seen = std::collections::BTreeSet::new();
        self.fixes.retain(|fix| seen.insert((fix.pipeline.clone(), fix.symptom.headline())));
        self.fixes.truncate(MOST_FIXES);
    }

    pub(super) fn end_gap(&mut self, now: Duration) {
        self.longest_gap = self.longest_gap.max(now.saturating_sub(self.last_judged));
        self.last_judged = self.last_judged.max(now);
    }
}
