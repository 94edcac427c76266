//! Runs of similar operations on scalars, for the SLP vectorizer.
//!
//! The run is built a column at a time: one operation in every lane. Now and then a lane deviates,
//! by another opcode, swapped operands, another extension, or no operation at all.

use misfold_ir::{BinaryOp, CastOp, Flags, Op, Type, Value};

use super::memory::{initialise, load_as, store_value, uninitialised_local};
use super::places::{neighbour, pick_pointer, pointer_parameter};
use super::scalars::connective;
use crate::annotations::flagged;
use crate::builder::{Builder, width_of};
use crate::constants::some_constant;
use crate::operands::{resize, some_value, value_or_constant};
use crate::operation::{
    Form, Operation, apply, binary_op, second_operand, sibling_of, some_comparison, some_intrinsic,
};

/// One value for each lane, all of one type.
type Column = Vec<Value>;

struct Bundle<'b, 'a, 'bytes> {
    b: &'b mut Builder<'a, 'bytes>,
    lanes: usize,
    /// The rate at which a lane deviates.
    noise: u8,
    columns: Vec<Column>,
}

pub fn emit_bundle(b: &mut Builder) {
    let lanes = b.choices.pick(&[4, 4, 4, 2, 2, 8, 3]);
    let noise = b.choices.pick(&[0, 5, 15, 30]);
    let (cell, steps) = (b.mix.cell, b.choices.pick(&[0, 0, 1, 2, 2, 3, 4, 5]));
    let mut bundle = Bundle { b, lanes, noise, columns: Vec::new() };
    let mut column = bundle.source(cell);
    for _ in 0..steps {
        bundle.columns.push(column.clone());
        let outer = bundle.b.choices.next_record();
        column = bundle.step(column);
        bundle.b.choices.resume(outer);
    }
    bundle.sink(column);
}

