//! The operands and the result of each instruction.

use smallvec::SmallVec;

use super::flow::BodyVerifier;
use super::{Check, Verifier, check_alignment, ensure};
use crate::{
    Access, CastOp, Constant, Dialect, Flags, Inst, Op, Ordering, RmwOp, Type, Value, typing,
};

pub(crate) fn operand_mismatch(op: &Op, types: &[Type]) -> String {
    let types: Vec<_> = types.iter().map(Type::to_string).collect();
    let indices = match op {
        Op::Gep { .. } | Op::ExtractValue(_) | Op::InsertValue(_) => " with these indices",
        _ => "",
    };
    format!("`{}` cannot take `{}`{indices}", op.mnemonic(), types.join("`, `"))
}

pub(super) fn check_flags(op: &Op, ty: Type, flags: Flags) -> Check {
    if !flags.is_empty() {
        let wrong = flags - op.allowed_flags(ty, Dialect::TRUNK);
        ensure!(wrong.is_empty(), "this `{}` cannot be `{wrong}`", op.mnemonic());
    }
    Ok(())
}

/// An operation that may be an instruction or a constant expression.
pub(super) fn check_computation<'c>(
    verifier: &Verifier,
    op: &Op,
    ty: Type,
    types: &[Type],
    constant: impl Fn(usize) -> Option<&'c Constant>,
) -> Check {
    match (op, types) {
        (Op::Cast(cast), &[from]) => {
            ensure!(
                typing::is_valid_cast(*cast, from, ty),
                "`{cast}` cannot turn `{from}` into `{ty}`"
            );
            if let (CastOp::PtrToAddr, Type::Ptr(space)) = (cast, from.scalar()) {
                let bits = verifier.module.layout.pointer(space).index_bits;
                ensure!(ty.scalar() == Type::Int(bits), "an address has {bits} bits");
            }
        }
        (Op::Shuffle(mask), _) => {
            ensure!(
                typing::is_valid_shuffle(mask, types, ty),
                "the mask does not fit the operands"
            );
        }
        _ => {
            let result = typing::result_type(op, types, constant)
                .ok_or_else(|| operand_mismatch(op, types))?;
            ensure!(result == ty, "the result is a `{result}`, not a `{ty}`");
            if let Op::Gep { element, .. } = *op {
                verifier.check_sized(element)?;
                let is_opaque = matches!(element, Type::Struct(_)) && element.is_scalable();
                ensure!(!is_opaque, "a struct of scalable vectors cannot be indexed");
            }
        }
    }
    Ok(())
}

impl BodyVerifier<'_, '_> {
    pub(super) fn instruction(&mut self, inst: &Inst) -> Check {
        let body = self.body;
        let types: SmallVec<[Type; 8]> =
            inst.operands.iter().map(|&value| body.type_of(value)).collect();
        let (op, ty) = (&inst.op, inst.ty);
        check_flags(op, ty, inst.flags)?;
        ensure!(!types.contains(&Type::Void), "an operand has no value");
        let blocks = inst.blocks.len();
        ensure!(
            blocks == 0 || op.is_terminator() || *op == Op::Phi,
            "this instruction names no blocks"
        );
        let is_valid = match (op, &types[..]) {
            (Op::Phi, _) => {
                let is_value = typing::is_first_class(ty) && ty != Type::Token;
                is_value && blocks == types.len() && types.iter().all(|&each| each == ty)
            }
            (Op::Call(_), _) => true,
            (Op::Invoke(_), _) => blocks == 2,
            (Op::CallBr(_), _) => blocks > 0,
            (Op::VaArg, [list]) => list.is_ptr() && typing::is_first_class(ty),
            (Op::Alloca { element, align, .. }, [] | [Type::Int(_)]) => {
                self.verifier.check_sized(*element).and(check_alignment(*align))?;
                ty.is_ptr()
            }
            (Op::Load(access), [Type::Ptr(_)]) => return self.access(op, access, ty),
            (Op::Store(access), &[value, Type::Ptr(_)]) => {
                self.access(op, access, value).map(|()| ty == Type::Void)?
            }
            (Op::AtomicRmw(_, access), &[Type::Ptr(_), value]) => {
                self.access(op, access, value).map(|()| ty == value)?
            }
            (Op::CmpXchg { access, .. }, &[Type::Ptr(_), old, new]) => self
                .access(op, access, old)
                .map(|()| old == new && ty == Type::tuple([old, Type::I1]))?,
            (Op::Fence(access), []) => {
                ty == Type::Void && access.ordering >= Some(Ordering::Acquire)
            }
            (Op::Ret | Op::Br | Op::Switch | Op::Unreachable | Op::IndirectBr, _) => {
                self.branch(inst, &types)? && ty == Type::Void
            }
            _ if op.is_pad() || op.is_terminator() => self.exception_handling(inst, &types)?,
            _ => {
                let constant = |index: usize| body.as_constant(inst.operands[index]);
                return check_computation(self.verifier, op, ty, &types, constant);
            }
        };
        ensure!(is_valid, "these operands, blocks and result do not fit `{}`", op.mnemonic());
        Ok(())
    }

