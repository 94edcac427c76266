//! Calls. One that only computes is spelt out in steps, and any other is resolved when it runs.

use misfold_ir::intrinsic::base_name;
use misfold_ir::{
    Attachment, Attr, BinaryOp, CastOp, Global, Inst, InstId, IntPredicate, Intrinsic, Op, Type,
    Value,
};
use smol_str::format_smolstr;

use super::{Lowering, Slot};
use crate::code::{CallSite, MapOp, Step};
use crate::contract::Contract;
use crate::libc::is_library_call;
use crate::stop::Stop;

impl Lowering<'_, '_> {
    /// A slot that some marker starts is dead until then.
    pub(super) fn note_lifetime_start(&mut self, inst: &Inst) {
        if self.module.intrinsic(self.body, inst) != Some(Intrinsic::LifetimeStart) {
            return;
        }
        let mut pointer = inst.args().last().copied();
        // Unreachable code can derive a pointer from itself.
        for _ in 0..self.body.inst_capacity() {
            let Some(Value::Inst(id)) = pointer else { return };
            let is_zero =
                |&index| self.body.as_constant(index).is_some_and(misfold_ir::Constant::is_zero);
            match (&self.body[id].op, &self.body[id].operands[..]) {
                (
                    Op::Cast(CastOp::BitCast | CastOp::AddrSpaceCast) | Op::Gep { .. },
                    [base, rest @ ..],
                ) if rest.iter().all(is_zero) => {
                    pointer = Some(*base);
                }
                _ => return self.marked[id] = true,
            }
        }
    }

    pub(super) fn call(&mut self, id: InstId) -> Result<(), Stop> {
        let inst = &self.body[id];
        let (Some(call), Some(callee)) = (inst.call(), inst.callee()) else { return Ok(()) };
        let (global, to) = (self.module.callee(self.body, inst), self.slot(id.into())?);
        let name = global.map_or("", |global| global.name());
        let intrinsic = Intrinsic::named(name);
        if intrinsic == Some(Intrinsic::Assume) {
            return self.assume();
        }
        if let Some((tag, _)) =
            inst.bundles().find(|(tag, _)| !["funclet", "kcfi", "convergencectrl"].contains(tag))
        {
            return Err(Stop::unsupported(format_smolstr!("the operand bundle {tag}")));
        }

        let is_library = global.is_some_and(|global| {
            is_library_call(global, &call.attrs.function, &self.attrs) && global.body().is_none()
        });
        if name.starts_with("llvm.") || is_library {
            let start = self.steps.len();
            let args = self.restricted_arguments(inst)?;
            let lowered = match intrinsic {
                Some(intrinsic) => self.pure_intrinsic(intrinsic, inst.flags, &args, to),
                None if name.starts_with("llvm.x86.") => {
                    self.x86_intrinsic(base_name(name).unwrap_or(name), &args, to)
                }
                None => self.pure_library_call(name, inst.flags, &args, to),
            };
            if let Some(lowered) = lowered {
                lowered?;
                self.restrict(to, self.metadata_contract(&inst.attachments))?;
                return self.restrict(to, Contract::of(call.attrs.result.iter()));
            }
            self.steps.truncate(start);
            self.insts.truncate(start);
        }

        let arguments = self.slots(inst.args())?.into_iter().flat_map(Slot::registers).collect();
        let callee = self.slot(callee)?.first;
        self.push(Step::Call(Box::new(CallSite { inst: id, callee, arguments, to: to.first })));
        self.restrict_result(inst, to)
    }

    /// LangRef does not say whether a `noundef` covers the poison that the call site makes of a
    /// result, by its flags or, if the `noundef` is the callee's, by its attributes. The source is
    /// held to that and the target is not.
    fn restrict_result(&mut self, inst: &Inst, to: Slot) -> Result<(), Stop> {
        let is_strict = self.alu.rules.strict_attributes;
        let own = inst.call().map(|call| &call.attrs.result);
        if !is_strict {
            self.restrict(to, Contract::of(own.iter().flat_map(|attrs| attrs.iter())))?;
        }
        self.restrict(to, self.metadata_contract(&inst.attachments))?;
        self.apply_fast_math(to, inst.flags)?;
        let callee = self.module.callee(self.body, inst).and_then(Global::function);
        let mut lists = own.into_iter().chain(callee.map(|callee| &callee.attrs.result));
        let is_defined = lists.any(|attrs| attrs.has("noundef"))
            || inst.attachments.contains(&Attachment::NoUndef);
        let noundef = is_strict && is_defined && !inst.flags.is_empty();
        self.restrict(to, Contract { noundef, ..Contract::NONE })
    }

