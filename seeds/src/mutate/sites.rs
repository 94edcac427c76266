//! Where a mutation may act, and how the builder comes to write there.

use misfold_ir::{Cfg, Dominators, GlobalKind, Inst, InstId, Op, Type, Value};

use crate::builder::{Builder, is_numeric};
use crate::operation::Operation;
use crate::shapes::Place;

/// An instruction, and the index of one of its operands.
pub(super) type Site = (InstId, usize);

impl Builder<'_, '_> {
    /// Takes the function's own types, constants and pointers as those to build on.
    pub(super) fn survey(&mut self) {
        let mut types: Vec<_> = self.body.args.iter().map(|arg| arg.ty.scalar()).collect();
        for id in self.body.insts().collect::<Vec<_>>() {
            let inst = &self.body[id];
            types.push(inst.ty.scalar());
            let constants = inst.operands.iter().filter_map(|&it| self.body.as_constant(it));
            let lanes = constants.map(|it| it.parts().first().unwrap_or(it));
            self.constants.extend(lanes.filter_map(|it| it.as_int()?.to_i128()));
            if let Some((pointer, _)) = inst.access().filter(|it| self.ty(it.0) == Type::PTR) {
                let is_store = matches!(inst.op, Op::Store(_));
                self.survey_pointer(
                    pointer,
                    if is_store { self.ty(inst.operands[0]) } else { inst.ty },
                );
            }
        }
        let widths = types.iter().filter_map(|ty| ty.int_width()).filter(|&width| width > 1);
        self.mix.width = self.choices.pick_any(widths).unwrap_or(self.mix.width);
        self.mix.wide = self.mix.wide.max(self.mix.width + 1);
        if let Some(&Type::Float(kind)) = types.iter().find(|ty| ty.is_float()) {
            self.mix.float = kind;
        }
        let turn = self.choices.below(self.constants.len());
        self.constants.rotate_left(turn);
    }

    fn survey_pointer(&mut self, pointer: Value, accessed: Type) {
        let bits = self.module.layout.bit_size(accessed);
        let is_cell =
            is_numeric(accessed) && !accessed.is_vector() && matches!(bits, 8 | 16 | 32 | 64);
        let cell = if is_cell { accessed } else { Type::I8 };
        let global = self.body.as_global(pointer).map(|id| &self.module[id].kind);
        let writable = !matches!(global, Some(GlobalKind::Variable(variable)) if variable.constant);
        let (cells, private) =
            if matches!(pointer, Value::Arg(_)) { (4, false) } else { (1, global.is_none()) };
        if global.is_some() && !self.everywhere.contains(&pointer) {
            self.everywhere.push(pointer);
        }
        self.mix.cell = cell;
        let place = Place::new(pointer, cells * self.size_of(cell), 1, cell);
        self.placed(pointer, Place { writable, private, ..place });
    }

    /// The instructions that the entry reaches.
    fn live_insts(&self) -> Vec<InstId> {
        let cfg = Cfg::new(&self.body);
        let blocks = self.body.order.iter().filter(|&&block| cfg.is_reachable(block));
        blocks.flat_map(|&block| self.body[block].insts()).copied().collect()
    }

    pub(super) fn pick_inst(&mut self, suits: impl Fn(&Self, &Inst) -> bool) -> Option<InstId> {
        let mut options = self.live_insts();
        options.retain(|&id| suits(self, &self.body[id]));
        self.choices.pick_any(options.into_iter())
    }

    /// An operand that may hold any value of its type, and that `suits`.
    pub(super) fn pick_site(
        &mut self,
        suits: impl Fn(&Self, &Inst, Value) -> bool,
    ) -> Option<Site> {
        let mut sites = self.free_sites();
        sites.retain(|&(id, index)| suits(self, &self.body[id], self.body[id].operands[index]));
        self.choices.pick_any(sites.into_iter())
    }

    pub(super) fn free_sites(&self) -> Vec<Site> {
        let operands = |id: InstId| (0..self.body[id].operands.len()).map(move |index| (id, index));
        let sites = self.live_insts().into_iter().flat_map(operands);
        sites.filter(|&(id, index)| self.is_free(&self.body[id], index)).collect()
    }

