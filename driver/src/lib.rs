//! Runs an optimizer under test, and knows its passes.
//!
//! A [`Spec`] says which optimizer: a libLLVM, a command that is spelt like `opt`, the built-in
//! one, or a library user's function. It starts any number of [`Optimizer`]s, each of which turns
//! IR text into an [`Outcome`].
//!
//! The optimizer is never trusted to return, so a crash, a hang and invalid output are outcomes.
//! An [`Error`] is the caller's, the user's or the machine's fault, and never a finding.
//!
//! This crate is internal to misfold: its API may change in any release.

#[cfg(not(unix))]
compile_error!("misfold needs Unix processes and signals");

mod builtin;
pub mod catalogue;
mod code;
mod codegen;
mod command;
mod coverage;
mod crash;
mod custom;
mod error;
mod expand;
mod focus;
mod llc_line;
mod llvm;
mod machine;
mod optimizer;
mod panic;
mod pipeline;
mod plugin;
mod process;
mod run_line;
mod scratch;
mod shell;
mod signals;
mod spec;
mod suspects;
mod timer;
mod watch;

pub use code::names::matches as name_matches;
pub use codegen::{Codegen, Emitted, FileType};
pub use coverage::{Blocks, Coverage, FunctionCoverage};
pub use custom::CUSTOM_PASS;
pub use error::Error;
pub use focus::{Focus, FocusedFunction, Reach};
pub use optimizer::{Optimizer, Outcome};
pub use panic::{Panic, catch_panic};
pub use pipeline::{Pipeline, is_function_level};
pub use process::run_limited;
pub use run_line::{Run, RunLine, run_lines};
pub use signals::stop_on_signals;
pub use spec::{Flags, Limits, Spec, host_triple};
pub use suspects::{Judge, Suspect, Suspects};
