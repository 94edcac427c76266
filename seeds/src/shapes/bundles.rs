//! Runs of similar operations on scalars, for the SLP vectorizer.
//!
//! The run is built a column at a time: one operation in every lane. Now and then a lane strays,
//! by another opcode, swapped operands, another extension, or no operation at all.

use misfold_ir::{BinaryOp, CastOp, Flags, Op, Type, Value};

use crate::builder::{Builder, width_of};
use crate::operation::{Form, Operation};

/// One value for each lane, all of one type.
type Column = Vec<Value>;

struct Bundle<'b, 'a, 'bytes> {
    builder: &'b mut Builder<'a, 'bytes>,
    lanes: usize,
    /// The rate at which a lane strays.
    noise: u8,
    columns: Vec<Column>,
}

impl Builder<'_, '_> {
    pub fn bundle(&mut self) {
        let lanes = self.choices.pick(&[4, 4, 4, 2, 2, 8, 3]);
        let noise = self.choices.pick(&[0, 5, 15, 30]);
        let (cell, steps) = (self.mix.cell, self.choices.pick(&[0, 0, 1, 2, 2, 3, 4, 5]));
        let mut bundle = Bundle { builder: self, lanes, noise, columns: Vec::new() };
        let mut column = bundle.source(cell);
        for _ in 0..steps {
            bundle.columns.push(column.clone());
            let outer = bundle.builder.choices.next_record();
            column = bundle.step(column);
            bundle.builder.choices.resume(outer);
        }
        bundle.sink(column);
    }
}

