//! The `misfold` binary, as its users run it.

mod builtin;
mod campaign;
mod check;
mod coverage;
mod reduce;
mod seeds;
mod support;
mod usage;
mod wrappers;
