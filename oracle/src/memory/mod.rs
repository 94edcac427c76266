//! Byte-wise memory with provenance.
//!
//! An object is a range of addresses whose pages come into being when they are first touched. So a
//! huge object costs nothing, and a reset costs only what the last run touched.

mod access;
mod aliasing;
mod codec;
mod loan;
mod object;
mod pointer;
mod threads;

use std::ops::Range;

use rustc_hash::FxHashSet;

pub use self::access::Reach;
pub use self::aliasing::{Aliasing, Claim, Fields, TypePath};
use self::loan::{Loan, Scope};
pub use self::object::{Byte, Fill, Kind, Life, Object};
pub use self::pointer::{Bounds, Index};
pub use self::threads::{Span, Synchronization, Threads};
use crate::lane::{Lane, State};
pub use crate::lane::{ObjectId, Provenance};
use crate::limits;
use crate::noise::noise;
use crate::stop::Stop;

pub const PAGE: u64 = 32;
type Page = [Byte; PAGE as usize];

/// A byte of a live object.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Location {
    pub object: ObjectId,
    pub offset: u64,
}

impl Location {
    pub fn plus(self, bytes: u64) -> Location {
        Location { offset: self.offset + bytes, ..self }
    }
}

/// What the memory of the input holds at the start.
#[derive(Clone, Copy, Debug, Default)]
pub struct Background {
    /// Zero gives zeros.
    pub seed: u64,
    pub use_initializers: bool,
    /// Whether bytes start out [`State::PRISTINE`].
    pub is_open: bool,
}

/// What a run did that one of LLVM's departures needs.
#[derive(Clone, Copy, Debug, Default)]
pub struct Sightings {
    pub equal_strangers: bool,
    pub int_to_ptr: bool,
    pub poison: bool,
    pub undef_over_poison: bool,
    /// Back ends take the spare bits of a loaded `i1` or `i20` for zeros, as their stores leave them.
    pub unwritten_spare_bits: bool,
}

#[derive(Default)]
pub struct Memory {
    objects: Vec<Object>,
    statics: usize,
    /// The input's own objects that have a size, which they do only while it points to them.
    sized: Vec<ObjectId>,
    pub big_endian: bool,
    free_objects: Vec<ObjectId>,
    pub made_objects: u64,
    pages: Vec<Page>,
    free_pages: Vec<u32>,
    used_pages: usize,
    /// The static objects that a reset must restore. One may be listed twice.
    touched: Vec<ObjectId>,
    /// The stack objects of the calls in progress.
    stack: Vec<ObjectId>,
    stack_space: Range<u64>,
    heap_space: Range<u64>,
    heap_top: u64,
    loans: Vec<Loan>,
    scopes: Vec<Scope>,
    /// The active `noalias` loans, which every access to their object must heed.
    exclusive: Vec<u32>,
    /// How many of the scopes restrict memory effects.
    restricting: u32,
    pub aliasing: Aliasing,
    pub threads: Threads,
    /// The objects that an attribute says stay allocated, which a stand-in therefore does not free.
    pub pinned: FxHashSet<ObjectId>,
    /// The most bytes that a run may touch.
    pub limit: u64,
    pub background: Background,
    pub sightings: Sightings,
    /// Whether `writes` leaves out plain stores of what is there already, which takes longer.
    pub counts_changes_only: bool,
    /// See [`Rules::undef_leaves_poison`](crate::rules::Rules).
    pub undef_leaves_poison: bool,
    /// How many writes there have been.
    pub writes: u64,
}

impl Memory {
    pub fn new(objects: Vec<Object>, spaces: [&Range<u64>; 2], big_endian: bool) -> Memory {
        let (statics, [stack_space, heap_space]) = (objects.len(), spaces.map(Range::clone));
        Memory {
            objects,
            statics,
            stack_space,
            heap_space,
            big_endian,
            limit: limits::COMPARED_MEMORY_BYTES,
            ..Memory::default()
        }
    }

    pub fn reset(&mut self, background: Background) {
        for id in self.touched.drain(..) {
            let object = &mut self.objects[id.0 as usize];
            object.pages.clear();
            object.life = Life::Alive;
        }
        self.objects.truncate(self.statics);
        for id in self.sized.drain(..) {
            self.objects[id.0 as usize].size = 0;
        }
        self.free_objects.clear();
        self.free_pages.clear();
        self.stack.clear();
        self.loans.clear();
        self.scopes.clear();
        self.exclusive.clear();
        self.pinned.clear();
        self.aliasing.reset();
        (self.made_objects, self.used_pages, self.restricting, self.writes) = (0, 0, 0, 0);
        self.heap_top = self.heap_space.start;
        self.background = background;
        self.sightings = Sightings::default();
    }

