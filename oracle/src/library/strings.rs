//! The `str*` and `mem*` functions that look at each byte.

use misfold_ir::ModRef;

use crate::contract::{Contract, Interface};
use crate::lane::{Cause, Lane, State, mask};
use crate::layout::{Piece, Scalar};
use crate::memory::Byte;
use crate::process::Process;
use crate::stop::Stop;

/// A length after the pointers, if there is one, bounds `Length` and `Compare`.
#[derive(Clone, Copy, Debug)]
pub enum StringOp {
    Length,
    Compare,
    CompareBytes { is_ordered: bool },
    Find { last: bool },
    FindByte { last: bool },
    Copy { returns_end: bool },
    CopyPadded,
    Append,
}

pub(super) fn string(
    run: &mut Process,
    op: StringOp,
    interface: &Interface,
    args: &[Lane],
) -> Result<Lane, Stop> {
    let width = interface.result.scalars[0].bits();
    let mut bound = |index: usize| args.get(index).map_or(Ok(u64::MAX), |bound| run.count(bound));
    let found = |at: Option<usize>| at.map_or(Lane::default(), |at| args[0].advanced(at as u64));
    Ok(match op {
        StringOp::Length => {
            let bound = bound(1)?;
            Lane::of(text(run, &args[0], bound)?.len() as u128 & mask(width))
        }
        StringOp::Compare => {
            let bound = bound(2)?;
            let (left, right) = (text(run, &args[0], bound)?, text(run, &args[1], bound)?);
            let pairs = left.into_iter().chain([0]).zip(right.into_iter().chain([0]));
            order(run, pairs.into_iter().find(|(left, right)| left != right), true, width)
        }
        StringOp::CompareBytes { is_ordered } => {
            let size = bound(2)?;
            compare_bytes(run, args, size, is_ordered, width)?
        }
        StringOp::Find { last } => {
            let wanted = bound(1)? as u8;
            let mut bytes = text(run, &args[0], u64::MAX)?;
            bytes.push(0);
            found(if last {
                bytes.iter().rposition(|&byte| byte == wanted)
            } else {
                bytes.iter().position(|&byte| byte == wanted)
            })
        }
        StringOp::FindByte { last: true } => {
            let (wanted, size) = (bound(1)? as u8, bound(2)?);
            let bytes = bytes_until(run, &args[0], size, None)?;
            found(bytes.iter().rposition(|&byte| byte == wanted))
        }
        StringOp::FindByte { last: false } => {
            let (wanted, size) = (bound(1)? as u8, bound(2)?);
            require_whole(run, &args[..1], size)?;
            let before = bytes_until(run, &args[0], size, Some(wanted))?.len();
            found(Some(before).filter(|&before| (before as u64) < size))
        }
        StringOp::Copy { returns_end } => {
            let length = copy_text(run, args[0], &args[1], None)?;
            args[0].advanced(if returns_end { length } else { 0 })
        }
        StringOp::CopyPadded => bound(2)
            .and_then(|size| copy_text(run, args[0], &args[1], Some(size)))
            .map(|_| args[0])?,
        StringOp::Append => {
            let end = args[0].advanced(text(run, &args[0], u64::MAX)?.len() as u64);
            copy_text(run, end, &args[1], None).map(|_| args[0])?
        }
    })
}

fn byte_at(run: &mut Process, pointer: &Lane, offset: u64) -> Result<Lane, Stop> {
    run.spend(1)?;
    let mut byte = [Lane::default()];
    let reach = run.memory.reach(&mut run.alu, &pointer.advanced(offset), 1, 1, ModRef::READ)?;
    let contract = Contract { noundef: true, ..Contract::NONE };
    run.load_piece(&Piece::single(Scalar::Int(8)), reach, &contract, &mut byte)?;
    Ok(byte[0])
}

