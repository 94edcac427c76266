//! Has one module compiled, reads what comes back, and looks for a failure in it.

use std::time::Duration;

use std::sync::Arc;

use misfold_driver::{self as driver, Codegen, Optimizer};
use misfold_ir::{GlobalId, Module};
use misfold_oracle::{Divergence, Judge, Options, Reason, Verdict};

use crate::output::Optimized;
use crate::{Error, Failure, Outcome, Output, Symptom, Unjudged};

/// An optimizer, set up to run one pipeline and have the results judged.
pub struct Harness<'a> {
    pub(crate) optimizer: &'a mut Optimizer,
    pub(crate) pipeline: &'a str,
    pub(crate) options: &'a Options,
    /// A factor on the optimizer's time limit.
    pub(crate) time_scale: f64,
}

impl Harness<'_> {
    /// The first wanted failure, of `function` if that is an entry point, and else of any.
    pub(crate) fn find(
        &mut self,
        source: &Module,
        function: Option<GlobalId>,
        is_wanted: impl Fn(&Symptom) -> bool,
    ) -> Result<Option<Failure>, Error> {
        if let Some((passes, step)) = Codegen::split(self.pipeline)? {
            return self.codegen_find(source, &passes, &step, function, &is_wanted);
        }
        let output = self.optimize(source)?;
        self.find_in(&output, source, function, is_wanted)
    }

    /// Like [`Harness::find`], for a source that has been optimized already.
    pub fn find_in(
        &mut self,
        output: &Output,
        source: &Module,
        function: Option<GlobalId>,
        is_wanted: impl Fn(&Symptom) -> bool,
    ) -> Result<Option<Failure>, Error> {
        let target = match output {
            Output::Optimized(target) => target,
            Output::Broken(symptom, text) if is_wanted(symptom) => {
                return Ok(Some(self.failure(source.clone(), symptom.clone(), text.clone())));
            }
            Output::Broken(..) | Output::Unreadable(..) => return Ok(None),
        };
        let mut entries = crate::entries(source, self.pipeline);
        match function.filter(|function| entries.contains(function)) {
            Some(function) => entries = vec![function],
            None => entries.sort_by_cached_key(|&entry| reach(source, entry)),
        }
        let mut judge = Judge::new(source, &target.module, &self.judge_options());
        entries.retain(|&entry| target.unread_from(source[entry].name()).is_none());
        for entry in entries {
            let verdict = judge.entry(entry).verdict;
            if matches!(verdict, Verdict::Inconclusive(Reason::Interrupted)) {
                return Err(Error::INTERRUPTED);
            }
            if let Verdict::Diverges(divergence) = verdict
                && let Outcome::Fails(failure) = self.accuse(source.clone(), target, divergence)?
                && is_wanted(&failure.symptom)
            {
                return Ok(Some(*failure));
            }
        }
        Ok(None)
    }

    pub fn optimize(&mut self, source: &Module) -> Result<Output, Error> {
        let text = misfold_ir::print(source, self.options.dialect)?;
        let limit = self.optimizer.time_limit(&text).mul_f64(self.time_scale);
        Ok(match self.optimizer.optimize_within(&text, self.pipeline, limit)? {
            driver::Outcome::Optimized(output) => self.read(output, limit)?,
            driver::Outcome::Crash { message, frames } => {
                Output::Broken(Symptom::Crash { message, frames }, None)
            }
            driver::Outcome::Hang => {
                let seconds = (limit.as_secs_f64() * 10.0).round() / 10.0;
                Output::Broken(Symptom::Hang { seconds }, None)
            }
            driver::Outcome::Invalid { message, output } => Output::invalid(message, output),
        })
    }

    /// Text that misfold cannot read is its own gap, unless the library that printed it cannot either.
    fn read(&mut self, text: String, limit: Duration) -> Result<Output, Error> {
        let output = Output::read(self.optimizer.spec(), text);
        let Some((_, text)) = output.unread().filter(|_| self.optimizer.spec().is_library()) else {
            return Ok(output);
        };
        match self.optimizer.optimize_within(&text, "verify", limit) {
            Err(driver::Error::Rejected(_)) => Ok(Output::invalid(
                "LLVM cannot parse its own output".into(),
                Some(text.to_string()),
            )),
            result => Ok(result.map(|_| output)?),
        }
    }

    /// The options, with the optimizer's deadline and what it has been told about other threads.
    pub(crate) fn judge_options(&self) -> Options {
        let words = self.optimizer.spec().opt_command(self.pipeline);
        let rules_out_threads = |word: &String| {
            ["lower-atomic", "loweratomic", "atomic-expand", "thread-model"]
                .iter()
                .any(|it| word.contains(it))
        };
        let deadline =
            self.options.deadline.into_iter().chain(self.optimizer.spec().deadline).min();
        Options {
            single_threaded: words.iter().any(rules_out_threads),
            deadline,
            ..self.options.clone()
        }
    }

    /// Makes a failure of a divergence, unless something that misfold does not model may excuse it.
    pub(crate) fn accuse(
        &mut self,
        source: Module,
        target: &Optimized,
        divergence: Box<Divergence>,
    ) -> Result<Outcome, Error> {
        if let Some(why) = target.unverified_from(&divergence.function) {
            return Ok(Outcome::Inconclusive(why));
        }
        let failure = match divergence.unmodelled.first() {
            None => {
                self.failure(source, Symptom::Miscompile(divergence), Some(target.text.clone()))
            }
            Some(annotation) => match self.recheck(&source, &divergence)? {
                Some(failure) => failure,
                None => {
                    let reason = Reason::Unsupported(annotation.clone());
                    return Ok(Outcome::Inconclusive(Unjudged::Oracle(reason)));
                }
            },
        };
        Ok(Outcome::Fails(Box::new(failure)))
    }

    /// An annotation that is not enforced may have made the source undefined. The divergence counts
    /// only if the optimizer still causes one when it cannot rely on any such annotation.
    fn recheck(&mut self, source: &Module, seen: &Divergence) -> Result<Option<Failure>, Error> {
        let source = misfold_oracle::without_unmodelled(source);
        let (Output::Optimized(target), Some(function)) =
            (self.optimize(&source)?, source.find(&seen.function))
        else {
            return Ok(None);
        };
        if target.unread_from(&seen.function).is_some() {
            return Ok(None);
        }
        let options = Options { first_inputs: vec![seen.input.clone()], ..self.judge_options() };
        let verdict = Judge::new(&source, &target.module, &options).entry(function).verdict;
        Ok(match verdict {
            Verdict::Inconclusive(Reason::Interrupted) => return Err(Error::INTERRUPTED),
            Verdict::Diverges(again) if again.unmodelled.is_empty() => {
                Some(self.failure(source, Symptom::Miscompile(again), Some(target.text)))
            }
            _ => None,
        })
    }

    pub(crate) fn failure(
        &self,
        source: Module,
        symptom: Symptom,
        output: Option<Arc<str>>,
    ) -> Failure {
        Failure { source, pipeline: self.pipeline.to_owned(), symptom, output }
    }
}

/// How many instructions a function reaches.
fn reach(module: &Module, function: GlobalId) -> usize {
    let bodies = module.reachable([function]).into_iter().filter_map(|id| module[id].body());
    bodies.map(|body| body.instruction_count()).sum()
}
