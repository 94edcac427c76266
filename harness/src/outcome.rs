//! What can become of a function in a trial, and what can stop the trial itself.

use misfold_driver as driver;
use misfold_ir::Name;
use misfold_oracle::{Caveats, Divergence, Reason, Verdict};

use crate::Failure;

#[derive(Debug)]
pub enum Outcome {
    Unchanged,
    Agrees { inputs: u64, exhaustive: bool, caveats: Caveats },
    Inconclusive(Unjudged),
    Fails(Box<Failure>),
}

/// Why there is no verdict. The text is short, and fit to be counted by.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Unjudged {
    #[error("{0}")]
    Oracle(Reason),
    /// LLVM's verifier accepts it, so the gap is misfold's.
    #[error("misfold cannot read the optimizer's output: {0}")]
    Unreadable(String),
    #[error("the optimizer failed on its batch")]
    FailedBatch,
    #[error("the optimizer failed once, and not again")]
    NotRepeated,
    #[error("it differs, but {} may make the source undefined", .0.join(" or "))]
    Unmodelled(Vec<Name>),
    #[error("the target does not support this: {0}")]
    TargetLacks(String),
    #[error("{0} code was only compiled; install qemu-user to have it run too")]
    NoEmulator(Name),
    #[error("{0} code was only compiled, as misfold cannot run it")]
    NoExecutor(Name),
    #[error("the test has no function")]
    NoFunction,
    #[error("{0}")]
    Refused(String),
    #[error("it fails, but the baseline cannot be judged: {0}")]
    Baseline(Box<Unjudged>),
}

impl Unjudged {
    /// Whether a better misfold could have given a verdict.
    pub fn is_own_fault(&self) -> bool {
        use Unjudged::{Oracle, Unmodelled, Unreadable};
        matches!(self, Unreadable(_) | Unmodelled(_) | Oracle(Reason::Unsupported(_)))
    }
}

impl Outcome {
    /// The outcome for a verdict, or else the divergence that is yet to be explained.
    pub(crate) fn of(verdict: Verdict) -> Result<Outcome, Box<Divergence>> {
        match verdict {
            Verdict::Unchanged => Ok(Outcome::Unchanged),
            Verdict::Agrees { inputs, exhaustive, caveats } => {
                Ok(Outcome::Agrees { inputs, exhaustive, caveats })
            }
            Verdict::Inconclusive(reason) => Ok(Outcome::Inconclusive(Unjudged::Oracle(reason))),
            Verdict::Diverges(divergence) => Err(divergence),
        }
    }

    /// The same for IR that was optimized elsewhere, and so cannot be optimized again without the
    /// annotations that are not modelled. The divergence is a miscompile.
    pub fn without_optimizer(verdict: Verdict) -> Result<Outcome, Box<Divergence>> {
        match Outcome::of(verdict) {
            Err(seen) if !seen.unmodelled.is_empty() => {
                Ok(Outcome::Inconclusive(Unjudged::Unmodelled(seen.unmodelled)))
            }
            other => other,
        }
    }
}

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Driver(#[from] driver::Error),
    #[error(transparent)]
    Dialect(#[from] misfold_ir::DialectError),
    #[error("the stored IR does not parse: {0}")]
    Parse(#[from] misfold_ir::ParseError),
}

impl Error {
    pub const INTERRUPTED: Error = Error::Driver(driver::Error::Interrupted);

    /// Whether the optimizer is in order, but cannot be given this module, pipeline or flag.
    pub fn is_refusal(&self) -> bool {
        use driver::Error::{Flag, Pipeline, Rejected};
        match self {
            Error::Driver(error) => matches!(error, Rejected(_) | Pipeline { .. } | Flag(_)),
            Error::Dialect(_) | Error::Parse(_) => true,
        }
    }

    /// Whether it is a refusal that some other module would not meet with.
    pub fn is_about_the_module(&self) -> bool {
        matches!(self, Error::Driver(driver::Error::Rejected(_)) | Error::Dialect(_))
    }

    /// Whether a signal or a deadline cut the work short.
    pub fn is_interruption(&self) -> bool {
        matches!(self, Error::Driver(driver::Error::Interrupted))
    }
}

/// Turns an optimizer's refusal into `None`, for callers to whom it is an answer and no error.
pub fn unless_refused<T>(result: Result<T, Error>) -> Result<Option<T>, Error> {
    match result {
        Err(error) if error.is_refusal() => Ok(None),
        other => other.map(Some),
    }
}
