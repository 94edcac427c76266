//! Which failures a fuzz target passes over: LLVM's accepted departures, and muted findings.
//!
//! A muted miscompile can be told only by reducing the case, which costs thousands of executions.
//! So that is done only for a case of the same pass, and within a share of the time. Beyond that
//! share, a case that has all of a muted example's operations is taken for one more of them.

use std::sync::atomic::AtomicBool;
use std::time::{Duration, Instant};

use misfold_driver::Spec;

use crate::bucket::Key;
use crate::minimize::SameFailure;
use crate::shape::Ingredients;
use crate::{Effort, Error, Failure, Finding, Kind, blame, confirm, minimize};

/// The share of the time that may go into reducing cases which turn out to be known.
const DUPLICATE_SHARE: f64 = 0.2;

pub struct Known {
    muted: Vec<Muted>,
    started: Instant,
    spent_on_duplicates: Duration,
}

struct Muted {
    id: String,
    kind: Kind,
    pass: String,
    ingredients: Ingredients,
}

impl Known {
    pub fn among(findings: &[Finding]) -> Result<Known, Error> {
        let muted = findings.iter().filter(|finding| finding.muted_because().is_some());
        let muted = muted.map(|finding| {
            let (id, example) = (finding.id.clone(), finding.example());
            let ingredients = Ingredients::of(&Failure::from_example(example)?.source);
            Ok(Muted { id, kind: example.symptom.kind(), pass: example.pass.clone(), ingredients })
        });
        let muted = muted.collect::<Result<_, Error>>()?;
        Ok(Known { muted, started: Instant::now(), spent_on_duplicates: Duration::ZERO })
    }

    /// How many findings are muted.
    pub fn muted(&self) -> usize {
        self.muted.len()
    }

    pub fn mutes_any(&self, kind: Kind) -> bool {
        self.muted.iter().any(|muted| muted.kind == kind)
    }

    /// The failure with the pass at fault alone, unless it is known or does not come again.
    pub fn sift(&mut self, spec: &Spec, failure: Failure) -> Result<Option<Failure>, Error> {
        if self.knows_at_sight(&failure) {
            return Ok(None);
        }
        // A departure's marks may be hidden by the passes after it.
        let failure = blame::shorten(&mut SameFailure::new(spec, &failure, 1.0), failure)?;
        if self.knows_at_sight(&failure) {
            return Ok(None);
        }
        let pass = failure.to_example(spec)?.pass;
        let mut suspects =
            self.muted.iter().filter(|muted| muted.kind == failure.kind() && muted.pass == pass);
        if Key::at_sight(&failure).is_some() || suspects.clone().next().is_none() {
            // Load alone can look like a hang.
            let is_hang = failure.kind() == Kind::Hang;
            return if is_hang { confirm(spec, failure) } else { Ok(Some(failure)) };
        }
        let ingredients = Ingredients::of(&failure.source);
        if self.spent_on_duplicates > self.started.elapsed().mul_f64(DUPLICATE_SHARE)
            && suspects.any(|muted| ingredients.include(&muted.ingredients))
        {
            return Ok(None);
        }
        self.reduce_to_tell(spec, failure)
    }

    fn reduce_to_tell(&mut self, spec: &Spec, failure: Failure) -> Result<Option<Failure>, Error> {
        let began = Instant::now();
        let effort = Effort { jobs: 1, stop: &AtomicBool::new(false), on_progress: &|_| {} };
        if let Some(reduced) = minimize(spec, failure, &effort)?
            && reduced.departure().is_none()
            && !self.mutes(&Key::new(&reduced, &reduced.to_example(spec)?.pass))
        {
            return Ok(Some(reduced));
        }
        self.spent_on_duplicates += began.elapsed();
        Ok(None)
    }

    fn knows_at_sight(&self, failure: &Failure) -> bool {
        failure.departure().is_some() || Key::at_sight(failure).is_some_and(|key| self.mutes(&key))
    }

    fn mutes(&self, key: &Key) -> bool {
        let id = key.id();
        self.muted.iter().any(|muted| muted.id == id)
    }
}
