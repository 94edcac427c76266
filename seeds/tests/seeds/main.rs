//! The generator and the mutator, against our verifier, LLVM's, and `lli`.
//!
//! `MISFOLD_CASES=100000` makes the tests that count cases run that many.

mod execution;
mod generator;
mod mutator;
mod sweep;

use misfold_driver::{Optimizer, Outcome, Spec};
use misfold_ir::Module;

/// Together they reach every profile. The first gets a bit of each.
const PIPELINES: [&str; 9] = [
    "default<O2>",
    "instcombine",
    "gvn",
    "licm",
    "indvars",
    "slp-vectorizer",
    "inline",
    "dse",
    "mergeicmps,infer-alignment",
];
const RELEASES: [&str; 9] = ["15", "16", "17", "18", "19", "20", "21", "22", "23"];
const BATCH: u64 = 50;

/// The batches to run, each with its number and its cases.
fn batches(usual_cases: u64) -> impl Iterator<Item = (u64, std::ops::Range<u64>)> {
    let cases = std::env::var("MISFOLD_CASES").map_or(usual_cases, |text| text.parse().unwrap());
    (0..cases.div_ceil(BATCH)).map(|batch| (batch, batch * BATCH..(batch + 1) * BATCH))
}

fn pipeline(batch: u64) -> &'static str {
    PIPELINES[batch as usize % PIPELINES.len()]
}

fn llvm(release: &str) -> Optimizer {
    Spec::llvm(release).unwrap().start()
}

/// Checks that our verifier and LLVM's both accept `module`.
#[track_caller]
fn assert_valid(llvm: &mut Optimizer, module: &Module) {
    let text = misfold_ir::print(module, llvm.spec().dialect()).unwrap();
    misfold_ir::verify(module).unwrap_or_else(|error| panic!("{error}\n{text}"));
    match llvm.optimize(&text, "no-op-module") {
        Ok(Outcome::Optimized(_)) => {}
        other => panic!("{} refuses this module: {other:?}\n{text}", llvm.spec().name()),
    }
}
