//! What another thread could tell of a run, in the memory that the caller shares.
//!
//! No other thread is run. The source's run notes what one could rely on: that unwritten bytes stay
//! unwritten, that earlier stores are in place at a release, and that bytes which are first touched
//! after an acquire were its own until then.

use misfold_ir::{Access, MemoryEffects, ModRef, Ordering};
use rustc_hash::FxHashMap;

use super::{Byte, Kind, Life, Location, Memory, ObjectId, PAGE};
use crate::stop::{Stop, require};

/// The most accesses, ordered operations, and bytes at a release that a run keeps.
const KEPT: usize = 256;

pub type Span = (Location, u64);

fn overlap((a, a_size): Span, (b, b_size): Span) -> bool {
    a < b.plus(b_size) && b < a.plus(a_size)
}

/// A fence, or an access to shared memory that is at least `monotonic`.
pub struct Synchronization {
    pub how: Access,
    /// Empty for a fence, and both for a read-modify-write.
    pub access: ModRef,
    pub span: Span,
    /// At a release: the bytes that an acquiring thread may go on to read.
    pub published: Vec<(Location, Byte)>,
    /// The heap block that it stores a pointer to, with the bytes that this starts with at a release.
    pub block: Option<(ObjectId, Vec<Byte>)>,
}

impl Synchronization {
    pub fn acquires(&self) -> bool {
        use Ordering::*;
        self.access != ModRef::WRITE && matches!(self.how.ordering, Some(Acquire | AcqRel | SeqCst))
    }

    pub fn releases(&self) -> bool {
        use Ordering::*;
        self.access != ModRef::READ && matches!(self.how.ordering, Some(Release | AcqRel | SeqCst))
    }
}

#[derive(Default)]
pub struct Threads {
    pub exist: bool,
    /// Whether every access is looked at, which only a function that synchronizes needs.
    pub is_watching: bool,
    /// For each page, the bytes that have been written.
    pub stored: FxHashMap<Location, u32>,
    pub operations: Vec<Synchronization>,
    /// Whether there were too many to keep.
    pub has_overflowed: bool,
    /// The accesses that other threads must have been done with from the start.
    seen: Vec<Span>,
    /// Those that the source made only after its first acquire.
    racy: Vec<Span>,
    /// In a target, the bytes that the source has published.
    wanted: Option<Vec<Location>>,
    has_acquired: bool,
    /// The first operation since the last acquire.
    unanswered: usize,
}

impl Threads {
    /// Starts a run, which is a target's if there is what [`Threads::script`] gave of the source's.
    pub fn begin(
        &mut self,
        exist: bool,
        may_synchronize: bool,
        script: Option<&(Vec<Span>, Vec<Location>)>,
    ) {
        self.stored.clear();
        self.operations.clear();
        (self.exist, self.is_watching) = (exist, exist && may_synchronize);
        if !self.is_watching {
            return;
        }
        self.seen.clear();
        (self.has_overflowed, self.has_acquired, self.unanswered) = (false, false, 0);
        self.racy = script.map_or(Vec::new(), |script| script.0.clone());
        self.wanted = script.map(|script| script.1.clone());
    }

    pub fn script(&self) -> (Vec<Span>, Vec<Location>) {
        let published = self.operations.iter().flat_map(|operation| &operation.published);
        let mut wanted: Vec<_> = published.map(|byte| byte.0).collect();
        wanted.sort_unstable();
        wanted.dedup();
        (self.racy.clone(), wanted)
    }

    pub fn has_touched(&self, span: Span) -> bool {
        self.seen.iter().any(|&seen| overlap(seen, span))
    }

    pub fn note_store(&mut self, at: Location, size: u64) {
        let (mut offset, end) = (at.offset, at.offset + size);
        while offset < end {
            let (skip, page) = (offset % PAGE, Location { offset: offset - offset % PAGE, ..at });
            let count = (PAGE - skip).min(end - offset);
            *self.stored.entry(page).or_default() |= (u32::MAX >> (PAGE - count)) << skip;
            offset += count;
        }
    }
}

