//! The kinds of statement that functions are made of. To add one, write a function over the
//! [`Builder`], and give it a row here and a weight in `weights.rs`.

mod addresses;
mod arrays;
mod bundles;
pub(crate) mod calls;
mod context;
mod counts;
mod duplicates;
pub(crate) mod flow;
mod idioms;
mod library;
mod loops;
pub(crate) mod memory;
pub(crate) mod places;
mod recurrences;
pub(crate) mod scalars;
mod side_paths;
mod vectors;
mod x86;

use misfold_ir::Value;

use self::idioms::Family;

use self::addresses::address_arithmetic;
use self::arrays::{
    adjacent_loops, array_body, array_loop, dependent_body, filling_body, grid_nest, nest,
};
use self::bundles::emit_bundle;
use self::calls::{external_call, extra_use, internal_call, recursion};
use self::context::{loop_variant, premise, sibling_arms};
use self::duplicates::{duplicate, repeat, twin_arms};
use self::flow::{conditional, early_exit, emit_switch, random_dag};
use self::idioms::{float_idiom, int_idiom};
use self::library::{heap_block, library_call, lookup};
use self::loops::{counted_loop, cycle, invariant, state_machine};
use self::memory::{
    atomic, chosen_pointer, compare_records, load, local, masked, spill, store, transfer,
};
use self::places::{offset_from, readable, writable};
use self::scalars::{
    aligned_pointer, arithmetic, assume, compare, division, float_cast, freeze, int_cast,
    intrinsic_call, logic, pack_aggregate, select, some_condition, some_int_or_condition,
    some_number,
};
use self::side_paths::unreachable_block;
use self::vectors::{
    extract_lane, insert_lane, rearrange, reduce, reinterpret, shuffle, some_vector,
};
use self::x86::x86_intrinsic;
use crate::builder::Builder;
use crate::operands::{some_float, some_int};

/// Statements nest no deeper, which bounds the time that loops within loops take.
const DEEPEST: usize = 4;

