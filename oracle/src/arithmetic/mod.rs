//! Operations on single lanes.
//!
//! `integer` and `float` state each operation for definite operands, and `spread` lifts them all
//! to operands that are poison or unknown.

mod environment;
mod float;
mod format;
pub mod integer;
mod repack;
mod spread;
mod wide;

use std::rc::Rc;

use misfold_ir::{Denormals, Flags};

pub use self::environment::{Constraints, Exceptions, FloatEnvironment};
pub use self::float::{FloatOp, NanRule};
pub use self::format::{Format, class, float_text, parse_float};
pub use self::integer::IntOp;
pub use self::wide::WideTable;
use crate::choice::Choices;
use crate::lane::{Cause, Lane, Site, State, mask};
use crate::layout::Scalar;
use crate::probe::Probe;
use crate::rules::Rules;
use crate::stop::Stop;

#[derive(Clone, Copy, Debug)]
pub enum Operation {
    Int(IntOp),
    Float(FloatOp, Denormals),
}

#[derive(Clone, Copy, Debug)]
pub struct LaneOp {
    pub operation: Operation,
    pub flags: Flags,
    /// The first operand's type.
    pub from: Scalar,
    /// The last operand's width.
    pub last_bits: u32,
    pub to: Scalar,
}

/// The rules of a run, and the choices that it has made.
pub struct Alu {
    pub rules: Rules,
    pub choices: Choices,
    /// Whether other choices could have taken another path or been undefined.
    pub doubt: bool,
    /// The step that is running.
    pub site: Site,
    pub wide: Rc<WideTable>,
    pub probe: Probe,
    pub environment: FloatEnvironment,
}

impl Alu {
    pub fn new(rules: Rules, wide: Rc<WideTable>) -> Alu {
        let choices = if rules.covers_all_runs { Choices::summarize() } else { Choices::default() };
        let environment = FloatEnvironment::new(rustc_apfloat::Round::NearestTiesToEven);
        Alu { rules, choices, doubt: false, site: 0, wide, probe: Probe::default(), environment }
    }

    pub fn poison(&self, cause: Cause) -> Lane {
        Lane::poison(self.site, cause)
    }

    /// A value that this run happened to get, in whose `bits` another could get something else.
    /// Any such value is a legal one for the target, so only the source is widened.
    pub fn uncertain(&mut self, lane: Lane, bits: u128) -> Lane {
        if !self.rules.covers_all_runs || lane.is_poison() {
            return lane;
        }
        self.choices.made += 1;
        lane.widened(bits, State::INEXACT)
    }

    /// A value that LangRef does not settle, and that some readings of it make poison.
    pub fn maybe_poison(&self, lane: Lane) -> Lane {
        if self.rules.covers_all_runs && !lane.is_poison() {
            lane.widened(0, State::RISKY)
        } else {
            lane
        }
    }

    /// The source may take any option, but the target is not blamed for more than the first.
    pub fn first_or_any(&mut self, options: &[Lane], width: u32) -> Lane {
        if self.rules.covers_all_runs { self.choices.among(options, width) } else { options[0] }
    }

    /// The bits of a value that must be neither poison nor undef, such as a branch's condition.
    #[inline]
    pub fn demand(&mut self, lane: &Lane, otherwise: &'static str) -> Result<u128, Stop> {
        if !lane.is_definite() {
            self.demand_defined(lane, otherwise)?;
            self.doubt = true;
        }
        Ok(lane.bits)
    }

    /// As [`Alu::demand`], where the value itself decides nothing.
    pub fn demand_defined(&mut self, lane: &Lane, otherwise: &'static str) -> Result<(), Stop> {
        let is_undef = if self.rules.covers_all_runs {
            lane.state.contains(State::UNDEF)
        } else {
            lane.is_surely_undef()
        };
        if lane.is_poison() || is_undef {
            return Err(Stop::misuse(otherwise, lane));
        }
        self.doubt |= lane.state.contains(State::RISKY);
        Ok(())
    }

    pub fn freeze(&mut self, lane: Lane, width: u32) -> Lane {
        if lane.is_poison() || lane.state.contains(State::RISKY) && self.rules.covers_all_runs {
            let kept = Lane { bits: lane.bits, provenance: lane.provenance, ..Lane::default() };
            return self.choices.fix(kept, mask(width), width);
        }
        let settled = Lane { unknown: 0, state: State::empty(), ..lane };
        if lane.is_surely_undef() {
            self.choices.fix(settled, lane.unknown, width)
        } else if self.rules.covers_all_runs {
            Lane { state: lane.state - State::UNDEF, ..lane }
        } else {
            settled
        }
    }

    pub fn select(&mut self, condition: Lane, then: Lane, otherwise: Lane, width: u32) -> Lane {
        let condition = self.sampled(condition, 1);
        let (taken, other) =
            if condition.bits == 1 { (then, otherwise) } else { (otherwise, then) };
        if condition.is_poison() {
            condition
        } else if condition.is_definite() || taken.is_poison() {
            taken
        } else if condition.unknown == 0 {
            taken.widened(0, condition.state)
        } else {
            taken.or_else(other, width).widened(0, condition.state)
        }
    }

    /// The value that this use of `lane` sees.
    pub fn sampled(&mut self, lane: Lane, width: u32) -> Lane {
        if !lane.is_surely_undef() {
            return lane;
        }
        Lane {
            bits: lane.bits & !lane.unknown | self.choices.sample_bits(width) & lane.unknown,
            ..lane
        }
    }
}
