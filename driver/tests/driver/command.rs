//! `--opt` commands, with shell scripts in the place of `opt`.

use std::process::Command;
use std::time::Duration;

use misfold_driver::{Error, Limits, Outcome, Spec, run_limited};

use crate::SAMPLE;

fn run(script: &str) -> Result<Outcome, Error> {
    let dialect = Spec::llvm("rustc").unwrap().dialect();
    let line = shlex::try_join(["sh", "-c", script, "sh"]).unwrap();
    Spec::command(&line, Some(dialect))?.start().optimize(SAMPLE, "gvn")
}

#[test]
fn each_way_to_fail_is_told_apart() {
    assert_eq!(run("cat").unwrap(), Outcome::Optimized(SAMPLE.into()));
    assert!(matches!(run("sed s/%total,/%more,/"), Ok(Outcome::Invalid { .. })));
    let crash = |message: &str| Outcome::Crash { message: message.into(), frames: Vec::new() };
    assert_eq!(run("kill -SEGV $$").unwrap(), crash("killed by SIGSEGV"));
    assert_eq!(run("exit 134").unwrap(), crash("killed by SIGABRT"));
    let on_loads = "if grep -q load; then echo 'LLVM ERROR: no loads' >&2; exit 1; fi";
    assert_eq!(run(on_loads).unwrap(), crash("LLVM ERROR: no loads"));
}

#[test]
fn a_command_that_never_works_is_not_a_finding() {
    for script in ["exit 1", "no-such-program", "true"] {
        assert!(matches!(run(script), Err(Error::CannotRun { .. })), "{script}");
    }
    let only_verifies = r#"[ "$2" = -passes=verify ]"#;
    assert!(matches!(run(only_verifies), Err(Error::Pipeline { .. })));
    for line in ["", "'open", "/no/such/program", "true"] {
        assert!(matches!(Spec::command(line, None), Err(Error::CannotRun { .. })), "{line}");
    }
}

#[test]
fn the_dialect_comes_from_the_version() {
    let spec = Spec::command("sh -c 'echo Some LLVM version 17.0.1' sh", None).unwrap();
    assert_eq!(spec.dialect().0, 17);
    assert!(Spec::command("sh -c 'echo LLVM version 14.0.6' sh", None).is_err());
}

#[test]
fn a_hang_is_killed_with_its_children() {
    let folder = tempfile::tempdir().unwrap();
    let pipe = folder.path().join("pipe");
    assert!(Command::new("mkfifo").arg(&pipe).status().unwrap().success());
    let mut command = Command::new("sh");
    command.args(["-c", r#"sleep 1000 >"$0" & wait"#]).arg(&pipe);
    // The read ends only once the child that holds the pipe is dead.
    let reader = std::thread::spawn(|| std::fs::read(pipe));
    let limits = Limits { time: Duration::from_secs(2), ..Limits::default() };
    assert_eq!(run_limited(command, b"", &limits).unwrap(), None);
    assert_eq!(reader.join().unwrap().unwrap(), b"");
}
