//! Lends the driver's search for the code at fault a judge of what the optimizer gives.

use misfold_driver::{Spec, Suspects};
use misfold_ir::Module;
use misfold_oracle::{Judge, Verdict};

use crate::{Error, Failure, Output, Reproducer};

/// The functions of the optimizer that are likeliest to have caused a reduced failure.
pub fn suspects(spec: &Spec, failure: &Failure) -> Result<Suspects, Error> {
    let mut reproducer = Reproducer::new(spec, failure);
    let options = reproducer.harness().judge_options();
    let mut is_right = |source: &Module, output: &str| {
        let Output::Optimized(target) = Output::read(spec, output.into()) else { return None };
        let Some(function) = failure.function_in(source) else { return Some(true) };
        let name = source[function].name();
        if target.unread_from(name).is_some() || target.unverified_from(name).is_some() {
            return None;
        }
        match Judge::new(source, &target.module, &options).entry(function).verdict {
            Verdict::Unchanged | Verdict::Agrees { .. } => Some(true),
            Verdict::Diverges(_) => Some(false),
            Verdict::Inconclusive(_) => None,
        }
    };
    Ok(reproducer.optimizer.suspects(&failure.source, &failure.pipeline, &mut is_right)?)
}
