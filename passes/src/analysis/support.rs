//! Which functions the passes understand well enough to change.

use misfold_ir::{Body, Constant, GlobalId, GlobalKind, Inst, Module, Op, Type};
use rustc_hash::FxHashSet;

const HANDS_OFF: &[&str] = &["optnone", "naked", "strictfp", "presplitcoroutine"];

pub fn changeable_functions(module: &Module) -> FxHashSet<GlobalId> {
    let addressed = with_addressed_blocks(module);
    let globals = module.globals().iter().copied();
    globals.filter(|&id| !addressed.contains(&id) && may_change(module, id)).collect()
}

fn may_change(module: &Module, id: GlobalId) -> bool {
    let Some(function) = module[id].function() else { return false };
    let Some(body) = &function.body else { return false };
    !HANDS_OFF.iter().any(|keyword| function.attrs.function.has(keyword))
        && body.insts().all(|inst| is_understood(module, body, &body[inst]))
}

/// Tokens stand for funclets, coroutines, statepoints and convergence, each of which ties
/// instructions to their place. The rest is control flow that the graph does not show.
fn is_understood(module: &Module, body: &Body, inst: &Inst) -> bool {
    let callee = module.callee(body, inst).and_then(|callee| callee.function());
    let attrs = [inst.call().map(|call| &call.attrs), callee.map(|callee| &callee.attrs)];
    inst.ty != Type::Token
        && !matches!(inst.op, Op::IndirectBr | Op::CallBr(_) | Op::Alloca { suffix: Some(_), .. })
        && !attrs.into_iter().flatten().any(|attrs| attrs.function.has("returns_twice"))
}

/// The functions with a block whose address is taken, and which therefore must keep their blocks.
fn with_addressed_blocks(module: &Module) -> Vec<GlobalId> {
    let mut found = Vec::new();
    for &id in module.globals() {
        let mut visit = |constant: &Constant| collect_addressed(constant, &mut found);
        match &module[id].kind {
            GlobalKind::Variable(variable) => variable.initializer.iter().for_each(visit),
            GlobalKind::Function(function) => {
                function.extras.iter().for_each(|(_, constant)| visit(constant));
                let Some(body) = &function.body else { continue };
                let operands = body.insts().flat_map(|inst| &body[inst].operands);
                operands.filter_map(|&operand| body.as_constant(operand)).for_each(visit);
            }
            GlobalKind::Alias { .. } | GlobalKind::IFunc { .. } => {}
        }
    }
    found
}

fn collect_addressed(constant: &Constant, found: &mut Vec<GlobalId>) {
    match constant {
        Constant::BlockAddress { function, .. } => found.push(*function),
        _ => constant.parts().iter().for_each(|part| collect_addressed(part, found)),
    }
}