macro_rules! shapes {
    ($($(#[$doc:meta])* $shape:ident $($nested:ident)? => $emit:expr,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(crate) enum Shape { $($(#[$doc])* $shape,)* }

        impl Shape {
            /// Whether it holds other statements.
            fn nests(self) -> bool {
                match self { $(Shape::$shape => !stringify!($($nested)?).is_empty(),)* }
            }

            fn emit(self, b: &mut Builder) {
                match self { $(Shape::$shape => ($emit)(b),)* }
            }
        }
    };
}

shapes! {
    Arithmetic => on(some_int, arithmetic),
    Division => on(some_int, division),
    Compare => on(some_int, compare),
    Select => on(some_int, select),
    /// `and`, `or` or `xor` of conditions, also written as a `select`.
    Logic => on(some_condition, logic),
    Cast => on(some_int_or_condition, int_cast),
    IntIntrinsic => on(some_int, intrinsic_call),
    IntIdiom => |b| int_idiom(b, Family::Peephole),
    /// Two expressions, one of which can be had from the other.
    RelatedIdiom => |b| int_idiom(b, Family::Related),
    /// Work that needs fewer bits than its type has.
    NarrowIdiom => |b| int_idiom(b, Family::Narrow),
    FloatArithmetic => on(some_float, arithmetic),
    FloatCompare => on(some_float, compare),
    FloatSelect => on(some_float, select),
    FloatCast => float_cast,
    FloatIntrinsic => on(some_float, intrinsic_call),
    FloatIdiom => float_idiom,
    Freeze => on(some_number, freeze),
    /// An earlier instruction again, with other flags.
    Repeat => repeat,
    /// A few statements twice, with small differences: in a row, or in the arms of a branch.
    Duplicate nested => duplicate,
    TwinArms nested => twin_arms,
    Assume => assume,
    AlignedPointer => aligned_pointer,
    ExtraUse => extra_use,
    Aggregate => pack_aggregate,
    /// A test of a value, and work on that value where the outcome is known.
    Premise nested => premise,
    /// Like operations in the arms of a branch, joined by a phi.
    Siblings nested => sibling_arms,

    Shuffle => on(some_vector, shuffle),
    InsertLane => on(some_vector, insert_lane),
    ExtractLane => on(some_vector, extract_lane),
    Reduce => on(some_vector, reduce),
    /// A `bitcast` between vectors and integers.
    Reinterpret => on(some_number, reinterpret),
    /// An intrinsic that reverses a vector, or takes out or puts in a part.
    Rearrange => on(some_vector, rearrange),
    X86Intrinsic => x86_intrinsic,
    /// A run of similar operations on scalars.
    Bundle => emit_bundle,

    Load => on(readable, load),
    Store => on(writable, store),
    /// A pointer to another part of an object.
    Offset => on(readable, offset_from),
    /// An access through a `select` or a `phi` of pointers.
    ChosenPointer => chosen_pointer,
    /// `memset`, `memcpy` or `memmove`.
    Transfer => on(writable, transfer),
    Local nested => local,
    /// A pointer that goes through memory.
    Spill => on(readable, spill),
    Atomic => on(writable, atomic),
    Masked => on(writable, masked),
    /// Arithmetic on pointers that are not accessed.
    Address => address_arithmetic,
    /// A load from a constant table.
    Lookup => lookup,
    /// `memcmp`, `strlen` and the like.
    LibraryCall => library_call,
    HeapBlock nested => heap_block,
    CompareRecords => compare_records,

    If nested => conditional,
    Switch nested => emit_switch,
    /// Blocks that branch forwards at random.
    RandomDag nested => random_dag,
    UnreachableBlock nested => unreachable_block,
    /// `break`, `continue` or `return`, under a condition.
    EarlyExit => early_exit,
    Loop nested => counted_loop,
    ArrayLoop nested => |b| array_loop(b, array_body),
    /// An array loop that reads what another trip writes.
    DependentLoop nested => |b| array_loop(b, dependent_body),
    /// An array loop that does what `memset` or `memcpy` would.
    FillingLoop nested => |b| array_loop(b, filling_body),
    AdjacentLoops nested => adjacent_loops,
    /// Two loops over the rows and columns of flat arrays, or of arrays of arrays.
    Nest nested => nest,
    GridNest nested => grid_nest,
    /// A computation that does not depend on the loop around it.
    Invariant => invariant,
    /// A computation on the counter of the loop around it.
    LoopVariant nested => loop_variant,
    /// A loop with several entries.
    Cycle nested => cycle,
    /// A loop around a `switch` whose arms set the next state.
    StateMachine nested => state_machine,

    ExternalCall => external_call,
    InternalCall nested => internal_call,
    Recursion => recursion,
}

/// Emits up to `count` statements, as far as the case's budget and bytes go.
pub fn statements(b: &mut Builder, count: usize) {
    for _ in 0..count {
        if b.mix.statements == 0 || !b.choices.has_records() {
            return;
        }
        statement(b, None);
    }
}

/// Emits between `least` and `most` statements.
pub fn some_statements(b: &mut Builder, least: i64, most: i64) {
    let count = b.choices.within(least..=most);
    statements(b, count as usize);
}

/// Emits a statement from a record of its own, of this shape or of one drawn from the mix.
pub fn statement(b: &mut Builder, shape: Option<Shape>) {
    b.mix.statements = b.mix.statements.saturating_sub(1);
    let outer = b.choices.next_record();
    let shape = shape.unwrap_or_else(|| b.choices.weighted(&b.mix.shapes));
    let shape = if shape.nests() && b.depth() >= DEEPEST { Shape::Arithmetic } else { shape };
    b.at_depth(b.depth() + 1, |b| shape.emit(b));
    b.choices.resume(outer);
}

/// Applies `emit` to what `subject` finds.
fn on<T>(
    subject: fn(&mut Builder) -> Value,
    emit: fn(&mut Builder, Value) -> T,
) -> impl Fn(&mut Builder) {
    move |b| {
        let subject = subject(b);
        emit(b, subject);
    }
}
