//! Lowers a function, once, to the register form of [`crate::code`].
//!
//! What cannot be lowered becomes a step that stops the run, so it matters only if it is reached.

mod aliasing;
mod atomic;
mod build;
mod bytes;
mod call;
mod constant;
mod constrained;
mod control;
mod instruction;
mod intrinsic;
mod meaning;
mod predicated;
mod program;
mod vector;
mod x86;

use cranelift_entity::SecondaryMap;
use cranelift_entity::packed_option::ReservedValue;
use misfold_ir::{
    Attachment, Attr, Attrs, BlockId, Body, ConstId, DenormalMode, Denormals, Flags, GlobalId,
    Inst, InstId, Metadata, MetadataId, Module, Op, Type, Value,
};
use rustc_hash::{FxHashMap, FxHashSet};

pub use self::aliasing::has_back_edge;
pub use self::program::Program;
use crate::addresses::AddressMap;
use crate::arithmetic::{Alu, FloatOp};
use crate::code::{Code, Edge, Reg, Step};
use crate::lane::{Lane, Site};
use crate::layout::{Layouts, Scalar};
use crate::limits;
use crate::memory::{Memory, TypePath};
use crate::rules::Side;
use crate::stop::Stop;

/// The registers that hold a value.
#[derive(Clone, Copy, Debug)]
struct Slot {
    first: Reg,
    lanes: u32,
    ty: Type,
}

impl Slot {
    fn lane(self, index: u32) -> Slot {
        Slot { first: self.first + index, lanes: 1, ty: self.ty.scalar() }
    }

    fn registers(self) -> std::ops::Range<Reg> {
        self.first..self.first + self.lanes
    }
}

struct Lowering<'a, 'm> {
    addresses: &'a AddressMap<'m>,
    layouts: &'a mut Layouts<'m>,
    /// Constant expressions are folded with these.
    alu: &'a mut Alu,
    memory: &'a mut Memory,
    first_site: Site,
    is_traced: bool,
    ignores_aliasing: bool,
    type_paths: &'a mut FxHashMap<Metadata, Option<TypePath>>,
    /// The side whose module the code comes from.
    owner: Side,
    module: &'m Module,
    body: &'a Body,
    attrs: Attrs,
    implied_flags: Flags,
    steps: Vec<Step>,
    insts: Vec<InstId>,
    current: InstId,
    /// Each edge with the block that it enters, whose first step is not yet known.
    edges: Vec<(BlockId, Edge)>,
    /// The whole frame, as it is on entry.
    registers: Vec<Lane>,
    first_constant: Reg,
    arguments: Vec<Reg>,
    results: SecondaryMap<InstId, Reg>,
    constants: SecondaryMap<ConstId, Option<Slot>>,
    /// The allocas that a `llvm.lifetime.start` names.
    marked: SecondaryMap<InstId, bool>,
    scope_registers: FxHashMap<MetadataId, Reg>,
    /// The alias scopes that the function declares, and whether it has a loop, once that is needed.
    declared_scopes: Option<(FxHashSet<MetadataId>, bool)>,
    takes_varargs: bool,
}

/// Whether the branch closes a loop that `llvm.loop.mustprogress` says must end or have effects.
pub fn must_progress(module: &Module, inst: &Inst) -> bool {
    let hints = inst.attachments.iter().filter_map(|attachment| match attachment {
        Attachment::Other(kind, hints) if kind == "llvm.loop" => module.node(hints),
        _ => None,
    });
    let mut names = hints
        .flat_map(|hints| &hints.fields)
        .filter_map(|hint| module.node(&hint.value)?.fields.first());
    names.any(
        |name| matches!(&name.value, Metadata::String(name) if name == "llvm.loop.mustprogress"),
    )
}

fn lower(mut lowering: Lowering, function: GlobalId) -> Code {
    let body = lowering.body;
    if let Some(function) = lowering.module[function].function() {
        lowering.attrs = function.attrs.function.clone();
        lowering.implied_flags = lowering.implied_fast_math();
    }
    let mut starts = SecondaryMap::<BlockId, (u32, u32)>::new();
    let placed = lowering.place_values();
    let argument_lanes = body.args.iter().map(|arg| lowering.lanes(arg.ty).unwrap_or(0)).sum();
    let first_constant = lowering.registers.len();
    lowering.first_constant = first_constant as Reg;
    match placed {
        Ok(()) => body.order.iter().for_each(|&block| starts[block] = lowering.block(block)),
        Err(stop) => lowering.push(Step::Stop(Box::new(stop))),
    }

    let Lowering {
        steps,
        insts,
        edges,
        mut registers,
        arguments,
        results,
        attrs,
        first_site,
        takes_varargs,
        module,
        ..
    } = lowering;

    let entering = |(block, edge)| Edge { to: starts[block].0, cost: starts[block].1, ..edge };

    Code {
        function,
        steps,
        insts,
        first_site,
        edges: edges.into_iter().map(entering).collect(),
        entry_cost: starts[body.entry()].1 + (registers.len() - first_constant) as u32 / 64,
        arguments,
        argument_lanes,
        results,
        constants: registers.split_off(first_constant),
        first_constant: first_constant as Reg,
        norecurse: attrs.has("norecurse"),
        nounwind: attrs.has("nounwind"),
        takes_varargs,
        has_annotated_loop: body.insts().any(|inst| must_progress(module, &body[inst])),
    }
}

