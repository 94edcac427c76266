//! One process that runs the runtime, and why it stops.

use std::io::{self, Read, Write};
use std::os::fd::AsRawFd;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use crate::confine::{Confined, anonymous_file};
use crate::memory::Memory;
use crate::runtime::{CALLED, RETURNED, Runtime, SIGNALLED};
use crate::{Architecture, Executor};

/// How often a wait looks at the clocks.
const TICK: Duration = Duration::from_millis(10);
/// How long a process may go without getting its time on a processor.
const STARVATION: Duration = Duration::from_secs(20);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Event {
    Returned,
    Called,
    Signalled,
    /// After these two, the process is of no more use.
    TimedOut,
    Lost,
}

pub struct Process(Confined);

impl Process {
    pub fn start(
        architecture: Architecture,
        executor: &Executor,
        vscale: u32,
        runtime: &Runtime,
        memory: &Memory,
    ) -> io::Result<Process> {
        let mut executable = anonymous_file()?;
        executable.write_all(&runtime.executable(memory))?;
        let files = [executable.as_raw_fd(), memory.file.as_raw_fd()];
        let path = format!("/proc/self/fd/{}", files[0]);
        let Executor::Emulator(emulator) = executor else {
            return Process::spawn(Command::new(path), files, false);
        };
        let mut started = Err(io::ErrorKind::Unsupported.into());
        for cpu in architecture.emulated_cpus(vscale) {
            let mut command = Command::new(emulator);
            command.args(["-cpu", &cpu, &path]);
            started = started.or_else(|_| Process::spawn(command, files, true));
        }
        started
    }

    fn spawn(mut command: Command, files: [i32; 2], is_emulator: bool) -> io::Result<Process> {
        command.stdout(Stdio::null()).stderr(Stdio::piped());
        let mut process = Process(Confined::start(command, files, is_emulator)?);
        process.0.pipe.set_read_timeout(Some(TICK))?;
        if process.wait(STARVATION) == Event::Returned {
            return Ok(process);
        }
        let log = process.0.child.stderr.take();
        drop(process);
        let log = log.map_or(Ok(String::new()), io::read_to_string)?;
        Err(io::Error::other(log.lines().next().unwrap_or("it ended at once")))
    }

    /// Lets the code run until it stops, or has used `limit` of CPU time.
    pub fn go(&mut self, command: u8, limit: Duration) -> Event {
        match self.0.pipe.write_all(&[command]) {
            Ok(()) => self.wait(limit),
            Err(_) => Event::Lost,
        }
    }

    fn wait(&mut self, limit: Duration) -> Event {
        // Nearly every run ends before the first tick, and so never reads a clock.
        let mut first_tick = None;
        loop {
            let mut message = [0];
            match self.0.pipe.read(&mut message).map_err(|error| error.kind()) {
                Ok(1) if message == [RETURNED] => return Event::Returned,
                Ok(1) if message == [CALLED] => return Event::Called,
                Ok(1) if message == [SIGNALLED] => return Event::Signalled,
                Err(io::ErrorKind::WouldBlock | io::ErrorKind::Interrupted) => {}
                _ => return Event::Lost,
            }
            let Ok(used) = self.0.cpu_time() else { return Event::Lost };
            let (began, used_before) = *first_tick.get_or_insert((Instant::now(), used));
            if used.saturating_sub(used_before) > limit {
                return Event::TimedOut;
            }
            if began.elapsed() > STARVATION + 10 * limit {
                return Event::Lost;
            }
        }
    }
}
