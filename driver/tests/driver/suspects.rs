//! Naming the function at fault, where it is known.

#![cfg(all(target_os = "linux", target_arch = "x86_64"))]

use misfold_driver::{Flags, Spec, Suspects};
use misfold_ir::Module;

use crate::SAMPLE;
use crate::plugin::with_mistake;

/// Takes an output for wrong if it holds `mark`.
fn suspects(spec: &Spec, ir: &str, pipeline: &str, mark: &str) -> Suspects {
    let source = misfold_ir::parse(ir.as_bytes()).unwrap();
    spec.start().suspects(&source, pipeline, &mut |_, output| Some(!output.contains(mark))).unwrap()
}

fn names(suspects: &Suspects, most: usize) -> Vec<&str> {
    suspects.functions.iter().take(most).map(|suspect| suspect.function.as_str()).collect()
}

#[test]
#[ignore = "needs Debian's llvm-22-dev and clang-22"]
fn a_plugins_fold_is_named_with_its_line() {
    let ir = "define i8 @f(i8 %x) {\n%a = mul i8 %x, 2\n%r = sdiv i8 %a, 4\nret i8 %r\n}";
    let found = suspects(&with_mistake("inexact-division"), ir, "folds", "ashr");
    let line = include_str!("../plugin/folds.cpp").lines().position(|it| it.contains("CreateAShr"));
    assert_eq!(names(&found, 1), ["foldSignedDivision"], "{found:?}");
    assert_eq!(found.functions[0].line, Some(format!("folds.cpp:{}", line.unwrap() + 1)));
    assert!(found.caveat.unwrap().contains("stripped"));
}

#[test]
#[ignore = "needs conda-forge's LLVM 19"]
fn an_analysis_that_is_on_no_stack_is_named() {
    let ir = "define i8 @f(i8 noundef %x) {\n%r = freeze i8 %x\nret i8 %r\n}";
    let found = suspects(&Spec::llvm("19").unwrap(), ir, "instsimplify", "ret i8 %x");
    assert!(names(&found, 3).contains(&"isGuaranteedNotToBeUndefOrPoison"), "{found:?}");
    assert_eq!(found.caveat, None);
}

#[test]
#[ignore = "needs conda-forge's LLVM 19"]
fn a_short_list_is_filled_up_with_what_led_to_the_change() {
    let ir = "define i8 @f(i8 %x, i8 %y) {\n%c = icmp eq i8 %x, %y\n\
        %r = select i1 %c, i8 %x, i8 %y\nret i8 %r\n}";
    let source = misfold_ir::parse(ir.as_bytes()).unwrap();
    // No forced branch can satisfy this judge.
    let mut is_right = |module: &Module, _: &str| Some(module.to_string() != source.to_string());
    let found =
        Spec::llvm("19").unwrap().start().suspects(&source, "instsimplify", &mut is_right).unwrap();
    assert!(names(&found, 5).iter().any(|name| name.starts_with("simplify")), "{found:?}");
}

#[test]
fn the_fold_that_made_an_instruction_is_named() {
    let ir = "define i8 @f(i8 %x, i8 %y) {\n%r = srem i8 %x, -7\n%s = sub i8 %r, 1\nret i8 %s\n}";
    let found = suspects(&Spec::llvm("rustc").unwrap(), ir, "instcombine", ", 7\n");
    assert!(names(&found, 3).contains(&"llvm::InstCombinerImpl::visitSRem"), "{found:?}");
}

#[test]
fn a_crash_and_invalid_output_have_suspects() {
    let spec = Spec::llvm("rustc").unwrap();
    for (pipeline, culprit) in [
        ("trigger-crash-function", "TriggerCrashFunctionPass::run"),
        ("function(trigger-verifier-error)", "TriggerVerifierErrorPass::run"),
    ] {
        let found = suspects(&spec, SAMPLE, pipeline, "no such text");
        assert!(names(&found, 2).contains(&culprit), "{found:?}");
    }
}

#[test]
fn a_hang_is_traced_to_its_loop() {
    let llvm_args =
        ["-unroll-count=200000000", "-unroll-threshold=4000000000"].map(String::from).into();
    let spec = Spec::llvm("rustc").unwrap().with_flags(Flags { llvm_args, ..Flags::default() });
    let found =
        suspects(&spec, &SAMPLE.replace("%next, %n\n", "%next, 200000000\n"), "loop-unroll", "");
    assert!(names(&found, 3).contains(&"llvm::UnrollLoop"), "{found:?}");
}

#[test]
fn an_optimizer_that_cannot_be_traced_says_so() {
    let found = suspects(&Spec::builtin(&[]).unwrap(), SAMPLE, "gvn", "");
    assert!(found.functions.is_empty() && found.caveat.unwrap().contains("libLLVM"));
}
