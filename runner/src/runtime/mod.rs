//! The small program that the code under test runs in.
//!
//! It is written in assembly, once for each architecture, so that the code generator under test has
//! no part in it. The LLVM at hand only assembles it. It has these labels:
//!
//! - `start` makes the system calls that are listed at `SETUP`, and reports.
//! - `report` writes one byte that says what happened, and reads one that says how to go on.
//! - `begin` fills the registers with noise, calls `ADAPTER`, saves the callee-saved registers, and
//!   reports.
//! - `yield` reports a call, and returns with noise in the registers that a call may change.
//! - `on_signal` reports a trap, and never returns.
//! - `stub` is copied for each undefined function. It notes its own address in `CALLEE`, and jumps
//!   to the address in its last word.

use std::os::fd::AsRawFd;

use object::{LittleEndian, U16, U32, U64, bytes_of, elf};

use crate::Architecture;
use crate::link::{Object, Segment};
use crate::memory::{CODE, CONTROL, Memory, RUNTIME, SIGNAL_STACK, STACK};

/// The byte that goes through the pipe.
const MESSAGE: u64 = CONTROL.start;
pub const ADAPTER: u64 = CONTROL.start + 8;
/// The function that the adapter calls.
pub const FUNCTION: u64 = CONTROL.start + 16;
pub const CALLEE: u64 = CONTROL.start + 24;
pub const SIGNAL_INFO: u64 = CONTROL.start + 32;
pub const SIGNAL_CONTEXT: u64 = CONTROL.start + 40;
/// The callee-saved registers after a run.
pub const SAVED: u64 = CONTROL.start + 64;
/// What the registers are filled with, the callee-saved ones first.
pub const NOISE: u64 = CONTROL.start + 256;
pub const NOISE_BYTES: u64 = 1024;
/// Where x86's stack protector finds its word.
const THREAD_POINTER: u64 = CONTROL.start + 0x8000;
pub const STACK_TOP: u64 = STACK.end - 256;

/// What the runtime reports.
pub const RETURNED: u8 = 1;
pub const CALLED: u8 = 2;
pub const SIGNALLED: u8 = 3;
/// What it is told.
pub const BEGIN: u8 = 4;
pub const RESUME: u8 = 5;

/// The executable holds its headers, the code, two structures for the kernel, and the system calls.
const TEXT: u64 = RUNTIME + 0x100;
const SIGNAL_ACTION: u64 = SETUP - 64;
const ALTERNATE_STACK: u64 = SETUP - 32;
const SETUP: u64 = RUNTIME + 0x1_0000;

/// SIGILL, SIGTRAP, SIGBUS, SIGFPE and SIGSEGV.
const TRAPS: [u64; 5] = [4, 5, 7, 8, 11];

pub struct Runtime {
    architecture: Architecture,
    text: Vec<u8>,
    start: u64,
    on_signal: u64,
    pub yield_address: u64,
    stub: Vec<u8>,
}

impl Runtime {
    /// A module of nothing but the assembly.
    pub fn source(architecture: Architecture) -> String {
        let constants = [
            ("CONTROL", CONTROL.start),
            ("MESSAGE", MESSAGE),
            ("ADAPTER", ADAPTER),
            ("CALLEE", CALLEE),
            ("SIGNAL_INFO", SIGNAL_INFO),
            ("SIGNAL_CONTEXT", SIGNAL_CONTEXT),
            ("SAVED", SAVED),
            ("NOISE", NOISE),
            ("STACK_TOP", STACK_TOP),
            ("SETUP", SETUP),
            ("RETURNED", RETURNED.into()),
            ("CALLED", CALLED.into()),
            ("SIGNALLED", SIGNALLED.into()),
            ("BEGIN", BEGIN.into()),
        ];
        let assembly = match architecture {
            Architecture::X86_64 => include_str!("x86_64.s"),
            Architecture::AArch64 => include_str!("aarch64.s"),
            Architecture::RiscV64 => include_str!("riscv64.s"),
        };
        let definitions = constants.map(|(name, value)| format!(".set {name}, {value}\n")).concat();
        let text = format!("{definitions}.text\n{assembly}").replace('\\', "\\5C");
        let lines: String = text.lines().map(|line| format!("module asm \"{line}\"\n")).collect();
        format!("target triple = \"{}\"\n{lines}", architecture.triple())
    }

