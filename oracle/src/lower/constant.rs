//! Constants: as registers that are set on entry, and as the bytes that a global starts with.

use std::rc::Rc;

use misfold_ir::{ConstExpr, ConstId, Constant, GlobalKind, Type};

use super::{Lowering, Slot};
use crate::evaluate::evaluate;
use crate::lane::{Cause, Lane, State, mask};
use crate::memory::Byte;
use crate::stop::Stop;

/// The largest initializer that is not all zeros.
const IMAGE_BYTES: u64 = 8 << 20;
/// The longest chain of aliases.
const ALIAS_DEPTH: u32 = 64;

/// The bytes of an initializer from `owner`'s module. Unless `keeps_undef`, undef reads as zero.
pub(super) fn image(
    mut lowering: Lowering,
    initializer: &Constant,
    keeps_undef: bool,
) -> Result<Rc<[Byte]>, Stop> {
    if let Constant::Zero(_) = initializer {
        return Ok(Rc::default());
    }
    let size = lowering.layouts.alloc_size(initializer.ty());
    if size > IMAGE_BYTES {
        return Err(Stop::unsupported("an initializer of over 8 MiB"));
    }
    let padding =
        if keeps_undef && lowering.alu.rules.strict_bytes { Byte::UNDEF } else { Byte::default() };
    let mut bytes = vec![padding; size as usize];
    lowering.paint(initializer, &mut bytes, keeps_undef)?;
    Ok(bytes.into())
}

impl Lowering<'_, '_> {
    pub(super) fn pooled_constant(&mut self, id: ConstId) -> Result<Slot, Stop> {
        if let Some(slot) = self.constants[id] {
            return Ok(slot);
        }
        let constant = &self.body[id];
        let slot = self.constant(constant, 0)?;
        // Each use of poison is a birth of its own.
        self.constants[id] = Some(slot).filter(|_| !matches!(constant, Constant::Poison(_)));
        Ok(slot)
    }

    fn constant(&mut self, constant: &Constant, aliases: u32) -> Result<Slot, Stop> {
        let slot = self.fresh(constant.ty())?;
        self.fill(constant, slot.first as usize, aliases)?;
        self.registers.truncate(slot.registers().end as usize);
        Ok(slot)
    }

    pub(super) fn poison(&self) -> Lane {
        Lane::poison(self.first_site + self.steps.len() as u32, Cause::Constant)
    }

    /// Writes a constant to the zeroed registers from `at` on.
    fn fill(&mut self, constant: &Constant, at: usize, aliases: u32) -> Result<(), Stop> {
        let lanes = self.lanes(constant.ty())? as usize;
        match constant {
            Constant::Int(int) => self.registers[at] = Lane::of(self.alu.wide.bits_of(int)),
            Constant::Float(_, bits) => self.registers[at] = Lane::of(*bits),
            Constant::Null(_) => {
                self.registers[at] = Lane::of(self.scalar(constant.ty())?.null(self.layouts.data))
            }
            Constant::Zero(_) | Constant::Metadata(_) => {}
            Constant::Poison(_) => {
                let poison = self.poison();
                self.registers[at..at + lanes].fill(poison);
            }
            Constant::Undef(ty) => {
                let layout = self.layouts.of(*ty)?;
                (at..)
                    .zip(&layout.scalars)
                    .for_each(|(at, scalar)| self.registers[at] = Lane::undef(scalar.bits()));
            }
            Constant::Bytes(bytes) => {
                (at..).zip(bytes.iter()).for_each(|(at, &byte)| self.registers[at] = Lane::of(byte))
            }
            Constant::Aggregate(_, parts) => {
                let mut at = at;
                for part in parts.iter() {
                    self.fill(part, at, aliases)?;
                    at += self.lanes(part.ty())? as usize;
                }
            }
            Constant::Splat(_, lane) => {
                let step = self.lanes(lane.ty())? as usize;
                (at..at + lanes).step_by(step).try_for_each(|at| self.fill(lane, at, aliases))?
            }
            Constant::Global(id, space) => match &self.module[*id].kind {
                GlobalKind::Alias { aliasee, .. } if aliases < ALIAS_DEPTH => {
                    self.fill(aliasee, at, aliases + 1)?
                }
                GlobalKind::Alias { .. } | GlobalKind::IFunc { .. } => {
                    return Err(Stop::unsupported("an ifunc or a cyclic alias"));
                }
                GlobalKind::Variable(_) | GlobalKind::Function(_) => {
                    let object = self.addresses.object_of(self.owner, *id);
                    let pointer = self.memory.pointer_to(object, 0);
                    if pointer.bits > mask(self.module.layout.pointer(*space).bits) {
                        return Err(Stop::unsupported(
                            "globals that do not fit in the address space",
                        ));
                    }
                    self.registers[at] = pointer;
                }
            },
            Constant::Expr(expr) => self.fold(expr, at, lanes, aliases)?,
            Constant::Wrapped(_, keyword, parts)
                if keyword == "dso_local_equivalent" || keyword == "no_cfi" =>
            {
                parts.iter().try_for_each(|part| self.fill(part, at, aliases))?;
            }
            Constant::Wrapped(_, keyword, _) => return Err(Stop::unsupported(keyword.clone())),
            Constant::BlockAddress { .. } => return Err(Stop::unsupported("blockaddress")),
            Constant::Byte(bits) => {
                let bytes = self.byte_lanes(bits)?;
                self.registers[at..at + lanes].copy_from_slice(&bytes)
            }
            Constant::InlineAsm(_) => return Err(Stop::unsupported("inline assembly")),
        }
        Ok(())
    }

