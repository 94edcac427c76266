//! Blocks and edges.

use std::collections::VecDeque;
use std::collections::hash_map::Entry;

use misfold_ir::{
    Access, Arg, BlockId, Body, Cfg, Dominators, GlobalId, Inst, Module, Op, Type, Value,
};
use rustc_hash::FxHashMap;

use super::{blocks, instructions, is_removable};
use crate::Hints;
use crate::draft::{At, Draft, Edit, edit, plain};

fn is_choice(body: &Body, block: BlockId) -> bool {
    body.terminator(block)
        .is_some_and(|last| !body[last].operands.is_empty() && !body[last].blocks.is_empty())
}

/// Makes a block go only to `next`. A call that could unwind becomes a plain one.
fn jump_to(function: GlobalId, block: BlockId, next: BlockId) -> Edit {
    edit(move |draft| {
        draft
            .body(function)
            .filter(|body| is_choice(body, block) && body.successors(block).contains(&next))?;
        let body = draft.reshape(function)?;
        let last = body.terminator(block)?;
        body.narrow_terminator(block, Inst::jump(next));
        if let Op::Invoke(call) = body[last].op.clone() {
            (body[last].op, body[last].blocks) = (Op::Call(call), Default::default());
            body[last].attachments.retain(|attachment| attachment.kind() != "prof");
            body.place(last, block, body[block].insts().len() - 1);
        }
        Some(())
    })
}

fn remove_case(at: At, case: Value) -> Edit {
    edit(move |draft| {
        let switch = draft.inst(at)?;
        let index = 1 + switch.operands[1..].iter().position(|&other| other == case)?;
        let body = draft.reshape(at.function)?;
        let switch = &mut body[at.inst];
        switch.operands.remove(index);
        switch.attachments.retain(|attachment| attachment.kind() != "prof");
        let target = switch.blocks.remove(index);
        body.remove_incoming(body.block_of(at.inst)?, target);
        Some(())
    })
}

/// Cuts the edges that the run never took.
pub(super) fn follow_the_run(module: &Module, hints: &dyn Hints) -> Vec<Edit> {
    let mut edits = Vec::new();
    for (function, body, block) in blocks(module).filter(|&(_, body, block)| is_choice(body, block))
    {
        let Some(inst) = body.terminator(block).filter(|_| hints.ran(function, block)) else {
            continue;
        };
        edits.extend(hints.successor(function, block).map(|next| jump_to(function, block, next)));
        if body[inst].op == Op::Switch {
            let unused =
                body[inst].incoming().skip(1).filter(|&(_, target)| !hints.ran(function, target));
            edits.extend(unused.map(|(case, _)| remove_case(At { function, inst }, case)));
        }
    }
    edits
}

/// How many edges each block is from a return, if it can reach one.
fn distances_to_return(body: &Body) -> FxHashMap<BlockId, u32> {
    let cfg = Cfg::new(body);
    let returns =
        |&block: &BlockId| body.terminator(block).is_some_and(|last| body[last].op == Op::Ret);
    let mut queue: VecDeque<_> =
        body.order.iter().copied().filter(returns).map(|block| (block, 0)).collect();
    let mut distances = FxHashMap::default();
    while let Some((block, distance)) = queue.pop_front() {
        if let Entry::Vacant(slot) = distances.entry(block) {
            slot.insert(distance);
            queue.extend(cfg.predecessors(block).iter().map(|&from| (from, distance + 1)));
        }
    }
    distances
}

/// Makes each branch head for the nearest return, which never makes a loop endless.
pub(super) fn take_shortcuts(module: &Module) -> Vec<Edit> {
    let mut edits = Vec::new();
    for (function, body) in module.definitions() {
        let distances = distances_to_return(body);
        for &block in body.order.iter().filter(|&&block| is_choice(body, block)) {
            let nearest = body
                .successors(block)
                .iter()
                .min_by_key(|&next| distances.get(next).unwrap_or(&u32::MAX));
            edits.extend(nearest.map(|&next| jump_to(function, block, next)));
        }
    }
    edits
}

