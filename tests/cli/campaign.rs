//! `misfold fuzz`: which cases it runs, and how it stops.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::time::Duration;
use std::{fs, thread};

use serde_json::Value;

use crate::support::{MISFOLD, Ran, Scratch};

const COUNTS: [&str; 5] = ["generated", "instructions", "changed", "judged", "executions"];

/// An optimizer that turns every `lshr` into an `ashr`.
const FAULTY: &str = "--opt \"sh -c 'sed s/=.lshr/=\\ ashr/'\" --dialect 22";

fn counts(summaries: &[Value]) -> [u64; 5] {
    COUNTS.map(|name| summaries.iter().map(|summary| summary[name].as_u64().unwrap()).sum())
}

#[test]
fn the_cases_are_the_same_however_they_are_shared_out() {
    let scratch = Scratch::new();
    let run = |arguments: &str| {
        let line = format!("fuzz --llvm rustc --seed 5 --no-reduce --json {arguments}");
        scratch.run(&line).exits(0).json()
    };
    let whole = counts(&[run("--cases 600 --jobs 1 --out whole")]);
    assert_eq!(whole[0], 600);
    assert_eq!(counts(&[run("--cases 600 --jobs 3 --out jobs")]), whole);
    let shards = [0, 1, 2].map(|index| run(&format!("--cases 600 --shard {index}/3 --out shards")));
    assert_eq!(counts(&shards), whole);
    let resumed = [run("--cases 320 --out resumed"), run("--cases 280 --out resumed")];
    assert_eq!(counts(&resumed), whole);
}

#[test]
fn the_summary_names_the_optimizer_the_seed_and_the_counts() {
    let ran = Scratch::new().run("fuzz --llvm rustc --passes sroa --passes licm --time 0.3s");
    assert!(ran.stdout.starts_with("Fuzzing LLVM "), "{ran:?}");
    let ran = ran.exits(0).says("(seed ").says("Passes: sroa; loop-mssa(licm)");
    ran.says("functions generated").says("changed by the optimizer").says("judged, in");
}

#[test]
fn a_later_campaign_finishes_what_is_pending() {
    let scratch = Scratch::new();
    let line = format!("fuzz {FAULTY} --passes gvn --seed 1 --json --max-findings 1");
    let first = scratch.run(&format!("{line} --no-reduce")).exits(0).json();
    assert!(first["pending"].as_u64().unwrap() > 0 && first["findings"][0].is_null(), "{first}");
    let second = scratch.run(&format!("{line} --cases 0 --fail-on-new")).exits(1).json();
    assert_eq!(
        [&second["generated"], &second["findings"][0]["new"]],
        [&Value::from(0), &true.into()]
    );
}

#[test]
fn a_corpus_is_mutated_under_its_run_lines() {
    let scratch = Scratch::new();
    let test = "define i8 @f(i8 %x) {\n  %y = mul i8 %x, 4\n  %z = udiv i8 %y, 2\n  ret i8 %z\n}\n";
    scratch.write(
        "tests/a.ll",
        format!("; RUN: opt -passes=instcombine -instcombine-code-sinking=0 %s\n{test}"),
    );
    scratch
        .write("tests/b.ll", format!("; RUN: opt -passes=reassociate -mtriple=aarch64 %s\n{test}"));
    scratch.write("tests/broken.ll", "nonsense");
    let line = "fuzz --llvm rustc --corpus tests --seed 1 --cases 256 --no-reduce --json";
    let summary = scratch.run(line).exits(0).says("broken.ll:1:1").json();
    for pipeline in ["instcombine<no-verify-fixpoint>", "reassociate"] {
        assert_eq!(summary["passes"][pipeline]["generated"], 128, "{summary}");
    }
    let summary = scratch.run(&format!("{line} --passes sroa,instsimplify")).exits(0).json();
    assert_eq!(summary["passes"]["sroa,instsimplify"]["generated"], 256);
}

/// Starts a long campaign, and returns once it has printed its heading.
fn start(mut command: Command) -> Child {
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let mut heading = BufReader::with_capacity(1, child.stdout.as_mut().unwrap());
    heading.read_line(&mut String::new()).unwrap();
    child
}

fn signal(name: &str, pid: u32) {
    let kill = format!("kill -s {name} {pid}");
    assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
}

#[track_caller]
fn eventually<T>(mut condition: impl FnMut() -> Option<T>) -> T {
    let pause = || thread::sleep(Duration::from_millis(20));
    (0..3000)
        .find_map(|_| {
            condition().or_else(|| {
                pause();
                None
            })
        })
        .expect("it never came to pass")
}

#[test]
fn a_signal_ends_a_campaign_with_its_summary_even_during_a_hang() {
    for name in ["INT", "TERM"] {
        let scratch = Scratch::new();
        scratch.write("hangs", "if grep -q define; then touch hanging; sleep 1000; fi");
        let line = "fuzz --opt 'sh hangs' --dialect 22 --opt-timeout 1h --passes gvn --time 1h";
        let child = start(scratch.command(line));
        eventually(|| scratch.path("hanging").exists().then_some(()));
        signal(name, child.id());
        Ran::from(child.wait_with_output().unwrap()).exits(3).says("Interrupted after");
    }
}

/// The processes that `pid` has started.
#[cfg(target_os = "linux")]
fn children(pid: u32) -> Vec<u32> {
    let processes = fs::read_dir("/proc").unwrap().flatten();
    let is_child = |process: &fs::DirEntry| {
        let status = fs::read_to_string(process.path().join("status")).unwrap_or_default();
        status.contains(&format!("\nPPid:\t{pid}\n"))
    };
    processes
        .filter(is_child)
        .filter_map(|child| child.file_name().to_str()?.parse().ok())
        .collect()
}

/// The command line, which is empty once the process is dead.
#[cfg(target_os = "linux")]
fn command_line(pid: u32) -> String {
    fs::read_to_string(format!("/proc/{pid}/cmdline")).unwrap_or_default()
}

#[test]
#[cfg(target_os = "linux")]
fn workers_restart_after_the_binary_is_gone_and_die_with_their_parent() {
    let scratch = Scratch::new();
    // Another process makes the copy: a file that we had open for writing could not be run.
    assert!(Command::new("cp").arg(MISFOLD).arg(scratch.path("copy")).status().unwrap().success());
    let mut command = Command::new(scratch.path("copy"));
    command.args(["fuzz", "--llvm=rustc", "--passes=dce", "--cases=9999999", "-j1", "--no-reduce"]);
    command.arg("--out").arg(scratch.path("out"));
    let mut campaign = start(command);
    let worker_other_than = |old| {
        let is_new_worker =
            |&pid: &u32| pid != old && command_line(pid).starts_with("misfold-worker");
        eventually(|| children(campaign.id()).into_iter().find(is_new_worker))
    };
    let first = worker_other_than(0);
    fs::remove_file(scratch.path("copy")).unwrap();
    signal("KILL", first);
    // A stopped worker cannot notice on its own that its parent has gone.
    signal("STOP", worker_other_than(first));
    let orphans = children(campaign.id());
    campaign.kill().unwrap();
    campaign.wait().unwrap();
    eventually(|| orphans.iter().all(|&pid| command_line(pid).is_empty()).then_some(()));
}
