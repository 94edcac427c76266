//! Cutting a row of lanes at other boundaries, as `bitcast` and memory do.

use num_bigint::BigUint;

use super::Alu;
use crate::lane::{Lane, State, mask};

impl Alu {
    /// Fills `to` from the low bits of `from`, both being least significant lane first. Bits past
    /// the end of `from` are zero. A lane is poison if any of its bits was.
    pub fn repack(&self, from: &[Lane], from_bits: u32, to: &mut [Lane], to_bits: u32) {
        for (lane, start) in to.iter_mut().zip((0..).step_by(to_bits as usize)) {
            *lane = if to_bits <= 128 {
                self.slice(from, from_bits, start, to_bits)
            } else {
                self.wide_slice(from, from_bits, start, to_bits)
            };
        }
    }

    fn slice(&self, row: &[Lane], lane_bits: u32, start: u32, width: u32) -> Lane {
        let mut result = Lane::default();
        let (mut poison, mut is_partly_defined) = (None, false);
        let mut done = 0;
        while let Some(lane) =
            row.get(((start + done) / lane_bits) as usize).filter(|_| done < width)
        {
            let skip = (start + done) % lane_bits;
            let take = (lane_bits - skip).min(width - done);
            let (bits, unknown) = match lane_bits {
                ..=128 => (lane.bits >> skip, lane.unknown >> skip),
                _ => (low_bits(self.wide.decode(lane.bits, lane_bits) >> skip), lane.unknown),
            };
            result.bits |= (bits & mask(take)) << done;
            result.unknown |= (unknown & mask(take)) << done;
            result.state |= lane.state - State::POISON;
            poison = poison.or(lane.is_poison().then_some(*lane));
            is_partly_defined |= !lane.is_poison();
            done += take;
        }
        let is_excused = is_partly_defined && self.rules.keeps_poison_apart;
        poison.filter(|_| !is_excused).unwrap_or(result.tidied())
    }

    fn wide_slice(&self, row: &[Lane], lane_bits: u32, start: u32, width: u32) -> Lane {
        let (mut value, mut state) = (BigUint::ZERO, State::empty());
        for done in (0..width).step_by(128) {
            let part = self.slice(row, lane_bits, start + done, (width - done).min(128));
            if part.is_poison() && !self.rules.keeps_poison_apart {
                return part;
            }
            value |= BigUint::from(part.bits) << done;
            state |= part.state - State::POISON;
        }
        let unknown = if state.contains(State::UNKNOWN) { u128::MAX } else { 0 };
        Lane::of(self.wide.encode(value, width)).widened(unknown, state | State::INEXACT)
    }
}

fn low_bits(value: BigUint) -> u128 {
    value.iter_u64_digits().take(2).rev().fold(0, |bits, digit| bits << 64 | u128::from(digit))
}