impl<'a, 'm> Lowering<'a, 'm> {
    fn new(
        program: &'a mut Program<'m>,
        alu: &'a mut Alu,
        memory: &'a mut Memory,
        owner: Side,
        body: &'a Body,
    ) -> Self {
        Lowering {
            addresses: &program.addresses,
            layouts: &mut program.layouts,
            alu,
            memory,
            first_site: program.next_site,
            is_traced: program.is_traced,
            ignores_aliasing: program.ignores_aliasing,
            type_paths: &mut program.type_paths,
            module: program.addresses.module(owner),
            owner,
            body,
            attrs: Attrs::default(),
            implied_flags: Flags::empty(),
            steps: Vec::with_capacity(body.inst_capacity()),
            insts: Vec::with_capacity(body.inst_capacity()),
            current: body.insts().next().unwrap_or(InstId::reserved_value()),
            edges: Vec::new(),
            registers: Vec::with_capacity(2 * body.inst_capacity()),
            first_constant: 0,
            arguments: Vec::new(),
            results: SecondaryMap::with_capacity(body.inst_capacity()),
            constants: SecondaryMap::new(),
            marked: SecondaryMap::new(),
            scope_registers: FxHashMap::default(),
            declared_scopes: None,
            takes_varargs: false,
        }
    }

    /// Gives each argument and result its registers. One of a type that is not modelled gets none.
    fn place_values(&mut self) -> Result<(), Stop> {
        let body = self.body;
        for arg in &body.args {
            let slot = self.fresh(arg.ty)?;
            self.arguments.push(slot.first);
        }
        for id in body.insts() {
            if self.lanes(body[id].ty).is_ok() {
                self.results[id] = self.fresh(body[id].ty)?.first;
            }
            self.note_lifetime_start(&body[id]);
        }
        Ok(())
    }

    /// Lowers a block, and gives its first step and the fuel that it takes.
    fn block(&mut self, block: BlockId) -> (u32, u32) {
        let (body, start) = (self.body, self.steps.len() as u32);
        let mut cost = 0;
        for &id in body[block].insts() {
            self.current = id;
            let is_terminator = body[id].op.is_terminator();
            self.note_if(is_terminator);
            let first_step = self.steps.len();
            if let Err(stop) = self.instruction(id) {
                self.push(Step::Stop(Box::new(stop)));
            }
            self.note_if(!is_terminator);
            cost = self.cost(id, self.steps.len() - first_step).saturating_add(cost);
        }
        (start, cost)
    }

    /// The fuel that an instruction takes: one for each lane, and more if it is wide or compound.
    fn cost(&mut self, id: InstId, steps: usize) -> u32 {
        let inst = &self.body[id];
        let first = inst.operands.first().map_or(inst.ty, |&operand| self.body.type_of(operand));
        let words = [inst.ty, first].map(|ty| ty.scalar().int_width().unwrap_or(0) / 256);
        let lanes = self.lanes(inst.ty).unwrap_or(1).max(self.lanes(first).unwrap_or(1) / 8).max(1);
        lanes.saturating_mul(1 + words[0].max(words[1]).pow(2)).max(steps as u32 / 4)
    }

    fn note_if(&mut self, condition: bool) {
        if condition && self.is_traced {
            self.push(Step::Note);
        }
    }

    fn instruction(&mut self, id: InstId) -> Result<(), Stop> {
        let inst = &self.body[id];
        if matches!(inst.op, Op::Phi) {
            return self
                .slot(id.into())
                .and_then(|result| self.apply_fast_math(result, inst.flags));
        }
        if inst.op.is_terminator() && !matches!(inst.op, Op::Invoke(_)) {
            return self.terminator(inst);
        }
        let has_claim = self.begin_claim(inst)?;
        match &inst.op {
            Op::Call(_) | Op::Invoke(_) => self.call(id, has_claim)?,
            // The exception gives it its value on the way in.
            Op::LandingPad { .. } => {}
            op => {
                let (operands, result) = (self.slots(&inst.operands)?, self.slot(id.into())?);
                self.operation(op, inst.flags, &operands, result, &inst.attachments)?
            }
        }
        if has_claim {
            self.push(Step::EndClaim);
        }
        if matches!(inst.op, Op::Invoke(_)) { self.jump(inst.blocks[0]) } else { Ok(()) }
    }

