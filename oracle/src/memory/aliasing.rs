//! `!tbaa`, `!alias.scope` and `!noalias`.
//!
//! An instruction with such metadata makes a *claim* for all that it accesses, through its callees
//! too. Each byte remembers its claims, and two that rule each other out conflict if either writes.
//! That is undefined, but LLVM speculates loads with their metadata, so in a target a load that
//! conflicts only gives poison.

use std::ops::Range;
use std::rc::Rc;

use misfold_ir::ModRef;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{Location, Span};
use crate::arithmetic::Alu;
use crate::stop::{Stop, require};

/// Past these, claims are forgotten, and the run is in doubt.
const CLAIMS_PER_BYTE: usize = 24;
const CLAIMED_BYTES: u64 = 1 << 16;

/// A `!tbaa` tag: its base type and offset, and each parent of that up to the root.
pub type TypePath = Rc<[(u64, u64)]>;

pub type Fields = Rc<[(Range<u64>, TypePath)]>;

/// A scope is known by its instance, which is new in each call and at each of its declarations.
#[derive(Debug, PartialEq)]
pub struct Claim {
    pub tbaa: Option<TypePath>,
    /// From `!tbaa.struct`, for each part of the access.
    pub fields: Option<Fields>,
    /// Each with its domain first.
    pub scopes: SmallVec<[(u32, u32); 2]>,
    pub noalias: SmallVec<[u32; 2]>,
}

impl Claim {
    fn type_at(&self, offset: u64) -> Option<&TypePath> {
        let field =
            || Some(&self.fields.as_ref()?.iter().find(|field| field.0.contains(&offset))?.1);
        self.tbaa.as_ref().or_else(field)
    }

    /// Whether the two may not share the byte that lies at these offsets in their accesses.
    fn rules_out(&self, other: &Claim, offsets: [u64; 2]) -> bool {
        let differs_in_type = self
            .type_at(offsets[0])
            .zip(other.type_at(offsets[1]))
            .is_some_and(|(a, b)| a.last() == b.last() && !a.contains(&b[0]) && !b.contains(&a[0]));
        differs_in_type || self.is_outside(other) || other.is_outside(self)
    }

    /// Whether `other` disowns all of this one's scopes in some domain.
    fn is_outside(&self, other: &Claim) -> bool {
        let is_disowned = |domain| {
            self.scopes.iter().all(|scope| scope.0 != domain || other.noalias.contains(&scope.1))
        };
        self.scopes.iter().any(|scope| is_disowned(scope.0))
    }
}

struct Use {
    claim: Rc<Claim>,
    /// Which of the run's claims it was, counted from 1.
    number: u32,
    access: ModRef,
    span: Span,
}

#[derive(Default)]
pub struct Aliasing {
    /// The claims of the instructions in progress, with their numbers.
    pub active: Vec<(Rc<Claim>, u32)>,
    /// The loads that a later store conflicted with. They give poison if the run is repeated.
    pub refuted: Vec<u32>,
    claims: u32,
    instances: u32,
    /// By the byte and the generation of its object.
    uses: FxHashMap<(Location, u32), SmallVec<[Use; 1]>>,
}

impl Aliasing {
    pub fn reset(&mut self) {
        self.active.clear();
        self.uses.clear();
        (self.claims, self.instances) = (0, 0);
    }

    pub fn new_instance(&mut self) -> u32 {
        self.instances += 1;
        self.instances
    }

    pub fn begin(&mut self, claim: Claim) {
        self.claims += 1;
        self.active.push((Rc::new(claim), self.claims));
    }

    /// Checks and records an access, and says whether a read sees what is there.
    pub(super) fn check(
        &mut self,
        alu: &mut Alu,
        (at, size): Span,
        generation: u32,
        access: ModRef,
    ) -> Result<bool, Stop> {
        if self.active.is_empty() {
            return Ok(true);
        }
        if size + self.uses.len() as u64 > CLAIMED_BYTES {
            alu.doubt = true;
            return Ok(true);
        }
        let (is_read, is_strict) =
            (access == ModRef::READ, alu.rules.read_against_attribute_is_undefined);
        // A target may have widened a load, so only one that conflicts throughout is poison.
        let mut unseen = 0;
        for offset in 0..size {
            let uses = self.uses.get(&(at.plus(offset), generation)).into_iter().flatten();
            let conflicts = |old: &&Use| {
                (old.access | access).contains(ModRef::WRITE)
                    && self.active.iter().any(|(claim, number)| {
                        *number != old.number
                            && claim.rules_out(
                                &old.claim,
                                [offset, at.offset + offset - old.span.0.offset],
                            )
                    })
            };
            let mut is_unseen = false;
            for old in uses.filter(conflicts) {
                require(
                    !is_strict && (is_read || old.access == ModRef::READ),
                    "it accesses memory that !tbaa or !noalias says it does not",
                )?;
                is_unseen = true;
                let is_covered = at <= old.span.0 && old.span.0.plus(old.span.1) <= at.plus(size);
                if !is_read && is_covered && !self.refuted.contains(&old.number) {
                    self.refuted.push(old.number);
                }
            }
            unseen += u64::from(is_unseen);
        }

        if is_read
            && (unseen == size
                || self.active.last().is_some_and(|top| self.refuted.contains(&top.1)))
        {
            return Ok(false);
        }
        for offset in 0..size {
            self.record(alu, (at.plus(offset), generation), (at, size), access);
        }
        Ok(true)
    }

    fn record(&mut self, alu: &mut Alu, byte: (Location, u32), span: Span, access: ModRef) {
        let uses = self.uses.entry(byte).or_default();
        for (claim, number) in &self.active {
            uses.retain(|old| {
                old.access != access
                    || old.claim != *claim
                    || claim.fields.is_some() && old.span != span
            });
            if uses.len() == CLAIMS_PER_BYTE {
                alu.doubt = true;
                uses.remove(0);
            }
            uses.push(Use { claim: claim.clone(), number: *number, access, span });
        }
    }
}
