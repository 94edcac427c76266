//! Replacing types throughout a module or a function. Constants, casts, masks, attributes and the
//! names of intrinsics follow.

use std::sync::Arc;

use rustc_apfloat::ieee::{BFloat, Double, Half, Quad, Single, X87DoubleExtended};
use rustc_apfloat::{Float, FloatConvert};
use rustc_hash::FxHashMap;

use crate::{
    Attachment, Attr, AttrList, Body, CastOp, Constant, FloatKind, FunctionType, GlobalId,
    GlobalKind, Inst, InstId, Int, Intern, Module, Name, Op, StructType, Type, Value, VectorType,
    intrinsic, verify_globals,
};

#[derive(Clone)]
pub enum Retyping {
    Scalar {
        from: Type,
        to: Type,
    },
    /// Vectors of `from` lanes keep `to` of them, starting at `first`. One lane is a scalar.
    Lanes {
        from: u32,
        to: u32,
        first: u32,
    },
    /// Each number becomes a vector of them.
    Vectorize {
        lanes: u32,
    },
    StructName {
        from: Name,
        to: Name,
    },
}

impl Module {
    /// Gives `None` if no type changes. The result need not be valid.
    pub fn retype(&mut self, rule: &Retyping) -> Option<()> {
        let mut retyper = Retyper::new(rule, true);
        let (intrinsics, others): (Vec<_>, Vec<_>) =
            self.globals().iter().partition(|&&id| self[id].is_intrinsic());
        retyper.redeclare(self, &intrinsics)?;
        others.into_iter().for_each(|id| retyper.global(self, id));
        self.retain(|id, _| !retyper.callees.contains_key(&id));
        retyper.has_changed().then_some(())
    }

    /// Retypes one function that nothing calls, and declares anew what it calls. Gives `None`, and
    /// leaves the function as it was, if no type changes or the result would not be valid.
    pub fn retype_function(&mut self, id: GlobalId, rule: &Retyping) -> Option<()> {
        // Most releases have no atomic access of a vector, and a bundle's tag settles its types.
        let (body, vectorizes) = (self[id].body()?, matches!(rule, Retyping::Vectorize { .. }));
        let is_pinned = |inst: &Inst| {
            vectorizes && inst.access().is_some_and(|(_, access)| access.ordering.is_some())
                || inst.call().is_some_and(|call| !call.bundles.is_empty())
        };
        if body.insts().any(|inst| is_pinned(&body[inst])) {
            return None;
        }
        let (mut retyper, old, mut mentioned) =
            (Retyper::new(rule, false), self[id].clone(), Vec::new());
        old.visit_globals(&mut |other| mentioned.push(other));
        retyper.redeclare(self, &mentioned)?;
        retyper.global(self, id);
        mentioned.extend(retyper.callees.values().chain([&id]));
        if retyper.has_changed() && verify_globals(self, &mentioned).is_ok() {
            return Some(());
        }
        self[id] = old;
        None
    }
}

struct Retyper<'r> {
    rule: &'r Retyping,
    /// If not, other functions share the named structs, which must stay as they are.
    is_whole_module: bool,
    types: FxHashMap<Type, Type>,
    /// The declarations whose types change, each with the one that takes its place.
    callees: FxHashMap<GlobalId, GlobalId>,
}

impl<'r> Retyper<'r> {
    fn new(rule: &'r Retyping, is_whole_module: bool) -> Self {
        Retyper { rule, is_whole_module, types: Default::default(), callees: Default::default() }
    }

    fn has_changed(&self) -> bool {
        self.types.iter().any(|(old, new)| old != new)
    }

    fn ty(&mut self, ty: Type) -> Type {
        if let Some(&known) = self.types.get(&ty) {
            return known;
        }
        let new = match (ty, self.rule) {
            (_, &Retyping::Scalar { from, to }) if ty == from => to,
            (Type::Int(_) | Type::Float(_), &Retyping::Vectorize { lanes }) => {
                Type::vector(ty, lanes)
            }
            (Type::Vector(_), Retyping::Vectorize { .. }) => ty,
            (Type::Vector(vector), &Retyping::Lanes { from, to, .. }) if vector.lanes == from => {
                match to {
                    1 => vector.element,
                    lanes => Type::Vector(VectorType { lanes, ..*vector }.into()),
                }
            }
            (Type::Vector(vector), _) => ty.with_scalar(self.ty(vector.element)),
            (Type::Array(array), _) => Type::array(self.ty(array.element), array.len),
            (Type::Struct(record), rule) if record.name.is_none() || self.is_whole_module => {
                let name = match rule {
                    Retyping::StructName { from, to } if record.name.as_ref() == Some(from) => {
                        Some(to.clone())
                    }
                    _ => record.name.clone(),
                };
                let fields = record.fields.iter().map(|&field| self.ty(field)).collect();
                Type::Struct(StructType { name, fields, ..*record }.into())
            }
            (Type::Function(function), _) => Type::Function(self.function_type(function, &[])),
            _ => ty,
        };
        self.types.insert(ty, new);
        new
    }

