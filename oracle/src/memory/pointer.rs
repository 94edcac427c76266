//! Pointer arithmetic, comparison and casts.
//!
//! An address is concrete, but where a [placed](super::Kind::is_placed) object lies is a free
//! choice. Whatever the source learns of such an address is unknown.

use misfold_ir::{Captures, Flags, IntPredicate};

use super::{Life, Memory, Object, ObjectId, Provenance};
use crate::arithmetic::Alu;
use crate::arithmetic::integer::{Word, compare};
use crate::lane::{Cause, Lane, State, mask, sign_extend};

/// One index of a `getelementptr`, no wider than the pointer's index type.
#[derive(Clone, Copy, Debug)]
pub struct Index {
    pub lane: Lane,
    pub bits: u32,
    pub stride: u64,
}

/// The rules of a `getelementptr`.
#[derive(Clone, Copy, Debug)]
pub struct Bounds {
    pub flags: Flags,
    pub index_bits: u32,
    /// Whether an object might lie at address zero.
    pub null_is_valid: bool,
}

impl Memory {
    /// The common `getelementptr`: definite and inside its object throughout, so no flag can object.
    #[inline(always)]
    pub fn offset_plainly(
        &self,
        base: &Lane,
        indices: impl Iterator<Item = Index>,
        flags: Flags,
    ) -> Option<Lane> {
        let object = self.object(base.provenance.object);
        let mut offset = object.offset_of(base.bits, 0).filter(|_| base.is_definite())?;
        for Index { lane, bits, stride } in indices {
            let index = (lane.bits as i64) << (64 - bits) >> (64 - bits);
            let is_plain = lane.is_definite() && (index >= 0 || !flags.contains(Flags::NUW));
            let step = index.checked_mul(stride.try_into().ok()?).filter(|_| is_plain)?;
            offset = offset.checked_add_signed(step).filter(|&offset| offset <= object.size)?;
        }
        Some(Lane { provenance: base.provenance, ..Lane::of(object.base + offset) })
    }

    pub fn offset_pointer(
        &self,
        alu: &mut Alu,
        base: Lane,
        indices: impl Iterator<Item = Index>,
        bounds: Bounds,
    ) -> Lane {
        let Bounds { flags, index_bits: width, .. } = bounds;
        let (is_signed, is_unsigned) =
            (flags.intersects(Flags::INBOUNDS | Flags::NUSW), flags.contains(Flags::NUW));
        let all = mask(width) as u64;
        let fits_signed = |value: i128| sign_extend(value as u128, width) == value;
        let extent = flags.contains(Flags::INBOUNDS).then(|| self.extent(alu, &base, bounds));
        let is_inside = |address: u64| {
            extent.flatten().is_none_or(|(low, high)| (low..=high).contains(&address))
        };

        let (mut address, mut total, mut state) = (base.bits as u64 & all, 0, base.state);
        let (mut fault, mut moves) = (None, false);
        let starts_inside = is_inside(address);
        for Index { lane, bits, stride } in indices {
            if lane.is_poison() {
                return lane;
            }
            state |= lane.state;
            let index = sign_extend(lane.bits, bits);
            let offset = index * i128::from(stride & all);
            let unsigned_offset = (index as u128 & mask(width)) * u128::from(stride & all);
            total = offset.wrapping_add(total);
            let sum = offset.wrapping_add(address.into());
            if is_signed
                && !(fits_signed(offset) && fits_signed(total) && (0..=all.into()).contains(&sum))
            {
                fault = Some(Cause::SignedWrap);
            }
            if is_unsigned && unsigned_offset + u128::from(address) > u128::from(all) {
                fault = Some(Cause::UnsignedWrap);
            }
            address = sum as u64 & all;

            moves |= if alu.rules.empty_stride_needs_bounds { index != 0 } else { offset != 0 };
            if moves && !is_inside(address) {
                fault = Some(Cause::OutOfBounds);
            }
        }
        if base.is_poison() {
            return base;
        }
        if !starts_inside && (moves || alu.rules.zero_index_needs_bounds) {
            fault = Some(Cause::OutOfBounds);
        }
        let result = Lane { bits: base.bits & !mask(width) | u128::from(address), ..base };
        match fault {
            Some(cause) => alu.poison(cause),
            None if state.is_empty() && (flags.is_empty() || extent.is_some()) => result,
            None => self.with_unknowns(alu, result, state, bounds),
        }
    }

    /// The lowest and the highest address that `inbounds` allows, or `None` for any.
    #[inline]
    fn extent(&self, alu: &Alu, base: &Lane, bounds: Bounds) -> Option<(u64, u64)> {
        let id = self.object_behind(alu, base, 0);
        let is_unknown =
            base.provenance.object == ObjectId::ANY || id == ObjectId::NONE && bounds.null_is_valid;
        if is_unknown && !alu.rules.strict_provenance || alu.rules.ignores_provenance {
            return None;
        }
        let object = self.object(id);
        Some((object.base, object.base.saturating_add(object.size)))
    }

    /// Allows for unknown operands, and for a wrap that depends on where the object lies.
    fn with_unknowns(&self, alu: &Alu, result: Lane, state: State, bounds: Bounds) -> Lane {
        let object = self.object(result.provenance.object);
        let may_wrap = alu.rules.covers_all_runs
            && object.kind.is_placed()
            && object.offset_of(result.bits, 0).is_none();
        let is_unknown = state.contains(State::UNKNOWN);
        let risk = if !bounds.flags.is_empty() && (may_wrap || is_unknown) {
            State::RISKY
        } else {
            State::empty()
        };
        result.widened(
            if is_unknown { mask(bounds.index_bits) } else { 0 },
            state | risk | State::INEXACT,
        )
    }

