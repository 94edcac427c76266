//! The `misfold` binary, as its users run it.

mod builtin;
mod campaign;
mod check;
mod coverage;
mod reduce;
mod support;
mod usage;
mod wrappers;
