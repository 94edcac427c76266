//! The attributes that restrict what a call does with memory.
//!
//! Each call with such attributes opens a *scope*, and each pointer that it is given is *lent* on
//! its parameter's terms. Pointers derived from that one carry the loan, so every access can be
//! checked against all the loans and scopes that it happens under.

use std::ops::Range;
use std::rc::Rc;

use misfold_ir::{Captures, MemoryEffects, ModRef};
use rustc_hash::FxHashMap;

use super::{Byte, Kind, Life, Location, Memory, ObjectId};
use crate::arithmetic::Alu;
use crate::contract::{Promises, Terms};
use crate::lane::{Cause, Lane};
use crate::limits;
use crate::stop::{Stop, require};

pub(super) struct Scope {
    promises: Promises,
    first_loan: usize,
    /// Objects with a later serial number are the call's own.
    serial: u64,
}

pub(super) struct Loan {
    terms: Rc<Terms>,
    parent: u32,
    /// The index of its scope, until that closes.
    scope: Option<usize>,
    start: Location,
    /// The bytes from the start on that count as written through it.
    claimed: u64,
    pub leaked: bool,
    /// How each byte has been used through the loan, and how in other ways, if the terms care.
    uses: FxHashMap<u64, [ModRef; 2]>,
}

const THROUGH: usize = 0;
const BESIDE: usize = 1;

impl Loan {
    fn tracks_uses(&self) -> bool {
        let Terms { noalias, dead_on_return, dead_on_unwind, ref initializes, .. } = *self.terms;
        noalias || dead_on_return > 0 || dead_on_unwind || !initializes.is_empty()
    }

    fn has_written(&self, offset: u64) -> bool {
        self.uses.get(&offset).is_some_and(|uses| uses[THROUGH].contains(ModRef::WRITE))
    }

    fn must_initialize(&self, offset: u64) -> bool {
        let relative = offset.wrapping_sub(self.start.offset) as i64;
        self.terms.initializes.iter().any(|range| range.contains(&relative))
    }

    /// Records an access, and says whether a read sees what is there.
    fn record(
        &mut self,
        alu: &Alu,
        way: usize,
        at: Location,
        size: u64,
        access: ModRef,
    ) -> Result<bool, Stop> {
        let is_read = access == ModRef::READ;
        // LLVM speculates loads whatever `noalias` says, so a target's can at worst be poison.
        let may_be_speculated = is_read && !alu.rules.read_against_attribute_is_undefined;
        if size.max(self.uses.len() as u64) > limits::LOANED_BYTES as u64 {
            return Err(Stop::unsupported("over 1 MiB of memory behind a noalias pointer"));
        }
        let mut unseen = 0;
        for offset in at.offset..at.offset + size {
            let is_early =
                way == THROUGH && self.must_initialize(offset) && !self.has_written(offset);
            let is_claimed = way == BESIDE && offset.wrapping_sub(self.start.offset) < self.claimed;
            let mut uses = self.uses.get(&offset).copied().unwrap_or([ModRef::empty(); 2]);
            uses[way] |= access;
            let is_shared = !uses[THROUGH].is_empty() && !uses[BESIDE].is_empty();
            let is_written = (uses[THROUGH] | uses[BESIDE]).contains(ModRef::WRITE);
            let is_aliased = self.terms.noalias && (is_claimed || is_shared && is_written);
            if !may_be_speculated {
                require(!is_aliased, "a noalias pointer is aliased")?;
                self.uses.insert(offset, uses);
            }
            unseen += u64::from(is_read && (is_early || is_aliased));
        }
        // Only those bytes are poison, and a target may have widened a load over them.
        Ok(unseen == 0 || may_be_speculated && unseen < size)
    }
}

impl Memory {
    /// Starts a call to which the run's first `serial` objects are not private.
    pub fn open_scope(&mut self, promises: Promises, serial: u64) {
        self.restricting += u32::from(promises.effects != MemoryEffects::ANY);
        self.scopes.push(Scope { promises, first_loan: self.loans.len(), serial });
    }

    pub fn open_scopes(&self) -> usize {
        self.scopes.len()
    }

    /// Puts a pointer under a loan of the innermost scope, if there is anything to enforce.
    pub fn lend(&mut self, pointer: &mut Lane, terms: &Rc<Terms>) -> Result<(), Stop> {
        let scope = self.scopes.len() - 1;
        let is_restricted =
            **terms != Terms::NONE || self.scopes[scope].promises.effects != MemoryEffects::ANY;
        let object = pointer.provenance.object;
        if !is_restricted {
            return Ok(());
        }
        if self.loans.len() >= limits::OBJECTS {
            return Err(Stop::unsupported("over 4 million stored pointer arguments"));
        }
        let offset = (pointer.bits as u64).wrapping_sub(self.object(object).base);
        let (terms, parent, start) =
            (terms.clone(), pointer.provenance.loan, Location { object, offset });
        let (scope, uses, is_exclusive) = (Some(scope), FxHashMap::default(), terms.noalias);
        self.loans.push(Loan { terms, parent, scope, start, claimed: 0, leaked: false, uses });
        pointer.provenance.loan = self.loans.len() as u32;
        if is_exclusive {
            self.exclusive.push(pointer.provenance.loan);
        }
        Ok(())
    }

