//! What a load would give at some point, judged from the instructions that dominate that point.

use misfold_ir::{BinaryOp, CastOp, Constant, Inst, InstId, Int, Intrinsic, Op, Type, Value};

use super::select::{self, Selection};
use crate::analysis::address::Address;
use crate::analysis::alias::{self, Location};
use crate::fold;
use crate::memory_ssa::{self, Version};
use crate::unit::{Point, Unit};

/// How many instructions are searched for an earlier access.
const SCAN_LIMIT: usize = 400;

/// How to get a load's value without it. Nothing has been changed yet.
#[derive(Clone, Debug)]
pub enum Available {
    Constant(Constant),
    /// What an earlier load gave, or a store took.
    Access(InstId),
    /// The bits of a stored scalar from `shift` up.
    Bits {
        stored: Value,
        shift: u64,
    },
    Selection(Selection),
}

/// The value of a plain load, computed just before it.
pub fn for_load(unit: &mut Unit, load: InstId) -> Option<Value> {
    let address = Address::of(unit, unit[load].operands[0]);
    Some(find(unit, unit.before(load), &address, unit[load].ty)?.emit(unit, load, load))
}

pub fn find(unit: &Unit, point: Point, address: &Address, ty: Type) -> Option<Available> {
    let location = Location::typed(unit, address.clone(), ty);
    let version = unit.memory().version_at(unit, point);
    let written = match memory_ssa::clobber(unit, version, &location) {
        Version::Def(write) => from_write(unit, write, &location, ty),
        _ => from_initializer(unit, address, ty),
    };
    let reused = || {
        let access =
            earlier_access(unit, point, address, |other| alias::accessed_type(unit, other) == ty)?;
        let since = unit.memory().version_after(access);
        let matters = |write| alias::may_write(unit, write, &location);
        (!memory_ssa::writes_between(unit, since, version, matters))
            .then_some(Available::Access(access))
    };
    written
        .or_else(reused)
        .or_else(|| select::find(unit, point, address, ty).map(Available::Selection))
}

/// The nearest plain load or store of `address` that dominates `point`, of those that it `accepts`.
pub fn earlier_access(
    unit: &Unit,
    point: Point,
    address: &Address,
    accepts: impl Fn(InstId) -> bool,
) -> Option<InstId> {
    let nearby = unit[point.block].insts()[..point.index].iter().rev();
    let above = unit.dominators().ancestors(point.block).skip(1);
    let insts = nearby.chain(above.flat_map(|block| unit[block].insts().iter().rev()));
    insts.copied().take(SCAN_LIMIT).find(|&inst| accepts(inst) && accesses(unit, inst, address))
}

/// Whether `inst` is a plain load or store of `address`.
pub fn accesses(unit: &Unit, inst: InstId, address: &Address) -> bool {
    unit[inst].access().is_some_and(|(pointer, access)| {
        access.is_plain() && Address::of(unit, pointer) == *address
    })
}

fn from_initializer(unit: &Unit, address: &Address, ty: Type) -> Option<Available> {
    let global = &unit.module()[unit.as_global(address.base)?];
    let is_final = !global.linkage.is_interposable()
        && !global.qualifiers.iter().any(|word| word == "externally_initialized");
    let variable = global.variable().filter(|variable| variable.constant && is_final)?;
    fold::part_at(unit, variable.initializer.as_ref()?, address.constant_offset()?, ty)
        .map(Available::Constant)
}

fn from_write(unit: &Unit, write: InstId, location: &Location, ty: Type) -> Option<Available> {
    match unit[write].op {
        _ if unit.effects(write).pinned => None,
        Op::Store(_) => from_store(unit, write, location, ty),
        _ if matches!(
            unit.effects(write).intrinsic,
            Some(Intrinsic::Memset | Intrinsic::MemsetInline)
        ) =>
        {
            location.offset_within(&Location::of_block(unit, write, 0))?;
            let byte = unit.as_int(unit[write].args()[1])?.to_u128()?;
            let bits = byte * (u128::MAX / 0xff);
            match (plain_width(ty)?, ty) {
                (width, Type::Float(kind)) => {
                    Some(Constant::Float(kind, Int::new(width, bits).to_u128()?))
                }
                (width, _) => Some(Constant::Int(Int::new(width, bits))),
            }
            .map(Available::Constant)
        }
        _ => None,
    }
}

/// A stored scalar is poison in all its bytes or in none, so a part of it is what a load would
/// give. A wider load would not do: it makes poison of all if any byte is.
fn from_store(unit: &Unit, store: InstId, location: &Location, ty: Type) -> Option<Available> {
    let offset = location.offset_within(&Location::of_access(unit, store)?)?;
    let stored = unit[store].operands[0];
    if unit.type_of(stored) == ty {
        return Some(Available::Access(store));
    }
    let spare = u64::from(plain_width(unit.type_of(stored))? - plain_width(ty)?);
    let shift = if unit.layout().big_endian { spare - offset * 8 } else { offset * 8 };
    Some(Available::Bits { stored, shift })
}

/// The width of a number that fills its bytes, in the order of an integer's.
fn plain_width(ty: Type) -> Option<u32> {
    match ty {
        Type::Int(width @ ..=128) => (width % 8 == 0).then_some(width),
        Type::Float(kind) => (kind.bits() <= 64).then_some(kind.bits()),
        _ => None,
    }
}

impl Available {
    /// Computes, just before `anchor`, the value that is to replace `load`.
    pub fn emit(self, unit: &mut Unit, anchor: InstId, load: InstId) -> Value {
        match self {
            Available::Constant(constant) => unit.constant(constant),
            Available::Access(access) => reuse(unit, access, load),
            Available::Bits { stored, shift } => {
                extract_bits(unit, anchor, stored, shift, unit[load].ty)
            }
            Available::Selection(selection) => selection.emit(unit, anchor, load),
        }
    }
}

/// The value of an earlier access, which then promises no more of it than `load` did.
pub fn reuse(unit: &mut Unit, access: InstId, load: InstId) -> Value {
    if let Op::Store(_) = unit[access].op {
        return unit[access].operands[0];
    }
    unit.weaken_to(access, load);
    access.into()
}

fn extract_bits(unit: &mut Unit, anchor: InstId, stored: Value, shift: u64, ty: Type) -> Value {
    let integer = |ty| Type::Int(unit.layout().bit_size(ty) as u32);
    let (wide, narrow) = (integer(unit.type_of(stored)), integer(ty));
    let shift = unit.constant(Constant::int(wide, shift.into()));
    let bits = fold::emit(unit, anchor, Inst::new(Op::Cast(CastOp::BitCast), wide, [stored]));
    let bits = fold::emit(unit, anchor, Inst::new(Op::Binary(BinaryOp::LShr), wide, [bits, shift]));
    let bits = fold::resize(unit, anchor, bits, narrow, CastOp::ZExt);
    fold::emit(unit, anchor, Inst::new(Op::Cast(CastOp::BitCast), ty, [bits]))
}
