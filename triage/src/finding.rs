//! A finding is one bucket: one root cause, with its smallest example and what has become of it.

use std::collections::BTreeMap;
use std::fmt;
use std::path::PathBuf;
use std::time::SystemTime;

use misfold_harness::{Departure, Kind};
use serde::{Deserialize, Serialize};

use crate::Example;
use crate::releases::{Release, Version};
use crate::text::{counted, printable};

/// The part of a finding that campaigns write.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Bucket {
    /// What the cases in it have in common. The id is a digest of it.
    pub key: String,
    /// Version 1 left it out.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub key_version: Option<u32>,
    #[serde(with = "humantime_serde")]
    pub found: SystemTime,
    pub example: Example,
    /// The LLVMs on which the example was tried.
    pub releases: Vec<Release>,
}

/// Something that was said of a finding. Of two such notes, the later holds.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Note<T> {
    #[serde(with = "humantime_serde")]
    pub at: SystemTime,
    #[serde(flatten)]
    pub says: T,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Mute {
    /// `None` undoes a mute.
    pub why: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Retest {
    pub status: Status,
    pub optimizer: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub release: Option<u32>,
}

impl Retest {
    pub(crate) fn version(&self) -> Version {
        Version::new(&self.optimizer, self.release)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "kebab-case")]
pub enum Status {
    #[default]
    #[strum(serialize = "still failing")]
    Failing,
    #[strum(serialize = "fixed")]
    Fixed,
    #[strum(serialize = "come back")]
    ComeBack,
    /// It passes on an optimizer that never had it. That is no finding's own status.
    #[strum(serialize = "not affected")]
    Unaffected,
}

impl Status {
    pub fn is_failing(self) -> bool {
        matches!(self, Status::Failing | Status::ComeBack)
    }
}

#[derive(Clone, Debug)]
pub struct Finding {
    pub id: String,
    pub folder: PathBuf,
    pub bucket: Bucket,
    pub mute: Option<Note<Mute>>,
    pub retest: Option<Note<Retest>>,
    /// Its status on each optimizer, by name.
    pub replays: BTreeMap<String, Note<Retest>>,
    pub hits: u64,
    /// Whether it was found, or came back, in the campaign in question, and is not known.
    pub new: bool,
}

/// Where a finding stands in a list, the most urgent first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, strum::Display)]
#[strum(serialize_all = "title_case")]
pub enum Section {
    New,
    #[strum(serialize = "Still failing")]
    Open,
    Fixed,
    Muted,
    #[strum(serialize = "Accepted departures from LangRef")]
    Departure,
}

impl Section {
    /// What follows a count of its findings.
    pub(crate) fn label(self, count: usize) -> String {
        match self {
            Section::Departure if count == 1 => "accepted departure".to_owned(),
            Section::Departure => "accepted departures".to_owned(),
            other => other.to_string().to_lowercase(),
        }
    }
}

impl Finding {
    pub(crate) const TEST: &str = "test.ll";
    pub(crate) const OPTIMIZED: &str = "optimized.ll";

    pub fn example(&self) -> &Example {
        &self.bucket.example
    }

    pub fn kind(&self) -> Kind {
        self.example().symptom.kind()
    }

    pub fn test(&self) -> PathBuf {
        self.folder.join(Self::TEST)
    }

    /// Whether `test.ll` is no longer the stored example. Then neither of them is replaced.
    pub(crate) fn is_edited(&self) -> bool {
        std::fs::read(self.test()).is_ok_and(|text| text != self.example().test().as_bytes())
    }

    /// A crash or a hang leaves no output.
    pub fn optimized(&self) -> Option<PathBuf> {
        self.example().output.as_ref().map(|_| self.folder.join(Self::OPTIMIZED))
    }

    pub fn muted_because(&self) -> Option<&str> {
        self.mute.as_ref()?.says.why.as_deref()
    }

    pub fn is_known(&self) -> bool {
        self.muted_because().is_some() || self.example().symptom.departure().is_some()
    }

    pub fn status(&self) -> Status {
        self.retest.as_ref().map_or(Status::Failing, |retest| retest.says.status)
    }

    /// Whether it is a bug that needs attention, and was found or came back at `time` or later.
    pub(crate) fn is_new_since(&self, time: SystemTime) -> bool {
        let appeared = match (&self.retest, self.status()) {
            (_, Status::Fixed) => return false,
            (Some(retest), Status::ComeBack) => retest.at,
            _ => self.bucket.found,
        };
        appeared >= time && !self.is_known()
    }

    pub fn section(&self) -> Section {
        match self.status() {
            _ if self.example().symptom.departure().is_some() => Section::Departure,
            Status::Fixed => Section::Fixed,
            _ if self.is_known() => Section::Muted,
            _ if self.new => Section::New,
            _ => Section::Open,
        }
    }

    /// "miscompile in gvn: …"
    pub fn title(&self) -> String {
        let Example { symptom, pass, .. } = self.example();
        let what = symptom.departure().map_or_else(|| symptom.headline(), |it| it.to_string());
        printable(&format!("{} in {pass}: {what}", symptom.kind()))
    }

    /// What there is to say besides the example, as labelled lines.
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

    /// Where the example was tried, with what replays have shown since.
    pub(crate) fn releases(&self) -> Vec<Release> {
        let mut releases = self.bucket.releases.clone();
        if self.example().optimizer.is_builtin() {
            return releases;
        }
        for (name, replay) in self.replays.iter().filter(|(name, _)| name.starts_with("LLVM ")) {
            let fails = replay.says.status.is_failing();
            match releases.iter_mut().find(|release| release.name == *name) {
                // A patched build of that name may be what passed.
                Some(release) => release.fails |= fails,
                None => releases.push(Release { name: name.clone(), fails }),
            }
        }
        releases
    }

    /// The releases on which the example fails, or those on which it passes.
    pub(crate) fn release_names(&self, fails: bool) -> Option<String> {
        let releases = self.releases().into_iter().filter(|release| release.fails == fails);
        let names: Vec<_> = releases.map(|release| release.name).collect();
        (!names.is_empty()).then(|| names.join(", "))
    }

    /// All that is known of it, for a terminal.
    pub fn details(&self) -> String {
        let mut lines = self.history();
        lines.push(("Test", self.test().display().to_string()));
        if self.is_edited() {
            lines.push((
                "Edited",
                "test.ll is yours now; what follows is the example as found".into(),
            ));
        }
        lines.push(("Replay", self.example().check_command(&self.test())));
        let line = |(label, value)| format!("{:<10} {value}\n", format!("{label}:"));
        let lines: String = lines.into_iter().map(line).collect();
        printable(&format!("{}  {}\n\n{lines}\n{}", self.id, self.title(), self.example()))
    }
}

/// Its entry in a list.
impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut notes = vec![
            counted(self.hits, "hit"),
            counted(self.example().instructions as u64, "instruction"),
        ];
        if self.status() != Status::Failing {
            notes.push(self.status().to_string());
        }
        notes.extend(self.release_names(true).map(|names| format!("fails on {names}")));
        notes.extend(self.muted_because().map(|why| format!("muted: {}", printable(why))));
        writeln!(f, "{}  {}", self.id, self.title())?;
        write!(f, "    {}\n    {}", notes.join("; "), self.test().display())
    }
}

/// The form that `--json` prints.
impl Serialize for Finding {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Example { symptom, pass, pipeline, instructions, .. } = self.example();
        let path = |path: PathBuf| path.display().to_string();
        let statuses: BTreeMap<_, _> =
            self.replays.iter().map(|(name, it)| (name, it.says.status)).collect();
        let listed = serde_json::json!({
            "id": self.id, "title": self.title(), "kind": self.kind().to_string(),
            "pass": pass, "pipeline": pipeline, "instructions": instructions, "hits": self.hits,
            "test": path(self.test()), "optimized": self.optimized().map(path),
            "known": self.is_known(), "muted": self.muted_because(),
            "departure": symptom.departure().map(Departure::name),
            "new": self.new, "status": self.status(), "releases": self.releases(),
            "statuses": statuses,
        });
        listed.serialize(serializer)
    }
}
