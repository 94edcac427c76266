//! The kinds of statement that functions are made of. To add one, write a function over the
//! [`Builder`], and give it a row here and a weight in `weights.rs`.

mod addresses;
mod arrays;
mod atomics;
mod bundles;
pub(crate) mod calls;
mod context;
mod counts;
mod duplicates;
pub(crate) mod flow;
mod idioms;
mod library;
mod loops;
mod masked;
pub(crate) mod memory;
pub(crate) mod places;
mod recurrences;
pub(crate) mod scalars;
mod side_paths;
mod vectors;
mod x86;

use misfold_ir::Value;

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
    Arithmetic => on(some_int, scalars::arithmetic),
    Division => on(some_int, scalars::division),
    Compare => on(some_int, scalars::compare),
    Select => on(some_int, scalars::select),
    /// `and`, `or` or `xor` of conditions, also written as a `select`.
    Logic => on(scalars::some_condition, scalars::logic),
    Cast => on(scalars::some_int_or_condition, scalars::int_cast),
    IntIntrinsic => on(some_int, scalars::intrinsic_call),
    IntIdiom => |b| idioms::int_idiom(b, idioms::Family::Peephole),
    /// Two expressions, one of which can be had from the other.
    RelatedIdiom => |b| idioms::int_idiom(b, idioms::Family::Related),
    /// Work that needs fewer bits than its type has.
    NarrowIdiom => |b| idioms::int_idiom(b, idioms::Family::Narrow),
    FloatArithmetic => on(some_float, scalars::arithmetic),
    FloatCompare => on(some_float, scalars::compare),
    FloatSelect => on(some_float, scalars::select),
    FloatCast => scalars::float_cast,
    FloatIntrinsic => on(some_float, scalars::intrinsic_call),
    FloatIdiom => idioms::float_idiom,
    Freeze => on(scalars::some_number, scalars::freeze),
    /// An earlier instruction again, with other flags.
    Repeat => duplicates::repeat,
    /// A few statements twice, with small differences: in a row, or in the arms of a branch.
    Duplicate nested => duplicates::duplicate,
    TwinArms nested => duplicates::twin_arms,
    Assume => scalars::assume,
    AlignedPointer => scalars::aligned_pointer,
    ExtraUse => calls::extra_use,
    Aggregate => scalars::pack_aggregate,
    /// A test of a value, and work on that value where the outcome is known.
    Premise nested => context::premise,
    /// Like operations in the arms of a branch, joined by a phi.
    Siblings nested => context::sibling_arms,

    Shuffle => on(vectors::some_vector, vectors::shuffle),
    InsertLane => on(vectors::some_vector, vectors::insert_lane),
    ExtractLane => on(vectors::some_vector, vectors::extract_lane),
    Reduce => on(vectors::some_vector, vectors::reduce),
    /// A `bitcast` between vectors and integers.
    Reinterpret => on(scalars::some_number, vectors::reinterpret),
    /// An intrinsic that reverses a vector, or takes out or puts in a part.
    Rearrange => on(vectors::some_vector, vectors::rearrange),
    X86Intrinsic => x86::x86_intrinsic,
    /// A run of similar operations on scalars.
    Bundle => bundles::emit_bundle,

    Load => on(places::readable, memory::load),
    Store => on(places::writable, memory::store),
    /// A pointer to another part of an object.
    Offset => on(places::readable, places::offset_from),
    /// An access through a `select` or a `phi` of pointers.
    ChosenPointer => memory::chosen_pointer,
    /// `memset`, `memcpy` or `memmove`.
    Transfer => on(places::writable, memory::transfer),
    Local nested => memory::local,
    /// A pointer that goes through memory.
    Spill => on(places::readable, memory::spill),
    Atomic => on(places::writable, atomics::atomic),
    Masked => on(places::writable, masked::masked_access),
    /// Arithmetic on pointers that are not accessed.
    Address => addresses::address_arithmetic,
    /// A load from a constant table.
    Lookup => library::lookup,
    /// `memcmp`, `strlen` and the like.
    LibraryCall => library::library_call,
    HeapBlock nested => library::heap_block,
    CompareRecords => memory::compare_records,

    If nested => flow::conditional,
    Switch nested => flow::emit_switch,
    /// Blocks that branch forwards at random.
    RandomDag nested => flow::random_dag,
    UnreachableBlock nested => side_paths::unreachable_block,
    /// `break`, `continue` or `return`, under a condition.
    EarlyExit => flow::early_exit,
    Loop nested => loops::counted_loop,
    LocalLoop nested => loops::loop_over_local,
    ArrayLoop nested => |b| arrays::array_loop(b, arrays::array_body),
    /// An array loop that reads what another trip writes.
    DependentLoop nested => |b| arrays::array_loop(b, arrays::dependent_body),
    /// An array loop that does what `memset` or `memcpy` would.
    FillingLoop nested => |b| arrays::array_loop(b, arrays::filling_body),
    AdjacentLoops nested => arrays::adjacent_loops,
    /// Two loops over the rows and columns of flat arrays, or of arrays of arrays.
    Nest nested => arrays::nest,
    GridNest nested => arrays::grid_nest,
    /// A computation that does not depend on the loop around it.
    Invariant => loops::invariant,
    /// A computation on the counter of the loop around it.
    LoopVariant nested => context::loop_variant,
    /// A loop with several entries.
    Cycle nested => loops::cycle,
    /// A loop around a `switch` whose arms set the next state.
    StateMachine nested => loops::state_machine,

    ExternalCall => calls::external_call,
    InternalCall nested => calls::internal_call,
    Recursion => calls::recursion,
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
