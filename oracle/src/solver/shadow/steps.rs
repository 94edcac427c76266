//! What each step does to the terms.

use misfold_ir::Flags;

use super::Follower;
use crate::arithmetic::{IntOp, Operation};
use crate::code::{Map, MapOp, Reg, Step, Switch};
use crate::lane::ObjectId;
use crate::solver::formula::{Symbol, number};

impl Follower<'_, '_> {
    pub(super) fn follow(&mut self, step: &Step) {
        match step {
            &Step::Binary { op, flags, width, to, left, right } => {
                self.compute(
                    IntOp::Binary(op),
                    flags,
                    &[(left, width.into()), (right, width.into())],
                    (to, width.into()),
                );
            }
            &Step::Compare { predicate, flags, width, to, left, right } => {
                self.compute(
                    IntOp::Compare(predicate),
                    flags,
                    &[(left, width.into()), (right, width.into())],
                    (to, 1),
                );
            }
            &Step::Resize { signed, from_width, to_width, to, from } => {
                let op = if signed { IntOp::SExt } else { IntOp::ZExt };
                self.compute(
                    op,
                    Flags::empty(),
                    &[(from, from_width.into())],
                    (to, to_width.into()),
                );
            }
            Step::Map(map) => (0..map.lanes).for_each(|lane| self.map(map, lane)),
            Step::Gather { to, from } => self.copy((*to..).zip(from.iter().copied())),
            Step::Repack(repack) => self.repack(repack),
            &Step::ExtractElement { to, vector, lanes, index, .. } => {
                self.pin(index);
                let lane = u32::try_from(self.lane(index).bits).ok().filter(|&lane| lane < lanes);
                self.set(to, lane.and_then(|lane| self.get(vector + lane)));
            }
            &Step::InsertElement { to, vector, lanes, value, index, .. } => {
                self.pin(index);
                let chosen = self.lane(index).bits;
                self.copy((0..lanes).map(|lane| {
                    (to + lane, if chosen == u128::from(lane) { value } else { vector + lane })
                }));
            }
            Step::Gep(gep) => gep.indices.iter().for_each(|index| self.pin(index.0.first)),
            Step::Load(load) => self.transfer(load, true),
            Step::Store(store) => self.transfer(store, false),
            Step::Restrict { at, layout, contract } => {
                for register in *at..at + layout.lanes() {
                    let symbol = self.get(register).map(|symbol| self.restrict(symbol, contract));
                    self.set(register, symbol);
                }
            }
            &Step::Assume(register) => {
                let Some(symbol) = self.get(register) else { return };
                let is_false = self
                    .formula
                    .truth(format!("(or {} (= {} #b0))", symbol.is_poison, symbol.bits));
                self.forbid(&is_false);
            }
            Step::Call(site) => {
                self.shadow.passed = self.lanes(site.arguments.iter().copied());
                let Some(frame) = self.shadow.frames.last_mut() else { return };
                frame.call = Some((site.to, self.visit.run.events.calls.len()));
            }
            &Step::Jump(edge) => self.take(edge),
            &Step::Branch { condition, edges } => {
                self.demand(condition);
                self.pin(condition);
                self.take(edges[usize::from(self.lane(condition).bits == 0)]);
            }
            Step::Switch(switch) => self.switch(switch),
            &Step::Return { from, lanes } => self.leave(from, lanes),
            // What these write has no term.
            _ => {}
        }
    }

    /// Each operand and the result is a register with its width.
    fn compute(
        &mut self,
        op: IntOp,
        flags: Flags,
        operands: &[(Reg, u32)],
        (to, width): (Reg, u32),
    ) {
        let mut result = None;
        let is_narrow = width <= 128 && operands.iter().all(|operand| operand.1 <= 128);
        if is_narrow && operands.iter().any(|operand| self.get(operand.0).is_some()) {
            let operands: Vec<_> =
                operands.iter().map(|it| self.get_or_constant(it.0, it.1)).collect();
            let traps = self.formula.traps(op, &operands);
            self.forbid(&traps);
            result = self.formula.apply(op, flags, &operands, width);
        }
        self.set(to, result);
    }

    fn map(&mut self, map: &Map, lane: u32) {
        let operands: Vec<_> = map.operands.iter().map(|it| it.lane(lane) as Reg).collect();
        let to = map.to + lane;
        match (map.op, &operands[..]) {
            (MapOp::Lane(op), _) => {
                let Operation::Int(operation) = op.operation else { return };
                let operands: Vec<_> = operands.iter().map(|&it| (it, op.from.bits())).collect();
                self.compute(operation, op.flags, &operands, (to, op.to.bits()));
            }
            (MapOp::Freeze { .. }, &[value]) => {
                self.set(to, self.get(value).map(|it| Symbol::defined(it.bits, it.width)));
            }
            (MapOp::Select { bits }, &[condition, then, otherwise]) => {
                let is_pointer = |arm| self.lane(arm).provenance.object != ObjectId::NONE;
                let is_plain = bits <= 128 && !is_pointer(then) && !is_pointer(otherwise);
                let Some(test) = self.get(condition).filter(|_| is_plain) else {
                    self.pin(condition);
                    return self.copy([(
                        to,
                        if self.lane(condition).bits == 0 { otherwise } else { then },
                    )]);
                };
                let [then, otherwise] =
                    [then, otherwise].map(|arm| self.get_or_constant(arm, bits));
                let holds = self.formula.equal(&test.bits, &number(1, 1));
                let mut chosen = self.formula.select(&holds, &then, &otherwise);
                chosen.is_poison = self.formula.or(&chosen.is_poison, &test.is_poison);
                self.set(to, Some(chosen));
            }
            _ => {}
        }
    }

    /// To and from, in order.
    fn copy(&mut self, moves: impl IntoIterator<Item = (Reg, Reg)>) {
        moves.into_iter().for_each(|(to, from)| self.set(to, self.get(from)));
    }

    fn take(&mut self, edge: u32) {
        self.copy(self.visit.code.edges[edge as usize].moves.iter().copied());
    }

    fn switch(&mut self, switch: &Switch) {
        let bits = self.lane(switch.value).bits;
        let edge = switch.cases.iter().find(|case| case.0 == bits).map(|case| case.1);
        self.demand(switch.value);
        match self.get(switch.value) {
            Some(value) if edge.is_none() => {
                let is_not = |case: &(u128, u32)| {
                    format!(" (distinct {} {})", value.bits, number(value.width, case.0))
                };
                let is_default = format!(
                    "(and true true{})",
                    switch.cases.iter().map(is_not).collect::<String>()
                );
                let is_default = self.formula.truth(is_default);
                self.fork(&is_default, u64::MAX);
            }
            _ => self.pin(switch.value),
        }
        self.take(edge.unwrap_or(switch.default));
    }

    fn leave(&mut self, from: Reg, lanes: u32) {
        let mut result = self.lanes(from..from + lanes);
        if self.visit.depth > 1 {
            (self.shadow.passed, self.shadow.has_returned) = (result, true);
            return;
        }
        let interface = self.shadow.interface.clone();
        for (symbol, _) in &mut result {
            *symbol = symbol.take().map(|symbol| self.restrict(symbol, &interface.result_contract));
        }
        self.shadow.outputs.push(result);
    }
}
