//! `misfold triage import`: makes findings of a user's failing tests, or of the inputs that a
//! fuzzing engine saved.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering;

use anyhow::{Context, ensure};
use misfold_driver::{Run, Spec, catch_panic, stop_on_signals};
use misfold_harness::{Trial, trial};
use misfold_oracle::{Effort, Options};
use misfold_triage::{Filed, Plan, Progress, Store, Triage};
use serde_json::json;
use walkdir::WalkDir;

use super::args::validated;
use super::output::counted;
use super::{Exit, OptimizerArgs, describe, ll_files, note, outln, print_json};
use crate::engine::{self, Cases, OPTIMIZER_TARGETS};
use crate::test_file::{Optimizers, TestFile};

/// How many of the inputs that do not fail are named.
const MOST_NAMED: usize = 5;

#[derive(clap::Args)]
pub struct Args {
    /// The fuzz target that saved the inputs. Unless an optimizer is named here, MISFOLD_FAULTS or
    /// MISFOLD_LLVM chooses one, as it did for the target
    #[arg(long, value_name = "NAME", value_parser = OPTIMIZER_TARGETS)]
    target: Option<String>,
    /// .ll files or folders of them. With --target: libFuzzer's artifacts, folders of them, or the
    /// output folder of AFL++
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<PathBuf>,
    /// The pipeline [default: those of each file's RUN lines; for the `llvm` target, MISFOLD_PASSES]
    #[arg(long, value_name = "PIPELINE")]
    passes: Option<String>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    optimizer: OptimizerArgs,
}

/// What the files are, with what it takes to run them.
enum Source {
    Engine(Cases),
    /// The runs of `--passes`.
    Tests(Vec<Run>),
}

pub fn run(out: &Path, args: Args) -> anyhow::Result<Exit> {
    let (inputs, spec) = match &args.target {
        Some(target) => (inputs_in(&args.paths)?, args.spec_of(target)?),
        None => (ll_files(&args.paths)?, args.optimizer.spec()?),
    };
    let (mut optimizers, count) = (Optimizers::new(&spec), counted(inputs.len() as u64, "input"));
    let (source, label) = match &args.target {
        Some(target) => {
            let passes = args.passes.clone().or(engine::variable(engine::PASSES)?);
            (
                Source::Engine(Cases::new(target, &spec, passes.as_deref())?),
                format!("target {target}"),
            )
        }
        None => {
            optimizers.require_working()?;
            (
                Source::Tests(validated(args.passes.as_slice(), &mut optimizers)?),
                "imported tests".into(),
            )
        }
    };
    let plan = Plan { seed: 0, shard: (0, 1), recipe: format!("import {label}") };
    let triage = Triage::new(Store::create(out)?, spec.clone(), plan, true)?;
    let triage = triage.with_regressions(misfold_seeds::REGRESSIONS);
    note!("Importing {count} ({label}), with {}", spec.name());

    let (mut progress, stop) = (Progress::default(), stop_on_signals());
    let (mut passed, mut errors, mut joined) = (Vec::new(), Vec::new(), serde_json::Map::new());
    for path in &inputs {
        let trials = catch_panic(|| source.trials(path, &spec, &mut optimizers));
        ensure!(!stop.load(Ordering::Relaxed), "interrupted; what was imported so far is kept");
        let trials = match trials.context("an internal error in misfold").flatten() {
            Ok(trials) => trials,
            // One bad file does not keep the others out.
            Err(error) => {
                errors.push(format!("cannot import {}: {}", path.display(), describe(&error)));
                continue;
            }
        };
        let mut ids = Vec::new();
        for (run, trial) in &trials {
            progress.passes.entry(label.clone()).or_default().add(trial);
            for failure in trial.failures() {
                ids.extend(triage.submit(failure.clone(), &run.flags)?);
                // At once, since only a few cases that look alike may wait.
                triage.drain(stop, None, |filed| {
                    announce(&filed);
                    ids.push(filed.id);
                })?;
            }
        }
        triage.record(progress.clone())?;
        ensure!(!stop.load(Ordering::Relaxed), "interrupted; what was imported so far is kept");
        if trials.iter().all(|(_, trial)| trial.failures().next().is_none()) {
            passed.push(path.display().to_string());
        }
        joined.insert(path.display().to_string(), ids.into());
    }
    let (snapshot, failed) = (triage.snapshot()?, inputs.len() - passed.len() - errors.len());
    snapshot.damage.iter().for_each(|damage| note!("warning: {damage}"));
    snapshot.notes.iter().for_each(|note| note!("warning: {note}"));
    warn_of(&passed, &source);
    if args.json {
        print_json(&json!({
            "optimizer": spec.name(), "inputs": inputs.len(), "failed": failed, "passed": passed,
            "joined": joined, "pending": snapshot.pending, "findings": snapshot.findings,
        }))?;
    } else {
        outln!("{failed} of {count} failed.\n\n{}", snapshot.to_string().trim_end())?;
    }
    let Some(last) = errors.pop() else { return Ok(Exit::Done) };
    errors.iter().for_each(|error| note!("error: {error}"));
    anyhow::bail!("{last}")
}

