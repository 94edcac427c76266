//! The `str*` and `mem*` functions that look at each byte.

use misfold_ir::ModRef;

use super::Machine;
use super::transfer::advanced;
use crate::contract::{Contract, Interface};
use crate::lane::{Cause, Lane, State, mask};
use crate::memory::Byte;
use crate::shape::{Piece, Scalar};
use crate::stop::Stop;

/// A length after the pointers, if there is one, bounds `Length` and `Compare`.
#[derive(Clone, Copy, Debug)]
pub(super) enum StringOp {
    Length,
    Compare,
    CompareBytes { is_ordered: bool },
    Find { last: bool },
    FindByte { last: bool },
    Copy { returns_end: bool },
    CopyPadded,
    Append,
}

impl Machine<'_> {
    pub(super) fn string(
        &mut self,
        op: StringOp,
        interface: &Interface,
        args: &[Lane],
    ) -> Result<Lane, Stop> {
        let width = interface.result.scalars[0].bits();
        let mut bound =
            |index: usize| args.get(index).map_or(Ok(u64::MAX), |bound| self.count(bound));
        let found =
            |at: Option<usize>| at.map_or(Lane::default(), |at| advanced(args[0], at as u64));
        Ok(match op {
            StringOp::Length => {
                let bound = bound(1)?;
                Lane::of(self.text(&args[0], bound)?.len() as u128 & mask(width))
            }
            StringOp::Compare => {
                let bound = bound(2)?;
                let (left, right) = (self.text(&args[0], bound)?, self.text(&args[1], bound)?);
                let pairs = left.into_iter().chain([0]).zip(right.into_iter().chain([0]));
                self.order(pairs.into_iter().find(|(left, right)| left != right), true, width)
            }
            StringOp::CompareBytes { is_ordered } => {
                let size = bound(2)?;
                self.compare_bytes(args, size, is_ordered, width)?
            }
            StringOp::Find { last } => {
                let wanted = bound(1)? as u8;
                let mut bytes = self.text(&args[0], u64::MAX)?;
                bytes.push(0);
                found(if last {
                    bytes.iter().rposition(|&byte| byte == wanted)
                } else {
                    bytes.iter().position(|&byte| byte == wanted)
                })
            }
            StringOp::FindByte { last: true } => {
                let (wanted, size) = (bound(1)? as u8, bound(2)?);
                found(
                    self.bytes_until(&args[0], size, None)?
                        .iter()
                        .rposition(|&byte| byte == wanted),
                )
            }
            StringOp::FindByte { last: false } => {
                let (wanted, size) = (bound(1)? as u8, bound(2)?);
                self.require_whole(&args[..1], size)?;
                let before = self.bytes_until(&args[0], size, Some(wanted))?.len();
                found(Some(before).filter(|&before| (before as u64) < size))
            }
            StringOp::Copy { returns_end } => {
                let length = self.copy_text(args[0], &args[1], None)?;
                advanced(args[0], if returns_end { length } else { 0 })
            }
            StringOp::CopyPadded => bound(2)
                .and_then(|size| self.copy_text(args[0], &args[1], Some(size)))
                .map(|_| args[0])?,
            StringOp::Append => {
                let end = advanced(args[0], self.text(&args[0], u64::MAX)?.len() as u64);
                self.copy_text(end, &args[1], None).map(|_| args[0])?
            }
        })
    }

    fn byte_at(&mut self, pointer: &Lane, offset: u64) -> Result<Lane, Stop> {
        self.spend(1)?;
        let mut byte = [Lane::default()];
        let reach =
            self.memory.reach(&mut self.alu, &advanced(*pointer, offset), 1, 1, ModRef::READ)?;
        self.load_piece(
            &Piece::single(Scalar::Int(8)),
            reach,
            &Contract { noundef: true, ..Contract::NONE },
            &mut byte,
        )?;
        Ok(byte[0])
    }

    /// At most `bound` bytes, up to but without `end`.
    pub(super) fn bytes_until(
        &mut self,
        pointer: &Lane,
        bound: u64,
        end: Option<u8>,
    ) -> Result<Vec<u8>, Stop> {
        let mut bytes = Vec::new();
        for offset in 0..bound {
            let byte = self.byte_at(pointer, offset)?;
            match self.alu.demand(&byte, "a library function reads poison or undef")? as u8 {
                byte if Some(byte) == end => break,
                byte => bytes.push(byte),
            }
        }
        Ok(bytes)
    }

    pub(super) fn text(&mut self, pointer: &Lane, bound: u64) -> Result<Vec<u8>, Stop> {
        self.bytes_until(pointer, bound, Some(0))
    }

    /// LLVM takes all `size` bytes to be there, even if the function would stop early.
    fn require_whole(&mut self, pointers: &[Lane], size: u64) -> Result<(), Stop> {
        let checked = if size > 0 && self.alu.is_strict() { pointers } else { &[] };
        checked
            .iter()
            .try_for_each(|pointer| self.memory.locate(&mut self.alu, pointer, size).map(drop))
    }

    fn compare_bytes(
        &mut self,
        args: &[Lane],
        size: u64,
        is_ordered: bool,
        width: u32,
    ) -> Result<Lane, Stop> {
        self.require_whole(&args[..2], size)?;
        let mut difference = None;
        for offset in 0..size {
            let pair = [self.byte_at(&args[0], offset)?, self.byte_at(&args[1], offset)?];
            if self.alu.is_strict() {
                // It may be rewritten to compare whole words, so later bytes count too.
                if pair.iter().any(|byte| byte.state.intersects(State::POISON | State::UNDEF)) {
                    // C lets it read padding, but nothing says that it may not branch on poison.
                    self.alu.doubt |= pair.iter().any(Lane::is_poison);
                    return Ok(self.alu.poison(Cause::Unreadable));
                }
                self.alu.doubt |= pair.iter().any(|byte| !byte.is_definite());
            } else if difference.is_some() {
                break;
            } else if let Some(poison) = pair.into_iter().find(Lane::is_poison) {
                return Ok(poison);
            }
            difference = difference.or(Some((pair[0].bits as u8, pair[1].bits as u8))
                .filter(|(left, right)| left != right));
        }
        Ok(self.order(difference, is_ordered, width))
    }

    /// Only the sign of the result is specified, and for `bcmp` only that it is not zero.
    fn order(&mut self, difference: Option<(u8, u8)>, is_ordered: bool, width: u32) -> Lane {
        let Some((left, right)) = difference else { return Lane::default() };
        let result = Lane::of((i128::from(left) - i128::from(right)) as u128 & mask(width));
        if !self.alu.is_strict() {
            return result;
        }
        // Each option is the numbers that have one given bit set.
        let free = mask(width) >> u32::from(is_ordered);
        let with_bit = |bits: u128, bit: u128| Lane::of(bits).loosened(free & !bit, State::empty());
        let mut options = vec![with_bit(result.bits, 1 << result.bits.max(1).ilog2())];
        if !is_ordered || left > right {
            options.extend((0..free.count_ones()).map(|index| with_bit(1 << index, 1 << index)));
        }
        self.alu.choices.among(&options, width)
    }

    /// Copies a string with its end, or padded or cut to `size`, and gives its length.
    fn copy_text(&mut self, to: Lane, from: &Lane, size: Option<u64>) -> Result<u64, Stop> {
        let text = self.text(from, size.unwrap_or(u64::MAX))?;
        let length = text.len() as u64;
        let size = size.unwrap_or(length + 1);
        let overlaps = to.bits < from.bits + u128::from(size.min(length + 1))
            && from.bits < to.bits + u128::from(size);
        crate::stop::require(!overlaps || !self.alu.is_strict(), "a string is copied over itself")?;
        if let Some(at) = self.writable(&to, size)? {
            self.memory.set(at, size, Byte::of(0))?;
            self.memory.write(at, &text.into_iter().map(Byte::of).collect::<Vec<_>>())?;
        }
        Ok(length)
    }
}
