//! Atomic updates and fences.

use misfold_ir::{Access, Feature, Intern, Op, Ordering, RmwOp, Type, Value};

use super::scalars::extract_field;
use crate::builder::Builder;
use crate::operands::{partner_of, value_or_constant};

pub fn atomic(b: &mut Builder, pointer: Value) {
    use RmwOp::*;
    let place = b.place(pointer);
    let ordering = b.choices.pick(&[Ordering::Monotonic, Ordering::AcqRel, Ordering::SeqCst]);
    let sync_scope = b.choices.chance(15).then(|| Intern::new("singlethread".into()));
    let access = Access { ordering: Some(ordering), sync_scope, ..Access::aligned(place.align) };
    if b.choices.chance(15) {
        let ordering = b.choices.pick(&[Ordering::Acquire, Ordering::Release, Ordering::SeqCst]);
        let fence = Access { ordering: Some(ordering), sync_scope, ..Access::aligned(1) };
        b.plain(Op::Fence(fence), Type::Void, &[]);
        return;
    }
    let value = value_or_constant(b, place.cell);
    if place.cell.is_int() && b.choices.chance(25) {
        let op = Op::CmpXchg {
            access,
            failure: Ordering::Monotonic,
            weak: b.mix.back_end.is_none() && b.choices.chance(25),
        };
        let new = partner_of(b, value);
        let pair = b.plain(op, Type::tuple([place.cell, Type::I1]), &[pointer, value, new]);
        let index = b.choices.pick(&[0, 1]);
        extract_field(b, pair, index);
        return;
    }
    let on_ints = [Xchg, Add, Sub, And, Nand, Or, Xor, Max, Min, UMax, UMin];
    let mut op = b.choices.pick(if place.cell.is_int() { &on_ints } else { &[Xchg, FAdd, FSub] });
    if b.has(Feature::VectorAtomics) && b.mix.back_end.is_none() && b.choices.chance(40) {
        if place.cell.is_float() {
            op = b.choices.pick(&[op, FMinimumNum, FMaximumNum]);
        }
        let pair = Type::vector(place.cell, 2);
        if op != Xchg && b.size_of(pair) <= place.above && b.choices.coin() {
            let access =
                Access { elementwise: b.choices.coin() && ordering != Ordering::SeqCst, ..access };
            let value = value_or_constant(b, pair);
            b.plain(Op::AtomicRmw(op, access), pair, &[pointer, value]);
            return;
        }
    }
    b.plain(Op::AtomicRmw(op, access), place.cell, &[pointer, value]);
}
