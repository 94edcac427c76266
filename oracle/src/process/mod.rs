//! The state of a run, but for its call stack, and how an input gets into it.

mod atomic;
mod transfer;

use std::rc::Rc;

use misfold_ir::DataLayout;

use crate::addresses::AddressMap;
use crate::arithmetic::{Alu, FloatEnvironment};
use crate::contract::Contract;
use crate::executor::{Entry, Environment};
use crate::input::{Argument, Atom, Cell, Place, Role};
use crate::lane::{Cause, Lane, State, mask};
use crate::layout::{Piece, Scalar};
use crate::memory::{Background, Fill, Location, Memory, ObjectId};
use crate::noise::mix;
use crate::observation::Events;
use crate::rules::{Rules, Side};
use crate::stop::Stop;

/// How many values in memory an input may spell out. The rest are background noise.
const CELLS: usize = 64;

pub struct Exception {
    pub pointer: Lane,
    /// Its type descriptor and its destructor, unless a stand-in threw it.
    pub class: Option<[Lane; 2]>,
}

pub struct Process<'m> {
    pub addresses: Rc<AddressMap<'m>>,
    pub data: &'m DataLayout,
    pub alu: Alu,
    pub memory: Memory,
    pub environment: Box<Environment>,
    pub events: Events,
    /// What is left of the instructions that the run may execute.
    pub fuel: i64,
    /// The interpreter looks up from its work once the fuel is below this.
    pub pause_below: i64,
    /// The exceptions that have been thrown, and the addresses of those that are being handled.
    pub exceptions: Vec<Exception>,
    pub caught: Vec<u64>,
    /// How many loads there have been whose values another thread or a device could have changed.
    pub polls: u64,
    /// Whether the module is a whole program, so that nothing stands in for a missing function.
    pub is_alone: bool,
    pub allocation_fails: bool,
    pub has_allocated: bool,
    pub has_stand_in_looked: bool,
    /// Whether it added to the input after a stand-in had looked, so that it should be run again.
    pub is_stale: bool,
    /// The pointers that a stand-in knows: the entry's own, globals, then those that it captured.
    pub known: Vec<Lane>,
    pub known_at_entry: usize,
}

impl<'m> Process<'m> {
    pub fn new(addresses: Rc<AddressMap<'m>>, side: Side, rules: Rules) -> Self {
        Process {
            data: &addresses.module(side).layout,
            alu: Alu::new(rules, addresses.wide.clone()),
            memory: addresses.memory(side),
            addresses,
            environment: Box::default(),
            events: Events::default(),
            fuel: 0,
            pause_below: 0,
            exceptions: Vec::new(),
            caught: Vec::new(),
            polls: 0,
            is_alone: false,
            allocation_fails: false,
            has_allocated: false,
            has_stand_in_looked: false,
            is_stale: false,
            known: Vec::new(),
            known_at_entry: 0,
        }
    }

    /// Starts afresh from the environment's input, and appends its arguments to `passed`.
    pub fn begin(&mut self, entry: &Entry, passed: &mut Vec<Lane>) -> Result<(), Stop> {
        let Environment { input, is_open, script, has_threads, .. } = &*self.environment;
        let (seed, use_initializers, is_open) = (input.seed, input.use_initializers, *is_open);
        self.memory.reset(Background { seed, use_initializers, is_open });
        self.memory.threads.begin(
            *has_threads,
            entry.may_synchronize,
            script.as_ref().map(|it| &it.threads),
        );
        self.alu.environment = FloatEnvironment::new(input.rounding);
        self.exceptions.clear();
        self.caught.clear();
        self.events.clear();
        self.known.clear();
        self.alu.probe.begin_run();
        (self.is_stale, self.has_allocated, self.has_stand_in_looked) = (false, false, false);
        (self.alu.doubt, self.alu.site, self.polls) = (false, 0, 0);
        // Only the two lists are taken out, as moving a whole input costs as much as a short run.
        let input = &mut self.environment.input;
        let (arguments, cells) =
            (std::mem::take(&mut input.arguments), std::mem::take(&mut input.cells));
        let loaded = self.load_input(entry, &arguments, &cells, passed);
        (self.environment.input.arguments, self.environment.input.cells) = (arguments, cells);
        loaded
    }

    /// Whether the last run could have depended on more of its input than the arguments.
    pub fn depends_on_surroundings(&self) -> bool {
        let is_input = |&id: &ObjectId| matches!(self.memory.object(id).fill, Fill::Input(..));
        self.has_stand_in_looked || self.has_allocated || self.memory.touched().iter().any(is_input)
    }

