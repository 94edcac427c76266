//! What an undefined function does.
//!
//! One that may keep state of its own is *recorded*. The source's run notes what it was given and
//! what memory it read and wrote, and the target's run replays that, for the judge to compare. Any
//! other can be moved, merged or dropped, and is left to [`digest`].
//!
//! A stand-in need not do all that it may, so wherever its rights are unclear it does less.

mod digest;

use misfold_ir::{Captures, ModRef};
use smallvec::SmallVec;

use self::digest::compute_call;
use crate::contract::Interface;
use crate::input::{Answer, Input};
use crate::lane::Lane;
use crate::layout::Scalar;
use crate::limits;
use crate::memory::{Byte, Fill, Kind, Life, ObjectId};
use crate::noise::{mix, noise};
use crate::observation::{CallRecord, Passed, ResultFrom, Via, Window};
use crate::process::Process;
use crate::stop::{Stop, require};

/// How many bytes a stand-in reads or writes through each pointer.
const WINDOW: u64 = 64;

pub type Lanes = SmallVec<[Lane; 2]>;

pub struct ExternalCall<'a> {
    pub callee: Lane,
    pub args: &'a [Lane],
    /// The attributes of the call and of the declaration together, and those of the latter alone.
    pub interface: &'a Interface,
    pub declared: &'a Interface,
    /// If this is a tail call, the depth of the stack when the caller was entered.
    pub own_tail: Option<usize>,
    /// The depth of the stack at the innermost tail call that is already in progress.
    pub outer_tail: Option<usize>,
}

fn returned_argument(interface: &Interface) -> Option<usize> {
    interface.spans().find(|(param, _)| param.returned).map(|(_, span)| span.start)
}

pub fn stand_in(run: &mut Process, call: &ExternalCall) -> Result<Lanes, Stop> {
    let &ExternalCall { callee, declared, args, .. } = call;
    run.has_stand_in_looked = true;
    let keeps_state = declared.promises.effects.inaccessible.is_all();
    let is_muted = !run.memory.allowed_effects().inaccessible.is_all();
    if !call.interface.promises.noreturn && !declared.promises.noreturn {
        if !keeps_state {
            return compute_call(run, callee, declared, args);
        }
        let script = run.environment.script.as_ref();
        let is_scripted = script.is_some_and(|script| {
            script.calls.len() > run.events.calls.len() && !script.has_muted_call
        });
        if is_muted && (!is_scripted || run.events.has_muted_call) {
            run.events.has_muted_call = true;
            return compute_call(run, callee, declared, args);
        }
        require(!is_muted, "it has effects that a memory attribute rules out")?;
    }
    if run.events.calls.len() >= limits::EXTERNAL_CALLS {
        return Err(Stop::OutOfFuel);
    }
    run.memory.writes += 1;
    recorded_call(run, call)
}

fn recorded_call(run: &mut Process, call: &ExternalCall) -> Result<Lanes, Stop> {
    let (number, &ExternalCall { callee, interface, args, .. }) = (run.events.calls.len(), call);
    let mut record = blank_record(run, callee, interface, args);
    let done = match run.environment.script.take() {
        None => improvise(run, &mut record, call),
        Some(script) => {
            let replayed = replay(run, &mut record, script.calls.get(number), args);
            run.environment.script = Some(script);
            replayed
        }
    };
    let (returns, source) = (record.returns, record.result);
    run.known.extend(record.captured.iter().map(|&index| args[index]));
    record.captured.iter().for_each(|&index| run.memory.leak(args[index].provenance));
    run.events.calls.push(record);
    done?;
    if !returns {
        let must_return = run.memory.is_promised(|promises| promises.willreturn);
        require(!must_return, "a willreturn function does not return")?;
        return Err(Stop::Halted);
    }

    let scalars = &interface.result.scalars;
    if scalars.is_empty() {
        return Ok(Lanes::new());
    }
    let atoms = run.environment.input.answers[number].result.clone();
    let lanes: Lanes =
        atoms.iter().zip(scalars).map(|(atom, &scalar)| run.lane_of(atom, scalar)).collect();
    Ok(match source {
        ResultFrom::Argument(index) => args[index..].iter().take(scalars.len()).copied().collect(),
        ResultFrom::Fresh(size) if lanes[0].provenance.object != ObjectId::NONE => {
            let align = 1 << (lanes[0].bits | 4096).trailing_zeros();
            let object = run.memory.allocate(Kind::Heap, size, align)?;
            run.memory.object_mut(object).fill = Fill::Input(number as u64, None);
            [run.memory.pointer_to(object, 0)].into_iter().collect()
        }
        ResultFrom::Input | ResultFrom::Fresh(_) => lanes,
    })
}

