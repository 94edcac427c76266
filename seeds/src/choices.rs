//! The source of every choice: a byte string, read as records of a fixed size.
//!
//! Each statement or mutation draws from a record of its own, so a changed byte changes that one
//! and does not shift the bytes of all that follow. A zero byte takes the first or plainest option.
//!
//! A fuzzing engine also inserts and deletes bytes, so for its inputs a record is a line instead.
//! What a line leaves open follows from it and from the first line. So with short lines, an edit
//! of the first gives a new case, and an edit of another a new statement.

use std::hash::BuildHasher;
use std::ops::RangeInclusive;

use arbitrary::Unstructured;
use rand::{RngCore, SeedableRng};
use rand_pcg::{Pcg32, Pcg64Mcg};
use rustc_hash::FxBuildHasher;

const RECORD_BYTES: usize = 32;
/// A longer line is read as several records.
const LONGEST_LINE: usize = 48;
/// More than the largest case uses.
const CASE_RECORDS: usize = 64;

/// The bytes of a campaign's case.
pub(crate) fn case_bytes(seed: u64, case: u64) -> [u8; RECORD_BYTES * CASE_RECORDS] {
    let stream = Pcg64Mcg::seed_from_u64(seed).next_u64();
    let mut bytes = [0; _];
    Pcg64Mcg::seed_from_u64(stream ^ case).fill_bytes(&mut bytes);
    bytes
}

pub(crate) struct Choices<'a> {
    rest: Unstructured<'a>,
    record: Record<'a>,
    cut: Cut,
    salt: u64,
}

/// Takes the bytes of the next record.
type Cut = for<'a> fn(&mut Unstructured<'a>) -> &'a [u8];

fn cut_evenly<'a>(source: &mut Unstructured<'a>) -> &'a [u8] {
    source.bytes(source.len().min(RECORD_BYTES)).unwrap_or_default()
}

fn cut_line<'a>(source: &mut Unstructured<'a>) -> &'a [u8] {
    let ahead = source.peek_bytes(source.len().min(LONGEST_LINE)).unwrap_or_default();
    let line = ahead.split_inclusive(|&byte| byte == b'\n').next().unwrap_or_default();
    let line = source.bytes(line.len()).unwrap_or_default();
    line.strip_suffix(b"\n").unwrap_or(line)
}

pub(crate) struct Record<'a> {
    bytes: Unstructured<'a>,
    /// Serves a statement that needs more choices than its record holds.
    overflow: Pcg32,
}

impl<'a> Record<'a> {
    fn new(bytes: &'a [u8], salt: u64) -> Self {
        let overflow = Pcg32::seed_from_u64(salt ^ FxBuildHasher.hash_one(bytes));
        Record { bytes: Unstructured::new(bytes), overflow }
    }
}

impl<'a> Choices<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        let mut rest = Unstructured::new(bytes);
        Choices { record: Record::new(cut_evenly(&mut rest), 0), rest, cut: cut_evenly, salt: 0 }
    }

    pub fn of_lines(bytes: &'a [u8]) -> Self {
        let mut rest = Unstructured::new(bytes);
        let first = cut_line(&mut rest);
        let salt = FxBuildHasher.hash_one(first);
        Choices { record: Record::new(&[], salt), rest, cut: cut_line, salt }
    }

    pub fn has_records(&self) -> bool {
        !self.rest.is_empty()
    }

    /// Moves on to the next record, and gives the present one for [`Choices::resume`].
    pub fn next_record(&mut self) -> Record<'a> {
        std::mem::replace(&mut self.record, Record::new((self.cut)(&mut self.rest), self.salt))
    }

    pub fn resume(&mut self, record: Record<'a>) {
        self.record = record;
    }

    fn byte(&mut self) -> usize {
        match self.record.bytes.bytes(1) {
            Ok(bytes) => bytes[0].into(),
            Err(_) => (self.record.overflow.next_u32() >> 24) as usize,
        }
    }

    /// A number below `bound`, or 0 if that is 0.
    pub fn below(&mut self, bound: usize) -> usize {
        if bound <= 32 {
            (self.byte() * bound) >> 8
        } else {
            ((self.byte() << 8 | self.byte()) * bound) >> 16
        }
    }

    pub fn within(&mut self, range: RangeInclusive<i64>) -> i64 {
        range.start() + self.below((range.end() - range.start() + 1).max(1) as usize) as i64
    }

    pub fn chance(&mut self, percent: u8) -> bool {
        (255 - self.byte()) * 100 < usize::from(percent) * 256
    }

    pub fn coin(&mut self) -> bool {
        self.chance(50)
    }

    pub fn bits(&mut self) -> u128 {
        let mut spread = Pcg64Mcg::seed_from_u64(self.below(1 << 16) as u64);
        u128::from(spread.next_u64()) << 64 | u128::from(spread.next_u64())
    }

    /// # Panics
    /// If there is no option.
    pub fn pick<T: Copy>(&mut self, options: &[T]) -> T {
        options[self.below(options.len())]
    }

    pub fn pick_any<T>(&mut self, mut options: impl Iterator<Item = T> + Clone) -> Option<T> {
        let index = self.below(options.clone().count());
        options.nth(index)
    }

    /// # Panics
    /// If no option has any weight.
    pub fn weighted<T: Copy>(&mut self, options: &[(T, u8)]) -> T {
        let mut left = self.below(options.iter().map(|&(_, weight)| usize::from(weight)).sum());
        for &(option, weight) in options {
            match left.checked_sub(weight.into()) {
                Some(rest) => left = rest,
                None => return option,
            }
        }
        panic!("no option has any weight")
    }
}
