//! Putting a failure into the finding that it belongs to, and finding out more about findings.
//!
//! Cases with one key are one finding, unless their suspects or the releases that fail show them to
//! be two bugs. The later then gets an id of its own.

use std::collections::{BTreeMap, HashSet};
use std::time::{Duration, Instant};

use misfold_harness::{Failure, Kind, Spec};
use parking_lot::Mutex;

use crate::analysis::{Analysis, revive, shows_under_o2};
use crate::cause::{self, is_other_bug};
use crate::finding::Bucket;
use crate::fingerprint::Operations;
use crate::key::Ids;
use crate::regressions::{Regressions, Shipped};
use crate::releases::{newest_beyond, others_than, try_releases};
use crate::{Error, Example, Finding, Status, Store};

/// The finding that a case has joined.
#[derive(Clone, Debug)]
pub struct Filed {
    pub id: String,
    pub title: String,
    /// The folder did not have it, or had it as fixed.
    pub new: bool,
    /// The same of its cause, as far as is known yet.
    pub has_new_cause: bool,
    pub known: bool,
}

pub struct Filer {
    store: Store,
    ids: Ids,
    regressions: Regressions,
    /// As they were when last read. Whoever writes a finding holds the lock.
    findings: Mutex<BTreeMap<String, Finding>>,
    /// For each key, the sets of operations whose cases have been examined.
    examined: Mutex<HashSet<(String, Operations)>>,
    spent: Mutex<Duration>,
}

/// What can be told of a case that is not reduced.
pub(crate) struct Outline {
    pub kind: Kind,
    pub pass: String,
    pub operations: Operations,
}

impl Filer {
    pub fn new(store: Store) -> Result<Filer, Error> {
        let mut findings = store.findings(&mut Vec::new())?;
        cause::assign(&mut findings);
        let (ids, (regressions, examined, spent)) = (Ids::of(&findings), Default::default());
        let findings = Mutex::new(findings.into_iter().map(|it| (it.id.clone(), it)).collect());
        Ok(Filer { store, ids, regressions, findings, examined, spent })
    }

    /// Makes it say which findings have the cause of one of these tests.
    pub fn with_regressions(mut self, shipped: Shipped) -> Filer {
        self.regressions.shipped = shipped;
        self
    }

    /// The time that has gone into suspects, releases and shipped tests.
    pub(crate) fn spent(&self) -> Duration {
        *self.spent.lock()
    }

    /// Whether no finding is of that kind and pass, and needs only operations that the case has.
    pub(crate) fn is_news(&self, case: &Outline) -> bool {
        let explains = |finding: &Finding| {
            (finding.kind(), finding.pass()) == (case.kind, &case.pass)
                && finding.status() != Status::Fixed
                && finding.profile.operations.is_subset(&case.operations)
        };
        !self.findings.lock().values().any(explains)
    }

    /// The most urgent finding of this optimizer that has no analysis, and is not among `tried`.
    pub(crate) fn next_to_analyze(&self, spec: &Spec, tried: &HashSet<String>) -> Option<Finding> {
        let findings = self.findings.lock();
        let waiting = findings.values().filter(|finding| {
            finding.lacks_analysis()
                && finding.example().optimizer.name == spec.name()
                && !tried.contains(&finding.id)
        });
        waiting.min_by_key(|finding| finding.priority()).cloned()
    }

    /// Asks `spec` about a stored finding. Says whether it fails there.
    pub fn analyze(&self, spec: &Spec, finding: &Finding) -> Result<bool, Error> {
        let mut finding = finding.clone();
        let fails = self.timed(|| {
            let Some((spec, failure)) = revive(spec, finding.example())? else { return Ok(false) };
            finding.analysis = Some(Analysis::of(&spec, &failure)?);
            let known = finding.releases();
            let untried =
                others_than(&spec).filter(|it| known.iter().all(|known| known.name != it.name()));
            let releases = try_releases(finding.example(), &spec, Vec::from_iter(untried))?;
            let is_own = |name: &str| {
                name.starts_with(spec.name()) && known.iter().any(|it| it.name == spec.name())
            };
            let more = Vec::from_iter(releases.into_iter().filter(|it| !is_own(&it.name)));
            finding.analysis.iter_mut().for_each(|analysis| analysis.releases.clone_from(&more));
            self.complete(&spec, &failure, &mut finding).map(|()| true)
        })?;
        if let Some(analysis) = finding.analysis.as_ref().filter(|_| fails) {
            let mut findings = self.findings.lock();
            self.store.save_analysis(&finding.id, analysis)?;
            self.refresh(&mut findings, &finding.id)?;
        }
        Ok(fails)
    }

    /// The failure becomes the finding's example if it is the smallest. Suspects are sought only if
    /// `may_analyze`.
    pub(crate) fn file(
        &self,
        failure: &Failure,
        spec: &Spec,
        may_analyze: bool,
    ) -> Result<Filed, Error> {
        let bucket = Bucket::new(failure, Example::new(failure, spec)?);
        let mut case = Finding::new(self.ids.id_for(failure), bucket);
        // Time that runs out costs only the evidence.
        match self.timed(|| self.examine(&mut case, failure, spec, may_analyze)) {
            Err(Error::Trial(error)) if error.is_interruption() => {
                case.analysis = None;
                case.bucket.releases = try_releases(case.example(), spec, [])?;
            }
            other => other?,
        }

        let mut findings = self.findings.lock();
        let (id, old) = self.home_of(&case, &findings);
        // An example that was tried on every release does not give way to one that will not be.
        let gives_way =
            |old: &Finding| is_better(&case, old) && (may_analyze || old.lacks_analysis());
        if old.as_ref().is_none_or(gives_way) {
            let Bucket { example, releases, .. } = case.bucket.clone();
            let base = old.as_ref().map_or(&case.bucket, |old| &old.bucket);
            if let Some(analysis) = &case.analysis {
                self.store.save_analysis(&id, analysis)?;
            }
            self.store.save(&id, &Bucket { example, releases, ..base.clone() })?;
        }
        let (mut new, mut is_back) = (old.is_none(), false);
        if let Some(old) = old.filter(|old| old.status() == Status::Fixed) {
            let status = old.status_if_failing(spec);
            self.store.record_status(&old, spec, status)?;
            is_back = status == Status::ComeBack;
            new = is_back;
        }
        let finding = self.refresh(&mut findings, &id)?;
        let has_new_cause = is_back || new && finding.cause == id;
        Ok(Filed { title: finding.title(), id, new, has_new_cause, known: finding.is_known() })
    }

