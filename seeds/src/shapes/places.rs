//! Objects, and pointers that stay within them.

use misfold_ir::{
    Attr, Attrs, BinaryOp, Captures, Constant, Feature, Flags, Global, GlobalKind, Inst, Intrinsic,
    Linkage, Op, Type, Value, Variable,
};

use super::arrays::grid_cell;
use crate::annotations::{annotates, some_flags};
use crate::builder::{Builder, Place, width_of};
use crate::constants::scalar_constant;
use crate::operands::{
    new_input, new_parameter, pick, pick_typed, resize, value_or_constant, wants_input,
};
use crate::operation::{Lanewise, Operation, apply};

/// The bytes that a test function expects after and before a pointer argument.
pub(crate) const ARGUMENT_ROOM: (i64, i64) = (128, 32);
/// The bytes that a generated callee expects after a pointer argument.
pub(crate) const CALLEE_ROOM: i64 = 16;
const USUAL_OBJECTS: usize = 3;

/// An available pointer to at least one cell, whose place `suits`.
pub fn pick_pointer(b: &mut Builder, suits: impl Fn(&Place) -> bool) -> Option<Value> {
    pick(b, |b, value| {
        let place = b.known_place(value);
        place.is_some_and(|place| place.above >= b.size_of(place.cell) && suits(&place))
    })
}

pub fn readable(b: &mut Builder) -> Value {
    some_pointer(b, false)
}

pub fn writable(b: &mut Builder) -> Value {
    some_pointer(b, true)
}

/// A pointer to access: mostly one that has been, or else a neighbour or a new object.
fn some_pointer(b: &mut Builder, write: bool) -> Value {
    let is_strided = !b.loops().is_empty() && b.choices.chance(b.mix.strided);
    let is_object = |&it: &Value| it.as_inst().is_none() && b.known_place(it).is_some();
    let objects = b.available().filter(is_object).count();
    let is_new = b.choices.chance(if objects < USUAL_OBJECTS { 25 } else { 4 });
    let is_roomy = |place: &Place| !is_strided || place.above >= ARGUMENT_ROOM.0 / 2;
    let base = match pick_pointer(b, |it| (it.writable || !write) && is_roomy(it)) {
        Some(pointer) if !is_new => pointer,
        _ => new_object(b, write, is_strided),
    };
    if is_strided {
        return strided(b, base);
    }
    if b.choices.chance(22) { offset_from(b, base) } else { base }
}

/// A new object that is available everywhere. A large one suits a loop.
pub fn new_object(b: &mut Builder, write: bool, large: bool) -> Value {
    let other = b.choices.pick(&[Type::I8, Type::I16, Type::I32, Type::I64]);
    let cell = if b.choices.chance(12) { other } else { b.mix.cell };
    if b.body.args.len() < 7 && b.choices.chance(72) {
        pointer_parameter(b, cell, write)
    } else {
        new_global(b, cell, write, large)
    }
}

pub fn pointer_parameter(b: &mut Builder, cell: Type, write: bool) -> Value {
    let pointer = new_parameter(b, Type::PTR);
    let size = b.size_of(cell);
    let (above, below) = ARGUMENT_ROOM;
    let mut place = if b.is_callee() {
        Place { private: true, ..Place::new(pointer, CALLEE_ROOM, 1, b.mix.cell) }
    } else {
        Place { below, ..Place::new(pointer, above, size as u64, cell) }
    };
    let extent = (size * b.choices.pick(&[1, 1, 2, 4, 16])).min(place.above) as u64;
    let (nothing, copy) = (Captures::empty(), Type::array(Type::I8, CALLEE_ROOM as u64));
    // The rate of each, as a share of the case's rate of annotations.
    let options = [
        (Attr::Dereferenceable(extent), 6),
        (Attr::DereferenceableOrNull(extent), 1),
        (Attr::Align(place.align), if place.align > 1 { 6 } else { 0 }),
        (Attr::flag("noalias"), if b.mix.walks_arrays() { 8 } else { 3 }),
        (Attr::Captures { returned: nothing, other: nothing }, 1),
        (Attr::flag("readonly"), if write { 0 } else { 2 }),
        (Attr::Typed("byval".into(), copy), if b.is_callee() { 8 } else { 0 }),
    ];
    let index = b.body.args.len() - 1;
    for (attr, quarters) in options {
        if b.choices.chance(b.mix.annotations / 4 * quarters) {
            place.writable &= attr.key() != "readonly";
            b.attrs.param_mut(index).insert(attr);
        }
    }
    // A mutant may have been given `memory(read)` by the optimizer.
    let may_write = b.attrs.function.memory().argument.contains(misfold_ir::ModRef::WRITE);
    if b.module.dialect.has_attribute("writable") && place.writable && may_write && annotates(b) {
        b.attrs.param_mut(index).insert(Attr::flag("writable"));
    }
    if b.has(Feature::SizedDeadOnReturn) && !b.is_callee() && annotates(b) && b.choices.coin() {
        b.attrs.param_mut(index).insert(Attr::DeadOnReturn(extent));
    }
    b.placed(pointer, place)
}

