//! The Markdown summary, short enough for a CI job's page.

use super::{Overview, grouped, reasons};
use crate::markdown::{block, cell, code};
use crate::{Finding, Tally};

/// How many new findings are shown in full, and how many lines of each.
const DETAILED: usize = 10;
const DETAIL_LINES: usize = 120;

pub(super) fn summary(overview: &Overview) -> String {
    let snapshot = overview.snapshot;
    let mut parts = vec![
        format!("# misfold: {}", overview.headline()),
        format!("{} {}", code(&overview.optimizers()), overview.totals()),
    ];
    parts.extend(overview.unfiled());
    let damage = snapshot.damage.iter();
    parts.extend(damage.map(|error| format!("**Warning:** {}", code(&error.to_string()))));
    for section in snapshot.sections() {
        parts.extend([format!("## {}", section[0].section()), table(section)]);
        parts.extend(section.iter().filter(|finding| finding.new).take(DETAILED).map(details));
    }
    parts.push("## Passes".to_owned());
    let idle: Vec<_> = overview.idle_passes().into_iter().map(code).collect();
    if !idle.is_empty() {
        parts.push(format!("**Warning:** never changed anything: {}.", idle.join(", ")));
    }
    let rows: String = overview.passes.iter().map(|(pass, tally)| pass_row(pass, tally)).collect();
    parts.push(format!(
        "<details><summary>What was judged for each pass</summary>\n\n\
         | Pass | Generated | Changed | Judged | Failed | Why the rest was not judged |\n\
         |---|--:|--:|--:|--:|---|\n{rows}\n</details>\n"
    ));
    parts.join("\n\n")
}

fn table(findings: &[Finding]) -> String {
    let row = |finding: &Finding| {
        let releases = finding.release_names(true).as_deref().map(cell).unwrap_or_default();
        let (id, title) = (cell(&finding.id), cell(&finding.title()));
        format!("\n| {id} | {title} | {} | {releases} |", grouped(finding.hits))
    };
    let rows: String = findings.iter().map(row).collect();
    format!("| Id | Finding | Hits | Fails on |\n|---|---|--:|---|{rows}")
}

fn details(finding: &Finding) -> String {
    let example = finding.example();
    let text = example.to_string();
    let mut lines: Vec<_> = text.lines().take(DETAIL_LINES + 1).collect();
    lines.iter_mut().skip(DETAIL_LINES).for_each(|last| *last = "…");
    let command = block("sh", &example.check_command(&finding.test()));
    format!("### {}\n\n{}\n\n{command}", code(&finding.id), block("diff", &lines.join("\n")))
}

fn pass_row(pass: &str, tally: &Tally) -> String {
    let counts = [tally.generated, tally.changed, tally.judged, tally.failed].map(grouped);
    let reasons = if tally.inconclusive.is_empty() { String::new() } else { cell(&reasons(tally)) };
    format!("| {} | {} | {reasons} |\n", cell(pass), counts.join(" | "))
}
