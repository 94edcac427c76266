//! The fuzz targets without an engine, and `triage import`. `fuzz/smoke.sh` runs the real ones.

use std::fs;
use std::path::Path;

use misfold::engine::{Run, Target};
use misfold_driver::Spec;
use misfold_harness::first_failure;
use misfold_triage::{Known, Store};
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64;

use crate::support::Scratch;

const CLOBBER: &str = "gvn-select-ignores-clobber";
const PANIC: &str = "gvn-translation-assumes-phi";

/// Inputs like those of the starting corpus: a short first line, and then some statements.
fn inputs() -> impl Iterator<Item = Vec<u8>> {
    let mut random = Pcg64::seed_from_u64(1);
    std::iter::repeat_with(move || {
        let lengths = [random.random_range(1..=4), 36, 36].into_iter().chain([24; 24]);
        let lines = lengths.map(|length| (0..length).map(|_| random.random()).collect());
        lines.collect::<Vec<Vec<u8>>>().join(&b'\n')
    })
}

fn gvn_with(faults: &[&str], out: Option<&Path>) -> Target {
    let spec = Spec::builtin(&faults.iter().map(|&fault| fault.into()).collect::<Vec<_>>());
    let findings = out.map(|out| Store::open(out).unwrap().snapshot().unwrap().findings);
    Target::optimizing("gvn", spec.unwrap(), None, &findings.unwrap_or_default()).unwrap()
}

fn failing(fault: &str, count: usize) -> Vec<Vec<u8>> {
    let mut target = gvn_with(&[fault], None);
    let fails = |input: &Vec<u8>| matches!(target.run(input), Run::Failed(_));
    let found: Vec<_> = inputs().take(5000).filter(fails).take(count).collect();
    assert_eq!(found.len(), count);
    found
}

/// `regressions/` has the texts on which `parse` once found a fault.
#[test]
fn each_target_passes_on_its_corpus_and_its_regressions() {
    let fuzz = Path::new(env!("CARGO_MANIFEST_DIR")).join("fuzz");
    for source in fs::read_dir(fuzz.join("fuzz_targets")).unwrap() {
        let source = source.unwrap().path();
        let name = source.file_stem().unwrap().to_str().unwrap();
        let mut target = Target::from_env(name).unwrap();
        let files = |folder: &str| {
            let entries = fs::read_dir(fuzz.join(folder).join(name)).into_iter().flatten();
            entries.map(|entry| entry.unwrap().path())
        };
        let is_shipped = |path: &std::path::PathBuf| path.to_string_lossy().contains("/start-");
        let corpus: Vec<_> = files("corpus").filter(is_shipped).collect();
        assert!(!corpus.is_empty(), "{name} has no starting corpus");
        for path in corpus.into_iter().chain(files("regressions")) {
            println!("{}", path.display());
            let run = target.run(&fs::read(&path).unwrap());
            // A bug in this machine's LLVM is not ours.
            assert!(name == "llvm" || !matches!(run, Run::Failed(_)), "{run:?}");
        }
    }
}

#[test]
fn a_failing_input_is_reported_and_shown_as_ir_that_check_takes() {
    let (input, mut target) = (&failing(CLOBBER, 1)[0], gvn_with(&[CLOBBER], None));
    let Run::Failed(report) = target.run(input) else { panic!("it failed only once") };
    for part in ["miscompile in gvn", "Expected:", "; Optimized:", "import --target gvn"] {
        assert!(report.contains(part), "{report}");
    }
    assert_eq!(gvn_with(&[], None).run(input), Run::Fine);
    let scratch = Scratch::new();
    scratch.write("shown.ll", target.show(input));
    scratch.run(&format!("check --builtin --fault {CLOBBER} shown.ll")).exits(1);
}

#[test]
fn artifacts_become_reduced_findings_and_duplicates_become_hits() {
    let scratch = Scratch::new();
    for (index, input) in failing(CLOBBER, 6).iter().enumerate() {
        scratch.write(&format!("artifacts/crash-{index}"), input);
    }
    scratch.write("artifacts/slow-unit-0", "");
    let mut import = scratch.command("triage import --target gvn artifacts --json");
    let ran = crate::support::Ran::from(import.env("MISFOLD_FAULTS", CLOBBER).output().unwrap());
    let summary = ran.exits(0).says("slow-unit-0 does not fail").json();
    assert_eq!([&summary["inputs"], &summary["failed"], &summary["pending"]], [7, 6, 0]);
    let findings = summary["findings"].as_array().unwrap();
    assert!(findings.len() <= 2, "{summary}");
    assert_eq!(findings.iter().map(|it| it["hits"].as_u64().unwrap()).sum::<u64>(), 6);
    for finding in findings {
        assert!(finding["instructions"].as_u64().unwrap() <= 15, "{finding}");
        scratch.run(&format!("check --builtin --fault {CLOBBER} {}", finding["test"])).exits(1);
    }
}

