//! Putting a failure into the finding that it belongs to.

use std::collections::BTreeMap;
use std::time::SystemTime;

use misfold_harness::{Failure, Kind, Spec};
use parking_lot::Mutex;

use crate::finding::Bucket;
use crate::fingerprint::{Operations, operations_of};
use crate::key::{Ids, KEY_VERSION, Key};
use crate::releases::{others_than, try_releases};
use crate::{Error, Example, Finding, Status, Store};

/// The finding that a case has joined.
#[derive(Clone, Debug)]
pub struct Filed {
    pub id: String,
    pub title: String,
    /// The folder did not have it, or had it as fixed.
    pub new: bool,
    pub known: bool,
}

pub(crate) struct Filer {
    store: Store,
    ids: Ids,
    /// As they were when last read. Whoever writes a finding holds the lock.
    findings: Mutex<BTreeMap<String, Finding>>,
}

/// What can be told of a case that is not reduced.
pub(crate) struct Outline {
    pub kind: Kind,
    pub pass: String,
    pub operations: Operations,
}

impl Filer {
    pub(crate) fn new(store: Store) -> Result<Filer, Error> {
        let findings = store.findings(&mut Vec::new())?;
        let ids = Ids::of(&findings);
        let findings = Mutex::new(findings.into_iter().map(|it| (it.id.clone(), it)).collect());
        Ok(Filer { store, ids, findings })
    }

    /// Whether no finding is of that kind and pass, and needs only operations that the case has.
    pub(crate) fn is_news(&self, case: &Outline) -> bool {
        let explains = |finding: &Finding| {
            let example = finding.example();
            (finding.kind(), &example.pass) == (case.kind, &case.pass)
                && finding.status() != Status::Fixed
                && example
                    .failure()
                    .is_ok_and(|it| operations_of(&it.source).is_subset(&case.operations))
        };
        !self.findings.lock().values().any(explains)
    }

    /// The failure becomes the finding's example if it is the smallest.
    pub(crate) fn file(&self, failure: &Failure, spec: &Spec) -> Result<Filed, Error> {
        let (example, id) = (Example::new(failure, spec)?, self.ids.id_for(failure));
        let is_better = |old: &Option<Finding>| {
            old.as_ref().is_none_or(|old| example.rank() < old.example().rank() && !old.is_edited())
        };
        let mut releases = Vec::new();
        if is_better(&self.store.finding(&id, &mut Vec::new())) {
            releases = match try_releases(&example, spec, others_than(spec)) {
                Err(error) if error.is_interruption() => try_releases(&example, spec, [])?,
                other => other?,
            };
        }

        let mut findings = self.findings.lock();
        let old = self.store.finding(&id, &mut Vec::new());
        if is_better(&old) {
            let bucket = match &old {
                Some(old) => Bucket { example, releases, ..old.bucket.clone() },
                None => {
                    let (key, found) =
                        (Key::new(failure, KEY_VERSION).to_string(), SystemTime::now());
                    Bucket { key, key_version: Some(KEY_VERSION), found, example, releases }
                }
            };
            self.store.save(&id, &bucket)?;
        }
        let mut new = old.is_none();
        if let Some(old) = old.filter(|old| old.status() == Status::Fixed) {
            let status = old.status_if_failing(spec);
            self.store.record_status(&old, spec, status)?;
            new = status == Status::ComeBack;
        }
        let finding = self.store.finding(&id, &mut Vec::new());
        let finding = finding.ok_or_else(|| Error::UnknownId(id.clone()))?;
        let filed =
            Filed { id: id.clone(), title: finding.title(), new, known: finding.is_known() };
        findings.insert(id, finding);
        Ok(filed)
    }
}
