//! The library functions and intrinsics that allocate, copy, or end the program.

use misfold_ir::ModRef;

use super::Machine;
use super::printf::Output;
use super::strings::StringOp;
use super::transfer::advanced;
use crate::contract::{Contract, Interface};
use crate::lane::{Cause, Lane, mask};
use crate::memory::{Byte, Fill, Kind, Life, Location, ObjectId};
use crate::shape::{Piece, Scalar};
use crate::stop::{Stop, require};

/// The bytes that one unit of fuel moves.
const BYTES_PER_FUEL: u64 = 4;
const CHOSEN_BYTES: u64 = 4;
pub(super) const MALLOC_ALIGN: u64 = 16;
/// What a shell reports for SIGABRT and for SIGILL.
const ABORT_STATUS: i32 = 134;
const TRAP_STATUS: i32 = 132;

#[derive(Clone, Copy, Debug)]
pub(super) enum Builtin {
    Allocate(Allocation),
    Reallocate(Allocation),
    Free,
    Copy { may_overlap: bool, returns_end: bool },
    Set,
    SetPattern,
    Text(StringOp),
    Print(Output),
    Lifetime { starts: bool },
    StackSave,
    StackRestore,
    SideEffect,
    Exit,
    Abort,
    Trap,
}

/// Which arguments say what to allocate.
#[derive(Clone, Copy, Debug)]
pub(super) struct Allocation {
    pub size: usize,
    pub count: Option<usize>,
    pub align: Option<usize>,
    pub is_zeroed: bool,
    /// All that is promised if no argument says. A source cannot count on more.
    pub least_align: u64,
}

