//! Blocks off the usual path, which every pass has to carry along: handlers and unreachable code.

use misfold_ir::{Constant, FunctionType, Inst, Op, Type, Value};

use super::flow::enter;
use super::scalars::{arithmetic, some_number};
use super::{DEEPEST, some_statements};
use crate::builder::{Builder, is_numeric};
use crate::operation::emit_call;

/// Emits the call, in some cases as an `invoke` whose handler goes on or passes the exception up.
pub fn call_or_invoke(b: &mut Builder, call: Inst) -> Value {
    let may_invoke = b.depth() <= DEEPEST && !b.mix.walks_arrays();
    let details = call.call().filter(|_| may_invoke && b.choices.chance(b.mix.invokes));
    let Some(details) = details else { return emit_call(b, call) };
    give_personality(b);
    let (mut normal, mut handler) = (b.label(), b.label());
    let blocks = [normal.block, b.edge_to(&mut handler)].into_iter().collect();
    let result = b.emit(Inst { op: Op::Invoke(details.clone().into()), blocks, ..call });
    b.edge_to(&mut normal);

    b.arrive(&handler);
    let caught = Type::tuple([Type::PTR, Type::I32]);
    let catch_all = b.choices.chance(35).then(|| b.body.constant(Constant::Null(0)));
    let cleanup = catch_all.is_none();
    let exception = b.plain(Op::LandingPad { cleanup }, caught, catch_all.as_slice());
    // The result has no value here, nor anywhere in its own block.
    b.mark_used(result);
    some_statements(b, 0, 2);
    if b.choices.coin() {
        b.plain(Op::Resume, Type::Void, &[exception]);
    } else {
        b.jump(&mut normal);
    }
    b.mark_unused(result);
    enter(b, normal);
    if is_numeric(b.ty(result)) && b.is_available(result) {
        arithmetic(b, result);
    }
    b.mark_used(result);
    result
}

fn give_personality(b: &mut Builder) {
    let personality = b.declare("__gxx_personality_v0", FunctionType::new(Type::I32, []));
    let personality = b.module.address_of(personality);
    let own = b.function();
    b.module[own].function_mut().expect("it is being built").extras =
        vec![("personality".into(), personality)];
}

/// A block that nothing branches to, where an instruction may be its own operand.
pub fn unreachable_block(b: &mut Builder) {
    let (dead, mut join) = (b.label(), b.label());
    b.jump(&mut join);
    b.start(dead.block);
    let first = some_number(b);
    let result = arithmetic(b, first);
    if let Some(inst) = result.as_inst().filter(|_| b.choices.chance(40)) {
        b.body[inst].operands[0] = result;
    }
    some_statements(b, 0, 2);
    b.jump(&mut join);
    enter(b, join);
}
