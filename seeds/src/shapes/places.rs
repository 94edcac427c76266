//! Pointers, and what is known of the room around them, which keeps most accesses in bounds.

use misfold_ir::{
    Attr, Attrs, BinaryOp, Captures, Constant, Flags, Global, GlobalKind, Inst, Linkage, Op, Type,
    Value, Variable,
};

use crate::builder::{Builder, width_of};
use crate::operation::{Intrinsic, Operation};

/// The bytes that a test function expects after and before a pointer argument.
pub(crate) const ARGUMENT_ROOM: (i64, i64) = (128, 32);
/// The bytes that a generated callee expects after a pointer argument.
pub(crate) const CALLEE_ROOM: i64 = 16;
const USUAL_OBJECTS: usize = 3;

/// Where a pointer points, whatever the input.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Place {
    /// Pointers with one root point into one object.
    pub root: Value,
    /// The bytes of the object from the pointer on, and those before it.
    pub above: i64,
    pub below: i64,
    pub align: u64,
    /// What the object holds.
    pub cell: Type,
    pub writable: bool,
    /// It may point into the stack, whose addresses must not show in a result.
    pub private: bool,
}

impl Place {
    pub fn new(root: Value, above: i64, align: u64, cell: Type) -> Place {
        Place { root, above, below: 0, align, cell, writable: true, private: false }
    }

    /// The place between `least` and `most` bytes further on, by a multiple of `stride`.
    pub fn advanced(self, least: i64, most: i64, stride: i64) -> Place {
        let align = self.align.min(1 << stride.trailing_zeros().min(16));
        Place { above: self.above - most, below: self.below + least, align, ..self }
    }

    /// The same object, through a pointer that may lie anywhere and is never accessed.
    pub fn astray(self) -> Place {
        Place { above: 0, below: 0, align: 1, ..self }
    }

    /// What holds of `chosen`, which is one of two pointers.
    pub fn either(self, other: Place, chosen: Value) -> Place {
        Place {
            root: if self.root == other.root { self.root } else { chosen },
            above: self.above.min(other.above),
            below: self.below.min(other.below),
            align: self.align.min(other.align),
            cell: self.cell,
            writable: self.writable && other.writable,
            private: self.private || other.private,
        }
    }
}

impl Builder<'_, '_> {
    pub fn size_of(&self, ty: Type) -> i64 {
        self.module.layout.alloc_size(ty) as i64
    }

    pub fn index_type(&self) -> Type {
        Type::Int(self.module.layout.pointer(0).index_bits)
    }

    pub fn placed(&mut self, pointer: Value, place: Place) -> Value {
        self.places.insert(pointer, place);
        pointer
    }

    /// An available pointer to at least one cell, whose place `suits`.
    pub fn pick_pointer(&mut self, suits: impl Fn(&Place) -> bool) -> Option<Value> {
        self.pick(|this, value| {
            let place = this.places.get(&value);
            place.is_some_and(|place| place.above >= this.size_of(place.cell) && suits(place))
        })
    }

    pub fn readable(&mut self) -> Value {
        self.pointer(false)
    }

    pub fn writable(&mut self) -> Value {
        self.pointer(true)
    }

    /// A pointer to access: mostly one that has been, or else a neighbour or a new object.
    fn pointer(&mut self, write: bool) -> Value {
        let is_strided = !self.loops.is_empty() && self.choices.chance(self.mix.strided);
        let objects = self.everywhere.iter().filter(|it| self.places.contains_key(it)).count();
        let is_new = self.choices.chance(if objects < USUAL_OBJECTS { 25 } else { 4 });
        let is_roomy = |place: &Place| !is_strided || place.above >= ARGUMENT_ROOM.0 / 2;
        let base = match self.pick_pointer(|it| (it.writable || !write) && is_roomy(it)) {
            Some(pointer) if !is_new => pointer,
            _ => self.object(write, is_strided),
        };
        match is_strided {
            true => self.strided(base),
            false if self.choices.chance(22) => self.offset(base),
            false => base,
        }
    }

    /// A new object that is available everywhere. A large one suits a loop.
    pub fn object(&mut self, write: bool, large: bool) -> Value {
        let other = self.choices.pick(&[Type::I8, Type::I16, Type::I32, Type::I64]);
        let cell = if self.choices.chance(12) { other } else { self.mix.cell };
        match self.body.args.len() < 7 && self.choices.chance(72) {
            true => self.pointer_parameter(cell, write),
            false => self.global(cell, write, large),
        }
    }

