//! A campaign against the user's own optimizer.

use std::collections::BTreeMap;
use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::{Duration, Instant};

use misfold_driver::{CUSTOM_PASS, Spec};
use misfold_triage::{Filed, Plan, Store, Tally, Triage};
use parking_lot::Mutex;

use super::optimizer::spec_of;
use super::{Error, Failure, Optimizer};
use crate::campaign::{self, Cases, Cursor, Schedule, Watcher};

const DEFAULT_CASES: u64 = 10_000;

/// Generates functions, has them optimized, and reduces what goes wrong to one example of each bug.
///
/// By default it runs 10,000 cases from seed 0 on one thread, and leaves nothing on disk. It never
/// prints.
#[must_use]
pub struct Campaign {
    optimizer: Arc<dyn Optimizer>,
    seed: u64,
    cases: Option<u64>,
    time: Option<Duration>,
    jobs: usize,
    max_findings: Option<usize>,
    focus: String,
    out: Option<PathBuf>,
}

/// What a campaign did and found. It prints as a summary.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Report {
    /// The smallest example of each bug.
    pub bugs: Vec<Failure>,
    /// The same for muted findings, and for the ways in which LLVM itself departs from LangRef.
    pub known: Vec<Failure>,
    /// How many test functions there were.
    pub generated: u64,
    /// How many of them the optimizer changed.
    pub changed: u64,
    /// How many of those were compared on at least one input. If none was, then finding no bug
    /// says nothing.
    pub judged: u64,
    /// Each reason for which functions were not judged, with its count.
    pub inconclusive: BTreeMap<String, u64>,
    /// What went wrong with misfold itself, or was left undone.
    pub warnings: Vec<String>,
}

impl Campaign {
    /// A campaign that is yet to [`run`](Campaign::run).
    pub fn new(optimizer: impl Optimizer) -> Campaign {
        let (cases, time, max_findings, focus, out) = Default::default();
        let optimizer = Arc::new(optimizer);
        Campaign { optimizer, seed: 0, cases, time, jobs: 1, max_findings, focus, out }
    }

    /// The same seed gives the same cases, within one version of misfold.
    pub fn seed(self, seed: u64) -> Campaign {
        Campaign { seed, ..self }
    }

    /// Stops after this many test functions.
    pub fn cases(self, cases: u64) -> Campaign {
        Campaign { cases: Some(cases), ..self }
    }

    /// Stops generating after this long, however many cases that is. Reducing may take a little more.
    pub fn time(self, time: Duration) -> Campaign {
        Campaign { time: Some(time), ..self }
    }

    /// Stops as soon as this many new bugs have been reduced.
    pub fn max_findings(self, count: usize) -> Campaign {
        Campaign { max_findings: Some(count), ..self }
    }

    /// Calls the optimizer from this many threads at once, and at least from one.
    pub fn jobs(self, jobs: usize) -> Campaign {
        Campaign { jobs: jobs.max(1), ..self }
    }

    /// Favours what these passes of LLVM work on, as [`Generator::focus`](crate::Generator::focus)
    /// does.
    pub fn focus(self, passes: &str) -> Campaign {
        Campaign { focus: passes.to_owned(), ..self }
    }

    /// Keeps the findings in a folder that `misfold triage` can list, mute and report.
    ///
    /// A later campaign with that folder and seed goes on with the next cases, and reports the
    /// bugs that it meets itself. Give each optimizer its own folder.
    pub fn out(self, folder: impl Into<PathBuf>) -> Campaign {
        Campaign { out: Some(folder.into()), ..self }
    }

    /// Finding bugs is no error: they are in the report.
    pub fn run(&self) -> Result<Report, Error> {
        let spec = spec_of(self.optimizer.clone())?;
        let report = match &self.out {
            Some(folder) => self.run_in(spec, folder),
            None => self.run_in(spec, tempfile::tempdir().map_err(Error::system)?.path()),
        };
        report.map_err(Error::system)
    }

    fn run_in(&self, spec: Spec, folder: &Path) -> anyhow::Result<Report> {
        let (campaign, notes) = (self.prepare(spec, folder)?, Notes::default());
        let total = campaign.run(&notes, &AtomicBool::new(false))?.ledger.total();
        let snapshot = campaign.triage.snapshot()?;
        let [met, mut warnings] = [notes.met, notes.warnings].map(Mutex::into_inner);
        warnings.extend(snapshot.damage.iter().map(ToString::to_string));
        if snapshot.pending > 0 && self.max_findings.is_none() {
            warnings.push(format!("failing cases that were not reduced: {}", snapshot.pending));
        }
        let (mut bugs, mut known) = (Vec::new(), Vec::new());
        for finding in snapshot.findings.iter().filter(|finding| met.contains(&finding.id)) {
            let list = if finding.is_known() { &mut known } else { &mut bugs };
            list.push(Failure(Box::new(finding.example().clone())));
        }
        let Tally { generated, changed, judged, inconclusive, .. } = total;
        Ok(Report { bugs, known, generated, changed, judged, inconclusive, warnings })
    }

    fn prepare(&self, spec: Spec, folder: &Path) -> anyhow::Result<campaign::Campaign> {
        let (seed, shard) = (self.seed, (0, 1));
        let plan = Plan { seed, shard, recipe: self.focus.clone() };
        let triage = Triage::new(Store::create(folder)?, spec.clone(), plan, true)?;
        let count = self.cases.or(self.time.map(|_| u64::MAX)).unwrap_or(DEFAULT_CASES);
        let next = triage.resume_point();
        Ok(campaign::Campaign {
            cases: Cases {
                processors: Default::default(),
                seed,
                dialect: spec.dialect(),
                flags: spec.flags.clone(),
                schedule: Schedule::of_pipelines(vec![CUSTOM_PASS.into()]),
                corpus: Vec::new(),
                rewrites: Default::default(),
                platform: None,
                focus: Some(self.focus.clone()),
            },
            spec,
            cursor: Cursor { next, end: next.saturating_add(count), shard },
            triage,
            coverage: None,
            guide: None,
            aim: None,
            jobs: self.jobs,
            time: self.time,
            requested: Instant::now(),
            max_findings: self.max_findings,
            reduces: true,
        })
    }
}

#[derive(Default)]
struct Notes {
    /// The ids of the findings that a case has joined.
    met: Mutex<Vec<String>>,
    warnings: Mutex<Vec<String>>,
}

impl Watcher for Notes {
    fn progress(&self, _: &Tally, _: Duration) {}

    fn filed(&self, filed: &Filed) {
        self.met.lock().push(filed.id.clone());
    }

    fn warn(&self, message: &str) {
        self.warnings.lock().push(message.to_owned());
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Report { generated, changed, judged, .. } = self;
        writeln!(f, "Functions: {generated} generated, {changed} changed, {judged} judged")?;
        for (reason, count) in &self.inconclusive {
            writeln!(f, "  {count} not judged: {reason}")?;
        }
        self.warnings.iter().try_for_each(|warning| writeln!(f, "warning: {warning}"))?;
        write!(f, "Findings: {} to fix, {} known", self.bugs.len(), self.known.len())?;
        self.bugs.iter().try_for_each(|bug| write!(f, "\n\n{}", bug.to_string().trim_end()))
    }
}
