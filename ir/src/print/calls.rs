//! `call`, `invoke` and `callbr`.

use super::Writer;
use crate::intrinsic::{RetiredOperand, SIZED};
use crate::{Attr, Call, Feature, GlobalId, Inst, Intrinsic, Op, TailKind, Type, release};

impl<'m> Writer<'m> {
    pub(super) fn call(&mut self, inst: &'m Inst, call: &Call) {
        let body = self.scope().body;
        let Some(callee) = inst.callee() else { return };
        if let Some(tail) = call.tail {
            self.push_all([tail.into(), " "]);
        }
        self.operation(&inst.op, inst.ty, inst.flags);
        self.convention(&call.convention);
        self.attributes(&call.attrs.result);
        if let Type::Ptr(space) = body.type_of(callee) {
            self.code_space(space);
        }
        self.push(" ");
        self.ty(if call.ty.variadic { Type::Function(call.ty) } else { inst.ty });
        self.push(" ");
        self.value(callee);
        self.arguments(inst, call, body.as_global(callee));
        self.group_reference(&call.attrs.function);
        if !call.bundles.is_empty() {
            if self.module.intrinsic(body, inst) == Some(Intrinsic::Assume) {
                for (tag, _) in inst.bundles() {
                    self.require(
                        release::assumption(tag),
                        format_args!("an assumption of `{tag}`"),
                    );
                }
            }
            self.push(" [ ");
            self.list(inst.bundles(), |writer, (tag, operands)| {
                writer.push_all(["\"", tag, "\"("]);
                writer.list(operands.iter().copied(), Self::typed_value);
                writer.push(")");
            });
            self.push(" ]");
        }
        let Some((&normal, others)) = inst.blocks.split_first() else { return };
        self.push(" to ");
        self.target(normal);
        if let (Op::Invoke(_), &[unwind]) = (&inst.op, others) {
            self.push(" unwind ");
            self.target(unwind);
        } else {
            self.bracketed_targets(others);
        }
    }

    pub(super) fn convention(&mut self, convention: &str) {
        self.push_if(!convention.is_empty(), " ");
        self.push(convention);
    }

    /// The address space of a function or a callee, where it is not understood.
    pub(super) fn code_space(&mut self, space: u32) {
        if space != 0 || self.module.layout.program_space != 0 {
            self.display(format_args!(" addrspace({space})"));
        }
    }

    /// The operand that the dialect gives this intrinsic and the model does not.
    pub(super) fn retired_operand(&self, callee: GlobalId) -> Option<RetiredOperand> {
        self.names.old_intrinsics.get(&callee)?.operand
    }

    fn arguments(&mut self, inst: &'m Inst, call: &Call, callee: Option<GlobalId>) {
        let body = self.scope().body;
        let retired = callee.and_then(|callee| self.retired_operand(callee));
        if let Some(callee) = callee {
            self.check_lifetime_marker(inst, callee);
        }
        self.push("(");
        self.list(inst.args().iter().enumerate(), |writer, (index, &arg)| {
            if retired == Some(RetiredOperand::Size) {
                let size = body.allocated_bytes(arg, &writer.module.layout);
                writer.display(format_args!("i64 {}, ", size.map_or(-1, |size| size as i64)));
            }
            let mut attrs = call.attrs.param(index).clone();
            let mut alignment = None;
            if retired == Some(RetiredOperand::AlignmentOf(index)) {
                alignment = Some(match attrs.get("align") {
                    Some(&Attr::Align(bytes)) => bytes,
                    _ => 1,
                });
                attrs.retain(|attr| !matches!(attr, Attr::Align(_)));
            }
            writer.ty(body.type_of(arg));
            writer.attributes(&attrs);
            writer.push(" ");
            writer.value(arg);
            if let Some(bytes) = alignment {
                writer.display(format_args!(", i32 {bytes}"));
            }
        });
        let caller = self.module[self.scope().function].function();
        let forwards = call.tail == Some(TailKind::MustTail)
            && caller.is_some_and(|caller| caller.ty.variadic);
        self.end_parameters(forwards);
    }

    fn check_lifetime_marker(&mut self, inst: &Inst, callee: GlobalId) {
        let name = self.module[callee].name();
        if !self.dialect.has(Feature::WholeLifetimes) || !name.starts_with("llvm.lifetime.") {
            return;
        }
        if name.ends_with(SIZED) {
            self.reject("a lifetime marker for part of an object");
        } else if !inst.args().iter().all(|&arg| self.scope().body.can_have_lifetime(arg)) {
            self.reject("a lifetime marker on anything but an `alloca`");
        }
    }
}
