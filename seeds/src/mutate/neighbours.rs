//! Every single edit of a function that a sweep tries.

use misfold_ir::{
    Attachment, Attr, Attrs, Constant, Feature, FloatPredicate, InstId, Int, IntPredicate, Op,
    Type, Value,
};
use strum::VariantArray;

use super::sites::{
    Site, free_sites, insert_before, is_anchor, live_insts, operand_at, rewrite, set_operand,
};
use super::values::{
    as_connective, can_swap, other_signedness, replace_inst, set_op, set_operation, swap,
};
use crate::annotations::{FLOAT_CLASSES, canonical, exact_flags, some_restriction};
use crate::builder::{Builder, is_numeric, width_of};
use crate::constants::{Real, signed_min, some_constant, wrap};
use crate::operands::{new_parameter, partner_of, resize};
use crate::operation::{Form, Operation, apply_to, closed_operations};
use crate::shapes::calls::{external_call, use_of};
use crate::shapes::flow::choose;
use crate::shapes::memory::store;
use crate::shapes::places::writable;
use crate::shapes::scalars::{assume, compare, connective, freeze, int_cast, select};
use crate::weights::Weights;

/// In the order in which a sweep tries them.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Kind {
    Flag,
    PoisonLane,
    Types,
    Use,
    Swap,
    Constant,
    Lane,
    /// A store, a call or an assumption comes in between.
    Between,
    Attribute,
    Operation,
    Operand,
    /// An operand goes through one more operation, which a longer pattern may ask for.
    Growth,
}

impl Kind {
    pub const NEAR: Weights<Kind> = &[
        (Kind::Flag, 16),
        (Kind::Constant, 30),
        (Kind::PoisonLane, 12),
        (Kind::Lane, 12),
        (Kind::Attribute, 20),
        (Kind::Swap, 5),
        (Kind::Use, 3),
        (Kind::Between, 2),
    ];
    pub const FAR: Weights<Kind> = &[
        (Kind::Operation, 25),
        (Kind::Operand, 18),
        (Kind::Growth, 25),
        (Kind::Constant, 16),
        (Kind::Flag, 7),
        (Kind::Swap, 6),
        (Kind::Between, 3),
    ];
}

pub(super) struct Edit {
    pub kind: Kind,
    inst: InstId,
    change: Box<dyn Fn(&mut Builder) + Send + Sync>,
}

impl Edit {
    /// Does nothing if an earlier edit has replaced its instruction.
    pub fn apply(&self, b: &mut Builder) {
        if b.body.block_of(self.inst).is_some() {
            (self.change)(b);
        }
    }
}

struct Lister<'l, 'a, 'bytes> {
    b: &'l Builder<'a, 'bytes>,
    edits: Vec<Edit>,
}

pub(super) fn edits_of(b: &Builder) -> Vec<Edit> {
    let (mut lister, insts, sites) =
        (Lister { b, edits: Vec::new() }, live_insts(b), free_sites(b));
    for &inst in &insts {
        lister.flags(inst);
        lister.operations(inst);
        lister.surroundings(inst);
        lister.result_promises(inst);
    }
    for (index, arg) in b.body.args.iter().enumerate() {
        for attr in promises(b, arg.ty) {
            lister.add(Kind::Attribute, insts[insts.len() - 1], move |b| {
                toggle(b.attrs.param_mut(index), &attr)
            });
        }
    }
    for &site in sites.iter().filter(|&&site| is_numeric(b.ty(operand_at(b, site)))) {
        lister.constants(site, &sites);
        lister.operands(site);
    }
    lister.edits
}

