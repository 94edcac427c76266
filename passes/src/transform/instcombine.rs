//! `instcombine`: what `instsimplify` does, and rewrites that need new instructions.
//!
//! A new instruction has no flags unless its rule proves them.

use misfold_ir::{BinaryOp, CastOp, Inst, InstId, Op, Value};

use super::instsimplify;
use crate::fold::{self, null_gep};
use crate::unit::Unit;

pub fn run(unit: &mut Unit) {
    instsimplify::rewrite(unit, |unit, inst| {
        fold::simplify(unit, inst).or_else(|| combine(unit, inst))
    });
}

fn combine(unit: &mut Unit, inst: InstId) -> Option<Value> {
    use BinaryOp::*;
    match unit[inst].op {
        Op::Cast(CastOp::PtrToInt) => null_gep::expand(unit, inst),
        Op::Cast(op) => merge_casts(unit, inst, op),
        Op::Binary(Add | Mul | And | Or | Xor) => {
            move_constant_right(unit, inst).or_else(|| merge_constants(unit, inst))
        }
        Op::ICmp(_) => move_constant_right(unit, inst),
        _ => None,
    }
}

fn move_constant_right(unit: &mut Unit, inst: InstId) -> Option<Value> {
    let [Value::Const(_), Value::Arg(_) | Value::Inst(_)] = unit[inst].operands[..] else {
        return None;
    };
    let mut swapped = Inst { debug: Vec::new(), ..unit[inst].clone() };
    swapped.operands.reverse();
    if let Op::ICmp(predicate) = &mut swapped.op {
        *predicate = predicate.swapped();
    }
    Some(unit.insert_before(inst, swapped))
}

/// `(x op a) op b` is `x op (a op b)`.
fn merge_constants(unit: &mut Unit, inst: InstId) -> Option<Value> {
    let outer = unit[inst].clone();
    let inner = unit.definition(outer.operands[0]).filter(|inner| inner.op == outer.op)?;
    let ([x, a @ Value::Const(_)], b @ Value::Const(_)) =
        (<[_; 2]>::try_from(&inner.operands[..]).ok()?, outer.operands[1])
    else {
        return None;
    };
    let merged = fold::by_operands(unit, &Inst::new(outer.op.clone(), outer.ty, [a, b]))?;
    Some(fold::emit(unit, inst, Inst::new(outer.op, outer.ty, [x, merged]).named(outer.name)))
}

fn merge_casts(unit: &mut Unit, inst: InstId, outer: CastOp) -> Option<Value> {
    use CastOp::*;
    let inner = unit.definition(unit[inst].operands[0])?;
    let extension = match (outer, &inner.op) {
        (ZExt | SExt | Trunc, Op::Cast(ZExt)) | (Trunc, Op::Cast(Trunc)) => ZExt,
        (SExt | Trunc, Op::Cast(SExt)) => SExt,
        _ => return None,
    };
    Some(fold::resize(unit, inst, inner.operands[0], unit[inst].ty, extension))
}
