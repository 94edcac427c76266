//! Pipelines that end in a code generator.

#![cfg(all(target_os = "linux", target_arch = "x86_64"))]

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use serde_json::Value;

use crate::support::Scratch;

/// Integers, floats, vectors, memory, a loop, calls of all kinds, and a table.
const EVERYTHING: &str = r#"
@table = internal constant [4 x i16] [i16 3, i16 -1, i16 70, i16 9]
@count = global i32 5
declare i32 @other(ptr, <3 x i8>, double)
declare i64 @strlen(ptr)
declare ptr @calloc(i64, i64)

define { i128, half } @scalars(i11 signext %a, i128 %b, fp128 %q, i2 %i) {
  %wide = sext i11 %a to i128
  %odd = or i128 %b, 1
  %quotient = urem i128 %wide, %odd
  %index = zext i2 %i to i64
  %at = getelementptr i16, ptr @table, i64 %index
  %entry = load i16, ptr %at
  %number = sitofp i16 %entry to fp128
  %sum = fadd fp128 %q, %number
  %single = fptrunc fp128 %sum to float
  %narrow = fptrunc float %single to half
  %first = insertvalue { i128, half } poison, i128 %quotient, 0
  %both = insertvalue { i128, half } %first, half %narrow, 1
  ret { i128, half } %both
}

define i32 @memory(ptr %p, <3 x i8> %v, i8 %n) {
entry:
  %slot = alloca [8 x i8], align 8
  store i64 6513249, ptr %slot
  %length = call i64 @strlen(ptr %slot)
  %block = call ptr @calloc(i64 %length, i64 4)
  %zero = load i8, ptr %block
  br label %loop
loop:
  %i = phi i8 [ %zero, %entry ], [ %next, %loop ]
  %at = getelementptr i8, ptr %p, i8 %i
  store i8 %i, ptr %at
  %next = add i8 %i, 1
  %more = icmp ult i8 %next, %n
  br i1 %more, label %loop, label %done
done:
  %answer = call i32 @other(ptr %slot, <3 x i8> %v, double 1.5)
  %old = load i32, ptr @count
  %kept = load i32, ptr %slot
  store i32 %kept, ptr @count
  %result = add i32 %answer, %old
  ret i32 %result
}
"#;

const SUM: &str = "define i32 @f(i32 %a, i32 %b) {
  %twice = add i32 %a, %a
  %s = sub i32 %twice, %b
  ret i32 %s
}
";

fn verdicts(report: &Value) -> Vec<&str> {
    let functions = report["functions"].as_array().unwrap();
    functions.iter().map(|function| function["verdict"].as_str().unwrap()).collect()
}

/// An `opt` and an `llc` of LLVM 19, whose input goes through `sed` first.
fn faulty_tools(scratch: &Scratch, opt_edit: &str, llc_edit: &str) {
    for (tool, edit) in [("opt", opt_edit), ("llc", llc_edit)] {
        scratch.write(tool, format!("#!/bin/sh\nsed '{edit}' | {tool}-19 \"$@\"\n"));
        fs::set_permissions(scratch.path(tool), fs::Permissions::from_mode(0o755)).unwrap();
    }
}

#[test]
fn right_code_agrees_natively_at_each_level() {
    let scratch = Scratch::new();
    scratch.write("all.ll", EVERYTHING);
    let steps = "--passes 'codegen<O0>' --passes 'default<O1>,codegen<O3;pic>'";
    let report = scratch.run(&format!("check --llvm rustc all.ll {steps} --json")).exits(0).json();
    assert_eq!(verdicts(&report), ["agrees"; 4], "{report}");
}

#[test]
#[ignore = "needs qemu-user"]
fn right_code_agrees_under_the_emulators() {
    let scratch = Scratch::new();
    let runs = "; RUN: llc -mtriple=aarch64 -mattr=+sve < %s\n\
        ; RUN: llc -mtriple=riscv64 -mattr=+m,+d,+v -target-abi lp64d -O1 %s -o -\n";
    let scalable = "define <vscale x 4 x i32> @scaled(<vscale x 4 x i32> %v, <vscale x 4 x i1> %m) {
          %r = select <vscale x 4 x i1> %m, <vscale x 4 x i32> %v, <vscale x 4 x i32> zeroinitializer
          ret <vscale x 4 x i32> %r
        }";
    scratch.write("all.ll", format!("{runs}{EVERYTHING}{scalable}"));
    let report = scratch.run("check --llvm rustc all.ll --json").exits(0).json();
    assert_eq!(verdicts(&report), ["agrees"; 6], "{report}");
}

#[test]
#[ignore = "needs qemu-user, llvm-15, llvm-16, llvm-19 and llvm-22"]
fn each_sample_fails_where_it_is_wrong_and_passes_where_it_is_mended() {
    let scratch = Scratch::new();
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cli/codegen");
    let samples: Vec<_> = folder.read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
    assert!(samples.len() > 10);
    for text in samples.iter().map(|path| fs::read_to_string(path).unwrap()) {
        scratch.write("sample.ll", &text);
        let release = |label| text.lines().find_map(|line| line.strip_prefix(label));
        let check = |release| scratch.run(&format!("check --llvm {release} sample.ll"));
        check(release("; Wrong in: ").unwrap()).exits(1).says("miscompile").says("Seen:");
        if let Some(mended) = release("; Right in: ") {
            check(mended).exits(0);
        }
    }
}

