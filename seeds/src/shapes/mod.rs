//! The kinds of statement that functions are made of. To add one, give it a [`Shape`], an arm in
//! [`Builder::shape`], and a weight in `weights.rs`.

mod addresses;
mod arrays;
mod bundles;
mod calls;
mod context;
mod counts;
mod echoes;
mod flow;
mod idioms;
mod library;
mod loops;
mod memory;
mod places;
mod recurrences;
mod scalars;
mod side_paths;
mod vectors;
mod x86;

use flow::Label;
use idioms::Family;
pub(crate) use loops::LoopFrame;
pub(crate) use places::Place;

use crate::builder::Builder;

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
    Echo,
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
    Tangle,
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
    Moving,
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
                | Tangle
                | UnreachableBlock
                | Loop
                | ArrayLoop
                | DependentLoop
                | FillingLoop
                | AdjacentLoops
                | Nest
                | GridNest
                | Echo
                | TwinArms
                | Cycle
                | StateMachine
                | Local
                | HeapBlock
                | Premise
                | Siblings
                | Moving
                | InternalCall
        )
    }
}

impl Builder<'_, '_> {
    /// Emits up to `count` statements, as far as the case's budget and bytes go.
    pub fn statements(&mut self, count: usize) {
        for _ in 0..count {
            if self.mix.statements == 0 || !self.choices.has_records() {
                return;
            }
            self.statement(None);
        }
    }

    /// Emits between `least` and `most` statements.
    pub fn some_statements(&mut self, least: i64, most: i64) {
        let count = self.choices.within(least..=most);
        self.statements(count as usize);
    }

    /// Emits a statement from a record of its own, of this shape or of one drawn from the mix.
    pub fn statement(&mut self, shape: Option<Shape>) {
        self.mix.statements = self.mix.statements.saturating_sub(1);
        let outer = self.choices.next_record();
        let shape = shape.unwrap_or_else(|| self.choices.weighted(&self.mix.shapes));
        self.depth += 1;
        self.shape(if shape.nests() && self.depth > DEEPEST { Shape::Arithmetic } else { shape });
        self.depth -= 1;
        self.choices.resume(outer);
    }

    pub fn shape(&mut self, shape: Shape) {
        match shape {
            Shape::Arithmetic => self.on(Self::some_int, Self::arithmetic),
            Shape::Division => self.on(Self::some_int, Self::division),
            Shape::Compare => self.on(Self::some_int, Self::compare),
            Shape::Select => self.on(Self::some_int, Self::select),
            Shape::Logic => self.on(Self::some_condition, Self::logic),
            Shape::Cast => self.on(Self::some_int_or_condition, Self::int_cast),
            Shape::IntIntrinsic => self.on(Self::some_int, Self::intrinsic_call),
            Shape::IntIdiom => self.int_idiom(Family::Peephole),
            Shape::RelatedIdiom => self.int_idiom(Family::Related),
            Shape::NarrowIdiom => self.int_idiom(Family::Narrow),
            Shape::FloatArithmetic => self.on(Self::some_float, Self::arithmetic),
            Shape::FloatCompare => self.on(Self::some_float, Self::compare),
            Shape::FloatSelect => self.on(Self::some_float, Self::select),
            Shape::FloatCast => self.float_cast(),
            Shape::FloatIntrinsic => self.on(Self::some_float, Self::intrinsic_call),
            Shape::FloatIdiom => self.float_idiom(),
            Shape::Freeze => self.on(Self::some_number, Self::freeze),
            Shape::Repeat => self.repeat(),
            Shape::Echo => self.echo(),
            Shape::TwinArms => self.twin_arms(),
            Shape::Assume => self.assume(),
            Shape::AlignedPointer => self.aligned_pointer(),
            Shape::ExtraUse => self.extra_use(),
            Shape::Aggregate => self.aggregate(),
            Shape::Premise => self.premise(),
            Shape::Siblings => self.siblings(),

            Shape::Shuffle => self.on(Self::some_vector, Self::shuffle),
            Shape::InsertLane => self.on(Self::some_vector, Self::insert_lane),
            Shape::ExtractLane => self.on(Self::some_vector, Self::extract_lane),
            Shape::Reduce => self.on(Self::some_vector, Self::reduce),
            Shape::Reinterpret => self.on(Self::some_number, Self::reinterpret),
            Shape::Rearrange => self.on(Self::some_vector, Self::rearrange),
            Shape::X86Intrinsic => self.x86_intrinsic(),
            Shape::Bundle => self.bundle(),

            Shape::Load => self.on(Self::readable, Self::load),
            Shape::Store => self.on(Self::writable, Self::store),
            Shape::Offset => self.on(Self::readable, Self::offset),
            Shape::ChosenPointer => self.chosen_pointer(),
            Shape::Transfer => self.on(Self::writable, Self::transfer),
            Shape::Local => self.local(),
            Shape::Spill => self.on(Self::readable, Self::spill),
            Shape::Atomic => self.on(Self::writable, Self::atomic),
            Shape::Masked => self.on(Self::writable, Self::masked),
            Shape::Address => self.address_arithmetic(),
            Shape::Lookup => self.lookup(),
            Shape::LibraryCall => self.library_call(),
            Shape::HeapBlock => self.heap_block(),
            Shape::CompareRecords => self.compare_records(),

            Shape::If => self.conditional(),
            Shape::Switch => self.switch(),
            Shape::Tangle => self.tangle(),
            Shape::UnreachableBlock => self.unreachable_block(),
            Shape::EarlyExit => self.early_exit(),
            Shape::Loop => self.counted_loop(),
            Shape::ArrayLoop => self.array_loop(Self::array_body),
            Shape::DependentLoop => self.array_loop(Self::dependent_body),
            Shape::FillingLoop => self.array_loop(Self::filling_body),
            Shape::AdjacentLoops => self.adjacent_loops(),
            Shape::Nest => self.nest(),
            Shape::GridNest => self.grid_nest(),
            Shape::Invariant => self.invariant(),
            Shape::Moving => self.moving(),
            Shape::Cycle => self.cycle(),
            Shape::StateMachine => self.state_machine(),

            Shape::ExternalCall => self.external_call(),
            Shape::InternalCall => self.internal_call(),
            Shape::Recursion => self.recursion(),
        }
    }

    fn on<T, U>(&mut self, subject: impl Fn(&mut Self) -> T, emit: impl Fn(&mut Self, T) -> U) {
        let subject = subject(self);
        emit(self, subject);
    }
}
