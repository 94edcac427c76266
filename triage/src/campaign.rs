//! A campaign's side of triage: failures go in, and findings come out. All its jobs share one.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::panic::{self, AssertUnwindSafe};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::{self, ThreadId};
use std::time::{Duration, Instant};

use misfold_harness::{Failure, Flags, Kind, Spec};
use parking_lot::Mutex;

use crate::filing::{Filer, Outline};
use crate::fingerprint::operations_of;
use crate::group::{Group, Seen};
use crate::key::{Key, last_pass, only_pass};
use crate::log::Log;
use crate::queue::{Queue, Waiting};
use crate::regressions::Shipped;
use crate::releases::newest_beyond;
use crate::store::{Ticket, group_in};
use crate::text::{digest, slug};
use crate::{Error, Example, Filed, Minimizer, Plan, Progress, Snapshot, Store};

/// How many cases of one group may wait.
const GROUP_CAPACITY: usize = 4;
/// The same when nothing is reduced, so that no room is ever made.
const UNREDUCED_GROUP_CAPACITY: usize = 16;
/// The share of the jobs' time for suspects and releases, which leaves room for the last to overrun.
const ANALYSIS_SHARE: f64 = 0.18;
/// Enough that the first findings of any campaign are analysed at once.
const LEAST_ANALYSIS_TIME: Duration = Duration::from_secs(2);
/// The campaign's own clock may call time this much before ours does.
const DEADLINE_SLACK: Duration = Duration::from_millis(500);

pub struct Triage {
    store: Store,
    spec: Spec,
    reduce: bool,
    filer: Filer,
    started: Instant,
    deadline: OnceLock<Instant>,
    log_name: String,
    resume_point: u64,
    state: Mutex<State>,
}

struct State {
    log: Log,
    queue: Queue,
    seen: Seen,
    /// The findings that it has brought, known ones aside.
    new: BTreeSet<String>,
    /// The pending cases that are known to be real, by their tickets' names.
    unreduced: BTreeMap<String, Outline>,
    /// The stored findings that it has tried to analyse.
    analyzed: HashSet<String>,
    /// Whether each job is at work here.
    jobs: HashMap<ThreadId, bool>,
}

impl Triage {
    /// Takes over the cases that earlier campaigns on this optimizer left pending.
    pub fn new(store: Store, spec: Spec, plan: Plan, reduce: bool) -> Result<Triage, Error> {
        let baseline = spec.baseline.iter().flat_map(|baseline| baseline.selector());
        let selector = Vec::from_iter(spec.selector().into_iter().chain(baseline)).join(" ");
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
        let (seen, new, unreduced, analyzed, jobs, deadline) = Default::default();
        let state = Mutex::new(State { log, queue, seen, new, unreduced, analyzed, jobs });
        let (filer, started) = (Filer::new(store.clone())?, Instant::now());
        Ok(Triage { store, spec, reduce, filer, started, deadline, log_name, resume_point, state })
    }

    /// Makes it say which findings have the cause of one of these tests.
    pub fn with_regressions(self, shipped: Shipped) -> Triage {
        Triage { filer: self.filer.with_regressions(shipped), ..self }
    }

    /// Where earlier campaigns of the same plan and optimizer stopped.
    pub fn resume_point(&self) -> u64 {
        self.resume_point
    }

    /// Counts a failure as a hit if its finding is plain at sight, and then gives the id. Otherwise it
    /// is stored as pending. `flags` are those that the optimizer had for it.
    pub fn submit(&self, failure: Failure, flags: &Flags) -> Result<Option<String>, Error> {
        let mut state = self.state.lock();
        if let Some(id) = state.recognise(&failure) {
            *state.log.hits.entry(id.clone()).or_default() += 1;
            return Ok(Some(id));
        }
        let Group { name: group, is_explained } = Group::of(&failure, &state.seen);
        if is_explained {
            state.queue.doubt(&group);
        }
        let capacity = if self.reduce { GROUP_CAPACITY } else { UNREDUCED_GROUP_CAPACITY };
        if !state.queue.has_room(&group, capacity) {
            state.log.surplus += 1;
            return Ok(None);
        }
        let spec = self.spec.with_flags(flags.clone());
        let example = Example::new(&Failure { output: None, ..failure.clone() }, &spec)?;
        let ticket = Ticket::new(&state.log.queue, &group, &example);
        self.store.add_pending(&ticket, &example)?;
        // A miscompile is there to see, and in a single pass no departure can hide behind it.
        if self.reduce && failure.kind() == Kind::Miscompile && only_pass(&failure).is_some() {
            state.note_unreduced(&ticket, &failure);
        }
        state.queue.push(Waiting { ticket, is_inherited: false });
        Ok(None)
    }

