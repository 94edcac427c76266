//! Metadata and debug records.

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;

use super::Writer;
use super::names::Label;
use crate::{
    Attachment, Constant, DebugRecord, Feature, Metadata, MetadataId, MetadataNode, Value, release,
};

enum Node<'m> {
    Kept(&'m MetadataNode),
    /// The fields of a node that stands for an attachment with a form of its own.
    Text(String),
}

#[derive(Default)]
pub(super) struct Nodes<'m> {
    numbers: SecondaryMap<MetadataId, Option<u32>>,
    text_numbers: FxHashMap<String, u32>,
    order: Vec<Node<'m>>,
    /// The kinds of record that were written as calls, each with its count of arguments.
    debug_calls: Vec<(&'m str, usize)>,
}

/// `llvm.loop.distribute.disable` for `llvm.loop.distribute.enable` with the operand `i1 false`.
fn bare_loop_hint(node: &MetadataNode) -> Option<String> {
    let [name, operand] = &node.fields[..] else { return None };
    let (Metadata::String(name), Metadata::Constant(is_on)) = (&name.value, &operand.value) else {
        return None;
    };
    let stem = name.strip_suffix(".enable").filter(|stem| stem.starts_with("llvm.loop."))?;
    Some(format!("{stem}.{}", if is_on.is_zero() { "disable" } else { "enable" }))
}

impl<'m> Writer<'m> {
    pub(super) fn attachments(&mut self, attachments: &[Attachment], separator: &str) {
        for attachment in if self.is_excerpt { &[] } else { attachments } {
            self.push_all([separator, "!", attachment.kind(), " "]);
            let fields = match attachment {
                Attachment::Other(_, metadata) => {
                    self.metadata(metadata);
                    continue;
                }
                Attachment::Range(ranges) => {
                    let bounds = ranges.iter().flat_map(|(low, high)| [low, high]);
                    let bounds = bounds.map(|bound| format!("i{} {bound}", bound.width()));
                    bounds.collect::<Vec<_>>().join(", ")
                }
                Attachment::NoFpClass(mask) => {
                    self.require(Feature::NoFpClassMetadata, "`!nofpclass`");
                    format!("i32 {mask}")
                }
                Attachment::NonNull | Attachment::NoUndef => String::new(),
                Attachment::Align(bytes)
                | Attachment::Dereferenceable(bytes)
                | Attachment::DereferenceableOrNull(bytes) => format!("i64 {}", *bytes as i64),
            };
            let Nodes { text_numbers, order, .. } = &mut self.nodes;
            let number = *text_numbers.entry(fields).or_insert_with_key(|fields| {
                order.push(Node::Text(fields.clone()));
                order.len() as u32 - 1
            });
            self.push("!");
            self.number(number);
        }
    }

    /// As a call or a record has it, where a value that has gone is poison.
    pub(super) fn metadata_argument(&mut self, metadata: &Metadata) {
        match metadata {
            Metadata::Constant(constant) if !self.is_intact(constant) => {
                self.typed_constant(&Constant::Poison(constant.ty()));
            }
            _ => self.metadata(metadata),
        }
    }

    fn metadata(&mut self, metadata: &Metadata) {
        match metadata {
            Metadata::Node(id) => {
                let Nodes { numbers, order, .. } = &mut self.nodes;
                let number = *numbers[*id].get_or_insert_with(|| {
                    order.push(Node::Kept(&self.module.metadata[*id]));
                    order.len() as u32 - 1
                });
                self.push("!");
                self.number(number);
            }
            Metadata::Inline(node) => self.node(node),
            Metadata::String(text) => self.push_all(["!\"", text, "\""]),
            Metadata::Text(text) => self.push(text),
            Metadata::Constant(constant) if self.is_intact(constant) => {
                self.typed_constant(constant)
            }
            Metadata::Null | Metadata::Constant(_) => self.push("null"),
            Metadata::Local(value) => self.described_value(*value),
        }
    }

