//! Where the builder writes, and which values dominate that point.
//!
//! A [`Label`] gathers edges, each with the values in scope where it starts. The values that all
//! of them share dominate the label's block; the others get there through phis. That makes any
//! acyclic graph valid, shared targets and critical edges included.

use misfold_ir::{BlockId, Inst, Value};

use super::Builder;

/// A block that has yet to be filled.
pub(crate) struct Label {
    pub block: BlockId,
    pub edges: Vec<Edge>,
}

pub(crate) struct Edge {
    pub from: BlockId,
    pub scope: Vec<Value>,
}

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
    pub invariants: usize,
    pub trips: i64,
    /// What its body has been shaped for.
    pub suits: Option<Transformation>,
}

/// What LLVM does to a loop only if its metadata asks.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Transformation {
    UnrollAndJam,
    Distribute,
}

/// Two counters that index square arrays of arrays. Each is less than `side - 1`.
#[derive(Clone, Copy)]
pub(crate) struct Grid {
    pub counters: [Value; 2],
    pub side: i64,
}

impl Builder<'_, '_> {
    pub fn block(&self) -> BlockId {
        self.block
    }

    /// The available results of instructions, oldest first.
    pub fn scope(&self) -> &[Value] {
        &self.state.scope
    }

    /// Goes on at the end of `block`, which the values of `scope` dominate.
    pub fn resume(&mut self, block: BlockId, scope: Vec<Value>) {
        (self.block, self.state.scope) = (block, scope);
    }

    pub fn label(&mut self) -> Label {
        Label { block: self.body.create_block(""), edges: Vec::new() }
    }

    pub fn labels(&mut self, count: usize) -> Vec<Label> {
        (0..count).map(|_| self.label()).collect()
    }

    /// Notes an edge from the present block to `label`, and gives the block to branch to.
    pub fn edge_to(&self, label: &mut Label) -> BlockId {
        label.edges.push(Edge { from: self.block, scope: self.state.scope.clone() });
        label.block
    }

    pub fn jump(&mut self, label: &mut Label) {
        let target = self.edge_to(label);
        self.emit(Inst::jump(target));
    }

    pub fn branch(&mut self, condition: Value, then: &mut Label, otherwise: &mut Label) {
        let (then, otherwise) = (self.edge_to(then), self.edge_to(otherwise));
        self.emit(Inst::branch(condition, then, otherwise));
    }

    /// Goes on in `block`, which is put after the present one.
    pub fn start(&mut self, block: BlockId) {
        let after = self.body.order.iter().rposition(|&other| other == self.block);
        self.body.order.insert(after.map_or(0, |index| index + 1), block);
        self.block = block;
    }

    /// Goes on in the block of `label`, with no phi yet. It must have an edge.
    pub fn arrive(&mut self, label: &Label) {
        self.start(label.block);
        let first = &label.edges[0];
        let shared =
            |edge: &Edge| edge.scope.iter().zip(&first.scope).take_while(|(a, b)| a == b).count();
        self.state.scope =
            first.scope[..label.edges.iter().map(shared).min().unwrap_or(0)].to_vec();
        let terminator = self.body.terminator(first.from);
        if let Some(&condition) = terminator.and_then(|it| self.body[it].operands.first()) {
            self.recall(condition);
        }
    }

    /// The loops around this point, outermost first.
    pub fn loops(&self) -> &[LoopFrame] {
        &self.state.loops
    }

    pub fn loops_mut(&mut self) -> &mut [LoopFrame] {
        &mut self.state.loops
    }

    pub fn in_loop(&mut self, frame: LoopFrame, emit: impl FnOnce(&mut Self)) -> LoopFrame {
        self.state.loops.push(frame);
        emit(self);
        self.state.loops.pop().expect("it was pushed above")
    }

    /// Lets `emit` write what belongs to no loop, and branch to the loops' labels.
    pub fn outside_loops<T>(&mut self, emit: impl FnOnce(&mut Self, &mut [LoopFrame]) -> T) -> T {
        let mut loops = std::mem::take(&mut self.state.loops);
        let result = emit(self, &mut loops);
        self.state.loops = loops;
        result
    }

    /// Lets `emit` draw on values from before the innermost loop alone.
    pub fn over_invariants<T>(&mut self, emit: impl FnOnce(&mut Self) -> T) -> T {
        let outside = self.loops().last().map_or(usize::MAX, |frame| frame.invariants);
        self.outside_loops(|b, _| b.over_first(outside.min(b.scope().len()), emit))
    }

    /// Lets `emit` draw on the first `count` values of the scope alone.
    pub fn over_first<T>(&mut self, count: usize, emit: impl FnOnce(&mut Self) -> T) -> T {
        let hidden = self.state.scope.split_off(count);
        let result = emit(self);
        self.state.scope.splice(count..count, hidden);
        result
    }
}
