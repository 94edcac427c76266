//! Intrinsics: their signatures, their names, and how both have changed.

mod table;

use std::fmt::{self, Write};

use smallvec::SmallVec;

use self::Intrinsic::*;
pub use self::table::{Effects, Intrinsic};
use crate::release::{self, Releases};
use crate::{Dialect, Feature, FloatKind, FunctionType, Name, Type};

/// Ends the name of a lifetime marker that keeps its size, because that may not cover the object.
pub(crate) const SIZED: &str = ".sized";

impl Intrinsic {
    /// By a function's whole name, such as `llvm.memcpy.p0.p0.i64`.
    pub fn named(name: &str) -> Option<Intrinsic> {
        base_name(name)?.parse().ok()
    }

    /// Such as `memcpy`, which is also what [`str::parse`] takes.
    pub fn base_name(self) -> &'static str {
        self.into()
    }

    pub fn effects(self) -> Effects {
        self.row().2
    }

    pub fn is_lifetime_marker(self) -> bool {
        matches!(self, LifetimeStart | LifetimeEnd)
    }

    /// The releases in which its name has lost `experimental.`, if it ever had that.
    fn promoted(self) -> Option<Releases> {
        match self {
            VectorReverse | VectorSplice | VectorInterleave2 | VectorDeinterleave2 => {
                Some(release::since(19))
            }
            StepVector => Some(release::since(20)),
            _ => None,
        }
    }

    /// The releases in which its name ends with a pointer type, if it once did not.
    pub(crate) fn overloaded(self) -> Option<Releases> {
        match self {
            StackSave | StackRestore => Some(release::since(18)),
            VaStart | VaEnd | VaCopy => Some(release::since(19)),
            ThreadPointer => Some(release::since(21)),
            MaskedExpandLoad | MaskedCompressStore => Some(release::since(23)),
            _ => None,
        }
    }
}

impl From<Intrinsic> for Releases {
    fn from(intrinsic: Intrinsic) -> Releases {
        intrinsic.row().1
    }
}

/// Such as `llvm.memcpy`.
impl fmt::Display for Intrinsic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "llvm.{}", self.base_name())
    }
}

/// `memcpy` for `llvm.memcpy.p0.p0.i64`, and `None` for a name that is no intrinsic's.
pub fn base_name(name: &str) -> Option<&str> {
    let name = name.strip_prefix("llvm.")?;
    let suffix = name.match_indices('.').find(|&(dot, _)| is_mangled_type(&name[dot + 1..]));
    Some(suffix.map_or(name, |(dot, _)| &name[..dot]))
}

fn is_mangled_type(text: &str) -> bool {
    let rest = text.trim_start_matches(|c: char| c.is_ascii_lowercase());
    match &text[..text.len() - rest.len()] {
        "i" | "f" | "bf" | "ppcf" | "p" | "v" | "nxv" | "a" => {
            rest.starts_with(|c: char| c.is_ascii_digit()) || rest.starts_with('_')
        }
        "s" | "sl" => rest.starts_with('_'),
        _ => false,
    }
}

/// `None` if the intrinsic is unknown or irregular.
pub(crate) fn signature(name: &str) -> Option<&'static str> {
    match Intrinsic::named(name)? {
        LifetimeStart | LifetimeEnd if name.ends_with(SIZED) => Some("void i64! pointer"),
        intrinsic => Some(intrinsic.row().0).filter(|&words| words != table::IRREGULAR),
    }
}

/// The indices of the arguments that are known to take only a literal.
pub fn literal_arguments(name: &str) -> SmallVec<[usize; 4]> {
    let words = signature(name).into_iter().flat_map(|words| words.split(' ').skip(1));
    words.enumerate().filter(|(_, word)| word.ends_with('!')).map(|(index, _)| index).collect()
}

