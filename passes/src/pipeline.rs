//! The passes by name, and pipelines of them as `opt -passes=` spells them.

use std::str::FromStr;

use misfold_ir::{Module, VerifyError};

use crate::analysis::support;
use crate::transform::{
    dce, gvn, instcombine, instsimplify, lcssa, licm, loop_simplify, newgvn, simplifycfg,
};
use crate::unit::Unit;
use crate::{Options, memory_ssa, predicate_info};

#[derive(Clone, Copy, Debug)]
enum Action {
    Transform(fn(&mut Unit)),
    Print(fn(&mut Unit) -> String),
    VerifyMemorySsa,
    VerifyModule,
}

#[derive(Clone, Copy, Debug)]
struct Pass {
    /// As it runs alone.
    spelling: &'static str,
    action: Action,
}

const PASSES: &[Pass] = &[
    Pass { spelling: "dce", action: Action::Transform(dce::run) },
    Pass { spelling: "gvn", action: Action::Transform(gvn::run) },
    Pass { spelling: "instcombine", action: Action::Transform(instcombine::run) },
    Pass { spelling: "instsimplify", action: Action::Transform(instsimplify::run) },
    Pass { spelling: "lcssa", action: Action::Transform(lcssa::run) },
    Pass { spelling: "loop-mssa(licm)", action: Action::Transform(licm::run) },
    Pass { spelling: "loop-simplify", action: Action::Transform(loop_simplify::run) },
    Pass { spelling: "newgvn", action: Action::Transform(newgvn::run) },
    Pass { spelling: "simplifycfg", action: Action::Transform(simplifycfg::run) },
    Pass { spelling: "print-predicateinfo", action: Action::Print(predicate_info::print) },
    Pass { spelling: "print<memoryssa>", action: Action::Print(memory_ssa::print) },
    Pass { spelling: "verify<memoryssa>", action: Action::VerifyMemorySsa },
    Pass { spelling: "verify", action: Action::VerifyModule },
];

/// What `default<O2>` stands for.
const DEFAULT: &str =
    "simplifycfg,instcombine,loop-mssa(licm),gvn,newgvn,instsimplify,dce,simplifycfg";

/// The pipelines that a campaign takes turns over, unless it is told otherwise.
pub const CAMPAIGN: &[&str] = &[
    "gvn",
    "newgvn",
    "loop-mssa(licm)",
    "instsimplify",
    "instcombine",
    "simplifycfg",
    "loop-simplify",
    "lcssa",
    "dce",
    "default<O2>",
];

/// The other passes, each with the reason why a campaign leaves it out.
pub const LEFT_OUT: &[(&str, &str)] = &[
    ("print-predicateinfo", "it only prints"),
    ("print<memoryssa>", "it only prints"),
    ("verify<memoryssa>", "it runs after every pass anyway"),
    ("verify", "all output is verified anyway"),
];

#[derive(Clone, Debug)]
pub struct Pipeline(Vec<Pass>);

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum PipelineError {
    #[error("the built-in optimizer has no pass `{0}`; it has {known}", known = known_passes())]
    UnknownPass(String),
    #[error("`{0}` is not a loop pass")]
    NotALoopPass(String),
    #[error("the parentheses of `{0}` do not match")]
    Unbalanced(String),
    #[error("a pass name is missing from the pipeline")]
    Empty,
}

fn known_passes() -> String {
    let spellings = PASSES.iter().map(|pass| pass.spelling);
    spellings.chain(["default<O2>"]).collect::<Vec<_>>().join(", ")
}

/// A verifier in the pipeline objected.
#[derive(Debug, thiserror::Error)]
pub enum VerifyFailure {
    #[error("verify<memoryssa> failed in @{function}: {defect}")]
    MemorySsa { function: String, defect: memory_ssa::Defect },
    #[error("verify failed: {0}")]
    Module(VerifyError),
}

impl FromStr for Pipeline {
    type Err = PipelineError;

