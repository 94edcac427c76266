//! The functions that LLVM knows by name.
//!
//! It may rewrite a call to any of them by what the function means, so no stand-in will do. Such a
//! call is either modelled or unsupported.

use misfold_ir::{Attr, AttrList, Attrs, DataLayout, FunctionType, Global, Type};

use super::builtin::{Allocation, Builtin, MALLOC_ALIGN};
use super::printf::Output;
use super::strings::StringOp;
use crate::contract::Contract;
use crate::words::Words;

/// Each may also end in `f` or `l`.
static MATH: Words = Words::new(
    "acos acosh asin asinh atan atan2 atanh cabs cbrt ceil copysign cos cosh erf erfc exp exp10 exp2 \
    expm1 fabs fdim floor fma fmax fmaximum_num fmin fminimum_num fmod frexp hypot ilogb ldexp lgamma llrint llround log \
    log10 log1p log2 logb lrint lround modf nan nearbyint nextafter nexttoward pow remainder remquo rint round roundeven \
    scalbln scalbn sin sincos sinh sqrt tan tanh tgamma trunc",
);

/// Each may also end in `64` or `_unlocked`.
static OTHERS: Words = Words::new(
    "abort abs access aligned_alloc atexit atof atoi atol atoll bcmp bcopy bzero calloc chmod chown \
    clearerr closedir ctermid execl execle execlp execv execvP execve execvp execvpe exit _Exit fclose fdopen feof ferror \
    fflush ffs ffsl ffsll fgetc fgetpos fgets fileno fiprintf flockfile fls flsl flsll fopen fork fprintf fputc fputs fread \
    free fscanf fseek fseeko fsetpos fstat fstatvfs ftell ftello ftrylockfile funlockfile fwrite getc getchar getenv \
    getitimer getlogin_r getpwnam gets gettimeofday htonl htons iprintf isascii isdigit labs lchown llabs lstat malloc \
    memalign memccpy memchr memcmp memcpy memmove mempcpy memrchr memset memset_pattern16 memset_pattern4 memset_pattern8 \
    mkdir mktime ntohl ntohs open opendir pclose perror popen posix_memalign pread printf putc putchar puts pvalloc pwrite \
    qsort read readlink realloc reallocarray reallocf realpath remove rename rewind rmdir scanf setbuf setitimer setvbuf \
    siprintf snprintf sprintf sscanf stat statvfs stpcpy stpncpy strcasecmp strcat strchr strcmp strcoll strcpy strcspn \
    strdup strlcat strlcpy strlen strncasecmp strncat strncmp strncpy strndup strnlen strpbrk strrchr strspn strstr strtod \
    strtof strtok strtok_r strtol strtold strtoll strtoul strtoull strxfrm system times tmpfile toascii uname ungetc unlink \
    unsetenv utime utimes valloc vec_calloc vec_free vec_malloc vec_realloc vfprintf vfscanf vprintf vscanf vsnprintf \
    vsprintf vsscanf wcslen write _IO_getc _IO_putc",
);

/// Operators `new` and `delete`, checked variants, and the runtimes' own.
const PREFIXES: [&str; 22] = [
    "_Znw",
    "_Zna",
    "_Zdl",
    "_Zda",
    "??2@",
    "??3@",
    "??_U@",
    "??_V@",
    "_ZSt9terminate",
    "__cxa_atexit",
    "__cxa_guard",
    "__cxa_throw",
    "__atomic_",
    "__isoc99_",
    "__kmpc_",
    "omp_",
    "objc_",
    "__size_returning_new",
    "__sinpi",
    "__cospi",
    "__sincospi",
    "__str",
];

/// Whether an optimizer may take a call to `callee` for a call to the C or C++ library.
pub fn is_library_call(callee: &Global, call: &Attrs, caller: &Attrs) -> bool {
    let name = callee.name().as_str();
    let is_listed = |list: &Words, word: Option<&str>| word.is_some_and(|word| list.contains(word));
    let is_known =
        [Some(name), name.strip_suffix(['f', 'l'])].into_iter().any(|stem| is_listed(&MATH, stem))
            || [Some(name), name.strip_suffix("64"), name.strip_suffix("_unlocked")]
                .into_iter()
                .any(|stem| is_listed(&OTHERS, stem))
            || PREFIXES.iter().any(|prefix| name.starts_with(prefix))
            || name.starts_with("__") && (name.ends_with("_chk") || name.ends_with("_finite"));
    // Where LLVM may assume nothing of it, a definition is an ordinary function.
    let is_disowned = call.has("nobuiltin") || caller.string("no-builtins").is_some();
    is_known && !callee.linkage.is_local() && !(is_disowned && callee.body().is_some())
}

/// Whether `ty` fits a signature such as `p:pi`: the result, then the parameters, each a pointer,
/// an integer or void.
fn fits(signature: &str, ty: &FunctionType) -> bool {
    let letter = |ty: &Type| match ty {
        Type::Ptr(_) => 'p',
        Type::Int(..=64) => 'i',
        Type::Void => 'v',
        _ => '?',
    };
    signature.chars().eq([letter(&ty.result), ':'].into_iter().chain(ty.params.iter().map(letter)))
}

pub(super) fn function(name: &str, ty: &FunctionType, layout: &DataLayout) -> Option<Builtin> {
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

pub(super) fn intrinsic(name: &str, ty: &FunctionType) -> Option<Builtin> {
    use Builtin::*;
    let (signatures, builtin): (&[&str], _) = match name {
        "memcpy" | "memcpy.inline" | "memmove" => {
            (&["v:ppii"], Copy { may_overlap: name == "memmove", returns_end: false })
        }
        "memset" | "memset.inline" => (&["v:piii"], Set),
        "memset.pattern" if ty.params.len() == 4 && ty.params[0].is_ptr() => {
            return Some(SetPattern);
        }
        "lifetime.start" | "lifetime.end" => {
            (&["v:p", "v:ip"], Lifetime { starts: name == "lifetime.start" })
        }
        "stacksave" => (&["p:"], StackSave),
        "stackrestore" => (&["v:p"], StackRestore),
        "sideeffect" => (&["v:"], SideEffect),
        "trap" | "ubsantrap" => (&["v:", "v:i"], Trap),
        _ => return None,
    };
    signatures.iter().any(|signature| fits(signature, ty)).then_some(builtin)
}

/// A function that `allockind` says is an allocator, such as Rust's.
pub(super) fn allocator(attrs: &AttrList, ty: &FunctionType) -> Option<Builtin> {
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
    ty.params
        .iter()
        .all(|ty| ty.is_int() || ty.is_ptr())
        .then_some(())
        .filter(|()| ty.result.is_ptr())?;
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
    match has_kind("realloc") {
        true => takes_pointer.then_some(Builtin::Reallocate(allocation)),
        false => has_kind("alloc").then_some(Builtin::Allocate(allocation)),
    }
}