    /// The parameters at the indices in `fixed` keep their types.
    fn function_type(
        &mut self,
        old: Intern<FunctionType>,
        fixed: &[usize],
    ) -> Intern<FunctionType> {
        let params = old
            .params
            .iter()
            .enumerate()
            .map(|(index, &ty)| if fixed.contains(&index) { ty } else { self.ty(ty) });
        FunctionType { params: params.collect(), result: self.ty(old.result), ..*old }.into()
    }

    fn constant(&mut self, old: &Constant) -> Constant {
        let ty = self.ty(old.ty());
        match (old, ty) {
            (Constant::Int(_) | Constant::Float(..), Type::Vector(_)) => {
                Constant::splat(ty, old.clone())
            }
            (Constant::Int(int) | Constant::Byte(int), Type::Int(width)) => {
                Constant::Int(resized(int, width))
            }
            (Constant::Byte(int), Type::Byte(width)) => Constant::Byte(resized(int, width)),
            (&Constant::Float(from, bits), Type::Float(to)) => {
                Constant::Float(to, converted(from, bits, to))
            }
            (Constant::Zero(_), _) => Constant::zero(ty),
            (Constant::Undef(_), _) => Constant::Undef(ty),
            (Constant::Poison(_), _) => Constant::Poison(ty),
            (Constant::Splat(_, lane), _) => Constant::splat(ty, self.constant(lane)),
            (Constant::Aggregate(was, members), _) => match self.kept_lanes(*was) {
                Some(lanes) if !ty.is_vector() => members[lanes.start].clone(),
                Some(lanes) => Constant::Aggregate(ty, members[lanes].into()),
                None => Constant::Aggregate(
                    ty,
                    members.iter().map(|member| self.constant(member)).collect(),
                ),
            },
            (Constant::Global(id, space), _) => {
                Constant::Global(*self.callees.get(id).unwrap_or(id), *space)
            }
            (Constant::Expr(expr), _) => {
                let mut expr = (**expr).clone();
                let mut operands = &mut expr.operands[..];
                if let Op::Gep { element, .. } = &mut expr.op {
                    (*element, operands) = (self.ty(*element), &mut operands[..1]);
                }
                operands.iter_mut().for_each(|operand| *operand = self.constant(operand));
                Constant::Expr(Arc::new(crate::ConstExpr { ty, ..expr }))
            }
            _ => old.clone(),
        }
    }

    fn kept_lanes(&self, ty: Type) -> Option<std::ops::Range<usize>> {
        let &Retyping::Lanes { from, to, first } = self.rule else { return None };
        (ty.as_vector()?.lanes == from).then_some(first as usize..(first + to) as usize)
    }

    fn attributes(&mut self, list: &mut AttrList, result: Type, params: &[Type]) {
        for (set, &ty) in list.sets_mut().skip(1).zip([&result].into_iter().chain(params)) {
            let retyped = set.iter().map(|attr| match attr {
                Attr::Typed(keyword, inner) => Attr::Typed(keyword.clone(), self.ty(*inner)),
                Attr::Range(low, high) => ty.scalar().int_width().map_or(attr.clone(), |width| {
                    Attr::Range(resized(low, width), resized(high, width))
                }),
                _ => attr.clone(),
            });
            let is_empty = |attr: &Attr| matches!(attr, Attr::Range(low, high) if low == high);
            *set = retyped.filter(|attr| attr.fits(ty) && !is_empty(attr)).collect();
        }
    }

