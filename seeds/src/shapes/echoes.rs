//! Code that is nearly the same as other code, for the passes that merge, hoist, sink or outline
//! it. Their bugs are in the differences that they overlook.

use misfold_ir::{BinaryOp, Flags, GlobalId, Inst, InstId, Linkage, Op, Type, Value};
use smallvec::SmallVec;

use super::DEEPEST;
use crate::builder::{Builder, is_numeric};
use crate::function::reserve;
use crate::operation::Operation;

impl Builder<'_, '_> {
    /// Repeats an instruction from anywhere in the function, such as another arm of a branch.
    pub fn repeat(&mut self) {
        let can_repeat = |inst: &Inst| {
            let is_free = match inst.op {
                Op::Phi | Op::Alloca { .. } | Op::Invoke(_) | Op::LandingPad { .. } => false,
                Op::Store(_) => true,
                _ => inst.ty != Type::Void,
            };
            is_free && inst.operands.iter().all(|&operand| self.is_available(operand))
        };
        let recent = self.body.insts().rev().filter(|&id| can_repeat(&self.body[id]));
        let recent: SmallVec<[InstId; 8]> = recent.take(8).collect();
        let Some(original) = self.choices.pick_any(recent.into_iter()) else { return };
        let mut copy = self.body[original].clone();
        if matches!(copy.op, Op::Store(_)) && self.choices.coin() {
            self.vary(&mut copy);
        }
        self.restate(&mut copy);
        self.emit_copy(original, copy);
    }

    /// A few statements, and then the same again.
    pub fn echo(&mut self) {
        let passage = self.passage();
        self.some_statements(0, 1);
        self.copy_passage(&passage);
    }

    /// A branch whose two arms do the same.
    pub fn twin_arms(&mut self) {
        let condition = self.condition();
        let [mut first, mut second, mut join] = [(); 3].map(|()| self.label());
        self.branch(condition, &mut first, &mut second);
        self.arrive(&first);
        let passage = self.passage();
        self.jump(&mut join);
        self.arrive(&second);
        self.copy_passage(&passage);
        self.jump(&mut join);
        self.enter(join);
    }

    /// An internal function that is `original` again, but for what one instruction promises.
    pub fn twin_of(&mut self, original: GlobalId) -> GlobalId {
        let mut function = self.module[original].function().expect("it is a function").clone();
        let body = function.body.as_mut().expect("it is defined");
        let results: Vec<_> = body.insts().filter(|&id| body[id].ty != Type::Void).collect();
        if let Some(changed) = self.choices.pick_any(results.into_iter()) {
            self.restate(&mut body[changed]);
        }
        let twin = reserve(self.module, self.global_name("twin"), Linkage::Internal);
        *self.module[twin].function_mut().expect("it is a function") = function;
        twin
    }

    /// Emits a few statements, and gives their instructions unless they branch.
    fn passage(&mut self) -> Vec<InstId> {
        let block = self.block;
        // A new `alloca` goes to the top of the entry.
        let written = |this: &Self| -> Vec<InstId> {
            let insts = this.body[block].insts().iter().copied();
            insts.filter(|&id| !matches!(this.body[id].op, Op::Alloca { .. })).collect()
        };
        let (before, depth) = (written(self).len(), std::mem::replace(&mut self.depth, DEEPEST));
        self.mix.statements += 2;
        self.some_statements(1, 4);
        self.depth = depth;
        if self.block == block { written(self).split_off(before) } else { Vec::new() }
    }

    fn copy_passage(&mut self, passage: &[InstId]) {
        let rate = self.choices.pick(&[0, 15, 30, 60]);
        let mut copies = Vec::new();
        for &original in passage {
            let mut copy = self.body[original].clone();
            // What keeps an index in bounds must stay as it is.
            let is_index = |value: &Value| self.spans.contains_key(value);
            let is_free = !is_index(&original.into()) && !copy.operands.iter().any(is_index);
            for operand in &mut copy.operands {
                let position = passage.iter().position(|&id| Value::from(id) == *operand);
                *operand = position.map_or(*operand, |position| copies[position]);
            }
            if is_free && self.choices.chance(rate) {
                self.vary(&mut copy);
            }
            if self.choices.chance(rate) {
                self.restate(&mut copy);
            }
            copies.push(self.emit_copy(original, copy));
        }
    }

    /// Gives it another number to work on, or makes a quotient the remainder.
    fn vary(&mut self, copy: &mut Inst) {
        let index = match copy.op {
            Op::Binary(op @ (BinaryOp::UDiv | BinaryOp::SDiv)) if self.choices.coin() => {
                let remainder = if op == BinaryOp::UDiv { BinaryOp::URem } else { BinaryOp::SRem };
                (copy.op, copy.flags) = (Op::Binary(remainder), Flags::empty());
                return;
            }
            Op::Binary(op) if self.choices.chance(70) => {
                copy.operands[1] = self.second_operand(Operation::Binary(op), copy.operands[0]);
                return;
            }
            Op::Binary(_) | Op::Store(_) | Op::Cast(_) => 0,
            Op::ICmp(_) | Op::FCmp(_) | Op::Select => self.choices.below(copy.operands.len()),
            _ => return,
        };
        if is_numeric(self.ty(copy.operands[index])) {
            copy.operands[index] = self.operand(copy.operands[index]);
        }
    }

    /// Says the same with other promises, and perhaps with the operands the other way round.
    fn restate(&mut self, copy: &mut Inst) {
        let flags = self.flags(&copy.op, copy.ty);
        // More flags could make a pointer poison that is going to be accessed.
        copy.flags = if matches!(copy.op, Op::Gep { .. }) { copy.flags & flags } else { flags };
        match copy.op {
            Op::Load(_) => copy.attachments = self.load_attachments(copy.ty),
            Op::Binary(op) if op.is_commutative() && self.choices.coin() => copy.operands.reverse(),
            _ => {}
        }
        let ty = copy.ty;
        if let Some(call) = copy.call_mut().filter(|_| is_numeric(ty)) {
            call.attrs.result = self.value_attrs(ty);
        }
    }

    fn emit_copy(&mut self, original: InstId, copy: Inst) -> Value {
        let value = self.emit(copy);
        if let Some(&place) = self.places.get(&original.into()) {
            self.places.insert(value, place);
        }
        value
    }
}