#[test]
#[ignore = "needs qemu-user, LLVM 16 and LLVM 23"]
fn a_fault_of_the_emulator_or_an_adapter_is_not_blamed_on_the_function() {
    let sve = "-mtriple=aarch64 -mattr=+sve";
    for (release, options, functions) in [
        // The range of `vscale` decides how the result is passed.
        (16, sve, "define <8 x float> @f() vscale_range(2,4) { ret <8 x float> zeroinitializer }"),
        // The callee's range binds its caller.
        (
            23,
            sve,
            "define void @f(ptr %p) { call void @g(ptr %p) ret void }
             define void @g(ptr %p) vscale_range(2,2) {
               store <4 x i64> zeroinitializer, ptr %p
               ret void
             }",
        ),
        // qemu 7.2 counts on into the upper half.
        (
            23,
            "-mtriple=riscv64 -mattr=+zbb",
            "define i32 @f(i32 %a) {
               %n = call i32 @llvm.cttz.i32(i32 %a, i1 false)
               ret i32 %n
             }",
        ),
        // GlobalISel's adapter overruns its frame.
        (
            23,
            "-mtriple=riscv64 -global-isel",
            "define half @f(<16 x half> %a) {
               %lane = extractelement <16 x half> %a, i8 1
               ret half %lane
             }",
        ),
    ] {
        let scratch = Scratch::new();
        scratch.write("a.ll", format!("; RUN: llc {options} < %s\n{functions}"));
        let report = scratch.run(&format!("check --llvm {release} a.ll --json")).json();
        assert!(report["bugs"] == 0 && !verdicts(&report).is_empty(), "{report}");
    }
}

#[test]
#[ignore = "needs llvm-19"]
fn the_half_that_is_wrong_is_blamed_and_becomes_the_test() {
    let scratch = Scratch::new();
    scratch.write("sum.ll", SUM);
    let reduce = "reduce sum.ll --opt ./opt --dialect 19 --passes 'instcombine,codegen<O1;pic>'";
    let swap = "s/sub i32 \\(%[a-z0-9]*\\), %b/sub i32 %b, \\1/";

    faulty_tools(&scratch, swap, "");
    scratch.run(reduce).exits(0);
    assert!(scratch.read("reduced.ll").starts_with("; RUN: opt "));

    faulty_tools(&scratch, "", swap);
    scratch.run(reduce).exits(0);
    assert!(scratch.read("reduced.ll").starts_with("; RUN: llc < %s -O2\n"));
    let check = scratch.run("check reduced.ll --opt ./opt --dialect 19");
    check.exits(1).says("Seen:      natively").says("retq");
    scratch.run("check reduced.ll --llvm 19").exits(0);
}

#[test]
#[ignore = "needs llvm-19"]
fn wrong_bytes_in_a_local_that_a_callee_sees_are_shown() {
    let scratch = Scratch::new();
    let local = "declare void @h(ptr)
        define void @f() {
          %slot = alloca i8
          store i8 65, ptr %slot
          call void @h(ptr %slot)
          ret void
        }";
    scratch.write("local.ll", local);
    faulty_tools(&scratch, "", "s/store i8 65/store i8 66/");
    let check = scratch.run("check local.ll --opt ./opt --dialect 19 --passes codegen");
    check.exits(1).says("[41] at offset 0 of argument 1").says("[42] at offset 0 of argument 1");
}

#[test]
fn what_cannot_be_run_or_compiled_is_inconclusive_by_name() {
    let scratch = Scratch::new();
    let check =
        |name: &str, flags: &str| format!("check --llvm rustc {name} --passes codegen {flags}");
    scratch.write("sum.ll", SUM);
    scratch.run(&check("sum.ll", "--triple armv7-linux-gnueabihf")).exits(3).says("only compiled");

    let mut without_qemu = scratch.command(&check("sum.ll", "--triple aarch64-linux-gnu"));
    let sysroot = scratch.shell("rustc --print sysroot").stdout;
    without_qemu.env("PATH", format!("{}/bin", sysroot.trim()));
    crate::support::Ran::from(without_qemu.output().unwrap()).exits(3).says("install qemu-user");

    let scalable = "define void @f(ptr %p, <vscale x 2 x i64> %v) {
          store <vscale x 2 x i64> %v, ptr %p
          ret void
        }";
    scratch.write("scalable.ll", scalable);
    scratch.run(&check("scalable.ll", "")).exits(3).says("the target does not support this");

    let sine = "define double @f(double %x) {
          %r = call double @llvm.sin.f64(double %x)
          ret double %r
        }";
    scratch.write("sine.ll", sine);
    scratch.run(&check("sine.ll", "")).exits(3).says("a call to sin in machine code");
}

#[test]
fn a_bad_step_is_refused() {
    let scratch = Scratch::new();
    scratch.write("sum.ll", SUM);
    let check = |flags: &str| scratch.run(&format!("check sum.ll {flags}")).exits(2);
    check("--llvm rustc --passes 'codegen<O2>,gvn'").says("only be the last step");
    check("--llvm rustc --passes 'codegen<fast>'").says("no parameter `fast`");
    check("--llvm rustc --passes 'codegen<O2;+avx9>'").says("+avx9");
    check("--builtin --passes codegen").says("no code generator");
}

#[test]
fn a_campaign_judges_most_of_what_it_generates() {
    let scratch = Scratch::new();
    let flags = "--passes 'codegen<O2;cpu=x86-64-v2>' --cases 200 --seed 1 --jobs 1 --no-reduce";
    let summary = scratch.run(&format!("fuzz --llvm rustc {flags} --json")).exits(0).json();
    assert!(summary["judged"].as_u64().unwrap() >= 170, "{summary}");
}