    fn access(&self, op: &Op, access: &Access, ty: Type) -> Check {
        use {Ordering::*, RmwOp::*};
        self.verifier.check_sized(ty)?;
        check_alignment(access.align)?;
        ensure!(!access.elementwise || ty.is_vector(), "`elementwise` is only for vectors");
        let lane = ty.scalar();
        let is_bits = lane.is_int() || lane.is_ptr();
        let (is_ordered, is_typed) = match (op, access.ordering) {
            (Op::Load(_) | Op::Store(_), None) => return Ok(()),
            (_, None) => (false, true),
            (Op::Load(_), Some(order)) => {
                (!matches!(order, Release | AcqRel), is_bits || lane.is_float() || lane.is_byte())
            }
            (Op::Store(_), Some(order)) => {
                (!matches!(order, Acquire | AcqRel), is_bits || lane.is_float() || lane.is_byte())
            }
            (Op::AtomicRmw(update, _), Some(order)) => (
                order != Unordered,
                match update {
                    Xchg => ty.is_vector() == access.elementwise && (is_bits || lane.is_float()),
                    _ if update.is_float() => lane.is_float(),
                    _ => lane.is_int(),
                },
            ),
            (_, Some(order)) => (
                order != Unordered
                    && matches!(op, Op::CmpXchg { failure: Monotonic | Acquire | SeqCst, .. }),
                is_bits && !ty.is_vector(),
            ),
        };
        ensure!(is_ordered, "`{}` cannot have this ordering", op.mnemonic());
        let bits = self.verifier.module.layout.bit_size(ty);
        ensure!(
            is_typed && !ty.is_scalable() && bits >= 8 && bits.is_power_of_two(),
            "this cannot be atomic on `{ty}`"
        );
        Ok(())
    }

    fn branch(&self, inst: &Inst, types: &[Type]) -> Check<bool> {
        let blocks = inst.blocks.len();
        Ok(match (&inst.op, types) {
            (Op::Ret, [] | [_]) => {
                let result = self.function.ty.result;
                ensure!(
                    types.first().unwrap_or(&Type::Void) == &result,
                    "the function returns `{result}`"
                );
                blocks == 0
            }
            (Op::Br, []) => blocks == 1,
            (Op::Br, [condition]) => {
                ensure!(*condition == Type::I1, "a branch's condition must be `i1`");
                blocks == 2
            }
            (Op::Switch, [ty @ Type::Int(_), cases @ ..]) => {
                let is_literal = |&case: &Value| self.body.as_int(case).is_some();
                let is_typed = cases.iter().all(|case| case == ty);
                ensure!(
                    is_typed && inst.operands[1..].iter().all(is_literal),
                    "each case must be a literal `{ty}`"
                );
                let mut cases = inst.operands[1..].to_vec();
                cases.sort_unstable();
                ensure!(cases.windows(2).all(|pair| pair[0] != pair[1]), "a case is listed twice");
                blocks == types.len()
            }
            (Op::IndirectBr, [Type::Ptr(_)]) => true,
            (Op::Unreachable, []) => blocks == 0,
            _ => false,
        })
    }

    fn exception_handling(&mut self, inst: &Inst, types: &[Type]) -> Check<bool> {
        let has_personality = self.function.extras.iter().any(|extra| extra.0 == "personality");
        ensure!(has_personality, "the function needs a personality");
        let body = self.body;
        let parent = inst.operands.first().and_then(|&pad| body.definition(pad)).map(|pad| &pad.op);
        let is_outermost = inst.operands.first().and_then(|&pad| body.as_constant(pad))
            == Some(&Constant::Zero(Type::Token));
        let is_nested = is_outermost || matches!(parent, Some(Op::CatchPad | Op::CleanupPad));
        let blocks = inst.blocks.len();
        let mut carries = |ty| *self.exception_type.get_or_insert(ty) == ty;
        Ok(match inst.op {
            Op::LandingPad { cleanup } => {
                ensure!(cleanup || !types.is_empty(), "a landing pad needs a clause or `cleanup`");
                ensure!(carries(inst.ty), "the exceptions of a function must have one type");
                typing::is_first_class(inst.ty)
                    && types.iter().all(|ty| matches!(ty, Type::Ptr(_) | Type::Array(_)))
                    && inst.operands.iter().all(|&clause| body.as_constant(clause).is_some())
            }
            Op::Resume => {
                ensure!(
                    types.iter().copied().all(carries),
                    "the exceptions of a function must have one type"
                );
                types.len() == 1 && blocks == 0
            }
            Op::CatchPad => {
                inst.ty == Type::Token && matches!(parent, Some(Op::CatchSwitch { .. }))
            }
            Op::CleanupPad => inst.ty == Type::Token && is_nested,
            Op::CatchSwitch { unwinds_to_caller } => {
                inst.ty == Type::Token && is_nested && blocks > usize::from(!unwinds_to_caller)
            }
            Op::CatchRet => parent == Some(&Op::CatchPad) && blocks == 1,
            _ => parent == Some(&Op::CleanupPad) && blocks <= 1,
        })
    }
}
