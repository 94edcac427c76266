//! The campaign loop.
//!
//! Each job is a thread with an optimizer of its own. It takes the next batch, has it optimized
//! and judged, hands the failures to triage, and reduces a pending one when triage says that it is
//! due. The calling thread watches the clock and the signals, and saves the progress.

mod batches;
mod cases;
mod corpus;
mod guide;
mod job;
mod processors;
mod schedule;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, mpsc};
use std::thread;
use std::time::{Duration, Instant};

use misfold_driver::{Coverage, Spec};
use misfold_triage::{Filed, Progress, Tally, Triage};
use parking_lot::Mutex;

pub use self::batches::Cursor;
pub use self::cases::{Cases, pinned_platform};
pub use self::corpus::Corpus;
pub use self::guide::Guide;
pub use self::processors::{Processors, with_back_end};
pub use self::schedule::Schedule;

const TICK: Duration = Duration::from_millis(100);
const SAVE_EVERY: Duration = Duration::from_secs(2);

/// After its time a campaign begins reductions for a tenth as long again, but at least this long.
const LEAST_GRACE: Duration = Duration::from_secs(5);
/// A reduction that is still running this long after that is left pending.
const LAST_REDUCTION: Duration = Duration::from_secs(30);

/// The parser, the oracle and the reducer recurse as deeply as the IR is nested.
const JOB_STACK_BYTES: usize = 64 << 20;
const MOST_WARNINGS: usize = 10;

pub struct Campaign {
    pub spec: Spec,
    pub cases: Cases,
    pub cursor: Cursor,
    pub triage: Triage,
    /// What `spec`'s optimizers have reached, if that is measured.
    pub coverage: Option<Arc<Coverage>>,
    pub guide: Option<Guide>,
    pub jobs: usize,
    pub time: Option<Duration>,
    /// If nothing is reduced, this counts failing cases.
    pub max_findings: Option<usize>,
    pub reduces: bool,
}

/// Whoever shows a campaign to its user.
pub trait Watcher: Sync {
    fn progress(&self, total: &Tally, elapsed: Duration);
    fn filed(&self, filed: &Filed);
    fn warn(&self, message: &str);
}

pub struct Ending {
    pub passes: BTreeMap<String, Tally>,
    pub elapsed: Duration,
    pub interrupted: bool,
    /// How many pending cases, its own or earlier ones, it reduced.
    pub reduced: u64,
}

/// What the jobs share.
struct Running<'c> {
    campaign: &'c Campaign,
    watcher: &'c dyn Watcher,
    started: Instant,
    /// Once this is set nothing new is begun, and reductions are given up.
    halt: AtomicBool,
    state: Mutex<State>,
}

struct State {
    cursor: Cursor,
    passes: BTreeMap<String, Tally>,
    /// Failing cases that are not accepted departures.
    bugs: usize,
    reduced: u64,
    warnings: BTreeSet<String>,
}

impl Campaign {
    /// Runs until the time or the cases are used up, or `interrupt` is set.
    pub fn run(&self, watcher: &dyn Watcher, interrupt: &AtomicBool) -> anyhow::Result<Ending> {
        let (passes, warnings) = Default::default();
        let state =
            Mutex::new(State { cursor: self.cursor, passes, bugs: 0, reduced: 0, warnings });
        let (started, halt) = (Instant::now(), AtomicBool::new(false));
        let running = Running { campaign: self, watcher, started, halt, state };
        let result = thread::scope(|scope| {
            let (report, results) = mpsc::channel();
            let spawned = (0..self.jobs).try_for_each(|_| {
                let (report, running) = (report.clone(), &running);
                let thread = thread::Builder::new().stack_size(JOB_STACK_BYTES);
                thread.spawn_scoped(scope, move || report.send(job::run(running))).map(drop)
            });
            drop(report);
            let result =
                spawned.map_err(Into::into).and_then(|()| running.watch(&results, interrupt));
            running.halt();
            result
        });
        result.and(running.save())?;
        let State { passes, reduced, .. } = &mut *running.state.lock();
        let (elapsed, interrupted) = (started.elapsed(), interrupt.load(Ordering::Relaxed));
        Ok(Ending { passes: std::mem::take(passes), elapsed, interrupted, reduced: *reduced })
    }

    pub fn blocks(&self) -> Option<u64> {
        self.coverage.as_ref().map(|coverage| coverage.reached() as u64)
    }

    /// The time since the start after which no reduction is begun.
    fn closing_time(&self) -> Option<Duration> {
        self.time.map(|time| time.saturating_add(LEAST_GRACE.max(time / 10)))
    }
}

impl Running<'_> {
    /// Returns when all jobs have ended, or one has failed.
    fn watch(
        &self,
        results: &mpsc::Receiver<anyhow::Result<()>>,
        interrupt: &AtomicBool,
    ) -> anyhow::Result<()> {
        let last_moment =
            self.campaign.closing_time().map(|time| time.saturating_add(LAST_REDUCTION));
        let mut saved = Instant::now();
        loop {
            match results.recv_timeout(TICK) {
                Ok(result) => result?,
                Err(mpsc::RecvTimeoutError::Timeout) => {}
                Err(mpsc::RecvTimeoutError::Disconnected) => return Ok(()),
            }
            if interrupt.load(Ordering::Relaxed) || self.is_past(last_moment) {
                self.halt();
            }
            let total = self.state.lock().passes.values().sum();
            self.watcher.progress(&total, self.started.elapsed());
            if saved.elapsed() >= SAVE_EVERY {
                self.save()?;
                saved = Instant::now();
            }
        }
    }

    fn save(&self) -> anyhow::Result<()> {
        let (blocks, state) = (self.campaign.blocks(), self.state.lock());
        let progress =
            Progress { next_case: state.cursor.next, passes: state.passes.clone(), blocks };
        drop(state);
        Ok(self.campaign.triage.record(progress)?)
    }

    fn is_past(&self, time: Option<Duration>) -> bool {
        time.is_some_and(|time| self.started.elapsed() >= time)
    }

    fn halt(&self) {
        self.halt.store(true, Ordering::Relaxed);
    }

    fn is_halted(&self) -> bool {
        self.halt.load(Ordering::Relaxed)
    }

    fn halt_if_enough_is_found(&self) {
        let Campaign { triage, max_findings, reduces, .. } = self.campaign;
        let found = if *reduces { triage.new_findings() } else { self.state.lock().bugs };
        if max_findings.is_some_and(|most| found >= most) {
            self.halt();
        }
    }

    /// Says each thing once, and only so much.
    fn warn(&self, message: String) {
        let mut state = self.state.lock();
        if state.warnings.len() < MOST_WARNINGS && state.warnings.insert(message.clone()) {
            self.watcher.warn(&message);
        }
    }
}
