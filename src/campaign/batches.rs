//! Which cases make up each batch, and which batches each shard runs.

use std::ops::Range;

/// Batches are small at first, so that a short campaign gets to each pipeline and each file. Then
/// they grow, since LLVM and the parser have a cost for each module.
const SMALL_BATCH: u64 = 32;
const LARGE_BATCH: u64 = 128;
const FEWEST_SMALL_BATCHES: u64 = 32;

#[derive(Clone, Copy, Debug)]
pub struct Batches {
    /// How many are small.
    small: u64,
}

impl Batches {
    /// For a campaign in which everything has had a turn after `round` batches.
    pub fn for_round(round: u64) -> Batches {
        Batches { small: round.max(FEWEST_SMALL_BATCHES) }
    }

    pub fn number_of(self, case: u64) -> u64 {
        match case.checked_sub(self.small * SMALL_BATCH) {
            Some(later) => self.small + later / LARGE_BATCH,
            None => case / SMALL_BATCH,
        }
    }

    /// How many large batches come before this one, if it is large.
    pub fn among_large(self, batch: u64) -> Option<u64> {
        batch.checked_sub(self.small)
    }

    pub fn cases_of(self, batch: u64) -> Range<u64> {
        let start = |batch: u64| {
            batch.min(self.small) * SMALL_BATCH + batch.saturating_sub(self.small) * LARGE_BATCH
        };
        start(batch)..start(batch + 1)
    }
}

/// Hands out one shard's batches in order.
#[derive(Clone, Copy, Debug)]
pub struct Cursor {
    /// Every case of the shard before this one has been handed out.
    pub next: u64,
    pub end: u64,
    /// This shard's index, and how many there are.
    pub shard: (u64, u64),
}

impl Cursor {
    pub fn advance(&mut self, batches: Batches) -> Option<Range<u64>> {
        let ((index, count), batch) = (self.shard, batches.number_of(self.next));
        let ours = batches.cases_of(batch + (index + count - batch % count) % count);
        let start = self.next.max(ours.start);
        self.next = self.end.min(ours.end);
        Some(start..self.next).filter(|range| !range.is_empty())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shards_cover_each_case_once_wherever_they_start() {
        let batches = Batches::for_round(1);
        for (next, end, count) in
            [(0, 3000, 1), (0, 3000, 3), (45, 1333, 4), (7, 9, 5), (64, 64, 2)]
        {
            let mut cases = Vec::new();
            for index in 0..count {
                let mut cursor = Cursor { next, end, shard: (index, count) };
                while let Some(range) = cursor.advance(batches) {
                    assert_eq!(batches.number_of(range.start), batches.number_of(range.end - 1));
                    cases.extend(range);
                }
                assert_eq!(cursor.next, end);
            }
            cases.sort();
            assert_eq!(cases, Vec::from_iter(next..end));
        }
    }

    #[test]
    fn batches_grow_only_after_a_whole_round() {
        let size = |batch| Batches::for_round(400).cases_of(batch).count();
        assert_eq!([size(0), size(399), size(400)], [32, 32, 128]);
    }
}
