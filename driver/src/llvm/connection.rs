//! One running worker: a request goes in, and an answer, a death or nothing comes back.

use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::process::{Child, Command, ExitStatus};
use std::time::{Duration, Instant};

use super::protocol;
use crate::process::Group;
use crate::scratch;
use crate::timer::{Subject, TICK, Timer};

/// Stands for `Interrupted`, after which `read_exact` would only try again.
const STOPPED: io::ErrorKind = io::ErrorKind::ConnectionAborted;

pub(crate) enum Reply {
    Answer(u8, Vec<u8>),
    /// With its log.
    Died(ExitStatus, String),
    TimedOut,
}

impl Reply {
    pub fn status(&self) -> Option<ExitStatus> {
        if let Reply::Died(status, _) = self { Some(*status) } else { None }
    }
}

pub(super) struct Connection {
    child: Child,
    socket: UnixStream,
    /// Its stdout and stderr, since the last request.
    log: File,
    deadline: Option<Instant>,
    _group: Group,
}

impl Connection {
    pub fn spawn(
        mut command: Command,
        memory_mib: u64,
        deadline: Option<Instant>,
    ) -> io::Result<Connection> {
        let (socket, theirs) = UnixStream::pair()?;
        socket.set_read_timeout(Some(TICK))?;
        socket.set_write_timeout(Some(TICK))?;
        let log = scratch::empty()?;
        command.stdin(OwnedFd::from(theirs)).stdout(log.try_clone()?).stderr(log.try_clone()?);
        let (group, child) = Group::spawn(command, memory_mib)?;
        Ok(Connection { child, socket, log, deadline, _group: group })
    }

    pub fn exchange(&mut self, request: &[(u8, &[u8])], limit: Duration) -> io::Result<Reply> {
        if !request.is_empty() && self.log.stream_position()? != 0 {
            scratch::clear(&self.log)?;
        }
        let timer = Timer::new(limit, self.deadline).charging(Subject::Process(self.child.id()));
        let mut socket = TimedSocket { connection: self, timer };
        match protocol::write(&mut socket, request).and_then(|()| protocol::read(&mut socket)) {
            Ok((tag, bytes)) => Ok(Reply::Answer(tag, bytes)),
            Err(error) => match error.kind() {
                io::ErrorKind::TimedOut => Ok(Reply::TimedOut),
                STOPPED => Err(io::ErrorKind::Interrupted.into()),
                _ => Ok(Reply::Died(self.child.wait()?, self.log()?)),
            },
        }
    }

    pub fn log(&self) -> io::Result<String> {
        Ok(String::from_utf8_lossy(&scratch::excerpt(&self.log)?).into())
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}

/// The socket, until a timer expires.
struct TimedSocket<'c> {
    connection: &'c Connection,
    timer: Timer,
}

impl TimedSocket<'_> {
    fn wait_for(
        &mut self,
        mut transfer: impl FnMut(&UnixStream) -> io::Result<usize>,
    ) -> io::Result<usize> {
        loop {
            match transfer(&self.connection.socket) {
                Err(error) if error.kind() == io::ErrorKind::WouldBlock => {}
                result => return result,
            }
            if self.timer.has_expired().map_err(|_| STOPPED)? {
                return Err(io::ErrorKind::TimedOut.into());
            }
            _ = scratch::hollow_if_long(&self.connection.log);
        }
    }
}

impl Read for TimedSocket<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.wait_for(|mut socket| socket.read(buffer))
    }
}

impl Write for TimedSocket<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.wait_for(|mut socket| socket.write(bytes))
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
