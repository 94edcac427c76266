//! How long one call may take.
//!
//! An optimizer is charged for the CPU time that it uses and for half of the time that it sleeps.
//! Waiting for a core costs nothing, so a busy machine never makes a hang. Without Linux's `/proc`
//! there is only the clock.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::mpsc;
use std::time::{Duration, Instant};

use crate::signals;

/// How often a wait looks at its timer.
pub(crate) const TICK: Duration = Duration::from_millis(25);

/// How long a call may go on once a signal has asked us to stop.
const GRACE: Duration = Duration::from_secs(1);

/// The unit of the times in `/proc`.
const JIFFY: Duration = Duration::from_millis(10);

pub(crate) struct Timer {
    start: Instant,
    limit: Duration,
    deadline: Option<Instant>,
    meter: Option<Meter>,
}

/// Whose time is counted.
#[derive(Clone)]
pub(crate) enum Subject {
    /// With its threads and its descendants.
    Process(u32),
    /// Its folder in `/proc`.
    Thread(PathBuf),
}

struct Meter {
    subject: Subject,
    /// Most calls end before the first tick, so nothing is read until then.
    cpu_at_first_tick: Option<Duration>,
    asleep: Duration,
    last_tick: Instant,
}

#[derive(Default)]
struct Usage {
    cpu: Duration,
    is_runnable: bool,
}

impl Timer {
    /// A limit by the clock. At the `deadline` the call is interrupted, which is no hang.
    pub fn new(limit: Duration, deadline: Option<Instant>) -> Timer {
        Timer { start: Instant::now(), limit, deadline, meter: None }
    }

    /// Applies the limit to what `subject` is charged.
    pub fn charging(self, subject: Subject) -> Timer {
        let (asleep, last_tick) = (Duration::ZERO, self.start);
        Timer { meter: Some(Meter { subject, cpu_at_first_tick: None, asleep, last_tick }), ..self }
    }

    /// Fails with `Interrupted` if the call should be given up, for a signal or at the deadline.
    pub fn has_expired(&mut self) -> io::Result<bool> {
        let elapsed = self.start.elapsed();
        let is_overdue = self.deadline.is_some_and(|deadline| Instant::now() > deadline);
        if is_overdue || elapsed > GRACE && signals::is_stopping() {
            return Err(io::ErrorKind::Interrupted.into());
        }
        let charged = self.meter.as_mut().and_then(Meter::charge).unwrap_or(elapsed);
        Ok(charged.min(elapsed) > self.limit)
    }

    /// The next message, or `None` if it does not come in time. `on_tick` may end the wait.
    pub fn receive<T>(
        mut self,
        messages: &mpsc::Receiver<T>,
        mut on_tick: impl FnMut() -> io::Result<()>,
    ) -> io::Result<Option<T>> {
        loop {
            match messages.recv_timeout(TICK) {
                Ok(message) => return Ok(Some(message)),
                Err(mpsc::RecvTimeoutError::Timeout) if self.has_expired()? => return Ok(None),
                Err(mpsc::RecvTimeoutError::Timeout) => on_tick()?,
                Err(closed) => return Err(io::Error::other(closed)),
            }
        }
    }
}

impl Subject {
    pub fn this_thread() -> Subject {
        Subject::Thread(Path::new("/proc/thread-self").canonicalize().unwrap_or_default())
    }
}

impl Meter {
    fn charge(&mut self) -> Option<Duration> {
        if !cfg!(target_os = "linux") {
            return None;
        }
        let mut usage = Usage::default();
        match &self.subject {
            Subject::Process(id) => usage.add_process(&id.to_string()),
            Subject::Thread(folder) => usage.add_thread(folder),
        }
        // A long gap means that we were suspended too.
        let gap = std::mem::replace(&mut self.last_tick, Instant::now()).elapsed().min(4 * TICK);
        if !usage.is_runnable {
            self.asleep += gap;
        }
        let cpu = usage.cpu.saturating_sub(*self.cpu_at_first_tick.get_or_insert(usage.cpu));
        Some(cpu + self.asleep / 2)
    }
}

impl Usage {
    fn add_process(&mut self, id: &str) {
        let folder = Path::new("/proc").join(id);
        self.cpu += Stat::read(&folder).map_or(Duration::ZERO, |stat| stat.dead_children);
        for thread in fs::read_dir(folder.join("task")).into_iter().flatten().flatten() {
            self.add_thread(&thread.path());
            let children = fs::read_to_string(thread.path().join("children")).unwrap_or_default();
            children.split_whitespace().for_each(|child| self.add_process(child));
        }
    }

    fn add_thread(&mut self, folder: &Path) {
        if let Some(stat) = Stat::read(folder) {
            self.cpu += stat.own;
            self.is_runnable |= stat.is_runnable;
        }
    }
}

/// The fields of a `stat` file that matter here: see proc_pid_stat(5).
struct Stat {
    is_runnable: bool,
    own: Duration,
    dead_children: Duration,
}

impl Stat {
    fn read(folder: &Path) -> Option<Stat> {
        let text = fs::read_to_string(folder.join("stat")).ok()?;
        let fields: Vec<_> = text.rsplit_once(") ")?.1.split(' ').collect();
        let time = |index: usize| Some(JIFFY * fields.get(index)?.parse::<u32>().ok()?);
        let (own, dead_children) = (time(11)? + time(12)?, time(13)? + time(14)?);
        Some(Stat { is_runnable: fields[0] == "R", own, dead_children })
    }
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use super::*;

    /// A timer for a thread that is in this state, and has used no CPU so far.
    fn timer_for(state: char, folder: &Path) -> Timer {
        set(state, 0, folder);
        Timer::new(4 * TICK, None).charging(Subject::Thread(folder.into()))
    }

    fn set(state: char, jiffies: u32, folder: &Path) {
        let stat = format!("7 (a) b) {state} 1 1 1 0 -1 0 0 0 0 0 {jiffies} 0 0 0 20");
        fs::write(folder.join("stat"), stat).unwrap();
    }

    fn expires_within(ticks: usize, timer: &mut Timer) -> bool {
        (0..ticks).any(|_| {
            std::thread::sleep(TICK);
            timer.has_expired().unwrap()
        })
    }

    #[test]
    fn waiting_for_a_core_is_free_and_using_it_is_not() {
        let folder = tempfile::tempdir().unwrap();
        let mut timer = timer_for('R', folder.path());
        assert!(!expires_within(12, &mut timer));
        set('R', 11, folder.path());
        assert!(expires_within(1, &mut timer));
    }

    #[test]
    fn a_sleeper_gets_longer_but_not_forever() {
        let folder = tempfile::tempdir().unwrap();
        let mut timer = timer_for('S', folder.path());
        assert!(expires_within(9, &mut timer));
        assert!(timer.start.elapsed() >= 8 * TICK);
    }
}
