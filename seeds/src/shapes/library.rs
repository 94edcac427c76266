//! Constant tables, and the functions of the C library that optimizers know by name.

use misfold_ir::{
    Attr, AttrList, Captures, CastOp, Constant, FloatKind, IntPredicate, MemoryEffects, ModRef, Op,
    Type, Value,
};
use smol_str::format_smolstr;

use super::calls::call_declared;
use super::memory::{choose_pointer, forget_pointers, initialise, load, load_as, use_local};
use super::places::{bounded, gep, new_table, offset_from, readable, writable};
use crate::builder::{Builder, Place};
use crate::constants::{scalar_constant, some_constant};
use crate::operands::{some_scalar_int, some_value, value_or_constant};
use crate::operation::{apply, emit_call, some_comparison};

const LONGEST_TEXT: i64 = 8;

/// Looks a value up in a constant table, most of whose entries are often alike.
pub fn lookup(b: &mut Builder) {
    let (cell, cells) = (b.mix.cell, b.choices.pick(&[4, 4, 8, 2, 16]));
    let (usual, rate) = (scalar_constant(b, cell), b.choices.pick(&[0, 50, 80]));
    let mut entry =
        |_| if b.choices.chance(rate) { usual.clone() } else { scalar_constant(b, cell) };
    let entries = (0..cells).map(&mut entry).collect();
    let table = new_table(b, cell, entries);
    // An index past the end is undefined, which is what lets a fold ignore it.
    let is_guarded = b.choices.chance(b.mix.guarded.max(50));
    let index = if is_guarded { bounded(b, b.index_type(), cells - 1) } else { some_scalar_int(b) };
    let (zero, size) = (b.body.int(b.index_type(), 0), b.size_of(cell));
    let place = b.place(table).advanced(0, (cells - 1) * size, size);
    let entry = if b.choices.coin() {
        gep(b, Type::array(cell, cells as u64), &[table, zero, index], place, true)
    } else {
        gep(b, cell, &[table, index], place, true)
    };
    let value = load_as(b, cell, entry);
    if b.choices.chance(70) {
        let (comparison, usual) = (some_comparison(b, cell), b.body.constant(usual));
        let other = if b.choices.coin() { usual } else { some_constant(b, cell) };
        apply(b, comparison, &[value, other]);
    }
}

/// A short string of a few letters, so that two often share a prefix, and its size.
fn some_text(b: &mut Builder) -> (Value, i64) {
    let length = b.choices.within(0..=LONGEST_TEXT - 1);
    let letters = (0..length).map(|_| b.choices.pick(&[97, 97, 98, 99, 1, -1, 0]));
    let letters = letters.chain([0]).map(|letter| Constant::int(Type::I8, letter)).collect();
    (new_table(b, Type::I8, letters), length + 1)
}

/// Some bytes of the program's own, or else a constant string.
fn some_bytes(b: &mut Builder) -> (Value, i64) {
    if b.choices.chance(40) {
        return some_text(b);
    }
    let pointer = readable(b);
    (pointer, b.place(pointer).above.min(2 * LONGEST_TEXT))
}

fn some_length(b: &mut Builder, most: i64) -> Value {
    match b.choices.below(8) {
        0 => bounded(b, b.index_type(), most),
        1 | 2 => b.body.int(b.index_type(), most.into()),
        3..6 => b.body.int(b.index_type(), b.choices.pick(&[1, 2, 4, 8]).min(most).into()),
        _ => b.body.int(b.index_type(), b.choices.within(0..=most).into()),
    }
}

pub fn library_call(b: &mut Builder) {
    match b.choices.below(15) {
        0..4 => compare_bytes(b),
        4..7 => search_bytes(b),
        7 | 8 => measure_text(b),
        9..12 => copy_text(b),
        12 | 13 => exact_math(b),
        _ => {
            let (name, value) = (b.choices.pick(&["abs", "ffs"]), some_value(b, Type::I32));
            b.call(name, Type::I32, &[value]);
        }
    }
}

/// Only the sign of the result is fixed, so only that is used.
fn compare_bytes(b: &mut Builder) {
    use IntPredicate::*;
    let name = b.choices.pick(&["memcmp", "memcmp", "bcmp", "strncmp", "strcmp"]);
    let (left, left_size) = some_bytes(b);
    let (right, right_size) = if name == "strcmp" { some_text(b) } else { some_bytes(b) };
    let length = (name != "strcmp").then(|| some_length(b, left_size.min(right_size)));
    let mut args = vec![left, right];
    args.rotate_left(b.choices.below(2));
    args.extend(length);
    let (order, zero) = (b.call(name, Type::I32, &args), b.body.int(Type::I32, 0));
    let predicate = b.choices.pick(&[Eq, Ne, Slt, Sgt][..if name == "bcmp" { 2 } else { 4 }]);
    b.plain(Op::ICmp(predicate), Type::I1, &[order, zero]);
}

