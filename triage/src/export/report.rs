//! A bug report with what LLVM asks of one that comes from a fuzzer.

use std::path::Path;

use misfold_harness::{Codegen, Demonstration, Kind, Spec, assembly, complaint, demonstrate};

use super::links;
use crate::markdown::{block, code};
use crate::text::excerpt;
use crate::{Error, Example, Finding};

pub(super) fn bug_report(finding: &Finding, found_with: Option<&Spec>) -> Result<String, Error> {
    let example = finding.example();
    let live =
        found_with.map(|spec| spec.with_flags(example.flags.clone())).zip(example.failure().ok());
    let said = live.as_ref().filter(|_| finding.kind() == Kind::InvalidIr);
    let said = said.and_then(|(spec, failure)| complaint(spec, failure));
    let mut parts = vec![
        format!("# {}", code(&finding.title())),
        format!("With {}, this command:", code(&example.optimizer.name)),
        block("sh", &example.opt_command(Path::new("test.ll"))),
        "on this `test.ll`:".to_owned(),
        block("llvm", &example.source),
        result(example, said),
        "## What is wrong".to_owned(),
        block("text", &example.symptom.to_string()),
    ];
    let mut section = |title: &str, body: Vec<String>| {
        if !body.is_empty() {
            parts.push(format!("## {title}\n\n{}", body.join("\n")));
        }
    };
    section("Try it", links::links(finding));
    let shown = live.map(|(spec, failure)| demonstrate(&spec, &failure)).transpose()?.flatten();
    section("A program that shows it", shown.iter().map(|it| program(example, it)).collect());
    section("Where to look", suspects(finding));
    section("Releases", releases(finding));
    let mut origin = vec![
        "A fuzzer, misfold, found and reduced this case. It was not met in real code.".to_owned(),
    ];
    origin.extend(
        finding.match_line().map(|line| format!("It seems to have the cause of {}.", code(&line))),
    );
    section("Origin", origin);
    Ok(parts.join("\n\n") + "\n")
}

/// What the command does. `said` is what it was seen to print on stderr.
fn result(example: &Example, said: Option<String>) -> String {
    let output = example.output.as_deref().map(|output| match Codegen::of(&example.pipeline) {
        Some(_) => block("asm", &Vec::from_iter(assembly::essentials(output)).join("\n")),
        None => block("llvm", output),
    });
    match example.symptom.kind() {
        Kind::Crash => "crashes.".into(),
        Kind::Hang => "does not finish.".into(),
        // `opt` verifies what its passes made, and prints none of it if that fails.
        Kind::InvalidIr if said.is_some() || example.optimizer.is_library() => {
            let stops = match said {
                Some(said) => {
                    format!("prints no IR, and stops with:\n\n{}", block("text", &excerpt(&said)))
                }
                None => "prints no IR, since the verifier rejects what the pass made.".into(),
            };
            let unverified =
                output.map(|output| format!("\n\nWith `-disable-verify` it gives:\n\n{output}"));
            stops + &unverified.unwrap_or_default()
        }
        Kind::InvalidIr | Kind::Miscompile => {
            output.map_or("gives invalid IR.".into(), |output| format!("gives:\n\n{output}"))
        }
    }
}

fn program(example: &Example, shown: &Demonstration) -> String {
    let Demonstration { program, lli, expected, actual } = shown;
    let optimize = example.opt_command(Path::new("main.ll"));
    let session = format!("$ {lli} -O0 main.ll\n{expected}$ {optimize} | {lli} -O0\n{actual}");
    let legend = "This `main.ll` calls the function with that input, and prints each number that comes of it, a float by its bits:";
    [legend.into(), block("llvm", program), block("console", &session)].join("\n\n")
}

fn suspects(finding: &Finding) -> Vec<String> {
    let suspects = finding.suspect_lines();
    if suspects.is_empty() {
        return Vec::new();
    }
    let intro = "These functions were picked out by watching the pass run, the likeliest first. Nobody has read them.\n";
    let lines = suspects.iter().zip(1..).map(|(line, number)| format!("{number}. {}", code(line)));
    let caveat =
        finding.analysis.iter().flat_map(|it| &it.caveat).map(|it| format!("\nNote: {}", code(it)));
    [intro.to_owned()].into_iter().chain(lines).chain(caveat).collect()
}

fn releases(finding: &Finding) -> Vec<String> {
    let span = finding.span();
    let lines = [
        ("First bad of those tried", span.first_bad),
        ("First good of those tried, so the bug is mended there", span.first_good),
        ("Has the bug", finding.release_names(true)),
        ("Does not have it", finding.release_names(false)),
    ];
    lines
        .into_iter()
        .filter_map(|(label, names)| Some(format!("- {label}: {}", code(&names?))))
        .collect()
}
