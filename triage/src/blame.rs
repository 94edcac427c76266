//! Finding the pass at fault.
//!
//! The passes are run one at a time, each on the output of the one before, and the first to fail
//! alone is to blame. A bug that needs what an earlier pass left in an analysis shows in no single
//! pass: then as many passes as possible are dropped, and the last of the rest is named.

use misfold_reducer::Predicate;

use crate::error::unless_refused;
use crate::minimize::{SameFailure, is_same};
use crate::trial::Reply;
use crate::{Error, Failure, Kind, Symptom};

/// The same failure with the shortest pipeline that was found to give it.
pub(crate) fn shorten(same: &mut SameFailure, failure: Failure) -> Result<Failure, Error> {
    same.aim_at(&failure);
    let passes = same.optimizer.expand(&failure.pipeline)?;
    let shorter = match passes.len() {
        0 | 1 => failure,
        _ => match step_through(same, &failure, &passes)? {
            Some(blamed) => blamed,
            None => drop_passes(same, failure, passes)?,
        },
    };
    drop_parameters(same, shorter)
}

/// The failure of the first pass that goes wrong alone, on the IR just before it.
fn step_through(
    same: &mut SameFailure,
    failure: &Failure,
    passes: &[String],
) -> Result<Option<Failure>, Error> {
    // Later passes turn invalid IR into other invalid IR, so there only the kind has to match.
    let is_cause = |symptom: &Symptom| match failure.kind() {
        Kind::InvalidIr => symptom.kind() == Kind::InvalidIr,
        _ => is_same(symptom, &failure.symptom),
    };
    let mut module = failure.source.clone();
    let mut departure = None;
    for pass in passes {
        same.pipeline.clone_from(pass);
        let mut bench = same.bench();
        let Some(reply) = unless_refused(bench.optimize(&module))? else { return Ok(None) };
        match bench.find_in(&reply, &module, failure.function_in(&module), |_| true)? {
            Some(found) if is_cause(&found.symptom) => return Ok(Some(found)),
            Some(found) if found.departure().is_some() => departure = departure.or(Some(found)),
            _ => {}
        }
        let Reply::Optimized(target) = reply else { return Ok(None) };
        module = target.module;
    }
    // If one step was an accepted departure and every other was right, the whole is that departure,
    // although later passes have hidden its marks.
    Ok(departure.filter(|_| failure.kind() == Kind::Miscompile))
}

/// Delta debugging over the list of passes.
fn drop_passes(
    same: &mut SameFailure,
    mut best: Failure,
    mut passes: Vec<String>,
) -> Result<Failure, Error> {
    let mut chunk = passes.len();
    while chunk > 1 {
        chunk = chunk.div_ceil(2);
        let mut start = 0;
        while start < passes.len() && passes.len() > chunk {
            let fewer = [&passes[..start], passes.get(start + chunk..).unwrap_or(&[])].concat();
            same.pipeline = fewer.join(",");
            match same.test(&best.source)? {
                Some(failure) => (best, passes) = (failure, fewer),
                None => start += chunk,
            }
        }
    }
    Ok(best)
}

/// `simplifycfg` for `simplifycfg<…>`, if that fails too.
fn drop_parameters(same: &mut SameFailure, failure: Failure) -> Result<Failure, Error> {
    let spec = same.optimizer.spec();
    let pipeline = spec.pipeline(&failure.pipeline)?;
    let bare = spec.pipeline(&pipeline.without_parameters().to_string()).map(|p| p.to_string());
    let Some(bare) = bare.ok().filter(|bare| *bare != pipeline.to_string()) else {
        return Ok(failure);
    };
    same.aim_at(&failure);
    same.pipeline = bare;
    Ok(same.test(&failure.source)?.unwrap_or(failure))
}
