//! Finding the pass at fault.
//!
//! The passes are run one at a time, each on the output of the one before, and the first to fail
//! alone is to blame. A bug that needs what an earlier pass left in an analysis shows in no single
//! pass: then as many passes as possible are dropped, and the last of the rest is named.

use misfold_harness::{Codegen, Error, Failure, Kind, Output, Reproducer, Symptom, unless_refused};

/// The same failure with the shortest pipeline that was found to give it.
pub(crate) fn shorten(reproducer: &mut Reproducer, failure: Failure) -> Result<Failure, Error> {
    reproducer.aim_at(&failure);
    if Codegen::of(&failure.pipeline).is_some() {
        return simplify_codegen(reproducer, failure);
    }
    let passes = reproducer.optimizer.expand(&failure.pipeline)?;
    let shorter = match passes.len() {
        0 | 1 => failure,
        _ => match step_through(reproducer, &failure, &passes)? {
            Some(blamed) if reproducer.counts(&blamed)? => blamed,
            _ => drop_passes(reproducer, failure, passes)?,
        },
    };
    drop_parameters(reproducer, shorter)
}

/// The failure of the first pass that goes wrong alone, on the IR just before it.
fn step_through(
    reproducer: &mut Reproducer,
    failure: &Failure,
    passes: &[String],
) -> Result<Option<Failure>, Error> {
    // Later passes turn invalid IR into other invalid IR, so there only the kind has to match.
    let is_cause = |symptom: &Symptom| match failure.kind() {
        Kind::InvalidIr => symptom.kind() == Kind::InvalidIr,
        _ => symptom.is_same(&failure.symptom),
    };
    let mut module = failure.source.clone();
    let mut departure = None;
    for pass in passes {
        reproducer.pipeline.clone_from(pass);
        let mut harness = reproducer.harness();
        let Some(output) = unless_refused(harness.optimize(&module))? else { return Ok(None) };
        match harness.find_in(&output, &module, failure.function_in(&module), |_| true)? {
            Some(found) if is_cause(&found.symptom) => return Ok(Some(found)),
            Some(found) if found.departure().is_some() => departure = departure.or(Some(found)),
            _ => {}
        }
        let Output::Optimized(target) = output else { return Ok(None) };
        if target.module.first_unread().is_some() {
            return Ok(None);
        }
        module = target.module;
    }
    // If one step was an accepted departure and every other was right, the whole is that departure,
    // although later passes have hidden its marks.
    Ok(departure.filter(|_| failure.kind() == Kind::Miscompile))
}

/// Delta debugging over the list of passes.
fn drop_passes(
    reproducer: &mut Reproducer,
    mut best: Failure,
    mut passes: Vec<String>,
) -> Result<Failure, Error> {
    let mut chunk = passes.len();
    while chunk > 1 {
        chunk = chunk.div_ceil(2);
        let mut start = 0;
        while start < passes.len() && passes.len() > chunk {
            let fewer = [&passes[..start], passes.get(start + chunk..).unwrap_or(&[])].concat();
            reproducer.pipeline = fewer.join(",");
            match reproducer.reproduce(&best.source)? {
                Some(failure) => (best, passes) = (failure, fewer),
                None => start += chunk,
            }
        }
    }
    Ok(best)
}

/// `simplifycfg` for `simplifycfg<…>`, if that fails too.
fn drop_parameters(reproducer: &mut Reproducer, failure: Failure) -> Result<Failure, Error> {
    let spec = reproducer.optimizer.spec();
    let pipeline = spec.pipeline(&failure.pipeline)?;
    let bare = spec.pipeline(&pipeline.without_parameters().to_string()).map(|p| p.to_string());
    let Some(bare) = bare.ok().filter(|bare| *bare != pipeline.to_string()) else {
        return Ok(failure);
    };
    reproducer.aim_at(&failure);
    reproducer.pipeline = bare;
    Ok(reproducer.reproduce(&failure.source)?.unwrap_or(failure))
}

/// Leaves out each option of a code generator that the failure does not need.
fn simplify_codegen(reproducer: &mut Reproducer, mut best: Failure) -> Result<Failure, Error> {
    let mut needed = 0;
    let plainer = |failure: &Failure| Codegen::of(&failure.pipeline).map(|it| it.simplifications());
    while let Some(step) = plainer(&best).unwrap_or_default().get(needed) {
        reproducer.pipeline = step.to_string();
        match reproducer.reproduce(&best.source)? {
            Some(failure) => best = failure,
            None => needed += 1,
        }
    }
    Ok(best)
}
