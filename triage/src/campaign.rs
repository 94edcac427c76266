//! A campaign's side of triage: failures go in, and findings come out. All its jobs share one.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::panic::{self, AssertUnwindSafe};
use std::sync::LazyLock;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::{self, ThreadId};
use std::time::{Duration, Instant, SystemTime};

use misfold_harness::{Failure, Flags, Spec};
use parking_lot::Mutex;

use crate::finding::{Bucket, Retest};
use crate::fingerprint::{Operations, operations_of};
use crate::key::{Ids, KEY_VERSION, Key, group_of};
use crate::log::Log;
use crate::queue::{Queue, Waiting};
use crate::replay::try_releases;
use crate::store::Ticket;
use crate::text::{digest, slug};
use crate::{Error, Example, Minimizer, Plan, Progress, Snapshot, Status, Store};

/// How many cases of one group may wait. This is what bounds the folder.
const GROUP_CAPACITY: usize = 4;
/// The same when nothing is reduced, so that no room is ever made.
const UNREDUCED_GROUP_CAPACITY: usize = 16;

static INSTALLED: LazyLock<Vec<Spec>> = LazyLock::new(Spec::installed);

pub struct Triage {
    store: Store,
    spec: Spec,
    reduce: bool,
    ids: Ids,
    started: Instant,
    log_name: String,
    resume_point: u64,
    state: Mutex<State>,
}

struct State {
    log: Log,
    queue: Queue,
    /// The findings that this campaign has reduced a case into, each with what that case needed.
    seen: BTreeMap<String, Operations>,
    /// Those of them that are new and not known.
    new: BTreeSet<String>,
    jobs: HashSet<ThreadId>,
}

/// The finding that a case has joined.
#[derive(Clone, Debug)]
pub struct Filed {
    pub id: String,
    pub title: String,
    /// The folder did not have it, or had it as fixed.
    pub new: bool,
    pub known: bool,
}

impl Triage {
    /// Takes over the cases that earlier campaigns on this optimizer left pending.
    pub fn new(store: Store, spec: Spec, plan: Plan, reduce: bool) -> Result<Triage, Error> {
        let selector = spec.selector().join(" ");
        let queue_name = format!("{}-{}", slug(&selector), digest(&selector));
        let mut queue = Queue::default();
        for ticket in store.pending(&queue_name)? {
            queue.push(Waiting { ticket, is_inherited: true });
        }
        let earlier = store.logs(&mut Vec::new())?.into_iter().map(|(_, log)| log);
        let earlier = earlier.filter(|log| log.queue == queue_name && log.plan == plan);
        let resume_point = earlier.map(|log| log.progress.next_case).max().unwrap_or(0);

        let log = Log::new(spec.name().to_owned(), queue_name, plan);
        let unique = digest(&format!("{log:?} {}", std::process::id()));
        let date = slug(&humantime::format_rfc3339_seconds(log.started).to_string());
        let log_name = format!("{date}-{unique}.json");
        // An unwritable folder should be known now, and not when the first bug is found.
        store.save_log(&log_name, &log)?;
        let (seen, new, jobs) = Default::default();
        let state = Mutex::new(State { log, queue, seen, new, jobs });
        let (ids, started) = (Ids::of(&store.findings(&mut Vec::new())?), Instant::now());
        Ok(Triage { store, spec, reduce, ids, started, log_name, resume_point, state })
    }

    /// Where earlier campaigns of the same plan and optimizer stopped.
    pub fn resume_point(&self) -> u64 {
        self.resume_point
    }

    /// Counts a failure as a hit if its finding is plain at sight, and else stores it as pending.
    /// `flags` are those that the optimizer had for it.
    pub fn submit(&self, failure: Failure, flags: &Flags) -> Result<(), Error> {
        let mut state = self.state.lock();
        if let Some(id) = state.recognise(&failure) {
            *state.log.hits.entry(id).or_default() += 1;
            return Ok(());
        }
        let group = group_of(&failure, &state.seen);
        let capacity = if self.reduce { GROUP_CAPACITY } else { UNREDUCED_GROUP_CAPACITY };
        if state.queue.waiting_in(&group) >= capacity {
            state.log.surplus += 1;
            return Ok(());
        }
        let spec = self.spec.with_flags(flags.clone());
        let example = Example::new(&Failure { output: None, ..failure }, &spec)?;
        let ticket = Ticket::new(&state.log.queue, &group, &example);
        self.store.add_pending(&ticket, &example)?;
        state.queue.push(Waiting { ticket, is_inherited: false });
        Ok(())
    }

    /// Reduces and files one pending case, unless none is due.
    pub fn work(&self, stop: &AtomicBool) -> Result<Option<Filed>, Error> {
        let mut state = self.state.lock();
        state.jobs.insert(thread::current().id());
        let worked = self.started.elapsed() * state.jobs.len() as u32;
        drop(state);
        self.take(Some(worked), stop).map_or(Ok(None), |case| self.finish(&case, stop))
    }

    /// Reduces what is pending at the end of a campaign, but no likely duplicate after `grace`.
    pub fn drain(
        &self,
        stop: &AtomicBool,
        grace: Option<Duration>,
        mut on_filed: impl FnMut(Filed),
    ) -> Result<(), Error> {
        let began = Instant::now();
        let budget = || grace.filter(|&grace| began.elapsed() >= grace).map(|_| Duration::ZERO);
        while let Some(case) = self.take(budget(), stop) {
            self.finish(&case, stop)?.into_iter().for_each(&mut on_filed);
        }
        Ok(())
    }

