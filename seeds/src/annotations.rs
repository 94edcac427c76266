//! Flags, attributes and metadata: promises that make a value poison, or a run undefined, when
//! broken. They are drawn blindly, and the oracle looks for the inputs that keep them.

use misfold_ir::{
    Attachment, Attr, Attrs, Constant, Feature, Field, Flags, Inst, Int, Metadata, MetadataNode,
    Op, Type, Value,
};

use crate::builder::{Builder, width_of};
use crate::constants::{signed_min, some_integer, wrap};

/// The masks of `llvm.is.fpclass` for NaN, infinity, zero, subnormal, negative and positive.
pub const FLOAT_CLASSES: [u32; 6] = [0x3, 0x204, 0x60, 0x90, 0x3c, 0x3c0];
const EVERY_FLOAT_CLASS: u32 = 0x3ff;

/// The flags that an operation may have, but for those that leave it no one right result.
pub fn exact_flags(b: &Builder, op: &Op, ty: Type) -> Flags {
    op.allowed_flags(ty, b.module.dialect) - Flags::APPROXIMATE
}

pub fn some_flags(b: &mut Builder, op: &Op, ty: Type) -> Flags {
    let allowed = exact_flags(b, op, ty).iter();
    canonical(allowed.filter(|_| b.choices.chance(b.mix.flags)).collect())
}

/// Emits an operation with some of the flags that it may have.
pub fn flagged(b: &mut Builder, op: Op, ty: Type, operands: &[Value]) -> Value {
    let flags = some_flags(b, &op, ty);
    b.emit(Inst::new(op, ty, operands.iter().copied()).with_flags(flags))
}

pub fn annotates(b: &mut Builder) -> bool {
    b.choices.chance(b.mix.annotations)
}

/// Attributes for a parameter or a result.
pub fn value_attrs(b: &mut Builder, ty: Type) -> Attrs {
    let noundef = (ty != Type::Void && annotates(b)).then(|| Attr::flag("noundef"));
    let restriction = if annotates(b) { some_restriction(b, ty) } else { None };
    noundef.into_iter().chain(restriction).collect()
}

/// An attribute that rules out some of the values of `ty`.
pub fn some_restriction(b: &mut Builder, ty: Type) -> Option<Attr> {
    let dialect = b.module.dialect;
    match ty.scalar() {
        Type::Int(width) if dialect.has_attribute("range") => {
            let (start, end) = some_range(b, width);
            Some(Attr::Range(start, end))
        }
        Type::Float(_) if dialect.has_attribute("nofpclass") => {
            Some(Attr::NoFpClass(float_classes(b)))
        }
        Type::Ptr(_) if ty.is_ptr() => Some(Attr::flag("nonnull")),
        _ => None,
    }
}

/// Some classes of floats, but neither none nor all.
pub fn float_classes(b: &mut Builder) -> u32 {
    let class = b.choices.pick(&FLOAT_CLASSES);
    let mask = match b.choices.below(6) {
        0 | 1 => class,
        2 => class | b.choices.pick(&FLOAT_CLASSES),
        3 => !class,
        4 => 4 << b.choices.below(8),
        // LLVM need not tell a signalling NaN from a quiet one, so they go together.
        _ => b.choices.below(256) as u32 * 4 + b.choices.pick(&[0, 3]),
    } & EVERY_FLOAT_CLASS;
    if mask == 0 || mask == EVERY_FLOAT_CLASS { class } else { mask }
}

/// A range that is neither empty nor full.
pub fn some_range(b: &mut Builder, width: u32) -> (Int, Int) {
    let bound = some_integer(b, width);
    let (start, end) = match b.choices.below(8) {
        0..3 => (0, bound),
        3 => (0, signed_min(width)),
        4 => (1, b.choices.pick(&[0, bound])),
        5 => (bound.wrapping_neg(), bound),
        _ => (bound, some_integer(b, width)),
    };
    let end = if wrap(width, start) == wrap(width, end) { start.wrapping_add(1) } else { end };
    (Int::signed(width, start), Int::signed(width, end))
}

pub fn load_attachments(b: &mut Builder, ty: Type) -> Vec<Attachment> {
    let mut attachments = Vec::new();
    if ty.is_int() && annotates(b) {
        attachments.push(Attachment::Range(vec![some_range(b, width_of(ty))]));
    }
    if ty.scalar().is_float() && b.has(Feature::NoFpClassMetadata) && annotates(b) {
        attachments.push(Attachment::NoFpClass(float_classes(b)));
    }
    if ty.is_ptr() && annotates(b) {
        attachments.push(Attachment::NonNull);
    }
    if annotates(b) && b.choices.coin() {
        attachments.push(Attachment::NoUndef);
    }
    attachments
}

/// `!llvm.loop` metadata that holds these hints.
pub fn loop_hints(b: &mut Builder, hints: Vec<(&str, Constant)>) -> Attachment {
    let mut tagged = |(hint, value)| tagged_node(b, &format!("llvm.loop.{hint}"), [value]);
    let mut fields: Vec<_> = hints.into_iter().map(&mut tagged).collect();
    fields.insert(0, Metadata::Node(b.module.metadata.next_key()));
    Attachment::Other("llvm.loop".into(), new_node(b, true, fields))
}

/// Weighs the branches and selects, which decides what is peeled, sunk, split off or speculated.
/// Gives the count of the function's calls.
pub fn add_profile(b: &mut Builder) -> Attachment {
    for id in b.body.insts().collect::<Vec<_>>() {
        let ways = match &b.body[id] {
            inst if inst.op == Op::Select && b.ty(inst.operands[0]) == Type::I1 => 2,
            inst => inst.blocks.len() * usize::from(matches!(inst.op, Op::Br | Op::Switch)),
        };
        if ways > 1 {
            let weight = |_| Constant::int(Type::I32, b.choices.pick(&[1, 1, 2, 0, 2000]));
            let weights: Vec<_> = (0..ways).map(weight).collect();
            let node = tagged_node(b, "branch_weights", weights);
            b.body[id].attachments.push(Attachment::Other("prof".into(), node));
        }
    }
    let count = tagged_node(b, "function_entry_count", [Constant::int(Type::I64, 1000)]);
    Attachment::Other("prof".into(), count)
}

fn tagged_node(b: &mut Builder, tag: &str, values: impl IntoIterator<Item = Constant>) -> Metadata {
    let values = values.into_iter().map(|value| Metadata::Constant(value.into()));
    new_node(b, false, [Metadata::String(tag.into())].into_iter().chain(values).collect())
}

pub fn new_node(b: &mut Builder, distinct: bool, values: Vec<Metadata>) -> Metadata {
    let fields = values.into_iter().map(|value| Field { label: "".into(), value }).collect();
    Metadata::Node(b.module.metadata.push(MetadataNode { distinct, kind: "".into(), fields }))
}

/// `flags` without the `nusw` that `inbounds` implies.
pub(crate) fn canonical(flags: Flags) -> Flags {
    if flags.contains(Flags::INBOUNDS) { flags - Flags::NUSW } else { flags }
}