impl Lister<'_, '_, '_> {
    fn add<T>(
        &mut self,
        kind: Kind,
        inst: InstId,
        change: impl Fn(&mut Builder) -> T + Send + Sync + 'static,
    ) {
        self.edits.push(Edit { kind, inst, change: Box::new(move |b| drop(change(b))) });
    }

    fn rewrite(
        &mut self,
        kind: Kind,
        site: Site,
        new: impl Fn(&mut Builder, Value) -> Value + Send + Sync + 'static,
    ) {
        self.add(kind, site.0, move |b| rewrite(b, site, &new));
    }

    /// Each flag on its own, and then all at once.
    fn flags(&mut self, id: InstId) {
        let inst = &self.b.body[id];
        let allowed = exact_flags(self.b, &inst.op, inst.ty);
        let all = Some(allowed).filter(|all| all.iter().count() > 1);
        for flags in allowed.iter().chain(all) {
            self.add(Kind::Flag, id, move |b| {
                let allowed = exact_flags(b, &b.body[id].op, b.body[id].ty);
                b.body[id].flags = canonical((b.body[id].flags ^ flags) & allowed);
            });
        }
    }

    fn operations(&mut self, id: InstId) {
        let (b, inst) = (self.b, &self.b.body[id]);
        if can_swap(b, inst) {
            self.add(Kind::Swap, id, move |b| swap(b, id, false));
        }
        if matches!(inst.op, Op::ICmp(_) | Op::FCmp(_)) {
            self.add(Kind::Swap, id, move |b| swap(b, id, true));
        }
        if let Op::Cast(cast) = inst.op
            && let Some(other) = other_signedness(cast)
        {
            self.add(Kind::Operation, id, move |b| set_op(b, id, Op::Cast(other)));
        }
        if as_connective(b, inst).is_some() {
            self.add(Kind::Swap, id, move |b| {
                let (op, operands) = as_connective(b, &b.body[id])?;
                let short_circuit = b.body[id].op != Op::Select;
                replace_inst(b, id, |b| connective(b, op, short_circuit, operands))
            });
        }
        if let Op::Shuffle(mask) = &inst.op
            && !inst.ty.is_scalable()
        {
            let sources = 2 * b.ty(inst.operands[0]).member_count() as u32;
            let hole = b.has(Feature::PoisonShuffleHoles).then_some(None);
            for index in 0..mask.len().min(8) {
                for lane in [0, sources / 2, sources - 1].map(Some).into_iter().chain(hole) {
                    let kind = if lane.is_some() { Kind::Lane } else { Kind::PoisonLane };
                    self.add(kind, id, move |b| {
                        if let Op::Shuffle(mask) = &mut b.body[id].op {
                            mask[index] = lane
                        }
                    });
                }
            }
        }
        let Some(old) = Operation::of(b.module, &b.body, inst) else { return };
        let others = match old {
            Operation::ICmp(_) => {
                IntPredicate::VARIANTS.iter().copied().map(Operation::ICmp).collect()
            }
            Operation::FCmp(_) => {
                FloatPredicate::VARIANTS[1..15].iter().copied().map(Operation::FCmp).collect()
            }
            _ if b.ty(inst.operands[0]) == inst.ty => closed_operations(b, inst.ty),
            _ => Vec::new(),
        };
        for new in others.into_iter().filter(|&new| new != old && new.arity() == old.arity()) {
            self.add(Kind::Operation, id, move |b| set_operation(b, id, new));
        }
        if matches!(old, Operation::Intrinsic(intrinsic) if intrinsic.form == Form::Edged) {
            self.add(Kind::Flag, id, move |b| {
                let is_set = !b.body.as_constant(b.body[id].operands[1])?.is_zero();
                b.body[id].operands[1] = b.body.constant(Constant::bool(!is_set));
                Some(())
            });
        }
    }

    fn surroundings(&mut self, id: InstId) {
        let inst = &self.b.body[id];
        if !is_anchor(inst) || inst.op.is_terminator() {
            return;
        }
        self.add(Kind::Between, id, move |b| insert_before(b, id, external_call));
        self.add(Kind::Between, id, move |b| insert_before(b, id, assume));
        // Which pointer is written, and how, is drawn.
        for _ in 0..if inst.access().is_some() || inst.call().is_some() { 4 } else { 1 } {
            self.add(Kind::Between, id, move |b| {
                insert_before(b, id, |b| {
                    let pointer = writable(b);
                    store(b, pointer);
                })
            });
        }
        if matches!(inst.op, Op::Load(access) | Op::Store(access) if access.is_plain()) {
            for (align, volatile) in [(1, false), (16, false), (1, true)] {
                self.add(Kind::Flag, id, move |b| {
                    if let Op::Load(access) | Op::Store(access) = &mut b.body[id].op {
                        (access.align, access.volatile) = (align, volatile);
                    }
                });
            }
        }
    }

    /// What a call, a load or the function may promise of its result.
    fn result_promises(&mut self, id: InstId) {
        let (b, inst) = (self.b, &self.b.body[id]);
        let ty = if inst.op == Op::Ret { b.result().unwrap_or(Type::Void) } else { inst.ty };
        if inst.call().is_some() && is_numeric(ty) {
            self.add(Kind::Attribute, id, move |b| {
                let attr = some_restriction(b, ty)?;
                b.body[id].call_mut().map(|call| call.attrs.result.insert(attr))
            });
        }
        for attr in promises(b, ty) {
            match (&inst.op, as_attachment(b, &attr)) {
                (Op::Ret, _) => {
                    self.add(Kind::Attribute, id, move |b| toggle(&mut b.attrs.result, &attr))
                }
                (Op::Call(_), _) => self.add(Kind::Attribute, id, move |b| {
                    b.body[id].call_mut().map(|call| toggle(&mut call.attrs.result, &attr))
                }),
                (Op::Load(_), Some(new)) if !ty.is_vector() => {
                    self.add(Kind::Attribute, id, move |b| {
                        b.body[id].attachments.retain(|old| old.kind() != new.kind());
                        b.body[id].attachments.push(new.clone());
                    })
                }
                _ => {}
            }
        }
    }

    /// Each related constant, in this place and in all that have the same one. Then its lanes.
    fn constants(&mut self, site: Site, sites: &[Site]) {
        let (b, value) = (self.b, operand_at(self.b, site));
        let Some(old) = b.body.as_constant(value) else { return };
        let (ty, lane) = (old.ty(), old.parts().first().unwrap_or(old));
        let alike: Vec<_> =
            sites.iter().copied().filter(|&it| operand_at(b, it) == value).collect();
        let groups = [vec![site]]
            .into_iter()
            .chain(Some(alike).filter(|all| all.len() > 1 && all[0] == site));
        let related = related_constants(b, lane);
        for group in groups {
            related.iter().for_each(|new| {
                self.set(Kind::Constant, group.clone(), Constant::splat(ty, new.clone()))
            });
        }
        if ty.is_vector() && !ty.is_scalable() && old.parts().len() > 1 {
            for index in [0, old.parts().len() - 1] {
                let poison = (Kind::PoisonLane, &Constant::Poison(ty.scalar()));
                for (kind, lane) in
                    related.iter().take(5).map(|it| (Kind::Lane, it)).chain([poison])
                {
                    let mut new = old.clone();
                    new.parts_mut()[index] = lane.clone();
                    self.set(kind, vec![site], new);
                }
            }
        }
    }

    fn set(&mut self, kind: Kind, sites: Vec<Site>, new: Constant) {
        self.add(kind, sites[0].0, move |b| {
            let new = b.body.constant(new.clone());
            sites.iter().for_each(|&site| set_operand(b, site, new));
        });
    }

    fn operands(&mut self, site: Site) {
        let (b, value) = (self.b, operand_at(self.b, site));
        let ty = b.ty(value);
        self.rewrite(Kind::Operand, site, move |b, _| new_parameter(b, ty));
        for _ in 0..3 {
            self.rewrite(Kind::Operand, site, partner_of);
        }
        if b.body.as_constant(value).is_some() {
            return;
        }
        self.rewrite(Kind::Operand, site, move |b, _| some_constant(b, ty));
        self.rewrite(Kind::Use, site, |b, value| {
            let call = use_of(b, value);
            b.emit(call);
            value
        });
        self.rewrite(Kind::Use, site, |b, value| (compare(b, value), value).1);
        for operation in closed_operations(b, ty) {
            self.rewrite(Kind::Growth, site, move |b, value| apply_to(b, operation, value));
        }
        self.rewrite(Kind::Growth, site, freeze);
        self.rewrite(Kind::Growth, site, select);
        self.rewrite(Kind::Growth, site, |b, value| {
            let other = partner_of(b, value);
            choose(b, [value, other])
        });
        for _ in 0..if ty.scalar().is_int() { 4 } else { 0 } {
            self.rewrite(Kind::Growth, site, move |b, value| {
                let cast = int_cast(b, value);
                resize(b, cast, ty)
            });
        }
    }
}