    #[inline]
    pub fn object(&self, id: ObjectId) -> &Object {
        &self.objects[id.0 as usize]
    }

    #[inline]
    pub fn object_mut(&mut self, id: ObjectId) -> &mut Object {
        &mut self.objects[id.0 as usize]
    }

    pub fn size_own(&mut self, id: ObjectId, size: u64) {
        self.object_mut(id).size = size;
        self.sized.push(id);
    }

    /// The static objects that have been read, written or freed.
    pub fn touched(&self) -> &[ObjectId] {
        &self.touched
    }

    pub fn pointer_to(&self, object: ObjectId, offset: u64) -> Lane {
        let address = self.object(object).base.wrapping_add(offset);
        Lane { provenance: Provenance { object, loan: 0 }, ..Lane::of(address) }
    }

    /// A new object, whose bytes are undef. Only one on the heap may be given another fill.
    #[inline(always)]
    pub fn allocate(&mut self, kind: Kind, size: u64, align: u64) -> Result<ObjectId, Stop> {
        let (free, end) = match (kind, self.stack.last()) {
            (Kind::Heap, _) => (self.heap_top, self.heap_space.end),
            (_, Some(&top)) => {
                (self.object(top).base + self.object(top).size + 1, self.stack_space.end)
            }
            (_, None) => (self.stack_space.start, self.stack_space.end),
        };
        let base = barely_aligned(free, align);
        if base.saturating_add(size) >= end {
            return Err(Stop::unsupported("an allocation that does not fit in the address space"));
        }
        self.made_objects += 1;
        let id = self.free_objects.pop().map_or_else(|| self.add_object(), Ok)?;
        // A free object is a stack slot with no pages, which has not leaked.
        let object = &mut self.objects[id.0 as usize];
        (object.kind, object.base, object.size, object.align) = (kind, base, size, align);
        object.is_volatile = false;
        (object.life, object.exposed, object.serial) = (Life::Alive, false, self.made_objects);
        match kind {
            Kind::Heap => self.heap_top = base + size + 1,
            _ => self.stack.push(id),
        }
        Ok(id)
    }

    fn add_object(&mut self) -> Result<ObjectId, Stop> {
        if self.objects.len() >= limits::OBJECTS {
            return Err(Stop::unsupported("over 4 million allocations"));
        }
        self.objects.push(Object::default());
        Ok(ObjectId(self.objects.len() as u32 - 1))
    }

    /// Forgets an object's contents and gives it a new state of life.
    #[inline(always)]
    pub fn renew(&mut self, id: ObjectId, life: Life) {
        let object = &mut self.objects[id.0 as usize];
        while let Some((_, page)) = object.pages.pop() {
            self.free_pages.push(page);
        }
        object.life = life;
        object.generation = object.generation.wrapping_add(1);
        if (id.0 as usize) < self.statics {
            self.touched.push(id);
        }
    }

    pub fn stack_depth(&self) -> usize {
        self.stack.len()
    }

    pub fn stack_from(&self, depth: usize) -> &[ObjectId] {
        self.stack.get(depth..).unwrap_or_default()
    }

    /// Whether the object is one of those on the stack from `depth` up.
    pub fn is_above(&self, id: ObjectId, depth: usize) -> bool {
        let object = self.object(id);
        object.kind == Kind::Stack
            && self
                .stack
                .get(depth)
                .is_some_and(|&first| object.serial >= self.object(first).serial)
    }

    /// Frees the stack from `depth` up. An id can serve again once no register holds it.
    #[inline(always)]
    pub fn unwind_stack(&mut self, depth: usize, registers_are_gone: bool) {
        while self.stack.len() > depth {
            let Some(id) = self.stack.pop() else { return };
            self.renew(id, Life::Freed);
            if registers_are_gone && !self.object(id).leaked {
                self.free_objects.push(id);
            }
        }
    }

    /// Notes that a pointer may outlive the call that made its object or its loan.
    #[inline]
    pub fn leak(&mut self, provenance: Provenance) {
        self.object_mut(provenance.object).leaked = true;
        if let Some(loan) = provenance.loan.checked_sub(1) {
            self.loans[loan as usize].leaked = true;
        }
    }

    /// The bytes from `at` to the end of its page.
    #[inline(always)]
    pub fn bytes_from(&mut self, at: Location) -> Result<&mut [Byte], Stop> {
        let (number, pages) = (at.offset / PAGE, &self.object(at.object).pages);
        let page = match pages.get(number as usize) {
            Some(&(found, page)) if found == number => page,
            _ => match pages.binary_search_by_key(&number, |entry| entry.0) {
                Ok(index) => pages[index].1,
                Err(index) => self.add_page(at.object, number, index)?,
            },
        };
        Ok(&mut self.pages[page as usize][(at.offset % PAGE) as usize..])
    }

