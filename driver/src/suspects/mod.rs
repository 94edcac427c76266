//! Names the functions of LLVM that are likeliest to be at fault for a failure.
//!
//! A crash has its stack. For wrong output there are three kinds of evidence:
//!
//! - `trace`: the blocks that the failing run reaches, and the stack each time it changes the IR.
//! - `contrast`: how *specific* each block is to the failure, by which near misses reach it.
//! - `forcing`: the branches that mend the output when they are made to go the other way. These
//!   lead to an analysis that gave a wrong answer, which is on no stack when the IR is changed.
//!
//! A function's score is that of its most specific change plus that of its best such branch.

mod contrast;
mod evidence;
mod forcing;
mod near_misses;
mod trace;

use std::time::Duration;

use misfold_ir::Module;

use self::contrast::Contrast;
use self::evidence::Evidence;
use self::trace::Trace;
use crate::code::{Code, Lines, names};
use crate::llvm::Client;
use crate::optimizer::Backend;
use crate::spec::Kind;
use crate::{Codegen, Error, Optimizer, Outcome, Pipeline, Spec, crash};

/// In instructions.
const SMALL_CASE: usize = 50;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Suspects {
    /// The likeliest first.
    pub functions: Vec<Suspect>,
    /// The addresses of the best evidence, best first. Within one build they tell apart the folds
    /// of one large function.
    pub sites: Vec<u64>,
    /// Why there are none, or why some may be missing.
    pub caveat: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Suspect {
    pub function: String,
    /// Such as `InstCombineSelect.cpp:512`, if the build has lines.
    pub line: Option<String>,
}

/// Whether the text is a right output for the module, or `None` if that cannot be told.
pub type Judge<'j> = dyn FnMut(&Module, &str) -> Option<bool> + 'j;

/// A case that fails, and the optimizer that it fails on.
struct Case<'c> {
    spec: &'c Spec,
    code: &'c Code,
    source: &'c Module,
    text: String,
    pipeline: Pipeline,
    limit: Duration,
}

impl Optimizer {
    /// `source` should be reduced, and `pipeline` the one pass that fails on it. The cost is about
    /// 250 runs of that pass, and some dozens of calls of `is_right`.
    pub fn suspects(
        &mut self,
        source: &Module,
        pipeline: &str,
        is_right: &mut Judge,
    ) -> Result<Suspects, Error> {
        let spec = &self.spec().without_coverage().unwrap_or_else(|| self.spec().clone());
        let mut search = || {
            let code = &*spec.code()?;
            let text = misfold_ir::print(source, spec.dialect())
                .map_err(|e| Error::Rejected(e.to_string()))?;
            let (pipeline, limit) = (spec.pipeline(pipeline)?, self.time_limit(&text));
            Case { spec, code, source, text, pipeline, limit }.suspects(is_right)
        };
        match search() {
            Err(Error::NoCoverage(why)) => {
                Ok(Suspects::none(format!("the code cannot be traced: {why}")))
            }
            result => result,
        }
    }
}

impl Case<'_> {
    fn suspects(&self, is_right: &mut Judge) -> Result<Suspects, Error> {
        let (lines, mut worker) = (self.code.lines(), self.worker());
        let step = Codegen::of(&self.pipeline.to_string());
        let outcome = match &step {
            Some(_) => None,
            None => Some(worker.optimize(&self.text, &self.pipeline, self.limit)?),
        };
        let kinds = match outcome {
            Some(Outcome::Optimized(wrong) | Outcome::Invalid { output: Some(wrong), .. }) => {
                self.weigh(&wrong, &mut worker, &lines, is_right)?
            }
            Some(Outcome::Hang) => return Ok(Suspects::none("a hang cannot be traced".into())),
            _ => {
                let log = worker.last_words(&self.text, &self.pipeline, self.limit)?;
                if log.is_empty() && step.is_some() {
                    return Ok(Suspects::none(
                        "of a code generator only crashes are traced".into(),
                    ));
                }
                let mut stack = Evidence::default();
                // A frame holds the address after its call.
                let frames: Vec<_> =
                    crash::addresses(&log).iter().map(|it| it.saturating_sub(1)).collect();
                stack.add_stack(&frames, &lines, |_| 1.0);
                vec![stack]
            }
        };
        let stripped = "this LLVM is stripped, so only the functions that it exports can be named";
        let caveat = self.code.is_stripped().then(|| stripped.into());
        Ok(Suspects {
            functions: evidence::functions(&kinds),
            sites: evidence::sites(&kinds),
            caveat,
        })
    }

    fn weigh(
        &self,
        wrong: &str,
        worker: &mut Client,
        lines: &Lines,
        is_right: &mut Judge,
    ) -> Result<Vec<Evidence>, Error> {
        // Probes make the library's code private memory, which would slow down each fork.
        let mut tracer = self.worker();
        let trace = Trace::record(self, &mut tracer)?;
        let contrast = Contrast::measure(self, &trace, &mut tracer, is_right)?;
        drop(tracer);

        let mut changes = Evidence::default();
        for stack in &trace.changes {
            let weight = self
                .code
                .function_at(stack[0])
                .map_or(0.0, |it| names::change_weight(self.code.symbol(it)));
            changes.add_stack(&stack[1..], lines, |call| {
                weight * contrast.specificity(trace.block_of(call))
            });
        }
        let mut branches = Evidence::default();
        for (address, score) in
            forcing::mending_branches(self, wrong, &trace, &contrast, worker, is_right)?
        {
            if let Some(place) = lines.own_places(address).into_iter().next() {
                branches.add(address, place, score);
            }
        }
        Ok(vec![changes, branches])
    }

    /// Fewer tries for a large case, where each costs more.
    fn scaled(&self, tries: usize) -> usize {
        (tries * SMALL_CASE / self.source.instruction_count().max(SMALL_CASE)).max(1)
    }

    fn worker(&self) -> Client {
        let Kind::Llvm(library) = &self.spec.kind else { unreachable!("only a library has code") };
        Client::new(library.clone(), self.spec.clone())
    }
}

impl Suspects {
    fn none(why: String) -> Suspects {
        Suspects { caveat: Some(why), ..Suspects::default() }
    }
}