fn toggle(attrs: &mut Attrs, attr: &Attr) {
    if attrs.get(attr.key()) == Some(attr) {
        attrs.retain(|other| other != attr);
    } else {
        attrs.insert(attr.clone());
    }
}

/// The attributes that a value of `ty` may have. The ranges shut out just one of the function's
/// constants, or all that lies on one side of it, since those are the values that it tests for.
fn promises(b: &Builder, ty: Type) -> Vec<Attr> {
    let mut attrs = match ty.scalar() {
        Type::Int(width @ 2..) => {
            let (min, bits) = (signed_min(width), i128::from(width));
            let mut ranges = vec![(0, min), (1, 0), (1, bits + 1), (0, bits), (min + 1, min)];
            for &it in b.constants().iter().take(4) {
                ranges.extend([(it.wrapping_add(1), it), (0, it), (it, min)]);
            }
            let ranges =
                ranges.into_iter().map(|range| [range.0, range.1].map(|it| Int::signed(width, it)));
            ranges
                .filter(|[start, end]| start != end)
                .map(|[start, end]| Attr::Range(start, end))
                .collect()
        }
        Type::Float(_) => FLOAT_CLASSES.map(Attr::NoFpClass).to_vec(),
        Type::Ptr(_) if ty.is_ptr() => {
            vec![Attr::flag("nonnull"), Attr::Align(8), Attr::Dereferenceable(8)]
        }
        Type::Int(_) => Vec::new(),
        _ => return Vec::new(),
    };
    attrs.insert(0, Attr::flag("noundef"));
    attrs.retain(|attr| b.module.dialect.has_attribute(attr.key()));
    attrs
}

