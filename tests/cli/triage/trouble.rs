//! Optimizers that misbehave, time that runs out, and users who edit what was found.

use super::*;

/// Writes `opt`, a script that runs `body` with the IR in `$ir`, and then prints `$ir`.
fn wrapper(scratch: &Scratch, body: &str) {
    let edit = r#"edit() { ir=$(printf '%s\n' "$ir" | sed -E "$1"); }"#;
    let script =
        format!("ir=$(cat)\n{edit}\ncase $ir in *define*) {body};; esac\nprintf '%s\\n' \"$ir\"\n");
    scratch.write("opt", script);
}

const OPT: &str = "--opt 'bash opt' --dialect 22";
const ADD: &str = "define i8 @f(i8 %x) {\n  %y = add i8 %x, 1\n  ret i8 %y\n}\n";

#[test]
fn debug_output_on_stdout_is_not_the_fault_of_the_pass() {
    let scratch = Scratch::new();
    scratch.write("add.ll", ADD);
    wrapper(&scratch, r#"echo "MyPass: running"; echo "; ModuleID = 'x'""#);
    let check = format!("check add.ll --passes gvn {OPT}");
    scratch.run(&check).exits(2).says("prints `MyPass: running`").says("stdout");
}

#[test]
fn a_flood_is_shown_in_part_and_with_a_hint() {
    let scratch = Scratch::new();
    scratch.write("add.ll", ADD);
    wrapper(&scratch, "yes 'debug: visiting' | head -c 3000000; exit");
    let ran = scratch.run(&format!("check add.ll --passes gvn {OPT}")).exits(1);
    let shown = ran.says("stdout").stdout;
    assert!(shown.lines().count() < 200, "{}", shown.len());
}

#[test]
fn a_failure_in_a_long_function_is_shown_in_part() {
    let scratch = Scratch::new();
    let adds: String = (1..=3000).map(|n| format!("%v{n} = add i8 %v{}, 1\n", n - 1)).collect();
    scratch.write("long.ll", format!("define i8 @f(i8 %v0) {{\n{adds}ret i8 %v3000\n}}"));
    wrapper(&scratch, "edit 's/= add/= sub/'");
    let shown = scratch.run(&format!("check long.ll --passes gvn {OPT}")).exits(1).stdout;
    assert!(shown.contains("more lines") && shown.lines().count() < 200);
}

#[test]
fn a_hang_is_filed_by_a_campaign_that_has_no_time_to_reduce_it() {
    let scratch = Scratch::new();
    wrapper(&scratch, r#"case $ir in *" select "*) sleep 1000;; esac"#);
    let fuzz = format!("fuzz {OPT} --passes gvn --time 3s --opt-timeout 1s --jobs 1 --seed 1");
    scratch.run(&format!("{fuzz} --fail-on-new")).exits(1);
    assert_eq!(column(&findings(&scratch, "misfold-out"), "kind"), ["hang"]);
    scratch.run("triage report --fail-on-new").exits(1);
}

#[test]
fn a_reduction_that_runs_out_of_time_keeps_what_it_gained() {
    let scratch = Scratch::new();
    let filler = (0..40).map(|n| format!("store volatile i8 {n}, ptr %p\n")).collect::<String>();
    let long = format!("define void @g(ptr %p) {{\n{filler}ret void\n}}");
    scratch.write("test.ll", format!("{ADD}{long}"));
    wrapper(&scratch, "sleep 0.4; edit 's/= add/= sub/'");
    scratch.run(&format!("reduce test.ll --passes gvn --time 2s {OPT}")).exits(0);
    assert!(!scratch.read("reduced.ll").contains("volatile"));
    scratch.run(&format!("check reduced.ll {OPT}")).exits(1);
}

#[test]
fn each_finding_is_announced_once() {
    let scratch = Scratch::new();
    let faults = "--fault ptrtoint-ignores-stride --fault ptrtoint-always-nsw";
    let passes = "--passes instsimplify --passes instcombine --passes dce,instsimplify";
    let ran =
        scratch.run(&format!("fuzz --builtin {faults} {passes} --cases 1000 --jobs 4 --seed 1"));
    let mut found: Vec<_> = ran.stderr.lines().filter(|line| line.starts_with("found ")).collect();
    found.sort();
    assert!(!found.is_empty() && found.is_sorted_by(|one, next| one != next), "{found:?}");
}

#[test]
fn an_edited_test_is_kept() {
    let scratch = Scratch::new();
    scratch.run(&format!("{FUZZ_MISCOMPILE} {ONCE} --seed 1")).exits(0);
    let test = column(&findings(&scratch, "misfold-out"), "test").remove(0);
    let (original, again) =
        (scratch.read(&test), format!("{FUZZ_MISCOMPILE} --cases 500 --seed 2"));
    let edited = format!("{original}; mine\n");
    scratch.write(&test, &edited);
    scratch.run(&again).exits(0);
    assert_eq!(scratch.read(&test), edited);
    scratch.run("triage show instsimplify").exits(0).says("Edited:");

    scratch.write(&test, "half an edit");
    scratch.run("triage merge misfold-out").exits(0).says("did not parse and was restored");
    assert_eq!(scratch.read(&test), original);
    assert!(contents(&scratch.path("misfold-out")).values().any(|it| it == b"half an edit"));
}

#[test]
fn an_older_optimizer_fixes_nothing_and_brings_nothing_back() {
    let scratch = Scratch::new();
    wrapper(&scratch, "edit 's/= mul /= add /'");
    let buggy = |release| format!("--opt 'bash opt' --dialect {release}");
    let right = |release| format!("--opt 'bash -c cat {release}' --dialect {release}");
    scratch.run(&format!("fuzz {} --passes gvn {ONCE} --seed 1", buggy(19))).exits(0);
    let status = || column(&findings(&scratch, "misfold-out"), "status");

    scratch.run(&format!("triage replay {}", right(16))).exits(0).says("not affected");
    scratch.run("triage replay --builtin").exits(0).says("not affected");
    assert_eq!(status(), ["failing"]);
    scratch.run(&format!("triage replay {}", right(22))).exits(0).says("fixed");
    assert_eq!(status(), ["fixed"]);
    scratch.run(&format!("triage replay {}", buggy(19))).exits(1).says("still failing");
    let statuses = &findings(&scratch, "misfold-out")[0]["statuses"];
    assert_eq!(
        [&statuses["`bash -c cat 16`"], &statuses["`bash -c cat 22`"]],
        ["unaffected", "fixed"]
    );
}

#[test]
fn a_finding_with_a_key_of_version_1_is_still_joined() {
    let scratch = Scratch::new();
    wrapper(&scratch, "edit 's/^define (i[0-9]+) /define noundef \\1 /'");
    let fuzz = format!("fuzz {OPT} --passes gvn --jobs 1 --seed 1 --cases 32 --fail-on-new");
    scratch.run(&format!("{fuzz} --out first")).exits(1);
    // As if the oracle had used other words, and those had been hashed.
    let mut renamed = Vec::new();
    for (path, bytes) in contents(&scratch.path("first")) {
        if path.ends_with("finding.json") {
            let mut stored: Value = serde_json::from_slice(&bytes).unwrap();
            stored.as_object_mut().unwrap().remove("key_version").unwrap();
            renamed.push(format!("gvn-{:010}", renamed.len()));
            let id = renamed.last().unwrap();
            scratch.write(&format!("misfold-out/findings/{id}/finding.json"), stored.to_string());
        }
    }
    scratch.write("misfold-out/format.json", r#"{"version": 1}"#);
    scratch.run(&fuzz).exits(0);
    let mut ids = column(&findings(&scratch, "misfold-out"), "id");
    ids.sort();
    assert_eq!(ids, renamed);
}

#[test]
#[ignore = "needs conda-forge's libLLVM 20.1.8, in a folder of that name in MISFOLD_LLVM_PATH"]
fn the_releases_include_one_that_was_named_by_its_path() {
    let folder = std::env::var("MISFOLD_LLVM_PATH").unwrap();
    let scratch = with_sample();
    let fuzz =
        format!("fuzz --llvm {folder}/20.1.8 --passes attributor {ONCE} --seed 1 --out own --json");
    let summary =
        Ran::from(scratch.command(&fuzz).env_remove("MISFOLD_LLVM_PATH").output().unwrap()).json();
    let releases = summary["findings"][0]["releases"].as_array().unwrap();
    assert!(
        releases.iter().any(|it| it["name"] == summary["optimizer"] && it["fails"] == true),
        "{summary}"
    );
}
