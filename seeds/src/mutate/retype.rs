//! Mutations of types, throughout a function: another width or format, or vectors for scalars.
//!
//! Each instruction is converted on its own. If one cannot be, the function stays as it was.

use misfold_ir::{Attrs, CastOp, Constant, FloatKind, FunctionType, Inst, Int, Op, Type, Value};

use crate::builder::{Builder, is_numeric, suffix, width_of};
use crate::constants::{Real, signed_min};
use crate::operation::{Form, Operation};
use crate::weights::{FLOAT_KINDS, LANE_COUNTS, PEEPHOLE_WIDTHS};

#[derive(Clone, Copy)]
enum Change {
    Scalar { from: Type, to: Type },
    Vectorize { lanes: u32 },
}

impl Change {
    fn apply(self, ty: Type) -> Type {
        match (self, ty) {
            (_, Type::Struct(record)) if record.name.is_none() && !record.packed => Type::tuple(
                record.fields.iter().map(|&field| self.apply(field)).collect::<Vec<_>>(),
            ),
            (Change::Scalar { from, to }, _) if ty.scalar() == from => ty.with_scalar(to),
            (Change::Vectorize { lanes }, Type::Int(_) | Type::Float(_)) => Type::vector(ty, lanes),
            _ => ty,
        }
    }

    fn touches(self, ty: Type) -> bool {
        self.apply(ty) != ty
    }

    /// The attributes of a value of `ty` that still apply once it has changed.
    fn attrs(self, attrs: &mut Attrs, ty: Type) {
        let is_lanewise = matches!(self, Change::Vectorize { .. });
        attrs.retain(|attr| match attr.key() {
            "range" | "nofpclass" if is_lanewise => true,
            key => key == "noundef" || !self.touches(ty) && key != "returned",
        });
    }
}

impl Builder<'_, '_> {
    fn types(&self) -> Vec<Type> {
        let insts = self.body.insts().map(|id| &self.body[id]);
        let values =
            insts.flat_map(|inst| inst.operands.iter().map(|&it| self.ty(it)).chain([inst.ty]));
        values.chain(self.body.args.iter().map(|arg| arg.ty)).collect()
    }

    pub(super) fn retype(&mut self) -> Option<()> {
        let scalars: Vec<_> = self.types().into_iter().map(Type::scalar).collect();
        let from = *self
            .choices
            .pick_any(scalars.iter().filter(|&&it| is_numeric(it) && it != Type::I1))?;
        let to = match from {
            Type::Int(_) => Type::Int(self.choices.weighted(PEEPHOLE_WIDTHS)),
            _ => Type::Float(self.choices.weighted(FLOAT_KINDS)),
        };
        if to == Type::I1 || scalars.contains(&to) {
            return None;
        }
        self.change_types(Change::Scalar { from, to })
    }

    pub(super) fn vectorize(&mut self) -> Option<()> {
        let types = self.types();
        if types.iter().any(|ty| ty.is_vector()) || !types.into_iter().any(is_numeric) {
            return None;
        }
        let lanes = self.choices.weighted(LANE_COUNTS);
        self.change_types(Change::Vectorize { lanes })
    }

    fn change_types(&mut self, change: Change) -> Option<()> {
        let ids: Vec<_> = self.body.insts().collect();
        let converted = ids.iter().map(|&id| self.converted(self.body[id].clone(), change));
        let converted: Vec<_> = converted.collect::<Option<_>>()?;
        ids.into_iter().zip(converted).for_each(|(id, inst)| self.body[id] = inst);
        for (index, arg) in self.body.args.iter_mut().enumerate() {
            change.attrs(self.attrs.param_mut(index), arg.ty);
            arg.ty = change.apply(arg.ty);
        }
        change.attrs(&mut self.attrs.result, self.result?);
        self.result = self.result.map(|ty| change.apply(ty));
        self.spans.clear();
        Some(())
    }

