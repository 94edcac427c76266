//! `print-predicateinfo`, in LLVM's format.

use misfold_ir::{InstId, Position, Printer, Value};

use super::{Fact, Predicate, PredicateInfo, Scope};
use crate::unit::Unit;

pub fn print(unit: &mut Unit) -> String {
    let info = PredicateInfo::insert_copies(unit);
    let text = unit.with_printer(|unit, printer| {
        let listing = printer.function_with(|place| match place {
            Position::Inst(copy) => Some(describe(unit, printer, copy, info.predicate(copy)?)),
            Position::Block(_) => None,
        });
        format!("PredicateInfo for function: {}\n{listing}", unit.global().name())
    });
    info.remove_copies(unit);
    text
}

fn describe(unit: &Unit, printer: &Printer, copy: InstId, predicate: &Predicate) -> String {
    let spell = |value: Value| match value {
        Value::Inst(inst) => format!("  {}", printer.inst(inst)),
        _ => format!("{} {}", unit.type_of(value), printer.value(value)),
    };
    let edge = match predicate.scope {
        Scope::Edge { from, to } => {
            format!(" Edge: [label {},label {}]", printer.block(from), printer.block(to))
        }
        Scope::Assumed { .. } => String::new(),
    };
    let (kind, fact) = match (predicate.fact, predicate.scope) {
        (Fact::Case(value), _) => ("switch", format!("CaseValue: {}", spell(value))),
        (Fact::Condition(condition, holds), Scope::Edge { .. }) => {
            ("branch", format!("TrueEdge: {} Comparison:{}", u8::from(holds), spell(condition)))
        }
        (Fact::Condition(condition, _), _) => {
            ("assume", format!("Comparison:{}", spell(condition)))
        }
    };
    let renamed = printer.value(unit[copy].operands[0]);
    format!("; {kind} predicate info {{ {fact}{edge}, RenamedOp: {renamed} }}")
}
