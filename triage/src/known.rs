//! Which failures a fuzz target passes over: LLVM's accepted departures, and muted findings.
//!
//! A muted miscompile can be told only by reducing the case, which costs thousands of executions.
//! So that is done only for a case of the same pass, and within a share of the time. Beyond that
//! share, a case that has all of a muted example's operations is taken for one more of them.

use std::time::{Duration, Instant};

use misfold_harness::{Error, Failure, Kind, Reproducer, Spec, confirm};

use crate::fingerprint::{Operations, operations_of};
use crate::key::{Ids, Key, last_pass};
use crate::queue::DUPLICATE_SHARE;
use crate::{Finding, Minimizer, blame};

pub struct Known {
    muted: Vec<(Finding, Operations)>,
    ids: Ids,
    started: Instant,
    spent_on_duplicates: Duration,
}

impl Known {
    pub fn among(findings: &[Finding]) -> Result<Known, Error> {
        let mut muted = Vec::new();
        for finding in findings.iter().filter(|finding| finding.muted_because().is_some()) {
            muted.push((finding.clone(), operations_of(&finding.example().failure()?.source)));
        }
        let ids = Ids::of(findings);
        Ok(Known { muted, ids, started: Instant::now(), spent_on_duplicates: Duration::ZERO })
    }

    /// How many findings are muted.
    pub fn muted(&self) -> usize {
        self.muted.len()
    }

    pub fn mutes_any(&self, kind: Kind) -> bool {
        self.muted.iter().any(|(finding, _)| finding.kind() == kind)
    }

    /// The failure with the pass at fault alone, unless it is known or does not come again.
    pub fn sift(&mut self, spec: &Spec, failure: Failure) -> Result<Option<Failure>, Error> {
        if self.knows_at_sight(&failure) {
            return Ok(None);
        }
        // A departure's marks may be hidden by the passes after it.
        let failure = blame::shorten(&mut Reproducer::new(spec, &failure), failure)?;
        if self.knows_at_sight(&failure) {
            return Ok(None);
        }
        let (kind, pass) = (failure.kind(), last_pass(&failure).unwrap_or_default());
        let mut alike =
            self.muted.iter().filter(|(it, _)| it.kind() == kind && it.example().pass == pass);
        if Key::at_sight(&failure).is_some() || alike.clone().next().is_none() {
            return confirm(spec, &failure);
        }
        let (operations, began) = (operations_of(&failure.source), Instant::now());
        if self.spent_on_duplicates > self.started.elapsed().mul_f64(DUPLICATE_SHARE)
            && alike.any(|(_, needed)| operations.is_superset(needed))
        {
            return Ok(None);
        }
        let bug = Minimizer::SERIAL.minimize(spec, &failure, |_| {})?.filter(|it| !self.knows(it));
        if bug.is_none() {
            self.spent_on_duplicates += began.elapsed();
        }
        Ok(bug)
    }

    fn knows_at_sight(&self, failure: &Failure) -> bool {
        Key::at_sight(failure).is_some() && self.knows(failure)
    }

    fn knows(&self, reduced: &Failure) -> bool {
        let id = self.ids.id_for(reduced);
        reduced.departure().is_some() || self.muted.iter().any(|(finding, _)| finding.id == id)
    }
}
