//! Runs each `.ll` file in `files/` as its RUN line says.
//!
//! A function named `@keeps_*` must come through as it was, and any other must change. What is printed,
//! or else what has changed, must match the `.out` file beside it. `UPDATE_EXPECT=1` rewrites that.

use std::path::{Path, PathBuf};

use misfold_ir::{GlobalId, Module};
use misfold_passes::{Options, Pipeline};

fn files() -> Vec<PathBuf> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/files");
    let paths = folder.read_dir().unwrap().map(|entry| entry.unwrap().path());
    paths.filter(|path| path.extension().is_some_and(|extension| extension == "ll")).collect()
}

fn run_line(path: &Path) -> (Pipeline, Options) {
    let text = std::fs::read_to_string(path).unwrap();
    let line =
        text.lines().next().and_then(|line| line.strip_prefix("; RUN: misfold opt -S -passes="));
    let mut words = line.expect("a RUN line").split(' ').filter(|&word| word != "%s");
    let pipeline = words.next().unwrap().trim_matches('\'').parse().unwrap();
    let mut options = Options { verify_memoryssa: true, ..Options::default() };
    words.for_each(|flag| options.set_flag(flag).unwrap());
    (pipeline, options)
}

/// A function, with all that it mentions.
fn text_of(module: &Module, function: GlobalId) -> String {
    module.extract([function]).to_string()
}

/// What is wrong with how a file comes out.
fn complaints(path: &Path) -> Vec<String> {
    let (pipeline, options) = run_line(path);
    let source = misfold_ir::read(path).unwrap_or_else(|error| panic!("{error}"));
    let mut target = source.clone();
    let mut actual = pipeline.run(&mut target, &options).unwrap();
    let mut complaints =
        Vec::from_iter(misfold_ir::verify(&target).err().map(|error| error.to_string()));
    if actual.is_empty() {
        let mut changed = Vec::new();
        for (id, _) in source.definitions() {
            let (name, text) = (source[id].name(), text_of(&target, id));
            match (name.starts_with("keeps_"), text == text_of(&source, id)) {
                (true, true) => {}
                (true, false) => complaints.push(format!("@{name} has changed:\n{text}")),
                (false, true) => complaints.push(format!("@{name} has not changed")),
                (false, false) => changed.push(id),
            }
        }
        actual = target.extract(changed).to_string();
    }
    let expected = path.with_extension("out");
    if std::env::var_os("UPDATE_EXPECT").is_some() {
        std::fs::write(expected, actual).unwrap();
    } else if std::fs::read_to_string(&expected).ok().as_ref() != Some(&actual) {
        complaints.push(format!("the output differs from {}:\n{actual}", expected.display()));
    }
    complaints
}

#[test]
fn each_file_comes_out_as_expected() {
    let files = files();
    assert!(!files.is_empty());
    let in_file = |path: &PathBuf| {
        let name = path.display().to_string();
        complaints(path).into_iter().map(move |complaint| format!("{name}: {complaint}"))
    };
    let complaints: Vec<_> = files.iter().flat_map(in_file).collect();
    assert!(complaints.is_empty(), "{}", complaints.join("\n"));
}

#[test]
fn nesting_is_checked_and_then_dropped() {
    let passes = |text: &str| {
        text.parse::<Pipeline>()
            .map(|pipeline| pipeline.passes().join(","))
            .map_err(|error| error.to_string())
    };
    assert_eq!(
        passes("function(gvn, loop-mssa(licm,licm)),dce").unwrap(),
        "gvn,loop-mssa(licm),loop-mssa(licm),dce"
    );
    assert_eq!(passes("loop-mssa(gvn)").unwrap_err(), "`gvn` is not a loop pass");
    for unbalanced in ["function(gvn", "gvn)"] {
        assert!(passes(unbalanced).unwrap_err().contains("parentheses"));
    }
    assert!(passes("gvn,").unwrap_err().contains("missing"));
    assert!(passes("sroa").unwrap_err().contains("no pass `sroa`"));
}
