//! `misfold check`: optimizes the user's files, and judges every function in them.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use misfold_driver::{Run, RunLine, Spec, catch_panic};
use misfold_harness::text::first_line;
use misfold_harness::{
    Baseline, Class, Comparison, Outcome, Symptom, confirm_failures, isolate, trial,
};
use misfold_ir::{Module, Name};
use misfold_oracle::{Effort, Options};
use misfold_triage::Tally;
use serde::Serialize;

use super::args::validated;
use super::baseline::BaselineArgs;
use super::output::{counted, describe_tally};
use super::{Exit, OptimizerArgs, describe, ll_files, note, outln, print_json};
use crate::test_file::{Optimizers, TestFile, optnone_hint};

/// More functions than this that are inconclusive for one reason share a line.
const MOST_ALIKE: usize = 3;

#[derive(clap::Args)]
pub struct Args {
    /// .ll files, folders of them, or - for stdin
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<PathBuf>,
    /// The pipeline, as `opt -passes=` spells it [default: those of each file's RUN lines]
    #[arg(long, value_name = "PIPELINE")]
    passes: Vec<String>,
    #[command(flatten)]
    solver: super::solver::SolverArgs,
    /// Judge only this function. It may be repeated
    #[arg(long = "function", value_name = "NAME")]
    functions: Vec<String>,
    /// Try undef as an input too
    #[arg(long)]
    undef: bool,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    optimizer: OptimizerArgs,
    #[command(flatten)]
    baseline: BaselineArgs,
}

/// What `--json` prints.
#[derive(Default, Serialize)]
struct Report {
    optimizer: String,
    functions: Vec<Function>,
    skipped: Vec<Skipped>,
    errors: Vec<String>,
    notes: BTreeSet<String>,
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
    /// Absent without a baseline, and null if one side could not be judged.
    #[serde(skip_serializing_if = "Option::is_none")]
    baseline: Option<Option<Class>>,
}

#[derive(Serialize)]
#[serde(tag = "verdict", rename_all = "kebab-case")]
pub(super) enum Verdict {
    Unchanged,
    /// Not judged, since the baseline gives the same output.
    Same,
    Agrees {
        inputs: u64,
        exhaustive: bool,
        #[serde(skip_serializing_if = "String::is_empty")]
        caveats: String,
    },
    Inconclusive {
        reason: String,
    },
    Fails {
        known: bool,
        failure: Symptom,
    },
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
    baseline: Option<Baseline>,
    args: Args,
    /// The runs of `--passes`.
    runs: Vec<Run>,
    /// Those of `--function` that no file has had so far.
    missing: BTreeSet<String>,
    has_seen_a_run: bool,
    tally: Tally,
    report: Report,
}