    /// Ends the innermost scope, whose call returns `result`, or with none unwinds.
    pub fn close_scope(&mut self, alu: &Alu, result: Option<&mut [Lane]>) -> Result<(), Stop> {
        let Some(Scope { promises, first_loan, .. }) = self.scopes.pop() else { return Ok(()) };
        self.restricting -= u32::from(promises.effects != MemoryEffects::ANY);
        while self.exclusive.pop_if(|&mut loan| loan as usize > first_loan).is_some() {}
        let has_returned = result.is_some();
        for lane in result.unwrap_or_default() {
            self.hand_back(alu, lane, first_loan)?;
        }
        for index in first_loan..self.loans.len() {
            if self.loans[index].scope.take().is_some() && self.loans[index].tracks_uses() {
                self.settle(alu, index, has_returned)?;
            }
        }
        while self.loans.pop_if(|loan| loan.scope.is_none() && !loan.leaked).is_some() {}
        Ok(())
    }

    /// Frees a returned pointer from the loans that let it be returned.
    fn hand_back(&mut self, alu: &Alu, pointer: &mut Lane, first_loan: usize) -> Result<(), Stop> {
        while pointer.provenance.loan as usize > first_loan {
            let loan = &self.loans[pointer.provenance.loan as usize - 1];
            let allowed = if loan.scope.is_some() {
                loan.terms.captures_returned
            } else {
                loan.terms.captures_other
            };
            if !allowed.contains(Captures::PROVENANCE) {
                require(
                    !alu.rules.strict_attributes,
                    "it returns a pointer that it may not capture",
                )?;
                self.leak(pointer.provenance);
                break;
            }
            pointer.provenance.loan = loan.parent;
        }
        Ok(())
    }

    /// Applies what `initializes` and the `dead_on_*` attributes do to memory as the call ends.
    fn settle(&mut self, alu: &Alu, index: usize, has_returned: bool) -> Result<(), Stop> {
        let loan = &self.loans[index];
        let (start, object) = (loan.start, self.object(loan.start.object));
        let lies_inside = |range: &Range<i64>| {
            let at = |relative| start.offset.checked_add_signed(relative);
            at(range.start).is_some() && at(range.end).is_some_and(|end| end <= object.size)
        };
        require(
            !alu.rules.strict_attributes || loan.terms.initializes.iter().all(lies_inside),
            "it initializes bytes outside the object",
        )?;
        let mut changes = Vec::new();
        if object.life == Life::Alive && !object.kind.is_constant() {
            let promised =
                loan.terms.initializes.iter().flat_map(|range| range.clone().take(1 << 16));
            let offsets = promised.map(|relative| start.offset.wrapping_add_signed(relative));
            let missed = offsets.filter(|&offset| {
                has_returned && offset < object.size && !loan.has_written(offset)
            });
            changes.extend(missed.map(|offset| (offset, Byte::UNDEF)));
            let dead_bytes = if !has_returned && loan.terms.dead_on_unwind {
                u64::MAX
            } else {
                loan.terms.dead_on_return
            };
            let is_dead = |offset: u64| {
                dead_bytes == u64::MAX || offset.wrapping_sub(start.offset) < dead_bytes
            };
            // `writable` stands for a store on entry.
            let claimed = start.offset..start.offset + loan.claimed.min(1 << 16);
            let written = loan.uses.keys().copied().filter(|&offset| loan.has_written(offset));
            let dead = written.chain(claimed).filter(|&offset| is_dead(offset));
            changes.extend(dead.map(|offset| (offset, Lane::poison(0, Cause::DeadMemory).into())));
        }
        self.loans[index].uses = FxHashMap::default();
        changes
            .into_iter()
            .try_for_each(|(offset, byte)| self.set(Location { offset, ..start }, 1, byte))
    }

    fn chain(&self, loan: u32) -> impl Iterator<Item = &Loan> {
        let get = |id: u32| self.loans.get(id.checked_sub(1)? as usize);
        std::iter::successors(get(loan), move |loan| get(loan.parent))
    }

    /// What may be captured of a pointer, other than by returning it.
    pub fn capturable(&self, pointer: &Lane) -> Captures {
        self.chain(pointer.provenance.loan)
            .fold(Captures::all(), |parts, loan| parts & loan.terms.captures_other)
    }

    /// Whether the pointer has outlived a call that promised not to capture it.
    pub fn is_revoked(&self, pointer: &Lane) -> bool {
        let lapsed = |loan: &Loan| {
            loan.scope.is_none() && !loan.terms.captures_other.contains(Captures::READ_PROVENANCE)
        };
        self.chain(pointer.provenance.loan).any(lapsed)
    }