    /// Lowers an expression as an instruction, runs those steps now, and keeps only the result.
    fn fold(
        &mut self,
        expr: &ConstExpr,
        at: usize,
        lanes: usize,
        aliases: u32,
    ) -> Result<(), Stop> {
        let operands = expr.operands.iter().map(|operand| self.constant(operand, aliases));
        let operands: Vec<Slot> = operands.collect::<Result<_, _>>()?;
        let start = self.steps.len();
        self.alu.site = self.first_site + start as u32;
        let to = Slot { first: at as u32, lanes: lanes as u32, ty: expr.ty };
        let lowered = self.operation(&expr.op, expr.flags, &operands, to, &[]);
        self.insts.truncate(start);
        let steps = self.steps.split_off(start);
        lowered?;
        steps.iter().try_for_each(|step| evaluate(self.alu, self.memory, step, &mut self.registers))
    }

    fn paint(
        &mut self,
        constant: &Constant,
        bytes: &mut [Byte],
        keeps_undef: bool,
    ) -> Result<(), Stop> {
        let ty = constant.ty();
        let size = self.layouts.data.store_size(ty) as usize;
        match (constant, ty) {
            (Constant::Zero(_), _) => bytes[..size].fill(Byte::default()),
            (Constant::Undef(_) | Constant::Poison(_), _) if !keeps_undef => {
                bytes[..size].fill(Byte::default())
            }
            (Constant::Undef(_), _) => bytes[..size].fill(Byte::UNDEF),
            (Constant::Poison(_), _) => bytes[..size].fill(Lane::poison(0, Cause::Constant).into()),
            (Constant::Bytes(text), _) => {
                bytes.iter_mut().zip(text.iter()).for_each(|(byte, &value)| *byte = Byte::of(value))
            }
            (Constant::Aggregate(_, parts), Type::Array(array)) => {
                let stride = self.layouts.alloc_size(array.element) as usize;
                for (index, part) in parts.iter().enumerate() {
                    self.paint(part, &mut bytes[index * stride..], keeps_undef)?;
                }
            }
            (Constant::Aggregate(_, parts), Type::Struct(_)) => {
                for (part, offset) in parts.iter().zip(self.layouts.field_offsets(ty)) {
                    self.paint(part, &mut bytes[offset as usize..], keeps_undef)?;
                }
            }
            _ => self.paint_lanes(constant, bytes, keeps_undef)?,
        }
        Ok(())
    }

    fn paint_lanes(
        &mut self,
        constant: &Constant,
        bytes: &mut [Byte],
        keeps_undef: bool,
    ) -> Result<(), Stop> {
        self.constant(constant, 0)?;
        let mut lanes = std::mem::take(&mut self.registers);
        for lane in
            lanes.iter_mut().filter(|lane| !keeps_undef && lane.state.contains(State::UNDEF))
        {
            *lane = Lane::default();
        }
        let mut rest = &lanes[..];
        for piece in &self.layouts.of(constant.ty())?.pieces {
            let own = rest.split_off(..piece.lanes as usize).unwrap_or_default();
            let encoded = self.alu.to_bytes(piece, self.module.layout.big_endian, own);
            bytes[piece.offset as usize..][..encoded.len()].copy_from_slice(&encoded);
        }
        Ok(())
    }
}