    pub fn check_room(&self, bytes: u64) -> Result<(), Stop> {
        if bytes > self.limit {
            return Err(Stop::unsupported(format!(
                "over {} MiB of memory in use",
                self.limit >> 20
            )));
        }
        Ok(())
    }

    fn add_page(&mut self, id: ObjectId, number: u64, index: usize) -> Result<u32, Stop> {
        let page = self.free_pages.pop().unwrap_or_else(|| {
            self.used_pages += 1;
            self.used_pages as u32 - 1
        });
        self.check_room(self.used_pages as u64 * PAGE)?;
        if self.pages.len() < self.used_pages {
            self.pages.push([Byte::default(); PAGE as usize]);
        }
        let object = &mut self.objects[id.0 as usize];
        let start = number * PAGE;
        let bytes = &mut self.pages[page as usize][..(object.size - start).min(PAGE) as usize];
        match object.fill {
            Fill::Undef => bytes.fill(Byte::UNDEF),
            ref with => fill(bytes, with, start, self.background)?,
        }
        if (id.0 as usize) < self.statics && object.pages.is_empty() {
            self.touched.push(id);
        }
        object.pages.insert(index, (number, page));
        Ok(page)
    }

    /// Calls `visit` on each run of the `size` bytes at `at`, with the number that came before it.
    #[inline]
    pub fn visit(
        &mut self,
        at: Location,
        size: u64,
        mut visit: impl FnMut(usize, &mut [Byte]),
    ) -> Result<(), Stop> {
        let mut done = 0;
        while done < size {
            let bytes = self.bytes_from(at.plus(done))?;
            let len = (size - done).min(bytes.len() as u64);
            visit(done as usize, &mut bytes[..len as usize]);
            done += len;
        }
        Ok(())
    }

    /// Appends `size` bytes to `into`. What has been seen can no longer be chosen.
    pub fn read(
        &mut self,
        at: Location,
        size: u64,
        into: &mut impl Extend<Byte>,
    ) -> Result<(), Stop> {
        self.visit(at, size, |_, bytes| {
            bytes.iter_mut().for_each(|byte| byte.state -= State::PRISTINE);
            into.extend(bytes.iter().copied());
        })
    }

    pub fn write(&mut self, at: Location, from: &[Byte]) -> Result<(), Stop> {
        self.sightings.poison |= from.iter().any(|byte| byte.state.contains(State::POISON));
        self.overwrite(at, from.len() as u64, |index| from[index])
    }

    pub fn set(&mut self, at: Location, size: u64, byte: Byte) -> Result<(), Stop> {
        self.overwrite(at, size, |_| byte)
    }

    fn overwrite(
        &mut self,
        at: Location,
        size: u64,
        byte_at: impl Fn(usize) -> Byte,
    ) -> Result<(), Stop> {
        self.writes += 1;
        let (leaves_poison, mut has_hidden_poison) = (self.undef_leaves_poison, false);
        self.visit(at, size, |done, bytes| {
            for (old, new) in bytes.iter_mut().zip((done..).map(&byte_at)) {
                let hides_poison = old.state.contains(State::POISON) && new.is_undef();
                has_hidden_poison |= hides_poison;
                if !(hides_poison && leaves_poison) {
                    *old = new;
                }
            }
        })?;
        self.sightings.undef_over_poison |= has_hidden_poison;
        Ok(())
    }

    /// Whether the input decides what the object holds at the start of this run.
    pub fn is_input(&self, id: ObjectId) -> bool {
        matches!(&self.object(id).fill, Fill::Input(_, image) if image.is_none() || !self.background.use_initializers)
    }
}

fn fill(bytes: &mut [Byte], with: &Fill, start: u64, background: Background) -> Result<(), Stop> {
    let mut copy = |image: &[Byte]| {
        for (slot, offset) in bytes.iter_mut().zip(start as usize..) {
            *slot = image.get(offset).copied().unwrap_or_default();
        }
    };
    match with {
        Fill::Undef => bytes.fill(Byte::UNDEF),
        Fill::Zero => bytes.fill(Byte::default()),
        Fill::Input(_, Some(image)) if background.use_initializers => copy(image),
        Fill::Image(image) => copy(image),
        Fill::Input(salt, _) => {
            let state = if background.is_open { State::PRISTINE } else { State::empty() };
            for (slot, value) in bytes.iter_mut().zip(noise(background.seed, *salt, start)) {
                *slot = Byte { state, ..Byte::of(value) };
            }
        }
        Fill::Unknown => {
            return Err(Stop::unsupported("a global whose initializer cannot be evaluated"));
        }
    }
    Ok(())
}

/// The first address from `free` on that has `align` and no more, so that a stronger claim fails.
pub fn barely_aligned(free: u64, align: u64) -> u64 {
    (free.saturating_add(align - 1) & !(align - 1)) | align
}
