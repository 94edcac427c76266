//! Which edits to try together next.
//!
//! This is adaptive group testing. A chunk that fails is bisected to find the first edit that
//! cannot be made. The next chunk is then sized by how far apart such edits have been, so a list
//! where nearly all succeed costs a logarithmic number of tests, and one where all fail costs about
//! one test for each.

use std::ops::Range;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Chunks {
    len: usize,
    start: usize,
    size: usize,
    /// Where the last chunk that failed ended, until the edit at fault is found.
    suspects_end: Option<usize>,
    /// Just after the last edit that failed alone.
    run_start: usize,
}

impl Chunks {
    pub fn new(len: usize, first_size: usize) -> Self {
        Chunks { len, start: 0, size: first_size.max(1), suspects_end: None, run_start: 0 }
    }

    pub fn current(&self) -> Option<Range<usize>> {
        (self.start < self.len)
            .then(|| self.start..self.len.min(self.start.saturating_add(self.size)))
    }

    #[must_use]
    pub fn after_success(self) -> Self {
        let Some(chunk) = self.current() else { return self };
        let suspects_end = self.suspects_end.filter(|&end| end > chunk.end);
        let size = suspects_end.map_or(chunk.len() * 2, |end| (end - chunk.end).div_ceil(2));
        Chunks { start: chunk.end, size, suspects_end, ..self }
    }

    #[must_use]
    pub fn after_failure(self) -> Self {
        let Some(chunk) = self.current() else { return self };
        if chunk.len() > 1 {
            return Chunks { size: chunk.len() / 2, suspects_end: Some(chunk.end), ..self };
        }
        let size = (chunk.start - self.run_start).max(1);
        Chunks { start: chunk.end, size, suspects_end: None, run_start: chunk.end, ..self }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The edits that were made, and the tests that it took.
    fn search(len: usize, is_needed: impl Fn(usize) -> bool) -> (Vec<usize>, usize) {
        let (mut chunks, mut made, mut tests) = (Chunks::new(len, len), Vec::new(), 0);
        while let Some(chunk) = chunks.current() {
            tests += 1;
            chunks = if chunk.clone().any(&is_needed) {
                chunks.after_failure()
            } else {
                made.extend(chunk);
                chunks.after_success()
            };
        }
        (made, tests)
    }

    #[test]
    fn makes_exactly_the_edits_that_can_be_made() {
        for needed in 0..1u32 << 10 {
            let is_needed = |edit: usize| needed >> edit & 1 == 1;
            let expected: Vec<_> = (0..10).filter(|&edit| !is_needed(edit)).collect();
            assert_eq!(search(10, is_needed).0, expected);
        }
    }

    #[test]
    fn adapts_to_how_many_edits_fail() {
        assert_eq!(search(10_000, |_| false).1, 1);
        assert!(search(10_000, |edit| edit % 3_000 == 1_234).1 < 60);
        assert!(search(1_000, |_| true).1 <= 1_010);
    }
}
