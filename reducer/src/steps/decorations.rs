//! Flags, attributes, and the like.

use misfold_ir::{Attr, AttrList, Attrs, GlobalId, Inst, InstId, Module, Op};

use super::instructions;
use crate::draft::{At, Draft, Edit, edit};

fn attribute_list(
    draft: &mut Draft,
    function: GlobalId,
    call: Option<InstId>,
) -> Option<&mut AttrList> {
    match call {
        Some(inst) => Some(&mut draft.inst(At { function, inst })?.call_mut()?.attrs),
        None => Some(&mut draft.module[function].function_mut()?.attrs),
    }
}

pub(super) fn remove_attributes(module: &Module) -> Vec<Edit> {
    let own =
        module.globals().iter().filter_map(|&id| Some((id, None, &module[id].function()?.attrs)));
    let calls = instructions(module)
        .filter_map(|(at, _, inst)| Some((at.function, Some(at.inst), &inst.call()?.attrs)));
    let mut edits = Vec::new();
    for (function, call, list) in calls.chain(own) {
        for (index, set) in
            [&list.function, &list.result].into_iter().chain(&list.params).enumerate()
        {
            // Backwards, because `optnone` must go before `noinline` can.
            edits.extend(set.iter().rev().cloned().map(|attr: Attr| {
                edit(move |draft| {
                    let set: &mut Attrs =
                        attribute_list(draft, function, call)?.sets_mut().nth(index)?;
                    set.retain(|other| *other != attr);
                    Some(())
                })
            }));
        }
    }
    edits
}

/// Each takes one mark from an instruction that has it.
const UNMARKERS: [fn(&mut Inst) -> Option<()>; 7] = [
    |inst| inst.call_mut()?.tail.take().map(drop),
    |inst| {
        Some(std::mem::take(&mut inst.call_mut()?.convention))
            .filter(|old| !old.is_empty())
            .map(drop)
    },
    |inst| {
        let len = inst.call_mut()?.bundles.pop()?.len;
        let callee = inst.operands.len() - 1;
        inst.operands.drain(callee - len..callee);
        Some(())
    },
    |inst| std::mem::take(&mut access(inst)?.volatile).then_some(()),
    |inst| std::mem::take(&mut access(inst)?.elementwise).then_some(()),
    |inst| access(inst)?.sync_scope.take().map(drop),
    |inst| match &mut inst.op {
        Op::Load(access) | Op::Store(access) => {
            access.ordering.take().map(|_| access.sync_scope = None)
        }
        _ => None,
    },
];

fn access(inst: &mut Inst) -> Option<&mut misfold_ir::Access> {
    match &mut inst.op {
        Op::Load(access)
        | Op::Store(access)
        | Op::AtomicRmw(_, access)
        | Op::CmpXchg { access, .. } => Some(access),
        _ => None,
    }
}

pub(super) fn remove_flags(module: &Module) -> Vec<Edit> {
    let mut edits = Vec::new();
    for (at, _, inst) in instructions(module) {
        edits.extend(
            inst.flags
                .iter()
                .map(|flag| edit(move |draft| draft.inst(at).map(|inst| inst.flags -= flag))),
        );
        let present = UNMARKERS.into_iter().filter(|unmark| unmark(&mut inst.clone()).is_some());
        edits.extend(present.map(|unmark| edit(move |draft| unmark(draft.inst(at)?))));
    }
    edits
}
