//! Mutations of control flow.

use misfold_ir::{BinaryOp, Inst, InstId, IntPredicate, Op, Type, Value};

use super::sites::is_anchor;
use crate::builder::{Builder, is_numeric};

/// Whether `inst` may be moved to a block of its own. An `alloca` would cease to be static.
fn can_move(inst: &Inst) -> bool {
    is_anchor(inst) && !inst.op.is_terminator() && !matches!(inst.op, Op::Alloca { .. })
}

impl Builder<'_, '_> {
    /// Runs some instructions of a block a few times. A result may feed the next trip.
    pub(super) fn wrap_in_loop(&mut self) -> Option<()> {
        let first = self.pick_inst(|_, inst| can_move(inst))?;
        let (before, start) = self.body.position(first)?;
        let movable =
            self.body[before].insts()[start..].iter().take_while(|&&it| can_move(&self.body[it]));
        let length = movable.count();
        let length = if self.choices.coin() { length } else { 1 + self.choices.below(length) };
        let block = self.body.split_block(before, start, "");
        let after = self.body.split_block(block, length, "");
        let wrapped = self.body[block].insts()[..length].to_vec();
        self.body.remove(self.body.terminator(block)?);

        let trips = self.choices.within(2..=5).into();
        let [zero, one, trips] = [0, 1, trips].map(|value| self.body.int(Type::I32, value));
        let counter =
            self.body.insert(block, 0, Inst::phi(Type::I32, [(zero, before), (zero, block)]));
        let next = self
            .body
            .append(block, Inst::new(Op::Binary(BinaryOp::Add), Type::I32, [counter.into(), one]));
        self.body[counter].operands[1] = next.into();
        let goes_on = Inst::new(Op::ICmp(IntPredicate::Ult), Type::I1, [next.into(), trips]);
        let goes_on = self.body.append(block, goes_on);
        self.body.append(block, Inst::branch(goes_on.into(), block, after));

        let is_inside = |value: Value| value.as_inst().is_some_and(|it| wrapped.contains(&it));
        let mut sites = self.free_sites();
        sites.retain(|&site| wrapped.contains(&site.0) && !is_inside(self.operand_at(site)));
        let Some(site) = self.choices.pick_any(sites.into_iter()) else { return Some(()) };
        let (old, ty) = (self.operand_at(site), self.ty(self.operand_at(site)));
        let results = wrapped.iter().copied().filter(|&it: &InstId| self.body[it].ty == ty);
        if let Some(result) = self.choices.pick_any(results).filter(|_| self.choices.chance(75)) {
            let carried = Inst::phi(ty, [(old, before), (result.into(), block)]);
            let carried = self.body.insert(block, 0, carried);
            self.set_operand(site, carried.into());
        }
        Some(())
    }

    /// Runs an instruction on one side of a branch, or in some cases of a switch. Otherwise
    /// another value stands in for its result.
    pub(super) fn make_conditional(&mut self, by_switch: bool) -> Option<()> {
        let id =
            self.pick_inst(|_, it| can_move(it) && (it.ty == Type::Void || is_numeric(it.ty)))?;
        let inst = self.body[id].clone();
        let merged = self.before(id, |this| {
            let other = (inst.ty != Type::Void).then(|| this.value_or_constant(inst.ty));
            let (mut arm, mut join) = (this.label(), this.label());
            if by_switch {
                let (subject, mut labels) = (this.some_scalar_int(), [arm, join]);
                this.switch_among(subject, &mut labels);
                [arm, join] = labels;
            } else {
                let condition = this.condition();
                this.branch(condition, &mut arm, &mut join);
            }
            let mut incoming = vec![other; join.edges.len()];
            if !arm.edges.is_empty() {
                this.arrive(&arm);
                incoming.push(Some(this.emit(inst.clone())));
                this.jump(&mut join);
            }
            this.arrive(&join);
            let incoming =
                incoming.into_iter().flatten().zip(join.edges.iter().map(|edge| edge.from));
            let merged = other.map(|_| this.emit(Inst::phi(inst.ty, incoming)));
            this.waiting.clear();
            merged
        });
        merged.into_iter().for_each(|merged| self.body.replace_uses(id.into(), merged));
        self.body.remove(id);
        Some(())
    }

    /// Makes a pointer, or else a number, one of two by a `select` or a `phi`.
    pub(super) fn reroute(&mut self) -> Option<()> {
        let pointer = self.pick_site(|this, _, operand| this.ty(operand) == Type::PTR);
        let site = pointer.or_else(|| self.pick_site(|this, _, it| is_numeric(this.ty(it))))?;
        self.rewrite(site, |this, old| {
            let other = if pointer.is_some() { this.other_pointer(old) } else { this.operand(old) };
            let options = if this.choices.coin() { [other, old] } else { [old, other] };
            this.choose(options)
        });
        Some(())
    }
}
