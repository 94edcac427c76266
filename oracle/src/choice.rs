//! The free choices of a run: what `freeze` picks, the sign of a NaN, and the like.

use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64Mcg;

use crate::lane::{Lane, State, mask};
use crate::noise::mix;

/// The most free bits that one choice enumerates.
const ENUMERATED_BITS: u32 = 8;
/// Later choices are summarized even while enumerating.
const ENUMERATED_CHOICES: usize = 24;

#[derive(Clone, Debug, Default)]
enum Policy {
    /// Take the first option.
    #[default]
    First,
    /// Take the first option, and widen it to stand for all the others.
    Summarize,
    /// Follow the tape, so that successive runs visit every combination.
    Enumerate,
    Sample {
        seed: u64,
        rng: Pcg64Mcg,
    },
}

#[derive(Clone, Debug, Default)]
pub struct Choices {
    policy: Policy,
    /// For each choice, the option to take and how many there are.
    tape: Vec<(usize, usize)>,
    cursor: usize,
    /// The choices made in this run.
    pub made: u64,
}

impl Choices {
    pub fn summarize() -> Choices {
        Choices { policy: Policy::Summarize, ..Choices::default() }
    }

    pub fn enumerate() -> Choices {
        Choices { policy: Policy::Enumerate, ..Choices::default() }
    }

    pub fn sample(seed: u64) -> Choices {
        Choices {
            policy: Policy::Sample { seed, rng: Pcg64Mcg::seed_from_u64(seed) },
            ..Choices::default()
        }
    }

    pub fn is_enumerating(&self) -> bool {
        matches!(self.policy, Policy::Enumerate)
    }

    /// The choices for the next run of an enumeration, unless it is complete.
    pub fn successor(mut self) -> Option<Choices> {
        let last = self.tape.iter().rposition(|&(taken, count)| taken + 1 < count)?;
        self.tape.truncate(last + 1);
        self.tape[last].0 += 1;
        Some(Choices { cursor: 0, made: 0, ..self })
    }

    /// Which of `count` options to take, or `None` to stand for them all.
    fn pick(&mut self, count: usize) -> Option<usize> {
        self.made += 1;
        match &mut self.policy {
            Policy::First => Some(0),
            Policy::Sample { rng, .. } => Some(rng.random_range(0..count)),
            Policy::Enumerate if self.cursor < ENUMERATED_CHOICES => {
                if self.cursor == self.tape.len() {
                    self.tape.push((0, count));
                }
                self.cursor += 1;
                Some(self.tape[self.cursor - 1].0 % count)
            }
            Policy::Summarize | Policy::Enumerate => None,
        }
    }

    pub fn among(&mut self, options: &[Lane], width: u32) -> Lane {
        match self.pick(options.len()) {
            Some(index) => options[index],
            None => options[1..].iter().fold(options[0], |all, &other| all.or_else(other, width)),
        }
    }

    /// `lane` with the bits of `free` chosen once and for all.
    pub fn fix(&mut self, lane: Lane, free: u128, width: u32) -> Lane {
        let with = |bits: u128| Lane { bits: lane.bits & !free | bits & free, ..lane };
        if free.count_ones() <= ENUMERATED_BITS {
            return match self.pick(1 << free.count_ones()) {
                Some(index) => with(deposit(index, free)),
                None => lane.widened(free, State::empty()),
            };
        }
        let sample = with(self.sample_bits(width));
        match self.policy {
            Policy::First | Policy::Sample { .. } => sample,
            Policy::Summarize | Policy::Enumerate => sample.widened(free, State::empty()),
        }
    }

    /// `lane` with its sign chosen. Hardware gives equal results for equal operands, and optimizers
    /// count on that when they duplicate an operation, so a sample does likewise.
    pub fn fix_sign(&mut self, lane: Lane, sign: u128, width: u32) -> Lane {
        let Policy::Sample { seed, .. } = self.policy else { return self.fix(lane, sign, width) };
        self.made += 1;
        let class = u64::from(lane.bits & sign != 0) + 2 * u64::from(lane.bits & !sign != 0);
        Lane { bits: lane.bits ^ if mix(seed, class) >> 7 & 1 == 1 { sign } else { 0 }, ..lane }
    }

    /// One value out of too many to enumerate. An optimizer picks from the ends of the range.
    pub fn sample_bits(&mut self, width: u32) -> u128 {
        // The top bit of a wide integer's lane is not a value bit.
        let all = mask(if width > 128 { 127 } else { width });
        let ends = [0, all, 1, all ^ (all >> 1), all >> 1];
        if let Policy::Sample { rng, .. } = &mut self.policy {
            self.made += 1;
            let end = *ends.choose(rng).unwrap_or(&0);
            return if rng.random() { end } else { rng.random::<u128>() & all };
        }
        ends[self.pick(ends.len()).unwrap_or(0)]
    }
}

/// Spreads the low bits of `value` over the set bits of `places`.
pub fn deposit(mut value: usize, mut places: u128) -> u128 {
    let mut result = 0;
    while value != 0 && places != 0 {
        let lowest = places & places.wrapping_neg();
        result |= if value & 1 == 1 { lowest } else { 0 };
        places ^= lowest;
        value >>= 1;
    }
    result
}
