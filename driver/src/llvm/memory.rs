//! The library and the plugins as they are loaded in a worker. Only that copy is ever changed.

#![allow(unsafe_code)]

use std::ffi::c_void;
use std::sync::OnceLock;
use std::{io, mem, ptr};

use crate::code::{Address, file_of, origin};

const PAGE: usize = 4096;

/// Where each file starts.
static BASES: OnceLock<Vec<usize>> = OnceLock::new();

/// Takes one function of each file, the library first.
pub fn locate(functions: impl Iterator<Item = *const c_void>) {
    let base = |function| {
        // SAFETY: zeros are a valid `Dl_info`, which is valid for the call.
        unsafe {
            let mut info: libc::Dl_info = mem::zeroed();
            libc::dladdr(function, &mut info);
            info.dli_fbase.expose_provenance()
        }
    };
    _ = BASES.set(functions.map(base).collect());
}

pub fn pointer(address: Address) -> *mut u8 {
    let (file, bases) = (file_of(address), BASES.get().expect("the files are located first"));
    ptr::with_exposed_provenance_mut(bases[file] + (address - origin(file)) as usize)
}

/// What is in no file may get an address too, but one past all of that file's code.
pub fn address(pointer: usize) -> Option<Address> {
    let below = BASES.get()?.iter().enumerate().filter(|&(_, &base)| base <= pointer);
    let (file, base) = below.max_by_key(|&(_, base)| base)?;
    let address = origin(file).checked_add(u32::try_from(pointer - base).ok()?)?;
    (file_of(address) == file).then_some(address)
}

/// # Safety
///
/// The bytes are code.
pub unsafe fn make_writable(start: *mut u8, length: usize) -> io::Result<()> {
    let page = start.map_addr(|address| address / PAGE * PAGE);
    let access = libc::PROT_READ | libc::PROT_WRITE | libc::PROT_EXEC;
    // SAFETY: code can still be read and run afterwards.
    match unsafe { libc::mprotect(page.cast(), start.addr() - page.addr() + length, access) } {
        0 => Ok(()),
        _ => Err(io::Error::last_os_error()),
    }
}

/// # Safety
///
/// The addresses are in order, and are of code.
pub unsafe fn make_all_writable(addresses: &[Address]) -> io::Result<()> {
    // Addresses that are far apart may have a segment of data between them.
    for run in addresses.chunk_by(|&one, &next| (next - one) as usize <= 16 * PAGE) {
        // SAFETY: the caller vouches for these.
        unsafe { make_writable(pointer(run[0]), (run[run.len() - 1] - run[0]) as usize + 1) }?;
    }
    Ok(())
}

/// The calls that are under way, innermost first. It does not allocate.
pub fn stack() -> impl Iterator<Item = *mut c_void> {
    let mut frames = [ptr::null_mut(); 64];
    // SAFETY: the buffer has the length given.
    let count = unsafe { libc::backtrace(frames.as_mut_ptr(), frames.len() as _) };
    frames.into_iter().take(count as usize)
}
