//! How soon a campaign with no corpus finds each fault, and how small it makes the test.

use std::path::PathBuf;
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use misfold_passes::Fault;
use serde::Deserialize;
use tempfile::TempDir;

const SEEDS: usize = 10;

#[derive(Deserialize)]
struct Summary {
    generated: u64,
    findings: Vec<Finding>,
}

#[derive(Deserialize)]
struct Finding {
    test: PathBuf,
}

struct Hunt {
    cases: u64,
    instructions: usize,
    time: Duration,
}

pub fn print_table() -> Result<()> {
    println!("| Fault | What goes wrong | Median cases | Most cases | Largest test |");
    println!("|---|---|--:|--:|--:|");
    let mut slowest = Duration::ZERO;
    for &fault in Fault::ALL {
        let hunt = |seed| hunt(fault, seed).with_context(|| format!("{fault}, seed {seed}"));
        let mut hunts = (1..=SEEDS).map(hunt).collect::<Result<Vec<_>>>()?;
        hunts.sort_by_key(|hunt| hunt.cases);
        let median = (hunts[SEEDS / 2 - 1].cases + hunts[SEEDS / 2].cases) / 2;
        let most = hunts[SEEDS - 1].cases;
        let largest = hunts.iter().map(|hunt| hunt.instructions).max().unwrap_or(0);
        slowest = hunts.iter().map(|hunt| hunt.time).fold(slowest, Duration::max);
        println!("| `{fault}` | {} | {median} | {most} | {largest} |", fault.summary());
    }
    println!("\nThe slowest took {slowest:.1?} on one job, reduction included.");
    Ok(())
}

fn hunt(fault: Fault, seed: usize) -> Result<Hunt> {
    let folder = TempDir::new()?;
    let started = Instant::now();
    let output = Command::new(env!("CARGO_BIN_EXE_misfold"))
        .args(["fuzz", "--builtin", "--fault", fault.name(), "--passes", fault.pipeline()])
        .args([
            "--seed",
            &seed.to_string(),
            "--cases=1000000",
            "--max-findings=1",
            "--jobs=1",
            "--json",
        ])
        .current_dir(&folder)
        .output()?;
    let time = started.elapsed();
    ensure!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let summary: Summary = serde_json::from_slice(&output.stdout)?;
    let test = folder.path().join(&summary.findings.first().context("it was not found")?.test);
    Ok(Hunt {
        cases: summary.generated,
        instructions: misfold_ir::read(&test)?.instruction_count(),
        time,
    })
}
