//! The small expressions that a function is made of, each as a function of its own.

use std::collections::BTreeSet;

use misfold_ir::{
    Arg, Attachment, Body, Function, FunctionType, Global, GlobalId, GlobalKind, Inst, InstId,
    Module, Op, Type, Value,
};
use rustc_hash::FxHashMap;

/// The most instructions of a slice.
const LARGEST: usize = 6;

/// A module for each slice of `function`, the smallest first. A slice is an instruction with the
/// nearest of those that it is computed from. Their other operands become parameters.
pub fn slices(module: &Module, function: GlobalId) -> impl Iterator<Item = Module> {
    let mut all = BTreeSet::new();
    if let Some(body) = module[function].body() {
        let order: FxHashMap<_, _> = body.insts().zip(0..).collect();
        for root in body.insts().filter(|&id| is_pure(module, body, id)) {
            let mut slice = vec![root];
            // Each round takes in one more level of operands.
            while slice.len() <= LARGEST && all.insert((slice.len(), slice.clone())) {
                let operands =
                    slice.iter().flat_map(|&id| &body[id].operands).filter_map(|it| it.as_inst());
                let earlier =
                    operands.filter(|&id| order[&id] < order[&root] && is_pure(module, body, id));
                slice.extend(earlier.collect::<Vec<_>>());
                slice.sort_by_key(|id| order[id]);
                slice.dedup();
            }
        }
    }
    all.into_iter().filter_map(move |(_, slice)| module_of(module, function, &slice))
}

fn is_pure(module: &Module, body: &Body, id: InstId) -> bool {
    let inst = &body[id];
    match inst.op {
        Op::Call(_) => module
            .intrinsic(body, inst)
            .is_some_and(|it| it.effects() == misfold_ir::intrinsic::Effects::Computes),
        Op::Phi | Op::Alloca { .. } => false,
        _ => {
            inst.ty != Type::Void
                && inst.access().is_none()
                && !inst.op.is_terminator()
                && !inst.op.is_pad()
        }
    }
}

fn module_of(module: &Module, function: GlobalId, slice: &[InstId]) -> Option<Module> {
    let (old, mut body) = (module[function].function()?, Body::default());
    let (source, block) = (old.body.as_ref()?, body.add_block(""));
    let mut attrs = misfold_ir::AttrList::default();
    attrs.function =
        old.attrs.function.iter().filter(|it| it.key().starts_with("target-")).cloned().collect();
    let (mut values, mut last) = (FxHashMap::default(), None);
    for &id in slice {
        let mut inst = Inst { debug: Vec::new(), ..source[id].clone() };
        inst.attachments.retain(|it| !matches!(it, Attachment::Other(..)));
        for operand in &mut inst.operands {
            *operand = *values.entry(*operand).or_insert_with(|| match *operand {
                Value::Const(constant) => body.constant(source[constant].clone()),
                outside => {
                    if let Value::Arg(index) = outside {
                        *attrs.param_mut(body.args.len()) = old.attrs.param(index as usize).clone();
                    }
                    body.args.push(Arg { ty: source.type_of(outside), name: "".into() });
                    Value::Arg(body.args.len() as u32 - 1)
                }
            });
        }
        last = Some(body.append(block, inst).into());
        values.insert(id.into(), last?);
    }
    let result = body.type_of(last?);
    body.append(block, Inst::new(Op::Ret, Type::Void, last));
    let ty = FunctionType::new(result, body.args.iter().map(|arg| arg.ty).collect::<Vec<_>>());
    let sliced = Function { attrs, ..Function::new(ty, Some(body)) };
    let mut with_slice = module.extract([function]);
    let id = with_slice.add(Global::new("slice", GlobalKind::Function(Box::new(sliced))));
    let mut alone = Module::new(module.dialect);
    (alone.triple, alone.layout) = (module.triple.clone(), module.layout.clone());
    alone.import(&with_slice, id);
    misfold_ir::verify(&alone).is_ok().then_some(alone)
}