    /// Gathers enough evidence to tell where a case belongs, and all of it if it is to be kept.
    fn examine(
        &self,
        case: &mut Finding,
        failure: &Failure,
        spec: &Spec,
        may_analyze: bool,
    ) -> Result<(), Error> {
        let is_kept = |case: &Finding| {
            let (_, home) = self.home_of(case, &self.findings.lock());
            home.is_none_or(|home| is_better(case, &home))
        };
        let is_novel =
            self.examined.lock().insert((case.id.clone(), case.profile.operations.clone()));
        let is_twin = |it: &Finding| {
            it.example().source == case.example().source && it.bucket.key == case.bucket.key
        };
        let has_twin = self.findings.lock().values().any(is_twin);
        if !is_kept(case) && (has_twin || failure.departure().is_some()) {
            return Ok(());
        }
        // Findings that still wait for their suspects come before second looks at duplicates.
        let is_behind = || self.next_to_analyze(spec, &HashSet::new()).is_some();
        let wants_suspects = may_analyze && failure.departure().is_none();
        if wants_suspects && (is_kept(case) || is_novel && !is_behind()) {
            case.analysis = Some(Analysis::of(spec, failure)?);
        }
        // Without time to spare, the other releases wait for the analysis.
        if !(may_analyze && is_kept(case)) && failure.kind() != Kind::Hang {
            case.bucket.releases = try_releases(case.example(), spec, newest_beyond(spec))?;
        }
        if case.bucket.releases.is_empty() {
            case.bucket.releases = try_releases(case.example(), spec, [])?;
        }
        if may_analyze && is_kept(case) {
            case.bucket.releases = try_releases(case.example(), spec, others_than(spec))?;
            self.complete(spec, failure, case)?;
        }
        Ok(())
    }

    /// Adds to an analysis what only a finding that is kept needs.
    fn complete(&self, spec: &Spec, failure: &Failure, finding: &mut Finding) -> Result<(), Error> {
        if finding.analysis.is_none() {
            return Ok(());
        }
        let is_analysed = |other: &&Finding| other.analysis.is_some() && other.id != finding.id;
        let has_kin =
            cause::likeliest(finding, self.findings.lock().values().filter(is_analysed)).is_some();
        // The tests that are most like a cause were examined for its first finding.
        let matches = self.regressions.find(spec, finding, !has_kin)?;
        let under_o2 = shows_under_o2(spec, failure)?;
        finding.analysis = finding.analysis.take().map(|it| Analysis { matches, under_o2, ..it });
        Ok(())
    }

    /// The id for a case, and the finding that has it already.
    fn home_of(
        &self,
        case: &Finding,
        findings: &BTreeMap<String, Finding>,
    ) -> (String, Option<Finding>) {
        // Another campaign may have written to the folder.
        let read = |id: &str| self.store.finding(id, &mut Vec::new());
        let Some(first) = read(&case.id) else { return (case.id.clone(), None) };
        let variants =
            findings.values().filter(|it| it.id != first.id && it.bucket.key == case.bucket.key);
        let alike: Vec<_> =
            [&first].into_iter().chain(variants).filter(|it| !is_other_bug(case, it)).collect();
        let home = cause::likeliest(case, alike.iter().copied()).or(alike.first().copied());
        let id = home.map_or_else(|| case.variant_id(), |home| home.id.clone());
        (id.clone(), read(&id))
    }

    /// Reads a finding again, and gives it its cause.
    fn refresh(
        &self,
        findings: &mut BTreeMap<String, Finding>,
        id: &str,
    ) -> Result<Finding, Error> {
        let finding = self.store.finding(id, &mut Vec::new());
        let mut finding = finding.ok_or_else(|| Error::UnknownId(id.into()))?;
        let is_founder =
            |it: &&Finding| it.cause == it.id && it.bucket.found < finding.bucket.found;
        let founder = cause::likeliest(&finding, findings.values().filter(is_founder));
        finding.cause = founder.map_or(id, |founder| &founder.id).to_owned();
        let kin = || findings.values().filter(|it| it.cause == finding.cause);
        finding.cause_muted_because = kin().find_map(|it| it.cause_muted_because.clone());
        finding.matches = finding.analysis.as_ref().and_then(|it| it.matches.clone());
        findings.insert(id.into(), finding.clone());
        Ok(finding)
    }

    fn timed<T>(&self, work: impl FnOnce() -> Result<T, Error>) -> Result<T, Error> {
        let began = Instant::now();
        let result = work();
        *self.spent.lock() += began.elapsed();
        result
    }
}

fn is_better(case: &Finding, old: &Finding) -> bool {
    case.example().rank() < old.example().rank() && !old.is_edited()
}
