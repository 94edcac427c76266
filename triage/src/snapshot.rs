//! All that a folder held at one moment, grouped by cause and in order of urgency.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};
use std::path::PathBuf;

use crate::log::Log;
use crate::{Error, Finding, Section};

#[derive(Debug, Default)]
pub struct Snapshot {
    /// By rank.
    pub findings: Vec<Finding>,
    pub pending: usize,
    /// What could not be read. It hides nothing else.
    pub damage: Vec<Error>,
    /// What the user should know besides.
    pub notes: Vec<String>,
    /// The pending cases that the latest campaign confirmed, and that are unlike any finding.
    pub unreduced_news: usize,
    pub(crate) root: PathBuf,
    pub(crate) logs: Vec<Log>,
}

/// The findings that have one root cause, by rank. The first stands for all.
pub struct Cause<'s> {
    pub findings: Vec<&'s Finding>,
}

impl<'s> Cause<'s> {
    pub fn lead(&self) -> &'s Finding {
        self.findings[0]
    }

    pub fn section(&self) -> Section {
        let sections = self.findings.iter().map(|finding| finding.section());
        sections.min().expect("a cause has a finding")
    }

    pub fn hits(&self) -> u64 {
        self.findings.iter().map(|finding| finding.hits).sum()
    }
}

impl Snapshot {
    /// The finding with this id, or the only one whose id starts so.
    pub fn find(&self, id: &str) -> Result<&Finding, Error> {
        if let Some(finding) = self.findings.iter().find(|finding| finding.id == id) {
            return Ok(finding);
        }
        let starts_so = |finding: &&Finding| !id.is_empty() && finding.id.starts_with(id);
        match self.findings.iter().filter(starts_so).collect::<Vec<_>>()[..] {
            [] => Err(Error::UnknownId(id.to_owned())),
            [finding] => Ok(finding),
            ref several => Err(Error::AmbiguousId { start: id.to_owned(), count: several.len() }),
        }
    }

    /// The causes by rank.
    pub fn causes(&self) -> Vec<Cause<'_>> {
        let (mut causes, mut places) = (Vec::<Cause>::new(), HashMap::new());
        for finding in &self.findings {
            let place = *places.entry(&finding.cause).or_insert(causes.len());
            match causes.get_mut(place) {
                Some(cause) => cause.findings.push(finding),
                None => causes.push(Cause { findings: vec![finding] }),
            }
        }
        causes
    }

    /// The causes of each section that has any.
    pub(crate) fn sections(&self) -> BTreeMap<Section, Vec<Cause<'_>>> {
        let mut sections = BTreeMap::<_, Vec<_>>::new();
        self.causes().into_iter().for_each(|it| sections.entry(it.section()).or_default().push(it));
        sections
    }

    /// Being new does not change a rank: an old bug may well be the worse.
    pub(crate) fn mark_new_and_rank(&mut self, is_new: impl Fn(&Finding) -> bool) {
        self.findings
            .iter_mut()
            .for_each(|finding| finding.new = is_new(finding) && !finding.is_known());
        let place = |it: &Finding| {
            (it.section().max(Section::Open), it.priority(), Reverse(it.hits), it.id.clone())
        };
        self.findings.sort_by_cached_key(place);
        self.findings.iter_mut().zip(1..).for_each(|(finding, rank)| finding.rank = rank);
    }
}
