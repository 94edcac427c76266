//! `misfold check` and `misfold passes`.

use serde_json::json;

use crate::support::Scratch;

const FOLDS: &str = "\
define i8 @folds(i8 %x) {
  %y = mul i8 %x, 2
  ret i8 %y
}

define i8 @stays(i8 %x) {
  ret i8 %x
}
";

/// An optimizer that does nothing but edit its input with `sed`.
fn editor(edit: &str) -> String {
    format!("--dialect 22 --opt \"sh -c 'sed \\\"{edit}\\\"'\"")
}

#[test]
fn a_sound_pass_agrees_on_so_many_inputs() {
    let scratch = Scratch::new();
    scratch.write("a.ll", FOLDS);
    let line = "check --llvm rustc --passes instcombine a.ll";
    let ran = scratch.run(line).exits(0).says("@folds: agrees on 25").says("1 function unchanged");
    assert!(ran.stdout.starts_with("Checking with LLVM "));
    let functions = &scratch.run(&format!("{line} --json")).exits(0).json()["functions"];
    assert_eq!(functions[0]["exhaustive"], true);
    assert_eq!(functions[1]["verdict"], "unchanged");
}

#[test]
fn a_divergence_is_explained() {
    let scratch = Scratch::new();
    scratch.write("a.ll", FOLDS);
    let line = format!("check {} --passes gvn a.ll", editor("s/mul/mul nsw/"));
    let ran = scratch.run(&line).exits(1).says("@folds: miscompile").says("Input:").says("poison");
    ran.says("At fault:  %y = mul nsw").says("-  %y = mul i8").says("+  %y = mul nsw i8");
    let report = scratch.run(&format!("{line} --json")).exits(1).json();
    assert_eq!(report["functions"][0]["failure"]["kind"], "miscompile");
}

#[test]
fn an_accepted_departure_is_listed_and_is_no_bug() {
    let scratch = Scratch::new();
    scratch.write("a.ll", include_str!("check/departure.ll"));
    scratch.run("check --llvm rustc a.ll").exits(0).says("1 accepted departure");
}

#[test]
fn run_lines_give_the_pipeline_and_flags_or_say_why_not() {
    let scratch = Scratch::new();
    let lines = "\
; RUN: opt < %s -passes=instcombine -mtriple=aarch64 -instcombine-code-sinking=0 -S | FileCheck %s
; RUN: lli < %s
; RUN: opt < %s -passes=no-such-pass
; RUN: opt < %s -passes=gvn -no-such-option
";
    scratch.write("tests/deep/a.ll", format!("\u{feff}{lines}{FOLDS}").replace('\n', "\r\n"));
    scratch.write("tests/plain.ll", FOLDS);
    let report = scratch.run("check --llvm rustc tests --json").exits(0).json();
    assert_eq!(report["functions"][0]["pipeline"], "instcombine<no-verify-fixpoint>");
    let skipped = report["skipped"].as_array().unwrap();
    let expected = [
        (json!(2), "lli"),
        (json!(3), "no-such-pass"),
        (json!(4), "-no-such-option"),
        (json!(null), "no RUN line"),
    ];
    assert_eq!(skipped.len(), expected.len());
    for (skipped, (line, why)) in skipped.iter().zip(expected) {
        assert!(
            skipped["line"] == line && skipped["reason"].as_str().unwrap().contains(why),
            "{skipped}"
        );
    }
    scratch.run("check --llvm rustc tests").says("--triple=aarch64").says("a.ll:2: skipped");
    scratch.run("check --llvm rustc tests/plain.ll").exits(2).says("--passes");
}

#[test]
fn nothing_judged_is_not_a_pass() {
    let scratch = Scratch::new();
    scratch.write("skipped.ll", format!("; RUN: lli < %s\n{FOLDS}"));
    scratch.run("check --builtin skipped.ll").exits(3);
    let undefined = "define i8 @f(i8 %x) {\n  %y = udiv i8 %x, 0\n  ret i8 %y\n}\n";
    scratch.write("undefined.ll", undefined);
    scratch
        .run("check --llvm rustc --passes instsimplify undefined.ll")
        .exits(3)
        .says("inconclusive");
}

#[test]
fn one_bad_file_does_not_hide_the_others() {
    let scratch = Scratch::new();
    scratch.write("a.ll", "nonsense");
    scratch.write("b.ll", FOLDS);
    scratch
        .run("check --llvm rustc --passes instcombine .")
        .exits(2)
        .says("a.ll:1:1")
        .says("@folds: agrees");
}

#[test]
fn passes_lists_what_is_run_and_why_the_rest_is_not() {
    let listing = Scratch::new().run("passes --llvm rustc --json").exits(0).json();
    for pipeline in ["gvn", "loop-mssa(licm)", "default<O3>"] {
        assert!(listing["run"].as_array().unwrap().contains(&json!(pipeline)));
    }
    let asan = json!({ "pass": "asan", "reason": "instruments the program" });
    assert!(listing["left_out"].as_array().unwrap().contains(&asan));
}

#[test]
fn a_file_for_a_newer_release_loses_only_its_promises() {
    let scratch = Scratch::new();
    scratch.write("a.ll", FOLDS.replace("mul i8", "or disjoint i8"));
    let line = "check --opt 'sh -c cat' --dialect 16 --passes gvn a.ll";
    scratch.run(line).exits(0).says("dropped what LLVM 16 lacks").says("disjoint");
}

#[test]
fn stdin_is_read_and_one_function_can_be_chosen() {
    let scratch = Scratch::new();
    scratch.write("a.ll", FOLDS);
    let line = "check --llvm rustc --passes instcombine --json";
    let mut piped = scratch.command(&format!("{line} - --function @folds"));
    let stdin = std::fs::File::open(scratch.path("a.ll")).unwrap();
    let report = crate::support::Ran::from(piped.stdin(stdin).output().unwrap()).exits(0).json();
    assert_eq!(report["functions"].as_array().unwrap().len(), 1);
    assert_eq!(report["functions"][0]["function"], "folds");
    scratch.run(&format!("{line} a.ll --function fold")).exits(2).says("defines `@fold`");
}

#[test]
fn optnone_gets_a_hint() {
    let scratch = Scratch::new();
    scratch.write("a.ll", FOLDS.replace("%x) {", "%x) noinline optnone {"));
    let ran = scratch.run("check --llvm rustc --passes instcombine a.ll").exits(0);
    ran.says("2 functions marked `optnone`").says("-disable-O0-optnone");
}

#[test]
fn what_was_left_out_is_said_briefly_beside_the_verdict() {
    let scratch = Scratch::new();
    let unused =
        (0..160).map(|it| format!("define linkonce_odr void @f{it}() {{\n  ret void\n}}\n"));
    let runs = "; RUN: opt -passes=globaldce -S %s\n; RUN: opt -passes=novel -S %s\n";
    scratch.write("a.ll", format!("{runs}{FOLDS}{}", unused.collect::<String>()));
    let ran = scratch.run("check --llvm rustc a.ll").exits(0).says("@f2 and 157 more");
    assert!(ran.stdout.lines().count() < 20, "{ran:?}");
    ran.says("No bug seen. Left out: 160 inconclusive functions, 1 skipped RUN line.");
}
