//! What lies outside the function under test: where its input comes from and its effects go.

use std::rc::Rc;

use misfold_ir::{Int, ModRef};

use super::stand_in::CallRecord;
use super::{Machine, Resolved};
use crate::contract::Contract;
use crate::input::{Atom, Cell, Input, Palette, Place, Role};
use crate::lane::{Cause, Lane, State, mask};
use crate::memory::{Background, Fill, Location, ObjectId, mix};
use crate::shape::{Piece, Scalar};
use crate::stop::Stop;

/// How many values in memory an input may spell out. The rest are background noise.
const CELLS: usize = 64;

/// A function to run from outside.
pub struct Entry {
    pub resolved: Rc<Resolved>,
    /// The variables that both the function and an undefined callee can name.
    pub globals: Vec<ObjectId>,
}

#[derive(Default)]
pub struct Outside {
    /// A run adds to it whatever it needs and does not find there.
    pub input: Input,
    pub palette: Rc<Palette>,
    /// Whether this run may add to the input's memory.
    pub is_open: bool,
    /// Whether it did so after a stand-in had looked, so that it should be run again.
    pub is_stale: bool,
    pub allocation_fails: bool,
    /// The source's calls, while the target replays them.
    pub script: Option<Vec<CallRecord>>,
    /// Whether an attribute kept a call from the effects that its callee may have. The target may
    /// lack the attribute, so its calls cannot be matched with the source's for certain.
    pub has_muted_call: bool,

    pub calls: Vec<CallRecord>,
    pub output: Vec<u8>,
    /// Where in the output it changes stream, and to which.
    pub streams: Vec<(usize, Option<u128>)>,
    pub volatile: Vec<(ModRef, Location, u64)>,
    pub has_volatile_blocks: bool,
    pub has_allocated: bool,
    pub(super) has_stand_in_looked: bool,
    /// The pointers that a stand-in knows: the entry's own, globals, then those that it captured.
    pub(super) known: Vec<Lane>,
    pub(super) known_at_entry: usize,
}

impl Outside {
    pub(super) fn emit(&mut self, stream: Option<u128>, bytes: &[u8]) {
        if self.streams.last().and_then(|last| last.1) != stream {
            self.streams.push((self.output.len(), stream));
        }
        self.output.extend(bytes);
    }

    fn begin_run(&mut self) {
        self.calls.clear();
        self.output.clear();
        self.streams.clear();
        self.volatile.clear();
        self.known.clear();
        self.has_muted_call &= self.script.is_some();
        (self.is_stale, self.has_volatile_blocks, self.has_allocated, self.has_stand_in_looked) =
            Default::default();
    }
}

