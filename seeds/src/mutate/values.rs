//! Mutations of what an instruction computes, and from what.

use misfold_ir::{BinaryOp, CastOp, Constant, Inst, InstId, Int, Op, Type, Value};

use super::sites::is_anchor;
use crate::builder::{Builder, is_numeric, width_of};
use crate::operation::{Form, Operation};

impl Builder<'_, '_> {
    pub(super) fn change_constant(&mut self) -> Option<()> {
        if self.choices.chance(15) && self.change_immediate().is_some() {
            return Some(());
        }
        let is_constant =
            |this: &Self, it| this.body.as_constant(it).is_some() && is_numeric(this.ty(it));
        let site = self.pick_site(|this, _, operand| is_constant(this, operand))?;
        let old = self.operand_at(site);
        let new = self.varied(&self.body.as_constant(old)?.clone());
        let new = self.body.constant(new);
        let sites = if self.choices.chance(25) { self.free_sites() } else { vec![site] };
        for site in sites {
            if self.operand_at(site) == old {
                self.set_operand(site, new);
            }
        }
        (new != old).then_some(())
    }

    /// A constant near `old`, or any other of its type.
    fn varied(&mut self, old: &Constant) -> Constant {
        let ty = old.ty();
        match old {
            Constant::Aggregate(_, lanes) if self.choices.coin() => {
                let (index, mut new) = (self.choices.below(lanes.len()), old.clone());
                new.parts_mut()[index] = match self.choices.below(4) {
                    0 => Constant::Poison(ty.scalar()),
                    1 => lanes[self.choices.below(lanes.len())].clone(),
                    _ => self.varied(&lanes[index]),
                };
                new
            }
            Constant::Aggregate(_, lanes) => Constant::splat(ty, self.varied(&lanes[0])),
            Constant::Int(int) if self.choices.chance(60) => Constant::Int(self.near(int)),
            Constant::Float(kind, bits) if kind.bits() <= 64 && self.choices.chance(30) => {
                let sign = 1 << (kind.bits() - 1);
                let options = [bits ^ sign, bits ^ sign, bits + 1, bits.wrapping_sub(1)];
                Constant::Float(*kind, self.choices.pick(&options) & (2 * sign - 1))
            }
            _ if self.choices.chance(3) => Constant::Poison(ty),
            _ => self.lanes_of(ty, true, |this| this.scalar_constant(ty.scalar())),
        }
    }

    pub(super) fn near(&mut self, int: &Int) -> Int {
        let (width, old) = (int.width(), int.to_i128().unwrap_or(0));
        let new = match self.choices.below(8) {
            0 | 1 => old.wrapping_add(self.choices.pick(&[1, -1, 1, -1, 2, -2, 8, -8])),
            2 => old ^ self.power_of_two(width),
            _ => self.relative(old, width),
        };
        Int::signed(width, self.remember(new))
    }

    /// Changes a constant that must stay one: a switch's case, or an intrinsic's last argument.
    fn change_immediate(&mut self) -> Option<()> {
        let form = |this: &Self, inst: &Inst| match Operation::of(this.module, &this.body, inst) {
            Some(Operation::Intrinsic(intrinsic)) => Some(intrinsic.form),
            _ => None,
        };
        let id = self.pick_inst(|this, inst| {
            inst.op == Op::Switch && inst.operands.len() > 1
                || matches!(form(this, inst), Some(Form::Edged | Form::Class))
        })?;
        let inst = self.body[id].clone();
        let index =
            if inst.op == Op::Switch { 1 + self.choices.below(inst.operands.len() - 1) } else { 1 };
        let old = self.body.as_int(inst.operands[index])?.clone();
        let new = match form(self, &inst) {
            Some(Form::Edged) => Int::new(1, old.is_zero().into()),
            Some(_) if self.choices.coin() => Int::new(32, self.float_classes().into()),
            Some(_) => Int::new(
                32,
                old.to_u128()? ^ self.choices.pick(&[3, 4, 8, 16, 32, 64, 128, 256, 512]),
            ),
            None => self.near(&old),
        };
        let new = self.body.constant(Constant::Int(new));
        (!inst.operands.contains(&new)).then(|| self.body[id].operands[index] = new)
    }

