//! From a failing trial to a stored, named and exported finding.
//!
//! ```text
//! trial ──Failure──▶ minimize ──Example──▶ Store ──Finding──▶ replay, export, report
//!                    confirm, blame,       one bucket
//!                    reduce                for each bug
//! ```
//!
//! A [`Failure`] holds modules and can be tried again. An [`Example`] is one frozen as text, and a
//! [`Finding`] is a bucket with its smallest example. [`Triage`] does all of it for a campaign.
//!
//! This crate is internal to misfold: its API may change in any release.

mod blame;
mod bucket;
mod campaign;
mod error;
mod example;
mod export;
mod failure;
mod finding;
mod known;
mod log;
mod markdown;
mod minimize;
mod queue;
mod replay;
mod report;
mod shape;
mod store;
mod symptom;
mod text;
mod trial;

pub use campaign::{Filed, Triage};
pub use error::Error;
pub use example::{Example, recorded_inputs, run_line};
pub use export::{Exported, export};
pub use failure::Failure;
pub use finding::{Finding, Section, Status};
pub use known::Known;
pub use log::{Plan, Progress, Tally};
pub use minimize::{Effort, confirm, minimize};
pub use replay::Replayed;
pub use report::report;
pub use store::{Snapshot, Store};
pub use symptom::{Kind, Miscompile, Origin, Symptom};
pub use text::{digest, printable};
pub use trial::{Outcome, Trial, first_failure, trial};
