//! Follows one side's run, step by step, and keeps a term for each integer that depends on the
//! input. Whatever has no term, such as a pointer or a float, keeps the value that it had.

mod memory;
mod steps;

use std::collections::BTreeMap;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::formula::{FALSE, Formula, Symbol, TRUE, Term, Variable, number};
use crate::code::Reg;
use crate::contract::{Contract, Interface};
use crate::input::Atom;
use crate::interpreter::Visit;
use crate::lane::{Lane, ObjectId, Site};
use crate::noise::mix;

/// A run is followed until its terms take this many bytes.
const FORMULA_BYTES: usize = 200_000;
/// How often a run may fork at one step, so that a loop does not use up the questions.
const FORKS_AT_A_SITE: u32 = 3;

/// A choice that the run made by a value that depends on the input.
pub struct Fork {
    /// Holds if a run gets here, and then goes another way.
    pub otherwise: Term,
    /// A digest of the choices up to and including this one.
    pub path: u64,
}

#[derive(Default)]
struct Frame {
    symbols: FxHashMap<Reg, Symbol>,
    /// While it calls: where the result goes, and how many external calls came before.
    call: Option<(Reg, usize)>,
}

/// A row of lanes that leaves the function. One without a term still has its value.
type Lanes = Vec<(Option<Symbol>, Lane)>;

pub struct Shadow {
    interface: Rc<Interface>,
    /// Holds if a run takes this path, and is defined on it.
    pub reached: Term,
    /// Holds if a run is undefined somewhere on this path.
    pub undefined: Term,
    pub forks: Vec<Fork>,
    pub path: u64,
    visits: FxHashMap<Site, u32>,
    frames: Vec<Frame>,
    /// The arguments of the call that is starting, or the result of the one that has ended.
    passed: Lanes,
    has_returned: bool,
    /// For each byte, the value that it is part of and its number there, the lowest first.
    memory: BTreeMap<(ObjectId, u64), (Symbol, u32)>,
    /// The bytes that the caller can see and that the run has written.
    written: Vec<(ObjectId, u64)>,
    /// The arguments of each external call, and last the result.
    outputs: Vec<Lanes>,
}

/// The term of a lane that does not depend on the input.
fn constant(lane: &Lane, width: u32) -> Symbol {
    Symbol {
        bits: number(width, lane.bits),
        width,
        is_poison: if lane.is_poison() { TRUE } else { FALSE },
    }
}

impl Shadow {
    pub fn new(interface: &Rc<Interface>) -> Shadow {
        let (forks, visits, frames, passed, memory, written, outputs) = Default::default();
        let (interface, reached, undefined) = (interface.clone(), TRUE, FALSE);
        Shadow {
            interface,
            reached,
            undefined,
            forks,
            path: 0,
            visits,
            frames,
            passed,
            has_returned: false,
            memory,
            written,
            outputs,
        }
    }

    /// Holds if the two runs let their callers see different things.
    pub fn differs_from(&self, target: &Shadow, formula: &mut Formula) -> Term {
        let mut pairs = Vec::new();
        let lanes =
            self.outputs.iter().zip(&target.outputs).flat_map(|(own, other)| own.iter().zip(other));
        for ((own, own_lane), (other, other_lane)) in lanes {
            let Some(width) = own.as_ref().or(other.as_ref()).map(|it| it.width) else { continue };
            let or_constant = |symbol: &Option<Symbol>, lane| {
                symbol.clone().unwrap_or_else(|| constant(lane, width))
            };
            pairs.push((or_constant(own, own_lane), or_constant(other, other_lane)));
        }
        for place in self.written.iter().chain(&target.written) {
            if let (Some(own), Some(other)) = (self.memory.get(place), target.memory.get(place)) {
                pairs.push(
                    [own, other].map(|(whole, byte)| formula.part(whole, 8 * byte, 8)).into(),
                );
            }
        }
        pairs.iter().fold(FALSE, |so_far, (own, other)| {
            let differs = formula.differs(own, other);
            formula.or(&so_far, &differs)
        })
    }

    pub fn visit(&mut self, formula: &mut Formula, visit: &Visit) {
        if formula.definitions().len() > FORMULA_BYTES {
            return;
        }
        if (visit.depth, visit.pc) == (1, 0) {
            *self = Shadow::new(&self.interface);
            Follower::new(self, formula, visit).begin();
        }
        let mut step = Follower::new(self, formula, visit);
        step.change_frames();
        step.follow(&visit.code.steps[visit.pc]);
    }
}

/// A shadow, at one step of its run.
struct Follower<'a, 'm> {
    shadow: &'a mut Shadow,
    formula: &'a mut Formula,
    visit: &'a Visit<'a, 'm>,
}

impl<'a, 'm> Follower<'a, 'm> {
    fn new(shadow: &'a mut Shadow, formula: &'a mut Formula, visit: &'a Visit<'a, 'm>) -> Self {
        Follower { shadow, formula, visit }
    }

