//! The steps that neither branch, call, load nor store. Constant expressions are folded by them too.

use misfold_ir::Flags;

use crate::arithmetic::integer::{self, Word, binary, compare};
use crate::arithmetic::{Alu, FloatOp, IntOp, LaneOp, Operation};
use crate::code::{AliasTags, Gep, Map, MapOp, Operand, Reg, Repack, Step};
use crate::lane::{Cause, Lane, Site, State, mask, sign_extend};
use crate::layout::Scalar;
use crate::memory::{Claim, Index, Kind, Life, Memory, Provenance};
use crate::restrict::restrict;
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

/// Runs a step if it is a common one and nothing about it is unusual, and says whether it did.
#[inline(always)]
pub fn evaluate_plainly(
    alu: &mut Alu,
    memory: &mut Memory,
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
            if alu.probe.is_on {
                alu.probe.compared(site, [a.value as u128, b.value as u128], width.into(), holds);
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
            let Ok(slot) = memory.allocate(Kind::Stack, size, 1 << align_log2) else {
                return false;
            };
            registers[to as usize] = memory.pointer_to(slot, 0);
            return true;
        }
        Step::Gep(ref gep) => {
            return gep.lanes == 1 && gep_plainly(memory, gep, registers).is_some();
        }
        _ => return false,
    };
    registers[to as usize] = Lane::of(bits);
    true
}

#[inline(never)]
pub fn evaluate(
    alu: &mut Alu,
    memory: &mut Memory,
    step: &Step,
    registers: &mut [Lane],
) -> Result<(), Stop> {
    let at = |register: Reg| registers[register as usize];
    match *step {
        Step::Binary { op, flags, width, to, left, right } => {
            registers[to as usize] =
                narrow(alu, IntOp::Binary(op), flags, [width; 2], [at(left), at(right)])?;
        }
        Step::Compare { predicate, flags, width, to, left, right } => {
            let op = IntOp::Compare(predicate);
            registers[to as usize] = narrow(alu, op, flags, [width, 1], [at(left), at(right)])?;
        }
        Step::Resize { signed, from_width, to_width, to, from } => {
            let op = if signed { IntOp::SExt } else { IntOp::Trunc };
            registers[to as usize] =
                narrow(alu, op, Flags::empty(), [from_width, to_width], [at(from)])?;
        }
        Step::Map(ref step) => map(alu, memory, step, registers)?,
        Step::Gather { to, ref from } => {
            for (to, &from) in (to as usize..).zip(from) {
                registers[to] = registers[from as usize];
            }
        }
        Step::Repack(ref step) => repack(alu, memory, step, registers),
        Step::ExtractElement { to, vector, lanes, index, bits } => {
            let vector = &registers[vector as usize..][..lanes as usize];
            registers[to as usize] = extract(alu, vector, at(index), bits);
        }
        Step::InsertElement { to, vector, lanes, value, index, bits } => {
            let (value, index) = (at(value), at(index));
            registers.copy_within(vector as usize..(vector + lanes) as usize, to as usize);
            let vector = &mut registers[to as usize..][..lanes as usize];
            insert(alu, vector, value, index, bits.into());
        }
        Step::Gep(ref step) => gep(alu, memory, step, registers),
        Step::Alloca { to, count, align_log2, has_markers, size } => {
            let count = count.map_or(Ok(1), |count| {
                alu.demand(&registers[count as usize], "the count is poison or undef")
            })?;
            let size = size.saturating_mul(count.try_into().unwrap_or(u64::MAX));
            let slot = memory.allocate(Kind::Stack, size, 1 << align_log2);
            // No real stack is that large, so the source would not have survived.
            let is_fatal = alu.rules.huge_alloca_is_undefined && size >= 1 << 20;
            require(slot.is_ok() || !is_fatal, "the stack overflows")?;
            let slot = slot?;
            memory.object_mut(slot).life = if has_markers { Life::Dormant } else { Life::Alive };
            registers[to as usize] = memory.pointer_to(slot, 0);
        }
        Step::Restrict { at, ref layout, ref contract } => {
            restrict(alu, memory, &mut registers[at as usize..], layout, contract)?
        }
        Step::Assume(condition) => {
            let holds = alu.demand(&at(condition), "it assumes poison or undef")? == 1;
            require(holds, "an assumption is false")?;
        }
        Step::Reinterpret { to, from, ref layouts } => {
            let value = registers[from as usize..][..layouts[1].scalars.len()].to_vec();
            memory.reinterpret(
                alu,
                &value,
                layouts.each_ref().map(|it| &**it),
                &mut registers[to as usize..],
            )?
        }
        Step::Claim(ref tags) => claim(memory, tags, registers),
        Step::EndClaim => drop(memory.aliasing.active.pop()),
        Step::DeclareScope(to) => registers[to as usize] = Lane::of(memory.aliasing.new_instance()),
        Step::Stop(ref stop) => return Err(Stop::clone(stop)),
        Step::Note => return Err(Stop::Paused),
        _ => unreachable!("the interpreter takes the steps that branch, call, load or store"),
    }
    Ok(())
}

