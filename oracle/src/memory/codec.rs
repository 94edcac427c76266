//! Values to bytes and back, in either byte order.

use smallvec::{SmallVec, smallvec};

use super::{Byte, Location, Memory, ObjectId, Provenance};
use crate::arithmetic::Alu;
use crate::lane::{Lane, State, mask};
use crate::layout::{Layout, Piece, Scalar};
use crate::stop::{Stop, require};

/// The bytes of a piece, least significant first.
type Row = SmallVec<[Lane; 16]>;

impl Memory {
    /// The common load: one scalar of whole bytes that are definite and of one provenance.
    #[inline(always)]
    pub fn load_plain(&mut self, piece: &Piece, at: Location) -> Option<Lane> {
        let size = piece.size() as usize;
        let bytes = self
            .bytes_from(at)
            .ok()?
            .get(..size)
            .filter(|_| size <= 8 && piece.scalar.bits().is_multiple_of(8))?;
        let provenance = bytes[0].provenance;
        let (mut bits, mut is_plain) = (0, provenance.loan == 0);
        for byte in bytes.iter().rev() {
            bits = bits << 8 | u64::from(byte.value);
            is_plain &= byte.state.is_empty() & (byte.provenance == provenance);
        }
        let is_pointer = provenance.object != ObjectId::NONE;
        is_plain &= is_pointer == piece.scalar.is_ptr() || !is_pointer && bits == 0;
        let bits = if self.big_endian { bits.swap_bytes() >> (64 - 8 * size) } else { bits };
        is_plain.then_some(Lane { provenance, ..Lane::of(bits) })
    }

    pub fn load(
        &mut self,
        alu: &mut Alu,
        piece: &Piece,
        at: Location,
        lanes: &mut [Lane],
    ) -> Result<(), Stop> {
        let mut bytes = SmallVec::<[Byte; 16]>::new();
        self.read(at, piece.size(), &mut bytes)?;
        self.decode(alu, piece, &bytes, lanes)
    }

    /// Gives `to` what a load with the first layout would, after a store of `value` with the second.
    pub fn reinterpret(
        &mut self,
        alu: &mut Alu,
        mut value: &[Lane],
        layouts: [&Layout; 2],
        mut to: &mut [Lane],
    ) -> Result<(), Stop> {
        let mut bytes = Vec::new();
        for piece in &layouts[1].pieces {
            bytes.extend(alu.to_bytes(
                piece,
                self.big_endian,
                value.split_off(..piece.lanes as usize).unwrap_or_default(),
            ));
        }
        for piece in &layouts[0].pieces {
            let lanes = to.split_off_mut(..piece.lanes as usize).unwrap_or_default();
            self.decode(
                alu,
                piece,
                &bytes[piece.offset as usize..][..piece.size() as usize],
                lanes,
            )?;
        }
        Ok(())
    }

    fn decode(
        &mut self,
        alu: &mut Alu,
        piece: &Piece,
        bytes: &[Byte],
        lanes: &mut [Lane],
    ) -> Result<(), Stop> {
        if piece.scalar == Scalar::Byte {
            lanes[0] = bytes[0].into();
            return Ok(());
        }
        let mut row: Row = bytes.iter().copied().map(Lane::from).collect();
        if self.big_endian {
            row.reverse();
        }
        let provenance = row[0].provenance;
        let is_pointer = piece.scalar.is_ptr()
            && provenance.object != ObjectId::NONE
            && row.iter().all(|byte| byte.provenance == provenance);
        if !is_pointer {
            row.iter_mut().for_each(|byte| *byte = self.as_integer(alu, *byte));
        }
        alu.repack(&row, 8, lanes, piece.scalar.bits());
        if self.big_endian {
            lanes.reverse();
        }

        // Only a store of such a type, which leaves the spare bits undef, can be read as one.
        let spare = !mask(piece.bits() % 8) & 0xff;
        let was_stored_so = spare == 0xff
            || row.last().is_some_and(|top| top.is_poison() || top.unknown & spare == spare);
        let is_written = |top: &Lane| was_stored_so && !top.is_poison() && top.unknown != 0xff;
        self.sightings.unwritten_spare_bits |= spare != 0xff && !row.last().is_some_and(is_written);
        for lane in lanes.iter_mut().filter(|lane| !lane.is_poison()) {
            if !was_stored_so && alu.rules.strict_bytes {
                *lane = lane.widened(mask(piece.scalar.bits()), State::UNDEF | State::INEXACT);
            }
            if is_pointer {
                lane.provenance = provenance;
                require(
                    !alu.rules.strict_attributes || !self.is_revoked(lane),
                    "it loads a pointer that may not be captured",
                )?;
            } else if piece.scalar.is_ptr() && lane.bits != 0 {
                *lane = alu.maybe_poison(self.pointer_from(*lane));
            }
            if lane.state.contains(State::UNDEF) && alu.rules.undef_may_be_poison {
                lane.state |= State::RISKY;
            }
        }
        Ok(())
    }

