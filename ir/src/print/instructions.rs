//! Instructions, other than calls.

use super::Writer;
use crate::{Access, BlockId, Flags, Inst, InstId, Op, Type, Value, release};

impl<'m> Writer<'m> {
    pub(super) fn instruction(&mut self, id: InstId) {
        let inst = &self.scope().body[id];
        if inst.ty != Type::Void {
            self.value(id.into());
            self.push(" = ");
        }
        if let Some(call) = inst.call() {
            return self.call(inst, call);
        }
        self.operation(&inst.op, inst.ty, inst.flags);
        match (&inst.op, &inst.operands[..]) {
            (Op::Binary(_) | Op::ICmp(_) | Op::FCmp(_), &[left, right]) => {
                self.push(" ");
                self.typed_value(left);
                self.push(", ");
                self.value(right);
            }
            (Op::Phi, _) => self.phi(inst),
            (Op::Gep { element, .. }, operands) => self.type_and_operands(*element, operands),
            (Op::Alloca { .. }, _) => self.alloca(inst),
            (Op::Load(access) | Op::Store(access) | Op::Fence(access), _)
            | (Op::AtomicRmw(_, access) | Op::CmpXchg { access, .. }, _) => {
                self.access(inst, access)
            }
            (Op::Ret, []) => self.push(" void"),
            (Op::Br | Op::Switch | Op::IndirectBr, _) => self.branch(inst),
            (Op::CatchRet | Op::CleanupRet, _) => self.exception_handling(inst),
            (op, _) if op.is_pad() => self.exception_handling(inst),
            (op, operands) => {
                self.operands(operands);
                self.after_operands(op, inst.ty);
            }
        }
    }

    /// The mnemonic, the flags and the predicate.
    pub(super) fn operation(&mut self, op: &Op, ty: Type, flags: Flags) {
        let mnemonic = op.mnemonic();
        match (op, release::operation(op, ty)) {
            (Op::AtomicRmw(update, _), releases) if !ty.is_vector() => {
                self.require(releases, format_args!("`{mnemonic} {update}`"))
            }
            (Op::AtomicRmw(..) | Op::Load(_) | Op::Store(_), releases) => {
                self.require(releases, format_args!("such an atomic `{mnemonic}` of a vector"))
            }
            (_, releases) => self.require(releases, format_args!("`{mnemonic}`")),
        }
        self.push(mnemonic);
        if !flags.is_empty() {
            let lacking = flags - op.allowed_flags(ty, self.dialect);
            if !lacking.is_empty() {
                let releases = release::flags(op, ty, lacking).unwrap_or(release::ALWAYS);
                self.require(releases, format_args!("the flag `{lacking}` on `{mnemonic}`"));
            }
            flags.words().for_each(|word| self.push_all([" ", word]));
        }
        match op {
            Op::ICmp(predicate) => self.push_all([" ", predicate.into()]),
            Op::FCmp(predicate) => self.push_all([" ", predicate.into()]),
            _ => {}
        }
    }

    pub(super) fn after_operands(&mut self, op: &Op, ty: Type) {
        match op {
            Op::Cast(_) | Op::VaArg => {
                self.push(if *op == Op::VaArg { ", " } else { " to " });
                self.ty(ty);
            }
            Op::Shuffle(mask) => {
                self.push(", ");
                self.shuffle_mask(mask, ty);
            }
            Op::ExtractValue(path) | Op::InsertValue(path) => {
                self.push(", ");
                self.list(path.iter().copied(), Self::number);
            }
            _ => {}
        }
    }

    fn operands(&mut self, operands: &[Value]) {
        self.push_if(!operands.is_empty(), " ");
        self.list(operands.iter().copied(), Self::typed_value);
    }

    fn type_and_operands(&mut self, ty: Type, operands: &[Value]) {
        self.push(" ");
        self.ty(ty);
        self.push_if(!operands.is_empty(), ",");
        self.operands(operands);
    }

    fn phi(&mut self, inst: &Inst) {
        self.push(" ");
        self.ty(inst.ty);
        self.push(" ");
        self.list(inst.incoming(), |writer, (value, block)| {
            writer.push("[ ");
            writer.value(value);
            writer.push(", ");
            writer.block(block);
            writer.push(" ]");
        });
    }