pub(super) fn keep_one_edge(module: &Module) -> Vec<Edit> {
    let choices = blocks(module).filter(|&(_, body, block)| is_choice(body, block));
    choices
        .flat_map(|(function, body, block)| {
            body.successors(block).iter().map(move |&next| jump_to(function, block, next))
        })
        .collect()
}

/// Keeps one edge of a branch, and stores its condition, so that what computes that stays live.
pub(super) fn store_conditions(module: &Module) -> Vec<Edit> {
    let mut edits = Vec::new();
    for (at, body, inst) in
        instructions(module).filter(|(_, _, inst)| matches!(inst.op, Op::Br | Op::Switch))
    {
        let (Some(&condition @ Value::Inst(_)), Some(block)) =
            (inst.operands.first(), body.block_of(at.inst))
        else {
            continue;
        };
        edits.extend(inst.blocks.iter().map(|&next| {
            let jump = jump_to(at.function, block, next);
            edit(move |draft| {
                draft.inst(at)?;
                let arg = Arg { ty: Type::PTR, name: Default::default() };
                let pointer =
                    super::signature::add_argument(draft, at.function, arg, &plain(Type::PTR))?;
                let store =
                    Inst::new(Op::Store(Access::aligned(1)), Type::Void, [condition, pointer]);
                draft.body(at.function)?.insert_before(at.inst, store);
                jump(draft)
            })
        }));
    }
    edits
}

pub(super) fn remove_cases(module: &Module) -> Vec<Edit> {
    let switches = instructions(module).filter(|(_, _, inst)| inst.op == Op::Switch);
    let mut edits = Vec::new();
    for (at, _, switch) in switches {
        edits.extend(switch.operands[1..].iter().map(|&case| remove_case(at, case)));
    }
    edits
}

pub(super) fn remove_unreachable(module: &Module) -> Vec<Edit> {
    let mut edits = Vec::new();
    for (function, body) in module.definitions() {
        let cfg = Cfg::new(body);
        let unreachable = body.order.iter().filter(|&&block| !cfg.is_reachable(block));
        edits.extend(
            unreachable.map(|&block| edit(move |draft| draft.remove_block(function, block))),
        );
    }
    edits
}

/// Makes a block return, and so cuts off what only it led to.
pub(super) fn exit_early(module: &Module) -> Vec<Edit> {
    let exit = |(function, _, block): (GlobalId, &Body, BlockId)| {
        edit(move |draft| {
            let result = draft.module[function].function()?.ty.result;
            let body = draft.reshape(function).filter(|body| body.terminator(block).is_some())?;
            let value = (result != Type::Void).then(|| body.constant(plain(result)));
            body.narrow_terminator(block, Inst::new(Op::Ret, Type::Void, value));
            Some(())
        })
    };
    let goes_on = |&(_, body, block): &(GlobalId, &Body, BlockId)| {
        body.terminator(block)
            .is_some_and(|last| !body[last].blocks.is_empty() || body[last].op == Op::Resume)
    };
    blocks(module).filter(goes_on).map(exit).collect()
}

/// Sends the edges from `from` to `via` straight on to `to`, a successor of `via`.
fn redirect(
    draft: &mut Draft,
    function: GlobalId,
    from: BlockId,
    via: BlockId,
    to: BlockId,
) -> Option<()> {
    let body = draft.body(function)?;
    if !body.successors(from).contains(&via) || !body.successors(via).contains(&to) {
        return None;
    }
    let body = draft.reshape(function)?;
    let last = body.terminator(from)?;
    for index in 0..body[last].blocks.len() {
        if body[last].blocks[index] != via {
            continue;
        }
        for phi in body.phis(to).to_vec() {
            let value = body[phi].incoming_from(via)?;
            let passed = value.as_inst().filter(|inst| body.phis(via).contains(inst));
            let value = passed.and_then(|inner| body[inner].incoming_from(from)).unwrap_or(value);
            let value = body[phi].incoming_from(from).unwrap_or(value);
            body[phi].operands.push(value);
            body[phi].blocks.push(from);
        }
        body[last].blocks[index] = to;
        body.remove_incoming(from, via);
    }
    Some(())
}

