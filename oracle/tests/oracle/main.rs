//! The oracle, through its public interface.

mod honesty;
mod inputs;
mod pairs;
mod programs;
mod solver;

use misfold_ir::Module;

fn module(text: &str) -> Module {
    misfold_ir::parse_and_verify(text.as_bytes(), "the test")
        .unwrap_or_else(|error| panic!("{error}"))
}
