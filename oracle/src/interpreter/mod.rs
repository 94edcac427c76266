//! The interpreter: a call stack over one side's program and process, reused from run to run.

mod call;
mod circle;
mod resolve;
mod unwind;
mod varargs;

use std::rc::Rc;

use misfold_ir::{Dialect, GlobalId, InstId};
use smallvec::SmallVec;

use self::resolve::{Callee, Resolved, resolve};
use crate::addresses::AddressMap;
use crate::code::{CallSite, Code, Reg, Step, Switch};
use crate::contract::Interface;
use crate::executor::{Entry, Environment, Executor};
use crate::interrupt::is_interrupted;
use crate::lane::{Lane, ObjectId, Site, State};
use crate::libc::is_library_call;
use crate::lower::Program;
use crate::observation::Observation;
use crate::process::Process;
use crate::rules::{Rules, Side};
use crate::show::Describer;
use crate::stop::Stop;

/// The fuel after which a circle is first looked for. Each later look waits four times as long.
const FIRST_LOOK: i64 = 1024;
/// The most fuel between two looks at whether the run is interrupted.
const SLICE: i64 = 1 << 17;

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
    /// See [`Interpreter::changes`].
    changes: u64,
    rare: Option<Box<RareState>>,
}

/// What few frames need.
#[derive(Default)]
struct RareState {
    varargs: Lane,
    jump_points: Vec<unwind::JumpPoint>,
}

type Callees = SmallVec<[(ObjectId, Rc<Resolved>); 1]>;

/// Why a frame's steps stopped running.
enum Leave<'c> {
    Call(&'c CallSite),
    Return(Reg, u32),
}

/// A step that is about to run.
pub struct Visit<'a, 'm> {
    /// How many calls are in progress.
    pub depth: usize,
    pub code: &'a Code,
    pub pc: usize,
    pub registers: &'a [Lane],
    pub run: &'a Process<'m>,
}

pub type Watcher = Box<dyn FnMut(Visit)>;

pub struct Interpreter<'m> {
    pub watcher: Option<Watcher>,
    pub program: Program<'m>,
    pub run: Process<'m>,
    end: Result<(), Stop>,
    result: Vec<Lane>,
    cost: u64,
    is_machine_code: bool,
    frames: Vec<Frame>,
    registers: Vec<Lane>,
    /// The arguments of the call that is starting.
    passed: Vec<Lane>,
    /// For each site, what the callees met there turned out to be.
    callees: Vec<Callees>,
}

impl Executor for Interpreter<'_> {
    fn run(
        &mut self,
        entry: &Entry,
        environment: &mut Box<Environment>,
        fuel: u64,
    ) -> Observation<'_> {
        self.trace(entry, environment, fuel, &mut |_| {})
    }
}

impl<'m> Interpreter<'m> {
    pub fn new(addresses: Rc<AddressMap<'m>>, side: Side, dialect: Dialect, vscale: u32) -> Self {
        let run = Process::new(addresses.clone(), side, Rules::new(side, dialect, None));
        let (program, end) = (Program::new(addresses, side, vscale), Ok(()));
        let (result, cost, is_machine_code, frames, registers, passed, callees) =
            Default::default();
        Interpreter {
            watcher: None,
            program,
            run,
            end,
            result,
            cost,
            is_machine_code,
            frames,
            registers,
            passed,
            callees,
        }
    }

    /// See [`Program::prepare`].
    pub fn prepare(&mut self, roots: Vec<ObjectId>) -> Vec<ObjectId> {
        self.program.prepare(roots, &mut self.run.alu, &mut self.run.memory)
    }

    /// Drops all code, and what has been learnt of it.
    pub fn clear(&mut self) {
        self.program.clear();
        self.callees.clear();
        self.frames.clear();
        self.run.alu.probe.clear();
    }

