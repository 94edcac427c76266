//! Loops of one exit over arrays, alone, side by side and nested.

use misfold_ir::{BinaryOp, Constant, Flags, Inst, Op, Type, Value};

use super::Shape;
use super::counts::{Count, Test};
use super::loops::Transformation;
use super::places::ARGUMENT_ROOM;
use super::recurrences::{Recurrence, Update};
use crate::builder::Builder;
use crate::weights::{ARRAY_BODY, Mix, swarm};

/// Two counters that index square arrays of arrays. Each is less than `side - 1`.
#[derive(Clone, Copy)]
pub(crate) struct Grid {
    counters: [Value; 2],
    side: i64,
}

impl Builder<'_, '_> {
    fn array_count(&mut self) -> Count {
        let most = (ARGUMENT_ROOM.0 / self.size_of(self.mix.cell)).min(self.trips_left());
        let most = self.choices.pick(&[14, 16, 24, 40]).min(most);
        let test = if self.choices.chance(8) { Test::Last } else { Test::Next };
        match self.choices.below(16) {
            0..13 => self.upward(most, test),
            13 => self.walking(most, test),
            _ => self.downward(most, test),
        }
    }

    pub fn array_loop(&mut self, body: fn(&mut Self)) {
        let count = self.array_count();
        let recurrences = self.recurrences(&[0, 0, 1, 1, 2], &count);
        self.over_arrays(|this| this.emit_loop(count, recurrences, body));
    }

    /// Two loops that count alike, with nothing between them.
    pub fn adjacent_loops(&mut self) {
        let count = self.array_count();
        let [first, second] = [(); 2].map(|()| self.recurrences(&[0, 0, 0, 1], &count));
        self.over_arrays(|this| {
            let before = this.scope.len();
            this.emit_loop(count, first, Self::array_body);
            let shared = if this.choices.chance(10) { this.scope.len() } else { before };
            this.over_first(shared, |this| this.emit_loop(count, second, Self::array_body));
        });
    }

    /// Two loops, one just inside the other, that work out one index from a row and a column.
    pub fn nest(&mut self) {
        let [rows, columns] = [(); 2].map(|()| self.choices.within(2..=4));
        let (outer, inner) = (self.exactly(rows), self.exactly(columns));
        let body = |this: &mut Self| {
            let [.., row, column] = &this.loops[..] else { return };
            let (major, minor, length, ty) = match this.choices.chance(70) {
                true => (row.counter, column.counter, columns, this.index_type()),
                false => (column.counter, row.counter, rows, this.index_type()),
            };
            let flags = this.choices.pick(&[Flags::NUW | Flags::NSW, Flags::empty()]);
            let start = this.binary_with(BinaryOp::Mul, flags, major, length.into());
            let index = this
                .emit(Inst::new(Op::Binary(BinaryOp::Add), ty, [start, minor]).with_flags(flags));
            this.spans.insert(index, (0, rows * columns - 1));
            this.loops.iter_mut().rev().take(2).for_each(|frame| frame.counter = index);
            this.scope.retain(|value| ![major, minor, start].contains(value));
            this.array_body();
        };
        self.over_arrays(|this| {
            this.emit_loop(outer, Vec::new(), |this| this.emit_loop(inner, Vec::new(), body));
        });
    }

    /// Two loops over arrays of arrays, which may carry a value through both.
    pub fn grid_nest(&mut self) {
        let side = (ARGUMENT_ROOM.0 / self.size_of(self.mix.cell)).isqrt().min(6);
        let [outer, inner] = [(); 2].map(|()| {
            let trips = self.choices.within(2..=side - 1);
            match self.choices.below(10) {
                0..8 => self.exactly(trips),
                _ => self.downward(trips, Test::Next),
            }
        });
        let start = self.choices.chance(35).then(|| self.value_or_constant(self.mix.cell));
        let through = start.map(|start| Recurrence { start, update: Update::Replace });
        let row = |this: &mut Self| {
            let carried = this.loops.last().and_then(|frame| frame.carried.first()).copied();
            this.scope.retain(|&value| Some(value) != carried);
            let update = this.choices.weighted(&[(Update::Reduce, 6), (Update::ReduceIf, 1)]);
            let within = carried.map(|start| Recurrence { start, update });
            this.between_loops();
            this.emit_loop(inner, Vec::from_iter(within), |this| {
                let [.., row, column] = &mut this.loops[..] else { return };
                column.grid = Some(Grid { counters: [row.counter, column.counter], side });
                this.array_body();
            });
            this.between_loops();
        };
        self.over_arrays(|this| this.emit_loop(outer, Vec::from_iter(through), row));
    }

    /// Now and then, work that belongs to the outer loop of a nest alone.
    fn between_loops(&mut self) {
        if self.choices.chance(12) {
            self.statement(None);
        }
    }

