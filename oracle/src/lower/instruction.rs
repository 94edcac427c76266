//! The instructions that are neither calls nor terminators. Constant expressions come here too.

use misfold_ir::{Access, Attachment, CastOp, Flags, Op, Type};

use super::{Lowering, Slot};
use crate::arithmetic::{FloatOp, IntOp};
use crate::code::{Gep, MapOp, Part, Repack, Step, Transfer};
use crate::contract::Contract;
use crate::lane::Lane;
use crate::layout::Scalar;
use crate::memory::Bounds;
use crate::stop::Stop;

impl Lowering<'_, '_> {
    pub(super) fn operation(
        &mut self,
        op: &Op,
        flags: Flags,
        operands: &[Slot],
        to: Slot,
        attachments: &[Attachment],
    ) -> Result<(), Stop> {
        match (op, operands) {
            (Op::Binary(op), _) if op.is_float() => {
                self.float(FloatOp::Binary(*op), flags, operands, to)
            }
            (Op::Binary(op), _) => self.integer(IntOp::Binary(*op), flags, operands, to),
            (Op::FNeg, _) => self.float(FloatOp::Neg, flags, operands, to),
            (Op::ICmp(predicate), &[left, right]) => {
                self.compare(*predicate, flags, [left, right], to)
            }
            (Op::FCmp(predicate), _) => {
                self.float(FloatOp::Compare(*predicate), flags, operands, to)
            }
            (Op::Cast(op), &[from]) => self.cast(*op, flags, from, to),
            (Op::Select, _) => {
                self.on_each_scalar(|bits| MapOp::Select { bits }, operands, to)?;
                self.apply_fast_math(to, flags)
            }
            (Op::Freeze, _) => self.on_each_scalar(|bits| MapOp::Freeze { bits }, operands, to),
            (Op::Gep { element, .. }, [base, indices @ ..]) => {
                self.gep(*element, flags, *base, indices, to)
            }
            (Op::Alloca { element, align, .. }, _) => {
                self.alloca(*element, *align, operands.first(), to)
            }
            (Op::Load(access), &[pointer]) => {
                self.load(*access, Part::Whole, pointer, to, attachments)
            }
            (Op::Store(access), &[value, pointer]) => {
                self.store(*access, Part::Whole, value, pointer)
            }
            (Op::AtomicRmw(op, access), &[pointer, value]) => {
                self.update(*op, *access, [pointer, value], to)
            }
            (&Op::CmpXchg { access, failure, weak }, &[pointer, expected, new]) => {
                self.exchange((access, failure, weak), [pointer, expected, new], to)
            }
            (Op::Fence(access), _) => {
                self.push(Step::Fence(*access));
                Ok(())
            }
            (Op::VaArg, &[list]) => self.next_vararg(list, to),
            _ => self.rearrangement(op, operands, to),
        }
    }

    /// Maps over a value whose lanes may be of several types.
    pub(super) fn on_each_scalar(
        &mut self,
        op: fn(u32) -> MapOp,
        operands: &[Slot],
        to: Slot,
    ) -> Result<(), Stop> {
        if !to.ty.is_aggregate() {
            return self.map(op(self.bits(to)?), operands, to);
        }
        for (index, scalar) in (0..).zip(&self.layouts.of(to.ty)?.scalars) {
            let own = |slot: &Slot| if slot.ty.is_aggregate() { slot.lane(index) } else { *slot };
            let operands: Vec<_> = operands.iter().map(own).collect();
            self.map(op(scalar.bits()), &operands, to.lane(index))?;
        }
        Ok(())
    }

    pub(super) fn cast(
        &mut self,
        op: CastOp,
        flags: Flags,
        from: Slot,
        to: Slot,
    ) -> Result<(), Stop> {
        let (from_bits, to_bits) = (self.bits(from)?, self.bits(to)?);
        match op {
            CastOp::Trunc => self.integer(IntOp::Trunc, flags, &[from], to),
            CastOp::ZExt => self.integer(IntOp::ZExt, flags, &[from], to),
            CastOp::SExt => self.integer(IntOp::SExt, flags, &[from], to),
            CastOp::FpTrunc | CastOp::FpExt => self.float(FloatOp::Convert, flags, &[from], to),
            CastOp::FpToUi | CastOp::FpToSi => {
                let signed = op == CastOp::FpToSi;
                self.float(FloatOp::ToInt { signed, saturate: false }, flags, &[from], to)
            }
            CastOp::UiToFp | CastOp::SiToFp => {
                self.float(FloatOp::FromInt { signed: op == CastOp::SiToFp }, flags, &[from], to)
            }
            CastOp::PtrToInt | CastOp::PtrToAddr => {
                let address = self.like(from, Type::Int(from_bits))?;
                self.map(MapOp::PtrToInt { bits: from_bits, captures: true }, &[from], address)?;
                let resized = self.resized(address, to_bits, false)?;
                self.copy(resized, to)
            }
            CastOp::IntToPtr => {
                let address = self.resized(from, to_bits, false)?;
                self.map(MapOp::IntToPtr, &[address], to)
            }
            CastOp::AddrSpaceCast => {
                let nulls = [self.scalar(from.ty)?, self.scalar(to.ty)?]
                    .map(|scalar| scalar.null(self.layouts.data));
                if nulls != [0, 0] {
                    return Err(Stop::unsupported("an addrspacecast where null is not zero"));
                }
                self.map(MapOp::AddrSpaceCast { bits: to_bits }, &[from], to)?;
                self.restrict(
                    to,
                    Contract { nonnull: flags.contains(Flags::NONNULL), ..Contract::NONE },
                )
            }
            CastOp::BitCast if from.ty.scalar().is_byte() || to.ty.scalar().is_byte() => {
                self.reinterpret(from, to)
            }
            CastOp::BitCast => self.bitcast(from, to),
        }
    }

