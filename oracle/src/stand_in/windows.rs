//! The memory that a stand-in reaches: all that its pointers lead to, and what is stored there.
//!
//! It looks through *windows*. Each pointer has one just behind it, and each object has more
//! wherever the run has touched it. The rest of an object is as it was made, on both sides.

use std::ops::Range;

use misfold_ir::ModRef;

use super::ExternalCall;
use crate::input::Input;
use crate::lane::{Lane, ObjectId, State};
use crate::memory::{Byte, Fill, Kind, Life, PAGE};
use crate::noise::{mix, noise};
use crate::observation::{Via, Window};
use crate::process::Process;
use crate::stop::Stop;

/// The size of the window behind a pointer.
pub const WINDOW: u64 = 64;
/// An object with an initializer of up to this size is read whole.
const SMALL_OBJECT: u64 = 1024;

/// Opens and reads all the windows of one of the source's calls.
pub fn open(run: &mut Process, call: &ExternalCall) -> Result<Vec<Window>, Stop> {
    let known = run
        .known
        .iter()
        .enumerate()
        .filter(|(_, known)| call.library.is_none() && is_within_limits(run, call, known));
    let pointers = call.args.iter().enumerate().map(|(index, &lane)| (Via::Argument(index), lane));
    let pointers = pointers.chain(known.map(|(index, &lane)| (Via::Known(index), lane)));
    // No `memory` attribute keeps a callee from reading a constant.
    let effects = call.interface.promises.effects;
    let may_look = |pointer: &Lane| {
        !(effects.argument | effects.other).is_empty()
            || run.memory.object(pointer.provenance.object).kind.is_constant()
    };
    let mut roots: Vec<_> = pointers
        .filter(|(_, pointer)| may_look(pointer) && room_behind(run, pointer) > 0)
        .collect();
    let mut windows: Vec<_> = roots
        .iter()
        .map(|&(via, pointer)| look(run, via, pointer, 0, room_behind(run, &pointer)))
        .collect();
    if run.environment.plain_callees {
        return Ok(windows);
    }

    let (mut objects, mut scanned, first_stored) = (Vec::new(), 0, roots.len());
    let mut next = 0;
    loop {
        while let Some(&(via, pointer)) = roots.get(next) {
            if next >= first_stored {
                run.spend(WINDOW)?;
                windows.push(look(run, via, pointer, 0, room_behind(run, &pointer)));
            }
            next += 1;
            if objects.contains(&pointer.provenance) {
                continue;
            }
            objects.push(pointer.provenance);
            for range in far_ranges(run, &pointer) {
                let size = range.end.abs_diff(range.start);
                run.spend(size)?;
                windows.push(look(run, via, pointer, range.start, size));
            }
        }
        let Some(window) = windows.get(scanned) else { return Ok(windows) };
        for (offset, pointer) in stored_pointers(run, &window.read) {
            let is_new = !roots.iter().any(|root| root.1.provenance == pointer.provenance);
            if is_new
                && room_behind(run, &pointer) > 0
                && is_within_limits(run, call, &pointer)
                && run.memory.capturable(&pointer).is_all()
            {
                roots.push((Via::Stored { window: scanned, offset }, pointer));
            }
        }
        scanned += 1;
    }
}

/// Reads the same windows in the target, adding each to `windows`.
pub fn reopen(
    run: &mut Process,
    originals: &[Window],
    args: &[Lane],
    windows: &mut Vec<Window>,
) -> Result<(), Stop> {
    for original in originals {
        let pointer = match original.via {
            Via::Argument(index) => args[index],
            Via::Known(index) => run.known.get(index).copied().unwrap_or_default(),
            Via::Stored { window, offset } => {
                let pointer = pointer_in(run, &windows[window].read[offset..]);
                pointer.filter(|pointer| pointer.bits != 0).ok_or(Stop::Lost)?
            }
        };
        let pointer = moved(pointer, original.offset);
        let read = peek(run, &pointer, original.read.len() as u64)?;
        windows.push(Window { pointer, read, ..*original });
    }
    Ok(())
}

/// Nothing within a tail call may touch the stack of the function that made it.
fn is_within_limits(run: &Process, call: &ExternalCall, pointer: &Lane) -> bool {
    let (id, memory) = (pointer.provenance.object, &run.memory);
    !call.own_tail.is_some_and(|depth| memory.is_above(id, depth))
        && (memory.object(id).kind != Kind::Stack
            || call.outer_tail.is_none_or(|depth| memory.is_above(id, depth)))
}

