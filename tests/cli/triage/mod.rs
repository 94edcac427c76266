//! `misfold triage`, and what campaigns promise about the findings folder.

mod buckets;
mod causes;
mod deploy;
mod durability;
mod export;
mod import;
mod lifecycle;
mod report;
mod trouble;

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::{Value, json};

use crate::support::{Ran, Scratch};

/// Two frequent bugs, each with a pipeline that shows it.
const MISCOMPILE: &str = "--builtin --fault ptrtoint-ignores-stride";
const FUZZ_MISCOMPILE: &str =
    "fuzz --builtin --fault ptrtoint-ignores-stride --passes instsimplify";
const FUZZ_CRASH: &str = "fuzz --builtin --fault gvn-translation-assumes-phi --passes gvn";

/// Limits a campaign to the first thing that it finds.
const ONCE: &str = "--jobs 1 --cases 100000 --max-findings 1";

/// Each file under a folder, by its path from there.
fn contents(folder: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let files = walkdir::WalkDir::new(folder).into_iter().map(Result::unwrap);
    let files = files.filter(|entry| entry.file_type().is_file()).map(|entry| entry.into_path());
    files.map(|path| (path.strip_prefix(folder).unwrap().into(), fs::read(path).unwrap())).collect()
}

/// A scratch folder whose `misfold-out` is a copy of the sample of format version 1.
fn with_sample() -> Scratch {
    let scratch = Scratch::new();
    let sample = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cli/triage/format-1");
    for (path, bytes) in contents(&sample) {
        scratch.write(&format!("misfold-out/{}", path.display()), bytes);
    }
    scratch
}

fn findings(scratch: &Scratch, folder: &str) -> Vec<Value> {
    let listing = scratch.run(&format!("triage list --json --out {folder}")).exits(0).json();
    listing["findings"].as_array().unwrap().clone()
}

fn hits(scratch: &Scratch, folder: &str) -> u64 {
    findings(scratch, folder).iter().map(|finding| finding["hits"].as_u64().unwrap()).sum()
}

/// One field of each finding, as text.
fn column(findings: &[Value], field: &str) -> Vec<String> {
    let text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    findings.iter().map(|finding| text(&finding[field])).collect()
}

/// Runs a shell script in the scratch folder, with misfold on its path.
fn shell(scratch: &Scratch, script: &str) -> Ran {
    let bin = Path::new(crate::support::MISFOLD).parent().unwrap();
    let path = format!("{}:{}", bin.display(), std::env::var("PATH").unwrap());
    let mut command = Command::new("bash");
    command.args(["-ec", script]).env("PATH", path).current_dir(scratch.path(""));
    command.output().unwrap().into()
}

/// Changes the stored example of the sample's miscompile in `instcombine`.
fn edit_example(scratch: &Scratch, edit: impl FnOnce(&mut Value)) {
    let finding = scratch.run("triage show instcombine --json").exits(0).json();
    let path = format!("misfold-out/findings/{}/finding.json", finding["id"].as_str().unwrap());
    let mut stored: Value = serde_json::from_str(&scratch.read(&path)).unwrap();
    edit(&mut stored["example"]);
    scratch.write(&path, stored.to_string());
}

/// Stores a miscompile of `pass` that rewrites one body of `@f` into another, as LLVM 19 found it.
/// Each is a second younger than the one before.
fn plant(
    scratch: &Scratch,
    id: &str,
    pass: &str,
    bodies: [&str; 2],
    edit: impl FnOnce(&mut Value),
) {
    let sample = include_str!("format-1/findings/instcombine-44d1cde82f/finding.json");
    let mut stored: Value = serde_json::from_str(sample).unwrap();
    let [source, output] =
        bodies.map(|body| format!("define i8 @f(i8 %x) {{\n  {body}\n  ret i8 %y\n}}\n"));
    let age = fs::read_dir(scratch.path("misfold-out/findings")).map_or(0, Iterator::count);
    stored["found"] = format!("2026-01-01T00:{:02}:{:02}Z", age / 60, age % 60).into();
    stored["key"] = id.into();
    stored["releases"] =
        json!([{"name": "LLVM 19.1.7", "fails": true}, {"name": "LLVM 22.1.8", "fails": true}]);
    let example = &mut stored["example"];
    for (field, value) in
        [("pass", pass), ("pipeline", pass), ("source", &source), ("output", &output)]
    {
        example[field] = value.into();
    }
    example["symptom"] = json!({
        "kind": "miscompile", "function": "f", "input": "%x = i8 1", "mismatch": "wrong value",
        "expected": "returns i8 1", "actual": "returns i8 2", "origin": null, "departure": null,
    });
    edit(&mut stored);
    scratch.write(&format!("misfold-out/findings/{id}/finding.json"), stored.to_string());
    if !scratch.path("misfold-out/format.json").exists() {
        scratch.write("misfold-out/format.json", r#"{"version": 1}"#);
    }
}

/// Gives a planted finding these suspects.
fn suspect(scratch: &Scratch, id: &str, pass: &str, functions: &[&str]) {
    let suspects = Vec::from_iter(functions.iter().map(|function| json!({ "function": function })));
    let analysis = json!({ "build": "", "pass": pass, "suspects": suspects });
    scratch.write(&format!("misfold-out/findings/{id}/analysis.json"), analysis.to_string());
}

fn finding(scratch: &Scratch, id: &str) -> Value {
    scratch.run(&format!("triage show {id} --json")).exits(0).json()
}
