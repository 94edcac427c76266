//! A source function made ready to run, with the values that its inputs should be made of.

use std::rc::Rc;

use misfold_ir::{Attachment, Attr, GlobalId, Int, Module, Name, Op};
use smol_str::format_smolstr;

use crate::addresses::label_of;
use crate::executor::{Entry, Environment};
use crate::input::{Dictionary, Input, Place};
use crate::interpreter::Interpreter;
use crate::lane::ObjectId;
use crate::lower::has_back_edge;
use crate::rules::Side;
use crate::stop::Stop;

/// How many of the globals that a function reaches lend it their constants and their addresses.
const NEARBY_GLOBALS: usize = 32;
/// How many variables a stand-in reads and writes.
const KNOWN_GLOBALS: usize = 6;

pub struct Subject {
    pub entry: Entry,
    pub names: Vec<Name>,
    pub dictionary: Rc<Dictionary>,
    pub has_loop: bool,
}

impl Subject {
    /// Prepares `function`, taking constants from `other` too. Gives the variables that are new.
    pub fn new(
        interpreter: &mut Interpreter,
        function: GlobalId,
        other: Option<GlobalId>,
    ) -> Result<(Subject, Vec<ObjectId>), Stop> {
        let (addresses, side) = (interpreter.program.addresses.clone(), interpreter.program.side);
        let variables = interpreter.prepare(vec![addresses.object_of(side, function)]);
        let mut dictionary = Dictionary { stride: addresses.stride, ..Dictionary::default() };
        let mut globals = Vec::new();
        let nearby = survey(addresses.module(side), function, &mut dictionary);
        let bodies = || nearby.iter().filter_map(|&id| addresses.module(side)[id].body());
        for &id in &nearby {
            let object = addresses.object_of(side, id);
            if interpreter.run.memory.object(object).kind.is_visible_variable()
                && let Some(Place::Global(label)) = addresses.place_of(object, 0)
            {
                dictionary.globals.push(label);
                globals.push(object);
            }
        }
        if let Some(other) = other {
            survey(addresses.module(Side::Target), other, &mut dictionary);
        }
        globals.truncate(KNOWN_GLOBALS);

        let args = addresses.module(side)[function].body().map_or(&[][..], |body| &body.args);
        let name = |(index, arg): (usize, &misfold_ir::Arg)| {
            if arg.name.is_empty() { format_smolstr!("{index}") } else { label_of(&arg.name) }
        };
        let mut insts = bodies().flat_map(|body| body.insts().map(|id| &body[id]));
        let may_synchronize = insts.any(|inst| {
            matches!(inst.op, Op::Fence(_))
                || inst.access().is_some_and(|(_, access)| access.ordering.is_some())
        });
        let entry = Entry { may_synchronize, ..interpreter.entry(function, globals)? };
        let (names, dictionary) =
            (args.iter().enumerate().map(name).collect(), Rc::new(dictionary));
        Ok((Subject { entry, names, dictionary, has_loop: bodies().any(has_back_edge) }, variables))
    }

    /// Makes `input` the next, with arguments that fit.
    pub fn load(&self, environment: &mut Environment, mut input: Input) {
        input.take_room_of(&mut environment.input);
        self.dictionary.fit_arguments(&mut input, &self.entry.interface, &self.names);
        environment.input = input;
        environment.dictionary.clone_from(&self.dictionary);
    }
}

/// Adds the constants near a function to `dictionary`, and gives the globals near it.
fn survey(module: &Module, function: GlobalId, dictionary: &mut Dictionary) -> Vec<GlobalId> {
    let add_range = |dictionary: &mut Dictionary, ends: [&Int; 2]| {
        ends.iter().filter_map(|int| int.to_i128()).for_each(|value| dictionary.add_int(value))
    };
    let mut found = vec![function];
    for index in 0..NEARBY_GLOBALS {
        let Some(global) = found.get(index).map(|&id| &module[id]) else { break };
        let (Some(function), Some(body)) = (global.function(), global.body()) else { continue };
        let mut lists = vec![&function.attrs];
        for inst in body.insts().map(|id| &body[id]) {
            for constant in inst.operands.iter().filter_map(|&operand| body.as_constant(operand)) {
                dictionary.add_constant(constant);
                constant.visit_globals(&mut |id| {
                    if found.len() < NEARBY_GLOBALS && !found.contains(&id) {
                        found.push(id);
                    }
                });
            }
            for attachment in &inst.attachments {
                if let Attachment::Range(ranges) = attachment {
                    ranges.iter().for_each(|(low, high)| add_range(dictionary, [low, high]));
                }
            }
            lists.extend(inst.call().map(|call| &call.attrs));
        }
        let sets = lists.iter().flat_map(|list| list.params.iter().chain([&list.result]));
        for attr in sets.flat_map(|attrs| attrs.iter()) {
            if let Attr::Range(low, high) = attr {
                add_range(dictionary, [low, high]);
            }
        }
    }
    found
}
