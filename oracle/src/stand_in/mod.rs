//! What an undefined function does.
//!
//! One that may keep state of its own is *recorded*. The source's run notes what it was given and
//! what memory it read and wrote, and the target's run replays that, for the judge to compare. Any
//! other can be moved, merged or dropped, and is left to [`digest`].
//!
//! A stand-in need not do all that it may, so wherever its rights are unclear it does less.

mod digest;
mod windows;

use misfold_ir::{Captures, MemoryEffects, ModRef, Name};
use smallvec::SmallVec;

use self::digest::compute_call;
pub use self::windows::scribbles;
use self::windows::{WINDOW, room_behind, scribble};
use crate::contract::Interface;
use crate::input::{Answer, Exit, ROUNDINGS};
use crate::lane::Lane;
use crate::layout::Scalar;
use crate::libc::is_closely_known;
use crate::limits;
use crate::memory::{Fill, Kind, ObjectId};
use crate::noise::mix;
use crate::observation::{CallRecord, Passed, ResultFrom, Via, Window};
use crate::process::{Exception, Process};
use crate::stop::{Stop, require};

/// Exceptions that stand-ins throw have addresses from here on, where no object lies.
const EXCEPTIONS: u64 = 16;
/// The size of what a function of the C library returns a pointer to.
const LIBRARY_OBJECT: u64 = 1024;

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
    /// Whether an exception would be defined and modelled.
    pub may_unwind: bool,
    /// The buffer of the latest `setjmp` whose function has not ended.
    pub jump_buffer: Option<Lane>,
    /// The callee's name, if LLVM knows the function.
    pub library: Option<&'a Name>,
}

fn returned_argument(interface: &Interface) -> Option<usize> {
    interface.spans().find(|(param, _)| param.returned).map(|(_, span)| span.start)
}

pub fn stand_in(run: &mut Process, call: &ExternalCall) -> Result<Lanes, Stop> {
    let declared = call.declared;
    if let Some(name) = call.library {
        enter_library(run, name, call.args)?;
    }
    run.has_stand_in_looked = true;
    let keeps_state = declared.promises.effects.inaccessible.is_all();
    let is_muted = !run.memory.allowed_effects().inaccessible.is_all();
    if !call.interface.promises.noreturn && !declared.promises.noreturn {
        if !keeps_state {
            return compute_call(run, call);
        }
        let script = run.environment.script.as_ref();
        let is_scripted = script.is_some_and(|script| {
            script.calls.len() > run.events.calls.len() && !script.has_muted_call
        });
        if is_muted && (!is_scripted || run.events.has_muted_call) {
            run.events.has_muted_call = true;
            return compute_call(run, call);
        }
        require(!is_muted, "it has effects that a memory attribute rules out")?;
    }
    if run.events.calls.len() >= limits::EXTERNAL_CALLS {
        return Err(Stop::OutOfFuel);
    }
    run.memory.writes += 1;
    recorded_call(run, call)
}

