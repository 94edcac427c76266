//! Whether a pointer may touch some bytes: provenance, bounds, alignment and life.

use misfold_ir::ModRef;

use super::{Kind, Life, Location, Memory, ObjectId};
use crate::arithmetic::Alu;
use crate::lane::{Cause, Lane};
use crate::stop::{Stop, require};

/// Where an access lands or, for a read that is allowed but sees nothing, why it gives poison.
pub type Reach = Result<Location, Cause>;

impl Memory {
    /// The common access: plainly in order, with no attribute in force that could object.
    #[inline(always)]
    pub fn reach_plainly(
        &self,
        pointer: &Lane,
        size: u64,
        align: u64,
        access: ModRef,
    ) -> Option<Location> {
        let object = self.object(pointer.provenance.object);
        let offset = object.offset_of(pointer.bits, size)?;
        let is_plain = pointer.is_definite()
            && pointer.provenance.loan | self.restricting == 0
            && self.exclusive.is_empty()
            && (self.aliasing.active.is_empty() && !self.threads.is_watching)
            && (pointer.bits as u64 & (align - 1) == 0 && align <= object.align)
            && object.life == Life::Alive
            && !(access.contains(ModRef::WRITE) && object.kind.is_constant());
        is_plain.then_some(Location { object: pointer.provenance.object, offset })
    }

    #[inline(always)]
    pub fn note_access(&mut self, at: Location, size: u64, access: ModRef) {
        if access == ModRef::WRITE && self.threads.exist && self.object(at.object).kind.is_shared()
        {
            self.threads.note_store(at, size);
        }
    }

    pub fn reach(
        &mut self,
        alu: &mut Alu,
        pointer: &Lane,
        size: u64,
        align: u64,
        access: ModRef,
    ) -> Result<Reach, Stop> {
        if let Some(at) = self.reach_plainly(pointer, size, align, access) {
            self.note_access(at, size, access);
            return Ok(Ok(at));
        }
        if size == 0 && !alu.rules.strict_provenance {
            return Ok(Ok(Location { object: ObjectId::NONE, offset: 0 }));
        }
        let at = self.locate(alu, pointer, size)?;
        require(pointer.bits as u64 & (align - 1) == 0, "the access is misaligned")?;
        let object = self.object(at.object);
        alu.doubt |= object.kind.is_placed() && align > object.align;
        if access.contains(ModRef::WRITE) {
            require(!object.kind.is_constant(), "it writes to a constant")?;
            require(object.life == Life::Alive, "it writes to a slot outside its lifetime")?;
        } else if object.life == Life::Dormant {
            require(!alu.rules.dead_load_is_undefined, "it reads a slot outside its lifetime")?;
            return Ok(Err(Cause::DeadMemory));
        }
        let is_wild = pointer.provenance.object == ObjectId::ANY;
        let heeds_loans =
            !alu.rules.ignores_provenance && (!is_wild || alu.rules.strict_provenance);
        if heeds_loans && !self.check_loans(alu, pointer.provenance.loan, at, size, access)? {
            return Ok(Err(Cause::Unreadable));
        }
        let generation = self.object(at.object).generation;
        if !self.aliasing.check(alu, (at, size), generation, access)? {
            return Ok(Err(Cause::Aliased));
        }
        if !self.check_races((at, size), access)? {
            return Ok(Err(Cause::Race));
        }
        self.note_access(at, size, access);
        Ok(Ok(at))
    }

    /// Where a pointer to `size` bytes that have not been freed points.
    pub fn locate(&mut self, alu: &mut Alu, pointer: &Lane, size: u64) -> Result<Location, Stop> {
        let address = alu.demand(pointer, "the pointer is poison or undef")?;
        let id = self.object_behind(alu, pointer, size);
        require(id != ObjectId::NONE || address != 0, "the pointer is null")?;
        require(id != ObjectId::NONE, "the pointer belongs to no object")?;
        let object = self.object(id);
        require(object.life != Life::Freed, "the object has been freed")?;
        let offset = object
            .offset_of(address, size)
            .ok_or(Stop::undefined("the access is out of bounds"))?;
        Ok(Location { object: id, offset })
    }

    /// The object that a pointer is based on. One made from an integer goes by its address.
    #[inline(always)]
    pub fn object_behind(&self, alu: &Alu, pointer: &Lane, size: u64) -> ObjectId {
        if pointer.provenance.object != ObjectId::ANY && !alu.rules.ignores_provenance {
            return pointer.provenance.object;
        }
        self.object_at(alu, pointer, size)
    }

    fn object_at(&self, alu: &Alu, pointer: &Lane, size: u64) -> ObjectId {
        let found = self.objects.iter().rposition(|object| {
            let is_known = object.exposed
                || !matches!(object.kind, Kind::Stack | Kind::Heap)
                || !alu.rules.strict_provenance;
            let is_there = object.base != 0 && object.life != Life::Freed;
            is_known && is_there && object.offset_of(pointer.bits, size).is_some()
        });
        found.map_or(ObjectId::NONE, |index| ObjectId(index as u32))
    }

    /// Frees what `malloc` or the caller allocated.
    pub fn free(&mut self, alu: &mut Alu, pointer: &Lane) -> Result<(), Stop> {
        let at = self.locate(alu, pointer, 0)?;
        let kind = self.object(at.object).kind;
        let is_allocation =
            kind == Kind::Heap && at.offset == 0 || matches!(kind, Kind::Input { .. });
        require(is_allocation, "it frees what was not allocated")?;
        self.check_free(alu, pointer.provenance.loan, at)?;
        self.writes += 1;
        self.renew(at.object, Life::Freed);
        Ok(())
    }
}