    fn begin(&mut self) {
        let (input, interface) = (&self.visit.run.environment.input, self.shadow.interface.clone());
        let mut symbols = input.atoms().enumerate().map(|(index, atom)| variable(index, atom));
        for param in &interface.params {
            for symbol in symbols.by_ref().take(param.layout.scalars.len()) {
                let symbol = symbol.map(|symbol| self.restrict(symbol, &param.contract));
                self.shadow.passed.push((symbol, Lane::default()));
            }
        }
        for (cell, symbol) in input.cells.iter().zip(symbols) {
            if let (Some(object), Some(symbol)) =
                (self.visit.run.addresses.object_at(&cell.place), symbol)
            {
                let size = symbol.width.div_ceil(8);
                self.write(object, cell.offset, size, Some(symbol));
            }
        }
    }

    /// Catches up with the call or the return that came before this step.
    fn change_frames(&mut self) {
        let (Shadow { frames, passed, has_returned, outputs, .. }, run) =
            (&mut *self.shadow, self.visit.run);
        let first = if self.visit.depth > frames.len() {
            frames.push(Frame::default());
            0
        } else {
            frames.truncate(self.visit.depth);
            let Some((to, calls)) = frames.last_mut().and_then(|frame| frame.call.take()) else {
                return;
            };
            if !*has_returned {
                let (arguments, input) = (std::mem::take(passed), &run.environment.input);
                if let Some(answer) =
                    input.answers.get(calls).filter(|_| run.events.calls.len() > calls)
                {
                    outputs.push(arguments);
                    let later: usize =
                        input.answers[calls..].iter().map(|it| it.result.len()).sum();
                    let indices = input.atoms().count() - later..;
                    passed.extend(
                        indices
                            .zip(&answer.result)
                            .map(|(index, atom)| (variable(index, atom), Lane::default())),
                    );
                }
            }
            to
        };
        *has_returned = false;
        for (register, (symbol, _)) in (first..).zip(std::mem::take(passed)) {
            self.set(register, symbol);
        }
    }

    fn lane(&self, register: Reg) -> &'a Lane {
        &self.visit.registers[register as usize]
    }

    fn get(&self, register: Reg) -> Option<Symbol> {
        self.shadow.frames.last()?.symbols.get(&register).cloned()
    }

    fn get_or_constant(&self, register: Reg, width: u32) -> Symbol {
        self.get(register)
            .filter(|it| it.width == width)
            .unwrap_or_else(|| constant(self.lane(register), width))
    }

    fn set(&mut self, register: Reg, symbol: Option<Symbol>) {
        let Some(frame) = self.shadow.frames.last_mut() else { return };
        match symbol {
            Some(symbol) => frame.symbols.insert(register, symbol),
            None => frame.symbols.remove(&register),
        };
    }

    fn lanes(&self, registers: impl Iterator<Item = Reg>) -> Lanes {
        registers.map(|register| (self.get(register), *self.lane(register))).collect()
    }

    /// The run goes on only if `is_undefined` does not hold.
    fn forbid(&mut self, is_undefined: &Term) {
        let Shadow { reached, undefined, .. } = self.shadow;
        let (here, is_defined) =
            (self.formula.and(reached, is_undefined), self.formula.not(is_undefined));
        (*undefined, *reached) =
            (self.formula.or(undefined, &here), self.formula.and(reached, &is_defined));
    }

    /// The run went the way numbered `way`, because `condition` held.
    fn fork(&mut self, condition: &Term, way: u64) {
        let Shadow { reached, path, visits, forks, .. } = self.shadow;
        let site = self.visit.code.first_site + self.visit.pc as Site;
        *path = mix(*path, mix(site.into(), way));
        let count = visits.entry(site).or_default();
        *count += 1;
        if *count <= FORKS_AT_A_SITE {
            let fails = self.formula.not(condition);
            forks.push(Fork { otherwise: self.formula.and(reached, &fails), path: *path });
        }
        *reached = self.formula.and(reached, condition);
    }

    /// Holds a register to the value that it has, since something without terms depends on it.
    fn pin(&mut self, register: Reg) {
        if let Some(symbol) = self.get(register) {
            let bits = self.lane(register).bits;
            let is_same = self.formula.equal(&symbol.bits, &number(symbol.width, bits));
            self.fork(&is_same, bits as u64);
        }
    }

    fn demand(&mut self, register: Reg) {
        if let Some(symbol) = self.get(register) {
            self.forbid(&symbol.is_poison);
        }
    }

    fn restrict(&mut self, symbol: Symbol, contract: &Contract) -> Symbol {
        let symbol = self.formula.within(symbol, &contract.ranges);
        if contract.noundef {
            self.forbid(&symbol.is_poison);
        }
        symbol
    }
}

fn variable(index: usize, atom: &Atom) -> Option<Symbol> {
    Variable::of(index, atom).map(|variable| Symbol::defined(variable.name(), variable.width))
}
