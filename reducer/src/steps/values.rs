//! Instructions and their operands.

use misfold_ir::{
    BinaryOp, Body, CastOp, Constant, Flags, FloatPredicate, Inst, IntPredicate, Module, Op, Type,
    Value,
};
use rustc_hash::FxHashMap;

use super::constants::one;
use super::{instructions, is_removable};
use crate::Hints;
use crate::draft::{At, Edit, dead_code, edit, plain};

/// How many values of the right type are tried in one place.
const ALTERNATIVES: usize = 3;

fn removal(at: At) -> Edit {
    edit(move |draft| draft.remove(at))
}

/// Last to first, here and below, so that users go before what they use.
pub(super) fn remove_dead(module: &Module) -> Vec<Edit> {
    let dead = module.definitions().flat_map(|(function, body)| {
        dead_code(body).into_iter().rev().map(move |inst| At { function, inst })
    });
    dead.map(removal).collect()
}

/// Stores, and the calls whose result is not used.
pub(super) fn remove_effects(module: &Module) -> Vec<Edit> {
    let mut edits = Vec::new();
    for (function, body) in module.definitions() {
        let users = body.users();
        let is_sink = |&inst: &_| users[inst].is_empty() && is_removable(&body[inst]);
        edits.extend(body.insts().rev().filter(is_sink).map(|inst| removal(At { function, inst })));
    }
    edits
}

pub(super) fn remove_any(module: &Module) -> Vec<Edit> {
    instructions(module)
        .rev()
        .filter(|(_, _, inst)| is_removable(inst))
        .map(|(at, ..)| removal(at))
        .collect()
}

pub(super) fn replace_by_known(module: &Module, hints: &dyn Hints) -> Vec<Edit> {
    let known =
        instructions(module).filter(|(_, _, inst)| is_removable(inst)).filter_map(|(at, ..)| {
            let constant = hints.value(at.function, at.inst.into())?;
            (!matches!(constant, Constant::Undef(_) | Constant::Poison(_)))
                .then_some((at, constant))
        });
    known
        .map(|(at, constant)| edit(move |draft| draft.replace_by_constant(at, constant.clone())))
        .collect()
}

/// Gives an instruction's users one of its operands instead, or an operand of one of those.
pub(super) fn replace_by_operand(module: &Module) -> Vec<Edit> {
    let mut edits = Vec::new();
    for (at, body, inst) in instructions(module).rev().filter(|(_, _, inst)| is_removable(inst)) {
        let near = inst.operands.iter().enumerate().map(|(index, &value)| (index, None, value));
        let far = inst.operands.iter().enumerate().flat_map(|(index, &operand)| {
            let inner = body.definition(operand).filter(|inner| inner.ty != inst.ty);
            let operands = inner.into_iter().flat_map(|inner| inner.operands.iter().enumerate());
            operands.map(move |(inner, &value)| (index, Some(inner), value))
        });
        let mut paths: Vec<_> =
            near.chain(far).filter(|path| body.type_of(path.2) == inst.ty).collect();
        paths.sort_by_key(|path| body.as_constant(path.2).is_some());
        for (index, inner, _) in paths.into_iter().take(ALTERNATIVES + 1) {
            edits.push(edit(move |draft| {
                let body = draft.around(at)?;
                let operand = *body[at.inst].operands.get(index)?;
                let value = inner.map_or(Some(operand), |inner| {
                    body.definition(operand)?.operands.get(inner).copied()
                })?;
                draft.replace(at, value)
            }));
        }
    }
    edits
}

fn arguments_of_type(body: &Body, ty: Type) -> impl Iterator<Item = Value> {
    (0..)
        .zip(&body.args)
        .filter(move |(_, arg)| arg.ty == ty)
        .map(|(index, _)| Value::Arg(index))
        .take(ALTERNATIVES)
}

/// Gives an instruction's users what was last stored where it loads, one, or the value of its type
/// that came last before it.
pub(super) fn replace_by_other(module: &Module) -> Vec<Edit> {
    let mut edits = Vec::new();
    for (function, body) in module.definitions() {
        let (mut stored, mut latest) = (FxHashMap::default(), FxHashMap::default());
        for id in body.insts().filter(|&id| is_removable(&body[id])) {
            let (at, inst) = (At { function, inst: id }, &body[id]);
            if let (Op::Store(_), &[value, pointer]) = (&inst.op, &inst.operands[..]) {
                stored.insert(pointer, value);
            }
            if inst.ty == Type::Void {
                continue;
            }
            let loaded = inst.access().and_then(|(pointer, _)| stored.get(&pointer).copied());
            let others = loaded.into_iter().chain(latest.insert(inst.ty, id.into()));
            let others = others.chain(arguments_of_type(body, inst.ty));
            edits.extend(others.map(|value| edit(move |draft| draft.replace(at, value))));
            edits.extend(
                one(inst.ty)
                    .map(|one| edit(move |draft| draft.replace_by_constant(at, one.clone()))),
            );
        }
    }
    edits
}

