//! The nameless temporary files that hold what a child process reads and writes.

use std::env;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::ops::Range;

/// A log that grows past this loses its middle, as its end tells how a process died.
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

/// Frees the room that the middle of a long log takes. Cutting the file short instead could lose
/// last words that are being written.
pub(crate) fn hollow_if_long(log: &File) -> io::Result<()> {
    let length = log.metadata()?.len();
    if length > LONGEST_LOG && !punch_hole(log, EXCERPT..length - EXCERPT) {
        return clear(log);
    }
    Ok(())
}

#[cfg(target_os = "linux")]
#[allow(unsafe_code)]
fn punch_hole(file: &File, bytes: Range<u64>) -> bool {
    use std::os::fd::AsRawFd;
    let mode = libc::FALLOC_FL_PUNCH_HOLE | libc::FALLOC_FL_KEEP_SIZE;
    let (start, length) = (bytes.start as libc::off_t, (bytes.end - bytes.start) as libc::off_t);
    // SAFETY: the descriptor is open, and the call touches no memory.
    unsafe { libc::fallocate(file.as_raw_fd(), mode, start, length) == 0 }
}

#[cfg(not(target_os = "linux"))]
fn punch_hole(_: &File, _: Range<u64>) -> bool {
    false
}
