//! Bad input ends with exit 2 and one message that names the cause, and is never a finding.

use std::process::Stdio;

use crate::support::{Ran, Scratch};

const GOOD: &str = "define i8 @f(i8 %x) {\n  %y = add i8 %x, 0\n  ret i8 %y\n}\n";

#[track_caller]
fn is_refused(scratch: &Scratch, line: &str, cause: &str) {
    let ran = scratch.run(line).exits(2);
    assert!(ran.stderr.contains(cause), "`{line}` does not say `{cause}`: {}", ran.stderr);
    assert_eq!(ran.stderr.lines().filter(|line| line.starts_with("error")).count(), 1, "{ran:?}");
    assert!(!scratch.path("misfold-out").exists(), "`{line}` made a folder");
}

#[test]
fn a_bad_optimizer_or_pipeline_is_named() {
    let scratch = Scratch::new();
    scratch.write("good.ll", GOOD);
    for (arguments, cause) in [
        ("--llvm rustc --passes no-such-pass", "no-such-pass"),
        ("--llvm rustc --passes 'gvn,loop(indvars'", "not closed"),
        ("--llvm rustc --passes ''", "missing"),
        ("--llvm rustc --passes gvn --triple no-such-machine", "no-such-machine"),
        ("--llvm rustc --passes gvn --triple x86_64 --cpu no-such-cpu", "no-such-cpu"),
        ("--llvm rustc --llvm-arg -no-such-option", "-no-such-option"),
        ("--llvm rustc --dialect 15", "--dialect 15"),
        ("--llvm 14", "15 and newer"),
        ("--llvm 99", "not installed"),
        ("--llvm good.ll", "not a libLLVM"),
        ("--llvm .", "no libLLVM"),
        ("--llvm missing", "missing"),
        ("--opt no-such-command", "no-such-command"),
        ("--opt no-such-command --dialect 22", "no-such-command"),
        ("--opt false --dialect 22 --passes gvn", "cannot run"),
        ("--opt true", "--dialect"),
        ("--builtin --passes slp-vectorizer", "slp-vectorizer"),
        ("--builtin --fault no-such-fault", "no-such-fault"),
        ("--builtin --llvm rustc", "cannot be used with"),
    ] {
        is_refused(&scratch, &format!("fuzz {arguments} --cases 1"), cause);
        is_refused(&scratch, &format!("check {arguments} good.ll"), cause);
    }
}

#[test]
fn a_bad_file_is_named_with_its_line_and_column() {
    let scratch = Scratch::new();
    scratch.write("syntax.ll", GOOD.replace("add i8", "add int"));
    scratch.write("invalid.ll", GOOD.replace("%x, 0", "%y, 0"));
    scratch.write("bitcode.bc", b"BC\xc0\xde\x35\x14\0\0");
    scratch.write("folder/notes.txt", "");
    for (file, cause) in [
        ("syntax.ll", "syntax.ll:2:12"),
        ("invalid.ll", "invalid.ll:2:3"),
        ("bitcode.bc", "llvm-dis"),
        ("missing.ll", "missing.ll"),
        ("folder", "no .ll file"),
    ] {
        is_refused(&scratch, &format!("check --builtin --passes gvn {file}"), cause);
        is_refused(&scratch, &format!("fuzz --builtin --cases 1 --corpus {file}"), cause);
    }
}

#[test]
fn a_bad_campaign_flag_is_named() {
    let scratch = Scratch::new();
    scratch.write("file", "");
    for (arguments, cause) in [
        ("--shard 2/2", "--shard"),
        ("--shard 1", "--shard"),
        ("--time soon", "--time"),
        ("--time 0", "--time"),
        ("--jobs 0", "--jobs"),
        ("--out file/out", "file/out"),
    ] {
        is_refused(&scratch, &format!("fuzz --builtin --cases 1 {arguments}"), cause);
    }
}

#[test]
fn a_closed_pipe_changes_no_exit_code() {
    let scratch = Scratch::new();
    for line in ["passes --builtin", "generate --count 50", "fuzz --builtin --cases 64"] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let output = scratch.command(line).stdout(writer).stderr(Stdio::piped()).output();
        assert_eq!(Ran::from(output.unwrap()).exits(0).stderr, "");
    }
}
