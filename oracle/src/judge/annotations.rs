//! Sorts attributes and metadata into the enforced, the inert, and the rest.
//!
//! The rest could make the source undefined without the interpreter knowing. A divergence in a
//! function that has any is suspect until it shows without them.

use std::collections::BTreeSet;

use misfold_ir::{Attachment, Attr, AttrList, GlobalId, Module, Name, Op};
use smol_str::format_smolstr;

use crate::tbaa::{fields, type_path};
use crate::words::Words;

static ENFORCED: Words = Words::new(
    "align allocalign allockind allocptr allocsize builtin byref byval captures dead_on_return \
    dead_on_unwind denormal_fpenv dereferenceable dereferenceable_or_null inalloca initializes memory \
    mustprogress noalias nobuiltin nocallback nocreateundeforpoison nofpclass nofree nonnull norecurse \
    noreturn nosync noundef nounwind null_pointer_is_valid preallocated range readnone readonly returned \
    returns_twice sret strictfp vscale_range willreturn writable writeonly",
);

/// These say how a value is passed. They bear on machine code, and on no run of IR.
static CONVENTIONS: Words = Words::new("inreg nest noext signext swiftasync swiftself zeroext");

/// LLVM concludes nothing from these about what a function does. They guide it or hold it back.
static INERT: Words = Words::new(
    "alignstack alwaysinline cold convergent disable_sanitizer_instrumentation elementtype flatten \
    fn_ret_thunk_extern hot hybrid_patchable immarg inlinehint jumptable minsize nocf_check \
    nodivergencesource noduplicate noimplicitfloat noinline noipa nomerge nonlazybind nooutline noprofile \
    noredzone nosanitize_bounds nosanitize_coverage optdebug optforfuzzing optnone optsize safestack \
    sanitize_address sanitize_alloc_token sanitize_hwaddress sanitize_memory sanitize_memtag \
    sanitize_numerical_stability sanitize_realtime sanitize_realtime_blocking sanitize_thread sanitize_type \
    shadowcallstack skipprofile speculative_load_hardening ssp sspreq sspstrong uwtable",
);

static INERT_METADATA: Words = Words::new(
    "DIAssignID alloc_token annotation callee_type callsite dbg heapallocsite inline_history irr_loop \
    make.implicit memprof misexpect nontemporal nosanitize pcsections prof srcloc unpredictable",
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
        key => !ENFORCED.contains(key) && !INERT.contains(key) && !CONVENTIONS.contains(key),
    }
}

/// `llvm.loop` can ask for progress, which is enforced. Its other claims need `llvm.access.group`.
fn is_unmodelled_attachment(module: &Module, attachment: &Attachment) -> bool {
    let Attachment::Other(kind, metadata) = attachment else { return false };
    match kind.as_str() {
        "tbaa" => type_path(module, metadata).is_none(),
        "tbaa.struct" => fields(module, metadata).is_none(),
        "alias.scope" | "noalias" | "llvm.loop" => false,
        _ => !is_inert_attachment(kind),
    }
}

/// The positions of the result's attributes and of the others.
const ON_CALL: [Position; 2] = [Position::Other, Position::Declaration];

fn on_function(has_body: bool) -> [Position; 2] {
    if has_body {
        [Position::DefinitionResult, Position::Other]
    } else {
        [Position::Declaration; 2]
    }
}

/// The names of the unmodelled annotations in all that `function` reaches.
pub fn unmodelled(module: &Module, function: GlobalId) -> Vec<Name> {
    let (mut names, mut kinds) = (BTreeSet::new(), BTreeSet::new());
    let mut scan = |list: &AttrList, [result, rest]: [Position; 2]| {
        let others = list.params.iter().chain([&list.function]).map(|attrs| (attrs, rest));
        for (attrs, position) in others.chain([(&list.result, result)]) {
            names.extend(
                attrs
                    .iter()
                    .filter(|attr| is_unmodelled(attr, position))
                    .map(|attr| Name::from(attr.key())),
            );
        }
    };
    for function in module.reachable([function]).into_iter().filter_map(|id| module[id].function())
    {
        scan(&function.attrs, on_function(function.body.is_some()));
        for inst in function.body.iter().flat_map(|body| body.insts().map(move |id| &body[id])) {
            if let Some(call) = inst.call() {
                scan(&call.attrs, ON_CALL);
            }
            let found = inst.attachments.iter().filter(|it| is_unmodelled_attachment(module, it));
            kinds.extend(found.map(|it| format_smolstr!("!{}", it.kind())));
        }
    }
    kinds.into_iter().chain(names).collect()
}

/// Whether some function that this one reaches handles exceptions as on Windows. None is thrown there.
pub fn has_funclets(module: &Module, function: GlobalId) -> bool {
    let has_personality =
        |id: &GlobalId| module[*id].function().is_some_and(|it| !it.extras.is_empty());
    let is_funclet = |op: &Op| matches!(op, Op::CatchPad | Op::CleanupPad);
    let mut bodies = module
        .reachable([function])
        .into_iter()
        .filter(has_personality)
        .filter_map(|id| module[id].body());
    bodies.any(|body| body.insts().any(|id| is_funclet(&body[id].op)))
}

/// The module without the annotations that a [`Divergence`](crate::Divergence) lists as unmodelled.
pub fn without_unmodelled(module: &Module) -> Module {
    let strip = |list: &mut AttrList, [result, rest]: [Position; 2]| {
        list.result.retain(|attr| !is_unmodelled(attr, result));
        for attrs in list.params.iter_mut().chain([&mut list.function]) {
            attrs.retain(|attr| !is_unmodelled(attr, rest));
        }
    };
    let mut stripped = module.clone();
    for &id in module.globals() {
        let Some(function) = stripped[id].function_mut() else { continue };
        strip(&mut function.attrs, on_function(function.body.is_some()));
        let Some(body) = &mut function.body else { continue };
        body.for_each_inst_mut(|_, inst| {
            if let Some(call) = inst.call_mut() {
                strip(&mut call.attrs, ON_CALL);
            }
            inst.attachments.retain(|it| !is_unmodelled_attachment(module, it));
        });
    }
    stripped
}
