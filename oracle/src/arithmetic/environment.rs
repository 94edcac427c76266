//! The floating-point environment, which only constrained operations heed.

use std::fmt;

use rustc_apfloat::{Round, Status, StatusAnd};

use super::{Alu, FloatOp, Format, LaneOp, Operation, class};
use crate::lane::Lane;
use crate::layout::Scalar;
use crate::stop::{Stop, require};

/// The last operands of a constrained operation.
#[derive(Clone, Copy, Debug)]
pub struct Constraints {
    /// The mode that it takes to be in force, unless it says `round.dynamic` or nothing.
    pub rounding: Option<Round>,
    pub exceptions: Handling,
    /// Whether it is `fcmps`, which raises an exception for any NaN.
    pub signals: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum Handling {
    Ignore,
    MayTrap,
    Strict,
}

/// The exceptions that a run must raise, and those that it may.
#[derive(Clone, Copy, Debug)]
pub struct Exceptions {
    required: Status,
    allowed: Status,
}

impl Default for Exceptions {
    fn default() -> Self {
        Exceptions { required: Status::OK, allowed: Status::OK }
    }
}

impl Exceptions {
    /// Whether `target` raises all that these require, and is bound to raise nothing that they do not allow.
    pub fn allow(&self, target: &Exceptions) -> bool {
        target.allowed.contains(self.required) && self.allowed.contains(target.required)
    }
}

impl fmt::Display for Exceptions {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let names = [
            (Status::INVALID_OP, "invalid"),
            (Status::DIV_BY_ZERO, "divide-by-zero"),
            (Status::OVERFLOW, "overflow"),
            (Status::UNDERFLOW, "underflow"),
            (Status::INEXACT, "inexact"),
        ];
        let raised: Vec<_> =
            names.iter().filter(|it| self.required.contains(it.0)).map(|it| it.1).collect();
        if raised.is_empty() {
            f.write_str("no floating-point exception")
        } else {
            f.write_str(&raised.join(" and "))
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct FloatEnvironment {
    pub mode: Round,
    is_constrained: bool,
    /// What the operation in progress has raised, if that is modelled.
    status: Option<Status>,
    pub exceptions: Exceptions,
}

impl FloatEnvironment {
    pub fn new(mode: Round) -> Self {
        FloatEnvironment {
            mode,
            is_constrained: false,
            status: None,
            exceptions: Exceptions::default(),
        }
    }

    pub(super) fn round(&self) -> Round {
        if self.is_constrained { self.mode } else { Round::NearestTiesToEven }
    }

    /// Whether the operation in progress assumes a mode that is not in force.
    pub(super) fn is_foreign(&self) -> bool {
        self.round() != self.mode
    }

    pub(super) fn note<T>(&mut self, result: StatusAnd<T>) -> T {
        self.status = Some(result.status);
        result.value
    }
}

impl Alu {
    pub fn apply_constrained(
        &mut self,
        op: &LaneOp,
        constraints: Constraints,
        operands: &mut [Lane],
    ) -> Result<Lane, Stop> {
        let is_in_force = constraints.rounding.is_none_or(|mode| mode == self.environment.mode);
        require(is_in_force, "it assumes a rounding mode that is not in force")?;
        (self.environment.is_constrained, self.environment.status) = (true, None);
        let result = self.apply(op, operands);
        self.environment.is_constrained = false;
        if let (Operation::Float(FloatOp::Compare(_), _), Scalar::Float(kind)) =
            (op.operation, op.from)
        {
            let invalid = if constraints.signals { class::NAN } else { class::SIGNALLING };
            let is_invalid = operands.iter().any(|lane| Format::of(kind).is(lane.bits, invalid));
            self.environment.status =
                Some(if is_invalid { Status::INVALID_OP } else { Status::OK });
        }

        let is_exact = operands.iter().all(Lane::is_definite) && op.flags.is_empty();
        // Of the operations whose other exceptions are not modelled, this much is known.
        let is_invalid = is_exact
            && match (op.operation, op.from) {
                (Operation::Float(FloatOp::ToInt { .. }, _), _) => {
                    result.as_ref().is_ok_and(Lane::is_poison)
                }
                (
                    Operation::Float(FloatOp::Integral(_) | FloatOp::Rint, _),
                    Scalar::Float(kind),
                ) => Format::of(kind).is(operands[0].bits, class::SIGNALLING),
                _ => false,
            };
        let exceptions = &mut self.environment.exceptions;
        match (self.environment.status.filter(|_| is_exact), constraints.exceptions) {
            // Ignoring exceptions says that nobody looks at them, which is only the source's to say.
            (_, Handling::Ignore) if self.rules.covers_all_runs => {
                exceptions.allowed = Status::all()
            }
            (_, Handling::Ignore) => {}
            (None, handling) => {
                exceptions.allowed = Status::all();
                if is_invalid && handling == Handling::Strict && self.rules.covers_all_runs {
                    exceptions.required |= Status::INVALID_OP;
                }
            }
            (Some(raised), Handling::MayTrap) if self.rules.covers_all_runs => {
                exceptions.allowed |= raised
            }
            (Some(raised), _) => {
                exceptions.required |= raised;
                exceptions.allowed |= raised;
            }
        }
        result
    }
}
