//! Splicing: another function's body is inlined, over values of this one.

use misfold_ir::{Body, Global, Inst, Op, Type, Value};

use super::sites::{insert_before, is_anchor, pick_inst, pick_site, rewrite};
use crate::builder::{Builder, is_numeric};
use crate::operands::some_value;
use crate::shapes::places::writable;

const LARGEST_DONOR: usize = 60;

pub(super) fn splice(b: &mut Builder, donors: &[Global]) -> Option<()> {
    let donor = donors[b.choices.below(donors.len())].body()?;
    let mut insts = donor.insts().map(|id| &donor[id]);
    let unwinds = |inst: &Inst| matches!(inst.op, Op::Invoke(_) | Op::Resume) || inst.op.is_pad();
    if donor.instruction_count() > LARGEST_DONOR
        || donor.insts().any(|id| unwinds(&donor[id]))
        || !donor.args.iter().all(|arg| is_numeric(arg.ty) || arg.ty == Type::PTR)
    {
        return None;
    }
    let ret = insts.find(|inst| inst.op == Op::Ret)?;
    let result = ret.operands.first().map(|&value| donor.type_of(value));
    match pick_site(b, |b, _, operand| Some(b.ty(operand)) == result) {
        Some(site) => rewrite(b, site, |b, old| {
            b.mark_unused(old);
            let new = call_inline(b, donor);
            b.mark_used(old);
            new.unwrap_or(old)
        }),
        None => {
            let anchor = pick_inst(b, |_, inst| is_anchor(inst))?;
            insert_before(b, anchor, |b| call_inline(b, donor));
        }
    }
    Some(())
}

/// Copies `donor`, which returns somewhere, to the present place, and gives its result.
fn call_inline(b: &mut Builder, donor: &Body) -> Option<Value> {
    let mut args = Vec::new();
    for arg in &donor.args {
        let value = if arg.ty.is_ptr() { writable(b) } else { some_value(b, arg.ty) };
        b.mark_used(value);
        args.push(value);
    }
    let block = b.block();
    let end = b.body.add_block_after(block, "");
    let (entry, results) = b.body.inline(donor, &args, block, end);
    b.emit(Inst::jump(entry));
    b.resume(end, b.scope().to_vec());
    let ty = b.ty(results.first()?.0);
    Some(b.emit(Inst::phi(ty, results)))
}