/// A global that another module defines, an internal one, or a constant table.
fn new_global(b: &mut Builder, cell: Type, write: bool, large: bool) -> Value {
    let size = b.size_of(cell);
    let cells = if large { ARGUMENT_ROOM.0 / size } else { b.choices.pick(&[1, 1, 4, 8]) };
    let ty = if cells == 1 { cell } else { Type::array(cell, cells as u64) };
    let is_defined = b.choices.chance(30);
    let constant = is_defined && !write && b.choices.chance(70);
    let initializer = is_defined.then(|| match cells {
        1 => scalar_constant(b, cell),
        _ if large && !constant => Constant::zero(ty),
        _ => Constant::Aggregate(ty, (0..cells).map(|_| scalar_constant(b, cell)).collect()),
    });
    define(b, Variable { ty, constant, initializer, attrs: Attrs::default() }, cell)
}

pub fn new_table(b: &mut Builder, cell: Type, entries: Vec<Constant>) -> Value {
    let ty = Type::array(cell, entries.len() as u64);
    let initializer = Some(Constant::Aggregate(ty, entries.into()));
    define(b, Variable { ty, constant: true, initializer, attrs: Attrs::default() }, cell)
}

fn define(b: &mut Builder, variable: Variable, cell: Type) -> Value {
    let (size, above) = (b.size_of(cell), b.size_of(variable.ty));
    let (is_defined, constant) = (variable.initializer.is_some(), variable.constant);
    let mut global = Global::new(b.global_name("g"), GlobalKind::Variable(variable));
    global.linkage = if is_defined { Linkage::Internal } else { Linkage::External };
    global.align = Some(size as u64);
    let id = b.module.add(global);
    let pointer = b.address_of(id);
    b.offer(pointer);
    let place = Place::new(pointer, above, size as u64, cell);
    b.placed(pointer, Place { writable: !constant, ..place })
}

/// A `getelementptr` that stays in its object. `forward` says that no index is negative.
pub fn gep(
    b: &mut Builder,
    element: Type,
    operands: &[Value],
    place: Place,
    forward: bool,
) -> Value {
    let op = Op::gep(element);
    let mut flags = some_flags(b, &op, Type::PTR);
    if b.choices.coin() {
        flags = (flags | Flags::INBOUNDS) - Flags::NUSW;
    }
    flags.set(Flags::NUW, forward && flags.contains(Flags::NUW));
    let pointer = b.emit(Inst::new(op, Type::PTR, operands.iter().copied()).with_flags(flags));
    b.placed(pointer, place)
}

/// The pointer `cells` cells from `base`, which has the room.
pub fn neighbour(b: &mut Builder, base: Value, cells: i64) -> Value {
    let place = b.place(base);
    let bytes = cells * b.size_of(place.cell);
    if cells == 0 {
        return base;
    }
    let (element, index) =
        if b.choices.chance(35) { (Type::I8, bytes) } else { (place.cell, cells) };
    let index = b.body.int(b.index_type(), index.into());
    gep(b, element, &[base, index], place.advanced(bytes, bytes, bytes), cells > 0)
}

/// A pointer to another cell of the object, or to the same one by a detour.
pub fn offset_from(b: &mut Builder, base: Value) -> Value {
    let place = b.place(base);
    let size = b.size_of(place.cell);
    let (first, last) = (-place.below / size, place.above / size - 1);
    match b.choices.below(16) {
        0 => detour(b, base),
        1 | 2 if last > 0 && b.choices.chance(b.mix.punning * 2) => {
            let index = b.body.int(b.index_type(), 1);
            gep(b, Type::I8, &[base, index], place.advanced(1, 1, 1), true)
        }
        3..7 if last > 0 => {
            let spanned = |b: &Builder, it| b.span(it).is_some_and(|it| it.1 <= last);
            let index = pick(b, spanned).filter(|_| b.choices.chance(70));
            let index = index.unwrap_or_else(|| bounded(b, b.index_type(), last.min(7)));
            cell_at(b, base, index)
        }
        7 if last > 0 => field_of(b, base),
        _ => {
            let cells = b.choices.pick(&[1, 1, 2, 3, -1, 4]).clamp(first, last);
            neighbour(b, base, cells)
        }
    }
}

