//! The causes in a folder, for a terminal: one screen by default, and everything if asked.

use std::fmt;

use crate::snapshot::Cause;
use crate::text::{clipped_to, counted, shell_line};
use crate::title::short_name;
use crate::{Finding, Section, Snapshot, Status};

/// How many causes one screen lists, and how many of those places an old open cause can always get.
const SCREEN_CAUSES: usize = 10;
const KEPT_FOR_OPEN: usize = 3;
/// A cause's line is cut to about this many characters.
const TITLE_WIDTH: usize = 84;
const NOTE_WIDTH: usize = 60;

/// The most urgent causes, a line each, and how to see the rest.
impl fmt::Display for Snapshot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.write_totals(f)?;
        let sections = self.sections();
        let open = sections.get(&Section::Open).map_or(0, Vec::len);
        let mut room = SCREEN_CAUSES;
        let mut shown = Vec::new();
        for (&section, causes) in &sections {
            let reserved = if section == Section::New { open.min(KEPT_FOR_OPEN) } else { 0 };
            let count = causes.len().min(room - reserved);
            room -= count;
            shown.push((section, &causes[..count], causes.len()));
        }
        let ids =
            shown.iter().flat_map(|(_, causes, _)| *causes).map(|cause| cause.lead().id.len());
        let width = ids.max().unwrap_or(0);
        for &(section, causes, count) in shown.iter().filter(|(_, causes, _)| !causes.is_empty()) {
            let part = if causes.len() < count {
                format!(", the first {}", causes.len())
            } else {
                String::new()
            };
            writeln!(f, "{section} ({count}){part}:")?;
            causes.iter().try_for_each(|cause| writeln!(f, "  {}", line(cause, width)))?;
        }
        let hidden = shown.iter().filter(|(_, causes, _)| causes.is_empty());
        let hidden: Vec<_> =
            hidden.map(|(section, _, count)| format!("{section} ({count})")).collect();
        if !hidden.is_empty() {
            writeln!(f, "Not shown: {}.", hidden.join(", "))?;
        }
        self.write_unfinished(f)?;
        if !self.findings.is_empty() {
            let out = self.out_flag();
            writeln!(
                f,
                "`misfold triage show{out} ID` explains one; `misfold triage list{out} --all` lists all."
            )?;
        }
        Ok(())
    }
}

impl Snapshot {
    /// Every cause, with each of its findings.
    pub fn in_full(&self) -> impl fmt::Display {
        fmt::from_fn(|f| {
            self.write_totals(f)?;
            for (section, causes) in self.sections() {
                writeln!(f, "\n{section} ({}):", causes.len())?;
                for cause in causes {
                    writeln!(f, "  {}", line(&cause, 0))?;
                    cause
                        .findings
                        .iter()
                        .try_for_each(|it| writeln!(f, "          {}", entry(it)))?;
                }
            }
            self.write_unfinished(f)
        })
    }

    fn write_totals(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.findings.is_empty() {
            return writeln!(f, "No findings.");
        }
        let [findings, causes] = [(self.findings.len(), "finding"), (self.causes().len(), "cause")]
            .map(|(count, noun)| counted(count as u64, noun));
        writeln!(f, "{causes}, in {findings} under {}.", self.root.join("findings").display())
    }

    fn write_unfinished(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.pending > 0 {
            let cases = counted(self.pending as u64, "failing case");
            write!(f, "Pending: {cases}, which the same optimizer's next campaign reduces.")?;
            match self.unreduced_news {
                0 => writeln!(f)?,
                news => writeln!(f, " Confirmed, and unlike any finding: {news}.")?,
            }
        }
        let waits = |it: &&Finding| it.lacks_analysis() && it.example().optimizer.is_library();
        match self.findings.iter().filter(waits).count() {
            0 => Ok(()),
            count => {
                let (findings, out) = (counted(count as u64, "finding"), self.out_flag());
                writeln!(
                    f,
                    "No suspects yet for {findings}; `misfold triage analyze{out}` finds and groups them."
                )
            }
        }
    }

    fn out_flag(&self) -> String {
        let root = self.root.to_string_lossy();
        if root == "misfold-out" {
            String::new()
        } else {
            format!(" --out {}", shell_line([&*root]))
        }
    }
}

fn line(cause: &Cause, id_width: usize) -> String {
    let lead = cause.lead();
    let mut notes = Vec::new();
    notes.extend(lead.muted_because().map(|why| format!("muted: {why}")));
    if lead.status() == Status::ComeBack {
        notes.push(lead.status().to_string());
    }
    let suspect = lead.suspects().first().map(|suspect| short_name(&suspect.function));
    notes.extend(suspect.filter(|it| !lead.title().contains(it)).map(|it| format!("in {it}")));
    notes.extend(lead.span().first_good.map(|good| format!("mended in {good}")));
    notes.extend(lead.matches.as_ref().map(|found| format!("as {}", found.name)));
    let mut notes: Vec<_> = notes.iter().map(|note| clipped_to(note, NOTE_WIDTH)).collect();
    if cause.findings.len() > 1 {
        notes.push(counted(cause.findings.len() as u64, "finding"));
    }
    let notes = if notes.is_empty() { String::new() } else { format!(" ({})", notes.join("; ")) };
    let (severity, title) = (lead.severity().to_string(), clipped_to(&lead.title(), TITLE_WIDTH));
    format!("{severity:<6}  {:<id_width$}  {title}{notes}", lead.id)
}

fn entry(finding: &Finding) -> String {
    let size = counted(finding.example().instructions as u64, "instruction");
    let mut notes = vec![counted(finding.hits, "hit"), size];
    if finding.status() != Status::Failing {
        notes.push(finding.status().to_string());
    }
    notes.extend(finding.release_names(true).map(|names| format!("fails on {names}")));
    format!("{}  {}", finding.test().display(), notes.join("; "))
}
