//! Holds a value to its [`Contract`]: first what makes it poison, then what is undefined.

use misfold_ir::Int;

use super::Machine;
use crate::arithmetic::Format;
use crate::contract::Contract;
use crate::lane::{Cause, Lane, State};
use crate::shape::{Scalar, Shape};
use crate::stop::Stop;

impl Machine<'_> {
    /// Restricts the value whose lanes start `lanes`.
    pub(super) fn restrict(
        &mut self,
        lanes: &mut [Lane],
        shape: &Shape,
        contract: &Contract,
    ) -> Result<(), Stop> {
        for (lane, &scalar) in lanes.iter_mut().zip(&shape.scalars) {
            if !lane.is_poison() {
                *lane = match self.breach(lane, scalar, contract) {
                    Some(cause) => self.alu.poison(cause),
                    None if self.may_breach(lane, scalar, contract) => {
                        lane.loosened(0, State::RISKY)
                    }
                    None => *lane,
                };
            }
            if contract.needs_defined() {
                self.alu.demand_defined(lane, "a noundef value is poison or undef")?;
            }
            let size = contract.dereferenceable.max(if lane.bits == 0 {
                0
            } else {
                contract.dereferenceable_or_null
            });
            self.alu.doubt |= lane.loose != 0 && contract.dereferenceable_or_null > 0;
            if size > 0 && self.memory.locate(&mut self.alu, lane, size).is_err() {
                return Err(Stop::undefined("a pointer is not as dereferenceable as stated"));
            }
        }
        Ok(())
    }

    fn breach(&self, lane: &Lane, scalar: Scalar, contract: &Contract) -> Option<Cause> {
        match scalar {
            Scalar::Ptr { .. } if contract.nonnull && lane.bits == 0 => Some(Cause::Null),
            Scalar::Ptr { .. } => (lane.bits as u64 & contract.align.saturating_sub(1) != 0)
                .then_some(Cause::Misaligned),
            Scalar::Float(kind) => (contract.nofpclass != 0
                && Format::of(kind).is(lane.bits, contract.nofpclass))
            .then_some(Cause::FloatClass),
            Scalar::Int(width) => {
                let value = self.alu.wide.int_of(lane.bits, width);
                let is_inside =
                    |ranges: &Vec<(Int, Int)>| ranges.iter().any(|range| contains(range, &value));
                (!contract.ranges.iter().all(is_inside)).then_some(Cause::Range)
            }
        }
    }

    /// Whether another run's value could break the contract.
    fn may_breach(&self, lane: &Lane, scalar: Scalar, contract: &Contract) -> bool {
        match scalar {
            Scalar::Ptr { .. } => {
                let object = self.memory.object(lane.provenance.object);
                lane.loose != 0 && (contract.nonnull || contract.align > 1)
                    || object.kind.is_placed() && contract.align > object.align
            }
            Scalar::Float(kind) => {
                let nan = Format::of(kind).preferred_nan();
                lane.loose != 0 && contract.nofpclass != 0 && lane.bits & !lane.loose & nan != nan
            }
            Scalar::Int(_) => lane.loose != 0 && !contract.ranges.is_empty(),
        }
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
