//! Countable loops over arrays, alone, side by side and nested.

use misfold_ir::{BinaryOp, Constant, Flags, Inst, Op, Type, Value};

use super::counts::{Count, Test, downward, exactly, upward, walking};
use super::loops::{emit_loop, further_bound, some_recurrences, trips_left};
use super::memory::{load_as, store_value};
use super::places::{ARGUMENT_ROOM, cell_at, gep, new_object, readable, writable};
use super::recurrences::{Recurrence, Update};
use super::scalars::arithmetic;
use super::{Shape, some_statements, statement, statements};
use crate::builder::{Builder, Grid, Transformation};
use crate::mix::{Mix, swarm};
use crate::operands::value_or_constant;
use crate::weights::ARRAY_BODY;

fn array_count(b: &mut Builder) -> Count {
    let most = (ARGUMENT_ROOM.0 / b.size_of(b.mix.cell)).min(trips_left(b));
    let most = b.choices.pick(&[14, 16, 24, 40]).min(most);
    let test = if b.choices.chance(8) { Test::Last } else { Test::Next };
    match b.choices.below(16) {
        0..13 => upward(b, most, test),
        13 => walking(b, most, test),
        _ => downward(b, most, test),
    }
}

pub fn array_loop(b: &mut Builder, body: fn(&mut Builder)) {
    let count = array_count(b);
    let recurrences = some_recurrences(b, &[0, 0, 1, 1, 2], &count);
    let body = |b: &mut Builder| {
        for _ in 0..b.choices.weighted(&[(0, 14), (1, 1), (2, 1)]) {
            further_bound(b);
        }
        body(b);
    };
    over_arrays(b, |b| emit_loop(b, count, recurrences, body));
}

/// Two loops that count alike, with nothing between them.
pub fn adjacent_loops(b: &mut Builder) {
    let count = array_count(b);
    let [first, second] = [(); 2].map(|()| some_recurrences(b, &[0, 0, 0, 1], &count));
    over_arrays(b, |b| {
        let before = b.scope().len();
        emit_loop(b, count, first, array_body);
        let shared = if b.choices.chance(10) { b.scope().len() } else { before };
        b.over_first(shared, |b| emit_loop(b, count, second, array_body));
    });
}

/// Two loops, one just inside the other, that work out one index from a row and a column.
pub fn nest(b: &mut Builder) {
    let [rows, columns] = [(); 2].map(|()| b.choices.within(2..=4));
    let (outer, inner) = (exactly(b, rows), exactly(b, columns));
    let body = |b: &mut Builder| {
        let [.., row, column] = b.loops() else { return };
        let (row, column, ty) = (row.counter, column.counter, b.index_type());
        let (major, minor, length) =
            if b.choices.chance(70) { (row, column, columns) } else { (column, row, rows) };
        let flags = b.choices.pick(&[Flags::NUW | Flags::NSW, Flags::empty()]);
        let start = b.binary_with(BinaryOp::Mul, flags, major, length.into());
        let index =
            b.emit(Inst::new(Op::Binary(BinaryOp::Add), ty, [start, minor]).with_flags(flags));
        b.spanned(index, (0, rows * columns - 1));
        b.loops_mut().iter_mut().rev().take(2).for_each(|frame| frame.counter = index);
        [major, minor, start].into_iter().for_each(|value| b.hide(value));
        array_body(b);
    };
    over_arrays(b, |b| {
        emit_loop(b, outer, Vec::new(), |b| emit_loop(b, inner, Vec::new(), body));
    });
}

/// Two loops over arrays of arrays, which may carry a value through both.
pub fn grid_nest(b: &mut Builder) {
    let side = (ARGUMENT_ROOM.0 / b.size_of(b.mix.cell)).isqrt().min(6);
    let [outer, inner] = [(); 2].map(|()| {
        let trips = b.choices.within(2..=side - 1);
        match b.choices.below(10) {
            0..8 => exactly(b, trips),
            _ => downward(b, trips, Test::Next),
        }
    });
    let start = b.choices.chance(35).then(|| value_or_constant(b, b.mix.cell));
    let through = start.map(|start| Recurrence { start, update: Update::Replace });
    let row = |b: &mut Builder| {
        let carried = b.loops().last().and_then(|frame| frame.carried.first()).copied();
        carried.into_iter().for_each(|value| b.hide(value));
        let update = b.choices.weighted(&[(Update::Reduce, 6), (Update::ReduceIf, 1)]);
        let within = carried.map(|start| Recurrence { start, update });
        between_loops(b);
        emit_loop(b, inner, Vec::from_iter(within), |b| {
            let [.., row, column] = b.loops_mut() else { return };
            column.grid = Some(Grid { counters: [row.counter, column.counter], side });
            array_body(b);
        });
        between_loops(b);
    };
    over_arrays(b, |b| emit_loop(b, outer, Vec::from_iter(through), row));
}

