//! Child processes that have limits and never outlive us.
//!
//! Each child runs in a process group of its own, which keeps the terminal's Ctrl-C from looking
//! like a crash. The group is led by a shell that waits for our end of a pipe to close and then
//! kills the group, so even SIGKILL leaves neither the child nor the child's children behind.

#![allow(unsafe_code)]

use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Output, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock, Once, mpsc};
use std::thread;
use std::time::{Duration, Instant};

use signal_hook::consts::{SIGINT, SIGTERM};

/// How often a wait looks at the clock and at the stop flag.
pub(crate) const TICK: Duration = Duration::from_millis(25);

/// How long a call may go on once a signal has asked us to stop.
const GRACE: Duration = Duration::from_secs(1);

static STOP: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limits {
    pub time: Duration,
    /// On the heap. Zero is no limit, which a build with sanitizers needs.
    pub memory_mib: u64,
}

impl Default for Limits {
    fn default() -> Self {
        Limits { time: Duration::from_secs(2), memory_mib: 4096 }
    }
}

impl Limits {
    /// For questions such as `--version`, whose answer says nothing about the optimizer's health.
    pub(crate) const QUERY: Limits = Limits { time: Duration::from_secs(20), memory_mib: 0 };
}

/// Makes Ctrl-C and SIGTERM set the flag that is returned, in place of ending the process.
/// While it is set, a wait for an optimizer gives up after a second.
pub fn stop_on_signals() -> &'static AtomicBool {
    static REGISTER: Once = Once::new();
    REGISTER.call_once(|| {
        for signal in [SIGINT, SIGTERM] {
            signal_hook::flag::register(signal, Arc::clone(&STOP)).expect("both can be caught");
        }
    });
    &STOP
}

/// The time that one call has.
pub(crate) struct Deadline {
    start: Instant,
    limit: Duration,
}

impl Deadline {
    pub fn after(limit: Duration) -> Deadline {
        Deadline { start: Instant::now(), limit }
    }

    /// Fails with `Interrupted` if the call should be given up because of a signal.
    pub fn has_passed(&self) -> io::Result<bool> {
        let elapsed = self.start.elapsed();
        if elapsed > GRACE && STOP.load(Ordering::Relaxed) {
            return Err(io::ErrorKind::Interrupted.into());
        }
        Ok(elapsed > self.limit)
    }

    /// The next message, or `None` if it does not come in time.
    pub fn receive<T>(&self, messages: &mpsc::Receiver<T>) -> io::Result<Option<T>> {
        loop {
            match messages.recv_timeout(TICK) {
                Ok(message) => return Ok(Some(message)),
                Err(mpsc::RecvTimeoutError::Timeout) if self.has_passed()? => return Ok(None),
                Err(mpsc::RecvTimeoutError::Timeout) => {}
                Err(closed) => return Err(io::Error::other(closed)),
            }
        }
    }
}

/// A process group, which is killed when this is dropped or when we die.
pub(crate) struct Group {
    leader: Child,
}

impl Group {
    pub fn spawn(mut command: Command, limits: &Limits) -> io::Result<(Group, Child)> {
        let leader = Command::new("/bin/sh")
            .args(["-c", "trap '' HUP INT TERM; read -r line; kill -s KILL 0"])
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .process_group(0)
            .spawn()?;
        let group = Group { leader };
        let bytes = limits.memory_mib.saturating_mul(1 << 20);
        // SAFETY: the closure only makes system calls, which is allowed between fork and exec.
        unsafe {
            command.process_group(group.id()).pre_exec(move || {
                set_limits(bytes);
                Ok(())
            })
        };
        let child = command.spawn()?;
        Ok((group, child))
    }

    fn id(&self) -> libc::pid_t {
        self.leader.id().cast_signed()
    }
}

impl Drop for Group {
    fn drop(&mut self) {
        // SAFETY: the leader has not been waited for, so its id still names our group.
        unsafe { libc::killpg(self.id(), libc::SIGKILL) };
        _ = self.leader.wait();
    }
}

/// A call can fail only if the limit is already stricter, so failures are ignored.
fn set_limits(bytes: u64) {
    let set = |resource, value: u64| {
        let limit = libc::rlimit { rlim_cur: value as _, rlim_max: value as _ };
        // SAFETY: `limit` is valid for the call.
        unsafe { libc::setrlimit(resource, &limit) };
    };
    set(libc::RLIMIT_CORE, 0);
    if bytes != 0 {
        set(libc::RLIMIT_DATA, bytes);
        // Output goes to a file, and is read into memory afterwards.
        set(libc::RLIMIT_FSIZE, bytes);
    }
}

/// Runs a command to its end, or gives `None` if it runs out of time. Either way nothing that it
/// started is left running. Fails with `Interrupted` if a signal cuts the wait short.
pub fn run_limited(
    mut command: Command,
    stdin: &[u8],
    limits: &Limits,
) -> io::Result<Option<Output>> {
    let (mut input, stdout, stderr) =
        (tempfile::tempfile()?, tempfile::tempfile()?, tempfile::tempfile()?);
    input.write_all(stdin)?;
    input.rewind()?;
    command.stdin(input).stdout(stdout.try_clone()?).stderr(stderr.try_clone()?);
    let (group, mut child) = Group::spawn(command, limits)?;
    let (sender, ended) = mpsc::channel();
    thread::Builder::new().spawn(move || sender.send(child.wait()))?;
    let Some(status) = Deadline::after(limits.time).receive(&ended)? else { return Ok(None) };
    drop(group);
    Ok(Some(Output { status: status?, stdout: contents(&stdout)?, stderr: contents(&stderr)? }))
}

pub(crate) fn contents(mut file: &File) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    file.rewind()?;
    file.read_to_end(&mut bytes)?;
    Ok(bytes)
}