    /// Whatever is still being done then is cut short, and what it has gained is kept.
    pub fn finish_by(&self, deadline: Instant) {
        self.deadline.get_or_init(|| deadline);
    }

    /// Reduces and files one pending case, unless none is due. One of several jobs is always left
    /// to go on judging.
    pub fn work(&self, stop: &AtomicBool) -> Result<Option<Filed>, Error> {
        let (job, mut state) = (thread::current().id(), self.state.lock());
        state.jobs.insert(job, false);
        let (jobs, busy) = (state.jobs.len(), state.jobs.values().filter(|&&busy| busy).count());
        if busy > 0 && busy + 1 == jobs {
            return Ok(None);
        }
        state.jobs.insert(job, true);
        drop(state);
        let case = self.take(Some(self.started.elapsed() * jobs as u32), stop);
        let filed = match case {
            Some(case) => self.finish(&case, stop),
            None => self.analyze_one(stop).map(|_| None),
        };
        self.state.lock().jobs.insert(job, false);
        filed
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
        while self.analyze_one(stop)? {}
        Ok(())
    }

    /// Saves the campaign's log.
    pub fn record(&self, progress: Progress) -> Result<(), Error> {
        let mut state = self.state.lock();
        state.log.unreduced_news = self.unreduced_news(&state);
        state.log.analysis_seconds = Some(self.filer.spent().as_secs());
        state.log.advance(progress, self.started.elapsed());
        self.save_log(&mut state)
    }

    /// How many findings this campaign has brought, known ones aside.
    pub fn new_findings(&self) -> usize {
        self.state.lock().new.len()
    }

    /// Whether it has brought a finding, or a confirmed failure that is unlike any.
    pub fn has_news(&self) -> bool {
        let state = self.state.lock();
        !state.new.is_empty() || !self.unreduced_news(&state).is_empty()
    }

    fn unreduced_news(&self, state: &State) -> BTreeSet<String> {
        // Where look-alikes have proved to be duplicates, so will these.
        let promising =
            state.unreduced.iter().filter(|(name, _)| state.queue.is_promising(group_in(name)));
        let news = promising.filter(|(_, outline)| self.filer.is_news(outline));
        news.map(|(name, _)| name.clone()).collect()
    }

    /// The folder, in which only what this campaign brought counts as new.
    pub fn snapshot(&self) -> Result<Snapshot, Error> {
        let mut snapshot = self.store.snapshot()?;
        let state = self.state.lock();
        snapshot.mark_new_and_rank(|finding| state.new.contains(&finding.id));
        Ok(snapshot)
    }

    /// A campaign that has a time gives a share of it to analysis, and any other all that it takes.
    fn may_analyze(&self) -> bool {
        let jobs = self.state.lock().jobs.len().max(1) as f64;
        let share = self.started.elapsed().mul_f64(ANALYSIS_SHARE * jobs);
        self.deadline.get().is_none() || self.filer.spent() < share.max(LEAST_ANALYSIS_TIME)
    }

    /// Analyses a finding that there was no time for before. Gives false if none is due.
    fn analyze_one(&self, stop: &AtomicBool) -> Result<bool, Error> {
        if !self.reduce || self.must_stop(stop) || !self.may_analyze() {
            return Ok(false);
        }
        let mut state = self.state.lock();
        let Some(finding) = self.filer.next_to_analyze(&self.spec, &state.analyzed) else {
            return Ok(false);
        };
        state.analyzed.insert(finding.id.clone());
        drop(state);
        match self.filer.analyze(&self.spec_with(self.spec.flags.clone()), &finding) {
            Err(Error::Trial(error)) if error.is_interruption() || error.is_refusal() => Ok(true),
            other => other.map(|_| true),
        }
    }

    fn spec_with(&self, flags: Flags) -> Spec {
        let mut spec = self.spec.with_flags(flags);
        spec.deadline = self.deadline.get().copied();
        spec
    }

