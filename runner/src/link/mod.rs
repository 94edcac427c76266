//! Places the sections of an ELF object, and resolves its relocations.

mod relocate;

use std::ops::Range;

use misfold_ir::Name;
use object::elf::{self, FileHeader64};
use object::read::elf::{ElfFile64, ElfSection64, ElfSymbol64, SectionHeader};
use object::{
    LittleEndian, Object as _, ObjectSection, ObjectSymbol, RelocationFlags, RelocationTarget,
    SectionIndex, SymbolKind,
};
use rustc_hash::FxHashMap;

use self::relocate::Relocation;
use crate::Architecture;

const DAMAGED: &str = "an object file that cannot be read";

/// Bytes that are laid out one piece after another within some addresses.
pub struct Segment {
    room: Range<u64>,
    pub bytes: Vec<u8>,
}

impl Segment {
    pub fn new(room: Range<u64>) -> Segment {
        Segment { room, bytes: Vec::new() }
    }

    pub fn start(&self) -> u64 {
        self.room.start
    }

    pub fn end(&self) -> u64 {
        self.room.start + self.bytes.len() as u64
    }

    /// Adds zeros, and gives their address.
    pub fn reserve(&mut self, size: u64, align: u64) -> Result<u64, Name> {
        let start = self.end().checked_next_multiple_of(align.max(1)).unwrap_or(u64::MAX);
        if start.saturating_add(size) > self.room.end {
            return Err("over 16 MiB of machine code or over 32 MiB of data".into());
        }
        self.bytes.resize((start + size - self.room.start) as usize, 0);
        Ok(start)
    }

    pub fn add(&mut self, bytes: &[u8], align: u64) -> Result<u64, Name> {
        let start = self.reserve(bytes.len() as u64, align)?;
        self.from(start).copy_from_slice(bytes);
        Ok(start)
    }

    fn from(&mut self, address: u64) -> &mut [u8] {
        self.bytes.get_mut((address - self.room.start) as usize..).unwrap_or_default()
    }
}

pub struct Object<'d> {
    file: ElfFile64<'d, LittleEndian>,
    pub architecture: Architecture,
}

#[derive(Default)]
pub struct Linked {
    /// Where each symbol that the object defines lies.
    pub symbols: FxHashMap<Vec<u8>, Range<u64>>,
    /// The relocations that could not be done: where each is, and what it needs.
    pub faults: Vec<(u64, Name)>,
}

impl<'d> Object<'d> {
    pub fn parse(bytes: &'d [u8]) -> Result<Object<'d>, Name> {
        let foreign = || Name::from("an object file that is not 64-bit little-endian ELF");
        let file = ElfFile64::<LittleEndian>::parse(bytes).map_err(|_| foreign())?;
        let header: &FileHeader64<_> = file.elf_header();
        let architecture = match header.e_machine.get(LittleEndian) {
            elf::EM_X86_64 => Architecture::X86_64,
            elf::EM_AARCH64 => Architecture::AArch64,
            elf::EM_RISCV => Architecture::RiscV64,
            _ => return Err(foreign()),
        };
        Ok(Object { file, architecture })
    }

    pub fn undefined(&self) -> impl Iterator<Item = &'d [u8]> {
        let symbols = self.file.symbols().filter(ObjectSymbol::is_undefined);
        symbols.filter_map(|symbol| symbol.name_bytes().ok()).filter(|name| !name.is_empty())
    }

    /// The section in which RISC-V lists its extensions, among other things.
    pub fn riscv_attributes(&self) -> &'d [u8] {
        let section = self.file.section_by_name(".riscv.attributes");
        section.and_then(|section| section.data().ok()).unwrap_or_default()
    }

    /// Adds what can be written to `data`, and the rest to `code`.
    pub fn link(
        &self,
        code: &mut Segment,
        data: &mut Segment,
        resolve: impl Fn(&[u8]) -> Option<u64>,
    ) -> Result<Linked, Name> {
        let mut sections = FxHashMap::default();
        for section in self.file.sections().filter(is_loaded) {
            let segment = if is_writable(&section) { &mut *data } else { &mut *code };
            let bytes = section.data().map_err(|_| DAMAGED)?;
            let address = match bytes {
                [] => segment.reserve(section.size(), section.align())?,
                _ => segment.add(bytes, section.align())?,
            };
            sections.insert(section.index(), address);
        }

        let (mut linked, mut addresses) = (Linked::default(), FxHashMap::default());
        for symbol in self.file.symbols() {
            let name = symbol.name_bytes().map_err(|_| DAMAGED)?;
            let address = if symbol.is_undefined() {
                resolve(name)
            } else {
                place(&symbol, &sections, data)?
            };
            let Some(address) = address else { continue };
            addresses.insert(symbol.index(), address);
            if !symbol.is_undefined() && !name.is_empty() {
                linked.symbols.insert(name.to_vec(), address..address + symbol.size());
            }
        }

        let mut got = FxHashMap::default();
        for section in self.file.sections().filter(is_loaded) {
            let mut relocations = Vec::new();
            for (offset, entry) in section.relocations() {
                let RelocationFlags::Elf { r_type: kind } = entry.flags() else { continue };
                let place = sections[&section.index()] + offset;
                let symbol = match entry.target() {
                    RelocationTarget::Symbol(index) => addresses.get(&index).copied(),
                    _ => Some(0),
                };
                let Some(mut symbol) = symbol else {
                    linked.faults.push((place, "thread-local storage".into()));
                    continue;
                };
                if relocate::goes_through_got(self.architecture, kind) {
                    symbol = match got.get(&symbol) {
                        Some(&slot) => slot,
                        None => *got.entry(symbol).or_insert(code.add(&symbol.to_le_bytes(), 8)?),
                    };
                }
                let value = symbol.wrapping_add_signed(entry.addend());
                relocations.push(Relocation { kind, place, value });
            }
            let segment = if is_writable(&section) { &mut *data } else { &mut *code };
            for relocation in &relocations {
                let bytes = segment.from(relocation.place);
                if relocation.apply(self.architecture, bytes, &relocations).is_none() {
                    let what = format!("a relocation of type {}", relocation.kind);
                    linked.faults.push((relocation.place, what.into()));
                }
            }
        }
        Ok(linked)
    }
}

/// The address of a symbol that the object defines, unless its section is not loaded.
fn place(
    symbol: &ElfSymbol64<LittleEndian>,
    sections: &FxHashMap<SectionIndex, u64>,
    data: &mut Segment,
) -> Result<Option<u64>, Name> {
    if symbol.is_common() {
        // Its value is its alignment.
        return data.reserve(symbol.size(), symbol.address()).map(Some);
    }
    let section = symbol.section_index().filter(|_| symbol.kind() != SymbolKind::Tls);
    Ok(section.and_then(|index| sections.get(&index)).map(|start| start + symbol.address()))
}

fn has_flag(section: &ElfSection64<LittleEndian>, flag: u32) -> bool {
    section.elf_section_header().sh_flags(LittleEndian) & u64::from(flag) != 0
}

fn is_writable(section: &ElfSection64<LittleEndian>) -> bool {
    has_flag(section, elf::SHF_WRITE)
}

/// Nothing unwinds, so the tables for that are left out.
fn is_loaded(section: &ElfSection64<LittleEndian>) -> bool {
    let name = section.name().unwrap_or_default();
    has_flag(section, elf::SHF_ALLOC)
        && !has_flag(section, elf::SHF_TLS)
        && ![".eh_frame", ".gcc_except_table"].iter().any(|start| name.starts_with(start))
}
