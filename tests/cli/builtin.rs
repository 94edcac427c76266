//! The built-in optimizer: right with no fault on, and found out with any.

use std::path::Path;

use misfold_driver::{Outcome, Spec};
use misfold_passes::Fault;

use crate::support::{Ran, Scratch};

const FILES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/passes/tests/files");
const FAULTS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/passes/tests/faults");

/// The cases in which a campaign must find a fault.
const BUDGET: u64 = 20_000;
const LARGEST_TEST: usize = 15;

#[test]
fn opt_reads_stdin_and_writes_where_it_is_told() {
    let scratch = Scratch::new();
    scratch.write("in.ll", "define i8 @f(i8 %x) {\n  %y = add i8 %x, 0\n  ret i8 %y\n}\n");
    let stdin = std::fs::File::open(scratch.path("in.ll")).unwrap();
    Ran::from(scratch.command("opt -S -passes=instsimplify").stdin(stdin).output().unwrap())
        .exits(0)
        .says("ret i8 %x");
    assert_eq!(scratch.run("opt -passes verify in.ll -S -o out.ll").exits(0).stdout, "");
    assert!(scratch.read("out.ll").contains("ret i8 %y"));
    let printed = scratch.run("opt -passes=print<memoryssa> -disable-output in.ll").exits(0);
    assert!(printed.stdout.is_empty() && printed.stderr.starts_with("MemorySSA for function: f\n"));
    scratch.run("opt -passes=sroa in.ll").exits(2).says("no pass `sroa`");
    scratch.run("opt --fault typo in.ll").exits(2).says("`misfold faults` lists them");
    scratch.run("opt missing.ll").exits(2).says("cannot read missing.ll");
}

#[test]
fn opt_works_as_a_command_under_test() {
    let (scratch, opt) = (Scratch::new(), format!("{} opt", crate::support::MISFOLD));
    let file = format!("--passes gvn '{FAULTS}/gvn-select-ignores-clobber.ll'");
    scratch.run(&format!("check --opt '{opt}' {file}")).exits(0);
    scratch.run(&format!("check --opt '{opt} --fault gvn-select-ignores-clobber' {file}")).exits(1);
}

#[test]
fn the_file_tests_are_refinements() {
    Scratch::new().run(&format!("check --builtin '{FILES}'")).exits(0);
}

#[test]
fn llvm_accepts_what_the_passes_write() {
    let (scratch, spec) = (Scratch::new(), Spec::llvm("rustc").unwrap());
    let mut llvm = spec.start();
    let mut inputs: Vec<_> =
        Path::new(FILES).read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
    inputs.retain(|path| path.extension().is_some_and(|extension| extension == "ll"));
    let generated =
        scratch.run(&format!("generate --seed 1 --count 200 --dialect {}", spec.dialect()));
    scratch.write("generated.ll", generated.exits(0).stdout);
    inputs.push(scratch.path("generated.ll"));
    for input in inputs {
        for pipeline in misfold_passes::CAMPAIGN {
            let line = format!(
                "opt -S '-passes={pipeline}' --dialect {} '{}'",
                spec.dialect(),
                input.display()
            );
            let outcome = llvm.optimize(&scratch.run(&line).exits(0).stdout, "verify");
            assert!(matches!(outcome, Ok(Outcome::Optimized(_))), "{line}: {outcome:?}");
        }
    }
}

#[test]
fn each_fault_breaks_its_smallest_input() {
    let scratch = Scratch::new();
    let listed = scratch.run("faults").exits(0).stdout;
    assert_eq!(listed.lines().count(), Fault::ALL.len());
    for line in listed.lines() {
        let [name, pipeline] = line.split_whitespace().collect::<Vec<_>>()[..] else {
            panic!("{line}")
        };
        let check = format!("check --builtin --passes '{pipeline}' '{FAULTS}/{name}.ll'");
        scratch.run(&check).exits(0);
        scratch.run(&format!("{check} --fault {name}")).exits(1);
    }
}

#[test]
fn a_campaign_finds_and_reduces_each_fault() {
    let is_missed = |fault: &&Fault| {
        let scratch = Scratch::new();
        let line = format!("fuzz --builtin --fault {fault} --passes '{}'", fault.pipeline());
        let summary = scratch
            .run(&format!("{line} --seed 1 --cases {BUDGET} --max-findings 1 --jobs 1 --json"))
            .exits(0)
            .json();
        let test = summary["findings"][0]["test"].as_str().map(|path| scratch.path(path));
        test.is_none_or(|test| misfold_ir::read(&test).unwrap().instruction_count() > LARGEST_TEST)
    };
    assert_eq!(Fault::ALL.iter().filter(is_missed).collect::<Vec<_>>(), [] as [&Fault; 0]);
}

#[test]
fn a_campaign_finds_nothing_with_no_fault_on() {
    let summary =
        Scratch::new().run("fuzz --builtin --seed 1 --cases 3000 --jobs 1 --json").exits(0).json();
    assert_eq!(summary["findings"], serde_json::json!([]));
    assert_eq!(summary["pending"], 0);
    assert!(summary["judged"].as_u64().unwrap() > 1000, "{summary}");
}

/// `CSMITH_PROGRAMS=N` tries more than a few.
#[test]
#[ignore = "needs csmith, clang-22 and llvm-22"]
fn csmith_programs_keep_their_checksums() {
    let count = std::env::var("CSMITH_PROGRAMS").map_or(2, |count| count.parse().unwrap());
    let scratch = Scratch::new();
    let checksum =
        |file: &str, seconds: u32| scratch.shell(&format!("timeout {seconds} lli-22 -O0 {file}"));
    // Csmith does not promise that a program ends.
    let programs = (1..).filter_map(|seed| {
        scratch.shell(&format!("csmith --seed {seed} -o program.c")).exits(0);
        scratch.shell("clang-22 -w -I/usr/include/csmith -O1 -Xclang -disable-llvm-passes -S -emit-llvm program.c -o memory.ll").exits(0);
        scratch.shell("opt-22 -S -passes=sroa memory.ll -o registers.ll").exits(0);
        Some((seed, checksum("registers.ll", 5))).filter(|(_, ran)| ran.code == Some(0))
    });
    for (seed, expected) in programs.take(count) {
        for input in ["memory.ll", "registers.ll"] {
            scratch
                .run(&format!("opt -passes=default<O2> -verify-memoryssa {input} -o out.ll"))
                .exits(0);
            assert_eq!(
                checksum("out.ll", 120).exits(0).stdout,
                expected.stdout,
                "seed {seed}, {input}"
            );
        }
    }
}