    /// The features that the assembler needs for it.
    pub fn features(architecture: Architecture) -> &'static [&'static str] {
        if architecture == Architecture::RiscV64 { &["+f", "+d", "+v"] } else { &[] }
    }

    pub fn link(architecture: Architecture, object: &[u8]) -> Option<Runtime> {
        let (mut code, mut data) = (Segment::new(TEXT..SIGNAL_ACTION), Segment::new(0..0));
        let linked = Object::parse(object).ok()?.link(&mut code, &mut data, |_| None).ok()?;
        let address = |name: &str| Some(linked.symbols.get(name.as_bytes())?.start);
        let stub = (address("stub")? - TEXT) as usize..(address("stub_end")? - TEXT) as usize;
        linked.faults.is_empty().then_some(Runtime {
            architecture,
            start: address("start")?,
            on_signal: address("on_signal")?,
            yield_address: address("yield")?,
            stub: code.bytes[stub].to_vec(),
            text: code.bytes,
        })
    }

    /// Code that may lie anywhere, and jumps to `target`.
    pub fn stub(&self, target: u64) -> Vec<u8> {
        [&self.stub[..self.stub.len() - 8], &target.to_le_bytes()].concat()
    }

    /// A static executable that maps `memory`, whose file it must inherit.
    pub fn executable(&self, memory: &Memory) -> Vec<u8> {
        // SA_NODEFER, SA_ONSTACK, SA_RESTORER and SA_SIGINFO.
        let action = [self.on_signal, 0x4c00_0004, 0, 0];
        let stack = [SIGNAL_STACK.start, 0, SIGNAL_STACK.end - SIGNAL_STACK.start, 0];
        let words = [&action[..], &stack, self.setup(memory).as_flattened(), &[u64::MAX]].concat();

        let mut file = self.headers(SIGNAL_ACTION - RUNTIME + 8 * words.len() as u64);
        file.resize((TEXT - RUNTIME) as usize, 0);
        file.extend(&self.text);
        file.resize((SIGNAL_ACTION - RUNTIME) as usize, 0);
        file.extend(words.iter().flat_map(|word| word.to_le_bytes()));
        file
    }

    /// Linux's system calls, each as its number and six arguments.
    fn setup(&self, memory: &Memory) -> Vec<[u64; 7]> {
        const READ_WRITE: u64 = 3;
        const READ_EXECUTE: u64 = 5;
        const SHARED_FIXED: u64 = 0x11;
        const ARCH_PRCTL: u64 = 158;
        const ARCH_SET_FS: u64 = 0x1002;
        let is_x86 = self.architecture == Architecture::X86_64;
        let [mmap, close, sigaltstack, sigaction] =
            if is_x86 { [9, 3, 131, 13] } else { [222, 57, 132, 134] };

        let file = memory.file.as_raw_fd() as u64;
        let mut calls = Vec::new();
        for zone in &memory.zones {
            let (start, size) = (zone.addresses.start, zone.addresses.end - zone.addresses.start);
            let rights = if zone.addresses == CODE { READ_EXECUTE } else { READ_WRITE };
            calls.push([mmap, start, size, rights, SHARED_FIXED, file, zone.offset]);
        }
        calls.push([close, file, 0, 0, 0, 0, 0]);
        calls.push([sigaltstack, ALTERNATE_STACK, 0, 0, 0, 0, 0]);
        calls.extend(TRAPS.map(|signal| [sigaction, signal, SIGNAL_ACTION, 0, 8, 0, 0]));
        if is_x86 {
            calls.push([ARCH_PRCTL, ARCH_SET_FS, THREAD_POINTER, 0, 0, 0, 0]);
        }
        calls
    }

    fn headers(&self, size: u64) -> Vec<u8> {
        type FileHeader = elf::FileHeader64<LittleEndian>;
        type ProgramHeader = elf::ProgramHeader64<LittleEndian>;
        let half = |value| U16::new(LittleEndian, value);
        let word = |value| U32::new(LittleEndian, value);
        let long = |value| U64::new(LittleEndian, value);
        let machine = match self.architecture {
            Architecture::X86_64 => elf::EM_X86_64,
            Architecture::AArch64 => elf::EM_AARCH64,
            Architecture::RiscV64 => elf::EM_RISCV,
        };
        let file = FileHeader {
            e_ident: elf::Ident {
                magic: elf::ELFMAG,
                class: elf::ELFCLASS64,
                data: elf::ELFDATA2LSB,
                version: elf::EV_CURRENT,
                os_abi: elf::ELFOSABI_NONE,
                abi_version: 0,
                padding: [0; 7],
            },
            e_type: half(elf::ET_EXEC),
            e_machine: half(machine),
            e_version: word(elf::EV_CURRENT.into()),
            e_entry: long(self.start),
            e_phoff: long(size_of::<FileHeader>() as u64),
            e_shoff: long(0),
            e_flags: word(0),
            e_ehsize: half(size_of::<FileHeader>() as u16),
            e_phentsize: half(size_of::<ProgramHeader>() as u16),
            e_phnum: half(2),
            e_shentsize: half(0),
            e_shnum: half(0),
            e_shstrndx: half(0),
        };
        let segment = |kind, flags, address, size| ProgramHeader {
            p_type: word(kind),
            p_flags: word(flags),
            p_offset: long(0),
            p_vaddr: long(address),
            p_paddr: long(address),
            p_filesz: long(size),
            p_memsz: long(size),
            p_align: long(0x1_0000),
        };
        let all = segment(elf::PT_LOAD, elf::PF_R | elf::PF_X, RUNTIME, size);
        // Without this, an older kernel lets all that can be read be executed.
        let stack = segment(elf::PT_GNU_STACK, elf::PF_R | elf::PF_W, 0, 0);
        [bytes_of(&file), bytes_of(&all), bytes_of(&stack)].concat()
    }
}
