//! Loads and stores, plain and masked.

use misfold_ir::ModRef;

use super::Machine;
use crate::code::{Masked, Transfer};
use crate::contract::Contract;
use crate::lane::Lane;
use crate::memory::{Location, ObjectId, Provenance, Reach};
use crate::shape::Piece;
use crate::stop::Stop;

impl Machine<'_> {
    /// The one piece of a plain access to a scalar, and where it is.
    #[inline(always)]
    fn piece_of<'t>(
        &self,
        transfer: &'t Transfer,
        registers: &[Lane],
        access: ModRef,
    ) -> Option<(&'t Piece, Location)> {
        let piece = transfer.scalar.as_ref()?;
        Some((
            piece,
            self.memory.reach_plainly(
                &registers[transfer.pointer as usize],
                piece.size(),
                transfer.access.align,
                access,
            )?,
        ))
    }

    #[inline(always)]
    pub(super) fn load_plainly(&mut self, load: &Transfer, registers: &mut [Lane]) -> Option<()> {
        let (piece, at) = self.piece_of(load, registers, ModRef::READ)?;
        registers[load.value as usize] =
            self.memory.load_plain(piece, at, self.shapes.layout.big_endian)?;
        Some(())
    }

    #[inline(always)]
    pub(super) fn store_plainly(&mut self, store: &Transfer, registers: &[Lane]) -> Option<()> {
        let (piece, at) = self.piece_of(store, registers, ModRef::WRITE)?;
        self.memory.store_plain(
            piece,
            at,
            self.shapes.layout.big_endian,
            &registers[store.value as usize],
        )
    }

    fn reach_for(
        &mut self,
        transfer: &Transfer,
        given: &Lane,
        access: ModRef,
    ) -> Result<Reach, Stop> {
        if !self.is_alone {
            // An access is checked against every call in progress, so deep recursion has to pay.
            self.fuel -= self.memory.open_scopes() as i64 / 4;
        }
        let is_at_zero = transfer.null_is_valid && given.provenance.object == ObjectId::NONE;
        let pointer = if is_at_zero {
            &Lane {
                provenance: Provenance { object: ObjectId::ZERO, ..given.provenance },
                ..*given
            }
        } else {
            given
        };
        let reach = self.memory.reach(
            &mut self.alu,
            pointer,
            transfer.shape.size,
            transfer.access.align,
            access,
        )?;
        if !transfer.access.is_plain() {
            // Another thread could be watching, so a loop with such an access is making progress.
            self.memory.writes += 1;
            let seen = reach.ok().filter(|at| {
                transfer.access.volatile && self.memory.object(at.object).kind.is_shared()
            });
            self.outside.volatile.extend(seen.map(|at| (access, at, transfer.shape.size)));
        }
        Ok(reach)
    }

    #[inline]
    pub(super) fn load(&mut self, load: &Transfer, registers: &mut [Lane]) -> Result<(), Stop> {
        let reach = self.reach_for(load, &registers[load.pointer as usize], ModRef::READ)?;
        let mut rest = &mut registers[load.value as usize..];
        for piece in &load.shape.pieces {
            let lanes = rest.split_off_mut(..piece.lanes as usize).unwrap_or_default();
            self.load_piece(piece, reach, &load.contract, lanes)?;
        }
        Ok(())
    }

    #[inline]
    pub(super) fn load_piece(
        &mut self,
        piece: &Piece,
        reach: Reach,
        contract: &Contract,
        lanes: &mut [Lane],
    ) -> Result<(), Stop> {
        let big_endian = self.shapes.layout.big_endian;
        match reach.map(|at| at.plus(piece.offset)) {
            Err(cause) => lanes.fill(self.alu.poison(cause)),
            Ok(at) => match self.memory.load_plain(piece, at, big_endian) {
                Some(lane) => lanes[0] = lane,
                None => {
                    self.choose_cell(piece, at, contract)?;
                    self.memory.load(&mut self.alu, piece, at, big_endian, lanes)?;
                }
            },
        }
        Ok(())
    }

    #[inline]
    pub(super) fn store(&mut self, store: &Transfer, registers: &mut [Lane]) -> Result<(), Stop> {
        let Ok(at) = self.reach_for(store, &registers[store.pointer as usize], ModRef::WRITE)?
        else {
            return Ok(());
        };
        if store.shape.has_padding {
            // LangRef says undef, but it is on its way to becoming poison.
            self.memory.set(at, store.shape.size, self.alu.maybe_poison(Lane::undef(8)).into())?;
        }
        let mut rest = &registers[store.value as usize..];
        for piece in &store.shape.pieces {
            self.store_piece(
                piece,
                at.plus(piece.offset),
                rest.split_off(..piece.lanes as usize).unwrap_or_default(),
            )?;
        }
        Ok(())
    }

    #[inline]
    pub(super) fn store_piece(
        &mut self,
        piece: &Piece,
        at: Location,
        lanes: &[Lane],
    ) -> Result<(), Stop> {
        let big_endian = self.shapes.layout.big_endian;
        match self.memory.store_plain(piece, at, big_endian, &lanes[0]) {
            Some(()) => Ok(()),
            None => self.memory.store(&self.alu, piece, at, big_endian, lanes),
        }
    }

    pub(super) fn masked(&mut self, masked: &Masked, registers: &mut [Lane]) -> Result<(), Stop> {
        let piece = Piece::single(masked.scalar);
        let mut offset = 0;
        for lane in 0..masked.lanes {
            let (mask, mut value) = (
                registers[(masked.mask + lane) as usize],
                [registers[(masked.value + lane) as usize]],
            );
            let is_excused = mask.is_poison() && masked.to.is_some() && !self.alu.is_strict();
            let is_on = !is_excused
                && self.alu.demand(&mask, "a lane of the mask is poison or undef")? == 1;
            if is_excused {
                value = [mask];
            } else if is_on {
                let pointer = advanced(registers[masked.pointers.lane(lane)], offset);
                let access = if masked.to.is_some() { ModRef::READ } else { ModRef::WRITE };
                match (
                    self.memory.reach(&mut self.alu, &pointer, piece.size(), 1, access)?,
                    masked.to,
                ) {
                    (Ok(at), None) => self.store_piece(&piece, at, &value)?,
                    (reach, _) => self.load_piece(&piece, reach, &Contract::NONE, &mut value)?,
                }
            }
            if !masked.pointers.is_row && (is_on || !masked.is_compressed) {
                offset += piece.size();
            }
            masked.to.into_iter().for_each(|to| registers[(to + lane) as usize] = value[0]);
        }
        Ok(())
    }
}

pub(super) fn advanced(pointer: Lane, bytes: u64) -> Lane {
    Lane { bits: pointer.bits.wrapping_add(bytes.into()), ..pointer }
}
