//! Finds the places where an LLVM IR optimizer changes what a program does.
//!
//! Give misfold an [`Optimizer`], which is any function from IR text to IR text. A [`Campaign`]
//! generates functions, runs each before and after in a reference interpreter, and reduces every
//! miscompile, panic, hang or invalid output to a few lines. It all happens in your own process,
//! and needs no LLVM.
//!
//! ```
//! fn my_pass(ir: &str) -> String {
//!     ir.replace(" = ashr ", " = lshr ")
//! }
//!
//! let report = misfold::Campaign::new(my_pass).max_findings(1).run()?;
//! let bug = &report.bugs[0];
//! assert_eq!(bug.kind(), misfold::FailureKind::Miscompile);
//! assert!(bug.source().contains("ashr"));
//! # Ok::<(), misfold::Error>(())
//! ```
//!
//! | To | Use |
//! |---|---|
//! | Find bugs | [`Campaign`] |
//! | Keep a bug as a test, and run such tests | [`Failure::save`] and [`replay`] |
//! | Generate one case | [`Generator`] |
//! | Judge one module | [`check`], or [`judge`] if it has been optimized already |
//! | Shrink one module | [`minimize`], or [`reduce`] with a predicate of your own |
//!
//! The default feature `cli` builds the `misfold` command, which the library does not need.

#![warn(missing_docs)]
// The command uses parts of the campaign that the library leaves alone.
#![cfg_attr(not(feature = "cli"), allow(dead_code, unused_imports))]

mod campaign;
mod library;
mod test_file;

/// Not stable: it is public only for the `misfold` command.
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;

/// Not stable: it is public only for misfold's own fuzz targets.
#[doc(hidden)]
pub mod engine;

pub use library::{
    Campaign, Error, Failure, FailureKind, Generator, Optimizer, Report, Verdict, check, judge,
    minimize, reduce, replay,
};
