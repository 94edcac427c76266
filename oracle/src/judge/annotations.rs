//! Sorts attributes and metadata into the enforced, the inert, and the rest.
//!
//! The rest could make the source undefined without the interpreter knowing. A divergence in a
//! function that has any is suspect until it shows without them.

use std::collections::BTreeSet;

use misfold_ir::{Attachment, Attr, AttrList, GlobalId, Module, Name};

use crate::words::Words;

static ENFORCED: Words = Words::new(
    "align allocalign allockind allocptr allocsize builtin byref byval captures dead_on_return \
    dereferenceable dereferenceable_or_null inalloca initializes memory mustprogress noalias nobuiltin nofpclass nofree \
    nonnull norecurse noreturn noundef null_pointer_is_valid preallocated range readnone readonly returned returns_twice \
    sret vscale_range willreturn writable writeonly",
);

/// These have no bearing on a run with one thread, no unwinding, and stand-ins that never call back.
static INERT: Words = Words::new(
    "alignstack alwaysinline cold convergent dead_on_unwind disable_sanitizer_instrumentation elementtype \
    fn_ret_thunk_extern hot immarg inlinehint inreg jumptable minsize nest nocallback nocf_check nocreateundeforpoison \
    nodivergencesource noduplicate noext noimplicitfloat noinline nomerge nonlazybind noprofile noredzone nosanitize_bounds \
    nosanitize_coverage nosync nounwind optdebug optforfuzzing optnone optsize safestack sanitize_address sanitize_hwaddress \
    sanitize_memory sanitize_memtag sanitize_thread shadowcallstack signext skipprofile speculative_load_hardening ssp sspreq \
    sspstrong strictfp swiftasync swiftself uwtable zeroext",
);

/// `llvm.loop` can ask for progress, which is enforced. Its other claims need `llvm.access.group`.
static INERT_METADATA: Words = Words::new(
    "DIAssignID annotation callsite dbg heapallocsite irr_loop llvm.loop make.implicit memprof \
    misexpect mmra nontemporal nosanitize pcsections prof srcloc unpredictable",
);

pub fn is_inert_attribute(attr: &Attr) -> bool {
    match attr {
        Attr::String(key, _) => !key.contains("fp-math"),
        _ => INERT.contains(attr.key()),
    }
}

pub fn is_inert_attachment(kind: &str) -> bool {
    INERT_METADATA.contains(kind)
}

/// Where a set of attributes stands.
#[derive(Clone, Copy, PartialEq)]
enum Position {
    DefinitionResult,
    /// A stand-in keeps its promises, and an intrinsic's follow from its name.
    Declaration,
    Other,
}

fn is_unmodelled(attr: &Attr, position: Position) -> bool {
    match attr.key() {
        _ if matches!(attr, Attr::String(..)) => false,
        "noalias" => position == Position::DefinitionResult,
        "speculatable" => position != Position::Declaration,
        key => !ENFORCED.contains(key) && !INERT.contains(key),
    }
}

/// Takes the unmodelled annotations off a function, and adds their names to `names`.
fn strip(function: &mut misfold_ir::Function, names: &mut BTreeSet<Name>) {
    let mut strip_list = |list: &mut AttrList, result: Position, rest: Position| {
        let others = list.params.iter_mut().chain([&mut list.function]).map(|attrs| (attrs, rest));
        for (attrs, position) in others.chain([(&mut list.result, result)]) {
            let found: Vec<Name> = attrs
                .iter()
                .filter(|attr| is_unmodelled(attr, position))
                .map(|attr| attr.key().into())
                .collect();
            if !found.is_empty() {
                attrs.retain(|attr| !is_unmodelled(attr, position));
                names.extend(found);
            }
        }
    };
    let Some(body) = &mut function.body else {
        return strip_list(&mut function.attrs, Position::Declaration, Position::Declaration);
    };
    strip_list(&mut function.attrs, Position::DefinitionResult, Position::Other);
    let mut kinds = Vec::new();
    body.for_each_inst_mut(|_, inst| {
        if let Some(call) = inst.call_mut() {
            strip_list(&mut call.attrs, Position::Other, Position::Declaration);
        }
        let is_unmodelled =
            |it: &mut _| matches!(it, Attachment::Other(kind, _) if !is_inert_attachment(kind));
        let stripped = inst.attachments.extract_if(.., is_unmodelled);
        kinds.extend(stripped.map(|it| smol_str::format_smolstr!("!{}", it.kind())));
    });
    names.extend(kinds);
}

/// The names of the unmodelled annotations in all that `function` reaches.
pub fn unmodelled(module: &Module, function: GlobalId) -> Vec<Name> {
    let mut names = BTreeSet::new();
    for id in module.reachable([function]) {
        if let Some(function) = module[id].function() {
            strip(&mut function.clone(), &mut names);
        }
    }
    names.into_iter().collect()
}

/// The module without the annotations that a [`Divergence`](crate::Divergence) lists as unmodelled.
pub fn without_unmodelled(module: &Module) -> Module {
    let mut stripped = module.clone();
    for &id in module.globals() {
        if let Some(function) = stripped[id].function_mut() {
            strip(function, &mut BTreeSet::new());
        }
    }
    stripped
}
