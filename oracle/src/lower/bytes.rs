//! The byte type. A `bN` is a row of bytes as memory would hold them, provenance and all.

use misfold_ir::{Int, Type};

use super::{Lowering, Slot};
use crate::code::Step;
use crate::lane::Lane;
use crate::stop::Stop;

impl Lowering<'_, '_> {
    pub(super) fn reinterpret(&mut self, from: Slot, to: Slot) -> Result<(), Stop> {
        let layouts = Box::new([self.layouts.of(to.ty)?, self.layouts.of(from.ty)?]);
        if layouts[0].size != layouts[1].size {
            return Err(Stop::unsupported("a bitcast between a pointer and bytes of another size"));
        }
        self.push(Step::Reinterpret { to: to.first, from: from.first, layouts });
        Ok(())
    }

    /// The lanes of a constant.
    pub(super) fn byte_lanes(&mut self, bits: &Int) -> Result<Vec<Lane>, Stop> {
        let mut bytes = bits.to_big().to_bytes_le();
        bytes.resize(self.lanes(Type::Byte(bits.width()))? as usize, 0);
        if self.layouts.data.big_endian {
            bytes.reverse();
        }
        Ok(bytes.into_iter().map(Lane::of).collect())
    }
}
