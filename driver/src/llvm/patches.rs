//! Runs the passes with one branch of the optimizer forced, once for each of many branches.
//!
//! Such a run may do anything, so it happens in a fork of the worker that has little time and can
//! open no file. One fork serves until it dies, and the next starts at the patch after that.

#![allow(unsafe_code)]

use std::io::{self, PipeWriter};
use std::os::fd::AsRawFd;
use std::time::Duration;
use std::{mem, ptr};

use super::{last_words, memory, protocol};
use crate::code::Address;

/// A forced run may take this many times as long as a plain one, and `SPARE_TIME` more.
const SLOWDOWN: u32 = 5;
const SPARE_TIME: Duration = Duration::from_millis(5);

/// Bytes that take the place of an instruction of their length.
pub(crate) struct Patch {
    pub address: Address,
    pub bytes: Vec<u8>,
}

impl Patch {
    pub fn encode(&self) -> Vec<u32> {
        [self.address].into_iter().chain(self.bytes.iter().map(|&byte| byte.into())).collect()
    }

    pub fn decode(words: &[u32]) -> Patch {
        Patch { address: words[0], bytes: words[1..].iter().map(|&word| word as u8).collect() }
    }

    /// # Safety
    ///
    /// The process must be one that nothing relies on afterwards.
    pub unsafe fn applied<T>(&self, run: impl FnOnce() -> T) -> io::Result<T> {
        let (start, mut bytes) = (memory::pointer(self.address), self.bytes.clone());
        // SAFETY: the address is that of an instruction of this length.
        unsafe {
            memory::make_writable(start, bytes.len())?;
            ptr::swap_nonoverlapping(start, bytes.as_mut_ptr(), bytes.len());
            let result = run();
            ptr::swap_nonoverlapping(start, bytes.as_mut_ptr(), bytes.len());
            Ok(result)
        }
    }
}

/// One message for each patch: the output of `run`, or `NO_OUTPUT`. `run` gives `None` for an
/// output that is not valid.
pub fn try_each(
    patches: &[Patch],
    mut run: impl FnMut(Option<&Patch>) -> Option<Vec<u8>>,
) -> io::Result<Vec<u8>> {
    // The first run also pays for what LLVM sets up once.
    run(None);
    let start = cpu_time();
    run(None);
    let limit = (cpu_time() - start) * SLOWDOWN + SPARE_TIME;
    let (mut messages, mut done) = (Vec::new(), 0);
    while done < patches.len() {
        let (mut reader, mut writer) = io::pipe()?;
        // SAFETY: a worker has one thread.
        let child = unsafe { libc::fork() };
        if child < 0 {
            return Err(io::Error::last_os_error());
        }
        if child == 0 {
            confine(&writer);
            for patch in &patches[done..] {
                set_timers(limit);
                let output = run(Some(patch));
                let tag = if output.is_some() { protocol::DONE } else { protocol::NO_OUTPUT };
                _ = protocol::write(&mut writer, &[(tag, &output.unwrap_or_default())]);
            }
            // SAFETY: ends the fork without running LLVM's destructors.
            unsafe { libc::_exit(0) }
        }
        drop(writer);
        while let Ok((tag, output)) = protocol::read(&mut reader) {
            protocol::write(&mut messages, &[(tag, &output)])?;
            done += 1;
        }
        // SAFETY: this is our child, and its status is not wanted.
        unsafe { libc::waitpid(child, ptr::null_mut(), 0) };
        if done < patches.len() {
            protocol::write(&mut messages, &[(protocol::NO_OUTPUT, &[])])?;
            done += 1;
        }
    }
    Ok(messages)
}

/// Leaves the fork with nothing to write to but `results`, and lets it die without a word.
fn confine(results: &PipeWriter) {
    last_words::forgo();
    // SAFETY: nothing in the fork uses these descriptors again, and the limit is valid for the call.
    unsafe {
        for descriptor in 0..results.as_raw_fd() {
            libc::close(descriptor);
        }
        libc::setrlimit(libc::RLIMIT_NOFILE, &libc::rlimit { rlim_cur: 0, rlim_max: 0 });
    }
}

/// Either signal ends the process: one after this much CPU time, and one in case it sleeps.
fn set_timers(limit: Duration) {
    // SAFETY: zeros are a valid timer, which is valid for the call.
    unsafe {
        let mut timer: libc::itimerval = mem::zeroed();
        timer.it_value.tv_sec = limit.as_secs() as _;
        timer.it_value.tv_usec = limit.subsec_micros() as _;
        libc::setitimer(libc::ITIMER_VIRTUAL, &timer, ptr::null_mut());
        libc::alarm(2 + 20 * limit.as_secs() as u32);
    }
}

fn cpu_time() -> Duration {
    let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: `time` is valid for the call.
    unsafe { libc::clock_gettime(libc::CLOCK_PROCESS_CPUTIME_ID, &mut time) };
    Duration::new(time.tv_sec as u64, time.tv_nsec as u32)
}
