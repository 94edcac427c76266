//! `misfold reduce`, with a script and with an optimizer.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::process::{Command, Stdio};
use std::thread::sleep;
use std::time::Duration;

use crate::support::{Ran, Scratch};

const INPUT: &str = "\
; A comment.
@counter = global i64 7
declare void @sink(i64)
define i64 @work(i64 %n, i1 %c) {
entry:
  %old = load i64, ptr @counter
  br i1 %c, label %divide, label %done
divide:
  %q = udiv exact i64 %old, %n
  call void @sink(i64 %q)
  br label %done
done:
  ret i64 %old
}
";
const REDUCED: &str = "define void @f() {\n  %v0 = udiv i8 0, 0\n  ret void\n}\n";
const WANTS_UDIV: &str = r#"grep -q udiv "$1""#;

fn with_script(script: &str) -> Scratch {
    let scratch = Scratch::new();
    scratch.write("in.ll", INPUT);
    scratch.write("test.sh", format!("#!/bin/sh\n{script}\n"));
    // Another test's fork may still hold this file open for writing, so it is run as a copy.
    assert!(
        Command::new("cp")
            .args(["test.sh", "t.sh"])
            .current_dir(scratch.path(""))
            .status()
            .unwrap()
            .success()
    );
    fs::set_permissions(scratch.path("t.sh"), fs::Permissions::from_mode(0o755)).unwrap();
    scratch
}

#[test]
fn a_script_guides_it_to_one_result_for_any_job_count() {
    let scratch = with_script(WANTS_UDIV);
    scratch
        .run("reduce in.ll --test t.sh")
        .exits(0)
        .says("Reduced 6 instructions to 2: reduced.ll");
    scratch.run("reduce in.ll --test ./t.sh -j 4 -o parallel.ll").exits(0);
    assert_eq!(
        ["reduced.ll", "parallel.ll", "in.ll"].map(|name| scratch.read(name)),
        [REDUCED, REDUCED, INPUT]
    );
    assert_eq!(scratch.run("reduce in.ll --test t.sh -o -").exits(0).stdout, REDUCED);
}

#[test]
fn it_takes_the_flags_of_llvm_reduce() {
    let scratch = with_script("");
    let line = "reduce -test=grep -test-arg -q --test-arg=udiv -j=2 -max-pass-iterations=3 -x=ir \
                -abort-on-invalid-reduction -in-place in.ll";
    scratch.run(line).exits(0).says("--abort-on-invalid-reduction does not apply");
    assert_eq!(scratch.read("in.ll"), REDUCED);
    for flag in ["--delta-passes=instructions", "-output-bitcode", "-x=mir"] {
        scratch.run(&format!("reduce in.ll --test t.sh {flag}")).exits(2).says("does not apply");
    }
}

