//! What an undefined function does.
//!
//! One that may keep state of its own is *recorded*. The source's run notes what it was given and
//! what memory it read and wrote, and the target's run replays that, for the judge to compare. Any
//! other can be moved, merged or dropped, and is left to [`super::digest`].
//!
//! A stand-in need not do all that it may, so wherever its rights are unclear it does less.

use std::rc::Rc;

use misfold_ir::{Captures, ModRef};
use smallvec::SmallVec;

use super::{Machine, Resolved};
use crate::contract::Interface;
use crate::input::Answer;
use crate::lane::{Lane, Site};
use crate::limits;
use crate::memory::{Byte, Fill, Kind, Life, ObjectId, mix, noise};
use crate::shape::{Scalar, Shape};
use crate::stop::{Stop, require};

/// How many bytes a stand-in reads or writes through each pointer.
const WINDOW: u64 = 64;

pub(super) type Lanes = SmallVec<[Lane; 2]>;

#[derive(Clone, Debug)]
pub struct CallRecord {
    pub site: Site,
    pub callee: Lane,
    pub arguments: SmallVec<[Passed; 1]>,
    pub windows: Vec<Window>,
    /// How much had been printed before it.
    pub output_len: usize,
    result_shape: Rc<Shape>,
    /// The arguments that it keeps.
    captured: Vec<usize>,
    returns: bool,
    result: Source,
}

#[derive(Clone, Copy, Debug)]
pub struct Passed {
    pub scalar: Scalar,
    pub lane: Lane,
    /// Whether it is a pointer that the callee could not tell from one to a copy.
    pub is_anonymous: bool,
}

/// The memory behind one pointer.
#[derive(Clone, Debug)]
pub struct Window {
    pub via: Via,
    pub pointer: Lane,
    pub read: Vec<Byte>,
    written: u64,
}

#[derive(Clone, Copy, Debug)]
pub enum Via {
    /// An index into the arguments' lanes.
    Argument(usize),
    Known(usize),
}

/// Where a recorded call's result comes from.
#[derive(Clone, Copy, Debug)]
enum Source {
    Input,
    Argument(usize),
    /// A new object of this size, unless the input says null.
    Fresh(u64),
}

pub(super) fn returned_argument(interface: &Interface) -> Option<usize> {
    interface.spans().find(|(param, _)| param.returned).map(|(_, span)| span.start)
}

