//! What coverage by breakpoints costs, and what it brings.

use std::fs;
use std::process::Command;
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use misfold_driver::Spec;
use misfold_seeds::{Generator, Platform};
use serde::Deserialize;

use crate::measure::best_of;
use crate::{Bench, Goal, misfold, report, with_file};

const MODULES: u64 = 10_000;
const SEEDS: u32 = 5;
const FEEDBACK_TIME: &str = "2m";

#[derive(Deserialize)]
struct Reach {
    blocks: f64,
    #[serde(default)]
    findings: Vec<Finding>,
}

#[derive(Deserialize)]
struct Finding {
    known: bool,
}

fn output(command: impl FnMut() -> Command) -> Result<Vec<u8>> {
    Ok(best_of(1, command)?.succeeded()?.stdout)
}

fn reach(command: impl FnMut() -> Command) -> Result<Reach> {
    Ok(serde_json::from_slice(&output(command)?)?)
}

/// Optimizes the same modules with and without breakpoints.
pub fn breakpoints(which: &str) -> Result<()> {
    let spec = Spec::llvm(which)?;
    let (dialect, mut both) = (spec.dialect(), [spec.start(), spec.with_coverage()?.0.start()]);
    let module = |pipeline, number: u64, size: u64| {
        let (cases, target) =
            (number * size..(number + 1) * size, Platform::for_batch(1, number, dialect));
        misfold_ir::print(&Generator::new(pipeline, dialect).module(1, cases, &target), dialect)
    };
    let pipeline = |number| if number % 4 == 0 { "default<O2>" } else { "instcombine" };
    let mut different = 0;
    for number in 0..MODULES {
        let text = module(pipeline(number), number, 1)?;
        let [plain, armed] = both.each_mut().map(|llvm| llvm.optimize(&text, pipeline(number)));
        different += u32::from(plain? != armed?);
    }
    let measure = format!("{}: outputs that breakpoints change", spec.name());
    report(&measure, different.into(), Goal::AtMost(0.0), format!("of {MODULES} modules"));

    let mut spent = [Duration::ZERO; 2];
    for number in 0..200 {
        let text = module(pipeline(number), number, 32)?;
        for (llvm, spent) in both.iter_mut().zip(&mut spent) {
            let mut times = Vec::new();
            for _ in 0..3 {
                let start = Instant::now();
                llvm.optimize(&text, pipeline(number))?;
                times.push(start.elapsed());
            }
            *spent += times.into_iter().min().unwrap_or_default();
        }
    }
    let [plain, armed] = spent.map(|time| time.as_secs_f64());
    let measure = format!("{}: warm time over plain", spec.name());
    report(
        &measure,
        armed / plain,
        Goal::AtMost(1.05),
        format!("{armed:.2} s against {plain:.2} s"),
    );
    Ok(())
}

impl Bench {
    /// A minute's campaign against two other generators. It needs `csmith` and `clang-N`.
    pub fn reach(&self) -> Result<()> {
        let folder = self.scratch.path();
        let [stress, csmith] = ["stress", "csmith"].map(|name| folder.join(name));
        [&stress, &csmith].into_iter().try_for_each(fs::create_dir_all)?;
        for seed in 0..2000 {
            let module =
                output(|| self.tool("llvm-stress", &["--size=100", &format!("--seed={seed}")]))?;
            fs::write(stress.join(format!("{seed}.ll")), module)?;
        }
        for seed in 0..60 {
            let mut generate = Command::new("csmith");
            generate.current_dir(folder).args(["--seed", &seed.to_string(), "-o", "program.c"]);
            ensure!(generate.status()?.success(), "csmith failed");
            let flags = [
                "-S",
                "-emit-llvm",
                "-O2",
                "-Xclang",
                "-disable-llvm-passes",
                "-w",
                "-I/usr/include/csmith",
                "-o-",
            ];
            let module =
                output(|| with_file(self.tool("clang", &flags), &folder.join("program.c")))?;
            fs::write(csmith.join(format!("{seed}.ll")), module)?;
        }
        let llvm = format!("--llvm={}", self.args.llvm);
        for (pipeline, files, peer, least) in [
            ("instcombine", stress, "2,000 llvm-stress modules", 2.0),
            ("default<O2>", csmith, "60 Csmith programs", 1.0),
        ] {
            let measure =
                || with_file(misfold(&["coverage", "--json", &llvm, "--passes", pipeline]), &files);
            let theirs = reach(measure)?.blocks;
            let args = ["--seed=1", "--passes", pipeline, "--time=60s", "--jobs=1", "--no-reduce"];
            let ours = reach(|| self.fuzz(&args))?.blocks;
            let detail = format!("{ours} in a minute against {theirs} for {peer}");
            report(
                &format!("{pipeline}: blocks over the peer's"),
                ours / theirs,
                Goal::AtLeast(least),
                detail,
            );
        }
        Ok(())
    }

    /// Default campaigns with feedback and without, side by side, so that both meet the same load.
    pub fn feedback(&self) -> Result<()> {
        println!("feedback on LLVM {}, {FEEDBACK_TIME}, one job each", self.args.llvm);
        println!("    seed  blocks on     off  findings on  off");
        for seed in 1..=SEEDS {
            let campaign = |feedback| {
                let [seed, time] = [format!("--seed={seed}"), format!("--time={FEEDBACK_TIME}")];
                reach(|| {
                    self.fuzz_in(feedback, &["--feedback", feedback, &seed, &time, "--jobs=1"])
                })
            };
            let (off, on) = thread::scope(|scope| {
                let on = scope.spawn(|| campaign("on"));
                (campaign("off"), on.join().expect("the campaign's thread does not panic"))
            });
            let (on, off) = (on?, off?);
            let found = |reach: &Reach| reach.findings.iter().filter(|it| !it.known).count();
            println!(
                "{seed:>8} {:>10} {:>7} {:>12} {:>4}",
                on.blocks,
                off.blocks,
                found(&on),
                found(&off)
            );
        }
        Ok(())
    }
}
