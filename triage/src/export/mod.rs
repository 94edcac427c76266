//! A finding in the two forms that LLVM takes: a `lit` test, and a bug report.

mod checks;

use std::path::{Path, PathBuf};

use misfold_harness::{Effort, Kind, Optimized, Reason, Rerun, Spec, Unjudged, transplant};

use crate::example::{commented, run_line, with_directives};
use crate::markdown::{block, code};
use crate::store::files;
use crate::{Error, Example, Finding};

#[derive(Debug)]
pub struct Exported {
    pub test: PathBuf,
    pub report: PathBuf,
    /// Why the CHECK lines are not from the optimizer that was asked for.
    pub caveat: Option<String>,
}

/// Writes `ID.ll` and `ID.md` into `folder`. The CHECK lines come from `checks_from` if the oracle
/// accepts its output, and otherwise record the bug under a FIXME.
pub fn export(
    finding: &Finding,
    folder: &Path,
    checks_from: Option<&Spec>,
) -> Result<Exported, Error> {
    let example = finding.example();
    let (text, caveat) = match checks_from.map(|spec| passing_test(spec, example)).transpose()? {
        Some(Ok(test)) => (test, None),
        Some(Err(why)) => (fixme_test(example), Some(why)),
        None => (fixme_test(example), None),
    };
    let [test, report] = ["ll", "md"].map(|suffix| folder.join(format!("{}.{suffix}", finding.id)));
    files::write(&test, &text)?;
    files::write(&report, &bug_report(finding))?;
    Ok(Exported { test, report, caveat })
}

/// The test with the output of `spec` for its checks. The inner error says why `spec` will not do.
fn passing_test(spec: &Spec, example: &Example) -> Result<Result<String, String>, Error> {
    let name = spec.name().to_owned();
    match example.rerun(spec, Effort::Thorough)? {
        Rerun::Passes => {}
        // A crash often shrinks to a function that is never defined, and any output refines that.
        Rerun::Unjudged(Unjudged::Oracle(Reason::AlwaysUndefined))
            if example.symptom.kind() != Kind::Miscompile => {}
        Rerun::Fails => return Ok(Err(format!("{name} fails this test too"))),
        Rerun::Unjudged(why) => return Ok(Err(format!("{name} could not be judged: {why}"))),
    }
    let (mut optimizer, case) = transplant(spec, &example.flags, &example.failure()?)?;
    let Example { pipeline, source, .. } = Example::new(&case, spec)?;
    let Optimized(output) = optimizer.optimize(&source, &pipeline)? else {
        return Ok(Err(format!("{name} is flaky on this test")));
    };
    let note = format!("{}The checks are the output of {name}.", example.summary());
    Ok(Ok(lit_test(example, &pipeline, "", &note, &source, Some(&output))))
}

/// A miscompile's test passes today, and records the wrong output. The others have no output to
/// record, and would stop a test suite.
fn fixme_test(example: &Example) -> String {
    let (directive, fixme) = match example.symptom.kind() {
        Kind::Miscompile => ("", "The checks below record a miscompile"),
        Kind::Crash => ("; XFAIL: *\n", "The optimizer crashes"),
        Kind::InvalidIr => ("; XFAIL: *\n", "The optimizer writes invalid IR"),
        Kind::Hang => ("; UNSUPPORTED: true\n", "The optimizer hangs"),
    };
    let note = format!("FIXME: {fixme}: {}.\n{}", example.symptom.headline(), example.summary());
    let output = example.output.as_deref().filter(|_| directive.is_empty());
    lit_test(example, &example.pipeline, directive, &note, &example.source, output)
}

fn lit_test(
    example: &Example,
    pipeline: &str,
    directives: &str,
    note: &str,
    source: &str,
    output: Option<&str>,
) -> String {
    let run = run_line(pipeline, &example.flags);
    // FileCheck obeys its prefix wherever that stands, so it must be one that the text lacks.
    let mut prefix = "CHECK".to_owned();
    while [&run, note, source, output.unwrap_or_default()].iter().any(|t| t.contains(&prefix)) {
        prefix.push('X');
    }
    let option =
        if prefix == "CHECK" { String::new() } else { format!(" --check-prefix={prefix}") };
    let checked = match output {
        Some(output) => checks::annotate(source, output, &prefix),
        None => checks::label_only(source, &prefix),
    };
    let directives = format!("{run} | FileCheck %s{option}\n{directives}");
    with_directives(&directives, &format!("{}\n{checked}", commented(note)))
}

/// What LLVM asks of a report that comes from a fuzzer.
fn bug_report(finding: &Finding) -> String {
    let example = finding.example();
    let command = example.opt_command(Path::new("test.ll"));
    let mut parts = vec![
        format!("# {}", code(&finding.title())),
        format!("With {}, this command:", code(&example.optimizer.name)),
        block("sh", &command),
        "on this `test.ll`:".to_owned(),
        block("llvm", &example.source),
    ];
    parts.push(match (example.symptom.kind(), &example.output) {
        (Kind::Crash, _) => "crashes.".to_owned(),
        (Kind::Hang, _) => "does not finish.".to_owned(),
        (_, Some(output)) => format!("gives:\n\n{}", block("llvm", output)),
        (_, None) => "gives invalid IR.".to_owned(),
    });
    parts.extend(["## What is wrong".to_owned(), block("text", &example.symptom.to_string())]);
    let releases = [(true, "Has the bug"), (false, "Does not have it")];
    let releases = releases.map(|(fails, label)| {
        finding.release_names(fails).map(|names| format!("- {label}: {}\n", code(&names)))
    });
    let releases: String = releases.into_iter().flatten().collect();
    if !releases.is_empty() {
        parts.extend(["## Releases".to_owned(), releases.trim_end().to_owned()]);
    }
    parts.push(
        "## Origin\n\nA fuzzer, misfold, found and reduced this case. It was not met in real code.\n"
            .to_owned(),
    );
    parts.join("\n\n")
}
