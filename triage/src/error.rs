//! What can stop triage. None of it is a finding.

use std::io;
use std::path::PathBuf;

use crate::store::FORMAT_VERSION;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Trial(misfold_harness::Error),
    #[error("cannot read {path}: {source}")]
    Read { path: PathBuf, source: io::Error },
    #[error("cannot write {path}: {source}")]
    Write { path: PathBuf, source: io::Error },
    #[error("{path} is damaged: {reason}")]
    Damaged { path: PathBuf, reason: serde_json::Error },
    #[error("{0} is not a findings folder; `misfold fuzz --out DIR` makes one")]
    NoFolder(PathBuf),
    #[error(
        "{folder} has format version {version}, which is newer than this misfold's \
         ({FORMAT_VERSION}); upgrade misfold, or use another folder"
    )]
    NewerFormat { folder: PathBuf, version: u32 },
    #[error("no finding has the id `{0}`; `misfold triage list` shows them all")]
    UnknownId(String),
    #[error("{count} findings have an id that starts with `{start}`; give more of it")]
    AmbiguousId { start: String, count: usize },
}

impl<E: Into<misfold_harness::Error>> From<E> for Error {
    fn from(error: E) -> Error {
        Error::Trial(error.into())
    }
}
