//! misfold's speed, each figure beside a baseline from the same run. It needs Debian's `llvm-N`.
//!
//!     cargo bench --bench speed -- [ROW]... [--kernels DIR] [--llvm N]

mod codegen;
mod coverage;
mod measure;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use clap::{Parser, ValueEnum};
use misfold_driver::{Outcome, Spec};
use misfold_oracle::{Scope, entry_points};
use serde::Deserialize;
use tempfile::TempDir;

use crate::measure::{Cost, best_of, peak_of_tree};

const RUNS: usize = 3;
const TRIPLE: &str = "--triple=x86_64-unknown-linux-gnu";

#[derive(Parser)]
struct Args {
    /// The rows to measure [default: those up to `memory`]
    rows: Vec<Row>,
    /// A folder of programs for the interpreter, each with a `main`
    #[arg(long, default_value = concat!(env!("CARGO_MANIFEST_DIR"), "/benches/speed/kernels"))]
    kernels: PathBuf,
    /// The release of the library, and of the `opt`, `llc` and `lli` that are the baselines
    #[arg(long, default_value_t = 22)]
    llvm: u32,
    /// Cargo passes this.
    #[arg(long, hide = true)]
    bench: bool,
}

#[derive(Clone, Copy, PartialEq, PartialOrd, ValueEnum)]
enum Row {
    Gvn,
    Instcombine,
    O2,
    Codegen,
    Kernels,
    Parse,
    Jobs,
    Memory,
    Breakpoints,
    Reach,
    Feedback,
}

#[derive(Deserialize)]
struct Summary {
    generated: f64,
    instructions: f64,
    judged: f64,
    executions: f64,
}

enum Goal {
    AtLeast(f64),
    AtMost(f64),
}

struct Bench {
    args: Args,
    scratch: TempDir,
}

fn main() -> Result<()> {
    let bench = Bench { args: Args::parse(), scratch: TempDir::new()? };
    let mut rows = bench.args.rows.clone();
    if rows.is_empty() {
        rows.extend(Row::value_variants().iter().filter(|&&row| row <= Row::Memory));
    }
    for row in rows {
        match row {
            Row::Gvn => bench.against_starting_opt(),
            Row::Instcombine => bench.against_opt("instcombine", 20_000, 1.7),
            Row::O2 => bench.against_opt("default<O2>", 4_000, 1.1),
            Row::Codegen => bench.against_llc(),
            Row::Kernels => bench.kernels(),
            Row::Parse => bench.parse(),
            Row::Jobs => bench.jobs(),
            Row::Memory => bench.memory(),
            Row::Breakpoints => {
                ["19", "22", "rustc"].into_iter().try_for_each(coverage::breakpoints)
            }
            Row::Reach => bench.reach(),
            Row::Feedback => bench.feedback(),
        }?;
    }
    Ok(())
}

fn report(measure: &str, figure: f64, goal: Goal, detail: String) {
    let (holds, goal) = match goal {
        Goal::AtLeast(least) => (figure >= least, format!("at least {least}")),
        Goal::AtMost(most) => (figure <= most, format!("at most {most}")),
    };
    let verdict = if holds { "holds" } else { "MISSED" };
    println!("{measure:<52} {figure:>7.2}  {goal:<13} {verdict}\n    {detail}");
}

fn misfold(args: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_misfold"));
    command.args(args);
    command
}

fn with_file(mut command: Command, file: &Path) -> Command {
    command.arg(file);
    command
}

/// Takes out the functions that crash LLVM, and a few neighbours, so that `opt` gets through the
/// file. Gives how many are left, and their average size.
fn drop_crashes(file: &Path, spec: &Spec, pipeline: &str) -> Result<(f64, f64)> {
    let (module, mut llvm, mut kept) = (misfold_ir::read(file)?, spec.start(), Vec::new());
    for group in entry_points(&module, Scope::Visible).chunks(16) {
        let text = misfold_ir::print(&module.extract(group.iter().copied()), spec.dialect())?;
        if let Outcome::Optimized(_) = llvm.optimize(&text, pipeline)? {
            kept.extend_from_slice(group);
        }
    }
    let (count, module) = (kept.len() as f64, module.extract(kept));
    fs::write(file, misfold_ir::print(&module, spec.dialect())?)?;
    Ok((count, module.instruction_count() as f64 / count))
}

impl Summary {
    fn describe(&self, cost: &Cost) -> String {
        format!(
            "{:.0} judged a CPU-second; {:.1} instructions a function; {:.0} executions a judged one",
            self.judged / cost.cpu,
            self.instructions / self.generated,
            self.executions / self.judged,
        )
    }
}

impl Bench {
    fn tool(&self, name: &str, args: &[&str]) -> Command {
        let mut command = Command::new(format!("{name}-{}", self.args.llvm));
        command.args(args);
        command
    }

    fn fuzz(&self, args: &[&str]) -> Command {
        self.fuzz_in("out", args)
    }

    /// A campaign in an empty folder, so that it starts from its first case.
    fn fuzz_in(&self, folder: &str, args: &[&str]) -> Command {
        let out = self.scratch.path().join(folder);
        _ = fs::remove_dir_all(&out);
        let mut command = misfold(&["fuzz", "--json"]);
        command.arg(format!("--llvm={}", self.args.llvm)).arg("--out").arg(out).args(args);
        command
    }

    /// Reducing is left out, since its cost depends on the bugs that the release has. So are
    /// sweeps, whose functions are smaller than those that the baseline gets from `generate`.
    fn campaign(&self, pipeline: &str, cases: u32, jobs: &str) -> Result<(Cost, Summary)> {
        let cases = cases.to_string();
        let args = [
            "--seed=1",
            "--passes",
            pipeline,
            "--cases",
            &cases,
            "--jobs",
            jobs,
            "--no-reduce",
            "--no-rewrites",
            TRIPLE,
        ];
        let cost = best_of(RUNS, || self.fuzz(&args))?.succeeded()?;
        let summary = serde_json::from_slice(&cost.stdout)?;
        Ok((cost, summary))
    }

