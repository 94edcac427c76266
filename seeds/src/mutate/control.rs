//! Mutations of control flow.

use misfold_ir::{BinaryOp, Inst, InstId, IntPredicate, Op, Type, Value};

use super::sites::{
    free_sites, insert_before, is_anchor, operand_at, pick_inst, pick_site, rewrite, set_operand,
};
use super::values::other_pointer;
use crate::builder::{Builder, is_numeric};
use crate::operands::{operand_for, some_scalar_int, value_or_constant};
use crate::shapes::flow::{choose, new_condition, switch_among};

/// Whether `inst` may be moved to a block of its own. An `alloca` would cease to be static.
fn can_move(inst: &Inst) -> bool {
    is_anchor(inst) && !inst.op.is_terminator() && !matches!(inst.op, Op::Alloca { .. })
}

/// Runs some instructions of a block a few times. A result may feed the next trip.
pub(super) fn wrap_in_loop(b: &mut Builder) -> Option<()> {
    let first = pick_inst(b, |_, inst| can_move(inst))?;
    let (before, start) = b.body.position(first)?;
    let movable = b.body[before].insts()[start..].iter().take_while(|&&it| can_move(&b.body[it]));
    let length = movable.count();
    let length = if b.choices.coin() { length } else { 1 + b.choices.below(length) };
    let block = b.body.split_block(before, start, "");
    let after = b.body.split_block(block, length, "");
    let wrapped = b.body[block].insts()[..length].to_vec();
    b.body.remove(b.body.terminator(block)?);

    let trips = b.choices.within(2..=5).into();
    let [zero, one, trips] = [0, 1, trips].map(|value| b.body.int(Type::I32, value));
    let counter = b.body.insert(block, 0, Inst::phi(Type::I32, [(zero, before), (zero, block)]));
    let next = b
        .body
        .append(block, Inst::new(Op::Binary(BinaryOp::Add), Type::I32, [counter.into(), one]));
    b.body[counter].operands[1] = next.into();
    let goes_on = Inst::new(Op::ICmp(IntPredicate::Ult), Type::I1, [next.into(), trips]);
    let goes_on = b.body.append(block, goes_on);
    b.body.append(block, Inst::branch(goes_on.into(), block, after));

    let is_inside = |value: Value| value.as_inst().is_some_and(|it| wrapped.contains(&it));
    let mut sites = free_sites(b);
    sites.retain(|&site| wrapped.contains(&site.0) && !is_inside(operand_at(b, site)));
    let Some(site) = b.choices.pick_any(sites.into_iter()) else { return Some(()) };
    let (old, ty) = (operand_at(b, site), b.ty(operand_at(b, site)));
    let results = wrapped.iter().copied().filter(|&it: &InstId| b.body[it].ty == ty);
    if let Some(result) = b.choices.pick_any(results).filter(|_| b.choices.chance(75)) {
        let carried = Inst::phi(ty, [(old, before), (result.into(), block)]);
        let carried = b.body.insert(block, 0, carried);
        set_operand(b, site, carried.into());
    }
    Some(())
}

/// Runs an instruction on one side of a branch, or in some cases of a switch. Otherwise
/// another value stands in for its result.
pub(super) fn make_conditional(b: &mut Builder, by_switch: bool) -> Option<()> {
    let id = pick_inst(b, |_, it| can_move(it) && (it.ty == Type::Void || is_numeric(it.ty)))?;
    let inst = b.body[id].clone();
    let merged = insert_before(b, id, |b| {
        let other = (inst.ty != Type::Void).then(|| value_or_constant(b, inst.ty));
        let (mut arm, mut join) = (b.label(), b.label());
        if by_switch {
            let (subject, mut labels) = (some_scalar_int(b), [arm, join]);
            switch_among(b, subject, &mut labels);
            [arm, join] = labels;
        } else {
            let condition = new_condition(b);
            b.branch(condition, &mut arm, &mut join);
        }
        let mut incoming = vec![other; join.edges.len()];
        if !arm.edges.is_empty() {
            b.arrive(&arm);
            incoming.push(Some(b.emit(inst.clone())));
            b.jump(&mut join);
        }
        b.arrive(&join);
        let incoming = incoming.into_iter().flatten().zip(join.edges.iter().map(|edge| edge.from));
        let merged = other.map(|_| b.emit(Inst::phi(inst.ty, incoming)));
        b.take_unused();
        merged
    });
    merged.into_iter().for_each(|merged| b.body.replace_uses(id.into(), merged));
    b.body.remove(id);
    Some(())
}

/// Makes a pointer, or else a number, one of two by a `select` or a `phi`.
pub(super) fn reroute(b: &mut Builder) -> Option<()> {
    let pointer = pick_site(b, |b, _, operand| b.ty(operand) == Type::PTR);
    let site = pointer.or_else(|| pick_site(b, |b, _, it| is_numeric(b.ty(it))))?;
    rewrite(b, site, |b, old| {
        let other = if pointer.is_some() { other_pointer(b, old) } else { operand_for(b, old) };
        let options = if b.choices.coin() { [other, old] } else { [old, other] };
        choose(b, options)
    });
    Some(())
}
