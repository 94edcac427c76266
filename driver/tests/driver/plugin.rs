//! A pass plugin in the workers, and a focus on it or on a part of LLVM.

#![cfg(all(target_os = "linux", target_arch = "x86_64"))]

use std::path::{Path, PathBuf};
use std::process::Command;

use misfold_driver::{Error, Flags, Focus, FocusedFunction, Optimizer, Reach, Spec};

use crate::{SAMPLE, optimized};

const TESTS: &str = include_str!("../plugin/folds.ll");
const DEBIANS_22: &str = "/usr/lib/llvm-22";

fn plugin() -> [PathBuf; 1] {
    let plugin = Path::new(env!("CARGO_TARGET_TMPDIR")).join("folds.so");
    assert!(Command::new("tests/plugin/build.sh").arg(&plugin).status().unwrap().success());
    [plugin]
}

pub fn with_mistake(name: &str) -> Spec {
    let flags = Flags { llvm_args: vec![format!("-folds-mistake={name}")], ..Flags::default() };
    Spec::llvm(DEBIANS_22).unwrap().with_plugins(&plugin()).unwrap().with_flags(flags)
}

fn reach(optimizer: &mut Optimizer, pipeline: &str, body: &str) -> Reach {
    optimized(optimizer, &format!("define i8 @f(i8 %x) {{\n{body}\nret i8 %r\n}}"), pipeline);
    optimizer.take_reach().unwrap()
}

fn function(focus: &Focus, name: &str) -> FocusedFunction {
    let functions = focus.functions();
    let found = functions.iter().find(|function| function.name == name);
    found.unwrap_or_else(|| panic!("no {name} in {functions:#?}")).clone()
}

#[test]
#[ignore = "needs Debian's llvm-22-dev and clang-22"]
fn a_plugin_does_in_a_worker_what_it_does_in_opt() {
    let library = with_mistake("inexact-division");
    assert!(
        library.is_library() && library.has_plugin() && !library.without_plugins().has_plugin()
    );
    assert!(library.selector().contains(&"--plugin".into()));
    let command = Spec::command("opt-22", None).unwrap().with_plugins(&plugin()).unwrap();
    let (mut ours, mut theirs) =
        (library.start(), command.with_flags(library.flags.clone()).start());
    let inexact = TESTS.replace("sdiv exact", "sdiv");
    for pipeline in ["folds", "function(instsimplify,folds),globaldce"] {
        let output = optimized(&mut ours, &inexact, pipeline);
        assert!(output.contains("ashr") && !output.contains("select i1"), "{output}");
        assert_eq!(output, optimized(&mut theirs, &inexact, pipeline));
    }
    let stock = library.without_plugins().with_flags(Flags::default());
    assert!(matches!(stock.start().validate("folds"), Err(Error::Pipeline { .. })));
}

#[test]
#[ignore = "needs Debian's llvm-22-dev and clang-22"]
fn a_campaign_on_a_plugin_runs_its_passes() {
    let catalogue = with_mistake("none").start().catalogue().unwrap();
    assert_eq!(
        catalogue.run.iter().map(|it| it.pipeline.to_string()).collect::<Vec<_>>(),
        ["folds"]
    );
}

#[test]
#[ignore = "needs Debian's llvm-22-dev and clang-22"]
fn a_library_that_cannot_be_given_a_plugin_is_tested_through_its_opt() {
    let tree = tempfile::tempdir().unwrap();
    let script = "mkdir lib bin && ln -s \"$0/bin/opt\" bin && sed s/registerLoopAnalyses/registerLoopAnalysez/g \
        <\"$0/lib/libLLVM.so\" >lib/libLLVM.so.22.1";
    let mut copy = Command::new("sh");
    assert!(
        copy.args(["-c", script, DEBIANS_22])
            .env("LC_ALL", "C")
            .current_dir(&tree)
            .status()
            .unwrap()
            .success()
    );
    let library = Spec::llvm(tree.path().to_str().unwrap()).unwrap();
    let spec = library.with_plugins(&plugin()).unwrap();
    assert!(library.is_library() && !spec.is_library() && spec.has_plugin());
    assert!(optimized(&mut spec.start(), TESTS, "folds").contains("ashr"));
}

