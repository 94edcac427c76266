//! What a campaign on a code generator costs, beside `llc` alone on the same functions.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, bail};
use misfold_driver::{Codegen, Emitted, FileType, Spec};
use misfold_oracle::{Scope, entry_points};

use crate::measure::best_of;
use crate::{Bench, Goal, RUNS, Summary, misfold, report, with_file};

const CASES: &str = "4000";

/// An architecture, a step, and the most that the campaign may cost.
const ROWS: [(&str, &str, f64); 3] = [
    ("x86_64", "codegen<O2;cpu=x86-64-v3>", 1.3),
    ("aarch64", "codegen<O2;+sve>", 1.5),
    ("riscv64", "codegen<O2;+m;+a;+f;+d;+c;+v;+zbb;abi=lp64d>", 1.5),
];

impl Bench {
    pub fn against_llc(&self) -> Result<()> {
        let (release, file) = (self.args.llvm.to_string(), self.scratch.path().join("llc.ll"));
        for (architecture, pipeline, most) in ROWS {
            let triple = format!("--triple={architecture}-unknown-linux-gnu");
            let both = ["--seed=1", "--passes", pipeline, &triple];
            let generate = ["generate", "--count", CASES, "--dialect", &release];
            fs::write(&file, misfold(&[&generate[..], &both].concat()).output()?.stdout)?;
            let step = Codegen::of(pipeline).context("it is a codegen step")?;
            let kept = drop_crashes(&file, &Spec::llvm(&release)?, &step)?;

            let args = step.llc_args(&Default::default());
            let mut args: Vec<_> = args.iter().map(String::as_str).collect();
            args.extend(["-filetype=obj", "-o", "/dev/null"]);
            let llc = best_of(RUNS, || with_file(self.tool("llc", &args), &file))?.succeeded()?;
            let fuzz = [&both[..], &["--cases", CASES, "--jobs=1", "--no-reduce"]].concat();
            let cost = best_of(RUNS, || self.fuzz(&fuzz))?.succeeded()?;
            let summary: Summary = serde_json::from_slice(&cost.stdout)?;

            let (ours, theirs) = (cost.cpu / summary.generated, llc.cpu / kept);
            let detail = format!(
                "{:.0} µs a function against {:.0}; {:.1}% judged; {:.0} break llc",
                ours * 1e6,
                theirs * 1e6,
                100.0 * summary.judged / summary.generated,
                summary.generated - kept,
            );
            let measure = format!("{architecture} campaign, as a multiple of llc -O2 alone");
            report(&measure, ours / theirs, Goal::AtMost(most), detail);
        }
        Ok(())
    }
}

/// Takes out the functions that `llc` would stop at, and gives how many are left.
fn drop_crashes(file: &Path, spec: &Spec, step: &Codegen) -> Result<f64> {
    let (module, mut llvm, mut kept) = (misfold_ir::read(file)?, spec.start(), Vec::new());
    let entries = entry_points(&module, Scope::Visible);
    let mut groups: Vec<_> = entries.chunks(32).rev().collect();
    while let Some(group) = groups.pop() {
        let text = misfold_ir::print(&module.extract(group.iter().copied()), spec.dialect())?;
        match llvm.emit(&text, step, FileType::Object, llvm.time_limit(&text))? {
            Emitted::File(_) => kept.extend_from_slice(group),
            _ => groups.extend(group.chunks(group.len().div_ceil(2)).filter(|_| group.len() > 1)),
        }
    }
    if kept.is_empty() {
        bail!("no function compiles");
    }
    fs::write(file, misfold_ir::print(&module.extract(kept.iter().copied()), spec.dialect())?)?;
    Ok(kept.len() as f64)
}
