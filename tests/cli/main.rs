//! The `misfold` binary, as its users run it.

mod campaign;
mod check;
mod support;
mod usage;
mod wrappers;
