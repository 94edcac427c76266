//! The memory that a client shares with its workers: how many blocks were reached, each block's
//! address, and a byte for each that says whether it was reached.

#![allow(unsafe_code)]

use std::fs::File;
use std::io;
use std::os::fd::AsRawFd;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering};
use std::{process, slice};

use memmap2::MmapRaw;

use crate::scratch;

const WORD: usize = size_of::<u32>();

pub(crate) struct Map {
    file: File,
    memory: MmapRaw,
}

impl Map {
    pub fn create(blocks: &[u32]) -> io::Result<Map> {
        let mut bytes: Vec<_> =
            [0].iter().chain(blocks).flat_map(|word| word.to_ne_bytes()).collect();
        // These are written, since a hole that a full disk cannot fill would be a bus error.
        bytes.resize(bytes.len() + blocks.len(), 0);
        Map::of(scratch::holding(&bytes)?)
    }

    /// The path under which a worker can open it.
    pub fn path(&self) -> PathBuf {
        format!("/proc/{}/fd/{}", process::id(), self.file.as_raw_fd()).into()
    }

    pub fn open(path: &Path) -> io::Result<Map> {
        Map::of(File::options().read(true).write(true).open(path)?)
    }

    fn of(file: File) -> io::Result<Map> {
        Ok(Map { memory: MmapRaw::map_raw(&file)?, file })
    }

    pub fn blocks(&self) -> &[u32] {
        let count = (self.memory.len() - WORD) / (WORD + 1);
        // SAFETY: the mapping is aligned and this long, and nothing writes to this part of it.
        unsafe { slice::from_raw_parts(self.memory.as_ptr().add(WORD).cast(), count) }
    }

    pub fn count(&self) -> usize {
        self.counter().load(Ordering::Relaxed) as usize
    }

    pub fn is_reached(&self, block: usize) -> bool {
        self.flags()[block].load(Ordering::Relaxed)
    }

    /// Says whether this is the first time.
    pub fn reach(&self, block: usize) -> bool {
        let is_first = !self.flags()[block].swap(true, Ordering::Relaxed);
        self.counter().fetch_add(is_first.into(), Ordering::Relaxed);
        is_first
    }

    fn counter(&self) -> &AtomicU32 {
        // SAFETY: the mapping starts with this word, and all processes use it atomically.
        unsafe { AtomicU32::from_ptr(self.memory.as_mut_ptr().cast()) }
    }

    fn flags(&self) -> &[AtomicBool] {
        let count = self.blocks().len();
        // SAFETY: the mapping ends with these bytes, which all processes use as atomic booleans.
        unsafe { slice::from_raw_parts(self.memory.as_ptr().add(WORD * (1 + count)).cast(), count) }
    }
}
