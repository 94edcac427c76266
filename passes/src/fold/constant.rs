//! Constant folding: which operations fold, and how they spread over vectors and poison.

use misfold_ir::{BinaryOp, CastOp, Constant, Inst, Op, Type};
use smallvec::SmallVec;

use super::{float, int};
use crate::unit::Unit;

/// The result of `inst`, if its operands are constants that settle it.
pub fn fold(unit: &Unit, inst: &Inst) -> Option<Constant> {
    let operands: SmallVec<[&Constant; 3]> =
        inst.operands.iter().map(|&operand| unit.as_constant(operand)).collect::<Option<_>>()?;
    match (&inst.op, &operands[..]) {
        (Op::Cast(CastOp::BitCast), &[value]) => reinterpret(value, inst.ty),
        (Op::Binary(_) | Op::FNeg | Op::Cast(_) | Op::ICmp(_) | Op::FCmp(_), _) => {
            lanewise(&inst.op, inst.ty, &operands)
        }
        (Op::Freeze, &[value]) => is_well_defined(value).then(|| value.clone()),
        (Op::ExtractElement, &[vector, index]) => member(vector, index.as_int()?.to_u64()?),
        (Op::ExtractValue(path), &[aggregate]) => {
            path.iter().try_fold(aggregate.clone(), |outer, &index| member(&outer, index.into()))
        }
        _ => None,
    }
}

fn lanewise(op: &Op, ty: Type, operands: &[&Constant]) -> Option<Constant> {
    let Some(vector) = ty.as_vector() else { return scalar(op, ty, operands) };
    let lane = |index| {
        let lanes =
            operands.iter().map(|operand| member(operand, index)).collect::<Option<Vec<_>>>()?;
        scalar(op, vector.element, &lanes.iter().collect::<Vec<_>>())
    };
    let lanes = (!vector.scalable).then_some(0..vector.lanes.into())?;
    Some(Constant::Aggregate(ty, lanes.map(lane).collect::<Option<_>>()?))
}

fn scalar(op: &Op, ty: Type, operands: &[&Constant]) -> Option<Constant> {
    use Constant::{Float, Int, Null, Poison};
    match (op, operands) {
        // A division by poison is undefined behaviour, which is left for all to see.
        (Op::Binary(op), [_, Poison(_)]) if BinaryOp::is_division(*op) => None,
        (_, [Poison(_), ..] | [_, Poison(_)]) => Some(Poison(ty)),
        (Op::Binary(op), [Int(left), Int(right)]) => int::binary(*op, left, right),
        (Op::ICmp(predicate), [Int(left), Int(right)]) => {
            Some(Constant::bool(int::compare(*predicate, left, right)))
        }
        (Op::Cast(op), [Int(value)]) => match ty {
            Type::Int(width) => Some(Int(int::resize(value, width, *op == CastOp::SExt))),
            Type::Float(kind) => float::from_int(value, *op == CastOp::SiToFp, kind),
            _ => None,
        },
        (Op::Cast(CastOp::PtrToInt), [Null(0)]) => Some(Constant::zero(ty)),
        (Op::FNeg, [Float(kind, bits)]) => float::negate(*kind, *bits),
        (_, [Float(..), ..]) => float::fold(op, ty, operands),
        _ => None,
    }
}

/// A scalar with the same bits.
fn reinterpret(value: &Constant, ty: Type) -> Option<Constant> {
    match (value, ty) {
        (Constant::Int(int), Type::Float(kind)) if kind.bits() <= 64 => {
            Some(Constant::Float(kind, int.to_u128()?))
        }
        (&Constant::Float(_, bits), Type::Int(width @ ..=64)) => {
            Some(Constant::Int(misfold_ir::Int::new(width, bits)))
        }
        _ => None,
    }
}

/// A lane, an element or a field.
fn member(whole: &Constant, index: u64) -> Option<Constant> {
    let ty = whole.ty().member(index).filter(|_| index < whole.ty().member_count())?;
    match whole {
        Constant::Aggregate(_, parts) => Some(parts[index as usize].clone()),
        Constant::Bytes(bytes) => Some(Constant::int(ty, bytes[index as usize].into())),
        Constant::Zero(_) => Some(Constant::zero(ty)),
        Constant::Poison(_) => Some(Constant::Poison(ty)),
        _ => None,
    }
}

fn is_well_defined(constant: &Constant) -> bool {
    match constant {
        Constant::Int(_) | Constant::Float(..) | Constant::Null(_) | Constant::Global(..) => true,
        Constant::Aggregate(_, parts) => parts.iter().all(is_well_defined),
        _ => false,
    }
}

/// The part of type `ty` that starts `offset` bytes into a constant.
pub fn part_at(unit: &Unit, whole: &Constant, offset: u64, ty: Type) -> Option<Constant> {
    let layout = unit.layout();
    let (index, start) = match whole.ty() {
        outer if outer == ty => return (offset == 0).then(|| whole.clone()),
        Type::Array(array) => {
            let stride = layout.alloc_size(array.element);
            (offset.checked_div(stride)?, offset - offset % stride)
        }
        Type::Struct(record) => {
            let starts = (0..).zip(layout.field_offsets(&record));
            starts.take_while(|&(_, start)| start <= offset).last()?
        }
        _ => return None,
    };
    part_at(unit, &member(whole, index)?, offset - start, ty)
}
