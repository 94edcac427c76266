//! `misfold check`: optimizes the user's files, and judges every function in them.

use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use misfold_driver::{Run, RunLine, Spec, catch_panic};
use misfold_harness::{Outcome, Symptom, Trial, confirmed_trial};
use misfold_ir::Module;
use misfold_oracle::{Effort, Options};
use misfold_triage::Tally;
use serde::Serialize;

use super::args::validated;
use super::output::{counted, describe_tally};
use super::{Exit, OptimizerArgs, describe, ll_files, note, outln, print_json};
use crate::test_file::{Optimizers, TestFile};

#[derive(clap::Args)]
pub struct Args {
    /// .ll files, or folders of them
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<PathBuf>,
    /// The pipeline, as `opt -passes=` spells it [default: those of each file's RUN lines]
    #[arg(long, value_name = "PIPELINE")]
    passes: Vec<String>,
    #[command(flatten)]
    solver: super::solver::SolverArgs,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    optimizer: OptimizerArgs,
}

/// What `--json` prints.
#[derive(Default, Serialize)]
struct Report {
    optimizer: String,
    functions: Vec<Function>,
    skipped: Vec<Skipped>,
    errors: Vec<String>,
    bugs: u64,
    departures: u64,
}

#[derive(Serialize)]
struct Function {
    file: String,
    pipeline: String,
    function: String,
    #[serde(flatten)]
    verdict: Verdict,
}

#[derive(Serialize)]
#[serde(tag = "verdict", rename_all = "kebab-case")]
pub(super) enum Verdict {
    Unchanged,
    Agrees { inputs: u64, exhaustive: bool },
    Inconclusive { reason: String },
    Fails { known: bool, failure: Symptom },
}

#[derive(Serialize)]
struct Skipped {
    file: String,
    /// `None` if the whole file is skipped.
    line: Option<usize>,
    reason: String,
}

struct Checker {
    spec: Spec,
    solver: Option<misfold_oracle::Solver>,
    optimizers: Optimizers,
    /// The runs of `--passes`.
    runs: Vec<Run>,
    is_quiet: bool,
    has_seen_a_run: bool,
    tally: Tally,
    report: Report,
}

pub fn run(args: Args) -> anyhow::Result<Exit> {
    let (files, spec) = (ll_files(&args.paths)?, args.optimizer.spec()?);
    let mut optimizers = Optimizers::new(&spec);
    let runs = validated(&args.passes, &mut optimizers)?;
    if runs.is_empty() {
        optimizers.require_working()?;
    }
    let report = Report { optimizer: spec.name().into(), ..Report::default() };
    let (is_quiet, has_seen_a_run, tally) = (args.json, !runs.is_empty(), Tally::default());
    let solver = args.solver.solver();
    let mut checker =
        Checker { spec, solver, optimizers, runs, is_quiet, has_seen_a_run, tally, report };
    checker.say(format!("Checking with {}", checker.spec.name()))?;
    for path in &files {
        // One bad file does not keep the others from being checked.
        if let Err(error) = checker.check_file(path) {
            checker.report.errors.push(describe(&error));
        }
    }
    checker.finish()
}

impl Checker {
    fn check_file(&mut self, path: &Path) -> anyhow::Result<()> {
        let file = TestFile::read(path)?;
        let mut runs = self.runs.clone();
        let lines =
            if runs.is_empty() { file.run_lines(&mut self.optimizers)? } else { Vec::new() };
        let has_run_lines = !lines.is_empty();
        self.has_seen_a_run |= has_run_lines;
        for RunLine { line, run } in lines {
            match run {
                Ok(run) => runs.push(run),
                Err(reason) => self.skip(&file, Some(line), reason)?,
            }
        }
        // A test for another tool need not be valid IR.
        if runs.is_empty() && has_run_lines {
            return Ok(());
        }
        let (module, weakened) = file.module(self.spec.dialect())?;
        weakened.inspect(|what| note!("note: {what}"));
        if runs.is_empty() {
            return self.skip(&file, None, "it has no RUN line".into());
        }
        let mut options = Options::new(self.spec.dialect(), Effort::Thorough);
        (options.first_inputs, options.solver) = (file.recorded_inputs(), self.solver);
        for run in &runs {
            let trial = self.try_run(module.clone(), run, &options).context(file.label.clone())?;
            self.record(&file, run, trial)?;
        }
        Ok(())
    }

    fn try_run(&mut self, module: Module, run: &Run, options: &Options) -> anyhow::Result<Trial> {
        let source = self.optimizers.prepare(module, run)?;
        let optimizer = self.optimizers.with_flags(&run.flags);
        let trial = catch_panic(|| confirmed_trial(optimizer, &source, &run.pipeline, options));
        Ok(trial.context("an internal error in misfold")??)
    }

