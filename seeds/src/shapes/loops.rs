//! Loops. Each has a counter that ends it, whatever its body does.

use misfold_ir::{
    Attachment, BinaryOp, BlockId, Constant, Flags, Inst, IntPredicate, Op, Type, Value,
};

use super::arrays::Grid;
use super::counts::{Count, Test};
use super::recurrences::{Recurrence, Update};
use super::{Label, Shape};
use crate::builder::{Builder, is_numeric};
use crate::weights::INVARIANTS;

/// The trips that all the loops of a nest make together, roughly.
const NEST_TRIPS: i64 = 160;

/// A loop whose body is being filled.
pub(crate) struct LoopFrame {
    /// What indexes the arrays that the loop walks.
    pub counter: Value,
    /// The counter, and the other integers that change by a step.
    pub counters: Vec<Value>,
    /// The phis of its recurrences.
    pub carried: Vec<Value>,
    /// What indexes its arrays instead of the counter, if they are arrays of arrays.
    pub grid: Option<Grid>,
    pub exit: Label,
    /// Where `continue` goes: to a latch, or straight to the header.
    pub latch: Label,
    /// How much of the scope is from before the loop.
    invariants: usize,
    trips: i64,
    /// What its body has been shaped for.
    pub suits: Option<Transformation>,
}

/// What LLVM does to a loop only if its metadata asks.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Transformation {
    UnrollAndJam,
    Distribute,
}

impl Builder<'_, '_> {
    pub fn trips_left(&self) -> i64 {
        self.loops.iter().fold(NEST_TRIPS, |left, frame| left / frame.trips).max(3)
    }

    pub fn counted_loop(&mut self) {
        let most = self.choices.pick(&[4, 4, 8, 14]).min(self.trips_left());
        let count = self.count(most);
        let recurrences = self.recurrences(&[0, 1, 1, 2, 2, 3], &count);
        let invariant_exit = self.choices.chance(10).then(|| self.condition());
        self.emit_loop(count, recurrences, |this| {
            invariant_exit.into_iter().for_each(|condition| this.exit_if(condition));
            this.some_statements(1, 6);
            if this.choices.chance(20) {
                this.early_exit();
            }
        });
    }

    pub fn state_machine(&mut self) {
        let count = self.upward(8.min(self.trips_left()), Test::Next);
        let state = Recurrence { start: self.body.int(Type::I32, 0), update: Update::Transition };
        self.emit_loop(count, vec![state], |this| this.some_statements(0, 1));
    }

    /// As many recurrences as one of `numbers` says.
    pub fn recurrences(&mut self, numbers: &[usize], count: &Count) -> Vec<Recurrence> {
        (0..self.choices.pick(numbers)).map(|_| self.recurrence(count.trips)).collect()
    }

    /// Whether a loop with this count goes on when its counter is `counter`, and branches on that.
    fn test_count(&mut self, count: &Count, counter: Value, on: &mut Label, exit: &mut Label) {
        let is_inverted = self.choices.chance(40);
        let predicate = if is_inverted { count.goes_on.inverse() } else { count.goes_on };
        let mut test = Inst::new(Op::ICmp(predicate), Type::I1, [counter, count.limit]);
        if count.span.is_some() {
            test.flags = self.flags(&test.op, Type::I1);
        }
        let test = self.emit(test);
        if is_inverted { self.branch(test, exit, on) } else { self.branch(test, on, exit) }
    }

