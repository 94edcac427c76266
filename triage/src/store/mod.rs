//! The findings folder.
//!
//! ```text
//! format.json                      the format's version
//! findings/ID/finding.json         the bucket and its example; a finding exists once this does
//! findings/ID/{test,optimized}.ll  copies of the example, for people and for `misfold check`
//! findings/ID/{mute,status}.json   notes
//! pending/QUEUE/CASE.json          failing cases that wait to be reduced
//! unconfirmed/GROUP.ll             cases that did not fail a second time
//! runs/RUN.json                    one log for each campaign process
//! ```
//!
//! There are no locks, which network file systems keep badly. Each file is replaced whole, and is
//! either written by one process only, or is such that any writer's version is a good one.

mod corpus;
pub mod files;
mod merge;
mod pending;

use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};
use std::{fmt, fs};

use serde::{Deserialize, Serialize};

pub(crate) use pending::Ticket;

use crate::finding::{Bucket, Mute, Note, Retest};
use crate::log::{Log, start_of_latest};
use crate::text::counted;
use crate::{Error, Finding};

pub(crate) const FORMAT_VERSION: u32 = 1;

const FORMAT: &str = "format.json";
const FINDINGS: &str = "findings";
const RUNS: &str = "runs";
const BUCKET: &str = "finding.json";
const MUTE: &str = "mute.json";
const STATUS: &str = "status.json";

/// An unfinished file of this age has no writer any more.
const ABANDONED_AFTER: Duration = Duration::from_secs(3600);

#[derive(Serialize, Deserialize)]
struct Format {
    version: u32,
}

#[derive(Clone, Debug)]
pub struct Store {
    root: PathBuf,
}

/// All that a folder held at one moment.
#[derive(Debug, Default)]
pub struct Snapshot {
    /// By section, then the most often hit first.
    pub findings: Vec<Finding>,
    pub pending: usize,
    /// What could not be read. It hides nothing else.
    pub damage: Vec<Error>,
    pub(crate) logs: Vec<Log>,
}

impl Store {
    pub fn exists(root: &Path) -> bool {
        root.join(FORMAT).exists()
    }

    /// Opens a folder that a campaign or a merge has made.
    pub fn open(root: &Path) -> Result<Store, Error> {
        let root = root.to_owned();
        match files::read_json(&root.join(FORMAT))? {
            None => Err(Error::NoFolder(root)),
            Some(Format { version }) if version > FORMAT_VERSION => {
                Err(Error::NewerFormat { folder: root, version })
            }
            Some(_) => Ok(Store { root }),
        }
    }

