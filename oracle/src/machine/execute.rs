//! The steps that neither branch nor call.

use misfold_ir::Flags;

use super::Machine;
use crate::arithmetic::integer::{Word, binary, compare, evaluate};
use crate::arithmetic::{FloatOp, IntOp, LaneOp, Operation};
use crate::code::{Gep, Map, MapOp, Reg, Repack, Step};
use crate::lane::{Cause, Lane, Site, State, mask, sign_extend};
use crate::memory::{Index, Kind, Life, Provenance};
use crate::shape::Scalar;
use crate::stop::{Stop, require};

#[inline(always)]
fn definite_words(registers: &[Lane], left: Reg, right: Reg, width: u8) -> Option<[Word<i128>; 2]> {
    let (left, right) = (&registers[left as usize], &registers[right as usize]);
    (left.state | right.state).is_empty().then(|| [word(left, width), word(right, width)])
}

#[inline(always)]
fn word(lane: &Lane, width: u8) -> Word<i128> {
    // Saying that the width is from 1 to 64 spares each shift by it a test.
    Word { value: (lane.bits as u64).into(), width: (u32::from(width) - 1) % 64 + 1 }
}

impl Machine<'_> {
    /// Runs a step if it is a common one and nothing about it is unusual, and says whether it did.
    #[inline(always)]
    pub(super) fn execute_plainly(
        &mut self,
        step: &Step,
        site: Site,
        registers: &mut [Lane],
    ) -> bool {
        let (to, bits) = match *step {
            Step::Binary { op, flags, width, to, left, right } => {
                let Some([a, b]) = definite_words(registers, left, right, width) else {
                    return false;
                };
                let Ok(result) = binary(op, flags, &a, &b) else { return false };
                (to, result as u64)
            }
            Step::Compare { predicate, flags, width, to, left, right } => {
                let Some([a, b]) = definite_words(registers, left, right, width) else {
                    return false;
                };
                let Ok(holds) = compare(predicate, flags, &a, &b) else { return false };
                if self.probe.is_on {
                    self.probe.compared(
                        site,
                        [a.value as u128, b.value as u128],
                        width.into(),
                        holds,
                    );
                }
                (to, holds.into())
            }
            Step::Resize { signed, from_width, to_width, to, from } => {
                let Some([a, _]) = definite_words(registers, from, from, from_width) else {
                    return false;
                };
                let bits = if signed { sign_extend(a.value as u128, a.width) } else { a.value };
                (to, bits as u64 & (u64::MAX >> (64 - to_width)))
            }
            Step::Alloca { to, count: None, align_log2, has_markers: false, size } => {
                let Ok(slot) = self.memory.allocate(Kind::Stack, size, 1 << align_log2) else {
                    return false;
                };
                registers[to as usize] = self.memory.pointer_to(slot, 0);
                return true;
            }
            Step::Gep(ref gep) => {
                return gep.lanes == 1 && self.gep_plainly(gep, registers).is_some();
            }
            Step::Load(ref load) => return self.load_plainly(load, registers).is_some(),
            Step::Store(ref store) => return self.store_plainly(store, registers).is_some(),
            _ => return false,
        };
        registers[to as usize] = Lane::of(bits);
        true
    }

    #[inline(never)]
    pub fn execute(&mut self, step: &Step, registers: &mut [Lane]) -> Result<(), Stop> {
        match *step {
            Step::Binary { op, flags, width, to, left, right } => {
                self.narrow(
                    IntOp::Binary(op),
                    flags,
                    [width, width],
                    to,
                    [left, right],
                    registers,
                )?;
            }
            Step::Compare { predicate, flags, width, to, left, right } => {
                self.narrow(
                    IntOp::Compare(predicate),
                    flags,
                    [width, 1],
                    to,
                    [left, right],
                    registers,
                )?;
            }
            Step::Resize { signed, from_width, to_width, to, from } => {
                let op = if signed { IntOp::SExt } else { IntOp::Trunc };
                self.narrow(op, Flags::empty(), [from_width, to_width], to, [from], registers)?;
            }
            Step::Map(ref map) => self.map(map, registers)?,
            Step::Gather { to, ref from } => (to as usize..)
                .zip(from)
                .for_each(|(to, &from)| registers[to] = registers[from as usize]),
            Step::Repack(ref repack) => self.repack(repack, registers),
            Step::ExtractElement { to, vector, lanes, index, bits } => {
                let index = registers[index as usize];
                registers[to as usize] =
                    self.extract(&registers[vector as usize..][..lanes as usize], index, bits);
            }
            Step::InsertElement { to, vector, lanes, value, index, bits } => {
                let (value, index) = (registers[value as usize], registers[index as usize]);
                registers.copy_within(vector as usize..(vector + lanes) as usize, to as usize);
                self.insert(
                    &mut registers[to as usize..][..lanes as usize],
                    value,
                    index,
                    bits.into(),
                );
            }
            Step::Gep(ref gep) => self.gep(gep, registers),
            Step::Alloca { to, count, align_log2, has_markers, size } => {
                let count = count.map_or(Ok(1), |count| {
                    self.alu.demand(&registers[count as usize], "the count is poison or undef")
                })?;
                let size = size.saturating_mul(count.try_into().unwrap_or(u64::MAX));
                let slot = self.memory.allocate(Kind::Stack, size, 1 << align_log2);
                // No real stack is that large, so the source would not have survived.
                require(
                    slot.is_ok() || !self.alu.is_strict() || size < 1 << 20,
                    "the stack overflows",
                )?;
                let slot = slot?;
                self.memory.object_mut(slot).life =
                    if has_markers { Life::Dormant } else { Life::Alive };
                registers[to as usize] = self.memory.pointer_to(slot, 0);
            }
            Step::Load(ref load) => self.load(load, registers)?,
            Step::Store(ref store) => self.store(store, registers)?,
            Step::Masked(ref masked) => self.masked(masked, registers)?,
            Step::Restrict { at, ref shape, ref contract } => {
                self.restrict(&mut registers[at as usize..], shape, contract)?
            }
            Step::Assume(condition) => {
                require(
                    self.alu
                        .demand(&registers[condition as usize], "it assumes poison or undef")?
                        == 1,
                    "an assumption is false",
                )?;
            }
            Step::Stop(ref stop) => return Err(Stop::clone(stop)),
            Step::Note => return Err(Stop::Paused),
            Step::Call(_)
            | Step::Jump(_)
            | Step::Branch { .. }
            | Step::Switch(_)
            | Step::Return { .. } => {
                unreachable!("the frame's own loop handles control flow")
            }
        }
        Ok(())
    }

    fn narrow<const N: usize>(
        &mut self,
        op: IntOp,
        flags: Flags,
        widths: [u8; 2],
        to: Reg,
        operands: [Reg; N],
        registers: &mut [Lane],
    ) -> Result<(), Stop> {
        let [from, result] = widths.map(|width| Scalar::Int(width.into()));
        let op = LaneOp {
            operation: Operation::Int(op),
            flags,
            from,
            last_bits: from.bits(),
            to: result,
        };
        registers[to as usize] =
            self.alu.apply(&op, &mut operands.map(|operand| registers[operand as usize]))?;
        Ok(())
    }

    fn map(&mut self, map: &Map, registers: &mut [Lane]) -> Result<(), Stop> {
        let mut operands = [Lane::default(); 3];
        for lane in 0..map.lanes {
            if self.map_plainly(map, lane, registers).is_some() {
                continue;
            }
            operands
                .iter_mut()
                .zip(&map.operands)
                .for_each(|(value, operand)| *value = registers[operand.lane(lane)]);
            let [a, b, c] = operands;
            let (alu, memory) = (&mut self.alu, &mut self.memory);
            registers[(map.to + lane) as usize] = match map.op {
                MapOp::Lane(ref op) => {
                    let result = alu.apply(op, &mut operands[..map.operands.len()])?;
                    let compares = matches!(
                        op.operation,
                        Operation::Int(IntOp::Compare(_))
                            | Operation::Float(FloatOp::Compare(_), _)
                    );
                    if compares && self.probe.is_on && result.is_definite() {
                        self.probe.compared(
                            alu.site,
                            [a.bits, b.bits],
                            op.last_bits,
                            result.bits == 1,
                        );
                    }
                    result
                }
                MapOp::Select { bits } => alu.select(a, b, c, bits),
                MapOp::Freeze { bits } => alu.freeze(a, bits),
                MapOp::Uncertain { bits } => alu.uncertain(a, mask(bits)),
                MapOp::ComparePointers { predicate, flags, bits } => {
                    memory.compare_pointers(alu, predicate, flags, [a, b], bits)
                }
                MapOp::PtrToInt { bits, captures } => {
                    let loan = if captures { a.provenance.loan } else { 0 };
                    memory.address_of(
                        alu,
                        Lane { provenance: Provenance { loan, ..a.provenance }, ..a },
                        bits,
                    )
                }
                MapOp::IntToPtr => memory.pointer_from(a),
                MapOp::PtrMask { bits } => memory.mask_pointer(alu, a, b, bits),
                MapOp::AddrSpaceCast { bits } if a.bits <= mask(bits) => {
                    Lane { loose: a.loose & mask(bits), ..a }.tidied()
                }
                MapOp::AddrSpaceCast { .. } => {
                    return Err(Stop::unsupported("an addrspacecast that loses address bits"));
                }
            };
        }
        Ok(())
    }

    /// The common lane: a `select` on a definite condition, or definite integers within 64 bits.
    #[inline(always)]
    fn map_plainly(&mut self, map: &Map, lane: u32, registers: &mut [Lane]) -> Option<()> {
        let (to, operands) = ((map.to + lane) as usize, &map.operands[..]);
        let operand = |index: usize| &registers[operands[index.min(operands.len() - 1)].lane(lane)];
        match map.op {
            MapOp::Select { .. } if operand(0).is_definite() => {
                registers[to] = *operand(2 - operand(0).bits as usize);
            }
            MapOp::Lane(LaneOp {
                operation: Operation::Int(op),
                flags,
                from: Scalar::Int(width @ ..=64),
                to: Scalar::Int(to_width @ ..=64),
                ..
            }) if !matches!(op, IntOp::FixedPoint { .. }) => {
                let [a, b, c] = [0, 1, 2].map(operand);
                (a.state | b.state | c.state).is_empty().then_some(())?;
                let words = [a, b, c].map(|lane| word(lane, width as u8));
                let bits = evaluate(op, flags, to_width, words.each_ref()).ok()? as u64
                    & mask(to_width) as u64;
                if self.probe.is_on && matches!(op, IntOp::Compare(_)) {
                    self.probe.compared(self.alu.site, [a.bits, b.bits], width, bits == 1);
                }
                registers[to] = Lane::of(bits);
            }
            _ => return None,
        }
        Some(())
    }

    fn repack(&mut self, &Repack { to, from, to_row, from_row }: &Repack, registers: &mut [Lane]) {
        let mut lanes: smallvec::SmallVec<[Lane; 16]> =
            registers[from as usize..][..from_row.0 as usize].into();
        let result = &mut registers[to as usize..][..to_row.0 as usize];
        // On a big-endian target the first lane is the most significant.
        let order = |row: &mut [Lane]| {
            if self.shapes.layout.big_endian {
                row.reverse()
            }
        };
        order(&mut lanes);
        self.alu.repack(&lanes, from_row.1, result, to_row.1);
        order(result);
    }

    /// Which lane an index picks, and what a loose one adds to the state of a result.
    fn lane_index(&self, index: Lane, lanes: usize) -> Result<(usize, State), Lane> {
        match usize::try_from(index.bits) {
            _ if index.is_poison() => Err(index),
            Ok(at)
                if at < lanes && index.bits | index.loose >= lanes as u128 && index.loose != 0 =>
            {
                Ok((at, index.state | State::RISKY))
            }
            Ok(at) if at < lanes => Ok((at, index.state)),
            _ => Err(self.alu.poison(Cause::NoSuchLane)),
        }
    }

    fn extract(&self, vector: &[Lane], index: Lane, bits: u32) -> Lane {
        match self.lane_index(index, vector.len()) {
            Ok((at, state)) if state.is_empty() || vector[at].is_poison() => vector[at],
            Ok((at, state)) => {
                let others = vector.iter().filter(|_| index.loose != 0);
                others
                    .fold(vector[at], |all, &other| all.or_else(other, bits))
                    .loosened(0, state | State::INEXACT)
            }
            Err(poison) => poison,
        }
    }

    fn insert(&self, vector: &mut [Lane], value: Lane, index: Lane, bits: u32) {
        let (at, state) = match self.lane_index(index, vector.len()) {
            Ok(found) => found,
            Err(poison) => return vector.fill(poison),
        };
        let old = std::mem::replace(&mut vector[at], value);
        for (position, lane) in
            vector.iter_mut().enumerate().filter(|(_, lane)| !state.is_empty() && !lane.is_poison())
        {
            *lane = lane
                .or_else(if position == at { old } else { value }, bits)
                .loosened(0, state | State::INEXACT);
        }
    }

    #[inline(always)]
    fn gep_plainly(&self, gep: &Gep, registers: &mut [Lane]) -> Option<()> {
        let pointer = self.memory.offset_plainly(
            &registers[gep.base.first as usize],
            indices(gep, 0, registers),
            gep.bounds.flags,
        )?;
        registers[gep.to as usize] = pointer;
        Some(())
    }

    fn gep(&mut self, gep: &Gep, registers: &mut [Lane]) {
        for lane in 0..gep.lanes {
            let pointer = self.memory.offset_pointer(
                &mut self.alu,
                registers[gep.base.lane(lane)],
                indices(gep, lane, registers),
                gep.bounds,
            );
            registers[(gep.to + lane) as usize] = pointer;
        }
    }
}

#[inline(always)]
fn indices<'a>(gep: &'a Gep, lane: u32, registers: &'a [Lane]) -> impl Iterator<Item = Index> + 'a {
    gep.indices.iter().map(move |&(index, bits, stride)| Index {
        lane: registers[index.lane(lane)],
        bits,
        stride,
    })
}
