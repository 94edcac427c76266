//! Judges each pair of functions under `pairs/`.
//!
//! A line `; expect NAME: VERDICT` is about `@src_NAME` and `@tgt_NAME`, or with no name about `@src`
//! and `@tgt`. `on N` before the colon picks the release. All verdicts are model-labelled.

use std::fs;
use std::path::{Path, PathBuf};

use misfold_ir::{Dialect, Module};
use misfold_oracle::{Effort, Judge, Options, Verdict};

fn files(folder: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    paths.flat_map(|path| if path.is_dir() { files(&path) } else { vec![path] }).collect()
}

fn judge(module: &Module, suffix: &str, options: &Options) -> Verdict {
    let [source, target] =
        ["src", "tgt"].map(|side| module.find(&format!("{side}{suffix}")).unwrap());
    Judge::new(module, module, options).compare(source, target).verdict
}

fn summary(verdict: &Verdict) -> String {
    match verdict {
        Verdict::Unchanged => "unchanged".into(),
        Verdict::Agrees { .. } => "agrees".into(),
        Verdict::Inconclusive(reason) => format!("inconclusive, {reason}"),
        Verdict::Diverges(found) => match (found.departure, &found.unmodelled[..]) {
            (Some(departure), _) => format!("departs, {}", departure.name()),
            (None, []) => format!("diverges, {}", found.mismatch),
            (None, names) => format!("suspect, {}", names.join(" ")),
        },
    }
}

/// What is wrong with the verdict that one `expect` line is about, if anything is.
fn check(module: &Module, line: &str) -> Option<String> {
    let (subject, expected) = line.split_once(": ").unwrap();
    let (name, release) = subject.split_once(" on ").unwrap_or((subject, "22"));
    let (suffix, dialect) = (name.replace(' ', "_"), Dialect(release.parse().unwrap()));
    let verdict = judge(module, &suffix, &Options::new(dialect, Effort::Thorough));
    if !summary(&verdict).starts_with(expected) {
        return Some(format!("{line}, but: {} {verdict:?}", summary(&verdict)));
    }
    // A regression test has only the input's text, which must be enough on its own.
    let Verdict::Diverges(found) = verdict else { return None };
    let options = Options {
        first_inputs: vec![found.input.to_string().parse().unwrap()],
        ..Options::new(dialect, Effort::Campaign)
    };
    match judge(module, &suffix, &options) {
        Verdict::Diverges(again) if again.input.to_string() == found.input.to_string() => None,
        other => Some(format!("{line}, but `{}` does not replay: {other:?}", found.input)),
    }
}

#[test]
fn every_pair_gets_its_verdict() {
    let (mut checked, mut wrong) = (0, Vec::new());
    for path in files(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/oracle/pairs")) {
        let text = fs::read_to_string(&path).unwrap();
        let module = crate::module(&text);
        for line in text.lines().filter_map(|line| line.strip_prefix("; expect")) {
            checked += 1;
            wrong.extend(check(&module, line).map(|fault| format!("{}:{fault}", path.display())));
        }
    }
    assert!(checked > 100, "only {checked} pairs were found");
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}