    /// Whether some call in progress has made this promise.
    pub fn is_promised(&self, promise: impl Fn(&Promises) -> bool) -> bool {
        self.scopes.iter().any(|scope| promise(&scope.promises))
    }

    /// What the calls in progress allow, together.
    pub fn allowed_effects(&self) -> MemoryEffects {
        self.scopes
            .iter()
            .fold(MemoryEffects::ANY, |effects, scope| effects.intersect(scope.promises.effects))
    }

    /// The scopes to which an object is not private, innermost first, with their indices.
    fn outer_scopes(&self, alu: &Alu, id: ObjectId) -> impl Iterator<Item = (usize, &Scope)> {
        let object = self.object(id);
        let may_be_private = object.kind == Kind::Stack || !alu.rules.strict_attributes;
        let serial = if may_be_private { object.serial } else { 0 };
        self.scopes.iter().enumerate().rev().take_while(move |(_, scope)| serial <= scope.serial)
    }

    /// What the loans of a pointer, and the `memory` attributes in force, let it do to an object.
    fn allowance(&self, alu: &Alu, loan: u32, id: ObjectId) -> ModRef {
        let mut allowed = ModRef::all();
        for loan in self.chain(loan) {
            allowed &= match (loan.scope, loan.terms.captures_other) {
                (Some(_), _) => loan.terms.access,
                (None, kept) if kept.contains(Captures::PROVENANCE) => ModRef::all(),
                (None, kept) if kept.contains(Captures::READ_PROVENANCE) => ModRef::READ,
                (None, _) => ModRef::empty(),
            };
        }
        if self.restricting > 0 && !self.object(id).kind.is_constant() {
            let mut lenders = self.chain(loan).filter_map(|loan| loan.scope).peekable();
            for (index, scope) in self.outer_scopes(alu, id) {
                let effects = scope.promises.effects;
                allowed &= if lenders.next_if_eq(&index).is_some() {
                    effects.argument
                } else {
                    effects.other
                };
            }
        }
        allowed
    }

    /// Checks and records an access, and says whether a read sees what is there.
    pub(super) fn check_loans(
        &mut self,
        alu: &Alu,
        loan: u32,
        at: Location,
        size: u64,
        access: ModRef,
    ) -> Result<bool, Stop> {
        let allowed = self.allowance(alu, loan, at.object);
        require(
            allowed.contains(access & ModRef::WRITE),
            "it writes where an attribute says that it does not",
        )?;
        require(
            allowed.contains(access) || !alu.rules.read_against_attribute_is_undefined,
            "it reads where an attribute says that it does not",
        )?;
        // `writeonly` lets a function read back what it wrote.
        let mut is_readable = !allowed.is_empty();

        let mut id = loan;
        while let Some(loan) = id.checked_sub(1).map(|index| &mut self.loans[index as usize]) {
            if loan.scope.is_some() && loan.tracks_uses() {
                is_readable &= loan.record(alu, THROUGH, at, size, access)?;
            }
            id = loan.parent;
        }
        // A loan is younger than its parent, so one walk back along the chain meets all that are on it.
        let mut id = loan;
        for &exclusive in self.exclusive.iter().rev() {
            while id > exclusive {
                id = self.loans[id as usize - 1].parent;
            }
            let other = &mut self.loans[exclusive as usize - 1];
            if id != exclusive && other.start.object == at.object {
                is_readable &= other.record(alu, BESIDE, at, size, access)?;
            }
        }
        Ok(is_readable)
    }

    /// Holds `size` bytes to be written through `pointer`, for `noalias` alone: they stay as they are.
    pub fn claim(&mut self, alu: &mut Alu, pointer: &Lane, size: u64) -> Result<(), Stop> {
        let at = self.locate(alu, pointer, size)?;
        require(!self.object(at.object).kind.is_constant(), "a constant is passed as writable")?;
        self.pinned.insert(at.object);
        self.note_access(at, size.min(1 << 16), ModRef::WRITE);
        if let Some(index) = pointer.provenance.loan.checked_sub(1) {
            self.loans[index as usize].claimed = size;
        }
        Ok(())
    }

    /// Whether a `noalias` parameter keeps all other pointers from part of the object.
    pub fn is_exclusive(&self, id: ObjectId) -> bool {
        self.exclusive.iter().any(|&loan| self.loans[loan as usize - 1].start.object == id)
    }

    pub(super) fn check_free(&self, alu: &Alu, loan: u32, at: Location) -> Result<(), Stop> {
        let is_older = |scope: &Scope| self.object(at.object).serial <= scope.serial;
        let is_forbidden = self.scopes.iter().any(|scope| scope.promises.nofree && is_older(scope))
            || self.chain(loan).any(|loan| loan.scope.is_some() && loan.terms.nofree)
            || !self.allowance(alu, loan, at.object).contains(ModRef::WRITE);
        require(!is_forbidden, "it frees what an attribute says that it does not")
    }
}
