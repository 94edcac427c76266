//! Flags, attributes and metadata: promises that make a value poison, or a run undefined, when
//! broken. They are drawn blindly, and the oracle looks for the inputs that keep them.

use misfold_ir::{
    Attachment, Attr, Attrs, Constant, Field, Flags, Int, Metadata, MetadataNode, Op, Type,
};

use crate::builder::{Builder, width_of};
use crate::constants::{signed_min, wrap};

/// The masks of `llvm.is.fpclass` for NaN, infinity, zero, subnormal, negative and positive.
const FLOAT_CLASSES: [u32; 6] = [0x3, 0x204, 0x60, 0x90, 0x3c, 0x3c0];
const EVERY_FLOAT_CLASS: u32 = 0x3ff;

impl Builder<'_, '_> {
    /// The flags that an operation may have, but for those that leave it no one right result.
    pub fn exact_flags(&self, op: &Op, ty: Type) -> Flags {
        op.allowed_flags(ty, self.module.dialect) - Flags::APPROXIMATE
    }

    pub fn flags(&mut self, op: &Op, ty: Type) -> Flags {
        let allowed = self.exact_flags(op, ty).iter();
        canonical(allowed.filter(|_| self.choices.chance(self.mix.flags)).collect())
    }

    pub fn annotates(&mut self) -> bool {
        self.choices.chance(self.mix.annotations)
    }

    /// Attributes for a parameter or a result.
    pub fn value_attrs(&mut self, ty: Type) -> Attrs {
        let noundef = (ty != Type::Void && self.annotates()).then(|| Attr::flag("noundef"));
        let restriction = if self.annotates() { self.restriction(ty) } else { None };
        noundef.into_iter().chain(restriction).collect()
    }

    /// An attribute that rules out some of the values of `ty`.
    pub fn restriction(&mut self, ty: Type) -> Option<Attr> {
        match ty.scalar() {
            Type::Int(width) if self.since(19) => {
                let (start, end) = self.range(width);
                Some(Attr::Range(start, end))
            }
            Type::Float(_) if self.since(17) => Some(Attr::NoFpClass(self.float_classes())),
            Type::Ptr(_) if ty.is_ptr() => Some(Attr::flag("nonnull")),
            _ => None,
        }
    }

    /// Some classes of floats, but neither none nor all.
    pub fn float_classes(&mut self) -> u32 {
        let class = self.choices.pick(&FLOAT_CLASSES);
        let mask = match self.choices.below(6) {
            0 | 1 => class,
            2 => class | self.choices.pick(&FLOAT_CLASSES),
            3 => !class,
            4 => 4 << self.choices.below(8),
            // LLVM need not tell a signalling NaN from a quiet one, so they go together.
            _ => self.choices.below(256) as u32 * 4 + self.choices.pick(&[0, 3]),
        } & EVERY_FLOAT_CLASS;
        if mask == 0 || mask == EVERY_FLOAT_CLASS { class } else { mask }
    }

    /// A range that is neither empty nor full.
    pub fn range(&mut self, width: u32) -> (Int, Int) {
        let bound = self.integer(width);
        let (start, end) = match self.choices.below(8) {
            0..3 => (0, bound),
            3 => (0, signed_min(width)),
            4 => (1, self.choices.pick(&[0, bound])),
            5 => (bound.wrapping_neg(), bound),
            _ => (bound, self.integer(width)),
        };
        let end = if wrap(width, start) == wrap(width, end) { start.wrapping_add(1) } else { end };
        (Int::signed(width, start), Int::signed(width, end))
    }

    pub fn load_attachments(&mut self, ty: Type) -> Vec<Attachment> {
        let mut attachments = Vec::new();
        if ty.is_int() && self.annotates() {
            attachments.push(Attachment::Range(vec![self.range(width_of(ty))]));
        }
        if ty.is_ptr() && self.annotates() {
            attachments.push(Attachment::NonNull);
        }
        if self.annotates() && self.choices.coin() {
            attachments.push(Attachment::NoUndef);
        }
        attachments
    }

    /// `!llvm.loop` metadata that holds these hints.
    pub fn loop_hints(&mut self, hints: Vec<(&str, Constant)>) -> Attachment {
        let mut tagged = |(hint, value)| self.tagged_node(&format!("llvm.loop.{hint}"), [value]);
        let mut fields: Vec<_> = hints.into_iter().map(&mut tagged).collect();
        fields.insert(0, Metadata::Node(self.module.metadata.next_key()));
        Attachment::Other("llvm.loop".into(), self.node(true, fields))
    }

    /// Weighs the branches and selects, which decides what is peeled, sunk, split off or speculated.
    /// Gives the count of the function's calls.
    pub fn profile(&mut self) -> Attachment {
        for id in self.body.insts().collect::<Vec<_>>() {
            let ways = match &self.body[id] {
                inst if inst.op == Op::Select && self.ty(inst.operands[0]) == Type::I1 => 2,
                inst => inst.blocks.len() * usize::from(matches!(inst.op, Op::Br | Op::Switch)),
            };
            if ways > 1 {
                let weight = |_| Constant::int(Type::I32, self.choices.pick(&[1, 1, 2, 0, 2000]));
                let weights: Vec<_> = (0..ways).map(weight).collect();
                let node = self.tagged_node("branch_weights", weights);
                self.body[id].attachments.push(Attachment::Other("prof".into(), node));
            }
        }
        let count = self.tagged_node("function_entry_count", [Constant::int(Type::I64, 1000)]);
        Attachment::Other("prof".into(), count)
    }

    fn tagged_node(&mut self, tag: &str, values: impl IntoIterator<Item = Constant>) -> Metadata {
        let values = values.into_iter().map(|value| Metadata::Constant(value.into()));
        self.node(false, [Metadata::String(tag.into())].into_iter().chain(values).collect())
    }

    fn node(&mut self, distinct: bool, values: Vec<Metadata>) -> Metadata {
        let fields = values.into_iter().map(|value| Field { label: "".into(), value }).collect();
        Metadata::Node(self.module.metadata.push(MetadataNode {
            distinct,
            kind: "".into(),
            fields,
        }))
    }
}

/// `flags` without the `nusw` that `inbounds` implies.
pub(crate) fn canonical(flags: Flags) -> Flags {
    if flags.contains(Flags::INBOUNDS) { flags - Flags::NUSW } else { flags }
}
