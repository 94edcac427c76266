//! Splicing: another function's body is inlined, over values of this one.

use misfold_ir::{Body, Inst, Op, Type, Value};
use rustc_hash::FxHashMap;

use super::sites::is_anchor;
use crate::builder::{Builder, is_numeric};

const LARGEST_DONOR: usize = 60;

impl Builder<'_, '_> {
    pub(super) fn splice(&mut self, donor: &Body) -> Option<()> {
        let mut insts = donor.insts().map(|id| &donor[id]);
        let unwinds =
            |inst: &Inst| matches!(inst.op, Op::Invoke(_) | Op::Resume) || inst.op.is_pad();
        if donor.instruction_count() > LARGEST_DONOR
            || donor.insts().any(|id| unwinds(&donor[id]))
            || !donor.args.iter().all(|arg| is_numeric(arg.ty) || arg.ty == Type::PTR)
        {
            return None;
        }
        let ret = insts.find(|inst| inst.op == Op::Ret)?;
        let result = ret.operands.first().map(|&value| donor.type_of(value));
        match self.pick_site(|this, _, operand| Some(this.ty(operand)) == result) {
            Some(site) => self.rewrite(site, |this, old| {
                this.waiting.push(old);
                let new = this.inline(donor);
                this.waiting.retain(|&value| value != old);
                new.unwrap_or(old)
            }),
            None => {
                let anchor = self.pick_inst(|_, inst| is_anchor(inst))?;
                self.before(anchor, |this| this.inline(donor));
            }
        }
        Some(())
    }

    /// Copies `donor`, which returns somewhere, to the present place, and gives its result.
    fn inline(&mut self, donor: &Body) -> Option<Value> {
        let mut args = Vec::new();
        for arg in &donor.args {
            let value = if arg.ty.is_ptr() { self.writable() } else { self.value(arg.ty) };
            self.waiting.retain(|&other| other != value);
            args.push(value);
        }
        let blocks: FxHashMap<_, _> =
            donor.order.iter().map(|&it| (it, self.body.create_block(""))).collect();
        let copies: FxHashMap<_, _> =
            donor.insts().map(|it| (it, self.body.create(donor[it].clone()))).collect();
        let (end, mut results) = (self.body.create_block(""), Vec::new());
        self.emit(Inst::jump(blocks[&donor.entry()]));
        for &block in &donor.order {
            self.start(blocks[&block]);
            for (index, id) in donor[block].insts().iter().enumerate() {
                let mut inst = donor[*id].clone();
                inst.blocks.iter_mut().for_each(|block| *block = blocks[block]);
                for operand in &mut inst.operands {
                    *operand = match *operand {
                        Value::Const(constant) => self.body.constant(donor[constant].clone()),
                        Value::Arg(index) => args[index as usize],
                        Value::Inst(other) => copies[&other].into(),
                    };
                }
                // A `tail` call promises to leave the caller's stack alone.
                inst.call_mut().into_iter().for_each(|call| call.tail = None);
                if inst.op == Op::Ret {
                    results.extend(inst.operands.first().map(|&value| (value, self.block)));
                    inst = Inst::jump(end);
                }
                self.body[copies[id]] = inst;
                self.body.place(copies[id], self.block, index);
            }
        }
        self.start(end);
        let ty = self.ty(results.first()?.0);
        Some(self.emit(Inst::phi(ty, results)))
    }
}