    /// Emits a loop whose `body` may leave it early, or skip to its next trip.
    pub fn emit_loop(
        &mut self,
        count: Count,
        recurrences: Vec<Recurrence>,
        body: impl FnOnce(&mut Self),
    ) {
        let (mut header, mut exit) = (self.label(), self.label());
        let is_variable = |value| self.body.as_constant(value).is_none();
        let may_skip = is_variable(count.start) || is_variable(count.limit);
        if count.test != Test::Top && may_skip && self.choices.chance(35) {
            let mut preheader = self.label();
            self.test_count(&count, count.start, &mut preheader, &mut exit);
            self.arrive(&preheader);
        }
        let (preheader, invariants) = (self.block, self.scope.len());
        self.jump(&mut header);
        self.arrive(&header);
        let counter = self.emit(Inst::phi(self.ty(count.start), [(count.start, preheader)]));
        self.spans.extend(count.span.map(|span| (counter, span)));
        let (phis, mut counters) = self.header_phis(&recurrences, preheader);
        self.places.extend(count.cursor.map(|place| (counter, place)));
        let is_number = count.cursor.is_none();
        counters.extend(is_number.then_some(counter));

        let step = |this: &mut Self| match count.cursor {
            Some(place) => this.update(Update::Advance(1, place), counter),
            None => this.binary_with(count.op, count.flags, counter, count.step),
        };
        let early_next =
            self.choices.chance(if count.test == Test::Top { 60 } else { 20 }).then(|| step(self));
        counters.extend(early_next.filter(|_| is_number));
        self.waiting.retain(|&value| value != counter && Some(value) != early_next);
        if count.test == Test::Top {
            let mut on = self.label();
            self.test_count(&count, counter, &mut on, &mut exit);
            self.arrive(&on);
        }
        let is_direct = count.test == Test::Top && early_next.is_some();
        let latch =
            if is_direct { Label { block: header.block, edges: Vec::new() } } else { self.label() };
        self.loops.iter_mut().for_each(|outer| outer.suits = Some(Transformation::UnrollAndJam));
        self.loops.push(LoopFrame {
            counter,
            counters,
            carried: phis.clone(),
            grid: None,
            exit,
            latch,
            invariants,
            trips: count.trips,
            suits: None,
        });
        body(self);
        let LoopFrame { mut exit, mut latch, suits, .. } =
            self.loops.pop().expect("it was pushed above");
        let shortcuts = if is_direct { std::mem::take(&mut latch.edges) } else { Vec::new() };
        if !latch.edges.is_empty() {
            self.jump(&mut latch);
            self.enter(latch);
        }

        let updates = recurrences.iter().zip(&phis).map(|(it, &phi)| self.update(it.update, phi));
        let updates: Vec<_> = updates.collect();
        let next = early_next.unwrap_or_else(|| step(self));
        match count.test {
            Test::Top => self.jump(&mut header),
            Test::Next => self.test_count(&count, next, &mut header, &mut exit),
            Test::Last => self.test_count(&count, counter, &mut header, &mut exit),
        }
        self.hint_loop(&phis, suits);
        for (&phi, &update) in phis.iter().zip(&updates).chain([(&counter, &next)]) {
            self.add_incoming(phi, update, self.block);
            let unchanged = if phi == counter { next } else { phi };
            shortcuts.iter().for_each(|edge| self.add_incoming(phi, unchanged, edge.from));
        }
        for (&phi, &update) in phis.iter().zip(&updates) {
            let is_early = count.test == Test::Top || self.choices.chance(15);
            self.waiting.push(if is_early { phi } else { update });
        }
        if self.choices.chance(if self.mix.walks_arrays() { 5 } else { 25 }) {
            self.waiting.push(counter);
        }
        self.enter(exit);
    }

    /// A phi for each recurrence, and those of them that are integers which change by a step.
    fn header_phis(&mut self, all: &[Recurrence], preheader: BlockId) -> (Vec<Value>, Vec<Value>) {
        let (mut phis, mut counters) = (Vec::new(), Vec::new());
        for &Recurrence { start, update } in all {
            let phi = self.emit(Inst::phi(self.ty(start), [(start, preheader)]));
            match update {
                Update::Advance(_, place) => drop(self.placed(phi, place)),
                Update::Step(..) if self.ty(phi).is_int() => counters.push(phi),
                // A reduction that the body also uses is no reduction.
                Update::Reduce | Update::ReduceIf | Update::ReplaceIf
                    if self.choices.chance(70) =>
                {
                    self.scope.pop();
                }
                _ => {}
            }
            phis.push(phi);
        }
        (phis, counters)
    }

    fn add_incoming(&mut self, phi: Value, value: Value, from: BlockId) {
        let Some(phi) = phi.as_inst() else { return };
        self.waiting.retain(|&other| other != value);
        self.body[phi].operands.push(value);
        self.body[phi].blocks.push(from);
    }

