//! Sends the next call of one of the library's functions to a function of ours, on x86-64.
//!
//! A jump is written over the function's first bytes, in the worker's own copy of the library. Our
//! function gets the same arguments, and puts those bytes back before it calls the real one.

#![allow(unsafe_code)]

use std::cell::Cell;
use std::ffi::c_void;
use std::ptr;

use super::memory;

/// `mov rax, target` and `jmp rax`.
type Jump = [u8; 12];

pub struct Detour(Cell<Option<(*mut Jump, Jump)>>);

// SAFETY: only a worker makes detours, and it has one thread.
unsafe impl Sync for Detour {}

impl Detour {
    pub const fn new() -> Detour {
        Detour(Cell::new(None))
    }

    /// Gives `None` where code cannot be changed.
    ///
    /// # Safety
    ///
    /// The two are functions with the same signature, and `function` is longer than a jump.
    pub unsafe fn set(&self, function: *mut c_void, ours: *const ()) -> Option<()> {
        self.remove();
        if !cfg!(target_arch = "x86_64") {
            return None;
        }
        // SAFETY: these bytes are the function's.
        unsafe { memory::make_writable(function.cast(), size_of::<Jump>()) }.ok()?;
        let mut jump = [0x48, 0xb8, 0, 0, 0, 0, 0, 0, 0, 0, 0xff, 0xe0];
        jump[2..10].copy_from_slice(&(ours.addr() as u64).to_le_bytes());
        let start = function.cast::<Jump>();
        // SAFETY: the bytes are writable now, and the function is not running.
        self.0.set(Some((start, unsafe { start.replace(jump) })));
        Some(())
    }

    /// Gives the function, which is itself again, or null if it was so already.
    pub fn remove(&self) -> *mut c_void {
        let Some((start, original)) = self.0.take() else { return ptr::null_mut() };
        // SAFETY: `set` made these bytes writable.
        unsafe { start.write(original) };
        start.cast()
    }
}