    /// A call from outside the module, whose stand-ins know `globals`.
    pub fn entry(&mut self, id: GlobalId, globals: Vec<ObjectId>) -> Result<Entry, Stop> {
        let (global, layouts) = (&self.program.module()[id], &mut self.program.layouts);
        let function =
            global.function().ok_or(Stop::unsupported("an entry that is no function"))?;
        let mut interface = Interface::new(
            layouts,
            &function.ty.params,
            function.ty.result,
            &[&function.attrs],
            &[],
        )?;
        // LLVM takes the library's functions to be given defined arguments, whoever defines them.
        let none = Default::default();
        if self.run.alu.rules.strict_library && is_library_call(global, &none, &none) {
            interface.params.iter_mut().for_each(|param| param.contract.noundef = true);
        }
        Ok(Entry { function: id, interface: Rc::new(interface), globals, may_synchronize: false })
    }

    /// Runs a function, and calls `note` at each [`Step::Note`].
    pub fn trace(
        &mut self,
        entry: &Entry,
        environment: &mut Box<Environment>,
        fuel: u64,
        note: &mut dyn FnMut(&mut Self),
    ) -> Observation<'_> {
        std::mem::swap(&mut self.run.environment, environment);
        self.end = self.begin(entry, fuel).and_then(|()| self.finish(note));
        self.run.events.float_exceptions = self.run.alu.environment.exceptions;
        if self.run.memory.threads.is_watching {
            self.run.events.threads = self.run.memory.threads.script();
        }
        self.cost = fuel.saturating_add_signed(-self.run.fuel.max(0));
        std::mem::swap(&mut self.run.environment, environment);
        self.observation()
    }

    /// What the last run did.
    pub fn observation(&mut self) -> Observation<'_> {
        let (Process { events, memory, alu, .. }, cost) = (&mut self.run, self.cost);
        let (end, result, is_machine_code) = (&self.end, &self.result[..], self.is_machine_code);
        Observation { end, result, events, memory, doubt: alu.doubt, cost, is_machine_code }
    }

    /// Takes a run of machine code, whose events and memory the process has, for its last.
    pub fn adopt(
        &mut self,
        end: Result<(), Stop>,
        result: Vec<Lane>,
        cost: u64,
    ) -> Observation<'_> {
        (self.end, self.result, self.cost, self.is_machine_code) = (end, result, cost, true);
        self.observation()
    }

    pub fn describer(&self) -> Describer<'_> {
        Describer { addresses: &self.run.addresses, memory: &self.run.memory }
    }

    fn begin(&mut self, entry: &Entry, fuel: u64) -> Result<(), Stop> {
        self.frames.clear();
        self.result.clear();
        self.passed.clear();
        self.run.begin(entry, &mut self.passed)?;
        // The entry block is paid for afterwards, so that entering never pauses.
        (self.run.fuel, self.run.pause_below) = (i64::MAX, 0);
        let resolved =
            Resolved::new(Callee::Defined(entry.function), entry.interface.clone(), None);
        let mut registers = std::mem::take(&mut self.registers);
        let entered = self.enter(resolved, Lane::default(), 0, &mut registers);
        self.registers = registers;
        self.run.fuel -= i64::MAX.saturating_sub_unsigned(fuel).max(0);
        entered
    }

    /// After a pause at a note: the call depth, the code, the instruction, and the frame's registers.
    pub fn noted(&self) -> Option<(usize, &Code, InstId, &[Lane])> {
        let frame = self.frames.last()?;
        let inst = frame.code.insts[frame.pc.checked_sub(1)?];
        Some((self.frames.len(), &frame.code, inst, &self.registers[frame.base..]))
    }

    fn finish(&mut self, note: &mut dyn FnMut(&mut Self)) -> Result<(), Stop> {
        let (start, mut next_look) = (self.run.fuel, FIRST_LOOK);
        loop {
            let look_below = start.saturating_sub(next_look).max(0);
            self.run.pause_below = look_below.max(self.run.fuel.saturating_sub(SLICE));
            match self.resume() {
                Err(Stop::Paused) if self.run.fuel >= self.run.pause_below => note(self),
                Err(Stop::Paused) => {}
                end => return end,
            }
            if is_interrupted(self.run.environment.deadline) {
                return Err(Stop::Interrupted);
            }
            if self.run.fuel < look_below {
                next_look = next_look.saturating_mul(4);
                self.run.memory.counts_changes_only = true;
                let end = self.look_for_circle();
                self.run.memory.counts_changes_only = false;
                if let Some(end) = end {
                    return end;
                }
                if self.run.fuel < 0 {
                    return Err(Stop::OutOfFuel);
                }
            }
        }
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
            let left = if self.watcher.is_some() {
                self.run_steps::<true>(&code, &mut pc, &mut registers[base..])
            } else {
                self.run_steps::<false>(&code, &mut pc, &mut registers[base..])
            };
            self.frames[depth - 1].pc = pc;
            self.run.alu.site = code.first_site + pc as Site - 1;
            let done = left.and_then(|left| match left {
                Leave::Call(site) => self.call(&code, site, base, registers),
                Leave::Return(from, lanes) => {
                    self.leave(base + from as usize, lanes as usize, registers)
                }
            });
            match done {
                Ok(()) => {}
                Err(Stop::Unwinding(exception)) => self.unwind(exception, registers)?,
                Err(Stop::Jumping(buffer, value)) => self.long_jump(buffer, value, registers)?,
                Err(stop) => return Err(stop),
            }
        }
        Ok(())
    }

    fn run_steps<'c, const IS_WATCHED: bool>(
        &mut self,
        code: &'c Code,
        next: &mut usize,
        registers: &mut [Lane],
    ) -> Result<Leave<'c>, Stop> {
        let mut pc = *next;
        let left = loop {
            if IS_WATCHED && let Some(watcher) = &mut self.watcher {
                watcher(Visit { depth: self.frames.len(), code, pc, registers, run: &self.run });
            }
            let (step, site) = (&code.steps[pc], code.first_site + pc as Site);
            pc += 1;
            let edge = match step {
                Step::Jump(edge) => Ok(*edge),
                Step::Branch { condition, edges } => {
                    let condition = &registers[*condition as usize];
                    let taken = self.run.alu.demand(condition, "it branches on poison or undef");
                    taken.map(|bit| edges[usize::from(bit == 0)])
                }
                Step::Switch(switch) => self.switch(switch, site, registers),
                Step::Call(site) => break Ok(Leave::Call(site)),
                Step::Return { from, lanes } => break Ok(Leave::Return(*from, *lanes)),
                _ if self.run.execute_plainly(step, site, registers) => continue,
                _ => {
                    self.run.alu.site = site;
                    match self.run.execute(step, registers) {
                        Ok(()) => continue,
                        Err(stop) => Err(stop),
                    }
                }
            };
            let edge = match edge {
                Ok(edge) => &code.edges[edge as usize],
                Err(stop) => break Err(stop),
            };
            for &(to, from) in &edge.moves {
                registers[to as usize] = registers[from as usize];
            }
            if self.run.alu.rules.undef_may_be_poison {
                edge.moves
                    .iter()
                    .for_each(|&(to, _)| undef_may_be_poison(&mut registers[to as usize]));
            }
            pc = edge.to as usize;
            self.run.fuel -= i64::from(edge.cost);
            if self.run.fuel < self.run.pause_below {
                break Err(Stop::Paused);
            }
        };
        *next = pc;
        left
    }

    fn switch(&mut self, switch: &Switch, site: Site, registers: &[Lane]) -> Result<u32, Stop> {
        let value = self
            .run
            .alu
            .demand(&registers[switch.value as usize], "it switches on poison or undef")?;
        if self.run.alu.probe.is_on {
            self.run.alu.probe.switched(site, value, switch.bits, &switch.cases);
        }
        let found = switch.cases.binary_search_by_key(&value, |case| case.0);
        Ok(found.map_or(switch.default, |index| switch.cases[index].1))
    }
}

fn undef_may_be_poison(lane: &mut Lane) {
    if lane.state.contains(State::UNDEF) {
        lane.state |= State::RISKY;
    }
}
