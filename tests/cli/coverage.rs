//! `misfold coverage`, and a campaign with coverage feedback.

#![cfg(all(target_os = "linux", target_arch = "x86_64"))]

use std::fs;

use crate::support::Scratch;

#[test]
fn an_author_learns_whether_a_function_ran() {
    let scratch = Scratch::new();
    scratch.write("a.ll", "define i8 @f(i8 %x) {\n  %y = udiv i8 %x, 4\n  ret i8 %y\n}\n");
    let line = "coverage --llvm rustc --passes instcombine a.ll --function 'InstCombinerImpl::*Div' --top 99";
    let ran = scratch.run(line).exits(0);
    let reached = |name| {
        let row = ran.stdout.lines().find(|row| row.ends_with(name)).unwrap();
        row.split_whitespace().next().unwrap().parse::<u32>().unwrap()
    };
    assert!(reached("::commonIDivTransforms") > 0 && reached("::visitFDiv") == 0, "{ran:?}");
    assert!(reached(" blocks") > 1000 && ran.stdout.ends_with(" blocks\n"));
    scratch.run("coverage --builtin --passes gvn a.ll").exits(2).says("needs a libLLVM");
}

#[test]
fn feedback_keeps_small_functions_and_merges_them() {
    let scratch = Scratch::new();
    let line = "fuzz --llvm rustc --passes sroa --feedback on --jobs 1 --no-reduce --json";
    // A busy machine needs longer to get as far as slicing.
    let mut summaries = [1, 4, 16, 64]
        .into_iter()
        .map(|seconds| scratch.run(&format!("{line} --time {seconds}s")).exits(0).json());
    let summary = summaries.find(|_| scratch.path("misfold-out/corpus").exists()).unwrap();
    assert!(summary["blocks"].as_u64().unwrap() > 1000, "{summary}");
    scratch.run("triage merge --out merged misfold-out").exits(0);
    let kept: Vec<_> = fs::read_dir(scratch.path("merged/corpus")).unwrap().flatten().collect();
    assert!(!kept.is_empty());
    for file in kept {
        let module = misfold_ir::read(&file.path()).unwrap();
        assert!(module.instruction_count() <= 40);
        assert_eq!(
            module.definitions().filter(|&(id, _)| !module[id].linkage.is_local()).count(),
            1
        );
    }
    let counted =
        scratch.run(&format!("{line} --cases 32 --out counted")).exits(0).says("unguided");
    assert!(counted.json()["blocks"].is_null() && !scratch.path("counted/corpus").exists());
}

#[test]
fn sweeps_around_the_shipped_rewrites_are_small_and_follow_the_seed() {
    let scratch = Scratch::new();
    let count = |flags: &str| {
        let line =
            "fuzz --llvm rustc --passes instcombine --seed 1 --cases 3000 --no-reduce --json";
        let summary = scratch.run(&format!("{line} {flags}")).exits(0).json();
        ["generated", "instructions", "changed"].map(|it| summary[it].as_u64().unwrap())
    };
    let swept = count("--jobs 1 --out a");
    assert_eq!(swept, count("--jobs 3 --out b"));
    let generated = count("--no-rewrites --out c");
    assert!(swept[0] == generated[0] && swept[1] * 5 < generated[1] * 4, "{swept:?} {generated:?}");
}