/// The types that the name spells out, or `None` if the intrinsic is unknown or cannot have `ty`.
pub(crate) fn overloads(name: &str, ty: &FunctionType) -> Option<SmallVec<[Type; 3]>> {
    let words = signature(name)?.split(' ').map(|word| word.trim_end_matches('!'));
    if ty.variadic || words.clone().count() != ty.params.len() + 1 {
        return None;
    }
    let mut slots = SmallVec::<[(&str, Type); 6]>::new();
    for (word, &ty) in words.zip([&ty.result].into_iter().chain(&ty.params)) {
        match (word.split_once(','), ty) {
            (None, _) => slots.push((word, ty)),
            (Some((first, second)), Type::Struct(pair)) if pair.fields.len() == 2 => {
                slots.extend([(first, pair.fields[0]), (second, pair.fields[1])]);
            }
            _ => return None,
        }
    }
    let introduced = slots.iter().filter(|&&(word, ty)| is_in_class(word, ty).is_some());
    let types: SmallVec<_> = introduced.map(|&(_, ty)| ty).collect();
    let fits = |&(word, ty): &(&str, Type)| {
        is_in_class(word, ty).unwrap_or_else(|| fixed_type(word, &types) == Some(ty))
    };
    slots.iter().all(fits).then_some(types)
}

/// `None` if the word names no class of types.
fn is_in_class(word: &str, ty: Type) -> Option<bool> {
    Some(match word {
        "int" => ty.scalar().is_int(),
        "float" => ty.scalar().is_float(),
        "pointer" => ty.is_ptr(),
        "vector" => ty.is_vector(),
        "ints" => ty.is_vector() && ty.scalar().is_int(),
        "floats" => ty.is_vector() && ty.scalar().is_float(),
        "any" => ty != Type::Void,
        _ => return None,
    })
}

fn fixed_type(word: &str, overloads: &[Type]) -> Option<Type> {
    let first = overloads.first().copied();
    match word {
        "void" => Some(Type::Void),
        "ptr" => Some(Type::PTR),
        "double" => Some(Type::Float(FloatKind::Double)),
        "metadata" => Some(Type::Metadata),
        "0" => first,
        "1" => overloads.get(1).copied(),
        "0.mask" => first.map(|ty| ty.with_scalar(Type::I1)),
        "0.lane" => first.map(Type::scalar),
        "0.checked" => first.map(|ty| Type::tuple([ty, ty.with_scalar(Type::I1)])),
        "0.pair" => first.map(|ty| Type::tuple([ty, ty])),
        _ => word.strip_prefix('i')?.parse().ok().map(Type::Int),
    }
}

/// The full name of the intrinsic `name`, whatever its suffix, when it has the type `ty`. `None`
/// if it is unknown or cannot have that type.
pub fn mangled_name(name: &str, ty: &FunctionType) -> Option<Name> {
    let mut mangled = format!("llvm.{}", base_name(name)?);
    for overload in overloads(name, ty)? {
        mangled.push('.');
        push_mangled(&mut mangled, overload);
    }
    if name.ends_with(SIZED) {
        mangled.push_str(SIZED);
    }
    Some(mangled.into())
}

fn push_mangled(out: &mut String, ty: Type) {
    let _ = match ty {
        Type::Float(FloatKind::BFloat) => write!(out, "bf16"),
        Type::Float(FloatKind::PpcFp128) => write!(out, "ppcf128"),
        Type::Float(kind) => write!(out, "f{}", kind.bits()),
        Type::Ptr(space) => write!(out, "p{space}"),
        Type::Vector(vector) => {
            write!(out, "{}v{}", if vector.scalable { "nx" } else { "" }, vector.lanes)
        }
        Type::Array(array) => write!(out, "a{}", array.len),
        Type::Struct(record) => match &record.name {
            Some(name) => write!(out, "s_{}s", name.trim_matches('"')),
            None => {
                out.push_str("sl_");
                record.fields.iter().for_each(|&field| push_mangled(out, field));
                write!(out, "s")
            }
        },
        _ => out.write_str(&ty.to_string().replace('"', "")),
    };
    if let (Type::Vector(_) | Type::Array(_), Some(element)) = (ty, ty.member(0)) {
        push_mangled(out, element);
    }
}

