//! The address space of the code under test. It is one file that both processes map, so nothing is
//! copied through the pipe. All that lies between its zones is unmapped, and so serves as a guard.

#![allow(unsafe_code)]

use std::fs::File;
use std::io;
use std::ops::Range;

use memmap2::MmapMut;
use misfold_oracle::native::{INPUT_OBJECTS, INPUT_ORIGIN, INPUT_STRIDE};

use crate::confine::anonymous_file;

// Code and data lie low and close together, within reach of every code model and of a branch.
/// The runtime's executable, which is not shared.
pub const RUNTIME: u64 = 0x1000_0000;
/// Code and constants, which cannot be written.
pub const CODE: Range<u64> = 0x1010_0000..0x1210_0000;
pub const DATA: Range<u64> = 0x1400_0000..0x1600_0000;
/// The words that the runtime and we exchange.
pub const CONTROL: Range<u64> = 0x1800_0000..0x1801_0000;
/// The arguments and the result of a call, on their way into registers or out of them.
pub const VALUES: Range<u64> = 0x1880_0000..0x1884_0000;
pub const SIGNAL_STACK: Range<u64> = 0x1900_0000..0x1904_0000;
pub const HEAP: Range<u64> = 0x1e_0000_0000..0x1e_0100_0000;
/// Like the heap and the inputs it lies high, so that a pointer which loses its upper half traps.
pub const STACK: Range<u64> = 0x1f_0000_0000..0x1f_0080_0000;

pub struct Zone {
    pub addresses: Range<u64>,
    /// Where it starts in the file.
    pub offset: u64,
}

pub struct Memory {
    pub file: File,
    /// In the order of their addresses.
    pub zones: Vec<Zone>,
    bytes: MmapMut,
}

impl Memory {
    pub fn new() -> io::Result<Memory> {
        let inputs = (0..INPUT_OBJECTS).map(|index| {
            let start = INPUT_ORIGIN + index * INPUT_STRIDE;
            start..start + INPUT_STRIDE / 2
        });
        let (mut zones, mut size) = (Vec::new(), 0);
        for addresses in
            [CODE, DATA, CONTROL, VALUES, SIGNAL_STACK, HEAP, STACK].into_iter().chain(inputs)
        {
            let offset = size;
            size += addresses.end - addresses.start;
            zones.push(Zone { addresses, offset });
        }
        let file = anonymous_file()?;
        file.set_len(size)?;
        // SAFETY: the other process cannot resize the file, and waits on its pipe while we look.
        let bytes = unsafe { MmapMut::map_mut(&file) }?;
        Ok(Memory { file, zones, bytes })
    }

    pub fn zone_of(&self, address: u64) -> Option<&Zone> {
        let index = self.zones.partition_point(|zone| zone.addresses.end <= address);
        self.zones.get(index).filter(|zone| zone.addresses.contains(&address))
    }

    fn locate(&self, address: u64, size: u64) -> Option<Range<usize>> {
        if size == 0 {
            return Some(0..0);
        }
        let zone = self.zone_of(address).filter(|zone| size <= zone.addresses.end - address)?;
        let start = zone.offset + (address - zone.addresses.start);
        Some(start as usize..(start + size) as usize)
    }

    /// `None` where the code under test would trap.
    pub fn get(&self, address: u64, size: u64) -> Option<&[u8]> {
        Some(&self.bytes[self.locate(address, size)?])
    }

    /// `None` where the code under test would trap.
    pub fn get_mut(&mut self, address: u64, size: u64) -> Option<&mut [u8]> {
        let range = self.locate(address, size).filter(|_| size == 0 || !CODE.contains(&address))?;
        Some(&mut self.bytes[range])
    }

    /// `None` where the code under test would trap.
    pub fn copy(&mut self, to: u64, from: u64, size: u64) -> Option<()> {
        let bytes = self.get(from, size)?.to_vec();
        self.get_mut(to, size)?.copy_from_slice(&bytes);
        Some(())
    }

    /// Writes to an address that we chose, which may be in the code.
    pub fn put(&mut self, address: u64, bytes: &[u8]) {
        let range = self.locate(address, bytes.len() as u64).expect("the address is in a zone");
        self.bytes[range].copy_from_slice(bytes);
    }

    pub fn put_word(&mut self, address: u64, word: u64) {
        self.put(address, &word.to_le_bytes());
    }

    pub fn word(&self, address: u64) -> Option<u64> {
        Some(u64::from_le_bytes(self.get(address, 8)?.try_into().ok()?))
    }
}

/// Arbitrary bits that depend on `key` alone, so that a run can be repeated.
pub fn noise(key: u64) -> u64 {
    let product = u128::from(key ^ 0xa076_1d64_78bd_642f) * 0xe703_7ed1_a0b4_28db;
    product as u64 ^ (product >> 64) as u64
}

/// The noise that belongs at these addresses.
pub fn noise_at(addresses: Range<u64>) -> Vec<u8> {
    addresses.map(|address| (noise(address / 8) >> (address % 8 * 8)) as u8).collect()
}
