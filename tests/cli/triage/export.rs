//! Exported tests, under the real `lit` and FileCheck, and bug reports.

use super::*;

const TOOLS: &str = "/usr/lib/llvm-22/bin";

/// Runs `lit` on a folder, with `opt` and `llc` standing for the given command.
fn lit(scratch: &Scratch, folder: &str, opt: &str) -> Ran {
    let config = format!(
        "import lit.formats\n\
         config.name, config.suffixes = 'exported', ['.ll']\n\
         config.available_features = ['x86-registered-target']\n\
         config.test_format = lit.formats.ShTest()\n\
         config.substitutions.append((r'\\b(opt|llc) <', {opt:?} + ' <'))\n"
    );
    scratch.write(&format!("{folder}/lit.cfg"), config);
    shell(scratch, &format!("PATH=$PATH:{TOOLS} {TOOLS}/lit -v {folder}"))
}

fn exported(scratch: &Scratch, arguments: &str) -> [String; 2] {
    let paths = scratch.run(&format!("triage export {arguments}")).exits(0).stdout;
    [0, 1].map(|index| scratch.read(paths.lines().nth(index).unwrap()))
}

#[test]
fn without_a_reference_the_test_records_the_bug_under_a_fixme() {
    let [test, report] = exported(&with_sample(), "instcombine");
    assert_eq!(test, include_str!("exported.ll"));
    assert_eq!(report, include_str!("exported.md"));
}

#[test]
#[ignore = "needs Debian's llvm-19, llvm-22 and llvm-22-tools"]
fn checks_from_a_good_release_fail_only_while_the_bug_is_there() {
    let scratch = with_sample();
    let [test, _] = exported(&scratch, "instcombine --checks-from 22 --to good");
    assert!(!test.contains("FIXME"), "{test}");
    lit(&scratch, "good", "opt-22").exits(0).says("Passed: 1");
    lit(&scratch, "good", "opt-19").exits(1).says("Failed: 1").says("CHECK");
    scratch.run("check --llvm 19 good").exits(1);

    scratch
        .run("triage export instcombine --checks-from 19 --to bad")
        .exits(0)
        .says("fails this test too");
    lit(&scratch, "bad", "opt-19").exits(0).says("Passed: 1");
    lit(&scratch, "bad", "opt-22").exits(1).says("Failed: 1");
}

#[test]
#[ignore = "needs Debian's llvm-22-tools"]
fn a_crash_is_expected_to_fail_until_a_reference_gives_checks() {
    let scratch = Scratch::new();
    let faulty = "misfold opt --fault gvn-translation-assumes-phi";
    scratch.run(&format!("{FUZZ_CRASH} {ONCE} --seed 1")).exits(0);
    exported(&scratch, "--to today");
    lit(&scratch, "today", faulty).exits(0).says("Expectedly Failed: 1");
    exported(&scratch, "--checks-from builtin --to fixed");
    lit(&scratch, "fixed", "misfold opt").exits(0).says("Passed: 1");
    lit(&scratch, "fixed", faulty).exits(1).says("Failed: 1");
}

/// Gives the sample's miscompile another source, and what `opt` makes of it.
fn export_with_source(source: &str, pipeline: &str) -> Scratch {
    let scratch = with_sample();
    scratch.write("source.ll", source);
    let output = shell(&scratch, &format!("opt-22 -S -passes='{pipeline}' < source.ll")).exits(0);
    edit_example(&scratch, |example| {
        example["pipeline"] = pipeline.into();
        example["source"] = source.into();
        example["output"] = output.stdout.into();
    });
    exported(&scratch, "instcombine --to tests");
    scratch
}

#[test]
#[ignore = "needs Debian's llvm-22 and llvm-22-tools"]
fn checks_match_whatever_the_ir_spells() {
    let awkward = r#"%pair = type { [2 x [2 x i8]], { { i8 } } }
@text = constant [24 x i8] c"RUN: false CHECK: [[X]]\00"
declare void @use(ptr, [1 x [1 x i8]])
define i8 @"odd [[name]]"(ptr %a.b, ptr %a_b, i8 %0, i1 %"c {{") {
  %2 = getelementptr %pair, ptr %a.b, i64 1
  %pair = load i8, ptr %2, !range !0
  call void @use(ptr %a_b, [1 x [1 x i8]] [[1 x i8] c"x"]) nounwind "key"="[[{{"
  switch i8 %0, label %3 [ i8 1, label %"the end" ]
3:
  br i1 %"c {{", label %3, label %"the end"
"the end":
  ret i8 %pair
}
!0 = !{i8 0, i8 2}
"#;
    lit(&export_with_source(awkward, "verify"), "tests", "opt-22").exits(0).says("Passed: 1");
    for (pipeline, seed) in [("default<O2>", 1), ("function-attrs", 2), ("loop-vectorize", 3)] {
        let generate =
            format!("generate --count 40 --seed {seed} --passes {pipeline} --dialect 22");
        let scratch = export_with_source(&Scratch::new().run(&generate).exits(0).stdout, pipeline);
        lit(&scratch, "tests", "opt-22").exits(0).says("Passed: 1");
    }
}

#[test]
fn a_test_for_a_triple_requires_its_back_end() {
    let [test, _] = exported(&with_sample(), "crash");
    assert!(test.contains("\n; REQUIRES: x86-registered-target\n"), "{test}");
}

#[test]
fn a_link_holds_its_case() {
    let scratch = with_sample();
    exported(&scratch, "instcombine --to out");
    let state = |site| {
        let decode = "sed 's|.*clientstate/||; s|)$||' | basenc --base64url -d";
        shell(&scratch, &format!("grep -h {site} out/*.md | {decode}")).exits(0).json()["sessions"]
            [0]
        .take()
    };
    assert_eq!(
        state("godbolt")["compilers"][0],
        json!({"id": "opt1910", "options": "-passes='instcombine<no-verify-fixpoint>'"})
    );
    scratch.write("pair.ll", state("alive2")["source"].as_str().unwrap());
    scratch.run("compare pair.ll --dialect 19").exits(1);
}

#[test]
#[ignore = "needs Debian's llvm-16, llvm-19 and llvm-22-tools"]
fn a_bug_in_a_code_generator_becomes_a_test_for_llc() {
    let scratch = Scratch::new();
    scratch.write("a.ll", include_str!("../codegen/x86-negation-nuw-cse.ll"));
    scratch.run("triage import a.ll --llvm 16").exits(0);
    scratch.run("triage list").exits(0).says("codegen (x86_64, SelectionDAG) miscompiles");
    assert!(contents(&scratch.path("misfold-out")).keys().any(|it| it.ends_with("compiled.s")));

    let [test, report] = exported(&scratch, "--checks-from 19 --to good");
    assert!(!test.contains("FIXME") && report.contains("```asm"), "{test}{report}");
    lit(&scratch, "good", "llc-19").exits(0).says("Passed: 1");
    lit(&scratch, "good", "llc-16").exits(1).says("Failed: 1").says("CHECK");

    exported(&scratch, "--to bad");
    lit(&scratch, "bad", "llc-16").exits(0).says("Passed: 1");
    lit(&scratch, "bad", "llc-19").exits(1).says("Failed: 1");
}
