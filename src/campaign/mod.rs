//! The campaign loop.
//!
//! Each job is a thread with an optimizer of its own. It takes the next batch, has it optimized
//! and judged, hands the failures to triage, and reduces a pending one when triage says that it is
//! due. The calling thread watches the clock and the signals, and saves the progress.

mod aim;
mod batches;
mod cases;
mod corpus;
mod guide;
mod job;
mod ledger;
mod processors;
mod rewrites;
mod schedule;

use std::collections::BTreeSet;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, mpsc};
use std::thread;
use std::time::{Duration, Instant};

use misfold_driver::{Coverage, Spec};
use misfold_triage::{Filed, Progress, Tally, Triage};
use parking_lot::Mutex;

pub use self::aim::Aim;
pub use self::batches::Cursor;
pub use self::cases::{Cases, pinned_platform};
pub use self::corpus::Corpus;
pub use self::guide::Guide;
pub use self::ledger::Ledger;
pub use self::processors::{Processors, with_back_end};
pub use self::rewrites::Rewrites;
pub use self::schedule::Schedule;

const TICK: Duration = Duration::from_millis(100);
const SAVE_EVERY: Duration = Duration::from_secs(2);

/// A campaign may outlast its time by a tenth, or by this long if that is more.
const LEAST_GRACE: Duration = Duration::from_secs(5);
/// However slow its start, it gets this long for a first batch, and for filing what it has.
const LEAST_WORK: Duration = Duration::from_secs(3);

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
    pub aim: Option<Aim>,
    pub jobs: usize,
    pub time: Option<Duration>,
    /// When the user asked for it. Setting it up comes out of its grace.
    pub requested: Instant,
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
    pub ledger: Ledger,
    pub elapsed: Duration,
    pub interrupted: bool,
}

/// What the jobs share.
struct Running<'c> {
    campaign: &'c Campaign,
    watcher: &'c dyn Watcher,
    started: Instant,
    /// When the batches that are under way are given up, and when reductions are.
    deadlines: Option<[Instant; 2]>,
    /// Once this is set nothing new is begun, and reductions are given up.
    halt: AtomicBool,
    state: Mutex<State>,
}

struct State {
    cursor: Cursor,
    ledger: Ledger,
    warnings: BTreeSet<String>,
}

impl Campaign {
    /// Runs until the time or the cases are used up, or `interrupt` is set.
    pub fn run(&self, watcher: &dyn Watcher, interrupt: &AtomicBool) -> anyhow::Result<Ending> {
        let (ledger, warnings) = Default::default();
        let state = Mutex::new(State { cursor: self.cursor, ledger, warnings });
        let (started, halt) = (Instant::now(), AtomicBool::new(false));
        let deadlines = self.deadlines(started);
        deadlines.inspect(|&[_, last]| self.triage.finish_by(last));
        let running = Running { campaign: self, watcher, started, deadlines, halt, state };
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
        let ledger = std::mem::take(&mut running.state.lock().ledger);
        Ok(Ending {
            ledger,
            elapsed: started.elapsed(),
            interrupted: interrupt.load(Ordering::Relaxed),
        })
    }

    pub fn blocks(&self) -> Option<u64> {
        self.coverage.as_ref().map(|coverage| coverage.reached() as u64)
    }

    /// A fifth of the grace is kept for saving and summing up.
    fn deadlines(&self, started: Instant) -> Option<[Instant; 2]> {
        let (time, end) = (self.time?, started.checked_add(self.time?)?);
        let grace = LEAST_GRACE.max(time / 10).mul_f64(0.8);
        let last = self.requested.checked_add(time.checked_add(grace)?)?.max(end + LEAST_WORK);
        // A machine that is slow to set an optimizer up is as slow to start each job's.
        let earliest = started + LEAST_WORK.max(2 * (started - self.requested));
        Some([(end + (last - end) / 3).max(earliest), last.max(earliest)])
    }
}

impl Running<'_> {
    /// Returns when all jobs have ended, or one has failed.
    fn watch(
        &self,
        results: &mpsc::Receiver<anyhow::Result<()>>,
        interrupt: &AtomicBool,
    ) -> anyhow::Result<()> {
        let mut saved = Instant::now();
        loop {
            match results.recv_timeout(TICK) {
                Ok(result) => result?,
                Err(mpsc::RecvTimeoutError::Timeout) => {}
                Err(mpsc::RecvTimeoutError::Disconnected) => return Ok(()),
            }
            if interrupt.load(Ordering::Relaxed) {
                self.halt();
                misfold_oracle::interrupt();
            }
            let total = self.state.lock().ledger.total();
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
            Progress { next_case: state.cursor.next, passes: state.ledger.passes.clone(), blocks };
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
        let found = if *reduces { triage.new_findings() } else { self.state.lock().ledger.bugs };
        if max_findings.is_some_and(|most| found >= most) {
            self.halt();
        }
    }

    /// Says one thing on each topic, and only so much.
    fn warn(&self, topic: String, message: &str) {
        let mut state = self.state.lock();
        if state.warnings.len() < MOST_WARNINGS && state.warnings.insert(topic) {
            self.watcher.warn(message);
        }
    }
}
