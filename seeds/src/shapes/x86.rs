//! The x86 vector intrinsics that InstCombine folds, and whose known bits ValueTracking works out.

use misfold_ir::{Type, Value};

use super::places::bounded;
use super::scalars::{arithmetic, compare};
use super::vectors::{extract_lane, shuffle, some_vector};
use crate::BackEnd;
use crate::builder::Builder;
use crate::constants::{int_constant, shift_amount};
use crate::operands::value_or_constant;

const REGISTER_BITS: u32 = 128;

/// What the second operand is.
#[derive(Clone, Copy, PartialEq)]
enum Second {
    Vector,
    /// A vector of shift amounts, or one whose low half is a single amount.
    Amounts,
    /// One amount, as an `i32`.
    Amount,
}

/// Names after `llvm.x86.`, with the widths of the operands' lanes and of the result's.
const INTRINSICS: &[(&[&str], Second, u32, u32)] = &[
    (&["sse2.pslli.w", "sse2.psrli.w", "sse2.psrai.w"], Second::Amount, 16, 16),
    (&["sse2.pslli.d", "sse2.psrli.d", "sse2.psrai.d"], Second::Amount, 32, 32),
    (&["sse2.psll.w", "sse2.psrl.w", "sse2.psra.w"], Second::Amounts, 16, 16),
    (&["sse2.psll.q", "sse2.psrl.q", "avx2.psllv.q", "avx2.psrlv.q"], Second::Amounts, 64, 64),
    (&["avx2.psllv.d", "avx2.psrlv.d", "avx2.psrav.d"], Second::Amounts, 32, 32),
    (&["sse2.packsswb.128", "sse2.packuswb.128"], Second::Vector, 16, 8),
    (&["sse2.packssdw.128", "sse41.packusdw"], Second::Vector, 32, 16),
    (&["sse2.pmadd.wd"], Second::Vector, 16, 32),
    (&["ssse3.pmadd.ub.sw.128"], Second::Vector, 8, 16),
    (&["sse2.pmulh.w", "sse2.pmulhu.w", "sse2.pavg.w"], Second::Vector, 16, 16),
    (&["ssse3.phadd.d.128", "ssse3.phsub.d.128"], Second::Vector, 32, 32),
    (&["ssse3.pshuf.b.128"], Second::Vector, 8, 8),
];

pub fn x86_intrinsic(b: &mut Builder) {
    if !b.module.triple.as_ref().is_some_and(|triple| triple.contains("86")) {
        let vector = some_vector(b);
        shuffle(b, vector);
        return;
    }
    let (names, second, from, to) = b.choices.pick(INTRINSICS);
    let [from, to] = [from, to].map(|bits| Type::vector(Type::Int(bits), REGISTER_BITS / bits));
    let first = some_register(b, from);
    let second = match second {
        Second::Amount if b.choices.coin() => bounded(b, Type::I32, 40),
        Second::Amount => int_constant(b, Type::I32, shift_amount),
        Second::Amounts if b.choices.coin() => int_constant(b, from, shift_amount),
        Second::Amounts | Second::Vector => some_register(b, from),
    };
    let name = b.choices.pick(names);
    let lacks = |back_end: &BackEnd| !back_end.x86_extensions.iter().any(|it| name.starts_with(it));
    if b.mix.back_end.as_ref().is_some_and(lacks) {
        shuffle(b, first);
        return;
    }
    let name = format!("llvm.x86.{name}");
    let result = b.call(name, to, &[first, second]);
    match b.choices.below(6) {
        0 => drop(compare(b, result)),
        1 => drop(arithmetic(b, result)),
        2 => drop(extract_lane(b, result)),
        3 => drop(shuffle(b, result)),
        _ => {}
    }
}

/// A constant, a value, or a value of which some bits are known.
fn some_register(b: &mut Builder, ty: Type) -> Value {
    let value = value_or_constant(b, ty);
    if b.choices.chance(40) { arithmetic(b, value) } else { value }
}
