//! The library functions and intrinsics that allocate, copy, or end the program.

pub mod exceptions;
mod printf;
mod strings;
pub mod table;

use misfold_ir::ModRef;

use self::exceptions::{Runtime, runtime};
use self::printf::{Output, print};
use self::strings::{StringOp, string};
use crate::contract::Interface;
use crate::lane::{Cause, Lane, mask};
use crate::layout::{Piece, Scalar};
use crate::memory::{Fill, Kind, Life, Location, ObjectId};
use crate::process::Process;
use crate::stop::{Stop, require};
use crate::varargs::VaList;

const MALLOC_ALIGN: u64 = 16;
/// What a shell reports for SIGABRT and for SIGILL.
pub const ABORT_STATUS: i32 = 134;
pub const TRAP_STATUS: i32 = 132;

#[derive(Clone, Copy, Debug)]
pub enum Builtin {
    Allocate(Allocation),
    Reallocate(Allocation),
    Free,
    Copy { may_overlap: bool, returns_end: bool },
    Set,
    SetPattern,
    Text(StringOp),
    Print(Output),
    Lifetime { starts: bool },
    StackSave,
    StackRestore,
    SideEffect,
    Exit,
    Abort,
    Trap,
    Exceptions(Runtime),
    VaStart(VaList),
    VaCopy(VaList),
    VaEnd(VaList),
}

/// What a builtin needs of the frame that calls it.
#[derive(Clone, Copy)]
pub struct Caller {
    /// The depth of the stack when it was entered.
    pub stack_depth: usize,
    pub varargs: Lane,
}

/// Which arguments say what to allocate.
#[derive(Clone, Copy, Debug)]
pub struct Allocation {
    pub size: usize,
    pub count: Option<usize>,
    pub align: Option<usize>,
    pub is_zeroed: bool,
    /// All that is promised if no argument says. A source cannot count on more.
    pub least_align: u64,
}

pub fn builtin(
    run: &mut Process,
    builtin: Builtin,
    interface: &Interface,
    args: &[Lane],
    caller: Caller,
) -> Result<Option<Lane>, Stop> {
    match builtin {
        Builtin::Allocate(allocation) => {
            return allocate(run, allocation, interface, args).map(Some);
        }
        Builtin::Reallocate(allocation) => {
            return reallocate(run, allocation, interface, args).map(Some);
        }
        Builtin::Free => free(run, &args[0])?,
        Builtin::Copy { may_overlap, returns_end } => {
            let size = block_size(run, args)?;
            let overlaps = (1..size.into()).contains(&args[0].bits.abs_diff(args[1].bits));
            require(
                may_overlap || !overlaps || !is_one_object(run, args),
                "memcpy's ranges overlap",
            )?;
            run.copy_bytes(&args[0], &args[1], size)?;
            return Ok(Some(args[0].advanced(if returns_end { size } else { 0 })));
        }
        Builtin::Set => {
            let size = block_size(run, args)?;
            let byte = Lane { unknown: args[1].unknown & 0xff, ..args[1] }.tidied().into();
            if let Some(at) = run.writable(&args[0], size)? {
                run.memory.set(at, size, byte)?;
            }
            return Ok(Some(args[0]));
        }
        Builtin::SetPattern => set_pattern(run, interface, args)?,
        Builtin::Text(op) => return string(run, op, interface, args).map(Some),
        Builtin::Print(output) => return print(run, output, interface, args).map(Some),
        Builtin::Lifetime { starts } => mark_lifetime(run, starts, args)?,
        Builtin::StackSave => {
            return Ok(Some(Lane::of((run.memory.stack_depth() - caller.stack_depth) as u64)));
        }
        Builtin::StackRestore => {
            let depth = run.count(&args[0])?.try_into().unwrap_or(usize::MAX);
            run.memory.unwind_stack(caller.stack_depth.saturating_add(depth), false);
        }
        Builtin::SideEffect => run.memory.writes += 1,
        Builtin::Exit => {
            let status = run.count(&args[0])? as i32;
            return Err(exit(run, status));
        }
        Builtin::Exceptions(function) => return runtime(run, function, args),
        Builtin::VaStart(list) => start_varargs(run, list, &args[0], caller.varargs)?,
        Builtin::VaCopy(list) => run.copy_bytes(&args[0], &args[1], list.size(run.data))?,
        // A list that is started and ended unused may be left alone.
        Builtin::VaEnd(list) if run.alu.rules.strict_library => {
            let size = list.size(run.data);
            if let Some(at) = run.writable(&args[0], size)? {
                run.memory.set(at, size, run.alu.poison(Cause::DeadMemory).into())?;
            }
        }
        Builtin::VaEnd(_) => {}
        Builtin::Abort => return Err(exit(run, ABORT_STATUS)),
        Builtin::Trap => return Err(exit(run, TRAP_STATUS)),
    }
    Ok(None)
}

/// The size that a `mem*` function is given. The intrinsics have a volatile flag after it.
fn block_size(run: &mut Process, args: &[Lane]) -> Result<u64, Stop> {
    run.events.has_volatile_blocks |= args.get(3).is_some_and(|flag| flag.bits != 0);
    run.count(&args[2])
}

fn is_one_object(run: &Process, pointers: &[Lane]) -> bool {
    let object = |pointer| run.memory.object_behind(&run.alu, pointer, 0);
    object(&pointers[0]) == object(&pointers[1])
}

