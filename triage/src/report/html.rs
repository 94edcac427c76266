//! The HTML page. `maud` escapes all text, and the page forbids itself scripts and requests.

use maud::{DOCTYPE, Markup, PreEscaped, html};
use similar::DiffTag;

use super::{Overview, grouped, plot, reasons};
use crate::text::{comparable, counted, excerpt, line_diff};
use crate::{Example, Finding};

const POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'";

pub(super) fn page(overview: &Overview) -> Markup {
    let snapshot = overview.snapshot;
    html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta http-equiv="Content-Security-Policy" content=(POLICY);
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { "misfold: " (overview.headline()) }
                style { (PreEscaped(include_str!("page.css"))) }
            }
            body {
                h1 { span.quiet { "misfold " } (overview.headline()) }
                p { b { (overview.optimizers()) } " " (overview.totals()) }
                @for note in overview.unfiled() { p.quiet { (note) } }
                @for error in &snapshot.damage { p.warning { (error) } }
                (plot::plots(snapshot))
                @for section in snapshot.sections() {
                    h2 { (section[0].section()) }
                    @for finding in section { (card(finding)) }
                }
                (passes(overview))
            }
        }
    }
}

fn card(finding: &Finding) -> Markup {
    let (example, test) = (finding.example(), finding.test());
    let facts = example.symptom.facts().into_iter().chain(finding.history());
    html! {
        details.finding.new[finding.new] id=(finding.id) open[finding.new] {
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
