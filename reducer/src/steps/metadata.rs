//! Debug info and other metadata.

use misfold_ir::{Attachment, Field, Global, Metadata, MetadataId, MetadataNode, Module, Name};
use rustc_hash::FxHashSet;

use super::{instructions, shorten};
use crate::draft::{Edit, edit};

pub(super) fn strip_debug_info(module: &Module) -> Vec<Edit> {
    let has_any = module.metadata.values().any(|node| node.kind.starts_with("DI"));
    let strip = edit(|draft| {
        draft.module.strip_debug_info();
        draft.module = draft.module.extract(draft.module.globals().iter().copied());
        Some(())
    });
    has_any.then_some(strip).into_iter().collect()
}

fn is_location(attachment: &Attachment) -> bool {
    attachment.kind() == "dbg"
}

fn has_debug_info(global: &Global) -> bool {
    global.attachments.iter().any(is_location)
}

/// Attachments, debug records and named metadata, but for what the debug info that stays needs to
/// be valid.
pub(super) fn remove_attachments(module: &Module) -> Vec<Edit> {
    let mut edits = Vec::new();
    for &id in module.globals() {
        edits.extend(module[id].attachments.iter().cloned().map(|attachment| {
            edit(move |draft| {
                let mut global = draft.module[id].clone();
                shorten(&mut global.attachments, |other| *other != attachment)?;
                if is_location(&attachment) {
                    global.strip_debug_info(&draft.module);
                }
                draft.module[id] = global;
                Some(())
            })
        }));
    }
    for (at, body, inst) in instructions(module) {
        edits.extend(inst.debug.iter().cloned().map(|record| {
            edit(move |draft| shorten(&mut draft.inst(at)?.debug, |other| *other != record))
        }));
        let is_inlinable = module.callee(body, inst).is_some_and(has_debug_info);
        let optional = inst.attachments.iter().filter(|it| !is_inlinable || !is_location(it));
        edits.extend(optional.cloned().map(|attachment| {
            edit(move |draft| {
                shorten(&mut draft.inst(at)?.attachments, |other| *other != attachment)
            })
        }));
    }
    let is_described = module.globals().iter().any(|&id| has_debug_info(&module[id]));
    let version = Metadata::String("Debug Info Version".into());
    let is_needed = |operand: &&Metadata| {
        let is_version =
            |node: &MetadataNode| node.fields.iter().any(|field| field.value == version);
        is_described
            && module
                .node(operand)
                .is_some_and(|node| node.kind == "DICompileUnit" || is_version(node))
    };
    for (name, operands) in &module.named_metadata {
        let optional = operands.iter().filter(|operand| !is_needed(operand));
        edits.extend(optional.cloned().map(|operand| remove_named(name.clone(), Some(operand))));
        if operands.is_empty() {
            edits.push(remove_named(name.clone(), None));
        }
    }
    edits
}

fn remove_named(name: Name, operand: Option<Metadata>) -> Edit {
    edit(move |draft| {
        let named = &mut draft.module.named_metadata;
        let (_, operands) = named.iter_mut().find(|entry| entry.0 == name)?;
        operands.retain(|other| Some(other) != operand.as_ref());
        named.retain(|entry| entry.0 != name || !entry.1.is_empty());
        Some(())
    })
}

/// Whether debug info stays valid without the field.
#[rustfmt::skip]
fn is_optional(node: &MetadataNode, label: &str) -> bool {
    let has = |label| node.fields.iter().any(|field| field.label == label);
    match (node.kind.as_str(), label) {
        ("DISubprogram" | "DICompositeType" | "DIDerivedType" | "DIGlobalVariable", "scope")
        | ("DISubprogram" | "DILocalVariable" | "DICompositeType" | "DIDerivedType", "name")
        | ("DISubprogram", "declaration" | "containingType")
        | ("DILocalVariable", "type" | "arg") => true,
        ("DISubprogram" | "DILocalVariable" | "DICompositeType" | "DIDerivedType" | "DILexicalBlock"
        | "DIGlobalVariable", "file") => !has("line"),
        ("DILabel", _) => false,
        ("DILexicalBlock", "line") => !has("column"),
        (_, "line" | "column" | "scopeLine" | "linkageName" | "flags" | "align" | "offset"
        | "identifier" | "elements" | "templateParams" | "retainedNodes" | "vtableHolder"
        | "enums" | "globals" | "imports" | "retainedTypes" | "macros" | "producer" | "isOptimized"
        | "runtimeVersion" | "splitDebugInlining" | "nameTableKind" | "atomGroup" | "atomRank") => true,
        _ => false,
    }
}

/// The nodes that something refers to, outermost first.
fn live_nodes(module: &Module) -> Vec<MetadataId> {
    let (mut nodes, mut seen) = (Vec::new(), FxHashSet::default());
    let mut note = |nodes: &mut Vec<_>, metadata: &Metadata| {
        metadata.visit_nodes(&mut |id| {
            if seen.insert(id) {
                nodes.push(id)
            }
        })
    };
    module
        .named_metadata
        .iter()
        .flat_map(|(_, operands)| operands)
        .for_each(|it| note(&mut nodes, it));
    module
        .globals()
        .iter()
        .for_each(|&id| module[id].visit_metadata(&mut |it| note(&mut nodes, it)));
    let mut next = 0;
    while let Some(&id) = nodes.get(next) {
        module.metadata[id].fields.iter().for_each(|field| note(&mut nodes, &field.value));
        next += 1;
    }
    nodes
}

/// The optional fields of debug info, the members of its lists, and the properties of loops. Other
/// tuples have forms that only LLVM knows.
pub(super) fn remove_fields(module: &Module) -> Vec<Edit> {
    let nodes = live_nodes(module);
    let specialized =
        nodes.iter().map(|&id| &module.metadata[id]).filter(|node| !node.kind.is_empty());
    let lists: FxHashSet<_> =
        specialized.flat_map(|node| &node.fields).map(|field| &field.value).collect();
    let mut edits = Vec::new();
    for &id in &nodes {
        let (node, itself) = (&module.metadata[id], Metadata::Node(id));
        let is_loop = node.fields.first().is_some_and(|first| first.value == itself)
            && node.fields[1..]
                .iter()
                .all(|field| module.node(&field.value).is_some_and(|inner| !inner.distinct));
        let can_go = |field: &&Field| {
            if node.kind.is_empty() {
                lists.contains(&itself) || is_loop && field.value != itself
            } else {
                is_optional(node, &field.label)
            }
        };
        edits.extend(node.fields.iter().rev().filter(can_go).cloned().map(|field| {
            edit(move |draft| {
                shorten(&mut draft.module.metadata[id].fields, |other| *other != field)
            })
        }));
    }
    edits
}
