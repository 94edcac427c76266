//! A small optimizer for LLVM IR, with faults to switch on.
//!
//! A [`Pipeline`] runs its passes on one function at a time. With no [`Fault`] on, each pass
//! refines its input by LangRef, and leaves alone what it does not understand.
//!
//! This crate is internal to misfold: its API may change in any release.

mod analysis;
mod fault;
mod fold;
mod memory_ssa;
mod options;
mod pipeline;
mod predicate_info;
mod transform;
mod unit;

pub use fault::{Fault, Faults, Transform, UnknownFault};
pub use memory_ssa::Defect;
pub use options::{FlagError, Options};
pub use pipeline::{CAMPAIGN, LEFT_OUT, Pipeline, PipelineError, VerifyFailure};
