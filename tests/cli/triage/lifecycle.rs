//! A finding's life: found, listed, shown, replayed, muted and merged.

use std::fs;

use super::*;

#[test]
fn a_finding_is_fixed_and_comes_back() {
    let scratch = Scratch::new();
    scratch.run(&format!("{FUZZ_MISCOMPILE} {ONCE} --seed 1 --fail-on-new")).exits(1);
    let status = || column(&findings(&scratch, "misfold-out"), "status");
    scratch.run(&format!("triage replay {MISCOMPILE}")).exits(1).says("still failing");
    scratch.run("triage replay --builtin").exits(0).says("fixed");
    assert_eq!(status(), ["fixed"]);
    scratch.run(&format!("triage replay {MISCOMPILE}")).exits(1).says("come back");
    assert_eq!(status(), ["come-back"]);

    // To a campaign it is news only if it had been fixed.
    let again = format!("{FUZZ_MISCOMPILE} --jobs 1 --cases 500 --seed 1 --fail-on-new");
    scratch.run(&again).exits(0).says("Still failing (1)");
    scratch.run("triage report --fail-on-new").exits(0);
    scratch.run("triage replay --builtin").exits(0);
    scratch.run(&again).exits(1).says("come back");
    scratch.run("triage report --fail-on-new").exits(1);
}

#[test]
fn the_command_that_show_prints_reproduces_the_bug() {
    let scratch = Scratch::new();
    let out = "--out \"it's \\$(here)\"";
    scratch.run(&format!("{FUZZ_MISCOMPILE} {ONCE} --seed 1 {out}")).exits(0);
    let shown = scratch.run(&format!("triage show instsimplify {out}")).exits(0);
    let shown = shown.says("Input:").says("Expected:").says("Actual:").says("\n-  %").stdout;
    let command = shown.lines().find_map(|line| line.strip_prefix("Replay:")).unwrap();
    shell(&scratch, command).exits(1);
    shell(&scratch, &command.replace(MISCOMPILE, "--builtin")).exits(0);
}

#[test]
fn a_muted_finding_is_still_counted_but_fails_nothing() {
    let scratch = Scratch::new();
    scratch.run(&format!("{FUZZ_CRASH} {ONCE} --seed 1")).exits(0);
    let before = findings(&scratch, "misfold-out").remove(0);
    let id = before["id"].as_str().unwrap();
    scratch.run(&format!("triage mute {id} --why 'in the tracker'")).exits(0);
    scratch.run("triage report --fail-on-new").exits(0);
    let again = format!("{FUZZ_CRASH} --cases 1000 --seed 2 --fail-on-new");
    scratch.run(&again).exits(0).says("Muted (1)").says("in the tracker");
    let after = findings(&scratch, "misfold-out").remove(0);
    assert!(after["known"] == true && after["hits"].as_u64() > before["hits"].as_u64(), "{after}");

    let replay = "triage replay --builtin --fault gvn-translation-assumes-phi";
    scratch.run(replay).exits(0).says("(known)");
    scratch.run(&format!("triage mute {id} --undo")).exits(0);
    scratch.run(replay).exits(1);
}

#[test]
fn merged_shards_are_one_run_in_any_order_and_any_number_of_times() {
    let scratch = Scratch::new();
    for (folder, shard) in [("whole", "0/1"), ("a", "0/2"), ("b", "1/2")] {
        let line =
            format!("{FUZZ_MISCOMPILE} --seed 3 --cases 1000 --shard {shard} --out {folder}");
        scratch.run(&line).exits(0);
    }
    scratch.run("triage mute instsimplify --out a --why known").exits(0);
    scratch.run("triage merge a b --out ab").exits(0);
    let once = contents(&scratch.path("ab"));
    for line in ["b --out ba", "a --out ba", "a b ab ba --out ab"] {
        scratch.run(&format!("triage merge {line}")).exits(0);
    }
    assert!(contents(&scratch.path("ab")) == once && contents(&scratch.path("ba")) == once);

    let [whole, merged] = ["whole", "ab"].map(|folder| {
        scratch.run(&format!("triage report --out {folder}")).exits(0);
        let report = scratch.read(&format!("{folder}/report.md"));
        let row = report.lines().find(|line| line.starts_with("| `instsimplify` |")).unwrap();
        (row.to_owned(), column(&findings(&scratch, folder), "id"))
    });
    assert!(whole.0.contains("| 1,000 |"), "{whole:?}");
    assert_eq!(whole, merged);
    assert_eq!(column(&findings(&scratch, "ab"), "muted"), ["known"]);
}

