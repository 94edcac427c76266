//! What a client and its worker say to each other. Both are the same executable.
//!
//! A message is a tag byte, a length and that many bytes. A request is two messages, an argument
//! and a module, and its reply is one.

use std::io::{self, Read, Write};

/// The argument is a pipeline.
pub const OPTIMIZE: u8 = b'o';
/// The argument of these two is a `codegen` step, and the reply is a file.
pub const EMIT_OBJECT: u8 = b'O';
pub const EMIT_ASSEMBLY: u8 = b'S';
/// Only reads and verifies the module.
pub const VERIFY: u8 = b'v';
/// The argument is a triple, and the reply is empty if there is no back end for it.
pub const DATA_LAYOUT: u8 = b'l';
/// These two print to the log: the passes of the pipeline in the argument, and all that there are.
pub const PRINT_PIPELINE: u8 = b'x';
pub const PRINT_PASSES: u8 = b'a';
/// The argument is two lists: the blocks to probe, and the functions whose calls are to be probed.
pub const SET_PROBES: u8 = b's';
/// During the next request the worker logs its stack at an interval, and after a few times it dies.
/// The argument is one list, with that interval of CPU time in microseconds.
pub const SAMPLE_NEXT: u8 = b'm';
/// The reply is a list for each probe that fired in the last run.
pub const HITS: u8 = b'h';
/// The argument is two messages, a pipeline and a list for each patch. The reply is one message
/// for each patch.
pub const TRY_PATCHES: u8 = b't';
/// The argument is one list, of the blocks to watch.
pub const WATCH: u8 = b'w';
/// The reply is two lists of blocks: the new ones, and the watched ones that the last run hit.
pub const BLOCKS: u8 = b'n';

/// Also what a worker says first, once it has loaded the library.
pub const DONE: u8 = b'd';
pub const BAD_INPUT: u8 = b'i';
pub const BAD_PIPELINE: u8 = b'p';
/// The verifier's message, a NUL, and the module.
pub const BAD_OUTPUT: u8 = b'b';

/// A patched run died, or gave output that is not valid.
pub const NO_OUTPUT: u8 = b'0';
/// The worker cannot do this on this machine or with this library, and says why.
pub const UNABLE: u8 = b'u';

/// Lists of numbers, each after its length.
pub fn pack(lists: &[impl AsRef<[u32]>]) -> Vec<u8> {
    let mut bytes = Vec::new();
    for list in lists.iter().map(AsRef::as_ref) {
        bytes.extend((list.len() as u32).to_le_bytes());
        bytes.extend(list.iter().flat_map(|word| word.to_le_bytes()));
    }
    bytes
}

pub fn unpack(bytes: &[u8]) -> Vec<Vec<u32>> {
    let mut words = bytes.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word));
    let mut lists = Vec::new();
    while let Some(length) = words.next() {
        lists.push(words.by_ref().take(length as usize).collect());
    }
    lists
}

pub fn write(stream: &mut impl Write, messages: &[(u8, &[u8])]) -> io::Result<()> {
    // One write wakes the other side once.
    let mut bytes = Vec::with_capacity(messages.iter().map(|message| 9 + message.1.len()).sum());
    for &(tag, payload) in messages {
        bytes.push(tag);
        bytes.extend((payload.len() as u64).to_le_bytes());
        bytes.extend(payload);
    }
    stream.write_all(&bytes)
}

pub fn read(stream: &mut impl Read) -> io::Result<(u8, Vec<u8>)> {
    let mut header = [0; 9];
    stream.read_exact(&mut header)?;
    let [tag, length @ ..] = header;
    let mut payload = vec![0; u64::from_le_bytes(length) as usize];
    stream.read_exact(&mut payload)?;
    Ok((tag, payload))
}