/// LLVM may assume that a library function's arguments are defined, and that its pointers lead somewhere.
fn enter_library(run: &mut Process, name: &Name, args: &[Lane]) -> Result<(), Stop> {
    run.events.library_call.get_or_insert_with(|| name.clone());
    if run.alu.rules.strict_library {
        for arg in args {
            run.alu.demand_defined(arg, "a library function is given poison or undef")?;
        }
        run.alu.doubt |= is_closely_known(name);
    }
    Ok(())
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
    run.alu.environment.mode = record.rounding;
    let (exit, source) = (record.exit, record.result);
    run.known.extend(record.captured.iter().map(|&index| args[index]));
    record.captured.iter().for_each(|&index| run.memory.leak(args[index].provenance));
    run.events.calls.push(record);
    done?;
    match exit {
        Exit::Returns => {}
        Exit::Unwinds => return Err(throw(run, number as u64)),
        Exit::Jumps => {
            return Err(call
                .jump_buffer
                .map_or(Stop::Lost, |buffer| Stop::Jumping(buffer.bits as u64, 1)));
        }
        Exit::Halts => {
            let must_return = run.memory.is_promised(|promises| promises.willreturn);
            require(!must_return, "a willreturn function does not return")?;
            return Err(Stop::Halted);
        }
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

fn throw(run: &mut Process, number: u64) -> Stop {
    let address = EXCEPTIONS + number;
    if run.exceptions.iter().all(|it| it.pointer.bits != u128::from(address)) {
        run.exceptions.push(Exception { pointer: Lane::of(address), class: None });
    }
    Stop::Unwinding(address)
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
        float_exceptions: std::mem::take(&mut run.alu.environment.exceptions),
        rounding: run.alu.environment.mode,
        result_layout: interface.result.clone(),
        captured: Vec::new(),
        freed: None,
        exit: Exit::Returns,
        result: ResultFrom::Input,
    }
}

/// Does what the input says of the call, as far as the source's attributes allow.
fn improvise(run: &mut Process, record: &mut CallRecord, call: &ExternalCall) -> Result<(), Stop> {
    let &ExternalCall { interface, args, .. } = call;
    let (number, environment) = (run.events.calls.len(), &mut run.environment);
    environment.dictionary.fit_answer(&mut environment.input, number, interface);
    let Answer { writes, frees, exit, .. } = environment.input.answers[number];
    record.exit = possible_exit(run, call, exit);
    run.environment.input.answers[number].exit = record.exit;
    let contract = &interface.result_contract;
    let gives_pointer = matches!(interface.result.scalars[..], [Scalar::Ptr { .. }]);
    if let Some(index) = returned_argument(interface) {
        record.result = ResultFrom::Argument(index);
    } else if gives_pointer && call.library.is_some() {
        record.result = ResultFrom::Fresh(LIBRARY_OBJECT);
    } else if interface.result_is_fresh && gives_pointer {
        let size = contract.dereferenceable.max(contract.dereferenceable_or_null);
        record.result = ResultFrom::Fresh(size.max(WINDOW));
    }

    record.windows = windows::open(run, call)?;
    if call.library.is_some() {
        // Which of its arguments it writes through or keeps is known to LLVM, and not here.
        let is_stray =
            |passed: &Passed| passed.scalar.is_ptr() && room_behind(run, &passed.lane) == 0;
        run.alu.doubt |= record.arguments.iter().any(is_stray);
        return Ok(());
    }
    for (index, window) in record.windows.iter_mut().enumerate().filter(|_| writes) {
        window.is_written = scribble(run, &window.pointer, window.size, index).is_ok();
    }
    if writes && interface.is_strictfp && !run.environment.plain_callees {
        record.rounding =
            ROUNDINGS[(mix(run.environment.input.seed, number as u64) % 4) as usize].1;
    }
    if frees && !run.environment.plain_callees {
        let count = record.windows.len();
        let first = (mix(run.environment.input.seed, number as u64) >> 8) as usize % count.max(1);
        record.freed =
            (first..count).chain(0..first).find(|&index| try_to_free(run, &record.windows[index]));
    }

    // Some hold it undefined to pass on a pointer that may not be captured, with no such promise.
    let breaks_promise =
        |passed: &Passed| !passed.is_anonymous && run.memory.capturable(&passed.lane).is_empty();
    run.alu.doubt |= record.arguments.iter().any(breaks_promise);
    let may_keep = run.memory.allowed_effects().other.contains(ModRef::WRITE)
        && !run.environment.plain_callees;
    let is_kept = |passed: &Passed| {
        !passed.is_anonymous
            && room_behind(run, &passed.lane) > 0
            && run.memory.capturable(&passed.lane).is_all()
    };
    let is_new = |passed: &Passed| may_keep && is_kept(passed) && !run.known.contains(&passed.lane);
    record.captured = (0..args.len()).filter(|&index| is_new(&record.arguments[index])).collect();
    Ok(())
}

/// The way of ending that is nearest to `wanted` among those that the call may take.
fn possible_exit(run: &Process, call: &ExternalCall, wanted: Exit) -> Exit {
    let (interface, memory) = (call.interface, &run.memory);
    let must_end = memory.is_promised(|promises| promises.willreturn);
    let is_free = !run.environment.plain_callees && call.library.is_none();
    let can_reach = |buffer: Lane| {
        let id = buffer.provenance.object;
        call.args.iter().chain(&run.known).any(|known| known.provenance.object == id)
    };
    let may_jump = || {
        !must_end
            && !interface.nocallback
            && memory.allowed_effects() == MemoryEffects::ANY
            && call.jump_buffer.is_some_and(can_reach)
    };
    match wanted {
        Exit::Returns if !interface.promises.noreturn => Exit::Returns,
        _ if call.library.is_some() && !interface.promises.noreturn => Exit::Returns,
        Exit::Jumps if is_free && may_jump() => Exit::Jumps,
        Exit::Returns | Exit::Jumps | Exit::Unwinds
            if is_free && call.may_unwind && !interface.nounwind =>
        {
            Exit::Unwinds
        }
        _ if must_end && !interface.promises.noreturn => Exit::Returns,
        _ => Exit::Halts,
    }
}

/// Frees what a window looks into, unless anything says that the callee does not.
fn try_to_free(run: &mut Process, window: &Window) -> bool {
    let (pointer, memory) = (&window.pointer, &mut run.memory);
    let id = pointer.provenance.object;
    // That the caller's object is on the heap is only likely if the callee is handed it.
    let is_block = window.offset == 0
        && (matches!(window.via, Via::Argument(_)) || memory.object(id).kind == Kind::Heap);
    let is_spoken_for = memory.pinned.contains(&id)
        || memory.is_exclusive(id)
        || !memory.aliasing.active.is_empty()
        || memory.is_promised(|promises| promises.nofree);
    is_block
        && !is_spoken_for
        && id > ObjectId::ZERO
        && pointer.is_definite()
        && memory.free(&mut run.alu, pointer).is_ok()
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
    (record.exit, record.result, record.rounding) =
        (original.exit, original.result, original.rounding);
    windows::reopen(run, &original.windows, args, &mut record.windows)?;
    for (index, window) in record.windows.iter().enumerate().filter(|it| it.1.is_written) {
        scribble(run, &window.pointer, window.size, index)?;
    }
    if let Some(index) = original.freed {
        run.memory.free(&mut run.alu, &record.windows[index].pointer)?;
    }
    record.captured.clone_from(&original.captured);
    let may_keep =
        |&index: &usize| run.memory.capturable(&args[index]).contains(Captures::READ_PROVENANCE);
    let is_allowed = record.captured.iter().all(may_keep);
    require(is_allowed, "the callee keeps a pointer that may not be captured")
}
