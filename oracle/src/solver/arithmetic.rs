//! Integer operations as bit-vector terms, each with the condition under which it is poison.

use misfold_ir::{BinaryOp, Flags, Int, IntPredicate};

use super::formula::{FALSE, Formula, Symbol, Term, number};
use crate::arithmetic::IntOp;

fn resized(value: &str, from: u32, to: u32, signed: bool) -> String {
    match to.checked_sub(from) {
        Some(more) => {
            format!("((_ {}_extend {more}) {value})", if signed { "sign" } else { "zero" })
        }
        None => format!("((_ extract {} 0) {value})", to - 1),
    }
}

fn bit(value: &str, index: u32) -> String {
    format!("((_ extract {index} {index}) {value})")
}

fn is_negative(value: &Symbol) -> String {
    format!("(= {} #b1)", bit(&value.bits, value.width - 1))
}

fn compared(predicate: IntPredicate, a: &str, b: &str) -> String {
    match predicate {
        IntPredicate::Eq => format!("(= {a} {b})"),
        IntPredicate::Ne => format!("(distinct {a} {b})"),
        _ => format!("(bv{predicate} {a} {b})"),
    }
}

fn binary(op: BinaryOp, a: &str, b: &str) -> String {
    format!("(bv{op} {a} {b})")
}

/// The exact result of a sum, a difference or a product, and its width.
fn exact(op: BinaryOp, a: &Symbol, b: &Symbol, signed: bool) -> (String, u32) {
    let wide = if op == BinaryOp::Mul { 2 * a.width } else { a.width + 1 };
    let [a, b] = [a, b].map(|it| resized(&it.bits, it.width, wide, signed));
    (binary(op, &a, &b), wide)
}

fn overflows(op: BinaryOp, a: &Symbol, b: &Symbol, signed: bool) -> String {
    let result = binary(op, &a.bits, &b.bits);
    if op == BinaryOp::Shl {
        let back = binary(if signed { BinaryOp::AShr } else { BinaryOp::LShr }, &result, &b.bits);
        return format!("(distinct {back} {})", a.bits);
    }
    let (exact, wide) = exact(op, a, b, signed);
    format!("(distinct {exact} {})", resized(&result, a.width, wide, signed))
}

fn saturated(op: BinaryOp, a: &Symbol, b: &Symbol, signed: bool) -> String {
    let width = a.width;
    let (least, greatest) = (number(width, 1 << (width - 1)), number(width, !(1 << (width - 1))));
    let limit = match (signed, op) {
        // A signed result overflows towards the sign of its first operand.
        (true, _) => format!("(ite {} {least} {greatest})", is_negative(a)),
        (false, BinaryOp::Sub) => number(width, 0).into(),
        (false, _) => number(width, !0).into(),
    };
    format!("(ite {} {limit} {})", overflows(op, a, b, signed), binary(op, &a.bits, &b.bits))
}

/// How many of the bits at these indices are zero before the first one.
fn zeros(
    value: &Symbol,
    indices: impl DoubleEndedIterator<Item = u32> + ExactSizeIterator,
) -> String {
    let all = number(value.width, value.width.into()).to_string();
    indices.enumerate().rev().fold(all, |rest, (count, index)| {
        format!(
            "(ite (= {} #b1) {} {rest})",
            bit(&value.bits, index),
            number(value.width, count as u128)
        )
    })
}

fn funnel(is_left: bool, high: &Symbol, low: &Symbol, amount: &Symbol) -> String {
    let width = high.width;
    let amount = binary(BinaryOp::URem, &amount.bits, &number(width, width.into()));
    let (both, amount) =
        (format!("(concat {} {})", high.bits, low.bits), resized(&amount, width, 2 * width, false));
    if is_left {
        format!("((_ extract {} {width}) (bvshl {both} {amount}))", 2 * width - 1)
    } else {
        resized(&binary(BinaryOp::LShr, &both, &amount), 2 * width, width, false)
    }
}

/// `None` for an operation that is not encoded.
fn result(op: IntOp, operands: &[Symbol], to: u32) -> Option<String> {
    let as_bit = |truth: String| format!("(ite {truth} #b1 #b0)");
    Some(match (op, operands) {
        (IntOp::Binary(op), [a, b]) => binary(op, &a.bits, &b.bits),
        (IntOp::Compare(predicate), [a, b]) => as_bit(compared(predicate, &a.bits, &b.bits)),
        (IntOp::Trunc | IntOp::ZExt | IntOp::SExt, [a]) => {
            resized(&a.bits, a.width, to, op == IntOp::SExt)
        }
        (IntOp::Extreme(predicate), [a, b]) => {
            format!("(ite {} {} {})", compared(predicate, &a.bits, &b.bits), a.bits, b.bits)
        }
        (IntOp::Abs { .. }, [a]) => format!("(ite {} (bvneg {1}) {1})", is_negative(a), a.bits),
        (IntOp::Saturating { op, signed }, [a, b]) => saturated(op, a, b, signed),
        (IntOp::Overflows { op, signed }, [a, b]) => as_bit(overflows(op, a, b, signed)),
        (IntOp::ThreeWay { signed }, [a, b]) => {
            let is_less = compared(
                if signed { IntPredicate::Slt } else { IntPredicate::Ult },
                &a.bits,
                &b.bits,
            );
            let [less, equal, greater] = [!0, 0, 1].map(|bits| number(to, bits));
            format!("(ite {is_less} {less} (ite (= {} {}) {equal} {greater}))", a.bits, b.bits)
        }
        (IntOp::CountOnes, [a]) => {
            let ones = (0..to).map(|index| resized(&bit(&a.bits, index), 1, to, false));
            ones.reduce(|sum, one| binary(BinaryOp::Add, &sum, &one))?
        }
        (IntOp::LeadingZeros { .. }, [a]) => zeros(a, (0..to).rev()),
        (IntOp::TrailingZeros { .. }, [a]) => zeros(a, 0..to),
        (IntOp::Reverse(group), [a]) => {
            let part = |low: u32| format!("((_ extract {} {low}) {})", low + group - 1, a.bits);
            let parts = (0..to / group).map(|index| part(index * group));
            parts.reduce(|high, low| format!("(concat {high} {low})"))?
        }
        (IntOp::FunnelLeft | IntOp::FunnelRight, [a, b, c]) => {
            funnel(op == IntOp::FunnelLeft, a, b, c)
        }
        _ => return None,
    })
}

