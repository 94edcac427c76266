//! How much the interpreter takes on. Past a limit, a run stops and names it.

/// The widest integer.
pub const INTEGER_BITS: u32 = 1 << 15;
/// The scalars in one vector or aggregate value.
pub const LANES: u64 = 1 << 16;
/// The scalars in all the frames of the call stack.
pub const REGISTERS: usize = 1 << 23;
pub const CALL_DEPTH: usize = 100_000;
/// The bytes that a run may have touched and not freed. An object may be far larger.
pub const MEMORY_BYTES: u64 = 32 << 20;
/// The same for each side of a comparison. A byte takes 16 of the interpreter's.
pub const COMPARED_MEMORY_BYTES: u64 = 8 << 20;
/// The bytes whose uses one `noalias` or `initializes` parameter may have on record.
pub const LOANED_BYTES: usize = 1 << 20;
/// The allocations that a run may have alive or still pointed to, and likewise its loans.
pub const OBJECTS: usize = 1 << 22;
/// The bytes that the distinct integers of over 128 bits may take.
pub const WIDE_BYTES: u64 = 64 << 20;
/// The recorded external calls of one run.
pub const EXTERNAL_CALLS: usize = 256;
