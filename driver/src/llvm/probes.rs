//! Breakpoints that are armed anew for each run of the passes, and say what that one run did.
//!
//! A probe on a block fires once in a run. One on a function's entry can fire at every call, and
//! then notes the stack: its instruction is run in a single step, and the probe is put back.
//! Probes lie on top of the breakpoints of coverage, and each puts back the byte that it found.

#![allow(unsafe_code)]

use std::cell::RefCell;
use std::io;

use super::memory;
use crate::code::Address;

pub const BREAKPOINT: u8 = 0xcc;

/// Bounds the cost of a run that makes thousands of changes.
const MOST_STACKS: usize = 2000;

thread_local! {
    /// A trap comes only from the library's code, so never while this is borrowed, and never from
    /// inside the allocator.
    static PROBES: RefCell<Probes> = RefCell::default();
}

#[derive(Default)]
struct Probes {
    /// In the order of their addresses.
    all: Vec<Probe>,
    /// Each is the address that was hit, and then those of the calls that led there.
    hits: Vec<Vec<Address>>,
    stacks: usize,
    /// The one to put back after a single step.
    stepping: Option<usize>,
}

struct Probe {
    address: Address,
    notes_stack: bool,
    /// The byte under it, while it is armed.
    covered: Option<u8>,
}

/// How the code goes on after a probe has fired.
pub enum Resume {
    Freely,
    ForOneStep,
}

/// Takes the place of all earlier probes.
///
/// # Safety
///
/// An instruction starts at each address, and a function at each of `entries`.
pub unsafe fn set(blocks: &[Address], entries: &[Address]) -> io::Result<()> {
    let probe = |notes_stack| move |&address| Probe { address, notes_stack, covered: None };
    let mut all: Vec<_> =
        entries.iter().map(probe(true)).chain(blocks.iter().map(probe(false))).collect();
    all.sort_by_key(|probe| probe.address);
    all.dedup_by_key(|probe| probe.address);
    // SAFETY: the caller vouches for these.
    unsafe { memory::make_all_writable(&all.iter().map(|it| it.address).collect::<Vec<_>>()) }?;
    PROBES.set(Probes { all, ..Probes::default() });
    Ok(())
}

pub fn armed<T>(run: impl FnOnce() -> T) -> T {
    PROBES.with_borrow_mut(|probes| {
        (probes.hits, probes.stacks) = (Vec::new(), 0);
        probes.all.iter_mut().for_each(Probe::arm);
    });
    let result = run();
    PROBES.with_borrow_mut(|probes| probes.all.iter_mut().for_each(Probe::disarm));
    result
}

/// Those of the last run, in order.
pub fn take_hits() -> Vec<Vec<Address>> {
    PROBES.with_borrow_mut(|probes| std::mem::take(&mut probes.hits))
}

/// Takes note of a trap at this address, unless no probe is there.
pub fn hit(address: Address) -> Option<Resume> {
    PROBES.with_borrow_mut(|probes| {
        let index = probes.all.binary_search_by_key(&address, |probe| probe.address).ok()?;
        let probe = Some(&mut probes.all[index]).filter(|probe| probe.covered.is_some())?;
        probe.disarm();
        if !probe.notes_stack || probes.stacks == MOST_STACKS {
            probes.hits.push(vec![address]);
            return Some(Resume::Freely);
        }
        let frames = memory::stack().filter_map(|frame| memory::address(frame.addr()));
        // A frame holds the address after its call.
        let calls = frames.skip_while(|&frame| frame != address).skip(1).map(|frame| frame - 1);
        probes.hits.push([address].into_iter().chain(calls).collect());
        (probes.stacks, probes.stepping) = (probes.stacks + 1, Some(index));
        Some(Resume::ForOneStep)
    })
}

/// Says whether this trap ends a single step.
pub fn end_step() -> bool {
    PROBES.with_borrow_mut(|probes| probes.stepping.take().map(|at| probes.all[at].arm()).is_some())
}

impl Probe {
    fn arm(&mut self) {
        // SAFETY: `set` made the byte writable, and an instruction starts there.
        self.covered = Some(unsafe { memory::pointer(self.address).replace(BREAKPOINT) });
    }

    fn disarm(&mut self) {
        if let Some(byte) = self.covered.take() {
            // SAFETY: as above.
            unsafe { memory::pointer(self.address).write(byte) };
        }
    }
}
