//! Whether an optimizer left a function as it was, with all that it reaches.

use cranelift_entity::SecondaryMap;
use misfold_ir::{
    Attachment, AttrList, Attrs, BlockId, Body, Constant, GlobalId, GlobalKind, Inst, InstId, Op,
    Value,
};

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
                Some(other) if Same(addresses).globals(id, other) => {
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
        !reaches_change && Same(addresses).globals(source, target)
    }
}

fn counterpart(addresses: &AddressMap, source: GlobalId) -> Option<GlobalId> {
    addresses.global_of(Side::Target, addresses.object_of(Side::Source, source))
}

/// Equality between a part of the source and a part of the target, but for names and inert marks.
struct Same<'a, 'm>(&'a AddressMap<'m>);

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

impl Same<'_, '_> {
    fn globals(&self, source: GlobalId, target: GlobalId) -> bool {
        let (a, b) = (&self.0.module(Side::Source)[source], &self.0.module(Side::Target)[target]);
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
            ) => counterpart(self.0, *a) == Some(*b),
            (Constant::Expr(a), Constant::Expr(b)) => {
                (&a.op, a.flags, a.ty) == (&b.op, b.flags, b.ty)
            }
            (Constant::Aggregate(a, _), Constant::Aggregate(b, _))
            | (Constant::Wrapped(a, ..), Constant::Wrapped(b, ..)) => a == b,
            (Constant::Metadata(_), Constant::Metadata(_)) => true,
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
            same_operation(x, y)
                && all_pairs(&x.operands, &y.operands, same_value)
                && all_pairs(&x.blocks, &y.blocks, |&x, &y| p.blocks[x] == q.blocks[y])
        })
    }
}

fn same_operation(a: &Inst, b: &Inst) -> bool {
    let same_op = match (&a.op, &b.op) {
        (Op::Call(x), Op::Call(y)) | (Op::Invoke(x), Op::Invoke(y)) => {
            (x.ty, x.tail, &x.convention, &x.bundles) == (y.ty, y.tail, &y.convention, &y.bundles)
                && same_lists(&x.attrs, &y.attrs)
        }
        (x, y) => x == y,
    };
    let is_in = |one: &Inst, other: &Inst| {
        one.attachments.iter().all(|attachment| match attachment {
            Attachment::Other(kind, _) => {
                is_inert_attachment(kind)
                    || other.attachments.iter().any(|known| known.kind() == kind)
            }
            _ => other.attachments.contains(attachment),
        })
    };
    same_op && (a.ty, a.flags) == (b.ty, b.flags) && is_in(a, b) && is_in(b, a)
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
