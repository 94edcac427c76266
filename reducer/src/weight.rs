//! How complex a module is. Every accepted edit lowers this, so a reduction ends, and where two
//! forms would do it says which is the canonical one.

use misfold_ir::{
    Attachment, AttrList, BinaryOp, Body, CastOp, Constant, FloatKind, FloatPredicate, Global,
    GlobalKind, Inst, Int, IntPredicate, Linkage, Metadata, Module, Op, Type, Value,
};

/// Earlier fields outweigh later ones.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Weight {
    instructions: u64,
    /// Globals, blocks and edges.
    structure: u64,
    /// Parameters, results and operands.
    slots: u64,
    /// Instructions outside the entry block.
    guarded: u64,
    types: u64,
    /// How far operands are from constants, and operations from the plainest.
    data_flow: u64,
    constants: u64,
    /// Flags, attributes, metadata and all else that can simply be left out.
    decorations: u64,
}

impl Weight {
    pub fn of(module: &Module) -> Weight {
        let mut weight = Weight::default();
        module.globals().iter().for_each(|&id| weight.add_global(module, &module[id]));
        let header = [
            module.source_filename.is_some(),
            module.triple.is_some(),
            !module.layout.text().is_empty(),
        ];
        weight.decorate(header.into_iter().filter(|&is_there| is_there).count());
        weight.decorate(module.asm.len() + module.verbatim.len() + module.kept_types.len());
        weight.decorate(module.named_metadata.iter().map(|(_, operands)| 1 + operands.len()).sum());
        weight.decorate(
            module
                .metadata
                .values()
                .map(|node| node.fields.len() + usize::from(node.distinct))
                .sum(),
        );
        weight
    }

    pub fn instructions(&self) -> u64 {
        self.instructions
    }

    fn decorate(&mut self, count: usize) {
        self.decorations += count as u64;
    }

    fn add_global(&mut self, module: &Module, global: &Global) {
        self.structure += 1;
        self.decorate(global.qualifiers.len() + global.clauses.len() + global.attachments.len());
        let marks =
            [global.linkage != Linkage::External, global.align.is_some(), global.comdat.is_some()];
        self.decorate(marks.into_iter().filter(|&is_there| is_there).count());
        match &global.kind {
            GlobalKind::Variable(variable) => {
                self.types += type_rank(variable.ty);
                self.constants +=
                    variable.initializer.as_ref().map_or(0, |it| 1 + constant_rank(it));
                self.decorate(usize::from(variable.constant) + variable.attrs.iter().len());
            }
            GlobalKind::Function(function) => {
                let ty = function.ty;
                self.slots += ty.params.len() as u64
                    + u64::from(ty.result != Type::Void)
                    + u64::from(ty.variadic);
                self.types += type_rank(Type::Function(ty));
                self.decorate(
                    attribute_count(&function.attrs) + usize::from(!function.convention.is_empty()),
                );
                self.decorate(function.extras.len());
                function.body.iter().for_each(|body| self.add_body(module, body));
            }
            _ => self.structure += 1,
        }
    }

    fn add_body(&mut self, module: &Module, body: &Body) {
        self.structure += body.order.len() as u64;
        self.guarded += (body.instruction_count() - body[body.entry()].insts().len()) as u64;
        for inst in body.insts().map(|id| &body[id]) {
            self.instructions += 1;
            self.structure += inst.blocks.len() as u64;
            // A call or an atomic update outweighs the store that might stand for it.
            self.slots += inst.operands.len() as u64
                + u64::from(matches!(inst.op, Op::Call(_) | Op::AtomicRmw(..)));
            self.types += type_rank(inst.ty);
            self.data_flow += operation_rank(&inst.op);
            for &operand in &inst.operands {
                self.data_flow += operand_rank(body, operand);
                self.constants += body.as_constant(operand).map_or(0, constant_rank);
                self.types += type_rank(body.type_of(operand));
            }
            self.add_details(module, body, inst);
        }
    }

