//! Loads, stores and copies. Memory is always initialised, and pointers are never punned.

use misfold_ir::{
    Access, Attr, CastOp, Constant, Feature, FloatKind, Inst, IntPredicate, Intrinsic, Op,
    Ordering, Type, Value, VectorType,
};

use super::flow::choose;
use super::places::{
    bounded, neighbour, new_object, offset_from, pick_pointer, pointer_parameter, readable,
};
use super::scalars::arithmetic;
use super::{Shape, some_statements, statement};
use crate::annotations::{flagged, load_attachments};
use crate::builder::{Builder, Place};
use crate::constants::{lanes_of, scalar_constant};
use crate::operands::{pick, some_value, value_or_constant};

/// The type to access `place` at: its cell, a vector of cells, or now and then another.
fn access_type(b: &mut Builder, place: Place) -> Type {
    let ty = match b.mix.vector {
        _ if b.choices.chance(b.mix.punning) => b.choices.pick(&[
            Type::I8,
            Type::I16,
            Type::I32,
            Type::I64,
            Type::Float(FloatKind::Float),
            Type::vector(Type::I16, 2),
        ]),
        Some(VectorType { lanes, scalable: false, .. }) if b.choices.chance(65) => {
            Type::vector(place.cell, lanes)
        }
        _ => place.cell,
    };
    if b.size_of(ty) <= place.above { ty } else { place.cell }
}

fn some_access(b: &mut Builder, place: Place, ty: Type, write: bool) -> Access {
    let natural = place.align.min((b.size_of(ty) as u64).next_power_of_two());
    let mut access = Access::aligned(if b.choices.chance(b.mix.unaligned) { 1 } else { natural });
    if b.choices.chance(b.mix.ordered) {
        let strong = if write { Ordering::Release } else { Ordering::Acquire };
        let orderings = [Ordering::Unordered, Ordering::Monotonic, strong, Ordering::SeqCst];
        if (ty.is_int() || ty.is_float()) && b.choices.chance(70) {
            access.ordering = Some(b.choices.pick(&orderings));
        } else {
            access.volatile = !place.private;
        }
    }
    access
}

pub fn load(b: &mut Builder, pointer: Value) -> Value {
    let ty = access_type(b, b.place(pointer));
    let Some(raw) = byte_type(b, ty) else { return load_as(b, ty, pointer) };
    let bytes = load_as(b, raw, pointer);
    b.plain(Op::Cast(CastOp::BitCast), ty, &[bytes])
}

/// Now and then, the byte type with the size of `ty`, in a release that has one.
fn byte_type(b: &mut Builder, ty: Type) -> Option<Type> {
    let is_wanted = b.has(Feature::ByteType) && b.choices.chance(b.mix.punning / 2 + 2);
    is_wanted.then(|| Type::Byte(b.module.layout.bit_size(ty) as u32))
}

pub fn load_as(b: &mut Builder, ty: Type, pointer: Value) -> Value {
    let access = some_access(b, b.place(pointer), ty, false);
    let attachments = load_attachments(b, ty);
    b.emit(Inst { attachments, ..Inst::new(Op::Load(access), ty, [pointer]) })
}

pub fn store(b: &mut Builder, pointer: Value) {
    let ty = access_type(b, b.place(pointer));
    let value = match b.choices.below(10) {
        0 | 1 => whole_constant(b, ty),
        2 | 3 => {
            let old = load_as(b, ty, pointer);
            if b.choices.chance(15) { old } else { arithmetic(b, old) }
        }
        _ => some_value(b, ty),
    };
    let raw = byte_type(b, ty);
    let value = raw.map_or(value, |raw| b.plain(Op::Cast(CastOp::BitCast), raw, &[value]));
    store_value(b, value, pointer);
}

/// A constant with no poison lane, which a wider load would spread.
fn whole_constant(b: &mut Builder, ty: Type) -> Value {
    let constant = if b.choices.chance(30) {
        Constant::zero(ty)
    } else {
        lanes_of(b, ty, false, |b| scalar_constant(b, ty.scalar()))
    };
    b.body.constant(constant)
}

pub fn store_value(b: &mut Builder, value: Value, pointer: Value) {
    let access = some_access(b, b.place(pointer), b.ty(value), true);
    b.plain(Op::Store(access), Type::Void, &[value, pointer]);
}

