//! How poison and unknown bits pass through an operation.
//!
//! The bound on a result's unknown bits must never be too small, or a legal target would be blamed.
//! Each rule below only saves the result from being unknown throughout.

use misfold_ir::{BinaryOp, Flags, IntPredicate};

use super::{Alu, FloatOp, Format, IntOp, LaneOp, Operation};
use crate::choice::deposit;
use crate::lane::{Lane, State, mask};
use crate::layout::Scalar;
use crate::stop::Stop;

/// With this many unknown bits or fewer, every setting of them is tried.
const FEW_BITS: u32 = 3;

impl LaneOp {
    fn copies_float_bits(&self) -> bool {
        matches!(
            self.operation,
            Operation::Float(FloatOp::Keep | FloatOp::Neg | FloatOp::Abs | FloatOp::CopySign, _)
        )
    }

    /// Whether some definite operands give poison.
    fn may_be_poison(&self, operands: &[Lane]) -> bool {
        use IntOp::*;
        let by_nature = match self.operation {
            Operation::Int(IntOp::Binary(op) | IntOp::Saturating { op, .. }) if op.is_shift() => {
                operands[1].bits | operands[1].unknown >= u128::from(self.from.bits())
            }
            Operation::Int(
                IntOp::Abs { minimum_is_poison: ruled_out }
                | IntOp::LeadingZeros { zero_is_poison: ruled_out }
                | IntOp::TrailingZeros { zero_is_poison: ruled_out },
            ) => ruled_out,
            Operation::Float(op, _) => matches!(op, FloatOp::ToInt { saturate: false, .. }),
            Operation::Int(Binary(_) | Saturating { .. } | Compare(_) | Trunc | ZExt | SExt)
            | Operation::Int(Extreme(_) | Overflows { .. } | ThreeWay { .. } | FixedPoint { .. })
            | Operation::Int(CountOnes | Reverse(_) | FunnelLeft | FunnelRight)
            | Operation::Int(HighProduct { .. } | CarrylessProduct | Deposit | Extract) => false,
        };
        by_nature || !(self.flags - Flags::APPROXIMATE - Flags::NSZ).is_empty()
    }

    /// Whether each result bit rises or falls with one bit of each operand, and if so whether one
    /// operand bit may feed several.
    fn moves_bits(&self, operands: &[Lane]) -> Option<bool> {
        use BinaryOp::*;
        let amount_is_definite = operands.last().is_some_and(|lane| lane.unknown == 0);
        match self.operation {
            Operation::Int(
                IntOp::Binary(And | Or) | IntOp::Trunc | IntOp::ZExt | IntOp::Reverse(_),
            ) => Some(false),
            Operation::Int(IntOp::Binary(Shl | LShr) | IntOp::FunnelLeft | IntOp::FunnelRight)
                if amount_is_definite =>
            {
                Some(false)
            }
            Operation::Int(IntOp::SExt) => Some(true),
            Operation::Int(IntOp::Binary(AShr)) if amount_is_definite => Some(true),
            _ => self.copies_float_bits().then_some(false),
        }
    }
}

impl Alu {
    pub fn apply(&mut self, op: &LaneOp, operands: &mut [Lane]) -> Result<Lane, Stop> {
        let state = operands.iter().fold(State::empty(), |state, lane| state | lane.state);
        if state.is_empty() {
            return self.compute(op, operands);
        }
        self.check_division(op, operands)?;
        if let Some(poison) = operands.iter().find(|lane| lane.is_poison()) {
            return Ok(*poison);
        }
        for (index, lane) in operands.iter_mut().enumerate() {
            *lane = self.sampled(*lane, if index == 0 { op.from.bits() } else { op.last_bits });
        }
        let result = self.compute(op, operands)?;
        if result.is_poison() || !state.contains(State::UNKNOWN) {
            return Ok(if result.is_poison() { result } else { result.widened(0, state) });
        }
        // Two frozen operands may come of one choice, as in `x - x`.
        let frozen =
            operands.iter().filter(|lane| lane.unknown != 0 && !lane.state.contains(State::UNDEF));
        let tied = if frozen.count() > 1 { State::INEXACT } else { State::empty() };
        Ok(self.bound(op, operands, result).widened(0, state | tied))
    }

    fn compute(&mut self, op: &LaneOp, operands: &[Lane]) -> Result<Lane, Stop> {
        match op.operation {
            Operation::Int(int) => {
                let bits =
                    std::array::from_fn(|index| operands.get(index).map_or(0, |lane| lane.bits));
                self.integer(int, op, bits)
            }
            Operation::Float(float, denormals) => self.float(float, denormals, op, operands),
        }
    }

    /// A division must not leave it to chance whether it traps.
    fn check_division(&mut self, op: &LaneOp, operands: &[Lane]) -> Result<(), Stop> {
        let signed = match op.operation {
            Operation::Int(IntOp::Binary(op)) if op.is_division() => {
                matches!(op, BinaryOp::SDiv | BinaryOp::SRem)
            }
            Operation::Int(IntOp::FixedPoint { .. }) => {
                self.doubt = true;
                return Ok(());
            }
            _ => return Ok(()),
        };
        let (dividend, divisor) = (&operands[0], &operands[1]);
        if divisor.bits & !divisor.unknown == 0 {
            self.demand(divisor, "the divisor is poison or undef")?;
            crate::stop::require(divisor.bits != 0, "division by zero")?;
        }
        let width = op.from.bits();
        let may_be_minus_one = width > 128 || divisor.bits | divisor.unknown == mask(width);
        if signed
            && may_be_minus_one
            && self.rules.poison_dividend_may_overflow
            && dividend.is_poison()
        {
            return Err(Stop::misuse("signed division of poison by -1", dividend));
        }
        self.doubt |= signed && may_be_minus_one || divisor.state.contains(State::RISKY);
        Ok(())
    }