fn blank_record(
    run: &mut Process,
    callee: Lane,
    interface: &Interface,
    args: &[Lane],
) -> CallRecord {
    let mut arguments = SmallVec::new();
    for (param, span) in interface.spans() {
        let is_anonymous =
            param.byval.is_some() || !param.terms.captures_other.contains(Captures::ADDRESS);
        for (&scalar, &lane) in param.layout.scalars.iter().zip(&args[span]) {
            arguments.push(Passed { scalar, lane, is_anonymous });
        }
    }
    args.iter().for_each(|lane| run.memory.object_mut(lane.provenance.object).leaked = true);
    CallRecord {
        site: run.alu.site,
        callee,
        arguments,
        windows: Vec::new(),
        output_len: run.events.output.len(),
        result_layout: interface.result.clone(),
        captured: Vec::new(),
        returns: true,
        result: ResultFrom::Input,
    }
}

/// Does what the input says of the call, as far as the source's attributes allow.
fn improvise(run: &mut Process, record: &mut CallRecord, call: &ExternalCall) -> Result<(), Stop> {
    let &ExternalCall { interface, args, .. } = call;
    let (number, environment) = (run.events.calls.len(), &mut run.environment);
    environment.dictionary.fit_answer(&mut environment.input, number, interface);
    let Answer { writes, returns, .. } = environment.input.answers[number];
    record.returns = !interface.promises.noreturn
        && (returns || run.memory.is_promised(|promises| promises.willreturn));
    let contract = &interface.result_contract;
    let gives_pointer = matches!(interface.result.scalars[..], [Scalar::Ptr { .. }]);
    if let Some(index) = returned_argument(interface) {
        record.result = ResultFrom::Argument(index);
    } else if interface.result_is_fresh && gives_pointer {
        let size = contract.dereferenceable.max(contract.dereferenceable_or_null);
        record.result = ResultFrom::Fresh(size.max(WINDOW));
    }

    // Nothing within a tail call may touch the stack of the function that made it.

    let is_off_limits = |known: &Lane| {
        let (id, memory) = (known.provenance.object, &run.memory);
        call.own_tail.is_some_and(|depth| memory.is_above(id, depth))
            || memory.object(id).kind == Kind::Stack
                && call.outer_tail.is_some_and(|depth| !memory.is_above(id, depth))
    };
    let known = run.known.iter().enumerate().filter(|(_, known)| !is_off_limits(known));
    let pointers = args.iter().enumerate().map(|(index, lane)| (Via::Argument(index), lane));
    let pointers = pointers.chain(known.map(|(index, lane)| (Via::Known(index), lane)));
    // No `memory` attribute keeps a callee from reading a constant.
    let effects = interface.promises.effects;
    let may_look = |pointer: &Lane| {
        !(effects.argument | effects.other).is_empty()
            || run.memory.object(pointer.provenance.object).kind.is_constant()
    };
    let windows =
        pointers.filter(|(_, pointer)| may_look(pointer) && room_behind(run, pointer) > 0);
    record.windows = windows
        .map(|(via, &pointer)| Window { via, pointer, read: Vec::new(), written: 0 })
        .collect();
    for window in &mut record.windows {
        window.read =
            peek(run, &window.pointer, room_behind(run, &window.pointer)).unwrap_or_default();
    }
    for (index, window) in record.windows.iter_mut().enumerate().filter(|_| writes) {
        let size = room_behind(run, &window.pointer);
        window.written = scribble(run, &window.pointer, size, index).map_or(0, |()| size);
    }

    // Some hold it undefined to pass on a pointer that may not be captured, with no such promise.
    let breaks_promise =
        |passed: &Passed| !passed.is_anonymous && run.memory.capturable(&passed.lane).is_empty();
    run.alu.doubt |= record.arguments.iter().any(breaks_promise);
    let may_keep = run.memory.allowed_effects().other.contains(ModRef::WRITE);
    let is_kept = |passed: &Passed| {
        !passed.is_anonymous
            && room_behind(run, &passed.lane) > 0
            && run.memory.capturable(&passed.lane).is_all()
    };
    let is_new = |passed: &Passed| may_keep && is_kept(passed) && !run.known.contains(&passed.lane);
    record.captured = (0..args.len()).filter(|&index| is_new(&record.arguments[index])).collect();
    Ok(())
}

