//! `misfold coverage`: how much of LLVM some files reach while its passes run.

use std::cmp::Reverse;
use std::collections::HashSet;
use std::path::PathBuf;

use anyhow::Context;
use misfold_driver::{FunctionCoverage, Outcome, Run, name_matches};
use serde_json::json;

use super::args::validated;
use super::{Exit, OptimizerArgs, ll_files, note, outln, print_json};
use crate::test_file::Optimizers;

#[derive(clap::Args)]
pub struct Args {
    /// .ll files, or folders of them
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<PathBuf>,
    /// The pipeline, as `opt -passes=` spells it
    #[arg(long, value_name = "PIPELINE", required = true)]
    passes: Vec<String>,
    /// List the functions whose names hold this, where `*` stands for anything
    /// [default: those of the classes that ran]
    #[arg(long, value_name = "PATTERN")]
    function: Option<String>,
    /// How many functions to list, those with the most blocks missed first
    #[arg(long, value_name = "N", default_value_t = 20)]
    top: usize,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    optimizer: OptimizerArgs,
}

pub fn run(args: Args) -> anyhow::Result<Exit> {
    let (files, plain) = (ll_files(&args.paths)?, args.optimizer.spec()?);
    let runs = validated(&args.passes, &mut Optimizers::new(&plain))?;
    let (spec, coverage) = plain.with_coverage()?;
    let mut optimizers = Optimizers::new(&spec);
    for path in &files {
        let module = misfold_ir::read(path)?;
        for run in &runs {
            let label = || path.display().to_string();
            if !optimize(&mut optimizers, module.clone(), run).with_context(label)? {
                note!("warning: {} fails on {}; `misfold check` says how", run.pipeline, label());
            }
        }
    }

    let (blocks, mut functions) = (coverage.reached(), coverage.functions());
    select(&mut functions, args.function.as_deref());
    let (listed, entered) = (functions.len(), functions.iter().filter(|f| f.reached > 0).count());
    functions.sort_by_key(|function| Reverse(function.blocks - function.reached));
    functions.truncate(args.top);
    if args.json {
        print_json(&json!({ "optimizer": spec.name(), "blocks": blocks, "functions": functions }))?;
        return Ok(Exit::Done);
    }
    outln!("Coverage of {}\n", spec.name())?;
    if functions.is_empty() {
        outln!("No function to list. A stripped library names only those that it exports.")?;
    } else {
        outln!(
            "{entered} of {listed} functions ran; where one was inlined, it counts in its caller.\n\
             The largest gaps:\n\nReached  Blocks  Function"
        )?;
    }
    for FunctionCoverage { name, blocks, reached } in &functions {
        outln!("{reached:>7} {blocks:>7}  {name}")?;
    }
    outln!("\n{blocks} blocks")?;
    Ok(Exit::Done)
}

/// Says whether the optimizer got through.
fn optimize(
    optimizers: &mut Optimizers,
    module: misfold_ir::Module,
    run: &Run,
) -> anyhow::Result<bool> {
    let module = optimizers.prepare(module, run)?;
    let optimizer = optimizers.with_flags(&run.flags);
    let text = misfold_ir::print(&module, optimizer.spec().dialect())?;
    Ok(matches!(optimizer.optimize(&text, &run.pipeline)?, Outcome::Optimized(_)))
}

/// Most of the library is back ends and other passes, so without a pattern a function is kept
/// only if it ran, or if another of its class did.
fn select(functions: &mut Vec<FunctionCoverage>, pattern: Option<&str>) {
    if let Some(pattern) = pattern {
        return functions.retain(|function| name_matches(&function.name, pattern));
    }
    let class = |function: &FunctionCoverage| {
        let class = function.name.rsplit_once("::").map(|(class, _)| class);
        class.filter(|class| !["llvm", "std"].contains(class)).unwrap_or(&function.name).to_owned()
    };
    let ran: HashSet<_> = functions.iter().filter(|f| f.reached > 0).map(class).collect();
    functions.retain(|function| ran.contains(&class(function)));
}
