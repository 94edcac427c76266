//! `--baseline`: only what a change broke is reported.

use serde_json::{Value, json};

use crate::support::Scratch;

/// Both compilers get `lshr` wrong. Only the old one gets `udiv` wrong, and only the new one `slt`.
/// They spell a sum differently, and both are right.
const COMPILERS: &str = "--dialect 22 --opt 'sh new' --baseline-opt 'sh old'";

fn compilers() -> Scratch {
    let scratch = Scratch::new();
    let script = |edits| format!("sed -E 's/= lshr /= ashr /; {edits}'\n");
    scratch.write("old", script("s/= udiv /= sdiv /; s/= add nsw /= add /"));
    scratch.write("new", script("s/icmp slt/icmp sle/"));
    scratch
}

fn function(name: &str, first: &str, second: &str) -> String {
    format!(
        "define i1 @{name}(i8 %x, i8 %y) {{\n  %v = {first} i8 %x, %y\n  %r = icmp {second} i8 %v, 3\n  ret i1 %r\n}}\n"
    )
}

#[test]
fn check_classes_each_function_and_fails_only_on_a_regression() {
    let scratch = compilers();
    let harmless = [
        function("same", "lshr", "eq"),
        function("fixed", "udiv", "eq"),
        function("both-fail", "lshr", "slt"),
        function("both-pass", "add nsw", "eq"),
    ];
    scratch.write("a.ll", harmless.concat());
    scratch.write("b.ll", function("regressed", "xor", "slt"));
    let line = format!("check {COMPILERS} --passes dce a.ll");
    scratch.run(&line).exits(0).says("No regression seen").says("@both-fail: fails in both");
    let report = scratch.run(&format!("{line} b.ll --json")).exits(1).json();
    let functions = report["functions"].as_array().unwrap();
    assert!(functions.iter().all(|it| it["baseline"] == it["function"]), "{report}");
    assert_eq!((functions.len(), &report["bugs"]), (5, &json!(1)));
}

#[test]
fn a_campaign_stores_only_regressions_and_shows_some_fixes() {
    let scratch = compilers();
    let line = format!("fuzz {COMPILERS} --passes instcombine --seed 1 --cases 400 --jobs 1");
    let summary =
        scratch.run(&format!("{line} --max-findings 2 --fail-on-new --json")).exits(1).json();
    for finding in summary["findings"].as_array().unwrap() {
        let test = finding["test"].as_str().unwrap();
        assert!(scratch.read(test).contains("icmp slt"), "{}", scratch.read(test));
        scratch.run(&format!("check --dialect 22 --opt 'sh old' {test}")).exits(0);
    }
    let summary = scratch.run(&format!("{line} --out all --no-reduce --json")).exits(0).json();
    let count = |class: &str| summary["baseline"][class].as_u64().unwrap();
    assert_eq!(count("same") + count("differ"), 400);
    assert!(["regressed", "fixed", "both_fail"].into_iter().all(|it| count(it) > 0), "{summary}");
    scratch
        .run(&format!("{line} --out text --no-reduce"))
        .says("are fixed")
        .says("text/fixed-1.ll");
    scratch.run("check --dialect 22 --opt 'sh old' text/fixed-1.ll").exits(1);
}

#[test]
fn a_library_against_itself_has_nothing_to_judge() {
    let line = "fuzz --llvm rustc --baseline rustc --seed 1 --cases 128 --jobs 1 --json";
    let summary =
        Scratch::new().run(&format!("{line} --passes gvn --passes 'codegen<O2>'")).exits(0).json();
    assert_eq!([&summary["baseline"]["same"], &summary["judged"]], [128, 0]);
    assert_eq!(summary["findings"], Value::Array(Vec::new()));
}

#[test]
fn a_pass_that_the_baseline_lacks_is_said_once() {
    let scratch = Scratch::new();
    let line = "fuzz --llvm rustc --baseline-opt 'sh old' --passes dce,sink --cases 96 --jobs 1";
    scratch.write("old", "exec \"$MISFOLD\" opt \"$@\"");
    let ran = scratch.run(line).exits(0);
    assert_eq!(ran.stderr.matches("lacks `sink`").count(), 1, "{ran:?}");
}

#[test]
#[ignore = "needs LLVM 19 and 22"]
fn two_releases_are_each_held_to_their_own_rules() {
    let scratch = Scratch::new();
    let line = "fuzz --llvm 22 --baseline 19 --passes instcombine --seed 1 --cases 640 --json";
    let summary = scratch.run(&format!("{line} --no-reduce")).exits(0).json();
    let count = |class: &str| summary["baseline"][class].as_u64().unwrap();
    assert!(
        count("same") > count("differ") && count("both_pass") * 2 > count("differ"),
        "{summary}"
    );
}
