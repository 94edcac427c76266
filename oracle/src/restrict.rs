//! Holds a value to its [`Contract`]: first what makes it poison, then what is undefined.

use misfold_ir::Int;

use crate::arithmetic::{Alu, Format};
use crate::contract::Contract;
use crate::lane::{Cause, Lane, State};
use crate::layout::{Layout, Scalar};
use crate::memory::Memory;
use crate::stop::Stop;

/// Restricts the value whose lanes start `lanes`.
pub fn restrict(
    alu: &mut Alu,
    memory: &mut Memory,
    lanes: &mut [Lane],
    layout: &Layout,
    contract: &Contract,
) -> Result<(), Stop> {
    if layout.has_odd_null && (contract.nonnull || contract.dereferenceable_or_null > 0) {
        return Err(Stop::unsupported("nonnull where null is not zero"));
    }
    for (lane, &scalar) in lanes.iter_mut().zip(&layout.scalars) {
        if !lane.is_poison() {
            *lane = match breach(alu, lane, scalar, contract) {
                Some(cause) => alu.poison(cause),
                None if may_breach(memory, lane, scalar, contract) => lane.widened(0, State::RISKY),
                None => *lane,
            };
        }
        if contract.needs_defined() {
            alu.demand_defined(lane, "a noundef value is poison or undef")?;
        }
        let unless_null = if lane.bits == 0 { 0 } else { contract.dereferenceable_or_null };
        let size = contract.dereferenceable.max(unless_null);
        alu.doubt |= lane.unknown != 0 && contract.dereferenceable_or_null > 0;
        if size > 0 && memory.locate(alu, lane, size).is_err() {
            return Err(Stop::undefined("a pointer is not as dereferenceable as stated"));
        }
        if size > 0 && alu.rules.dereferenceable_lasts {
            memory.pinned.insert(lane.provenance.object);
        }
    }
    Ok(())
}

fn breach(alu: &Alu, lane: &Lane, scalar: Scalar, contract: &Contract) -> Option<Cause> {
    let is_aligned = lane.bits as u64 & contract.align.saturating_sub(1) == 0;
    match scalar {
        Scalar::Ptr { .. } if contract.nonnull && lane.bits == 0 => Some(Cause::Null),
        Scalar::Ptr { .. } if !is_aligned => Some(Cause::Misaligned),
        Scalar::Float(kind) if Format::of(kind).is(lane.bits, contract.nofpclass) => {
            Some(Cause::FloatClass)
        }
        Scalar::Ptr { .. } | Scalar::Float(_) | Scalar::Byte => None,
        Scalar::Int(width) => {
            let value = alu.wide.int_of(lane.bits, width);
            let is_inside =
                |ranges: &Vec<(Int, Int)>| ranges.iter().any(|range| contains(range, &value));
            (!contract.ranges.iter().all(is_inside)).then_some(Cause::Range)
        }
    }
}

/// Whether another run's value could break the contract.
fn may_breach(memory: &Memory, lane: &Lane, scalar: Scalar, contract: &Contract) -> bool {
    match scalar {
        Scalar::Ptr { .. } => {
            let object = memory.object(lane.provenance.object);
            lane.unknown != 0 && (contract.nonnull || contract.align > 1)
                || object.kind.is_placed() && contract.align > object.align
        }
        Scalar::Float(kind) => {
            let nan = Format::of(kind).preferred_nan();
            lane.unknown != 0 && contract.nofpclass != 0 && lane.bits & !lane.unknown & nan != nan
        }
        Scalar::Int(_) | Scalar::Byte => lane.unknown != 0 && !contract.ranges.is_empty(),
    }
}

fn contains((low, high): &(Int, Int), value: &Int) -> bool {
    let is_below = |a: &Int, b: &Int| match (a.to_u128(), b.to_u128()) {
        (Some(a), Some(b)) => a < b,
        _ => a.to_big() < b.to_big(),
    };
    let (is_past_low, is_before_high) = (!is_below(value, low), is_below(value, high));
    if is_below(high, low) { is_past_low || is_before_high } else { is_past_low && is_before_high }
}
