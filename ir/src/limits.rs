//! What the parser refuses. The limits are far above real use, and they bound the time, memory and
//! stack that any code which walks a type or a constant can need.

/// The size of a text.
pub const FILE_BYTES: u64 = 1 << 30;
/// How deep types, constants and inline metadata may nest, through named structs too.
pub const NESTING: u32 = 256;
/// The width of an integer type.
pub const INTEGER_BITS: u32 = 1 << 16;
/// The length of a vector type.
pub const VECTOR_LANES: u32 = 1 << 16;
/// The members of a type with each named struct written out. An array's element counts once.
/// Only the type that a `getelementptr` steps through may have more.
pub const TYPE_MEMBERS: u64 = 1 << 20;
/// The lanes and 64-bit words that short spellings, such as a vector's `zeroinitializer`, may
/// stand for in one module, beyond one for each byte of its text.
pub const IMPLIED_ELEMENTS: u64 = 1 << 23;
