//! Names the functions of LLVM that are likeliest to be at fault for a failure.
//!
//! A crash or a hang has its stack. For wrong output there are three kinds of evidence:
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
use crate::code::{Address, Code, Lines, names};
use crate::llvm::{Client, Sampled};
use crate::spec::Kind;
use crate::{Codegen, Error, Optimizer, Pipeline, Spec};

/// A list that is shorter than this is filled up with weaker ones.
const FEW_SUSPECTS: usize = 5;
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
        let mut suspects = match worker.sample(&self.text, &self.pipeline, self.limit)? {
            Sampled::Stacks(stacks) => of_stacks(&stacks, self.code, &lines),
            Sampled::Output(_) if Codegen::of(&self.pipeline.to_string()).is_some() => {
                return Ok(Suspects::none("wrong machine code cannot be traced".into()));
            }
            Sampled::InvalidOutput(wrong) => {
                let mut is_valid = |_: &Module, _: &str| Some(true);
                self.of_output(&wrong, &mut worker, &lines, &mut is_valid)?
            }
            Sampled::Output(wrong) => self.of_output(&wrong, &mut worker, &lines, is_right)?,
        };
        if self.code.is_stripped() {
            let caveat =
                "this LLVM is stripped, so only the functions that it exports can be named";
            suspects.caveat = Some(caveat.into());
        }
        Ok(suspects)
    }

    fn of_output(
        &self,
        wrong: &str,
        worker: &mut Client,
        lines: &Lines,
        is_right: &mut Judge,
    ) -> Result<Suspects, Error> {
        // Probes make the library's code private memory, which would slow down each fork.
        let mut tracer = self.worker();
        let trace = Trace::record(self, &mut tracer)?;
        let contrast = Contrast::measure(self, &trace, &mut tracer, is_right)?;
        drop(tracer);

        let mut changes = Evidence::default();
        for stack in &trace.changes {
            let changer = self.code.function_at(stack[0]).map_or("", |it| self.code.symbol(it));
            let weight =
                |call| names::change_weight(changer) * contrast.specificity(trace.block_of(call));
            changes.add_stack(&stack[1..], lines, weight);
        }
        let mut branches = Evidence::default();
        for (address, score) in
            forcing::mending_branches(self, wrong, &trace, &contrast, worker, is_right)?
        {
            branches.add(address, lines, score);
        }
        let mut suspects = evidence::suspects(&[changes, branches]);
        if suspects.functions.len() < FEW_SUSPECTS {
            suspects.fill_up(contrast.most_specific(&trace), lines);
        }
        Ok(suspects)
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

/// A crash has one stack. Of a hang there are several, and the loop is in a call that all share.
fn of_stacks(stacks: &[Vec<Address>], code: &Code, lines: &Lines) -> Suspects {
    let mut evidence = Evidence::default();
    if let Some((last, others)) = stacks.split_last() {
        let function = |call| code.function_at(call).map(|function| function.addresses.start);
        let is_in = |stack: &Vec<Address>, call| {
            stack.iter().any(|&other| function(other) == function(call))
        };
        let is_shared = |&call: &Address| others.iter().all(|stack| is_in(stack, call));
        evidence.add_stack(
            &last.iter().copied().filter(is_shared).collect::<Vec<_>>(),
            lines,
            |_| 1.0,
        );
    }
    evidence::suspects(&[evidence])
}

impl Suspects {
    fn none(why: String) -> Suspects {
        Suspects { caveat: Some(why), ..Suspects::default() }
    }

    /// No one branch mends the output if a second fold makes the same mistake. Then what is left is
    /// the code that only the failure reaches.
    fn fill_up(&mut self, blocks: Vec<Address>, lines: &Lines) {
        for place in
            blocks.into_iter().filter_map(|block| lines.own_places(block).into_iter().next())
        {
            let is_new = self.functions.iter().all(|known| known.function != place.function);
            if is_new && self.functions.len() < FEW_SUSPECTS {
                self.functions.push(Suspect { function: place.function, line: place.line });
            }
        }
    }
}
