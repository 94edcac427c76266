//! `misfold triage import`: from the inputs that a fuzzing engine saved to findings.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering;

use anyhow::{Context, ensure};
use misfold_driver::{Spec, catch_panic, stop_on_signals};
use misfold_harness::trial;
use misfold_oracle::{Effort, Options};
use misfold_triage::{Filed, Plan, Progress, Store, Triage};
use serde_json::json;
use walkdir::WalkDir;

use super::output::counted;
use super::{Exit, OptimizerArgs, note, outln, print_json};
use crate::engine::{self, Cases, OPTIMIZER_TARGETS};

/// How many of the inputs that do not fail are named.
const MOST_NAMED: usize = 5;

#[derive(clap::Args)]
pub struct Args {
    /// The fuzz target that saved the inputs. Unless an optimizer is named here, MISFOLD_FAULTS or
    /// MISFOLD_LLVM chooses one, as it did for the target
    #[arg(long, value_name = "NAME", value_parser = OPTIMIZER_TARGETS)]
    target: String,
    /// libFuzzer's artifacts, folders of them, or the output folder of AFL++
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<PathBuf>,
    /// The pipeline that the `llvm` target was given [default: MISFOLD_PASSES]
    #[arg(long, value_name = "PIPELINE")]
    passes: Option<String>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    optimizer: OptimizerArgs,
}

pub fn run(out: &Path, args: Args) -> anyhow::Result<Exit> {
    let (inputs, spec) = (inputs_in(&args.paths)?, args.spec()?);
    let passes = args.passes.clone().or(engine::variable(engine::PASSES)?);
    let cases = Cases::new(&args.target, &spec, passes.as_deref())?;
    let plan = Plan { seed: 0, shard: (0, 1), recipe: format!("import {}", args.target) };
    let triage = Triage::new(Store::create(out)?, spec.clone(), plan, true)?;
    let count = counted(inputs.len() as u64, "input");
    note!("Importing {count} of the target {}, with {}", args.target, spec.name());

    let (mut optimizer, mut progress, stop) =
        (spec.start(), Progress::default(), stop_on_signals());
    let options = Options::new(spec.dialect(), Effort::Campaign);
    let mut import = |path: &Path| -> anyhow::Result<bool> {
        let case = cases.case(&misfold_ir::read_text(path)?);
        let trial = catch_panic(|| trial(&mut optimizer, &case.source, &case.pipeline, &options));
        let trial = trial.context("an internal error in misfold")??;
        progress.passes.entry(format!("target {}", args.target)).or_default().add(&trial);
        for failure in trial.failures() {
            triage.submit(failure.clone(), &spec.flags)?;
            // At once, since only a few cases that look alike may wait.
            triage.drain(stop, None, |filed| announce(&filed))?;
        }
        triage.record(progress.clone())?;
        Ok(trial.failures().next().is_some())
    };
    let mut passed = Vec::new();
    for path in &inputs {
        let fails = import(path);
        ensure!(!stop.load(Ordering::Relaxed), "interrupted; what was imported so far is kept");
        if !fails.with_context(|| format!("cannot import {}", path.display()))? {
            passed.push(path.display().to_string());
        }
    }
    let failed = inputs.len() - passed.len();
    let snapshot = triage.snapshot()?;
    snapshot.damage.iter().for_each(|damage| note!("warning: {damage}"));
    snapshot.notes.iter().for_each(|note| note!("warning: {note}"));
    warn_of(&passed);
    if args.json {
        print_json(&json!({
            "optimizer": spec.name(), "inputs": inputs.len(), "failed": failed, "passed": passed,
            "pending": snapshot.pending, "findings": snapshot.findings,
        }))?;
    } else {
        outln!("{failed} of {count} failed.\n\n{}", snapshot.to_string().trim_end())?;
    }
    Ok(Exit::Done)
}

impl Args {
    fn spec(&self) -> anyhow::Result<Spec> {
        ensure!(
            self.passes.is_none() || self.target == engine::LLVM_TARGET,
            "only the target `llvm` takes --passes"
        );
        let spec = self.optimizer.spec_or(|| engine::spec_from_env(&self.target))?;
        ensure!(
            spec.flags.triple.is_none() && spec.flags.cpu.is_none(),
            "each input has its own triple and CPU, so --triple and --cpu do not apply"
        );
        Ok(spec)
    }
}

pub(super) fn announce(filed: &Filed) {
    if filed.new && !filed.known {
        note!("found {}  {}", filed.id, filed.title);
    }
}

fn warn_of(passed: &[String]) {
    passed.iter().take(MOST_NAMED).for_each(|path| note!("warning: {path} does not fail"));
    if passed.len() > MOST_NAMED {
        note!("warning: nor do {} more", passed.len() - MOST_NAMED);
    }
    if !passed.is_empty() {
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
            "{} is IR, and not the input of a fuzz target; `misfold check` and `misfold reduce` \
             take IR",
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
