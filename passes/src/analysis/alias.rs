//! Alias analysis: by offsets from a shared base, and by the objects that pointers are based on.
//!
//! A value that two addresses share is taken to be the same in both. So a query must not span two
//! runs of that value's instruction.

use misfold_ir::{CastOp, Constant, GlobalId, InstId, Intrinsic, ModRef, Op, Type, Value};
use smallvec::{SmallVec, smallvec};

use super::address::Address;
use crate::unit::{Unit, Use};

/// How many pointers are followed in search of objects, or of an escape.
const SEARCH_LIMIT: usize = 64;

/// Some bytes of memory.
#[derive(Clone, Debug)]
pub struct Location {
    pub address: Address,
    /// `None` for any part of the object, even below the address.
    pub size: Option<u64>,
    objects: SmallVec<[Object; 2]>,
}

impl Location {
    pub fn new(unit: &Unit, address: Address, size: Option<u64>) -> Location {
        Location { objects: underlying_objects(unit, address.base), address, size }
    }

    /// What an access of type `ty` touches.
    pub fn typed(unit: &Unit, address: Address, ty: Type) -> Location {
        let has_fixed_size = !ty.is_scalable() && !matches!(ty, Type::Other(_));
        Location::new(unit, address, has_fixed_size.then(|| unit.layout().store_size(ty)))
    }

    /// What a load or a store touches.
    pub fn of_access(unit: &Unit, inst: InstId) -> Option<Location> {
        let (pointer, _) = unit[inst].access()?;
        Some(Location::typed(unit, Address::of(unit, pointer), accessed_type(unit, inst)))
    }

    /// What argument `index` of a `memset`, `memcpy` or `memmove` points to.
    pub fn of_block(unit: &Unit, call: InstId, index: usize) -> Location {
        let args = unit[call].args();
        let size = unit.as_int(args[2]).and_then(|size| size.to_u64());
        Location::new(unit, Address::of(unit, args[index]), size)
    }

    /// How far into `outer` it starts, if it is wholly inside.
    pub fn offset_within(&self, outer: &Location) -> Option<u64> {
        let offset = self.address.distance_from(&outer.address)?;
        (offset.checked_add(self.size?)? <= outer.size?).then_some(offset)
    }

    fn may_overlap(&self, unit: &Unit, other: &Location) -> bool {
        let is_clear_of = |low: &Location, high: &Location| {
            Some(high.address.distance_from(&low.address)? >= low.size?)
        };
        let may_share =
            |&mine| other.objects.iter().any(|&theirs| !are_distinct(unit, mine, theirs));
        (is_clear_of(self, other), is_clear_of(other, self)) != (Some(true), Some(true))
            && self.objects.iter().any(may_share)
    }

    /// Whether only this function's own instructions can reach it.
    pub fn is_private(&self, unit: &Unit) -> bool {
        self.objects
            .iter()
            .all(|&object| matches!(object, Object::Slot(slot) if is_private(unit, slot)))
    }

    fn is_constant(&self, unit: &Unit) -> bool {
        self.objects.iter().all(|&object| match object {
            Object::Global(id) => {
                unit.module()[id].variable().is_some_and(|variable| variable.constant)
            }
            _ => false,
        })
    }
}

/// The type that a load gives or a store takes.
pub fn accessed_type(unit: &Unit, inst: InstId) -> Type {
    match unit[inst].op {
        Op::Store(_) => unit.type_of(unit[inst].operands[0]),
        _ => unit[inst].ty,
    }
}

pub fn may_write(unit: &Unit, inst: InstId, location: &Location) -> bool {
    may_access(unit, inst, location, ModRef::WRITE) && !location.is_constant(unit)
}

/// Whether `inst` may touch `location` in one of the ways in `kinds`.
pub fn may_access(unit: &Unit, inst: InstId, location: &Location, kinds: ModRef) -> bool {
    let memory = unit.effects(inst).memory;
    if (memory.other | memory.errno).intersects(kinds) && !location.is_private(unit) {
        return true;
    }
    let overlaps = |other: Location| location.may_overlap(unit, &other);
    memory.argument.intersects(kinds)
        && match (&unit[inst].op, unit.effects(inst).intrinsic) {
            (Op::Load(_) | Op::Store(_), _) => Location::of_access(unit, inst).is_none_or(overlaps),
            (_, Some(Intrinsic::Memset | Intrinsic::MemsetInline)) => {
                overlaps(Location::of_block(unit, inst, 0))
            }
            (_, Some(Intrinsic::Memcpy | Intrinsic::MemcpyInline | Intrinsic::Memmove)) => {
                overlaps(Location::of_block(unit, inst, 0))
                    || kinds.contains(ModRef::READ) && overlaps(Location::of_block(unit, inst, 1))
            }
            _ => unit[inst].operands.iter().any(|&operand| match unit.type_of(operand) {
                _ if unit[inst].callee() == Some(operand)
                    && !unit[inst].args().contains(&operand) =>
                {
                    false
                }
                Type::Ptr(_) => overlaps(Location::new(unit, Address::of(unit, operand), None)),
                ty => (ty.scalar().is_ptr() || ty.is_aggregate()) && !location.is_private(unit),
            }),
        }
}

