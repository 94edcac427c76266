//! Terms in memory, and in vectors whose lanes change width. Addresses are those of the run.

use misfold_ir::Flags;

use super::Follower;
use crate::arithmetic::IntOp;
use crate::code::{Reg, Repack, Transfer};
use crate::lane::ObjectId;
use crate::layout::Scalar;
use crate::rules::Side;
use crate::solver::formula::Symbol;

impl Follower<'_, '_> {
    fn is_big_endian(&self) -> bool {
        self.visit.run.addresses.module(Side::Source).layout.big_endian
    }

    pub(super) fn repack(&mut self, &Repack { to, from, to_row, from_row }: &Repack) {
        let is_symbolic = (from..from + from_row.0).any(|register| self.get(register).is_some());
        if !is_symbolic || from_row.1.max(to_row.1) > 128 {
            return (to..to + to_row.0).for_each(|register| self.set(register, None));
        }
        let is_big_endian = self.is_big_endian();
        let nth =
            |first: Reg, count: u32, n: u32| first + if is_big_endian { count - 1 - n } else { n };
        for lane in 0..to_row.0 {
            // Only the lanes that it overlaps can make it poison.
            let (low, high) = (lane * to_row.1, (lane + 1) * to_row.1 - 1);
            let overlapped =
                (low / from_row.1..=high / from_row.1).map(|n| nth(from, from_row.0, n));
            let parts: Vec<_> = overlapped.map(|it| self.get_or_constant(it, from_row.1)).collect();
            let joined = self.formula.join(&parts);
            let part = self.formula.part(&joined, low % from_row.1, to_row.1);
            self.set(nth(to, to_row.0, lane), Some(part));
        }
    }

    pub(super) fn transfer(&mut self, transfer: &Transfer, is_load: bool) {
        let (pointer, memory) = (self.lane(transfer.pointer), &self.visit.run.memory);
        let (object, mut register) = (pointer.provenance.object, transfer.value);
        let start = (pointer.bits as u64).wrapping_sub(memory.object(object).base);
        for piece in &transfer.layout.pieces {
            let (offset, size) = (start.wrapping_add(piece.offset), piece.size() as u32);
            let width = match piece.scalar {
                Scalar::Int(width @ ..=128) if piece.lanes == 1 => Some(width),
                _ => None,
            };
            if is_load {
                let symbol = width.and_then(|width| self.read(object, offset, size, width));
                self.set(register, symbol);
            } else {
                self.write(
                    object,
                    offset,
                    size,
                    width.map(|width| self.get_or_constant(register, width)),
                );
                if memory.object(object).kind.is_shared() {
                    self.shadow
                        .written
                        .extend((0..size).map(|byte| (object, offset.wrapping_add(byte.into()))));
                }
            }
            register += piece.lanes;
        }
    }

    /// The places of a value's bytes, the least significant first.
    fn places(&self, object: ObjectId, offset: u64, size: u32) -> Vec<(ObjectId, u64)> {
        let distance = |byte| if self.is_big_endian() { size - 1 - byte } else { byte };
        (0..size).map(|byte| (object, offset.wrapping_add(distance(byte).into()))).collect()
    }

    pub(super) fn write(
        &mut self,
        object: ObjectId,
        offset: u64,
        size: u32,
        value: Option<Symbol>,
    ) {
        let value = value.and_then(|value| match value.width == 8 * size {
            true => Some(value),
            false => self.formula.apply(IntOp::ZExt, Flags::empty(), &[value], 8 * size),
        });
        for (byte, place) in (0..).zip(self.places(object, offset, size)) {
            match &value {
                Some(value) => self.shadow.memory.insert(place, (value.clone(), byte)),
                None => self.shadow.memory.remove(&place),
            };
        }
    }

    fn read(&mut self, object: ObjectId, offset: u64, size: u32, width: u32) -> Option<Symbol> {
        let places = self.places(object, offset, size);
        let bytes: Vec<_> =
            places.iter().map(|place| self.shadow.memory.get(place)).collect::<Option<_>>()?;
        let first = &bytes[0].0;
        let whole = if (0..)
            .zip(&bytes)
            .all(|(index, (value, byte))| value == first && *byte == index)
        {
            first.clone()
        } else {
            let parts: Vec<_> =
                bytes.iter().map(|(value, byte)| self.formula.part(value, 8 * byte, 8)).collect();
            self.formula.join(&parts)
        };
        // A constant that was stored needs no term.
        Some(self.formula.part(&whole, 0, width)).filter(|it| !it.bits.starts_with('('))
    }
}
