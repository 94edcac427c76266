//! Whether an instruction may run where the source would not have run it.
//!
//! It may give poison there, since nothing uses the result, but it must not be undefined.

use misfold_ir::intrinsic::Effects::Computes;
use misfold_ir::{
    Attachment, Attr, BinaryOp, Constant, Feature, InstId, Int, Intrinsic, ModRef, Op, Type, Value,
};

use super::address::{self, Address, Step};
use super::alias;
use crate::Fault;
use crate::unit::Unit;

/// In bytes: far from what would wrap an index.
const SHORT_STEP: u64 = 1 << 12;

/// Whether `inst` is defined for all operands, once [`prepare`] has been applied.
pub fn is_safe(unit: &Unit, id: InstId) -> bool {
    let inst = &unit[id];
    match inst.op {
        _ if !unit.effects(id).only_computes() => false,
        Op::Binary(op) if op.is_division() => is_safe_divisor(unit, op, inst.operands[1]),
        Op::Load(access) => {
            may_load(unit, inst.operands[0], inst.ty, access.align)
                || unit.has(Fault::SpeculatesAnyLoad)
        }
        Op::Call(_) => unit.effects(id).intrinsic.is_some_and(|it| it.effects() == Computes),
        Op::Phi | Op::Alloca { .. } => false,
        _ => true,
    }
}

/// Drops the promises that are undefined behaviour when broken, and not merely poison.
pub fn prepare(unit: &mut Unit, inst: InstId) {
    let gives_poison = unit.module().dialect.has(Feature::BrokenMetadataIsPoison);
    let keeps_noundef = unit.has(Fault::KeepsNoundef);
    unit.retain_attachments(inst, |attachment| match attachment {
        Attachment::Range(_) | Attachment::NonNull | Attachment::Align(_) => gives_poison,
        Attachment::NoUndef => keeps_noundef,
        _ => false,
    });
    unit.clear_value_attrs(inst);
}

fn is_safe_divisor(unit: &Unit, op: BinaryOp, divisor: Value) -> bool {
    let Some(constant) = unit.as_constant(divisor) else {
        return unit.has(Fault::SpeculatesAnyDivisor);
    };
    let can_overflow =
        matches!(op, BinaryOp::SDiv | BinaryOp::SRem) && !unit.has(Fault::SpeculatesSignedOverflow);
    let is_safe = |lane: &Int| !(lane.is_zero() || can_overflow && lane.to_i128() == Some(-1));
    match constant {
        Constant::Int(int) => is_safe(int),
        Constant::Aggregate(_, lanes) => {
            lanes.iter().all(|lane| lane.as_int().is_some_and(is_safe))
        }
        _ => false,
    }
}

/// Whether a load from `pointer` is defined anywhere in the function that `pointer` is.
pub fn may_load(unit: &Unit, pointer: Value, ty: Type, align: u64) -> bool {
    let address = Address::of(unit, pointer);
    let (Some(offset), Some(object)) = (address.constant_offset(), extent(unit, address.base))
    else {
        return false;
    };
    !ty.is_scalable()
        && has_short_steps(unit, pointer)
        && offset.saturating_add(unit.layout().store_size(ty)) <= object.size
        && align <= object.align
        && offset % align == 0
        && may_add_read(unit, address.base)
}

/// Whether `pointer` lies above its base by steps so short that no flag can make it poison.
fn has_short_steps(unit: &Unit, mut pointer: Value) -> bool {
    let is_short = |step: &Step| match *step {
        Step::Field { offset } => offset <= SHORT_STEP,
        Step::Element { index, ty } => {
            let count = unit.as_int(index).and_then(|index| u64::try_from(index.to_i128()?).ok());
            count.is_some_and(|count| {
                count.saturating_mul(unit.layout().alloc_size(ty).max(1)) <= SHORT_STEP
            })
        }
    };
    while let Some(gep) = unit.definition(pointer)
        && let Some(steps) = address::steps(unit, gep)
    {
        if !steps.iter().all(is_short) {
            return false;
        }
        pointer = gep.operands[0];
    }
    true
}

struct Extent {
    size: u64,
    align: u64,
}

/// The bytes at `base` that stay allocated throughout the function.
fn extent(unit: &Unit, base: Value) -> Option<Extent> {
    let size_of =
        |ty: Type| (ty.is_sized() && !ty.is_scalable()).then(|| unit.layout().store_size(ty));
    match base {
        Value::Inst(slot) => {
            let Op::Alloca { element, align, .. } = unit[slot].op else { return None };
            let is_single = unit[slot].operands.is_empty();
            (is_single && is_always_live(unit, slot))
                .then_some(Extent { size: size_of(element)?, align })
        }
        Value::Arg(index) => {
            let attrs = unit.attrs().param(index as usize);
            let Some(&Attr::Dereferenceable(size)) = attrs.get("dereferenceable") else {
                return None;
            };
            let align = if let Some(&Attr::Align(align)) = attrs.get("align") { align } else { 1 };
            (!may_free(unit)).then_some(Extent { size, align })
        }
        Value::Const(_) => {
            let global = &unit.module()[unit.as_global(base)?];
            let variable = global.variable().filter(|_| !global.linkage.is_interposable())?;
            let size = size_of(variable.ty)?;
            Some(Extent {
                size,
                align: global.align.unwrap_or_else(|| unit.layout().abi_align(variable.ty)),
            })
        }
    }
}

fn is_always_live(unit: &Unit, slot: InstId) -> bool {
    let marks_it = |inst: InstId| {
        unit.effects(inst).intrinsic.is_some_and(Intrinsic::is_lifetime_marker)
            && unit[inst].args().last().is_some_and(|&marked| {
                let base =
                    unit.definition(marked).filter(|base| matches!(base.op, Op::Alloca { .. }));
                marked == slot.into() || base.is_none()
            })
    };
    alias::is_static(unit, slot) && !unit.insts().any(marks_it)
}

/// Whether memory that the caller passed in may be gone before the function returns.
fn may_free(unit: &Unit) -> bool {
    let frees = |inst: InstId| {
        let callee = unit.module().callee(unit, &unit[inst]).and_then(|callee| callee.function());
        unit[inst].call().is_some()
            && unit.effects(inst).writes()
            && unit.effects(inst).intrinsic.is_none()
            && !callee.is_some_and(|callee| callee.attrs.function.has("nofree"))
    };
    !unit.attrs().function.has("nofree") && unit.insts().any(frees)
}

/// Whether the function's attributes allow a read through `base` that the source does not make.
pub fn may_add_read(unit: &Unit, base: Value) -> bool {
    if unit.definition(base).is_some_and(|inst| matches!(inst.op, Op::Alloca { .. })) {
        return true;
    }
    let attrs = unit.attrs();
    let memory = attrs.function.memory();
    let forbids = |keyword| attrs.params.iter().any(|param| param.has(keyword));
    (memory.argument & memory.other).contains(ModRef::READ)
        && !["noalias", "writeonly", "readnone"].into_iter().any(forbids)
}
