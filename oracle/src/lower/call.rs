//! Calls. One that only computes is spelt out in steps, and any other is resolved when it runs.

use misfold_ir::intrinsic::base_name;
use misfold_ir::{
    Access, Attachment, Attr, BinaryOp, CastOp, Constant, Flags, Global, Inst, InstId,
    IntPredicate, Intrinsic, Metadata, Name, Op, TailKind, Type, Value,
};
use smol_str::format_smolstr;

use super::{Lowering, Slot};
use crate::arithmetic::{FloatOp, class};
use crate::code::{CallSite, MapOp, Part, Step};
use crate::contract::Contract;
use crate::libc::is_library_call;
use crate::stop::Stop;
use crate::varargs::{VaList, vararg_slot};

impl Lowering<'_, '_> {
    /// A slot that some marker starts is dead until then.
    pub(super) fn note_lifetime_start(&mut self, inst: &Inst) {
        if inst.ty != Type::Void
            || self.module.intrinsic(self.body, inst) != Some(Intrinsic::LifetimeStart)
        {
            return;
        }
        let mut pointer = inst.args().last().copied();
        // Unreachable code can derive a pointer from itself.
        for _ in 0..self.body.inst_capacity() {
            let Some(Value::Inst(id)) = pointer else { return };
            let is_zero = |&index| self.body.as_constant(index).is_some_and(Constant::is_zero);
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

    pub(super) fn call(&mut self, id: InstId, has_claim: bool) -> Result<(), Stop> {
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
                None if name.starts_with("llvm.") => {
                    self.family_member(base_name(name).unwrap_or(name), &args, to)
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

        self.takes_varargs |=
            intrinsic == Some(Intrinsic::VaStart) || call.tail == Some(TailKind::MustTail);
        let mut args = self.slots(inst.args())?;
        let broken = self.hold_to_flags(&mut args, inst.flags)?;
        let arguments = args.into_iter().flat_map(Slot::registers).collect();
        let (callee, unwind) = (self.slot(callee)?.first, self.unwind(inst)?);
        self.push(Step::Call(Box::new(CallSite {
            inst: id,
            callee,
            arguments,
            to: to.first,
            unwind,
            has_claim,
        })));
        self.poison_if(broken, to)?;
        self.restrict_result(inst, to)
    }

    /// The intrinsics that come in families, and are told apart by the rest of their names.
    fn family_member(&mut self, name: &str, args: &[Slot], to: Slot) -> Option<Result<(), Stop>> {
        match name.trim_start_matches("experimental.").split_once('.')? {
            ("x86", _) => self.x86_intrinsic(name, args, to),
            ("vp", operation) => self.predicated(operation, args, to),
            ("constrained", operation) => self.constrained(operation, args, to),
            _ => None,
        }
    }

    /// The strings that the call has as metadata arguments.
    pub(super) fn metadata_strings(&self) -> Vec<Name> {
        let constants =
            self.body[self.current].args().iter().filter_map(|&arg| self.body.as_constant(arg));
        constants
            .filter_map(|constant| match constant {
                Constant::Metadata(metadata) => {
                    if let Metadata::String(text) = &**metadata {
                        Some(text.clone())
                    } else {
                        None
                    }
                }
                _ => None,
            })
            .collect()
    }

    /// Applies a call's fast-math flags to its arguments, and gives whether any breaks them.
    pub(super) fn hold_to_flags(
        &mut self,
        args: &mut [Slot],
        flags: Flags,
    ) -> Result<Option<Slot>, Stop> {
        if flags.is_empty() || !self.alu.rules.strict_fast_math {
            return Ok(None);
        }
        let ruled_out = [(Flags::NNAN, class::NAN), (Flags::NINF, class::INFINITE)];
        let classes =
            ruled_out.iter().filter(|it| flags.contains(it.0)).fold(0, |all, it| all | it.1);
        let mut broken = None;
        for arg in args.iter_mut().filter(|arg| arg.ty.scalar().is_float()) {
            let (kept, breaks) = (self.fresh(arg.ty)?, self.like(*arg, Type::I1)?);
            self.float(FloatOp::IsClass(classes), Flags::empty(), &[*arg], breaks)?;
            self.float(FloatOp::Keep, flags, &[*arg], kept)?;
            *arg = kept;
            for lane in (0..breaks.lanes).filter(|_| classes != 0).map(|lane| breaks.lane(lane)) {
                broken = Some(self.binary(BinaryOp::Or, broken.unwrap_or(lane), lane)?);
            }
        }
        Ok(broken)
    }

    pub(super) fn poison_if(&mut self, broken: Option<Slot>, to: Slot) -> Result<(), Stop> {
        let Some(broken) = broken else { return Ok(()) };
        let poison = self.literals(to.ty, std::iter::repeat_n(self.poison(), to.lanes as usize))?;
        self.on_each_scalar(|bits| MapOp::Select { bits }, &[broken, poison, to], to)
    }

    /// `va_arg`: the list holds a pointer to the next argument.
    pub(super) fn next_vararg(&mut self, list: Slot, to: Slot) -> Result<(), Stop> {
        let (data, plain) = (self.layouts.data, Access::aligned(1));
        let (size, align) = vararg_slot(data, to.ty);
        let [at, next, bumped, aligned] = [(); 4].map(|()| self.fresh(Type::PTR));
        let (at, next, bumped, aligned) = (at?, next?, bumped?, aligned?);
        let offsets = [
            VaList::of(self.module).cursor().into(),
            i128::from(align) - 1,
            -i128::from(align),
            size.into(),
        ];
        let [cursor, slack, kept, size] = offsets.map(|value| self.number(Type::I64, value));
        self.gep(Type::I8, Flags::empty(), list, &[cursor?], at)?;
        self.load(plain, Part::Whole, at, next, &[])?;
        self.gep(Type::I8, Flags::empty(), next, &[slack?], bumped)?;
        self.pointer_mask([bumped, kept?], aligned)?;
        self.load(plain, Part::Whole, aligned, to, &[])?;
        self.gep(Type::I8, Flags::empty(), aligned, &[size?], next)?;
        self.store(plain, Part::Whole, next, at)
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
        // What `nsz` does to the arguments may show in the result, and only the source is held to that.
        self.apply_fast_math(to, if is_strict { inst.flags } else { self.on_result(inst.flags) })?;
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