    /// Declares a counterpart of each of these functions whose type changes.
    fn redeclare(&mut self, module: &mut Module, globals: &[GlobalId]) -> Option<()> {
        let mut counterparts = Vec::new();
        for &id in globals {
            let (name, Some(old)) = (module[id].name(), module[id].function()) else { continue };
            let ty = self.function_type(old.ty, &intrinsic::literal_arguments(name));
            if ty == old.ty {
                continue;
            }
            let is_known = module[id].is_intrinsic()
                || old.body.is_some()
                || old.attrs.function.has("allockind");
            let name = match intrinsic::mangled_name(name, &ty) {
                Some(mangled) => mangled,

                None if is_known => return None,
                None => format!("{name}.{}", Type::Function(ty))
                    .replace(|c: char| !c.is_alphanumeric() && c != '.', "")
                    .into(),
            };
            counterparts.push((id, name, ty, old.attrs.function.clone()));
        }
        for (id, name, ty, attrs) in counterparts {
            let new = module.declare(&name, ty);
            if !module[new].is_intrinsic() {
                module[new].function_mut()?.attrs.function = attrs;
            }
            self.callees.insert(id, new);
        }
        Some(())
    }

    fn global(&mut self, module: &mut Module, id: GlobalId) {
        match &mut module[id].kind {
            GlobalKind::Variable(variable) => {
                variable.ty = self.ty(variable.ty);
                variable.initializer =
                    variable.initializer.as_ref().map(|value| self.constant(value));
            }
            GlobalKind::Alias { ty, .. } | GlobalKind::IFunc { ty, .. } => *ty = self.ty(*ty),
            GlobalKind::Function(function) => {
                function.ty = self.function_type(function.ty, &[]);
                self.attributes(&mut function.attrs, function.ty.result, &function.ty.params);
            }
        }
        module.edit_body(id, |module, body| self.body(module, body));
    }

    fn body(&mut self, module: &Module, body: &mut Body) {
        let old = body.clone();
        body.args.iter_mut().for_each(|arg| arg.ty = self.ty(arg.ty));
        body.for_each_inst_mut(|_, inst| inst.ty = self.ty(inst.ty));
        for id in old.insts() {
            self.operands(module, body, id);
            self.operation(body, id, &old);
        }
        for id in old.insts() {
            let fits = |&value: &Value| value != id.into() && body.type_of(value) == body[id].ty;
            if let Some(value) = passed_on(body, &body[id]).filter(fits) {
                body.replace_uses(id.into(), value);
                body.remove(id);
            }
        }
    }

    fn operands(&mut self, module: &Module, body: &mut Body, id: InstId) {
        let callee = module.callee(body, &body[id]).filter(|callee| callee.is_intrinsic());
        let fixed =
            callee.map(|callee| intrinsic::literal_arguments(callee.name())).unwrap_or_default();
        let is_gep = matches!(body[id].op, Op::Gep { .. });
        for index in (0..body[id].operands.len()).filter(|index| !fixed.contains(index)) {
            let old = body
                .as_constant(body[id].operands[index])
                .filter(|old| !is_gep || old.as_int().is_none());
            if let Some(new) = old.map(|old| self.constant(old)) {
                body[id].operands[index] = body.constant(new);
            }
        }
        let types: Vec<_> = body[id].args().iter().map(|&arg| body.type_of(arg)).collect();
        if let Some(call) = body[id].call_mut() {
            call.ty = self.function_type(call.ty, &fixed);
            self.attributes(&mut call.attrs, call.ty.result, &types);
        }
    }

    fn operation(&mut self, body: &mut Body, id: InstId, old: &Body) {
        let source = old[id].operands.first().map_or(Type::Void, |&operand| old.type_of(operand));
        let (from, to) = (self.ty(source), body[id].ty);
        let lanes = self.kept_lanes(source);
        if let (Op::ExtractElement | Op::InsertElement, Some(lanes), Some(&index)) =
            (&old[id].op, &lanes, body[id].operands.last())
            && let Some(lane) = body.as_int(index).and_then(Int::to_u64)
        {
            let new = body.int(body.type_of(index), (lane as usize % lanes.len()) as i128);
            if let Some(index) = body[id].operands.last_mut() {
                *index = new;
            }
        }
        let inst = &mut body[id];
        match &mut inst.op {
            Op::Alloca { element, .. } | Op::Gep { element, .. } => *element = self.ty(*element),
            Op::Cast(cast) => *cast = recast(*cast, from.scalar(), to.scalar()),
            Op::Shuffle(mask) => {
                // An earlier edit of the same candidate may have made the source a scalar already.
                let [before, after] = [source, from].map(|ty| ty.member_count().max(1) as u32);
                let kept = self.kept_lanes(old[id].ty).unwrap_or(0..mask.len());
                *mask = mask[kept]
                    .iter()
                    .map(|lane| lane.map(|at| at / before * after + at % before % after))
                    .collect();
            }
            _ => {}
        }
        if inst.op.mnemonic() != old[id].op.mnemonic() {
            inst.flags = Default::default();
        }
        if to.is_vector() && !old[id].ty.is_vector() {
            // Older releases have no ranges of lanes.
            inst.attachments.clear();
        }
        for attachment in &mut inst.attachments {
            if let (Attachment::Range(ranges), Some(width)) = (attachment, to.scalar().int_width())
            {
                ranges.iter_mut().for_each(|range| {
                    *range = (resized(&range.0, width), resized(&range.1, width))
                });
            }
        }
    }
}

