//! Smaller and rounder constants.

use misfold_ir::{Constant, FloatKind, GlobalId, GlobalKind, Int, Module, Op, Type, Value};
use rustc_hash::FxHashMap;

use super::instructions;
use super::values::set_operand;
use crate::draft::{At, Edit, edit, plain};
use crate::weight::constant_rank;

pub(crate) fn float_one(kind: FloatKind) -> u128 {
    match kind {
        FloatKind::Half => 0x3c00,
        FloatKind::BFloat => 0x3f80,
        FloatKind::Float => 1f32.to_bits().into(),
        FloatKind::Double | FloatKind::PpcFp128 => 1f64.to_bits().into(),
        FloatKind::X86Fp80 => 0x3fff << 64 | 1 << 63,
        FloatKind::Fp128 => 0x3fff << 112,
    }
}

/// The number one, in each lane, if the type has it.
pub(super) fn one(ty: Type) -> Option<Constant> {
    match ty.scalar() {
        Type::Int(_) => Some(Constant::int(ty, 1)),
        Type::Float(kind) => Some(Constant::splat(ty, Constant::Float(kind, float_one(kind)))),
        _ => None,
    }
}

fn smaller_ints(int: &Int) -> Vec<Int> {
    let (width, value) = (int.width(), int.to_signed_big());
    let (bits, sign) = (value.magnitude().bits(), value.sign());
    let signed =
        |magnitude| Int::from_big(width, &num_bigint::BigInt::from_biguint(sign, magnitude));
    let magnitude = value.magnitude();
    let highest = magnitude >> bits.saturating_sub(1) << bits.saturating_sub(1);
    let lowest = magnitude.trailing_zeros().unwrap_or(0);
    let mut smaller = [-1, 2].map(|small| Int::signed(width, small)).to_vec();
    smaller.extend(
        [magnitude >> (bits / 2), highest.clone(), magnitude - &highest, magnitude >> 1]
            .map(signed),
    );
    smaller.push(signed(magnitude >> (lowest + 1) << (lowest + 1)));
    smaller.push(Int::from_big(width, &magnitude.clone().into()));
    smaller
}

/// The members, or halves of many, each made zero in turn.
fn with_members_cleared(constant: &Constant) -> Vec<Constant> {
    let members = constant.parts();
    let set: Vec<_> = (0..members.len()).filter(|&index| !members[index].is_zero()).collect();
    let clear = |indices: &[usize]| {
        let mut cleared = constant.clone();
        indices.iter().for_each(|&index| cleared.parts_mut()[index] = plain(members[index].ty()));
        cleared
    };
    set.chunks(set.len().div_ceil(4).max(1)).map(clear).collect()
}

/// Each ranks below `constant`, and the lowest come first.
fn simpler(constant: &Constant) -> Vec<Constant> {
    let ty = constant.ty();
    let mut choices: Vec<_> = [plain(ty)].into_iter().chain(one(ty)).collect();
    match (constant, constant.parts()) {
        (Constant::Metadata(_) | Constant::InlineAsm(_) | Constant::Global(..), _) => {
            return Vec::new();
        }
        (Constant::Int(int), _) => choices.extend(smaller_ints(int).into_iter().map(Constant::Int)),
        (Constant::Undef(_), _) => choices.push(Constant::Poison(ty)),
        (Constant::Expr(_) | Constant::Wrapped(..), parts) => {
            choices.extend(parts.iter().filter(|it| it.ty() == ty).cloned())
        }
        (_, [lane, others @ ..]) if ty.is_vector() && others.iter().all(|other| other == lane) => {
            choices.extend(simpler(lane).into_iter().map(|lane| Constant::splat(ty, lane)));
        }
        (_, members) => {
            let lanes = members.iter().filter(|_| ty.is_vector()).take(4);
            choices.extend(lanes.map(|lane| Constant::splat(ty, lane.clone())));
            choices.extend(with_members_cleared(constant));
            let set = members.iter().enumerate().filter(|(_, member)| !member.is_zero());
            for (index, member) in set.clone().filter(|_| set.clone().nth(4).is_none()) {
                choices.extend(simpler(member).into_iter().map(|member| {
                    let mut changed = constant.clone();
                    changed.parts_mut()[index] = member;
                    changed
                }));
            }
        }
    }
    let rank = constant_rank(constant);
    choices.retain(|choice| constant_rank(choice) < rank);
    choices.sort_by_cached_key(constant_rank);
    choices.dedup();
    choices
}

/// Changes some uses of one constant together.
fn change_uses(uses: Vec<(At, usize)>, old: Value, new: Constant) -> Edit {
    edit(move |draft| {
        let changed = uses.iter().filter_map(|&(at, index)| {
            let body = draft.around(at).filter(|body| body[at.inst].operands[index] == old)?;
            let new = body.constant(new.clone());
            set_operand(&mut body[at.inst], index, new);
            Some(())
        });
        changed.last()
    })
}

fn change_initializer(id: GlobalId, old: Constant, new: Constant) -> Edit {
    edit(move |draft| {
        let GlobalKind::Variable(variable) = &mut draft.module[id].kind else { return None };
        variable
            .initializer
            .as_mut()
            .filter(|value| **value == old)
            .map(|value| *value = new.clone())
    })
}

/// A constant that is used several times is first changed everywhere, since its uses may have to
/// stay equal.
pub(super) fn shrink(module: &Module) -> Vec<Edit> {
    let mut groups = Vec::<(Value, &Constant, Vec<(At, usize)>)>::new();
    let mut indices = FxHashMap::default();
    for (at, body, inst) in
        instructions(module).filter(|(_, _, inst)| !matches!(inst.op, Op::LandingPad { .. }))
    {
        for (index, &operand) in inst.operands.iter().enumerate() {
            let Some(constant) = body.as_constant(operand) else { continue };
            let group = *indices.entry((at.function, operand)).or_insert_with(|| {
                groups.push((operand, constant, Vec::new()));
                groups.len() - 1
            });
            groups[group].2.push((at, index));
        }
    }
    let mut edits = Vec::new();
    for (old, constant, uses) in groups {
        let choices = simpler(constant);
        let alone = uses.iter().filter(|_| uses.len() > 1).map(|&place| vec![place]);
        for uses in [uses.clone()].into_iter().chain(alone) {
            edits.extend(choices.iter().map(|new| change_uses(uses.clone(), old, new.clone())));
        }
    }
    for &id in module.globals() {
        let Some(old) = module[id].variable().and_then(|it| it.initializer.as_ref()) else {
            continue;
        };
        edits.extend(simpler(old).into_iter().map(|new| change_initializer(id, old.clone(), new)));
    }
    edits
}