/// Makes a value that is computed from a phi a phi itself, of zero and one. A loop that must run
/// twice then needs no counter.
pub(super) fn replace_by_phi(module: &Module) -> Vec<Edit> {
    let mut edits = Vec::new();
    for (function, body) in module.definitions() {
        let mut sources = FxHashMap::default();
        for id in body.insts().filter(|&id| is_removable(&body[id])) {
            let (at, inst) = (At { function, inst: id }, &body[id]);
            if inst.op == Op::Phi {
                sources.insert(Value::Inst(id), id);
                continue;
            }
            let source = inst.operands.iter().find_map(|operand| sources.get(operand).copied());
            let (Some(phi), Some(one)) = (source, one(inst.ty)) else { continue };
            sources.insert(id.into(), phi);
            for pair in [[plain(inst.ty), one.clone()], [one.clone(), plain(inst.ty)]] {
                edits.push(edit(move |draft| {
                    let body = draft.around(at)?;
                    let [first, others] = pair.clone().map(|constant| body.constant(constant));
                    let blocks = &body[phi].blocks;
                    let entries = blocks
                        .iter()
                        .map(|&from| (if from == blocks[0] { first } else { others }, from));
                    let new = Inst::phi(body[id].ty, entries);
                    let new = body.insert(body.block_of(phi)?, 0, new);
                    draft.drop_dead_code(function);
                    draft.replace(at, new.into())
                }));
            }
        }
    }
    edits.reverse();
    edits
}

/// Changes one operand. A phi's entries for one block change together.
pub(super) fn set_operand(inst: &mut Inst, index: usize, value: Value) {
    inst.operands[index] = value;
    if inst.op == Op::Phi {
        let entries = inst.operands.iter_mut().zip(&inst.blocks);
        entries.filter(|entry| *entry.1 == inst.blocks[index]).for_each(|entry| *entry.0 = value);
    }
}

/// Makes one use of a value a constant, or an argument.
pub(super) fn simplify_operands(module: &Module) -> Vec<Edit> {
    let mut edits = Vec::new();
    for (at, body, inst) in instructions(module).rev() {
        let is_direct_call = module.callee(body, inst).is_some();
        let operands = &inst.operands[..inst.operands.len() - usize::from(is_direct_call)];
        for (index, &old) in operands.iter().enumerate() {
            if body.as_constant(old).is_some() && body.as_global(old).is_none() {
                continue;
            }
            let ty = body.type_of(old);
            let arguments = arguments_of_type(body, ty).filter(|_| old.as_inst().is_some());
            let choices = arguments.map(Ok).chain([plain(ty)].into_iter().chain(one(ty)).map(Err));
            edits.extend(choices.map(|choice| {
                edit(move |draft| {
                    let body = draft
                        .around(at)
                        .filter(|body| body[at.inst].operands.get(index) == Some(&old))?;
                    let value = choice.clone().unwrap_or_else(|constant| body.constant(constant));
                    set_operand(&mut body[at.inst], index, value);
                    Some(())
                })
            }));
        }
    }
    edits
}

fn plainer_operations(op: &Op) -> Vec<Op> {
    use IntPredicate::*;
    match op {
        Op::Binary(op) if op.is_float() => vec![Op::Binary(BinaryOp::FAdd)],
        Op::Binary(_) => vec![Op::Binary(BinaryOp::Add)],
        Op::ICmp(Eq | Ne | Ult | Ugt) => vec![Op::ICmp(Eq)],
        Op::ICmp(Slt | Ule) => [Eq, Ult].map(Op::ICmp).into(),
        Op::ICmp(Sgt | Uge) => [Eq, Ugt].map(Op::ICmp).into(),
        Op::ICmp(Sle) => [Eq, Ult, Slt, Sgt].map(Op::ICmp).into(),
        Op::ICmp(Sge) => [Eq, Ugt, Sgt, Slt].map(Op::ICmp).into(),
        Op::FCmp(_) => vec![Op::FCmp(FloatPredicate::Oeq)],
        Op::Cast(CastOp::SExt) => vec![Op::Cast(CastOp::ZExt)],
        Op::Shuffle(mask) => {
            let without = |lane| {
                mask.iter()
                    .enumerate()
                    .map(|(at, &old)| if at == lane { Some(0) } else { old })
                    .collect()
            };
            let each = (0..mask.len().min(8)).map(|lane| Op::Shuffle(without(lane)));
            [Op::Shuffle(vec![Some(0); mask.len()].into())].into_iter().chain(each).collect()
        }
        _ => Vec::new(),
    }
}

/// Where any operation would do, makes it the plainest of its kind.
pub(super) fn simplify_operations(module: &Module) -> Vec<Edit> {
    let mut edits = Vec::new();
    for (at, _, inst) in instructions(module) {
        for new in plainer_operations(&inst.op).into_iter().filter(|new| *new != inst.op) {
            let old = inst.op.clone();
            edits.push(edit(move |draft| {
                let dialect = draft.module.dialect;
                let inst = draft.inst(at).filter(|inst| inst.op == old)?;
                let allowed: Flags = new.allowed_flags(inst.ty, dialect);
                (inst.op, inst.flags) = (new.clone(), inst.flags & allowed);
                Some(())
            }));
        }
    }
    edits
}