    pub(super) fn change_operation(&mut self) -> Option<()> {
        let id = self.pick_inst(|this, inst| {
            Operation::of(this.module, &this.body, inst).is_some()
                || matches!(inst.op, Op::Cast(cast) if other_signedness(cast).is_some())
                || this.as_connective(inst).is_some()
        })?;
        let inst = self.body[id].clone();
        let operation = Operation::of(self.module, &self.body, &inst);
        let op = match (&inst.op, self.as_connective(&inst)) {
            (&Op::Cast(cast), _) => Op::Cast(other_signedness(cast)?),
            (_, Some((op, operands))) if operation.is_none() || self.choices.coin() => {
                return self
                    .replace(id, |this| this.connective(op, inst.op != Op::Select, operands));
            }
            _ => match self.sibling(operation?, self.ty(inst.operands[0])) {
                sibling if Some(sibling) == operation => return None,
                Operation::Binary(op) => Op::Binary(op),
                Operation::ICmp(predicate) => Op::ICmp(predicate),
                Operation::FCmp(predicate) => Op::FCmp(predicate),
                sibling => {
                    return self.replace(id, |this| {
                        this.apply(sibling, &inst.operands[..sibling.arity()])
                    });
                }
            },
        };
        self.body[id].flags &= op.allowed_flags(inst.ty, self.module.dialect);
        self.body[id].attachments.clear();
        self.body[id].op = op;
        Some(())
    }

    /// The `and` or the `or` of conditions that `inst` is, as an opcode or as a `select`.
    fn as_connective(&self, inst: &Inst) -> Option<(BinaryOp, [Value; 2])> {
        let is =
            |value, truth| self.body.as_constant(value) == Some(&Constant::int(inst.ty, truth));
        match (&inst.op, &inst.operands[..]) {
            (_, &[first, ..]) if width_of(inst.ty) != 1 || self.ty(first) != inst.ty => None,
            (&Op::Binary(op @ (BinaryOp::And | BinaryOp::Or)), &[a, b]) => Some((op, [a, b])),
            (Op::Select, &[a, b, no]) if is(no, 0) => Some((BinaryOp::And, [a, b])),
            (Op::Select, &[a, yes, b]) if is(yes, 1) => Some((BinaryOp::Or, [a, b])),
            _ => None,
        }
    }

    /// Replaces an instruction with the integer or the value of its type that `compute` gives.
    fn replace(&mut self, id: InstId, compute: impl FnOnce(&mut Self) -> Value) -> Option<()> {
        let new = self.before(id, |this| {
            let new = compute(this);
            let new = this.resize(new, this.body[id].ty);
            this.waiting.clear();
            new
        });
        self.body.replace_uses(id.into(), new);
        self.body.remove(id);
        Some(())
    }

    pub(super) fn change_operand(&mut self) -> Option<()> {
        let site = self.pick_site(|this, _, operand| {
            is_numeric(this.ty(operand)) || this.ty(operand) == Type::PTR
        })?;
        self.rewrite(site, |this, old| match this.ty(old) {
            Type::PTR => this.other_pointer(old),
            ty if this.choices.chance(25) => this.constant(ty),
            _ => this.partner(old),
        });
        Some(())
    }

    pub(super) fn other_pointer(&mut self, pointer: Value) -> Value {
        let other = self.pick(|this, it| it != pointer && this.ty(it) == Type::PTR);
        other.unwrap_or_else(|| self.pointer_parameter(self.mix.cell, true))
    }

