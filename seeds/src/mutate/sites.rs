//! Where a mutation may act, and how the builder comes to write there.

use misfold_ir::{Cfg, Dominators, GlobalKind, Inst, InstId, Intrinsic, Op, Type, Value};

use crate::builder::{Builder, Place, is_numeric};
use crate::function::observe_unused;
use crate::operation::Operation;

/// An instruction, and the index of one of its operands.
pub(super) type Site = (InstId, usize);

/// Takes the function's own types, constants and pointers as those to build on.
pub(super) fn adopt_function(b: &mut Builder) {
    let mut types: Vec<_> = b.body.args.iter().map(|arg| arg.ty.scalar()).collect();
    let mut integers = Vec::new();
    for id in b.body.insts().collect::<Vec<_>>() {
        let inst = &b.body[id];
        types.push(inst.ty.scalar());
        let constants = inst.operands.iter().filter_map(|&it| b.body.as_constant(it));
        let lanes = constants.map(|it| it.parts().first().unwrap_or(it));
        integers.extend(lanes.filter_map(|it| it.as_int()?.to_i128()));
        if let Some((pointer, _)) = inst.access().filter(|it| b.ty(it.0) == Type::PTR) {
            let is_store = matches!(inst.op, Op::Store(_));
            adopt_pointer(b, pointer, if is_store { b.ty(inst.operands[0]) } else { inst.ty });
        }
    }
    let widths = types.iter().filter_map(|ty| ty.int_width()).filter(|&width| width > 1);
    b.mix.width = b.choices.pick_any(widths).unwrap_or(b.mix.width);
    b.mix.wide = b.mix.wide.max(b.mix.width + 1);
    if let Some(&Type::Float(kind)) = types.iter().find(|ty| ty.is_float()) {
        b.mix.float = kind;
    }
    let turn = b.choices.below(integers.len());
    integers.rotate_left(turn);
    integers.into_iter().for_each(|value| _ = b.remember(value));
}

fn adopt_pointer(b: &mut Builder, pointer: Value, accessed: Type) {
    let bits = b.module.layout.bit_size(accessed);
    let is_cell = is_numeric(accessed) && !accessed.is_vector() && matches!(bits, 8 | 16 | 32 | 64);
    let cell = if is_cell { accessed } else { Type::I8 };
    let global = b.body.as_global(pointer).map(|id| &b.module[id].kind);
    let writable = !matches!(global, Some(GlobalKind::Variable(variable)) if variable.constant);
    let (cells, private) =
        if matches!(pointer, Value::Arg(_)) { (4, false) } else { (1, global.is_none()) };
    if global.is_some() && b.known_place(pointer).is_none() {
        b.offer(pointer);
    }
    b.mix.cell = cell;
    let place = Place::new(pointer, cells * b.size_of(cell), 1, cell);
    b.placed(pointer, Place { writable, private, ..place });
}

/// The instructions that the entry reaches.
pub(super) fn live_insts(b: &Builder) -> Vec<InstId> {
    let cfg = Cfg::new(&b.body);
    let blocks = b.body.order.iter().filter(|&&block| cfg.is_reachable(block));
    blocks.flat_map(|&block| b.body[block].insts()).copied().collect()
}

pub(super) fn pick_inst(
    b: &mut Builder,
    suits: impl Fn(&Builder, &Inst) -> bool,
) -> Option<InstId> {
    let mut options = live_insts(b);
    options.retain(|&id| suits(b, &b.body[id]));
    b.choices.pick_any(options.into_iter())
}

/// An operand that may hold any value of its type, and that `suits`.
pub(super) fn pick_site(
    b: &mut Builder,
    suits: impl Fn(&Builder, &Inst, Value) -> bool,
) -> Option<Site> {
    let mut sites = free_sites(b);
    sites.retain(|&(id, index)| suits(b, &b.body[id], b.body[id].operands[index]));
    b.choices.pick_any(sites.into_iter())
}

pub(super) fn free_sites(b: &Builder) -> Vec<Site> {
    let operands = |id: InstId| (0..b.body[id].operands.len()).map(move |index| (id, index));
    let sites = live_insts(b).into_iter().flat_map(operands);
    sites.filter(|&(id, index)| is_free(b, &b.body[id], index)).collect()
}

