//! One trial: a case and a compiler in, an outcome out.
//!
//! A [`Harness`] has the case compiled, and the result judged. A failure counts once it has passed
//! [`confirm`], and [`rerun`] asks any other compiler about it. An [`Error`] is the user's or the
//! machine's fault, and never a finding.
//!
//! This crate is internal to misfold: its API may change in any release.

pub mod assembly;
mod baseline;
mod codegen;
mod confirm;
mod demonstrate;
mod difference;
mod failure;
mod harness;
mod outcome;
mod output;
mod stored;
mod suspects;
mod symptom;
pub mod text;
mod trial;

pub use baseline::{Baseline, Class, Comparison};
pub use codegen::stop_runners;
pub use confirm::{Reproducer, Rerun, confirm, rerun, transplant};
pub use demonstrate::{Demonstration, complaint, demonstrate};
pub use failure::Failure;
pub use harness::Harness;
pub use misfold_driver::Outcome::Optimized;
pub use misfold_driver::catalogue::is_in_default;
pub use misfold_driver::{Codegen, Flags, Pipeline, Spec, run_lines};
pub use misfold_oracle::{Departure, Divergence, Effort, Input, Mismatch, Reason, Witness};
pub use misfold_runner::Architecture;
pub use outcome::{Error, Outcome, Unjudged, unless_refused};
pub use output::Output;
pub use suspects::suspects;
pub use symptom::{Kind, Symptom};
pub use trial::{
    Trial, confirm_failures, confirmed_trial, entries, first_failure, isolate, trial,
    visible_functions,
};
