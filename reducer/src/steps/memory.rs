//! Objects, addresses and alignments.

use misfold_ir::{Access, Body, Constant, DataLayout, GlobalKind, Inst, Module, Op, Type, Value};

use super::instructions;
use crate::draft::{Edit, edit, plain};
use crate::weight::type_rank;

/// An instruction's alignment, and the one that its type would have.
pub(crate) fn alignments(layout: &DataLayout, body: &Body, inst: &Inst) -> Option<(u64, u64)> {
    let (align, ty) = match inst.op {
        Op::Alloca { element, align, .. } => (align, element),
        Op::Load(access) if access.ordering.is_none() => (access.align, inst.ty),
        Op::Store(access) if access.ordering.is_none() => {
            (access.align, body.type_of(inst.operands[0]))
        }
        _ => return None,
    };
    // The size of a number is its alignment on most targets, and stays so when the layout goes.
    let size = layout.store_size(ty);
    Some((
        align,
        if ty.is_aggregate() || !size.is_power_of_two() { layout.abi_align(ty) } else { size },
    ))
}

pub(super) fn set_alignment(inst: &mut Inst, bytes: u64) {
    match &mut inst.op {
        Op::Alloca { align, .. } => *align = bytes,
        Op::Load(access) | Op::Store(access) => access.align = bytes,
        _ => {}
    }
}

pub(super) fn align_naturally(module: &Module) -> Vec<Edit> {
    let odd = instructions(module).filter_map(|(at, body, inst)| {
        let (align, natural) = alignments(&module.layout, body, inst)?;
        (align != natural).then_some((at, natural))
    });
    odd.map(|(at, natural)| {
        edit(move |draft| draft.inst(at).map(|inst| set_alignment(inst, natural)))
    })
    .collect()
}

/// Makes a call or an atomic update a plain store to one of its pointers, or a load from it.
pub(super) fn simplify_accesses(module: &Module) -> Vec<Edit> {
    let is_complex = |op: &Op| matches!(op, Op::Call(_) | Op::AtomicRmw(..) | Op::CmpXchg { .. });
    let mut edits = Vec::new();
    for (at, body, inst) in instructions(module).filter(|(_, _, inst)| is_complex(&inst.op)) {
        let operands = if inst.call().is_some() { inst.args() } else { &inst.operands };
        let Some(&pointer) = operands.iter().find(|&&it| body.type_of(it).is_ptr()) else {
            continue;
        };
        let (old, access) = (inst.op.clone(), Access::aligned(1));
        for byte in
            [Some(0), Some(1), None].into_iter().filter(|it| it.is_some() || inst.ty.is_sized())
        {
            let old = old.clone();
            edits.push(edit(move |draft| {
                let body = draft.around(at).filter(|body| body[at.inst].op == old)?;
                let Some(byte) = byte else {
                    let name = body[at.inst].name.clone();
                    body[at.inst] =
                        Inst::new(Op::Load(access), body[at.inst].ty, [pointer]).named(name);
                    return Some(());
                };
                let value = body.int(Type::I8, byte);
                body.insert_before(
                    at.inst,
                    Inst::new(Op::Store(access), Type::Void, [value, pointer]),
                );
                draft.remove(at)
            }));
        }
    }
    edits
}

/// The bytes that a `getelementptr` adds, if its indices are literals.
fn constant_offset(
    layout: &DataLayout,
    body: &Body,
    mut ty: Type,
    indices: &[Value],
) -> Option<i128> {
    let mut offset: i128 = 0;
    for (position, &index) in indices.iter().enumerate() {
        let index = body.as_int(index)?.to_i128()?;
        let step = match ty {
            Type::Struct(record) if position > 0 => {
                ty = ty.member(index as u64)?;
                layout.field_offsets(&record)[index as usize].into()
            }
            _ => {
                ty = if position > 0 { ty.member(0)? } else { ty };
                index.checked_mul(layout.alloc_size(ty).into())?
            }
        };
        offset = offset.checked_add(step)?;
    }
    Some(offset)
}

