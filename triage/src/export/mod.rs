//! A finding in the two forms that LLVM takes: a `lit` test, and a bug report.

mod checks;
mod links;
mod report;

use std::path::{Path, PathBuf};

use misfold_harness::{
    Codegen, Effort, Kind, Optimized, Reason, Rerun, Spec, Unjudged, assembly, transplant,
};

use crate::example::{commented, run_line, with_directives};
use crate::store::files;
use crate::{Error, Example, Finding};

/// Each back end as `lit` names it, with how its architectures start.
const BACK_ENDS: [(&str, &[&str]); 13] = [
    ("x86", &["x86", "i386", "i486", "i586", "i686"]),
    ("aarch64", &["aarch64", "arm64"]),
    ("arm", &["arm", "thumb"]),
    ("riscv", &["riscv"]),
    ("powerpc", &["powerpc", "ppc"]),
    ("systemz", &["s390x"]),
    ("webassembly", &["wasm"]),
    ("amdgpu", &["amdgcn", "r600"]),
    ("nvptx", &["nvptx"]),
    ("mips", &["mips"]),
    ("loongarch", &["loongarch"]),
    ("sparc", &["sparc"]),
    ("hexagon", &["hexagon"]),
];

#[derive(Debug)]
pub struct Exported {
    pub test: PathBuf,
    pub report: PathBuf,
    /// Why the CHECK lines are not from the optimizer that was asked for.
    pub caveat: Option<String>,
}

/// Writes `ID.ll` and `ID.md` into `folder`. The CHECK lines come from `checks_from` if the oracle
/// accepts its output, and otherwise record the bug under a FIXME. Given the optimizer that it was
/// found with, the report also shows the bug with LLVM's own tools.
pub fn export(
    finding: &Finding,
    folder: &Path,
    checks_from: Option<&Spec>,
    found_with: Option<&Spec>,
) -> Result<Exported, Error> {
    let example = finding.example();
    let (text, caveat) = match checks_from.map(|spec| passing_test(spec, example)).transpose()? {
        Some(Ok(test)) => (test, None),
        Some(Err(why)) => (fixme_test(example), Some(why)),
        None => (fixme_test(example), None),
    };
    let [test, report] = ["ll", "md"].map(|suffix| folder.join(format!("{}.{suffix}", finding.id)));
    files::write(&test, &text)?;
    files::write(&report, &report::bug_report(finding, found_with)?)?;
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
    let output = match Codegen::of(&pipeline) {
        Some(step) => assembly::compile(&mut optimizer, &source, &step)?,
        None => match optimizer.optimize(&source, &pipeline)? {
            Optimized(output) => Some(output),
            _ => None,
        },
    };
    let Some(output) = output else { return Ok(Err(format!("{name} is flaky on this test"))) };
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
        _ if Codegen::of(pipeline).is_some() => {
            checks::with_assembly(source, output.unwrap_or_default(), &prefix)
        }
        Some(output) => checks::annotate(source, output, &prefix),
        None => checks::label_only(source, &prefix),
    };
    let requires = requirement(example).unwrap_or_default();
    let directives = format!("{run} | FileCheck %s{option}\n{requires}{directives}");
    with_directives(&directives, &format!("{}\n{checked}", commented(note)))
}

/// The `lit` feature without which a test for this triple means nothing.
fn requirement(example: &Example) -> Option<String> {
    let triple =
        example.flags.triple.clone().or(example.failure().ok()?.source.triple.map(Into::into))?;
    let architecture = triple.split('-').next()?;
    let is_of = |prefixes: &[&str]| prefixes.iter().any(|prefix| architecture.starts_with(prefix));
    let (back_end, _) = BACK_ENDS.iter().find(|(_, prefixes)| is_of(prefixes))?;
    Some(format!("; REQUIRES: {back_end}-registered-target\n"))
}
