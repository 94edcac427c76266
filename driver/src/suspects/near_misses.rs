//! Cases that differ from a failing one in one small way.

use misfold_ir::{BinaryOp, Body, Constant, Flags, InstId, Module, Op, Value};

/// Each instruction's edits in turn, so that a short list still spreads over the whole module.
pub(super) fn of(source: &Module, most: usize) -> Vec<Module> {
    let mut edits = Vec::new();
    for (function, body) in source.definitions() {
        for inst in body.insts() {
            edits.extend(edits_of(body, inst).into_iter().map(|edit| (function, inst, edit)));
        }
    }
    let mut variants = Vec::new();
    let stride = edits.len().div_ceil(most).max(1);
    for (function, inst, edit) in
        (0..stride).flat_map(|first| edits.iter().skip(first).step_by(stride))
    {
        let mut variant = source.clone();
        variant.edit_body(*function, |_, body| edit.apply(body, *inst));
        if misfold_ir::verify(&variant).is_ok() {
            variants.push(variant);
        }
        if variants.len() == most {
            break;
        }
    }
    variants
}

enum Edit {
    DropFlags,
    Operation(Op),
    Operand(usize, Value),
    Constant(usize, Constant),
}

impl Edit {
    fn apply(&self, body: &mut Body, inst: InstId) {
        match self {
            Edit::DropFlags => body[inst].flags = Flags::empty(),
            Edit::Operation(op) => (body[inst].op, body[inst].flags) = (op.clone(), Flags::empty()),
            Edit::Operand(index, value) => body[inst].operands[*index] = *value,
            Edit::Constant(index, constant) => {
                body[inst].operands[*index] = body.constant(constant.clone())
            }
        }
    }
}

fn edits_of(body: &Body, id: InstId) -> Vec<Edit> {
    let (inst, mut edits) = (&body[id], Vec::new());
    if !inst.flags.is_empty() {
        edits.push(Edit::DropFlags);
    }
    edits.extend(other_operation(&inst.op).map(Edit::Operation));
    for (index, &operand) in inst.operands.iter().enumerate() {
        let ty = body.type_of(operand);
        if let Some(other) = body.as_constant(operand).and_then(other_constant) {
            edits.push(Edit::Constant(index, other));
        }
        // An argument is a value of which the optimizer knows nothing.
        let mut arguments = (0..body.args.len() as u32).map(Value::Arg);
        match arguments.rfind(|&argument| argument != operand && body.type_of(argument) == ty) {
            Some(argument) => edits.push(Edit::Operand(index, argument)),
            None if ty.scalar().is_int() && body.as_constant(operand).is_none() => {
                edits.push(Edit::Constant(index, Constant::int(ty, 1)));
            }
            None => {}
        }
    }
    edits
}

fn other_operation(op: &Op) -> Option<Op> {
    Some(match *op {
        Op::Binary(BinaryOp::FAdd) => Op::Binary(BinaryOp::FMul),
        Op::Binary(op) if op.is_float() => Op::Binary(BinaryOp::FAdd),
        Op::Binary(BinaryOp::Add) => Op::Binary(BinaryOp::Xor),
        Op::Binary(_) => Op::Binary(BinaryOp::Add),
        Op::ICmp(predicate) => Op::ICmp(predicate.inverse()),
        Op::FCmp(predicate) => Op::FCmp(predicate.inverse()),
        _ => return None,
    })
}

/// An ordinary value in place of one that may be special.
fn other_constant(constant: &Constant) -> Option<Constant> {
    Some(match constant {
        Constant::Int(int) => {
            Constant::int(constant.ty(), if int.to_u64() == Some(3) { 6 } else { 3 })
        }
        // In the IEEE formats these bits are a finite number above 2.
        Constant::Float(kind, _) => Constant::Float(*kind, 0x4090 << (kind.bits() - 16)),
        Constant::Aggregate(ty, parts) if ty.is_vector() => {
            Constant::splat(*ty, parts.iter().find_map(other_constant)?)
        }
        _ => return None,
    })
}