#[test]
fn the_input_is_replaced_only_on_request() {
    let scratch = with_script(WANTS_UDIV);
    std::os::unix::fs::symlink("in.ll", scratch.path("link.ll")).unwrap();
    for output in ["./in.ll", "link.ll"] {
        scratch.run(&format!("reduce in.ll --test t.sh -o {output}")).exits(2).says("--in-place");
    }
    with_script(r#"grep -q udiv "$1" && echo spoilt > "$1""#)
        .run("reduce in.ll --test t.sh")
        .exits(0);
    assert_eq!(scratch.read("in.ll"), INPUT);
}

#[test]
fn a_script_that_cannot_guide_it_is_refused_at_once() {
    let cases = [
        ("echo no such tool >&2; exit 127", "no such tool"),
        ("exit 1", "in.ll is not interesting"),
        ("exit 0", "accepts an empty module"),
        ("if [ -e seen ]; then rm seen; exit 1; fi; touch seen", "flaky"),
        (r#"grep -q 'A comment' "$1""#, "depends on comments"),
        ("sleep 60", "timed out on the input"),
    ];
    for (script, message) in cases {
        let scratch = with_script(script);
        let limit = if script.starts_with("sleep") { "200ms" } else { "30s" };
        scratch
            .run(&format!("reduce in.ll --test t.sh --test-timeout {limit}"))
            .exits(2)
            .says(message);
        assert!(!scratch.path("reduced.ll").exists());
    }
    let scratch = with_script(WANTS_UDIV);
    scratch.run("reduce in.ll --test missing.sh").exits(2).says("cannot run the test missing.sh");
    scratch
        .run("reduce in.ll --test t.sh -o no/such/out.ll")
        .exits(2)
        .says("cannot write no/such/out.ll");
    scratch.run("reduce in.ll --builtin").exits(2).says("give --passes or --test");
}

#[test]
fn a_script_that_hangs_is_ended_with_its_children() {
    let script = r#"grep -q udiv "$1" && exit 0
        [ -s "$1" ] && [ ! -e child ] || exit 1
        sleep 60 & echo $! > child; wait"#;
    let scratch = with_script(script);
    scratch.run("reduce in.ll --test t.sh --test-timeout 2s").exits(0).says("1 test timed out");
    assert_eq!(scratch.read("reduced.ll"), REDUCED);
    let status = fs::read_to_string(format!("/proc/{}/stat", scratch.read("child").trim()));
    assert!(status.is_err() || status.is_ok_and(|status| status.contains(") Z ")));
}

#[test]
fn an_interrupt_leaves_the_best_result_so_far() {
    let script = r#"grep -q udiv "$1" || exit 1
        grep -q 'udiv exact' "$1" || { touch waiting; sleep 60; }"#;
    let scratch = with_script(script);
    let mut command = scratch.command("reduce in.ll --test t.sh --test-timeout 60s");
    let mut child = command.stderr(Stdio::piped()).spawn().unwrap();
    while !scratch.path("waiting").exists() && child.try_wait().unwrap().is_none() {
        sleep(Duration::from_millis(20));
    }
    assert!(
        Command::new("sh")
            .args(["-c", &format!("kill -INT {}", child.id())])
            .status()
            .unwrap()
            .success()
    );
    Ran::from(child.wait_with_output().unwrap()).exits(0).says("Interrupted after reducing");
    let best = scratch.read("reduced.ll");
    assert!(best.contains("udiv exact") && !best.contains("@sink"), "{best}");
}

#[test]
fn candidates_keep_the_dialect_of_the_input() {
    let scratch =
        with_script(r#"grep -q 'captures\|memory(' "$1" && touch wrong; grep -q 'nocapture' "$1""#);
    scratch.write(
        "in.ll",
        "define void @f(i8* nocapture %p) readonly {\n  %x = load i8, i8* %p\n  ret void\n}\n",
    );
    scratch.run("reduce in.ll --test t.sh").exits(0);
    assert_eq!(scratch.read("reduced.ll"), "declare void @h(ptr nocapture)\n");
    assert!(!scratch.path("wrong").exists());
}

#[test]
fn an_optimizer_s_failure_needs_no_script() {
    let scratch = Scratch::new();
    scratch.write(
        "in.ll",
        format!(
            "{}\n{INPUT}",
            include_str!("../../passes/tests/faults/gvn-select-ignores-clobber.ll")
        ),
    );
    let faulty = "--builtin --fault gvn-select-ignores-clobber";
    scratch
        .run(&format!("reduce in.ll {faulty} --passes gvn -o out.ll"))
        .exits(0)
        .says("miscompile");
    assert!(!scratch.read("out.ll").contains("udiv exact i64"));
    scratch.run(&format!("check out.ll {faulty}")).exits(1);
    scratch.run("check out.ll --builtin").exits(0);
    scratch.run(&format!("reduce out.ll {faulty} -j 3 -o again.ll")).exits(0);
    assert_eq!(scratch.read("again.ll"), scratch.read("out.ll"));
    scratch.run("reduce out.ll --builtin").exits(2).says("not interesting");
}
