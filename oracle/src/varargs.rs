//! Where variadic arguments are kept.
//!
//! A call puts them all in one stack object, as if no register were left for them. A `va_list` then
//! only needs its pointer to that, and so suits `va_arg` and the code that clang writes in its place.

use misfold_ir::{DataLayout, Module, Type};

/// The size and the alignment of an argument's place.
pub fn vararg_slot(data: &DataLayout, ty: Type) -> (u64, u64) {
    let word = u64::from(data.pointer(0).bits / 8).max(1);
    (data.alloc_size(ty).next_multiple_of(word), data.abi_align(ty).clamp(word, word.max(16)))
}

#[derive(Clone, Copy, Debug)]
pub enum VaList {
    Pointer,
    SystemV,
    Aapcs64,
}

impl VaList {
    pub fn of(module: &Module) -> VaList {
        let triple = module.triple.as_deref().unwrap_or_default();
        match triple.split('-').next() {
            _ if triple.contains("windows") || module.layout.pointer(0).bits != 64 => {
                VaList::Pointer
            }
            Some("x86_64") => VaList::SystemV,
            Some("aarch64") if !triple.contains("apple") => VaList::Aapcs64,
            _ => VaList::Pointer,
        }
    }

    /// The offset of its pointer to the next argument.
    pub fn cursor(self) -> u64 {
        if let VaList::SystemV = self { 8 } else { 0 }
    }

    pub fn size(self, data: &DataLayout) -> u64 {
        match self {
            VaList::Pointer => (data.pointer(0).bits / 8).into(),
            VaList::SystemV => 24,
            VaList::Aapcs64 => 32,
        }
    }

    /// The offsets and the values of the `i32` fields that say that the registers are used up.
    pub fn counters(self) -> &'static [(u64, u32)] {
        match self {
            VaList::Pointer => &[],
            VaList::SystemV => &[(0, 48), (4, 176)],
            VaList::Aapcs64 => &[(24, 0), (28, 0)],
        }
    }
}
