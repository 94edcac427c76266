//! `misfold compare`: judges IR that was optimized elsewhere, by LangRef alone.

use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use misfold_harness::{Outcome, Symptom, visible_functions};
use misfold_ir::{Dialect, GlobalId, Module};
use misfold_oracle::{Effort, Judge, Options, Reason};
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
    /// Judge only this function; it may be given several times
    #[arg(long = "function", value_name = "NAME")]
    functions: Vec<String>,
    /// Try undef as an input too
    #[arg(long)]
    undef: bool,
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
    let (source, target) = read_both(&args)?;
    let (target_path, target_module) =
        (args.target.as_ref().unwrap_or(&args.source), target.as_ref().unwrap_or(&source));
    let mut pairs: Vec<_> = match &target {
        Some(_) => {
            visible_functions(&source).into_iter().map(|function| (function, None)).collect()
        }
        None => named_pairs(&source).with_context(|| args.source.display().to_string())?,
    };
    ensure!(!pairs.is_empty(), "{} defines no function", args.source.display());

    let names: Vec<_> = args.functions.iter().map(|name| name.trim_start_matches('@')).collect();
    for name in &names {
        let is_judged = pairs.iter().any(|pair| source[pair.0].name() == name);
        ensure!(is_judged, "{} has no function @{name} to compare", args.source.display());
    }
    pairs.retain(|pair| names.is_empty() || names.contains(&source[pair.0].name().as_str()));

    let dialect = args.dialect.unwrap_or(target_module.dialect);
    let options = Options {
        solver: args.solver.solver(),
        undef: args.undef,
        ..Options::new(dialect, Effort::Thorough)
    };
    let mut judge = Judge::new(&source, target_module, &options);
    let (mut functions, mut removed) = (Vec::new(), Vec::new());
    for (function, counterpart) in pairs {
        let judgement = match counterpart {
            Some(counterpart) if judge.is_unchanged(function, counterpart) => {
                misfold_oracle::Verdict::Unchanged
            }
            Some(counterpart) => judge.compare(function, counterpart).verdict,
            None => judge.entry(function).verdict,
        };
        let is_removed =
            matches!(judgement, misfold_oracle::Verdict::Inconclusive(Reason::Removed));
        let (text, verdict) = conclude(judgement, target_path);
        let function = source[function].name().to_string();
        if is_removed {
            removed.push((function.clone(), text));
        } else if !args.json {
            outln!("@{function}: {text}")?;
        }
        functions.push(Function { function, verdict });
    }
    match &removed[..] {
        _ if args.json => {}
        [(first, _), _, _, _, ..] => outln!(
            "{} functions, from @{first} on: inconclusive: they were removed",
            removed.len()
        )?,
        few => few.iter().try_for_each(|(function, text)| outln!("@{function}: {text}"))?,
    }
    if args.json {
        print_json(&serde_json::json!({ "dialect": dialect.0, "functions": functions }))?;
    }
    let any = |is: fn(&Verdict) -> bool| functions.iter().any(|function| is(&function.verdict));
    if any(|verdict| matches!(verdict, Verdict::Fails { .. })) {
        return Ok(Exit::Bug);
    }
    let is_judged = any(|verdict| !matches!(verdict, Verdict::Inconclusive { .. }));
    Ok(if is_judged { Exit::Done } else { Exit::Inconclusive })
}

/// A source that states no data layout gets the target's, as `opt` gives it that of its triple.
fn read_both(args: &Args) -> anyhow::Result<(Module, Option<Module>)> {
    let (text, label) = (misfold_ir::read_text(&args.source)?, args.source.display().to_string());
    let source = misfold_ir::parse_and_verify(&text, &label)?;
    let Some(path) = &args.target else { return Ok((source, None)) };
    let target = misfold_ir::read(path)?;
    let (own, layout) = (source.layout.text(), target.layout.text());
    if !own.is_empty() || layout.is_empty() {
        return Ok((source, Some(target)));
    }
    // It is read again, because the layout decides the alignments that the text leaves out.
    let text = text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&text);
    let text = [format!("target datalayout = \"{layout}\" ").as_bytes(), text].concat();
    Ok((misfold_ir::parse_and_verify(&text, &label)?, Some(target)))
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
