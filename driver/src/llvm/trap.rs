//! A worker's handler for SIGTRAP, which gives each breakpoint to the one who set it.

#![allow(unsafe_code)]

use std::ffi::c_int;
use std::{mem, ptr};

use super::last_words;

pub fn handle_traps() {
    // SAFETY: the structure is valid for the call.
    unsafe {
        let mut action: libc::sigaction = mem::zeroed();
        action.sa_sigaction = on_trap as extern "C" fn(_, _, _) as usize;
        action.sa_flags = libc::SA_ONSTACK | libc::SA_SIGINFO;
        libc::sigaction(libc::SIGTRAP, &action, ptr::null_mut());
    }
}

extern "C" fn on_trap(signal: c_int, _: *mut libc::siginfo_t, _context: *mut libc::ucontext_t) {
    #[cfg(all(target_os = "linux", target_arch = "x86_64"))]
    // SAFETY: the kernel passes the context that it will resume.
    if resume(unsafe { &mut (*_context).uc_mcontext.gregs }).is_some() {
        return;
    }
    // SAFETY: this trap is a crash, which has to end the process.
    unsafe { libc::signal(signal, libc::SIG_DFL) };
    last_words::report_signal(signal);
}

/// Gives `None` if the trap is not ours.
#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
fn resume(registers: &mut [libc::greg_t]) -> Option<()> {
    use super::{memory, probes};

    const SINGLE_STEP: libc::greg_t = 1 << 8;
    let (next, flags) = (libc::REG_RIP as usize, libc::REG_EFL as usize);
    if probes::end_step() {
        registers[flags] &= !SINGLE_STEP;
        return Some(());
    }
    // Before a probe unwinds the stack, since the breakpoint's own instruction has not run. The
    // unwinder reads this behind the compiler's back.
    // SAFETY: the pointer comes from a reference.
    unsafe { ptr::write_volatile(&mut registers[next], registers[next] - 1) };
    let address = memory::address(registers[next] as usize)?;
    match probes::hit(address) {
        Some(probes::Resume::ForOneStep) => registers[flags] |= SINGLE_STEP,
        Some(probes::Resume::Freely) => {}
        None => crate::coverage::Traps::hit(address)?,
    }
    Some(())
}
