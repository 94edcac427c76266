//! The functions that LLVM knows by name.
//!
//! It may rewrite a call to any of them by what the function means. So a stand-in will do only
//! while both sides make the same calls, and only if it does nothing that LLVM knows to be false.

use misfold_ir::{Attrs, Global};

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
const PREFIXES: &str = "_Znw _Zna _Zdl _Zda ??2@ ??3@ ??_U@ ??_V@ _ZSt9terminate __cxa_atexit __cxa_guard \
     __atomic_ __isoc99_ __kmpc_ omp_ objc_ __size_returning_new __sinpi __cospi __sincospi __str";

/// Whether LLVM knows more of the function than a stand-in keeps to, such as how many bytes it
/// allocates or needs, or that it returns an argument.
pub fn is_closely_known(name: &str) -> bool {
    ["_", "?", "omp_", "objc_", "mem", "b", "strn", "strl", "stp", "strcat", "strcpy", "wcs"]
        .iter()
        .any(|prefix| name.starts_with(prefix))
        || ["alloc", "align", "free"].iter().any(|part| name.contains(part))
        || MATH.contains(name)
        || name.strip_suffix(['f', 'l']).is_some_and(|stem| MATH.contains(stem))
}

/// Whether an optimizer may take a call to `callee` for a call to the C or C++ library.
pub fn is_library_call(callee: &Global, call: &Attrs, caller: &Attrs) -> bool {
    let name = callee.name().as_str();
    let is_listed = |list: &Words, word: Option<&str>| word.is_some_and(|word| list.contains(word));
    let is_known = [Some(name), name.strip_suffix(['f', 'l'])]
        .into_iter()
        .any(|stem| is_listed(&MATH, stem))
        || [Some(name), name.strip_suffix("64"), name.strip_suffix("_unlocked")]
            .into_iter()
            .any(|stem| is_listed(&OTHERS, stem))
        || name.contains(['_', '?']) && PREFIXES.split(' ').any(|prefix| name.starts_with(prefix))
        || name.starts_with("__") && (name.ends_with("_chk") || name.ends_with("_finite"));
    // Where LLVM may assume nothing of it, a definition is an ordinary function.
    let is_disowned = call.has("nobuiltin") || caller.string("no-builtins").is_some();
    is_known && !callee.linkage.is_local() && !(is_disowned && callee.body().is_some())
}
