//! Which pending case to reduce next, so that a frequent bug cannot eat the night.
//!
//! Cases that look alike before reduction form a group, and only a few of each group wait at once.
//! A group is *promising* unless it looks like a bug that is already in the folder, or has yielded one.
//! The others compete for a capped share of the time, and the one that has repeated itself least goes
//! first.

use std::collections::{BTreeMap, VecDeque};
use std::time::Duration;

use crate::store::Ticket;

/// The share of a campaign's time that may go into cases which turn out to be duplicates.
pub(crate) const DUPLICATE_SHARE: f64 = 0.2;
/// With this many cases waiting, only promising groups take more. That bounds the folder.
const MOST_DOUBTFUL: usize = 128;

#[derive(Default)]
pub(crate) struct Queue {
    groups: BTreeMap<String, Group>,
    spent_on_duplicates: Duration,
}

#[derive(Default)]
struct Group {
    waiting: VecDeque<Waiting>,
    /// Duplicates since its last new finding.
    repeats: u32,
    /// Whether one of its cases is being reduced, whose result should decide about the rest.
    is_busy: bool,
}

pub(crate) struct Waiting {
    pub ticket: Ticket,
    /// An earlier campaign left it. Such cases are always finished.
    pub is_inherited: bool,
}

impl Queue {
    pub(crate) fn push(&mut self, case: Waiting) {
        self.groups.entry(case.ticket.group().to_owned()).or_default().waiting.push_back(case);
    }

    /// Counts against a group, if it is a new one, that a finding may explain it.
    pub(crate) fn doubt(&mut self, group: &str) {
        self.groups.entry(group.to_owned()).or_insert(Group { repeats: 1, ..Group::default() });
    }

    /// The more often a group has repeated itself, the shorter the queue must be for one more.
    pub(crate) fn has_room(&self, group: &str, capacity: usize) -> bool {
        let all = || self.groups.values().map(|group| group.waiting.len()).sum::<usize>();
        self.groups.get(group).is_none_or(|group| {
            group.waiting.len() < capacity.div_ceil(1 + group.repeats as usize)
                && all() * (group.repeats as usize) < MOST_DOUBTFUL
        })
    }

    pub(crate) fn is_promising(&self, group: &str) -> bool {
        self.groups.get(group).is_none_or(|group| group.repeats == 0)
    }

    /// Takes the next case, given the time that all jobs have had so far, or `None` for no cap.
    pub(crate) fn take(&mut self, worked: Option<Duration>) -> Option<Waiting> {
        let may_repeat =
            worked.is_none_or(|worked| self.spent_on_duplicates < worked.mul_f64(DUPLICATE_SHARE));
        let is_ready = |group: &&mut Group| {
            let is_due = |next: &Waiting| may_repeat || next.is_inherited || group.repeats == 0;
            !group.is_busy && group.waiting.front().is_some_and(is_due)
        };
        let group = self.groups.values_mut().filter(is_ready).min_by_key(|group| group.repeats)?;
        group.is_busy = true;
        group.waiting.pop_front()
    }

    /// Ends the work on a case that was taken.
    pub(crate) fn settle(&mut self, ticket: &Ticket, was_new: bool, spent: Duration) {
        let group = self.groups.entry(ticket.group().to_owned()).or_default();
        group.is_busy = false;
        if was_new {
            group.repeats = 0;
        } else {
            group.repeats += 1;
            self.spent_on_duplicates += spent;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const SECOND: Duration = Duration::from_secs(1);

    fn case(group: &str, is_inherited: bool) -> Waiting {
        let ticket = Ticket { queue: String::new(), name: format!("{group}.0.json") };
        Waiting { ticket, is_inherited }
    }

    #[test]
    fn a_frequent_bug_gets_its_share_and_no_more() {
        let (mut queue, mut reduced) = (Queue::default(), 0);
        for second in 1..=1000 {
            queue.push(case("frequent", false));
            if let Some(next) = queue.take(Some(SECOND * second)) {
                queue.settle(&next.ticket, reduced == 0, SECOND);
                reduced += 1;
            }
        }
        assert!((195..=205).contains(&reduced), "{reduced}");
    }

    #[test]
    fn a_long_queue_takes_only_promising_cases() {
        let mut queue = Queue::default();
        for group in (0..1000).map(|number| number.to_string()) {
            queue.doubt(&group);
            if queue.has_room(&group, 4) {
                queue.push(case(&group, false));
            }
        }
        assert!(queue.has_room("unlike any", 4));
        assert_eq!(std::iter::from_fn(|| queue.take(None)).count(), MOST_DOUBTFUL);
    }

    #[test]
    fn fresh_and_inherited_cases_do_not_wait_for_the_share() {
        let mut queue = Queue::default();
        for group in ["frequent", "old"] {
            queue.settle(&case(group, false).ticket, false, SECOND * 100);
        }
        for (group, is_inherited) in [("frequent", false), ("old", true), ("rare", false)] {
            queue.push(case(group, is_inherited));
        }
        let taken = std::iter::from_fn(|| queue.take(Some(SECOND)));
        assert_eq!(taken.map(|c| c.ticket.group().to_owned()).collect::<Vec<_>>(), ["rare", "old"]);
        assert!(queue.take(None).is_some());
    }
}