impl Args {
    fn spec_of(&self, target: &str) -> anyhow::Result<Spec> {
        ensure!(
            self.passes.is_none() || target == engine::LLVM_TARGET,
            "only the target `llvm` takes --passes"
        );
        let spec = self.optimizer.spec_or(|| engine::spec_from_env(target))?;
        ensure!(
            spec.flags.triple.is_none() && spec.flags.cpu.is_none(),
            "each input has its own triple and CPU, so --triple and --cpu do not apply"
        );
        Ok(spec)
    }
}

impl Source {
    fn trials(
        &self,
        path: &Path,
        spec: &Spec,
        optimizers: &mut Optimizers,
    ) -> anyhow::Result<Vec<(Run, Trial)>> {
        match self {
            Source::Engine(cases) => {
                let case = cases.case(&misfold_ir::read_text(path)?);
                let options = Options::new(spec.dialect(), Effort::Campaign);
                let trial = trial(
                    optimizers.with_flags(&spec.flags),
                    &case.source,
                    &case.pipeline,
                    &options,
                )?;
                Ok(vec![(Run { flags: spec.flags.clone(), ..Run::default() }, trial)])
            }
            Source::Tests(runs) => try_test(&TestFile::read(path)?, runs.clone(), spec, optimizers),
        }
    }
}

fn try_test(
    file: &TestFile,
    mut runs: Vec<Run>,
    spec: &Spec,
    optimizers: &mut Optimizers,
) -> anyhow::Result<Vec<(Run, Trial)>> {
    let (module, weakened) = file.module(spec.dialect())?;
    weakened.inspect(|what| note!("note: {what}"));
    if runs.is_empty() {
        for line in file.run_lines(optimizers)? {
            match line.run {
                Ok(run) => runs.push(run),
                Err(why) => {
                    note!("warning: {}:{}: skipped this RUN line: {why}", file.label, line.line)
                }
            }
        }
    }
    ensure!(!runs.is_empty(), "it has no RUN line to use; give --passes");
    let options = Options {
        first_inputs: file.recorded_inputs(),
        ..Options::new(spec.dialect(), Effort::Thorough)
    };
    let try_run = |run: Run| {
        let source = optimizers.prepare(module.clone(), &run)?;
        let trial = trial(optimizers.with_flags(&run.flags), &source, &run.pipeline, &options)?;
        Ok((run, trial))
    };
    runs.into_iter().map(try_run).collect()
}

/// Other findings of a cause are in the summary.
pub(super) fn announce(filed: &Filed) {
    if filed.has_new_cause && !filed.known {
        note!("found {}  {}", filed.id, filed.title);
    }
}

fn warn_of(passed: &[String], source: &Source) {
    passed.iter().take(MOST_NAMED).for_each(|path| note!("warning: {path} does not fail"));
    if passed.len() > MOST_NAMED {
        note!("warning: nor do {} more", passed.len() - MOST_NAMED);
    }
    if !passed.is_empty() && matches!(source, Source::Engine(_)) {
        note!(
            "note: an input means the same only with the target, the version of misfold, and the \
             {}, {} and {} that it was found with",
            engine::FAULTS,
            engine::LLVM,
            engine::PASSES
        );
    }
}

/// The files that are named, and the saved inputs below the folders that are named.
fn inputs_in(paths: &[PathBuf]) -> anyhow::Result<Vec<PathBuf>> {
    let mut inputs = Vec::new();
    for path in paths {
        path.metadata().with_context(|| format!("cannot read {}", path.display()))?;
        let walk = WalkDir::new(path).follow_links(true).sort_by_file_name().into_iter();
        for entry in walk.filter_entry(|entry| entry.depth() == 0 || may_hold_inputs(entry.path()))
        {
            inputs.extend(Some(entry?.into_path()).filter(|path| path.is_file()));
        }
    }
    if let Some(ir) = inputs.iter().find(|path| path.extension() == Some(OsStr::new("ll"))) {
        anyhow::bail!(
            "{} is IR, and not the input of a fuzz target; leave out --target to import it",
            ir.display()
        );
    }
    Ok(inputs)
}

/// Of the folder of an AFL++ instance, only the crashes and the hangs count. It renames those
/// folders to `crashes.DATE` when it resumes, and puts a README among the crashes.
fn may_hold_inputs(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let is_in_instance = ["queue", "crashes"].iter().all(|it| path.with_file_name(it).is_dir());
    if is_in_instance {
        return name.starts_with("crashes") || name.starts_with("hangs");
    }
    !name.starts_with('.') && name != "README.txt"
}