/// Chooses between two pointers and goes through the result, amid accesses to the two.
pub fn chosen_pointer(b: &mut Builder) {
    let first = readable(b);
    let place = b.place(first);
    let other = pick(b, |b, it| {
        let fits = |it: Place| it.cell == place.cell && it.above >= b.size_of(it.cell);
        it != first && b.known_place(it).is_some_and(fits)
    });
    let second = other.filter(|_| b.choices.chance(70)).unwrap_or_else(|| {
        let object = new_object(b, true, false);
        if b.place(object).cell == place.cell { object } else { offset_from(b, first) }
    });
    for pointer in [first, second] {
        match b.choices.below(8) {
            0..6 => drop(load(b, pointer)),
            6 if b.place(pointer).writable => store(b, pointer),
            _ => {}
        }
        maybe_clobber(b);
    }
    let chosen = choose_pointer(b, [first, second]);
    maybe_clobber(b);
    if b.place(chosen).writable && b.choices.chance(25) {
        store(b, chosen);
    } else {
        load(b, chosen);
    }
}

/// Whether two records are equal, found field by field and no further than the first difference.
pub fn compare_records(b: &mut Builder) {
    let cell = Type::Int(8 * b.size_of(b.mix.cell) as u32);
    let fields = b.choices.within(2..=4);
    let records = [(); 2].map(|()| {
        let record = pointer_parameter(b, cell, false);
        let known = (fields + b.choices.pick(&[1, 1, 0, -1])) * b.size_of(cell);
        let attrs = b.attrs.param_mut(b.body.args.len() - 1);
        attrs.insert(Attr::Dereferenceable(known as u64));
        record
    });
    let (mut join, mut incoming) = (b.label(), Vec::new());
    let first = b.choices.within(0..=fields);
    for turn in 1..=fields {
        let field = (first + turn) % (fields + i64::from(b.choices.chance(10)));
        let pair = records.map(|record| {
            let pointer = neighbour(b, record, field);
            load_as(b, cell, pointer)
        });
        let is_equal = flagged(b, Op::ICmp(IntPredicate::Eq), Type::I1, &pair);
        if b.choices.chance(10) {
            statement(b, Some(Shape::Store));
        }
        if turn == fields {
            incoming.push((is_equal, b.block()));
            b.jump(&mut join);
        } else {
            let mut next = b.label();
            incoming.push((b.body.int(Type::I1, 0), b.block()));
            b.branch(is_equal, &mut next, &mut join);
            b.arrive(&next);
        }
    }
    b.arrive(&join);
    b.emit(Inst::phi(Type::I1, incoming));
}

/// Now and then, something that may get in the way of a fold.
fn maybe_clobber(b: &mut Builder) {
    if b.choices.chance(25) && b.mix.statements > 0 {
        let writes = [Shape::Store, Shape::Store, Shape::Transfer, Shape::ExternalCall];
        let write = b.choices.pick(&writes);
        let shape = b.choices.chance(65).then_some(write);
        statement(b, shape);
    }
}

/// One of two pointers, by a `select` or a `phi`.
pub fn choose_pointer(b: &mut Builder, options: [Value; 2]) -> Value {
    let chosen = choose(b, options);
    let place = b.place(options[0]).either(b.place(options[1]), chosen);
    b.placed(chosen, place)
}

/// `memset`, `memcpy` or `memmove` into `to`, or a copy by a load and a store.
pub fn transfer(b: &mut Builder, to: Value) {
    let place = b.place(to);
    let from = pick_pointer(b, |it| it.cell == place.cell).filter(|_| b.choices.chance(60));
    let room = from.map_or(place.above, |from| b.place(from).above.min(place.above));
    let size = b.size_of(place.cell);
    let cells = b.choices.pick(&[1, 2, 2, 3, 4, 4, 8, 16]).min(room / size);
    if let Some(from) = from.filter(|_| cells <= 4 && b.choices.chance(20)) {
        let whole = Type::array(place.cell, cells as u64);
        let whole = byte_type(b, whole).unwrap_or(whole);
        let value = load_as(b, whole, from);
        return store_value(b, value, to);
    }
    let length = match b.choices.below(10) {
        0 => bounded(b, b.index_type(), cells * size),
        _ => b.body.int(b.index_type(), (cells * size).into()),
    };
    copy_or_set(b, to, from, length);
}

