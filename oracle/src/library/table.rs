//! Which library functions and intrinsics are modelled, and as what.

use misfold_ir::{Attr, AttrList, DataLayout, FunctionType, Intrinsic, Type};

use super::exceptions::Runtime;
use super::printf::Output;
use super::strings::StringOp;
use super::{Allocation, Builtin, MALLOC_ALIGN};
use crate::contract::Contract;
use crate::varargs::VaList;

/// Whether `ty` fits a signature such as `p:pi`: the result, then the parameters, each a pointer,
/// an integer or void.
pub fn fits(signature: &str, ty: &FunctionType) -> bool {
    let letter = |ty: &Type| match ty {
        Type::Ptr(_) => 'p',
        Type::Int(..=64) => 'i',
        Type::Void => 'v',
        _ => '?',
    };
    signature.chars().eq([letter(&ty.result), ':'].into_iter().chain(ty.params.iter().map(letter)))
}

pub fn function(name: &str, ty: &FunctionType, layout: &DataLayout) -> Option<Builtin> {
    use Builtin::*;
    // An allocator that takes no `size_t` only shares the name, and promises no alignment.
    let size_t = Type::Int(layout.pointer(0).index_bits);
    let is_libc = ty.params.iter().all(|ty| ty.is_ptr() || *ty == size_t);
    let least_align = if is_libc { MALLOC_ALIGN } else { 1 };
    let malloc = Allocation { size: 0, count: None, align: None, is_zeroed: false, least_align };
    let (signature, builtin) = match name {
        "malloc" | "_Znwm" | "_Znam" | "_Znwj" | "_Znaj" => ("p:i", Allocate(malloc)),
        "calloc" => ("p:ii", Allocate(Allocation { count: Some(1), is_zeroed: true, ..malloc })),
        "aligned_alloc" => ("p:ii", Allocate(Allocation { size: 1, align: Some(0), ..malloc })),
        "realloc" => ("p:pi", Reallocate(Allocation { size: 1, ..malloc })),
        "free" | "_ZdlPv" | "_ZdaPv" => ("v:p", Free),
        "_ZdlPvm" | "_ZdaPvm" | "_ZdlPvj" | "_ZdaPvj" => ("v:pi", Free),
        "memcpy" | "memmove" => {
            ("p:ppi", Copy { may_overlap: name == "memmove", returns_end: false })
        }
        "mempcpy" => ("p:ppi", Copy { may_overlap: false, returns_end: true }),
        "memset" => ("p:pii", Set),
        "exit" | "_Exit" => ("v:i", Exit),
        "abort" => ("v:", Abort),
        "memcmp" | "bcmp" => {
            ("i:ppi", Text(StringOp::CompareBytes { is_ordered: name == "memcmp" }))
        }
        "memchr" | "memrchr" => ("p:pii", Text(StringOp::FindByte { last: name == "memrchr" })),
        "strlen" => ("i:p", Text(StringOp::Length)),
        "strnlen" => ("i:pi", Text(StringOp::Length)),
        "strcmp" => ("i:pp", Text(StringOp::Compare)),
        "strncmp" => ("i:ppi", Text(StringOp::Compare)),
        "strchr" | "strrchr" => ("p:pi", Text(StringOp::Find { last: name == "strrchr" })),
        "strcpy" | "stpcpy" => ("p:pp", Text(StringOp::Copy { returns_end: name == "stpcpy" })),
        "strncpy" => ("p:ppi", Text(StringOp::CopyPadded)),
        "strcat" => ("p:pp", Text(StringOp::Append)),
        "printf" => ("i:p", Print(Output::Formatted { has_stream: false })),
        "fprintf" => ("i:pp", Print(Output::Formatted { has_stream: true })),
        "puts" => ("i:p", Print(Output::Text)),
        "fputs" => ("i:pp", Print(Output::Text)),
        "putchar" => ("i:i", Print(Output::Char)),
        "fputc" | "putc" => ("i:ip", Print(Output::Char)),
        "fwrite" => ("i:piip", Print(Output::Block)),
        _ => return None,
    };
    fits(signature, ty).then_some(builtin)
}

