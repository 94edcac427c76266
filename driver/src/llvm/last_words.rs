//! What a worker logs as it dies: LLVM's message, and the frames on the stack.

#![allow(unsafe_code)]

use std::ffi::{CStr, c_char, c_int};
use std::io::Write;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering};
use std::{mem, ptr};

use super::memory;
use crate::crash::{FRAME_MARK, STACK_MARK};

const FATAL_SIGNALS: [c_int; 6] =
    [libc::SIGSEGV, libc::SIGBUS, libc::SIGILL, libc::SIGFPE, libc::SIGABRT, libc::SIGTRAP];

const SAMPLES: u32 = 12;

static IS_SILENT: AtomicBool = AtomicBool::new(false);

pub fn handle_signals() {
    // A stack of its own lets the handler report a stack overflow.
    let stack = vec![0u8; 256 << 10].leak();
    // SAFETY: the structures are valid for the calls, and the stack is never freed.
    unsafe {
        // The first call loads the unwinder, which a handler must not have to do.
        _ = memory::stack();
        let stack =
            libc::stack_t { ss_sp: stack.as_mut_ptr().cast(), ss_flags: 0, ss_size: stack.len() };
        libc::sigaltstack(&stack, ptr::null_mut());
        let mut action: libc::sigaction = mem::zeroed();
        action.sa_sigaction = report_signal as extern "C" fn(c_int) as usize;
        action.sa_flags = libc::SA_ONSTACK | libc::SA_RESETHAND;
        for signal in FATAL_SIGNALS {
            libc::sigaction(signal, &action, ptr::null_mut());
        }
        // The client decides when a worker stops.
        libc::signal(libc::SIGINT, libc::SIG_IGN);
        libc::signal(libc::SIGTERM, libc::SIG_IGN);
    }
}

/// For a process that is expected to die, since naming frames is slow.
pub fn forgo() {
    IS_SILENT.store(true, Ordering::Relaxed);
    for signal in FATAL_SIGNALS.into_iter().chain([libc::SIGVTALRM]) {
        // SAFETY: the default action is valid for any signal.
        unsafe { libc::signal(signal, libc::SIG_DFL) };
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

/// Gives the stack, and names the frames that have a dynamic symbol. It does not allocate, since
/// the heap may be broken.
fn log_frames() {
    if IS_SILENT.load(Ordering::Relaxed) {
        return;
    }
    log_stack();
    for frame in memory::stack() {
        // SAFETY: zeros are a valid `Dl_info`, and a name from `dladdr` is a C string.
        unsafe {
            let mut info: libc::Dl_info = mem::zeroed();
            if libc::dladdr(frame, &mut info) != 0 && !info.dli_sname.is_null() {
                log(&[FRAME_MARK.as_bytes(), CStr::from_ptr(info.dli_sname).to_bytes(), b"\n"]);
            }
        }
    }
    super::emit::log_running_pass();
}

fn log_stack() {
    log(&[b"\n", STACK_MARK.as_bytes()]);
    for address in memory::stack().filter_map(|frame| memory::address(frame.addr())) {
        let mut digits = [b' '; 11];
        _ = write!(&mut digits[..], "{address}");
        log(&[&digits]);
    }
    log(&[b"\n"]);
}

/// From now on, logs the stack whenever this much CPU time has passed, and ends the process after
/// the last sample. Zero stops that.
pub fn sample_every(microseconds: u32) {
    extern "C" fn sample(_: c_int) {
        static TAKEN: AtomicU32 = AtomicU32::new(0);
        log_stack();
        if TAKEN.fetch_add(1, Ordering::Relaxed) == SAMPLES {
            // SAFETY: the run is taken for a hang, so nothing is lost.
            unsafe { libc::_exit(1) }
        }
    }
    let interval = libc::timeval { tv_sec: 0, tv_usec: microseconds as _ };
    // The first wait is longer, so that the samples fall after the work that leads to a loop.
    let first = libc::timeval { tv_usec: interval.tv_usec * 5, ..interval };
    // SAFETY: the handler does not allocate, and the timer is valid for the call.
    unsafe {
        libc::signal(libc::SIGVTALRM, sample as *const () as usize);
        let timer = libc::itimerval { it_interval: interval, it_value: first };
        libc::setitimer(libc::ITIMER_VIRTUAL, &timer, ptr::null_mut());
    }
}

pub fn log(parts: &[&[u8]]) {
    for part in parts {
        // SAFETY: the pointer and the length are those of a slice.
        unsafe { libc::write(libc::STDERR_FILENO, part.as_ptr().cast(), part.len()) };
    }
}