    /// Saves the campaign's log.
    pub fn record(&self, progress: Progress) -> Result<(), Error> {
        let mut state = self.state.lock();
        state.log.advance(progress, self.started.elapsed());
        self.save_log(&mut state)
    }

    /// How many findings this campaign has brought, known ones aside.
    pub fn new_findings(&self) -> usize {
        self.state.lock().new.len()
    }

    /// The folder, in which only what this campaign brought counts as new.
    pub fn snapshot(&self) -> Result<Snapshot, Error> {
        let mut snapshot = self.store.snapshot()?;
        let state = self.state.lock();
        snapshot.mark_new(|finding| state.new.contains(&finding.id));
        Ok(snapshot)
    }

    fn take(&self, worked: Option<Duration>, stop: &AtomicBool) -> Option<Waiting> {
        let may_work = self.reduce && !stop.load(Ordering::Relaxed);
        if may_work { self.state.lock().queue.take(worked) } else { None }
    }

    fn finish(&self, case: &Waiting, stop: &AtomicBool) -> Result<Option<Filed>, Error> {
        let began = Instant::now();
        let result = panic::catch_unwind(AssertUnwindSafe(|| self.reduce_and_file(case, stop)));
        // Even after a panic, the rest of the group must get its turn.
        let was_new = matches!(result, Ok(Ok(Some(Filed { new: true, .. }))));
        self.state.lock().queue.settle(&case.ticket, was_new, began.elapsed());
        match result.unwrap_or_else(|payload| panic::resume_unwind(payload)) {
            // The case stays on disk: a later campaign may fare better.
            Err(Error::Damaged { .. }) => Ok(None),
            Err(Error::Trial(error)) if error.is_interruption() || error.is_refusal() => Ok(None),
            other => other,
        }
    }

    fn reduce_and_file(&self, case: &Waiting, stop: &AtomicBool) -> Result<Option<Filed>, Error> {
        let Some(pending) = self.store.read_pending(&case.ticket)? else { return Ok(None) };
        let failure = pending.failure()?;
        let recognised = self.state.lock().recognise(&failure);
        if let Some(id) = recognised {
            return self.close(case, Some(id)).map(|()| None);
        }
        let spec = self.spec.with_flags(pending.flags.clone());
        let reduced = Minimizer { jobs: 1, stop: Some(stop) }.minimize(&spec, &failure, |_| {})?;
        if stop.load(Ordering::Relaxed) {
            return Ok(None);
        }
        let filed = reduced.map(|failure| self.file(&failure, &spec)).transpose()?;
        if filed.is_none() {
            self.store.keep_unconfirmed(&case.ticket, &pending)?;
        }
        self.close(case, filed.as_ref().map(|filed| filed.id.clone()))?;
        Ok(filed)
    }

    /// Puts a reduced failure into its bucket, as the example if it is the smallest.
    fn file(&self, failure: &Failure, spec: &Spec) -> Result<Filed, Error> {
        let (example, id) = (Example::new(failure, spec)?, self.ids.id_for(failure));
        let old = self.store.finding(&id, &mut Vec::new());
        if old.as_ref().is_none_or(|old| example.rank() < old.example().rank()) {
            let found = old.as_ref().map_or_else(SystemTime::now, |old| old.bucket.found);
            // No LLVM has a library user's pass, and the user's program is not ours to run as a worker.
            let releases = try_releases(if spec.is_custom() { &[] } else { &INSTALLED }, &example);
            let (key, key_version) = match &old {
                Some(old) => (old.bucket.key.clone(), old.bucket.key_version),
                None => (Key::new(failure, KEY_VERSION).to_string(), Some(KEY_VERSION)),
            };
            self.store.save(&id, &Bucket { key, key_version, found, example, releases })?;
        }
        let is_back = old.as_ref().is_some_and(|old| old.status() == Status::Fixed);
        if is_back {
            let optimizer = self.spec.name().to_owned();
            self.store.set_status(&id, Retest { status: Status::ComeBack, optimizer })?;
        }
        let finding = self.store.finding(&id, &mut Vec::new());
        let finding = finding.ok_or_else(|| Error::UnknownId(id.clone()))?;
        let (new, known) = (old.is_none() || is_back, finding.is_known());
        let mut state = self.state.lock();
        state.seen.insert(id.clone(), operations_of(&failure.source));
        if new && !known {
            state.new.insert(id.clone());
        }
        Ok(Filed { id, title: finding.title(), new, known })
    }

    /// Ends a case's time as pending, and counts it for the finding that it joined, if any.
    fn close(&self, case: &Waiting, finding: Option<String>) -> Result<(), Error> {
        if !self.store.finish_pending(&case.ticket)? {
            return Ok(());
        }
        let mut state = self.state.lock();
        match finding {
            Some(id) => *state.log.hits.entry(id).or_default() += 1,
            None => state.log.unconfirmed += 1,
        }
        if case.is_inherited {
            state.log.finished.insert(case.ticket.name.clone());
        }
        self.save_log(&mut state)
    }

    fn save_log(&self, state: &mut State) -> Result<(), Error> {
        state.log.revision += 1;
        self.store.save_log(&self.log_name, &state.log)
    }
}

impl State {
    /// The finding that a failure belongs to, if no reduction is needed to tell.
    fn recognise(&self, failure: &Failure) -> Option<String> {
        Key::at_sight(failure).map(|key| key.id()).filter(|id| self.seen.contains_key(id))
    }
}
