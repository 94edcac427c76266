//! The LLVM release whose syntax and rules apply.

use std::fmt;

/// An LLVM major version.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Dialect(pub u32);

impl Dialect {
    pub const OLDEST: Dialect = Dialect(15);
    pub const NEWEST: Dialect = Dialect(22);

    pub fn at_least(self, release: u32) -> bool {
        self.0 >= release
    }
}

impl Default for Dialect {
    fn default() -> Self {
        Self::NEWEST
    }
}

impl fmt::Display for Dialect {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}
