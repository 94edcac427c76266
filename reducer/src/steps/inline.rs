//! Making two functions one.

use misfold_ir::{Call, GlobalId, Inst, Module, Op, Type};
use rustc_hash::FxHashMap;

use super::instructions;
use crate::draft::{At, Draft, Edit, edit, plain};

fn use_counts(module: &Module) -> FxHashMap<GlobalId, u32> {
    let mut uses = FxHashMap::<GlobalId, u32>::default();
    module
        .globals()
        .iter()
        .for_each(|&id| module[id].visit_globals(&mut |used| *uses.entry(used).or_default() += 1));
    uses
}

/// Inlines each function that is used only once.
pub(super) fn inline_calls(module: &Module) -> Vec<Edit> {
    let uses = use_counts(module);
    let calls = instructions(module).filter(|(_, _, inst)| matches!(inst.op, Op::Call(_)));
    let inlinable = calls.filter_map(|(at, body, inst)| {
        let callee = body.as_global(inst.callee()?)?;
        (uses[&callee] == 1 && callee != at.function && module[callee].body().is_some())
            .then_some((at, callee))
    });
    inlinable.map(|(at, callee)| edit(move |draft| inline(draft, at, callee))).collect()
}

/// Puts each function that nothing uses at the start of the one before it.
pub(super) fn join_functions(module: &Module) -> Vec<Edit> {
    let uses = use_counts(module);
    let ids: Vec<_> = module.definitions().map(|(id, _)| id).collect();
    let join = |(function, joined): (GlobalId, GlobalId)| {
        edit(move |draft| {
            draft.body(joined)?;
            let (ty, address) =
                (draft.module[joined].function()?.ty, draft.module.address_of(joined));
            let body = draft.body(function)?;
            let callee = body.constant(address);
            let args: Vec<_> = ty.params.iter().map(|&param| body.constant(plain(param))).collect();
            let inst = body.insert(body.entry(), 0, Inst::new_call(Call::new(ty), callee, args));
            inline(draft, At { function, inst }, joined)
        })
    };
    let pairs = ids.windows(2).rev().map(|pair| (pair[0], pair[1]));
    pairs.filter(|(_, joined)| !uses.contains_key(joined)).map(join).collect()
}

fn inline(draft: &mut Draft, call: At, callee: GlobalId) -> Option<()> {
    draft.settle(callee);
    draft.settle(call.function);
    let ty = draft.inst(call)?.call()?.ty;
    let mut source = draft.module[callee].clone();
    source.strip_debug_info(&draft.module);
    // With debug info, a call that could be inlined must have a location.
    let location = draft.inst(call)?.attachments.iter().find(|it| it.kind() == "dbg").cloned();
    source
        .body_mut()?
        .for_each_inst_mut(|_, inst| inst.attachments.extend(inst.call().and(location.clone())));
    let source = source.function().filter(|function| function.ty == ty)?;
    let inner = source.body.as_ref()?;
    let caller = draft.module[call.function].function_mut()?;
    if caller.extras.is_empty() {
        caller.extras.clone_from(&source.extras);
    }
    let body = caller.body.as_mut()?;
    let (block, index) = body.position(call.inst)?;
    let rest = body.split_block(block, index + 1, "");
    let args = body[call.inst].args().to_vec();
    let (entry, results) = body.inline(inner, &args, block, rest);
    let jump = body.terminator(block)?;
    body[jump].blocks[0] = entry;
    if ty.result != Type::Void {
        let result = match &results[..] {
            [] => body.constant(plain(ty.result)),
            [(value, _)] => *value,
            _ => body.insert(rest, 0, Inst::phi(ty.result, results)).into(),
        };
        body.replace_uses(call.inst.into(), result);
    }
    body.remove(call.inst);
    super::flow::merge(draft, At { inst: jump, ..call }, entry);
    draft.module.retain(|id, _| id != callee);
    Some(())
}
