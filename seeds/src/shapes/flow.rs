//! Control flow that goes forwards.
//!
//! A [`Label`] gathers edges, each with the values in scope where it starts. The values that all
//! of them share dominate the label's block; the others get there through phis. That makes any
//! acyclic graph valid, shared targets and critical edges included.

use misfold_ir::{BlockId, Inst, Op, Type, Value};
use smallvec::SmallVec;

use crate::builder::{Builder, is_numeric, width_of};
use crate::constants::wrap;

const MOST_PHIS: usize = 3;

/// A block that has yet to be filled.
pub(crate) struct Label {
    pub block: BlockId,
    pub edges: Vec<Edge>,
}

pub(crate) struct Edge {
    pub from: BlockId,
    scope: Vec<Value>,
}

impl Builder<'_, '_> {
    pub fn label(&mut self) -> Label {
        Label { block: self.body.create_block(""), edges: Vec::new() }
    }

    pub fn labels(&mut self, count: usize) -> Vec<Label> {
        (0..count).map(|_| self.label()).collect()
    }

    /// Notes an edge from the present block to `label`, and gives the block to branch to.
    pub fn edge_to(&self, label: &mut Label) -> BlockId {
        label.edges.push(Edge { from: self.block, scope: self.scope.clone() });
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
        self.scope = first.scope[..label.edges.iter().map(shared).min().unwrap_or(0)].to_vec();
        let terminator = self.body.terminator(first.from);
        if let Some(&condition) = terminator.and_then(|it| self.body[it].operands.first()) {
            self.recall(condition);
        }
    }

    /// Goes on in the block of `label`, with phis for values that would otherwise be lost.
    pub fn enter(&mut self, mut label: Label) {
        self.arrive(&label);
        let is_join = label.edges.iter().any(|edge| edge.from != label.edges[0].from);
        for count in 0..if is_join { MOST_PHIS } else { 0 } {
            let is_lost = |value: Value| {
                !self.is_available(value) && label.edges.iter().any(|it| it.scope.contains(&value))
            };
            let lost = self.waiting.iter().rfind(|&&it| is_numeric(self.ty(it)) && is_lost(it));
            let ty = match lost.or(self.tested.first().filter(|_| count == 0)) {
                Some(&value) if is_numeric(self.ty(value)) => self.ty(value),
                _ if count == 0 && self.choices.coin() => Type::Int(self.mix.width),
                _ => break,
            };
            let ty = if count == 0 && self.choices.chance(8) { Type::I1 } else { ty };
            self.merge(ty, &mut label);
        }
    }

    fn merge(&mut self, ty: Type, label: &mut Label) -> Value {
        let mut incoming = SmallVec::<[(Value, BlockId); 4]>::new();
        let constants = self.choices.pick(&[15, 40, 100]);
        for edge in &mut label.edges {
            let earlier = incoming.iter().find(|it| it.1 == edge.from).map(|it| it.0);
            let value = earlier.unwrap_or_else(|| self.along(edge, ty, constants));
            incoming.push((value, edge.from));
        }
        let flags = self.flags(&Op::Phi, ty);
        self.emit(Inst::phi(ty, incoming).with_flags(flags))
    }

    /// A value that is available along `edge`. Nothing may be emitted for it.
    fn along(&mut self, edge: &mut Edge, ty: Type, constants: u8) -> Value {
        let is_lost = |&value: &Value| edge.scope.contains(&value) && !self.is_available(value);
        if let Some(&lost) = self.waiting.iter().rfind(|it| self.ty(**it) == ty && is_lost(it)) {
            return lost;
        }
        std::mem::swap(&mut self.scope, &mut edge.scope);
        let value = self.pick_typed(|other| other == ty);
        std::mem::swap(&mut self.scope, &mut edge.scope);
        value.filter(|_| !self.choices.chance(constants)).unwrap_or_else(|| self.constant(ty))
    }

    /// Favours what `condition` tests as operands, so that what it implies gets used.
    pub fn recall(&mut self, condition: Value) {
        let mut tested = vec![condition];
        for index in 0..8 {
            let inst = tested.get(index).and_then(|&value| self.body.definition(value));
            let operands = inst.filter(|it| it.ty == Type::I1).map_or(&[][..], |it| &it.operands);
            tested.extend(operands.iter().filter(|&&it| self.body.as_constant(it).is_none()));
        }
        tested.sort_by_key(|&value| self.ty(value) == Type::I1);
        self.tested = tested;
    }

    /// A scalar condition.
    pub fn condition(&mut self) -> Value {
        let counters = self.loops.last().map_or(&[][..], |frame| &frame.counters).to_vec();
        let counter = self.choices.pick_any(counters.into_iter());
        let is_scalar = |ty: Type| ty.is_float() || ty.is_int() && ty != Type::I1;
        let subject = match (self.choices.below(10), counter) {
            (0..4, Some(counter)) if self.is_available(counter) => counter,
            (8 | 9, _) => return self.value(Type::I1),
            (4..8, _) if self.mix.cell.is_float() => self.value(self.mix.cell),
            _ => match self.pick_typed(is_scalar) {
                Some(value) if !self.wants_input() => value,
                _ => self.some_scalar_int(),
            },
        };
        let test = self.compare(subject);
        let test = if self.choices.chance(22) { self.logic(test) } else { test };
        if !self.mix.has_profile || !self.choices.chance(25) {
            return test;
        }
        let likely = self.body.int(Type::I1, self.choices.pick(&[0, 1]));
        let call = self.call_to("llvm.expect", Type::I1, &[test, likely]);
        self.emit(call)
    }