/// Does what the source's call did. What the target's attributes forbid of that is undefined.
fn replay(
    run: &mut Process,
    record: &mut CallRecord,
    original: Option<&CallRecord>,
    args: &[Lane],
) -> Result<(), Stop> {
    let ty = |passed: &Passed| passed.scalar.ty();
    let is_same = |original: &&CallRecord| {
        original.callee.bits == record.callee.bits
            && original.arguments.iter().map(ty).eq(record.arguments.iter().map(ty))
            && original.result_layout.scalars == record.result_layout.scalars
    };
    let original = original.filter(is_same).ok_or(Stop::Strayed)?;
    (record.returns, record.result) = (original.returns, original.result);
    for window in &original.windows {
        let pointer = match window.via {
            Via::Argument(index) => args[index],
            Via::Known(index) => run.known.get(index).copied().unwrap_or_default(),
        };
        let read = peek(run, &pointer, window.read.len() as u64)?;
        record.windows.push(Window { pointer, read, ..*window });
    }
    for (index, window) in record.windows.iter().enumerate() {
        scribble(run, &window.pointer, window.written, index)?;
    }
    record.captured.clone_from(&original.captured);
    let may_keep =
        |&index: &usize| run.memory.capturable(&args[index]).contains(Captures::READ_PROVENANCE);
    let is_allowed = record.captured.iter().all(may_keep);
    require(is_allowed, "the callee keeps a pointer that may not be captured")
}

/// How much of a window there is behind a pointer.
fn room_behind(run: &Process, pointer: &Lane) -> u64 {
    let object = run.memory.object(pointer.provenance.object);
    let offset = object
        .offset_of(pointer.bits, 0)
        .filter(|_| pointer.is_definite() && object.life == Life::Alive);
    offset.map_or(0, |offset| WINDOW.min(object.size - offset))
}

fn peek(run: &mut Process, pointer: &Lane, size: u64) -> Result<Vec<Byte>, Stop> {
    let mut seen = Vec::with_capacity(size as usize);
    if size > 0 {
        match run.memory.reach(&mut run.alu, pointer, size, 1, ModRef::READ)? {
            Ok(at) => run.memory.visit(at, size, |_, bytes| seen.extend_from_slice(bytes))?,
            Err(cause) => seen.resize(size as usize, run.alu.poison(cause).into()),
        }
    }
    Ok(seen)
}

fn scribble(run: &mut Process, pointer: &Lane, size: u64, window: usize) -> Result<(), Stop> {
    let Some(at) = run.writable(pointer, size)? else { return Ok(()) };
    run.memory.visit(at, size, |done, bytes| {
        let values = scribbles(&run.environment.input, run.events.calls.len(), window, done);
        bytes.iter_mut().zip(values).for_each(|(byte, value)| *byte = Byte::of(value))
    })
}

/// What a call writes into one of its windows, from `start` on.
pub fn scribbles(
    input: &Input,
    call: usize,
    window: usize,
    start: usize,
) -> impl Iterator<Item = u8> {
    noise(input.seed | 1, mix(call as u64, window as u64), start as u64)
}
