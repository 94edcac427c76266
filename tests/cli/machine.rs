//! Where LLVM is found, and what misfold does when the machine lets it down.

#![cfg(target_os = "linux")]

use std::fs;
use std::os::unix::fs::symlink;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use misfold_driver::Spec;

use crate::support::{MISFOLD, Ran, Scratch};

const TEST: &str = "; RUN: opt -passes=instcombine %s
define i8 @f(i8 %x) {
  %y = mul i8 %x, 2
  ret i8 %y
}
";

fn scratch() -> Scratch {
    let scratch = Scratch::new();
    scratch.write("a.ll", TEST);
    scratch
}

/// Makes a prefix that holds the Rust toolchain's libLLVM, under the name of its release.
fn install_llvm(prefix: PathBuf) -> String {
    let release = Spec::llvm("rustc").unwrap().dialect().to_string();
    let sysroot = Command::new("rustc").args(["--print", "sysroot"]).output().unwrap().stdout;
    fs::create_dir_all(&prefix).unwrap();
    symlink(format!("{}/lib", str::from_utf8(&sysroot).unwrap().trim()), prefix.join("lib"))
        .unwrap();
    release
}

#[test]
fn a_release_is_found_on_the_search_path_and_in_the_conda_environment() {
    let scratch = scratch();
    let release = install_llvm(scratch.path("all/one"));
    for (variable, folder) in [
        ("MISFOLD_LLVM_PATH", "all"),
        ("MISFOLD_LLVM_PATH", "all/one"),
        ("CONDA_PREFIX", "all/one"),
    ] {
        let mut command = scratch.command(&format!("check --llvm {release} a.ll"));
        command.env("MISFOLD_LLVM_PATH", "").env(variable, scratch.path(folder));
        Ran::from(command.output().unwrap()).exits(0).says("-rust-");
    }
}

#[test]
fn a_campaign_on_a_build_tree_points_to_its_tests() {
    let scratch = scratch();
    install_llvm(scratch.path("build"));
    let sources = scratch.path("llvm");
    scratch.write(
        "build/CMakeCache.txt",
        format!("CMAKE_HOME_DIRECTORY:INTERNAL={}\n", sources.display()),
    );
    let line = "fuzz --llvm build --passes instsimplify --seed 1 --cases 32";
    let fuzz = |flags| scratch.run(&format!("{line} {flags}")).exits(0);
    assert!(!fuzz("").stderr.contains("--corpus"));
    scratch.write("llvm/test/Transforms/DCE/a.ll", TEST);
    fuzz("").says("llvm/test/Transforms; give --corpus");
    assert!(!fuzz("--corpus llvm/test/Transforms/DCE").stderr.contains("--corpus"));
}

#[test]
fn a_library_that_will_not_load_is_no_reason_to_test_another() {
    let scratch = scratch();
    scratch.write("broken/lib/libLLVM.so.99.1", vec![0; 2 << 20]);
    let mut command = scratch.command("check a.ll");
    command.env("MISFOLD_LLVM_PATH", scratch.path("broken"));
    Ran::from(command.output().unwrap()).exits(2).says("cannot load").says("libLLVM.so.99.1");
}

#[test]
fn a_shortage_is_an_error_with_its_cause() {
    let scratch = scratch();
    install_llvm(scratch.path("llvm"));
    let cannot_write = "trap '' XFSZ; ulimit -f 0;";
    for (setting, optimizer, cause) in [
        ("export TMPDIR=/no/such/folder;", "", "TMPDIR"),
        ("export TMPDIR=/no/such/folder;", "--opt 'sh -c cat' --dialect 22", "TMPDIR"),
        (cannot_write, "--opt 'sh -c cat' --dialect 22", "TMPDIR"),
        ("ulimit -v 120000;", "", "ulimit -v"),
    ] {
        let line = format!("{setting} MISFOLD_LLVM_PATH=llvm {MISFOLD} check {optimizer} a.ll");
        scratch.shell(&line).exits(2).says(cause);
    }
}

#[test]
fn a_second_signal_exits_at_once() {
    let scratch = scratch();
    scratch.write("test", "#!/bin/sh\nkill -TERM $PPID; sleep 0.3; kill -TERM $PPID; sleep 60");
    scratch.shell("chmod +x test").exits(0);
    let mut reduce = scratch.command("reduce --test ./test a.ll");
    assert_eq!(reduce.stderr(Stdio::null()).output().unwrap().status.code(), Some(143));
}
