//! The `misfold` binary, as its users run it.

mod aim;
mod baseline;
mod builtin;
mod campaign;
mod check;
mod codegen;
mod coverage;
mod engine;
mod folding;
mod library;
mod machine;
mod next_release;
mod oracle;
mod reduce;
mod seeds;
mod stopping;
mod support;
mod triage;
mod usage;
mod wrappers;