    fn must_stop(&self, stop: &AtomicBool) -> bool {
        stop.load(Ordering::Relaxed) || self.deadline.get().is_some_and(|&it| Instant::now() >= it)
    }

    fn take(&self, worked: Option<Duration>, stop: &AtomicBool) -> Option<Waiting> {
        let may_work = self.reduce && !self.must_stop(stop);
        if may_work { self.state.lock().queue.take(worked) } else { None }
    }

    fn finish(&self, case: &Waiting, stop: &AtomicBool) -> Result<Option<Filed>, Error> {
        let began = Instant::now();
        let result = panic::catch_unwind(AssertUnwindSafe(|| self.reduce_and_file(case, stop)));
        // Even after a panic, the rest of the group must get its turn.
        let was_new = matches!(result, Ok(Ok(Some(Filed { has_new_cause: true, .. }))));
        // One that was cut short says nothing of its group, and nothing more will be taken.
        if !self.must_stop(stop) || matches!(result, Ok(Ok(Some(_)))) {
            self.state.lock().queue.settle(&case.ticket, was_new, began.elapsed());
        }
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
        let spec = self.spec_with(pending.flags.clone());
        let (mut confirmed, mut best) = (None, None);
        let minimizer =
            Minimizer { stop: Some(stop), newest: newest_beyond(&spec), ..Minimizer::SERIAL };
        let reduced = minimizer.minimize(&spec, &failure, |smaller| {
            confirmed.get_or_insert_with(|| smaller.clone());
            best = Some(smaller.clone());
        });
        let filed = match (reduced, confirmed.zip(best)) {
            (Err(error), Some((confirmed, best))) if error.is_interruption() => {
                return self.keep_gains(case, &spec, confirmed, best);
            }
            (reduced, _) => reduced?.map(|failure| self.file(&failure, &spec)).transpose()?,
        };
        if filed.is_none() {
            self.store.keep_unconfirmed(&case.ticket, &pending)?;
        }
        self.close(case, filed.as_ref().map(|filed| filed.id.clone()))?;
        Ok(filed)
    }

    /// A case whose reduction was cut short stays pending, as small as it has become. If the time
    /// is up and more reduction cannot change its id, it is filed as well.
    fn keep_gains(
        &self,
        case: &Waiting,
        spec: &Spec,
        confirmed: Failure,
        best: Failure,
    ) -> Result<Option<Filed>, Error> {
        let smaller = Example::new(&Failure { output: None, ..best.clone() }, spec)?;
        self.store.add_pending(&case.ticket, &smaller)?;
        // The smaller one may be only slow.
        let failure = if best.kind() == Kind::Hang { confirmed } else { best };
        let is_time_up = spec.deadline.is_some_and(|it| it <= Instant::now() + DEADLINE_SLACK);
        if is_time_up && Key::at_sight(&failure).is_some() {
            self.state.lock().unreduced.remove(&case.ticket.name);
            return self.file(&failure, spec).map(Some);
        }
        self.state.lock().note_unreduced(&case.ticket, &failure);
        Ok(None)
    }

    fn file(&self, failure: &Failure, spec: &Spec) -> Result<Filed, Error> {
        let filed = self.filer.file(failure, spec, self.may_analyze())?;
        let mut state = self.state.lock();
        state.seen.add(&filed.id, failure);
        if filed.new && !filed.known {
            state.new.insert(filed.id.clone());
        }
        Ok(filed)
    }

    /// Ends a case's time as pending, and counts it for the finding that it joined, if any.
    fn close(&self, case: &Waiting, finding: Option<String>) -> Result<(), Error> {
        self.state.lock().unreduced.remove(&case.ticket.name);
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
    fn note_unreduced(&mut self, ticket: &Ticket, failure: &Failure) {
        if failure.departure().is_some() {
            self.unreduced.remove(&ticket.name);
            return;
        }
        let (pass, operations) =
            (last_pass(failure).unwrap_or_default(), operations_of(&failure.source));
        self.unreduced
            .insert(ticket.name.clone(), Outline { kind: failure.kind(), pass, operations });
    }

    /// The finding that a failure belongs to, if no reduction is needed to tell.
    fn recognise(&self, failure: &Failure) -> Option<String> {
        Key::at_sight(failure).map(|key| key.id()).filter(|id| self.seen.has(id))
    }
}
