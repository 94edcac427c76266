//! Replacing a type throughout a module: narrower integers, shorter vectors, plainer floats.

use misfold_ir::{FloatKind, Module, Name, Op, Retyping, Type};
use rustc_hash::FxHashSet;

use super::instructions;
use super::memory::{alignments, set_alignment};
use crate::draft::{Edit, edit};
use crate::weight::type_rank;

/// Every type that the module mentions, and those inside them, in the order met.
fn types_in(module: &Module) -> Vec<Type> {
    let mut types = Vec::new();
    for global in module.globals().iter().map(|&id| &module[id]) {
        types.extend(global.variable().map(|variable| variable.ty));
        types.extend(
            global.function().into_iter().flat_map(|it| it.ty.params.iter().chain([&it.ty.result])),
        );
    }
    for (_, body, inst) in instructions(module) {
        types.extend(
            inst.operands
                .iter()
                .filter(|_| !matches!(inst.op, Op::Gep { .. }))
                .map(|&it| body.type_of(it)),
        );
        types.push(inst.ty);
        if let Op::Alloca { element, .. } | Op::Gep { element, .. } = inst.op {
            types.push(element);
        }
    }
    let mut seen = FxHashSet::default();
    types.retain(|&ty| seen.insert(ty));
    let mut next = 0;
    while let Some(&ty) = types.get(next) {
        let count = if let Type::Struct(_) = ty { ty.member_count() } else { 1 };
        types.extend(
            (0..count).filter_map(|index| ty.member(index)).filter(|&member| seen.insert(member)),
        );
        next += 1;
    }
    types
}

fn retyping(rule: Retyping) -> Edit {
    edit(move |draft| {
        let old = draft.module.clone();
        draft.module.retype(&rule)?;
        // An access that was aligned naturally stays so.
        for (at, old_body, inst) in instructions(&old) {
            if let Some((before, natural)) = alignments(&old.layout, old_body, inst)
                && let Some(body) = draft.around(at)
                && let Some((_, new)) = alignments(&old.layout, body, &body[at.inst])
                && new != natural
            {
                set_alignment(
                    &mut body[at.inst],
                    if before == natural { new } else { new.min(before) },
                );
            }
        }
        Some(())
    })
}

pub(super) fn narrow(module: &Module) -> Vec<Edit> {
    let mut types = types_in(module);
    types.sort_by_key(|&ty| std::cmp::Reverse(type_rank(ty)));
    let (mut rules, mut lengths) = (Vec::new(), FxHashSet::default());
    for &from in &types {
        let plainer = match from {
            Type::Int(_) => vec![Type::I1, Type::I8, Type::I16, Type::I32, Type::I64],
            Type::Byte(width) => vec![Type::Int(width), Type::Byte(8)],
            Type::Float(_) => vec![Type::Float(FloatKind::Float), Type::Float(FloatKind::Double)],
            Type::Vector(vector) if lengths.insert(vector.lanes) => {
                let from = vector.lanes;
                rules.extend((0..from.min(4)).map(|first| Retyping::Lanes { from, to: 1, first }));
                for to in [2, from / 2].into_iter().filter(|to| (2..from).contains(to)) {
                    rules.extend([0, from - to].map(|first| Retyping::Lanes { from, to, first }));
                }
                continue;
            }
            _ => continue,
        };
        // A test that can be in bytes reads better than one in bits, unless that saves a cast.
        let is_wanted = |&to: &Type| {
            type_rank(to) < type_rank(from) && (to != Type::I1 || has_cast(module, from, to))
        };
        rules.extend(plainer.into_iter().filter(is_wanted).map(|to| Retyping::Scalar { from, to }));
    }
    rules.into_iter().map(retyping).collect()
}

fn has_cast(module: &Module, one: Type, other: Type) -> bool {
    instructions(module).filter(|(_, _, inst)| matches!(inst.op, Op::Cast(_))).any(
        |(_, body, inst)| {
            let ends = [body.type_of(inst.operands[0]).scalar(), inst.ty.scalar()];
            ends == [one, other] || ends == [other, one]
        },
    )
}

/// Structs are `%T`, `%T1`, ….
pub(super) fn name_structs(module: &Module) -> Vec<Edit> {
    let name = |ty| if let Type::Struct(record) = ty { record.name.clone() } else { None };
    let names: Vec<_> = types_in(module).into_iter().filter_map(name).collect();
    let mut free =
        (0..).map(|number| super::cosmetic::numbered("T", number)).filter(|it| !names.contains(it));
    let is_regular = |name: &Name| {
        name.strip_prefix('T').is_some_and(|rest| rest.bytes().all(|it| it.is_ascii_digit()))
    };
    let irregular = names.iter().filter(|name| !is_regular(name) && module.kept_types.is_empty());
    irregular
        .filter_map(|from| {
            Some(retyping(Retyping::StructName { from: from.clone(), to: free.next()? }))
        })
        .collect()
}
