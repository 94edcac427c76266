//! The stable API. It is text in and text out, and shows no type of the internal crates.

mod campaign;
mod generator;
mod optimizer;
mod reduce;
mod replay;
mod verdict;

use std::fmt;
use std::path::PathBuf;

use misfold_ir::{Dialect, Module};

pub use self::campaign::{Campaign, Report};
pub use self::generator::Generator;
pub use self::optimizer::Optimizer;
pub use self::reduce::{minimize, reduce};
pub use self::replay::replay;
pub use self::verdict::{Failure, FailureKind, Verdict, check, judge};

/// Why misfold could not do what was asked, or which tests of a [`replay`] failed.
///
/// `Debug` prints the same as `Display`, so `unwrap` and `?` in a test give a readable message.
#[derive(thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The IR does not parse or verify, defines no function, or cannot be written for the
    /// optimizer's release.
    #[error("{0}")]
    Ir(String),
    /// misfold does not know this release of LLVM.
    #[error("misfold knows LLVM {} to {}, and not {}", Dialect::OLDEST, Dialect::NEWEST, .0)]
    Release(u32),
    /// The predicate of [`reduce`] turned down the module that it was to start from.
    #[error("the module is not interesting to begin with, in misfold's spelling of it")]
    NotInteresting,
    /// These tests failed, or show a miscompile that can no longer be judged.
    #[error("{}", list(.0))]
    Regressions(Vec<(PathBuf, Verdict)>),
    /// A file, a folder or a thread could not be had.
    #[error("{0}")]
    System(String),
}

fn list(regressions: &[(PathBuf, Verdict)]) -> String {
    let entry = |(path, verdict): &(PathBuf, Verdict)| format!("{}: {verdict}", path.display());
    regressions.iter().map(entry).collect::<Vec<_>>().join("\n")
}

impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

// These are not `From`, which would put internal types into the API.
impl Error {
    fn ir(error: impl fmt::Display) -> Error {
        Error::Ir(error.to_string())
    }

    fn system(error: impl fmt::Display) -> Error {
        Error::System(format!("{error:#}"))
    }

    fn of_trial(error: misfold_harness::Error) -> Error {
        if error.is_refusal() { Error::ir(error) } else { Error::system(error) }
    }
}

fn dialect_of(release: u32) -> Result<Dialect, Error> {
    let is_known = (Dialect::OLDEST..=Dialect::NEWEST).contains(&Dialect(release));
    if is_known { Ok(Dialect(release)) } else { Err(Error::Release(release)) }
}

/// A verified module, which messages call `label`.
fn read(ir: impl AsRef<[u8]>, label: &str) -> Result<Module, Error> {
    misfold_ir::parse_and_verify(ir.as_ref(), label).map_err(Error::ir)
}

/// The same, if it has something to judge.
fn read_source(ir: impl AsRef<[u8]>, label: &str) -> Result<Module, Error> {
    let module = read(ir, label)?;
    if module.definitions().next().is_none() {
        return Err(Error::Ir(format!("{label} defines no function")));
    }
    Ok(module)
}