    /// Opens a folder for writing: makes it if need be, and tidies up after any kill.
    pub fn create(root: &Path) -> Result<Store, Error> {
        if !Store::exists(root) {
            files::write_json(&root.join(FORMAT), &Format { version: FORMAT_VERSION })?;
        }
        let store = Store::open(root)?;
        for folder in [FINDINGS, RUNS, pending::PENDING] {
            sweep(&root.join(folder));
        }
        for finding in store.findings(&mut Vec::new())? {
            store.write_copies(&finding.id, &finding.bucket)?;
        }
        Ok(store)
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    /// A finding counts as new here if the folder's latest campaign brought it.
    pub fn snapshot(&self) -> Result<Snapshot, Error> {
        let mut damage = Vec::new();
        let logs: Vec<_> = self.logs(&mut damage)?.into_iter().map(|(_, log)| log).collect();
        let mut findings = self.findings(&mut damage)?;
        for finding in &mut findings {
            // A kill may come between a finding and the log that counts its first hit.
            let hits = logs.iter().filter_map(|log| log.hits.get(&finding.id));
            finding.hits = hits.sum::<u64>().max(1);
        }
        let mut snapshot = Snapshot { findings, pending: self.all_pending()?.len(), damage, logs };
        let since = start_of_latest(&snapshot.logs);
        snapshot.mark_new(|finding| finding.is_new_since(since));
        Ok(snapshot)
    }

    /// Mutes a finding, or with no reason undoes that.
    pub fn mute(&self, id: &str, why: Option<String>) -> Result<(), Error> {
        self.note(id, MUTE, Note { at: SystemTime::now(), says: Mute { why } })
    }

    pub(crate) fn set_status(&self, id: &str, retest: Retest) -> Result<(), Error> {
        self.note(id, STATUS, Note { at: SystemTime::now(), says: retest })
    }

    fn note(&self, id: &str, file: &str, note: Note<impl Serialize>) -> Result<(), Error> {
        files::write_json(&self.folder(id).join(file), &note)
    }

    /// The copies go first, so that a finding is whole from the moment that it is listed.
    pub(crate) fn save(&self, id: &str, bucket: &Bucket) -> Result<(), Error> {
        self.write_copies(id, bucket)?;
        files::write_json(&self.folder(id).join(BUCKET), bucket)
    }

    pub(crate) fn save_log(&self, name: &str, log: &Log) -> Result<(), Error> {
        files::write_json(&self.root.join(RUNS).join(name), log)
    }

    /// One finding, without its hits.
    pub(crate) fn finding(&self, id: &str, damage: &mut Vec<Error>) -> Option<Finding> {
        let folder = self.folder(id);
        Some(Finding {
            id: id.to_owned(),
            bucket: salvage(&folder.join(BUCKET), damage)?,
            mute: salvage(&folder.join(MUTE), damage),
            retest: salvage(&folder.join(STATUS), damage),
            folder,
            hits: 0,
            new: false,
        })
    }

    pub(crate) fn findings(&self, damage: &mut Vec<Error>) -> Result<Vec<Finding>, Error> {
        let ids = files::names(&self.root.join(FINDINGS))?;
        Ok(ids.iter().filter_map(|id| self.finding(id, damage)).collect())
    }

    pub(crate) fn logs(&self, damage: &mut Vec<Error>) -> Result<Vec<(String, Log)>, Error> {
        let folder = self.root.join(RUNS);
        let read = |name: String| salvage(&folder.join(&name), damage).map(|log| (name, log));
        Ok(files::names(&folder)?.into_iter().filter_map(read).collect())
    }

    fn folder(&self, id: &str) -> PathBuf {
        self.root.join(FINDINGS).join(id)
    }

    fn write_copies(&self, id: &str, Bucket { example, .. }: &Bucket) -> Result<(), Error> {
        let folder = self.folder(id);
        if let Some(output) = &example.output {
            files::update(&folder.join(Finding::OPTIMIZED), output)?;
        }
        files::update(&folder.join(Finding::TEST), &example.test())
    }
}

impl Snapshot {
    /// The finding with this id, or the only one whose id starts so.
    pub fn find(&self, id: &str) -> Result<&Finding, Error> {
        if let Some(finding) = self.findings.iter().find(|finding| finding.id == id) {
            return Ok(finding);
        }
        let starts_so = |finding: &&Finding| !id.is_empty() && finding.id.starts_with(id);
        match self.findings.iter().filter(starts_so).collect::<Vec<_>>()[..] {
            [] => Err(Error::UnknownId(id.to_owned())),
            [finding] => Ok(finding),
            ref several => Err(Error::AmbiguousId { start: id.to_owned(), count: several.len() }),
        }
    }

    /// The findings, one slice for each section that has any.
    pub fn sections(&self) -> impl Iterator<Item = &[Finding]> {
        self.findings.chunk_by(|one, next| one.section() == next.section())
    }

    pub(crate) fn mark_new(&mut self, is_new: impl Fn(&Finding) -> bool) {
        self.findings.iter_mut().for_each(|finding| finding.new = is_new(finding));
        let place = |f: &Finding| (f.section(), std::cmp::Reverse(f.hits), f.id.clone());
        self.findings.sort_by_cached_key(place);
    }
}

/// The findings under a heading for each section, for a terminal.
impl fmt::Display for Snapshot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.findings.is_empty() {
            writeln!(f, "No findings.")?;
        }
        for (index, section) in self.sections().enumerate() {
            let gap = if index == 0 { "" } else { "\n" };
            writeln!(f, "{gap}{} ({}):", section[0].section(), section.len())?;
            section.iter().try_for_each(|finding| writeln!(f, "{finding}"))?;
        }
        if self.pending > 0 {
            let cases = counted(self.pending as u64, "failing case");
            writeln!(f, "\nPending: {cases}, which the same optimizer's next campaign reduces.")?;
        }
        Ok(())
    }
}

/// Reads a file that may be missing or damaged, and notes any damage.
fn salvage<T: serde::de::DeserializeOwned>(path: &Path, damage: &mut Vec<Error>) -> Option<T> {
    files::read_json(path).map_err(|error| damage.push(error)).ok()?
}

/// Removes the unfinished files that kills left. One that stays does no harm.
fn sweep(folder: &Path) {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let Ok(metadata) = entry.metadata() else { continue };
        let age = metadata.modified().ok().and_then(|time| time.elapsed().ok());
        let is_scratch = entry.file_name().to_string_lossy().starts_with(files::SCRATCH_PREFIX);
        if metadata.is_dir() {
            sweep(&entry.path());
        } else if is_scratch && age > Some(ABANDONED_AFTER) {
            _ = fs::remove_file(entry.path());
        }
    }
}
