//! The interpreter: one side's code, memory and call stack, reused from run to run.

mod builtin;
mod call;
mod digest;
mod execute;
mod library;
mod outside;
mod printf;
mod probe;
mod resolve;
mod restrict;
mod stand_in;
mod strings;
mod transfer;

use std::rc::Rc;

use cranelift_entity::SecondaryMap;
use misfold_ir::{Dialect, Global, GlobalId, InstId, Module};
use rustc_hash::FxHashSet;

pub use self::library::is_library_call;
pub use self::outside::{Entry, Outside};
pub use self::probe::{Comparison, Probe};
pub use self::resolve::Resolved;
pub use self::stand_in::{CallRecord, Via};
use crate::Departure;
use crate::arithmetic::Alu;
use crate::atlas::Atlas;
use crate::code::{CallSite, Code, Reg, Step};
use crate::lane::{Lane, Site, State};
use crate::lower::{image, lower};
use crate::memory::{Fill, Kind, Memory, ObjectId};
use crate::shape::Shapes;
use crate::stop::{Side, Stop};

/// How many edges a run that is out of fuel gets, to show that it goes round in a circle.
const CIRCLE_EDGES: u32 = 300;
/// The most registers that are compared to show it.
const CIRCLE_REGISTERS: usize = 1 << 14;

struct Frame {
    code: Rc<Code>,
    /// The next step.
    pc: usize,
    /// Its first register.
    base: usize,
    /// The register of the whole stack that gets the result.
    to: usize,
    /// The depth of the stack when it was entered.
    stack_depth: usize,
    activation: Option<call::Activation>,
}

/// Why a frame's steps stopped running.
enum Leave<'c> {
    Call(&'c CallSite),
    Return(Reg, u32),
}

pub struct Machine<'m> {
    pub atlas: Rc<Atlas<'m>>,
    pub shapes: Shapes<'m>,
    pub alu: Alu,
    pub memory: Memory,
    pub outside: Outside,
    pub probe: Probe,
    /// Whether lowering adds a [`Step::Note`] to each instruction.
    pub is_traced: bool,
    /// Whether the module is a whole program, so that nothing stands in for a missing function.
    pub is_alone: bool,
    pub next_site: Site,
    /// What is left of the instructions that the run may execute.
    pub fuel: i64,
    /// What the entry function returned.
    pub result: Vec<Lane>,
    codes: SecondaryMap<GlobalId, Option<Rc<Code>>>,
    prepared: FxHashSet<ObjectId>,
    frames: Vec<Frame>,
    registers: Vec<Lane>,
    /// The arguments or the result of the call that is starting or ending.
    passed: Vec<Lane>,
}

impl<'m> Machine<'m> {
    pub fn new(atlas: Rc<Atlas<'m>>, side: Side, dialect: Dialect, vscale: u32) -> Self {
        Machine {
            shapes: Shapes::new(&atlas.module(side).layout, vscale),
            alu: Alu::new(side, dialect, atlas.wide.clone()),
            memory: Memory::new(&atlas, side),
            outside: Outside::default(),
            probe: Probe::default(),
            is_traced: false,
            is_alone: false,
            next_site: 1,
            fuel: 0,
            result: Vec::new(),
            codes: SecondaryMap::new(),
            prepared: FxHashSet::default(),
            frames: Vec::new(),
            registers: Vec::new(),
            passed: Vec::new(),
            atlas,
        }
    }

