//! One input on both sides.

use std::rc::Rc;

use misfold_ir::{Attachment, Attr, Dialect, GlobalId, Name};
use smol_str::format_smolstr;
use strum::VariantArray;

use super::refine::{Difference, Fit};
use crate::atlas::{Atlas, label_of};
use crate::choice::Choices;
use crate::input::{Palette, Place};
use crate::machine::{Entry, Machine};
use crate::memory::{Kind, ObjectId};
use crate::stop::{Side, Stop};
use crate::{Departure, Input};

/// How many of the globals that a function reaches lend it their constants and their addresses.
const NEARBY_GLOBALS: usize = 32;
/// How many variables a stand-in reads and writes.
const KNOWN_GLOBALS: usize = 6;
/// The fuel that all the runs of one enumeration may take together.
const ENUMERATION_WORK: u64 = 2_000_000;

/// A function as one machine runs it from outside.
pub struct Subject {
    pub entry: Entry,
    pub names: Vec<Name>,
    pub palette: Rc<Palette>,
}

impl Subject {
    /// Prepares `function`, taking constants from `other` too. Gives the variables that are new.
    pub fn new(
        machine: &mut Machine,
        function: GlobalId,
        other: Option<GlobalId>,
    ) -> Result<(Subject, Vec<ObjectId>), Stop> {
        let (atlas, side) = (machine.atlas.clone(), machine.alu.side);
        let variables = machine.prepare(vec![atlas.object_of(side, function)]);
        let mut palette = Palette { stride: atlas.stride, ..Palette::default() };
        let mut globals = Vec::new();
        for id in survey(&atlas, side, function, &mut palette) {
            let object = atlas.object_of(side, id);
            if let (
                Kind::Global { is_visible: true, is_constant: false, .. },
                Some(Place::Global(label)),
            ) = (machine.memory.object(object).kind, atlas.place_of(object, 0))
            {
                palette.globals.push(label);
                globals.push(object);
            }
        }
        other.into_iter().for_each(|other| drop(survey(&atlas, Side::Target, other, &mut palette)));
        globals.truncate(KNOWN_GLOBALS);

        let args = machine.module()[function].body().map_or(&[][..], |body| &body.args);
        let name = |(index, arg): (usize, &misfold_ir::Arg)| {
            if arg.name.is_empty() { format_smolstr!("{index}") } else { label_of(&arg.name) }
        };
        let entry = Entry { resolved: machine.resolve_entry(function)?, globals };
        Ok((
            Subject {
                entry,
                names: args.iter().enumerate().map(name).collect(),
                palette: Rc::new(palette),
            },
            variables,
        ))
    }

    /// Makes `input` the machine's next, with arguments that fit.
    pub fn load(&self, machine: &mut Machine, mut input: Input) {
        input.take_room_of(&mut machine.outside.input);
        self.palette.fit_arguments(&mut input, &self.entry.resolved.interface, &self.names);
        machine.outside.input = input;
        machine.outside.palette.clone_from(&self.palette);
    }
}

/// Adds the constants near a function to `palette`, and gives the globals near it.
fn survey(atlas: &Atlas, side: Side, function: GlobalId, palette: &mut Palette) -> Vec<GlobalId> {
    let module = atlas.module(side);
    let mut found = vec![function];
    for index in 0..NEARBY_GLOBALS {
        let Some(function) = found.get(index).map(|&id| module[id].function()) else { break };
        let Some((function, body)) =
            function.and_then(|function| Some((function, function.body.as_ref()?)))
        else {
            continue;
        };
        let mut lists = vec![&function.attrs];
        for inst in body.insts().map(|id| &body[id]) {
            for constant in inst.operands.iter().filter_map(|&operand| body.as_constant(operand)) {
                palette.add_constant(constant);
                constant.visit_globals(&mut |id| {
                    found.extend(
                        (found.len() < NEARBY_GLOBALS && !found.contains(&id)).then_some(id),
                    )
                });
            }
            let ranges = inst.attachments.iter().filter_map(|attachment| {
                if let Attachment::Range(ranges) = attachment { Some(ranges) } else { None }
            });
            ranges
                .flatten()
                .flat_map(|(low, high)| [low, high])
                .filter_map(|int| int.to_i128())
                .for_each(|value| palette.add_int(value));
            lists.extend(inst.call().map(|call| &call.attrs));
        }
        for attr in lists
            .iter()
            .flat_map(|list| list.params.iter().chain([&list.result]))
            .flat_map(|attrs| attrs.iter())
        {
            if let Attr::Range(low, high) = attr {
                [low, high]
                    .iter()
                    .filter_map(|int| int.to_i128())
                    .for_each(|value| palette.add_int(value));
            }
        }
    }
    found
}

