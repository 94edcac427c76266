//! Whether another thread could tell the target from the source.
//!
//! Each of the source's fences and atomic accesses needs a match in the target that is at least as
//! strong. Several may share one, and they may pass each other only as the memory model allows.

use misfold_ir::{ModRef, Ordering};

use super::{Comparison, Difference, Match};
use crate::lane::State;
use crate::memory::{Life, Location, Synchronization};

/// The earliest positions among the target's operations that later ones may be matched with.
#[derive(Default)]
struct Bounds {
    any: usize,
    read: usize,
    acquire: usize,
    release_fence: usize,
}

impl Comparison<'_> {
    pub(super) fn threads(&mut self) -> Result<(), Difference> {
        let (source, target) = (&self.source.memory.threads, &self.target.memory.threads);
        let new_store = |(page, written): (&_, &u32)| {
            let new = written & !source.stored.get(page).unwrap_or(&0);
            let is_visible = new != 0 && self.source.memory.object(page.object).life != Life::Freed;
            is_visible.then(|| page.plus(new.trailing_zeros().into()))
        };
        // A call that unwinds leaves the source's later stores undone, but not impossible.
        if let Some(at) = target.stored.iter().filter_map(new_store).min()
            && self.source.end.is_ok()
        {
            return Err(Difference::NewStore(at));
        }
        if source.has_overflowed || target.has_overflowed || source.operations.is_empty() {
            return Ok(());
        }
        let source = std::mem::take(&mut self.source.memory.threads.operations);
        let target = std::mem::take(&mut self.target.memory.threads.operations);
        let matched = self.operations(&source, &target);
        (self.source.memory.threads.operations, self.target.memory.threads.operations) =
            (source, target);
        matched
    }

    fn operations(
        &mut self,
        source: &[Synchronization],
        target: &[Synchronization],
    ) -> Result<(), Difference> {
        let mut bounds = Bounds::default();
        for (index, wanted) in source.iter().enumerate() {
            let is_fence = wanted.access.is_empty();
            let least = [
                (true, bounds.acquire),
                (wanted.releases(), bounds.any),
                (is_fence && wanted.acquires(), bounds.read),
                (wanted.access.contains(ModRef::WRITE), bounds.release_fence),
            ];
            let least =
                least.iter().filter(|bound| bound.0).map(|bound| bound.1).max().unwrap_or(0);
            // An update next to a store of the same place may become part of that store.
            let is_stored = source
                .iter()
                .any(|other| other.access == ModRef::WRITE && other.span == wanted.span);
            let found = (least..target.len()).find(|&at| {
                is_as_strong(wanted, target, at, is_stored)
                    && self.publishes(wanted, target, at)
                    && self.hands_over(wanted, &target[at])
            });
            let Some(at) = found else {
                // A load that orders nothing may go if its value is not needed.
                if wanted.access == ModRef::READ
                    && !wanted.acquires()
                    && !self.target.memory.threads.has_touched(wanted.span)
                {
                    continue;
                }
                return Err(Difference::Synchronization(index));
            };
            bounds.any = bounds.any.max(at);
            if wanted.access.contains(ModRef::READ) {
                bounds.read = bounds.read.max(at);
            }
            if wanted.acquires() {
                bounds.acquire = at;
            }
            if is_fence && wanted.releases() {
                bounds.release_fence = at;
            }
        }
        Ok(())
    }

    /// Whether a heap block that `wanted` makes shared is ready, but for bytes that change later.
    fn hands_over(&mut self, wanted: &Synchronization, found: &Synchronization) -> bool {
        let (Some((object, before)), Some((_, after))) = (&wanted.block, &found.block) else {
            return true;
        };
        if self.source.memory.object(*object).life != Life::Alive {
            return true;
        }
        (0..).zip(before.iter().zip(after)).all(|(offset, (&before, &after))| {
            let last = self.source.memory.bytes_from(Location { object: *object, offset });
            !last.is_ok_and(|last| last[0] == before) || self.bytes(before, after) != Match::No
        })
    }

    /// Whether the stores that `wanted` releases are in place at the last release up to `at`.
    fn publishes(
        &mut self,
        wanted: &Synchronization,
        target: &[Synchronization],
        at: usize,
    ) -> bool {
        let Some(release) = target[..=at].iter().rfind(|it| it.releases()) else { return true };
        wanted.published.iter().all(|&(place, byte)| {
            let memory = &mut self.source.memory;
            let is_dead = memory.object(place.object).life == Life::Freed
                || memory.bytes_from(place).is_ok_and(|last| last[0].state.contains(State::POISON));
            let found = release.published.iter().find(|other| other.0 == place);
            is_dead || found.is_none_or(|other| self.bytes(byte, other.1) != Match::No)
        })
    }
}

/// Whether the target's operation `at`, with the fences around it, orders all that `wanted` does.
fn is_as_strong(
    wanted: &Synchronization,
    target: &[Synchronization],
    at: usize,
    is_stored: bool,
) -> bool {
    let found = &target[at];
    let is_wide = |it: &Synchronization| match (&wanted.how.sync_scope, &it.how.sync_scope) {
        (_, None) => true,
        (None, Some(_)) => false,
        // How a target's own scopes nest is not known here.
        (Some(wanted), Some(found)) => wanted == found || **found != "singlethread",
    };
    let is_fence = |it: &&Synchronization| it.access.is_empty() && is_wide(it);
    let is_total = |it: &Synchronization| it.how.ordering == Some(Ordering::SeqCst);
    let does_the_same = if wanted.access.is_empty() {
        found.access.is_empty()
    } else {
        let is_merged = found.access.contains(ModRef::WRITE) && is_stored;
        found.span == wanted.span && (found.access.contains(wanted.access) || is_merged)
    };
    let (before, after) =
        (|| target[..at].iter().filter(is_fence), || target[at + 1..].iter().filter(is_fence));
    let is_forwarded = found.access == ModRef::WRITE && wanted.access == ModRef::READ;
    does_the_same
        && is_wide(found)
        && (!wanted.acquires()
            || found.acquires()
            || is_forwarded
            || after().any(Synchronization::acquires))
        && (!wanted.releases() || found.releases() || before().any(Synchronization::releases))
        && (!is_total(wanted)
            || is_total(found)
            || !wanted.access.is_empty() && before().chain(after()).any(is_total))
}
