//! Blocks that never run, but that every pass has to carry along: handlers and unreachable code.

use misfold_ir::{FunctionType, Inst, Op, Type, Value};

use super::DEEPEST;
use crate::builder::{Builder, is_numeric};

impl Builder<'_, '_> {
    /// Emits the call, in some cases as an `invoke` whose handler goes on or passes the exception up.
    pub fn call_or_invoke(&mut self, call: Inst) -> Value {
        let may_invoke = self.depth <= DEEPEST && !self.mix.walks_arrays();
        let details = call.call().filter(|_| may_invoke && self.choices.chance(self.mix.invokes));
        let Some(details) = details else { return self.emit_call(call) };
        self.give_personality();
        let (mut normal, mut handler) = (self.label(), self.label());
        let blocks = [normal.block, self.edge_to(&mut handler)].into_iter().collect();
        let result = self.emit(Inst { op: Op::Invoke(details.clone().into()), blocks, ..call });
        self.edge_to(&mut normal);

        self.arrive(&handler);
        let caught = Type::tuple([Type::PTR, Type::I32]);
        let exception = self.plain(Op::LandingPad { cleanup: true }, caught, &[]);
        // The result has no value here, nor anywhere in its own block.
        self.waiting.retain(|&value| value != result);
        self.some_statements(0, 2);
        if self.choices.coin() {
            self.plain(Op::Resume, Type::Void, &[exception]);
        } else {
            self.jump(&mut normal);
        }
        self.waiting.push(result);
        self.enter(normal);
        if is_numeric(self.ty(result)) && self.is_available(result) {
            self.arithmetic(result);
        }
        self.waiting.retain(|&value| value != result);
        result
    }

    fn give_personality(&mut self) {
        let personality = self.declare("__gxx_personality_v0", FunctionType::new(Type::I32, []));
        let personality = self.module.address_of(personality);
        let own = self.module.find(&self.name).and_then(|id| self.module[id].function_mut());
        own.expect("it is being built").extras = vec![("personality".into(), personality)];
    }

    /// A block that nothing branches to, where an instruction may be its own operand.
    pub fn unreachable_block(&mut self) {
        let (dead, mut join) = (self.label(), self.label());
        self.jump(&mut join);
        self.start(dead.block);
        let first = self.some_number();
        let result = self.arithmetic(first);
        if let Some(inst) = result.as_inst().filter(|_| self.choices.chance(40)) {
            self.body[inst].operands[0] = result;
        }
        self.some_statements(0, 2);
        self.jump(&mut join);
        self.enter(join);
    }
}
