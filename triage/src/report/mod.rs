//! The morning's report on a folder: one self-contained HTML page, and a Markdown summary.

mod html;
mod plot;
mod summary;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use crate::store::files;
use crate::text::{counted, grouped};
use crate::{Error, Section, Snapshot, Tally};

/// Writes `report.html` and `report.md` into `folder`, and gives their paths.
pub fn report(snapshot: &Snapshot, folder: &Path) -> Result<[PathBuf; 2], Error> {
    let overview = Overview::new(snapshot);
    let [page, summary] = ["report.html", "report.md"].map(|name| folder.join(name));
    files::write(&page, &html::page(&overview).into_string())?;
    files::write(&summary, &summary::summary(&overview))?;
    Ok([page, summary])
}

/// What both forms say, summed over all the folder's campaigns.
struct Overview<'a> {
    snapshot: &'a Snapshot,
    passes: BTreeMap<&'a str, Tally>,
    total: Tally,
}

impl<'a> Overview<'a> {
    fn new(snapshot: &'a Snapshot) -> Overview<'a> {
        let mut passes = BTreeMap::<_, Tally>::new();
        for (pass, tally) in snapshot.logs.iter().flat_map(|log| &log.progress.passes) {
            *passes.entry(pass.as_str()).or_default() += tally;
        }
        let total = passes.values().sum();
        Overview { snapshot, passes, total }
    }

    /// "2 new, 5 still failing, 1 fixed", in causes.
    fn headline(&self) -> String {
        let count = |(section, causes): (Section, Vec<_>)| {
            format!("{} {}", causes.len(), section.label(causes.len()))
        };
        let mut counts: Vec<_> = self.snapshot.sections().into_iter().map(count).collect();
        if !self.snapshot.findings.iter().any(|finding| finding.new) {
            counts.insert(0, "Nothing new".to_owned());
        }
        counts.join(", ")
    }

    fn optimizers(&self) -> String {
        let names: BTreeSet<_> = self.snapshot.logs.iter().map(|log| &*log.optimizer).collect();
        Vec::from_iter(names).join(", ")
    }

    fn totals(&self) -> String {
        let Tally { generated, changed, judged, .. } = self.total;
        let runs = counted(self.snapshot.logs.len() as u64, "run");
        let [generated, changed, judged] = [generated, changed, judged].map(grouped);
        let blocks = self.snapshot.logs.iter().filter_map(|log| log.progress.blocks).max();
        let reach =
            blocks.map(|most| format!(" One run reached {} blocks of LLVM.", grouped(most)));
        format!("{generated} functions generated, {changed} changed and {judged} judged in {runs}.")
            + &reach.unwrap_or_default()
    }

    /// The passes of which silence says nothing.
    fn idle_passes(&self) -> Vec<&str> {
        let is_idle = |tally: &Tally| tally.generated > 0 && tally.changed + tally.failed == 0;
        self.passes.iter().filter(|(_, tally)| is_idle(tally)).map(|(pass, _)| *pass).collect()
    }

    /// What became of the failing cases that are in no finding.
    fn unfiled(&self) -> Vec<String> {
        let logs = &self.snapshot.logs;
        let counts = [
            (self.snapshot.pending as u64, "Pending, for the next campaign to reduce"),
            (logs.iter().map(|log| log.surplus).sum(), "Not reduced, as others like them were"),
            (logs.iter().map(|log| log.unconfirmed).sum(), "Not confirmed by a second try"),
        ];
        let counts = counts.into_iter().filter(|&(count, _)| count > 0);
        counts.map(|(count, what)| format!("{what}: {}.", counted(count, "failing case"))).collect()
    }
}

fn reasons(tally: &Tally) -> String {
    let reasons =
        tally.reasons().into_iter().map(|(why, &count)| format!("{why} ({})", grouped(count)));
    reasons.collect::<Vec<_>>().join("; ")
}
