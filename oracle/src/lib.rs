//! A reference interpreter for LLVM IR, and the judgement of whether one function refines another.
//!
//! A function is lowered once to a register form (`lower`, `code`). An `executor`, such as the
//! `interpreter`, runs it on an `input` and gives an `observation`, and `refine` compares two of
//! those. The `judge` chooses the inputs. `lane` says how one run stands for all the others, and
//! `rules` how the two sides differ. docs/oracle.md has the whole model on a page.
//!
//! This crate is internal to misfold: its API may change in any release.

mod addresses;
mod arithmetic;
mod choice;
mod code;
mod contract;
mod evaluate;
mod executor;
mod input;
mod interpreter;
mod interrupt;
mod judge;
mod lane;
mod layout;
mod libc;
mod library;
mod limits;
mod lower;
mod memory;
pub mod native;
mod noise;
mod observation;
mod probe;
mod process;
mod refine;
mod restrict;
mod rules;
mod run;
mod show;
mod solver;
mod stand_in;
mod stop;
mod subject;
mod tbaa;
mod varargs;
mod verdict;
mod witness;
mod words;

pub use input::{Extras, Input, InputError};
pub use interrupt::interrupt;
pub use judge::{Effort, Judge, Options, Scope, defined_input, entry_points, without_unmodelled};
pub use rules::Departure;
pub use run::{End, RunError, RunOptions, run};
pub use solver::Solver;
pub use verdict::{Caveats, Divergence, Judgement, Mismatch, Origin, Reason, Verdict};
pub use witness::{Witness, witness};