    fn record(&mut self, file: &TestFile, run: &Run, trial: Trial) -> anyhow::Result<()> {
        self.tally.add(&trial);
        let flags = run.flags.to_args().iter().map(|flag| format!(" {flag}")).collect::<String>();
        self.say(format!("\n{}: {}{flags}", file.label, run.pipeline))?;
        let mut unchanged = 0;
        for (name, outcome) in trial.functions {
            match explain(&outcome) {
                Some(text) => self.say(format!("  @{name}: {text}"))?,
                None => unchanged += 1,
            }
            let verdict = Verdict::from(outcome);
            if let Verdict::Fails { known, .. } = verdict {
                *if known { &mut self.report.departures } else { &mut self.report.bugs } += 1;
            }
            let (file, pipeline, function) =
                (file.label.clone(), run.pipeline.clone(), name.into());
            self.report.functions.push(Function { file, pipeline, function, verdict });
        }
        if unchanged > 0 {
            self.say(format!("  {} unchanged", counted(unchanged, "function")))?;
        }
        Ok(())
    }

    fn skip(&mut self, file: &TestFile, line: Option<usize>, reason: String) -> anyhow::Result<()> {
        let what =
            line.map_or(": skipped".into(), |line| format!(":{line}: skipped this RUN line"));
        self.say(format!("{}{what}: {reason}", file.label))?;
        self.report.skipped.push(Skipped { file: file.label.clone(), line, reason });
        Ok(())
    }

    fn say(&self, text: String) -> anyhow::Result<()> {
        if self.is_quiet { Ok(()) } else { outln!("{text}") }
    }

    fn finish(self) -> anyhow::Result<Exit> {
        let (report, tally) = (&self.report, &self.tally);
        let is_informative = tally.generated > tally.inconclusive.values().sum();
        let exit = match report.bugs {
            0 if is_informative => Exit::Done,
            0 => Exit::Inconclusive,
            _ => Exit::Bug,
        };
        if self.is_quiet {
            print_json(report)?;
        } else if tally.generated > 0 || report.errors.is_empty() && self.has_seen_a_run {
            outln!("\n{}\n{}", describe_tally(tally, "checked"), conclusion(report, exit))?;
        }
        if let Some((last, others)) = report.errors.split_last() {
            others.iter().for_each(|error| note!("error: {error}"));
            anyhow::bail!("{last}");
        }
        ensure!(self.has_seen_a_run, "there is no RUN line to take a pipeline from; give --passes");
        Ok(exit)
    }
}

fn conclusion(report: &Report, exit: Exit) -> String {
    let verdict = match exit {
        Exit::Done => "No bug seen.".into(),
        Exit::Bug => format!("{} found.", counted(report.bugs, "bug")),
        Exit::Inconclusive => "Nothing could be judged.".into(),
    };
    match report.departures {
        0 => verdict,
        count => format!("{verdict} {} from LangRef.", counted(count, "accepted departure")),
    }
}

/// What there is to say of a function, unless it is unchanged.
pub(super) fn explain(outcome: &Outcome) -> Option<String> {
    Some(match outcome {
        Outcome::Unchanged => return None,
        Outcome::Agrees { inputs, exhaustive, caveats } => {
            let caveats = if caveats.is_empty() { String::new() } else { format!(" ({caveats})") };
            let scope = if *exhaustive { ", which is all that are defined" } else { "" };
            format!("agrees on {}{scope}{caveats}", counted(*inputs, "input"))
        }
        Outcome::Inconclusive(reason) => format!("inconclusive: {reason}"),
        Outcome::Fails(failure) => {
            let title = match failure.departure() {
                Some(departure) => {
                    format!("accepted departure from LangRef ({})", departure.name())
                }
                None => format!("{}: {}", failure.kind(), failure.symptom.headline()),
            };
            let indent = |line| format!("\n    {line}").trim_end_matches(' ').to_owned();
            title + &failure.to_string().lines().map(indent).collect::<String>()
        }
    })
}

impl From<Outcome> for Verdict {
    fn from(outcome: Outcome) -> Verdict {
        match outcome {
            Outcome::Unchanged => Verdict::Unchanged,
            Outcome::Agrees { inputs, exhaustive, .. } => Verdict::Agrees { inputs, exhaustive },
            Outcome::Inconclusive(reason) => Verdict::Inconclusive { reason: reason.to_string() },
            Outcome::Fails(failure) => {
                Verdict::Fails { known: failure.departure().is_some(), failure: failure.symptom }
            }
        }
    }
}