    pub fn pointer_parameter(&mut self, cell: Type, write: bool) -> Value {
        let pointer = self.parameter(Type::PTR);
        let size = self.size_of(cell);
        let (above, below) = ARGUMENT_ROOM;
        let mut place = match self.is_callee {
            true => Place { private: true, ..Place::new(pointer, CALLEE_ROOM, 1, self.mix.cell) },
            false => Place { below, ..Place::new(pointer, above, size as u64, cell) },
        };
        let extent = (size * self.choices.pick(&[1, 1, 2, 4, 16])).min(place.above) as u64;
        let (nothing, copy) = (Captures::empty(), Type::array(Type::I8, CALLEE_ROOM as u64));
        // The rate of each, as a share of the case's rate of annotations.
        let options = [
            (Attr::Dereferenceable(extent), 6),
            (Attr::DereferenceableOrNull(extent), 1),
            (Attr::Align(place.align), if place.align > 1 { 6 } else { 0 }),
            (Attr::flag("noalias"), if self.mix.walks_arrays() { 8 } else { 3 }),
            (Attr::Captures { returned: nothing, other: nothing }, 1),
            (Attr::flag("readonly"), if write { 0 } else { 2 }),
            (Attr::Typed("byval".into(), copy), if self.is_callee { 8 } else { 0 }),
        ];
        let index = self.body.args.len() - 1;
        for (attr, quarters) in options {
            if self.choices.chance(self.mix.annotations / 4 * quarters) {
                place.writable &= attr.key() != "readonly";
                self.attrs.param_mut(index).insert(attr);
            }
        }
        // A mutant may have been given `memory(read)` by the optimizer.
        let may_write = self.attrs.function.memory().argument.contains(misfold_ir::ModRef::WRITE);
        if self.since(18) && place.writable && may_write && self.annotates() {
            self.attrs.param_mut(index).insert(Attr::flag("writable"));
        }
        self.placed(pointer, place)
    }

    /// A global that another module defines, an internal one, or a constant table.
    fn global(&mut self, cell: Type, write: bool, large: bool) -> Value {
        let size = self.size_of(cell);
        let cells = if large { ARGUMENT_ROOM.0 / size } else { self.choices.pick(&[1, 1, 4, 8]) };
        let ty = if cells == 1 { cell } else { Type::array(cell, cells as u64) };
        let is_defined = self.choices.chance(30);
        let constant = is_defined && !write && self.choices.chance(70);
        let initializer = is_defined.then(|| match cells {
            1 => self.scalar_constant(cell),
            _ if large && !constant => Constant::zero(ty),
            _ => Constant::Aggregate(ty, (0..cells).map(|_| self.scalar_constant(cell)).collect()),
        });
        self.define(Variable { ty, constant, initializer, attrs: Attrs::default() }, cell)
    }

    pub fn table(&mut self, cell: Type, entries: Vec<Constant>) -> Value {
        let ty = Type::array(cell, entries.len() as u64);
        let initializer = Some(Constant::Aggregate(ty, entries.into()));
        self.define(Variable { ty, constant: true, initializer, attrs: Attrs::default() }, cell)
    }

    fn define(&mut self, variable: Variable, cell: Type) -> Value {
        let (size, above) = (self.size_of(cell), self.size_of(variable.ty));
        let (is_defined, constant) = (variable.initializer.is_some(), variable.constant);
        let mut global = Global::new(self.global_name("g"), GlobalKind::Variable(variable));
        global.linkage = if is_defined { Linkage::Internal } else { Linkage::External };
        global.align = Some(size as u64);
        let id = self.module.add(global);
        let pointer = self.address_of(id);
        self.everywhere.push(pointer);
        let place = Place::new(pointer, above, size as u64, cell);
        self.placed(pointer, Place { writable: !constant, ..place })
    }

    /// A `getelementptr` that stays in its object. `forward` says that no index is negative.
    pub fn gep(&mut self, element: Type, operands: &[Value], place: Place, forward: bool) -> Value {
        let op = Op::gep(element);
        let mut flags = self.flags(&op, Type::PTR);
        if self.choices.coin() {
            flags = (flags | Flags::INBOUNDS) - Flags::NUSW;
        }
        flags.set(Flags::NUW, forward && flags.contains(Flags::NUW));
        let pointer =
            self.emit(Inst::new(op, Type::PTR, operands.iter().copied()).with_flags(flags));
        self.placed(pointer, place)
    }

    /// The pointer `cells` cells from `base`, which has the room.
    pub fn neighbour(&mut self, base: Value, cells: i64) -> Value {
        let place = self.places[&base];
        let bytes = cells * self.size_of(place.cell);
        if cells == 0 {
            return base;
        }
        let (element, index) =
            if self.choices.chance(35) { (Type::I8, bytes) } else { (place.cell, cells) };
        let index = self.body.int(self.index_type(), index.into());
        self.gep(element, &[base, index], place.advanced(bytes, bytes, bytes), cells > 0)
    }

    /// A pointer to another cell of the object, or to the same one by a detour.
    pub fn offset(&mut self, base: Value) -> Value {
        let place = self.places[&base];
        let size = self.size_of(place.cell);
        let (first, last) = (-place.below / size, place.above / size - 1);
        match self.choices.below(16) {
            0 => self.detour(base),
            1 | 2 if last > 0 && self.choices.chance(self.mix.punning * 2) => {
                let index = self.body.int(self.index_type(), 1);
                self.gep(Type::I8, &[base, index], place.advanced(1, 1, 1), true)
            }
            3..7 if last > 0 => {
                let spanned = |this: &Self, it| this.spans.get(&it).is_some_and(|it| it.1 <= last);
                let index = self.pick(spanned).filter(|_| self.choices.chance(70));
                let index = index.unwrap_or_else(|| self.bounded(self.index_type(), last.min(7)));
                self.element(base, index)
            }
            7 if last > 0 => self.field_of(base),
            _ => {
                let cells = self.choices.pick(&[1, 1, 2, 3, -1, 4]).clamp(first, last);
                self.neighbour(base, cells)
            }
        }
    }

