//! `malloc` and its kin. Nothing is ever given back, since a run is short.

use misfold_ir::{FunctionType, Type};

use super::{Fault, Routine};
use crate::memory::{HEAP, Memory};

/// Each block has this alignment at least, and its size in the word before it.
const ALIGN: u64 = 16;

type Body = fn(&mut Memory, [u64; 2]) -> Result<u64, Fault>;

/// Frees all blocks. The heap's first word says where the last one ends.
pub fn reset(memory: &mut Memory) {
    memory.put_word(HEAP.start, HEAP.start + 8);
}

pub fn routine(name: &str) -> Option<Routine> {
    let (params, body): (_, Body) = match name {
        "malloc" | "_Znwm" | "_Znam" => (1, |memory, [size, _]| allocate(memory, size, ALIGN)),
        "aligned_alloc" => (2, |memory, [align, size]| allocate(memory, size, align.max(ALIGN))),
        "calloc" => (2, |memory, [count, each]| {
            let size = count.saturating_mul(each);
            let block = allocate(memory, size, ALIGN)?;
            memory.get_mut(block, size).ok_or(Fault::Trap)?.fill(0);
            Ok(block)
        }),
        "realloc" => (2, |memory, [old, size]| {
            let block = allocate(memory, size, ALIGN)?;
            let kept = if old == 0 { Some(0) } else { memory.word(old.wrapping_sub(8)) };
            let copied = kept.and_then(|kept| memory.copy(block, old, kept.min(size)));
            copied.map(|()| block).ok_or(Fault::Trap)
        }),
        "free" | "_ZdlPv" | "_ZdaPv" | "_ZdlPvm" | "_ZdaPvm" => (1, |_, _| Ok(0)),
        _ => return None,
    };
    Some(Routine {
        ty: FunctionType::new(Type::I64, vec![Type::I64; params]),
        body: Box::new(move |memory, arguments| {
            body(memory, super::words(arguments)).map(u128::from)
        }),
    })
}

fn allocate(memory: &mut Memory, size: u64, align: u64) -> Result<u64, Fault> {
    let top = memory.word(HEAP.start).filter(|top| HEAP.contains(top)).ok_or(Fault::Trap)?;
    let block = (top + 8).checked_next_multiple_of(align).ok_or(Fault::OutOfHeap)?;
    if block.saturating_add(size) >= HEAP.end {
        return Err(Fault::OutOfHeap);
    }
    memory.put_word(block - 8, size);
    memory.put_word(HEAP.start, block + size);
    Ok(block)
}