fn claim(memory: &mut Memory, tags: &AliasTags, registers: &mut [Lane]) {
    let mut instance = |register: Reg| {
        let lane = &mut registers[register as usize];
        if lane.bits == 0 {
            *lane = Lane::of(memory.aliasing.new_instance());
        }
        lane.bits as u32
    };
    let scopes =
        tags.scopes.iter().map(|&(domain, register)| (domain, instance(register))).collect();
    let noalias = tags.noalias.iter().map(|&register| instance(register)).collect();
    memory.aliasing.begin(Claim {
        tbaa: tags.tbaa.clone(),
        fields: tags.fields.clone(),
        scopes,
        noalias,
    });
}

fn narrow<const N: usize>(
    alu: &mut Alu,
    op: IntOp,
    flags: Flags,
    widths: [u8; 2],
    mut operands: [Lane; N],
) -> Result<Lane, Stop> {
    let [from, to] = widths.map(|width| Scalar::Int(width.into()));
    let operation = Operation::Int(op);
    alu.apply(&LaneOp { operation, flags, from, last_bits: from.bits(), to }, &mut operands)
}

#[inline(never)]
fn map(alu: &mut Alu, memory: &mut Memory, map: &Map, registers: &mut [Lane]) -> Result<(), Stop> {
    let mut operands = [Lane::default(); 3];
    for lane in map_row(map, registers)..map.lanes {
        if map_plainly(alu, map, lane, registers).is_some() {
            continue;
        }
        for (value, operand) in operands.iter_mut().zip(&map.operands) {
            *value = registers[operand.lane(lane)];
        }
        let [a, b, c] = operands;

        registers[(map.to + lane) as usize] = match map.op {
            MapOp::Lane(ref op) => {
                let result = alu.apply(op, &mut operands[..map.operands.len()])?;
                let compares = matches!(
                    op.operation,
                    Operation::Int(IntOp::Compare(_)) | Operation::Float(FloatOp::Compare(_), _)
                );
                if compares && alu.probe.is_on && result.is_definite() {
                    alu.probe.compared(alu.site, [a.bits, b.bits], op.last_bits, result.bits == 1);
                }
                result
            }
            MapOp::Constrained(ref op, constraints) => {
                alu.apply_constrained(op, constraints, &mut operands[..map.operands.len()])?
            }
            MapOp::Select { bits } => alu.select(a, b, c, bits),
            MapOp::Freeze { bits } => alu.freeze(a, bits),
            MapOp::Uncertain { bits } => alu.uncertain(a, mask(bits)),
            MapOp::ComparePointers { predicate, flags, bits } => {
                memory.compare_pointers(alu, predicate, flags, [a, b], bits)
            }
            MapOp::PtrToInt { bits, captures } => {
                let loan = if captures { a.provenance.loan } else { 0 };
                let provenance = Provenance { loan, ..a.provenance };
                memory.address_of(alu, Lane { provenance, ..a }, bits)
            }
            MapOp::MayFail if a.bits == 1 => alu.first_or_any(&[a, Lane::default()], 1),
            MapOp::OrZero if a.is_poison() => Lane::default(),
            MapOp::MayFail | MapOp::OrZero => a,
            MapOp::IntToPtr => memory.pointer_from(a),
            MapOp::PtrMask { bits } => memory.mask_pointer(alu, a, b, bits),
            MapOp::AddrSpaceCast { bits } if a.bits <= mask(bits) => {
                Lane { unknown: a.unknown & mask(bits), ..a }.tidied()
            }
            MapOp::AddrSpaceCast { .. } => {
                return Err(Stop::unsupported("an addrspacecast that loses address bits"));
            }
        };
    }
    Ok(())
}

/// Does the lanes of a plain binary operation up to the first that is unusual, and counts them.
fn map_row(map: &Map, registers: &mut [Lane]) -> u32 {
    let (
        MapOp::Lane(LaneOp {
            operation: Operation::Int(IntOp::Binary(op)),
            flags,
            from: Scalar::Int(width @ ..=64),
            ..
        }),
        &[left, right],
    ) = (map.op, &map.operands[..])
    else {
        return 0;
    };
    for lane in 0..map.lanes {
        let words =
            definite_words(registers, left.lane(lane) as Reg, right.lane(lane) as Reg, width as u8);
        let Some(Ok(result)) = words.map(|[a, b]| binary(op, flags, &a, &b)) else { return lane };
        registers[(map.to + lane) as usize] = Lane::of(result as u64);
    }
    map.lanes
}