    fn load_input(
        &mut self,
        entry: &Entry,
        arguments: &[Argument],
        cells: &[Cell],
        passed: &mut Vec<Lane>,
    ) -> Result<(), Stop> {
        if !cells.is_empty() {
            // A cell needs its object to have a size, whichever pointer gives it one.
            let answers = self.environment.input.answers.iter().flat_map(|answer| &answer.result);
            let atoms = arguments
                .iter()
                .flat_map(|it| &it.atoms)
                .chain(cells.iter().map(|cell| &cell.atom));
            atoms
                .chain(answers)
                .for_each(|atom| size_own_object(&self.addresses, &mut self.memory, atom));
        }
        cells.iter().try_for_each(|cell| self.load_cell(cell))?;
        self.memory.writes = 0;

        for (param, argument) in entry.interface.params.iter().zip(arguments) {
            for (atom, &scalar) in argument.atoms.iter().zip(&param.layout.scalars) {
                let lane = self.lane_of(atom, scalar);
                passed.push(lane);
                let is_private = param.terms.noalias || param.byval.is_some();
                if lane.provenance.object != ObjectId::NONE && !is_private {
                    self.known.push(lane);
                }
            }
        }
        self.known.extend(entry.globals.iter().map(|&global| self.memory.pointer_to(global, 0)));
        self.known_at_entry = self.known.len();
        Ok(())
    }

    /// A cell that no longer fits the module is passed over.
    fn load_cell(&mut self, cell: &Cell) -> Result<(), Stop> {
        let (Some(id), Ok(scalar)) =
            (self.addresses.object_at(&cell.place), Scalar::of(cell.atom.ty(), self.data))
        else {
            return Ok(());
        };
        let (piece, object) = (Piece::single(scalar), self.memory.object(id));
        if self.memory.is_input(id) && cell.offset.saturating_add(piece.size()) <= object.size {
            let lane = self.lane_of(&cell.atom, scalar);
            self.store_piece(&piece, Location { object: id, offset: cell.offset }, &[lane])?;
        }
        Ok(())
    }

    #[inline(always)]
    pub fn lane_of(&mut self, atom: &Atom, scalar: Scalar) -> Lane {
        size_own_object(&self.addresses, &mut self.memory, atom);
        match atom {
            Atom::Poison(_) => Lane::poison(0, Cause::Input),
            Atom::Undef(_) => Lane::undef(scalar.bits()),
            Atom::Int(int) => Lane::of(self.alu.wide.bits_of(int)),
            Atom::Float(_, bits) => Lane::of(*bits),
            Atom::Pointer(Place::Known(index), _) => {
                let known = &self.known;
                known.get(*index as usize % known.len().max(1)).copied().unwrap_or_default()
            }
            Atom::Pointer(Place::Null, offset) => Lane::of(
                scalar.null(self.data).wrapping_add((*offset as u64).into()) & mask(scalar.bits()),
            ),
            Atom::Pointer(place, offset) => {
                let is_shared =
                    |&id: &_| id != ObjectId::ZERO && self.memory.object(id).kind.is_shared();
                let object = self.addresses.object_at(place).filter(is_shared);
                let pointer =
                    self.memory.pointer_to(object.unwrap_or(ObjectId::NONE), *offset as u64);
                Lane { bits: pointer.bits & mask(scalar.bits()), ..pointer }
            }
        }
    }

    /// The first load of some input memory decides what is there, so that the value suits its type.
    pub fn choose_cell(
        &mut self,
        piece: &Piece,
        at: Location,
        contract: &Contract,
    ) -> Result<(), Stop> {
        let is_default_pointer =
            matches!(piece.scalar, Scalar::Ptr { space: 0, .. }) || !piece.scalar.is_ptr();
        let has_room = self.environment.is_open && self.environment.input.cells.len() < CELLS;
        if !has_room || piece.lanes > 1 || !is_default_pointer {
            return Ok(());
        }
        let mut is_pristine = true;
        self.memory.visit(at, piece.size(), |_, bytes| {
            is_pristine &= bytes.iter().all(|byte| byte.state.contains(State::PRISTINE))
        })?;
        let place = self.addresses.place_of(at.object, self.memory.object(at.object).size);
        let Some(place) = place.filter(|_| is_pristine) else { return Ok(()) };

        let Environment { input, dictionary, .. } = &*self.environment;
        let key = mix(input.seed, mix(at.object.0.into(), at.offset));
        let atom = dictionary.draw_keyed(key, piece.scalar, contract, Role::Cell, input);
        let (lane, writes) = (self.lane_of(&atom, piece.scalar), self.memory.writes);
        self.store_piece(piece, at, &[lane])?;
        self.memory.writes = writes;
        self.environment.input.cells.push(Cell { place, offset: at.offset, atom });
        self.is_stale |= self.has_stand_in_looked;
        Ok(())
    }
}

#[inline]
fn size_own_object(addresses: &AddressMap, memory: &mut Memory, atom: &Atom) {
    let Atom::Pointer(place @ Place::Own { size, .. }, _) = atom else { return };
    let Some(id) = addresses.object_at(place) else { return };
    if memory.object(id).pages.is_empty() {
        memory.size_own(id, (addresses.stride / 2).min(*size));
    }
}
