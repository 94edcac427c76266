//! What a campaign says before and after it runs, for people and as JSON.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Context;
use indicatif::HumanCount;
use misfold_driver::FocusedFunction;
use misfold_harness::Failure;
use misfold_harness::text::{clipped, printable};
use misfold_triage::{Snapshot, Tally};
use serde_json::{Value, json};

use super::focus::print_evidence;
use crate::campaign::{Campaign, Cursor, Ending};
use crate::cli::output::{counted, describe_tally};
use crate::cli::{Exit, outln};

pub fn heading(campaign: &Campaign, passes: &str) -> String {
    let Cursor { next, shard: (index, count), .. } = campaign.cursor;
    let jobs = counted(campaign.jobs as u64, "job");
    let mut facts = vec![format!("seed {}", campaign.cases.seed), jobs];
    if count > 1 {
        facts.push(format!("shard {index}/{count}"));
    }
    facts.extend(campaign.time.map(|time| humantime::format_duration(time).to_string()));
    if campaign.guide.is_some() {
        facts.push("with coverage feedback".into());
    }
    if next > 0 {
        facts.push(format!("going on from case {next}"));
    }
    let against =
        campaign.spec.baseline.as_ref().map(|baseline| format!(" against {}", baseline.name()));
    let (name, against) = (campaign.spec.name(), against.unwrap_or_default());
    format!("Fuzzing {name}{against} ({})\nPasses: {passes}", facts.join(", "))
}

pub struct Summary<'a> {
    campaign: &'a Campaign,
    ending: Ending,
    total: Tally,
    pub snapshot: Snapshot,
    /// Where the output that could not be read is saved.
    unread: Option<PathBuf>,
    /// Where each of the ledger's fixes is saved.
    fixes: Vec<PathBuf>,
}

impl<'a> Summary<'a> {
    /// Saves the campaign's samples in the folder `out`.
    pub fn new(campaign: &'a Campaign, ending: Ending, out: &Path) -> anyhow::Result<Self> {
        let save = |name: String, text: &str| {
            let path = out.join(name);
            fs::write(&path, text).with_context(|| format!("cannot write {}", path.display()))?;
            anyhow::Ok(path)
        };
        let ledger = &ending.ledger;
        let unread = ledger.unread.as_ref().map(|(_, text)| save("unreadable.ll".into(), text));
        let fixes =
            ledger.fixes.iter().zip(1..).map(|(Failure { pipeline, source, .. }, number)| {
                save(
                    format!("fixed-{number}.ll"),
                    &format!("; RUN: opt -S -passes='{pipeline}' < %s\n{source}"),
                )
            });
        let (unread, fixes) = (unread.transpose()?, fixes.collect::<Result<_, _>>()?);
        let (total, snapshot) = (ledger.total(), campaign.triage.snapshot()?);
        Ok(Summary { campaign, ending, total, snapshot, unread, fixes })
    }

    /// Inconclusive if the campaign says too little about the optimizer to be trusted.
    pub fn exit(&self) -> Exit {
        let (ledger, total) = (&self.ending.ledger, &self.total);
        let (unjudged, all) = ledger.own_failings();
        let is_silent = total.judged + total.failed + ledger.reduced + ledger.baseline.same == 0;
        if is_silent || unjudged * 2 > all { Exit::Inconclusive } else { Exit::Done }
    }

    /// What has to be known before anything else is believed.
    pub fn warning(&self) -> Option<String> {
        if self.focused().is_some_and(|functions| functions.iter().all(|it| it.cases == 0)) {
            return Some("No case ran the focused code, so this campaign says nothing about it. Do the passes call it?".into());
        }
        let (unjudged, all) = self.ending.ledger.own_failings();
        (unjudged * 10 > all).then(|| format!(
            "{}% of the changed functions ({} of {}) went unjudged for reasons of misfold's own, so bugs may have been missed.",
            unjudged * 100 / all, HumanCount(unjudged), HumanCount(all),
        ))
    }

