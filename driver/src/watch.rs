//! Runs an optimizer that lives in this process on a thread of its own, so that a hang can be told
//! and left behind.

#![allow(unsafe_code)]

use std::io;
use std::sync::mpsc;
use std::thread::{self, JoinHandle};
use std::time::Duration;

use crate::process::Deadline;
use crate::{Error, Outcome};

const STACK_BYTES: usize = 64 << 20;

type Job = Box<dyn FnOnce() -> Result<Outcome, Error> + Send>;

/// The thread is started when it is first needed, and again after a hang.
#[derive(Default)]
pub(crate) struct Watch(Option<Watched>);

struct Watched {
    thread: JoinHandle<()>,
    jobs: mpsc::Sender<Job>,
    outcomes: mpsc::Receiver<Result<Outcome, Error>>,
}

impl Watch {
    /// `name` is what errors call the optimizer.
    pub fn run(&mut self, name: &str, limit: Duration, job: Job) -> Result<Outcome, Error> {
        let failed = |error| Error::from_io(name, error);
        let watched = self.0.take().map_or_else(spawn, Ok).map_err(failed)?;
        // If the thread is gone, the wait says so.
        _ = watched.jobs.send(job);
        let Some(outcome) = Deadline::after(limit).receive(&watched.outcomes).map_err(failed)?
        else {
            abandon(watched.thread);
            return Ok(Outcome::Hang);
        };
        self.0 = Some(watched);
        outcome
    }
}

fn spawn() -> io::Result<Watched> {
    let ((jobs, waiting), (report, outcomes)) = (mpsc::channel::<Job>(), mpsc::channel());
    let serve = move || _ = waiting.iter().try_for_each(|job| report.send(job()));
    let thread = thread::Builder::new().stack_size(STACK_BYTES).spawn(serve)?;
    Ok(Watched { thread, jobs, outcomes })
}

/// A thread cannot be killed, and reducing a hang leaves many. They get only idle time, or they
/// would make every later call look like a hang.
fn abandon(_thread: JoinHandle<()>) {
    #[cfg(target_os = "linux")]
    // SAFETY: the thread has not been joined or detached, and zeros are valid parameters.
    unsafe {
        let id = std::os::unix::thread::JoinHandleExt::as_pthread_t(&_thread);
        libc::pthread_setschedparam(id as _, libc::SCHED_IDLE, &std::mem::zeroed());
    }
}
