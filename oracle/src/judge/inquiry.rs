//! The trials of one pair of functions, and the verdict that they add up to.

use std::rc::Rc;

use misfold_ir::{Attr, GlobalId, Name};

use super::trial::{Allowance, Case, Outcome};
use super::{Effort, Judge, annotations};
use crate::choice::Choices;
use crate::input::{Search, count_all, nth_of_all, simplifications};
use crate::stop::Stop;
use crate::{Departure, Divergence, Input, Judgement, Reason, Verdict};

/// What an [`Effort`] may spend. Fuel and work are counted in instructions.
struct Budget {
    /// The search ends after this many inputs on which the source is defined.
    defined_inputs: u64,
    /// Or after this many in all.
    inputs: u64,
    /// Or once all runs together have done this much.
    work: u64,
    /// With no more lists of arguments than this, each is tried.
    exhaustive: u64,
    /// The fuel of a run: at first, and while most runs need more than that.
    fuel: [u64; 2],
    choices: u32,
}

impl Effort {
    fn budget(self) -> Budget {
        match self {
            Effort::Campaign => Budget {
                defined_inputs: 20,
                inputs: 48,
                work: 60_000,
                exhaustive: 300,
                fuel: [2_500, 20_000],
                choices: 8,
            },
            Effort::Reduce => Budget {
                defined_inputs: 100,
                inputs: 200,
                work: 200_000,
                exhaustive: 300,
                fuel: [2_500, 20_000],
                choices: 64,
            },
            Effort::Thorough => Budget {
                defined_inputs: 8_000,
                inputs: 20_000,
                work: 5_000_000,
                exhaustive: 70_000,
                fuel: [10_000, 1_000_000],
                choices: 600,
            },
        }
    }
}

/// The fuel for a function that has no arguments, such as a whole program's `main`, and for a
/// recorded input whose cost is not known.
const PROGRAM_FUEL: u64 = 100_000_000;
/// The trials, and the work, that may go into making a reported input simpler.
const SHRINK_TRIALS: u64 = 400;
const SHRINK_WORK: u64 = 300_000;

#[derive(Default)]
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

pub struct Inquiry<'j, 'm> {
    judge: &'j mut Judge<'m>,
    functions: [GlobalId; 2],
    budget: Budget,
    /// The functions as prepared for each `vscale` so far.
    cases: Vec<(u32, Rc<Case>)>,
    search: Search,
    tally: Tally,
    work: u64,
    executions: u64,
    /// Whether every run so far depended on its arguments alone.
    is_closed: bool,
    /// A divergence that is one of LLVM's departures is reported only if no other turns up.
    departure: Option<Box<Divergence>>,
}

/// Ends the trials early.
type Conclusion = Result<(), Verdict>;

