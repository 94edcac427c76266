//! The `misfold` binary, as its users run it.

mod builtin;
mod campaign;
mod check;
mod coverage;
mod engine;
mod folding;
mod library;
mod machine;
mod oracle;
mod reduce;
mod seeds;
mod support;
mod triage;
mod usage;
mod wrappers;
