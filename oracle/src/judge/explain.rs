//! Puts a difference between two runs into words.

use misfold_ir::ModRef;

use super::pair::Pair;
use crate::executor::Entry;
use crate::input::Input;
use crate::interpreter::Interpreter;
use crate::lane::Lane;
use crate::layout::Scalar;
use crate::memory::Location;
use crate::observation::{Observation, Via};
use crate::refine::Difference;
use crate::rules::Side;
use crate::show::Describer;
use crate::stop::Stop;
use crate::verdict::{Divergence, Mismatch};

/// Memory is shown in aligned groups of this many bytes.
const GROUP: usize = 8;
/// How much output is shown, from a little before where it differs.
const OUTPUT_BYTES: usize = 80;

/// Describes the pair's last comparison.
pub fn explain(pair: &mut Pair, entry: &Entry, difference: &Difference) -> Divergence {
    let (source, target) = (&pair.source.run.events, &pair.target.run.events);
    let shared_output =
        source.output.iter().zip(&target.output).take_while(|(a, b)| a == b).count();
    let mut input = pair.environment.input.clone();
    input.answers.truncate(source.calls.len());
    let place = place_in_call(&mut pair.source, difference).unwrap_or_default();
    let [expected, actual] = [&mut pair.source, &mut pair.target].map(|side| {
        account(side, &entry.interface.result.scalars, difference, shared_output) + &place
    });

    let mut target = pair.target.observation();
    let poison = lane_at(&mut target, difference).filter(Lane::is_poison);
    let call = difference.call().and_then(|call| Some(target.events.calls.get(call)?.site));
    let (end, program) = (target.end.clone(), &pair.target.program);
    let origin = match (&end, poison) {
        (Err(Stop::Undefined(what, birth)), _) => birth
            .and_then(|birth| program.origin_of_poison(birth))
            .or_else(|| program.origin_at(pair.target.run.alu.site, what.to_string())),
        (_, Some(poison)) => program.origin_of_poison(poison.birth),
        _ => call.and_then(|site| program.origin_at(site, "this call differs".into())),
    };
    let mismatch = match difference {
        _ if poison.is_some() => Mismatch::Poison,
        Difference::Ending if matches!(end, Err(Stop::Undefined(..) | Stop::Crashed(_))) => {
            Mismatch::UndefinedBehaviour
        }
        Difference::Ending => Mismatch::Termination,
        Difference::Result { .. } => Mismatch::Value,
        Difference::Memory(_) | Difference::Freed(_) => Mismatch::Memory,
        Difference::Call(_) | Difference::Argument { .. } | Difference::CallMemory { .. } => {
            Mismatch::Calls
        }
        Difference::Output | Difference::Volatile => Mismatch::Calls,
        Difference::NewStore(_) => Mismatch::NewStore,
        Difference::Synchronization(_) => Mismatch::Synchronization,
        Difference::FloatExceptions(_) => Mismatch::FloatExceptions,
    };
    let cost = pair.source.observation().cost;
    let function = pair.source.program.module()[entry.function].name().clone();
    let (input, departure, unmodelled) = (Input { cost: Some(cost), ..input }, None, Vec::new());
    Divergence {
        function,
        input,
        mismatch,
        expected,
        actual,
        origin,
        departure,
        unmodelled,
        seen: None,
    }
}

/// The target's lane or byte that differs.
fn lane_at(target: &mut Observation, difference: &Difference) -> Option<Lane> {
    let calls = &target.events.calls;
    Some(match *difference {
        Difference::Result { lane } => target.result[lane],
        Difference::Argument { call, lane } => calls[call].arguments[lane].lane,
        Difference::CallMemory { call, window, offset } => {
            calls[call].windows[window].read[offset].into()
        }
        Difference::Memory([_, at]) => target.memory.bytes_from(at).ok()?[0].into(),
        _ => return None,
    })
}

/// Where a callee sees the bytes that differ. The source says, as machine code has no local objects.
fn place_in_call(source: &mut Interpreter, difference: &Difference) -> Option<String> {
    let Difference::CallMemory { call, window, offset } = *difference else { return None };
    let addresses = source.program.addresses.clone();
    let Observation { events, memory, .. } = source.observation();
    let (window, start) = (&events.calls[call].windows[window], offset / GROUP * GROUP);
    let (object, address) = (window.pointer.provenance.object, window.pointer.bits as u64);
    let offset = address.wrapping_sub(memory.object(object).base).wrapping_add(start as u64);
    Some(match window.via {
        Via::Argument(index) => {
            format!(" at offset {} of argument {}", window.offset + start as i64, index + 1)
        }
        Via::Stored { .. } if !memory.object(object).kind.is_shared() => {
            format!(" at offset {offset} of an object that it reaches through a stored pointer")
        }
        Via::Known(_) | Via::Stored { .. } => {
            let words = Describer { addresses: &addresses, memory };
            format!(" at {}", words.show_location(Location { object, offset }))
        }
    })
}

