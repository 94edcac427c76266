//! A finding is one bucket of failing cases, with its smallest example and what has become of it.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::SystemTime;

use misfold_harness::{Failure, Kind};
use serde::{Deserialize, Serialize};

use crate::Example;
use crate::analysis::{Analysis, Match, Suspect};
use crate::key::{KEY_VERSION, Key};
use crate::profile::Profile;
use crate::releases::{Release, Version};
use crate::text::{digest, printable};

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
    /// Whether it holds for all findings with the same cause, now and later.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub covers_cause: bool,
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
    pub analysis: Option<Analysis>,
    pub(crate) profile: Profile,
    /// The id of the oldest finding with the same root cause.
    pub cause: String,
    pub(crate) cause_muted_because: Option<String>,
    pub matches: Option<Match>,
    /// 1 for the one to read first.
    pub rank: usize,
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

impl Bucket {
    pub(crate) fn new(failure: &Failure, example: Example) -> Bucket {
        let (key, key_version) = (Key::new(failure, KEY_VERSION).to_string(), Some(KEY_VERSION));
        Bucket { key, key_version, found: SystemTime::now(), example, releases: Vec::new() }
    }
}

impl Finding {
    pub(crate) const TEST: &str = "test.ll";

    /// One that stands alone, and of which nothing has been said.
    pub(crate) fn new(id: String, bucket: Bucket) -> Finding {
        Finding {
            cause: id.clone(),
            id,
            profile: Profile::of(&bucket.example),
            bucket,
            folder: PathBuf::new(),
            mute: None,
            retest: None,
            replays: BTreeMap::new(),
            analysis: None,
            cause_muted_because: None,
            matches: None,
            rank: 0,
            hits: 0,
            new: false,
        }
    }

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
        self.example().output.as_ref().map(|_| self.folder.join(self.example().output_name()))
    }

    pub fn muted_because(&self) -> Option<&str> {
        let own = self.mute.as_ref().and_then(|mute| mute.says.why.as_deref());
        own.or(self.cause_muted_because.as_deref())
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

    /// "gvn removes store: wrong memory"
    pub fn title(&self) -> String {
        printable(&format!("{} {}", self.pass(), self.profile.deed))
    }

    pub fn pass(&self) -> &str {
        self.analysis.as_ref().map_or(&self.example().pass, |analysis| &analysis.pass)
    }

    pub(crate) fn suspects(&self) -> &[Suspect] {
        self.analysis.as_ref().map_or(&[], |analysis| &analysis.suspects)
    }

    pub fn lacks_analysis(&self) -> bool {
        self.analysis.is_none()
            && self.example().symptom.departure().is_none()
            && self.status() != Status::Fixed
    }

    /// The id that it gets if another bug has its key.
    pub(crate) fn variant_id(&self) -> String {
        let stem = self.id.rsplit_once('-').map_or(&*self.id, |(stem, _)| stem);
        let needs = Vec::from_iter(self.profile.needs.iter().cloned()).join(" ");
        let suspect = self.suspects().first().map_or(&needs, |suspect| &suspect.function);
        let is_mended = self.span().first_good.is_some();
        format!("{stem}-{}", digest(&format!("{} at {suspect}, {is_mended}", self.bucket.key)))
    }

    /// Where the example was tried, with what replays have shown since.
    pub(crate) fn releases(&self) -> Vec<Release> {
        let mut releases = self.bucket.releases.clone();
        for later in self.analysis.iter().flat_map(|analysis| &analysis.releases) {
            if releases.iter().all(|release| release.name != later.name) {
                releases.push(later.clone());
            }
        }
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
        releases.sort_by_key(|release| (release.version().major().is_none(), release.version()));
        releases
    }

    /// The releases on which the example fails, or those on which it passes.
    pub(crate) fn release_names(&self, fails: bool) -> Option<String> {
        let releases = self.releases().into_iter().filter(|release| release.fails == fails);
        let names: Vec<_> = releases.map(|release| release.name).collect();
        (!names.is_empty()).then(|| names.join(", "))
    }
}