#[test]
#[ignore = "needs LLVM 15 to 23, and Debian's llvm-22-dev and clang-22"]
fn a_plugin_that_does_not_fit_is_refused() {
    for release in ["16", "19", "21", "23"] {
        let error = Spec::llvm(release).unwrap().with_plugins(&plugin()).unwrap_err().to_string();
        assert!(error.contains("folds.so") && error.contains("built for"), "{error}");
    }
    for path in ["/no/such/plugin.so", "tests/plugin/folds.ll"] {
        let error = Spec::llvm(DEBIANS_22).unwrap().with_plugins(&[path.into()]).unwrap_err();
        assert!(error.to_string().contains(path.rsplit('/').next().unwrap()), "{error}");
    }
}

#[test]
#[ignore = "needs Debian's llvm-22-dev and clang-22"]
fn each_test_that_a_case_passes_takes_it_deeper() {
    let (spec, focus) = with_mistake("none").with_focus(&["foldShiftPair".into()]).unwrap();
    let mut llvm = spec.start();
    let cases = [
        "%r = lshr i8 %x, 1",
        "%s = shl i8 %x, 1\n%r = lshr i8 %s, 2",
        "%s = shl i8 %x, 2\n%r = lshr i8 %s, 1",
    ];
    let reaches = cases.map(|body| reach(&mut llvm, "folds", body));
    let depth = |reach: &Reach| {
        let own = reach.blocks.iter().filter(|&&block| focus.is_own(block));
        own.map(|&block| focus.depth_of(block)).max().unwrap()
    };
    assert!(depth(&reaches[0]) < depth(&reaches[1]) && depth(&reaches[1]) < depth(&reaches[2]));
    assert_eq!(reaches.each_ref().map(|reach| !reach.changes.is_empty()), [false, false, true]);
    assert_eq!(reach(&mut llvm, "dce", cases[2]), Reach::default());

    let fold = function(&focus, "foldShiftPair");
    assert!(fold.cases == 3 && (1..fold.blocks).contains(&fold.reached), "{fold:?}");
}

#[test]
#[ignore = "needs Debian's llvm-22-dev and clang-22"]
fn a_plugin_is_its_own_focus_and_has_coverage() {
    let (spec, coverage) = with_mistake("none").with_coverage().unwrap();
    let (spec, focus) = spec.with_focus(&[]).unwrap();
    reach(&mut spec.start(), "folds", "%r = mul i8 %x, 4");
    let mut sources = include_str!("../plugin/folds.cpp").lines();
    let line = 1 + sources.position(|line| line.contains("Builder.CreateAShr")).unwrap();
    let division = function(&focus, "foldSignedDivision");
    assert!(division.missed_lines.contains(&format!("folds.cpp:{line}")), "{division:?}");
    assert_eq!(function(&focus, "Folds::run").cases, 1);
    assert!(focus.functions().len() < 15, "{:?}", focus);
    assert!(
        coverage.functions().iter().any(|it| it.name == "foldMulByPowerOfTwo" && it.reached > 0)
    );
}

#[test]
fn probes_stay_armed_until_a_block_is_common_and_outlive_a_crash() {
    let plain = Spec::llvm("rustc").unwrap();
    let (spec, focus) = plain.with_focus(&["InstCombinerImpl::visitSRem".into()]).unwrap();
    let mut llvm = spec.start();
    let expected = optimized(&mut plain.start(), SAMPLE, "instcombine");
    assert_eq!(optimized(&mut llvm, SAMPLE, "instcombine"), expected);
    assert_eq!(llvm.take_reach().unwrap(), Reach::default());

    let first = reach(&mut llvm, "instcombine", "%r = srem i8 %x, 7").blocks;
    llvm.optimize(SAMPLE, "trigger-crash-function").unwrap();
    let second = reach(&mut llvm, "instcombine", "%r = srem i8 %x, 7").blocks;
    assert!(first.len() > 50 && second.len() > first.len() * 9 / 10, "{first:?}");
    let last = (0..300).map(|_| reach(&mut llvm, "instcombine", "%r = srem i8 %x, 7")).last();
    assert!(last.unwrap().blocks.len() < first.len() / 2);
    assert_eq!(function(&focus, "llvm::InstCombinerImpl::visitSRem").cases, 302);
}

#[test]
fn a_pattern_that_matches_nothing_gets_near_names() {
    let spec = Spec::llvm("rustc").unwrap();
    assert!(spec.has_function("InstCombiner*visitSRem") && !spec.has_function("visitSelectInstr"));
    let error =
        spec.with_focus(&["InstCombiner::visitSelectInstr".into()]).unwrap_err().to_string();
    assert!(error.contains("llvm::InstCombinerImpl::visitSelectInst"), "{error}");
}
