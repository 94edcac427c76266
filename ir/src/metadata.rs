//! Metadata. The attachments that restrict a value have forms of their own; the rest is only kept.

use cranelift_entity::entity_impl;

use crate::{Constant, Int, Name, Value};

/// A numbered node of a module.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct MetadataId(u32);
entity_impl!(MetadataId, "!");

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Metadata {
    Null,
    Node(MetadataId),
    /// A node that is written where it is used, such as `!DIExpression()`.
    Inline(Box<MetadataNode>),
    String(Name),
    Constant(Box<Constant>),
    /// An argument or an instruction. Once that is removed, this reads as poison.
    Local(Value),
    /// A field's number, keyword, flags or quoted string, as spelt.
    Text(Name),
}

/// A tuple, or a specialized node such as `!DILocation(…)`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct MetadataNode {
    pub distinct: bool,
    /// Empty for a tuple.
    pub kind: Name,
    pub fields: Vec<Field>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Field {
    /// Empty where fields go by position.
    pub label: Name,
    pub value: Metadata,
}

/// Metadata on an instruction or a global.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Attachment {
    /// Half-open ranges, which may wrap.
    Range(Vec<(Int, Int)>),
    NonNull,
    NoUndef,
    Align(u64),
    Dereferenceable(u64),
    DereferenceableOrNull(u64),
    /// The classes that are ruled out, as in the mask of `llvm.is.fpclass`.
    NoFpClass(u32),
    /// Any other kind, such as `dbg` or `tbaa`.
    Other(Name, Metadata),
}

impl Attachment {
    /// Whether attachments of this kind have a form of their own.
    pub(crate) fn restricts_value(kind: &str) -> bool {
        matches!(kind, "range" | "nonnull" | "noundef" | "align" | "nofpclass")
            || kind.starts_with("dereferenceable")
    }

    pub fn kind(&self) -> &str {
        match self {
            Attachment::Range(_) => "range",
            Attachment::NonNull => "nonnull",
            Attachment::NoUndef => "noundef",
            Attachment::Align(_) => "align",
            Attachment::Dereferenceable(_) => "dereferenceable",
            Attachment::DereferenceableOrNull(_) => "dereferenceable_or_null",
            Attachment::NoFpClass(_) => "nofpclass",
            Attachment::Other(kind, _) => kind,
        }
    }
}

/// `#dbg_value(…)` and its kin, which older releases write as calls to `llvm.dbg.*`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct DebugRecord {
    /// `value`, `declare`, `assign`, `label`, …
    pub kind: Name,
    /// The last is the location.
    pub operands: Vec<Metadata>,
}

impl Metadata {
    /// Calls `visit` with each function-local value inside.
    pub fn visit_locals_mut(&mut self, visit: &mut impl FnMut(&mut Value)) {
        match self {
            Metadata::Local(value) => visit(value),
            Metadata::Inline(node) => {
                node.fields.iter_mut().for_each(|field| field.value.visit_locals_mut(visit));
            }
            _ => {}
        }
    }
}