    fn restricted_arguments(&mut self, inst: &Inst) -> Result<Vec<Slot>, Stop> {
        let contract = |index| {
            Contract::of(inst.call().into_iter().flat_map(|call| call.attrs.param(index).iter()))
        };
        let args = inst.args().iter().enumerate();
        args.map(|(index, &arg)| self.restricted(arg, contract(index))).collect()
    }

    /// A copy of `value` that is poison if it breaks `contract`.
    fn restricted(&mut self, value: Value, contract: Contract) -> Result<Slot, Stop> {
        let slot = self.slot(value)?;
        if contract.is_empty() {
            return Ok(slot);
        }
        let copy = self.fresh(slot.ty)?;
        // An immediate argument is read while lowering.
        self.registers
            .copy_within(slot.first as usize..slot.registers().end as usize, copy.first as usize);
        self.copy(slot, copy)?;
        self.restrict(copy, contract).map(|()| copy)
    }

    pub(super) fn assume(&mut self) -> Result<(), Stop> {
        let inst = &self.body[self.current];
        for condition in self.slots(inst.args())? {
            self.push(Step::Assume(condition.first));
        }
        for (tag, operands) in inst.bundles() {
            let size = |value: &Value| self.body.as_int(*value)?.to_u64();
            let attr = match (tag, operands) {
                ("ignore" | "cold", _) => continue,
                ("align", [pointer, align, offset @ ..]) => {
                    self.assume_aligned(*pointer, *align, offset.first())?;
                    continue;
                }
                ("nonnull" | "noundef", [_]) => Some(Attr::flag(tag)),
                ("dereferenceable", [_, bytes]) => size(bytes).map(Attr::Dereferenceable),
                ("dereferenceable_or_null", [_, bytes]) => {
                    size(bytes).map(Attr::DereferenceableOrNull)
                }
                _ => None,
            };
            let attr =
                attr.ok_or_else(|| Stop::unsupported(format_smolstr!("the assumption {tag}")))?;
            self.restricted(operands[0], Contract { noundef: true, ..Contract::of([&attr]) })?;
        }
        Ok(())
    }

    /// The address, less the offset, is a multiple of the alignment. Only null has one that is no
    /// power of two.
    fn assume_aligned(
        &mut self,
        pointer: Value,
        align: Value,
        offset: Option<&Value>,
    ) -> Result<(), Stop> {
        let (pointer, address) = (self.slot(pointer)?, self.fresh(Type::I64)?);
        let bits = self.bits(pointer)?.min(64);
        self.map(MapOp::PtrToInt { bits, captures: false }, &[pointer], address)?;
        let (zero, ones) = (self.number(Type::I64, 0)?, self.number(Type::I64, -1)?);
        let mut widened =
            |value: Value| self.slot(value).and_then(|slot| self.resized(slot, 64, false));
        let (align, offset) =
            (widened(align)?, offset.map_or(Ok(zero), |&offset| widened(offset))?);
        let address = self.binary(BinaryOp::Sub, address, offset)?;
        let low_bits = self.binary(BinaryOp::Add, align, ones)?;
        let spare = self.binary(BinaryOp::And, align, low_bits)?;
        let is_power = self.compared(IntPredicate::Eq, spare, zero)?;
        let checked = self.selected(is_power, low_bits, ones)?;
        let excess = self.binary(BinaryOp::And, address, checked)?;
        let holds = self.compared(IntPredicate::Eq, excess, zero)?;
        self.push(Step::Assume(holds.first));
        Ok(())
    }
}