    fn converted(&mut self, old: Inst, change: Change) -> Option<Inst> {
        let types: Vec<_> = old.operands.iter().map(|&operand| self.ty(operand)).collect();
        if !change.touches(old.ty) && !types.iter().any(|&ty| change.touches(ty)) {
            return Some(old);
        }
        let is_scalar = matches!(change, Change::Scalar { .. });
        let mut inst = Inst { ty: change.apply(old.ty), attachments: Vec::new(), ..old.clone() };
        let changing = match &old.op {
            // A vector of conditions cannot choose between structs.
            Op::Select if old.ty.is_aggregate() && !is_scalar => return None,
            Op::Binary(_) | Op::FNeg | Op::ICmp(_) | Op::FCmp(_) | Op::Select => 0..types.len(),
            Op::Phi | Op::Freeze | Op::Ret => 0..types.len(),
            Op::ExtractValue(_) | Op::InsertValue(_) if change.touches(types[0]) => 0..types.len(),
            Op::ExtractElement | Op::InsertElement | Op::Shuffle(_) | Op::Switch if is_scalar => {
                0..types.len()
            }
            Op::Load(access) | Op::Store(access) if access.is_plain() => 0..types.len(),
            Op::Gep { .. } if is_scalar => 0..0,
            Op::Cast(cast) => {
                inst.op = Op::Cast(self.converted_cast(*cast, change.apply(types[0]), inst.ty)?);
                inst.flags &= inst.op.allowed_flags(inst.ty, self.module.dialect);
                0..1
            }
            Op::Call(_) => 0..self.convert_call(&old, &mut inst, change)?,
            _ => return None,
        };
        // Lanes need a condition each, and pointers stay scalar.
        if !is_scalar
            && types[changing.clone()].iter().any(|ty| ty.is_ptr())
            && old.access().is_none()
        {
            return None;
        }
        for index in changing {
            let earlier = old.operands[..index].iter().position(|&it| it == old.operands[index]);
            inst.operands[index] = match earlier {
                Some(earlier) => inst.operands[earlier],
                None => self.converted_value(old.operands[index], change)?,
            };
        }
        let repeats = |index| inst.operands[1..index].contains(&inst.operands[index]);
        (inst.op != Op::Switch || !(1..inst.operands.len()).any(repeats)).then_some(inst)
    }

    fn converted_cast(&self, cast: CastOp, from: Type, to: Type) -> Option<CastOp> {
        use std::cmp::Ordering::*;
        let bits = |ty: Type| self.module.layout.bit_size(ty.scalar());
        let size = |ty: Type| self.module.layout.bit_size(ty);
        match (cast, bits(from).cmp(&bits(to))) {
            (CastOp::BitCast, _) => (size(from) == size(to)).then_some(cast),
            (
                CastOp::Trunc | CastOp::ZExt | CastOp::SExt | CastOp::FpTrunc | CastOp::FpExt,
                Equal,
            ) => None,
            (CastOp::Trunc, Less) => Some(CastOp::ZExt),
            (CastOp::ZExt | CastOp::SExt, Greater) => Some(CastOp::Trunc),
            (CastOp::FpTrunc, Less) => Some(CastOp::FpExt),
            (CastOp::FpExt, Greater) => Some(CastOp::FpTrunc),
            _ => Some(cast),
        }
    }

