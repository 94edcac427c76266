//! A trial of a pipeline that ends in the code generator.
//!
//! The passes before it get a trial of their own, and the machine code is then judged against what
//! they wrote. So a failure belongs to one half, and has that half's input and pipeline.

mod back_end;
mod helpers;
mod support;

use misfold_driver::{Codegen, host_triple};
use misfold_ir::{GlobalId, Module};
use misfold_oracle::{Effort, Scope, entry_points};

use self::back_end::BackEnd;
pub use self::back_end::stop_runners;
use crate::{Error, Failure, Harness, Outcome, Output, Symptom, Trial, Unjudged};

/// In a campaign, a crash wastes the work on the functions before it, so few are compiled together.
const FUNCTIONS_AT_ONCE: usize = 32;

impl Harness<'_> {
    pub(crate) fn codegen_trial(
        &mut self,
        source: &Module,
        passes: &str,
        step: &Codegen,
    ) -> Result<Trial, Error> {
        let source = self.for_back_end(source)?;
        let mut first = Trial::default();
        if !passes.is_empty() {
            first = crate::trial(self.optimizer, &source, passes, self.options)?;
        }
        let mut second = Trial::default();
        let optimized = first.optimized.as_ref().filter(|it| misfold_ir::verify(it).is_ok());
        if let Some(module) = if passes.is_empty() { Some(&source) } else { optimized } {
            let entries = entry_points(module, Scope::Visible);
            if entries.len() <= FUNCTIONS_AT_ONCE || self.options.effort != Effort::Campaign {
                self.back_end(step).run_batch(module, &mut second)?;
            } else {
                for part in entries.chunks(FUNCTIONS_AT_ONCE) {
                    let part = module.extract(part.iter().copied());
                    self.back_end(step).run_batch(&part, &mut second)?;
                }
            }
        }
        Ok(joined(first, second))
    }

    pub(crate) fn codegen_find(
        &mut self,
        source: &Module,
        passes: &str,
        step: &Codegen,
        function: Option<GlobalId>,
        is_wanted: &dyn Fn(&Symptom) -> bool,
    ) -> Result<Option<Failure>, Error> {
        let source = self.for_back_end(source)?;
        if passes.is_empty() {
            return self.back_end(step).find(&source, function, is_wanted);
        }
        let mut first = Harness { optimizer: self.optimizer, pipeline: passes, ..*self };
        let output = first.optimize(&source)?;
        match (first.find_in(&output, &source, function, is_wanted)?, output) {
            (None, Output::Optimized(target)) => {
                self.back_end(step).find(&target.module, None, is_wanted)
            }
            (found, _) => Ok(found),
        }
    }

    fn back_end<'a>(&'a mut self, step: &'a Codegen) -> BackEnd<'a> {
        let (options, time_scale) = (self.judge_options(), self.time_scale);
        BackEnd { optimizer: self.optimizer, step, options, time_scale }
    }

    /// A code generator lays data out as its target does, whatever the module says.
    fn for_back_end(&mut self, source: &Module) -> Result<Module, Error> {
        let mut module = source.clone();
        module.triple.get_or_insert_with(|| host_triple().into());
        module.layout = Default::default();
        self.optimizer.retarget(&mut module)?;
        Ok(module)
    }
}

/// Each function gets the worse of its two outcomes, and both if both are failures.
fn joined(first: Trial, mut second: Trial) -> Trial {
    for (name, before) in first.functions {
        let after = second.functions.iter_mut().find(|(other, _)| *other == name);
        match (before, after) {
            (before @ Outcome::Fails(_), Some((_, Outcome::Fails(_))))
            | (before @ (Outcome::Fails(_) | Outcome::Inconclusive(_)), None) => {
                second.functions.push((name, before));
            }
            (_, Some((_, Outcome::Fails(_)))) => {}
            (before @ (Outcome::Fails(_) | Outcome::Inconclusive(_)), Some((_, after))) => {
                *after = before;
            }
            (_, None) if first.optimized.is_none() => {
                second.functions.push((name, Outcome::Inconclusive(Unjudged::FailedBatch)));
            }
            _ => {}
        }
    }
    Trial { functions: second.functions, executions: first.executions + second.executions, ..first }
}
