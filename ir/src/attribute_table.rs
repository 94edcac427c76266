//! What LLVM knows of each attribute: where it may stand, on what types, and since which release.

use crate::{Releases, Type, release};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Place {
    Function,
    Result,
    Parameter,
}

#[derive(Clone, Copy)]
pub(crate) struct AttrRule {
    pub places: &'static [Place],
    pub fits: fn(Type) -> bool,
    pub releases: Releases,
}

/// The classes that `nofpclass` names, larger groups first.
pub(crate) const FLOAT_CLASSES: [(&str, u32); 16] = [
    ("all", 0x3ff),
    ("nan", 0x003),
    ("snan", 0x001),
    ("qnan", 0x002),
    ("inf", 0x204),
    ("ninf", 0x004),
    ("pinf", 0x200),
    ("zero", 0x060),
    ("nzero", 0x020),
    ("pzero", 0x040),
    ("sub", 0x090),
    ("nsub", 0x010),
    ("psub", 0x080),
    ("norm", 0x108),
    ("nnorm", 0x008),
    ("pnorm", 0x100),
];

pub(crate) fn holds_floats(ty: Type) -> bool {
    match ty {
        Type::Array(array) => holds_floats(array.element),
        Type::Struct(record) => record.fields.first().is_some_and(|&first| {
            first.scalar().is_float() && record.fields.iter().all(|&field| field == first)
        }),
        _ => ty.scalar().is_float(),
    }
}

/// `None` for a keyword that no release up to the newest has.
#[rustfmt::skip]
pub(crate) fn attr_rule(keyword: &str) -> Option<AttrRule> {
    use Place::*;
    let rule = |places, fits, since| Some(AttrRule { places, fits, releases: release::since(since) });
    let any: fn(Type) -> bool = |_| true;
    let function = |since| rule(&[Function], any, since);
    let pointer_parameter = |since| rule(&[Parameter], Type::is_ptr, since);
    let value = |fits, since| rule(&[Parameter, Result], fits, since);
    match keyword {
        "noundef" => value(|ty| ty != Type::Void, 15),
        "inreg" => value(any, 15),
        "signext" | "zeroext" => value(Type::is_int, 15),
        "noext" => value(Type::is_int, 20),
        "align" => value(|ty| ty.scalar().is_ptr(), 15),
        "nonnull" | "noalias" | "dereferenceable" | "dereferenceable_or_null" => {
            value(Type::is_ptr, 15)
        }
        "nofpclass" => value(holds_floats, 17),
        "range" => value(|ty| ty.scalar().is_int(), 19),

        "captures" | "readnone" | "readonly" | "writeonly" | "byval" | "byref" | "sret"
        | "inalloca" | "elementtype" | "nest" | "swifterror" | "allocptr" => pointer_parameter(15),
        "writable" | "dead_on_unwind" => pointer_parameter(18),
        "initializes" => pointer_parameter(19),
        "dead_on_return" => pointer_parameter(21),
        "allocalign" => rule(&[Parameter], Type::is_int, 15),
        "immarg" | "returned" | "swiftself" | "swiftasync" => rule(&[Parameter], any, 15),
        "nofree" | "preallocated" => rule(&[Function, Parameter], any, 15),
        "alignstack" => rule(&[Function, Parameter, Result], any, 15),

        "allockind" | "allocsize" | "alwaysinline" | "builtin" | "cold" | "convergent"
        | "disable_sanitizer_instrumentation" | "fn_ret_thunk_extern" | "hot" | "inlinehint"
        | "jumptable" | "memory" | "minsize" | "mustprogress" | "naked" | "nobuiltin"
        | "nocallback" | "nocf_check" | "noduplicate" | "noimplicitfloat" | "noinline" | "nomerge"
        | "nonlazybind" | "noprofile" | "norecurse" | "noredzone" | "noreturn"
        | "nosanitize_bounds" | "nosanitize_coverage" | "nosync" | "nounwind"
        | "null_pointer_is_valid" | "optforfuzzing" | "optnone" | "optsize" | "presplitcoroutine"
        | "returns_twice" | "safestack" | "sanitize_address" | "sanitize_hwaddress"
        | "sanitize_memory" | "sanitize_memtag" | "sanitize_thread" | "shadowcallstack"
        | "speculatable" | "speculative_load_hardening" | "ssp" | "sspreq" | "sspstrong"
        | "strictfp" | "uwtable" | "vscale_range" | "willreturn" => function(15),
        "skipprofile" => function(16),
        "optdebug" | "coro_only_destroy_when_complete" => function(18),
        "hybrid_patchable" | "sanitize_numerical_stability" => function(19),
        "coro_elide_safe" | "nodivergencesource" | "sanitize_realtime"
        | "sanitize_realtime_blocking" | "sanitize_type" => function(20),
        "nocreateundeforpoison" | "sanitize_alloc_token" => function(22),
        "denormal_fpenv" | "flatten" | "noipa" | "nooutline" => function(23),
        "nofreeobj" => value(Type::is_ptr, 24),
        _ => None,
    }
}