impl Machine<'_> {
    pub(super) fn builtin(
        &mut self,
        builtin: Builtin,
        interface: &Interface,
        args: &[Lane],
    ) -> Result<Option<Lane>, Stop> {
        match builtin {
            Builtin::Allocate(allocation) => return self.allocate(allocation, args).map(Some),
            Builtin::Reallocate(allocation) => return self.reallocate(allocation, args).map(Some),
            Builtin::Free => self.free(&args[0])?,
            Builtin::Copy { may_overlap, returns_end } => {
                let size = self.block_size(args)?;
                let distance = args[0].bits.abs_diff(args[1].bits);
                require(
                    may_overlap
                        || distance == 0
                        || distance >= u128::from(size)
                        || !self.is_one_object(args),
                    "memcpy's ranges overlap",
                )?;
                self.copy_bytes(&args[0], &args[1], size)?;
                return Ok(Some(advanced(args[0], if returns_end { size } else { 0 })));
            }
            Builtin::Set => {
                let size = self.block_size(args)?;
                let byte = Lane { loose: args[1].loose & 0xff, ..args[1] }.tidied().into();
                self.writable(&args[0], size)?
                    .into_iter()
                    .try_for_each(|at| self.memory.set(at, size, byte))?;
                return Ok(Some(args[0]));
            }
            Builtin::SetPattern => self.set_pattern(interface, args)?,
            Builtin::Text(op) => return self.string(op, interface, args).map(Some),
            Builtin::Print(output) => return self.print(output, interface, args).map(Some),
            Builtin::Lifetime { starts } => self.mark_lifetime(starts, args)?,
            Builtin::StackSave => {
                return Ok(Some(Lane::of(
                    self.memory.stack_depth() as u64 - self.caller_stack_depth() as u64,
                )));
            }
            Builtin::StackRestore => {
                let depth = self.count(&args[0])?.try_into().unwrap_or(usize::MAX);
                self.memory.unwind_stack(self.caller_stack_depth().saturating_add(depth), false);
            }
            Builtin::SideEffect => self.memory.writes += 1,
            Builtin::Exit => {
                return Err(self
                    .count(&args[0])
                    .map_or_else(|stop| stop, |status| self.exit(status as i32)));
            }
            Builtin::Abort => return Err(self.exit(ABORT_STATUS)),
            Builtin::Trap => return Err(self.exit(TRAP_STATUS)),
        }
        Ok(None)
    }

    pub(super) fn count(&mut self, lane: &Lane) -> Result<u64, Stop> {
        Ok(self.alu.demand(lane, "an argument is poison or undef")?.try_into().unwrap_or(u64::MAX))
    }

    /// The size that a `mem*` function is given. The intrinsics have a volatile flag after it.
    fn block_size(&mut self, args: &[Lane]) -> Result<u64, Stop> {
        self.outside.has_volatile_blocks |= args.get(3).is_some_and(|flag| flag.bits != 0);
        self.count(&args[2])
    }

    fn is_one_object(&self, pointers: &[Lane]) -> bool {
        let object = |pointer| self.memory.object_behind(&self.alu, pointer, 0);
        object(&pointers[0]) == object(&pointers[1])
    }

    fn exit(&self, status: i32) -> Stop {
        if self.memory.is_promised(|promises| promises.willreturn) {
            return Stop::undefined("a willreturn function does not return");
        }
        Stop::Exited(status)
    }

    /// The heap and the standard streams are memory that the module cannot reach.
    pub(super) fn use_hidden_state(&mut self) -> Result<(), Stop> {
        self.memory.writes += 1;
        let is_allowed = !self.alu.is_strict()
            || self.memory.allowed_effects().inaccessible.contains(ModRef::WRITE);
        require(is_allowed, "it has effects that a memory attribute rules out")
    }

    pub(super) fn spend(&mut self, bytes: u64) -> Result<(), Stop> {
        self.fuel = self.fuel.saturating_sub_unsigned(bytes / BYTES_PER_FUEL + 1);
        if self.fuel < 0 { Err(Stop::OutOfFuel) } else { Ok(()) }
    }

    /// Where a block of bytes may be written, unless it is empty: then any pointer will do.
    pub(super) fn writable(&mut self, pointer: &Lane, size: u64) -> Result<Option<Location>, Stop> {
        if size == 0 {
            return Ok(None);
        }
        self.pay_for_block(pointer, size)?;
        Ok(self.memory.reach(&mut self.alu, pointer, size, 1, ModRef::WRITE)?.ok())
    }

    /// Bounds come before fuel, and fuel before the loans' byte-wise records.
    fn pay_for_block(&mut self, pointer: &Lane, size: u64) -> Result<(), Stop> {
        self.memory.locate(&mut self.alu, pointer, size)?;
        self.spend(size)
    }

    pub(super) fn copy_bytes(&mut self, to: &Lane, from: &Lane, size: u64) -> Result<(), Stop> {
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
                let chosen =
                    if self.outside.input.may_have_poison() { size.min(CHOSEN_BYTES) } else { 0 };
                (0..chosen).try_for_each(|offset| {
                    self.choose_cell(
                        &Piece::single(Scalar::Int(8)),
                        from.plus(offset),
                        &Contract::NONE,
                    )
                })?;
                let mut bytes = smallvec::SmallVec::<[Byte; 32]>::new();
                self.memory.read(from, size, &mut bytes)?;
                self.memory.write(to, &bytes)
            }
            Err(cause) => self.memory.set(to, size, self.alu.poison(cause).into()),
        }
    }

    fn set_pattern(&mut self, interface: &Interface, args: &[Lane]) -> Result<(), Stop> {
        let (pattern, count) = (&interface.params[1].shape, self.count(&args[args.len() - 2])?);
        let stride = pattern.size.next_power_of_two();
        let Some(at) = self.writable(&args[0], count.saturating_mul(stride))? else {
            return Ok(());
        };
        for index in 0..count {
            let mut rest = &args[1..];
            for piece in &pattern.pieces {
                let lanes = rest.split_off(..piece.lanes as usize).unwrap_or_default();
                self.store_piece(piece, at.plus(index * stride + piece.offset), lanes)?;
            }
        }
        Ok(())
    }

    fn allocate(&mut self, allocation: Allocation, args: &[Lane]) -> Result<Lane, Stop> {
        self.use_hidden_state()?;
        let is_source = self.alu.is_strict() && !self.is_alone;
        let usual_align = allocation.least_align.max(if is_source { 1 } else { MALLOC_ALIGN });
        let mut argument = |index: Option<usize>, default| {
            index.map_or(Ok(default), |index| self.count(&args[index]))
        };
        let size =
            argument(Some(allocation.size), 0)?.saturating_mul(argument(allocation.count, 1)?);
        let align = argument(allocation.align, usual_align)?;
        self.outside.has_allocated = true;
        let fill = if allocation.is_zeroed { Fill::Zero } else { Fill::Undef };
        let is_possible = align.is_power_of_two() && !self.outside.allocation_fails;
        match is_possible.then(|| self.memory.allocate(Kind::Heap, size, align)) {
            Some(Ok(object)) => {
                self.memory.object_mut(object).fill = fill;
                Ok(self.memory.pointer_to(object, 0))
            }
            // An optimizer that removes an allocation may have it succeed, however large it is.
            _ => Ok(self.alu.uncertain(Lane::default(), mask(64))),
        }
    }

    fn reallocate(&mut self, allocation: Allocation, args: &[Lane]) -> Result<Lane, Stop> {
        let new = self.allocate(allocation, args)?;
        if new.bits != 0 && self.alu.demand(&args[0], "the pointer is poison or undef")? != 0 {
            let old = self.memory.locate(&mut self.alu, &args[0], 0)?;
            let (old_size, new_size) = (
                self.memory.object(old.object).size - old.offset,
                self.memory.object(new.provenance.object).size,
            );
            let mut bytes = Vec::new();
            self.spend(old_size.min(new_size))?;
            self.memory.read(old, old_size.min(new_size), &mut bytes)?;
            self.memory.write(Location { object: new.provenance.object, offset: 0 }, &bytes)?;
            self.free(&args[0])?;
        }
        Ok(new)
    }

    fn free(&mut self, pointer: &Lane) -> Result<(), Stop> {
        if self.alu.demand(pointer, "it frees poison or undef")? == 0 {
            return Ok(());
        }
        self.use_hidden_state()?;
        self.memory.free(&mut self.alu, pointer)
    }

    fn mark_lifetime(&mut self, starts: bool, args: &[Lane]) -> Result<(), Stop> {
        let Some(pointer) = args.last().filter(|pointer| pointer.is_definite()) else {
            return Ok(());
        };
        let id = pointer.provenance.object;
        let object = self.memory.object(id);
        if object.kind == Kind::Stack
            && pointer.bits == u128::from(object.base)
            && object.life != Life::Freed
        {
            self.memory.renew(id, if starts { Life::Alive } else { Life::Dormant });
        } else if let Some(offset) =
            object.offset_of(pointer.bits, 0).filter(|_| self.alu.is_strict() && id > ObjectId::ANY)
        {
            // Before LLVM 22 a marker could name any memory, which then held poison.
            let size = (object.size - offset).min(if args.len() == 2 {
                args[0].bits as u64
            } else {
                1 << 16
            });
            self.memory.set(
                Location { object: id, offset },
                size,
                self.alu.poison(Cause::DeadMemory).into(),
            )?;
        }
        Ok(())
    }
}