impl Memory {
    /// Whether another thread may use the object while the function runs.
    fn is_contended(&self, id: ObjectId) -> bool {
        let kind = self.object(id).kind;
        kind.is_shared()
            && !kind.is_constant()
            && kind != Kind::Input { is_own: true }
            && !self.is_exclusive(id)
    }

    /// Checks and records an access, and says whether a read sees what is there.
    pub(super) fn check_races(&mut self, span: Span, access: ModRef) -> Result<bool, Stop> {
        if !self.threads.is_watching || !self.object(span.0.object).kind.is_shared() {
            return Ok(true);
        }
        let is_contended = self.is_contended(span.0.object)
            && self.aliasing.active.iter().all(|it| it.0.scopes.is_empty());
        let threads = &mut self.threads;
        let (is_source, is_full) = (threads.wanted.is_none(), threads.seen.len() == KEPT);
        if is_source && access == ModRef::WRITE {
            // A thread that reads these bytes without being waited for races with this store.
            for operation in &mut threads.operations[threads.unanswered..] {
                operation.published.retain(|&(at, _)| !overlap((at, 1), span));
            }
        }
        if is_source
            && threads.has_acquired
            && is_contended
            && !is_full
            && !threads.has_touched(span)
        {
            threads.racy.push(span);
        }
        if !is_full && !threads.seen.contains(&span) {
            threads.seen.push(span);
        }
        let holds = |&(at, size): &Span| at <= span.0 && span.0.plus(span.1) <= at.plus(size);
        let is_early = !is_source && !threads.has_acquired && threads.racy.iter().any(holds);
        require(
            !is_early || access == ModRef::READ,
            "it writes shared memory before the acquire that the source waits for",
        )?;
        Ok(!is_early)
    }

    /// Notes a fence, or an atomic access that has been reached and has yet to store.
    pub fn synchronize(&mut self, mut operation: Synchronization) -> Result<(), Stop> {
        let kind = self.object(operation.span.0.object).kind;
        let is_visible = operation.access.is_empty() || kind.is_shared() && !kind.is_constant();
        if !self.threads.is_watching {
            return Ok(());
        }
        let is_source = self.threads.wanted.is_none();
        // A caller may move its accesses across a call that says it leaves them alone.
        let is_binding = !is_source || is_visible && self.allowed_effects() == MemoryEffects::ANY;
        if is_binding && operation.acquires() {
            self.threads.has_acquired = true;
            self.threads.unanswered = self.threads.operations.len();
        }
        self.threads.has_overflowed |= self.threads.operations.len() == KEPT;
        if !is_visible || self.threads.has_overflowed {
            return Ok(());
        }
        if is_binding && operation.releases() {
            for at in self.threads.wanted.clone().unwrap_or_else(|| self.written_bytes()) {
                if at.offset < self.object(at.object).size && !overlap((at, 1), operation.span) {
                    operation.published.push((at, self.bytes_from(at)?[0]));
                }
            }
        }
        operation.block = operation.block.take().filter(|(id, _)| {
            is_binding
                && operation.releases()
                && self.object(*id).kind == Kind::Heap
                && self.object(*id).life == Life::Alive
        });
        if let Some((object, bytes)) = &mut operation.block {
            let size = self.object(*object).size.min(KEPT as u64);
            self.read(Location { object: *object, offset: 0 }, size, bytes)?;
        }
        self.threads.operations.push(operation);
        Ok(())
    }

    fn written_bytes(&self) -> Vec<Location> {
        let stored = self.threads.stored.iter().take(KEPT);
        let pages = stored.filter(|(page, _)| self.is_contended(page.object));
        let bytes = pages.flat_map(|(page, mask)| {
            (0..PAGE).filter(move |bit| mask >> bit & 1 == 1).map(|bit| page.plus(bit))
        });
        bytes.take(KEPT).collect()
    }
}