/// What one side did, as far as it bears on the difference.
fn account(
    side: &mut Interpreter,
    scalars: &[Scalar],
    difference: &Difference,
    shared_output: usize,
) -> String {
    let (addresses, which) = (side.program.addresses.clone(), side.program.side);
    let Observation { end, result, events, memory, .. } = side.observation();
    if let Difference::Memory(places) = *difference {
        let at = places[which as usize];
        let start = Location { offset: at.offset / GROUP as u64 * GROUP as u64, ..at };
        let size = (memory.object(start.object).size - start.offset).min(GROUP as u64) as usize;
        let bytes =
            memory.bytes_from(start).map(|bytes| bytes[..size].to_vec()).unwrap_or_default();
        let words = Describer { addresses: &addresses, memory };
        return format!(
            "leaves the bytes {} at {}",
            words.show_bytes(&bytes),
            words.show_location(start)
        );
    }
    let words = Describer { addresses: &addresses, memory };
    let ending = match end {
        Ok(()) if scalars.is_empty() => "returns".into(),
        Ok(()) => format!("returns {}", words.show(result, scalars)),
        Err(Stop::Undefined(what, _)) => format!("is undefined: {what}"),
        Err(Stop::Crashed(how)) => how.to_string(),
        Err(Stop::Waiting) => "loops until another thread changes what it loads".into(),
        Err(Stop::Endless) => "loops for ever".into(),
        Err(Stop::Exited(status)) => format!("exits with status {status}"),
        Err(Stop::Halted) => format!("ends in call {}, which never returns", events.calls.len()),
        Err(Stop::Unwinding(_)) => "unwinds".into(),
        Err(_) => "stops".into(),
    };
    match *difference {
        Difference::Ending | Difference::Result { .. } | Difference::Memory(_) => ending,
        Difference::Freed(object) => {
            let verb = if which == Side::Source { "keeps" } else { "frees" };
            format!("{verb} {}", words.show_location(Location { object, offset: 0 }))
        }
        Difference::Call(call) | Difference::Argument { call, .. } => {
            match events.calls.get(call) {
                Some(record) => format!("makes call {} as {}", call + 1, words.show_call(record)),
                None => format!("{ending} and makes no call {}", call + 1),
            }
        }
        Difference::CallMemory { call, window, offset } => {
            let (record, start) = (&events.calls[call], offset / GROUP * GROUP);
            let (read, shown) = (&record.windows[window].read, words.show_call(record));
            let bytes = words.show_bytes(&read[start..read.len().min(start + GROUP)]);
            format!("makes call {} as {shown} with the bytes {bytes}", call + 1)
        }
        Difference::NewStore(at) if which == Side::Source => {
            format!("never writes {}", words.show_location(at))
        }
        Difference::NewStore(at) => format!(
            "writes {}, which may be read-only or in use by another thread",
            words.show_location(at)
        ),
        Difference::Synchronization(index) => {
            let operations = &memory.threads.operations;
            if which == Side::Source {
                let (wanted, note) = (&operations[index], ", which releases earlier stores");
                let note =
                    if wanted.published.is_empty() && wanted.block.is_none() { "" } else { note };
                return format!("makes {}{note}", words.show_operation(wanted));
            }
            let shown: Vec<_> =
                operations.iter().take(GROUP).map(|it| words.show_operation(it)).collect();
            format!("makes nothing as strong in its place: it has [{}]", shown.join(", "))
        }
        Difference::FloatExceptions(None) => format!("raises {}", events.float_exceptions),
        Difference::FloatExceptions(Some(call)) => {
            format!("raises {} before call {}", events.calls[call].float_exceptions, call + 1)
        }
        Difference::Output => {
            let rest = &events.output[shared_output.saturating_sub(OUTPUT_BYTES / 2)..];
            format!("prints \"{}\"", rest[..rest.len().min(OUTPUT_BYTES)].escape_ascii())
        }
        Difference::Volatile => {
            let show = |&(access, at, size): &(ModRef, Location, u64)| {
                let verb = if access == ModRef::READ { "read" } else { "write" };
                format!("{verb} {size} bytes at {}", words.show_location(at))
            };
            let shown: Vec<_> = events.volatile.iter().take(GROUP).map(show).collect();
            format!("makes {} volatile accesses [{}]", events.volatile.len(), shown.join(", "))
        }
    }
}