fn exit(run: &Process, status: i32) -> Stop {
    if run.memory.is_promised(|promises| promises.willreturn) {
        return Stop::undefined("a willreturn function does not return");
    }
    Stop::Exited(status)
}

/// The heap and the standard streams are memory that the module cannot reach.
fn use_hidden_state(run: &mut Process) -> Result<(), Stop> {
    run.memory.writes += 1;
    let is_allowed = !run.alu.rules.strict_attributes
        || run.memory.allowed_effects().inaccessible.contains(ModRef::WRITE);
    require(is_allowed, "it has effects that a memory attribute rules out")
}

fn set_pattern(run: &mut Process, interface: &Interface, args: &[Lane]) -> Result<(), Stop> {
    let (pattern, count) = (&interface.params[1].layout, run.count(&args[args.len() - 2])?);
    let stride = pattern.size.next_power_of_two();
    let Some(at) = run.writable(&args[0], count.saturating_mul(stride))? else {
        return Ok(());
    };
    for index in 0..count {
        run.store_value(pattern, at.plus(index * stride), &args[1..])?;
    }
    Ok(())
}

fn allocate(
    run: &mut Process,
    allocation: Allocation,
    interface: &Interface,
    args: &[Lane],
) -> Result<Lane, Stop> {
    use_hidden_state(run)?;
    let is_source = run.alu.rules.strict_library && !run.is_alone;
    let usual_align = allocation.least_align.max(if is_source { 1 } else { MALLOC_ALIGN });
    let mut argument =
        |index: Option<usize>, default| index.map_or(Ok(default), |index| run.count(&args[index]));
    let size = argument(Some(allocation.size), 0)?.saturating_mul(argument(allocation.count, 1)?);
    let align = argument(allocation.align, usual_align)?;
    run.has_allocated = true;
    let fill = if allocation.is_zeroed { Fill::Zero } else { Fill::Undef };
    let may_fail = !interface.result_contract.nonnull;
    let is_possible = align.is_power_of_two() && !(run.allocation_fails && may_fail);
    match is_possible.then(|| run.memory.allocate(Kind::Heap, size, align)) {
        Some(Ok(object)) => {
            run.memory.object_mut(object).fill = fill;
            Ok(run.memory.pointer_to(object, 0))
        }
        // An optimizer that removes an allocation may have it succeed, however large it is.
        _ => {
            run.alu.doubt |= !may_fail;
            Ok(run.alu.uncertain(Lane::default(), mask(64)))
        }
    }
}

fn reallocate(
    run: &mut Process,
    allocation: Allocation,
    interface: &Interface,
    args: &[Lane],
) -> Result<Lane, Stop> {
    let new = allocate(run, allocation, interface, args)?;
    if new.bits != 0 && run.alu.demand(&args[0], "the pointer is poison or undef")? != 0 {
        let old = run.memory.locate(&mut run.alu, &args[0], 0)?;
        let old_size = run.memory.object(old.object).size - old.offset;
        let new_size = run.memory.object(new.provenance.object).size;
        let mut bytes = Vec::new();
        run.spend(old_size.min(new_size))?;
        run.memory.read(old, old_size.min(new_size), &mut bytes)?;
        run.memory.write(Location { object: new.provenance.object, offset: 0 }, &bytes)?;
        free(run, &args[0])?;
    }
    Ok(new)
}

fn free(run: &mut Process, pointer: &Lane) -> Result<(), Stop> {
    if run.alu.demand(pointer, "it frees poison or undef")? == 0 {
        return Ok(());
    }
    use_hidden_state(run)?;
    run.memory.free(&mut run.alu, pointer)
}

fn start_varargs(
    run: &mut Process,
    list: VaList,
    pointer: &Lane,
    varargs: Lane,
) -> Result<(), Stop> {
    let size = list.size(run.data);
    let Some(at) = run.writable(pointer, size)? else { return Ok(()) };
    run.memory.set(at, size, Lane::default().into())?;
    for &(offset, value) in list.counters() {
        run.store_piece(&Piece::single(Scalar::Int(32)), at.plus(offset), &[Lane::of(value)])?;
    }
    let piece = Piece::single(Scalar::of(misfold_ir::Type::PTR, run.data)?);
    run.store_piece(&piece, at.plus(list.cursor()), &[varargs])
}

fn mark_lifetime(run: &mut Process, starts: bool, args: &[Lane]) -> Result<(), Stop> {
    let Some(pointer) = args.last().filter(|pointer| pointer.is_definite()) else {
        return Ok(());
    };
    let id = pointer.provenance.object;
    let object = run.memory.object(id);
    if object.kind == Kind::Stack
        && pointer.bits == u128::from(object.base)
        && object.life != Life::Freed
    {
        run.memory.renew(id, if starts { Life::Alive } else { Life::Dormant });
    } else if let Some(offset) = object
        .offset_of(pointer.bits, 0)
        .filter(|_| run.alu.rules.markers_kill_any_memory && id > ObjectId::ANY)
    {
        // Before LLVM 22 a marker could name any memory, which then held poison.
        let size = if args.len() == 2 { args[0].bits as u64 } else { 1 << 16 };
        let (size, poison) = (size.min(object.size - offset), run.alu.poison(Cause::DeadMemory));
        run.spend(size)?;
        run.memory.check_room(size)?;
        run.memory.set(Location { object: id, offset }, size, poison.into())?;
        run.memory.note_access(Location { object: id, offset }, size, ModRef::WRITE);
    }
    Ok(())
}
