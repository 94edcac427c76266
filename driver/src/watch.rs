//! Runs an optimizer that lives in this process on a thread of its own, so that a hang can be told
//! and left behind.

#![allow(unsafe_code)]

use std::io;
use std::sync::mpsc;
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use crate::timer::{Subject, Timer};
use crate::{Error, Outcome};

const STACK_BYTES: usize = 64 << 20;

type Job = Box<dyn FnOnce() -> Result<Outcome, Error> + Send>;

/// The thread is started when it is first needed, and again after a hang.
pub(crate) struct Watch {
    watched: Option<Watched>,
    deadline: Option<Instant>,
}

struct Watched {
    thread: JoinHandle<()>,
    subject: Subject,
    jobs: mpsc::Sender<Job>,
    outcomes: mpsc::Receiver<Result<Outcome, Error>>,
}

impl Watch {
    pub fn until(deadline: Option<Instant>) -> Watch {
        Watch { watched: None, deadline }
    }

    /// `name` is what errors call the optimizer.
    pub fn run(&mut self, name: &str, limit: Duration, job: Job) -> Result<Outcome, Error> {
        let failed = |error| Error::from_io(name, error);
        let watched = self.watched.take().map_or_else(spawn, Ok).map_err(failed)?;
        // If the thread is gone, the wait says so.
        _ = watched.jobs.send(job);
        let timer = Timer::new(limit, self.deadline).charging(watched.subject.clone());
        let received = timer.receive(&watched.outcomes, || Ok(()));
        if let Ok(Some(outcome)) = received {
            self.watched = Some(watched);
            return outcome;
        }
        abandon(watched.thread);
        received.map(|_| Outcome::Hang).map_err(failed)
    }
}

fn spawn() -> io::Result<Watched> {
    let ((jobs, waiting), (report, outcomes)) = (mpsc::channel::<Job>(), mpsc::channel());
    let (introduce, introduction) = mpsc::channel();
    let serve = move || {
        _ = introduce.send(Subject::this_thread());
        _ = waiting.iter().try_for_each(|job| report.send(job()));
    };
    let thread = thread::Builder::new().stack_size(STACK_BYTES).spawn(serve)?;
    let subject = introduction.recv().map_err(io::Error::other)?;
    Ok(Watched { thread, subject, jobs, outcomes })
}

/// A thread cannot be killed, and reducing a hang leaves many. They get only idle time, or they
/// would crowd out all other work.
fn abandon(_thread: JoinHandle<()>) {
    #[cfg(target_os = "linux")]
    // SAFETY: the thread has not been joined or detached, and zeros are valid parameters.
    unsafe {
        let id = std::os::unix::thread::JoinHandleExt::as_pthread_t(&_thread);
        libc::pthread_setschedparam(id as _, libc::SCHED_IDLE, &std::mem::zeroed());
    }
}
