//! From the source's run to a scene, and from a trace to the target's observation.

use misfold_ir::Name;

use super::{Called, Ending, MachineCode, Region, Reply, Scene, Trace, Word};
use crate::executor::{Entry, Environment, Executor};
use crate::input::Exit;
use crate::interpreter::Interpreter;
use crate::lane::{Lane, ObjectId, Provenance};
use crate::layout::Scalar;
use crate::library::{ABORT_STATUS, TRAP_STATUS};
use crate::memory::{Byte, Kind, Life, Location, Memory, PAGE};
use crate::observation::{CallRecord, Observation, Passed, ResultFrom, Via, Window};
use crate::rules::Side;
use crate::stand_in::scribbles;
use crate::stop::Stop;

/// What a run costs, in the interpreter's instructions. One that times out ends any search.
const RUN_COST: u64 = 500;
const TIMEOUT_COST: u64 = 1_000_000;

pub struct Native<'a, 'm> {
    pub code: &'a mut dyn MachineCode,
    /// The run that has just been made, without its events, which the environment has.
    pub source: Observation<'a>,
    /// It never runs. It loads the input, and then holds what the code has done.
    pub target: &'a mut Interpreter<'m>,
}

impl Executor for Native<'_, '_> {
    fn run(
        &mut self,
        entry: &Entry,
        environment: &mut Box<Environment>,
        _: u64,
    ) -> Observation<'_> {
        let script = environment.script.take().unwrap_or_default();
        std::mem::swap(&mut self.target.run.environment, environment);
        let mut result = Vec::new();
        let end = if script.has_muted_call {
            Err(unsupported("a call that an attribute keeps from its effects"))
        } else if let Some(name) = &script.library_call {
            Err(unsupported(&format!("a call to {name}")))
        } else {
            self.play(entry, &script.calls, &mut result)
        };
        std::mem::swap(&mut self.target.run.environment, environment);

        // The order of volatile accesses cannot be seen.
        self.target.run.events.volatile.clone_from(&script.volatile);
        environment.script = Some(script);
        let cost = if end == Err(Stop::Endless) { TIMEOUT_COST } else { RUN_COST };
        self.target.adopt(end, result, cost)
    }
}

fn unsupported(what: &str) -> Stop {
    Stop::unsupported(Name::from(format!("{what}, in machine code")))
}

impl Native<'_, '_> {
    fn play(
        &mut self,
        entry: &Entry,
        calls: &[CallRecord],
        result: &mut Vec<Lane>,
    ) -> Result<(), Stop> {
        let mut arguments = Vec::new();
        self.target.run.begin(entry, &mut arguments)?;
        if matches!(self.source.end, Err(Stop::Endless | Stop::Waiting)) {
            return Err(Stop::OutOfFuel);
        }
        let (places, memory) = self.regions()?.into_iter().unzip::<_, _, Vec<_>, _>();
        let scene = Scene {
            arguments: arguments.iter().map(|lane| lane.bits).collect(),
            memory,
            calls: (0..calls.len())
                .map(|call| self.reply(calls, call))
                .collect::<Result<_, _>>()?,
            vscale: self.target.run.environment.input.vscale,
            cost: self.source.cost,
        };
        let Trace { end, calls: called, result: lanes, memory } =
            self.code.run(entry.function, &scene);

        for (number, call) in called.iter().enumerate() {
            let has_strayed = end == Ending::Strayed && number + 1 == called.len();
            let record = match calls.get(number).filter(|_| !has_strayed) {
                Some(original) => self.replayed(original, call),
                None => self.stray(call)?,
            };
            self.target.run.events.calls.push(record);
        }
        self.stop_for(end)?;
        let expected = self.source.result.iter().copied().chain(std::iter::repeat(Lane::default()));
        result.extend(expected.zip(lanes).map(|(lane, bits)| like(self.source.memory, lane, bits)));
        places.into_iter().zip(memory).try_for_each(|(at, bytes)| self.take_bytes(at, &bytes))
    }

    fn stop_for(&self, end: Ending) -> Result<(), Stop> {
        Err(match end {
            Ending::Returned => return Ok(()),
            Ending::Halted => Stop::Halted,
            Ending::Strayed => Stop::Strayed,
            Ending::Exited(status) => Stop::Exited(status),
            Ending::Aborted => Stop::Exited(ABORT_STATUS),
            Ending::Trapped if *self.source.end == Err(Stop::Exited(TRAP_STATUS)) => {
                Stop::Exited(TRAP_STATUS)
            }
            Ending::Trapped => Stop::Crashed(Box::new("executes a trap instruction".into())),
            Ending::Crashed(how) => Stop::Crashed(Box::new(how.into())),
            Ending::TimedOut => Stop::Endless,
            Ending::Unsupported(what) => Stop::unsupported(what),
        })
    }

    /// Each run of the shared pages that the source touched, as it is at the start.
    fn regions(&mut self) -> Result<Vec<(Location, Region)>, Stop> {
        let mut touched = self.source.memory.touched().to_vec();
        touched.sort_unstable();
        touched.dedup();
        let mut regions = Vec::new();
        for id in touched {
            let (object, memory) = (self.source.memory.object(id), &mut self.target.run.memory);
            if id == ObjectId::ZERO {
                return Err(unsupported("memory at address zero"));
            }
            if object.life != Life::Alive {
                return Err(unsupported("the end of a caller's object"));
            }
            let is_preset = !memory.is_input(id);
            if !object.kind.is_shared() || is_preset && object.kind.is_constant() {
                continue;
            }
            for pages in object.pages.chunk_by(|before, after| before.0 + 1 == after.0) {
                let at = Location { object: id, offset: pages[0].0 * PAGE };
                let size = (pages.len() as u64 * PAGE).min(object.size - at.offset);
                let mut bytes = Vec::with_capacity(size as usize);
                memory.visit(at, size, |_, run| bytes.extend(run.iter().map(|byte| byte.value)))?;
                regions.push((at, Region { address: object.base + at.offset, bytes, is_preset }));
            }
        }
        Ok(regions)
    }

