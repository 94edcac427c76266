//! `misfold compare`: judges IR that was optimized elsewhere, by LangRef alone.

use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use misfold_harness::{Outcome, Symptom, visible_functions};
use misfold_ir::{Dialect, GlobalId, Module};
use misfold_oracle::{Effort, Judge, Options};
use serde::Serialize;

use super::check::{Verdict, explain};
use super::run::pointed_at;
use super::{Exit, outln, parse_dialect, print_json};

#[derive(clap::Args)]
pub struct Args {
    /// The source module, or a module with both @src and @tgt
    #[arg(value_name = "SRC")]
    source: PathBuf,
    /// The target module, whose functions are matched with the source's by name
    #[arg(value_name = "TGT")]
    target: Option<PathBuf>,
    /// The LLVM release whose rules apply [default: the one that the target is written for]
    #[arg(long, value_name = "N", value_parser = parse_dialect)]
    dialect: Option<Dialect>,
    #[command(flatten)]
    solver: super::solver::SolverArgs,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Function {
    function: String,
    #[serde(flatten)]
    verdict: Verdict,
}

pub fn run(args: Args) -> anyhow::Result<Exit> {
    let source = misfold_ir::read(&args.source)?;
    let target = args.target.as_deref().map(misfold_ir::read).transpose()?;
    let (target_path, target_module) =
        (args.target.as_ref().unwrap_or(&args.source), target.as_ref().unwrap_or(&source));
    let pairs = match &target {
        Some(_) => {
            visible_functions(&source).into_iter().map(|function| (function, None)).collect()
        }
        None => named_pairs(&source).with_context(|| args.source.display().to_string())?,
    };
    ensure!(!pairs.is_empty(), "{} defines no function", args.source.display());

    let dialect = args.dialect.unwrap_or(target_module.dialect);
    let options =
        Options { solver: args.solver.solver(), ..Options::new(dialect, Effort::Thorough) };
    let mut judge = Judge::new(&source, target_module, &options);
    let mut functions = Vec::new();
    for (function, counterpart) in pairs {
        let judgement = match counterpart {
            Some(counterpart) if judge.is_unchanged(function, counterpart) => {
                misfold_oracle::Verdict::Unchanged
            }
            Some(counterpart) => judge.compare(function, counterpart).verdict,
            None => judge.entry(function).verdict,
        };
        let (text, verdict) = conclude(judgement, target_path);
        let function = source[function].name().to_string();
        if !args.json {
            outln!("@{function}: {text}")?;
        }
        functions.push(Function { function, verdict });
    }
    if args.json {
        print_json(&serde_json::json!({ "dialect": dialect.0, "functions": functions }))?;
    }
    let any = |is: fn(&Verdict) -> bool| functions.iter().any(|function| is(&function.verdict));
    Ok(match any(|verdict| matches!(verdict, Verdict::Fails { .. })) {
        true => Exit::Bug,
        false if any(|verdict| !matches!(verdict, Verdict::Inconclusive { .. })) => Exit::Done,
        false => Exit::Inconclusive,
    })
}

/// `@src` with `@tgt`, `@src_a` with `@tgt_a`, and so on.
fn named_pairs(module: &Module) -> anyhow::Result<Vec<(GlobalId, Option<GlobalId>)>> {
    let pair = |(function, _): (GlobalId, _)| {
        let suffix = module[function].name().strip_prefix("src")?;
        Some((function, Some(module.find(&format!("tgt{suffix}"))?)))
    };
    let pairs: Vec<_> = module.definitions().filter_map(pair).collect();
    ensure!(
        !pairs.is_empty(),
        "it does not define both @src and @tgt; give a second file to compare it with"
    );
    Ok(pairs)
}

fn conclude(judgement: misfold_oracle::Verdict, target: &Path) -> (String, Verdict) {
    let outcome = match Outcome::without_optimizer(judgement) {
        Ok(outcome) => outcome,
        Err(mut divergence) => {
            let failure = Symptom::Miscompile(divergence.clone());
            let origin = divergence.origin.take().map(|origin| pointed_at(target, &origin));
            let known = divergence.departure.map(|departure| {
                format!("LLVM knowingly departs from LangRef here: {departure}.\n")
            });
            let story = format!(
                "{}{}{}",
                Symptom::Miscompile(divergence.clone()),
                origin.unwrap_or_default(),
                known.unwrap_or_default()
            );
            let text =
                story.lines().fold(format!("miscompile: {}", divergence.mismatch), |text, line| {
                    text + "\n  " + line
                });
            return (text, Verdict::Fails { known: divergence.departure.is_some(), failure });
        }
    };
    (explain(&outcome).unwrap_or("unchanged".into()), outcome.into())
}
