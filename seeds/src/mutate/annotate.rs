//! Mutations of flags, attributes and metadata.

use misfold_ir::{Attachment, Attr, Attrs, Flags, Int, Op, Type};

use crate::annotations::canonical;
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
];

impl Builder<'_, '_> {
    pub(super) fn toggle_flag(&mut self) -> Option<()> {
        let id = self.pick_inst(|this, inst| !this.exact_flags(&inst.op, inst.ty).is_empty())?;
        let (old, allowed) =
            (self.body[id].flags, self.exact_flags(&self.body[id].op, self.body[id].ty));
        let options: Vec<_> = allowed.iter().collect();
        // An approximate result cannot be judged, so those flags always go.
        let new = canonical((old - Flags::APPROXIMATE) ^ self.choices.pick(&options));
        self.body[id].flags = new;
        (new != old).then_some(())
    }

    /// Changes the attributes of a parameter, of the result, or of a call's result.
    pub(super) fn change_attribute(&mut self) -> Option<()> {
        let call = self.pick_inst(|_, inst| inst.call().is_some() && inst.ty != Type::Void);
        if let Some(id) = call.filter(|_| self.choices.coin()) {
            let attrs = self.body[id].call()?.attrs.result.clone();
            self.body[id].call_mut()?.attrs.result =
                self.varied_attrs(attrs, self.body[id].ty, false)?;
            return Some(());
        }
        let index = self.choices.below(self.body.args.len() + 1);
        match self.body.args.get(index).map(|arg| arg.ty) {
            Some(ty) => {
                *self.attrs.param_mut(index) =
                    self.varied_attrs(self.attrs.param(index).clone(), ty, true)?
            }
            None => {
                self.attrs.result =
                    self.varied_attrs(self.attrs.result.clone(), self.result?, false)?
            }
        }
        Some(())
    }

    fn varied_attrs(&mut self, mut attrs: Attrs, ty: Type, is_parameter: bool) -> Option<Attrs> {
        let present = attrs.iter().filter(|attr| PROMISES.contains(&attr.key()));
        let attr = match (self.choices.pick_any(present).cloned(), self.choices.below(6)) {
            _ if ty == Type::Void => return None,
            (Some(Attr::Range(start, end)), 0..3) => {
                let (start, end) = self.varied_range((start, end))?;
                Attr::Range(start, end)
            }
            (Some(present), 0..4) => {
                attrs.retain(|attr| *attr != present);
                return Some(attrs);
            }
            (_, 0 | 4) => Attr::flag("noundef"),
            (_, 1 | 2) if ty.is_ptr() && is_parameter => {
                let bytes = self.choices.pick(&[1, 4, 8, 16]);
                let options =
                    [Attr::flag("noalias"), Attr::Align(bytes), Attr::Dereferenceable(bytes)];
                self.choices.pick_any(options.into_iter())?
            }
            _ => self.restriction(ty)?,
        };
        attrs.insert(attr);
        Some(attrs)
    }

    fn varied_range(&mut self, (start, end): (Int, Int)) -> Option<(Int, Int)> {
        let range =
            if self.choices.coin() { (self.near(&start), end) } else { (start, self.near(&end)) };
        (range.0 != range.1).then_some(range)
    }

    /// Changes what a load promises of its value, or the alignment of a load or a store.
    pub(super) fn change_access(&mut self) -> Option<()> {
        let id = self.pick_inst(|_, inst| matches!(inst.op, Op::Load(_) | Op::Store(_)))?;
        let mut inst = self.body[id].clone();
        match (&mut inst.op, inst.attachments.first_mut(), self.choices.below(8)) {
            (Op::Load(_), Some(Attachment::Range(ranges)), 0..3) => {
                *ranges = vec![self.varied_range(ranges[0].clone())?];
            }
            (Op::Load(_), Some(_), 0..5) => drop(inst.attachments.remove(0)),
            (Op::Load(_), _, how @ 0..7) => {
                let new = match inst.ty {
                    Type::Int(width) if how > 1 => Attachment::Range(vec![self.range(width)]),
                    Type::Ptr(_) if how > 1 => Attachment::NonNull,
                    _ => Attachment::NoUndef,
                };
                inst.attachments.retain(|old| old.kind() != new.kind());
                inst.attachments.push(new);
            }
            (Op::Load(access) | Op::Store(access), ..) => {
                access.align = self.choices.pick(&[1, 2, 4, 8, 16])
            }
            _ => return None,
        }
        (inst != self.body[id]).then(|| self.body[id] = inst)
    }
}
