//! `!tbaa` tags and alias scopes for accesses that are otherwise finished.
//!
//! Both follow the object that each access goes through, so they are true wherever two arguments
//! point into different objects. On the other inputs they make the function undefined, which is
//! what lets a pass move one access across another.

use std::sync::Arc;

use misfold_ir::{Attachment, Constant, InstId, Intrinsic, Metadata, Op, Type, Value};

use crate::annotations::new_node;
use crate::builder::{Builder, Place};

/// A load or a store, with the object that it is sure to go through.
type Access = (InstId, Place);

/// Those that have no type yet.
fn accesses(b: &Builder) -> Vec<Access> {
    let object = |id: InstId| {
        let inst = &b.body[id];
        let place = b.known_place(inst.access()?.0)?;
        let is_chosen =
            b.body.definition(place.root).is_some_and(|it| matches!(it.op, Op::Select | Op::Phi));
        let is_typed = inst.attachments.iter().any(|it| it.kind() == "tbaa");
        let suits = matches!(inst.op, Op::Load(_) | Op::Store(_)) && !is_chosen;
        (suits && !is_typed).then_some((id, place))
    };
    b.body.insts().filter_map(object).collect()
}

pub fn add_aliasing(b: &mut Builder) {
    let accesses = accesses(b);
    // A callee cannot know what its caller has said of the same memory.
    if accesses.len() < 2 || b.is_callee() {
        return;
    }
    match b.choices.below(16) {
        13 | 14 => add_types(b, &accesses),
        15 => add_scopes(b, accesses),
        _ => {}
    }
}

fn roots(accesses: &[Access]) -> Vec<Value> {
    let mut roots: Vec<_> = accesses.iter().map(|(_, place)| place.root).collect();
    roots.sort();
    roots.dedup();
    roots
}

fn offset(bytes: i64) -> Metadata {
    Metadata::Constant(Constant::int(Type::I64, bytes.into()).into())
}

fn named(b: &mut Builder, name: String, fields: &[Metadata]) -> Metadata {
    new_node(b, false, [&[Metadata::String(name.into())], fields].concat())
}

fn char_type(b: &mut Builder) -> Metadata {
    let root = named(b, "types".into(), &[]);
    named(b, "char".into(), &[root, offset(0)])
}

fn add_tag(b: &mut Builder, id: InstId, base: &Metadata, accessed: &Metadata) {
    let tag = new_node(b, false, vec![base.clone(), accessed.clone(), offset(0)]);
    b.body[id].attachments.push(Attachment::Other("tbaa".into(), tag));
}

/// Gives each access to `object`, but for the `earlier` ones, one of two types. A tag binds only an
/// access that runs, so that is true of the runs in which no cell meets both.
pub fn add_mixed_types(b: &mut Builder, object: Value, earlier: &[InstId]) {
    let char = char_type(b);
    let types = ["this", "that"].map(|name| named(b, name.into(), &[char.clone(), offset(0)]));
    for (id, place) in accesses(b) {
        if place.root == object && !earlier.contains(&id) {
            let ty = &types[b.choices.below(2)];
            add_tag(b, id, ty, ty);
        }
    }
}

/// Each object holds one of two types. Some accesses go through a struct, some as `char`.
fn add_types(b: &mut Builder, accesses: &[Access]) {
    let char = char_type(b);
    for object in roots(accesses) {
        let cell = b.place(object).cell;
        let name = format!("{cell}.{}", b.choices.below(2));
        let scalar = named(b, name.clone(), &[char.clone(), offset(0)]);
        let fields = [scalar.clone(), offset(0), scalar.clone(), offset(b.size_of(cell))];
        let pair = named(b, format!("pair.{name}"), &fields);
        for &(id, place) in accesses.iter().filter(|(_, place)| place.root == object) {
            let inst = &b.body[id];
            let ty = if inst.ty == Type::Void { b.ty(inst.operands[0]) } else { inst.ty };
            let is_whole = ty == cell && place.align >= b.size_of(cell) as u64;
            let is_first = inst.access().is_some_and(|(pointer, _)| pointer == object);
            let (base, accessed) = match b.choices.below(10) {
                8 => continue,
                0..3 if is_whole && is_first => (&pair, &scalar),
                0..8 if is_whole => (&scalar, &scalar),
                _ => (&char, &char),
            };
            add_tag(b, id, base, accessed);
        }
    }
}

/// A scope for each object, declared for the whole call, or anew for each run of one block.
fn add_scopes(b: &mut Builder, mut accesses: Vec<Access>) {
    let mut block = b.body.entry();
    if b.choices.coin() {
        block = b.body.block_of(b.choices.pick(&accesses).0).unwrap_or(block);
        accesses.retain(|&(id, _)| b.body.block_of(id) == Some(block));
    }
    let distinct = |b: &mut Builder, rest: &[Metadata]| {
        let itself = Metadata::Node(b.module.metadata.next_key());
        new_node(b, true, [&[itself], rest].concat())
    };
    let (domain, objects) = ([distinct(b, &[])], roots(&accesses));
    let scopes: Vec<_> = objects.iter().map(|_| distinct(b, &domain)).collect();
    for (&object, scope) in objects.iter().zip(&scopes) {
        let own = new_node(b, false, vec![scope.clone()]);
        let others = new_node(b, false, scopes.iter().filter(|&it| it != scope).cloned().collect());
        let list = b.body.constant(Constant::Metadata(Arc::new(own.clone())));
        let declaration = b.call_to(Intrinsic::NoAliasScopeDecl, Type::Void, &[list]);
        b.body.insert(block, b.body.first_insertion_index(block), declaration);
        for &(id, _) in accesses.iter().filter(|(_, place)| place.root == object) {
            for (kind, node) in [("alias.scope", &own), ("noalias", &others)] {
                if !b.choices.chance(15) {
                    b.body[id].attachments.push(Attachment::Other(kind.into(), node.clone()));
                }
            }
        }
    }
}