/// The C++ runtime. In a comparison a stand-in will do, since LLVM knows nothing of what it does.
pub fn runtime(name: &str, ty: &FunctionType) -> Option<Builtin> {
    let (signature, function) = match name.strip_prefix("__cxa_")? {
        "allocate_exception" => ("p:i", Runtime::Allocate),
        "free_exception" => ("v:p", Runtime::Discard),
        "throw" => ("v:ppp", Runtime::Throw),
        "rethrow" => ("v:", Runtime::Rethrow),
        "get_exception_ptr" => ("p:p", Runtime::Look),
        "begin_catch" => ("p:p", Runtime::BeginCatch),
        "end_catch" => ("v:", Runtime::EndCatch),
        _ => return None,
    };
    fits(signature, ty).then_some(Builtin::Exceptions(function))
}

pub fn intrinsic(intrinsic: Intrinsic, ty: &FunctionType, list: VaList) -> Option<Builtin> {
    use Intrinsic::*;
    let (signatures, builtin): (&[&str], _) = match intrinsic {
        Memcpy | MemcpyInline | Memmove => {
            (&["v:ppii"], Builtin::Copy { may_overlap: intrinsic == Memmove, returns_end: false })
        }
        Memset | MemsetInline => (&["v:piii"], Builtin::Set),
        MemsetPattern if ty.params.len() == 4 && ty.params[0].is_ptr() => {
            return Some(Builtin::SetPattern);
        }
        LifetimeStart => (&["v:p", "v:ip"], Builtin::Lifetime { starts: true }),
        LifetimeEnd => (&["v:p", "v:ip"], Builtin::Lifetime { starts: false }),
        VaStart => (&["v:p"], Builtin::VaStart(list)),
        VaCopy => (&["v:pp"], Builtin::VaCopy(list)),
        VaEnd => (&["v:p"], Builtin::VaEnd(list)),
        StackSave => (&["p:"], Builtin::StackSave),
        StackRestore => (&["v:p"], Builtin::StackRestore),
        SideEffect => (&["v:"], Builtin::SideEffect),
        Trap | UbsanTrap => (&["v:", "v:i"], Builtin::Trap),
        _ => return None,
    };
    signatures.iter().any(|signature| fits(signature, ty)).then_some(builtin)
}

/// A function that `allockind` says is an allocator, such as Rust's.
pub fn allocator(attrs: &AttrList, ty: &FunctionType) -> Option<Builtin> {
    let text = |keyword| {
        if let Attr::Other(_, text) = attrs.function.get(keyword)? { Some(text) } else { None }
    };
    let has_kind = |kind| {
        text("allockind")
            .is_some_and(|kinds| kinds.trim_matches('"').split(',').any(|word| word == kind))
    };
    let takes_pointer =
        attrs.param(0).has("allocptr") && ty.params.first().is_some_and(|ty| ty.is_ptr());
    if has_kind("free") {
        return (takes_pointer && ty.result == Type::Void).then_some(Builtin::Free);
    }
    if !ty.result.is_ptr() || !ty.params.iter().all(|ty| ty.is_int() || ty.is_ptr()) {
        return None;
    }
    let mut sizes = text("allocsize")?
        .split(',')
        .map(|index| index.trim().parse().ok().filter(|&index| index < ty.params.len()));
    let align = (0..ty.params.len()).find(|&index| attrs.param(index).has("allocalign"));
    let allocation = Allocation {
        size: sizes.next()??,
        count: sizes.next().flatten(),
        align,
        is_zeroed: has_kind("zeroed"),
        least_align: Contract::of(attrs.result.iter()).align,
    };
    if has_kind("realloc") {
        return takes_pointer.then_some(Builtin::Reallocate(allocation));
    }
    has_kind("alloc").then_some(Builtin::Allocate(allocation))
}