    pub fn module(&self) -> &'m Module {
        self.atlas.module(self.alu.side)
    }

    /// Lowers the functions and initializers that `roots` reach, and gives the variables that are new.
    pub fn prepare(&mut self, mut roots: Vec<ObjectId>) -> Vec<ObjectId> {
        let (atlas, side) = (self.atlas.clone(), self.alu.side);
        let mut variables = Vec::new();
        while let Some(object) = roots.pop() {
            let Some((owner, global)) =
                self.definition_of(object).filter(|_| self.prepared.insert(object))
            else {
                continue;
            };
            if let Some(variable) = global.variable() {
                variables.push(object);
                variable
                    .initializer
                    .iter()
                    .for_each(|initializer| self.initialize(object, owner, initializer));
            } else if owner != side {
                continue;
            } else if let (Some(id), Some(body)) = (atlas.global_of(side, object), global.body()) {
                self.codes[id] = Some(Rc::new(lower(self, id, body)));
            }
            global.visit_globals(&mut |id| roots.push(atlas.object_of(owner, id)));
        }
        variables
    }

    /// A variable that the caller can change is part of the input, so it starts as in the source.
    fn definition_of(&self, object: ObjectId) -> Option<(Side, &'m Global)> {
        let own = self.atlas.definition(self.alu.side, object)?;
        let kind = self.memory.object(object).kind;
        let is_input = |variable: &misfold_ir::Variable| {
            kind.is_shared() && !variable.constant || variable.initializer.is_none()
        };
        if own.1.variable().is_some_and(is_input) {
            self.atlas.definition(Side::Source, object)
        } else {
            Some(own)
        }
    }

    fn initialize(&mut self, object: ObjectId, owner: Side, initializer: &misfold_ir::Constant) {
        let is_input = matches!(
            self.memory.object(object).kind,
            Kind::Global { is_visible: true, is_constant: false, .. }
        );
        let image = image(self, owner, initializer, !is_input);
        let fill = &mut self.memory.object_mut(object).fill;
        *fill = match (image, &*fill) {
            (Ok(image), Fill::Input(salt, _)) if is_input => Fill::Input(*salt, Some(image)),
            (Ok(image), _) => Fill::Image(image),
            (Err(_), _) => Fill::Unknown,
        };
    }

    /// The function and the instruction that a step is part of.
    pub fn instruction_at(&self, site: Site) -> Option<(GlobalId, InstId)> {
        self.codes.values().flatten().find_map(|code| {
            Some((code.function, *code.insts.get(site.checked_sub(code.first_site)? as usize)?))
        })
    }

    /// After a pause at a note: the call depth, the code, the instruction, and the frame's registers.
    pub fn noted(&self) -> Option<(usize, &Code, InstId, &[Lane])> {
        let frame = self.frames.last()?;
        Some((
            self.frames.len(),
            &frame.code,
            frame.code.insts[frame.pc.checked_sub(1)?],
            &self.registers[frame.base..],
        ))
    }

    /// Runs to the end, calling `note` at each [`Step::Note`].
    pub fn finish(&mut self, mut note: impl FnMut(&mut Self)) -> Result<(), Stop> {
        loop {
            match self.resume() {
                Err(Stop::Paused) if self.fuel >= 0 => note(self),
                Err(Stop::Paused) => return self.look_for_circle(),
                end => return end,
            }
        }
    }

    /// With no fuel left, each resumption takes one edge. A state that recurs will recur for ever.
    fn look_for_circle(&mut self) -> Result<(), Stop> {
        let summary = |machine: &Self| {
            let places: Vec<_> = machine
                .frames
                .iter()
                .map(|frame| frame.code.first_site as usize + frame.pc)
                .collect();
            (places, machine.memory.writes, machine.memory.stack_depth(), machine.alu.choices.made)
        };
        let live =
            self.frames.last().map_or(0, |frame| frame.base + frame.code.first_constant as usize);
        if live > CIRCLE_REGISTERS || self.is_traced {
            return Err(Stop::OutOfFuel);
        }
        let (start, registers) = (summary(self), self.registers[..live].to_vec());
        for _ in 0..CIRCLE_EDGES {
            match self.resume() {
                Err(Stop::Paused) if self.memory.writes != start.1 => break,
                Err(Stop::Paused)
                    if self.registers[..live] == registers && summary(self) == start =>
                {
                    return Err(self.endless());
                }
                Err(Stop::Paused) => {}
                end => return end,
            }
        }
        Err(Stop::OutOfFuel)
    }

    fn endless(&self) -> Stop {
        let may_need_progress = self.memory.is_promised(|promises| promises.mustprogress)
            || self.frames.iter().any(|frame| frame.code.has_annotated_loop);
        if self.memory.is_promised(|promises| promises.willreturn)
            || may_need_progress && self.alu.is_strict()
        {
            return Stop::undefined("a loop that must end does not");
        }
        Stop::Endless
    }

    fn resume(&mut self) -> Result<(), Stop> {
        let mut registers = std::mem::take(&mut self.registers);
        let end = self.run_frames(&mut registers);
        self.registers = registers;
        end
    }

    fn run_frames(&mut self, registers: &mut Vec<Lane>) -> Result<(), Stop> {
        while let Some(frame) = self.frames.last() {
            let (code, base, depth) = (frame.code.clone(), frame.base, self.frames.len());
            let mut pc = frame.pc;
            let left = self.run_steps(&code, &mut pc, &mut registers[base..]);
            self.frames[depth - 1].pc = pc;
            self.alu.site = code.first_site + pc as Site - 1;
            match left? {
                Leave::Call(site) => self.call(&code, site, base, registers)?,
                Leave::Return(from, lanes) => {
                    self.leave(base + from as usize, lanes as usize, registers)?
                }
            }
        }
        Ok(())
    }

    fn run_steps<'c>(
        &mut self,
        code: &'c Code,
        next: &mut usize,
        registers: &mut [Lane],
    ) -> Result<Leave<'c>, Stop> {
        let mut pc = *next;
        let left = loop {
            let (step, site) = (&code.steps[pc], code.first_site + pc as Site);
            pc += 1;
            let edge = match step {
                Step::Jump(edge) => Ok(*edge),
                Step::Branch { condition, edges } => {
                    let taken = self
                        .alu
                        .demand(&registers[*condition as usize], "it branches on poison or undef");
                    taken.map(|bit| edges[usize::from(bit == 0)])
                }
                Step::Switch(switch) => self.switch(switch, site, registers),
                Step::Call(site) => break Ok(Leave::Call(site)),
                Step::Return { from, lanes } => break Ok(Leave::Return(*from, *lanes)),
                _ if self.execute_plainly(step, site, registers) => continue,
                _ => {
                    self.alu.site = site;
                    match self.execute(step, registers) {
                        Ok(()) => continue,
                        Err(stop) => Err(stop),
                    }
                }
            };
            let edge = match edge {
                Ok(edge) => &code.edges[edge as usize],
                Err(stop) => break Err(stop),
            };
            edge.moves
                .iter()
                .for_each(|&(to, from)| registers[to as usize] = registers[from as usize]);
            if self.alu.relaxed == Some(Departure::UndefPhi) {
                edge.moves
                    .iter()
                    .for_each(|&(to, _)| undef_may_be_poison(&mut registers[to as usize]));
            }
            pc = edge.to as usize;
            self.fuel -= i64::from(edge.cost);
            if self.fuel < 0 {
                break Err(Stop::Paused);
            }
        };
        *next = pc;
        left
    }

    fn switch(
        &mut self,
        switch: &crate::code::Switch,
        site: Site,
        registers: &[Lane],
    ) -> Result<u32, Stop> {
        let value =
            self.alu.demand(&registers[switch.value as usize], "it switches on poison or undef")?;
        if self.probe.is_on {
            self.probe.switched(site, value, switch);
        }
        Ok(switch
            .cases
            .binary_search_by_key(&value, |case| case.0)
            .map_or(switch.default, |index| switch.cases[index].1))
    }
}

fn undef_may_be_poison(lane: &mut Lane) {
    if lane.state.contains(State::UNDEF) {
        lane.state |= State::RISKY;
    }
}
