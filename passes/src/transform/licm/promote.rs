//! Scalar promotion: keeps a location in a register while the loop runs.
//!
//! It is loaded once in the preheader, and stored once at whichever exit is taken.

use misfold_ir::{Access, BlockId, Constant, Inst, InstId, ModRef, Op, Type, Value};
use rustc_hash::FxHashSet;

use super::certainty::{self, FirstTrip};
use crate::Fault;
use crate::analysis::address::Address;
use crate::analysis::alias::{self, Location};
use crate::analysis::loops::Loop;
use crate::analysis::speculation;
use crate::unit::{SsaBuilder, Unit};

/// Says whether it promoted anything.
pub fn run(unit: &mut Unit, current: &Loop, preheader: BlockId) -> bool {
    let first_trip = FirstTrip::new(unit, current, preheader);
    let mut changed = false;
    let mut in_loop = current.insts(unit);
    in_loop.retain(|&inst| unit.memory().access(inst).is_some());
    for &store in &in_loop {
        let Some(variable) = Variable::stored_by(unit, current, store, &in_loop) else { continue };
        if let Some(start) = variable.start(unit, current, &first_trip) {
            variable.promote(unit, current, preheader, start);
            changed = true;
        }
    }
    changed
}

/// A location that the loop touches only by plain loads and stores of one type.
struct Variable {
    pointer: Value,
    ty: Type,
    align: u64,
    is_private: bool,
    /// In dominance order.
    accesses: Vec<InstId>,
}

/// What the register holds when the loop is entered.
enum Start {
    Loaded,
    /// Nothing reads it before a store.
    Unused,
}

impl Variable {
    fn stored_by(
        unit: &Unit,
        current: &Loop,
        store: InstId,
        in_loop: &[InstId],
    ) -> Option<Variable> {
        let (Op::Store(_), &[value, pointer]) = (&unit[store].op, &unit[store].operands[..]) else {
            return None;
        };
        if !unit.is_placed(store) || !current.is_invariant(unit, pointer) {
            return None;
        }
        let (ty, location) = (unit.type_of(value), Location::of_access(unit, store)?);
        let touches = |&inst: &InstId| {
            unit.is_placed(inst) && alias::may_access(unit, inst, &location, ModRef::all())
        };
        let mut variable = Variable {
            pointer,
            ty,
            align: u64::MAX,
            is_private: location.is_private(unit),
            accesses: Vec::new(),
        };
        for inst in in_loop.iter().copied().filter(touches) {
            // The same value, since another for the same address may be poison when this is not.
            let (_, access) =
                plain_access(unit, inst, ty).filter(|&(other, _)| other == pointer)?;
            // Whichever access runs proves its own alignment, and so the least.
            variable.align = variable.align.min(access.align);
            variable.accesses.push(inst);
        }
        variable.accesses.contains(&store).then_some(variable)
    }

    /// `None` if the load or the stores that promotion adds would not be safe.
    fn start(&self, unit: &Unit, current: &Loop, first_trip: &FirstTrip) -> Option<Start> {
        let (stores, loads): (Vec<_>, Vec<_>) =
            self.accesses.iter().partition(|&&inst| unit.memory().is_def(inst));
        let one_surely_runs =
            |insts: &[InstId]| insts.iter().any(|&inst| first_trip.surely_runs(unit, inst));
        // Whoever gets control when a call does not return must find the stores done.
        let is_unseen = self.is_private || certainty::all_continue(unit, &current.insts(unit));
        let is_always_stored = one_surely_runs(&stores)
            || guard_all_exits(unit, current, &stores)
            || unit.has(Fault::SinksGuardedStore);
        if !is_unseen
            || current.exits(unit).is_empty()
            || !(is_always_stored || self.is_scalar_slot(unit))
        {
            return None;
        }
        if is_always_stored && loads.is_empty() {
            return Some(Start::Unused);
        }
        let base = Address::of(unit, self.pointer).base;
        let may_load = one_surely_runs(&loads)
            || one_surely_runs(&stores) && speculation::may_add_read(unit, base)
            || speculation::may_load(unit, self.pointer, self.ty, self.align);
        may_load.then_some(Start::Loaded)
    }

    /// Whether storing back what was loaded changes nothing. It could elsewhere: another thread may
    /// be writing, and a load of partly poison bytes is all poison.
    fn is_scalar_slot(&self, unit: &Unit) -> bool {
        let is_slot =
            unit.definition(self.pointer).is_some_and(|inst| matches!(inst.op, Op::Alloca { .. }));
        is_slot
            && self.is_private
            && unit.uses(self.pointer).all(|used| plain_access(unit, used.user, self.ty).is_some())
    }

    fn promote(&self, unit: &mut Unit, current: &Loop, preheader: BlockId, start: Start) {
        let access = Access::aligned(self.align);
        let initial = match start {
            Start::Loaded => {
                let load = Inst::new(Op::Load(access), self.ty, [self.pointer]).named("promoted");
                unit.insert_before(unit.last(preheader), load)
            }
            Start::Unused => unit.constant(Constant::Poison(self.ty)),
        };
        let mut builder = SsaBuilder::new(self.ty, "promoted".into());
        builder.assign(preheader, initial);
        let is_store = |unit: &Unit, inst: InstId| unit.memory().is_def(inst);
        for &store in self.accesses.iter().filter(|&&inst| is_store(unit, inst)) {
            builder.assign(unit.home(store), unit[store].operands[0]);
        }
        for exit in current.exits(unit) {
            let value = builder.value_at_start(unit, exit);
            unit.insert(
                unit.top_of(exit),
                Inst::new(Op::Store(access), Type::Void, [value, self.pointer]),
            );
        }
        self.replace_accesses(unit, &mut builder);
        builder.finish(unit);
    }

    fn replace_accesses(&self, unit: &mut Unit, builder: &mut SsaBuilder) {
        let blocks: Vec<_> =
            self.accesses.chunk_by(|&left, &right| unit.home(left) == unit.home(right)).collect();
        for accesses in blocks {
            let mut held = None;
            for &inst in accesses {
                if unit.memory().is_def(inst) {
                    held = Some(unit[inst].operands[0]);
                    unit.remove(inst);
                } else {
                    let value =
                        *held.get_or_insert_with(|| builder.value_at_start(unit, unit.home(inst)));
                    builder.replace(unit, inst, value);
                }
            }
        }
    }
}

fn plain_access(unit: &Unit, inst: InstId, ty: Type) -> Option<(Value, Access)> {
    unit[inst]
        .access()
        .filter(|(_, access)| access.is_plain() && alias::accessed_type(unit, inst) == ty)
}

/// Whether every path from the header out of the loop runs one of `stores`.
fn guard_all_exits(unit: &Unit, current: &Loop, stores: &[InstId]) -> bool {
    let mut seen: FxHashSet<_> = stores.iter().map(|&store| unit.home(store)).collect();
    let mut pending = vec![current.header];
    while let Some(block) = pending.pop() {
        if !current.contains(block) {
            return false;
        }
        if seen.insert(block) {
            pending.extend(unit.successors(block));
        }
    }
    true
}
