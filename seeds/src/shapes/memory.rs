//! Loads, stores and copies. Memory is always initialised, and pointers are never punned.

use misfold_ir::{
    Access, Attr, Constant, FloatKind, Inst, IntPredicate, Op, Ordering, RmwOp, Type, Value,
    VectorType,
};

use super::{Place, Shape};
use crate::builder::Builder;

impl Builder<'_, '_> {
    /// The type to access `place` at: its cell, a vector of cells, or now and then another.
    fn access_type(&mut self, place: Place) -> Type {
        let ty = match self.mix.vector {
            _ if self.choices.chance(self.mix.punning) => self.choices.pick(&[
                Type::I8,
                Type::I16,
                Type::I32,
                Type::I64,
                Type::Float(FloatKind::Float),
                Type::vector(Type::I16, 2),
            ]),
            Some(VectorType { lanes, scalable: false, .. }) if self.choices.chance(65) => {
                Type::vector(place.cell, lanes)
            }
            _ => place.cell,
        };
        if self.size_of(ty) <= place.above { ty } else { place.cell }
    }

    fn access(&mut self, place: Place, ty: Type, write: bool) -> Access {
        let natural = place.align.min((self.size_of(ty) as u64).next_power_of_two());
        let mut access =
            Access::aligned(if self.choices.chance(self.mix.unaligned) { 1 } else { natural });
        if self.choices.chance(self.mix.ordered) {
            let strong = if write { Ordering::Release } else { Ordering::Acquire };
            let orderings = [Ordering::Unordered, Ordering::Monotonic, strong, Ordering::SeqCst];
            match (ty.is_int() || ty.is_float()) && self.choices.chance(70) {
                true => access.ordering = Some(self.choices.pick(&orderings)),
                false => access.volatile = !place.private,
            }
        }
        access
    }

    pub fn load(&mut self, pointer: Value) -> Value {
        let ty = self.access_type(self.places[&pointer]);
        self.load_as(ty, pointer)
    }

    pub fn load_as(&mut self, ty: Type, pointer: Value) -> Value {
        let access = self.access(self.places[&pointer], ty, false);
        let attachments = self.load_attachments(ty);
        self.emit(Inst { attachments, ..Inst::new(Op::Load(access), ty, [pointer]) })
    }

    pub fn store(&mut self, pointer: Value) {
        let ty = self.access_type(self.places[&pointer]);
        let value = match self.choices.below(10) {
            0 | 1 => self.whole_constant(ty),
            2 | 3 => {
                let old = self.load_as(ty, pointer);
                if self.choices.chance(15) { old } else { self.arithmetic(old) }
            }
            _ => self.value(ty),
        };
        self.store_value(value, pointer);
    }

    /// A constant with no poison lane, which a wider load would spread.
    fn whole_constant(&mut self, ty: Type) -> Value {
        let constant = match self.choices.chance(30) {
            true => Constant::zero(ty),
            false => self.lanes_of(ty, false, |this| this.scalar_constant(ty.scalar())),
        };
        self.body.constant(constant)
    }

    pub fn store_value(&mut self, value: Value, pointer: Value) {
        let access = self.access(self.places[&pointer], self.ty(value), true);
        self.plain(Op::Store(access), Type::Void, &[value, pointer]);
    }

    /// Chooses between two pointers and goes through the result, amid accesses to the two.
    pub fn chosen_pointer(&mut self) {
        let first = self.readable();
        let place = self.places[&first];
        let other = self.pick(|this, it| {
            let fits = |it: &Place| it.cell == place.cell && it.above >= this.size_of(it.cell);
            it != first && this.places.get(&it).is_some_and(fits)
        });
        let second = other.filter(|_| self.choices.chance(70)).unwrap_or_else(|| {
            let object = self.object(true, false);
            if self.places[&object].cell == place.cell { object } else { self.offset(first) }
        });
        for pointer in [first, second] {
            match self.choices.below(8) {
                0..6 => drop(self.load(pointer)),
                6 if self.places[&pointer].writable => self.store(pointer),
                _ => {}
            }
            self.interlude();
        }
        let chosen = self.choose_pointer([first, second]);
        self.interlude();
        if self.places[&chosen].writable && self.choices.chance(25) {
            self.store(chosen);
        } else {
            self.load(chosen);
        }
    }