/// What a trial may spend.
#[derive(Clone, Copy)]
pub struct Allowance {
    pub fuel: u64,
    /// The runs that may go into enumerating the source's choices.
    pub choices: u32,
    /// Whether the input's memory may still be added to.
    pub is_open: bool,
}

pub enum Outcome {
    Agrees,
    Differs(Difference),
    Undefined,
    OutOfFuel,
    Unsure,
    Unsupported(Name),
}

pub struct Pair<'m> {
    pub source: Machine<'m>,
    pub target: Machine<'m>,
    /// How the last run of each ended.
    pub ends: [Result<(), Stop>; 2],
    pub executions: u64,
    /// The fuel that all runs have taken, and that the source's last one took.
    pub work: u64,
    pub cost: u64,
}

/// A source function and a target function, ready to run on a [`Pair`].
pub struct Case {
    pub source: Subject,
    pub target: Entry,
}

impl<'m> Pair<'m> {
    pub fn new(atlas: &Rc<Atlas<'m>>, dialect: Dialect, vscale: u32) -> Self {
        let [mut source, mut target] = [Side::Source, Side::Target]
            .map(|side| Machine::new(atlas.clone(), side, dialect, vscale));
        (source.probe.is_on, target.probe.is_on) = (true, true);
        Pair { source, target, ends: [Ok(()), Ok(())], executions: 0, work: 0, cost: 0 }
    }

    pub fn prepare(&mut self, source: GlobalId, target: GlobalId) -> Result<Case, Stop> {
        let (subject, mut roots) = Subject::new(&mut self.source, source, Some(target))?;
        roots.push(self.target.atlas.object_of(Side::Target, target));
        // What either side touches is compared with the other's.
        while !roots.is_empty() {
            roots = self.source.prepare(self.target.prepare(roots));
        }
        let target = Entry {
            resolved: self.target.resolve_entry(target)?,
            globals: subject.entry.globals.clone(),
        };
        self.target.outside.palette.clone_from(&subject.palette);
        Ok(Case { source: subject, target })
    }

    /// The input of the last trial, with all that was added to it.
    pub fn input(&self) -> &Input {
        &self.source.outside.input
    }

    pub fn trial(&mut self, case: &Case, input: Input, allowance: Allowance) -> Outcome {
        case.source.load(&mut self.source, input);
        self.retry(case, allowance)
    }

    /// Tries the last input again.
    fn retry(&mut self, case: &Case, allowance: Allowance) -> Outcome {
        let closed = Allowance { is_open: false, ..allowance };
        let mut outcome = self.attempt(case, Choices::summarize(), allowance);
        if matches!(outcome, Outcome::Unsure) && self.source.alu.choices.made > 0 {
            outcome = self.enumerate(case, closed);
        }
        if matches!(outcome, Outcome::Differs(_)) && self.source.outside.has_allocated {
            // The target may act as if allocation had failed.
            self.source.outside.allocation_fails = true;
            let excuse = self.attempt(case, Choices::summarize(), closed);
            self.source.outside.allocation_fails = false;
            if matches!(excuse, Outcome::Agrees) {
                return excuse;
            }
            self.attempt(case, Choices::summarize(), closed);
        }
        outcome
    }

    /// The target is wrong only if it differs from the source under each choice.
    fn enumerate(&mut self, case: &Case, allowance: Allowance) -> Outcome {
        let (mut choices, mut is_unsure) = (Choices::enumerate(), false);
        let most_work = self.work + ENUMERATION_WORK;
        for _ in 0..allowance.choices {
            if self.work > most_work {
                break;
            }
            let outcome = self.attempt(case, choices, allowance);
            match outcome {
                Outcome::Agrees | Outcome::Undefined => return outcome,
                Outcome::Differs(_) => {}
                Outcome::OutOfFuel | Outcome::Unsure | Outcome::Unsupported(_) => is_unsure = true,
            }
            match std::mem::take(&mut self.source.alu.choices).successor() {
                Some(next) => choices = next,
                None if is_unsure => break,
                None => return outcome,
            }
        }
        Outcome::Unsure
    }