pub fn run(args: Args) -> anyhow::Result<Exit> {
    let (files, spec) = (ll_files(&args.paths)?, args.baseline.attach(args.optimizer.spec()?)?);
    let mut optimizers = Optimizers::new(&spec);
    let runs = validated(&args.passes, &mut optimizers)?;
    if runs.is_empty() {
        optimizers.require_working()?;
    }
    let against = spec.baseline.as_ref().map(|it| format!(" against {}", it.name()));
    let mut checker = Checker {
        report: Report { optimizer: spec.name().into(), ..Report::default() },
        baseline: Baseline::of(&spec),
        missing: args.functions.iter().map(|name| name.trim_start_matches('@').into()).collect(),
        solver: args.solver.solver(),
        has_seen_a_run: !runs.is_empty(),
        tally: Tally::default(),
        spec,
        optimizers,
        args,
        runs,
    };
    checker.say(format!("Checking with {}{}", checker.spec.name(), against.unwrap_or_default()))?;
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
        weakened.into_iter().for_each(|what| self.note(what));
        if runs.is_empty() {
            return self.skip(&file, None, "it has no RUN line".into());
        }
        let Some(module) = self.selected(module) else { return Ok(()) };
        optnone_hint(&module)
            .into_iter()
            .for_each(|hint| self.note(format!("{}: {hint}", file.label)));
        let mut options = Options::new(self.spec.dialect(), Effort::Thorough);
        (options.first_inputs, options.solver) = (file.recorded_inputs(), self.solver);
        options.undef = self.args.undef;
        for run in &runs {
            let mut result =
                self.try_run(module.clone(), run, &options).context(file.label.clone())?;
            result.trial.functions.retain(|(name, _)| self.is_wanted(&module, name));
            result.classes.retain(|name, _| self.is_wanted(&module, name));
            self.record(&file, run, result)?;
        }
        Ok(())
    }

    /// What bears on the functions of `--function`, unless the module defines none of them.
    fn selected(&mut self, module: Module) -> Option<Module> {
        if self.args.functions.is_empty() {
            return Some(module);
        }
        let named: Vec<_> = module
            .definitions()
            .map(|(id, _)| id)
            .filter(|&id| self.is_named(module[id].name()))
            .collect();
        named.iter().for_each(|&id| _ = self.missing.remove(module[id].name().as_str()));
        (!named.is_empty()).then(|| isolate(&module, named))
    }

    fn is_named(&self, function: &str) -> bool {
        self.args.functions.iter().any(|name| name.trim_start_matches('@') == function)
    }

    /// A local function may only be judged through its callers.
    fn is_wanted(&self, module: &Module, entry: &str) -> bool {
        let reached = || module.reachable(module.find(entry)).into_iter();
        self.args.functions.is_empty() || reached().any(|id| self.is_named(module[id].name()))
    }

    fn try_run(
        &mut self,
        module: Module,
        run: &Run,
        options: &Options,
    ) -> anyhow::Result<Comparison> {
        let source = self.optimizers.prepare(module, run)?;
        let optimizer = self.optimizers.with_flags(&run.flags);
        let result = catch_panic(|| {
            let mut result = match &mut self.baseline {
                Some(baseline) => baseline.compare(optimizer, &source, &run.pipeline, options)?,
                None => trial(optimizer, &source, &run.pipeline, options)?.into(),
            };
            let mut alone = optimizer.spec().clone();
            alone.baseline = None;
            confirm_failures(&alone, &mut result.trial).map(|()| result)
        });
        let notices = self.baseline.as_mut().map(Baseline::take_notices);
        notices.into_iter().flatten().for_each(|notice| self.note(notice));
        Ok(result.context("an internal error in misfold")??)
    }

    fn record(&mut self, file: &TestFile, run: &Run, result: Comparison) -> anyhow::Result<()> {
        let Comparison { trial, classes, .. } = result;
        self.tally.add(&trial);
        let flags = run.flags.to_args().iter().map(|flag| format!(" {flag}")).collect::<String>();
        self.say(format!("\n{}: {}{flags}", file.label, run.pipeline))?;
        let entry = |name: &Name, verdict, baseline| {
            let (file, pipeline) = (file.label.clone(), run.pipeline.clone());
            Function { file, pipeline, function: name.to_string(), verdict, baseline }
        };
        let (mut unchanged, mut doubts) = (0, BTreeMap::<_, Vec<_>>::new());
        for (name, outcome) in trial.functions {
            // A failure that did not come again is in no class.
            let is_open = matches!(outcome, Outcome::Inconclusive(_));
            let class = classes.get(&name).map(|class| class.filter(|_| !is_open));
            match (explain(&outcome), class.flatten()) {
                (Some(text), _) if is_open => {
                    doubts.entry(text).or_default().push(format!("@{name}"))
                }
                (text, Some(Class::Fixed)) => self.say(format!(
                    "  @{name}: fixed: the baseline fails, and this {}",
                    text.unwrap_or("is unchanged".into())
                ))?,
                (Some(text), Some(Class::BothFail)) => {
                    self.say(format!("  @{name}: fails in both: {}", first_line(&text)))?
                }
                (Some(text), Some(Class::Regressed)) => {
                    self.say(format!("  @{name}: regressed: {text}"))?
                }
                (Some(text), _) => self.say(format!("  @{name}: {text}"))?,
                (None, _) => unchanged += 1,
            }
            let verdict = Verdict::from(outcome);
            match verdict {
                Verdict::Fails { known: true, .. } => self.report.departures += 1,
                Verdict::Fails { .. } if class != Some(Some(Class::BothFail)) => {
                    self.report.bugs += 1
                }
                _ => {}
            }
            self.report.functions.push(entry(&name, verdict, class));
        }
        for (text, names) in doubts {
            if names.len() > MOST_ALIKE {
                let (first, rest) = (names[..MOST_ALIKE].join(", "), names.len() - MOST_ALIKE);
                self.say(format!("  {first} and {rest} more: {text}"))?;
            } else {
                names.iter().try_for_each(|name| self.say(format!("  {name}: {text}")))?;
            }
        }
        let same: Vec<_> =
            classes.iter().filter(|(_, class)| **class == Some(Class::Same)).collect();
        self.tally.generated += same.len() as u64;
        self.report
            .functions
            .extend(same.iter().map(|&(name, &class)| entry(name, Verdict::Same, Some(class))));
        for (count, what) in
            [(unchanged, "unchanged"), (same.len() as u64, "as with the baseline, and not judged")]
        {
            if count > 0 {
                self.say(format!("  {} {what}", counted(count, "function")))?;
            }
        }
        Ok(())
    }

    fn note(&mut self, note: String) {
        if self.report.notes.insert(note.clone()) {
            note!("note: {note}");
        }
    }

    fn skip(&mut self, file: &TestFile, line: Option<usize>, reason: String) -> anyhow::Result<()> {
        let what =
            line.map_or(": skipped".into(), |line| format!(":{line}: skipped this RUN line"));
        self.say(format!("{}{what}: {reason}", file.label))?;
        self.report.skipped.push(Skipped { file: file.label.clone(), line, reason });
        Ok(())
    }

    fn say(&self, text: String) -> anyhow::Result<()> {
        if self.args.json { Ok(()) } else { outln!("{text}") }
    }

    fn finish(self) -> anyhow::Result<Exit> {
        let (report, tally) = (&self.report, &self.tally);
        let is_informative = tally.generated > tally.inconclusive.values().sum();
        let exit = match report.bugs {
            0 if is_informative => Exit::Done,
            0 => Exit::Inconclusive,
            _ => Exit::Bug,
        };
        if self.args.json {
            print_json(report)?;
        } else if tally.generated > 0 || report.errors.is_empty() && self.has_seen_a_run {
            outln!("\n{}\n{}", describe_tally(tally, "checked"), self.conclusion(exit))?;
        }
        if let Some((last, others)) = report.errors.split_last() {
            others.iter().for_each(|error| note!("error: {error}"));
            anyhow::bail!("{last}");
        }
        ensure!(self.has_seen_a_run, "there is no RUN line to take a pipeline from; give --passes");
        if let Some(name) = self.missing.first() {
            anyhow::bail!("no file that was checked defines `@{name}`");
        }
        Ok(exit)
    }

    /// The verdict, and all that it does not speak for.
    fn conclusion(&self, exit: Exit) -> String {
        let report = &self.report;
        let noun = if self.baseline.is_some() { "regression" } else { "bug" };
        let mut text = match exit {
            Exit::Done => format!("No {noun} seen."),
            Exit::Bug => format!("{} found.", counted(report.bugs, noun)),
            Exit::Inconclusive => "Nothing could be judged.".into(),
        };
        if report.departures > 0 {
            text += &format!(" {} from LangRef.", counted(report.departures, "accepted departure"));
        }
        let lines = report.skipped.iter().filter(|it| it.line.is_some()).count();
        let has_caveats = |it: &&Function| matches!(&it.verdict, Verdict::Agrees { caveats, .. } if !caveats.is_empty());
        let gaps = [
            (report.functions.iter().filter(has_caveats).count() as u64, "partly judged function"),
            (self.tally.inconclusive.values().sum(), "inconclusive function"),
            (lines as u64, "skipped RUN line"),
            ((report.skipped.len() - lines + report.errors.len()) as u64, "unchecked file"),
        ];
        let gaps: Vec<_> = gaps
            .into_iter()
            .filter(|gap| gap.0 > 0)
            .map(|(count, what)| counted(count, what))
            .collect();
        if !gaps.is_empty() && exit != Exit::Inconclusive {
            text += &format!(" Left out: {}.", gaps.join(", "));
        }
        text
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
            Outcome::Agrees { inputs, exhaustive, caveats } => {
                Verdict::Agrees { inputs, exhaustive, caveats: caveats.to_string() }
            }
            Outcome::Inconclusive(reason) => Verdict::Inconclusive { reason: reason.to_string() },
            Outcome::Fails(failure) => {
                Verdict::Fails { known: failure.departure().is_some(), failure: failure.symptom }
            }
        }
    }
}