    fn described_value(&mut self, value: Value) {
        let scope = self.scope();
        let ty = match value {
            Value::Inst(id) if scope.insts[id] == Label::None => scope.body[id].ty,
            Value::Const(id) if !self.is_intact(&scope.body[id]) => scope.body[id].ty(),
            Value::Arg(index) if index as usize >= scope.args.len() => crate::Type::I1,
            _ => return self.typed_value(value),
        };
        self.typed_constant(&Constant::Poison(if ty == crate::Type::Void {
            crate::Type::I1
        } else {
            ty
        }));
    }

    fn node(&mut self, node: &MetadataNode) {
        if let Some(hint) =
            bare_loop_hint(node).filter(|_| self.dialect.has(Feature::BareLoopHints))
        {
            return self.push_all(["!{!\"", &hint, "\"}"]);
        }
        let kind = node.kind.as_str();
        self.require(release::keyword(kind), format_args!("`!{kind}`"));
        self.push_if(node.distinct, "distinct ");
        self.push_all(["!", kind, if kind.is_empty() { "{" } else { "(" }]);
        let dialect = self.dialect;
        let known = |field: &&crate::Field| dialect.has(release::debug_field(kind, &field.label));
        self.list(node.fields.iter().filter(known), |writer, field| {
            writer.push(&field.label);
            writer.push_if(!field.label.is_empty(), ": ");
            match (kind, &field.value) {
                ("GenericDINode", Metadata::Inline(operands)) => {
                    writer.braces(false, &operands.fields, |writer, each| {
                        writer.metadata(&each.value)
                    });
                }
                ("DIArgList", value) => writer.metadata_argument(value),
                (_, value) => writer.metadata(value),
            }
        });
        self.push(if kind.is_empty() { "}" } else { ")" });
    }

    pub(super) fn metadata_definitions(&mut self) {
        self.line = 0;
        self.section(|writer| {
            for (name, operands) in &writer.module.named_metadata {
                writer.push_all(["!", name, " = !{"]);
                writer.list(operands, Self::metadata);
                writer.push("}\n");
            }
        });
        self.section(|writer| {
            let mut number = 0u32;
            while let Some(node) = writer.nodes.order.get_mut(number as usize) {
                let node = std::mem::replace(node, Node::Text(String::new()));
                writer.push("!");
                writer.number(number);
                writer.push(" = ");
                match node {
                    Node::Kept(node) => writer.node(node),
                    Node::Text(fields) => writer.push_all(["!{", &fields, "}"]),
                }
                writer.push("\n");
                number += 1;
            }
        });
    }

    pub(super) fn debug_record(&mut self, record: &'m DebugRecord) {
        let kind = record.kind.as_str();
        let Some((location, arguments)) = record.operands.split_last().filter(|_| !self.is_excerpt)
        else {
            return;
        };
        self.require(release::keyword(kind), format_args!("`#dbg_{kind}`"));
        if self.dialect.has(Feature::DebugRecords) {
            // These were never valid, and LLVM drops them too.
            if *location != Metadata::Null && kind != "addr" {
                self.push_all(["    #dbg_", kind, "("]);
                self.list(&record.operands, Self::metadata_argument);
                self.push(")\n");
            }
            return;
        }
        if !self.nodes.debug_calls.iter().any(|call| call.0 == kind) {
            self.nodes.debug_calls.push((kind, arguments.len()));
        }
        self.push_all(["  call void @llvm.dbg.", kind, "("]);
        self.list(arguments, |writer, argument| {
            writer.push("metadata ");
            writer.metadata_argument(argument);
        });
        self.push(")");
        if *location != Metadata::Null {
            self.push(", !dbg ");
            self.metadata(location);
        }
        self.push("\n");
    }

    pub(super) fn debug_declarations(&mut self) {
        for (kind, count) in std::mem::take(&mut self.nodes.debug_calls) {
            let name = format!("llvm.dbg.{kind}");
            if self.module.find(&name).is_none() {
                self.push_all([
                    "\ndeclare void @",
                    &name,
                    "(",
                    &vec!["metadata"; count].join(", "),
                    ")\n",
                ]);
            }
        }
    }
}
