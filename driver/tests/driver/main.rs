//! The driver against real optimizers. This test binary is its own worker.

mod command;
mod coverage;
mod dialects;
mod library;
mod plugin;
mod releases;
mod suspects;

use misfold_driver::{Optimizer, Outcome};

const SAMPLE: &str = include_str!("sample.ll");

fn optimized(optimizer: &mut Optimizer, ir: &str, pipeline: &str) -> String {
    match optimizer.optimize(ir, pipeline) {
        Ok(Outcome::Optimized(text)) => text,
        other => panic!("{pipeline} on {}: {other:?}", optimizer.spec().name()),
    }
}
