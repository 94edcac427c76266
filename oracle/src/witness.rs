//! What happened in one run, as hints for a reducer.

use std::rc::Rc;
use std::sync::Arc;

use cranelift_entity::SecondaryMap;
use misfold_ir::{
    BlockId, ConstExpr, Constant, Dialect, Flags, GlobalId, InstId, Module, Op, Type, Value,
};

use crate::addresses::AddressMap;
use crate::executor::Environment;
use crate::input::Input;
use crate::interpreter::Interpreter;
use crate::lane::Lane;
use crate::memory::ObjectId;
use crate::rules::Side;
use crate::stop::Stop;
use crate::subject::Subject;

/// The fuel for an input whose cost is not known.
const FUEL: u64 = 10_000_000;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
enum Exit {
    #[default]
    NeverEntered,
    NeverLeft,
    Always(BlockId),
    Various,
}

#[derive(Clone, Debug, Default)]
struct Trace {
    exits: SecondaryMap<BlockId, Exit>,
    arguments: Vec<Option<Constant>>,
    /// The outer `None` is for an instruction that has not run.
    results: SecondaryMap<InstId, Option<Option<Constant>>>,
}

#[derive(Clone, Debug, Default)]
pub struct Witness {
    functions: SecondaryMap<GlobalId, Trace>,
}

impl Witness {
    pub fn ran(&self, function: GlobalId, block: BlockId) -> bool {
        self.functions[function].exits[block] != Exit::NeverEntered
    }

    /// The first value that an argument or an instruction had, if a constant can say it.
    pub fn value(&self, function: GlobalId, value: Value) -> Option<Constant> {
        let trace = &self.functions[function];
        match value {
            Value::Arg(index) => trace.arguments.get(index as usize)?.clone(),
            Value::Inst(inst) => trace.results[inst].clone()?,
            Value::Const(_) => None,
        }
    }

    /// The block that `block` went on to, if it only ever went to one.
    pub fn successor(&self, function: GlobalId, block: BlockId) -> Option<BlockId> {
        if let Exit::Always(next) = self.functions[function].exits[block] {
            Some(next)
        } else {
            None
        }
    }

    /// Takes in the step at which `interpreter` has paused. `leaving` has, for each call in progress,
    /// the block whose terminator it has reached.
    fn note(
        &mut self,
        interpreter: &Interpreter,
        leaving: &mut Vec<Option<BlockId>>,
    ) -> Option<()> {
        let (depth, code, inst, registers) = interpreter.noted()?;
        let (body, trace) = (
            interpreter.program.module()[code.function].body()?,
            &mut self.functions[code.function],
        );
        let block = body.block_of(inst)?;
        leaving.resize(depth, None);
        if let Some(from) = leaving[depth - 1].take() {
            let is_usual = [Exit::NeverLeft, Exit::Always(block)].contains(&trace.exits[from]);
            trace.exits[from] = if is_usual { Exit::Always(block) } else { Exit::Various };
        }
        if trace.exits[block] == Exit::NeverEntered {
            trace.exits[block] = Exit::NeverLeft;
        }
        if trace.arguments.len() < body.args.len() {
            let starts = code.arguments.iter().map(|&first| &registers[first as usize..]);
            trace.arguments = body
                .args
                .iter()
                .zip(starts)
                .map(|(arg, lanes)| constant(interpreter, arg.ty, lanes))
                .collect();
        }
        if body[inst].op.is_terminator() {
            leaving[depth - 1] = Some(block).filter(|_| !body[inst].blocks.is_empty());
        } else {
            trace.results[inst].get_or_insert_with(|| {
                constant(interpreter, body[inst].ty, &registers[code.results[inst] as usize..])
            });
        }
        Some(())
    }
}

/// Runs `function` on `input`. There is no witness unless the run is defined and ends.
pub fn witness(
    module: &Module,
    function: GlobalId,
    input: &Input,
    dialect: Dialect,
) -> Option<Witness> {
    module[function].body()?;
    let mut interpreter = Interpreter::new(
        Rc::new(AddressMap::new(module, module)),
        Side::Source,
        dialect,
        input.vscale,
    );
    interpreter.program.is_traced = true;
    let (subject, _) = Subject::new(&mut interpreter, function, None).ok()?;
    let (mut environment, fuel) =
        (Box::<Environment>::default(), input.cost.map_or(FUEL, |cost| 2 * cost + 20_000));
    subject.load(&mut environment, input.clone());
    let (mut witness, mut leaving) = (Witness::default(), Vec::new());
    let mut note = |interpreter: &mut Interpreter| _ = witness.note(interpreter, &mut leaving);
    let end = interpreter.trace(&subject.entry, &mut environment, fuel, &mut note).end;
    matches!(end, Ok(()) | Err(Stop::Halted | Stop::Exited(_) | Stop::Unwinding(_)))
        .then_some(witness)
}

fn constant(interpreter: &Interpreter, ty: Type, lanes: &[Lane]) -> Option<Constant> {
    let lane = lanes.first()?;
    Some(match ty {
        Type::Vector(vector) if !vector.scalable => {
            let parts = (0..vector.lanes as usize)
                .map(|index| constant(interpreter, vector.element, lanes.get(index..)?));
            Constant::Aggregate(ty, parts.collect::<Option<_>>()?)
        }
        Type::Int(_) | Type::Float(_) | Type::Ptr(_) if lane.is_poison() => Constant::Poison(ty),
        Type::Int(width) => Constant::Int(interpreter.run.alu.wide.int_of(lane.bits, width)),
        Type::Float(kind) => Constant::Float(kind, lane.bits),
        Type::Ptr(space) if lane.bits == 0 && lane.provenance.object == ObjectId::NONE => {
            Constant::Null(space)
        }
        Type::Ptr(_) => {
            let (id, program) = (lane.provenance.object, &interpreter.program);
            let base = program.module().address_of(program.addresses.global_of(Side::Source, id)?);
            let offset = interpreter
                .run
                .memory
                .object(id)
                .offset_of(lane.bits, 0)
                .filter(|_| base.ty() == ty)?;
            if offset == 0 {
                return Some(base);
            }
            let operands = vec![base, Constant::int(Type::I64, offset.into())];
            let (op, flags) = (Op::gep(Type::I8), Flags::empty());
            Constant::Expr(Arc::new(ConstExpr { op, flags, ty, operands }))
        }
        _ => return None,
    })
}
