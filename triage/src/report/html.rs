//! The HTML page: a table of causes, whose rows open. `maud` escapes all text, and the page forbids
//! itself any request, and any script but its own.

use std::collections::BTreeSet;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use maud::{DOCTYPE, Markup, PreEscaped, html};
use sha2::{Digest, Sha256};
use similar::DiffTag;
use strum::VariantNames;

use super::{Overview, grouped, plot, reasons};
use crate::releases::Version;
use crate::snapshot::Cause;
use crate::text::{comparable, counted, excerpt, line_diff};
use crate::title::short_name;
use crate::{Example, Finding, Severity};

const SCRIPT: &str = include_str!("page.js");

/// Each column's title, and whether it holds numbers of which the largest matter most.
const COLUMNS: [(&str, bool); 8] = [
    ("Rank", false),
    ("Severity", false),
    ("Status", false),
    ("What happens", false),
    ("Suspect", false),
    ("Releases", false),
    ("Findings", true),
    ("Hits", true),
];

pub(super) fn page(overview: &Overview) -> Markup {
    let snapshot = overview.snapshot;
    let hash = STANDARD.encode(Sha256::digest(SCRIPT));
    let policy =
        format!("default-src 'none'; style-src 'unsafe-inline'; script-src 'sha256-{hash}'");
    html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta http-equiv="Content-Security-Policy" content=(policy);
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { "misfold: " (overview.headline()) }
                style { (PreEscaped(include_str!("page.css"))) }
                noscript { style { "tr.detail { display: table-row } form#filters { display: none }" } }
            }
            body {
                h1 { span.quiet { "misfold " } (overview.headline()) }
                p { b { (overview.optimizers()) } " " (overview.totals()) }
                @for note in overview.unfiled() { p.quiet { (note) } }
                @for error in &snapshot.damage { p.warning { (error) } }
                (causes(&snapshot.causes()))
                (plot::plots(snapshot))
                (passes(overview))
                script { (PreEscaped(SCRIPT)) }
            }
        }
    }
}

fn causes(causes: &[Cause]) -> Markup {
    let sections = BTreeSet::from_iter(causes.iter().map(Cause::section));
    let passes = BTreeSet::from_iter(causes.iter().flat_map(|it| &it.findings).map(|it| it.pass()));
    html! {
        form #filters {
            input #search type="search" aria-label="Search" placeholder="Search titles, ids, suspects and IR";
            (choice("severity", "Any severity", Severity::VARIANTS))
            (choice("status", "Any status", sections))
            (choice("pass", "Any pass", passes))
            output #shown.quiet {}
        }
        table #causes {
            thead { tr { @for (title, descends) in COLUMNS {
                th.count[descends] data-descends[descends] { button type="button" { (title) } }
            } } }
            @for (cause, rank) in causes.iter().zip(1..) { (row(cause, rank)) }
        }
    }
}

fn choice(name: &str, any: &str, values: impl IntoIterator<Item = impl ToString>) -> Markup {
    html! {
        select id=(name) aria-label=(name) {
            option value="" { (any) }
            @for value in values { option { (value.to_string()) } }
        }
    }
}

/// A cell's `data-key` is what it sorts by, where that is not its text.
fn row(cause: &Cause, rank: usize) -> Markup {
    let (lead, section) = (cause.lead(), cause.section());
    let (severity, hits) = (lead.severity(), cause.hits());
    let passes = Vec::from_iter(cause.findings.iter().map(|finding| finding.pass())).join(" ");
    html! {
        tbody.cause data-severity=(severity) data-status=(section) data-pass=(passes) {
            tr.summary {
                td.count { (rank) }
                td data-key=(severity as u8) { span.badge.(severity) { (severity) } }
                td data-key=(section as u8) { (section.label(1)) }
                td { button type="button" aria-expanded="false" { (lead.title()) } }
                td { code { (lead.suspects().first().map_or("", |it| short_name(&it.function))) } }
                td { (releases(lead)) }
                td.count { (cause.findings.len()) }
                td.count data-key=(hits) { (grouped(hits)) }
            }
            tr.detail { td colspan=(COLUMNS.len()) {
                @for finding in &cause.findings { (card(finding, finding.id == lead.id)) }
            } }
        }
    }
}

/// "16 to 19, mended in 22"
fn releases(finding: &Finding) -> String {
    let span = finding.span();
    let major = |name: Option<String>| Version::new(&name?, None).major();
    let bad = match (major(span.first_bad), major(span.last_bad)) {
        (Some(first), Some(last)) if first < last => format!("{first} to {last}"),
        (_, last) => last.map(|last| last.to_string()).unwrap_or_default(),
    };
    major(span.first_good).map_or(bad.clone(), |good| format!("{bad}, mended in {good}"))
}

fn card(finding: &Finding, is_open: bool) -> Markup {
    let (example, test) = (finding.example(), finding.test());
    let facts = example.symptom.facts().into_iter().chain(finding.leads()).chain(finding.history());
    html! {
        details.finding.new[finding.new] id=(finding.id) open[is_open] {
            summary {
                b { (finding.title()) }
                span.quiet { code { (finding.id) } " · " (counted(finding.hits, "hit")) }
            }
            (side_by_side(example))
            dl {
                @for (label, value) in facts { dt { (label) } dd { (value) } }
                dt { "Reproduce" } dd.command { (example.check_command(&test)) }
                dt { "Optimize" } dd.command { (example.opt_command(&test)) }
            }
            details { summary.quiet { "The whole test" } pre { (excerpt(&example.test())) } }
        }
    }
}

fn side_by_side(example: &Example) -> Markup {
    let source = excerpt(&comparable(&example.source));
    let Some(output) = example.output.as_deref().map(|it| excerpt(&comparable(it))) else {
        return html! { pre { (source) } };
    };
    let diff = line_diff(&source, &output);
    html! {
        table.diff {
            tr { th { "Source" } th { "After " (example.pass) } }
            @for (tag, old, new) in diff.ops().iter().map(|op| op.as_tag_tuple()) {
                @let (old, new) = (&diff.old_slices()[old], &diff.new_slices()[new]);
                @let differs = tag != DiffTag::Equal;
                @for row in 0..old.len().max(new.len()) {
                    tr {
                        td.removed[differs && row < old.len()] { (old.get(row).unwrap_or(&"")) }
                        td.added[differs && row < new.len()] { (new.get(row).unwrap_or(&"")) }
                    }
                }
            }
        }
    }
}

fn passes(overview: &Overview) -> Markup {
    let idle = overview.idle_passes();
    html! {
        h2 { "Passes" }
        @if !idle.is_empty() {
            p.warning { "Never changed anything, so their silence means nothing: " (idle.join(", ")) }
        }
        table.passes {
            tr {
                th { "Pass" }
                @for title in ["Generated", "Changed", "Judged", "Failed"] { th.count { (title) } }
                th { "Why the rest was not judged" }
            }
            @for (pass, tally) in &overview.passes {
                tr.idle[idle.contains(pass)] {
                    td { code { (pass) } }
                    @for count in [tally.generated, tally.changed, tally.judged, tally.failed] {
                        td.count { (grouped(count)) }
                    }
                    td { (reasons(tally)) }
                }
            }
        }
    }
}
