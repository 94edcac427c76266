//! A reference interpreter for LLVM IR, and the judgement of whether one function refines another.
//!
//! A function is lowered once to a register form (`lower`, `code`) that a `machine` runs on many
//! inputs (`input`). The `judge` runs the source, replays its surroundings for the target, and
//! reports a difference only if no other legal run of the source could explain it. `lane` says how
//! one run stands for all the others.
//!
//! This crate is internal to misfold: its API may change in any release.

mod arithmetic;
mod atlas;
mod choice;
mod code;
mod contract;
mod input;
mod judge;
mod lane;
mod limits;
mod lower;
mod machine;
mod memory;
mod run;
mod shape;
mod show;
mod stop;
mod verdict;
mod witness;
mod words;

pub use input::{Input, InputError};
pub use judge::{Effort, Judge, Options, Scope, defined_input, entry_points, without_unmodelled};
pub use run::{End, RunError, RunOptions, run};
pub use verdict::{Departure, Divergence, Judgement, Mismatch, Origin, Reason, Verdict};
pub use witness::{Witness, witness};
