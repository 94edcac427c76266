//! A campaign ends when it is told to, whatever the optimizer and the oracle are doing.

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

use crate::support::{Ran, Scratch};

/// An optimizer that sleeps on any module with a function.
const SLEEPER: &str = r#"ir=$(cat)
case $ir in *define*) sleep 1000;; esac
printf '%s\n' "$ir""#;

#[test]
fn the_time_holds_while_the_optimizer_hangs() {
    let scratch = Scratch::new();
    scratch.write("sleeper", SLEEPER);
    let line = "fuzz --opt 'sh sleeper' --dialect 22 --passes dce --seed 1 --jobs 1 --json";
    // Left to itself, one batch would take over an hour.
    let summary = scratch.run(&format!("{line} --opt-timeout 1h --time 0.5s")).exits(3).json();
    let [seconds, gap] = ["seconds", "longest_gap"].map(|it| summary[it].as_f64().unwrap());
    assert!((0.5..=seconds).contains(&gap) && seconds < 60.0, "{summary}");
}

#[test]
fn a_short_campaign_fails_on_a_hang_that_it_has_no_time_to_reduce() {
    let scratch = Scratch::new();
    scratch.write("sleeper", SLEEPER);
    let line = "fuzz --opt 'sh sleeper' --dialect 22 --passes dce --seed 1 --jobs 1";
    scratch
        .run(&format!("{line} --opt-timeout 0.3s --cases 1 --time 2s --fail-on-new"))
        .exits(1)
        .says("hang");
}

#[test]
fn a_signal_ends_it_with_a_summary() {
    let scratch = Scratch::new();
    let mut command = scratch.command("fuzz --builtin --passes licm --time 1h --jobs 1 --json");
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let mut heading = BufReader::new(child.stderr.take().unwrap());
    heading.read_line(&mut String::new()).unwrap();
    Command::new("kill").args(["-TERM", &child.id().to_string()]).status().unwrap();
    let summary = Ran::from(child.wait_with_output().unwrap()).json();
    assert_eq!(summary["interrupted"], true);
    assert!(!summary["inconclusive"].to_string().contains("interrupted"), "{summary}");
}