    /// Whether two records are equal, found field by field and no further than the first difference.
    pub fn compare_records(&mut self) {
        let cell = Type::Int(8 * self.size_of(self.mix.cell) as u32);
        let fields = self.choices.within(2..=4);
        let records = [(); 2].map(|()| {
            let record = self.pointer_parameter(cell, false);
            let known = (fields + self.choices.pick(&[1, 1, 0, -1])) * self.size_of(cell);
            let attrs = self.attrs.param_mut(self.body.args.len() - 1);
            attrs.insert(Attr::Dereferenceable(known as u64));
            record
        });
        let (mut join, mut incoming) = (self.label(), Vec::new());
        let first = self.choices.within(0..=fields);
        for turn in 1..=fields {
            let field = (first + turn) % (fields + i64::from(self.choices.chance(10)));
            let pair = records.map(|record| {
                let pointer = self.neighbour(record, field);
                self.load_as(cell, pointer)
            });
            let is_equal = self.flagged(Op::ICmp(IntPredicate::Eq), Type::I1, &pair);
            if self.choices.chance(10) {
                self.statement(Some(Shape::Store));
            }
            if turn == fields {
                incoming.push((is_equal, self.block));
                self.jump(&mut join);
            } else {
                let mut next = self.label();
                incoming.push((self.body.int(Type::I1, 0), self.block));
                self.branch(is_equal, &mut next, &mut join);
                self.arrive(&next);
            }
        }
        self.arrive(&join);
        self.emit(Inst::phi(Type::I1, incoming));
    }

    /// Now and then, something that may get in the way of a fold.
    fn interlude(&mut self) {
        if self.choices.chance(25) && self.mix.statements > 0 {
            let writes = [Shape::Store, Shape::Store, Shape::Transfer, Shape::ExternalCall];
            let write = self.choices.pick(&writes);
            let shape = self.choices.chance(65).then_some(write);
            self.statement(shape);
        }
    }

    /// One of two pointers, by a `select` or a `phi`.
    pub fn choose_pointer(&mut self, options: [Value; 2]) -> Value {
        let chosen = self.choose(options);
        let place = self.places[&options[0]].either(self.places[&options[1]], chosen);
        self.placed(chosen, place)
    }

    /// `memset`, `memcpy` or `memmove` into `to`, or a copy by a load and a store.
    pub fn transfer(&mut self, to: Value) {
        let place = self.places[&to];
        let from =
            self.pick_pointer(|it| it.cell == place.cell).filter(|_| self.choices.chance(60));
        let room = from.map_or(place.above, |from| self.places[&from].above.min(place.above));
        let size = self.size_of(place.cell);
        let cells = self.choices.pick(&[1, 2, 2, 3, 4, 4, 8, 16]).min(room / size);
        if let Some(from) = from.filter(|_| cells <= 4 && self.choices.chance(20)) {
            let value = self.load_as(Type::array(place.cell, cells as u64), from);
            return self.store_value(value, to);
        }
        let length = match self.choices.below(10) {
            0 => self.bounded(self.index_type(), cells * size),
            _ => self.body.int(self.index_type(), (cells * size).into()),
        };
        self.fill(to, from, length);
    }

    /// Copies `length` bytes from `from`, or sets them if there is none.
    fn fill(&mut self, to: Value, from: Option<Value>, length: Value) {
        let (name, source) = match from {
            Some(from) if self.places[&from].root == self.places[&to].root => {
                ("llvm.memmove", from)
            }
            Some(from) if self.choices.chance(25) => ("llvm.memmove", from),
            Some(from) => ("llvm.memcpy", from),
            None if self.choices.chance(20) => ("llvm.memset", self.value(Type::I8)),
            None => ("llvm.memset", self.whole_constant(Type::I8)),
        };
        let volatile = self.body.int(Type::I1, 0);
        let mut call = self.call_to(name, Type::Void, &[to, source, length, volatile]);
        for (index, pointer) in [to].into_iter().chain(from).enumerate() {
            let align = Attr::Align(self.places[&pointer].align);
            if self.choices.coin() {
                call.call_mut().expect("it is a call").attrs.param_mut(index).insert(align);
            }
        }
        self.emit(call);
    }

    fn stack_slot(&mut self, ty: Type, cell: Type) -> Value {
        let align = self.module.layout.preferred_align(cell);
        let entry = self.body.entry();
        let slot =
            self.body.insert(entry, 0, Inst::new(Op::alloca(ty, align), Type::PTR, [])).into();
        self.placed(
            slot,
            Place { private: true, ..Place::new(slot, self.size_of(ty), align, cell) },
        )
    }

    /// A local variable, which lasts to the end of the function or only between lifetime markers.
    pub fn local(&mut self) {
        let cells = self.choices.pick(&[1, 1, 2, 4, 4, 8]);
        let slot = self.uninitialised_local(cells);
        let is_scoped = self.choices.chance(30);
        let outside = self.scope.len();
        if is_scoped {
            self.lifetime("start", slot);
        }
        self.initialise(slot);
        self.use_local(slot);
        if is_scoped {
            self.lifetime("end", slot);
            self.forget_pointers(outside);
        }
    }

    pub fn use_local(&mut self, slot: Value) {
        self.some_statements(1, 3);
        if self.choices.coin() {
            let part = if self.choices.coin() { self.offset(slot) } else { slot };
            self.load(part);
        }
    }

