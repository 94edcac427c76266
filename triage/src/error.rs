//! What can stop triage. None of it is a finding.

use std::io;
use std::path::{Path, PathBuf};

use crate::store::FORMAT_VERSION;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Driver(#[from] misfold_driver::Error),
    #[error(transparent)]
    Dialect(#[from] misfold_ir::DialectError),
    #[error("the stored IR does not parse: {0}")]
    Unreadable(#[from] misfold_ir::ParseError),
    #[error("cannot read {path}: {source}")]
    Read { path: PathBuf, source: io::Error },
    #[error("cannot write {path}: {source}")]
    Write { path: PathBuf, source: io::Error },
    #[error("{path} is damaged: {reason}")]
    Damaged { path: PathBuf, reason: String },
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

impl Error {
    /// Whether the optimizer is in order, but cannot be given this module, pipeline or flag.
    pub fn is_refusal(&self) -> bool {
        use misfold_driver::Error::{Flag, Pipeline, Rejected};
        matches!(
            self,
            Error::Dialect(_)
                | Error::Unreadable(_)
                | Error::Driver(Rejected { .. } | Pipeline { .. } | Flag { .. })
        )
    }

    /// Whether a signal cut the work short.
    pub fn is_interruption(&self) -> bool {
        matches!(self, Error::Driver(misfold_driver::Error::Interrupted))
    }

    pub(crate) fn damaged(path: &Path, reason: impl ToString) -> Error {
        Error::Damaged { path: path.to_owned(), reason: reason.to_string() }
    }
}

/// Turns an optimizer's refusal into `None`, for callers to whom it is an answer and no error.
pub(crate) fn unless_refused<T>(result: Result<T, Error>) -> Result<Option<T>, Error> {
    match result {
        Err(error) if error.is_refusal() => Ok(None),
        other => other.map(Some),
    }
}