    fn generate(&self, pipeline: &str, count: u32) -> Result<PathBuf> {
        let (count, dialect) = (count.to_string(), self.args.llvm.to_string());
        let args = [
            "generate",
            "--seed=1",
            TRIPLE,
            "--passes",
            pipeline,
            "--count",
            &count,
            "--dialect",
            &dialect,
        ];
        let file = self.scratch.path().join("generated.ll");
        fs::write(&file, best_of(1, || misfold(&args))?.succeeded()?.stdout)?;
        Ok(file)
    }

    fn against_starting_opt(&self) -> Result<()> {
        let start = best_of(20, || self.tool("opt", &["-S", "-passes=gvn"]))?.succeeded()?;
        let (cost, summary) = self.campaign("gvn", 20_000, "1")?;
        let figure = summary.judged / cost.cpu * start.cpu;
        let detail =
            format!("opt starts in {:.1} ms; {}", start.cpu * 1e3, summary.describe(&cost));
        report("gvn: functions judged while opt starts once", figure, Goal::AtLeast(15.0), detail);
        Ok(())
    }

    fn against_opt(&self, pipeline: &str, cases: u32, most: f64) -> Result<()> {
        let file = self.generate(pipeline, cases)?;
        let spec = Spec::llvm(&self.args.llvm.to_string())?;
        let (kept, size) = drop_crashes(&file, &spec, pipeline)?;
        let normal = spec.pipeline(pipeline)?;
        let opt = || with_file(self.tool("opt", &["-S", &format!("-passes={normal}")]), &file);
        let baseline = best_of(RUNS, opt)?.succeeded()?.cpu * f64::from(cases) / kept;
        let (cost, summary) = self.campaign(pipeline, cases, "1")?;
        // Some of a campaign's cases are mutants, so its size differs a little from the module's.
        let detail = format!(
            "{:.2} s against {:.2} s ({size:.1} instructions a function); {}",
            cost.cpu,
            baseline,
            summary.describe(&cost)
        );
        let measure = format!("{pipeline}: campaign CPU over opt's");
        report(&measure, cost.cpu / baseline, Goal::AtMost(most), detail);
        Ok(())
    }

    fn kernels(&self) -> Result<()> {
        let entries = fs::read_dir(&self.args.kernels).context("cannot read the kernels")?;
        let mut files: Vec<_> = entries.flatten().map(|entry| entry.path()).collect();
        files.retain(|file| file.extension().is_some_and(|extension| extension == "ll"));
        files.sort();
        for file in files {
            let lli =
                best_of(RUNS, || with_file(self.tool("lli", &["-force-interpreter"]), &file))?;
            let run = || with_file(misfold(&["run", "--fuel=1000000000"]), &file);
            let ours = best_of(RUNS, run)?.succeeded()?;
            let printed = String::from_utf8_lossy(&ours.stdout);
            let returned = printed.split_whitespace().last().and_then(|word| word.parse().ok());
            ensure!(
                returned == lli.code,
                "{}: lli gives {:?}, misfold {printed}",
                file.display(),
                lli.code
            );
            let name = file.file_stem().unwrap_or_default().display();
            let detail = format!("{:.3} s against {:.3} s", ours.cpu, lli.cpu);
            let measure = format!("{name} kernel: speed over lli -force-interpreter's");
            report(&measure, lli.cpu / ours.cpu, Goal::AtLeast(5.0), detail);
        }
        Ok(())
    }

    fn parse(&self) -> Result<()> {
        const SAMPLE: u32 = 1000;
        let sample_bytes = self.generate("default<O2>", SAMPLE)?.metadata()?.len();
        let file =
            self.generate("default<O2>", (20_000_000 * u64::from(SAMPLE) / sample_bytes) as u32)?;
        let size = file.metadata()?.len() as f64 / 1e6;
        let opt = best_of(RUNS, || with_file(self.tool("opt", &["-disable-output"]), &file))?
            .succeeded()?;
        let verify = || with_file(misfold(&["opt", "-disable-output"]), &file);
        let ours = best_of(RUNS, verify)?.succeeded()?;
        let detail = format!("{size:.1} MB in {:.2} s against {:.2} s", ours.cpu, opt.cpu);
        report(
            "parse and verify: speed over opt's",
            opt.cpu / ours.cpu,
            Goal::AtLeast(1.0),
            detail,
        );
        let detail = format!("{:.0} MB against {:.0} MB", ours.megabytes, opt.megabytes);
        let figure = ours.megabytes / opt.megabytes;
        report("parse and verify: peak memory over opt's", figure, Goal::AtMost(1.0), detail);
        Ok(())
    }

    fn jobs(&self) -> Result<()> {
        let [one, two] = ["1", "2"].map(|jobs| self.campaign("instcombine", 30_000, jobs));
        let (one, two) = (one?.0.wall, two?.0.wall);
        let detail = format!("instcombine, {two:.2} s against {one:.2} s by the clock");
        report("two jobs: speed over one's", one / two, Goal::AtLeast(1.8), detail);
        Ok(())
    }

    fn memory(&self) -> Result<()> {
        let peak = peak_of_tree(self.fuzz(&["--seed=1", "--time=30s", "--jobs=1"]))?;
        let detail =
            "a default campaign of 30 s; the sum of all its processes, libraries counted in each";
        report("one job: peak memory in MB", peak, Goal::AtMost(300.0), detail.into());
        Ok(())
    }
}
