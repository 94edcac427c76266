//! The comparisons of one pair of functions, and the verdict that they add up to.

mod solve;

use std::hash::BuildHasher;
use std::rc::Rc;

use misfold_ir::{Attr, GlobalId, Name};
use rustc_hash::FxBuildHasher;

use super::effort::Budget;
use super::explain::explain;
use super::pair::{Functions, InputVerdict, RunBudget};
use super::{Effort, Judge, annotations};
use crate::choice::Choices;
use crate::input::{
    Input, ROUNDINGS, Search, count_all, edge_pairs, long_trips, nth_of_all, simplifications,
};
use crate::interrupt::is_interrupted;
use crate::rules::Departure;
use crate::stop::Stop;
use crate::verdict::{Caveats, Divergence, Judgement, Reason, Verdict};

/// The fuel for a function that has no arguments, such as a whole program's `main`, and for a
/// recorded input whose cost is not known.
const PROGRAM_FUEL: u64 = 100_000_000;
/// The fuel of a run with a long trip count, and of all those runs together.
const TRIP_FUEL: u64 = 2_500_000;
const TRIP_WORK: u64 = 12_000_000;
/// The comparisons, and the work, that may go into making a reported input simpler.
const SHRINK_STEPS: u64 = 400;
const SHRINK_WORK: u64 = 300_000;

#[derive(Clone, Default)]
struct Tally {
    agreed: u64,
    undefined: u64,
    out_of_fuel: u64,
    unsure: u64,
    departed: u64,
    unsupported: Option<Name>,
}

impl Tally {
    fn tried(&self) -> u64 {
        self.agreed + self.undefined + self.out_of_fuel + self.unsure + self.departed
    }
}

pub struct Checker<'j, 'm> {
    judge: &'j mut Judge<'m>,
    ids: [GlobalId; 2],
    budget: Budget,
    /// The functions as prepared for each `vscale` so far.
    prepared: Vec<(u32, Rc<Functions>)>,
    search: Search,
    tally: Tally,
    work: u64,
    executions: u64,
    /// Whether every run so far depended on its arguments alone.
    is_closed: bool,
    /// A divergence that is one of LLVM's departures is reported only if no other turns up.
    departure: Option<Box<Divergence>>,
}

/// Ends the comparisons early.
type Conclusion = Result<(), Verdict>;

impl<'j, 'm> Checker<'j, 'm> {
    pub fn new(judge: &'j mut Judge<'m>, source: GlobalId, target: GlobalId) -> Self {
        // Functions that differ get different inputs, but a function always gets the same ones.
        let function = &judge.source[source];
        let mut seed = function.body().map_or(0, |body| body.instruction_count() as u64);
        if judge.options.effort == Effort::Campaign {
            // The variants of one function have one size, and should not all miss the same input.
            seed ^= FxBuildHasher.hash_one(function.name());
        }
        let mut budget = judge.options.effort.budget();
        if judge.code.is_some() {
            // Each run of machine code takes as long as hundreds of instructions.
            (budget.defined_inputs, budget.exhaustive) =
                (budget.defined_inputs / 2, budget.exhaustive / 16);
        }
        Checker {
            budget,
            judge,
            ids: [source, target],
            prepared: Vec::new(),
            search: Search::new(seed),
            tally: Tally::default(),
            work: 0,
            executions: 0,
            is_closed: true,
            departure: None,
        }
    }

    pub fn conduct(mut self) -> Judgement {
        let verdict = self
            .try_all_kinds()
            .map_or_else(|verdict| verdict, |exhaustive| self.verdict(exhaustive));
        Judgement { verdict, executions: self.executions }
    }

    pub fn find_defined(mut self) -> Option<Input> {
        let functions = self.prepared(1).ok()?;
        let budget = RunBudget { fuel: self.budget.fuel[1], choices: 0, is_open: true };
        let pair = self.judge.pair(1);
        (0..self.budget.inputs).find_map(|_| {
            functions
                .source
                .load(&mut pair.environment, self.search.next(&functions.source.dictionary));
            let is_defined =
                pair.run_source(&functions.source, Choices::summarize(), budget).is_none();
            self.search.learn(&pair.environment.input, [&pair.source.run.alu.probe], is_defined);
            is_defined.then(|| pair.environment.input.clone())
        })
    }

