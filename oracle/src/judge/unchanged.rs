//! Whether an optimizer left a function as it was, with all that it reaches.

use std::cell::RefCell;

use crate::lower::must_progress;
use cranelift_entity::SecondaryMap;
use misfold_ir::{
    Attachment, AttrList, Attrs, BlockId, Body, Constant, GlobalId, GlobalKind, Inst, InstId,
    Metadata, MetadataId, Op, Value,
};
use rustc_hash::FxHashMap;

use super::annotations::{is_inert_attachment, is_inert_attribute};
use crate::addresses::AddressMap;
use crate::rules::Side;

/// The source's globals that differ in the target, or that reach one that does.
pub struct Changes {
    differs: SecondaryMap<GlobalId, bool>,
}

impl Changes {
    pub fn new(addresses: &AddressMap) -> Changes {
        let source = addresses.module(Side::Source);
        let mut users = SecondaryMap::<GlobalId, Vec<GlobalId>>::new();
        let mut pending = Vec::new();
        for &id in source.globals() {
            match counterpart(addresses, id) {
                Some(other) if Same::new(addresses).globals(id, other) => {
                    source[id].visit_globals(&mut |used| users[used].push(id))
                }
                _ => pending.push(id),
            }
        }
        let mut differs = SecondaryMap::new();
        while let Some(id) = pending.pop() {
            differs[id] = true;
            pending.append(&mut users[id]);
        }
        Changes { differs }
    }

    /// Whether the changes leave `source` the same as `target`, which may have another name.
    pub fn spare(&self, addresses: &AddressMap, source: GlobalId, target: GlobalId) -> bool {
        if counterpart(addresses, source) == Some(target) {
            return !self.differs[source];
        }
        let mut reaches_change = false;
        addresses.module(Side::Source)[source]
            .visit_globals(&mut |used| reaches_change |= self.differs[used]);
        !reaches_change && Same::new(addresses).globals(source, target)
    }
}

fn counterpart(addresses: &AddressMap, source: GlobalId) -> Option<GlobalId> {
    addresses.global_of(Side::Target, addresses.object_of(Side::Source, source))
}

/// Equality between a part of the source and a part of the target, but for names and inert marks.
struct Same<'a, 'm> {
    addresses: &'a AddressMap<'m>,
    /// The metadata nodes of the two sides that have been taken for each other.
    nodes: RefCell<[FxHashMap<MetadataId, MetadataId>; 2]>,
}

/// Each instruction's and each block's position in its body.
struct Positions {
    insts: SecondaryMap<InstId, u32>,
    blocks: SecondaryMap<BlockId, u32>,
}

impl Positions {
    fn of(body: &Body) -> Positions {
        let (mut insts, mut blocks) = (
            SecondaryMap::with_capacity(body.inst_capacity()),
            SecondaryMap::with_capacity(body.block_capacity()),
        );
        body.insts().zip(0..).for_each(|(inst, position)| insts[inst] = position);
        body.order.iter().zip(0..).for_each(|(&block, position)| blocks[block] = position);
        Positions { insts, blocks }
    }
}

fn all_pairs<T>(a: &[T], b: &[T], mut same: impl FnMut(&T, &T) -> bool) -> bool {
    a.len() == b.len() && a.iter().zip(b).all(|(a, b)| same(a, b))
}

impl<'a, 'm> Same<'a, 'm> {
    fn new(addresses: &'a AddressMap<'m>) -> Self {
        Same { addresses, nodes: RefCell::default() }
    }

    /// Nodes are the same if they pair off one to one, so that two scopes are not taken for one.
    fn metadata(&self, a: &Metadata, b: &Metadata) -> bool {
        let [source, target] = [Side::Source, Side::Target].map(|side| self.addresses.module(side));
        let mut pending = vec![(a, b)];
        while let Some((a, b)) = pending.pop() {
            if let (&Metadata::Node(a), &Metadata::Node(b)) = (a, b) {
                let [forth, back] = &mut *self.nodes.borrow_mut();
                match (forth.insert(a, b), back.insert(b, a)) {
                    (None, None) => {}
                    known if known == (Some(b), Some(a)) => continue,
                    _ => return false,
                }
            }
            match (source.node(a), target.node(b), a, b) {
                (Some(a), Some(b), ..) if a.kind == b.kind && a.fields.len() == b.fields.len() => {
                    pending
                        .extend(a.fields.iter().zip(&b.fields).map(|(a, b)| (&a.value, &b.value)))
                }
                (_, _, Metadata::Constant(a), Metadata::Constant(b)) if self.constants(a, b) => {}
                (None, None, Metadata::Local(_), Metadata::Local(_)) => {}
                (None, None, Metadata::Null | Metadata::String(_) | Metadata::Text(_), _)
                    if a == b => {}
                _ => return false,
            }
        }
        true
    }