    /// One of two values, by a `select` or by a branch and a `phi`.
    pub fn choose(&mut self, options: [Value; 2]) -> Value {
        let (ty, condition) = (self.ty(options[0]), self.condition());
        if self.choices.chance(65) {
            return self.plain(Op::Select, ty, &[condition, options[0], options[1]]);
        }
        let (mut arm, mut join) = (self.label(), self.label());
        self.branch(condition, &mut arm, &mut join);
        self.arrive(&arm);
        self.some_statements(0, 1);
        self.jump(&mut join);
        self.arrive(&join);
        self.emit(Inst::phi(ty, options.into_iter().zip(join.edges.iter().map(|edge| edge.from))))
    }

    pub fn conditional(&mut self) {
        let condition = self.condition();
        let count = self.choices.within(2..=3) as usize;
        let mut labels = self.labels(count);
        let flip = self.choices.below(2);
        let targets = [flip, 1 - flip].map(|index| self.edge_to(&mut labels[index]));
        self.emit(Inst::branch(condition, targets[0], targets[1]));
        self.fill_arms(labels, 0, (1, 3));
    }

    pub fn switch(&mut self) {
        let count = self.choices.within(2..=5) as usize;
        let mut labels = self.labels(count);
        let subject = self.some_scalar_int();
        self.switch_among(subject, &mut labels);
        let statements = self.choices.pick(&[(0, 2), (1, 1), (0, 1), (0, 0)]);
        self.fill_arms(labels, 12, statements);
    }

    pub fn tangle(&mut self) {
        let count = self.choices.within(3..=6) as usize;
        let mut labels = self.labels(count);
        self.fork(&mut labels);
        self.fill_arms(labels, 60, (0, 2));
    }

    /// Fills each label that something reaches, in order, and goes on in the last. At the rate
    /// `tangled`, an arm branches again among the later ones.
    fn fill_arms(&mut self, mut labels: Vec<Label>, tangled: u8, (least, most): (i64, i64)) {
        loop {
            let label = labels.remove(0);
            if label.edges.is_empty() {
                continue;
            }
            self.enter(label);
            let Some(last) = labels.len().checked_sub(1) else { return };
            self.some_statements(least, most);
            if self.choices.chance(tangled) {
                self.fork(&mut labels);
            } else {
                let next = if self.choices.chance(tangled) { 0 } else { last };
                self.jump(&mut labels[next]);
            }
        }
    }

    /// Ends the block with a branch or a switch to some of `labels`.
    fn fork(&mut self, labels: &mut [Label]) {
        if labels.len() == 1 || self.choices.chance(25) {
            let subject = self.some_scalar_int();
            return self.switch_among(subject, labels);
        }
        let condition = self.condition();
        let mut targets = [0, self.choices.within(1..=labels.len() as i64 - 1) as usize];
        targets.rotate_left(self.choices.below(2));
        let targets = targets.map(|index| self.edge_to(&mut labels[index]));
        self.emit(Inst::branch(condition, targets[0], targets[1]));
    }

    /// Ends the block with a switch whose cases are dense or scattered, and may share targets.
    pub fn switch_among(&mut self, subject: Value, labels: &mut [Label]) {
        let ty = self.ty(subject);
        let width = width_of(ty);
        let first = if self.choices.coin() { self.integer(width) } else { 0 };
        let stride = self.choices.pick(&[1, 1, 1, 2, 4, 0, 0]);
        let mut cases = Vec::new();
        for index in 0..self.choices.within(1..=labels.len() as i64 + 2) {
            let next = first.wrapping_add((stride * index).into());
            let case = if stride == 0 { self.integer(width) } else { wrap(width, next) };
            if !cases.contains(&case) {
                cases.push(case);
            }
        }
        let mut switch = Inst::new(Op::Switch, Type::Void, [subject]);
        switch.operands.extend(cases.iter().map(|&case| self.body.int(ty, case)));
        if cases.len() > 2 && self.depth <= 1 && self.choices.chance(10) {
            let default = self.body.add_block("");
            self.body.append(default, Inst::new(Op::Unreachable, Type::Void, []));
            switch.blocks.push(default);
        }
        for edge in switch.blocks.len()..=cases.len() {
            let in_turn = (edge + labels.len() - 1) % labels.len();
            let index =
                if self.choices.chance(40) { self.choices.below(labels.len()) } else { in_turn };
            switch.blocks.push(self.edge_to(&mut labels[index]));
        }
        self.emit(switch);
    }

    /// Under a condition, leaves the loop or the function, or goes on to the next trip.
    pub fn early_exit(&mut self) {
        let condition = self.condition();
        self.exit_if(condition);
    }

    pub fn exit_if(&mut self, condition: Value) {
        let (mut away, mut on) = (self.label(), self.label());
        let (how, depth) = (self.choices.below(10), self.loops.len());
        let frame = if self.choices.chance(15) { 0 } else { depth.saturating_sub(1) };
        let mut loops = std::mem::take(&mut self.loops);
        let target = match (loops.get_mut(frame), how) {
            (Some(frame), 0..5) => &mut frame.exit,
            (Some(frame), 5..8) => &mut frame.latch,
            _ => &mut away,
        };
        match self.choices.coin() {
            true => self.branch(condition, target, &mut on),
            false => self.branch(condition, &mut on, target),
        }
        if !away.edges.is_empty() {
            self.enter(away);
            self.some_statements(0, 1);
            if depth == 0 && how == 0 {
                self.plain(Op::Unreachable, Type::Void, &[]);
            } else {
                self.ret(false);
            }
        }
        self.loops = loops;
        self.enter(on);
    }
}