impl Bundle<'_, '_, '_> {
    fn deviates(&mut self) -> bool {
        self.b.choices.chance(self.noise)
    }

    fn each(&mut self, mut lane: impl FnMut(&mut Self, usize) -> Value) -> Column {
        (0..self.lanes).map(|index| lane(self, index)).collect()
    }

    fn ty(&self, column: &Column) -> Type {
        self.b.ty(column[0])
    }

    /// The lanes in order, or reversed, rotated or with one repeated.
    fn reordered<T: Copy>(&mut self, mut lanes: Vec<T>) -> Vec<T> {
        let choices = &mut self.b.choices;
        let [from, to] = [(); 2].map(|()| choices.below(lanes.len()));
        match choices.below(12) {
            8 => lanes.reverse(),
            9 => lanes.rotate_left(from),
            10 => lanes.swap(from, to),
            11 => lanes[to] = lanes[from],
            _ => {}
        }
        lanes
    }

    /// Pointers to neighbouring cells.
    fn cells(&mut self, write: bool) -> Column {
        let b = &mut *self.b;
        let (cell, stride) = (b.mix.cell, if b.choices.chance(8) { 2 } else { 1 });
        let room = b.size_of(cell) * self.lanes as i64 * stride;
        let base = pick_pointer(b, |it| it.cell == cell && it.above >= room && it.writable);
        let base = base.filter(|_| b.choices.coin()).unwrap_or_else(|| {
            if !b.is_callee() {
                return pointer_parameter(b, cell, write);
            }
            let slot = uninitialised_local(b, self.lanes as i64 * stride);
            initialise(b, slot);
            slot
        });
        self.each(|this, lane| neighbour(this.b, base, lane as i64 * stride))
    }

    /// A column that does not depend on the others.
    fn source(&mut self, ty: Type) -> Column {
        let cell = self.b.mix.cell;
        let column = match self.b.choices.below(10) {
            0..6 if ty == cell || ty.is_int() && cell.is_int() => {
                let cells = self.cells(false);
                let loaded = self.each(|this, lane| load_as(this.b, cell, cells[lane]));
                self.resized(loaded, ty)
            }
            6 if ty.is_int() => self.unpacked(ty),
            0..8 => {
                let vector = some_value(self.b, Type::vector(ty, self.lanes as u32));
                self.each(|this, lane| {
                    let index = this.b.body.int(Type::I64, lane as i128);
                    this.b.plain(Op::ExtractElement, ty, &[vector, index])
                })
            }
            _ => self.each(|this, _| value_or_constant(this.b, ty)),
        };
        self.reordered(column)
    }

    /// The pieces of one wide integer.
    fn unpacked(&mut self, ty: Type) -> Column {
        let whole = some_value(self.b, Type::Int(width_of(ty) * self.lanes as u32));
        self.each(|this, lane| {
            let shift = i128::from(width_of(ty)) * lane as i128;
            let piece = match lane {
                0 => whole,
                _ => this.b.binary_with(BinaryOp::LShr, Flags::empty(), whole, shift),
            };
            this.b.plain(Op::Cast(CastOp::Trunc), ty, &[piece])
        })
    }

    /// Puts the lanes side by side in one wide integer.
    fn pack(&mut self, column: Column) {
        let width = width_of(self.ty(&column));
        let wide = Type::Int(width * self.lanes as u32);
        let mut whole = None;
        for (lane, value) in (0..).zip(column) {
            let cast = if self.deviates() { CastOp::SExt } else { CastOp::ZExt };
            let mut piece = self.b.plain(Op::Cast(cast), wide, &[value]);
            let shift = i128::from(width * lane + u32::from(self.deviates()));
            if shift > 0 {
                piece = self.b.binary_with(BinaryOp::Shl, Flags::empty(), piece, shift);
            }
            let or = Operation::Binary(BinaryOp::Or);
            whole = Some(whole.map_or(piece, |whole| apply(self.b, or, &[whole, piece])));
        }
    }

    /// A column of second operands for `operation` on `first`.
    fn operands(&mut self, operation: Option<Operation>, first: &Column) -> Column {
        let ty = self.ty(first);
        let like = self.columns.iter().filter(|column| self.b.ty(column[0]) == ty);
        let like: Vec<_> = like.cloned().collect();
        let is_risky =
            matches!(operation, Some(Operation::Binary(op)) if op.is_shift() || op.is_division());
        let draw = |this: &mut Self, lane: usize| match operation {
            Some(operation) if is_risky => second_operand(this.b, operation, first[lane]),
            _ => some_constant(this.b, ty),
        };
        match self.b.choices.below(if is_risky { 4 } else { 10 }) {
            0 | 1 => self.each(draw),
            2 | 3 => {
                let same = draw(self, 0);
                self.each(|this, lane| if this.deviates() { draw(this, lane) } else { same })
            }
            4 => vec![some_value(self.b, ty); self.lanes],
            5..8 if !like.is_empty() => {
                let earlier = like[self.b.choices.below(like.len())].clone();
                self.reordered(earlier)
            }
            _ => self.source(ty),
        }
    }

    fn step(&mut self, column: Column) -> Column {
        let ty = self.ty(&column);
        let mix = &self.b.mix;
        let widths = [mix.wide.min(64), mix.wide.min(64), mix.narrow, 32, mix.width];
        let is_plain =
            |form| matches!(form, Form::Unary | Form::Binary | Form::Ternary | Form::Edged);
        match self.b.choices.below(16) {
            0..4 if ty.is_int() => {
                let to = Type::Int(self.b.choices.pick(&widths));
                self.resized(column, to)
            }
            4..6 => self.compared(&column),
            6 | 7 => self.selected(column),
            8 | 9 => {
                let intrinsic =
                    some_intrinsic(self.b, ty, is_plain).expect("every number has some");
                self.operated(intrinsic, &column)
            }
            _ => {
                let op = binary_op(self.b, ty);
                self.operated(Operation::Binary(op), &column)
            }
        }
    }

    fn operated(&mut self, operation: Operation, first: &Column) -> Column {
        let ty = self.ty(first);
        let others: Vec<_> =
            (1..operation.arity()).map(|_| self.operands(Some(operation), first)).collect();
        let other = match sibling_of(self.b, operation, ty) {
            Operation::Binary(op) if op.is_division() || op.is_shift() => operation,
            sibling => sibling,
        };
        let keeps_type = !matches!(operation, Operation::ICmp(_) | Operation::FCmp(_));
        self.each(|this, lane| {
            let mut operands: Vec<_> =
                [first].into_iter().chain(&others).map(|it| it[lane]).collect();
            let mut operation = operation;
            if this.deviates() {
                match (this.b.choices.below(4), operation.commuted()) {
                    (0, _) if keeps_type => return first[lane],
                    (1, Some(commuted)) => {
                        operands.reverse();
                        operation = commuted;
                    }
                    _ => operation = other,
                }
            }
            apply(this.b, operation, &operands)
        })
    }

    fn compared(&mut self, column: &Column) -> Column {
        let comparison = some_comparison(self.b, self.ty(column));
        self.operated(comparison, column)
    }

    fn selected(&mut self, column: Column) -> Column {
        let ty = self.ty(&column);
        let tests =
            if ty == Type::I1 { self.operands(None, &column) } else { self.compared(&column) };
        let others = self.operands(None, &column);
        self.each(|this, lane| {
            flagged(this.b, Op::Select, ty, &[tests[lane], column[lane], others[lane]])
        })
    }

    fn resized(&mut self, column: Column, to: Type) -> Column {
        let extensions = [CastOp::ZExt, CastOp::SExt];
        let usual = self.b.choices.pick(&extensions);
        if width_of(self.ty(&column)) >= width_of(to) {
            return self.each(|this, lane| resize(this.b, column[lane], to));
        }
        self.each(|this, lane| {
            let cast = if this.deviates() { this.b.choices.pick(&extensions) } else { usual };
            flagged(this.b, Op::Cast(cast), to, &[column[lane]])
        })
    }

    /// Ends the run in stores, a vector, an integer or a reduction, and may use some lanes on their own.
    fn sink(&mut self, column: Column) {
        let (ty, cell) = (self.ty(&column), self.b.mix.cell);
        let column = self.reordered(column);
        match self.b.choices.below(10) {
            2 if ty.is_int() && width_of(ty) <= 32 => self.pack(column),
            0..2 if ty.is_int() => self.reduce(column),
            0..5 if ty == Type::I1 => self.reduce(column),
            0..8 if ty == cell || ty.is_int() && cell.is_int() => {
                let (values, cells) = (self.resized(column, cell), self.cells(true));
                for lane in self.reordered((0..self.lanes).collect()) {
                    store_value(self.b, values[lane], cells[lane]);
                }
            }
            _ => {
                let vector_type = Type::vector(ty, self.lanes as u32);
                let mut vector = self.b.poison(vector_type);
                for (lane, value) in (0..).zip(column) {
                    let index = self.b.body.int(Type::I64, lane);
                    vector = self.b.plain(Op::InsertElement, vector_type, &[vector, value, index]);
                }
            }
        }
        for _ in 0..self.b.choices.weighted(&[(0, 6), (1, 3), (3, 1)]) {
            let lane = self.b.choices.pick_any(self.columns.iter().flatten().copied());
            lane.into_iter().for_each(|lane| self.b.mark_unused(lane));
        }
    }

    fn reduce(&mut self, mut values: Column) {
        use BinaryOp::*;
        let ty = self.ty(&values);
        if self.b.choices.chance(40) {
            values.extend(self.operands(None, &values.clone()));
        }
        for _ in 0..self.b.choices.weighted(&[(0, 6), (1, 3), (2, 1)]) {
            let [from, to] = [(); 2].map(|()| self.b.choices.below(values.len()));
            values.insert(to, values[from]);
        }
        let op = self.b.choices.pick(if ty == Type::I1 {
            &[And, Or]
        } else {
            &[Add, Add, Mul, And, Or, Xor][..]
        });
        let operation = match some_intrinsic(self.b, ty, |form| form == Form::Binary) {
            Some(intrinsic) if self.b.choices.chance(25) => intrinsic,
            _ => Operation::Binary(op),
        };
        let (is_tree, short_circuit) = (self.b.choices.chance(30), self.b.choices.chance(70));
        while let [first, second, ..] = values[..] {
            let pair = if self.deviates() { [second, first] } else { [first, second] };
            let result = if ty == Type::I1 {
                let short_circuit = short_circuit != self.deviates();
                connective(self.b, op, short_circuit, pair)
            } else {
                apply(self.b, operation, &pair)
            };
            values.drain(..2);
            values.insert(if is_tree { values.len() } else { 0 }, result);
        }
    }
}
