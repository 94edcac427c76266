//! Mutations of flags, attributes and metadata.

use misfold_ir::{Attachment, Attr, Attrs, Feature, Flags, Int, Op, Type};

use super::sites::pick_inst;
use super::values::near;
use crate::annotations::{canonical, exact_flags, float_classes, some_range, some_restriction};
use crate::builder::Builder;

/// The attributes that only promise something, and so may be dropped.
const PROMISES: &[&str] = &[
    "noundef",
    "range",
    "nofpclass",
    "nonnull",
    "dereferenceable",
    "dereferenceable_or_null",
    "noalias",
    "captures",
    "dead_on_return",
];

pub(super) fn toggle_flag(b: &mut Builder) -> Option<()> {
    let id = pick_inst(b, |b, inst| !exact_flags(b, &inst.op, inst.ty).is_empty())?;
    let (old, allowed) = (b.body[id].flags, exact_flags(b, &b.body[id].op, b.body[id].ty));
    let options: Vec<_> = allowed.iter().collect();
    // An approximate result cannot be judged, so those flags always go.
    let new = canonical((old - Flags::APPROXIMATE) ^ b.choices.pick(&options));
    b.body[id].flags = new;
    (new != old).then_some(())
}

/// Changes the attributes of a parameter, of the result, or of a call's result.
pub(super) fn change_attribute(b: &mut Builder) -> Option<()> {
    let call = pick_inst(b, |_, inst| inst.call().is_some() && inst.ty != Type::Void);
    if let Some(id) = call.filter(|_| b.choices.coin()) {
        let attrs = b.body[id].call()?.attrs.result.clone();
        b.body[id].call_mut()?.attrs.result = varied_attrs(b, attrs, b.body[id].ty, false)?;
        return Some(());
    }
    let index = b.choices.below(b.body.args.len() + 1);
    match b.body.args.get(index).map(|arg| arg.ty) {
        Some(ty) => {
            *b.attrs.param_mut(index) = varied_attrs(b, b.attrs.param(index).clone(), ty, true)?
        }
        None => b.attrs.result = varied_attrs(b, b.attrs.result.clone(), b.result()?, false)?,
    }
    Some(())
}

fn varied_attrs(b: &mut Builder, mut attrs: Attrs, ty: Type, is_parameter: bool) -> Option<Attrs> {
    let present = attrs.iter().filter(|attr| PROMISES.contains(&attr.key()));
    let attr = match (b.choices.pick_any(present).cloned(), b.choices.below(6)) {
        _ if ty == Type::Void => return None,
        (Some(Attr::Range(start, end)), 0..3) => {
            let (start, end) = varied_range(b, (start, end))?;
            Attr::Range(start, end)
        }
        (Some(present), 0..4) => {
            attrs.retain(|attr| *attr != present);
            return Some(attrs);
        }
        (_, 0 | 4) => Attr::flag("noundef"),
        (_, 1 | 2) if ty.is_ptr() && is_parameter => {
            let bytes = b.choices.pick(&[1, 4, 8, 16]);
            let dead = b.has(Feature::SizedDeadOnReturn).then_some(Attr::DeadOnReturn(bytes));
            let options = [Attr::flag("noalias"), Attr::Align(bytes), Attr::Dereferenceable(bytes)];
            b.choices.pick_any(options.into_iter().chain(dead))?
        }
        _ => some_restriction(b, ty)?,
    };
    attrs.insert(attr);
    Some(attrs)
}

fn varied_range(b: &mut Builder, (start, end): (Int, Int)) -> Option<(Int, Int)> {
    let range = if b.choices.coin() { (near(b, &start), end) } else { (start, near(b, &end)) };
    (range.0 != range.1).then_some(range)
}

/// Changes what a load promises of its value, or the alignment of a load or a store.
pub(super) fn change_access(b: &mut Builder) -> Option<()> {
    let id = pick_inst(b, |_, inst| matches!(inst.op, Op::Load(_) | Op::Store(_)))?;
    let mut inst = b.body[id].clone();
    match (&mut inst.op, inst.attachments.first_mut(), b.choices.below(8)) {
        (Op::Load(_), Some(Attachment::Range(ranges)), 0..3) => {
            *ranges = vec![varied_range(b, ranges[0].clone())?];
        }
        (Op::Load(_), Some(_), 0..5) => drop(inst.attachments.remove(0)),
        (Op::Load(_), _, how @ 0..7) => {
            let new = match inst.ty {
                Type::Int(width) if how > 1 => Attachment::Range(vec![some_range(b, width)]),
                Type::Ptr(_) if how > 1 => Attachment::NonNull,
                Type::Float(_) if how > 1 && b.has(Feature::NoFpClassMetadata) => {
                    Attachment::NoFpClass(float_classes(b))
                }
                _ => Attachment::NoUndef,
            };
            inst.attachments.retain(|old| old.kind() != new.kind());
            inst.attachments.push(new);
        }
        (Op::Load(access) | Op::Store(access), ..) => {
            access.align = b.choices.pick(&[1, 2, 4, 8, 16])
        }
        _ => return None,
    }
    (inst != b.body[id]).then(|| b.body[id] = inst)
}
