//! Rewrites that bring a module within what another release can say.

use crate::{Body, Constant, Dialect, Inst, InstId, Module, Op, Value, release};

fn is_retired(constant: &Constant, dialect: Dialect) -> bool {
    matches!(constant, Constant::Expr(expr) if dialect.0 > release::expression_until(&expr.op))
        || constant.parts().iter().any(|part| is_retired(part, dialect))
}

impl Module {
    /// Turns the constant expressions that `dialect` no longer has into instructions, wherever an
    /// instruction uses them.
    pub(crate) fn expand_retired_expressions(&mut self, dialect: Dialect) {
        for id in self.globals().to_vec() {
            let Some(body) = self[id].body_mut() else { continue };
            for user in body.insts().collect::<Vec<_>>() {
                for index in 0..body[user].operands.len() {
                    expand_operand(body, user, index, dialect);
                }
            }
        }
    }
}

fn expand_operand(body: &mut Body, user: InstId, index: usize, dialect: Dialect) {
    let old = body[user].operands[index];
    let Some(constant) = body.as_constant(old).filter(|it| is_retired(it, dialect)).cloned() else {
        return;
    };
    if body[user].op != Op::Phi {
        body[user].operands[index] = expand(body, user, constant, dialect);
    } else if let Some(end) = body.terminator(body[user].blocks[index]) {
        let new = expand(body, end, constant, dialect);
        let Inst { operands, blocks, .. } = &mut body[user];
        let entries = operands.iter_mut().zip(&*blocks);
        entries.filter(|entry| *entry.1 == blocks[index]).for_each(|entry| *entry.0 = new);
    }
}

fn expand(body: &mut Body, before: InstId, constant: Constant, dialect: Dialect) -> Value {
    if !is_retired(&constant, dialect) {
        return body.constant(constant);
    }
    let parts: Vec<_> =
        constant.parts().iter().map(|part| expand(body, before, part.clone(), dialect)).collect();
    match &constant {
        Constant::Expr(expr) => {
            let op = if let Op::Gep { element, .. } = expr.op {
                Op::gep(element)
            } else {
                expr.op.clone()
            };
            body.insert_before(before, Inst::new(op, expr.ty, parts).with_flags(expr.flags)).into()
        }
        &Constant::Aggregate(ty, _) => {
            let empty = body.constant(Constant::Poison(ty));
            (0u32..).zip(parts).fold(empty, |whole, (index, part)| {
                let insert = match ty.is_vector() {
                    true => Inst::new(
                        Op::InsertElement,
                        ty,
                        [whole, part, body.int(crate::Type::I32, index.into())],
                    ),
                    false => Inst::new(Op::InsertValue([index].into()), ty, [whole, part]),
                };
                body.insert_before(before, insert).into()
            })
        }
        _ => body.constant(constant),
    }
}