impl Machine<'_> {
    /// Runs a function on `outside.input`, whose arguments must fit it.
    pub fn run(&mut self, entry: &Entry, fuel: u64) -> Result<(), Stop> {
        self.begin(entry, fuel)?;
        self.finish(|_| {})
    }

    /// Whether the last run could have depended on more of its input than the arguments.
    pub fn depends_on_surroundings(&self) -> bool {
        let is_input = |&id: &ObjectId| matches!(self.memory.object(id).fill, Fill::Input(..));
        self.outside.has_stand_in_looked
            || self.outside.has_allocated
            || self.memory.touched().iter().any(is_input)
    }

    /// Sets up a run, which [`Machine::finish`] then does.
    pub fn begin(&mut self, entry: &Entry, fuel: u64) -> Result<(), Stop> {
        let input = std::mem::take(&mut self.outside.input);
        self.outside.begin_run();
        self.probe.begin_run();
        self.memory.reset(Background {
            seed: input.seed,
            use_initializers: input.use_initializers,
            is_open: self.outside.is_open,
        });
        self.frames.clear();
        self.result.clear();
        (self.alu.doubt, self.alu.site) = (false, 0);
        let loaded = self.load_input(entry, &input);
        self.outside.input = input;
        loaded?;

        // The entry block is paid for afterwards, so that entering never pauses.
        self.fuel = i64::MAX;
        let mut registers = std::mem::take(&mut self.registers);
        let entered = self.enter(entry.resolved.clone(), Lane::default(), 0, &mut registers);
        self.registers = registers;
        self.fuel -= i64::MAX.saturating_sub_unsigned(fuel).max(0);
        entered
    }

    fn load_input(&mut self, entry: &Entry, input: &Input) -> Result<(), Stop> {
        input.atoms().for_each(|atom| self.size_own_object(atom));
        input.cells.iter().try_for_each(|cell| self.load_cell(cell))?;
        self.memory.writes = 0;
        self.passed.clear();
        for (param, argument) in entry.resolved.interface.params.iter().zip(&input.arguments) {
            for (atom, &scalar) in argument.atoms.iter().zip(&param.shape.scalars) {
                let lane = self.lane_of(atom, scalar);
                self.passed.push(lane);
                let is_private = param.terms.noalias || param.byval.is_some();
                self.outside.known.extend(
                    (lane.provenance.object != ObjectId::NONE && !is_private).then_some(lane),
                );
            }
        }
        self.outside
            .known
            .extend(entry.globals.iter().map(|&global| self.memory.pointer_to(global, 0)));
        self.outside.known_at_entry = self.outside.known.len();
        Ok(())
    }

    fn size_own_object(&mut self, atom: &Atom) {
        let Atom::Pointer(place @ Place::Own { size, .. }, _) = atom else { return };
        let most = self.atlas.stride / 2;
        if let Some(object) = self
            .atlas
            .object_at(place)
            .map(|id| self.memory.object_mut(id))
            .filter(|object| object.pages.is_empty())
        {
            object.size = most.min(*size);
        }
    }

    /// A cell that no longer fits the module is passed over.
    fn load_cell(&mut self, cell: &Cell) -> Result<(), Stop> {
        let (Some(id), Ok(scalar)) =
            (self.atlas.object_at(&cell.place), self.shapes.scalar(cell.atom.ty()))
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
    pub(super) fn lane_of(&mut self, atom: &Atom, scalar: Scalar) -> Lane {
        self.size_own_object(atom);
        match atom {
            Atom::Poison(_) => Lane::poison(0, Cause::Input),
            Atom::Int(int) => Lane::of(self.alu.wide.bits_of(int)),
            Atom::Float(_, bits) => Lane::of(*bits),
            Atom::Pointer(Place::Known(index), _) => {
                let known = &self.outside.known;
                known.get(*index as usize % known.len().max(1)).copied().unwrap_or_default()
            }
            Atom::Pointer(place, offset) => {
                let object = self
                    .atlas
                    .object_at(place)
                    .filter(|&id| id != ObjectId::ZERO && self.memory.object(id).kind.is_shared());
                let pointer =
                    self.memory.pointer_to(object.unwrap_or(ObjectId::NONE), *offset as u64);
                Lane { bits: pointer.bits & mask(scalar.bits()), ..pointer }
            }
        }
    }

    /// The atom for a definite lane, if it is one that an input could give.
    pub fn atom_of(&self, lane: &Lane, scalar: Scalar) -> Option<Atom> {
        let object = self.memory.object(lane.provenance.object);
        Some(match scalar {
            _ if lane.is_poison() => Atom::Poison(scalar.ty()),
            Scalar::Int(width) => Atom::Int(self.alu.wide.int_of(lane.bits, width)),
            Scalar::Float(kind) => Atom::Float(kind, lane.bits),
            Scalar::Ptr { bits, .. } => {
                let is_bare = lane.provenance.object == ObjectId::NONE;
                let place = if is_bare {
                    Place::Null
                } else {
                    self.atlas.place_of(lane.provenance.object, object.size)?
                };
                Atom::Pointer(
                    place,
                    Int::new(bits, lane.bits.wrapping_sub(object.base.into())).to_i128()? as i64,
                )
            }
        })
    }

    /// The first load of some input memory decides what is there, so that the value suits its type.
    pub(super) fn choose_cell(
        &mut self,
        piece: &Piece,
        at: Location,
        contract: &Contract,
    ) -> Result<(), Stop> {
        let is_default_pointer =
            matches!(piece.scalar, Scalar::Ptr { space: 0, .. }) || !piece.scalar.is_ptr();
        if !self.outside.is_open
            || piece.lanes > 1
            || !is_default_pointer
            || self.outside.input.cells.len() >= CELLS
        {
            return Ok(());
        }
        let mut is_pristine = true;
        self.memory.visit(at, piece.size(), |_, bytes| {
            is_pristine &= bytes.iter().all(|byte| byte.state.contains(State::PRISTINE))
        })?;
        let Some(place) = self
            .atlas
            .place_of(at.object, self.memory.object(at.object).size)
            .filter(|_| is_pristine)
        else {
            return Ok(());
        };

        let input = &self.outside.input;
        let key = mix(input.seed, mix(at.object.0.into(), at.offset));
        let atom = self.outside.palette.draw_keyed(key, piece.scalar, contract, Role::Cell, input);
        let (lane, writes) = (self.lane_of(&atom, piece.scalar), self.memory.writes);
        self.store_piece(piece, at, &[lane])?;
        self.memory.writes = writes;
        self.outside.input.cells.push(Cell { place, offset: at.offset, atom });
        self.outside.is_stale |= self.outside.has_stand_in_looked;
        Ok(())
    }
}
