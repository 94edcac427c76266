//! Shrinking one module.

use std::convert::Infallible;

use misfold_driver::CUSTOM_PASS;
use misfold_ir::{Dialect, Module};
use misfold_reducer::{Options, Predicate};
use misfold_triage::Minimizer;

use super::optimizer::spec_of;
use super::{Error, Failure, Optimizer, read, read_source};

/// Shrinks a module for as long as the optimizer fails on it in the same way.
///
/// Gives `None` if [`check`](crate::check) would not say [`Fails`](crate::Verdict::Fails).
pub fn minimize(optimizer: impl Optimizer, source: &str) -> Result<Option<Failure>, Error> {
    let (spec, module) = (spec_of(optimizer)?, read_source(source, "source")?);
    let inputs = misfold_triage::recorded_inputs(source);
    let found = misfold_harness::first_failure(&mut spec.start(), &module, CUSTOM_PASS, inputs);
    let bug = found.map_err(Error::of_trial)?.filter(|failure| failure.departure().is_none());
    let Some(bug) = bug else { return Ok(None) };
    let reduced = Minimizer::SERIAL.minimize(&spec, &bug, |_| {}).map_err(Error::of_trial)?;
    reduced.map(|failure| Failure::new(&failure, &spec)).transpose()
}

/// Shrinks a module for as long as a predicate holds of its text.
///
/// Every candidate is valid IR, in misfold's spelling of the release that `ir` is written for, and
/// so has no comments.
///
/// ```
/// let case = misfold::Generator::default().focus("licm").case(1);
/// let small = misfold::reduce(&case, |ir| ir.contains(" = phi "))?;
/// assert!(small.contains(" = phi ") && small.len() < case.len() / 2);
/// # Ok::<(), misfold::Error>(())
/// ```
pub fn reduce(ir: &str, is_interesting: impl FnMut(&str) -> bool + Send) -> Result<String, Error> {
    let module = read(ir, "module")?;
    let mut predicate = OfText { is_interesting, dialect: module.dialect };
    let Ok(first) = predicate.test(&module);
    let mut best = first.ok_or(Error::NotInteresting)?;
    let options = Options { spelling_matters: true, ..Options::default() };
    let Ok(_) = misfold_reducer::reduce(module, &mut [predicate], &options, |_, text, _| {
        best = text;
    });
    Ok(best)
}

struct OfText<F> {
    is_interesting: F,
    dialect: Dialect,
}

impl<F: FnMut(&str) -> bool + Send> Predicate for OfText<F> {
    type Evidence = String;
    type Error = Infallible;

    fn test(&mut self, candidate: &Module) -> Result<Option<String>, Infallible> {
        let text = misfold_ir::print(candidate, self.dialect).ok();
        Ok(text.filter(|text| (self.is_interesting)(text)))
    }
}