    fn reply(&mut self, calls: &[CallRecord], number: usize) -> Result<Reply, Stop> {
        let (call, source) = (&calls[number], &*self.source.memory);
        if !matches!(source.object(call.callee.provenance.object).kind, Kind::Global { .. }) {
            return Err(unsupported("a call through a pointer from the input"));
        }
        let word = |lane: &Lane| {
            let is_placed = source.object(lane.provenance.object).kind.is_placed();
            let passed = calls[..=number].iter().enumerate().rev().find_map(|(call, record)| {
                let index = record.arguments.iter().position(|passed| passed.lane == *lane)?;
                Some(Word::Argument { call, lane: index })
            });
            passed.filter(|_| is_placed).unwrap_or(Word::Bits(lane.bits))
        };
        let (run, mut reads, mut writes) = (&mut self.target.run, Vec::new(), Vec::new());
        for (index, window) in call.windows.iter().enumerate() {
            let pointer = match window.via {
                Via::Argument(lane) => Word::Argument { call: number, lane },
                Via::Known(_) | Via::Stored { .. } => word(&window.pointer),
            };
            reads.push((pointer, window.read.len() as u64));
            let bytes = scribbles(&run.environment.input, number, index, 0);
            writes.push((
                pointer,
                bytes.take(if window.is_written { window.size as usize } else { 0 }).collect(),
            ));
        }

        run.known.extend(call.captured.iter().map(|&index| call.arguments[index].lane));
        let scalars = &call.result_layout.scalars;
        let result = match call.result {
            _ if call.exit != Exit::Returns => None,
            ResultFrom::Fresh(_) => return Err(unsupported("a call that allocates")),
            ResultFrom::Argument(first) => {
                let lanes = first..first + scalars.len();
                Some(lanes.map(|lane| Word::Argument { call: number, lane }).collect())
            }
            ResultFrom::Input => {
                let atoms = run.environment.input.answers[number].result.clone();
                let atoms = atoms.iter().zip(scalars);
                Some(atoms.map(|(atom, &scalar)| word(&run.lane_of(atom, scalar))).collect())
            }
        };
        Ok(Reply { callee: call.callee.bits as u64, reads, writes, result })
    }

    fn replayed(&self, original: &CallRecord, call: &Called) -> CallRecord {
        let source = &*self.source.memory;
        let passed = |(passed, &bits): (&Passed, &u128)| Passed {
            lane: like(source, passed.lane, bits),
            ..*passed
        };
        let window = |(window, bytes): (&Window, &Vec<u8>)| {
            let read = window.read.iter().zip(bytes);
            Window {
                read: read.map(|(&byte, &value)| like_byte(source, byte, value)).collect(),
                ..*window
            }
        };
        CallRecord {
            site: 0,
            arguments: original.arguments.iter().zip(&call.arguments).map(passed).collect(),
            windows: original.windows.iter().zip(&call.reads).map(window).collect(),
            ..original.clone()
        }
    }

    /// A call that the source did not make.
    fn stray(&mut self, call: &Called) -> Result<CallRecord, Stop> {
        let Interpreter { program, run, .. } = &mut *self.target;
        let (module, layouts) = (program.addresses.module(Side::Target), &mut program.layouts);
        let ty = module[call.callee].function().ok_or(Stop::Strayed)?.ty;
        let mut scalars = Vec::<Scalar>::new();
        for &param in &ty.params {
            scalars.extend(&layouts.of(param)?.scalars);
        }
        let passed =
            |(&scalar, &bits)| Passed { scalar, lane: Lane::of(bits), is_anonymous: false };
        Ok(CallRecord {
            site: 0,
            callee: run.memory.pointer_to(run.addresses.object_of(Side::Target, call.callee), 0),
            arguments: scalars.iter().zip(&call.arguments).map(passed).collect(),
            windows: Vec::new(),
            output_len: 0,
            float_exceptions: Default::default(),
            rounding: run.alu.environment.mode,
            result_layout: layouts.of(ty.result)?,
            captured: Vec::new(),
            freed: None,
            exit: Exit::Returns,
            result: ResultFrom::Input,
        })
    }

    /// Puts the bytes that the code left at the start of a page into the target's memory.
    fn take_bytes(&mut self, at: Location, values: &[u8]) -> Result<(), Stop> {
        let mut bytes = Vec::with_capacity(values.len());
        let source = &mut *self.source.memory;
        source.visit(at, values.len() as u64, |_, run| bytes.extend_from_slice(run))?;
        for (byte, &value) in bytes.iter_mut().zip(values) {
            *byte = like_byte(source, *byte, value);
        }
        self.target.run.memory.write(at, &bytes)
    }
}

/// The lane for `bits`, which stand where the source has `lane`. Bits have no provenance, so a
/// pointer gets the source's, if its object lies at the same address for both.
fn like(source: &Memory, lane: Lane, bits: u128) -> Lane {
    let object = lane.provenance.object;
    let is_near = bits.abs_diff(lane.bits) < u128::from(super::INPUT_STRIDE / 2);
    if object <= ObjectId::ANY || source.object(object).kind.is_placed() || !is_near {
        return Lane::of(bits);
    }
    Lane { provenance: Provenance { object, loan: 0 }, ..Lane::of(bits) }
}

fn like_byte(source: &Memory, byte: Byte, value: u8) -> Byte {
    if byte.provenance.object == ObjectId::NONE {
        return Byte::of(value);
    }
    like(source, byte.into(), value.into()).into()
}