#[test]
fn of_an_afl_folder_only_crashes_and_hangs_are_imported() {
    let (scratch, input) = (Scratch::new(), &failing(PANIC, 1)[0]);
    let saved =
        ["a/crashes/id:0,sig:06", "a/crashes.2026-01-01/id:0", "a/hangs/id:0", "b/crashes/id:0"];
    let others = ["a/crashes/README.txt", "a/queue/id:0", "a/fuzzer_stats", "b/queue/id:0"];
    saved.iter().chain(&others).for_each(|path| scratch.write(&format!("afl/{path}"), input));
    for (path, count) in [("afl", 4), ("afl/a", 3), ("afl/a/crashes", 1), ("afl/a/queue", 1)] {
        let import = format!("triage import --target gvn --builtin --fault {PANIC} --json {path}");
        let summary = scratch.run(&import).exits(0).json();
        assert_eq!([&summary["inputs"], &summary["failed"]], [count, count], "{path}");
        assert_eq!(summary["findings"].as_array().unwrap().len(), 1);
    }
}

#[test]
fn a_muted_finding_is_passed_over_and_another_bug_is_not() {
    for (muted, other) in [(CLOBBER, PANIC), (PANIC, CLOBBER), (CLOBBER, "gvn-select-ignores-type")]
    {
        let (scratch, input) = (Scratch::new(), &failing(muted, 1)[0]);
        scratch.write("crash", input);
        let import = format!("triage import --target gvn --builtin --fault {muted} --json crash");
        let id = &scratch.run(&import).exits(0).json()["findings"][0]["id"];
        let out = scratch.path("misfold-out");
        assert!(matches!(gvn_with(&[muted], Some(&out)).run(input), Run::Failed(_)));
        scratch.run(&format!("triage mute {id}")).exits(0);
        assert_eq!(gvn_with(&[muted], Some(&out)).run(input), Run::PassedOver);
        let run = gvn_with(&[other], Some(&out)).run(&failing(other, 1)[0]);
        assert!(matches!(run, Run::Failed(_)), "{other} hides behind {muted}");
    }
}

#[test]
fn an_accepted_departure_is_known_without_a_mute() {
    let (spec, mut known) = (Spec::llvm("rustc").unwrap(), Known::among(&[]).unwrap());
    let source = misfold_ir::parse(include_bytes!("check/departure.ll")).unwrap();
    let failure = first_failure(&mut spec.start(), &source, "instcombine", Vec::new());
    let failure = failure.unwrap().expect("instcombine drops the round trip");
    assert!(known.sift(&spec, failure).unwrap().is_none());
}

#[test]
fn import_names_what_is_wrong_and_then_makes_no_folder() {
    let scratch = Scratch::new();
    scratch.write("crash", "");
    scratch.write("test.ll", "");
    for (arguments, message) in [
        ("--target parse crash", "possible values: gvn"),
        ("--target gvn missing", "cannot read missing"),
        ("--target gvn test.ll", "is IR"),
        ("--target gvn --passes dce crash", "only the target `llvm`"),
        ("--target gvn --triple i686 crash", "its own triple"),
        ("--target llvm --llvm rustc --passes no-such crash", "bad pipeline"),
    ] {
        scratch.run(&format!("triage import {arguments}")).exits(2).says(message);
    }
    assert!(!scratch.path("misfold-out").exists());
}

/// How many operations have to come or go to make one module of the other.
fn distance(one: &str, other: &str) -> (usize, usize) {
    let operations = |text: &str| -> Vec<&str> {
        let module = misfold_ir::parse(text.as_bytes()).unwrap();
        let bodies = module.definitions().map(|(_, body)| body);
        bodies.flat_map(|body| body.insts().map(|id| body[id].op.mnemonic())).collect()
    };
    let (one, other) = (operations(one), operations(other));
    let edits = similar::capture_diff_slices(similar::Algorithm::Myers, &one, &other);
    let changed = edits.iter().filter(|edit| edit.tag() != similar::DiffTag::Equal);
    (changed.map(|edit| edit.old_range().len().max(edit.new_range().len())).sum(), one.len())
}

/// With `--nocapture` it prints the table of docs/engines.md.
#[test]
fn a_small_change_of_the_bytes_is_a_small_change_of_the_program() {
    type Edit = fn(&mut Vec<u8>, usize, u8);
    let edits: [(&str, Edit); 4] = [
        ("One byte changed", |bytes, at, byte| bytes[at] = byte),
        ("One byte inserted", |bytes, at, byte| bytes.insert(at, byte)),
        ("One byte deleted", |bytes, at, _| _ = bytes.remove(at)),
        ("All bytes changed", |bytes, _, byte| {
            bytes.iter_mut().for_each(|it| {
                *it = if *it == b'\n' { *it } else { it.wrapping_mul(167).wrapping_add(byte) }
            })
        }),
    ];
    let (target, mut random) = (gvn_with(&[], None), Pcg64::seed_from_u64(2));
    let medians = edits.map(|(name, edit)| {
        let mut percents = Vec::new();
        for mut bytes in inputs().take(600) {
            let (before, at) = (target.show(&bytes), random.random_range(0..bytes.len()));
            edit(&mut bytes, at, random.random());
            let after = target.show(&bytes);
            let (changed, size) = distance(&before, &after);
            percents.extend((after != before).then_some(100 * changed / size));
        }
        percents.sort();
        let [median, upper] = [2, 3].map(|quarter| percents[percents.len() * quarter / 4]);
        println!("| {name} | {}% | {median}% | {upper}% |", percents.len() / 6);
        median
    });
    assert!(medians[..3].iter().all(|&median| median * 3 < medians[3]), "{medians:?}");
}
