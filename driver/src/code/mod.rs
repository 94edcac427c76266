//! The machine code of a libLLVM and of its plugins, as their x86-64 ELF files describe it.
//!
//! Nothing here runs that code. An [`Address`] means the same to a client and to its workers.

mod blocks;
mod elf;
mod lines;
pub(crate) mod names;

use std::fmt;
use std::ops::Range;
use std::path::PathBuf;
use std::sync::OnceLock;

pub(crate) use self::blocks::{Block, Branch};
use self::elf::Elf;
pub(crate) use self::elf::libraries_needed_by;
pub(crate) use self::lines::{Lines, Place};

/// An offset into a file, from the [`origin`] of that file.
pub(crate) type Address = u32;

const LIBRARY_SIZE: u32 = 1 << 31;
const PLUGIN_SIZE: u32 = 1 << 28;
pub(crate) const MOST_PLUGINS: usize = 7;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// The address of a file's start. File 0 is the library, and the plugins follow.
pub(crate) fn origin(file: usize) -> Address {
    if file == 0 { 0 } else { LIBRARY_SIZE + (file as u32 - 1) * PLUGIN_SIZE }
}

pub(crate) fn file_of(address: Address) -> usize {
    address.checked_sub(LIBRARY_SIZE).map_or(0, |above| 1 + (above / PLUGIN_SIZE) as usize)
}

pub(crate) struct Code {
    files: Vec<Elf>,
    /// In the order of their addresses.
    pub functions: Vec<Function>,
}

/// One stretch of code. A compiler may split a function into several, with one [`Code::symbol`].
pub(crate) struct Function {
    pub addresses: Range<Address>,
    /// Where its symbol is spelt in the file. A stripped file has only those that it exports.
    symbol: Range<usize>,
    pub is_exported: bool,
    name: OnceLock<Box<str>>,
}

impl fmt::Debug for Code {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} functions", self.functions.len())
    }
}

impl Code {
    pub fn read(paths: &[&PathBuf]) -> Result<Code> {
        if !cfg!(all(target_os = "linux", target_arch = "x86_64")) {
            return Err("it needs x86-64 Linux".into());
        }
        let (mut files, mut functions) = (Vec::new(), Vec::new());
        for (index, path) in paths.iter().enumerate() {
            let file = Elf::open(path)?;
            functions.extend(file.functions(origin(index)..origin(index + 1))?);
            files.push(file);
        }
        Ok(Code { files, functions })
    }

    pub fn is_stripped(&self) -> bool {
        self.files.iter().any(|file| file.is_stripped)
    }

    pub fn in_plugins(&self) -> impl Iterator<Item = &Function> {
        self.functions.iter().filter(|function| file_of(function.addresses.start) > 0)
    }

    pub fn words_in_plugins(&self) -> Vec<&str> {
        self.files[1..].iter().flat_map(Elf::words).collect()
    }

    pub fn function_at(&self, address: Address) -> Option<&Function> {
        let after = self.functions.partition_point(|function| function.addresses.start <= address);
        self.functions[..after].last().filter(|function| function.addresses.contains(&address))
    }

    /// Without a suffix such as `.cold`, and empty if it has none.
    pub fn symbol(&self, function: &Function) -> &str {
        self.files[file_of(function.addresses.start)].text(&function.symbol)
    }

    /// As [`names::owner`] gives it, and empty if it has no symbol.
    pub fn name<'f>(&self, function: &'f Function) -> &'f str {
        function.name.get_or_init(|| names::owner(self.symbol(function)).into())
    }

    /// The start of every block, in order.
    pub fn all_blocks(&self) -> Vec<Address> {
        let (mut starts, mut sweep) = (Vec::new(), blocks::Sweep::default());
        for function in &self.functions {
            sweep.run(self.bytes(function), function.addresses.start, &mut starts);
        }
        starts.sort_unstable();
        starts.dedup();
        starts
    }

    pub fn blocks(&self, function: &Function) -> Vec<Block> {
        blocks::describe(self.bytes(function), function.addresses.start)
    }

    /// The symbol that a [`Block`] calls, and its code if that is in the same file.
    pub fn callee(&self, target: Address) -> (&str, Option<&Function>) {
        let (file, origin) = (&self.files[file_of(target)], origin(file_of(target)));
        if let Some((symbol, offset)) = file.import_behind(target - origin) {
            return (symbol, offset.and_then(|offset| self.function_at(origin + offset)));
        }
        let function = self.function_at(target).filter(|it| it.addresses.start == target);
        (function.map_or("", |function| self.symbol(function)), function)
    }

    fn bytes(&self, function: &Function) -> &[u8] {
        let (Range { start, end }, file) = (&function.addresses, file_of(function.addresses.start));
        self.files[file].code(start - origin(file), (end - start) as usize)
    }
}
