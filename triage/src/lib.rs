//! From a failing trial to a stored, named and exported finding.
//!
//! ```text
//! trial ──Failure──▶ minimize ──Example──▶ Store ──Finding──▶ replay, export, report
//!                    confirm, blame,       one bucket
//!                    reduce                for each bug
//! ```
//!
//! A `Failure` holds modules and can be tried again. An [`Example`] is one frozen as text, and a
//! [`Finding`] is a bucket with its smallest example. Findings are grouped by cause and ranked
//! whenever a [`Snapshot`] is taken. [`Triage`] does all of it for a campaign.
//!
//! This crate is internal to misfold: its API may change in any release.

mod analysis;
mod blame;
mod campaign;
mod cause;
mod describe;
mod error;
mod example;
mod export;
mod filing;
mod finding;
mod fingerprint;
mod group;
mod key;
mod known;
mod listing;
mod log;
mod machine_code;
mod markdown;
mod minimize;
mod profile;
mod queue;
mod rank;
mod regressions;
mod releases;
mod replay;
mod report;
mod snapshot;
mod store;
mod text;
mod title;

pub use campaign::Triage;
pub use error::Error;
pub use example::{Example, recorded_inputs, run_line};
pub use export::{Exported, export};
pub use filing::{Filed, Filer};
pub use finding::{Finding, Section, Status};
pub use known::Known;
pub use log::{Plan, Progress, Tally};
pub use minimize::Minimizer;
pub use rank::Severity;
pub use report::report;
pub use snapshot::Snapshot;
pub use store::{Store, files};
pub use text::{counted, digest, printable};