    /// The cell at the grid's counters or next to it, if the object is large enough.
    pub fn grid_cell(&mut self, base: Value, grid: Grid) -> Option<Value> {
        let place = self.places[&base];
        let size = self.size_of(place.cell);
        let last = (grid.side * grid.side - 1) * size;
        if place.above < last + size || !grid.counters.iter().all(|&it| self.is_available(it)) {
            return None;
        }
        // Mostly down the columns, which is what makes it pay to exchange the loops.
        let [row, column] = grid.counters;
        let indices = if self.choices.chance(80) { [column, row] } else { [row, column] };
        let [first, second] = indices.map(|counter| match self.choices.below(12) {
            0..3 => self.binary_with(BinaryOp::Add, Flags::NUW | Flags::NSW, counter, 1),
            3 => self.body.int(self.index_type(), self.choices.within(0..=1).into()),
            _ => counter,
        });
        let rows = Type::array(Type::array(place.cell, grid.side as u64), grid.side as u64);
        let zero = self.body.int(self.index_type(), 0);
        Some(self.gep(rows, &[base, zero, first, second], place.advanced(0, last, size), true))
    }

    /// Lets `emit` write loops that call nothing, and whose accesses all move with a counter.
    fn over_arrays(&mut self, emit: impl FnOnce(&mut Self)) {
        let (outer, waiting) = (self.mix.clone(), self.waiting.clone());
        self.mix.shapes = swarm(self.choices, ARRAY_BODY);
        (self.mix.strided, self.mix.punning, self.mix.ordered) = (100, 0, 0);
        emit(self);
        self.mix = Mix { statements: self.mix.statements, ..outer };
        // What cannot be observed after the loop stays unused: a call within would spoil the loop.
        let all = std::mem::take(&mut self.waiting).into_iter();
        self.waiting = all.filter(|it| self.is_available(*it) || waiting.contains(it)).collect();
    }

    /// Stores something that is computed from arrays.
    pub fn array_body(&mut self) {
        if self.choices.chance(85) {
            self.statement(Some(Shape::Load));
        }
        self.mix.statements += 2;
        let length = self.choices.pick(&[0, 1, 2, 3, 5]);
        self.statements(length);
        if self.choices.chance(85) {
            self.statement(Some(Shape::Store));
        }
    }

    /// Reads a cell that a trip before or after writes, and often has other work too.
    pub fn dependent_body(&mut self) {
        let array = self.object(true, true);
        let distance = self.choices.pick(&[1, 1, 1, 2, 4]);
        let [read, written] = if self.choices.chance(75) { [0, distance] } else { [distance, 0] };
        let (Some(from), Some(to)) = (self.ahead(array, read), self.ahead(array, written)) else {
            return self.array_body();
        };
        let cell = self.places[&array].cell;
        let old = self.load_as(cell, from);
        let new = self.arithmetic(old);
        self.store_value(new, to);
        if self.choices.chance(70) {
            self.loops
                .last_mut()
                .into_iter()
                .for_each(|it| it.suits = Some(Transformation::Distribute));
            self.array_body();
        }
    }

    /// Sets each cell of an array to one value, or copies it from another.
    pub fn filling_body(&mut self) {
        for _ in 0..self.choices.pick(&[1, 1, 2]) {
            let to = self.writable();
            let cell = self.places[&to].cell;
            let value = match self.choices.below(5) {
                0 | 1 => Some(self.readable()).filter(|from| self.places[from].cell == cell),
                _ => None,
            };
            let value = match value {
                Some(from) => self.load_as(cell, from),
                None if self.choices.coin() => self.constant_of_one_byte(cell),
                None => self.over_invariants(|this| this.value_or_constant(cell)),
            };
            self.store_value(value, to);
        }
        self.some_statements(0, 1);
    }

    fn constant_of_one_byte(&mut self, cell: Type) -> Value {
        let byte = self.choices.pick(&[0, 0, 1, 0xff, 0x80]);
        match cell.is_int() {
            true => self.body.int(cell, i128::from_le_bytes([byte; 16])),
            false => self.body.constant(Constant::zero(cell)),
        }
    }

    /// The cell `distance` after the one that the innermost counter is at, if the array has it.
    fn ahead(&mut self, array: Value, distance: i64) -> Option<Value> {
        let (place, counter) = (self.places[&array], self.loops.last()?.counter);
        let &(least, most) = self.spans.get(&counter)?;
        if (most + distance + 1) * self.size_of(place.cell) > place.above {
            return None;
        }
        let index = match distance {
            0 => counter,
            _ => self.binary_with(BinaryOp::Add, Flags::NUW | Flags::NSW, counter, distance.into()),
        };
        self.spans.insert(index, (least + distance, most + distance));
        Some(self.element(array, index))
    }
}
