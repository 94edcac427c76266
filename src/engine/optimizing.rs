//! The targets that run an optimizer on the engine's own thread, and have the oracle judge it.

use misfold_driver::{self as driver, Optimizer, Spec};
use misfold_harness::{Error, Failure, Kind, Outcome};
use misfold_oracle::{Effort, Options};
use misfold_triage::Known;

use super::Run;
use super::cases::{Case, Cases};

pub(super) struct Optimizing {
    cases: Cases,
    known: Known,
    unguarded: Optimizer,
    /// A process cannot pass over its own death. So if a finding of that kind is muted, each case
    /// is first tried on this optimizer, which survives it.
    guarded: Option<Optimizer>,
}

impl Optimizing {
    pub fn new(spec: Spec, cases: Cases, known: Known) -> anyhow::Result<Optimizing> {
        let may_die =
            known.mutes_any(Kind::Hang) || known.mutes_any(Kind::Crash) && !spec.is_builtin();
        let guarded = may_die.then(|| spec.start());
        Ok(Optimizing { cases, known, unguarded: spec.start_unguarded()?, guarded })
    }

    pub fn heading(&self) -> String {
        let passes = self.cases.only_pipeline().unwrap_or("the passes that each input chooses");
        let (optimizer, muted) = (self.unguarded.spec().name(), self.known.muted());
        format!("Fuzzing {optimizer}, on {passes}. Muted findings to pass over: {muted}")
    }

    /// A test that `misfold check` can run.
    pub fn show(&self, bytes: &[u8]) -> String {
        let Case { pipeline, source } = self.cases.case(bytes);
        format!("{}\n\n{source}", misfold_triage::run_line(&pipeline, &Default::default()))
    }

    pub fn run(&mut self, bytes: &[u8]) -> Run {
        match self.judge(&self.cases.case(bytes)) {
            Ok(run) => run,
            // An LLVM that is newer than misfold may no longer read all that is generated.
            Err(error) if error.is_refusal() => Run::PassedOver,
            Err(error) => panic!("{error}"),
        }
    }

    fn judge(&mut self, case: &Case) -> Result<Run, Error> {
        let spec = self.unguarded.spec().clone();
        let is_deadly = self.is_deadly(case)?;
        let optimizer = self.guarded.as_mut().filter(|_| is_deadly).unwrap_or(&mut self.unguarded);
        let options = Options::new(spec.dialect(), Effort::Campaign);
        let trial = misfold_harness::trial(optimizer, &case.source, &case.pipeline, &options)?;
        let mut run = Run::Fine;
        for (_, outcome) in trial.functions {
            if let Outcome::Fails(failure) = outcome {
                match self.known.sift(&spec, *failure)? {
                    Some(bug) => return Ok(Run::Failed(self.report(&bug))),
                    None => run = Run::PassedOver,
                }
            }
        }
        Ok(run)
    }

    fn is_deadly(&mut self, case: &Case) -> Result<bool, Error> {
        let Some(guarded) = &mut self.guarded else { return Ok(false) };
        let outcome = guarded.optimize(&case.source.to_string(), &case.pipeline)?;
        Ok(matches!(outcome, driver::Outcome::Crash { .. } | driver::Outcome::Hang))
    }

    /// The facts come last, where a terminal still shows them.
    fn report(&self, bug: &Failure) -> String {
        let Failure { source, pipeline, symptom, output } = bug;
        let (name, target) = (self.unguarded.spec().name(), &self.cases.target);
        let output = output.as_ref().map(|output| format!("; Optimized:\n{output}\n"));
        format!(
            "; Source:\n{source}\n{}\
             misfold: {} in {pipeline}, with {name}\n{symptom}\n\
             To reduce it and keep it as a finding, run this in the same environment:\n  \
             misfold triage import --target {target} PATH-OF-THE-INPUT",
            output.unwrap_or_default(),
            bug.kind(),
        )
    }
}