fn as_attachment(b: &Builder, attr: &Attr) -> Option<Attachment> {
    match attr {
        Attr::Range(start, end) => Some(Attachment::Range(vec![(start.clone(), end.clone())])),
        Attr::NoFpClass(classes) if b.has(Feature::NoFpClassMetadata) => {
            Some(Attachment::NoFpClass(*classes))
        }
        _ if attr.key() == "nonnull" => Some(Attachment::NonNull),
        _ => (attr.key() == "noundef").then_some(Attachment::NoUndef),
    }
}

/// The scalars to try in place of `old`, its nearest first.
fn related_constants(b: &Builder, old: &Constant) -> Vec<Constant> {
    let mut related = Vec::new();
    if let Type::Float(kind) = old.ty() {
        let near = [0.0, f64::INFINITY, 1.0, f64::NAN, 2.0, 0.5, 3.0].map(Real::Near);
        for real in near.into_iter().chain([Real::Largest, Real::SmallestNormal, Real::Smallest]) {
            related.extend([false, true].map(|negated| real.constant(kind, negated)));
        }
    } else if old.ty().is_int() {
        let width = width_of(old.ty());
        let (it, min, bits) = (
            old.as_int().and_then(Int::to_i128).unwrap_or(0),
            signed_min(width),
            i128::from(width),
        );
        let mut values =
            vec![it.wrapping_add(1), it.wrapping_sub(1), 0, -1, min, 1, 2, -2, !min, min + 1];
        values.extend([it.wrapping_neg(), !it, it << 1, it >> 1, it ^ min, bits - 1, bits]);
        // The same in the low half, for a fold that truncates it.
        values.push(it.wrapping_add(1 << (width / 2).min(126)));
        for &other in b.constants().iter().filter(|&&other| other != it).take(3) {
            let power = 1i128 << other.rem_euclid(bits.min(128));
            values.extend([
                other,
                other.wrapping_add(1),
                other.wrapping_sub(1),
                other.wrapping_neg(),
                !other,
            ]);
            values.extend([
                power,
                power.wrapping_sub(1),
                power.wrapping_neg(),
                bits.wrapping_sub(other),
            ]);
        }
        related.extend(values.into_iter().map(|value| Constant::int(old.ty(), wrap(width, value))));
    }
    let mut seen = rustc_hash::FxHashSet::from_iter([old.clone()]);
    related.retain(|constant| seen.insert(constant.clone()));
    related
}
