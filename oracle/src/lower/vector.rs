//! What moves lanes about or combines them: vector and aggregate instructions and intrinsics.

use misfold_ir::{BinaryOp, Flags, IntPredicate, Op, Type};

use super::build::malformed;
use super::{Lowering, Slot};
use crate::arithmetic::{FloatOp, IntOp};
use crate::code::{Masked, Reg, Step};
use crate::lane::{Lane, mask, sign_extend};
use crate::stop::Stop;

impl Lowering<'_, '_> {
    pub(super) fn rearrangement(
        &mut self,
        op: &Op,
        operands: &[Slot],
        to: Slot,
    ) -> Result<(), Stop> {
        let step = match (op, operands) {
            (Op::ExtractElement, &[vector, index]) => Step::ExtractElement {
                to: to.first,
                vector: vector.first,
                lanes: vector.lanes,
                index: index.first,
                bits: self.bits(to)?,
            },
            (Op::InsertElement, &[vector, value, index]) => {
                let (bits, lanes) = (self.bits(to)? as u16, to.lanes);
                Step::InsertElement {
                    to: to.first,
                    vector: vector.first,
                    lanes,
                    value: value.first,
                    index: index.first,
                    bits,
                }
            }
            (Op::Shuffle(mask), &[left, right]) => return self.shuffle(mask, left, right, to),
            (Op::ExtractValue(path), &[whole]) => {
                let start = whole.first + self.lanes_before(whole.ty, path)?;
                return self.gather(start..start + to.lanes, to);
            }
            (Op::InsertValue(path), &[whole, part]) => {
                let start = self.lanes_before(whole.ty, path)?;
                return self.gather(spliced(whole, part, start), to);
            }
            _ => return Err(Stop::unsupported(op.mnemonic())),
        };
        self.push(step);
        Ok(())
    }

    fn shuffle(
        &mut self,
        mask: &[Option<u32>],
        left: Slot,
        right: Slot,
        to: Slot,
    ) -> Result<(), Stop> {
        let hole = if self.machine.alu.dialect.at_least(17) {
            self.poison()
        } else {
            Lane::undef(self.bits(to)?)
        };
        let hole = self.literals(to.ty.scalar(), [hole].into_iter())?.first;
        let source = |index: &Option<u32>| match *index {
            Some(index) if index < left.lanes => left.first + index,
            Some(index) if index - left.lanes < right.lanes => right.first + index - left.lanes,
            _ => hole,
        };
        // The mask of a scalable shuffle is the same throughout.
        self.gather(mask.iter().map(source).cycle().take(to.lanes as usize), to)
    }

    fn lanes_before(&mut self, mut ty: Type, path: &[u32]) -> Result<u32, Stop> {
        let mut before = 0;
        for &index in path {
            let member = ty.member(index.into()).ok_or_else(malformed)?;
            before += match ty {
                Type::Struct(record) => record.fields[..index as usize]
                    .iter()
                    .map(|&field| self.lanes(field))
                    .sum::<Result<_, _>>()?,
                _ => index * self.lanes(member)?,
            };
            ty = member;
        }
        Ok(before)
    }

    /// Lowers `llvm.{name}` if it is about vectors.
    pub(super) fn vector_intrinsic(
        &mut self,
        name: &str,
        flags: Flags,
        args: &[Slot],
        to: Slot,
    ) -> Option<Result<(), Stop>> {
        let short = name.strip_prefix("vector.").unwrap_or(name);
        let vscale = self.machine.shapes.vscale;
        let start = |index: Slot, part: Slot| {
            (self.immediate(index).min(1 << 20) as u32)
                * if part.ty.is_scalable() { vscale } else { 1 }
        };
        Some(match (short, args) {
            ("reverse", [vector]) => self.gather(vector.registers().rev(), to),
            ("extract", &[whole, index]) => {
                let start = start(index, to) as usize;
                self.gather_or_poison(
                    whole.registers().skip(start).take(to.lanes as usize).collect(),
                    to,
                )
            }
            ("insert", &[whole, part, index]) => {
                let start = start(index, part);
                self.gather_or_poison(spliced(whole, part, start).collect(), to)
            }
            ("splice" | "splice.left" | "splice.right", &[left, right, amount]) => {
                self.splice(short, left, right, amount, to)
            }
            ("stepvector", []) => self.lane_numbers(to).and_then(|steps| self.copy(steps, to)),
            ("get.active.lane.mask", &[base, count]) => self.active_lanes(base, count, to),
            ("cttz.elts", &[vector, zero_is_poison]) => {
                self.first_set_lane(vector, zero_is_poison, to)
            }
            _ if short.starts_with("interleave")
                && args.iter().all(|arg| arg.lanes == args[0].lanes) =>
            {
                self.gather(
                    (0..args.first()?.lanes)
                        .flat_map(|lane| args.iter().map(move |arg| arg.first + lane)),
                    to,
                )
            }
            (_, [vector]) if short.starts_with("deinterleave") => {
                let ways = to.ty.member_count() as usize;
                self.gather(
                    (0..ways).flat_map(|way| vector.registers().skip(way).step_by(ways)),
                    to,
                )
            }
            _ if name.starts_with("masked.") => self.masked(&name["masked.".len()..], args, to)?,
            _ => self.reduction(short.strip_prefix("reduce.")?, flags, args, to)?,
        })
    }

