//! `misfold reduce --test` beside `llvm-reduce-22`, with the same scripts on the same modules.
//! It needs Debian's `llvm-22`, `clang-22`, `csmith` and `libcsmith-dev`.
//!
//!     cargo bench --bench reduce -- [PART OF A NAME]...

#[allow(dead_code)]
#[path = "../speed/measure.rs"]
mod measure;

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::Command;

use anyhow::{Result, ensure};

/// Each is given the file as `$1`, and has LLVM read it.
const TWO_OPERATIONS: &str =
    r#"opt-22 -S "$1" -o "$1.out" && grep -q ' = xor ' "$1.out" && grep -q ' = sext ' "$1.out""#;
const DIVISION: &str = r#"opt-22 -S "$1" | grep -q ' = udiv '"#;
const FOLDS_TO_SELECT: &str = r#"! grep -q ' = select ' "$1" && opt-22 -S -passes=sroa,simplifycfg "$1" | grep -q ' = select '"#;
const LEAVES_A_PHI: &str =
    r#"opt-22 -S -passes='sroa,instcombine<no-verify-fixpoint>' "$1" | grep -q ' = phi '"#;
const HAS_A_LOOP: &str =
    r#"opt-22 -disable-output -passes='print<loops>' "$1" 2>&1 | grep -q 'Loop at depth 1'"#;
const HOISTS: &str = r#"opt-22 -disable-output -passes='loop-mssa(licm)' -pass-remarks=licm "$1" 2>&1 | grep -q hoisting"#;
const DESCRIBES_A_VALUE: &str = r#"opt-22 -S "$1" | grep -q '#dbg_value(i[0-9]* %'"#;
const CLEANS_UP: &str = r#"opt-22 -S -passes=simplifycfg "$1" | grep -q ' = landingpad '"#;

enum Source {
    /// A seed.
    Csmith(u32),
    Rust(&'static str),
}

const SIEVE: Source = Source::Rust(include_str!("sieve.rs.txt"));
const WORDS: Source = Source::Rust(include_str!("words.rs.txt"));

const CASES: [(&str, Source, &str, &str); 12] = [
    ("csmith-1-operations", Source::Csmith(1), "-O0", TWO_OPERATIONS),
    ("csmith-2-select", Source::Csmith(2), "-O0", FOLDS_TO_SELECT),
    ("csmith-3-phi", Source::Csmith(3), "-O0 -g", LEAVES_A_PHI),
    ("csmith-4-hoist", Source::Csmith(4), "-O0", HOISTS),
    ("csmith-6-loop", Source::Csmith(6), "-O2", HAS_A_LOOP),
    ("csmith-7-record", Source::Csmith(7), "-O2 -g", DESCRIBES_A_VALUE),
    ("csmith-8-phi", Source::Csmith(8), "-O1 -g", LEAVES_A_PHI),
    ("rust-sieve-division", SIEVE, "-O", DIVISION),
    ("rust-sieve-loop", SIEVE, "-O -g", HAS_A_LOOP),
    ("rust-sieve-record", SIEVE, "-O -g", DESCRIBES_A_VALUE),
    ("rust-words-cleanup", WORDS, "-O", CLEANS_UP),
    ("rust-words-division", WORDS, "-Copt-level=0 -g", DIVISION),
];

fn shell(folder: &Path, line: &str) -> Result<()> {
    let status = Command::new("sh").args(["-ec", line]).current_dir(folder).status()?;
    ensure!(status.success(), "`{line}` ended with {status}");
    Ok(())
}

fn compile(folder: &Path, source: &Source, flags: &str) -> Result<()> {
    match source {
        Source::Csmith(seed) => shell(
            folder,
            &format!(
                "csmith --seed {seed} --max-funcs 4 -o input.c
                 clang-22 -w {flags} -Xclang -disable-O0-optnone -I/usr/include/csmith -S -emit-llvm input.c"
            ),
        ),
        Source::Rust(text) => {
            fs::write(folder.join("input.rs"), text)?;
            shell(folder, &format!("rustc {flags} --edition 2021 --emit=llvm-ir input.rs"))
        }
    }
}

struct Outcome {
    instructions: usize,
    /// Of the text as `opt` prints it, without comments, so that neither printer has an edge.
    bytes: u64,
    cpu: f64,
}

fn measured(folder: &Path, file: &str, cpu: f64) -> Result<Outcome> {
    shell(
        folder,
        &format!("./test.sh {file}; opt-22 -S <{file} | sed 's/ *;.*//; /^$/d' >plain.ll"),
    )?;
    let instructions = misfold_ir::read(&folder.join(file))?.instruction_count();
    Ok(Outcome { instructions, bytes: folder.join("plain.ll").metadata()?.len(), cpu })
}

fn reduce(folder: &Path, program: &str, leading: &[&str]) -> Result<Outcome> {
    let command = || {
        let mut command = Command::new(program);
        command
            .args(leading)
            .args(["--test=./test.sh", "-o", "output.ll", "input.ll"])
            .current_dir(folder);
        command
    };
    measured(folder, "output.ll", measure::best_of(1, command)?.succeeded()?.cpu)
}

fn main() -> Result<()> {
    let filters: Vec<_> = std::env::args().skip(1).filter(|arg| !arg.starts_with('-')).collect();
    let is_chosen =
        |name: &str| filters.is_empty() || filters.iter().any(|part| name.contains(part));
    println!("Each pair is misfold / llvm-reduce. CPU is in seconds, and includes the script's.");
    println!(
        "{:22}{:>18}{:>8}{:>14}{:>14}{:>16}",
        "", "flags", "input", "instructions", "bytes", "CPU"
    );
    let mut losses = Vec::new();
    for (name, source, flags, script) in CASES.iter().filter(|case| is_chosen(case.0)) {
        let scratch = tempfile::tempdir()?;
        let folder = scratch.path();
        compile(folder, source, flags)?;
        fs::write(folder.join("test.sh"), format!("#!/bin/sh\n{script}\n"))?;
        fs::set_permissions(folder.join("test.sh"), fs::Permissions::from_mode(0o755))?;
        let input = measured(folder, "input.ll", 0.0)?.instructions;
        let ours = reduce(folder, env!("CARGO_BIN_EXE_misfold"), &["reduce"])?;
        let theirs = reduce(folder, "llvm-reduce-22", &[])?;
        let instructions = format!("{} / {}", ours.instructions, theirs.instructions);
        let bytes = format!("{} / {}", ours.bytes, theirs.bytes);
        let cpu = format!("{:.1} / {:.1}", ours.cpu, theirs.cpu);
        println!("{name:22}{flags:>18}{input:>8}{instructions:>14}{bytes:>14}{cpu:>16}");
        if ours.instructions > theirs.instructions
            || ours.bytes > theirs.bytes
            || ours.cpu >= theirs.cpu
        {
            losses.push(*name);
        }
    }
    ensure!(losses.is_empty(), "misfold is larger or slower on {}", losses.join(", "));
    Ok(())
}
