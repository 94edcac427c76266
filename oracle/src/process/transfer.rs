//! Loads, stores and copies.

use misfold_ir::{ModRef, Ordering};

use super::Process;
use crate::code::{Masked, Step, Transfer};
use crate::contract::Contract;
use crate::evaluate::{evaluate, evaluate_plainly};
use crate::lane::{Lane, Site};
use crate::layout::{Layout, Piece, Scalar};
use crate::memory::{Byte, Location, ObjectId, Reach};
use crate::stop::{Stop, require};

/// The bytes that one unit of fuel moves.
const BYTES_PER_FUEL: u64 = 4;
const CHOSEN_BYTES: u64 = 4;

impl Process<'_> {
    /// Takes a step that neither branches nor calls, if it is a common one, and says whether it did.
    #[inline(always)]
    pub fn execute_plainly(&mut self, step: &Step, site: Site, registers: &mut [Lane]) -> bool {
        match step {
            Step::Load(load) => self.load_plainly(load, registers).is_some(),
            Step::Store(store) => self.store_plainly(store, registers).is_some(),
            _ => evaluate_plainly(&mut self.alu, &mut self.memory, step, site, registers),
        }
    }

    #[inline(never)]
    pub fn execute(&mut self, step: &Step, registers: &mut [Lane]) -> Result<(), Stop> {
        match step {
            Step::Load(load) => self.load(load, registers),
            Step::Store(store) => self.store(store, registers),
            Step::Masked(masked) => self.masked(masked, registers),
            Step::Fence(access) => self.fence(*access),
            Step::Resume(pointer) => {
                let address = self.count(&registers[*pointer as usize])?;
                let is_thrown =
                    self.exceptions.iter().any(|it| it.pointer.bits == u128::from(address));
                require(is_thrown, "it resumes with no exception")?;
                Err(Stop::Unwinding(address))
            }
            _ => evaluate(&mut self.alu, &mut self.memory, step, registers),
        }
    }

    #[inline(always)]
    fn load_plainly(&mut self, load: &Transfer, registers: &mut [Lane]) -> Option<()> {
        let (piece, pointer) = (load.scalar.as_ref()?, &registers[load.pointer as usize]);
        let at =
            self.memory.reach_plainly(pointer, piece.size(), load.access.align, ModRef::READ)?;
        registers[load.value as usize] = self.memory.load_plain(piece, at)?;
        Some(())
    }

    #[inline(always)]
    fn store_plainly(&mut self, store: &Transfer, registers: &[Lane]) -> Option<()> {
        let (piece, pointer) = (store.scalar.as_ref()?, &registers[store.pointer as usize]);
        let at =
            self.memory.reach_plainly(pointer, piece.size(), store.access.align, ModRef::WRITE)?;
        self.memory.note_access(at, piece.size(), ModRef::WRITE);
        self.memory.store_plain(piece, at, &registers[store.value as usize])
    }

    fn reach_for(
        &mut self,
        transfer: &Transfer,
        registers: &[Lane],
        access: ModRef,
    ) -> Result<Reach, Stop> {
        let mut pointer = registers[transfer.pointer as usize];
        if !self.is_alone {
            // An access is checked against every call in progress, so deep recursion has to pay.
            self.fuel -= self.memory.open_scopes() as i64 / 4;
        }
        if transfer.null_is_valid && pointer.provenance.object == ObjectId::NONE {
            pointer.provenance.object = ObjectId::ZERO;
        }
        let (size, align) = (transfer.layout.size, transfer.access.align);
        let reach = self.memory.reach(&mut self.alu, &pointer, size, align, access)?;
        if !transfer.access.is_plain() {
            // A loop with such an access is making progress, or else waiting for another thread.
            let is_shared = reach.is_ok_and(|at| {
                self.memory.object(at.object).kind.is_shared()
                    && !self.memory.object(at.object).kind.is_constant()
            });
            let is_ordered =
                self.memory.threads.exist && transfer.access.ordering != Some(Ordering::Unordered);
            if access == ModRef::READ && is_shared && (transfer.access.volatile || is_ordered) {
                self.polls += 1;
            } else {
                self.memory.writes += 1;
            }
            if let Ok(at) = reach
                && transfer.access.volatile
                && self.memory.object(at.object).kind.is_shared()
            {
                self.events.volatile.push((access, at, size));
            }
            if let Ok(at) = reach {
                self.memory.object_mut(at.object).is_volatile |= transfer.access.volatile;
                self.order(transfer, at, access, registers)?;
            }
        }
        Ok(reach)
    }

    #[inline]
    fn load(&mut self, load: &Transfer, registers: &mut [Lane]) -> Result<(), Stop> {
        let reach = self.reach_for(load, registers, ModRef::READ)?;
        let mut rest = &mut registers[load.value as usize..];
        for piece in &load.layout.pieces {
            let lanes = rest.split_off_mut(..piece.lanes as usize).unwrap_or_default();
            self.load_piece(piece, reach, &load.contract, lanes)?;
        }
        Ok(())
    }

    #[inline]
    pub fn load_piece(
        &mut self,
        piece: &Piece,
        reach: Reach,
        contract: &Contract,
        lanes: &mut [Lane],
    ) -> Result<(), Stop> {
        match reach.map(|at| at.plus(piece.offset)) {
            Err(cause) => lanes.fill(self.alu.poison(cause)),
            Ok(at) => match self.memory.load_plain(piece, at) {
                Some(lane) => lanes[0] = lane,
                None => {
                    self.choose_cell(piece, at, contract)?;
                    self.memory.load(&mut self.alu, piece, at, lanes)?;
                }
            },
        }
        Ok(())
    }

    #[inline]
    fn store(&mut self, store: &Transfer, registers: &mut [Lane]) -> Result<(), Stop> {
        let Ok(at) = self.reach_for(store, registers, ModRef::WRITE)? else {
            return Ok(());
        };
        if store.layout.has_padding {
            // LangRef says undef, but it is on its way to becoming poison.
            self.memory.set(at, store.layout.size, self.alu.maybe_poison(Lane::undef(8)).into())?;
        }
        self.store_value(&store.layout, at, &registers[store.value as usize..])
    }

    #[inline]
    pub fn store_value(
        &mut self,
        layout: &Layout,
        at: Location,
        mut rest: &[Lane],
    ) -> Result<(), Stop> {
        for piece in &layout.pieces {
            let lanes = rest.split_off(..piece.lanes as usize).unwrap_or_default();
            self.store_piece(piece, at.plus(piece.offset), lanes)?;
        }
        Ok(())
    }

    #[inline]
    pub fn store_piece(&mut self, piece: &Piece, at: Location, lanes: &[Lane]) -> Result<(), Stop> {
        match self.memory.store_plain(piece, at, &lanes[0]) {
            Some(()) => Ok(()),
            None => self.memory.store(&self.alu, piece, at, lanes),
        }
    }

    fn masked(&mut self, masked: &Masked, registers: &mut [Lane]) -> Result<(), Stop> {
        let piece = Piece::single(masked.scalar);
        let mut offset = 0;
        for lane in 0..masked.lanes {
            let mask = registers[(masked.mask + lane) as usize];
            let mut value = [registers[(masked.value + lane) as usize]];
            let is_excused =
                mask.is_poison() && masked.to.is_some() && !self.alu.rules.poison_mask_is_undefined;
            let is_on = !is_excused
                && self.alu.demand(&mask, "a lane of the mask is poison or undef")? == 1;
            if is_excused {
                value = [mask];
            } else if is_on {
                let pointer = registers[masked.pointers.lane(lane)].advanced(offset);
                let access = if masked.to.is_some() { ModRef::READ } else { ModRef::WRITE };
                let reach = self.memory.reach(&mut self.alu, &pointer, piece.size(), 1, access)?;
                match (reach, masked.to) {
                    (Ok(at), None) => self.store_piece(&piece, at, &value)?,
                    (reach, _) => self.load_piece(&piece, reach, &Contract::NONE, &mut value)?,
                }
            }
            if !masked.pointers.is_row && (is_on || !masked.is_compressed) {
                offset += piece.size();
            }
            if let Some(to) = masked.to {
                registers[(to + lane) as usize] = value[0];
            }
        }
        Ok(())
    }

    pub fn count(&mut self, lane: &Lane) -> Result<u64, Stop> {
        Ok(self.alu.demand(lane, "an argument is poison or undef")?.try_into().unwrap_or(u64::MAX))
    }

    pub fn spend(&mut self, bytes: u64) -> Result<(), Stop> {
        self.fuel = self.fuel.saturating_sub_unsigned(bytes / BYTES_PER_FUEL + 1);
        if self.fuel < 0 { Err(Stop::OutOfFuel) } else { Ok(()) }
    }

    /// Where a block of bytes may be written, unless it is empty: then any pointer will do.
    pub fn writable(&mut self, pointer: &Lane, size: u64) -> Result<Option<Location>, Stop> {
        if size == 0 {
            return Ok(None);
        }
        self.pay_for_block(pointer, size)?;
        Ok(self.memory.reach(&mut self.alu, pointer, size, 1, ModRef::WRITE)?.ok())
    }

    /// Bounds come before fuel, and fuel before any memory is taken.
    fn pay_for_block(&mut self, pointer: &Lane, size: u64) -> Result<(), Stop> {
        self.memory.locate(&mut self.alu, pointer, size)?;
        self.spend(size)?;
        self.memory.check_room(size)
    }

    pub fn copy_bytes(&mut self, to: &Lane, from: &Lane, size: u64) -> Result<(), Stop> {
        if size == 0 {
            return Ok(());
        }
        self.pay_for_block(to, size)?;
        // The read comes first, or bytes that are copied onto themselves would count as initialized.
        let from = self.memory.reach(&mut self.alu, from, size, 1, ModRef::READ)?;
        let Ok(to) = self.memory.reach(&mut self.alu, to, size, 1, ModRef::WRITE)? else {
            return Ok(());
        };
        match from {
            Ok(from) => {
                // A copy has no type to suggest values, but it can carry poison.
                let chosen = if self.environment.input.may_have_poison() {
                    size.min(CHOSEN_BYTES)
                } else {
                    0
                };
                let byte = Piece::single(Scalar::Int(8));
                for offset in 0..chosen {
                    self.choose_cell(&byte, from.plus(offset), &Contract::NONE)?;
                }
                let mut bytes = smallvec::SmallVec::<[Byte; 32]>::new();
                self.memory.read(from, size, &mut bytes)?;
                if let Some(fields) =
                    self.memory.aliasing.active.last().and_then(|it| it.0.fields.as_ref())
                {
                    // What lies between the fields of `!tbaa.struct` need not be copied.
                    let padding = self.alu.maybe_poison(Lane::undef(8)).into();
                    for (_, byte) in (0..)
                        .zip(&mut bytes)
                        .filter(|(at, _)| !fields.iter().any(|it| it.0.contains(at)))
                    {
                        *byte = padding;
                    }
                }
                self.memory.write(to, &bytes)
            }
            Err(cause) => self.memory.set(to, size, self.alu.poison(cause).into()),
        }
    }
}
