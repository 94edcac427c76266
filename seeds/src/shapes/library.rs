//! Constant tables, and the functions of the C library that optimizers know by name.

use misfold_ir::{
    Attr, AttrList, Captures, CastOp, Constant, FloatKind, IntPredicate, MemoryEffects, ModRef, Op,
    Type, Value,
};
use smol_str::format_smolstr;

use super::Place;
use crate::builder::Builder;

const LONGEST_TEXT: i64 = 8;

impl Builder<'_, '_> {
    /// Looks a value up in a constant table, most of whose entries are often alike.
    pub fn lookup(&mut self) {
        let (cell, cells) = (self.mix.cell, self.choices.pick(&[4, 4, 8, 2, 16]));
        let (usual, rate) = (self.scalar_constant(cell), self.choices.pick(&[0, 50, 80]));
        let mut entry =
            |_| if self.choices.chance(rate) { usual.clone() } else { self.scalar_constant(cell) };
        let entries = (0..cells).map(&mut entry).collect();
        let table = self.table(cell, entries);
        let index = match self.choices.chance(self.mix.care.max(50)) {
            true => self.bounded(self.index_type(), cells - 1),
            // An index past the end is undefined, which is what lets a fold ignore it.
            false => self.some_scalar_int(),
        };
        let (zero, size) = (self.body.int(self.index_type(), 0), self.size_of(cell));
        let place = self.places[&table].advanced(0, (cells - 1) * size, size);
        let entry = match self.choices.coin() {
            true => self.gep(Type::array(cell, cells as u64), &[table, zero, index], place, true),
            false => self.gep(cell, &[table, index], place, true),
        };
        let value = self.load_as(cell, entry);
        if self.choices.chance(70) {
            let (comparison, usual) = (self.comparison(cell), self.body.constant(usual));
            let other = if self.choices.coin() { usual } else { self.constant(cell) };
            self.apply(comparison, &[value, other]);
        }
    }

    /// A short string of a few letters, so that two often share a prefix, and its size.
    fn text(&mut self) -> (Value, i64) {
        let length = self.choices.within(0..=LONGEST_TEXT - 1);
        let letters = (0..length).map(|_| self.choices.pick(&[97, 97, 98, 99, 1, -1, 0]));
        let letters = letters.chain([0]).map(|letter| Constant::int(Type::I8, letter)).collect();
        (self.table(Type::I8, letters), length + 1)
    }

    /// Some bytes of the program's own, or else a constant string.
    fn bytes(&mut self) -> (Value, i64) {
        if self.choices.chance(40) {
            return self.text();
        }
        let pointer = self.readable();
        (pointer, self.places[&pointer].above.min(2 * LONGEST_TEXT))
    }

    fn length(&mut self, most: i64) -> Value {
        match self.choices.below(8) {
            0 => self.bounded(self.index_type(), most),
            1 | 2 => self.body.int(self.index_type(), most.into()),
            3..6 => {
                self.body.int(self.index_type(), self.choices.pick(&[1, 2, 4, 8]).min(most).into())
            }
            _ => self.body.int(self.index_type(), self.choices.within(0..=most).into()),
        }
    }

    fn library(&mut self, name: &str, result: Type, args: &[Value]) -> Value {
        let call = self.call_to(name, result, args);
        self.emit(call)
    }

    pub fn library_call(&mut self) {
        match self.choices.below(15) {
            0..4 => self.compare_bytes(),
            4..7 => self.search_bytes(),
            7 | 8 => self.measure_text(),
            9..12 => self.copy_text(),
            12 | 13 => self.exact_math(),
            _ => {
                let (name, value) = (self.choices.pick(&["abs", "ffs"]), self.value(Type::I32));
                self.library(name, Type::I32, &[value]);
            }
        }
    }

    /// Only the sign of the result is fixed, so only that is used.
    fn compare_bytes(&mut self) {
        use IntPredicate::*;
        let name = self.choices.pick(&["memcmp", "memcmp", "bcmp", "strncmp", "strcmp"]);
        let (left, left_size) = self.bytes();
        let (right, right_size) = if name == "strcmp" { self.text() } else { self.bytes() };
        let length = (name != "strcmp").then(|| self.length(left_size.min(right_size)));
        let mut args = vec![left, right];
        args.rotate_left(self.choices.below(2));
        args.extend(length);
        let (order, zero) = (self.library(name, Type::I32, &args), self.body.int(Type::I32, 0));
        let predicate =
            self.choices.pick(&[Eq, Ne, Slt, Sgt][..if name == "bcmp" { 2 } else { 4 }]);
        self.plain(Op::ICmp(predicate), Type::I1, &[order, zero]);
    }

    fn search_bytes(&mut self) {
        let name = self.choices.pick(&["memchr", "memchr", "strchr", "strrchr"]);
        let (start, size) = if name == "memchr" { self.bytes() } else { self.text() };
        let letter = match self.choices.coin() {
            true => self.body.int(Type::I32, self.choices.pick(&[97, 98, 0, -1, 255, 256, 353])),
            false => self.value(Type::I32),
        };
        let length = (name == "memchr").then(|| self.length(size));
        let args: Vec<_> = [start, letter].into_iter().chain(length).collect();
        let found = self.library(name, Type::PTR, &args);
        let other =
            if self.choices.chance(25) { start } else { self.body.constant(Constant::Null(0)) };
        let predicate = self.choices.pick(&[IntPredicate::Eq, IntPredicate::Ne]);
        self.plain(Op::ICmp(predicate), Type::I1, &[found, other]);
    }

