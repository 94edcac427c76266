//! `misfold triage`, and what campaigns promise about the findings folder.

mod buckets;
mod deploy;
mod durability;
mod export;
mod lifecycle;
mod report;
mod trouble;

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;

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
