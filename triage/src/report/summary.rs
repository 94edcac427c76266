//! The Markdown summary, short enough for a CI job's page.

use super::{Overview, grouped, reasons};
use crate::markdown::{block, cell, code};
use crate::snapshot::Cause;
use crate::{Finding, Section, Tally};

/// How many causes of a section are listed.
const LISTED: usize = 50;
/// How many new causes are shown in full, and how many lines of each.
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
    for (section, causes) in snapshot.sections() {
        parts.extend([format!("## {section}"), table(&causes)]);
        if section == Section::New {
            parts.extend(causes.iter().take(DETAILED).map(|cause| details(cause.lead())));
        }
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

fn table(causes: &[Cause]) -> String {
    let row = |cause: &Cause| {
        let lead = cause.lead();
        let [suspect, releases] =
            [lead.suspects().first().map(|it| it.function.clone()), lead.release_names(true)]
                .map(|text| text.as_deref().map(cell).unwrap_or_default());
        let (severity, id, title) = (lead.severity(), cell(&lead.id), cell(&lead.title()));
        let (findings, hits) = (cause.findings.len(), grouped(cause.hits()));
        format!("\n| {severity} | {id} | {title} | {suspect} | {findings} | {hits} | {releases} |")
    };
    let rows: String = causes.iter().take(LISTED).map(row).collect();
    let more = match causes.len().saturating_sub(LISTED) {
        0 => String::new(),
        more => format!("\n\n{} more are in `report.html`.", grouped(more as u64)),
    };
    format!(
        "| Severity | Id | Cause | Suspect | Findings | Hits | Fails on |\n|---|---|---|---|--:|--:|---|{rows}{more}"
    )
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
