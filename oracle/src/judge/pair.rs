//! One input on both sides.

use std::rc::Rc;

use misfold_ir::{Dialect, Feature, GlobalId, Name};
use strum::VariantArray;

use crate::addresses::AddressMap;
use crate::choice::Choices;
use crate::executor::{Entry, Environment, Executor};
use crate::input::Input;
use crate::interpreter::Interpreter;
use crate::native::{Native, SharedCode};
use crate::refine::{Difference, Fit, refines};
use crate::rules::{Departure, Rules, Side};
use crate::stop::Stop;
use crate::subject::Subject;

/// The fuel that all the runs of one enumeration may take together.
const ENUMERATION_WORK: u64 = 2_000_000;
/// A target gets ten times its source's fuel, but twice and this much at most.
const LONG_RUN: u64 = 20_000_000;

/// What a comparison may spend.
#[derive(Clone, Copy)]
pub struct RunBudget {
    pub fuel: u64,
    /// The runs that may go into enumerating the source's choices.
    pub choices: u32,
    /// Whether the input's memory may still be added to.
    pub is_open: bool,
}

impl RunBudget {
    pub fn closed(self) -> RunBudget {
        RunBudget { is_open: false, ..self }
    }
}

pub enum InputVerdict {
    Agrees,
    Differs(Difference),
    Undefined,
    OutOfFuel,
    Unsure,
    Unsupported(Name),
    Interrupted,
}

pub struct Pair<'m> {
    pub source: Interpreter<'m>,
    pub target: Interpreter<'m>,
    /// Its input is that of the last comparison, with all that was added to it.
    pub environment: Box<Environment>,
    /// If there is any, it runs in the target's place.
    pub code: Option<SharedCode<'m>>,
    dialect: Dialect,
    pub executions: u64,
    /// The fuel that all runs have taken.
    pub work: u64,
}

/// A source function and a target function, ready to run on a [`Pair`].
pub struct Functions {
    pub source: Subject,
    pub target: Entry,
}

impl<'m> Pair<'m> {
    pub fn new(addresses: &Rc<AddressMap<'m>>, dialect: Dialect, vscale: u32) -> Self {
        let [mut source, mut target] = [Side::Source, Side::Target]
            .map(|side| Interpreter::new(addresses.clone(), side, dialect, vscale));
        (source.run.alu.probe.is_on, target.run.alu.probe.is_on) = (true, true);
        Pair {
            source,
            target,
            environment: Box::default(),
            code: None,
            dialect,
            executions: 0,
            work: 0,
        }
    }

    pub fn prepare(
        &mut self,
        source: GlobalId,
        target: GlobalId,
        undef: bool,
    ) -> Result<Functions, Stop> {
        let (mut subject, mut roots) = Subject::new(&mut self.source, source, Some(target))?;
        Rc::make_mut(&mut subject.dictionary).offers_undef = undef;
        if self.code.is_none() {
            roots.push(self.target.program.addresses.object_of(Side::Target, target));
        }
        // What either side touches is compared with the other's.
        while !roots.is_empty() {
            roots = self.source.prepare(self.target.prepare(roots));
        }
        let target = self.target.entry(target, subject.entry.globals.clone())?;
        let target = Entry { may_synchronize: subject.entry.may_synchronize, ..target };
        Ok(Functions { source: subject, target })
    }

    pub fn compare(
        &mut self,
        functions: &Functions,
        input: Input,
        budget: RunBudget,
    ) -> InputVerdict {
        functions.source.load(&mut self.environment, input);
        self.retry(functions, budget)
    }

    /// Tries the last input again.
    fn retry(&mut self, functions: &Functions, budget: RunBudget) -> InputVerdict {
        let closed = budget.closed();
        let mut verdict = self.attempt(functions, Choices::summarize(), budget);
        if matches!(verdict, InputVerdict::Unsure) && self.source.run.alu.choices.made > 0 {
            verdict = self.enumerate(functions, closed);
        }
        if matches!(verdict, InputVerdict::Differs(_)) && self.source.run.has_allocated {
            // The target may act as if allocation had failed.
            self.source.run.allocation_fails = true;
            let excuse = self.attempt(functions, Choices::summarize(), closed);
            self.source.run.allocation_fails = false;
            if matches!(excuse, InputVerdict::Agrees) {
                return excuse;
            }
            self.attempt(functions, Choices::summarize(), closed);
        }
        verdict
    }

    /// The target is wrong only if it differs from the source under each choice.
    fn enumerate(&mut self, functions: &Functions, budget: RunBudget) -> InputVerdict {
        let (mut choices, mut is_unsure) = (Choices::enumerate(), false);
        let most_work = self.work + ENUMERATION_WORK;
        for _ in 0..budget.choices {
            if self.work > most_work {
                break;
            }
            let verdict = self.attempt(functions, choices, budget);
            match verdict {
                InputVerdict::Agrees | InputVerdict::Undefined | InputVerdict::Interrupted => {
                    return verdict;
                }
                InputVerdict::Differs(_) => {}
                InputVerdict::OutOfFuel | InputVerdict::Unsure | InputVerdict::Unsupported(_) => {
                    is_unsure = true
                }
            }
            match std::mem::take(&mut self.source.run.alu.choices).successor() {
                Some(next) => choices = next,
                None if is_unsure => break,
                None => return verdict,
            }
        }
        InputVerdict::Unsure
    }

