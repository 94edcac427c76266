//! Running a stored example again, on any optimizer.

use misfold_driver::{Flags, Optimizer, Spec};
use misfold_oracle::{Effort, Options};

use crate::finding::{Release, Retest};
use crate::{Error, Example, Failure, Finding, Outcome, Status, Store, confirm, trial};

/// What became of a finding on one optimizer.
#[derive(Clone, Debug, PartialEq)]
pub enum Replayed {
    Judged(Status),
    /// Why it could not be judged. Its status stays as it was.
    Skipped(String),
}

/// What an optimizer makes of an example.
pub(crate) enum Rerun {
    Fails,
    Passes,
    Unjudged(String),
}

impl Store {
    /// Replays a finding, and marks it as still failing, fixed or come back.
    pub fn replay(&self, finding: &Finding, spec: &Spec) -> Result<Replayed, Error> {
        let fails = match rerun(spec, finding.example(), Effort::Thorough)? {
            Rerun::Unjudged(why) => return Ok(Replayed::Skipped(why)),
            Rerun::Fails => true,
            Rerun::Passes => false,
        };
        let status = match (fails, finding.status()) {
            (false, _) => Status::Fixed,
            (true, Status::Fixed) => Status::ComeBack,
            (true, Status::Failing | Status::ComeBack) => Status::Failing,
        };
        self.set_status(&finding.id, Retest { status, optimizer: spec.name().to_owned() })?;
        Ok(Replayed::Judged(status))
    }
}

/// Which of these LLVMs have the bug. One that cannot run or judge the example is left out.
pub(crate) fn try_releases(releases: &[Spec], example: &Example) -> Vec<Release> {
    let try_one = |spec: &Spec| {
        let fails = match rerun(spec, example, Effort::Reduce).ok()? {
            Rerun::Fails => true,
            Rerun::Passes => false,
            Rerun::Unjudged(_) => return None,
        };
        Some(Release { name: spec.name().to_owned(), fails })
    };
    releases.iter().filter_map(try_one).collect()
}

pub(crate) fn rerun(spec: &Spec, example: &Example, effort: Effort) -> Result<Rerun, Error> {
    let attempt = || {
        let (mut optimizer, case) = transplant(spec, example)?;
        let mut options = Options::new(spec.dialect(), effort);
        options.first_inputs.extend(case.input());
        let mut verdict = Rerun::Unjudged("the test has no function".to_owned());
        let mut doubt = None;
        for (_, outcome) in trial(&mut optimizer, &case.source, &case.pipeline, &options)?.functions
        {
            match outcome {
                Outcome::Fails(failure) if is_relapse(&failure, &case) => {
                    if confirm(optimizer.spec(), *failure)?.is_some() {
                        return Ok(Rerun::Fails);
                    }
                    doubt = Some("it failed only once in two tries".to_owned());
                }
                Outcome::Inconclusive(why) => doubt = Some(why),
                _ => verdict = Rerun::Passes,
            }
        }
        Ok(doubt.map_or(verdict, Rerun::Unjudged))
    };
    attempt().or_else(|error: Error| match error.is_refusal() {
        true => Ok(Rerun::Unjudged(error.to_string())),
        false => Err(error),
    })
}

/// An accepted departure is no sign of a bug, unless it is what was stored.
fn is_relapse(failure: &Failure, stored: &Failure) -> bool {
    failure.departure().is_none() || failure.departure() == stored.departure()
}

/// Sets an optimizer up as the example's own was, but for the flags that it has been given itself.
pub(crate) fn transplant(spec: &Spec, example: &Example) -> Result<(Optimizer, Failure), Error> {
    let (given, stored) = (spec.flags.clone(), example.flags.clone());
    let extra = given.llvm_args.iter().filter(|arg| !example.flags.llvm_args.contains(arg));
    let flags = Flags {
        llvm_args: stored.llvm_args.into_iter().chain(extra.cloned()).collect(),
        triple: given.triple.or(stored.triple),
        cpu: given.cpu.or(stored.cpu),
    };
    let mut optimizer = spec.with_flags(flags).start();
    let mut case = Failure::from_example(example)?;
    case.source.weaken_to(spec.dialect());
    optimizer.retarget(&mut case.source)?;
    // Releases differ in the parameters that their passes take.
    if optimizer.validate(&case.pipeline).is_err() {
        case.pipeline = spec.pipeline(&case.pipeline)?.without_parameters().to_string();
    }
    Ok((optimizer, case))
}
