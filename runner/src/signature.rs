//! How the values of a call lie in [`VALUES`], and with which types an adapter passes them.
//!
//! An adapter passes a narrow scalar as the whole register that holds it, so that we decide the
//! bits which the ABI leaves open. That also lets many signatures share an adapter.

use std::ops::Range;

use misfold_ir::{Attr, AttrList, Attrs, FloatKind, FunctionType, Name, StructType, Type};

use crate::Architecture;
use crate::memory::{Memory, VALUES, noise};

const ABI_ATTRIBUTES: [&str; 9] = [
    "signext",
    "zeroext",
    "inreg",
    "byval",
    "sret",
    "nest",
    "swiftself",
    "swiftasync",
    "alignstack",
];
const UNSUPPORTED_ATTRIBUTES: [&str; 3] = ["inalloca", "preallocated", "swifterror"];
/// How many floats x86-64 and AArch64 pass in registers.
const FLOAT_REGISTERS: usize = 8;
/// The most lanes in the arguments and the result together, at a `vscale` of 1.
const MOST_LANES: u64 = 1024;
const GREATEST_VSCALE: u64 = 16;

pub struct Signature {
    pub convention: Name,
    pub params: Vec<Slot>,
    pub is_variadic: bool,
    pub result: Slot,
}

/// A parameter or the result.
pub struct Slot {
    pub ty: Type,
    /// Each with a space after it.
    pub attributes: String,
    pub leaves: Vec<Leaf>,
    widened: Option<Widened>,
}

/// A scalar or a vector. Its lanes lie in a row, each in a power of two of bytes.
pub struct Leaf {
    /// Its indices within an aggregate.
    pub path: Vec<u64>,
    pub ty: Type,
    pub address: u64,
}

/// A scalar in a wider register, whose other bits are noise.
#[derive(Clone, Copy)]
struct Widened {
    bits: u32,
    is_signed: bool,
    /// The bits that the ABI defines, by extension if they are more than the value has.
    defined: u32,
}

pub fn lane_bits(ty: Type) -> u32 {
    match ty.scalar() {
        Type::Int(bits) | Type::Byte(bits) => bits,
        Type::Float(kind) => kind.bits(),
        _ => 64,
    }
}

pub fn lane_bytes(ty: Type) -> u64 {
    u64::from(lane_bits(ty).div_ceil(8).next_power_of_two())
}

fn mask(bits: u32) -> u128 {
    u128::MAX >> (128 - bits)
}

/// Whether an attribute, which is one of `all`, changes how a value is passed.
pub fn bears_on_abi(attr: &Attr, all: &Attrs) -> bool {
    ABI_ATTRIBUTES.contains(&attr.key()) || attr.key() == "align" && all.has("byval")
}

/// Whether every subtarget passes such values alike.
pub fn has_only_integers(ty: &FunctionType) -> bool {
    let is_plain = |ty: &Type| matches!(ty, Type::Void | Type::Int(_) | Type::Ptr(_));
    ty.params.iter().chain([&ty.result]).all(is_plain)
}

/// The type without the names of its structs, so that it means the same in any module.
fn literal(ty: Type) -> Type {
    match ty {
        Type::Array(array) => Type::array(literal(array.element), array.len),
        Type::Struct(record) => {
            let fields = record.fields.iter().map(|&field| literal(field)).collect();
            Type::Struct(StructType { name: None, fields, ..*record }.into())
        }
        _ => ty,
    }
}

impl Signature {
    /// `has_vector_unit` says that floats are surely passed in vector registers.
    pub fn new(
        architecture: Architecture,
        has_vector_unit: bool,
        ty: &FunctionType,
        attrs: &AttrList,
        convention: &Name,
    ) -> Result<Signature, Name> {
        let is_c = matches!(convention.as_str(), "" | "ccc");
        let is_scalar = |ty: &Type| !ty.is_vector() && !ty.is_aggregate();
        let floats_fit = ty.params.iter().all(is_scalar)
            && ty.params.iter().filter(|ty| ty.is_float()).count() <= FLOAT_REGISTERS;
        let mut layout = Layout {
            architecture,
            widens_integers: is_c,
            widens_floats: is_c && has_vector_unit && floats_fit,
            free: VALUES.start,
            lanes: 0,
        };
        let params = ty.params.iter().enumerate();
        let params = params.map(|(index, &ty)| layout.slot(ty, attrs.param(index)));
        Ok(Signature {
            params: params.collect::<Result<_, _>>()?,
            result: layout.slot(ty.result, &attrs.result)?,
            convention: convention.clone(),
            is_variadic: ty.variadic,
        })
    }

    pub fn put_arguments(&self, memory: &mut Memory, lanes: &[u128], vscale: u32) {
        let mut lanes = lanes.iter().copied();
        self.params.iter().for_each(|param| param.put(memory, &mut lanes, vscale));
    }

    pub fn arguments(&self, memory: &Memory, vscale: u32) -> Vec<u128> {
        self.params.iter().flat_map(|param| param.get(memory, vscale)).collect()
    }

    pub fn put_result(&self, memory: &mut Memory, lanes: &[u128], vscale: u32) {
        self.result.put(memory, &mut lanes.iter().copied(), vscale);
    }

    pub fn result(&self, memory: &Memory, vscale: u32) -> Vec<u128> {
        self.result.get(memory, vscale)
    }
}

