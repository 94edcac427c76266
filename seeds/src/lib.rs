//! Generators and mutators of LLVM IR.
//!
//! A [`Generator`] writes test functions from nothing, and a [`Mutator`] writes variants of the
//! functions of a module. A [`Sweep`] goes through one function's neighbours in order. All make
//! every choice from a byte string, and any bytes give valid IR.
//!
//! This crate is internal to misfold: its API may change in any release.

mod aliasing;
mod annotations;
mod back_end;
mod builder;
mod choices;
mod constants;
mod function;
mod generator;
mod mix;
mod mutate;
mod operands;
mod operation;
mod platform;
mod shapes;
mod weights;

pub use back_end::BackEnd;
pub use generator::Generator;
pub use mutate::{Mutator, Sweep, Variants};
pub use platform::Platform;

/// The name and the text of each test in `regressions/`.
pub static REGRESSIONS: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/regressions.rs"));

/// Small functions that each make a pass do something that the others do not. `distil.sh` writes it.
pub static REWRITES: &str = include_str!("../rewrites.txt");
