//! `__cxa_throw` and its kin, as the Itanium C++ ABI has them.

use misfold_ir::{ModRef, Type};

use crate::contract::Contract;
use crate::lane::{Lane, ObjectId};
use crate::layout::{Piece, Scalar};
use crate::memory::Kind;
use crate::noise::mix;
use crate::process::{Exception, Process};
use crate::rules::Side;
use crate::stop::Stop;

#[derive(Clone, Copy, Debug)]
pub enum Runtime {
    Allocate,
    Discard,
    Throw,
    Rethrow,
    Look,
    BeginCatch,
    EndCatch,
}

const NOTHING_CAUGHT: Stop = Stop::Undefined("no exception is being handled", None);

pub(super) fn runtime(
    run: &mut Process,
    function: Runtime,
    args: &[Lane],
) -> Result<Option<Lane>, Stop> {
    match function {
        Runtime::Allocate => {
            let size = run.count(&args[0])?;
            let object = run.memory.allocate(Kind::Heap, size, super::MALLOC_ALIGN)?;
            Ok(Some(run.memory.pointer_to(object, 0)))
        }
        Runtime::Discard => run.memory.free(&mut run.alu, &args[0]).map(|()| None),
        Runtime::Throw => {
            run.exceptions.push(Exception { pointer: args[0], class: Some([args[1], args[2]]) });
            Err(Stop::Unwinding(run.count(&args[0])?))
        }
        Runtime::Rethrow => {
            let address = *run.caught.last().ok_or(NOTHING_CAUGHT)?;
            // The handler that it leaves must not be the last to have had it.
            run.caught.insert(run.caught.len() - 1, address | RETHROWN);
            Err(Stop::Unwinding(address))
        }
        Runtime::Look => thrown_value(run, args[0]).map(Some),
        Runtime::BeginCatch => {
            let address = run.count(&args[0])?;
            run.caught.retain(|&it| it != address | RETHROWN);
            run.caught.push(address);
            thrown_value(run, args[0]).map(Some)
        }
        Runtime::EndCatch => run.caught.pop().map(|_| None).ok_or(NOTHING_CAUGHT),
    }
}

/// Marks, among the exceptions being handled, one that is in flight again. Addresses are even.
const RETHROWN: u64 = 1;

/// Takes the exception whose last handler `__cxa_end_catch` is about to end.
pub fn take_finished(run: &mut Process) -> Option<Exception> {
    let (&address, others) = run.caught.split_last()?;
    if others.iter().any(|other| other & !RETHROWN == address) {
        return None;
    }
    let index = run.exceptions.iter().position(|it| it.pointer.bits == u128::from(address))?;
    Some(run.exceptions.remove(index))
}

fn name_of<'m>(run: &Process<'m>, pointer: &Lane) -> &'m str {
    let global = run.addresses.definition(Side::Source, pointer.provenance.object);
    global.map_or("", |(_, global)| global.name())
}

/// The pointer that lies `index` pointers past `base`.
fn pointer_at(run: &mut Process, base: Lane, index: u64) -> Result<Lane, Stop> {
    let (piece, mut lane) = (Piece::single(Scalar::of(Type::PTR, run.data)?), [Lane::default()]);
    let reach = run.memory.reach(
        &mut run.alu,
        &base.advanced(index * piece.size()),
        piece.size(),
        1,
        ModRef::READ,
    )?;
    run.load_piece(&piece, reach, &Contract::NONE, &mut lane)?;
    Ok(lane[0])
}

/// A handler gets a thrown pointer itself, and the address of anything else.
fn thrown_value(run: &mut Process, pointer: Lane) -> Result<Lane, Stop> {
    let class =
        run.exceptions.iter().find(|it| it.pointer.bits == pointer.bits).and_then(|it| it.class);
    if class.is_some_and(|[ty, _]| name_of(run, &ty).starts_with("_ZTIP")) {
        pointer_at(run, pointer, 0)
    } else {
        Ok(pointer)
    }
}

/// Whether a clause with this type descriptor catches the exception at `address`.
pub fn catches(run: &mut Process, descriptor: &Lane, address: u64) -> Result<bool, Stop> {
    if descriptor.provenance.object == ObjectId::NONE {
        return Ok(true);
    }
    let class = run
        .exceptions
        .iter()
        .find(|it| it.pointer.bits == u128::from(address))
        .and_then(|it| it.class);
    let Some([mut ty, _]) = class else {
        // What a stand-in throws may derive from any types.
        return Ok(
            mix(mix(run.environment.input.seed, address), descriptor.bits as u64) >> 9 & 1 == 1
        );
    };
    while ty.bits != descriptor.bits {
        run.spend(1)?;
        let global = run.addresses.definition(Side::Source, ty.provenance.object);
        let name = name_of(run, &ty).trim_start_matches("_ZTI");
        if global.is_none_or(|(_, global)| global.is_declaration()) {
            // The runtime defines the descriptors of fundamental types, which have no bases.
            let is_fundamental = name.trim_start_matches(['P', 'K']).len() == 1;
            return if is_fundamental { Ok(false) } else { Err(unknown_bases()) };
        }
        let vtable = pointer_at(run, ty, 0)?;
        match name_of(run, &vtable) {
            name if name.contains("__si_class") => ty = pointer_at(run, ty, 2)?,
            name if name.contains("__vmi_class") || name.contains("__pointer") => {
                return Err(unknown_bases());
            }
            _ => return Ok(false),
        }
    }
    Ok(true)
}

fn unknown_bases() -> Stop {
    Stop::unsupported("an exception with several bases, or with one that is defined elsewhere")
}