/// The common lane: a `select` on a definite condition, or definite integers within 64 bits.
#[inline(always)]
fn map_plainly(alu: &mut Alu, map: &Map, lane: u32, registers: &mut [Lane]) -> Option<()> {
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
            if !(a.state | b.state | c.state).is_empty() {
                return None;
            }
            let words = [a, b, c].map(|lane| word(lane, width as u8));
            let bits = integer::evaluate(op, flags, to_width, words.each_ref()).ok()? as u64
                & mask(to_width) as u64;
            if alu.probe.is_on && matches!(op, IntOp::Compare(_)) {
                alu.probe.compared(alu.site, [a.bits, b.bits], width, bits == 1);
            }
            registers[to] = Lane::of(bits);
        }
        _ => return None,
    }
    Some(())
}

fn repack(alu: &Alu, memory: &Memory, repack: &Repack, registers: &mut [Lane]) {
    let &Repack { to, from, to_row, from_row } = repack;
    let mut lanes: smallvec::SmallVec<[Lane; 16]> =
        registers[from as usize..][..from_row.0 as usize].into();
    let result = &mut registers[to as usize..][..to_row.0 as usize];
    // On a big-endian target the first lane is the most significant.
    if memory.big_endian {
        lanes.reverse();
    }
    alu.repack(&lanes, from_row.1, result, to_row.1);
    if memory.big_endian {
        result.reverse();
    }
}

/// Which lane an index picks, and what an unknown one adds to the state of a result.
fn lane_index(alu: &Alu, index: Lane, lanes: usize) -> Result<(usize, State), Lane> {
    match usize::try_from(index.bits) {
        _ if index.is_poison() => Err(index),
        Ok(at)
            if at < lanes && index.bits | index.unknown >= lanes as u128 && index.unknown != 0 =>
        {
            Ok((at, index.state | State::RISKY))
        }
        Ok(at) if at < lanes => Ok((at, index.state)),
        _ => Err(alu.poison(Cause::NoSuchLane)),
    }
}

fn extract(alu: &Alu, vector: &[Lane], index: Lane, bits: u32) -> Lane {
    match lane_index(alu, index, vector.len()) {
        Ok((at, state)) if state.is_empty() || vector[at].is_poison() => vector[at],
        Ok((at, state)) => {
            let others = vector.iter().filter(|_| index.unknown != 0);
            others
                .fold(vector[at], |all, &other| all.or_else(other, bits))
                .widened(0, state | State::INEXACT)
        }
        Err(poison) => poison,
    }
}

fn insert(alu: &Alu, vector: &mut [Lane], value: Lane, index: Lane, bits: u32) {
    let (at, state) = match lane_index(alu, index, vector.len()) {
        Ok(found) => found,
        Err(poison) => return vector.fill(poison),
    };
    let old = std::mem::replace(&mut vector[at], value);
    for (position, lane) in
        vector.iter_mut().enumerate().filter(|(_, lane)| !state.is_empty() && !lane.is_poison())
    {
        *lane = lane
            .or_else(if position == at { old } else { value }, bits)
            .widened(0, state | State::INEXACT);
    }
}

#[inline(always)]
fn gep_plainly(memory: &Memory, gep: &Gep, registers: &mut [Lane]) -> Option<()> {
    let (base, indices) = (&registers[gep.base.first as usize], indices(gep, 0, registers));
    registers[gep.to as usize] = memory.offset_plainly(base, indices, gep.bounds.flags)?;
    Some(())
}

fn gep(alu: &mut Alu, memory: &mut Memory, gep: &Gep, registers: &mut [Lane]) {
    for lane in 0..gep.lanes {
        let (base, indices) = (registers[gep.base.lane(lane)], indices(gep, lane, registers));
        registers[(gep.to + lane) as usize] = memory.offset_pointer(alu, base, indices, gep.bounds);
    }
}

#[inline(always)]
fn indices<'a>(gep: &'a Gep, lane: u32, registers: &'a [Lane]) -> impl Iterator<Item = Index> + 'a {
    let lane = move |index: Operand| registers[index.lane(lane)];
    gep.indices.iter().map(move |&(index, bits, stride)| Index { lane: lane(index), bits, stride })
}
