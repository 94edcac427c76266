//! Ctrl-C and SIGTERM: the first asks for an orderly stop, and the second ends the process.

#![allow(unsafe_code)]

use std::sync::Once;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::time::Instant;

use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::low_level;

/// `timeout` and schedulers signal a process and then its group, which is still one request.
const ECHO_MILLISECONDS: u64 = 50;

static STOP: AtomicBool = AtomicBool::new(false);

/// Makes Ctrl-C and SIGTERM set the flag that is returned, in place of ending the process.
/// While it is set, a wait for an optimizer gives up after a second. A second signal exits at once.
pub fn stop_on_signals() -> &'static AtomicBool {
    static REGISTER: Once = Once::new();
    REGISTER.call_once(|| {
        let epoch = Instant::now();
        for signal in [SIGINT, SIGTERM] {
            // SAFETY: the handler only reads the clock, uses atomics and calls `_exit`.
            unsafe { low_level::register(signal, move || on_signal(signal, epoch)) }
                .expect("both can be caught");
        }
    });
    &STOP
}

pub(crate) fn is_stopping() -> bool {
    STOP.load(Ordering::Relaxed)
}

fn on_signal(signal: i32, epoch: Instant) {
    static FIRST: AtomicU64 = AtomicU64::new(u64::MAX);
    let now = epoch.elapsed().as_millis() as u64;
    if now.saturating_sub(FIRST.fetch_min(now, Ordering::Relaxed)) > ECHO_MILLISECONDS {
        low_level::exit(128 + signal);
    }
    STOP.store(true, Ordering::Relaxed);
}