fn search_bytes(b: &mut Builder) {
    let name = b.choices.pick(&["memchr", "memchr", "strchr", "strrchr"]);
    let (start, size) = if name == "memchr" { some_bytes(b) } else { some_text(b) };
    let letter = if b.choices.coin() {
        b.body.int(Type::I32, b.choices.pick(&[97, 98, 0, -1, 255, 256, 353]))
    } else {
        some_value(b, Type::I32)
    };
    let length = (name == "memchr").then(|| some_length(b, size));
    let args: Vec<_> = [start, letter].into_iter().chain(length).collect();
    let found = b.call(name, Type::PTR, &args);
    let other = if b.choices.chance(25) { start } else { b.body.constant(Constant::Null(0)) };
    let predicate = b.choices.pick(&[IntPredicate::Eq, IntPredicate::Ne]);
    b.plain(Op::ICmp(predicate), Type::I1, &[found, other]);
}

/// Copies a constant string, and perhaps looks at the copy.
fn copy_text(b: &mut Builder) {
    let (to, (mut from, size)) = (writable(b), some_text(b));
    if b.place(to).above < 2 * LONGEST_TEXT {
        return;
    }
    let name = b.choices.pick(&["strcpy", "stpcpy", "strncpy", "mempcpy", "memmove"]);
    let length = match name {
        "strncpy" => Some(some_length(b, 2 * LONGEST_TEXT)),
        "mempcpy" | "memmove" => Some(some_length(b, size)),
        _ => None,
    };
    if !name.starts_with("mem") && b.choices.chance(25) {
        let (other, _) = some_text(b);
        from = choose_pointer(b, [from, other]);
    }
    let args: Vec<_> = [to, from].into_iter().chain(length).collect();
    let end = b.call(name, Type::PTR, &args);
    b.placed(end, b.place(to).unbounded());
    match b.choices.below(4) {
        0 if length.is_none() => {
            let (suffix, _) = some_text(b);
            b.call("strcat", Type::PTR, &[to, suffix]);
        }
        1 if length.is_none() => drop(b.call("strlen", b.index_type(), &[to])),
        2 => drop(load(b, to)),
        _ => {}
    }
}

/// A function of libm that has one right result and sets no `errno`.
fn exact_math(b: &mut Builder) {
    let unary = ["fabs", "floor", "ceil", "trunc", "round", "rint", "nearbyint"];
    let name = b.choices.pick(&[&unary[..], &["copysign", "fmin", "fmax"]].concat());
    let (float, double) = (Type::Float(FloatKind::Float), Type::Float(FloatKind::Double));
    let ty = b.choices.pick(&[double, float]);
    // Work in `double` on what came from `float` can be narrowed.
    let is_widened = ty == double && b.choices.coin();
    let mut args = Vec::new();
    for _ in 0..if unary.contains(&name) { 1 } else { 2 } {
        let arg = value_or_constant(b, if is_widened { float } else { ty });
        args.push(if is_widened { b.plain(Op::Cast(CastOp::FpExt), ty, &[arg]) } else { arg });
    }
    let call = b.call_to(format!("{name}{}", if ty == float { "f" } else { "" }), ty, &args);
    let result = emit_call(b, call);
    if is_widened && b.choices.coin() {
        b.plain(Op::Cast(CastOp::FpTrunc), float, &[result]);
    }
}

fn measure_text(b: &mut Builder) {
    let (mut text, size) = some_text(b);
    match b.choices.below(3) {
        0 => text = offset_from(b, text),
        1 => {
            let options = [text, some_text(b).0];
            text = choose_pointer(b, options)
        }
        _ => {}
    }
    let most = b.choices.coin().then(|| some_length(b, size + 1));
    let args: Vec<_> = [text].into_iter().chain(most).collect();
    b.call(if most.is_some() { "strnlen" } else { "strlen" }, b.index_type(), &args);
}

/// Optimizers know these functions by their attributes, which are those that clang gives.
fn allocator(b: &mut Builder, name: &str, kind: &str, args: &[Value]) -> Value {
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
        let param = [Attr::flag("allocptr"), Attr::Captures { returned: nothing, other: nothing }];
        *attrs.param_mut(0) = param.into_iter().collect();
    } else {
        let sizes = if args.len() == 1 { "0" } else { "0,1" };
        function.push(Attr::Other("allocsize".into(), sizes.into()));
        attrs.result.insert(Attr::flag("noalias"));
    }
    attrs.function = function.into_iter().collect();
    let call = call_declared(b, name, if frees { Type::Void } else { Type::PTR }, args, || attrs);
    b.emit(call)
}

/// A block of the heap, which is used as a local is, and then mostly freed.
pub fn heap_block(b: &mut Builder) {
    let (cell, outside) = (b.mix.cell, b.scope().len());
    let (cells, size) = (b.choices.pick(&[1, 2, 4, 8]), b.size_of(cell));
    let [count, each, bytes] =
        [cells, size, cells * size].map(|it| b.body.int(b.index_type(), it.into()));
    let is_zeroed = b.choices.chance(35);
    let block = if is_zeroed {
        allocator(b, "calloc", "alloc,zeroed", &[count, each])
    } else {
        allocator(b, "malloc", "alloc,uninitialized", &[bytes])
    };
    b.hide(block);
    b.placed(block, Place { private: true, ..Place::new(block, cells * size, size as u64, cell) });
    if is_zeroed {
        b.offer(block)
    } else {
        initialise(b, block)
    }
    use_local(b, block);
    if b.choices.chance(80) {
        allocator(b, "free", "free", &[block]);
        forget_pointers(b, outside);
    }
}
