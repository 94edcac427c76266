//! The type rules of the operations that instructions and constant expressions share.

use crate::{CastOp, Constant, Op, Type};

/// The type that `op` gives for operands of these types, or `None` if it cannot take them.
/// `constant` gives an operand that is one. Casts, shuffles and operations that are never constant
/// expressions state their own result, and give `None`.
pub fn result_type<'c>(
    op: &Op,
    operands: &[Type],
    constant: impl Fn(usize) -> Option<&'c Constant>,
) -> Option<Type> {
    let (is_valid, result) = match (op, operands) {
        (Op::Binary(op), &[left, right]) => {
            let fits = if op.is_float() { Type::is_float } else { Type::is_int };
            (left == right && fits(left.scalar()), left)
        }
        (Op::FNeg, &[value]) => (value.scalar().is_float(), value),
        (Op::Freeze, &[value]) => (is_first_class(value) && value != Type::Token, value),
        (Op::ICmp(_), &[left, right]) => {
            let is_ordered = left.scalar().is_int() || left.scalar().is_ptr();
            (left == right && is_ordered, left.with_scalar(Type::I1))
        }
        (Op::FCmp(_), &[left, right]) => {
            (left == right && left.scalar().is_float(), left.with_scalar(Type::I1))
        }
        (Op::Select, &[condition, left, right]) => {
            let chooses = condition == Type::I1 || condition == left.with_scalar(Type::I1);
            (chooses && left == right && is_first_class(left) && left != Type::Token, left)
        }
        (Op::ExtractElement, &[vector, index]) => {
            (vector.is_vector() && index.is_int(), vector.scalar())
        }
        (Op::InsertElement, &[vector, lane, index]) => {
            (vector.is_vector() && vector.scalar() == lane && index.is_int(), vector)
        }
        (Op::ExtractValue(path), &[aggregate]) => (true, member_at(aggregate, path)?),
        (Op::InsertValue(path), &[aggregate, member]) => {
            (member_at(aggregate, path)? == member, aggregate)
        }
        (Op::Gep { element, .. }, _) => return gep_type(*element, operands, constant),
        _ => return None,
    };
    is_valid.then_some(result)
}

/// Whether an instruction can give a value of this type.
pub(crate) fn is_first_class(ty: Type) -> bool {
    !matches!(ty, Type::Void | Type::Function(_) | Type::Label | Type::Metadata)
}

fn member_at(aggregate: Type, path: &[u32]) -> Option<Type> {
    path.first()?;
    path.iter().try_fold(aggregate, |ty, &index| {
        ty.member(index.into())
            .filter(|_| ty.is_aggregate() && u64::from(index) < ty.member_count())
    })
}

fn shape(ty: Type) -> Option<(u32, bool)> {
    ty.as_vector().map(|vector| (vector.lanes, vector.scalable))
}

fn gep_type<'c>(
    mut element: Type,
    operands: &[Type],
    constant: impl Fn(usize) -> Option<&'c Constant>,
) -> Option<Type> {
    let mut result = *operands.first().filter(|base| base.scalar().is_ptr())?;
    for (position, &index) in operands.iter().enumerate().skip(1) {
        if !index.scalar().is_int() {
            return None;
        } else if index.is_vector() {
            let widened = index.with_scalar(result.scalar());
            result = (!result.is_vector() || result == widened).then_some(widened)?;
        }
        element = match element {
            _ if position == 1 => element,
            Type::Struct(_) => element.member(field_index(constant(position)?)?)?,
            _ => element.member(0)?,
        };
    }
    Some(result)
}

fn field_index(index: &Constant) -> Option<u64> {
    match index {
        Constant::Int(int) if int.width() == 32 => int.to_u64(),
        Constant::Aggregate(_, lanes) if lanes.iter().all(|lane| *lane == lanes[0]) => {
            field_index(lanes.first()?)
        }
        _ => None,
    }
}

pub(crate) fn is_valid_shuffle(mask: &[Option<u32>], operands: &[Type], result: Type) -> bool {
    let (&[Type::Vector(left), right], Type::Vector(result)) = (operands, result) else {
        return false;
    };
    let lanes_fit = match left.scalable {
        true => mask.iter().all(|&lane| lane == mask[0] && lane.unwrap_or(0) == 0),
        false => mask.iter().flatten().all(|&lane| lane / 2 < left.lanes),
    };
    lanes_fit
        && Type::Vector(left) == right
        && (result.element, result.scalable) == (left.element, left.scalable)
        && result.lanes as usize == mask.len()
}

pub fn is_valid_cast(op: CastOp, from: Type, to: Type) -> bool {
    use {CastOp::*, Type::*};
    let lanes_fit = match (op, from.scalar(), to.scalar()) {
        (BitCast, Ptr(left), Ptr(right)) => {
            let lanes = |ty| shape(ty).unwrap_or((1, false));
            return left == right && lanes(from) == lanes(to);
        }
        (BitCast, Byte(_), Ptr(_)) | (BitCast, Ptr(_), Byte(_)) => return true,
        (BitCast, Other(_), _) | (BitCast, _, Other(_)) => {
            return !from.is_aggregate() && !to.is_aggregate();
        }
        (BitCast, ..) => return plain_bits(from).is_some() && plain_bits(from) == plain_bits(to),
        (Trunc, Int(from), Int(to)) => from > to,
        (ZExt | SExt, Int(from), Int(to)) => from < to,
        (FpTrunc, Float(from), Float(to)) => from.bits() > to.bits(),
        (FpExt, Float(from), Float(to)) => from.bits() < to.bits(),
        (AddrSpaceCast, Ptr(from), Ptr(to)) => from != to,
        (FpToUi | FpToSi, Float(_), Int(_))
        | (UiToFp | SiToFp, Int(_), Float(_))
        | (PtrToInt | PtrToAddr, Ptr(_), Int(_))
        | (IntToPtr, Int(_), Ptr(_)) => true,
        _ => false,
    };
    lanes_fit && shape(from) == shape(to)
}

/// The size of a number or a vector of numbers, and whether `vscale` multiplies it.
fn plain_bits(ty: Type) -> Option<(u64, bool)> {
    let (lanes, scalable) = shape(ty).unwrap_or((1, false));
    let bits = match ty.scalar() {
        Type::Int(width) | Type::Byte(width) => width,
        Type::Float(kind) => kind.bits(),
        _ => return None,
    };
    Some((u64::from(bits) * u64::from(lanes), scalable))
}