    /// A byte without its provenance.
    pub fn as_integer(&mut self, alu: &mut Alu, byte: Lane) -> Lane {
        if byte.provenance.object == ObjectId::NONE {
            return byte;
        }
        let is_hidden = self.address_of(alu, Lane { bits: 0, ..byte }, 128).unknown != byte.unknown;
        let plain = alu.maybe_poison(Lane { provenance: Provenance::default(), ..byte });
        if is_hidden { alu.uncertain(plain, 0xff) } else { plain }
    }

    /// The common store: one definite scalar of whole bytes, within a page.
    #[inline(always)]
    pub fn store_plain(&mut self, piece: &Piece, at: Location, lane: &Lane) -> Option<()> {
        let size = piece.size() as usize;
        if !lane.is_definite() || size > 8 || !piece.scalar.bits().is_multiple_of(8) {
            return None;
        }
        let is_same = self.counts_changes_only && self.load_plain(piece, at) == Some(*lane);
        self.writes += u64::from(!is_same);
        self.leak(lane.provenance);
        let mut bits = if self.big_endian {
            (lane.bits as u64).swap_bytes() >> (64 - 8 * size)
        } else {
            lane.bits as u64
        };
        for byte in self.bytes_from(at).ok()?.get_mut(..size)? {
            *byte = Byte { provenance: lane.provenance, ..Byte::of(bits as u8) };
            bits >>= 8;
        }
        Some(())
    }

    pub fn store(
        &mut self,
        alu: &Alu,
        piece: &Piece,
        at: Location,
        lanes: &[Lane],
    ) -> Result<(), Stop> {
        self.leak(lanes[0].provenance);
        self.write(at, &alu.to_bytes(piece, self.big_endian, lanes))
    }
}

impl Alu {
    pub fn to_bytes(
        &self,
        piece: &Piece,
        big_endian: bool,
        lanes: &[Lane],
    ) -> SmallVec<[Byte; 16]> {
        let mut lanes = Row::from(lanes);
        if big_endian {
            lanes.reverse();
        }
        // A byte cannot be partly poison, and the target is not blamed for what that spreads.
        if !self.rules.strict_bytes && !lanes.iter().all(Lane::is_poison) {
            lanes
                .iter_mut()
                .filter(|lane| lane.is_poison())
                .for_each(|lane| *lane = Lane::default());
        }
        let mut row: Row = smallvec![Lane::default(); piece.size() as usize];
        self.repack(&lanes, piece.scalar.bits(), &mut row, 8);
        if let Some(top) = row.last_mut().filter(|top| {
            self.rules.strict_bytes && !piece.bits().is_multiple_of(8) && !top.is_poison()
        }) {
            *top = top.widened(
                !mask(piece.bits() % 8) & 0xff,
                if top.unknown == 0 { State::UNDEF } else { State::empty() },
            );
        }
        if big_endian {
            row.reverse();
        }
        row.into_iter()
            .map(|byte| Lane { provenance: lanes[0].provenance, ..byte }.into())
            .collect()
    }
}