impl Machine<'_> {
    pub(super) fn stand_in(
        &mut self,
        callee: Lane,
        call: &Resolved,
        declared: &Interface,
        args: &[Lane],
    ) -> Result<Lanes, Stop> {
        self.outside.has_stand_in_looked = true;
        let keeps_state = declared.promises.effects.inaccessible.is_all();
        let is_muted = !self.memory.allowed_effects().inaccessible.is_all();
        if !call.interface.promises.noreturn && !declared.promises.noreturn {
            if !keeps_state {
                return self.compute_call(callee, declared, args);
            }
            let is_scripted = self
                .outside
                .script
                .as_ref()
                .is_some_and(|script| script.len() > self.outside.calls.len());
            if is_muted && (!is_scripted || self.outside.has_muted_call) {
                self.outside.has_muted_call = true;
                return self.compute_call(callee, declared, args);
            }
            require(!is_muted, "it has effects that a memory attribute rules out")?;
        }
        if self.outside.calls.len() >= limits::EXTERNAL_CALLS {
            return Err(Stop::OutOfFuel);
        }
        self.memory.writes += 1;
        self.recorded_call(callee, call, args)
    }

    fn recorded_call(
        &mut self,
        callee: Lane,
        call: &Resolved,
        args: &[Lane],
    ) -> Result<Lanes, Stop> {
        let (number, interface) = (self.outside.calls.len(), &call.interface);
        let mut record = self.blank_record(callee, interface, args);
        let done = match self.outside.script.take() {
            None => self.record(&mut record, call, args),
            Some(script) => {
                let replayed = self.replay(&mut record, script.get(number), args);
                self.outside.script = Some(script);
                replayed
            }
        };
        let (returns, source) = (record.returns, record.result);
        self.outside.known.extend(record.captured.iter().map(|&index| args[index]));
        record.captured.iter().for_each(|&index| self.memory.leak(args[index].provenance));
        self.outside.calls.push(record);
        done?;
        if !returns {
            require(
                !self.memory.is_promised(|promises| promises.willreturn),
                "a willreturn function does not return",
            )?;
            return Err(Stop::Halted);
        }

        let scalars = &interface.result.scalars;
        if scalars.is_empty() {
            return Ok(Lanes::new());
        }
        let atoms = self.outside.input.answers[number].result.clone();
        let lanes: Lanes =
            atoms.iter().zip(scalars).map(|(atom, &scalar)| self.lane_of(atom, scalar)).collect();
        Ok(match source {
            Source::Argument(index) => args[index..].iter().take(scalars.len()).copied().collect(),
            Source::Fresh(size) if lanes[0].provenance.object != ObjectId::NONE => {
                let align = 1 << (lanes[0].bits | 4096).trailing_zeros();
                let object = self.memory.allocate(Kind::Heap, size, align)?;
                self.memory.object_mut(object).fill = Fill::Input(number as u64, None);
                [self.memory.pointer_to(object, 0)].into_iter().collect()
            }
            Source::Input | Source::Fresh(_) => lanes,
        })
    }

    fn blank_record(&mut self, callee: Lane, interface: &Interface, args: &[Lane]) -> CallRecord {
        let mut arguments = SmallVec::new();
        for (param, span) in interface.spans() {
            let is_anonymous =
                param.byval.is_some() || !param.terms.captures_other.contains(Captures::ADDRESS);
            arguments.extend(
                param.shape.scalars.iter().zip(&args[span]).map(|(&scalar, &lane)| Passed {
                    scalar,
                    lane,
                    is_anonymous,
                }),
            );
        }
        args.iter().for_each(|lane| self.memory.object_mut(lane.provenance.object).leaked = true);
        CallRecord {
            site: self.alu.site,
            callee,
            arguments,
            windows: Vec::new(),
            output_len: self.outside.output.len(),
            result_shape: interface.result.clone(),
            captured: Vec::new(),
            returns: true,
            result: Source::Input,
        }
    }

    /// The input's answer to the next call, which is drawn now if it has none that fits.
    fn answer(&mut self, interface: &Interface) -> &Answer {
        let (number, outside) = (self.outside.calls.len(), &mut self.outside);
        outside.palette.fit_answer(&mut outside.input, number, interface);
        &outside.input.answers[number]
    }

    fn record(
        &mut self,
        record: &mut CallRecord,
        call: &Resolved,
        args: &[Lane],
    ) -> Result<(), Stop> {
        let interface = &call.interface;
        let &Answer { writes, returns, .. } = self.answer(interface);
        record.returns = !interface.promises.noreturn
            && (returns || self.memory.is_promised(|promises| promises.willreturn));
        let contract = &interface.result_contract;
        let fresh = (interface.result_is_fresh
            && matches!(interface.result.scalars[..], [Scalar::Ptr { .. }]))
        .then(|| {
            Source::Fresh(
                WINDOW.max(contract.dereferenceable).max(contract.dereferenceable_or_null),
            )
        });
        record.result =
            returned_argument(interface).map(Source::Argument).or(fresh).unwrap_or(Source::Input);

        // Nothing within a tail call may touch the stack of the function that made it.
        let tail_depth = self.tail_call_depth();
        let is_off_limits = |known: &Lane| {
            let (id, memory) = (known.provenance.object, &self.memory);
            call.is_tail && memory.is_above(id, self.caller_stack_depth())
                || memory.object(id).kind == Kind::Stack
                    && tail_depth.is_some_and(|depth| !memory.is_above(id, depth))
        };
        let known =
            self.outside.known.iter().enumerate().filter(|(_, known)| !is_off_limits(known));
        let pointers = args.iter().enumerate().map(|(index, lane)| (Via::Argument(index), lane));
        let pointers = pointers.chain(known.map(|(index, lane)| (Via::Known(index), lane)));
        // No `memory` attribute keeps a callee from reading a constant.
        let effects = interface.promises.effects;
        let may_look = |pointer: &Lane| {
            !(effects.argument | effects.other).is_empty()
                || self.memory.object(pointer.provenance.object).kind.is_constant()
        };
        let windows =
            pointers.filter(|(_, pointer)| may_look(pointer) && self.room_behind(pointer) > 0);
        record.windows = windows
            .map(|(via, &pointer)| Window { via, pointer, read: Vec::new(), written: 0 })
            .collect();
        for window in &mut record.windows {
            window.read =
                self.peek(&window.pointer, self.room_behind(&window.pointer)).unwrap_or_default();
        }
        for (index, window) in record.windows.iter_mut().enumerate().filter(|_| writes) {
            let size = self.room_behind(&window.pointer);
            window.written = self.scribble(&window.pointer, size, index).map_or(0, |()| size);
        }

        // Some hold it undefined to pass on a pointer that may not be captured, with no such promise.
        let breaks_promise = |passed: &Passed| {
            !passed.is_anonymous && self.memory.capturable(&passed.lane).is_empty()
        };
        self.alu.doubt |= record.arguments.iter().any(breaks_promise);
        let may_keep = self.memory.allowed_effects().other.contains(ModRef::WRITE);
        let is_kept = |passed: &Passed| {
            !passed.is_anonymous
                && self.room_behind(&passed.lane) > 0
                && self.memory.capturable(&passed.lane).is_all()
        };
        let is_new = |passed: &Passed| !self.outside.known.contains(&passed.lane);
        record.captured = (0..args.len())
            .filter(|&index| {
                may_keep && is_kept(&record.arguments[index]) && is_new(&record.arguments[index])
            })
            .collect();
        Ok(())
    }

    /// Does what the source's call did. What the target's attributes forbid of that is undefined.
    fn replay(
        &mut self,
        record: &mut CallRecord,
        original: Option<&CallRecord>,
        args: &[Lane],
    ) -> Result<(), Stop> {
        let ty = |passed: &Passed| passed.scalar.ty();
        let is_same = |original: &&CallRecord| {
            original.callee.bits == record.callee.bits
                && original.arguments.iter().map(ty).eq(record.arguments.iter().map(ty))
                && original.result_shape.scalars == record.result_shape.scalars
        };
        let original = original.filter(is_same).ok_or(Stop::Strayed)?;
        (record.returns, record.result) = (original.returns, original.result);
        for window in &original.windows {
            let pointer = match window.via {
                Via::Argument(index) => args[index],
                Via::Known(index) => self.outside.known.get(index).copied().unwrap_or_default(),
            };
            let read = self.peek(&pointer, window.read.len() as u64)?;
            record.windows.push(Window { pointer, read, ..*window });
        }
        for (index, window) in record.windows.iter().enumerate() {
            self.scribble(&window.pointer, window.written, index)?;
        }
        record.captured.clone_from(&original.captured);
        let may_keep = |&index: &usize| {
            self.memory.capturable(&args[index]).contains(Captures::READ_PROVENANCE)
        };
        require(
            record.captured.iter().all(may_keep),
            "the callee keeps a pointer that may not be captured",
        )
    }

    /// How much of a window there is behind a pointer.
    pub(super) fn room_behind(&self, pointer: &Lane) -> u64 {
        let object = self.memory.object(pointer.provenance.object);
        let offset = object
            .offset_of(pointer.bits, 0)
            .filter(|_| pointer.is_definite() && object.life == Life::Alive);
        offset.map_or(0, |offset| WINDOW.min(object.size - offset))
    }

    fn peek(&mut self, pointer: &Lane, size: u64) -> Result<Vec<Byte>, Stop> {
        let mut seen = Vec::with_capacity(size as usize);
        if size > 0 {
            match self.memory.reach(&mut self.alu, pointer, size, 1, ModRef::READ)? {
                Ok(at) => self.memory.visit(at, size, |_, bytes| seen.extend_from_slice(bytes))?,
                Err(cause) => seen.resize(size as usize, self.alu.poison(cause).into()),
            }
        }
        Ok(seen)
    }

    fn scribble(&mut self, pointer: &Lane, size: u64, window: usize) -> Result<(), Stop> {
        let (seed, salt) =
            (self.outside.input.seed | 1, mix(self.outside.calls.len() as u64, window as u64));
        let Some(at) = self.writable(pointer, size)? else { return Ok(()) };
        self.memory.visit(at, size, |done, bytes| {
            let values = noise(seed, salt, done as u64);
            bytes.iter_mut().zip(values).for_each(|(byte, value)| *byte = Byte::of(value))
        })
    }
}
