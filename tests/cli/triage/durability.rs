//! Nothing that has been listed is ever lost.

use std::collections::BTreeSet;
use std::process::Stdio;
use std::thread;
use std::time::Duration;

use rand::{Rng, SeedableRng};

use super::*;

/// Several bugs, so that there is always something to write.
const BUSY: &str = "--builtin --fault ptrtoint-ignores-stride --fault licm-speculates-any-divisor \
                    --fault predicate-true-when-equal --fault gvn-select-ignores-clobber";
const PASSES: &str = "--passes instsimplify --passes licm --passes newgvn --passes gvn";

fn ids(scratch: &Scratch) -> BTreeSet<String> {
    column(&findings(scratch, "misfold-out"), "id").into_iter().collect()
}

#[track_caller]
fn assert_no_file_is_torn(scratch: &Scratch) {
    for (path, bytes) in contents(&scratch.path("misfold-out")) {
        match path.extension().and_then(|extension| extension.to_str()) {
            Some("json") => drop(serde_json::from_slice::<Value>(&bytes).unwrap()),
            Some("ll") => assert!(misfold_ir::parse(&bytes).unwrap().instruction_count() > 0),
            _ => assert!(path.to_string_lossy().contains(".tmp"), "{path:?}"),
        }
    }
    assert_eq!(scratch.run("triage list").exits(0).stderr, "");
}

#[test]
fn twenty_kills_lose_no_finding() {
    let scratch = Scratch::new();
    scratch.run(&format!("fuzz {BUSY} {PASSES} {ONCE} --seed 100")).exits(0);
    let mut random = rand_pcg::Pcg32::seed_from_u64(1);
    for seed in 0..20 {
        let line = format!("fuzz {BUSY} {PASSES} --jobs 2 --time 1h --seed {seed}");
        let mut command = scratch.command(&line);
        let mut campaign = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
        thread::sleep(Duration::from_millis(random.random_range(0..400)));
        let listed = ids(&scratch);
        campaign.kill().unwrap();
        assert_eq!(campaign.wait().unwrap().code(), None, "it ended before the kill");

        assert!(ids(&scratch).is_superset(&listed));
        assert_no_file_is_torn(&scratch);
        for test in column(&findings(&scratch, "misfold-out"), "test") {
            scratch.run(&format!("check {BUSY} {test}")).exits(1);
        }
    }
}

#[test]
fn two_campaigns_share_a_folder() {
    let scratch = Scratch::new();
    let hits = |folder| hits(&scratch, folder);
    let start = |(seed, folder)| {
        let line = format!("{FUZZ_CRASH} --cases 500 --jobs 1 --seed {seed} --out {folder}");
        scratch.command(&line).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
    };
    for campaign in [(1, "misfold-out"), (2, "misfold-out"), (1, "one"), (2, "two")].map(start) {
        Ran::from(campaign.wait_with_output().unwrap()).exits(0);
    }
    assert_no_file_is_torn(&scratch);
    assert_eq!(ids(&scratch).len(), 1);
    assert_eq!(hits("misfold-out"), hits("one") + hits("two"));
}

#[test]
fn one_damaged_finding_hides_no_other() {
    let scratch = with_sample();
    let all = Vec::from_iter(ids(&scratch));
    let test = format!("misfold-out/findings/{}/test.ll", all[1]);
    let whole = scratch.read(&test);
    scratch.write(&format!("misfold-out/findings/{}/finding.json", all[0]), "{\"key\": \0");
    scratch.write(&test, "torn");
    scratch.write("misfold-out/findings/stray.txt", "");
    scratch.write("misfold-out/runs/empty.json", "");

    assert_eq!(Vec::from_iter(ids(&scratch)), all[1..]);
    for line in ["list", "report", "export", "merge misfold-out --out copy"] {
        scratch.run(&format!("triage {line}")).exits(0).says(&all[0]).says("is damaged");
    }
    scratch.run("fuzz --builtin --passes gvn --cases 64").exits(0).says("is damaged");
    assert_eq!(scratch.read(&test), whole);
}

#[test]
fn a_folder_that_takes_no_more_gives_an_error_and_is_not_damaged() {
    let scratch = with_sample();
    let before = contents(&scratch.path("misfold-out"));
    // A limit on the size of files fails writes part of the way through, as a full disk does.
    let full = format!("trap '' XFSZ; ulimit -f 1; misfold {FUZZ_MISCOMPILE} {ONCE} --seed 1");
    shell(&scratch, &full).exits(2).says("cannot write misfold-out/");
    assert_no_file_is_torn(&scratch);
    let after = contents(&scratch.path("misfold-out"));
    assert!(before.iter().all(|(path, bytes)| after[path] == *bytes));

    scratch.write("file", "");
    scratch.run("fuzz --builtin --cases 1 --out file/out").exits(2).says("cannot write file/out");
}

#[test]
fn the_folder_does_not_grow_with_the_cases() {
    let scratch = Scratch::new();
    let line = format!("{FUZZ_CRASH} --seed 1 --cases 1000 --no-reduce --json");
    let summary = scratch.run(&line).exits(0).json();
    let [failed, pending] = ["failed", "pending"].map(|field| summary[field].as_u64().unwrap());
    assert!(pending == 16 && failed > 50, "{summary}");
}
