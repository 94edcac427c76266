//! Child processes that have limits and never outlive us.
//!
//! Each child runs in a process group of its own, which keeps the terminal's Ctrl-C from looking
//! like a crash. The group is led by a shell that waits for our end of a pipe to close and then
//! kills the group, so even SIGKILL leaves neither the child nor the child's children behind.

#![allow(unsafe_code)]

use std::fs::File;
use std::io;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Output, Stdio};
use std::sync::mpsc;
use std::thread;
use std::time::{Duration, Instant};

use crate::scratch;
use crate::timer::{Subject, Timer};

/// For questions such as `--version`, whose answer says nothing about the optimizer's health.
pub(crate) const QUERY_TIME: Duration = Duration::from_secs(20);

const LONGEST_OUTPUT_MIB: u64 = 256;

/// A process group, which is killed when this is dropped or when we die.
pub(crate) struct Group {
    leader: Child,
}

impl Group {
    /// `memory_mib` limits the heap, unless it is zero.
    pub fn spawn(mut command: Command, memory_mib: u64) -> io::Result<(Group, Child)> {
        let leader = Command::new("/bin/sh")
            .args(["-c", "trap '' HUP INT TERM; read -r line; kill -s KILL 0"])
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .process_group(0)
            .spawn()?;
        let group = Group { leader };
        let bytes = memory_mib.saturating_mul(1 << 20);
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
    }
}

/// Runs a command to its end, or gives `None` if that takes longer than `time` by the clock. Either
/// way nothing that it started is left running. Fails with `Interrupted` after a signal.
pub fn run_limited(command: Command, stdin: &[u8], time: Duration) -> io::Result<Option<Output>> {
    run(command, stdin, 0, |_| Timer::new(time, None))
}

/// The same for an optimizer, whose time is counted as [`timer`](crate::timer) describes.
pub(crate) fn run_optimizer(
    command: Command,
    stdin: &[u8],
    time: Duration,
    memory_mib: u64,
    deadline: Option<Instant>,
) -> io::Result<Option<Output>> {
    run(command, stdin, memory_mib, |id| Timer::new(time, deadline).charging(Subject::Process(id)))
}

fn run(
    mut command: Command,
    stdin: &[u8],
    memory_mib: u64,
    timer_for: impl FnOnce(u32) -> Timer,
) -> io::Result<Option<Output>> {
    let (input, stdout, stderr) = (scratch::holding(stdin)?, scratch::empty()?, scratch::empty()?);
    command.stdin(input).stdout(stdout.try_clone()?).stderr(stderr.try_clone()?);
    let (group, mut child) = Group::spawn(command, memory_mib)?;
    let timer = timer_for(child.id());
    let (sender, ended) = mpsc::channel();
    thread::Builder::new().spawn(move || sender.send(child.wait()))?;
    let bound_output = || scratch::hollow_if_long(&stderr).and_then(|()| require_short(&stdout));
    let Some(status) = timer.receive(&ended, bound_output)? else { return Ok(None) };
    drop(group);
    require_short(&stdout)?;
    scratch::require_room()?;
    let (stdout, stderr) = (scratch::contents(&stdout)?, scratch::excerpt(&stderr)?);
    Ok(Some(Output { status: status?, stdout, stderr }))
}

fn require_short(stdout: &File) -> io::Result<()> {
    if stdout.metadata()?.len() > LONGEST_OUTPUT_MIB << 20 {
        let message = format!("it prints more than {LONGEST_OUTPUT_MIB} MiB on stdout");
        return Err(io::Error::new(io::ErrorKind::FileTooLarge, message));
    }
    Ok(())
}