    fn operations(&self, a: &Inst, b: &Inst) -> bool {
        let same_op = match (&a.op, &b.op) {
            (Op::Call(x), Op::Call(y)) | (Op::Invoke(x), Op::Invoke(y)) => {
                (x.ty, x.tail, &x.convention, &x.bundles)
                    == (y.ty, y.tail, &y.convention, &y.bundles)
                    && same_lists(&x.attrs, &y.attrs)
            }
            (x, y) => x == y,
        };
        let matters =
            |it: &&Attachment| !is_inert_attachment(it.kind()) && it.kind() != "llvm.loop";
        let is_in_target = |own: &Attachment| {
            b.attachments.iter().any(|other| match (own, other) {
                (Attachment::Other(p, x), Attachment::Other(q, y)) => p == q && self.metadata(x, y),
                _ => own == other,
            })
        };
        let counts = [a, b].map(|inst| inst.attachments.iter().filter(matters).count());
        let progress = [(a, Side::Source), (b, Side::Target)]
            .map(|(inst, side)| must_progress(self.addresses.module(side), inst));
        same_op
            && (a.ty, a.flags, counts[0], progress[0]) == (b.ty, b.flags, counts[1], progress[1])
            && a.attachments.iter().filter(matters).all(is_in_target)
    }

    fn globals(&self, source: GlobalId, target: GlobalId) -> bool {
        let (a, b) = (
            &self.addresses.module(Side::Source)[source],
            &self.addresses.module(Side::Target)[target],
        );
        match (&a.kind, &b.kind) {
            (GlobalKind::Variable(x), GlobalKind::Variable(y)) => {
                (x.ty, x.constant, a.align) == (y.ty, y.constant, b.align)
                    && all_pairs(x.initializer.as_slice(), y.initializer.as_slice(), |x, y| {
                        self.constants(x, y)
                    })
            }
            (GlobalKind::Function(x), GlobalKind::Function(y)) => {
                (x.ty, &x.convention) == (y.ty, &y.convention)
                    // A declaration behaves as the source says, whatever the target adds to it.
                    && all_pairs(x.body.as_slice(), y.body.as_slice(), |p, q| same_lists(&x.attrs, &y.attrs) && self.bodies(p, q))
            }
            (GlobalKind::Alias { aliasee: x, .. }, GlobalKind::Alias { aliasee: y, .. })
            | (GlobalKind::IFunc { resolver: x, .. }, GlobalKind::IFunc { resolver: y, .. }) => {
                self.constants(x, y)
            }
            _ => false,
        }
    }

    fn constants(&self, a: &Constant, b: &Constant) -> bool {
        let same_head = match (a, b) {
            (Constant::Global(a, _), Constant::Global(b, _))
            | (
                Constant::BlockAddress { function: a, .. },
                Constant::BlockAddress { function: b, .. },
            ) => counterpart(self.addresses, *a) == Some(*b),
            (Constant::Expr(a), Constant::Expr(b)) => {
                (&a.op, a.flags, a.ty) == (&b.op, b.flags, b.ty)
            }
            (Constant::Aggregate(a, _), Constant::Aggregate(b, _))
            | (Constant::Wrapped(a, ..), Constant::Wrapped(b, ..)) => a == b,
            (Constant::Metadata(a), Constant::Metadata(b)) => self.metadata(a, b),
            // One side may spell out what the other writes as `zeroinitializer`.
            _ => return a == b || a.ty() == b.ty() && a.is_zero() && b.is_zero(),
        };
        same_head && all_pairs(a.parts(), b.parts(), |a, b| self.constants(a, b))
    }

    fn bodies(&self, a: &Body, b: &Body) -> bool {
        if !all_pairs(&a.order, &b.order, |&x, &y| a[x].insts().len() == b[y].insts().len()) {
            return false;
        }
        let (p, q) = (Positions::of(a), Positions::of(b));
        let same_value = |x: &Value, y: &Value| match (*x, *y) {
            (Value::Inst(x), Value::Inst(y)) => p.insts[x] == q.insts[y],
            (Value::Const(x), Value::Const(y)) => self.constants(&a[x], &b[y]),
            _ => x == y,
        };
        a.insts().zip(b.insts()).map(|(x, y)| (&a[x], &b[y])).all(|(x, y)| {
            self.operations(x, y)
                && all_pairs(&x.operands, &y.operands, same_value)
                && all_pairs(&x.blocks, &y.blocks, |&x, &y| p.blocks[x] == q.blocks[y])
        })
    }
}

fn same_lists(a: &AttrList, b: &AttrList) -> bool {
    let same = |a: &Attrs, b: &Attrs| {
        a == b
            || a.iter()
                .filter(|attr| !is_inert_attribute(attr))
                .eq(b.iter().filter(|attr| !is_inert_attribute(attr)))
    };
    same(&a.function, &b.function)
        && same(&a.result, &b.result)
        && (0..a.params.len().max(b.params.len())).all(|index| same(a.param(index), b.param(index)))
}