    fn prepared(&mut self, vscale: u32) -> Result<Rc<Functions>, Verdict> {
        if let Some((_, functions)) = self.prepared.iter().find(|known| known.0 == vscale) {
            return Ok(functions.clone());
        }
        let undef = self.judge.options.undef;
        let functions = match self.judge.pair(vscale).prepare(self.ids[0], self.ids[1], undef) {
            Ok(functions) => Rc::new(functions),
            Err(Stop::Unsupported(what)) => {
                return Err(Verdict::Inconclusive(Reason::Unsupported(*what)));
            }
            Err(_) => return Err(Verdict::Inconclusive(Reason::AlwaysUndefined)),
        };
        self.prepared.push((vscale, functions.clone()));
        Ok(functions)
    }

    /// The powers of two that `vscale_range` allows, from the least on.
    fn vscales(&self) -> Vec<u32> {
        let attrs =
            self.judge.source[self.ids[0]].function().map(|function| &function.attrs.function);
        let (least, greatest) = match attrs.and_then(|attrs| attrs.get("vscale_range")) {
            _ if let Some(code) = &self.judge.code => {
                code.borrow().vscales(self.ids[0]).into_inner()
            }
            Some(&Attr::VscaleRange(least, greatest)) => {
                (least.clamp(1, 1 << 10), if greatest == 0 { u32::MAX } else { greatest })
            }
            _ => (1, u32::MAX),
        };
        [least, 2 * least, 4 * least]
            .into_iter()
            .filter(|&vscale| vscale == least || vscale <= greatest)
            .collect()
    }

    /// Says whether every input was tried.
    fn try_all_kinds(&mut self) -> Result<bool, Verdict> {
        let mut vscales = self.vscales();
        let functions = self.prepared(vscales[0])?;
        let pair = self.judge.pair(vscales[0]);
        if !pair.source.program.layouts.scaled && !pair.target.program.layouts.scaled {
            vscales.truncate(1);
        }
        let is_thorough = self.judge.options.effort == Effort::Thorough;
        for input in self.judge.options.first_inputs.clone() {
            let unknown = if is_thorough { PROGRAM_FUEL } else { PROGRAM_FUEL / 100 };
            let fuel = input.cost.map_or(unknown, |cost| 2 * cost).max(self.budget.fuel[1]);
            let vscale = if vscales.contains(&input.vscale) { input.vscale } else { vscales[0] };
            let rounding = if self.may_round() { input.rounding } else { ROUNDINGS[0].1 };
            self.attempt(Input { vscale, rounding, ..input }, fuel, false)?;
        }

        let may_round = self.may_round();
        self.is_closed &= !may_round;
        let (interface, names) = (&functions.source.entry.interface, &functions.source.names);
        let count = count_all(interface).filter(|_| !self.judge.options.undef);
        if is_thorough && count.is_none_or(|count| count > self.budget.defined_inputs / 4) {
            for input in edge_pairs(interface, names) {
                if self.work > self.budget.work / 3 {
                    break;
                }
                self.attempt(Input { vscale: vscales[0], ..input }, self.budget.fuel[0], true)?;
            }
        }
        if let Some(count) =
            count.filter(|&count| count <= self.budget.exhaustive && vscales.len() == 1)
        {
            let (before, is_program) = (self.tally.tried(), count == 1 && is_thorough);
            for index in (0..count).map(|index| scattered(index, count)) {
                if self.work > self.budget.work
                    || !self.is_closed && count > self.budget.defined_inputs
                {
                    break;
                }
                let fuel = if is_program { PROGRAM_FUEL } else { self.fuel() };
                let input = nth_of_all(index, interface, names);
                self.attempt(Input { vscale: vscales[0], ..input }, fuel, true)?;
            }
            if self.is_closed && self.tally.tried() - before == count {
                return Ok(self.tally.unsure + self.tally.out_of_fuel == 0);
            }
        }

        let (agreed, tried) = (self.tally.agreed, self.tally.tried());
        for &vscale in vscales.iter().cycle() {
            let is_enough = self.tally.agreed - agreed >= self.budget.defined_inputs
                || self.tally.tried() - tried >= self.budget.inputs;
            if is_enough || self.work > self.budget.work {
                break;
            }
            let mut input = self.search.next(&functions.source.dictionary);
            if may_round {
                input.rounding = ROUNDINGS[(input.seed / 5 % 8).saturating_sub(3) as usize].1;
            }
            self.attempt(Input { vscale, ..input }, self.fuel(), true)?;
        }
        if is_thorough && functions.source.has_loop {
            let most_work = self.work + TRIP_WORK;
            for input in long_trips(interface, names, functions.source.dictionary.stride) {
                if self.work > most_work {
                    break;
                }
                // These are extras, so one that is too long or too large is no shortfall.
                let before = self.tally.clone();
                self.attempt(Input { vscale: vscales[0], ..input }, TRIP_FUEL, true)?;
                self.tally = Tally { agreed: self.tally.agreed, ..before };
            }
        }
        self.solve(&functions, vscales[0])?;
        Ok(false)
    }