impl<'j, 'm> Inquiry<'j, 'm> {
    pub fn new(judge: &'j mut Judge<'m>, source: GlobalId, target: GlobalId) -> Self {
        // Functions that differ get different inputs, but a function always gets the same ones.
        let seed = judge.source[source].body().map_or(0, |body| body.instruction_count() as u64);
        Inquiry {
            budget: judge.options.effort.budget(),
            judge,
            functions: [source, target],
            cases: Vec::new(),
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
        let case = self.case(1).ok()?;
        let allowance = Allowance { fuel: self.budget.fuel[1], choices: 0, is_open: true };
        let pair = self.judge.pair(1);
        (0..self.budget.inputs).find_map(|_| {
            case.source.load(&mut pair.source, self.search.next(&case.source.palette));
            let is_defined =
                pair.run_source(&case.source, Choices::summarize(), allowance).is_none();
            self.search.learn(pair.input(), [&pair.source.probe], is_defined);
            is_defined.then(|| pair.input().clone())
        })
    }

    fn case(&mut self, vscale: u32) -> Result<Rc<Case>, Verdict> {
        if let Some((_, case)) = self.cases.iter().find(|known| known.0 == vscale) {
            return Ok(case.clone());
        }
        let case = Rc::new(
            self.judge.pair(vscale).prepare(self.functions[0], self.functions[1]).map_err(
                |stop| match stop {
                    Stop::Unsupported(what) => Verdict::Inconclusive(Reason::Unsupported(*what)),
                    _ => Verdict::Inconclusive(Reason::AlwaysUndefined),
                },
            )?,
        );
        self.cases.push((vscale, case.clone()));
        Ok(case)
    }

    /// The powers of two that `vscale_range` allows, from the least on.
    fn vscales(&self) -> Vec<u32> {
        let attrs = self.judge.source[self.functions[0]]
            .function()
            .map(|function| &function.attrs.function);
        let (least, greatest) = match attrs.and_then(|attrs| attrs.get("vscale_range")) {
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
        let case = self.case(vscales[0])?;
        let pair = self.judge.pair(vscales[0]);
        if !pair.source.shapes.scaled && !pair.target.shapes.scaled {
            vscales.truncate(1);
        }
        for input in self.judge.options.first_inputs.clone() {
            let unknown = if self.judge.options.effort == Effort::Thorough {
                PROGRAM_FUEL
            } else {
                PROGRAM_FUEL / 100
            };
            let fuel = input.cost.map_or(unknown, |cost| 2 * cost).max(self.budget.fuel[1]);
            let vscale = if vscales.contains(&input.vscale) { input.vscale } else { vscales[0] };
            self.attempt(Input { vscale, ..input }, fuel, false)?;
        }

        let (interface, names) = (&case.source.entry.resolved.interface, &case.source.names);
        if let Some(count) = count_all(interface)
            .filter(|&count| count <= self.budget.exhaustive && vscales.len() == 1)
        {
            let (before, is_program) =
                (self.tally.tried(), count == 1 && self.judge.options.effort == Effort::Thorough);
            for index in (0..count).map(|index| scattered(index, count)) {
                if self.work > self.budget.work
                    || !self.is_closed && count > self.budget.defined_inputs
                {
                    break;
                }
                let fuel = if is_program { PROGRAM_FUEL } else { self.fuel() };
                self.attempt(
                    Input { vscale: vscales[0], ..nth_of_all(index, interface, names) },
                    fuel,
                    true,
                )?;
            }
            if self.is_closed && self.tally.tried() - before == count {
                return Ok(self.tally.unsure + self.tally.out_of_fuel == 0);
            }
        }

        let (agreed, tried) = (self.tally.agreed, self.tally.tried());
        for vscale in vscales.into_iter().cycle() {
            let is_enough = self.tally.agreed - agreed >= self.budget.defined_inputs
                || self.tally.tried() - tried >= self.budget.inputs;
            if is_enough || self.work > self.budget.work {
                break;
            }
            let input = self.search.next(&case.source.palette);
            self.attempt(Input { vscale, ..input }, self.fuel(), true)?;
        }
        Ok(false)
    }

    fn fuel(&self) -> u64 {
        self.budget.fuel[usize::from(self.tally.out_of_fuel > 2 + 4 * self.tally.agreed)]
    }

    /// Runs `trials` on the pair of machines for `vscale`, and books what they cost.
    fn on_pair<T>(&mut self, vscale: u32, trials: impl FnOnce(&mut super::Pair<'m>) -> T) -> T {
        let pair = self.judge.pair(vscale);
        let result = trials(pair);
        self.work += std::mem::take(&mut pair.work);
        self.executions += std::mem::take(&mut pair.executions);
        result
    }

    fn attempt(&mut self, input: Input, fuel: u64, is_open: bool) -> Conclusion {
        let (vscale, case) = (input.vscale, self.case(input.vscale)?);
        // A recorded input may have needed every choice enumerated.
        let choices = if is_open { self.budget.choices } else { Effort::Thorough.budget().choices };
        let allowance = Allowance { fuel, choices, is_open };
        let outcome = self.on_pair(vscale, |pair| pair.trial(&case, input, allowance));

        let pair = self.judge.pair(vscale);
        let is_defined = !matches!(outcome, Outcome::Undefined | Outcome::OutOfFuel);
        self.search.learn(pair.input(), [&pair.source.probe, &pair.target.probe], is_defined);
        self.is_closed &=
            !pair.source.depends_on_surroundings() && pair.target.alu.choices.made == 0;
        match outcome {
            Outcome::Agrees => self.tally.agreed += 1,
            Outcome::Undefined => self.tally.undefined += 1,
            Outcome::OutOfFuel => self.tally.out_of_fuel += 1,
            Outcome::Unsure => self.tally.unsure += 1,
            Outcome::Unsupported(what) => {
                self.tally.unsupported.get_or_insert(what);
                self.tally.unsure += 1;
            }
            Outcome::Differs(_) => {
                return self.diverged(&case, vscale, Allowance { is_open: false, ..allowance });
            }
        }
        Ok(())
    }

    fn diverged(&mut self, case: &Case, vscale: u32, allowance: Allowance) -> Conclusion {
        let input = self.judge.pair(vscale).input().clone();
        let departure = self.on_pair(vscale, |pair| pair.departure(case, allowance));
        self.tally.departed += 1;
        if departure.is_some() && self.departure.is_some() {
            return Ok(());
        }
        let (work, input) = (self.work, self.shrink(case, input, departure, allowance));
        let function = self.functions[0];
        let explained = self.on_pair(vscale, |pair| match pair.trial(case, input, allowance) {
            Outcome::Differs(difference) => Some(pair.explain(case, function, &difference)),
            _ => None,
        });
        self.work = work;
        // An input that does not show the difference again on its own proves nothing.
        let Some(divergence) = explained else { return Ok(()) };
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
        case: &Case,
        mut input: Input,
        departure: Option<Departure>,
        allowance: Allowance,
    ) -> Input {
        let (vscale, work) = (input.vscale, self.work);
        // A step that failed is unlikely to work after a later one has, so the list is not restarted.
        let mut failed = 0;
        for _ in 0..SHRINK_TRIALS {
            let Some(simpler) =
                simplifications(&input).nth(failed).filter(|_| self.work - work < SHRINK_WORK)
            else {
                break;
            };
            let kept = self.on_pair(vscale, |pair| {
                let differs = matches!(pair.trial(case, simpler, allowance), Outcome::Differs(_));
                let mut simpler = pair.input().clone();
                simpler.answers.truncate(pair.source.outside.calls.len());
                (differs && pair.departure(case, allowance) == departure).then_some(simpler)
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
                return Verdict::Agrees { inputs: tally.agreed, exhaustive };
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