    /// Copies a constant string, and perhaps looks at the copy.
    fn copy_text(&mut self) {
        let (to, (mut from, size)) = (self.writable(), self.text());
        if self.places[&to].above < 2 * LONGEST_TEXT {
            return;
        }
        let name = self.choices.pick(&["strcpy", "stpcpy", "strncpy", "mempcpy", "memmove"]);
        let length = match name {
            "strncpy" => Some(self.length(2 * LONGEST_TEXT)),
            "mempcpy" | "memmove" => Some(self.length(size)),
            _ => None,
        };
        if !name.starts_with("mem") && self.choices.chance(25) {
            let (other, _) = self.text();
            from = self.choose_pointer([from, other]);
        }
        let args: Vec<_> = [to, from].into_iter().chain(length).collect();
        let end = self.library(name, Type::PTR, &args);
        self.placed(end, self.places[&to].astray());
        match self.choices.below(4) {
            0 if length.is_none() => {
                let (suffix, _) = self.text();
                self.library("strcat", Type::PTR, &[to, suffix]);
            }
            1 if length.is_none() => drop(self.library("strlen", self.index_type(), &[to])),
            2 => drop(self.load(to)),
            _ => {}
        }
    }

    /// A function of libm that has one right result and sets no `errno`.
    fn exact_math(&mut self) {
        let unary = ["fabs", "floor", "ceil", "trunc", "round", "rint", "nearbyint"];
        let name = self.choices.pick(&[&unary[..], &["copysign", "fmin", "fmax"]].concat());
        let (float, double) = (Type::Float(FloatKind::Float), Type::Float(FloatKind::Double));
        let ty = self.choices.pick(&[double, float]);
        // Work in `double` on what came from `float` can be narrowed.
        let is_widened = ty == double && self.choices.coin();
        let mut args = Vec::new();
        for _ in 0..if unary.contains(&name) { 1 } else { 2 } {
            let arg = self.value_or_constant(if is_widened { float } else { ty });
            args.push(if is_widened {
                self.plain(Op::Cast(CastOp::FpExt), ty, &[arg])
            } else {
                arg
            });
        }
        let call =
            self.call_to(&format!("{name}{}", if ty == float { "f" } else { "" }), ty, &args);
        let result = self.emit_call(call);
        if is_widened && self.choices.coin() {
            self.plain(Op::Cast(CastOp::FpTrunc), float, &[result]);
        }
    }

    fn measure_text(&mut self) {
        let (mut text, size) = self.text();
        match self.choices.below(3) {
            0 => text = self.offset(text),
            1 => {
                text = Some(self.text().0).map_or(text, |other| self.choose_pointer([text, other]))
            }
            _ => {}
        }
        let most = self.choices.coin().then(|| self.length(size + 1));
        let args: Vec<_> = [text].into_iter().chain(most).collect();
        self.library(if most.is_some() { "strnlen" } else { "strlen" }, self.index_type(), &args);
    }

    /// Optimizers know these functions by their attributes, which are those that clang gives.
    fn allocator(&mut self, name: &str, kind: &str, args: &[Value]) -> Value {
        let (mut attrs, frees) = (AttrList::default(), kind == "free");
        let argument = if frees { ModRef::all() } else { ModRef::empty() };
        let mut function = vec![
            Attr::Memory(MemoryEffects {
                argument,
                inaccessible: ModRef::all(),
                ..MemoryEffects::NONE
            }),
            Attr::flag("nounwind"),
            Attr::flag("willreturn"),
            Attr::Other("allockind".into(), format_smolstr!("{kind:?}")),
            Attr::String("alloc-family".into(), "malloc".into()),
        ];
        if frees {
            let nothing = Captures::empty();
            let param =
                [Attr::flag("allocptr"), Attr::Captures { returned: nothing, other: nothing }];
            *attrs.param_mut(0) = param.into_iter().collect();
        } else {
            let sizes = if args.len() == 1 { "0" } else { "0,1" };
            function.push(Attr::Other("allocsize".into(), sizes.into()));
            attrs.result.insert(Attr::flag("noalias"));
        }
        attrs.function = function.into_iter().collect();
        let call =
            self.call_declared(name, if frees { Type::Void } else { Type::PTR }, args, || attrs);
        self.emit(call)
    }

    /// A block of the heap, which is used as a local is, and then mostly freed.
    pub fn heap_block(&mut self) {
        let (cell, outside) = (self.mix.cell, self.scope.len());
        let (cells, size) = (self.choices.pick(&[1, 2, 4, 8]), self.size_of(cell));
        let [count, each, bytes] =
            [cells, size, cells * size].map(|it| self.body.int(self.index_type(), it.into()));
        let is_zeroed = self.choices.chance(35);
        let block = match is_zeroed {
            true => self.allocator("calloc", "alloc,zeroed", &[count, each]),
            false => self.allocator("malloc", "alloc,uninitialized", &[bytes]),
        };
        self.scope.pop();
        self.placed(
            block,
            Place { private: true, ..Place::new(block, cells * size, size as u64, cell) },
        );
        if is_zeroed {
            self.scope.push(block)
        } else {
            self.initialise(block)
        }
        self.use_local(block);
        if self.choices.chance(80) {
            self.allocator("free", "free", &[block]);
            self.forget_pointers(outside);
        }
    }
}
