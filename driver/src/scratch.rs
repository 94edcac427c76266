//! The nameless temporary files that hold what a child process reads and writes.

use std::env;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};

/// A log that grows past this is started afresh, as only its end tells how a process died.
const LONGEST_LOG: u64 = 16 << 20;
/// How much is read from each end of a log.
const EXCERPT: u64 = 64 << 10;

pub(crate) fn holding(bytes: &[u8]) -> io::Result<File> {
    let create = || {
        let mut file = tempfile::tempfile()?;
        file.write_all(bytes)?;
        file.rewind().map(|()| file)
    };
    create().map_err(|error| {
        let folder = env::temp_dir();
        io::Error::other(format!("cannot write to {} (TMPDIR): {error}", folder.display()))
    })
}

pub(crate) fn empty() -> io::Result<File> {
    holding(&[])
}

/// Fails if the folder is full, so that what a child wrote there may be cut short.
pub(crate) fn require_room() -> io::Result<()> {
    holding(&[0; 8192]).map(drop)
}

pub(crate) fn contents(mut file: &File) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    file.rewind()?;
    file.read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// The start and the end of a log.
pub(crate) fn excerpt(mut log: &File) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    log.rewind()?;
    log.take(EXCERPT).read_to_end(&mut bytes)?;
    let tail = log.metadata()?.len().saturating_sub(EXCERPT);
    log.seek(SeekFrom::Start(tail.max(bytes.len() as u64)))?;
    log.take(EXCERPT).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// The writer shares the file's position, so it goes on from the start.
pub(crate) fn clear(mut log: &File) -> io::Result<()> {
    log.set_len(0)?;
    log.rewind()
}

pub(crate) fn clear_if_long(log: &File) -> io::Result<()> {
    if log.metadata()?.len() > LONGEST_LOG { clear(log) } else { Ok(()) }
}