/// Makes a `getelementptr` count in bytes, or take fewer indices.
pub(super) fn simplify_addresses(module: &Module) -> Vec<Edit> {
    let mut edits = Vec::new();
    for (at, body, inst) in instructions(module) {
        let (Op::Gep { element, .. }, [_, indices @ ..]) = (&inst.op, &inst.operands[..]) else {
            continue;
        };
        let mut forms = Vec::new();
        let offset = constant_offset(&module.layout, body, *element, indices);
        forms.extend(offset.map(|offset| (Type::I8, vec![Err(Constant::int(Type::I64, offset))])));
        let variable = indices.iter().find(|&&index| body.as_constant(index).is_none());
        forms.extend(variable.map(|&index| (Type::I8, vec![Ok(index)])));
        if let [_, _, ..] = indices {
            let kept = |indices: &[Value]| indices.iter().copied().map(Ok).collect();
            let member = body.as_int(indices[1]).and_then(|index| index.to_u64()).unwrap_or(0);
            forms.extend(element.member(member).map(|member| (member, kept(&indices[1..]))));
            forms.push((*element, kept(&indices[..indices.len() - 1])));
        }
        edits.extend(forms.into_iter().map(
            |(element, indices): (Type, Vec<Result<Value, Constant>>)| {
                let old = inst.clone();
                edit(move |draft| {
                    let body = draft.around(at).filter(|body| body[at.inst] == old)?;
                    let indices = indices
                        .iter()
                        .map(|index| index.clone().unwrap_or_else(|it| body.constant(it)));
                    let operands = [old.operands[0]].into_iter().chain(indices).collect();
                    (body[at.inst].op, body[at.inst].operands) = (Op::gep(element), operands);
                    Some(())
                })
            },
        ));
    }
    edits
}

/// Simpler types for an object: a byte, a word, a member, half of it, or as many bytes.
fn simpler_objects(layout: &DataLayout, ty: Type) -> Vec<Type> {
    let mut types = vec![Type::I8, Type::I32, Type::I64];
    types.extend(ty.member(0));
    if let Type::Array(array) = ty {
        types.push(Type::array(array.element, array.len / 2));
    }
    types.push(Type::array(Type::I8, layout.alloc_size(ty)));
    types.retain(|&other| type_rank(other) < type_rank(ty));
    types
}

/// As much of the start of `value` as has the type `ty`, or else zero.
fn start_of(value: &Constant, ty: Type) -> Constant {
    let count = ty.member_count() as usize;
    match value {
        _ if value.ty() == ty => value.clone(),
        Constant::Bytes(bytes) if ty.member(0) == Some(Type::I8) && count <= bytes.len() => {
            Constant::Bytes(bytes[..count].into())
        }
        Constant::Aggregate(Type::Array(old), members)
            if ty == Type::array(old.element, count as u64) && count <= members.len() =>
        {
            Constant::Aggregate(ty, members[..count].into())
        }
        Constant::Aggregate(_, members) if !members.is_empty() => start_of(&members[0], ty),
        _ => plain(ty),
    }
}

pub(super) fn shrink_objects(module: &Module) -> Vec<Edit> {
    let mut edits = Vec::new();
    for (at, _, inst) in instructions(module) {
        let Op::Alloca { element: old, .. } = inst.op else { continue };
        if !inst.operands.is_empty() {
            edits.push(edit(move |draft| draft.inst(at)?.operands.pop().map(drop)));
        }
        edits.extend(simpler_objects(&module.layout, old).into_iter().map(|new| {
            edit(move |draft| match &mut draft.inst(at)?.op {
                Op::Alloca { element, .. } => (*element == old).then(|| *element = new),
                _ => None,
            })
        }));
    }
    for &id in module.globals() {
        let Some(old) = module[id].variable().map(|variable| variable.ty) else { continue };
        edits.extend(simpler_objects(&module.layout, old).into_iter().map(|new| {
            edit(move |draft| {
                let GlobalKind::Variable(variable) = &mut draft.module[id].kind else {
                    return None;
                };
                if variable.ty != old {
                    return None;
                }
                (variable.ty, variable.initializer) =
                    (new, variable.initializer.as_ref().map(|it| start_of(it, new)));
                Some(())
            })
        }));
    }
    edits
}