    /// The bits of a pointer's address that another run could have differently, or that the
    /// function has promised not to look at.
    fn hidden_bits(&self, pointer: &Lane) -> u128 {
        let object = self.object(pointer.provenance.object);
        if !self.capturable(pointer).contains(Captures::ADDRESS) {
            u128::MAX
        } else if object.kind.is_placed() {
            !u128::from(object.align - 1)
        } else {
            0
        }
    }

    /// `pointer` as an integer. Its object can from then on be reached by `inttoptr`.
    pub fn address_of(&mut self, alu: &mut Alu, pointer: Lane, width: u32) -> Lane {
        let address = Lane { provenance: Provenance::default(), ..pointer };
        if pointer.provenance.object <= ObjectId::ANY {
            return address;
        }
        let object = self.object_mut(pointer.provenance.object);
        (object.exposed, object.leaked) = (true, true);
        match self.hidden_bits(&pointer) & mask(width) {
            0 => address,
            hidden => alu.uncertain(address, hidden),
        }
    }

    pub fn pointer_from(&mut self, address: Lane) -> Lane {
        self.sightings.int_to_ptr = true;
        Lane { provenance: Provenance { object: ObjectId::ANY, loan: 0 }, ..address }
    }

    /// `llvm.ptrmask`, which keeps the provenance.
    pub fn mask_pointer(&self, alu: &mut Alu, pointer: Lane, kept: Lane, mask_bits: u32) -> Lane {
        if let Some(poison) = [pointer, kept].into_iter().find(Lane::is_poison) {
            return poison;
        }
        let cleared = (!kept.bits | kept.unknown) & mask(mask_bits);
        let result = Lane { bits: pointer.bits & (kept.bits | !mask(mask_bits)), ..pointer };
        let result = result.widened(kept.unknown, kept.state | State::INEXACT);
        if cleared & self.hidden_bits(&pointer) == 0 {
            result
        } else {
            alu.uncertain(result, mask(mask_bits))
        }
    }

    pub fn compare_pointers(
        &mut self,
        alu: &mut Alu,
        predicate: IntPredicate,
        flags: Flags,
        [a, b]: [Lane; 2],
        width: u32,
    ) -> Lane {
        if let Some(poison) = [a, b].into_iter().find(Lane::is_poison) {
            return poison;
        }
        let word = |lane: Lane| Word { value: ethnum::I256::from(lane.bits & mask(width)), width };
        let [left, right] = [a, b].map(word);
        let Ok(holds) = compare(predicate, flags, &left, &right) else {
            return alu.poison(Cause::SignsDiffer);
        };
        self.sightings.equal_strangers |= a.bits == b.bits && a.provenance != b.provenance;

        let is_input = |lane: &Lane| self.object(lane.provenance.object).kind.is_shared();
        if alu.probe.watches_strangers
            && a.provenance.object != b.provenance.object
            && is_input(&a)
            && is_input(&b)
        {
            alu.probe.compared(alu.site, [a.bits, b.bits], width, holds);
        }
        let state = a.state | b.state;
        let mut result =
            Lane::of(holds).widened(state.contains(State::UNKNOWN).into(), state | State::INEXACT);
        if alu.rules.covers_all_runs && !self.is_settled(predicate, &a, &b) {
            result = alu.uncertain(result, 1);
        }
        let sign_may_vary = result.unknown != 0
            || [a, b].iter().any(|lane| self.hidden_bits(lane) != 0)
                && a.provenance != b.provenance;
        if !flags.is_empty() && sign_may_vary { result.widened(0, State::RISKY) } else { result }
    }

    /// Whether a comparison comes out the same wherever the objects lie.
    fn is_settled(&self, predicate: IntPredicate, a: &Lane, b: &Lane) -> bool {
        let is_equality = matches!(predicate, IntPredicate::Eq | IntPredicate::Ne);
        let object = |lane: &Lane| -> &Object { self.object(lane.provenance.object) };
        let is_within = |lane: &Lane, size| object(lane).offset_of(lane.bits, size).is_some();
        let is_null = |lane: &Lane| lane.provenance.object <= ObjectId::ANY && lane.bits == 0;
        let is_visible = |lane: &Lane| self.capturable(lane).contains(Captures::ADDRESS);

        if !object(a).kind.is_placed() && !object(b).kind.is_placed() {
            return a.provenance == b.provenance
                || is_null(a)
                || is_null(b)
                || is_visible(a) && is_visible(b);
        }
        if a.provenance.object == b.provenance.object {
            return is_equality || !predicate.is_signed() && is_within(a, 0) && is_within(b, 0);
        }
        if is_null(a) || is_null(b) {
            return !predicate.is_signed() && is_within(if is_null(a) { b } else { a }, 0);
        }
        // Distinct live objects do not overlap, but constants can be merged.
        let is_distinct = |lane: &Lane| is_within(lane, 1) && object(lane).life == Life::Alive;
        is_equality
            && is_distinct(a)
            && is_distinct(b)
            && !(object(a).kind.is_constant() && object(b).kind.is_constant())
    }
}