/// `llvm.foo.p0.i32` for `llvm.foo.p0i8.i32`, the name that it had with typed pointers.
pub(crate) fn without_pointees(name: &str) -> Name {
    let mut kept = Vec::new();
    let mut parts = name.split('.');
    while let Some(part) = parts.next() {
        let lane = part.trim_start_matches(|c: char| "nxv".contains(c) || c.is_ascii_digit());
        let pointee = lane.strip_prefix('p').filter(|_| is_mangled_type(lane));
        let pointee = pointee.map(|rest| rest.trim_start_matches(|c: char| c.is_ascii_digit()));
        let pointee = pointee.filter(|rest| is_mangled_type(rest)).unwrap_or("");
        kept.push(&part[..part.len() - pointee.len()]);
        if pointee.contains("s_") && !pointee.ends_with('s') {
            parts.find(|rest_of_struct_name| rest_of_struct_name.ends_with('s'));
        }
    }
    kept.join(".").into()
}

/// Today's name for an intrinsic that was experimental, with the releases that write it so.
pub(crate) fn promoted_name(name: &str) -> Option<(Name, Releases)> {
    let rest = name.strip_prefix("llvm.experimental.")?;
    let promoted = format!("llvm.{}", rest.replace("reduce.v2.", "reduce."));
    let intrinsic = Intrinsic::named(&promoted)?;
    let is_early =
        rest.starts_with("vector.reduce.") || matches!(intrinsic, VectorInsert | VectorExtract);
    let releases = if is_early { release::since(16) } else { intrinsic.promoted()? };
    Some((promoted.into(), releases))
}

/// `llvm.va_start` for `llvm.va_start.p0`.
pub(crate) fn without_pointer_suffix(name: &str) -> Option<&str> {
    name.trim_end_matches(|c: char| c.is_ascii_digit()).strip_suffix(".p")
}

/// The name that `dialect` has for an intrinsic, where that is not the model's.
pub(crate) fn name_in(name: &str, dialect: Dialect) -> Option<Name> {
    let intrinsic = Intrinsic::named(name)?;
    if intrinsic.promoted().is_some_and(|releases| !dialect.has(releases)) {
        Some(name.replacen("llvm.", "llvm.experimental.", 1).into())
    } else if intrinsic.overloaded().is_some_and(|releases| !dialect.has(releases)) {
        without_pointer_suffix(name).map(Name::from)
    } else {
        name.strip_suffix(SIZED).map(Name::from)
    }
}

/// An operand that an intrinsic had until LLVM 22.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum RetiredOperand {
    /// A lifetime marker's first.
    Size,
    /// It followed the pointer at this index, which now has the attribute `align`.
    AlignmentOf(usize),
}

impl RetiredOperand {
    pub fn of(name: &str) -> Option<Self> {
        match Intrinsic::named(name)? {
            LifetimeStart | LifetimeEnd if !name.ends_with(SIZED) => Some(Self::Size),
            MaskedLoad | MaskedGather => Some(Self::AlignmentOf(0)),
            MaskedStore | MaskedScatter => Some(Self::AlignmentOf(1)),
            _ => None,
        }
    }

    /// What took its place.
    pub fn successor(self) -> Feature {
        if self == Self::Size { Feature::WholeLifetimes } else { Feature::MaskedAlignAttribute }
    }

    pub fn index(self) -> usize {
        match self {
            Self::Size => 0,
            Self::AlignmentOf(pointer) => pointer + 1,
        }
    }

    pub fn ty(self) -> Type {
        if self == Self::Size { Type::I64 } else { Type::I32 }
    }
}