    pub(super) fn bitcast(&mut self, from: Slot, to: Slot) -> Result<(), Stop> {
        if from.lanes == to.lanes {
            return self.copy(from, to);
        }
        let (from_row, to_row) = ((from.lanes, self.bits(from)?), (to.lanes, self.bits(to)?));
        let repack = Repack { to: to.first, from: from.first, to_row, from_row };
        self.push(Step::Repack(Box::new(repack)));
        Ok(())
    }

    pub(super) fn gep(
        &mut self,
        element: Type,
        flags: Flags,
        base: Slot,
        indices: &[Slot],
        to: Slot,
    ) -> Result<(), Stop> {
        let Scalar::Ptr { index_bits, .. } = self.scalar(base.ty)? else {
            return Err(super::build::malformed());
        };
        let bounds = Bounds { flags, index_bits, null_is_valid: self.null_is_valid(base.ty) };
        let (base, lanes) = (base.operand(), to.lanes);
        let mut gep = Gep { to: to.first, lanes, base, indices: Default::default(), bounds };
        let mut container = None;
        for &index in indices {
            let field = self.immediate(index) as u64;
            let selected = container
                .map_or(Some(element), |ty: Type| ty.member(field))
                .ok_or_else(super::build::malformed)?;
            let step = match container {
                Some(record @ Type::Struct(_)) => {
                    let offset = self.layouts.field_offsets(record)[field as usize];
                    (self.literals(Type::I64, [Lane::of(offset)].into_iter())?.operand(), 64, 1)
                }
                _ => {
                    let index = self.as_index(index, index_bits, flags)?;
                    let is_lane = matches!(container, Some(Type::Vector(_)));
                    let stride = if is_lane {
                        self.module.layout.store_size(selected)
                    } else {
                        self.layouts.alloc_size(selected)
                    };
                    (index.operand(), self.bits(index)?, stride)
                }
            };
            // Only a constant's register has its value already.
            let is_zero = index.lanes == 1
                && index.first >= self.first_constant
                && self.registers[index.first as usize] == Lane::default();
            if !is_zero {
                gep.indices.push(step);
            }
            container = Some(selected);
        }
        self.push(Step::Gep(Box::new(gep)));
        Ok(())
    }

    /// Cuts an index that is wider than the index type, under the wrap flags that apply.
    fn as_index(&mut self, index: Slot, index_bits: u32, flags: Flags) -> Result<Slot, Stop> {
        if self.bits(index)? <= index_bits {
            return Ok(index);
        }
        let signed = if flags.intersects(Flags::INBOUNDS | Flags::NUSW) {
            Flags::NSW
        } else {
            Flags::empty()
        };
        let cut = self.like(index, Type::Int(index_bits))?;
        self.integer(IntOp::Trunc, signed | flags & Flags::NUW, &[index], cut).map(|()| cut)
    }

    fn alloca(
        &mut self,
        element: Type,
        align: u64,
        count: Option<&Slot>,
        to: Slot,
    ) -> Result<(), Stop> {
        let (size, count) = (self.layouts.alloc_size(element), count.map(|count| count.first));
        let (align_log2, has_markers) = (align.max(1).ilog2() as u8, self.marked[self.current]);
        self.push(Step::Alloca { to: to.first, count, align_log2, has_markers, size });
        Ok(())
    }

    fn transfer(
        &mut self,
        access: Access,
        part: Part,
        value: Slot,
        pointer: Slot,
        contract: Contract,
    ) -> Result<Box<Transfer>, Stop> {
        let (layout, null_is_valid) = (self.layouts.of(value.ty)?, self.null_is_valid(pointer.ty));
        let access = Access { align: access.align.max(1), ..access };
        let is_scalar = access.is_plain() && value.ty.member_count() == 0 && !value.ty.is_byte();
        let scalar = layout.pieces.first().copied().filter(|_| is_scalar);
        let (value, pointer) = (value.first, pointer.first);
        Ok(Box::new(Transfer {
            scalar,
            value,
            pointer,
            layout,
            access,
            null_is_valid,
            contract,
            part,
        }))
    }

    pub(super) fn load(
        &mut self,
        access: Access,
        part: Part,
        pointer: Slot,
        to: Slot,
        attachments: &[Attachment],
    ) -> Result<(), Stop> {
        let contract = self.metadata_contract(attachments);
        let transfer = self.transfer(access, part, to, pointer, contract.clone())?;
        self.push(Step::Load(transfer));
        self.restrict(to, contract)
    }

    pub(super) fn store(
        &mut self,
        access: Access,
        part: Part,
        value: Slot,
        pointer: Slot,
    ) -> Result<(), Stop> {
        let transfer = self.transfer(access, part, value, pointer, Contract::NONE)?;
        self.push(Step::Store(transfer));
        Ok(())
    }

    /// Up to LLVM 15, a value that breaks its metadata is undefined behaviour and not poison.
    pub(super) fn metadata_contract(&self, attachments: &[Attachment]) -> Contract {
        let (mut contract, alu) = (Contract::NONE.with_attachments(attachments), &self.alu);
        contract.noundef |= !contract.is_empty() && alu.rules.broken_metadata_is_undefined;
        contract
    }

    pub(super) fn restrict(&mut self, value: Slot, contract: Contract) -> Result<(), Stop> {
        if !contract.is_empty() {
            let layout = self.layouts.of(value.ty)?;
            self.push(Step::Restrict { at: value.first, layout, contract: Box::new(contract) });
        }
        Ok(())
    }
}
