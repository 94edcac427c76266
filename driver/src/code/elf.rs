//! One shared library's file: its functions, its symbols and its imports.

#![allow(unsafe_code)]

use std::collections::HashMap;
use std::fs::File;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use gimli::{BaseAddresses, CieOrFde, Dwarf, EhFrame, EndianSlice, LittleEndian, UnwindSection};
use memmap2::Mmap;
use object::{
    Object, ObjectSection, ObjectSymbol, ObjectSymbolTable, RelocationTarget, SectionKind,
    SymbolKind,
};

use super::{Address, Function, Result, blocks};

pub(super) type DebugInfo<'f> = addr2line::Context<EndianSlice<'f, LittleEndian>>;

pub(super) struct Elf {
    path: PathBuf,
    pub is_stripped: bool,
    bytes: Mmap,
    /// Each section of code: its address, and its place in the file.
    sections: Vec<(u64, Range<usize>)>,
    /// By the address of the slot that the loader fills.
    imports: OnceLock<HashMap<u64, Import>>,
}

struct Import {
    symbol: Range<usize>,
    /// A file calls its own exported functions through such a slot too.
    definition: Option<u32>,
}

/// The libraries whose versioned symbols the file uses.
pub(crate) fn libraries_needed_by(path: &Path) -> Result<Vec<String>> {
    let file = Elf::open(path)?;
    let imports = file.parsed()?.imports()?;
    Ok(imports.iter().map(|import| String::from_utf8_lossy(import.library()).into()).collect())
}

impl Elf {
    pub fn open(path: &Path) -> Result<Elf> {
        // SAFETY: a library that is changed in place would break the workers that run it as well.
        let bytes = unsafe { Mmap::map(&File::open(path)?) }?;
        let parsed = object::File::parse(&*bytes)?;
        let mut sections = Vec::new();
        for section in parsed.sections().filter(|section| section.kind() == SectionKind::Text) {
            let (start, length) = section.file_range().unwrap_or_default();
            sections.push((section.address(), start as usize..(start + length) as usize));
        }
        let is_stripped = parsed.symbol_table().is_none();
        let (path, imports) = (path.into(), OnceLock::new());
        Ok(Elf { path, is_stripped, bytes, sections, imports })
    }

    fn parsed(&self) -> Result<object::File<'_>> {
        Ok(object::File::parse(&*self.bytes)?)
    }

    /// Those that `.eh_frame` describes, since there may be data between them. `room` is the
    /// addresses that this file may have.
    pub fn functions(&self, room: Range<Address>) -> Result<Vec<Function>> {
        let parsed = self.parsed()?;
        let mut symbols = HashMap::new();
        for symbol in parsed.dynamic_symbols().chain(parsed.symbols()) {
            if symbol.kind() == SymbolKind::Text && symbol.size() > 0 {
                let entry = (self.place_of(symbol.name_bytes()?), symbol.is_global());
                symbols.entry(symbol.address()).or_insert(entry);
            }
        }
        let section = parsed.section_by_name(".eh_frame").ok_or("it has no unwind tables")?;
        let frames = EhFrame::new(section.data()?, LittleEndian);
        let bases = BaseAddresses::default().set_eh_frame(section.address());
        let (mut entries, mut functions) = (frames.entries(&bases), Vec::new());
        while let Some(entry) = entries.next()? {
            let CieOrFde::Fde(partial) = entry else { continue };
            let frame = partial.parse(EhFrame::cie_from_offset)?;
            let (start, end) = (frame.initial_address(), frame.end_address());
            if end > room.len() as u64 {
                return Err(format!("{} has too much code", self.path.display()).into());
            }
            let (symbol, is_exported) = symbols.remove(&start).unwrap_or_default();
            let addresses = room.start + start as u32..room.start + end as u32;
            if !self.code(start as u32, addresses.len()).is_empty() {
                functions.push(Function { addresses, symbol, is_exported, name: OnceLock::new() });
            }
        }
        functions.sort_by_key(|function| function.addresses.start);
        Ok(functions)
    }

    /// If it is in the file itself, and is not compressed.
    pub fn debug_info(&self) -> Option<DebugInfo<'_>> {
        let parsed = self.parsed().ok()?;
        let dwarf = Dwarf::load(|id| {
            let bytes = parsed.section_by_name(id.name()).map(|section| section.data()).transpose();
            bytes.map(|bytes| EndianSlice::new(bytes.unwrap_or_default(), LittleEndian))
        });
        DebugInfo::from_dwarf(dwarf.ok()?).ok()
    }

    /// The string constants that are one word, with any dashes and underscores in it.
    pub fn words(&self) -> Vec<&str> {
        let constants =
            self.parsed().ok().and_then(|file| file.section_by_name(".rodata")?.data().ok());
        let strings =
            constants.unwrap_or_default().split(|&byte| byte == 0).flat_map(str::from_utf8);
        let is_in_word = |c: char| c.is_ascii_alphanumeric() || c == '-' || c == '_';
        strings
            .filter(|string| (2..64).contains(&string.len()) && string.chars().all(is_in_word))
            .collect()
    }

    /// Empty unless all of it is code.
    pub fn code(&self, offset: u32, length: usize) -> &[u8] {
        let within = |(address, place): &(u64, Range<usize>)| {
            let start = u64::from(offset).checked_sub(*address)? as usize;
            self.bytes.get(place.clone())?.get(start..start + length)
        };
        self.sections.iter().find_map(within).unwrap_or_default()
    }

    /// The import that a slot, or a stub that jumps through one, leads to.
    pub fn import_behind(&self, offset: u32) -> Option<(&str, Option<u32>)> {
        let imports = self.imports.get_or_init(|| self.read_imports().unwrap_or_default());
        let slot = blocks::slot_of_stub(self.code(offset, 16), offset).unwrap_or(offset.into());
        imports.get(&slot).map(|import| (self.text(&import.symbol), import.definition))
    }

    fn read_imports(&self) -> Option<HashMap<u64, Import>> {
        let parsed = self.parsed().ok()?;
        let table = parsed.dynamic_symbol_table()?;
        let import = |(slot, relocation): (u64, object::Relocation)| {
            let RelocationTarget::Symbol(index) = relocation.target() else { return None };
            let symbol = table.symbol_by_index(index).ok()?;
            let definition = Some(symbol.address() as u32).filter(|_| !symbol.is_undefined());
            Some((slot, Import { symbol: self.place_of(symbol.name_bytes().ok()?), definition }))
        };
        Some(parsed.dynamic_relocations()?.filter_map(import).collect())
    }

    /// Where a symbol of this file is, up to a suffix such as `.cold`.
    fn place_of(&self, symbol: &[u8]) -> Range<usize> {
        let start = symbol.as_ptr().addr().saturating_sub(self.bytes.as_ptr().addr());
        start..start + symbol.iter().position(|&byte| byte == b'.').unwrap_or(symbol.len())
    }

    pub fn text(&self, place: &Range<usize>) -> &str {
        str::from_utf8(&self.bytes[place.clone()]).unwrap_or_default()
    }
}
