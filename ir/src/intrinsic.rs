//! The target-independent intrinsics: their signatures, their names, and how both have changed.
//!
//! The model holds each as the newest release has it. A signature is a row of words, the result
//! first. `int`, `float`, `pointer`, `vector`, `ints`, `floats` and `any` each introduce a type
//! that the name spells out. A digit refers to one of those, as it is or through `.mask` (as many
//! `i1`), `.lane` (its element), `.checked` (with an overflow bit) or `.pair`. `!` marks an operand
//! that must be a literal.

use std::fmt::Write;

use smallvec::SmallVec;

use crate::{FloatKind, FunctionType, Name, Type};

/// Ends the name of a lifetime marker that keeps its size, because that may not cover the object.
pub(crate) const SIZED: &str = ".sized";

/// Each name that lost `experimental.`, with the release in which it did.
const PROMOTED: [(&str, u32); 5] = [
    ("vector.reverse", 19),
    ("vector.splice", 19),
    ("vector.interleave2", 19),
    ("vector.deinterleave2", 19),
    ("stepvector", 20),
];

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

/// The signature of an intrinsic, and the first release that has it.
#[rustfmt::skip]
fn signature(name: &str) -> Option<(&'static str, u32)> {
    Some(match base_name(name)? {
        "lifetime.start" | "lifetime.end" if name.ends_with(SIZED) => ("void i64! pointer", 15),
        "lifetime.start" | "lifetime.end" | "va_start" | "va_end" | "stackrestore" => {
            ("void pointer", 15)
        }
        "va_copy" => ("void pointer 0", 15),
        "stacksave" | "thread.pointer" => ("pointer", 15),
        "assume" => ("void i1", 15),
        "trap" | "debugtrap" | "donothing" | "sideeffect" => ("void", 15),
        "ubsantrap" => ("void i8!", 15),
        "experimental.noalias.scope.decl" => ("void metadata", 15),
        "experimental.widenable.condition" => ("i1", 15),
        "memcpy" | "memmove" | "memcpy.inline" => ("void pointer pointer int i1!", 15),
        "memset" | "memset.inline" => ("void pointer i8 int i1!", 15),
        "prefetch" => ("void pointer i32! i32! i32!", 15),
        "objectsize" => ("int pointer i1! i1! i1!", 15),
        "invariant.start" => ("ptr i64! pointer", 15),
        "invariant.end" => ("void ptr i64! pointer", 15),
        "launder.invariant.group" | "strip.invariant.group" => ("pointer 0", 15),
        "threadlocal.address" => ("pointer 0", 16),
        "ptrmask" => ("any 0 int", 15),
        "is.constant" => ("i1 any", 15),
        "ssa.copy" => ("any 0", 15),
        "vscale" => ("int", 15),

        "bswap" | "bitreverse" | "ctpop" => ("int 0", 15),
        "abs" | "ctlz" | "cttz" => ("int 0 i1!", 15),
        "smax" | "smin" | "umax" | "umin" | "sadd.sat" | "uadd.sat" | "ssub.sat" | "usub.sat"
        | "sshl.sat" | "ushl.sat" | "expect" => ("int 0 0", 15),
        "clmul" => ("int 0 0", 22),
        "expect.with.probability" => ("int 0 0 double!", 15),
        "fshl" | "fshr" => ("int 0 0 0", 15),
        "scmp" | "ucmp" => ("int int 1", 19),
        "sadd.with.overflow" | "uadd.with.overflow" | "ssub.with.overflow" | "usub.with.overflow"
        | "smul.with.overflow" | "umul.with.overflow" => ("0.checked int 0", 15),
        "smul.fix" | "umul.fix" | "smul.fix.sat" | "umul.fix.sat" | "sdiv.fix" | "udiv.fix"
        | "sdiv.fix.sat" | "udiv.fix.sat" => ("int 0 0 i32!", 15),

        "fabs" | "sqrt" | "floor" | "ceil" | "trunc" | "rint" | "nearbyint" | "round"
        | "roundeven" | "canonicalize" | "sin" | "cos" | "exp" | "exp2" | "log" | "log2" | "log10"
        | "arithmetic.fence" => ("float 0", 15),
        "exp10" => ("float 0", 18),
        "tan" | "asin" | "acos" | "atan" | "sinh" | "cosh" | "tanh" => ("float 0", 19),
        "copysign" | "minnum" | "maxnum" | "minimum" | "maximum" | "pow" => ("float 0 0", 15),
        "minimumnum" | "maximumnum" | "atan2" => ("float 0 0", 20),
        "fma" | "fmuladd" => ("float 0 0 0", 15),
        "powi" => ("float 0 int", 15),
        "ldexp" => ("float 0 int", 17),
        "frexp" => ("float,int 0", 17),
        "sincos" => ("0.pair float", 20),
        "modf" => ("0.pair float", 21),
        "lround" | "llround" | "lrint" | "llrint" | "fptosi.sat" | "fptoui.sat" => {
            ("int float", 15)
        }
        "is.fpclass" => ("0.mask float i32!", 15),

        "vector.reduce.add" | "vector.reduce.mul" | "vector.reduce.and" | "vector.reduce.or"
        | "vector.reduce.xor" | "vector.reduce.smax" | "vector.reduce.smin" | "vector.reduce.umax"
        | "vector.reduce.umin" => ("0.lane ints", 15),
        "vector.reduce.fmax" | "vector.reduce.fmin" => ("0.lane floats", 15),
        "vector.reduce.fmaximum" | "vector.reduce.fminimum" => ("0.lane floats", 17),
        "vector.reduce.fadd" | "vector.reduce.fmul" => ("0.lane 0.lane floats", 15),
        "vector.reverse" => ("vector 0", 15),
        "vector.splice" => ("vector 0 0 i32!", 15),
        "vector.insert" => ("vector 0 vector i64!", 15),
        "vector.extract" => ("vector vector i64!", 15),
        "stepvector" => ("ints", 15),
        "get.active.lane.mask" => ("ints int 1", 15),
        "masked.load" => ("vector pointer 0.mask 0", 15),
        "masked.store" => ("void vector pointer 0.mask", 15),
        "masked.gather" => ("vector vector 0.mask 0", 15),
        "masked.scatter" => ("void vector vector 0.mask", 15),
        "masked.expandload" => ("vector ptr 0.mask 0", 15),
        "masked.compressstore" => ("void vector ptr 0.mask", 15),
        _ => return None,
    })
}