    /// `result`, widened to stand for what `op` gives on any setting of the operands' unknown bits.
    fn bound(&mut self, op: &LaneOp, operands: &[Lane], result: Lane) -> Lane {
        let to = op.to.bits();
        let is_narrow = op.from.bits().max(to) <= 128;
        let unknown_bits: u32 = operands.iter().map(|lane| lane.unknown.count_ones()).sum();
        if is_narrow && unknown_bits <= FEW_BITS {
            return self.try_all(op, operands, unknown_bits, result);
        }
        let only_nans = is_narrow && has_only_unknown_nans(op, operands);
        if only_nans && !op.copies_float_bits() {
            return result;
        }
        let ruled = if is_narrow { self.by_rule(op, operands) } else { None };
        let (unknown, how) = ruled.unwrap_or((mask(to), State::INEXACT));
        let risk =
            if !only_nans && op.may_be_poison(operands) { State::RISKY } else { State::empty() };
        result.widened(unknown, how | risk)
    }

    fn try_all(&mut self, op: &LaneOp, operands: &[Lane], unknown_bits: u32, result: Lane) -> Lane {
        (0..1usize << unknown_bits).fold(result, |all, setting| {
            let mut rest = setting;
            let other = self.compute_with(op, operands, |_, lane| {
                let bits = deposit(rest, lane.unknown);
                rest >>= lane.unknown.count_ones();
                bits
            });
            self.doubt |= other.is_err();
            other.map_or(all, |other| all.or_else(other, op.to.bits()))
        })
    }

    /// Runs `op` with each operand's unknown bits taken from `setting`.
    fn compute_with(
        &mut self,
        op: &LaneOp,
        operands: &[Lane],
        mut setting: impl FnMut(usize, &Lane) -> u128,
    ) -> Result<Lane, Stop> {
        let mut set = [Lane::default(); 3];
        for (index, lane) in operands.iter().enumerate() {
            set[index].bits = lane.bits & !lane.unknown | setting(index, lane) & lane.unknown;
        }
        self.compute(op, &set[..operands.len()])
    }

    /// The bits in which the results on two settings differ, flags aside.
    fn difference(&mut self, op: &LaneOp, operands: &[Lane], setting: [u128; 3]) -> Option<u128> {
        let plain = LaneOp { flags: Flags::empty(), ..*op };
        let one = self.compute_with(&plain, operands, |index, _| setting[index]).ok()?;
        let other = self.compute_with(&plain, operands, |index, _| !setting[index]).ok()?;
        (one.is_definite() && other.is_definite()).then_some(one.bits ^ other.bits)
    }

    fn by_rule(&mut self, op: &LaneOp, operands: &[Lane]) -> Option<(u128, State)> {
        use BinaryOp::*;
        let inexact_if = |condition| if condition { State::INEXACT } else { State::empty() };
        let all = mask(op.to.bits());
        let any_unknown = operands.iter().fold(0, |bits, lane| bits | lane.unknown);
        if let Some(repeats) = op.moves_bits(operands) {
            // Under `nsz`, some setting may be a zero whose sign is then free.
            let sign = u128::from(op.flags.contains(Flags::NSZ)) << (op.to.bits() - 1);
            return Some((
                self.difference(op, operands, [0; 3])? | sign,
                inexact_if(repeats || sign != 0),
            ));
        }
        match op.operation {
            Operation::Int(IntOp::Binary(Xor)) => Some((any_unknown, State::empty())),
            // Carries only move up.
            Operation::Int(IntOp::Binary(op @ (Add | Sub | Mul))) => {
                let covers_all = op != Mul && operands.iter().any(|lane| lane.unknown == all);
                let [a, b] = [&operands[0], &operands[1]];
                let scaled = |a: &Lane, b: &Lane| {
                    a.unknown.unbounded_shl((b.bits | b.unknown).trailing_zeros())
                };
                let moved = if op == Mul { scaled(a, b) | scaled(b, a) } else { any_unknown };
                Some((all & (moved | moved.wrapping_neg()), inexact_if(!covers_all)))
            }
            Operation::Int(IntOp::Compare(IntPredicate::Eq | IntPredicate::Ne)) => Some((
                ((operands[0].bits ^ operands[1].bits) & !any_unknown == 0).into(),
                State::empty(),
            )),
            // The least of one against the greatest of the other, and the reverse.
            Operation::Int(IntOp::Compare(predicate)) => {
                let least = u128::from(predicate.is_signed()) << (op.from.bits() - 1);
                Some((self.difference(op, operands, [least, !least, 0])?, State::empty()))
            }
            _ => None,
        }
    }
}

/// Whether each unknown operand is a quiet NaN however its bits are set.
fn has_only_unknown_nans(op: &LaneOp, operands: &[Lane]) -> bool {
    let (Operation::Float(float, _), Scalar::Float(kind)) = (op.operation, op.from) else {
        return false;
    };
    let nan = Format::of(kind).preferred_nan();
    let floats = float.float_operands(operands.len());
    let is_settled = |(index, lane): (usize, &Lane)| {
        lane.unknown == 0 || index < floats && lane.bits & !lane.unknown & nan == nan
    };
    operands.iter().enumerate().all(is_settled)
}