    pub fn print(&self) -> anyhow::Result<()> {
        let Summary { campaign, ending, total, snapshot, .. } = self;
        outln!()?;
        if let Some(warning) = self.warning() {
            outln!("{warning}\n")?;
        }
        let verb = if ending.interrupted { "Interrupted after" } else { "Finished in" };
        let reached = campaign
            .blocks()
            .map(|blocks| format!(", having reached {} of LLVM", counted(blocks, "block")));
        outln!("{verb} {:.1} s{}.", ending.elapsed.as_secs_f64(), reached.unwrap_or_default())?;
        outln!("{}", describe_tally(total, "generated"))?;
        if let Some((path, line, message, text)) = self.unread() {
            outln!(
                "The first output that misfold could not read:\n  {path}:{line}: {message}\n    {text}\n"
            )?;
        }
        self.focused().map(print_evidence).transpose()?;
        if campaign.spec.baseline.is_some() {
            self.print_baseline()?;
        } else if total.judged + total.failed == 0 && total.generated > 0 {
            outln!("Nothing was judged, so this campaign says nothing about the optimizer.\n")?;
        }
        outln!("{}", snapshot.to_string().trim_end())?;
        Ok(())
    }

    fn focused(&self) -> Option<Vec<FocusedFunction>> {
        Some(self.campaign.aim.as_ref()?.focus.as_ref()?.functions())
    }

    /// The sample's path, and the first parse error's line number, message and line.
    fn unread(&self) -> Option<(String, usize, String, String)> {
        let ((error, output), path) =
            self.ending.ledger.unread.as_ref().zip(self.unread.as_ref())?;
        let line = error.line as usize;
        let text = output.lines().nth(line.saturating_sub(1)).unwrap_or_default();
        let [message, text] = [&error.message, text.trim()].map(|it| printable(&clipped(it)));
        Some((path.display().to_string(), line, message, text))
    }

    fn print_baseline(&self) -> anyhow::Result<()> {
        let counts = self.ending.ledger.baseline;
        let classed = counts.regressed + counts.fixed + counts.both_fail + counts.both_pass;
        let rows = [
            (counts.same, "have the same output, and were not judged"),
            (counts.differ, "differ, of which"),
            (counts.regressed, "  regressed"),
            (counts.fixed, "  are fixed"),
            (counts.both_fail, "  fail in both"),
            (counts.both_pass, "  pass in both"),
            (counts.differ - classed, "  could not be judged in both"),
        ];
        outln!("Beside the baseline:")?;
        let width = HumanCount(self.total.generated).to_string().len() + 2;
        for (count, text) in &rows[..if counts.differ == 0 { 1 } else { rows.len() }] {
            outln!("{:>width$} {text}", HumanCount(*count).to_string())?;
        }
        if counts.differ == 0 {
            outln!("The two never differed, so no case exercised a change between them.")?;
        }
        if !self.fixes.is_empty() {
            outln!("\nOnly the baseline fails on these, among others:")?;
        }
        for (fix, path) in self.ending.ledger.fixes.iter().zip(&self.fixes) {
            outln!("  {}: {} under {}", path.display(), fix.symptom.headline(), fix.pipeline)?;
        }
        outln!()
    }

    pub fn as_json(&self) -> serde_json::Result<Value> {
        let Summary { campaign, ending, snapshot, .. } = self;
        let mut summary = serde_json::to_value(&self.total)?;
        summary["optimizer"] = json!(campaign.spec.name());
        summary["seed"] = json!(campaign.cases.seed);
        summary["seconds"] = json!(ending.elapsed.as_secs_f64());
        summary["longest_gap"] = json!(ending.ledger.longest_gap.as_secs_f64());
        summary["interrupted"] = json!(ending.interrupted);
        summary["passes"] = serde_json::to_value(&ending.ledger.passes)?;
        summary["unsupported"] = json!(ending.ledger.own_failings().0);
        if let Some((file, line, message, text)) = self.unread() {
            summary["unreadable"] =
                json!({ "file": file, "line": line, "message": message, "text": text });
        }
        if let Some(blocks) = campaign.blocks() {
            summary["blocks"] = json!(blocks);
        }
        if campaign.spec.baseline.is_some() {
            summary["baseline"] = serde_json::to_value(ending.ledger.baseline)?;
        }
        if let Some(functions) = self.focused() {
            summary["focus"] = serde_json::to_value(functions)?;
        }
        summary["pending"] = json!(snapshot.pending);
        summary["findings"] = serde_json::to_value(&snapshot.findings)?;
        Ok(summary)
    }
}
