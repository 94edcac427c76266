//! The data layout: byte order, and each type's size and alignment.
//!
//! Sizes are in bytes and saturate. Those of scalable types are for a `vscale` of 1.

use std::str::FromStr;

use crate::{Name, StructType, Type};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DataLayout {
    text: Name,
    pub big_endian: bool,
    pub alloca_space: u32,
    pub program_space: u32,
    pub global_space: u32,
    pointers: Vec<(u32, PointerLayout)>,
    non_integral: Vec<u32>,
    space_names: Vec<(Name, u32)>,
    /// The letter `i`, `f`, `v` or `a`, a width in bits, and its alignments. Later entries win.
    alignments: Vec<(char, u64, Alignments)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PointerLayout {
    pub bits: u32,
    pub index_bits: u32,
    null_is_all_ones: bool,
    alignments: Alignments,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Alignments {
    abi: u64,
    preferred: u64,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("`{0}` is not valid in a data layout")]
pub struct LayoutError(String);

impl Default for DataLayout {
    fn default() -> Self {
        let aligned = |abi, preferred| Alignments { abi, preferred };
        let pointer = PointerLayout {
            bits: 64,
            index_bits: 64,
            null_is_all_ones: false,
            alignments: aligned(8, 8),
        };
        DataLayout {
            text: Name::default(),
            big_endian: false,
            alloca_space: 0,
            program_space: 0,
            global_space: 0,
            pointers: vec![(0, pointer)],
            non_integral: Vec::new(),
            space_names: Vec::new(),
            alignments: vec![
                ('i', 1, aligned(1, 1)),
                ('i', 8, aligned(1, 1)),
                ('i', 16, aligned(2, 2)),
                ('i', 32, aligned(4, 4)),
                ('i', 64, aligned(4, 8)),
                ('a', 0, aligned(1, 8)),
            ],
        }
    }
}

impl FromStr for DataLayout {
    type Err = LayoutError;

    fn from_str(text: &str) -> Result<Self, LayoutError> {
        let mut layout = DataLayout { text: text.into(), ..DataLayout::default() };
        for spec in text.split('-').filter(|_| !text.is_empty()) {
            layout.apply(spec).ok_or_else(|| LayoutError(spec.into()))?;
        }
        Ok(layout)
    }
}

impl Alignments {
    fn from_bits(abi: u32, preferred: Option<&u32>) -> Option<Self> {
        let bytes =
            |bits: u32| Some(u64::from(bits / 8).max(1)).filter(|bytes| bytes.is_power_of_two());
        Some(Alignments { abi: bytes(abi)?, preferred: bytes(*preferred.unwrap_or(&abi))? })
    }
}

impl DataLayout {
    fn apply(&mut self, spec: &str) -> Option<()> {
        if let Some((space, rest)) = spec.split_once('(') {
            let (name, rest) = rest.split_once(')').filter(|(_, rest)| !rest.contains('('))?;
            self.apply(&format!("{space}{rest}")).filter(|()| space.starts_with('p'))?;
            self.space_names.push((name.into(), self.pointers.last()?.0));
            return Some(());
        }
        let (letters, rest) =
            spec.split_at(spec.find(|c: char| !c.is_ascii_alphabetic()).unwrap_or(spec.len()));
        let numbers = || -> Option<Vec<u32>> {
            rest.split(':')
                .map(|word| if word.is_empty() { Some(0) } else { word.parse().ok() })
                .collect()
        };
        match letters {
            "e" | "E" => self.big_endian = letters == "E",
            "A" => self.alloca_space = rest.parse().ok()?,
            "P" => self.program_space = rest.parse().ok()?,
            "G" => self.global_space = rest.parse().ok()?,
            "ni" => self.non_integral.extend(&numbers()?[1..]),
            _ if letters.trim_end_matches(['u', 'e', 'z', 'o']) == "p" => {
                let [space, bits @ 1..=0xffffff, abi, ref more @ ..] = numbers()?[..] else {
                    return None;
                };
                let index_bits = more.get(1).copied().unwrap_or(bits);
                (1..=bits).contains(&index_bits).then_some(())?;
                let alignments = Alignments::from_bits(abi, more.first())?;
                let null_is_all_ones = letters.contains('o');
                self.pointers.push((
                    space,
                    PointerLayout { bits, index_bits, null_is_all_ones, alignments },
                ));
                if letters.contains(['u', 'e']) {
                    self.non_integral.push(space);
                }
            }
            "i" | "f" | "v" | "a" => {
                let [bits, abi, ref more @ ..] = numbers()?[..] else { return None };
                let alignments = Alignments::from_bits(abi, more.first())?;
                self.alignments.push((letters.parse().ok()?, bits.into(), alignments));
            }
            "m" | "n" | "S" | "s" | "Fi" | "Fn" | "ve" => {}
            _ => return None,
        }
        Some(())
    }

    /// The string that this was read from. Empty if the module has none.
    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn pointer(&self, space: u32) -> PointerLayout {
        let find = |space| self.pointers.iter().rfind(|entry| entry.0 == space);
        find(space).or_else(|| find(0)).expect("address space 0 has a default").1
    }

    pub fn null_is_all_ones(&self, space: u32) -> bool {
        self.pointers.iter().rfind(|entry| entry.0 == space).is_some_and(|it| it.1.null_is_all_ones)
    }

    pub(crate) fn names_null_bits(&self) -> bool {
        let mut flags = self.text.split('-').filter_map(|spec| spec.strip_prefix('p'));
        flags.any(|flags| flags.trim_start_matches(['u', 'e']).starts_with(['z', 'o']))
    }

    pub(crate) fn space_named(&self, name: &str) -> Option<u32> {
        match name {
            "A" => Some(self.alloca_space),
            "G" => Some(self.global_space),
            "P" => Some(self.program_space),
            _ => self.space_names.iter().find(|entry| entry.0 == name).map(|entry| entry.1),
        }
    }

    pub fn is_non_integral(&self, space: u32) -> bool {
        self.non_integral.contains(&space)
    }

    /// The bits that a value has. An aggregate's include its padding.
    pub fn bit_size(&self, ty: Type) -> u64 {
        match ty {
            Type::Int(width) | Type::Byte(width) => width.into(),
            Type::Float(kind) => kind.bits().into(),
            Type::Ptr(space) => self.pointer(space).bits.into(),
            Type::Vector(vector) => {
                self.bit_size(vector.element).saturating_mul(vector.lanes.into())
            }
            Type::Array(_) | Type::Struct(_) => {
                self.measure(ty, &mut Memo::default()).0.saturating_mul(8)
            }
            _ => 0,
        }
    }

    /// The bytes that a store may write.
    pub fn store_size(&self, ty: Type) -> u64 {
        self.bit_size(ty).div_ceil(8)
    }

    /// The distance between neighbours in an array.
    pub fn alloc_size(&self, ty: Type) -> u64 {
        let (size, alignments) = self.measure(ty, &mut Memo::default());
        round_up(size, alignments.abi)
    }

    /// What a load or a store assumes if it does not say.
    pub fn abi_align(&self, ty: Type) -> u64 {
        self.measure(ty, &mut Memo::default()).1.abi
    }

    /// What an `alloca` gets if it does not say.
    pub fn preferred_align(&self, ty: Type) -> u64 {
        self.measure(ty, &mut Memo::default()).1.preferred
    }

    pub fn field_offsets(&self, record: &StructType) -> Vec<u64> {
        let mut offsets = Vec::with_capacity(record.fields.len());
        self.lay_out(record, &mut Memo::default(), |offset| offsets.push(offset));
        offsets
    }

    /// Reports each field's offset, and gives where the last one ends and the strictest alignment.
    fn lay_out(
        &self,
        record: &StructType,
        memo: &mut Memo,
        mut report: impl FnMut(u64),
    ) -> (u64, u64) {
        record.fields.iter().fold((0, 1), |(end, strictest), &field| {
            let (size, natural) = self.measure(field, memo);
            let align = if record.packed { 1 } else { natural.abi };
            let offset = round_up(end, align);
            report(offset);
            (offset.saturating_add(round_up(size, natural.abi)), strictest.max(align))
        })
    }

    /// The store size and the alignments.
    fn measure(&self, ty: Type, memo: &mut Memo) -> (u64, Alignments) {
        match ty {
            Type::Array(array) => {
                let (size, alignments) = self.measure(array.element, memo);
                (round_up(size, alignments.abi).saturating_mul(array.len), alignments)
            }
            Type::Struct(record) => memo.get(&ty).copied().unwrap_or_else(|| {
                let (end, strictest) = self.lay_out(&record, memo, |_| {});
                let least = self.listed('a').next().expect("aggregates have a default").1;
                let abi = if record.packed { 1 } else { strictest.max(least.abi) };
                let preferred = strictest.max(least.preferred);
                let measured = (round_up(end, strictest), Alignments { abi, preferred });
                if record.fields.iter().any(|field| field.is_aggregate()) {
                    memo.insert(ty, measured);
                }
                measured
            }),
            _ => (self.store_size(ty), self.alignments_of_plain(ty)),
        }
    }

    /// The widths that have an entry under this letter, the latest first.
    fn listed(&self, letter: char) -> impl Iterator<Item = (u64, Alignments)> {
        let entries = self.alignments.iter().rev().filter(move |entry| entry.0 == letter);
        entries.map(|entry| (entry.1, entry.2))
    }

    fn alignments_of_plain(&self, ty: Type) -> Alignments {
        let exact_or_natural = |letter| {
            let bits = self.bit_size(ty);
            let natural = bits.div_ceil(8).checked_next_power_of_two().unwrap_or(1);
            let exact = self.listed(letter).find(|entry| entry.0 == bits);
            exact.map_or(Alignments { abi: natural, preferred: natural }, |entry| entry.1)
        };
        match ty {
            // The narrowest listed width that is enough, or else the widest.
            Type::Int(width) | Type::Byte(width) => {
                let fit = |bits: u64| (bits < width.into(), bits.abs_diff(width.into()));
                self.listed('i').min_by_key(|entry| fit(entry.0)).expect("integers have defaults").1
            }
            Type::Float(_) => exact_or_natural('f'),
            Type::Vector(_) => exact_or_natural('v'),
            Type::Ptr(space) => self.pointer(space).alignments,
            _ => Alignments { abi: 1, preferred: 1 },
        }
    }
}

/// The structs measured so far. Without it, one that holds another twice over, level upon level,
/// would take exponential time.
type Memo = rustc_hash::FxHashMap<Type, (u64, Alignments)>;

fn round_up(size: u64, align: u64) -> u64 {
    size.checked_next_multiple_of(align).unwrap_or(u64::MAX)
}
