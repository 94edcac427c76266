//! The kinds of statement that functions are made of. To add one, give it a [`Shape`], an arm in
//! [`emit_shape`], and a weight in `weights.rs`.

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

use idioms::Family;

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

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Shape {
    Arithmetic,
    Division,
    Compare,
    Select,
    /// `and`, `or` or `xor` of conditions, also written as a `select`.
    Logic,
    Cast,
    IntIntrinsic,
    IntIdiom,
    /// Two expressions, one of which can be had from the other.
    RelatedIdiom,
    /// Work that needs fewer bits than its type has.
    NarrowIdiom,
    FloatArithmetic,
    FloatCompare,
    FloatSelect,
    FloatCast,
    FloatIntrinsic,
    FloatIdiom,
    Freeze,
    /// An earlier instruction again, with other flags.
    Repeat,
    /// A few statements twice, with small differences: in a row, or in the arms of a branch.
    Duplicate,
    TwinArms,
    Assume,
    AlignedPointer,
    ExtraUse,
    Aggregate,
    /// A test of a value, and work on that value where the outcome is known.
    Premise,
    /// Like operations in the arms of a branch, joined by a phi.
    Siblings,

    Shuffle,
    InsertLane,
    ExtractLane,
    Reduce,
    /// A `bitcast` between vectors and integers.
    Reinterpret,
    /// An intrinsic that reverses a vector, or takes out or puts in a part.
    Rearrange,
    X86Intrinsic,
    /// A run of similar operations on scalars.
    Bundle,

    Load,
    Store,
    /// A pointer to another part of an object.
    Offset,
    /// An access through a `select` or a `phi` of pointers.
    ChosenPointer,
    /// `memset`, `memcpy` or `memmove`.
    Transfer,
    Local,
    /// A pointer that goes through memory.
    Spill,
    Atomic,
    Masked,
    /// Arithmetic on pointers that are not accessed.
    Address,
    /// A load from a constant table.
    Lookup,
    /// `memcmp`, `strlen` and the like.
    LibraryCall,
    HeapBlock,
    CompareRecords,

    If,
    Switch,
    /// Blocks that branch forwards at random.
    RandomDag,
    UnreachableBlock,
    /// `break`, `continue` or `return`, under a condition.
    EarlyExit,
    Loop,
    ArrayLoop,
    /// An array loop that reads what another trip writes.
    DependentLoop,
    /// An array loop that does what `memset` or `memcpy` would.
    FillingLoop,
    AdjacentLoops,
    /// Two loops over the rows and columns of flat arrays, or of arrays of arrays.
    Nest,
    GridNest,
    /// A computation that does not depend on the loop around it.
    Invariant,
    /// A computation on the counter of the loop around it.
    LoopVariant,
    /// A loop with several entries.
    Cycle,
    /// A loop around a `switch` whose arms set the next state.
    StateMachine,

    ExternalCall,
    InternalCall,
    Recursion,
}

impl Shape {
    fn nests(self) -> bool {
        use Shape::*;
        matches!(
            self,
            If | Switch
                | RandomDag
                | UnreachableBlock
                | Loop
                | ArrayLoop
                | DependentLoop
                | FillingLoop
                | AdjacentLoops
                | Nest
                | GridNest
                | Duplicate
                | TwinArms
                | Cycle
                | StateMachine
                | Local
                | HeapBlock
                | Premise
                | Siblings
                | LoopVariant
                | InternalCall
        )
    }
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
    let is_too_deep = shape.nests() && b.depth() >= DEEPEST;
    b.at_depth(b.depth() + 1, |b| {
        emit_shape(b, if is_too_deep { Shape::Arithmetic } else { shape })
    });
    b.choices.resume(outer);
}

pub fn emit_shape(b: &mut Builder, shape: Shape) {
    match shape {
        Shape::Arithmetic => on(b, some_int, arithmetic),
        Shape::Division => on(b, some_int, division),
        Shape::Compare => on(b, some_int, compare),
        Shape::Select => on(b, some_int, select),
        Shape::Logic => on(b, some_condition, logic),
        Shape::Cast => on(b, some_int_or_condition, int_cast),
        Shape::IntIntrinsic => on(b, some_int, intrinsic_call),
        Shape::IntIdiom => int_idiom(b, Family::Peephole),
        Shape::RelatedIdiom => int_idiom(b, Family::Related),
        Shape::NarrowIdiom => int_idiom(b, Family::Narrow),
        Shape::FloatArithmetic => on(b, some_float, arithmetic),
        Shape::FloatCompare => on(b, some_float, compare),
        Shape::FloatSelect => on(b, some_float, select),
        Shape::FloatCast => float_cast(b),
        Shape::FloatIntrinsic => on(b, some_float, intrinsic_call),
        Shape::FloatIdiom => float_idiom(b),
        Shape::Freeze => on(b, some_number, freeze),
        Shape::Repeat => repeat(b),
        Shape::Duplicate => duplicate(b),
        Shape::TwinArms => twin_arms(b),
        Shape::Assume => assume(b),
        Shape::AlignedPointer => aligned_pointer(b),
        Shape::ExtraUse => extra_use(b),
        Shape::Aggregate => pack_aggregate(b),
        Shape::Premise => premise(b),
        Shape::Siblings => sibling_arms(b),

        Shape::Shuffle => on(b, some_vector, shuffle),
        Shape::InsertLane => on(b, some_vector, insert_lane),
        Shape::ExtractLane => on(b, some_vector, extract_lane),
        Shape::Reduce => on(b, some_vector, reduce),
        Shape::Reinterpret => on(b, some_number, reinterpret),
        Shape::Rearrange => on(b, some_vector, rearrange),
        Shape::X86Intrinsic => x86_intrinsic(b),
        Shape::Bundle => emit_bundle(b),

        Shape::Load => on(b, readable, load),
        Shape::Store => on(b, writable, store),
        Shape::Offset => on(b, readable, offset_from),
        Shape::ChosenPointer => chosen_pointer(b),
        Shape::Transfer => on(b, writable, transfer),
        Shape::Local => local(b),
        Shape::Spill => on(b, readable, spill),
        Shape::Atomic => on(b, writable, atomic),
        Shape::Masked => on(b, writable, masked),
        Shape::Address => address_arithmetic(b),
        Shape::Lookup => lookup(b),
        Shape::LibraryCall => library_call(b),
        Shape::HeapBlock => heap_block(b),
        Shape::CompareRecords => compare_records(b),

        Shape::If => conditional(b),
        Shape::Switch => emit_switch(b),
        Shape::RandomDag => random_dag(b),
        Shape::UnreachableBlock => unreachable_block(b),
        Shape::EarlyExit => early_exit(b),
        Shape::Loop => counted_loop(b),
        Shape::ArrayLoop => array_loop(b, array_body),
        Shape::DependentLoop => array_loop(b, dependent_body),
        Shape::FillingLoop => array_loop(b, filling_body),
        Shape::AdjacentLoops => adjacent_loops(b),
        Shape::Nest => nest(b),
        Shape::GridNest => grid_nest(b),
        Shape::Invariant => invariant(b),
        Shape::LoopVariant => loop_variant(b),
        Shape::Cycle => cycle(b),
        Shape::StateMachine => state_machine(b),

        Shape::ExternalCall => external_call(b),
        Shape::InternalCall => internal_call(b),
        Shape::Recursion => recursion(b),
    }
}

fn on<T, U>(
    b: &mut Builder,
    subject: impl Fn(&mut Builder) -> T,
    emit: impl Fn(&mut Builder, T) -> U,
) {
    let subject = subject(b);
    emit(b, subject);
}