    fn is_free(&self, inst: &Inst, index: usize) -> bool {
        match &inst.op {
            Op::Switch => index == 0,
            // A field's number is part of the type.
            Op::Gep { element, .. } => index < 2 || !has_struct(*element),
            // What comes along an `invoke`'s edge cannot be computed before that.
            Op::Phi => self
                .body
                .terminator(inst.blocks[index])
                .is_some_and(|it| self.body[it].call().is_none()),
            Op::Call(_) | Op::Invoke(_) => index < self.free_arguments(inst),
            Op::Alloca { .. } | Op::LandingPad { .. } | Op::VaArg => false,
            _ => true,
        }
    }

    /// How many of a call's arguments are free. Those of most intrinsics have rules of their own.
    fn free_arguments(&self, call: &Inst) -> usize {
        let Some(callee) = self.module.callee(&self.body, call) else { return 0 };
        match (Operation::of(self.module, &self.body, call), callee.name().strip_prefix("llvm.")) {
            (Some(operation), _) => operation.arity(),
            (_, Some(name))
                if name.starts_with("mem")
                    && !name.contains("inline")
                    && !name.contains("element") =>
            {
                3
            }
            (_, Some(name)) if !name.starts_with("vector.reduce.") && name != "assume" => 0,
            _ if call.bundles().next().is_some() => 0,
            _ => call.args().len(),
        }
    }

    pub(super) fn operand_at(&self, (inst, index): Site) -> Value {
        self.body[inst].operands[index]
    }

    /// Sets an operand. A phi's entries for one block change together.
    pub(super) fn set_operand(&mut self, (id, index): Site, value: Value) {
        let inst = &mut self.body[id];
        inst.operands[index] = value;
        if inst.op == Op::Phi {
            let entries = inst.operands.iter_mut().zip(&inst.blocks);
            entries
                .filter(|it| *it.1 == inst.blocks[index])
                .for_each(|(operand, _)| *operand = value);
        }
    }

    /// Replaces an operand with what `compute` makes of it, just before it is needed.
    pub(super) fn rewrite(&mut self, site: Site, compute: impl FnOnce(&mut Self, Value) -> Value) {
        let (inst, old) = (&self.body[site.0], self.operand_at(site));
        let along = (inst.op == Op::Phi).then(|| self.body.terminator(inst.blocks[site.1]));
        let new = self.before(along.flatten().unwrap_or(site.0), |this| {
            let new = compute(this, old);
            this.waiting.retain(|&value| value != new);
            new
        });
        self.set_operand(site, new);
    }

    /// Lets `emit` write, and even branch, just before `anchor`, which is not a phi or a pad.
    /// What it leaves unused is observed.
    pub(super) fn before<T>(&mut self, anchor: InstId, emit: impl FnOnce(&mut Self) -> T) -> T {
        let (block, index) = self.body.position(anchor).expect("the anchor is in the function");
        let cfg = Cfg::new(&self.body);
        let mut above: Vec<_> = Dominators::new(&cfg).ancestors(block).collect();
        above.reverse();
        let rest = self.body.create_block("");
        self.body.move_tail(block, index, Some(rest));

        let insts = above.iter().flat_map(|&block| self.body[block].insts());
        let is_value = |inst: &Inst| inst.ty != Type::Void && !inst.op.is_terminator();
        self.scope = insts.filter(|&&id| is_value(&self.body[id])).map(|&id| id.into()).collect();
        (self.block, self.mix.statements) = (block, 3);
        let result = emit(self);

        self.body.move_tail(rest, 0, Some(self.block));
        for successor in self.body.successors(self.block).to_vec() {
            self.body.rename_incoming(successor, block, self.block);
        }
        self.observe_unused();
        result
    }
}

/// Whether other instructions may come just before `inst`.
pub(super) fn is_anchor(inst: &Inst) -> bool {
    inst.op != Op::Phi && !inst.op.is_pad()
}

pub(super) fn has_struct(ty: Type) -> bool {
    match ty {
        Type::Array(array) => has_struct(array.element),
        _ => matches!(ty, Type::Struct(_)),
    }
}