    /// Every pass works on one function at a time, so nesting changes nothing and is only checked.
    fn from_str(text: &str) -> Result<Pipeline, PipelineError> {
        let mut passes = Vec::new();
        let mut adaptors = Vec::new();
        for item in text.split(',') {
            let (opened, rest) =
                item.rsplit_once('(').map_or((None, item), |(opened, rest)| (Some(opened), rest));
            adaptors.extend(opened.into_iter().flat_map(|opened| opened.split('(')).map(str::trim));
            let name = rest.trim().trim_end_matches(')');
            check_nesting(name, &adaptors)?;
            passes.extend(passes_named(name)?);
            let still_open = adaptors.len().checked_sub(rest.trim().len() - name.len());
            adaptors.truncate(still_open.ok_or_else(|| PipelineError::Unbalanced(text.into()))?);
        }
        if !adaptors.is_empty() {
            return Err(PipelineError::Unbalanced(text.into()));
        }
        Ok(Pipeline(passes))
    }
}

fn check_nesting(name: &str, adaptors: &[&str]) -> Result<(), PipelineError> {
    adaptors.iter().try_for_each(|&adaptor| match adaptor {
        "module" | "function" => Ok(()),
        "loop" | "loop-mssa" if name == "licm" => Ok(()),
        "loop" | "loop-mssa" => Err(PipelineError::NotALoopPass(name.into())),
        _ => Err(PipelineError::UnknownPass(adaptor.into())),
    })
}

fn passes_named(name: &str) -> Result<Vec<Pass>, PipelineError> {
    let spelling = match name {
        "" => return Err(PipelineError::Empty),
        "default<O2>" => return Ok(DEFAULT.parse::<Pipeline>()?.0),
        "licm" => "loop-mssa(licm)",
        "instcombine<no-verify-fixpoint>" => "instcombine",
        other => other,
    };
    let pass = PASSES.iter().find(|pass| pass.spelling == spelling);
    Ok(vec![*pass.ok_or_else(|| PipelineError::UnknownPass(name.into()))?])
}

impl Pipeline {
    /// The single passes in order, each spelt so that it runs alone.
    pub fn passes(&self) -> Vec<String> {
        self.0.iter().map(|pass| pass.spelling.into()).collect()
    }

    /// Optimizes a valid module, and gives what the printing passes wrote.
    ///
    /// # Panics
    /// If a fault that panics is switched on. The module is then of no further use.
    pub fn run(&self, module: &mut Module, options: &Options) -> Result<String, VerifyFailure> {
        let on_functions = |pass: &Pass| !matches!(pass.action, Action::VerifyModule);
        let functions: Vec<_> = module.definitions().map(|(id, _)| id).collect();
        let mut printed = String::new();
        for stage in self.0.chunk_by(|first, second| on_functions(first) && on_functions(second)) {
            if !on_functions(&stage[0]) {
                misfold_ir::verify(module).map_err(VerifyFailure::Module)?;
                continue;
            }
            let changeable = support::changeable_functions(module);
            for &function in &functions {
                let unit = Unit::new(module, function, options);
                printed += &run_on_function(stage, unit, changeable.contains(&function))?;
            }
        }
        Ok(printed)
    }
}

fn run_on_function(
    passes: &[Pass],
    mut unit: Unit,
    may_change: bool,
) -> Result<String, VerifyFailure> {
    let mut printed = String::new();
    for pass in passes {
        match pass.action {
            Action::Transform(transform) if may_change => {
                // Unreachable code may use its own result, which no pass should have to expect.
                unit.remove_unreachable_blocks();
                transform(&mut unit);
            }
            Action::Print(print) => printed += &print(&mut unit),
            _ => {}
        }
        if unit.options.verify_memoryssa || matches!(pass.action, Action::VerifyMemorySsa) {
            let function = || unit.global().name().to_string();
            memory_ssa::verify(&unit)
                .map_err(|defect| VerifyFailure::MemorySsa { function: function(), defect })?;
        }
    }
    Ok(printed)
}