    fn add_details(&mut self, module: &Module, body: &Body, inst: &Inst) {
        let is_inline = |it: &&Attachment| matches!(it, Attachment::Other(_, Metadata::Inline(_)));
        self.decorate(inst.attachments.len() + inst.attachments.iter().filter(is_inline).count());
        self.decorate(inst.flags.bits().count_ones() as usize + inst.debug.len());
        if let Some(call) = inst.call() {
            self.decorate(attribute_count(&call.attrs) + call.bundles.len());
            self.decorate(
                usize::from(call.tail.is_some()) + usize::from(!call.convention.is_empty()),
            );
        }
        if let Some((_, access)) = inst.access() {
            self.decorate(usize::from(access.volatile) + usize::from(access.sync_scope.is_some()));
            self.decorate(usize::from(access.ordering.is_some()));
        }
        if let Some((align, natural)) = crate::steps::alignments(&module.layout, body, inst) {
            self.decorate(usize::from(align != natural));
        }
        match &inst.op {
            Op::Alloca { element, .. } | Op::Gep { element, .. } => {
                self.types += type_rank(*element)
            }
            Op::Shuffle(mask) => {
                self.constants +=
                    mask.iter().map(|lane| lane.map_or(1, |at| u64::from(at.min(1)))).sum::<u64>()
            }
            _ => {}
        }
    }
}

fn attribute_count(list: &AttrList) -> usize {
    [&list.function, &list.result].into_iter().chain(&list.params).map(|set| set.iter().len()).sum()
}

/// Constants rank lowest, then globals, arguments and instructions.
pub(crate) fn operand_rank(body: &Body, value: Value) -> u64 {
    match value {
        Value::Const(_) => u64::from(body.as_global(value).is_some()),
        Value::Arg(_) => 2,
        Value::Inst(_) => 3,
    }
}

/// Swapping a comparison's operands leaves its rank as it is.
fn operation_rank(op: &Op) -> u64 {
    use IntPredicate::*;
    match op {
        Op::Binary(BinaryOp::Add | BinaryOp::FAdd)
        | Op::ICmp(Eq)
        | Op::FCmp(FloatPredicate::Oeq) => 0,
        Op::ICmp(Ule | Uge | Sle | Sge) => 3,
        Op::ICmp(Slt | Sgt) => 2,
        Op::Binary(_) | Op::ICmp(_) | Op::FCmp(_) | Op::Cast(CastOp::SExt) => 1,
        _ => 0,
    }
}

/// The usual widths rank below all others, however narrow those are.
pub(crate) fn type_rank(ty: Type) -> u64 {
    fn rank(ty: Type, depth: u32) -> u64 {
        let all = |types: &[Type]| types.iter().map(|&ty| rank(ty, depth - 1)).sum::<u64>();
        match ty {
            Type::Void => 0,
            Type::Int(width @ (1 | 8 | 16 | 32 | 64)) => 1 + u64::from(width / 8),
            Type::Int(width) => 10 + u64::from(width / 8),
            Type::Byte(width) => 11 + u64::from(width / 8),
            Type::Float(FloatKind::Float) => 5,
            Type::Float(FloatKind::Double) => 9,
            Type::Ptr(space) => 9 + u64::from(space != 0),
            _ if depth == 0 => 30,
            Type::Vector(vector) => {
                10 + u64::from(vector.lanes) + u64::from(vector.scalable) + all(&[vector.element])
            }
            Type::Array(array) => {
                10 + u64::from(64 - array.len.leading_zeros()) + all(&[array.element])
            }
            Type::Struct(record) => 20 + all(&record.fields),
            Type::Function(function) => all(&[function.result]) + all(&function.params),
            _ => 30,
        }
    }
    rank(ty, 3)
}

/// 0, 1, -1, 2, and so on, with round numbers before their neighbours.
pub(crate) fn int_rank(int: &Int) -> u64 {
    let signed = int.to_signed_big();
    let is_negative = int.width() > 1 && signed.bit(u64::from(int.width()) - 1);
    2 * (signed.magnitude().bits() + signed.magnitude().count_ones()) + u64::from(is_negative)
}

pub(crate) fn constant_rank(constant: &Constant) -> u64 {
    let parts = || constant.parts().iter().map(constant_rank).sum::<u64>();
    match constant {
        Constant::Int(int) => int_rank(int),
        _ if constant.is_zero() => 0,
        Constant::Float(kind, bits) if *bits == crate::steps::float_one(*kind) => 4,
        Constant::Float(_, bits) => 8 + u64::from(bits.count_ones()),
        Constant::Bytes(bytes) => bytes.iter().map(|&byte| 8 * u64::from(byte != 0)).sum(),
        Constant::Aggregate(_, members) => {
            parts() + 200 * u64::from(members.iter().any(|it| *it != members[0]))
        }
        Constant::Splat(..) => parts(),
        Constant::Poison(ty) => 6 * ty.as_vector().map_or(1, |vector| u64::from(vector.lanes)),
        Constant::Undef(ty) => 7 * ty.as_vector().map_or(1, |vector| u64::from(vector.lanes)),
        _ => 300 + parts(),
    }
}
