//! Joining folders. Each part takes the better or the later of two versions, so neither the order
//! of merges nor their repetition matters.

use std::collections::BTreeMap;

use super::{MUTE, REPLAYS, STATUS, Store, Ticket, files};
use crate::cause::is_other_bug;
use crate::finding::{Bucket, Note};
use crate::{Error, Finding};

impl Store {
    /// Brings in all that `others` hold, and leaves them as they are. Gives what could not be read.
    pub fn merge(&self, others: &[Store]) -> Result<Vec<Error>, Error> {
        let mut damage = Vec::new();
        for other in others {
            for finding in other.findings(&mut damage)? {
                self.merge_finding(finding)?;
            }
            self.merge_logs(other, &mut damage)?;
            self.merge_corpus(other)?;
        }
        self.merge_pending(others, &mut damage)?;
        Ok(damage)
    }

    fn merge_finding(&self, mut theirs: Finding) -> Result<(), Error> {
        let mut ours = self.finding(&theirs.id, &mut Vec::new());
        if ours.as_ref().is_some_and(|ours| is_other_bug(ours, &theirs)) {
            theirs.id = theirs.variant_id();
            ours = self.finding(&theirs.id, &mut Vec::new());
        }
        let id = &theirs.id;
        let both = || ours.iter().chain([&theirs]);
        if let Some(mute) = latest(both().flat_map(|finding| &finding.mute)) {
            self.note(id, MUTE, mute)?;
        }
        if let Some(retest) = latest(both().flat_map(|finding| &finding.retest)) {
            self.note(id, STATUS, retest)?;
        }
        let on = |name| Some((name, latest(both().flat_map(|finding| finding.replays.get(name)))?));
        let replays: BTreeMap<_, _> =
            both().flat_map(|it| it.replays.keys()).filter_map(on).collect();
        if !replays.is_empty() {
            files::write_json(&self.folder(id).join(REPLAYS), &replays)?;
        }
        let analysed = both().filter(|finding| finding.analysis.is_some());
        if let Some(analysis) =
            analysed.min_by_key(|it| it.example().rank()).and_then(|it| it.analysis.as_ref())
        {
            self.save_analysis(id, analysis)?;
        }
        match &ours {
            Some(ours) if ours.is_edited() => Ok(()),
            Some(ours) => self.save(id, &join(ours.bucket.clone(), theirs.bucket.clone())),
            None => self.save(id, &theirs.bucket),
        }
    }

    fn merge_logs(&self, other: &Store, damage: &mut Vec<Error>) -> Result<(), Error> {
        let ours: BTreeMap<_, _> = self.logs(&mut Vec::new())?.into_iter().collect();
        for (name, log) in other.logs(damage)? {
            if ours.get(&name).is_none_or(|ours| ours.revision < log.revision) {
                self.save_log(&name, &log)?;
            }
        }
        Ok(())
    }

    /// A case that was finished in one copy of a folder is finished in all.
    fn merge_pending(&self, others: &[Store], damage: &mut Vec<Error>) -> Result<(), Error> {
        let logs = self.logs(&mut Vec::new())?;
        let is_finished = |ticket: &Ticket| {
            logs.iter()
                .any(|(_, log)| log.queue == ticket.queue && log.finished.contains(&ticket.name))
        };
        for ticket in self.all_pending()?.iter().filter(|ticket| is_finished(ticket)) {
            self.finish_pending(ticket)?;
        }
        for other in others {
            for ticket in other.all_pending()?.iter().filter(|ticket| !is_finished(ticket)) {
                match other.read_pending(ticket) {
                    Ok(Some(example)) => self.add_pending(ticket, &example)?,
                    Ok(None) => {}
                    Err(error) => damage.push(error),
                }
            }
        }
        Ok(())
    }
}

fn latest<'n, T: Clone + 'n>(notes: impl Iterator<Item = &'n Note<T>>) -> Option<Note<T>> {
    notes.max_by_key(|note| note.at).cloned()
}

/// The better example, the earlier date, and every release on which that example was tried.
fn join(one: Bucket, other: Bucket) -> Bucket {
    let (mut best, rest) =
        if one.example.rank() <= other.example.rank() { (one, other) } else { (other, one) };
    best.found = best.found.min(rest.found);
    if best.example.rank() == rest.example.rank() {
        best.releases.extend(rest.releases);
        best.releases.sort_by(|one, other| one.name.cmp(&other.name));
        best.releases.dedup_by(|one, other| one.name == other.name);
    }
    best
}
