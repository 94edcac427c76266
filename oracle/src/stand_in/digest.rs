//! A stand-in that keeps no state, and so is a function of its arguments and of memory.
//!
//! A target may pass a refinement of what the source passes, which gives another digest. So where
//! the source passes anything that could be refined, its result is left open.

use misfold_ir::ModRef;

use super::{ExternalCall, Lanes, returned_argument, room_behind};
use crate::contract::Interface;
use crate::input::{Input, Role};
use crate::lane::{Lane, mask};
use crate::memory::{Life, Location, ObjectId};
use crate::noise::mix;
use crate::process::Process;
use crate::stop::{Stop, require};

/// A call whose result, and the byte that it writes through each pointer, come from a digest.
pub(super) fn compute_call(run: &mut Process, call: &ExternalCall) -> Result<Lanes, Stop> {
    let &ExternalCall { callee, declared, args, .. } = call;
    let allocates = declared.result_is_fresh && run.alu.rules.strict_attributes;
    require(!allocates, "a function without state allocates")?;
    let mut digest = digest_of(run, callee, declared, args);
    if let Some(name) = call.library {
        // LLVM may put the true result in its place, and a call in the place of a true result.
        if run
            .environment
            .script
            .as_ref()
            .is_some_and(|script| !script.library_digests.contains(&digest.value))
        {
            return Err(Stop::unsupported(format!("a call to {name}")));
        }
        run.events.library_digests.insert(digest.value);
        digest.is_certain = false;
        run.alu.doubt |= declared.promises.effects.argument.contains(ModRef::WRITE);
    }
    let settle = |run: &mut Process, lane: Lane, bits| {
        if digest.is_certain {
            return lane;
        }
        let open = run.alu.uncertain(lane, mask(bits));
        run.alu.maybe_poison(open)
    };
    for (param, span) in
        declared.spans().filter(|_| !declared.promises.effects.inaccessible.is_all())
    {
        let writes = (declared.promises.effects.argument & param.terms.access)
            .contains(ModRef::WRITE)
            && param.byval.is_none();
        let lanes = args[span].iter().zip(&param.layout.scalars);
        for (pointer, _) in lanes.filter(|(_, scalar)| writes && scalar.is_ptr()) {
            let byte = settle(run, Lane::of(digest.value as u8), 8).into();
            match run.writable(pointer, 1) {
                Ok(at) => at.into_iter().try_for_each(|at| run.memory.set(at, 1, byte))?,
                Err(_) => run.alu.doubt = true,
            }
        }
    }

    let scalars = &declared.result.scalars;
    if let Some(index) = returned_argument(declared) {
        return Ok(args[index..].iter().take(scalars.len()).copied().collect());
    }
    let lanes = (0..).zip(scalars).map(|(index, &scalar)| {
        let (key, contract) = (mix(digest.value, index), &declared.result_contract);
        let dictionary = &run.environment.dictionary;
        let atom = dictionary.draw_keyed(key, scalar, contract, Role::Computed, &Input::default());
        let lane = run.lane_of(&atom, scalar);
        settle(run, lane, scalar.bits())
    });
    Ok(lanes.collect())
}

/// What goes in is decided by the declaration alone, which both sides share.
fn digest_of(run: &mut Process, callee: Lane, declared: &Interface, args: &[Lane]) -> Digest {
    let effects = declared.promises.effects;
    let is_muted = effects.inaccessible.is_all();
    let mut digest = Digest {
        value: mix(run.environment.input.seed, callee.bits as u64),
        is_certain: !is_muted,
    };
    if effects.inaccessible.contains(ModRef::READ) {
        digest.add(run.events.calls.len() as u64);
        digest.is_certain &= run.memory.allowed_effects().inaccessible.contains(ModRef::READ);
    }
    for (param, span) in declared.spans() {
        let reads =
            (effects.argument & param.terms.access).contains(ModRef::READ) || param.byval.is_some();
        for (lane, scalar) in args[span].iter().zip(&param.layout.scalars) {
            digest.is_certain &= lane.is_definite();
            let kind = run.memory.object(lane.provenance.object).kind;
            if scalar.is_ptr() && reads && lane.bits != 0 {
                // A pointer to a copy may take this one's place, so only what is there counts.
                digest_memory(run, &mut digest, lane, 1, false);
                // Some inputs have it look further, at one byte that is the same on both sides.
                let roll = mix(run.environment.input.seed, 0);
                if run.environment.input.seed % 4 == 3 {
                    digest_memory(
                        run,
                        &mut digest,
                        &lane.advanced((roll >> 8) % (4 << (roll % 6))),
                        1,
                        false,
                    );
                }
            } else {
                digest.is_certain &= !kind.is_placed();
                let high = (lane.bits >> 64) as u64 + u64::from(lane.is_poison());
                digest.add(mix(lane.bits as u64, high));
            }
        }
    }
    for index in (0..run.known_at_entry).filter(|_| effects.other.contains(ModRef::READ)) {
        let known = run.known[index];
        digest_memory(run, &mut digest, &known, room_behind(run, &known), true);
    }
    digest
}

fn digest_memory(
    run: &mut Process,
    digest: &mut Digest,
    pointer: &Lane,
    size: u64,
    may_be_empty: bool,
) {
    let object = run.memory.object(pointer.provenance.object);
    let Some(offset) =
        object.offset_of(pointer.bits, size).filter(|_| object.life == Life::Alive && size > 0)
    else {
        return digest.is_certain &= may_be_empty;
    };
    if run.alu.rules.read_against_attribute_is_undefined {
        let reach = run.memory.reach(&mut run.alu, pointer, size, 1, ModRef::READ);
        digest.is_certain &= reach.is_ok_and(|reach| reach.is_ok());
    }
    let at = Location { object: pointer.provenance.object, offset };
    let seen = run.memory.visit(at, size, |_, bytes| {
        for byte in bytes {
            let lane = Lane::from(*byte);
            digest.is_certain &= lane.is_definite() && lane.provenance.object == ObjectId::NONE;
            digest.add(byte.value.into());
        }
    });
    digest.is_certain &= seen.is_ok();
}

struct Digest {
    value: u64,
    /// Whether every refinement of this run has the same value.
    is_certain: bool,
}

impl Digest {
    fn add(&mut self, value: u64) {
        self.value = mix(self.value, value);
    }
}
