//! Source lines and inlined functions, from the files that were built with debug info.

use std::path::Path;

use super::elf::{DebugInfo, Elf};
use super::{Address, Code, file_of, names, origin};

/// The folders of the accessors and containers that are inlined everywhere.
const CORE_HEADERS: [&str; 4] = ["/llvm/ADT/", "/llvm/IR/", "/llvm/Support/", "/include/c++/"];

pub(crate) struct Lines<'c> {
    code: &'c Code,
    files: Vec<Option<DebugInfo<'c>>>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Place {
    pub function: String,
    /// Such as `InstCombineSelect.cpp:512`.
    pub line: Option<String>,
    is_in_core_header: bool,
}

impl Code {
    pub fn lines(&self) -> Lines<'_> {
        Lines { code: self, files: self.files.iter().map(Elf::debug_info).collect() }
    }
}

impl Lines<'_> {
    /// The functions that an instruction is in: the one that was inlined last comes first.
    pub fn places(&self, address: Address) -> Vec<Place> {
        let mut places = self.inlined_places(address).unwrap_or_default();
        let outermost = self.code.function_at(address).map_or("", |it| self.code.name(it));
        // Debug info may spell it without its class.
        if !outermost.is_empty() {
            let known = places.pop().unwrap_or_default();
            places.push(Place { function: outermost.into(), ..known });
        }
        places
    }

    /// Only those that are not general utilities.
    pub fn own_places(&self, address: Address) -> Vec<Place> {
        let mut places = self.places(address);
        places.retain(|place| !place.is_in_core_header && !names::is_utility(&place.function));
        places
    }

    /// The same, but a function whose name has been stripped goes by its address.
    pub fn own_or_unnamed_places(&self, address: Address) -> Vec<Place> {
        match self.code.function_at(address) {
            Some(function) if self.code.name(function).is_empty() => {
                vec![Place { function: function.addresses.start.to_string(), ..Place::default() }]
            }
            _ => self.own_places(address),
        }
    }

    fn inlined_places(&self, address: Address) -> Option<Vec<Place>> {
        let (file, offset) = (file_of(address), address - origin(file_of(address)));
        let frames = self.files.get(file)?.as_ref()?.find_frames(offset.into());
        let mut frames = frames.skip_all_loads().ok()?;
        let mut places = Vec::new();
        while let Some(frame) = frames.next().ok()? {
            let symbol = frame.function.as_ref().and_then(|function| function.raw_name().ok());
            let path =
                frame.location.as_ref().and_then(|location| location.file).unwrap_or_default();
            let is_in_core_header = CORE_HEADERS.iter().any(|folder| path.contains(folder));
            let line = frame.location.and_then(|location| {
                let file = Path::new(location.file?).file_name()?.display();
                Some(format!("{file}:{}", location.line.filter(|&line| line > 0)?))
            });
            places.push(Place {
                function: names::owner(&symbol.unwrap_or_default()),
                line,
                is_in_core_header,
            });
        }
        Some(places)
    }
}
