//! The care that the command line and the library both take before they call something a bug.

use misfold_driver::Optimizer;
use misfold_ir::{GlobalId, Module};
use misfold_oracle::{Divergence, Options, Scope, Verdict, entry_points};
use misfold_triage::{Error, Kind, Outcome, Trial};

/// A trial in which every crash, hang and invalid output has come a second time.
pub fn confirmed_trial(
    optimizer: &mut Optimizer,
    source: &Module,
    pipeline: &str,
    options: &Options,
) -> Result<Trial, Error> {
    let mut trial = misfold_triage::trial(optimizer, source, pipeline, options)?;
    // A miscompile is there to see in the output, but load alone can look like a hang.
    for (_, outcome) in &mut trial.functions {
        if let Outcome::Fails(failure) = outcome
            && failure.kind() != Kind::Miscompile
        {
            *outcome = match misfold_triage::confirm(optimizer.spec(), (**failure).clone())? {
                Some(confirmed) => Outcome::Fails(Box::new(confirmed)),
                None => Outcome::Inconclusive("the optimizer failed once, and not again".into()),
            };
        }
    }
    Ok(trial)
}

/// A module of internal functions alone can only have been through a function pass.
pub fn visible_functions(module: &Module) -> Vec<GlobalId> {
    let visible = entry_points(module, Scope::Visible);
    if visible.is_empty() { entry_points(module, Scope::EveryFunction) } else { visible }
}

/// The outcome for IR that was optimized elsewhere, or else the divergence that is a miscompile.
pub fn outcome_without_optimizer(verdict: Verdict) -> Result<Outcome, Box<Divergence>> {
    Ok(match verdict {
        Verdict::Unchanged => Outcome::Unchanged,
        Verdict::Agrees { inputs, exhaustive } => Outcome::Agrees { inputs, exhaustive },
        Verdict::Inconclusive(reason) => Outcome::Inconclusive(reason.to_string()),
        Verdict::Diverges(divergence) if divergence.unmodelled.is_empty() => {
            return Err(divergence);
        }
        // There is no optimizer to try again without them.
        Verdict::Diverges(divergence) => Outcome::Inconclusive(format!(
            "it differs, but {} may make the source undefined",
            divergence.unmodelled.join(" or ")
        )),
    })
}
