//! Finds the basic blocks and the symbols of an x86-64 ELF library.
//!
//! Only the functions that `.eh_frame` describes are decoded, since there may be data between
//! them. A block starts at a function's entry, after a jump or a return, and at the target of a
//! jump, provided that an instruction was decoded there.

#![allow(unsafe_code)]

use std::fs::File;
use std::io;
use std::ops::Range;
use std::path::Path;

use gimli::{BaseAddresses, CieOrFde, EhFrame, LittleEndian, UnwindSection};
use iced_x86::{Decoder, DecoderOptions, FlowControl, Instruction, Mnemonic};
use memmap2::Mmap;
use object::{Object, ObjectSection, ObjectSymbol, SectionKind, SymbolKind};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

fn open(library: &Path) -> io::Result<Mmap> {
    // SAFETY: a library that is changed in place would break the workers that run it as well.
    unsafe { Mmap::map(&File::open(library)?) }
}

/// The address of each block, from the library's base, in order.
pub fn find(library: &Path) -> Result<Vec<u32>> {
    let bytes = open(library)?;
    let elf = object::File::parse(&*bytes)?;
    let code: Vec<_> =
        elf.sections().filter(|section| section.kind() == SectionKind::Text).collect();
    let mut blocks = Vec::new();
    let mut sweep = Sweep::default();
    for function in functions(&elf)? {
        let size = function.end - function.start;
        let body = code.iter().find_map(|section| section.data_range(function.start, size).ok()?);
        u32::try_from(function.end)?;
        sweep.run(body.unwrap_or_default(), function.start, &mut blocks);
    }
    blocks.sort_unstable();
    blocks.dedup();
    if blocks.is_empty() { Err("the library has no unwind tables".into()) } else { Ok(blocks) }
}

fn functions(elf: &object::File) -> Result<Vec<Range<u64>>> {
    let section = elf.section_by_name(".eh_frame").ok_or("the library has no unwind tables")?;
    let frames = EhFrame::new(section.data()?, LittleEndian);
    let bases = BaseAddresses::default().set_eh_frame(section.address());
    let (mut entries, mut functions) = (frames.entries(&bases), Vec::new());
    while let Some(entry) = entries.next()? {
        if let CieOrFde::Fde(partial) = entry {
            let frame = partial.parse(EhFrame::cie_from_offset)?;
            functions.push(frame.initial_address()..frame.end_address());
        }
    }
    functions.sort_by_key(|function| function.start);
    Ok(functions)
}

/// What is known of each byte of one function.
#[derive(Default)]
struct Sweep(Vec<u8>);

impl Sweep {
    const STARTS_INSTRUCTION: u8 = 1;
    const STARTS_BLOCK: u8 = 2;

    fn run(&mut self, code: &[u8], start: u64, blocks: &mut Vec<u32>) {
        self.0.clear();
        self.0.resize(code.len(), 0);
        let mut decoder = Decoder::with_ip(64, code, 0, DecoderOptions::NONE);
        let (mut instruction, mut leads) = (Instruction::default(), true);
        while decoder.can_decode() {
            decoder.decode_out(&mut instruction);
            if instruction.is_invalid() {
                return;
            }
            // Padding may never run, and a breakpoint of the library's own has to stay one.
            match instruction.mnemonic() {
                Mnemonic::Int3 => continue,
                Mnemonic::Nop => self.mark(instruction.ip(), Self::STARTS_INSTRUCTION),
                _ => {
                    let block = if std::mem::take(&mut leads) { Self::STARTS_BLOCK } else { 0 };
                    self.mark(instruction.ip(), Self::STARTS_INSTRUCTION | block);
                }
            }
            match instruction.flow_control() {
                FlowControl::Next | FlowControl::Call | FlowControl::IndirectCall => {}
                FlowControl::ConditionalBranch | FlowControl::UnconditionalBranch => {
                    self.mark(instruction.near_branch_target(), Self::STARTS_BLOCK);
                    leads = true;
                }
                _ => leads = true,
            }
        }
        let both = Self::STARTS_INSTRUCTION | Self::STARTS_BLOCK;
        let marked = (start as u32..).zip(&self.0).filter(|&(_, &marks)| marks == both);
        blocks.extend(marked.map(|(address, _)| address));
    }

    /// A jump may lead out of the function.
    fn mark(&mut self, offset: u64, mark: u8) {
        if let Some(marks) = self.0.get_mut(offset as usize) {
            *marks |= mark;
        }
    }
}

/// Each function's symbol and addresses. A stripped library names only those that it exports.
pub fn symbols(library: &Path) -> Result<Vec<(String, Range<u64>)>> {
    let bytes = open(library)?;
    let elf = object::File::parse(&*bytes)?;
    let functions = elf.symbols().chain(elf.dynamic_symbols());
    let mut symbols: Vec<_> = functions
        .filter(|symbol| symbol.kind() == SymbolKind::Text && symbol.size() > 0)
        .filter_map(|s| Some((s.name().ok()?.to_owned(), s.address()..s.address() + s.size())))
        .collect();
    symbols.sort_by_key(|symbol| symbol.1.start);
    symbols.dedup_by_key(|symbol| symbol.1.start);
    Ok(symbols)
}