fn is_free(b: &Builder, inst: &Inst, index: usize) -> bool {
    match &inst.op {
        Op::Switch => index == 0,
        // A field's number is part of the type.
        Op::Gep { element, .. } => index < 2 || !has_struct(*element),
        // What comes along an `invoke`'s edge cannot be computed before that.
        Op::Phi => {
            b.body.terminator(inst.blocks[index]).is_some_and(|it| b.body[it].call().is_none())
        }
        Op::Call(_) | Op::Invoke(_) => index < free_arguments(b, inst),
        Op::Alloca { .. } | Op::LandingPad { .. } | Op::VaArg => false,
        _ => true,
    }
}

/// How many of a call's arguments are free. Those of most intrinsics have rules of their own.
fn free_arguments(b: &Builder, call: &Inst) -> usize {
    use Intrinsic::*;
    let Some(callee) = b.module.callee(&b.body, call) else { return 0 };
    match (Operation::of(b.module, &b.body, call), b.module.intrinsic(&b.body, call)) {
        (Some(operation), _) => operation.arity(),
        (_, Some(Memcpy | Memmove | Memset)) => 3,
        (_, Some(MaskedUDiv | MaskedSDiv | MaskedURem | MaskedSRem)) => 3,
        (_, Some(VectorCompress | VectorExtractLastActive)) => 3,
        (_, Some(name)) if name.base_name().starts_with("vector.reduce.") => call.args().len(),
        (_, name) if callee.is_intrinsic() && name != Some(Assume) => 0,
        _ if call.bundles().next().is_some() => 0,
        _ => call.args().len(),
    }
}

pub(super) fn operand_at(b: &Builder, (inst, index): Site) -> Value {
    b.body[inst].operands[index]
}

/// Sets an operand. A phi's entries for one block change together.
pub(super) fn set_operand(b: &mut Builder, (id, index): Site, value: Value) {
    let inst = &mut b.body[id];
    inst.operands[index] = value;
    if inst.op == Op::Phi {
        let entries = inst.operands.iter_mut().zip(&inst.blocks);
        entries.filter(|it| *it.1 == inst.blocks[index]).for_each(|(operand, _)| *operand = value);
    }
}

/// Replaces an operand with what `compute` makes of it, just before it is needed.
pub(super) fn rewrite(
    b: &mut Builder,
    site: Site,
    compute: impl FnOnce(&mut Builder, Value) -> Value,
) {
    let (inst, old) = (&b.body[site.0], operand_at(b, site));
    let along = (inst.op == Op::Phi).then(|| b.body.terminator(inst.blocks[site.1]));
    let new = insert_before(b, along.flatten().unwrap_or(site.0), |b| {
        let new = compute(b, old);
        b.mark_used(new);
        new
    });
    set_operand(b, site, new);
}

/// Lets `emit` write, and even branch, just before `anchor`, which is not a phi or a pad.
/// What it leaves unused is observed.
pub(super) fn insert_before<T>(
    b: &mut Builder,
    anchor: InstId,
    emit: impl FnOnce(&mut Builder) -> T,
) -> T {
    let (block, index) = b.body.position(anchor).expect("the anchor is in the function");
    let cfg = Cfg::new(&b.body);
    let mut above: Vec<_> = Dominators::new(&cfg).ancestors(block).collect();
    above.reverse();
    let rest = b.body.create_block("");
    b.body.move_tail(block, index, Some(rest));

    let insts = above.iter().flat_map(|&block| b.body[block].insts());
    let is_value = |inst: &Inst| inst.ty != Type::Void && !inst.op.is_terminator();
    let scope = insts.filter(|&&id| is_value(&b.body[id])).map(|&id| id.into()).collect();
    b.resume(block, scope);
    b.mix.statements = 3;
    let result = emit(b);

    let end = b.block();
    b.body.move_tail(rest, 0, Some(end));
    for successor in b.body.successors(end).to_vec() {
        b.body.rename_incoming(successor, block, end);
    }
    observe_unused(b);
    result
}

/// Whether other instructions may come just before `inst`.
pub(super) fn is_anchor(inst: &Inst) -> bool {
    inst.op != Op::Phi && !inst.op.is_pad()
}

pub(super) fn has_struct(ty: Type) -> bool {
    match ty {
        Type::Array(array) => has_struct(array.element),
        _ => matches!(ty, Type::Struct(_)),
    }
}