impl Slot {
    fn put(&self, memory: &mut Memory, lanes: &mut impl Iterator<Item = u128>, vscale: u32) {
        for leaf in &self.leaves {
            let size = lane_bytes(leaf.ty) as usize;
            for (place, lane) in leaf.lanes(vscale).zip(&mut *lanes) {
                let bits = match self.widened {
                    Some(widened) => widened.fill(lane, place.start),
                    None => lane & mask(lane_bits(leaf.ty)),
                };
                memory.put(place.start, &bits.to_le_bytes()[..size]);
            }
        }
    }

    fn get(&self, memory: &Memory, vscale: u32) -> Vec<u128> {
        let mut lanes = Vec::new();
        for leaf in &self.leaves {
            let bits = self.widened.map_or(lane_bits(leaf.ty), |widened| widened.bits);
            for place in leaf.lanes(vscale) {
                let bytes = memory.get(place.start, place.end - place.start).unwrap_or_default();
                let lane = bytes.iter().rev().fold(0, |lane, &byte| lane << 8 | u128::from(byte));
                lanes.push(lane & mask(bits));
            }
        }
        lanes
    }
}

impl Leaf {
    pub fn lanes(&self, vscale: u32) -> impl Iterator<Item = Range<u64>> {
        let scale = if self.ty.is_scalable() { vscale.into() } else { 1 };
        let (start, size) = (self.address, lane_bytes(self.ty));
        (0..self.ty.member_count().max(1) * scale)
            .map(move |lane| start + lane * size..start + (lane + 1) * size)
    }
}

impl Widened {
    fn fill(self, lane: u128, address: u64) -> u128 {
        let value = lane & mask(self.bits);
        let is_negative = self.is_signed && value >> (self.bits - 1) == 1;
        let extended = if is_negative { value | !mask(self.bits) } else { value };
        let low = noise(address ^ value as u64);
        let noise = u128::from(noise(low)) << 64 | u128::from(low);
        extended & mask(self.defined) | noise & !mask(self.defined)
    }
}

struct Layout {
    architecture: Architecture,
    widens_integers: bool,
    widens_floats: bool,
    free: u64,
    lanes: u64,
}

impl Layout {
    fn slot(&mut self, ty: Type, attrs: &Attrs) -> Result<Slot, Name> {
        if let Some(name) = UNSUPPORTED_ATTRIBUTES.iter().find(|name| attrs.has(name)) {
            return Err(format!("{name} in machine code").into());
        }
        let is_extension = |attr: &Attr| matches!(attr.key(), "signext" | "zeroext");
        let kept = attrs.iter().filter(|attr| bears_on_abi(attr, attrs));
        let spell = |attr: &Attr| match attr {
            Attr::Typed(name, ty) => format!("{name}({}) ", literal(*ty)),
            _ => format!("{attr} "),
        };
        let (ty, widened, attributes) =
            match self.widen(ty, attrs).filter(|_| kept.clone().all(is_extension)) {
                Some((register, widened)) => (register, Some(widened), String::new()),
                None => (literal(ty), None, kept.map(spell).collect()),
            };
        let mut leaves = Vec::new();
        self.add_leaves(ty, Vec::new(), &mut leaves)?;
        Ok(Slot { ty, attributes, leaves, widened })
    }

    fn widen(&self, ty: Type, attrs: &Attrs) -> Option<(Type, Widened)> {
        let (bits, is_signed) = (lane_bits(ty), attrs.has("signext"));
        let register = match ty {
            Type::Int(..=64) | Type::Ptr(0) if self.widens_integers => Type::I64,
            Type::Float(FloatKind::Float | FloatKind::Double) if self.widens_floats => {
                Type::Float(FloatKind::Fp128)
            }
            _ => return None,
        };
        let defined = match self.architecture {
            Architecture::RiscV64 if is_signed || attrs.has("zeroext") => 64,
            _ if is_signed || attrs.has("zeroext") => bits.next_multiple_of(32),
            // AAPCS64 has whoever produces a bool extend it to a byte.
            Architecture::AArch64 if bits == 1 => 8,
            _ => bits,
        };
        Some((register, Widened { bits, is_signed, defined }))
    }

    fn add_leaves(&mut self, ty: Type, path: Vec<u64>, leaves: &mut Vec<Leaf>) -> Result<(), Name> {
        self.lanes = self.lanes.saturating_add(ty.member_count().max(1));
        if self.lanes > MOST_LANES {
            return Err(format!("over {MOST_LANES} scalars in a call of machine code").into());
        }
        match ty.scalar() {
            Type::Void => {}
            Type::Array(_) | Type::Struct(_) => {
                for index in 0..ty.member_count() {
                    let member = ty.member(index).unwrap_or(Type::Void);
                    self.add_leaves(member, [&path[..], &[index]].concat(), leaves)?;
                }
            }
            Type::Int(..=128) | Type::Byte(..=128) | Type::Float(_) | Type::Ptr(0) => {
                leaves.push(Leaf { path, ty, address: self.free });
                let scale = if ty.is_scalable() { GREATEST_VSCALE } else { 1 };
                let size = ty.member_count().max(1) * scale * lane_bytes(ty);
                self.free += size.next_multiple_of(16);
            }
            other => return Err(format!("passing {other} to or from machine code").into()),
        }
        Ok(())
    }
}
