//! Why an optimizer could not be put to the test. None of these is a finding.

use std::io;

use crate::machine;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("the optimizer refused its input: {0}")]
    Rejected(String),
    #[error("bad pipeline `{pipeline}`: {message}")]
    Pipeline { pipeline: String, message: String },
    /// A triple, a CPU, an LLVM option or a fault that the optimizer does not know.
    #[error("{0}")]
    Flag(String),
    /// There is no such LLVM, or what was named is not one that can be tested.
    #[error("{0}")]
    NotFound(String),
    #[error("cannot run {optimizer}: {message}")]
    CannotRun { optimizer: String, message: String },
    /// A full disk, a killed process, too little memory, or a library that will not load.
    #[error("{0}")]
    Machine(String),
    #[error("coverage cannot be measured: {0}")]
    NoCoverage(String),
    #[error("interrupted")]
    Interrupted,
}

impl Error {
    pub(crate) fn pipeline(pipeline: impl ToString, message: impl ToString) -> Error {
        Error::Pipeline { pipeline: pipeline.to_string(), message: message.to_string() }
    }

    pub(crate) fn cannot_run(optimizer: impl ToString, message: impl ToString) -> Error {
        Error::CannotRun { optimizer: optimizer.to_string(), message: message.to_string() }
    }

    pub(crate) fn from_io(optimizer: impl ToString, error: io::Error) -> Error {
        use io::ErrorKind::{Interrupted, Other, OutOfMemory, StorageFull, WouldBlock};
        let lacks_files = matches!(error.raw_os_error(), Some(libc::EMFILE | libc::ENFILE));
        match error.kind() {
            Interrupted => Error::Interrupted,
            kind if lacks_files
                || matches!(kind, Other | OutOfMemory | StorageFull | WouldBlock) =>
            {
                let hint = if kind == Other { String::new() } else { machine::memory_hint() };
                Error::Machine(format!("cannot run {}: {error}{hint}", optimizer.to_string()))
            }
            _ => Error::cannot_run(optimizer, error),
        }
    }

    /// Whether no other input, pipeline or flag would have fared better.
    pub fn is_fatal(&self) -> bool {
        matches!(self, Error::Machine(_) | Error::Interrupted)
    }
}
