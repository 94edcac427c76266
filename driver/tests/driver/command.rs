//! `--opt` commands, with shell scripts in the place of `opt`.

use std::process::Command;
use std::time::{Duration, Instant};

use misfold_driver::{Error, Outcome, Spec, run_limited};

use crate::SAMPLE;

fn spec(script: &str) -> Spec {
    let dialect = Spec::llvm("rustc").unwrap().dialect();
    Spec::command(&shlex::try_join(["sh", "-c", script, "sh"]).unwrap(), Some(dialect)).unwrap()
}

fn run(script: &str) -> Result<Outcome, Error> {
    spec(script).start().optimize(SAMPLE, "gvn")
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
    let newer = Spec::command("sh -c 'echo LLVM version 31.0.0git' sh", None).unwrap();
    assert!(newer.dialect().0 == 31 && newer.verifies_output());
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
    assert_eq!(run_limited(command, b"", Duration::from_secs(2)).unwrap(), None);
    assert_eq!(reader.join().unwrap().unwrap(), b"");
}

#[test]
fn what_the_machine_does_to_a_command_is_not_a_finding() {
    let full =
        "echo 'LLVM ERROR: IO failure on output stream: No space left on device' >&2; exit 1";
    for (script, cause) in
        [("kill -TERM $$", "SIGTERM"), ("kill -KILL $$", "out of memory"), (full, "No space left")]
    {
        let result = run(script);
        assert!(matches!(&result, Err(Error::Machine(why)) if why.contains(cause)), "{result:?}");
    }
    let folder = tempfile::tempdir().unwrap();
    let killed_once = format!("mkdir {}/ran && kill -KILL $$; cat", folder.path().display());
    assert_eq!(run(&killed_once).unwrap(), Outcome::Optimized(SAMPLE.into()));
}

#[test]
fn other_text_on_stdout_is_named_as_such() {
    for script in ["echo 'MyPass: running'; cat", "echo '  %x = add'; echo '; ModuleID = x'; cat"] {
        let error = run(script).unwrap_err().to_string();
        assert!(error.contains("on stdout before the IR") && error.contains("stderr"), "{error}");
    }
    let Ok(Outcome::Invalid { message, .. }) = run("cat; echo done") else { panic!() };
    assert!(message.contains("stdout"), "{message}");
}

#[test]
fn a_flood_is_cut_short() {
    let flood = "yes 'visiting an instruction' | head -c 30000000";
    let Ok(Outcome::Invalid { message, output }) = run(flood) else { panic!() };
    assert!(message.contains("stdout") && output.unwrap().len() <= 1000);
    let crash =
        run(&format!("{flood} >&2; echo 'LLVM ERROR: at last' >&2; kill -ABRT $$")).unwrap();
    assert!(matches!(crash, Outcome::Crash { message, .. } if message == "LLVM ERROR: at last"));
}

#[test]
fn a_hang_may_spin_or_sleep_in_any_descendant() {
    for script in ["sh -c 'while :; do :; done'; :", "sleep 1000; :"] {
        let outcome =
            spec(script).start().optimize_within(SAMPLE, "gvn", Duration::from_millis(100));
        assert_eq!(outcome.unwrap(), Outcome::Hang, "{script}");
    }
}

#[test]
fn the_deadline_interrupts_and_is_no_hang() {
    let mut spec = spec("sleep 1000");
    (spec.limits.time, spec.deadline) = (Duration::MAX, Some(Instant::now()));
    assert!(matches!(spec.start().optimize(SAMPLE, "gvn"), Err(Error::Interrupted)));
}
