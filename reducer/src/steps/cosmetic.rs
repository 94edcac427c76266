//! Names and order, so that two reductions of one bug tend to read alike.

use misfold_ir::{
    Body, Cfg, FloatPredicate, GlobalId, Inst, Int, IntPredicate, Module, Name, Op, Type,
};

use super::instructions;
use crate::draft::{At, Edit, edit};
use crate::weight::operand_rank;

pub(super) fn order_blocks(module: &Module) -> Vec<Edit> {
    let reorder = |(id, body): (GlobalId, &Body)| {
        let cfg = Cfg::new(body);
        let mut order = body.order.clone();
        order.sort_by_key(|&block| cfg.rank(block).unwrap_or(u32::MAX));
        edit(move |draft| draft.body(id).map(|body| body.order.clone_from(&order)))
    };
    module.definitions().map(reorder).collect()
}

/// The instruction with its operands in canonical order, if they are not. As in LLVM, the more
/// complex comes first. Between equals, a comparison asks whether the first is less.
fn reordered(body: &Body, inst: &Inst) -> Option<Inst> {
    let mut new = inst.clone();
    let asks_greater = match inst.op {
        Op::Phi => {
            let mut entries: Vec<_> = inst.incoming().collect();
            entries
                .sort_by_cached_key(|entry| body.order.iter().position(|&block| block == entry.1));
            (new.operands, new.blocks) = entries.into_iter().unzip();
            return (new != *inst).then_some(new);
        }
        Op::Switch => {
            let mut entries: Vec<_> = inst.incoming().collect();
            entries[1..].sort_by_cached_key(|entry| body.as_int(entry.0).map(Int::to_signed_big));
            (new.operands, new.blocks) = entries.into_iter().unzip();
            return (new != *inst && inst.attachments.is_empty()).then_some(new);
        }
        Op::Binary(op) if op.is_commutative() => false,
        Op::ICmp(predicate) => {
            new.op = Op::ICmp(IntPredicate::swapped(predicate));
            predicate.swapped() > predicate
        }
        Op::FCmp(predicate) => {
            new.op = Op::FCmp(FloatPredicate::swapped(predicate));
            predicate.swapped() > predicate
        }
        _ => return None,
    };
    let [left, right] = [0, 1].map(|index| operand_rank(body, inst.operands[index]));
    new.operands.swap(0, 1);
    (left < right || left == right && asks_greater).then_some(new)
}

pub(super) fn order_operands(module: &Module) -> Vec<Edit> {
    let changes =
        instructions(module).filter_map(|(at, body, inst)| Some((at, reordered(body, inst)?)));
    changes
        .map(|(at, new)| edit(move |draft| draft.inst(at).map(|inst| inst.clone_from(&new))))
        .collect()
}

pub(super) fn numbered(stem: &str, number: usize) -> Name {
    if number == 0 { stem.into() } else { format!("{stem}{number}").into() }
}

/// Arguments are `%a`, `%b`, …, values `%v0`, `%v1`, …, and blocks `b0`, `b1`, …. An only block has
/// no label.
pub(super) fn name_locals(module: &Module) -> Vec<Edit> {
    let mut edits = Vec::new();
    for (function, body) in module.definitions() {
        for (index, arg) in body.args.iter().enumerate() {
            let name = ('a'..='z')
                .nth(index)
                .map_or_else(|| numbered("a", index), |letter| letter.to_string().into());
            if name != arg.name {
                edits.push(edit(move |draft| {
                    draft.body(function).map(|body| body.args[index].name = name.clone())
                }));
            }
        }
        for (index, &block) in body.order.iter().enumerate() {
            let name =
                if body.order.len() == 1 { Name::default() } else { format!("b{index}").into() };
            if name != body[block].name {
                edits.push(edit(move |draft| {
                    draft.body(function).map(|body| body[block].name = name.clone())
                }));
            }
        }
        for (index, inst) in body.insts().filter(|&inst| body[inst].ty != Type::Void).enumerate() {
            let name = Name::from(format!("v{index}"));
            if name != body[inst].name {
                edits.push(edit(move |draft| {
                    draft.inst(At { function, inst }).map(|inst| inst.name = name.clone())
                }));
            }
        }
    }
    edits
}

/// Definitions are `@f`, `@f1`, …, declarations `@h`, `@h1`, …, and data `@g`, `@g1`, …, each in
/// the order in which the first function comes to them.
pub(super) fn name_globals(module: &Module) -> Vec<Edit> {
    let mut order = module.reachable(module.definitions().map(|(id, _)| id));
    order = module.reachable(order.into_iter().chain(module.globals().iter().copied()));
    let places: rustc_hash::FxHashMap<_, _> = order.iter().copied().zip(0..).collect();
    let mut edits = vec![edit(move |draft| {
        draft.module.sort_globals_by_key(|id, global| {
            (global.function().is_some(), global.variable().is_none(), places[&id])
        });
        Some(())
    })];
    let mut counts = [0; 3];
    for id in order.into_iter().filter(|&id| !module[id].is_intrinsic()) {
        let class =
            module[id].function().map_or(2, |function| usize::from(function.body.is_none()));
        let name = numbered(["f", "h", "g"][class], counts[class]);
        counts[class] += 1;
        if name != *module[id].name() {
            edits.push(edit(move |draft| {
                // Whoever has the name takes the old one, until their own turn comes.
                let (module, old) = (&mut draft.module, Name::default());
                let holder = module.find(&name);
                let own = module[id].name().clone();
                module.rename(id, old);
                if let Some(holder) = holder {
                    module.rename(holder, own.clone());
                }
                module.rename(id, name.clone());
                Some(())
            }));
        }
    }
    edits
}