/// Now and then, work that belongs to the outer loop of a nest alone.
fn between_loops(b: &mut Builder) {
    if b.choices.chance(12) {
        statement(b, None);
    }
}

/// The cell at the grid's counters or next to it, if the object is large enough.
pub fn grid_cell(b: &mut Builder, base: Value, grid: Grid) -> Option<Value> {
    let place = b.place(base);
    let size = b.size_of(place.cell);
    let last = (grid.side * grid.side - 1) * size;
    if place.above < last + size || !grid.counters.iter().all(|&it| b.is_available(it)) {
        return None;
    }
    // Mostly down the columns, which is what makes it pay to exchange the loops.
    let [row, column] = grid.counters;
    let indices = if b.choices.chance(80) { [column, row] } else { [row, column] };
    let [first, second] = indices.map(|counter| match b.choices.below(12) {
        0..3 => b.binary_with(BinaryOp::Add, Flags::NUW | Flags::NSW, counter, 1),
        3 => b.body.int(b.index_type(), b.choices.within(0..=1).into()),
        _ => counter,
    });
    let rows = Type::array(Type::array(place.cell, grid.side as u64), grid.side as u64);
    let zero = b.body.int(b.index_type(), 0);
    Some(gep(b, rows, &[base, zero, first, second], place.advanced(0, last, size), true))
}

/// Lets `emit` write loops that call nothing, and whose accesses all move with a counter.
fn over_arrays(b: &mut Builder, emit: impl FnOnce(&mut Builder)) {
    let (outer, unused) = (b.mix.clone(), b.unused().to_vec());
    b.mix.shapes = swarm(b.choices, ARRAY_BODY);
    (b.mix.strided, b.mix.punning, b.mix.ordered) = (100, 0, 0);
    emit(b);
    b.mix = Mix { statements: b.mix.statements, ..outer };
    // What cannot be observed after the loop stays unused: a call within would spoil the loop.
    for value in b.take_unused() {
        if b.is_available(value) || unused.contains(&value) {
            b.mark_unused(value);
        }
    }
}

/// Stores something that is computed from arrays.
pub fn array_body(b: &mut Builder) {
    if b.choices.chance(85) {
        statement(b, Some(Shape::Load));
    }
    b.mix.statements += 2;
    let length = b.choices.pick(&[0, 1, 2, 3, 5]);
    statements(b, length);
    if b.choices.chance(85) {
        statement(b, Some(Shape::Store));
    }
}

/// Reads a cell that a trip before or after writes, and often has other work too.
pub fn dependent_body(b: &mut Builder) {
    let array = new_object(b, true, true);
    let distance = b.choices.pick(&[1, 1, 1, 2, 4]);
    let [read, written] = if b.choices.chance(75) { [0, distance] } else { [distance, 0] };
    let (Some(from), Some(to)) = (cell_ahead(b, array, read), cell_ahead(b, array, written)) else {
        return array_body(b);
    };
    let cell = b.place(array).cell;
    let old = load_as(b, cell, from);
    let new = arithmetic(b, old);
    store_value(b, new, to);
    if b.choices.chance(70) {
        if let Some(frame) = b.loops_mut().last_mut() {
            frame.suits = Some(Transformation::Distribute);
        }
        array_body(b);
    }
}

/// Sets each cell of an array to one value, or copies it from another.
pub fn filling_body(b: &mut Builder) {
    for _ in 0..b.choices.pick(&[1, 1, 2]) {
        let to = writable(b);
        let cell = b.place(to).cell;
        let value = match b.choices.below(5) {
            0 | 1 => Some(readable(b)).filter(|from| b.place(*from).cell == cell),
            _ => None,
        };
        let value = match value {
            Some(from) => load_as(b, cell, from),
            None if b.choices.coin() => constant_of_one_byte(b, cell),
            None => b.over_invariants(|b| value_or_constant(b, cell)),
        };
        store_value(b, value, to);
    }
    some_statements(b, 0, 1);
}

fn constant_of_one_byte(b: &mut Builder, cell: Type) -> Value {
    let byte = b.choices.pick(&[0, 0, 1, 0xff, 0x80]);
    if cell.is_int() {
        b.body.int(cell, i128::from_le_bytes([byte; 16]))
    } else {
        b.body.constant(Constant::zero(cell))
    }
}

/// The cell `distance` after the one that the innermost counter is at, if the array has it.
fn cell_ahead(b: &mut Builder, array: Value, distance: i64) -> Option<Value> {
    let (place, counter) = (b.place(array), b.loops().last()?.counter);
    let (least, most) = b.span(counter)?;
    if (most + distance + 1) * b.size_of(place.cell) > place.above {
        return None;
    }
    let index = match distance {
        0 => counter,
        _ => b.binary_with(BinaryOp::Add, Flags::NUW | Flags::NSW, counter, distance.into()),
    };
    b.spanned(index, (least + distance, most + distance));
    Some(cell_at(b, array, index))
}
