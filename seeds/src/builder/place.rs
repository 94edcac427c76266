//! What is known of where a pointer points, which keeps most accesses in bounds.

use misfold_ir::{Type, Value};

/// Where a pointer points, whatever the input.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Place {
    /// Pointers with one root point into one object.
    pub root: Value,
    /// The bytes of the object from the pointer on, and those before it.
    pub above: i64,
    pub below: i64,
    pub align: u64,
    /// What the object holds.
    pub cell: Type,
    pub writable: bool,
    /// It may point into the stack, whose addresses must not show in a result.
    pub private: bool,
}

impl Place {
    pub fn new(root: Value, above: i64, align: u64, cell: Type) -> Place {
        Place { root, above, below: 0, align, cell, writable: true, private: false }
    }

    /// The place between `least` and `most` bytes further on, by a multiple of `stride`.
    pub fn advanced(self, least: i64, most: i64, stride: i64) -> Place {
        let align = self.align.min(1 << stride.trailing_zeros().min(16));
        Place { above: self.above - most, below: self.below + least, align, ..self }
    }

    /// The same object, through a pointer that may lie anywhere and is never accessed.
    pub fn unbounded(self) -> Place {
        Place { above: 0, below: 0, align: 1, ..self }
    }

    /// What holds of `chosen`, which is one of two pointers.
    pub fn either(self, other: Place, chosen: Value) -> Place {
        Place {
            root: if self.root == other.root { self.root } else { chosen },
            above: self.above.min(other.above),
            below: self.below.min(other.below),
            align: self.align.min(other.align),
            cell: self.cell,
            writable: self.writable && other.writable,
            private: self.private || other.private,
        }
    }
}
