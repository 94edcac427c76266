//! Types. Compound ones are interned, so a [`Type`] is `Copy`, compares in constant time and
//! means the same in every module. Its hash is an address: never let it decide an order.

use std::fmt;

use internment::Intern;
use rustc_hash::FxHashSet;
use strum::{Display, EnumString, VariantArray};

use crate::Name;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    Void,
    Int(u32),
    /// `bN`: bits as memory holds them, each of which may be poison or part of a pointer.
    Byte(u32),
    Float(FloatKind),
    /// A pointer into the given address space.
    Ptr(u32),
    Vector(Intern<VectorType>),
    Array(Intern<ArrayType>),
    Struct(Intern<StructType>),
    Function(Intern<FunctionType>),
    Label,
    Metadata,
    Token,
    /// A type that is only kept, such as `x86_amx` or `target("…")`, as it was spelt.
    Other(Intern<Name>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Display, EnumString, VariantArray)]
#[strum(serialize_all = "lowercase")]
pub enum FloatKind {
    Half,
    BFloat,
    Float,
    Double,
    #[strum(serialize = "x86_fp80")]
    X86Fp80,
    Fp128,
    #[strum(serialize = "ppc_fp128")]
    PpcFp128,
}

impl FloatKind {
    pub fn bits(self) -> u32 {
        match self {
            Self::Half | Self::BFloat => 16,
            Self::Float => 32,
            Self::Double => 64,
            Self::X86Fp80 => 80,
            Self::Fp128 | Self::PpcFp128 => 128,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct VectorType {
    pub element: Type,
    /// For a scalable vector, the count at `vscale` 1.
    pub lanes: u32,
    pub scalable: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ArrayType {
    pub element: Type,
    pub len: u64,
}

/// With opaque pointers no struct contains itself, so a named one can carry its fields.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct StructType {
    /// `None` for a literal struct.
    pub name: Option<Name>,
    pub fields: Vec<Type>,
    pub packed: bool,
    pub opaque: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct FunctionType {
    pub result: Type,
    pub params: Vec<Type>,
    pub variadic: bool,
}

impl FunctionType {
    pub fn new(result: Type, params: impl Into<Vec<Type>>) -> Intern<Self> {
        Intern::new(Self { result, params: params.into(), variadic: false })
    }
}

impl Type {
    pub const I1: Type = Type::Int(1);
    pub const I8: Type = Type::Int(8);
    pub const I16: Type = Type::Int(16);
    pub const I32: Type = Type::Int(32);
    pub const I64: Type = Type::Int(64);
    pub const PTR: Type = Type::Ptr(0);

    pub fn vector(element: Type, lanes: u32) -> Type {
        Type::Vector(VectorType { element, lanes, scalable: false }.into())
    }

    pub fn array(element: Type, len: u64) -> Type {
        Type::Array(ArrayType { element, len }.into())
    }

    /// A literal, unpacked struct.
    pub fn tuple(fields: impl Into<Vec<Type>>) -> Type {
        Type::Struct(StructType { fields: fields.into(), ..StructType::default() }.into())
    }

    /// A vector's element type, or else the type itself.
    pub fn scalar(self) -> Type {
        self.as_vector().map_or(self, |vector| vector.element)
    }

    /// The type of the same shape, scalar or vector, over another element.
    pub fn with_scalar(self, element: Type) -> Type {
        self.as_vector()
            .map_or(element, |vector| Type::Vector(VectorType { element, ..vector }.into()))
    }

    pub fn as_vector(self) -> Option<VectorType> {
        match self {
            Type::Vector(vector) => Some(*vector),
            _ => None,
        }
    }

    pub fn int_width(self) -> Option<u32> {
        match self {
            Type::Int(width) => Some(width),
            _ => None,
        }
    }

    pub fn is_int(self) -> bool {
        matches!(self, Type::Int(_))
    }

    pub fn is_byte(self) -> bool {
        matches!(self, Type::Byte(_))
    }

    pub fn is_float(self) -> bool {
        matches!(self, Type::Float(_))
    }

    pub fn is_ptr(self) -> bool {
        matches!(self, Type::Ptr(_))
    }

    pub fn is_vector(self) -> bool {
        matches!(self, Type::Vector(_))
    }

    pub fn is_aggregate(self) -> bool {
        matches!(self, Type::Array(_) | Type::Struct(_))
    }

    /// How many lanes, elements or fields the type has. A scalar has none.
    pub fn member_count(self) -> u64 {
        match self {
            Type::Vector(vector) => vector.lanes.into(),
            Type::Array(array) => array.len,
            Type::Struct(record) => record.fields.len() as u64,
            _ => 0,
        }
    }

    /// The type that `index` selects. Only a struct checks the index, as in `getelementptr`.
    pub fn member(self, index: u64) -> Option<Type> {
        match self {
            Type::Vector(vector) => Some(vector.element),
            Type::Array(array) => Some(array.element),
            Type::Struct(record) => record.fields.get(usize::try_from(index).ok()?).copied(),
            _ => None,
        }
    }

    /// Whether the type's size is a multiple of `vscale`.
    pub fn is_scalable(self) -> bool {
        match self {
            Type::Vector(vector) => vector.scalable,
            Type::Array(array) => array.element.is_scalable(),
            Type::Struct(record) => record.fields.first().is_some_and(|ty| ty.is_scalable()),
            _ => false,
        }
    }

    /// Whether values of the type can be in memory.
    pub fn is_sized(self) -> bool {
        self.is_sized_given(&mut FxHashSet::default())
    }

    /// `seen` has the nested structs that need no second look.
    fn is_sized_given(self, seen: &mut FxHashSet<Type>) -> bool {
        match self {
            Type::Int(_)
            | Type::Byte(_)
            | Type::Float(_)
            | Type::Ptr(_)
            | Type::Vector(_)
            | Type::Other(_) => true,
            Type::Array(array) => array.element.is_sized_given(seen),
            Type::Struct(record) => {
                let is_sized =
                    |&ty: &Type| ty.is_aggregate() && !seen.insert(ty) || ty.is_sized_given(seen);
                !record.opaque && record.fields.iter().all(is_sized)
            }
            Type::Void | Type::Function(_) | Type::Label | Type::Metadata | Type::Token => false,
        }
    }
}

fn write_list(f: &mut fmt::Formatter<'_>, types: &[Type]) -> fmt::Result {
    for (index, ty) in types.iter().enumerate() {
        write!(f, "{}{ty}", if index == 0 { "" } else { ", " })?;
    }
    Ok(())
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Type::Void => f.write_str("void"),
            Type::Int(width) => write!(f, "i{width}"),
            Type::Byte(width) => write!(f, "b{width}"),
            Type::Float(kind) => kind.fmt(f),
            Type::Ptr(0) => f.write_str("ptr"),
            Type::Ptr(space) => write!(f, "ptr addrspace({space})"),
            Type::Vector(vector) => {
                let scale = if vector.scalable { "vscale x " } else { "" };
                write!(f, "<{scale}{} x {}>", vector.lanes, vector.element)
            }
            Type::Array(array) => write!(f, "[{} x {}]", array.len, array.element),
            Type::Struct(record) => match &record.name {
                Some(name) => write!(f, "%{name}"),
                None => record.fmt(f),
            },
            Type::Function(function) => {
                write!(f, "{} (", function.result)?;
                write_list(f, &function.params)?;
                f.write_str(match (function.variadic, function.params.is_empty()) {
                    (false, _) => ")",
                    (true, true) => "...)",
                    (true, false) => ", ...)",
                })
            }
            Type::Label => f.write_str("label"),
            Type::Metadata => f.write_str("metadata"),
            Type::Token => f.write_str("token"),
            Type::Other(text) => f.write_str(text),
        }
    }
}

/// The struct's body, whether or not it has a name.
impl fmt::Display for StructType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (open, close) = if self.packed { ("<{", "}>") } else { ("{", "}") };
        if self.opaque {
            f.write_str("opaque")
        } else if self.fields.is_empty() {
            write!(f, "{open}{close}")
        } else {
            write!(f, "{open} ")?;
            write_list(f, &self.fields)?;
            write!(f, " {close}")
        }
    }
}
