//! A stand-in that keeps no state, and so is a function of its arguments and of memory.
//!
//! A target may pass a refinement of what the source passes, which gives another digest. So where
//! the source passes anything that could be refined, its result is left open.

use misfold_ir::ModRef;

use super::Machine;
use super::stand_in::{Lanes, returned_argument};
use crate::contract::Interface;
use crate::input::{Input, Role};
use crate::lane::{Lane, mask};
use crate::memory::{Life, Location, ObjectId, mix};
use crate::stop::{Stop, require};

impl Machine<'_> {
    /// A call whose result, and the byte that it writes through each pointer, come from a digest.
    pub(super) fn compute_call(
        &mut self,
        callee: Lane,
        declared: &Interface,
        args: &[Lane],
    ) -> Result<Lanes, Stop> {
        require(
            !declared.result_is_fresh || !self.alu.is_strict(),
            "a function without state allocates",
        )?;
        let digest = self.digest(callee, declared, args);
        let settle = |machine: &mut Self, lane: Lane, bits| match digest.is_certain
            || !machine.alu.is_strict()
        {
            true => lane,
            false => {
                let open = machine.alu.uncertain(lane, mask(bits));
                machine.alu.maybe_poison(open)
            }
        };
        for (param, span) in
            declared.spans().filter(|_| !declared.promises.effects.inaccessible.is_all())
        {
            let writes = (declared.promises.effects.argument & param.terms.access)
                .contains(ModRef::WRITE)
                && param.byval.is_none();
            for (pointer, _) in args[span]
                .iter()
                .zip(&param.shape.scalars)
                .filter(|(_, scalar)| writes && scalar.is_ptr())
            {
                let byte = settle(self, Lane::of(digest.value as u8), 8).into();
                match self.writable(pointer, 1) {
                    Ok(at) => at.into_iter().try_for_each(|at| self.memory.set(at, 1, byte))?,
                    Err(_) => self.alu.doubt = true,
                }
            }
        }

        let scalars = &declared.result.scalars;
        if let Some(index) = returned_argument(declared) {
            return Ok(args[index..].iter().take(scalars.len()).copied().collect());
        }
        let lanes = (0..).zip(scalars).map(|(index, &scalar)| {
            let atom = self.outside.palette.draw_keyed(
                mix(digest.value, index),
                scalar,
                &declared.result_contract,
                Role::Computed,
                &Input::default(),
            );
            let lane = self.lane_of(&atom, scalar);
            settle(self, lane, scalar.bits())
        });
        Ok(lanes.collect())
    }

    /// What goes in is decided by the declaration alone, which both sides share.
    fn digest(&mut self, callee: Lane, declared: &Interface, args: &[Lane]) -> Digest {
        let effects = declared.promises.effects;
        let is_muted = effects.inaccessible.is_all();
        let mut digest = Digest {
            value: mix(self.outside.input.seed, callee.bits as u64),
            is_certain: !is_muted,
        };
        if effects.inaccessible.contains(ModRef::READ) {
            digest.add(self.outside.calls.len() as u64);
            digest.is_certain &= self.memory.allowed_effects().inaccessible.contains(ModRef::READ);
        }
        for (param, span) in declared.spans() {
            let reads = (effects.argument & param.terms.access).contains(ModRef::READ)
                || param.byval.is_some();
            for (lane, scalar) in args[span].iter().zip(&param.shape.scalars) {
                digest.is_certain &= lane.is_definite();
                let kind = self.memory.object(lane.provenance.object).kind;
                if scalar.is_ptr() && reads && lane.bits != 0 {
                    // A pointer to a copy may take this one's place, so only what is there counts.
                    self.digest_memory(&mut digest, lane, 1, false);
                } else {
                    digest.is_certain &= !kind.is_placed();
                    digest.add(mix(
                        lane.bits as u64,
                        (lane.bits >> 64) as u64 + u64::from(lane.is_poison()),
                    ));
                }
            }
        }
        for index in
            (0..self.outside.known_at_entry).filter(|_| effects.other.contains(ModRef::READ))
        {
            let known = self.outside.known[index];
            self.digest_memory(&mut digest, &known, self.room_behind(&known), true);
        }
        digest
    }

    fn digest_memory(
        &mut self,
        digest: &mut Digest,
        pointer: &Lane,
        size: u64,
        may_be_empty: bool,
    ) {
        let object = self.memory.object(pointer.provenance.object);
        let Some(offset) =
            object.offset_of(pointer.bits, size).filter(|_| object.life == Life::Alive && size > 0)
        else {
            return digest.is_certain &= may_be_empty;
        };
        if self.alu.is_strict() {
            digest.is_certain &= self
                .memory
                .reach(&mut self.alu, pointer, size, 1, ModRef::READ)
                .is_ok_and(|reach| reach.is_ok());
        }
        let seen = self.memory.visit(
            Location { object: pointer.provenance.object, offset },
            size,
            |_, bytes| {
                for byte in bytes {
                    let lane = Lane::from(*byte);
                    digest.is_certain &=
                        lane.is_definite() && lane.provenance.object == ObjectId::NONE;
                    digest.add(byte.value.into());
                }
            },
        );
        digest.is_certain &= seen.is_ok();
    }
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