    /// A part that does not fit in its vector makes all of the result poison.
    fn gather_or_poison(&mut self, from: Vec<Reg>, to: Slot) -> Result<(), Stop> {
        if from.len() == to.lanes as usize {
            return self.gather(from, to);
        }
        let poison =
            self.literals(to.ty.scalar(), std::iter::repeat_n(self.poison(), to.lanes as usize))?;
        self.copy(poison, to)
    }

    fn splice(
        &mut self,
        name: &str,
        left: Slot,
        right: Slot,
        amount: Slot,
        to: Slot,
    ) -> Result<(), Stop> {
        let is_constant = self.body[self.current]
            .args()
            .last()
            .is_some_and(|&value| self.body.as_int(value).is_some());
        let amount = sign_extend(self.immediate(amount), self.bits(amount)?.min(128));
        let start = match name {
            _ if !is_constant => return Err(Stop::unsupported("a splice by a variable amount")),
            "splice.right" => i128::from(left.lanes) - amount,
            _ if amount < 0 => i128::from(left.lanes) + amount,
            _ => amount,
        };
        let both = left.registers().chain(right.registers());
        self.gather_or_poison(
            both.skip(usize::try_from(start).unwrap_or(usize::MAX))
                .take(to.lanes as usize)
                .collect(),
            to,
        )
    }

    fn lane_numbers(&mut self, like: Slot) -> Result<Slot, Stop> {
        let all = mask(self.bits(like)?);
        self.literals(
            like.ty.scalar(),
            (0..like.lanes).map(|index| Lane::of(u128::from(index) & all)),
        )
    }

    fn active_lanes(&mut self, base: Slot, count: Slot, to: Slot) -> Result<(), Stop> {
        let steps = self.lane_numbers(Slot { ty: base.ty, ..to })?;
        let indices = self.computed(
            IntOp::Saturating { op: BinaryOp::Add, signed: false },
            &[base, steps],
            base.ty,
        )?;
        self.compare(IntPredicate::Ult, Flags::empty(), [indices, count], to)
    }

    fn first_set_lane(&mut self, vector: Slot, zero_is_poison: Slot, to: Slot) -> Result<(), Stop> {
        let zero = self.number(vector.ty, 0)?;
        let is_set = self.compared(IntPredicate::Ne, vector, zero)?;
        let mut found = match self.immediate(zero_is_poison) {
            0 => self.number(to.ty, vector.lanes.into())?,
            _ => self.literals(to.ty, [self.poison()].into_iter())?,
        };
        for lane in (0..vector.lanes).rev() {
            let number = self.number(to.ty, lane.into())?;
            found = self.selected(is_set.lane(lane), number, found)?;
        }
        self.copy(found, to)
    }

    /// A reduction is its operation applied lane after lane.
    fn reduction(
        &mut self,
        name: &str,
        flags: Flags,
        args: &[Slot],
        to: Slot,
    ) -> Option<Result<(), Stop>> {
        let binary = name.parse::<BinaryOp>().ok();
        let int = binary
            .filter(|op| !op.is_float())
            .map(IntOp::Binary)
            .or_else(|| super::intrinsic::integer_extreme(name));
        let float = match name {
            "fmax" | "fmin" => super::intrinsic::float_extreme(&format!("{}num", &name[1..])),
            _ => binary
                .map(FloatOp::Binary)
                .or_else(|| super::intrinsic::float_extreme(name.strip_prefix('f')?)),
        };
        let mut lanes = args.iter().flat_map(|arg| (0..arg.lanes).map(|lane| arg.lane(lane)));
        let first = lanes.next().filter(|_| int.is_some() || float.is_some())?;
        let step = |lowering: &mut Self, lane| match (int, float) {
            (None, Some(op)) => lowering.float(op, flags, &[to, lane], to),
            (op, _) => lowering.integer(op.ok_or_else(malformed)?, Flags::empty(), &[to, lane], to),
        };
        let reduced =
            self.copy(first, to).and_then(|()| lanes.try_for_each(|lane| step(self, lane)));
        Some(reduced.and_then(|()| self.apply_fast_math(to, flags)))
    }

    /// The alignment is an attribute of the pointer, so it has been enforced already.
    fn masked(&mut self, name: &str, args: &[Slot], to: Slot) -> Option<Result<(), Stop>> {
        let (is_load, pointers, mask, value) = match (name, args) {
            ("load" | "gather" | "expandload", &[pointers, mask, value]) => {
                (true, pointers, mask, value)
            }
            ("store" | "scatter" | "compressstore", &[value, pointers, mask]) => {
                (false, pointers, mask, value)
            }
            _ => return None,
        };
        let scalar = self
            .machine
            .shapes
            .scalar(value.ty)
            .ok()
            .filter(|scalar| scalar.bits().is_multiple_of(8))?;
        let rows = [Some(mask), is_load.then_some(to), pointers.ty.is_vector().then_some(pointers)];
        rows.iter().flatten().all(|row| row.lanes == value.lanes).then_some(())?;
        self.push(Step::Masked(Box::new(Masked {
            to: is_load.then_some(to.first),
            value: value.first,
            pointers: pointers.operand(),
            mask: mask.first,
            lanes: value.lanes,
            scalar,
            is_compressed: matches!(name, "expandload" | "compressstore"),
        })));
        Some(Ok(()))
    }
}

/// The registers of `whole`, with those of `part` in place of the ones from lane `start` on.
fn spliced(whole: Slot, part: Slot, start: u32) -> impl Iterator<Item = Reg> {
    let (before, after) = (start as usize, (start + part.lanes) as usize);
    whole.registers().take(before).chain(part.registers()).chain(whole.registers().skip(after))
}
