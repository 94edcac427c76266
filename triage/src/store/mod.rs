//! The findings folder.
//!
//! ```text
//! format.json                      the format's version
//! findings/ID/finding.json         the bucket and its example; a finding exists once this does
//! findings/ID/{test,optimized}.ll  copies of the example, for people and for `misfold check`
//! findings/ID/{mute,status}.json   notes
//! findings/ID/analysis.json        the suspects, and what else the optimizer was asked
//! findings/ID/replays.json         its status on each optimizer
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

use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};

pub(crate) use pending::{Ticket, group_in};

use crate::analysis::Analysis;
use crate::finding::{Bucket, Mute, Note, Retest};
use crate::log::{Log, start_of_latest};
use crate::text::digest;
use crate::{Error, Finding, Snapshot, cause};

pub(crate) const FORMAT_VERSION: u32 = 1;

const FORMAT: &str = "format.json";
const FINDINGS: &str = "findings";
const RUNS: &str = "runs";
const BUCKET: &str = "finding.json";
const MUTE: &str = "mute.json";
const STATUS: &str = "status.json";
const ANALYSIS: &str = "analysis.json";
const REPLAYS: &str = "replays.json";

/// An unfinished file of this age has no writer any more.
const ABANDONED_AFTER: Duration = Duration::from_secs(3600);

#[derive(Serialize, Deserialize)]
struct Format {
    version: u32,
}

#[derive(Clone, Debug)]
pub struct Store {
    root: PathBuf,
    /// What opening it changed.
    notes: Vec<String>,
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
            Some(_) => Ok(Store { root, notes: Vec::new() }),
        }
    }

    /// Opens a folder for writing: makes it if need be, and tidies up after any kill.
    pub fn create(root: &Path) -> Result<Store, Error> {
        if !Store::exists(root) {
            files::write_json(&root.join(FORMAT), &Format { version: FORMAT_VERSION })?;
        }
        let mut store = Store::open(root)?;
        for folder in [FINDINGS, RUNS, pending::PENDING] {
            sweep(&root.join(folder));
        }
        for finding in store.findings(&mut Vec::new())? {
            let test = fs::read(finding.test()).unwrap_or_default();
            let is_broken = || test.is_empty() || misfold_ir::parse(&test).is_err();
            if !finding.is_edited() || is_broken() {
                store.restore_copies(&finding, &test)?;
            }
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
        cause::assign(&mut findings);
        let (pending, since) = (self.all_pending()?, start_of_latest(&logs));
        let is_news = |ticket: &&Ticket| {
            logs.iter().any(|log| log.started >= since && log.unreduced_news.contains(&ticket.name))
        };
        let (unreduced_news, notes) = (pending.iter().filter(is_news).count(), self.notes.clone());
        let mut snapshot = Snapshot {
            findings,
            pending: pending.len(),
            damage,
            notes,
            unreduced_news,
            root: self.root.clone(),
            logs,
        };
        snapshot.mark_new_and_rank(|finding| finding.is_new_since(since));
        Ok(snapshot)
    }

    /// Mutes a finding, with its whole cause if asked. With no reason, it undoes that.
    pub fn mute(&self, id: &str, why: Option<String>, covers_cause: bool) -> Result<(), Error> {
        let says = Mute { covers_cause: covers_cause && why.is_some(), why };
        self.note(id, MUTE, Note { at: SystemTime::now(), says })
    }

    pub(crate) fn save_analysis(&self, id: &str, analysis: &Analysis) -> Result<(), Error> {
        files::write_json(&self.folder(id).join(ANALYSIS), analysis)
    }

    pub(crate) fn set_status(&self, id: &str, retest: Retest) -> Result<(), Error> {
        self.note(id, STATUS, Note { at: SystemTime::now(), says: retest })
    }

    pub(crate) fn add_replay(&self, finding: &Finding, retest: Retest) -> Result<(), Error> {
        let mut replays = finding.replays.clone();
        replays.insert(retest.optimizer.clone(), Note { at: SystemTime::now(), says: retest });
        files::write_json(&self.folder(&finding.id).join(REPLAYS), &replays)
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
        let bare = Finding::new(id.to_owned(), salvage(&folder.join(BUCKET), damage)?);
        Some(Finding {
            mute: salvage(&folder.join(MUTE), damage),
            retest: salvage(&folder.join(STATUS), damage),
            replays: salvage(&folder.join(REPLAYS), damage).unwrap_or_default(),
            analysis: salvage(&folder.join(ANALYSIS), damage),
            folder,
            ..bare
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

    /// A test that does not parse may be half-way through an edit, so it is set aside.
    fn restore_copies(&mut self, finding: &Finding, test: &[u8]) -> Result<(), Error> {
        if !test.is_empty() && finding.is_edited() {
            let aside =
                finding.folder.join(format!("test.{}.bak", digest(&String::from_utf8_lossy(test))));
            fs::rename(finding.test(), &aside)
                .map_err(|source| Error::Write { path: aside.clone(), source })?;
            let (test, aside) = (finding.test(), aside.display());
            self.notes.push(format!(
                "{} did not parse and was restored; yours is {aside}",
                test.display()
            ));
        }
        self.write_copies(&finding.id, &finding.bucket)
    }

    fn write_copies(&self, id: &str, Bucket { example, .. }: &Bucket) -> Result<(), Error> {
        let folder = self.folder(id);
        if let Some(output) = &example.output {
            files::update(&folder.join(example.output_name()), output)?;
        }
        files::update(&folder.join(Finding::TEST), &example.test())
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
