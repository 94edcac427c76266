//! Shrinks an LLVM IR module while a predicate holds.
//!
//! A *step* lists small edits of one kind. The search applies them in chunks, and keeps a
//! candidate if it is valid, weighs less than the best so far, and satisfies the predicate. The
//! steps run from coarse to fine, round after round, until none gains anything. Nothing depends on
//! the clock or on the number of jobs.
//!
//! This crate is internal to misfold: its API may change in any release.

mod chunks;
mod draft;
mod search;
mod steps;
mod weight;

use std::sync::atomic::AtomicBool;

use misfold_ir::{BlockId, Constant, GlobalId, Module, Value};

/// Decides which candidates are still interesting. Each job has one of its own.
pub trait Predicate: Send {
    /// What a test learns of an interesting candidate.
    type Evidence: Send;
    type Error: Send;

    /// Gives `Some` if the candidate is interesting. An error ends the reduction.
    ///
    /// Candidates are tested ahead of need, so a test must not bear on the answers of later ones.
    fn test(&mut self, candidate: &Module) -> Result<Option<Self::Evidence>, Self::Error>;

    /// Tells every job's predicate that a candidate has become the best.
    fn accepted(&mut self, _best: &Module, _evidence: &Self::Evidence) {}

    /// What is known of a run that makes `best` interesting.
    fn hints<'m>(&mut self, _best: &'m Module) -> Option<Box<dyn Hints + 'm>> {
        None
    }
}

/// Facts about one run of a module. They only suggest edits, so a wrong one costs a test.
pub trait Hints {
    fn ran(&self, function: GlobalId, block: BlockId) -> bool;

    /// The first value that it had.
    fn value(&self, function: GlobalId, value: Value) -> Option<Constant>;

    /// Where the block went, if it only ever went one way.
    fn successor(&self, function: GlobalId, block: BlockId) -> Option<BlockId>;
}

#[derive(Clone, Copy, Debug)]
pub struct Options<'a> {
    pub max_tests: u64,
    pub max_rounds: u32,
    /// Ends the reduction soon after it is set.
    pub stop: Option<&'a AtomicBool>,
    /// Whether the predicate may go by names or by order. If so, the search goes on after the
    /// final tidying has changed those.
    pub spelling_matters: bool,
    /// Whether only to cut code away, with arguments in place of what it computed. Types, constants
    /// and operations then stay as they are, which suits a function that is to be mutated.
    pub only_slices: bool,
}

impl Default for Options<'_> {
    fn default() -> Self {
        Options {
            max_tests: u64::MAX,
            max_rounds: u32::MAX,
            stop: None,
            spelling_matters: false,
            only_slices: false,
        }
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Progress {
    /// The tests that one job would have made so far.
    pub tests: u64,
    /// Counted from 1.
    pub round: u32,
    pub step: &'static str,
}

#[derive(Debug)]
pub struct Reduction {
    pub module: Module,
    pub tests: u64,
    /// Whether it ended because no step gained anything, and not at a limit.
    pub finished: bool,
}

/// Reduces a valid module that is known to be interesting, with one job for each predicate.
///
/// # Panics
/// If there is no predicate.
pub fn reduce<P: Predicate>(
    module: Module,
    predicates: &mut [P],
    options: &Options,
    mut on_improvement: impl FnMut(&Module, P::Evidence, &Progress),
) -> Result<Reduction, P::Error> {
    assert!(!predicates.is_empty(), "a reduction needs a predicate");
    search::Search::new(module, predicates, options, &mut on_improvement).run()
}