    /// Leaves the object by a plain `getelementptr`, and comes back by another.
    fn detour(&mut self, base: Value) -> Value {
        let (place, ty) = (self.places[&base], self.index_type());
        let out = self.value_or_constant(ty);
        let zero = self.body.int(ty, 0);
        let back = match self.body.as_int(out).and_then(|it| it.to_i128()) {
            Some(distance) => self.body.int(ty, -distance),
            None => self.plain(Op::Binary(BinaryOp::Sub), ty, &[zero, out]),
        };
        let away = self.plain(Op::gep(place.cell), Type::PTR, &[base, out]);
        self.placed(away, Place { private: true, ..place.astray() });
        let home = self.plain(Op::gep(place.cell), Type::PTR, &[away, back]);
        self.placed(home, place)
    }

    /// The second cell, as a field of a struct.
    fn field_of(&mut self, base: Value) -> Value {
        let place = self.places[&base];
        let size = self.size_of(place.cell);
        let (zero, one) = (self.body.int(Type::I32, 0), self.body.int(Type::I32, 1));
        let record = Type::tuple([place.cell; 2]);
        self.gep(record, &[base, zero, one], place.advanced(size, size, size), true)
    }

    /// The cell at `index`, whose span is known and fits.
    pub fn element(&mut self, base: Value, index: Value) -> Value {
        let (place, (least, most)) = (self.places[&base], self.spans[&index]);
        let size = self.size_of(place.cell);
        let index =
            if self.choices.chance(75) { self.resize(index, self.index_type()) } else { index };
        let place = place.advanced(least * size, most * size, size);
        if self.choices.chance(15) {
            let zero = self.body.int(self.index_type(), 0);
            let array = Type::array(place.cell, most as u64 + 1);
            return self.gep(array, &[base, zero, index], place, true);
        }
        self.gep(place.cell, &[base, index], place, true)
    }

    /// A cell that moves with the counter of a loop: `a[i]`, `a[i + 1]`, `a[2 * i]`, `a[n - i]`.
    fn strided(&mut self, base: Value) -> Value {
        let grid = self.loops.last().and_then(|frame| frame.grid);
        if let Some(cell) = grid.and_then(|grid| self.grid_cell(base, grid)) {
            return cell;
        }
        let place = self.places[&base];
        let last = (place.above / self.size_of(place.cell) - 1).min(127);
        let frame = if self.choices.chance(15) { 0 } else { self.loops.len() - 1 };
        let counter = self.loops[frame].counter;
        if self.places.contains_key(&counter) && self.is_available(counter) {
            return counter;
        }
        let span = self.spans.get(&counter).filter(|_| self.is_available(counter));
        let Some(&(least, most)) = span.filter(|span| span.1 <= last) else {
            return self.offset(base);
        };
        let distance = self.choices.within(1..=4);
        let flags = self.choices.pick(&[Flags::NUW | Flags::NSW, Flags::NSW, Flags::empty()]);
        let (index, span) = match self.choices.below(10) {
            0 | 1 if most + distance <= last => {
                let index = self.binary_with(BinaryOp::Add, flags, counter, distance.into());
                (index, (least + distance, most + distance))
            }
            2 if 2 * most <= last => {
                (self.binary_with(BinaryOp::Shl, flags, counter, 1), (2 * least, 2 * most))
            }
            3 => {
                let (ty, end) = (self.ty(counter), self.body.int(self.ty(counter), most.into()));
                let index = Inst::new(Op::Binary(BinaryOp::Sub), ty, [end, counter]);
                (self.emit(index.with_flags(flags)), (0, most - least))
            }
            _ => (counter, (least, most)),
        };
        self.spans.insert(index, span);
        self.element(base, index)
    }

    /// A value of `ty` from 0 to at most `most`, which that type holds as a positive number.
    pub fn bounded(&mut self, ty: Type, most: i64) -> Value {
        let source = match self.pick_typed(|other| other.is_int() && width_of(other) >= 8) {
            Some(value) if !self.wants_input() => self.resize(value, ty),
            _ => self.input(ty),
        };
        let mask = (1 << (most + 1).ilog2()) - 1;
        let (value, most) = match self.choices.below(8) {
            0..5 => (self.binary_with(BinaryOp::And, Flags::empty(), source, mask.into()), mask),
            5 => {
                (self.binary_with(BinaryOp::URem, Flags::empty(), source, (most + 1).into()), most)
            }
            _ => {
                let umin = Operation::Intrinsic(Intrinsic::named("umin").expect("it is listed"));
                let bound = self.body.int(ty, most.into());
                (self.apply(umin, &[source, bound]), most)
            }
        };
        self.spans.insert(value, (0, most));
        value
    }
}