    fn push(&mut self, step: Step) {
        self.steps.push(step);
        self.insts.push(self.current);
    }

    fn scalar(&self, ty: Type) -> Result<Scalar, Stop> {
        Scalar::of(ty, self.layouts.data)
    }

    fn lanes(&mut self, ty: Type) -> Result<u32, Stop> {
        match ty {
            Type::Int(..=128) | Type::Float(_) | Type::PTR => Ok(1),
            Type::Void => Ok(0),
            _ => Ok(self.layouts.of(ty)?.lanes()),
        }
    }

    fn fresh(&mut self, ty: Type) -> Result<Slot, Stop> {
        let lanes = self.lanes(ty)?;
        self.fresh_row(ty, lanes)
    }

    fn fresh_row(&mut self, ty: Type, lanes: u32) -> Result<Slot, Stop> {
        let first = self.registers.len();
        if first + lanes as usize > limits::REGISTERS {
            return Err(Stop::unsupported("a function with over 8 million scalars"));
        }
        self.registers.resize(first + lanes as usize, Lane::default());
        Ok(Slot { first: first as Reg, lanes, ty })
    }

    fn slot(&mut self, value: Value) -> Result<Slot, Stop> {
        let first = match value {
            Value::Const(id) => return self.pooled_constant(id),
            Value::Arg(index) => self.arguments[index as usize],
            Value::Inst(id) => self.results[id],
        };
        let ty = self.body.type_of(value);
        Ok(Slot { first, lanes: self.lanes(ty)?, ty })
    }

    fn slots(&mut self, values: &[Value]) -> Result<smallvec::SmallVec<[Slot; 4]>, Stop> {
        values.iter().map(|&value| self.slot(value)).collect()
    }

    /// The fast-math flags of a `phi`, a `select` or a call, which bear on its result alone.
    fn apply_fast_math(&mut self, result: Slot, flags: Flags) -> Result<(), Stop> {
        if flags.is_empty() && self.implied_flags.is_empty() {
            return Ok(());
        }
        let layout = self.layouts.of(result.ty)?;
        for (first, scalar) in
            result.registers().zip(&layout.scalars).filter(|(_, scalar)| scalar.ty().is_float())
        {
            let lane = Slot { first, lanes: 1, ty: scalar.ty() };
            self.float(FloatOp::Keep, flags, &[lane], lane)?;
        }
        Ok(())
    }

    /// The flags that bear on what a call gives, and not only on what it is given.
    fn on_result(&self, flags: Flags) -> Flags {
        if self.alu.rules.nsz_frees_results { flags } else { flags - Flags::NSZ }
    }

    /// The flags that the function's attributes let an optimizer assume of each float operation.
    fn implied_fast_math(&self) -> Flags {
        let implied = [
            ("no-nans-fp-math", Flags::NNAN),
            ("no-infs-fp-math", Flags::NINF),
            ("no-signed-zeros-fp-math", Flags::NSZ),
            ("unsafe-fp-math", Flags::APPROXIMATE | Flags::NSZ),
        ];
        let holds = |key| self.alu.rules.strict_fast_math && self.attrs.string(key) == Some("true");
        implied.into_iter().filter(|(key, _)| holds(key)).map(|(_, flags)| flags).collect()
    }

    fn denormals(&self, ty: Type) -> Denormals {
        let is_f32 = ty.scalar() == Type::Float(misfold_ir::FloatKind::Float);
        if let Some(&Attr::Denormals { all, float }) = self.attrs.get("denormal_fpenv") {
            return if is_f32 { float } else { all };
        }
        let specific = self.attrs.string("denormal-fp-math-f32").filter(|_| is_f32);
        let modes = specific
            .or(self.attrs.string("denormal-fp-math"))
            .filter(|_| self.alu.rules.obeys_denormal_strings);
        let Some(modes) = modes else { return Denormals::default() };
        let (output, input) = modes.split_once(',').unwrap_or((modes, modes));
        let mode = |name: &str| name.replace('-', "").parse().unwrap_or(DenormalMode::Ieee);
        Denormals { output: mode(output), input: mode(input) }
    }

    fn null_is_valid(&self, pointer: Type) -> bool {
        pointer.scalar() != Type::PTR || self.attrs.has("null_pointer_is_valid")
    }
}