/// Sends a loop's back edge to where its header would leave it, and drops the header's test.
pub(super) fn run_loops_once(module: &Module) -> Vec<Edit> {
    let mut edits = Vec::new();
    for (function, body) in module.definitions() {
        let dominators = Dominators::new(&Cfg::new(body));
        for &latch in &body.order {
            for &header in body
                .successors(latch)
                .iter()
                .filter(|&&next| next != latch && dominators.dominates(next, latch))
            {
                let &[first, second] = body.successors(header) else { continue };
                let (inside, exit) = if dominators.dominates(first, latch) {
                    (first, second)
                } else {
                    (second, first)
                };
                let enter = jump_to(function, header, inside);
                edits.push(edit(move |draft| {
                    redirect(draft, function, latch, header, exit).and_then(|()| enter(draft))
                }));
            }
        }
    }
    edits
}

/// Leads every edge past a block that only passes control on.
pub(super) fn bypass_blocks(module: &Module) -> Vec<Edit> {
    let is_empty = |&(_, body, block): &(GlobalId, &Body, BlockId)| {
        block != body.entry()
            && body[block].insts().len() == body.phis(block).len() + 1
            && body.successors(block).len() == 1
    };
    let bypass = |(function, _, block): (GlobalId, &Body, BlockId)| {
        edit(move |draft| {
            let body = draft.body(function)?;
            let next = *body.successors(block).first().filter(|&&next| next != block)?;
            let sources: Vec<_> = body
                .order
                .iter()
                .copied()
                .filter(|&from| body.successors(from).contains(&block))
                .collect();
            sources
                .into_iter()
                .filter_map(|from| redirect(draft, function, from, block, next))
                .last()
        })
    };
    blocks(module).filter(is_empty).map(bypass).collect()
}

/// Joins each block to the one before it, where a jump is the only edge between them and into it.
pub(super) fn merge_blocks(module: &Module) -> Vec<Edit> {
    let mut edits = Vec::new();
    for (function, body) in module.definitions() {
        let cfg = Cfg::new(body);
        for &block in cfg.reverse_postorder() {
            let &[from] = cfg.predecessors(block) else { continue };
            let Some(inst) = body.terminator(from).filter(|_| !is_choice(body, from)) else {
                continue;
            };
            edits.push(edit(move |draft| merge(draft, At { function, inst }, block)));
        }
    }
    edits
}

pub(super) fn merge(draft: &mut Draft, jump: At, block: BlockId) -> Option<()> {
    let function = jump.function;
    let body = draft.around(jump)?;
    let from = body.block_of(jump.inst)?;
    let phis: Vec<_> = body.phis(block).iter().map(|&phi| (phi, body[phi].operands[0])).collect();
    body.remove(jump.inst);
    body.move_tail(block, 0, Some(from));
    for next in body.successors(from).to_vec() {
        body.rename_incoming(next, block, from);
    }
    body.append(block, Inst::new(Op::Unreachable, Type::Void, []));
    phis.into_iter().for_each(|(inst, value)| _ = draft.replace(At { function, inst }, value));
    draft.remove_block(function, block)
}

/// Moves a block's work to the end of the block that dominates it, so that the branch can go.
pub(super) fn hoist_blocks(module: &Module) -> Vec<Edit> {
    let mut edits = Vec::new();
    for (function, body) in module.definitions() {
        let cfg = Cfg::new(body);
        let dominators = Dominators::new(&cfg);
        for &block in &body.order {
            let work = body[block].insts()[body.phis(block).len()..].iter();
            let work: Vec<_> = work.copied().filter(|&inst| is_removable(&body[inst])).collect();
            let above =
                dominators.immediate(block).or(Some(body.entry()).filter(|&entry| entry != block));
            let Some(above) = above.filter(|_| !work.is_empty()) else { continue };
            edits.push(edit(move |draft| {
                let body = draft.body(function)?;
                let end = body[above].insts().len().checked_sub(1)?;
                (end..).zip(&work).for_each(|(index, &inst)| body.place(inst, above, index));
                Some(())
            }));
        }
    }
    edits
}