    fn check_time(&self) -> Conclusion {
        if is_interrupted(self.judge.options.deadline) {
            return Err(Verdict::Inconclusive(Reason::Interrupted));
        }
        Ok(())
    }

    /// Only a function that says so may be called in another rounding mode.
    fn may_round(&self) -> bool {
        let function = self.judge.source[self.ids[0]].function();
        self.judge.code.is_none() && function.is_some_and(|it| it.attrs.function.has("strictfp"))
    }

    fn fuel(&self) -> u64 {
        self.budget.fuel[usize::from(self.tally.out_of_fuel > 2 + 4 * self.tally.agreed)]
    }

    /// Runs `comparisons` on the pair of machines for `vscale`, and books what they cost.
    fn on_pair<T>(
        &mut self,
        vscale: u32,
        comparisons: impl FnOnce(&mut super::Pair<'m>) -> T,
    ) -> T {
        let pair = self.judge.pair(vscale);
        let result = comparisons(pair);
        self.work += std::mem::take(&mut pair.work);
        self.executions += std::mem::take(&mut pair.executions);
        result
    }

    fn attempt(&mut self, input: Input, fuel: u64, is_open: bool) -> Conclusion {
        self.check_time()?;
        let (vscale, functions) = (input.vscale, self.prepared(input.vscale)?);
        // A recorded input may have needed every choice enumerated.
        let choices = if is_open { self.budget.choices } else { Effort::Thorough.budget().choices };
        let budget = RunBudget { fuel, choices, is_open };
        let verdict = self.on_pair(vscale, |pair| pair.compare(&functions, input, budget));

        let pair = self.judge.pair(vscale);
        let is_defined = !matches!(verdict, InputVerdict::Undefined | InputVerdict::OutOfFuel);
        self.search.learn(
            &pair.environment.input,
            [&pair.source.run.alu.probe, &pair.target.run.alu.probe],
            is_defined,
        );
        self.is_closed &=
            !pair.source.run.depends_on_surroundings() && pair.target.run.alu.choices.made == 0;
        match verdict {
            InputVerdict::Interrupted => return Err(Verdict::Inconclusive(Reason::Interrupted)),
            InputVerdict::Agrees => self.tally.agreed += 1,
            InputVerdict::Undefined => self.tally.undefined += 1,
            InputVerdict::OutOfFuel => self.tally.out_of_fuel += 1,
            InputVerdict::Unsure => self.tally.unsure += 1,
            InputVerdict::Unsupported(what) => {
                self.tally.unsupported.get_or_insert(what);
                self.tally.unsure += 1;
            }
            InputVerdict::Differs(_) => {
                return self.diverged(&functions, vscale, budget.closed());
            }
        }
        Ok(())
    }

    fn diverged(&mut self, functions: &Functions, vscale: u32, budget: RunBudget) -> Conclusion {
        let input = self.judge.pair(vscale).environment.input.clone();
        let departure = self.on_pair(vscale, |pair| pair.departure(functions, budget));
        self.tally.departed += 1;
        if departure.is_some() && self.departure.is_some() {
            return Ok(());
        }
        let (work, input) = (self.work, self.shrink(functions, input, departure, budget));
        let function = self.ids[0];
        let explained = self.on_pair(vscale, |pair| match pair.compare(functions, input, budget) {
            InputVerdict::Differs(difference) => {
                Some(explain(pair, &functions.source.entry, &difference))
            }
            _ => None,
        });
        self.work = work;
        // A run that was cut short shows no difference, which would pass for a departure.
        self.check_time()?;
        // An input that does not show the difference again on its own proves nothing.
        let Some(mut divergence) = explained else { return Ok(()) };
        // Any `vscale` that machine code cannot have stands for its least, which goes without saying.
        if self.judge.code.is_some() && vscale == self.vscales()[0] {
            divergence.input.vscale = 1;
        }

        let unmodelled = annotations::unmodelled(self.judge.source, function);
        let divergence = Box::new(Divergence { departure, unmodelled, ..divergence });
        if departure.is_none() {
            return Err(Verdict::Diverges(divergence));
        }
        self.departure = Some(divergence);
        Ok(())
    }

    fn shrink(
        &mut self,
        functions: &Functions,
        mut input: Input,
        departure: Option<Departure>,
        budget: RunBudget,
    ) -> Input {
        let (vscale, work) = (input.vscale, self.work);
        // A step that failed is unlikely to work after a later one has, so the list is not restarted.
        let mut failed = 0;
        for _ in 0..SHRINK_STEPS {
            let Some(simpler) =
                simplifications(&input).nth(failed).filter(|_| self.work - work < SHRINK_WORK)
            else {
                break;
            };
            let kept = self.on_pair(vscale, |pair| {
                let differs =
                    matches!(pair.compare(functions, simpler, budget), InputVerdict::Differs(_));
                let mut simpler = pair.environment.input.clone();
                simpler.answers.truncate(pair.source.run.events.calls.len());
                if differs && pair.departure(functions, budget) == departure {
                    Some(simpler)
                } else {
                    None
                }
            });
            match kept.filter(|simpler| *simpler != input) {
                Some(simpler) => input = simpler,
                None => failed += 1,
            }
        }
        input
    }

    fn verdict(&mut self, exhaustive: bool) -> Verdict {
        let tally = &mut self.tally;
        if let Some(divergence) = self.departure.take() {
            return Verdict::Diverges(divergence);
        }
        Verdict::Inconclusive(match tally.unsupported.take() {
            Some(what) => Reason::Unsupported(what),
            None if tally.agreed > 0 && tally.agreed >= tally.unsure => {
                let mut unenforced = annotations::unmodelled(self.judge.source, self.ids[0]);
                unenforced.extend(annotations::unmodelled(self.judge.target, self.ids[1]));
                if annotations::has_funclets(self.judge.source, self.ids[0]) {
                    unenforced.push("funclets".into());
                }
                unenforced.sort();
                unenforced.dedup();
                let caveats =
                    Caveats { out_of_fuel: tally.out_of_fuel, undecided: tally.unsure, unenforced };
                return Verdict::Agrees { inputs: tally.agreed, exhaustive, caveats };
            }
            None if tally.unsure > 0 => Reason::FreeChoice,
            None if tally.out_of_fuel > 0 => Reason::OutOfFuel,
            None => Reason::AlwaysUndefined,
        })
    }
}

/// A permutation of `0..count`, so that a sweep that is cut short has still been everywhere.
fn scattered(index: u64, count: u64) -> u64 {
    const PRIME: u64 = 1_000_003;
    index * PRIME % count
}
