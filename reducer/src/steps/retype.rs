//! Replacing a type throughout a module: narrower integers, shorter vectors, plainer floats.

use std::sync::Arc;

use misfold_ir::{
    Attachment, Attr, AttrList, Body, CastOp, Constant, FloatKind, FunctionType, GlobalId,
    GlobalKind, Inst, InstId, Int, Intern, Module, Name, Op, StructType, Type, Value, VectorType,
    intrinsic,
};
use rustc_hash::{FxHashMap, FxHashSet};

use super::constants::float_one;
use super::instructions;
use super::memory::{alignments, set_alignment};
use crate::draft::{At, Draft, Edit, edit};
use crate::weight::type_rank;

#[derive(Clone)]
enum Rule {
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
    StructName {
        from: Name,
        to: Name,
    },
}

/// Every type that the module mentions, and those inside them, in the order met.
fn types_in(module: &Module) -> Vec<Type> {
    let mut types = Vec::new();
    for global in module.globals().iter().map(|&id| &module[id]) {
        types.extend(global.variable().map(|variable| variable.ty));
        types.extend(
            global.function().into_iter().flat_map(|it| it.ty.params.iter().chain([&it.ty.result])),
        );
    }
    for (_, body, inst) in instructions(module) {
        types.extend(
            inst.operands
                .iter()
                .filter(|_| !matches!(inst.op, Op::Gep { .. }))
                .map(|&it| body.type_of(it)),
        );
        types.push(inst.ty);
        if let Op::Alloca { element, .. } | Op::Gep { element, .. } = inst.op {
            types.push(element);
        }
    }
    let mut seen = FxHashSet::default();
    types.retain(|&ty| seen.insert(ty));
    let mut next = 0;
    while let Some(&ty) = types.get(next) {
        let count = if let Type::Struct(_) = ty { ty.member_count() } else { 1 };
        types.extend(
            (0..count).filter_map(|index| ty.member(index)).filter(|&member| seen.insert(member)),
        );
        next += 1;
    }
    types
}

fn retyping(rule: Rule) -> Edit {
    edit(move |draft| {
        Retyper { rule: &rule, types: Default::default(), callees: Default::default() }
            .module(draft)
    })
}

pub(super) fn narrow(module: &Module) -> Vec<Edit> {
    let mut types = types_in(module);
    types.sort_by_key(|&ty| std::cmp::Reverse(type_rank(ty)));
    let (mut rules, mut lengths) = (Vec::new(), FxHashSet::default());
    for &from in &types {
        let plainer = match from {
            Type::Int(_) => vec![Type::I1, Type::I8, Type::I16, Type::I32, Type::I64],
            Type::Float(_) => vec![Type::Float(FloatKind::Float), Type::Float(FloatKind::Double)],
            Type::Vector(vector) if lengths.insert(vector.lanes) => {
                let from = vector.lanes;
                rules.extend((0..from.min(4)).map(|first| Rule::Lanes { from, to: 1, first }));
                for to in [2, from / 2].into_iter().filter(|to| (2..from).contains(to)) {
                    rules.extend([0, from - to].map(|first| Rule::Lanes { from, to, first }));
                }
                continue;
            }
            _ => continue,
        };
        // A test that can be in bytes reads better than one in bits, unless that saves a cast.
        let is_wanted = |&to: &Type| {
            type_rank(to) < type_rank(from) && (to != Type::I1 || has_cast(module, from, to))
        };
        rules.extend(plainer.into_iter().filter(is_wanted).map(|to| Rule::Scalar { from, to }));
    }
    rules.into_iter().map(retyping).collect()
}

fn has_cast(module: &Module, one: Type, other: Type) -> bool {
    instructions(module).filter(|(_, _, inst)| matches!(inst.op, Op::Cast(_))).any(
        |(_, body, inst)| {
            let ends = [body.type_of(inst.operands[0]).scalar(), inst.ty.scalar()];
            ends == [one, other] || ends == [other, one]
        },
    )
}

/// Structs are `%T`, `%T1`, ….
pub(super) fn name_structs(module: &Module) -> Vec<Edit> {
    let name = |ty| if let Type::Struct(record) = ty { record.name.clone() } else { None };
    let names: Vec<_> = types_in(module).into_iter().filter_map(name).collect();
    let mut free =
        (0..).map(|number| super::cosmetic::numbered("T", number)).filter(|it| !names.contains(it));
    let is_regular = |name: &Name| {
        name.strip_prefix('T').is_some_and(|rest| rest.bytes().all(|it| it.is_ascii_digit()))
    };
    let irregular = names.iter().filter(|name| !is_regular(name) && module.kept_types.is_empty());
    irregular
        .filter_map(|from| {
            Some(retyping(Rule::StructName { from: from.clone(), to: free.next()? }))
        })
        .collect()
}

struct Retyper<'r> {
    rule: &'r Rule,
    types: FxHashMap<Type, Type>,
    /// The intrinsics whose types change, each with the one that takes its place.
    callees: FxHashMap<GlobalId, (GlobalId, Intern<FunctionType>)>,
}