fn moved(pointer: Lane, offset: i64) -> Lane {
    Lane { bits: pointer.bits.wrapping_add_signed(offset.into()), ..pointer }
}

/// A window that shows nothing if the callee may not read there.
fn look(run: &mut Process, via: Via, base: Lane, offset: i64, size: u64) -> Window {
    let pointer = moved(base, offset);
    Window {
        via,
        offset,
        pointer,
        size,
        read: peek(run, &pointer, size).unwrap_or_default(),
        is_written: false,
    }
}

/// What is worth a look in a pointer's object outside the first window, relative to the pointer.
fn far_ranges(run: &Process, pointer: &Lane) -> Vec<Range<i64>> {
    let object = run.memory.object(pointer.provenance.object);
    let mut ranges: Vec<Range<u64>> = Vec::new();
    if matches!(object.fill, Fill::Image(_) | Fill::Zero) && object.size <= SMALL_OBJECT {
        ranges.push(0..object.size);
    } else {
        for start in object.pages.iter().map(|page| page.0 * PAGE) {
            let end = object.size.min(start + PAGE);
            match ranges.last_mut() {
                Some(last) if last.end == start => last.end = end,
                _ => ranges.push(start..end),
            }
        }
    }
    let origin = (pointer.bits as u64).wrapping_sub(object.base) as i64;
    let around = |range: &Range<u64>| {
        let (start, end) = (range.start as i64 - origin, range.end as i64 - origin);
        [start..end.min(0), start.max(WINDOW as i64)..end]
    };
    ranges.iter().flat_map(around).filter(|range| !range.is_empty()).collect()
}

/// The pointer that the bytes start with. One that was copied as an integer goes by its address.
fn pointer_in(run: &Process, bytes: &[Byte]) -> Option<Lane> {
    let bytes = bytes.get(..run.data.pointer(0).bits as usize / 8)?;
    let mut provenance = bytes.first()?.provenance;
    if bytes
        .iter()
        .any(|byte| byte.provenance != provenance || !(byte.state - State::PRISTINE).is_empty())
    {
        return None;
    }
    let join = |bits: u128, byte: &Byte| bits << 8 | u128::from(byte.value);
    let bits = if run.memory.big_endian {
        bytes.iter().fold(0, join)
    } else {
        bytes.iter().rfold(0, join)
    };
    provenance.object = provenance.object.max(ObjectId::ANY);
    Some(Lane { provenance, ..Lane::of(bits) })
}

fn stored_pointers(run: &Process, bytes: &[Byte]) -> Vec<(usize, Lane)> {
    let (mut found, mut offset) = (Vec::new(), 0);
    while offset < bytes.len() {
        if bytes[offset].provenance.object > ObjectId::ANY
            && let Some(pointer) = pointer_in(run, &bytes[offset..])
        {
            found.push((offset, pointer));
            offset += run.data.pointer(0).bits as usize / 8;
        } else {
            offset += 1;
        }
    }
    found
}

/// How much of a window there is behind a pointer.
pub fn room_behind(run: &Process, pointer: &Lane) -> u64 {
    let object = run.memory.object(pointer.provenance.object);
    let offset = object
        .offset_of(pointer.bits, 0)
        .filter(|_| pointer.is_definite() && object.life == Life::Alive);
    offset.map_or(0, |offset| WINDOW.min(object.size - offset))
}

fn peek(run: &mut Process, pointer: &Lane, size: u64) -> Result<Vec<Byte>, Stop> {
    let mut seen = Vec::with_capacity(size as usize);
    if size > 0 {
        match run.memory.reach(&mut run.alu, pointer, size, 1, ModRef::READ)? {
            Ok(at) => run.memory.visit(at, size, |_, bytes| seen.extend_from_slice(bytes))?,
            Err(cause) => seen.resize(size as usize, run.alu.poison(cause).into()),
        }
    }
    Ok(seen)
}

pub fn scribble(run: &mut Process, pointer: &Lane, size: u64, window: usize) -> Result<(), Stop> {
    let Some(at) = run.writable(pointer, size)? else { return Ok(()) };
    run.memory.visit(at, size, |done, bytes| {
        let values = scribbles(&run.environment.input, run.events.calls.len(), window, done);
        bytes.iter_mut().zip(values).for_each(|(byte, value)| *byte = Byte::of(value))
    })
}

/// What a call writes into one of its windows, from `start` on.
pub fn scribbles(
    input: &Input,
    call: usize,
    window: usize,
    start: usize,
) -> impl Iterator<Item = u8> {
    noise(input.seed | 1, mix(call as u64, window as u64), start as u64)
}
