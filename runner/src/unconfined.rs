//! Stands for `confine` where there is no seccomp, and so nothing may be executed.

use std::fs::File;
use std::io;
use std::os::fd::RawFd;
use std::os::unix::net::UnixStream;
use std::process::{Child, Command};
use std::time::Duration;

pub struct Confined {
    pub child: Child,
    pub pipe: UnixStream,
}

impl Confined {
    pub fn start(_: Command, _: [RawFd; 2], _: bool) -> io::Result<Self> {
        Err(io::ErrorKind::Unsupported.into())
    }

    pub fn cpu_time(&self) -> io::Result<Duration> {
        Err(io::ErrorKind::Unsupported.into())
    }
}

pub fn anonymous_file() -> io::Result<File> {
    Err(io::ErrorKind::Unsupported.into())
}
