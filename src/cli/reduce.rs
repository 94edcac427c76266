//! `misfold reduce`: shrinks a file while an optimizer fails on it, or while a script accepts it.

mod best;
mod foreign;
mod script;

use std::num::NonZero;
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use anyhow::{Context, bail, ensure};
use misfold_driver::{Run, Spec};
use misfold_harness::{Failure, first_failure};
use misfold_reducer::Options;
use misfold_triage::{Example, Minimizer};

use self::best::Best;
use self::foreign::ForeignArgs;
use self::script::{Script, ScriptArgs};
use super::args::validated;
use super::{Exit, OptimizerArgs, note, parse_duration};
use crate::test_file::{Optimizers, TestFile};

#[derive(clap::Args)]
pub struct Args {
    /// The .ll file to reduce
    file: PathBuf,
    /// Where the best result so far is kept, or - for stdout
    #[arg(short, long, value_name = "OUT", default_value = "reduced.ll")]
    output: PathBuf,
    /// Replace the file itself
    #[arg(long, conflicts_with = "output")]
    in_place: bool,
    /// The pipeline that fails, as `opt -passes=` spells it [default: those of the RUN lines]
    #[arg(long, value_name = "PIPELINE", conflicts_with = "test")]
    passes: Option<String>,
    /// How many candidates to test at once. The result is the same for any number
    #[arg(short, long, value_name = "N", default_value = "1")]
    jobs: NonZero<usize>,
    /// Settle for the best result so far after this long. It does not apply to --test
    #[arg(long, value_parser = parse_duration, default_value = "10m", conflicts_with = "test")]
    time: Duration,
    /// Print a line for every improvement
    #[arg(long)]
    verbose: bool,
    #[command(flatten)]
    script: ScriptArgs,
    #[command(flatten)]
    foreign: ForeignArgs,
    #[command(flatten)]
    optimizer: OptimizerArgs,
}

pub fn run(args: Args) -> anyhow::Result<Exit> {
    args.foreign.explain()?;

    let output = if args.in_place { &args.file } else { &args.output };
    ensure!(
        args.in_place || !best::is_same_file(&args.file, output),
        "the output would replace {}; give --in-place to allow that, or another -o",
        args.file.display()
    );
    let mut best = Best::new(output, args.verbose)?;
    let stop = misfold_driver::stop_on_signals();
    let reduce = if args.script.is_given() { with_script } else { with_optimizer };
    let ended = reduce(&args, &mut best, stop);
    let is_interrupted = stop.load(Ordering::Relaxed);
    if !is_interrupted {
        ended?;
    }
    best.finish(is_interrupted).map(|()| Exit::Done)
}

fn with_script(args: &Args, best: &mut Best, stop: &AtomicBool) -> anyhow::Result<()> {
    ensure!(!args.optimizer.is_named(), "with --test, the script chooses the optimizer");
    let mut module = misfold_ir::read(&args.file)?;
    best.begin(&module);
    if let Some(dialect) = args.optimizer.dialect {
        misfold_ir::print(&module, dialect)?;
        module.dialect = dialect;
    }
    let script = Script::vetted(&args.script, &module, &args.file)?;
    if !args.in_place {
        best.keep(module.to_string(), &module, "reading");
    }
    let progress = best.progress_bar();
    let mut jobs: Vec<_> = (0..args.jobs.get()).map(|_| script.job(&progress)).collect();
    let options = Options {
        max_rounds: args.script.max_pass_iterations.unwrap_or(u32::MAX),
        stop: Some(stop),
        spelling_matters: true,
        ..Options::default()
    };
    let reduction =
        misfold_reducer::reduce(module, &mut jobs, &options, |smaller, (), progress| {
            best.keep(smaller.to_string(), smaller, progress.step);
        })?;
    progress.finish_and_clear();
    script.warn_of_timeouts();
    script.confirm(&reduction.module)
}

fn with_optimizer(args: &Args, best: &mut Best, stop: &AtomicBool) -> anyhow::Result<()> {
    let (spec, failure) = find_failure(args, best)?;
    note!("Reducing: {} in {}, with {}", failure.kind(), failure.pipeline, spec.name());
    let mut keep = |failure: &Failure| {
        let test = Example::new(failure, &spec).map(|example| example.test());
        test.map(|test| best.keep(test, &failure.source, &failure.pipeline))
    };
    let failure =
        Minimizer { jobs: args.jobs.get(), stop: Some(stop), budget: args.time, newest: None }
            .minimize(&spec, &failure, |smaller| _ = keep(smaller))?
            .context("the failure is flaky: a fresh run of the optimizer did not repeat it")?;
    keep(&failure)?;
    best.progress_bar().finish_and_clear();
    note!("{}: {}\n{failure}", failure.pipeline, failure.kind());
    Ok(())
}

/// The first run that fails, with the optimizer as that run sets it up.
fn find_failure(args: &Args, best: &mut Best) -> anyhow::Result<(Spec, Failure)> {
    let (file, spec) = (TestFile::read(&args.file)?, args.optimizer.spec()?);
    let (module, weakened) = file.module(spec.dialect())?;
    weakened.inspect(|what| note!("note: {what}"));
    best.begin(&module);
    let mut optimizers = Optimizers::new(&spec);
    let runs: Vec<Run> = match &args.passes {
        Some(_) => validated(args.passes.as_slice(), &mut optimizers)?,
        None => file.run_lines(&mut optimizers)?.into_iter().flat_map(|line| line.run).collect(),
    };
    ensure!(!runs.is_empty(), "give --passes or --test: {} has no RUN line to use", file.label);
    for run in &runs {
        let source = optimizers.prepare(module.clone(), run)?;
        let optimizer = optimizers.with_flags(&run.flags);
        let found = first_failure(optimizer, &source, &run.pipeline, file.recorded_inputs())?;
        if let Some(failure) = found {
            return Ok((optimizer.spec().clone(), failure));
        }
    }
    let (label, name) = (&file.label, spec.name());
    bail!(
        "{label} is not interesting: {name} shows no bug on it (`misfold check` says what was judged)"
    )
}