impl Retyper<'_> {
    fn ty(&mut self, ty: Type) -> Type {
        if let Some(&known) = self.types.get(&ty) {
            return known;
        }
        let new = match (ty, self.rule) {
            (_, &Rule::Scalar { from, to }) if ty == from => to,
            (Type::Vector(vector), &Rule::Lanes { from, to, .. }) if vector.lanes == from => {
                match to {
                    1 => vector.element,
                    lanes => Type::Vector(VectorType { lanes, ..*vector }.into()),
                }
            }
            (Type::Vector(vector), _) => ty.with_scalar(self.ty(vector.element)),
            (Type::Array(array), _) => Type::array(self.ty(array.element), array.len),
            (Type::Struct(record), rule) => {
                let name = match rule {
                    Rule::StructName { from, to } if record.name.as_ref() == Some(from) => {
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
            (Constant::Int(int), Type::Int(width)) => Constant::Int(resized(int, width)),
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
                Constant::Global(self.callees.get(id).map_or(*id, |new| new.0), *space)
            }
            (Constant::Expr(expr), _) => {
                let mut expr = (**expr).clone();
                let count = if let Op::Gep { element, .. } = &mut expr.op {
                    (*element = self.ty(*element), 1).1
                } else {
                    usize::MAX
                };
                expr.operands
                    .iter_mut()
                    .take(count)
                    .for_each(|operand| *operand = self.constant(operand));
                Constant::Expr(Arc::new(misfold_ir::ConstExpr { ty, ..expr }))
            }
            _ => old.clone(),
        }
    }

    fn kept_lanes(&self, ty: Type) -> Option<std::ops::Range<usize>> {
        let &Rule::Lanes { from, to, first } = self.rule else { return None };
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
            *set = retyped.filter(|attr| attr.fits(ty)).collect();
        }
    }

    fn module(&mut self, draft: &mut Draft) -> Option<()> {
        let ids = draft.module.globals().to_vec();
        let mut renamed = Vec::new();
        for &id in ids.iter().filter(|&&id| draft.module[id].name().starts_with("llvm.")) {
            let (name, Some(function)) = (draft.module[id].name(), draft.module[id].function())
            else {
                continue;
            };
            let ty = self.function_type(function.ty, &intrinsic::literal_arguments(name));
            if ty != function.ty {
                renamed.push((id, intrinsic::mangled_name(name, &ty)?, ty));
            }
        }
        for (id, name, ty) in renamed {
            self.callees.insert(id, (draft.module.declare(&name, ty), ty));
        }
        for id in ids.into_iter() {
            self.global(draft, id);
        }
        draft.module.retain(|id, _| !self.callees.contains_key(&id));
        self.types.iter().any(|(old, new)| old != new).then_some(())
    }

    fn global(&mut self, draft: &mut Draft, id: GlobalId) {
        if draft.module[id].name().starts_with("llvm.") {
            return;
        }
        match &mut draft.module[id].kind {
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
        let skipped = draft.module.edit_body(id, |module, body| self.body(module, body));
        for (inst, value) in skipped.unwrap_or_default() {
            draft.replace(At { function: id, inst }, value);
        }
        draft.settle(id);
    }

    /// Gives the instructions that now only pass a value on.
    fn body(&mut self, module: &Module, body: &mut Body) -> Vec<(InstId, Value)> {
        let old = body.clone();
        body.args.iter_mut().for_each(|arg| arg.ty = self.ty(arg.ty));
        body.for_each_inst_mut(|_, inst| inst.ty = self.ty(inst.ty));
        let mut skipped = Vec::new();
        for id in old.insts() {
            self.operands(module, body, id);
            self.operation(body, id, &old);
            skipped.extend(passed_on(body, &body[id]).map(|value| (id, value)));
            if let Some((before, natural)) = alignments(&module.layout, &old, &old[id])
                && let Some((_, new)) =
                    alignments(&module.layout, body, &body[id]).filter(|it| it.1 != natural)
            {
                set_alignment(&mut body[id], if before == natural { new } else { new.min(before) });
            }
        }
        skipped
    }

    fn operands(&mut self, module: &Module, body: &mut Body, id: InstId) {
        let callee =
            module.callee(body, &body[id]).filter(|callee| callee.name().starts_with("llvm."));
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
            body[id].operands.last_mut().into_iter().for_each(|index| *index = new);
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

/// The same number, as nearly as is easy, and otherwise one.
fn converted(from: FloatKind, bits: u128, to: FloatKind) -> u128 {
    let sign = 1 << (from.bits() - 1);
    let magnitude = match (from, bits & !sign) {
        _ if from == to => return bits,
        (_, 0) => 0.0,
        (FloatKind::Double, magnitude) => f64::from_bits(magnitude as u64),
        (FloatKind::BFloat, magnitude) => f32::from_bits((magnitude as u32) << 16).into(),
        (FloatKind::Half, 0x7c00) => f64::INFINITY,
        (FloatKind::Half, 0x7c01..) => f64::NAN,
        (FloatKind::Half, magnitude) => {
            f64::from(f32::from_bits((magnitude as u32) << 13)) * 2f64.powi(112)
        }
        _ => return float_one(to),
    };
    let value = if bits & sign == 0 { magnitude } else { -magnitude };
    if to == FloatKind::Float { (value as f32).to_bits().into() } else { value.to_bits().into() }
}