/// Each way in which the operation makes poison of operands that are not.
fn poisons(op: IntOp, flags: Flags, operands: &[Symbol], result: &str, to: u32) -> Vec<String> {
    let a = &operands[0];
    let (b, zero) = (operands.last().unwrap_or(a), number(a.width, 0));
    let mut ways = Vec::new();
    for (flag, signed) in [(Flags::NSW, true), (Flags::NUW, false)] {
        match op {
            _ if !flags.contains(flag) => {}
            IntOp::Binary(op) => ways.push(overflows(op, a, b, signed)),
            _ => {
                ways.push(format!("(distinct {} {})", resized(result, to, a.width, signed), a.bits))
            }
        }
    }
    match op {
        IntOp::Binary(op) | IntOp::Saturating { op, .. } if op.is_shift() => {
            ways.push(compared(IntPredicate::Uge, &b.bits, &number(to, to.into())));
        }
        IntOp::Abs { minimum_is_poison: true } => {
            ways.push(format!("(= {} {})", a.bits, number(to, 1 << (to - 1))))
        }
        IntOp::LeadingZeros { zero_is_poison: true }
        | IntOp::TrailingZeros { zero_is_poison: true } => {
            ways.push(format!("(= {} {zero})", a.bits));
        }
        _ => {}
    }
    if let (IntOp::Binary(op), true) = (op, flags.contains(Flags::EXACT)) {
        let inverse = if op.is_shift() { BinaryOp::Shl } else { BinaryOp::Mul };
        ways.push(format!("(distinct {} {})", binary(inverse, result, &b.bits), a.bits));
    }
    if flags.contains(Flags::DISJOINT) {
        ways.push(format!("(distinct (bvand {} {}) {zero})", a.bits, b.bits));
    }
    if flags.contains(Flags::NNEG) {
        ways.push(is_negative(a));
    }
    if flags.contains(Flags::SAMESIGN) {
        ways.push(format!("(xor {} {})", is_negative(a), is_negative(b)));
    }
    ways
}

impl Formula {
    /// The result, which has `to` bits. `None` for an operation that is not encoded.
    pub fn apply(
        &mut self,
        op: IntOp,
        flags: Flags,
        operands: &[Symbol],
        to: u32,
    ) -> Option<Symbol> {
        let mut symbol = self.derived(result(op, operands, to)?, to, operands, FALSE);
        for way in poisons(op, flags, operands, &symbol.bits, to) {
            let way = self.truth(way);
            symbol.is_poison = self.or(&symbol.is_poison, &way);
        }
        Some(symbol)
    }

    /// When the operation is undefined behaviour.
    pub fn traps(&mut self, op: IntOp, operands: &[Symbol]) -> Term {
        let (IntOp::Binary(op), [a, b]) = (op, operands) else { return FALSE };
        if !op.is_division() {
            return FALSE;
        }
        let [zero, least, minus_one] =
            [0, 1 << (a.width - 1), !0].map(|bits| number(a.width, bits));
        let mut ways = format!("(or {} (= {} {zero})", b.is_poison, b.bits);
        if matches!(op, BinaryOp::SDiv | BinaryOp::SRem) {
            ways += &format!(
                " (and (or {} (= {} {least})) (= {} {minus_one}))",
                a.is_poison, a.bits, b.bits
            );
        }
        self.truth(ways + ")")
    }

    /// The value under a contract's ranges: it must be in some range of each list.
    pub fn within(&mut self, mut value: Symbol, lists: &[Vec<(Int, Int)>]) -> Symbol {
        for ranges in lists {
            let mut is_inside = FALSE;
            for (low, high) in ranges {
                let [low, high] =
                    [low, high].map(|end| number(value.width, end.to_u128().unwrap_or(0)));
                let is_in = self
                    .truth(format!("(bvult (bvsub {} {low}) (bvsub {high} {low}))", value.bits));
                is_inside = self.or(&is_inside, &is_in);
            }
            let is_outside = self.not(&is_inside);
            value.is_poison = self.or(&value.is_poison, &is_outside);
        }
        value
    }
}