    /// Runs the source, and gives an outcome if there is nothing to compare the target with.
    pub fn run_source(
        &mut self,
        subject: &Subject,
        choices: Choices,
        allowance: Allowance,
    ) -> Option<Outcome> {
        self.source.alu.choices = choices;
        self.source.outside.is_open = allowance.is_open;
        self.ends[0] = self.source.run(&subject.entry, allowance.fuel);
        self.cost = allowance.fuel.saturating_add_signed(-self.source.fuel.max(0));
        self.count_run(self.cost);
        if self.source.outside.is_stale {
            return self.run_source(
                subject,
                Choices::summarize(),
                Allowance { is_open: false, ..allowance },
            );
        }
        match &self.ends[0] {
            Err(Stop::Undefined(..)) => Some(Outcome::Undefined),
            end => inconclusive(end),
        }
    }

    fn count_run(&mut self, fuel: u64) {
        self.executions += 1;
        self.work += fuel;
    }

    fn attempt(&mut self, case: &Case, choices: Choices, allowance: Allowance) -> Outcome {
        self.target.probe.begin_run();
        if let Some(outcome) = self.run_source(&case.source, choices, allowance) {
            return outcome;
        }
        let (source, target) = (&mut self.source.outside, &mut self.target.outside);
        std::mem::swap(&mut source.input, &mut target.input);
        target.script = Some(std::mem::take(&mut source.calls));
        target.has_muted_call = source.has_muted_call;
        self.target.alu.choices = Choices::sample(target.input.seed);

        // An optimizer can make a function do more, but not this much more.
        let fuel = 5_000 + 10 * self.cost;
        self.ends[1] = self.target.run(&case.target, fuel);
        self.count_run(fuel.saturating_add_signed(-self.target.fuel.max(0)));
        let (source, target) = (&mut self.source.outside, &mut self.target.outside);
        std::mem::swap(&mut source.input, &mut target.input);
        source.calls = target.script.take().unwrap_or_default();

        inconclusive(&self.ends[1]).unwrap_or_else(|| {
            match self.fit(&case.source.entry.resolved.interface) {
                Fit::Refines => Outcome::Agrees,
                Fit::Differs(difference) if !self.source.alu.doubt => Outcome::Differs(difference),
                Fit::Differs(_) | Fit::Unsure => Outcome::Unsure,
            }
        })
    }

    /// The departure whose rule, when bent, makes the last trial's difference go away.
    pub fn departure(&mut self, case: &Case, allowance: Allowance) -> Option<Departure> {
        let (source, target, dialect) =
            (self.source.memory.sightings, self.target.memory.sightings, self.source.alu.dialect);
        let could_apply = |departure: &Departure| match departure {
            Departure::UndefPhi => !dialect.at_least(22),
            Departure::EqualPointers => source.equal_strangers || target.equal_strangers,
            Departure::IntToPtr => source.int_to_ptr,
            Departure::WidePoison => source.poison,
            Departure::NanBits => !dialect.at_least(17),
        };
        Departure::VARIANTS.iter().copied().filter(could_apply).find(|&departure| {
            (self.source.alu.relaxed, self.target.alu.relaxed) = (Some(departure), Some(departure));
            let outcome = self.retry(case, Allowance { is_open: false, ..allowance });
            (self.source.alu.relaxed, self.target.alu.relaxed) = (None, None);
            !matches!(outcome, Outcome::Differs(_))
        })
    }
}

fn inconclusive(end: &Result<(), Stop>) -> Option<Outcome> {
    match end {
        Err(Stop::Unsupported(what)) => Some(Outcome::Unsupported(Name::clone(what))),
        Err(Stop::OutOfFuel | Stop::Paused) => Some(Outcome::OutOfFuel),
        _ => None,
    }
}
