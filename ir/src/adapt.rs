//! Rewrites that bring a module within what another release can say.

use std::collections::BTreeSet;

use crate::print::old_memory_keywords;
use crate::{
    Attachment, Attr, Attrs, Body, Constant, Dialect, Feature, Flags, Inst, InstId, Intrinsic,
    Module, Name, Op, Type, Value, release,
};

fn is_retired(constant: &Constant, dialect: Dialect) -> bool {
    matches!(constant, Constant::Expr(expr) if !dialect.has(release::expression(&expr.op)))
        || constant.parts().iter().any(|part| is_retired(part, dialect))
}

impl Module {
    /// Moves the module to `dialect`, and drops the promises that it cannot make there: flags,
    /// attributes, lifetime markers and debug info. Gives what was dropped, each kind once.
    ///
    /// The result is defined wherever the original was, and does the same. An instruction, a type
    /// or an intrinsic that `dialect` lacks stays, for [`print`](crate::print) to name.
    pub fn weaken_to(&mut self, dialect: Dialect) -> Vec<String> {
        let mut weakener = Weakener { dialect, dropped: BTreeSet::new() };
        self.dialect = dialect;
        if self.metadata.values().any(|node| !dialect.has(release::keyword(&node.kind))) {
            self.strip_debug_info();
            weakener.dropped.insert("debug info".into());
        }
        for id in self.globals().to_vec() {
            let global = &mut self[id];
            if !global.is_intrinsic() {
                global.for_each_attribute_list(|list| {
                    list.sets_mut().for_each(|set| weakener.attributes(set))
                });
            }
            let is_new = |clause: &mut Name| {
                clause.starts_with("prefalign") && !dialect.has(release::keyword("prefalign"))
            };
            if global.clauses.extract_if(.., is_new).count() > 0 {
                weakener.dropped.insert("`prefalign`".into());
            }
            global.for_each_constant_mut(|constant| weakener.constant(constant));
            self.edit_body(id, |module, body| weakener.body(module, body));
        }
        weakener.dropped.into_iter().collect()
    }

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

struct Weakener {
    dialect: Dialect,
    dropped: BTreeSet<String>,
}

impl Weakener {
    fn attributes(&mut self, attrs: &mut Attrs) {
        let dialect = self.dialect;
        attrs.retain(|attr| {
            let is_known = dialect.has(release::whole_attribute(attr));
            if !is_known {
                self.dropped.insert(format!("the attribute `{}`", attr.key()));
            }
            is_known
        });
        let effects = attrs.memory().within(dialect);
        let (_, allowed) = old_memory_keywords(effects);
        if !dialect.has(Feature::MemoryAttribute) && allowed != effects {
            attrs.insert(Attr::Memory(allowed));
            self.dropped.insert("part of the attribute `memory`".into());
        }
    }

    fn flags(&mut self, op: &Op, ty: Type, flags: &mut Flags) {
        let lacking = *flags - op.allowed_flags(ty, self.dialect);
        *flags -= lacking;
        self.dropped.extend(lacking.words().map(|word| format!("`{word}` on `{}`", op.mnemonic())));
    }

    fn constant(&mut self, constant: &mut Constant) {
        if let Constant::Expr(expr) = constant {
            let expr = std::sync::Arc::make_mut(expr);
            self.flags(&expr.op, expr.ty, &mut expr.flags);
            if let Op::Gep { in_range, .. } = &mut expr.op
                && in_range.is_some_and(|text| {
                    text.starts_with("inrange") != self.dialect.has(Feature::InRangeBounds)
                })
            {
                *in_range = None;
                self.dropped.insert("`inrange`".into());
            }
        }
        constant.parts_mut().iter_mut().for_each(|part| self.constant(part));
    }

    fn assumption(&mut self, inst: &mut Inst) {
        for bundle in inst.call_mut().into_iter().flat_map(|call| &mut call.bundles) {
            if !self.dialect.has(release::assumption(&bundle.tag)) {
                let tag = std::mem::replace(&mut bundle.tag, "ignore".into());
                self.dropped.insert(format!("assumptions of `{tag}`"));
            }
        }
    }

    fn body(&mut self, module: &Module, body: &mut Body) {
        for id in body.insts().collect::<Vec<_>>() {
            if module.intrinsic(body, &body[id]) == Some(Intrinsic::Assume) {
                self.assumption(&mut body[id]);
            }
        }
        body.for_each_inst_mut(|_, inst| {
            let is_new = |it: &mut Attachment| matches!(it, Attachment::NoFpClass(_));
            if !self.dialect.has(Feature::NoFpClassMetadata)
                && inst.attachments.extract_if(.., is_new).count() > 0
            {
                self.dropped.insert("`!nofpclass`".into());
            }
            self.flags(&inst.op, inst.ty, &mut inst.flags);
            inst.debug.retain(|record| self.dialect.has(release::keyword(&record.kind)));
        });
        let is_marker = |&inst: &InstId| {
            module.intrinsic(body, &body[inst]).is_some_and(Intrinsic::is_lifetime_marker)
        };
        let markers: BTreeSet<_> = body.insts().filter(is_marker).collect();
        let is_whole =
            |&inst: &InstId| body[inst].args().iter().all(|&arg| body.can_have_lifetime(arg));
        // One marker changes what the others of its object mean, so all must go together.
        if self.dialect.has(Feature::WholeLifetimes) && !markers.iter().all(is_whole) {
            body.retain(|inst, _| !markers.contains(&inst));
            self.dropped.insert("lifetime markers".into());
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