/// The operand that is the result, now that a cast is between equal types or a vector is a scalar.
fn passed_on(body: &Body, inst: &Inst) -> Option<Value> {
    let first = body.type_of(*inst.operands.first()?);
    match &inst.op {
        Op::Cast(cast) if first == inst.ty && (*cast != CastOp::BitCast || !first.is_ptr()) => {
            Some(inst.operands[0])
        }
        _ if first.is_vector() => None,
        Op::ExtractElement => Some(inst.operands[0]),
        Op::InsertElement => Some(inst.operands[1]),
        Op::Shuffle(mask) => Some(inst.operands[usize::from(mask[0] == Some(1))]),
        _ => None,
    }
}

fn recast(cast: CastOp, from: Type, to: Type) -> CastOp {
    use CastOp::*;
    match (cast, from, to) {
        (Trunc, Type::Int(from), Type::Int(to)) if from < to => ZExt,
        (ZExt | SExt, Type::Int(from), Type::Int(to)) if from > to => Trunc,
        (FpTrunc, Type::Float(from), Type::Float(to)) if from.bits() < to.bits() => FpExt,
        (FpExt, Type::Float(from), Type::Float(to)) if from.bits() > to.bits() => FpTrunc,
        _ => cast,
    }
}

/// A number near the signed extremes or near the width stays so. Any other is truncated.
fn resized(int: &Int, width: u32) -> Int {
    let Some(value) =
        int.to_i128().filter(|_| int.width() <= 128 && width <= 128 && width != int.width())
    else {
        return Int::from_big(width, &int.to_signed_big());
    };
    let least = |width: u32| -1i128 << (width - 1);
    let landmarks = [
        (least(int.width()), least(width)),
        (!least(int.width()), !least(width)),
        (int.width().into(), width.into()),
    ];
    let is_near = |&(old, _): &(i128, i128)| int.width() >= 8 && value.abs_diff(old) <= 1;
    Int::signed(
        width,
        landmarks
            .into_iter()
            .find(is_near)
            .map_or(value, |(old, new)| new.wrapping_add(value - old)),
    )
}

/// The nearest number in another format. A double-double counts as its larger part.
fn converted(from: FloatKind, bits: u128, to: FloatKind) -> u128 {
    fn convert<From: FloatConvert<To>, To: Float>(bits: u128) -> u128 {
        From::from_bits(bits).convert(&mut false).value.to_bits()
    }
    let quad = match from {
        _ if from == to => return bits,
        FloatKind::Half => convert::<Half, Quad>(bits),
        FloatKind::BFloat => convert::<BFloat, Quad>(bits),
        FloatKind::Float => convert::<Single, Quad>(bits),
        FloatKind::Double | FloatKind::PpcFp128 => convert::<Double, Quad>((bits as u64).into()),
        FloatKind::X86Fp80 => convert::<X87DoubleExtended, Quad>(bits),
        FloatKind::Fp128 => bits,
    };
    match to {
        FloatKind::Half => convert::<Quad, Half>(quad),
        FloatKind::BFloat => convert::<Quad, BFloat>(quad),
        FloatKind::Float => convert::<Quad, Single>(quad),
        FloatKind::Double | FloatKind::PpcFp128 => convert::<Quad, Double>(quad),
        FloatKind::X86Fp80 => convert::<Quad, X87DoubleExtended>(quad),
        FloatKind::Fp128 => quad,
    }
}
