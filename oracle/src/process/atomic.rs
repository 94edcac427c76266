//! What a fence or an atomic access does beyond moving a value.

use misfold_ir::{Access, MemoryEffects, ModRef, Ordering};

use super::Process;
use crate::code::{Part, Transfer};
use crate::lane::{Lane, ObjectId};
use crate::memory::{Location, Span, Synchronization};
use crate::stop::{Stop, require};

impl Process<'_> {
    pub(super) fn fence(&mut self, how: Access) -> Result<(), Stop> {
        // A call that says it leaves memory alone may be dropped, fence and all.
        let is_hidden =
            self.alu.rules.strict_attributes && self.memory.allowed_effects() != MemoryEffects::ANY;
        require(!is_hidden, "it has effects that a memory attribute rules out")?;
        self.synchronize(how, ModRef::empty(), (Location::default(), 0), None)
    }

    /// Notes the atomic access that `transfer` is, or completes.
    pub(super) fn order(
        &mut self,
        transfer: &Transfer,
        at: Location,
        access: ModRef,
        registers: &[Lane],
    ) -> Result<(), Stop> {
        let (mut how, span) = (transfer.access, (at, transfer.layout.size));
        let access = match transfer.part {
            _ if matches!(how.ordering, None | Some(Ordering::Unordered)) => return Ok(()),
            Part::Read => return Ok(()),
            Part::Whole => access,
            Part::Update => ModRef::all(),
            Part::Exchange(succeeded, failure) => {
                let succeeded = &registers[succeeded as usize];
                self.alu.doubt |= !succeeded.is_definite();
                if succeeded.bits == 1 {
                    ModRef::all()
                } else {
                    how.ordering = Some(failure);
                    ModRef::READ
                }
            }
        };
        let stored = registers.get(transfer.value as usize).map(|lane| lane.provenance.object);
        self.synchronize(how, access, span, stored)
    }

    fn synchronize(
        &mut self,
        how: Access,
        access: ModRef,
        span: Span,
        stored: Option<ObjectId>,
    ) -> Result<(), Stop> {
        let operation = Synchronization {
            how,
            access,
            span,
            published: Vec::new(),
            block: stored.map(|id| (id, Vec::new())),
        };
        let kind = self.memory.object(span.0.object).kind;
        let is_shared = access.is_empty() || kind.is_shared() && !kind.is_constant();
        let reaches_others =
            is_shared && how.sync_scope.is_none() || self.alu.rules.strict_attributes;
        if reaches_others && (operation.acquires() || operation.releases()) {
            require(
                !self.memory.is_promised(|promises| promises.nosync),
                "a nosync function synchronizes",
            )?;
        }
        self.memory.synchronize(operation)
    }
}
