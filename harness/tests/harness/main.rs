//! Trials of optimizers whose bugs are known.

mod scripted;

use misfold_harness::{Error, Outcome, Spec, Trial, confirm, trial};
use misfold_ir::Dialect;
use misfold_oracle::{Effort, Options};

use self::scripted::{failure, module, optimizer, optimizer_of};

/// One function for each operation, named after it.
fn batch() -> String {
    let function =
        |op| format!("define i8 @{op}(i8 %a, i8 %b) {{\n  %r = {op} i8 %a, %b\n  ret i8 %r\n}}\n");
    ["add", "sub", "mul", "and", "xor"].map(function).concat()
}

fn run(spec: &Spec, text: &str, pipeline: &str) -> Result<Trial, Error> {
    let options = Options::new(spec.dialect(), Effort::Campaign);
    trial(&mut spec.start(), &module(text), pipeline, &options)
}

/// What became of each function that was not left unchanged.
fn fates(script: &str, text: &str) -> Vec<String> {
    let fate = |(name, outcome)| match outcome {
        Outcome::Unchanged => None,
        Outcome::Agrees { .. } => Some(format!("{name}: agrees")),
        Outcome::Inconclusive(why) => Some(format!("{name}: {why}")),
        Outcome::Fails(failure) => {
            let size = failure.source.definitions().count();
            Some(format!("{name}: {} among {size}", failure.kind()))
        }
    };
    run(&optimizer(script), text, "gvn").unwrap().functions.into_iter().filter_map(fate).collect()
}

#[test]
fn a_miscompile_keeps_the_other_functions_only_if_it_needs_them() {
    for (script, functions) in [("", 1), ("has xor &&", 5)] {
        let spec = optimizer(&format!(r#"{script} edit "s/= sub/= add/""#));
        let trial = run(&spec, &batch(), "mergefunc").unwrap();
        let failure = trial.failures().next().unwrap();
        assert_eq!(failure.source.definitions().count(), functions);
        assert!(confirm(&spec, failure).unwrap().is_some());
    }
}

#[test]
fn each_function_gets_its_own_verdict() {
    let script = r#"edit "s/= (add|sub) i8 %a, %b/= \1 i8 %b, %a/""#;
    assert_eq!(fates(script, &batch()), ["add: agrees", "sub: miscompile among 1"]);
}

#[test]
fn a_broken_batch_is_split_and_the_rest_is_still_judged() {
    for (script, kind) in [
        ("has mul && kill -SEGV $$", "crash"),
        ("has mul && sleep 100", "hang"),
        (r#"edit "s/mul i8 %a/mul i8 %r/""#, "invalid-ir"),
    ] {
        let script = format!(r#"{script}; edit "s/= xor/= or/""#);
        let expected = [format!("mul: {kind} among 1"), "xor: miscompile among 1".into()];
        assert_eq!(fates(&script, &batch()), expected);
    }
}

#[test]
fn a_crash_that_takes_two_functions_keeps_both() {
    assert_eq!(fates("has mul && has xor && kill -SEGV $$", &batch()), ["add: crash among 5"]);
}

#[test]
fn a_miscompile_keeps_the_other_users_of_its_internal_globals() {
    let text = "@g = internal global i8 1
        define i8 @reader() {\n %v = load i8, ptr @g\n ret i8 %v\n}
        define void @writer() {\n store i8 1, ptr @g\n ret void\n}
        define void @stranger() {\n ret void\n}";
    assert_eq!(fates(r#"edit "s/ret i8 %v/ret i8 7/""#, text), ["reader: miscompile among 2"]);
}

#[test]
fn a_divergence_that_needs_an_unmodelled_annotation_does_not_count() {
    let text = r#"define i8 @f(ptr %p) {
          %v = load i8, ptr %p, !invariant.load !0
          ret i8 %v
        }
        !0 = !{}"#;
    let wrong = r#"edit "s/ret i8 %v/ret i8 7/""#;
    let fates = fates(&format!("has invariant && {wrong}"), text);
    assert_eq!(fates, ["f: not modelled: !invariant.load"]);
    let failure = failure(&optimizer(wrong), text, "gvn");
    assert!(!failure.source.to_string().contains("invariant"));
}

#[test]
fn a_bad_pipeline_is_an_error_and_no_finding() {
    let refusing = optimizer(r#"case $* in *nonsense*) echo "unknown pass" >&2; exit 1;; esac"#);
    let error = run(&refusing, &batch(), "nonsense").unwrap_err();
    assert!(error.to_string().contains("unknown pass"), "{error}");
}

#[test]
fn an_optimizer_that_is_only_slow_does_not_hang() {
    let spec = optimizer("has mul && sleep 1.5");
    let slow = failure(&spec, &batch(), "gvn");
    assert_eq!(slow.kind().to_string(), "hang");
    assert!(confirm(&spec, &slow).unwrap().is_none());
}

#[test]
fn a_failure_shows_the_input_the_results_the_culprit_and_the_change() {
    let shown = failure(&optimizer(r#"edit "s/= add/= add nuw/""#), &batch(), "gvn").to_string();
    for part in [
        "Function:  @add\nInput: ",
        "\nExpected:  returns i8 ",
        "poison\nAt fault:  %r = add nuw i8 %a, %b",
        "\n-  %r = add i8 %a, %b\n+  %r = add nuw i8 %a, %b\n",
    ] {
        assert!(shown.contains(part), "no {part:?} in:\n{shown}");
    }
    assert!(!shown.contains("@sub"), "{shown}");
}

#[test]
fn what_a_newer_release_prints_costs_only_the_functions_that_reach_it() {
    let script = r#"edit "s/= mul i8/= frobnicate i8/;s/= and i8 %a/= and i16 %a/;s/= xor/= or/""#;
    let spec = optimizer_of(Dialect(Dialect::NEWEST.0 + 2), script);
    let trial = run(&spec, &batch(), "gvn").unwrap();
    let outcomes: Vec<_> = trial.functions.iter().map(|(_, outcome)| outcome).collect();
    let [
        Outcome::Unchanged,
        Outcome::Unchanged,
        Outcome::Inconclusive(mul),
        Outcome::Inconclusive(and),
        Outcome::Fails(xor),
    ] = outcomes[..]
    else {
        panic!("{outcomes:?}");
    };
    assert!(
        mul.to_string().contains("frobnicate") && mul.is_own_fault() && and.is_own_fault(),
        "{mul}"
    );
    assert!(xor.to_string().contains("+  %r = or i8"), "{xor}");
    let (error, text) = trial.unread.unwrap();
    assert!(text.lines().nth(error.line as usize - 1).unwrap().contains("frobnicate"));
}