    /// Asks for the loop that has just been closed to be vectorized or unrolled, whatever the cost.
    fn hint_loop(&mut self, phis: &[Value], suits: Option<Transformation>) {
        let number = |this: &mut Self, options: &[i128]| {
            Constant::int(Type::I32, this.choices.pick(options))
        };
        let mut hints = Vec::new();
        // Asking for vectors also allows float operations to be reordered.
        let carries_floats = phis.iter().any(|&phi| self.ty(phi).scalar().is_float());
        let rate = if self.mix.walks_arrays() { 70 } else { 10 };
        if suits == Some(Transformation::UnrollAndJam) && self.choices.chance(rate) {
            hints.push(("unroll_and_jam.count", number(self, &[2, 2, 3, 4])));
        } else if !carries_floats && self.choices.chance(rate) {
            hints.push(("vectorize.width", number(self, &[2, 4, 4, 8])));
            hints.push(("interleave.count", number(self, &[1, 1, 2])));
            if self.choices.chance(25) {
                hints.push(("vectorize.predicate.enable", Constant::bool(true)));
            }
        } else if self.choices.chance(15) {
            hints.push(("unroll.count", number(self, &[2, 3, 4])));
        }
        if self.choices.chance(if suits == Some(Transformation::Distribute) {
            90
        } else {
            rate / 5
        }) {
            hints.push(("distribute.enable", Constant::bool(true)));
        }
        let hints: Option<Attachment> = (!hints.is_empty()).then(|| self.loop_hints(hints));
        if let Some(terminator) = self.body.terminator(self.block) {
            self.body[terminator].attachments.extend(hints);
        }
    }

    /// A statement over values from before the loop, often under a condition.
    pub fn invariant(&mut self) {
        let shape = self.choices.weighted(INVARIANTS);
        if self.loops.is_empty() {
            return self.shape(shape);
        }
        let shape = if self.mix.walks_arrays() && shape == Shape::ExternalCall {
            Shape::Load
        } else {
            shape
        };
        let mut join = self.choices.chance(45).then(|| self.label());
        if let Some(join) = &mut join {
            let (condition, mut arm) = (self.condition(), self.label());
            self.branch(condition, &mut arm, join);
            self.arrive(&arm);
        }
        self.over_invariants(|this| this.shape(shape));
        if let Some(mut join) = join {
            self.jump(&mut join);
            self.enter(join);
        }
    }

    /// Lets `emit` draw on values from before the innermost loop alone.
    pub fn over_invariants<T>(&mut self, emit: impl FnOnce(&mut Self) -> T) -> T {
        let outside =
            self.loops.last().map_or(usize::MAX, |frame| frame.invariants).min(self.scope.len());
        let loops = std::mem::take(&mut self.loops);
        let result = self.over_first(outside, emit);
        self.loops = loops;
        result
    }

    /// Lets `emit` draw on the first `count` values of the scope alone.
    pub fn over_first<T>(&mut self, count: usize, emit: impl FnOnce(&mut Self) -> T) -> T {
        let hidden = self.scope.split_off(count);
        let result = emit(self);
        self.scope.splice(count..count, hidden);
        result
    }

    /// Blocks in a ring, with a way in at two of them, so that none is the header.
    pub fn cycle(&mut self) {
        let carried = self.some_number();
        let (size, trips) = (self.choices.within(2..=3) as usize, self.choices.within(2..=6));
        let (ring, mut exit) = (self.labels(size), self.label());
        let (condition, zero) = (self.condition(), self.body.int(Type::I8, 0));
        self.emit(Inst::branch(condition, ring[0].block, ring[1].block));
        let (entry, outside) = (self.block, self.scope.clone());

        let (mut phis, mut ends) = (Vec::new(), Vec::new());
        for (index, label) in ring.iter().enumerate() {
            self.start(label.block);
            self.scope.clone_from(&outside);
            let entered = |value| (index < 2).then_some((value, entry));
            let [counter, value] =
                [zero, carried].map(|it| self.emit(Inst::phi(self.ty(it), entered(it))));
            self.waiting.retain(|&other| other != counter);
            self.some_statements(0, 2);
            let changed = self.arithmetic(value);
            let next = self.binary_with(BinaryOp::Add, Flags::empty(), counter, 1);
            let limit = self.body.int(Type::I8, trips.into());
            let goes_on = self.plain(Op::ICmp(IntPredicate::Ult), Type::I1, &[next, limit]);
            let out = self.edge_to(&mut exit);
            self.emit(Inst::branch(goes_on, ring[(index + 1) % size].block, out));
            phis.push([counter, value]);
            ends.push(([next, changed], self.block));
        }
        ends.rotate_right(1);
        for (phis, (values, from)) in phis.into_iter().zip(ends) {
            phis.into_iter()
                .zip(values)
                .for_each(|(phi, value)| self.add_incoming(phi, value, from));
            self.waiting.extend(is_numeric(self.ty(values[1])).then_some(values[1]));
        }
        self.enter(exit);
    }
}