    fn alloca(&mut self, inst: &Inst) {
        let Op::Alloca { element, align, suffix } = inst.op else { return };
        if let Some(suffix) = suffix {
            self.push_all([" ", &suffix]);
        }
        self.type_and_operands(element, &inst.operands);
        self.push(", align ");
        self.number(align);
        if let Type::Ptr(space @ 1..) = inst.ty {
            self.display(format_args!(", addrspace({space})"));
        }
    }

    fn access(&mut self, inst: &Inst, access: &Access) {
        let is_plain_kind = matches!(inst.op, Op::Load(_) | Op::Store(_));
        self.push_if(is_plain_kind && access.ordering.is_some(), " atomic");
        self.push_if(matches!(inst.op, Op::CmpXchg { weak: true, .. }), " weak");
        self.push_if(access.volatile, " volatile");
        self.push_if(access.elementwise, " elementwise");
        match inst.op {
            Op::Load(_) => self.type_and_operands(inst.ty, &inst.operands),
            Op::AtomicRmw(update, _) => {
                self.push_all([" ", update.into()]);
                self.operands(&inst.operands);
            }
            _ => self.operands(&inst.operands),
        }
        if let Some(ordering) = access.ordering {
            if let Some(scope) = access.sync_scope {
                self.push_all([" syncscope(\"", &scope, "\")"]);
            }
            self.push_all([" ", ordering.into()]);
        }
        if let Op::CmpXchg { failure, .. } = inst.op {
            self.push_all([" ", failure.into()]);
        }
        if !matches!(inst.op, Op::Fence(_)) {
            self.push(", align ");
            self.number(access.align);
        }
    }

    /// `label %block`.
    pub(super) fn target(&mut self, block: BlockId) {
        self.push("label ");
        self.block(block);
    }

    pub(super) fn bracketed_targets(&mut self, blocks: &[BlockId]) {
        self.push(" [");
        self.list(blocks.iter().copied(), Self::target);
        self.push("]");
    }

    fn branch(&mut self, inst: &Inst) {
        self.operands(&inst.operands[..inst.operands.len().min(1)]);
        self.push_if(!inst.operands.is_empty(), ",");
        if inst.op == Op::IndirectBr {
            return self.bracketed_targets(&inst.blocks);
        }
        self.push(" ");
        let count = if inst.op == Op::Switch { 1 } else { 2 };
        self.list(inst.blocks.iter().copied().take(count), Self::target);
        if inst.op == Op::Switch {
            self.push(" [");
            for (&case, &block) in inst.operands.iter().zip(&inst.blocks).skip(1) {
                self.push("\n    ");
                self.typed_value(case);
                self.push(", ");
                self.target(block);
            }
            self.push("\n  ]");
        }
    }

    fn exception_handling(&mut self, inst: &Inst) {
        if let Op::LandingPad { cleanup } = inst.op {
            self.type_and_operands(inst.ty, &[]);
            self.push_if(cleanup, " cleanup");
            for &clause in &inst.operands {
                let is_filter = matches!(self.scope().body.type_of(clause), Type::Array(_));
                self.push(if is_filter { " filter " } else { " catch " });
                self.typed_value(clause);
            }
            return;
        }
        let Some((&pad, args)) = inst.operands.split_first() else { return };
        self.push(if inst.op.is_pad() { " within " } else { " from " });
        self.value(pad);
        let unwind = match (&inst.op, inst.blocks.split_last()) {
            (Op::CatchSwitch { unwinds_to_caller: false }, Some((unwind, handlers))) => {
                self.bracketed_targets(handlers);
                Some(unwind)
            }
            (Op::CatchSwitch { .. }, _) => {
                self.bracketed_targets(&inst.blocks);
                None
            }
            (Op::CleanupRet, _) => inst.blocks.first(),
            (_, Some((&next, _))) => {
                self.push(" to ");
                return self.target(next);
            }
            _ => {
                self.push(" [");
                self.list(args.iter().copied(), Self::typed_value);
                return self.push("]");
            }
        };
        let Some(&block) = unwind else { return self.push(" unwind to caller") };
        self.push(" unwind ");
        self.target(block);
    }
}
