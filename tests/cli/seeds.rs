//! `misfold generate`, and the bugs that are kept in `seeds/regressions`.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use serde_json::Value;

use crate::support::Scratch;

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

/// Each kept test's file name and text.
fn regressions() -> Vec<(String, String)> {
    let entries = Path::new(ROOT).join("seeds/regressions").read_dir().unwrap();
    let paths: BTreeSet<_> = entries.map(|entry| entry.unwrap().path()).collect();
    let name = |path: &Path| path.file_name().unwrap().to_str().unwrap().to_owned();
    paths.iter().map(|path| (name(path), fs::read_to_string(path).unwrap())).collect()
}

fn releases(text: &str) -> Vec<&str> {
    recorded(text, "Fails on").unwrap().split(' ').collect()
}

fn recorded<'t>(text: &'t str, label: &str) -> Option<&'t str> {
    text.lines().find_map(|line| line.strip_prefix(&format!("; {label}:"))).map(str::trim)
}

/// Whether `failure`, seen on `release`, is the bug that the test records.
fn is_recorded(failure: &Value, release: &str, text: &str) -> bool {
    let field = |name: &str| failure[name].as_str().unwrap_or_default();
    let [found, actual] = ["Found by misfold", "Actual"].map(|it| recorded(text, it).unwrap());
    match recorded(text, "Input") {
        // An input with a seed stands for a free choice, which the search may make in another
        // way, or do without.
        Some(input) if !input.starts_with(field("input")) && !field("input").contains("seed") => {
            false
        }
        Some(_) => {
            let has_origin = recorded(text, "At fault").is_some();
            recorded(text, "Function") == Some(&format!("@{}", field("function")))
                && failure["origin"].is_object() == has_origin
        }
        // Broken IR and wild reads end in other ways on other releases.
        None if !found.contains(&format!("LLVM {release}.")) => field("kind") != "miscompile",
        None if field("kind") == "hang" || actual.starts_with("killed by") => {
            found.starts_with(field("kind"))
        }
        None => field("message") == actual,
    }
}

#[test]
#[ignore = "needs LLVM 15 to 23"]
fn each_kept_bug_shows_on_the_releases_that_it_names() {
    let (scratch, mut missing) = (Scratch::new(), Vec::new());
    for (name, text) in regressions() {
        scratch.write(&name, &text);
        for release in releases(&text) {
            // A crash that comes of a wild read need not happen each time.
            let tries = if text.contains("Found by misfold: miscompile") { 1 } else { 30 };
            let is_bug = |function: &Value| {
                function["known"] == false && is_recorded(&function["failure"], release, &text)
            };
            let shows = |_| {
                let report = scratch
                    .run(&format!("check --llvm {release} {name} --solver-time 0s --json"))
                    .json();
                report["functions"].as_array().unwrap().iter().any(is_bug)
            };
            if !(0..tries).any(shows) {
                missing.push(format!("{name} on {release}"));
            }
        }
    }
    assert!(missing.is_empty(), "{missing:#?}");
}

#[test]
fn the_table_of_bugs_has_a_row_for_each_kept_test() {
    let table = fs::read_to_string(Path::new(ROOT).join("docs/bugs-found.md")).unwrap();
    let rows: Vec<_> = table.lines().filter(|line| line.starts_with("| `")).collect();
    assert_eq!(rows.len(), regressions().len());
    for (name, text) in regressions() {
        let row = rows.iter().find(|row| row.ends_with(&format!("/{name}) |"))).expect(&name);
        let listed = row.split(" | ").nth(1).unwrap().split(", ").flat_map(|range| {
            let (first, last) = range.split_once('–').unwrap_or((range, range));
            (first.parse::<u32>().unwrap()..=last.parse().unwrap()).map(|it| it.to_string())
        });
        assert_eq!(listed.collect::<Vec<_>>(), releases(&text), "{name}");
    }
}

#[test]
fn generate_follows_its_seed_count_triple_and_dialect() {
    let scratch = Scratch::new();
    let generate = |flags: &str| scratch.run(&format!("generate {flags}")).exits(0).stdout;
    let flags = "--count 40 --passes instcombine --triple i686-unknown-linux-gnu";
    let module = generate(&format!("--seed 5 --dialect 22 {flags}"));
    assert!(module.contains("@f39(") && !module.contains("@f40("));
    assert!(module.contains("-p:32:32-") && module.contains("samesign"));
    assert_eq!(module, generate(&format!("--seed 5 --dialect 22 {flags}")));
    assert_ne!(module, generate(&format!("--seed 6 --dialect 22 {flags}")));
    assert!(!generate(&format!("--seed 5 --dialect 16 {flags}")).contains("samesign"));
}

#[test]
fn generate_refuses_bad_flags() {
    let scratch = Scratch::new();
    scratch.run("generate --triple nonsense").exits(2).says("nonsense");
    scratch.run("generate --passes 'gvn,('").exits(2).says("gvn,(");
    scratch.run("generate --count 99999999").exits(2).says("1000000");
}

#[test]
#[ignore = "needs LLVM 23"]
fn output_that_llvm_cannot_parse_itself_is_invalid() {
    let scratch = Scratch::new();
    let test = format!("{ROOT}/seeds/regressions/scalarizer-narrow-index.ll");
    scratch.run(&format!("check --llvm 23 '{test}'")).exits(1).says("cannot parse its own output");
}