/// Leaves the object by a plain `getelementptr`, and comes back by another.
fn detour(b: &mut Builder, base: Value) -> Value {
    let (place, ty) = (b.place(base), b.index_type());
    let out = value_or_constant(b, ty);
    let zero = b.body.int(ty, 0);
    let back = match b.body.as_int(out).and_then(|it| it.to_i128()) {
        Some(distance) => b.body.int(ty, -distance),
        None => b.plain(Op::Binary(BinaryOp::Sub), ty, &[zero, out]),
    };
    let away = b.plain(Op::gep(place.cell), Type::PTR, &[base, out]);
    b.placed(away, Place { private: true, ..place.unbounded() });
    let home = b.plain(Op::gep(place.cell), Type::PTR, &[away, back]);
    b.placed(home, place)
}

/// The second cell, as a field of a struct.
fn field_of(b: &mut Builder, base: Value) -> Value {
    let place = b.place(base);
    let size = b.size_of(place.cell);
    let (zero, one) = (b.body.int(Type::I32, 0), b.body.int(Type::I32, 1));
    let record = Type::tuple([place.cell; 2]);
    gep(b, record, &[base, zero, one], place.advanced(size, size, size), true)
}

/// The cell at `index`, whose span is known and fits.
pub fn cell_at(b: &mut Builder, base: Value, index: Value) -> Value {
    let (place, (least, most)) = (b.place(base), b.span(index).expect("its span is known"));
    let size = b.size_of(place.cell);
    let index = if b.choices.chance(75) { resize(b, index, b.index_type()) } else { index };
    let place = place.advanced(least * size, most * size, size);
    if b.choices.chance(15) {
        let zero = b.body.int(b.index_type(), 0);
        let array = Type::array(place.cell, most as u64 + 1);
        return gep(b, array, &[base, zero, index], place, true);
    }
    gep(b, place.cell, &[base, index], place, true)
}

/// A cell that moves with the counter of a loop: `a[i]`, `a[i + 1]`, `a[2 * i]`, `a[n - i]`.
fn strided(b: &mut Builder, base: Value) -> Value {
    let grid = b.loops().last().and_then(|frame| frame.grid);
    if let Some(cell) = grid.and_then(|grid| grid_cell(b, base, grid)) {
        return cell;
    }
    let place = b.place(base);
    let last = (place.above / b.size_of(place.cell) - 1).min(127);
    let frame = if b.choices.chance(15) { 0 } else { b.loops().len() - 1 };
    let counter = b.loops()[frame].counter;
    if b.known_place(counter).is_some() && b.is_available(counter) {
        return counter;
    }
    let span = b.span(counter).filter(|_| b.is_available(counter));
    let Some((least, most)) = span.filter(|span| span.1 <= last) else {
        return offset_from(b, base);
    };
    let distance = b.choices.within(1..=4);
    let flags = b.choices.pick(&[Flags::NUW | Flags::NSW, Flags::NSW, Flags::empty()]);
    let (index, span) = match b.choices.below(10) {
        0 | 1 if most + distance <= last => {
            let index = b.binary_with(BinaryOp::Add, flags, counter, distance.into());
            (index, (least + distance, most + distance))
        }
        2 if 2 * most <= last => {
            (b.binary_with(BinaryOp::Shl, flags, counter, 1), (2 * least, 2 * most))
        }
        3 => {
            let (ty, end) = (b.ty(counter), b.body.int(b.ty(counter), most.into()));
            let index = Inst::new(Op::Binary(BinaryOp::Sub), ty, [end, counter]);
            (b.emit(index.with_flags(flags)), (0, most - least))
        }
        _ => (counter, (least, most)),
    };
    b.spanned(index, span);
    cell_at(b, base, index)
}

/// A value of `ty` from 0 to at most `most`, which that type holds as a positive number.
pub fn bounded(b: &mut Builder, ty: Type, most: i64) -> Value {
    let source = match pick_typed(b, |other| other.is_int() && width_of(other) >= 8) {
        Some(value) if !wants_input(b) => resize(b, value, ty),
        _ => new_input(b, ty),
    };
    let mask = (1 << (most + 1).ilog2()) - 1;
    let (value, most) = match b.choices.below(8) {
        0..5 => (b.binary_with(BinaryOp::And, Flags::empty(), source, mask.into()), mask),
        5 => (b.binary_with(BinaryOp::URem, Flags::empty(), source, (most + 1).into()), most),
        _ => {
            let umin = Operation::Intrinsic(Lanewise::of(Intrinsic::UMin).expect("it is listed"));
            let bound = b.body.int(ty, most.into());
            (apply(b, umin, &[source, bound]), most)
        }
    };
    b.spanned(value, (0, most))
}
