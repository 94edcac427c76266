//! One finding, in words and in JSON.

use std::collections::BTreeMap;
use std::path::PathBuf;

use misfold_harness::Departure;
use serde::Serialize;

use crate::finding::Note;
use crate::text::{counted, printable};
use crate::{Example, Finding, Snapshot};

/// How many suspects, and how many other findings of a cause, are named.
const MOST_NAMED: usize = 5;

impl Finding {
    /// Where to look for the bug, as labelled lines.
    pub(crate) fn leads(&self) -> Vec<(&'static str, String)> {
        let mut leads =
            vec![("Severity", format!("{}: {}", self.severity(), self.why().join("; ")))];
        leads.extend(self.suspect_lines().into_iter().map(|line| ("Suspect", line)));
        let caveat = self.analysis.as_ref().and_then(|analysis| analysis.caveat.clone());
        leads.extend(caveat.map(|caveat| ("Note", caveat)));
        leads.extend(self.match_line().map(|line| ("Matches", line)));
        leads
    }

    pub(crate) fn suspect_lines(&self) -> Vec<String> {
        let suspects = self.suspects().iter().take(MOST_NAMED);
        let place =
            |line: &Option<String>| line.as_ref().map(|it| format!(" ({it})")).unwrap_or_default();
        suspects.map(|suspect| format!("{}{}", suspect.function, place(&suspect.line))).collect()
    }

    pub(crate) fn match_line(&self) -> Option<String> {
        let found = self.matches.as_ref()?;
        let fate = match found.mended_in {
            Some(release) => format!("is mended in LLVM {release}"),
            None => "no release is known to mend".into(),
        };
        Some(format!("misfold's regression test {}, which {fate}", found.name))
    }

    /// What has become of it, as labelled lines.
    pub(crate) fn history(&self) -> Vec<(&'static str, String)> {
        let found = humantime::format_rfc3339_seconds(self.bucket.found);
        let found = format!("{found} with {}", self.example().optimizer.name);
        let mut history = vec![("Found", format!("{found}, {}", counted(self.hits, "hit")))];
        history.extend(self.release_names(true).map(|names| ("Fails on", names)));
        history.extend(self.release_names(false).map(|names| ("Passes on", names)));
        let older = self.retest.iter().filter(|it| !self.replays.contains_key(&it.says.optimizer));
        for Note { says, .. } in older.chain(self.replays.values()) {
            history.push(("Status", format!("{} with {}", says.status, says.optimizer)));
        }
        history.extend(self.muted_because().map(|why| ("Muted", why.to_owned())));
        history
    }
}

impl Snapshot {
    /// All that is known of a finding, for a terminal.
    pub fn details(&self, finding: &Finding) -> String {
        let mut lines = finding.leads();
        let kin =
            self.findings.iter().filter(|it| it.cause == finding.cause && it.id != finding.id);
        let mut kin: Vec<_> = kin.map(|it| it.id.clone()).collect();
        if kin.len() > MOST_NAMED {
            let more = kin.split_off(MOST_NAMED).len();
            kin.push(format!("and {more} more"));
        }
        if !kin.is_empty() {
            lines.push(("Same cause", kin.join(", ")));
        }
        lines.extend(finding.history());
        lines.push(("Test", finding.test().display().to_string()));
        if finding.is_edited() {
            lines.push((
                "Edited",
                "test.ll is yours now; what follows is the example as found".into(),
            ));
        }
        lines.push(("Replay", finding.example().check_command(&finding.test())));
        let line = |(label, value)| format!("{:<10} {value}\n", format!("{label}:"));
        let lines: String = lines.into_iter().map(line).collect();
        printable(&format!("{}  {}\n\n{lines}\n{}", finding.id, finding.title(), finding.example()))
    }
}

/// The form that `--json` prints.
impl Serialize for Finding {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Example { symptom, pipeline, instructions, .. } = self.example();
        let path = |path: PathBuf| path.display().to_string();
        let statuses: BTreeMap<_, _> =
            self.replays.iter().map(|(name, it)| (name, it.says.status)).collect();
        let listed = serde_json::json!({
            "id": self.id, "title": self.title(), "kind": self.kind().to_string(),
            "rank": self.rank, "severity": self.severity(), "why": self.why(),
            "cause": self.cause, "suspects": self.suspects(),
            "suspects_note": self.analysis.as_ref().and_then(|it| it.caveat.as_ref()),
            "matches": self.matches.as_ref().map(|it| &it.name),
            "mended_in": self.matches.as_ref().and_then(|it| it.mended_in),
            "pass": self.pass(), "pipeline": pipeline, "instructions": instructions,
            "test": path(self.test()), "optimized": self.optimized().map(path),
            "known": self.is_known(), "muted": self.muted_because(),
            "departure": symptom.departure().map(Departure::name), "hits": self.hits,
            "new": self.new, "status": self.status(), "statuses": statuses,
            "releases": self.releases(),
        });
        listed.serialize(serializer)
    }
}
