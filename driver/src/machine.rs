//! Tells a fault of the machine from a fault of the optimizer. The first is never a verdict.

#![allow(unsafe_code)]

use std::process::ExitStatus;
use std::thread;

use crate::timer::TICK;
use crate::{Error, crash, scratch, signals};

/// How often a call is made before a process that is killed each time is given up on.
const ATTEMPTS: usize = 3;

/// The signals that come from a user, a scheduler or the kernel's limits, and not from a bug.
const FROM_OUTSIDE: [i32; 6] =
    [libc::SIGHUP, libc::SIGINT, libc::SIGKILL, libc::SIGTERM, libc::SIGXCPU, libc::SIGXFSZ];

/// What C libraries say when a write or a new process is refused.
const SHORTAGES: [&str; 5] = [
    "No space left on device",
    "Disk quota exceeded",
    "Too many open files",
    "Resource temporarily unavailable",
    "Cannot fork",
];

/// The address space that libLLVM and the allocators take before any work is done.
const MAPPINGS_MIB: u64 = 2048;

/// Makes the call again while the process that `status` tells of is killed from outside.
pub(crate) fn unless_killed<T>(
    name: &str,
    mut call: impl FnMut() -> Result<T, Error>,
    status: impl Fn(&T) -> Option<ExitStatus>,
) -> Result<T, Error> {
    let mut killer = 0;
    for _ in 0..ATTEMPTS {
        let result = call()?;
        match status(&result).and_then(crash::signal) {
            Some(signal) if FROM_OUTSIDE.contains(&signal) => killer = signal,
            _ => return Ok(result),
        }
    }
    // A scheduler signals every process of a job, and our turn may still come.
    for _ in 0..10 {
        if signals::is_stopping() {
            return Err(Error::Interrupted);
        }
        thread::sleep(TICK);
    }
    let cause = match killer {
        libc::SIGKILL => "the machine may be out of memory",
        libc::SIGXCPU => "see `ulimit -t`",
        libc::SIGXFSZ => "see `ulimit -f`",
        _ => "misfold did not send it",
    };
    let signal = crash::signal_name(killer);
    Err(Error::Machine(format!("{name} was killed by {signal} {ATTEMPTS} times in a row; {cause}")))
}

/// Fails if a process that died with this log was short of something that it should have had.
pub(crate) fn require_sound(name: &str, log: &str, memory_mib: u64) -> Result<(), Error> {
    scratch::require_room().map_err(|error| Error::from_io(name, error))?;
    if let Some(line) = log.lines().find(|line| SHORTAGES.iter().any(|mark| line.contains(mark))) {
        return Err(Error::Machine(format!("{name} failed: {}", crash::tidy(line))));
    }
    let lacks_memory = crash::is_out_of_memory(log) || log.contains("failed to map segment");
    match tight_memory_limit(memory_mib) {
        Some(limit) if lacks_memory => {
            Err(Error::Machine(format!("{name} has too little memory: {limit}")))
        }
        _ => Ok(()),
    }
}

/// What to add to a message that a process or a thread could not start.
pub(crate) fn memory_hint() -> String {
    tight_memory_limit(0).map(|limit| format!("; {limit}")).unwrap_or_default()
}

/// The limit of the user's own that a process would meet before it has a heap of this size.
fn tight_memory_limit(heap_mib: u64) -> Option<String> {
    [(libc::RLIMIT_AS, "address space", 'v'), (libc::RLIMIT_DATA, "heap", 'd')]
        .into_iter()
        .find_map(|(resource, what, flag)| {
            let mut limit = libc::rlimit { rlim_cur: libc::RLIM_INFINITY, rlim_max: 0 };
            // SAFETY: `limit` is valid for the call.
            unsafe { libc::getrlimit(resource, &mut limit) };
            let mib = limit.rlim_cur >> 20;
            (mib < heap_mib.saturating_add(MAPPINGS_MIB))
                .then(|| format!("its {what} is limited to {mib} MiB (`ulimit -{flag}`)"))
        })
}