/// Whether this module knows the intrinsic's signature.
pub fn is_known(name: &str) -> bool {
    signature(name).is_some()
}

/// The first release that has the intrinsic, if it is known.
pub fn since(name: &str) -> Option<u32> {
    signature(name).map(|(_, since)| since)
}

/// The indices of the arguments that are known to take only a literal.
pub fn literal_arguments(name: &str) -> SmallVec<[usize; 4]> {
    let words = signature(name).into_iter().flat_map(|(words, _)| words.split(' ').skip(1));
    words.enumerate().filter(|(_, word)| word.ends_with('!')).map(|(index, _)| index).collect()
}

/// The types that the name spells out, or `None` if the intrinsic is unknown or cannot have `ty`.
pub(crate) fn overloads(name: &str, ty: &FunctionType) -> Option<SmallVec<[Type; 3]>> {
    let words = signature(name)?.0.split(' ').map(|word| word.trim_end_matches('!'));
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
    mangled.extend(name.ends_with(SIZED).then_some(SIZED));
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

/// Today's name for an intrinsic that was experimental, with the last release that wrote it so.
pub(crate) fn promoted_name(name: &str) -> Option<(Name, u32)> {
    let rest = name.strip_prefix("llvm.experimental.")?;
    let promoted = format!("llvm.{}", rest.replace("reduce.v2.", "reduce."));
    let base = base_name(&promoted)?;
    let early =
        base.starts_with("vector.reduce.") || matches!(base, "vector.insert" | "vector.extract");
    let listed = PROMOTED.iter().find(|entry| entry.0 == base).map(|entry| entry.1 - 1);
    Some((promoted.as_str().into(), listed.or(early.then_some(15))?))
}

/// The release from which the name spells out a pointer type that it did not before.
pub(crate) fn overloaded_since(base: &str) -> Option<u32> {
    match base {
        "stacksave" | "stackrestore" => Some(18),
        "va_start" | "va_end" | "va_copy" => Some(19),
        "thread.pointer" => Some(21),
        _ => None,
    }
}

/// The name that `release` has for an intrinsic, where that is not the model's.
pub(crate) fn name_in(name: &str, release: u32) -> Option<Name> {
    let base = base_name(name)?;
    if PROMOTED.iter().any(|&(promoted, since)| promoted == base && release < since) {
        Some(name.replacen("llvm.", "llvm.experimental.", 1).into())
    } else if overloaded_since(base).is_some_and(|since| release < since) {
        Some(format!("llvm.{base}").into())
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
        match base_name(name)? {
            "lifetime.start" | "lifetime.end" if !name.ends_with(SIZED) => Some(Self::Size),
            "masked.load" | "masked.gather" => Some(Self::AlignmentOf(0)),
            "masked.store" | "masked.scatter" => Some(Self::AlignmentOf(1)),
            _ => None,
        }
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