/// Copies `length` bytes from `from`, or sets them if there is none.
fn copy_or_set(b: &mut Builder, to: Value, from: Option<Value>, length: Value) {
    let (name, source) = match from {
        Some(from) if b.place(from).root == b.place(to).root => (Intrinsic::Memmove, from),
        Some(from) if b.choices.chance(25) => (Intrinsic::Memmove, from),
        Some(from) => (Intrinsic::Memcpy, from),
        None if b.choices.chance(20) => (Intrinsic::Memset, some_value(b, Type::I8)),
        None => (Intrinsic::Memset, whole_constant(b, Type::I8)),
    };
    let volatile = b.body.int(Type::I1, 0);
    let mut call = b.call_to(name, Type::Void, &[to, source, length, volatile]);
    for (index, pointer) in [to].into_iter().chain(from).enumerate() {
        let align = Attr::Align(b.place(pointer).align);
        if b.choices.coin() {
            call.call_mut().expect("it is a call").attrs.param_mut(index).insert(align);
        }
    }
    b.emit(call);
}

fn stack_slot(b: &mut Builder, ty: Type, cell: Type) -> Value {
    let align = b.module.layout.preferred_align(cell);
    let entry = b.body.entry();
    let slot = b.body.insert(entry, 0, Inst::new(Op::alloca(ty, align), Type::PTR, [])).into();
    b.placed(slot, Place { private: true, ..Place::new(slot, b.size_of(ty), align, cell) })
}

/// A local variable, which lasts to the end of the function or only between lifetime markers.
pub fn local(b: &mut Builder) {
    let cells = b.choices.pick(&[1, 1, 2, 4, 4, 8]);
    let slot = uninitialised_local(b, cells);
    let is_scoped = b.choices.chance(30);
    let outside = b.scope().len();
    if is_scoped {
        b.call(Intrinsic::LifetimeStart, Type::Void, &[slot]);
    }
    initialise(b, slot);
    use_local(b, slot);
    if is_scoped {
        b.call(Intrinsic::LifetimeEnd, Type::Void, &[slot]);
        forget_pointers(b, outside);
    }
}

pub fn use_local(b: &mut Builder, slot: Value) {
    some_statements(b, 1, 3);
    if b.choices.coin() {
        let part = if b.choices.coin() { offset_from(b, slot) } else { slot };
        load(b, part);
    }
}

/// Takes the pointers that come after the first `outside` values out of the scope.
pub fn forget_pointers(b: &mut Builder, outside: usize) {
    for value in b.scope().get(outside..).unwrap_or_default().to_vec() {
        if b.known_place(value).is_some() {
            b.hide(value);
        }
    }
}

pub fn uninitialised_local(b: &mut Builder, cells: i64) -> Value {
    let cell = b.mix.cell;
    stack_slot(b, if cells == 1 { cell } else { Type::array(cell, cells as u64) }, cell)
}

/// Writes all of a local, and makes it available.
pub fn initialise(b: &mut Builder, slot: Value) {
    let place = b.place(slot);
    let cells = place.above / b.size_of(place.cell);
    if cells <= 2 && b.choices.chance(80) {
        for cell in 0..cells {
            let value = value_or_constant(b, place.cell);
            let pointer = neighbour(b, slot, cell);
            store_value(b, value, pointer);
        }
    } else {
        let from = pick_pointer(b, |it| it.cell == place.cell && it.above >= place.above);
        let from = from.filter(|_| b.choices.chance(65));
        let length = b.body.int(b.index_type(), place.above.into());
        copy_or_set(b, slot, from, length);
    }
    b.offer(slot);
    b.mark_unused(slot);
}

/// Stores a pointer in a slot of its own, and loads it again later.
pub fn spill(b: &mut Builder, pointer: Value) {
    let slot = stack_slot(b, Type::PTR, Type::PTR);
    store_value(b, pointer, slot);
    maybe_clobber(b);
    let again = load_as(b, Type::PTR, slot);
    b.placed(again, b.place(pointer));
}
