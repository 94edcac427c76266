//! What a worker logs as it dies: LLVM's message, and the frames on the stack.

#![allow(unsafe_code)]

use std::ffi::{CStr, c_char, c_int, c_void};
use std::{mem, ptr};

use crate::crash::FRAME_MARK;

pub fn handle_signals() {
    // A stack of its own lets the handler report a stack overflow.
    let stack = vec![0u8; 256 << 10].leak();
    // SAFETY: the structures are valid for the calls, and the stack is never freed.
    unsafe {
        // The first call loads the unwinder, which a handler must not have to do.
        libc::backtrace([ptr::null_mut()].as_mut_ptr(), 1);
        let stack =
            libc::stack_t { ss_sp: stack.as_mut_ptr().cast(), ss_flags: 0, ss_size: stack.len() };
        libc::sigaltstack(&stack, ptr::null_mut());
        let mut action: libc::sigaction = mem::zeroed();
        action.sa_sigaction = report_signal as extern "C" fn(c_int) as usize;
        action.sa_flags = libc::SA_ONSTACK | libc::SA_RESETHAND;
        for signal in
            [libc::SIGSEGV, libc::SIGBUS, libc::SIGILL, libc::SIGFPE, libc::SIGABRT, libc::SIGTRAP]
        {
            libc::sigaction(signal, &action, ptr::null_mut());
        }
        // The client decides when a worker stops.
        libc::signal(libc::SIGINT, libc::SIG_IGN);
        libc::signal(libc::SIGTERM, libc::SIG_IGN);
    }
}

pub extern "C" fn report_signal(signal: c_int) {
    log_frames();
    // SAFETY: the handler has been reset, so this ends the process with the same signal.
    unsafe { libc::raise(signal) };
}

pub extern "C" fn report_fatal_error(reason: *const c_char) {
    // SAFETY: LLVM passes a C string.
    log(&[b"LLVM ERROR: ", unsafe { CStr::from_ptr(reason) }.to_bytes(), b"\n"]);
    log_frames();
    // SAFETY: LLVM cannot go on after a fatal error.
    unsafe { libc::_exit(1) }
}

/// Names the frames that have a dynamic symbol. It does not allocate, since the heap may be broken.
fn log_frames() {
    let mut addresses = [ptr::null_mut::<c_void>(); 64];
    // SAFETY: the buffer has the length given, and a name from `dladdr` is a C string.
    unsafe {
        let count = libc::backtrace(addresses.as_mut_ptr(), addresses.len() as _);
        for &address in &addresses[..count as usize] {
            let mut info: libc::Dl_info = mem::zeroed();
            if libc::dladdr(address, &mut info) != 0 && !info.dli_sname.is_null() {
                log(&[FRAME_MARK.as_bytes(), CStr::from_ptr(info.dli_sname).to_bytes(), b"\n"]);
            }
        }
    }
    super::emit::log_running_pass();
}

pub fn log(parts: &[&[u8]]) {
    for part in parts {
        // SAFETY: the pointer and the length are those of a slice.
        unsafe { libc::write(libc::STDERR_FILENO, part.as_ptr().cast(), part.len()) };
    }
}