/// At most `bound` bytes, up to but without `end`.
pub(super) fn bytes_until(
    run: &mut Process,
    pointer: &Lane,
    bound: u64,
    end: Option<u8>,
) -> Result<Vec<u8>, Stop> {
    let mut bytes = Vec::new();
    for offset in 0..bound {
        let byte = byte_at(run, pointer, offset)?;
        match run.alu.demand(&byte, "a library function reads poison or undef")? as u8 {
            byte if Some(byte) == end => break,
            byte => bytes.push(byte),
        }
    }
    Ok(bytes)
}

pub(super) fn text(run: &mut Process, pointer: &Lane, bound: u64) -> Result<Vec<u8>, Stop> {
    bytes_until(run, pointer, bound, Some(0))
}

/// LLVM takes all `size` bytes to be there, even if the function would stop early.
fn require_whole(run: &mut Process, pointers: &[Lane], size: u64) -> Result<(), Stop> {
    let checked = if size > 0 && run.alu.rules.strict_library { pointers } else { &[] };
    checked.iter().try_for_each(|pointer| run.memory.locate(&mut run.alu, pointer, size).map(drop))
}

fn compare_bytes(
    run: &mut Process,
    args: &[Lane],
    size: u64,
    is_ordered: bool,
    width: u32,
) -> Result<Lane, Stop> {
    require_whole(run, &args[..2], size)?;
    let mut difference = None;
    for offset in 0..size {
        let pair = [byte_at(run, &args[0], offset)?, byte_at(run, &args[1], offset)?];
        if run.alu.rules.strict_library {
            // It may be rewritten to compare whole words, so later bytes count too.
            if pair.iter().any(|byte| byte.state.intersects(State::POISON | State::UNDEF)) {
                // C lets it read padding, but nothing says that it may not branch on poison.
                run.alu.doubt |= pair.iter().any(Lane::is_poison);
                return Ok(run.alu.poison(Cause::Unreadable));
            }
            run.alu.doubt |= pair.iter().any(|byte| !byte.is_definite());
        } else if difference.is_some() {
            break;
        } else if let Some(poison) = pair.into_iter().find(Lane::is_poison) {
            return Ok(poison);
        }
        difference = difference
            .or(Some((pair[0].bits as u8, pair[1].bits as u8))
                .filter(|(left, right)| left != right));
    }
    Ok(order(run, difference, is_ordered, width))
}

/// Only the sign of the result is specified, and for `bcmp` only that it is not zero.
fn order(run: &mut Process, difference: Option<(u8, u8)>, is_ordered: bool, width: u32) -> Lane {
    let Some((left, right)) = difference else { return Lane::default() };
    let result = Lane::of((i128::from(left) - i128::from(right)) as u128 & mask(width));
    if !run.alu.rules.covers_all_runs {
        return result;
    }
    // Each option is the numbers that have one given bit set.
    let free = mask(width) >> u32::from(is_ordered);
    let with_bit = |bits: u128, bit: u128| Lane::of(bits).widened(free & !bit, State::empty());
    let mut options = vec![with_bit(result.bits, 1 << result.bits.max(1).ilog2())];
    if !is_ordered || left > right {
        options.extend((0..free.count_ones()).map(|index| with_bit(1 << index, 1 << index)));
    }
    run.alu.choices.among(&options, width)
}

/// Copies a string with its end, or padded or cut to `size`, and gives its length.
fn copy_text(run: &mut Process, to: Lane, from: &Lane, size: Option<u64>) -> Result<u64, Stop> {
    let bytes = text(run, from, size.unwrap_or(u64::MAX))?;
    let length = bytes.len() as u64;
    let size = size.unwrap_or(length + 1);
    let overlaps = to.bits < from.bits + u128::from(size.min(length + 1))
        && from.bits < to.bits + u128::from(size);
    crate::stop::require(
        !overlaps || !run.alu.rules.strict_library,
        "a string is copied over itself",
    )?;
    if let Some(at) = run.writable(&to, size)? {
        run.memory.set(at, size, Byte::of(0))?;
        run.memory.write(at, &bytes.into_iter().map(Byte::of).collect::<Vec<_>>())?;
    }
    Ok(length)
}
