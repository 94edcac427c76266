//! Intrinsics as older releases had them, brought to the newest names and signatures.

use super::Parser;
use crate::intrinsic::{self, Intrinsic, RetiredOperand, SIZED};
use crate::{Attr, AttrList, Body, Call, CastOp, Function, FunctionType, Inst, Intern};
use crate::{Feature, Name, Op, Type, Value};

/// How an old list of parameters differs from today's.
enum Change {
    /// The operand at this index was the size of a lifetime marker.
    DropSize,
    /// The operand at this index was the alignment of the pointers at those.
    DropAlignment(usize, &'static [usize]),
    /// This many flags have been added, and `false` keeps the old meaning.
    AddFlags(usize),
}

fn change(name: &str, ty: &FunctionType) -> Option<Change> {
    use Intrinsic::*;
    Some(match (Intrinsic::named(name)?, ty.params.len()) {
        (LifetimeStart | LifetimeEnd, 2) if !name.ends_with(SIZED) => Change::DropSize,
        (MaskedLoad | MaskedGather, 4) => Change::DropAlignment(1, &[0]),
        (MaskedStore | MaskedScatter, 4) => Change::DropAlignment(2, &[1]),
        (Memcpy | Memmove, 5) => Change::DropAlignment(3, &[0, 1]),
        (Memset, 5) => Change::DropAlignment(3, &[0]),
        (Ctlz | Cttz, 1) => Change::AddFlags(1),
        (ObjectSize, count @ (2 | 3)) => Change::AddFlags(4 - count),
        _ => return None,
    })
}

impl Change {
    fn apply(&self, ty: &mut FunctionType, attrs: &mut AttrList) {
        let index = match *self {
            Change::AddFlags(count) => return ty.params.extend(vec![Type::I1; count]),
            Change::DropSize => 0,
            Change::DropAlignment(index, _) => index,
        };
        ty.params.remove(index);
        attrs.remove_param(index);
    }
}

/// The declaration of an intrinsic that the text only calls, with this type.
pub(super) fn implied_declaration(name: &str, mut ty: Intern<FunctionType>) -> Function {
    let mut attrs = AttrList::default();
    // It is printed under the name of the plain marker, and so has to be spelt as that one is.
    if name.ends_with(SIZED) && RetiredOperand::of(name.trim_end_matches(SIZED)).is_some() {
        let params =
            [RetiredOperand::Size.ty()].into_iter().chain(ty.params.iter().copied().skip(1));
        ty = FunctionType { params: params.collect(), ..*ty }.into();
        attrs.param_mut(0).insert(Attr::flag("immarg"));
    }
    Function { attrs, ..Function::new(ty, None) }
}

/// The value behind the casts that typed pointers needed.
fn strip_casts(body: &Body, pointer: Value) -> Value {
    let source = |&value: &Value| {
        let cast = body.definition(value).filter(|inst| inst.op == Op::Cast(CastOp::BitCast))?;
        Some(cast.operands[0]).filter(|&source| body.type_of(source) == cast.ty)
    };
    // Casts can form a cycle in unreachable code.
    std::iter::successors(Some(pointer), source).take(16).last().unwrap_or(pointer)
}

impl Parser<'_> {
    pub(super) fn upgrade_declaration(
        &mut self,
        name: &str,
        ty: &mut FunctionType,
        attrs: &mut AttrList,
    ) -> Name {
        if let Some(change) = self.noted_change(name, ty) {
            change.apply(ty, attrs);
        }
        self.current_name(name, ty)
    }

    /// `inst` has the arguments as its only operands so far. Gives the name of the callee.
    pub(super) fn upgrade_call(&mut self, name: &str, call: &mut Call, inst: &mut Inst) -> Name {
        let mut name = Name::new(name);
        let is_complete = inst.operands.len() == call.ty.params.len();
        if let Some(change) = self.noted_change(&name, &call.ty).filter(|_| is_complete) {
            if self.upgrade_arguments(&change, &mut call.attrs, inst) {
                let mut ty = (*call.ty).clone();
                change.apply(&mut ty, &mut call.attrs);
                call.ty = self.types.function(ty);
            } else {
                name =
                    format!("llvm.{}.p0{SIZED}", intrinsic::base_name(&name).unwrap_or("")).into();
            }
        }
        let spelt = (name, call.ty);
        if let Some(current) = self.globals.intrinsic_names.get(&spelt) {
            return current.clone();
        }
        let current = self.current_name(&spelt.0, &call.ty);
        self.globals.called_intrinsics.push((current.clone(), call.ty));
        self.globals.intrinsic_names.insert(spelt, current.clone());
        current
    }

    /// Fails only for a lifetime marker that may cover less than its object.
    fn upgrade_arguments(
        &mut self,
        change: &Change,
        attrs: &mut AttrList,
        inst: &mut Inst,
    ) -> bool {
        let body = &mut self.locals.body;
        match *change {
            Change::AddFlags(count) => inst.operands.extend(vec![body.int(Type::I1, 0); count]),
            Change::DropAlignment(index, pointers) => {
                let align = body.as_int(inst.operands.remove(index)).and_then(|int| int.to_u64());
                if let Some(align) = align.filter(|align| align.is_power_of_two()) {
                    pointers.iter().for_each(|&at| attrs.param_mut(at).insert(Attr::Align(align)));
                }
            }
            Change::DropSize => {
                let object = strip_casts(body, inst.operands[1]);
                let whole = body.allocated_bytes(object, &self.module.layout);
                let size = body.as_int(inst.operands[0]).and_then(|size| size.to_u64());
                if size.is_none_or(|size| size < whole.unwrap_or(u64::MAX)) {
                    return false;
                }
                inst.operands = [object].into_iter().collect();
            }
        }
        true
    }

    /// Takes the form that the text has as evidence of its dialect.
    fn noted_change(&mut self, name: &str, ty: &FunctionType) -> Option<Change> {
        let change = change(name, ty);
        match (&change, RetiredOperand::of(name).map(RetiredOperand::successor)) {
            (Some(_), new) => self.evidence.predates(new.unwrap_or(Feature::MaskedAlignAttribute)),
            (None, Some(new)) => self.evidence.has(new),
            (None, None) => {}
        }
        change
    }

    fn current_name(&mut self, spelt: &str, ty: &FunctionType) -> Name {
        let mut name = Name::new(spelt);
        if let Some((promoted, releases)) = intrinsic::promoted_name(spelt) {
            self.evidence.predates(releases);
            name = promoted;
        }
        if let Some(known) = Intrinsic::named(&name) {
            self.evidence.has(known);
            match known.overloaded() {
                Some(new) if intrinsic::without_pointer_suffix(&name).is_none() => {
                    self.evidence.predates(new)
                }
                Some(new) => self.evidence.has(new),
                None => {}
            }
        }
        intrinsic::mangled_name(&name, ty).unwrap_or_else(|| intrinsic::without_pointees(&name))
    }
}
