//! Ending runs early. The interpreter looks here every few milliseconds.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

static IS_INTERRUPTED: AtomicBool = AtomicBool::new(false);

/// Makes every judgement of this process inconclusive from now on. A signal handler may call it.
pub fn interrupt() {
    IS_INTERRUPTED.store(true, Ordering::Relaxed);
}

pub fn is_interrupted(deadline: Option<Instant>) -> bool {
    IS_INTERRUPTED.load(Ordering::Relaxed) || deadline.is_some_and(|time| Instant::now() >= time)
}
