//! `--focus`, `--diff`, and a plugin's own code as the default focus.

#![cfg(all(target_os = "linux", target_arch = "x86_64"))]

use serde_json::Value;

use crate::support::Scratch;

const PLUGIN: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/driver/tests/plugin");
const MISTAKES: [&str; 8] = [
    "nsw-on-sign-bit",
    "inexact-division",
    "any-right-shift",
    "outer-flag-only",
    "bound-overflows",
    "poison-arm",
    "nan-operand",
    "call-between",
];

fn focused<'s>(summary: &'s Value, name: &str) -> &'s Value {
    let mut functions = summary["focus"].as_array().unwrap().iter();
    functions.find(|it| it["name"].as_str().unwrap().ends_with(name)).expect(name)
}

/// A command that fuzzes the test plugin.
fn fuzz_plugin(scratch: &Scratch) -> String {
    let plugin = concat!(env!("CARGO_TARGET_TMPDIR"), "/folds.so");
    scratch.shell(&format!("'{PLUGIN}/build.sh' '{plugin}'")).exits(0);
    format!("fuzz --llvm /usr/lib/llvm-22 --plugin '{plugin}' --seed 1 --jobs 1 --fail-on-new")
}

#[test]
fn a_diff_gives_the_functions_to_aim_at_and_the_tests_to_mutate() {
    let scratch = Scratch::new();
    scratch.write(
        "patch.diff",
        "--- a/AddSub.cpp\r\n+++ b/AddSub.cpp\r\n\
         @@ -9,1 +9,2 @@ Instruction *InstCombinerImpl::visitSub(BinaryOperator &I) {\r\n+  fold();\r\n\
         @@ -90,1 +91,2 @@ static Value *inlinedAway(Value *V) {\r\n+  fold();\r\n\
         --- /dev/null\r\n+++ b/sub.ll\r\n@@ -0,0 +1,5 @@\r\n+; RUN: opt -passes=instcombine -S %s\r\n\
         +define i8 @f(i8 %x) {\r\n+  %r = sub i8 %x, 3\r\n+  ret i8 %r\r\n+}\r\n",
    );
    let ran = scratch.run("fuzz --llvm rustc --diff patch.diff --cases 400 --jobs 1 --json");
    let summary = ran.exits(0).says("cannot aim at inlinedAway").says("mutants of 1 file").json();
    let count = |name| focused(&summary, "visitSub")[name].as_u64().unwrap();
    assert!((30..=400).contains(&count("cases")) && summary["generated"] == 400, "{summary}");
    assert!((1..count("blocks")).contains(&count("reached")), "{summary}");

    scratch.write("notes.txt", "Fold more.\n");
    scratch.run("fuzz --llvm rustc --diff notes.txt").exits(2).says("not a unified diff");
}

#[test]
fn a_focus_that_never_ran_is_the_first_thing_said() {
    let line = "fuzz --llvm rustc --passes sroa --cases 64 --jobs 1 --focus";
    let ran = Scratch::new().run(&format!("{line} InstCombinerImpl::visitSub")).exits(0);
    assert!(ran.stdout.split("\n\n").nth(1).unwrap().starts_with("No case ran"), "{ran:?}");
    Scratch::new().run(&format!("{line} visitSubb")).exits(2).says("near names");
}

#[test]
fn a_plugins_tests_are_not_run_without_it() {
    let line = format!("fuzz --llvm rustc --cases 10 --corpus '{PLUGIN}/folds.ll'");
    Scratch::new().run(&line).exits(2).says("give --plugin");
}

#[test]
#[ignore = "needs Debian's llvm-22-dev and clang-22"]
fn each_mistake_of_a_plugin_is_found_around_its_tests() {
    let scratch = Scratch::new();
    let line = format!("{} --corpus '{PLUGIN}/folds.ll' --cases 20000", fuzz_plugin(&scratch));
    for mistake in MISTAKES {
        let aimed = format!("{line} --llvm-arg=-folds-mistake={mistake} --max-findings 1");
        scratch.run(&format!("{aimed} --out {mistake}")).exits(1);
    }
}

#[test]
#[ignore = "needs Debian's llvm-22-dev and clang-22"]
fn a_sound_plugin_has_no_finding_and_evidence_that_its_folds_ran() {
    let scratch = Scratch::new();
    let line = format!("{} --passes folds", fuzz_plugin(&scratch));
    let summary = scratch.run(&format!("{line} --cases 4000 --json")).exits(0).json();
    assert!(focused(&summary, "foldShiftPair")["cases"].as_u64().unwrap() > 1000, "{summary}");
    let brief = scratch.run(&format!("{line} --cases 64 --out brief")).exits(0);
    brief.says("Focused function").says("never ran: folds.cpp:");
}