    /// Runs the source, and gives an verdict if there is nothing to compare the target with.
    pub fn run_source(
        &mut self,
        subject: &Subject,
        choices: Choices,
        budget: RunBudget,
    ) -> Option<InputVerdict> {
        self.source.run.alu.choices = choices;
        self.environment.is_open = budget.is_open;
        let source = self.source.run(&subject.entry, &mut self.environment, budget.fuel);
        (self.executions, self.work) = (self.executions + 1, self.work + source.cost);
        let verdict = match source.end {
            Err(Stop::Undefined(..)) => Some(InputVerdict::Undefined),
            end => inconclusive(end),
        };
        if self.source.run.is_stale {
            return self.run_source(subject, Choices::summarize(), budget.closed());
        }
        verdict
    }

    fn attempt(
        &mut self,
        functions: &Functions,
        choices: Choices,
        budget: RunBudget,
    ) -> InputVerdict {
        self.target.run.alu.probe.begin_run();
        if let Some(verdict) = self.run_source(&functions.source, choices, budget) {
            return verdict;
        }
        // An optimizer can make a function do more, but not this much more.
        let cost = self.source.observation().cost;
        let fuel = 5_000 + (10 * cost).min(2 * cost + LONG_RUN);
        self.environment.is_open = false;
        self.environment.script = Some(std::mem::take(&mut self.source.run.events));
        self.target.run.memory.aliasing.refuted.clear();
        self.run_target(&functions.target, fuel);
        if !self.target.run.memory.aliasing.refuted.is_empty() {
            self.run_target(&functions.target, fuel);
        }
        self.source.run.events = self.environment.script.take().unwrap_or_default();
        let target = self.target.observation();
        if let Some(verdict) = inconclusive(target.end) {
            return verdict;
        }
        let (result, rules) = (&functions.target.interface.result, self.source.run.alu.rules);
        match refines(self.source.observation(), target, &result.scalars, rules) {
            Fit::Refines => InputVerdict::Agrees,
            Fit::Differs(difference) => InputVerdict::Differs(difference),
            Fit::Rewritten(name) => InputVerdict::Unsupported(format!("a call to {name}").into()),
            Fit::Unsure => InputVerdict::Unsure,
        }
    }

    fn run_target(&mut self, entry: &Entry, fuel: u64) {
        self.target.run.alu.choices = Choices::sample(self.environment.input.seed);
        let cost = match &self.code {
            None => self.target.run(entry, &mut self.environment, fuel).cost,
            Some(code) => {
                self.source.run.alu.doubt |= self.source.run.memory.sightings.unwritten_spare_bits;
                let (code, source) = (&mut *code.borrow_mut(), self.source.observation());
                Native { code, source, target: &mut self.target }
                    .run(entry, &mut self.environment, fuel)
                    .cost
            }
        };
        (self.executions, self.work) = (self.executions + 1, self.work + cost);
    }

    fn bend(&mut self, departure: Option<Departure>) {
        self.source.run.alu.rules = Rules::new(Side::Source, self.dialect, departure);
        self.target.run.alu.rules = Rules::new(Side::Target, self.dialect, departure);
        self.source.run.memory.undef_leaves_poison = self.source.run.alu.rules.undef_leaves_poison;
    }

    /// The departure whose rule, when bent, makes the last comparison's difference go away.
    pub fn departure(&mut self, functions: &Functions, budget: RunBudget) -> Option<Departure> {
        let (source, target) = (self.source.run.memory.sightings, self.target.run.memory.sightings);
        let dialect = self.dialect;
        let could_apply = |departure: &Departure| match departure {
            Departure::UndefPhi => !dialect.has(Feature::PhiKeepsUndef),
            Departure::EqualPointers => source.equal_strangers || target.equal_strangers,
            Departure::IntToPtr => source.int_to_ptr,
            Departure::WidePoison => source.poison,
            Departure::UndefStore => source.undef_over_poison,
            Departure::NanBits => !dialect.has(Feature::SelectKeepsNanBits),
        };
        Departure::VARIANTS.iter().copied().filter(could_apply).find(|&departure| {
            self.bend(Some(departure));
            let verdict = self.retry(functions, budget.closed());
            self.bend(None);
            !matches!(verdict, InputVerdict::Differs(_))
        })
    }
}

fn inconclusive(end: &Result<(), Stop>) -> Option<InputVerdict> {
    match end {
        Err(Stop::Unsupported(what)) => Some(InputVerdict::Unsupported(Name::clone(what))),
        Err(Stop::Interrupted) => Some(InputVerdict::Interrupted),
        Err(Stop::OutOfFuel | Stop::Paused) => Some(InputVerdict::OutOfFuel),
        _ => None,
    }
}