/// What a pointer is based on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Object {
    Slot(InstId),
    Global(GlobalId),
    Argument(u32),
    /// A pointer from memory, a call or an integer, which can reach only what has escaped.
    Foreign,
    Unknown,
}

fn underlying_objects(unit: &Unit, pointer: Value) -> SmallVec<[Object; 2]> {
    let mut pointers: SmallVec<[Value; 8]> = smallvec![pointer];
    let mut objects = SmallVec::new();
    for next in 0..SEARCH_LIMIT {
        let Some(&pointer) = pointers.get(next) else { return objects };
        match derived_from(unit, pointer) {
            [] => objects.push(object_at(unit, pointer)),
            sources => sources.iter().for_each(|source| {
                if !pointers.contains(source) {
                    pointers.push(*source);
                }
            }),
        }
    }
    smallvec![Object::Unknown]
}

/// The pointers whose provenance `pointer` passes on.
fn derived_from<'u>(unit: &'u Unit, pointer: Value) -> &'u [Value] {
    let Some(inst) = unit.definition(pointer).filter(|inst| inst.ty.is_ptr()) else { return &[] };
    match inst.op {
        Op::Gep { .. } => &inst.operands[..1],
        Op::Cast(CastOp::BitCast) if unit.type_of(inst.operands[0]).is_ptr() => &inst.operands,
        Op::Select => &inst.operands[1..],
        Op::Phi => &inst.operands,
        _ => &[],
    }
}

fn object_at(unit: &Unit, pointer: Value) -> Object {
    match pointer {
        Value::Arg(index) => Object::Argument(index),
        Value::Inst(inst) if matches!(unit[inst].op, Op::Alloca { .. }) => Object::Slot(inst),
        Value::Inst(_) => Object::Foreign,
        Value::Const(id) => constant_object(unit, &unit[id]),
    }
}

fn constant_object(unit: &Unit, pointer: &Constant) -> Object {
    match pointer {
        Constant::Global(id, _) if unit.module()[*id].variable().is_some() => Object::Global(*id),
        Constant::Expr(expr) if matches!(expr.op, Op::Gep { .. }) => {
            constant_object(unit, &expr.operands[0])
        }
        _ => Object::Foreign,
    }
}

fn are_distinct(unit: &Unit, left: Object, right: Object) -> bool {
    use Object::*;
    let is_exclusive = |index: u32| {
        let attrs = unit.attrs().param(index as usize);
        attrs.has("noalias") || attrs.has("byval")
    };
    match (left, right) {
        (Unknown, _) | (_, Unknown) => false,
        _ if left == right => false,
        (Slot(slot), Foreign) | (Foreign, Slot(slot)) => is_private(unit, slot),
        (Foreign, _) | (_, Foreign) => false,
        (Slot(_), _) | (_, Slot(_)) | (Global(_), Global(_)) => true,
        (Argument(left), Argument(right)) => is_exclusive(left) || is_exclusive(right),
        (Argument(index), Global(_)) | (Global(_), Argument(index)) => is_exclusive(index),
    }
}

/// Whether a stack slot lasts until the return, and no pointer to it gets out of our sight.
fn is_private(unit: &Unit, slot: InstId) -> bool {
    let mut known = unit.private_slots.borrow_mut();
    *known.entry(slot).or_insert_with(|| is_static(unit, slot) && stays_in_sight(unit, slot))
}

fn stays_in_sight(unit: &Unit, slot: InstId) -> bool {
    let mut pointers: SmallVec<[Value; 8]> = smallvec![slot.into()];
    for next in 0..SEARCH_LIMIT {
        let Some(&pointer) = pointers.get(next) else { return true };
        for used in unit.uses(pointer) {
            let user = used.user.into();
            if derived_from(unit, user).contains(&pointer) {
                if !pointers.contains(&user) {
                    pointers.push(user);
                }
            } else if !only_accesses(unit, used) {
                return false;
            }
        }
    }
    false
}

/// Whether no `llvm.stackrestore` can free the slot.
pub fn is_static(unit: &Unit, slot: InstId) -> bool {
    let mut leading = unit[unit.entry()]
        .insts()
        .iter()
        .take_while(|&&inst| unit[inst].call().is_none() || unit.effects(inst).intrinsic.is_some());
    leading.any(|&inst| inst == slot)
}

fn only_accesses(unit: &Unit, Use { user, index }: Use) -> bool {
    match unit[user].op {
        Op::Load(access) => !access.volatile,
        Op::Store(access) => !access.volatile && index == 1,
        _ => {
            let intrinsic = unit.effects(user).intrinsic;
            intrinsic.is_some() && !unit.effects(user).pinned
        }
    }
}
