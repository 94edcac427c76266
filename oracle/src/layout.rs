//! How a type is spread over lanes and over bytes.

use std::rc::Rc;

use misfold_ir::{DataLayout, FloatKind, Type};
use rustc_hash::FxHashMap;
use smol_str::format_smolstr;

use crate::lane::mask;
use crate::limits;
use crate::stop::Stop;

/// The type of one lane.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scalar {
    /// One byte of a `bN`.
    Byte,
    Int(u32),
    Float(FloatKind),
    Ptr {
        bits: u32,
        index_bits: u32,
        space: u32,
    },
}

impl Scalar {
    pub const PTR: Scalar = Scalar::Ptr { bits: 64, index_bits: 64, space: 0 };

    #[inline]
    pub fn bits(self) -> u32 {
        match self {
            Scalar::Int(bits) | Scalar::Ptr { bits, .. } => bits,
            Scalar::Float(kind) => kind.bits(),
            Scalar::Byte => 8,
        }
    }

    /// The type of `ty`'s lanes, for a scalar or a vector.
    pub fn of(ty: Type, data: &DataLayout) -> Result<Scalar, Stop> {
        match ty.scalar() {
            Type::Int(bits) if bits <= limits::INTEGER_BITS => Ok(Scalar::Int(bits)),
            Type::Float(kind) => Ok(Scalar::Float(kind)),
            Type::Byte(bits @ ..8) => Ok(Scalar::Int(bits)),
            Type::Byte(bits) if bits.is_multiple_of(8) => Ok(Scalar::Byte),
            Type::PTR if data.null_is_all_ones(0) => {
                Err(Stop::unsupported("a null that is not zero in the default address space"))
            }
            Type::Ptr(space) if data.pointer(space).bits <= 128 => {
                let (bits, index_bits) = (data.pointer(space).bits, data.pointer(space).index_bits);
                Ok(Scalar::Ptr { bits, index_bits: index_bits.min(64), space })
            }
            other => Err(Stop::unsupported(format_smolstr!("the type {other}"))),
        }
    }

    /// The bits of a null pointer of this type.
    pub fn null(self, data: &DataLayout) -> u128 {
        match self {
            Scalar::Ptr { bits, space, .. } if data.null_is_all_ones(space) => mask(bits),
            _ => 0,
        }
    }

    pub fn is_ptr(self) -> bool {
        matches!(self, Scalar::Ptr { .. })
    }

    pub fn ty(self) -> Type {
        match self {
            Scalar::Int(bits) => Type::Int(bits),
            Scalar::Byte => Type::I8,
            Scalar::Float(kind) => Type::Float(kind),
            Scalar::Ptr { space, .. } => Type::Ptr(space),
        }
    }
}

/// Lanes that share whole bytes of memory: one, or all those of a vector such as `<8 x i1>`.
#[derive(Clone, Copy, Debug)]
pub struct Piece {
    pub offset: u64,
    pub scalar: Scalar,
    pub lanes: u32,
}

impl Piece {
    pub fn single(scalar: Scalar) -> Piece {
        Piece { offset: 0, scalar, lanes: 1 }
    }

    #[inline]
    pub fn bits(&self) -> u32 {
        self.scalar.bits() * self.lanes
    }

    #[inline]
    pub fn size(&self) -> u64 {
        self.bits().div_ceil(8).into()
    }
}

#[derive(Debug, Default)]
pub struct Layout {
    pub scalars: Vec<Scalar>,
    pub pieces: Vec<Piece>,
    /// The bytes that a load or a store touches.
    pub size: u64,
    /// Whether it has a pointer whose null is not zero.
    pub has_odd_null: bool,
    pub has_padding: bool,
}

impl Layout {
    pub fn lanes(&self) -> u32 {
        self.scalars.len() as u32
    }
}

/// The layouts of one module's types at one `vscale`.
pub struct Layouts<'m> {
    pub data: &'m DataLayout,
    pub vscale: u32,
    /// Whether anything has depended on `vscale`.
    pub scaled: bool,
    known: FxHashMap<Type, Rc<Layout>>,
}

impl<'m> Layouts<'m> {
    pub fn new(data: &'m DataLayout, vscale: u32) -> Self {
        Layouts { data, vscale, scaled: false, known: FxHashMap::default() }
    }

    fn scale(&mut self, ty: Type) -> u64 {
        self.scaled |= ty.is_scalable();
        if ty.is_scalable() { self.vscale.into() } else { 1 }
    }

    pub fn alloc_size(&mut self, ty: Type) -> u64 {
        self.data.alloc_size(ty).saturating_mul(self.scale(ty))
    }

    /// The byte offset of each field of a struct.
    pub fn field_offsets(&mut self, ty: Type) -> Vec<u64> {
        let Type::Struct(record) = ty else { return Vec::new() };
        let scale = self.scale(ty);
        let offsets = self.data.field_offsets(&record);
        offsets.iter().map(|offset| offset.saturating_mul(scale)).collect()
    }

    pub fn of(&mut self, ty: Type) -> Result<Rc<Layout>, Stop> {
        if let Some(layout) = self.known.get(&ty) {
            return Ok(layout.clone());
        }
        let mut layout = Layout::default();
        self.spread(ty, 0, &mut layout)?;
        layout.size = match ty {
            Type::Vector(_) => layout.pieces.iter().map(Piece::size).sum(),
            _ => self.data.store_size(ty).saturating_mul(self.scale(ty)),
        };
        layout.has_padding = layout.pieces.iter().map(Piece::size).sum::<u64>() < layout.size;
        Ok(self.known.entry(ty).or_insert(Rc::new(layout)).clone())
    }

    fn spread(&mut self, ty: Type, offset: u64, layout: &mut Layout) -> Result<(), Stop> {
        let too_large =
            || Stop::unsupported(format_smolstr!("a value of over {} scalars", limits::LANES));
        match ty {
            Type::Void | Type::Metadata => {}
            Type::Array(array) if array.len > limits::LANES => return Err(too_large()),
            Type::Array(array) => {
                let stride = self.alloc_size(array.element);
                for index in 0..if stride == 0 { 0 } else { array.len } {
                    self.spread(array.element, offset + index * stride, layout)?;
                }
            }
            Type::Struct(record) => {
                for (&field, at) in record.fields.iter().zip(self.field_offsets(ty)) {
                    self.spread(field, offset + at, layout)?;
                }
            }
            _ => {
                let scalar = Scalar::of(ty, self.data)?;
                let split = if let Type::Byte(bits) = ty.scalar() { bits.div_ceil(8) } else { 1 };
                let lanes = ty.member_count().max(1) * self.scale(ty) * u64::from(split);
                if layout.scalars.len() as u64 + lanes > limits::LANES {
                    return Err(too_large());
                }
                layout.has_odd_null |= scalar.null(self.data) != 0;
                layout.scalars.extend(std::iter::repeat_n(scalar, lanes as usize));
                if scalar.bits().is_multiple_of(8) {
                    let offsets =
                        (0..lanes).map(|lane| offset + lane * u64::from(scalar.bits() / 8));
                    layout.pieces.extend(offsets.map(|offset| Piece { offset, scalar, lanes: 1 }));
                } else {
                    layout.pieces.push(Piece { offset, scalar, lanes: lanes as u32 });
                }
            }
        }
        Ok(())
    }
}
