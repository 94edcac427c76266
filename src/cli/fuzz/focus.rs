//! The flags that aim a campaign, and the evidence of how far it got.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::ensure;
use indicatif::HumanCount;
use misfold_driver::{Focus, FocusedFunction, Spec};

use super::diff::Diff;
use crate::cli::{note, outln};
use crate::test_file::TestFile;

const MOST_FUNCTIONS: usize = 12;
const MOST_LINES: usize = 8;

/// An optimizer with probes, and what they have counted.
type Focused = (Spec, Arc<Focus>);

#[derive(clap::Args)]
#[command(next_help_heading = "Aim (by default at a plugin's own code)")]
pub struct FocusArgs {
    /// Steer cases into the functions of the optimizer whose names hold this, where * is any text
    #[arg(long, value_name = "PATTERN")]
    focus: Vec<String>,
    /// Aim at the functions that this unified diff changes, and mutate the tests that it adds
    #[arg(long, value_name = "FILE")]
    diff: Option<PathBuf>,
}

impl FocusArgs {
    /// The optimizer with probes in what is aimed at, and the diff's tests.
    pub fn aim(&self, spec: &Spec) -> anyhow::Result<(Option<Focused>, Vec<TestFile>)> {
        let Diff { functions, tests } =
            self.diff.as_deref().map(Diff::read).transpose()?.unwrap_or_default();
        let (found, missing): (Vec<_>, Vec<_>) =
            functions.into_iter().partition(|it| spec.has_function(it));
        if !missing.is_empty() {
            let why = if spec.is_library() {
                "they may be inlined, or their names stripped"
            } else {
                "that needs --llvm with a shared library"
            };
            note!("warning: cannot aim at {}: {why}", missing.join(", "));
        }
        let patterns = [&self.focus[..], &found].concat();
        if let Some(diff) = &self.diff {
            let is_useful = !patterns.is_empty()
                || !tests.is_empty()
                || spec.has_plugin()
                || spec.baseline.is_some();
            ensure!(
                is_useful,
                "{} adds no .ll test, and changes no function that can be aimed at",
                diff.display()
            );
        }
        if !patterns.is_empty() {
            return Ok((Some(spec.with_focus(&patterns)?), tests));
        }
        let own = (spec.has_plugin() && spec.is_library()).then(|| spec.with_focus(&[]));
        let own = own
            .and_then(|it| it.map_err(|why| note!("note: the campaign is not aimed: {why}")).ok());
        Ok((own, tests))
    }
}

/// The least explored come first.
pub fn print_evidence(mut functions: Vec<FocusedFunction>) -> anyhow::Result<()> {
    functions.sort_by_key(|it| (it.reached * 1000 / it.blocks.max(1), it.cases));
    let rest = functions.split_off(functions.len().min(MOST_FUNCTIONS));
    outln!("{:>10} {:>11}  Focused function", "Cases", "Blocks run")?;
    for FocusedFunction { name, blocks, reached, cases, missed_lines } in &functions {
        let (cases, blocks) = (HumanCount(*cases).to_string(), format!("{reached} of {blocks}"));
        outln!("{cases:>10} {blocks:>11}  {name}")?;
        if *reached > 0 && !missed_lines.is_empty() {
            let shown = missed_lines[..missed_lines.len().min(MOST_LINES)].join(", ");
            let more = missed_lines
                .len()
                .checked_sub(MOST_LINES + 1)
                .map(|it| format!(" and {} more", it + 1));
            outln!("{:26}never ran: {shown}{}", "", more.unwrap_or_default())?;
        }
    }
    if !rest.is_empty() {
        let [reached, blocks] =
            rest.iter().fold([0, 0], |[a, b], it| [a + it.reached, b + it.blocks]);
        outln!(
            "{:>22}  in {} more, which --json lists",
            format!("{reached} of {blocks}"),
            rest.len()
        )?;
    }
    outln!()
}
