//! Which failures are one finding.
//!
//! A [`Key`] depends on one reduced failure alone, and not on what the folder holds or on which
//! optimizer failed, so that folders from any machine merge by id.

use std::collections::BTreeMap;
use std::fmt;

use misfold_harness::{Departure, Failure, Kind, Pipeline, Symptom};

use crate::Finding;
use crate::fingerprint::Fingerprint;
use crate::machine_code::CodeFingerprint;
use crate::text::{digest, slug};

/// Raise it whenever some failure gets another key. Stored findings then keep their ids.
pub(crate) const KEY_VERSION: u32 = 2;

/// A crash is told by its frames where it has any, since many passes share the code at fault.
pub(crate) enum Key {
    Departure(Departure),
    Backtrace { signature: String },
    Complaint { kind: Kind, pass: String, signature: String },
    Miscompile { pass: String, fingerprint: Fingerprint },
    MachineCode(CodeFingerprint),
}

impl Key {
    /// The key of a reduced failure, whose last pass is at fault.
    pub(crate) fn new(failure: &Failure, version: u32) -> Key {
        let (kind, pass) = (failure.kind(), last_pass(failure).unwrap_or_default());
        Key::at_sight(failure).unwrap_or_else(|| match failure.symptom.signature() {
            Some(signature) => Key::Complaint { kind, pass, signature },
            None if let Some(fingerprint) = CodeFingerprint::of(failure) => {
                Key::MachineCode(fingerprint)
            }
            None => Key::Miscompile { pass, fingerprint: Fingerprint::of(failure, version) },
        })
    }

    /// The key, where no reduction could change it.
    pub(crate) fn at_sight(failure: &Failure) -> Option<Key> {
        let Some(signature) = failure.symptom.signature() else {
            return failure.departure().map(Key::Departure);
        };
        Some(match &failure.symptom {
            Symptom::Crash { frames, .. } if !frames.is_empty() => Key::Backtrace { signature },
            _ => Key::Complaint { kind: failure.kind(), pass: only_pass(failure)?, signature },
        })
    }

    pub(crate) fn id(&self) -> String {
        let stem = match self {
            Key::Departure(departure) => departure.name(),
            Key::Backtrace { .. } => "crash",
            Key::MachineCode(_) => "codegen",
            Key::Complaint { pass, .. } | Key::Miscompile { pass, .. } => pass,
        };
        format!("{}-{}", slug(stem), digest(&self.to_string()))
    }
}

/// What an id is a digest of. No user is shown it, and it changes only with [`KEY_VERSION`].
impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Key::Departure(departure) => write!(f, "departure: {}", departure.name()),
            Key::Backtrace { signature } => write!(f, "crash: {signature}"),
            Key::Complaint { kind, pass, signature } => write!(f, "{kind} in {pass}: {signature}"),
            Key::MachineCode(fingerprint) => write!(f, "miscompile in codegen: {fingerprint}"),
            Key::Miscompile { pass, fingerprint } => {
                write!(f, "miscompile in {pass}: {fingerprint}")
            }
        }
    }
}

/// The ids of stored findings, by the id that each has and the one that it would get today.
pub(crate) struct Ids(BTreeMap<String, String>);

impl Ids {
    pub(crate) fn of(findings: &[Finding]) -> Ids {
        let older =
            findings.iter().filter(|finding| finding.bucket.key_version < Some(KEY_VERSION));
        let rekeyed = older.filter_map(|finding| {
            Some((
                Key::new(&finding.example().failure().ok()?, KEY_VERSION).id(),
                finding.id.clone(),
            ))
        });
        Ids(rekeyed.chain(findings.iter().map(|it| (it.id.clone(), it.id.clone()))).collect())
    }

    /// The id of the finding that a reduced failure joins or founds.
    pub(crate) fn id_for(&self, failure: &Failure) -> String {
        let mut ids = (1..=KEY_VERSION).rev().map(|version| Key::new(failure, version).id());
        let stored = ids.find_map(|id| self.0.get(&id).cloned());
        stored.unwrap_or_else(|| Key::new(failure, KEY_VERSION).id())
    }
}

/// The pass that is blamed for a failure, by its bare name.
pub(crate) fn last_pass(failure: &Failure) -> Option<String> {
    Some(failure.pipeline.parse::<Pipeline>().ok()?.names().pop()?.to_owned())
}

/// The same, if the pipeline is one pass and stands for no others.
pub(crate) fn only_pass(failure: &Failure) -> Option<String> {
    let pipeline: Pipeline = failure.pipeline.parse().ok()?;
    last_pass(failure).filter(|_| pipeline.names().len() == 1 && !pipeline.is_alias())
}