#[test]
fn a_case_that_a_shard_finished_is_not_pending_after_the_merge() {
    let scratch = Scratch::new();
    let pending = || scratch.run("triage list --json").json()["pending"].as_u64().unwrap();
    scratch.run(&format!("{FUZZ_MISCOMPILE} --seed 1 --cases 500 --no-reduce")).exits(0);
    let waiting = pending();
    assert!(waiting > 0);
    scratch.run("fuzz --builtin --passes instsimplify --cases 64").exits(0);
    assert_eq!(pending(), waiting, "they are not another optimizer's to finish");

    scratch.run("triage merge misfold-out --out shard").exits(0);
    scratch.run(&format!("{FUZZ_MISCOMPILE} --cases 0 --out shard")).exits(0);
    scratch.run("triage merge shard").exits(0);
    assert_eq!((pending(), hits(&scratch, "misfold-out")), (0, waiting));
}

#[test]
fn format_1_is_still_read() {
    let scratch = with_sample();
    let listed = scratch.run("triage list --all").exits(0);
    assert_eq!(
        (listed.stdout.as_str(), listed.stderr.as_str()),
        (include_str!("format-1.txt"), "")
    );
    scratch.run("triage merge misfold-out --out copy").exits(0);
    assert!(contents(&scratch.path("copy")) == contents(&scratch.path("misfold-out")));
}

#[test]
#[ignore = "needs Debian's llvm-19 and llvm-22"]
fn format_1_still_replays_and_its_pending_case_is_finished() {
    let scratch = with_sample();
    let before = hits(&scratch, "misfold-out");
    scratch.run("triage replay instcombine --llvm 22").exits(0).says("fixed");
    scratch.run("triage replay instcombine --llvm 19").exits(1).says("still failing");
    let summary = scratch.run("fuzz --llvm 19 --passes gvn --cases 0 --json").exits(0).json();
    assert_eq!(summary["pending"], 0);
    assert_eq!(hits(&scratch, "misfold-out"), before + 1);
}

#[test]
#[ignore = "needs Debian's llvm-19"]
fn a_whole_pipeline_is_narrowed_to_the_pass_at_fault() {
    let scratch = with_sample();
    let test = &column(&findings(&scratch, "misfold-out"), "test")[0];
    scratch.run(&format!("reduce {test} --llvm 19 --passes default<O2> -o small.ll")).exits(0);
    assert_eq!(scratch.read("small.ll").lines().next(), scratch.read(test).lines().next());
}

#[test]
fn a_newer_format_is_refused_and_left_alone() {
    let scratch = with_sample();
    scratch.write("misfold-out/format.json", r#"{"version": 2, "more": []}"#);
    let before = contents(&scratch.path("misfold-out"));
    for line in ["triage list", "triage merge misfold-out --out other", "fuzz --builtin --cases 1"]
    {
        scratch.run(line).exits(2).says("format version 2");
    }
    assert!(contents(&scratch.path("misfold-out")) == before && !scratch.path("other").exists());
}

#[test]
fn mistakes_get_a_message() {
    let scratch = with_sample();
    fs::create_dir(scratch.path("empty")).unwrap();
    for (line, message) in [
        ("list --out nowhere", "nowhere is not a findings folder"),
        ("merge empty", "empty is not a findings folder"),
        ("show nonsense", "no finding has the id `nonsense`"),
        ("mute ../.. --why x", "no finding has the id"),
        ("export --checks-from 3", "LLVM"),
        ("replay --builtin --fault nonsense", "no fault named"),
    ] {
        scratch.run(&format!("triage {line}")).exits(2).says(message);
    }
    scratch.run("triage replay crash --builtin").exits(3).says("not judged");
}
