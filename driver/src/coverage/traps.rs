//! The breakpoints in a worker. Only the worker's private copy of the library is changed.
//!
//! A hit puts the original byte back, so a block costs one signal and then nothing. Parsing and
//! printing share code with the passes: a block that is hit outside a pass does not count, and is
//! armed again while passes run.

#![allow(unsafe_code)]

use std::io;
use std::ptr::{self, NonNull};
use std::sync::atomic::{AtomicPtr, Ordering};

use super::Map;
use crate::code::Address;
use crate::llvm::memory;
use crate::llvm::probes::BREAKPOINT;

/// A worker has one thread, and a trap comes only from the library's code. So the handler never
/// runs while one of the functions below has the state borrowed.
static STATE: AtomicPtr<State> = AtomicPtr::new(ptr::null_mut());

struct State {
    map: Map,
    originals: Vec<u8>,
    in_passes: bool,
    /// The lists have room for every block, so that the handler never allocates.
    hit_outside: Vec<Site>,
    new: Vec<u32>,
    /// Blocks that have been reached and are armed for each run all the same, sorted.
    watched: Vec<u32>,
    /// Those of them that the last run hit.
    seen: Vec<u32>,
    /// How many blocks had been reached when `hit_outside` was last rid of those.
    pruned_at: usize,
}

/// All that it takes to arm a block or disarm it, since thousands are for each module.
#[derive(Clone, Copy)]
struct Site {
    block: u32,
    byte: *mut u8,
    original: u8,
}

#[derive(Clone, Copy)]
pub(crate) struct Traps(NonNull<State>);

impl Traps {
    /// Arms every block that no worker has reached.
    ///
    /// # Safety
    ///
    /// `map` describes the code that is loaded, and SIGTRAP's handler calls [`Traps::hit`].
    pub unsafe fn arm(map: Map) -> io::Result<Traps> {
        let blocks = map.blocks();
        // SAFETY: each block is in that code.
        let originals = unsafe {
            memory::make_all_writable(blocks)?;
            blocks.iter().map(|&block| *memory::pointer(block)).collect()
        };
        let count = blocks.len();
        let (hit_outside, new) = (Vec::with_capacity(count), Vec::with_capacity(count));
        let (in_passes, watched, seen, pruned_at) = Default::default();
        let state = State { map, originals, in_passes, hit_outside, new, watched, seen, pruned_at };
        let unreached = (0..count).filter(|&block| !state.map.is_reached(block));
        unreached.for_each(|block| state.set(block as u32, true));
        let state = NonNull::from(Box::leak(Box::new(state)));
        STATE.store(state.as_ptr(), Ordering::SeqCst);
        Ok(Traps(state))
    }

    /// Takes note of a trap at this address, unless the breakpoint is not ours.
    pub fn hit(address: Address) -> Option<()> {
        Traps(NonNull::new(STATE.load(Ordering::SeqCst))?).with(|state| state.hit(address))
    }

    /// Only what is hit while this is set counts.
    pub fn set_in_passes(in_passes: bool) {
        if let Some(state) = NonNull::new(STATE.load(Ordering::SeqCst)) {
            Traps(state).with(|state| state.set_in_passes(in_passes));
        }
    }

    /// Watches these blocks, which have been reached, in place of those that were.
    pub fn watch(self, mut blocks: Vec<u32>) {
        blocks.sort_unstable();
        self.with(|state| (state.seen, state.watched) = (Vec::with_capacity(blocks.len()), blocks));
    }

    /// The two lists of [`Blocks`](super::Blocks).
    pub fn take(self) -> [Vec<u32>; 2] {
        self.with(|state| [state.new.drain(..).collect(), state.seen.drain(..).collect()])
    }

    fn with<T>(mut self, work: impl FnOnce(&mut State) -> T) -> T {
        // SAFETY: the state is never freed, and `work` calls nothing in the library: see `STATE`.
        work(unsafe { self.0.as_mut() })
    }
}

impl State {
    fn site(&self, block: u32) -> Site {
        let index = block as usize;
        Site {
            block,
            byte: memory::pointer(self.map.blocks()[index]),
            original: self.originals[index],
        }
    }

    fn set(&self, block: u32, armed: bool) {
        self.set_site(self.site(block), armed);
    }

    fn set_site(&self, site: Site, armed: bool) {
        let byte = if armed { BREAKPOINT } else { site.original };
        // SAFETY: the block's page was made writable, and an instruction starts here.
        unsafe { site.byte.write_volatile(byte) };
    }

    fn hit(&mut self, address: Address) -> Option<()> {
        let block = self.map.blocks().binary_search(&address).ok()? as u32;
        self.set(block, false);
        if !self.in_passes {
            self.hit_outside.push(self.site(block));
        } else if self.map.reach(block as usize) {
            self.new.push(block);
        } else if self.watched.binary_search(&block).is_ok() {
            self.seen.push(block);
        }
        Some(())
    }

    fn set_in_passes(&mut self, in_passes: bool) {
        self.in_passes = in_passes;
        if in_passes && self.pruned_at != self.map.count() {
            self.pruned_at = self.map.count();
            self.hit_outside.retain(|site| !self.map.is_reached(site.block as usize));
            self.hit_outside.sort_unstable_by_key(|site| site.block);
        }
        if in_passes {
            self.seen.clear();
        }
        self.hit_outside.iter().for_each(|&site| self.set_site(site, in_passes));
        self.watched.iter().for_each(|&block| self.set(block, in_passes));
    }
}