    /// Swaps two operands, the arms of a `select`, or the targets of a branch.
    pub(super) fn commute(&mut self) -> Option<()> {
        let id = self.pick_inst(|this, inst| {
            let operation = Operation::of(this.module, &this.body, inst);
            operation.is_some_and(|it| it.arity() > 1)
                || matches!(inst.op, Op::Select | Op::Shuffle(_))
                || inst.op == Op::Br && inst.blocks.len() == 2
        })?;
        let keeps_meaning = self.choices.coin();
        let inst = &mut self.body[id];
        match &mut inst.op {
            Op::Br => inst.blocks.swap(0, 1),
            Op::Select => inst.operands.swap(1, 2),
            op => {
                inst.operands.swap(0, 1);
                match op {
                    Op::ICmp(predicate) if keeps_meaning => *predicate = predicate.swapped(),
                    Op::FCmp(predicate) if keeps_meaning => *predicate = predicate.swapped(),
                    _ => {}
                }
            }
        }
        Some(())
    }

    pub(super) fn change_mask(&mut self) -> Option<()> {
        let id =
            self.pick_inst(|_, inst| matches!(inst.op, Op::Shuffle(_)) && !inst.ty.is_scalable())?;
        let sources = 2 * self.ty(self.body[id].operands[0]).member_count() as usize;
        let index = self.choices.below(self.body[id].ty.member_count() as usize);
        let source = self.choices.below(sources) as u32;
        let lane = (!self.since(17) || !self.choices.chance(25)).then_some(source);
        let Op::Shuffle(mask) = &mut self.body[id].op else { return None };
        (std::mem::replace(&mut mask[index], lane) != lane).then_some(())
    }

    pub(super) fn add_use(&mut self) -> Option<()> {
        let site =
            self.pick_site(|this, _, it| it.as_inst().is_some() && is_numeric(this.ty(it)))?;
        self.rewrite(site, |this, value| {
            let call = this.observation(value);
            this.emit(call);
            value
        });
        Some(())
    }

    pub(super) fn insert_statements(&mut self) -> Option<()> {
        let Some(site) = self.pick_site(|this, _, operand| is_numeric(this.ty(operand))) else {
            let anchor = self.pick_inst(|_, inst| is_anchor(inst))?;
            self.before(anchor, |this| this.some_statements(1, 2));
            return Some(());
        };
        self.rewrite(site, |this, old| match this.choices.below(10) {
            0..3 => this.arithmetic(old),
            3 => this.select(old),
            4 => this.freeze(old),
            _ => {
                this.waiting.push(old);
                this.some_statements(1, 2);
                this.waiting.retain(|&value| value != old);
                let is_like = |&it: &Value| this.ty(it) == this.ty(old) && this.is_available(it);
                this.waiting.iter().copied().rfind(is_like).unwrap_or(old)
            }
        });
        Some(())
    }

    pub(super) fn bypass(&mut self) -> Option<()> {
        let stand_ins = |this: &Self, inst: &Inst| -> Vec<Value> {
            let operands = if inst.call().is_some() { inst.args() } else { &inst.operands };
            operands.iter().copied().filter(|&it| this.ty(it) == inst.ty).collect()
        };
        let id = self.pick_inst(|this, inst| match inst.op {
            Op::Store(_) => true,
            _ => is_anchor(inst) && !inst.op.is_terminator() && !stand_ins(this, inst).is_empty(),
        })?;
        if let Some(stand_in) = self.choices.pick_any(stand_ins(self, &self.body[id]).into_iter()) {
            self.body.replace_uses(id.into(), stand_in);
        }
        self.body.remove(id);
        Some(())
    }

    /// Writes to memory just before a load, so between it and any earlier one.
    pub(super) fn clobber(&mut self) -> Option<()> {
        let load = self.pick_inst(|_, inst| matches!(inst.op, Op::Load(_)))?;
        self.before(load, |this| {
            let pointer = this.writable();
            if this.choices.chance(80) { this.store(pointer) } else { this.transfer(pointer) }
        });
        Some(())
    }
}

fn other_signedness(cast: CastOp) -> Option<CastOp> {
    use CastOp::*;
    let pairs = [[ZExt, SExt], [UiToFp, SiToFp], [FpToUi, FpToSi]];
    pairs.iter().find(|pair| pair.contains(&cast))?.iter().copied().find(|&other| other != cast)
}