impl Bundle<'_, '_, '_> {
    fn strays(&mut self) -> bool {
        self.builder.choices.chance(self.noise)
    }

    fn each(&mut self, mut lane: impl FnMut(&mut Self, usize) -> Value) -> Column {
        (0..self.lanes).map(|index| lane(self, index)).collect()
    }

    fn ty(&self, column: &Column) -> Type {
        self.builder.ty(column[0])
    }

    /// The lanes in order, or reversed, rotated or with one repeated.
    fn reordered<T: Copy>(&mut self, mut lanes: Vec<T>) -> Vec<T> {
        let choices = &mut self.builder.choices;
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
        let builder = &mut *self.builder;
        let (cell, stride) = (builder.mix.cell, if builder.choices.chance(8) { 2 } else { 1 });
        let room = builder.size_of(cell) * self.lanes as i64 * stride;
        let base = builder.pick_pointer(|it| it.cell == cell && it.above >= room && it.writable);
        let base = base.filter(|_| builder.choices.coin()).unwrap_or_else(|| {
            if !builder.is_callee {
                return builder.pointer_parameter(cell, write);
            }
            let slot = builder.uninitialised_local(self.lanes as i64 * stride);
            builder.initialise(slot);
            slot
        });
        self.each(|this, lane| this.builder.neighbour(base, lane as i64 * stride))
    }

    /// A column that does not depend on the others.
    fn source(&mut self, ty: Type) -> Column {
        let cell = self.builder.mix.cell;
        let column = match self.builder.choices.below(10) {
            0..6 if ty == cell || ty.is_int() && cell.is_int() => {
                let cells = self.cells(false);
                let loaded = self.each(|this, lane| this.builder.load_as(cell, cells[lane]));
                self.resized(loaded, ty)
            }
            6 if ty.is_int() => self.unpacked(ty),
            0..8 => {
                let vector = self.builder.value(Type::vector(ty, self.lanes as u32));
                self.each(|this, lane| {
                    let index = this.builder.body.int(Type::I64, lane as i128);
                    this.builder.plain(Op::ExtractElement, ty, &[vector, index])
                })
            }
            _ => self.each(|this, _| this.builder.value_or_constant(ty)),
        };
        self.reordered(column)
    }

    /// The pieces of one wide integer.
    fn unpacked(&mut self, ty: Type) -> Column {
        let whole = self.builder.value(Type::Int(width_of(ty) * self.lanes as u32));
        self.each(|this, lane| {
            let shift = i128::from(width_of(ty)) * lane as i128;
            let piece = match lane {
                0 => whole,
                _ => this.builder.binary_with(BinaryOp::LShr, Flags::empty(), whole, shift),
            };
            this.builder.plain(Op::Cast(CastOp::Trunc), ty, &[piece])
        })
    }

    /// Puts the lanes side by side in one wide integer.
    fn pack(&mut self, column: Column) {
        let width = width_of(self.ty(&column));
        let wide = Type::Int(width * self.lanes as u32);
        let mut whole = None;
        for (lane, value) in (0..).zip(column) {
            let cast = if self.strays() { CastOp::SExt } else { CastOp::ZExt };
            let mut piece = self.builder.plain(Op::Cast(cast), wide, &[value]);
            let shift = i128::from(width * lane + u32::from(self.strays()));
            if shift > 0 {
                piece = self.builder.binary_with(BinaryOp::Shl, Flags::empty(), piece, shift);
            }
            let or = Operation::Binary(BinaryOp::Or);
            whole = Some(whole.map_or(piece, |whole| self.builder.apply(or, &[whole, piece])));
        }
    }

    /// A column of second operands for `operation` on `first`.
    fn operands(&mut self, operation: Option<Operation>, first: &Column) -> Column {
        let ty = self.ty(first);
        let like = self.columns.iter().filter(|column| self.builder.ty(column[0]) == ty);
        let like: Vec<_> = like.cloned().collect();
        let is_risky =
            matches!(operation, Some(Operation::Binary(op)) if op.is_shift() || op.is_division());
        let draw = |this: &mut Self, lane: usize| match operation {
            Some(operation) if is_risky => this.builder.second_operand(operation, first[lane]),
            _ => this.builder.constant(ty),
        };
        match self.builder.choices.below(if is_risky { 4 } else { 10 }) {
            0 | 1 => self.each(draw),
            2 | 3 => {
                let same = draw(self, 0);
                self.each(|this, lane| if this.strays() { draw(this, lane) } else { same })
            }
            4 => vec![self.builder.value(ty); self.lanes],
            5..8 if !like.is_empty() => {
                let earlier = like[self.builder.choices.below(like.len())].clone();
                self.reordered(earlier)
            }
            _ => self.source(ty),
        }
    }

    fn step(&mut self, column: Column) -> Column {
        let ty = self.ty(&column);
        let mix = &self.builder.mix;
        let widths = [mix.wide.min(64), mix.wide.min(64), mix.narrow, 32, mix.width];
        let is_plain =
            |form| matches!(form, Form::Unary | Form::Binary | Form::Ternary | Form::Edged);
        match self.builder.choices.below(16) {
            0..4 if ty.is_int() => {
                let to = Type::Int(self.builder.choices.pick(&widths));
                self.resized(column, to)
            }
            4..6 => self.compared(&column),
            6 | 7 => self.selected(column),
            8 | 9 => {
                let intrinsic =
                    self.builder.intrinsic(ty, is_plain).expect("every number has some");
                self.operated(intrinsic, &column)
            }
            _ => {
                let op = self.builder.binary_op(ty);
                self.operated(Operation::Binary(op), &column)
            }
        }
    }

    fn operated(&mut self, operation: Operation, first: &Column) -> Column {
        let ty = self.ty(first);
        let others: Vec<_> =
            (1..operation.arity()).map(|_| self.operands(Some(operation), first)).collect();
        let other = match self.builder.sibling(operation, ty) {
            Operation::Binary(op) if op.is_division() || op.is_shift() => operation,
            sibling => sibling,
        };
        let keeps_type = !matches!(operation, Operation::ICmp(_) | Operation::FCmp(_));
        self.each(|this, lane| {
            let mut operands: Vec<_> =
                [first].into_iter().chain(&others).map(|it| it[lane]).collect();
            let mut operation = operation;
            if this.strays() {
                match (this.builder.choices.below(4), operation.commuted()) {
                    (0, _) if keeps_type => return first[lane],
                    (1, Some(commuted)) => {
                        operands.reverse();
                        operation = commuted;
                    }
                    _ => operation = other,
                }
            }
            this.builder.apply(operation, &operands)
        })
    }

    fn compared(&mut self, column: &Column) -> Column {
        let comparison = self.builder.comparison(self.ty(column));
        self.operated(comparison, column)
    }

    fn selected(&mut self, column: Column) -> Column {
        let ty = self.ty(&column);
        let tests =
            if ty == Type::I1 { self.operands(None, &column) } else { self.compared(&column) };
        let others = self.operands(None, &column);
        self.each(|this, lane| {
            this.builder.flagged(Op::Select, ty, &[tests[lane], column[lane], others[lane]])
        })
    }

    fn resized(&mut self, column: Column, to: Type) -> Column {
        let extensions = [CastOp::ZExt, CastOp::SExt];
        let usual = self.builder.choices.pick(&extensions);
        if width_of(self.ty(&column)) >= width_of(to) {
            return self.each(|this, lane| this.builder.resize(column[lane], to));
        }
        self.each(|this, lane| {
            let cast = if this.strays() { this.builder.choices.pick(&extensions) } else { usual };
            this.builder.flagged(Op::Cast(cast), to, &[column[lane]])
        })
    }

    /// Ends the run in stores, a vector, an integer or a reduction, and may use a lane on its own.
    fn sink(&mut self, column: Column) {
        let (ty, cell) = (self.ty(&column), self.builder.mix.cell);
        let column = self.reordered(column);
        match self.builder.choices.below(10) {
            2 if ty.is_int() && width_of(ty) <= 32 => self.pack(column),
            0..2 if ty.is_int() => self.reduce(column),
            0..5 if ty == Type::I1 => self.reduce(column),
            0..8 if ty == cell || ty.is_int() && cell.is_int() => {
                let (values, cells) = (self.resized(column, cell), self.cells(true));
                for lane in self.reordered((0..self.lanes).collect()) {
                    self.builder.store_value(values[lane], cells[lane]);
                }
            }
            _ => {
                let vector_type = Type::vector(ty, self.lanes as u32);
                let mut vector = self.builder.poison(vector_type);
                for (lane, value) in (0..).zip(column) {
                    let index = self.builder.body.int(Type::I64, lane);
                    vector =
                        self.builder.plain(Op::InsertElement, vector_type, &[vector, value, index]);
                }
            }
        }
        let lanes = self.columns.iter().flatten().copied();
        let lane = self.builder.choices.pick_any(lanes).filter(|_| self.builder.choices.chance(30));
        self.builder.waiting.extend(lane);
    }

    fn reduce(&mut self, mut values: Column) {
        use BinaryOp::*;
        let ty = self.ty(&values);
        if self.builder.choices.chance(40) {
            values.extend(self.operands(None, &values.clone()));
        }
        let op = self.builder.choices.pick(if ty == Type::I1 {
            &[And, Or]
        } else {
            &[Add, Add, Mul, And, Or, Xor][..]
        });
        let operation = match self.builder.intrinsic(ty, |form| form == Form::Binary) {
            Some(intrinsic) if self.builder.choices.chance(25) => intrinsic,
            _ => Operation::Binary(op),
        };
        let (is_tree, short_circuit) =
            (self.builder.choices.chance(30), self.builder.choices.chance(70));
        while let [first, second, ..] = values[..] {
            let pair = if self.strays() { [second, first] } else { [first, second] };
            let result = if ty == Type::I1 {
                let short_circuit = short_circuit != self.strays();
                self.builder.connective(op, short_circuit, pair)
            } else {
                self.builder.apply(operation, &pair)
            };
            values.drain(..2);
            values.insert(if is_tree { values.len() } else { 0 }, result);
        }
    }
}