    /// Points `inst` at a declaration of its new type. Gives how many arguments change with it.
    fn convert_call(&mut self, old: &Inst, inst: &mut Inst, change: Change) -> Option<usize> {
        let (callee, call) = (self.module.callee(&self.body, old)?.clone(), old.call()?);
        let attrs = &callee.function()?.attrs.function;
        let is_allocator = attrs.has("allocsize") || attrs.has("allockind");
        let mut params: Vec<_> = call.ty.params.iter().map(|&ty| change.apply(ty)).collect();
        let (name, changing) = match Operation::of(self.module, &self.body, old) {
            Some(operation @ Operation::Intrinsic(it))
                if it.form != Form::Scale && it.accepts(params[0]) =>
            {
                let arity = operation.arity();
                params[arity..].copy_from_slice(&call.ty.params[arity..]);
                (it.name.to_owned(), arity)
            }
            _ if callee.name().starts_with("llvm.") || callee.body().is_some() => return None,
            _ if is_allocator => return None,
            _ if call.ty.variadic || !call.bundles.is_empty() => return None,
            _ => {
                let numeric = params.iter().chain([&inst.ty]).filter(|&&ty| is_numeric(ty));
                (
                    numeric.fold(callee.name().to_string(), |name, &ty| name + "." + &suffix(ty)),
                    params.len(),
                )
            }
        };
        let ty = FunctionType::new(inst.ty, params);
        let id = self.declare(&name, ty);
        self.module[id].function_mut()?.attrs.function = attrs.clone();
        *inst.operands.last_mut()? = self.address_of(id);
        let new = inst.call_mut()?;
        new.ty = ty;
        change.attrs(&mut new.attrs.result, old.ty);
        new.attrs
            .params
            .iter_mut()
            .zip(&call.ty.params)
            .for_each(|(attrs, &ty)| change.attrs(attrs, ty));
        Some(changing)
    }

    fn converted_value(&mut self, value: Value, change: Change) -> Option<Value> {
        let Some(constant) = self.body.as_constant(value).cloned() else { return Some(value) };
        let constant = self.converted_constant(&constant, change)?;
        Some(self.body.constant(constant))
    }

    fn converted_constant(&mut self, constant: &Constant, change: Change) -> Option<Constant> {
        let ty = change.apply(constant.ty());
        Some(match (constant, ty.scalar()) {
            _ if ty == constant.ty() => constant.clone(),
            (Constant::Int(_) | Constant::Float(..), _) if ty.is_vector() => {
                self.lanes_of(ty, true, |_| constant.clone())
            }
            (Constant::Int(int), _) => Constant::Int(resized(int, width_of(ty))?),
            (&Constant::Float(from, _), Type::Float(to)) => {
                reformatted(constant, from, to).unwrap_or_else(|| self.scalar_constant(ty))
            }
            (Constant::Poison(_), _) => Constant::Poison(ty),
            (Constant::Undef(_), _) => Constant::Undef(ty),
            (Constant::Zero(_), _) => Constant::zero(ty),
            (Constant::Splat(_, lane), _) => {
                Constant::splat(ty, self.converted_constant(lane, change)?)
            }
            (Constant::Aggregate(_, parts), _) => {
                let parts = parts.iter().map(|part| self.converted_constant(part, change));
                Constant::Aggregate(ty, parts.collect::<Option<_>>()?)
            }
            _ => return None,
        })
    }
}

/// `int` at another width, where a limit or a bit count is that of the new width.
fn resized(int: &Int, width: u32) -> Option<Int> {
    let landmarks =
        |width| [signed_min(width), !signed_min(width), width.into(), i128::from(width) - 1];
    let value = int.to_i128()?;
    let landmark = landmarks(int.width()).iter().position(|&it| it == value && value != 1);
    Some(Int::signed(width, landmark.map_or(value, |index| landmarks(width)[index])))
}

/// The same well-known float in another format.
fn reformatted(constant: &Constant, from: FloatKind, to: FloatKind) -> Option<Constant> {
    let near = [0.0, 1.0, 2.0, 0.5, f64::INFINITY, f64::NAN].map(Real::Near);
    let reals = near.into_iter().chain([Real::Largest, Real::SmallestNormal, Real::Smallest]);
    let mut signed = reals.flat_map(|real| [(real, false), (real, true)]);
    let (real, negated) =
        signed.find(|&(real, negated)| real.constant(from, negated) == *constant)?;
    Some(real.constant(to, negated))
}
