//! `<string.h>`, and the atomic accesses that are copies when there is one thread.

use misfold_ir::{FunctionType, Type};

use super::{Fault, Routine, words};
use crate::memory::Memory;

type Body = fn(&mut Memory, [u64; 3]) -> Option<u64>;

pub fn routine(name: &str) -> Option<Routine> {
    // A character counts only by its lowest byte, so all parameters can be words.
    let (result, params, body): (_, _, Body) = match name {
        "memcpy" | "memmove" => {
            (Type::I64, 3, |memory, [to, from, size]| copy(memory, to, from, size).map(|_| to))
        }
        "mempcpy" => (Type::I64, 3, |memory, [to, from, size]| copy(memory, to, from, size)),
        "__atomic_load" => (Type::I64, 3, |memory, [size, from, to]| copy(memory, to, from, size)),
        "__atomic_store" => (Type::I64, 3, |memory, [size, to, from]| copy(memory, to, from, size)),
        "memset" => (Type::I64, 3, |memory, [to, byte, size]| {
            memory.get_mut(to, size)?.fill(byte as u8);
            Some(to)
        }),
        "memcmp" | "bcmp" => (Type::I32, 3, |memory, [a, b, size]| {
            Some(memory.get(a, size)?.cmp(memory.get(b, size)?) as u64)
        }),
        "memchr" => (Type::I64, 3, |memory, [start, byte, size]| {
            let length = span(memory, start, size, byte as u8)?;
            Some(if length < size { start + length } else { 0 })
        }),
        "memrchr" => (Type::I64, 3, |memory, [start, byte, size]| last(memory, start, size, byte)),
        "strlen" => (Type::I64, 1, |memory, [text, ..]| length(memory, text)),
        "strnlen" => (Type::I64, 2, |memory, [text, most, _]| span(memory, text, most, 0)),
        "strcmp" => (Type::I32, 2, |memory, [a, b, _]| compare(memory, a, b, u64::MAX)),
        "strncmp" => (Type::I32, 3, |memory, [a, b, most]| compare(memory, a, b, most)),
        "strchr" => (Type::I64, 2, |memory, [text, byte, _]| {
            let size = length(memory, text)? + 1;
            let before = span(memory, text, size, byte as u8)?;
            Some(if before < size { text + before } else { 0 })
        }),
        "strrchr" => (Type::I64, 2, |memory, [text, byte, _]| {
            last(memory, text, length(memory, text)? + 1, byte)
        }),
        "strcpy" => (Type::I64, 2, |memory, [to, from, _]| copy_text(memory, to, from).map(|_| to)),
        "stpcpy" => (Type::I64, 2, |memory, [to, from, _]| copy_text(memory, to, from)),
        "strcat" => (Type::I64, 2, |memory, [to, from, _]| {
            copy_text(memory, to + length(memory, to)?, from).map(|_| to)
        }),
        "strncpy" => (Type::I64, 3, |memory, [to, from, size]| {
            let length = span(memory, from, size, 0)?;
            let end = copy(memory, to, from, length)?;
            memory.get_mut(end, size - length)?.fill(0);
            Some(to)
        }),
        _ => return None,
    };
    Some(Routine {
        ty: FunctionType::new(result, vec![Type::I64; params]),
        body: Box::new(move |memory, arguments| {
            body(memory, words(arguments)).map(u128::from).ok_or(Fault::Trap)
        }),
    })
}

/// Gives the end of the copy.
fn copy(memory: &mut Memory, to: u64, from: u64, size: u64) -> Option<u64> {
    memory.copy(to, from, size).map(|()| to + size)
}

/// Gives the address of the copy's NUL.
fn copy_text(memory: &mut Memory, to: u64, from: u64) -> Option<u64> {
    Some(copy(memory, to, from, length(memory, from)? + 1)? - 1)
}

/// How many of at most `most` bytes come before the first `byte`.
fn span(memory: &Memory, start: u64, most: u64, byte: u8) -> Option<u64> {
    for index in 0..most {
        if memory.get(start + index, 1)? == [byte] {
            return Some(index);
        }
    }
    Some(most)
}

fn length(memory: &Memory, text: u64) -> Option<u64> {
    span(memory, text, u64::MAX, 0)
}

fn last(memory: &Memory, start: u64, size: u64, byte: u64) -> Option<u64> {
    let found = memory.get(start, size)?.iter().rposition(|&other| other == byte as u8);
    Some(found.map_or(0, |index| start + index as u64))
}

fn compare(memory: &Memory, a: u64, b: u64, most: u64) -> Option<u64> {
    for index in 0..most {
        let (left, right) = (memory.get(a + index, 1)?, memory.get(b + index, 1)?);
        if left != right || left == [0] {
            return Some(left.cmp(right) as u64);
        }
    }
    Some(0)
}
