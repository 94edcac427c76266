use misfold_harness::{Departure, Effort, Failure, Spec, Symptom, trial};
use misfold_ir::Dialect;
use misfold_oracle::Options;
use misfold_triage::{Minimizer, Tally};

use crate::scripted::{failure, module, optimizer, optimizer_of};

const PROGRAM: &str = "define i8 @f(i8 %a, i8 %b, ptr %p) {
      %sum = add i8 %a, %b
      %product = mul i8 %sum, 3
      store i8 %product, ptr %p
      %mixed = xor i8 %product, %b
      ret i8 %mixed
    }";

fn try_minimize(spec: &Spec, failure: Failure) -> Option<Failure> {
    Minimizer::SERIAL.minimize(spec, &failure, |_| {}).unwrap()
}

fn minimized(script: &str, text: &str, pipeline: &str) -> Failure {
    let spec = optimizer(script);
    try_minimize(&spec, failure(&spec, text, pipeline)).unwrap()
}

#[test]
fn the_pass_at_fault_ends_alone_with_the_ir_just_before_it() {
    let script = r#"case $* in *sccp*) edit "s/mul (i8 %[a-z0-9]+), 3/shl \1, 1/;s/xor.*/add i8 0, 0/";; esac"#;
    let wrong = minimized(script, PROGRAM, "dce,sccp,gvn");
    assert_eq!((wrong.pipeline.as_str(), wrong.source.instruction_count()), ("sccp", 2));

    // The first pass is right, and prepares the ground for the second.
    let script = r#"case $* in *sccp*) edit "s/add (i8) %a, %b/add \1 %b, %a/";; esac
                    case $* in *gvn*) edit "s/add (i8 %b, %a)/sub \1/";; esac"#;
    let wrong = minimized(script, PROGRAM, "dce,sccp,gvn,adce");
    assert_eq!(wrong.pipeline, "gvn");
    assert!(wrong.source.to_string().contains("add i8 %b, %a"));
}

#[test]
fn a_bug_that_needs_two_passes_together_keeps_just_those() {
    let script = r#"case $* in *sccp*gvn*) edit "s/= xor/= or/";; esac"#;
    assert_eq!(minimized(script, PROGRAM, "dce,sccp,adce,bdce,gvn,sink").pipeline, "sccp,gvn");
}

#[test]
fn a_crash_does_not_slide_into_another() {
    let script = r#"has mul && has xor && { echo "LLVM ERROR: first" >&2; kill -ABRT $$; }
                    has "ret " && { echo "LLVM ERROR: second" >&2; kill -ABRT $$; }"#;
    let crash = minimized(script, PROGRAM, "gvn");
    assert!(matches!(&crash.symptom, Symptom::Crash { message, .. } if message.contains("first")));
    assert_eq!(crash.source.instruction_count(), 3, "{}", crash.source);
}

#[test]
fn a_bug_and_an_accepted_departure_do_not_slide_into_each_other() {
    let spec = optimizer_of(Dialect(19), r#"edit "s/ret i8 %v/ret i8 %x/""#);
    for (other, departure) in [("undef", Some(Departure::UndefPhi)), ("7", None)] {
        let text = format!(
            "define i8 @f(i1 %c, i8 %x) {{
            entry:
              br i1 %c, label %set, label %end
            set:
              br label %end
            end:
              %v = phi i8 [ {other}, %entry ], [ %x, %set ]
              ret i8 %v
            }}"
        );
        let reduced = try_minimize(&spec, failure(&spec, &text, "gvn")).unwrap();
        assert_eq!(reduced.departure(), departure);
    }
}

#[test]
fn a_failure_that_a_fresh_optimizer_does_not_repeat_is_not_confirmed() {
    let seen = failure(&optimizer("has mul && kill -SEGV $$"), PROGRAM, "gvn");
    assert!(try_minimize(&optimizer(":"), seen).is_none());
}

#[test]
fn a_reduction_that_goes_too_far_to_repeat_falls_back_to_an_earlier_step() {
    let seen = tempfile::tempdir().unwrap();
    let script = format!(
        r#"is_new() {{ mkdir "{}/$(printf %s "$ir" | cksum)"; }}
           has mul && {{ has xor || is_new; }} && kill -SEGV $$"#,
        seen.path().display()
    );
    let filler: String = (0..20).map(|n| format!("store i8 {n}, ptr %p\n")).collect();
    let program = format!("{PROGRAM}\ndefine void @g(ptr %p) {{\n{filler}ret void\n}}");
    let crash = minimized(&script, &program, "gvn");
    assert!(crash.source.instruction_count() <= 5, "{}", crash.source);
    assert!(crash.source.to_string().contains("xor"));
}

#[test]
fn a_layout_stays_if_the_failure_would_go_with_the_one_that_the_triple_implies() {
    let script = r#"has define || edit "1i target datalayout = \"e-p:32:32\""
                    if has triple && ! has "\"e-"; then edit s/mul/sub/; fi"#;
    let program = format!("target datalayout = \"E\"\ntarget triple = \"arm\"\n{PROGRAM}");
    assert_eq!(minimized(script, &program, "gvn").source.layout.text(), "E");
}

#[test]
fn a_crash_that_does_not_come_every_time_is_still_reduced() {
    let count = tempfile::NamedTempFile::new().unwrap();
    let count = count.path().display();
    let script = format!(
        r#"echo >> {count}; has mul && [ $(($(wc -l < {count}) % 3)) != 2 ] && kill -SEGV $$"#
    );
    assert!(minimized(&script, PROGRAM, "gvn").source.instruction_count() <= 2);
}

#[test]
fn the_functions_of_a_failed_batch_do_not_count_as_changed() {
    let function = |n| format!("define void @f{n}() {{\n  ret void\n}}\n");
    let (spec, batch) =
        (optimizer("has define && kill -SEGV $$"), String::from_iter((0..20).map(function)));
    let options = Options::new(spec.dialect(), Effort::Campaign);
    let mut tally = Tally::default();
    tally.add(&trial(&mut spec.start(), &module(&batch), "gvn", &options).unwrap());
    assert_eq!((tally.generated, tally.changed, tally.failed), (20, 0, 8));
}

#[test]
fn a_crash_that_never_ends_in_the_same_way_is_still_reduced() {
    let script = r#"has mul && { echo "LLVM ERROR: $(echo $$ | tr 0-9 a-j)" >&2; kill -ABRT $$; }"#;
    assert!(minimized(script, PROGRAM, "gvn").source.instruction_count() <= 2);
}
