//! Executes machine code, so that the oracle can judge it against the IR that it was compiled from.
//!
//! A `sandbox` is shared `memory` and the confined `process`es that map it. Each runs a small
//! `runtime`, natively or under qemu-user. An object is `link`ed into it as a `program`, with
//! `adapter`s that pass the values of each `signature`. A `run` then plays one of the oracle's
//! scenes, and serves the code's calls from the scene or from the `library`.
//!
//! The code is wrong by assumption, so whatever it does is an outcome. What cannot be executed
//! faithfully is inconclusive, by name.
//!
//! This crate is internal to misfold: its API may change in any release.

mod adapter;
mod architecture;
#[cfg_attr(not(target_os = "linux"), path = "unconfined.rs")]
mod confine;
mod library;
mod link;
mod memory;
mod obstacles;
mod process;
mod program;
mod run;
mod runtime;
mod sandbox;
mod signature;

use std::ops::RangeInclusive;

use misfold_ir::{GlobalId, Module, Name};
use misfold_oracle::{Judge, Judgement, Options, Reason, Verdict};
use rustc_hash::FxHashMap;

pub use self::adapter::Style;
pub use self::architecture::{Architecture, Executor};
use self::link::Object;
pub use self::obstacles::subtarget;
use self::program::Program;
use self::run::Loaded;
use self::sandbox::Sandbox;

/// The LLVM under test, as the runner needs it. Each call gives an object, or `None` if it fails.
pub trait Compiler {
    /// Compiles a module of nothing but assembly.
    fn assemble(&mut self, ir: &str, features: &[&str]) -> Option<Vec<u8>>;

    /// Compiles adapters for the processor and the ABI of the code under test. Each style should
    /// take another way through the code generator.
    fn compile(&mut self, ir: &str, style: Style) -> Option<Vec<u8>>;

    /// Equal for two compilers only if they make the same of the same adapters.
    fn identity(&self, style: Style) -> String;
}

/// A module, and what a code generator made of it.
pub struct Compiled<'a> {
    pub module: &'a Module,
    pub object: &'a [u8],
    /// The widths of a vector register that the code generator was told to allow for.
    pub vector_bits: RangeInclusive<u32>,
    /// Whether it was told to do without some feature, which may be the vector registers.
    pub disables_features: bool,
}

/// Keeps its processes from one module to the next. Nothing is started before it is needed.
#[derive(Default)]
pub struct Runner {
    sandboxes: FxHashMap<(Architecture, Executor), Sandbox>,
}

impl Runner {
    /// Judges each of `functions`, which must be visible, against its machine code.
    pub fn judge(
        &mut self,
        code: &Compiled,
        functions: &[GlobalId],
        executor: &Executor,
        options: &Options,
        compiler: &mut dyn Compiler,
    ) -> Vec<Judgement> {
        let mut judgements =
            self.judge_through(Style::Whole, code, functions, executor, options, compiler);
        for (judgement, &function) in judgements.iter_mut().zip(functions) {
            let Verdict::Diverges(divergence) = &judgement.verdict else { continue };
            let options =
                Options { first_inputs: vec![divergence.input.clone()], ..options.clone() };
            let style = Style::ByLane;
            let again = self.judge_through(style, code, &[function], executor, &options, compiler);
            let mismatch = divergence.mismatch;
            for again in again {
                judgement.verdict = match again.verdict {
                    // At least one of the two adapters has a part in what was seen.
                    Verdict::Diverges(other) if other.mismatch != mismatch => {
                        unsupported("a signature whose adapters disagree".into()).verdict
                    }
                    verdict => verdict,
                };
                judgement.executions += again.executions;
            }
        }
        judgements
    }

    fn judge_through(
        &mut self,
        style: Style,
        code: &Compiled,
        functions: &[GlobalId],
        executor: &Executor,
        options: &Options,
        compiler: &mut dyn Compiler,
    ) -> Vec<Judgement> {
        let loaded = Object::parse(code.object).and_then(|object| {
            let sandbox = self.sandbox(object.architecture, executor, compiler)?;
            Ok((Program::load(sandbox, code, &object, functions, style, compiler)?, sandbox))
        });
        let (program, sandbox) = match loaded {
            Ok(loaded) => loaded,
            Err(what) => return functions.iter().map(|_| unsupported(what.clone())).collect(),
        };
        let loaded = Loaded { sandbox, program: &program, fatal: None };
        let mut judge = Judge::for_machine_code(code.module, loaded, options);
        let judge_one = |&function: &GlobalId| match &program.entries[&function] {
            Ok(entry) => match (judge.compare(function, function), entry.doubt) {
                (Judgement { verdict: Verdict::Diverges(_), .. }, Some(why)) => {
                    unsupported(why.into())
                }
                (judgement, _) => judgement,
            },
            Err(what) => unsupported(what.clone()),
        };
        functions.iter().map(judge_one).collect()
    }

    fn sandbox(
        &mut self,
        architecture: Architecture,
        executor: &Executor,
        compiler: &mut dyn Compiler,
    ) -> Result<&mut Sandbox, Name> {
        let key = (architecture, executor.clone());
        let sandbox = match self.sandboxes.remove(&key).filter(Sandbox::has_room) {
            Some(sandbox) => sandbox,
            None => Sandbox::new(architecture, executor.clone(), compiler)?,
        };
        Ok(self.sandboxes.entry(key).or_insert(sandbox))
    }
}

fn unsupported(what: Name) -> Judgement {
    Judgement { verdict: Verdict::Inconclusive(Reason::Unsupported(what)), executions: 0 }
}

#[cfg(all(test, target_os = "linux"))]
mod tests;