    /// Takes the pointers that come after the first `outside` values out of the scope.
    pub fn forget_pointers(&mut self, outside: usize) {
        let inside = self.scope.split_off(outside.min(self.scope.len()));
        self.scope.extend(inside.into_iter().filter(|it| !self.places.contains_key(it)));
    }

    pub fn uninitialised_local(&mut self, cells: i64) -> Value {
        let cell = self.mix.cell;
        self.stack_slot(if cells == 1 { cell } else { Type::array(cell, cells as u64) }, cell)
    }

    /// Writes all of a local, and makes it available.
    pub fn initialise(&mut self, slot: Value) {
        let place = self.places[&slot];
        let cells = place.above / self.size_of(place.cell);
        if cells <= 2 && self.choices.chance(80) {
            for cell in 0..cells {
                let value = self.value_or_constant(place.cell);
                let pointer = self.neighbour(slot, cell);
                self.store_value(value, pointer);
            }
        } else {
            let from = self.pick_pointer(|it| it.cell == place.cell && it.above >= place.above);
            let from = from.filter(|_| self.choices.chance(65));
            let length = self.body.int(self.index_type(), place.above.into());
            self.fill(slot, from, length);
        }
        self.scope.push(slot);
        self.waiting.push(slot);
    }

    fn lifetime(&mut self, end: &str, slot: Value) {
        let call = self.call_to(&format!("llvm.lifetime.{end}"), Type::Void, &[slot]);
        self.emit(call);
    }

    /// Stores a pointer in a slot of its own, and loads it again later.
    pub fn spill(&mut self, pointer: Value) {
        let slot = self.stack_slot(Type::PTR, Type::PTR);
        self.store_value(pointer, slot);
        self.interlude();
        let again = self.load_as(Type::PTR, slot);
        self.placed(again, self.places[&pointer]);
    }

    pub fn atomic(&mut self, pointer: Value) {
        use RmwOp::*;
        let place = self.places[&pointer];
        let ordering =
            self.choices.pick(&[Ordering::Monotonic, Ordering::AcqRel, Ordering::SeqCst]);
        let access = Access { ordering: Some(ordering), ..Access::aligned(place.align) };
        if self.choices.chance(15) {
            let ordering =
                self.choices.pick(&[Ordering::Acquire, Ordering::Release, Ordering::SeqCst]);
            self.plain(
                Op::Fence(Access { ordering: Some(ordering), ..Access::aligned(1) }),
                Type::Void,
                &[],
            );
            return;
        }
        let value = self.value_or_constant(place.cell);
        if place.cell.is_int() && self.choices.chance(25) {
            let op = Op::CmpXchg { access, failure: Ordering::Monotonic, weak: false };
            let new = self.partner(value);
            let pair = self.plain(op, Type::tuple([place.cell, Type::I1]), &[pointer, value, new]);
            let index = self.choices.pick(&[0, 1]);
            self.field(pair, index);
        } else {
            let op = match place.cell.is_int() {
                true => {
                    self.choices.pick(&[Xchg, Add, Sub, And, Nand, Or, Xor, Max, Min, UMax, UMin])
                }
                false => self.choices.pick(&[Xchg, FAdd, FSub]),
            };
            self.plain(Op::AtomicRmw(op, access), place.cell, &[pointer, value]);
        }
    }

    /// A masked load, store, gather or scatter.
    pub fn masked(&mut self, pointer: Value) {
        let place = self.places[&pointer];
        let lanes = self.mix.vector.map_or(4, |vector| vector.lanes);
        let ty = Type::vector(place.cell, lanes);
        if self.size_of(ty) > place.above {
            return;
        }
        let (value, mask) = (self.value(ty), self.lane_mask(ty.with_scalar(Type::I1)));
        let (pointer, load, store) = match self.choices.below(10) {
            7.. => (self.scattered(pointer, lanes), "llvm.masked.gather", "llvm.masked.scatter"),
            6 => (pointer, "llvm.masked.expandload", "llvm.masked.compressstore"),
            _ => (pointer, "llvm.masked.load", "llvm.masked.store"),
        };
        let call = match self.choices.coin() {
            true => self.call_to(load, ty, &[pointer, mask, value]),
            false => self.call_to(store, Type::Void, &[value, pointer, mask]),
        };
        self.emit(call);
    }

    /// A vector of pointers, each to one of the first `lanes` cells from `base`.
    fn scattered(&mut self, base: Value, lanes: u32) -> Value {
        let last = i64::from(lanes) - 1;
        let indices = Type::vector(self.index_type(), lanes);
        let indices = self.lanes_of(indices, false, |this| {
            Constant::int(this.index_type(), this.choices.within(0..=last).into())
        });
        let operands = [base, self.body.constant(indices)];
        self.flagged(Op::gep(self.places[&base].cell), Type::vector(Type::PTR, lanes), &operands)
    }
}
