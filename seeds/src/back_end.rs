//! What changes when cases are written for a code generator: they keep to what its target has, and
//! favour the types that fill its registers.

use misfold_ir::{Attr, FloatKind, Type, VectorType};

use crate::builder::Builder;
use crate::choices::Choices;
use crate::mix::Mix;
use crate::weights::{Profile, Weights, profiles_for};

/// A code generator has the work of these passes to do again, at a lower level.
const LIKE_PASSES: Weights<&str> = &[
    ("instcombine", 20),
    ("vector-combine", 16),
    ("bdce", 2),
    ("slp-vectorizer", 4),
    ("simplifycfg", 4),
    ("dse", 3),
    ("loop-reduce", 1),
    ("inline", 1),
];

/// A vector's lanes, when it is made to fill registers. Legalizing the rest is work enough.
const LANE_WIDTHS: Weights<u32> = &[(8, 3), (16, 3), (32, 4), (64, 3)];
const SCALAR_WIDTHS: Weights<u32> =
    &[(32, 6), (64, 8), (16, 3), (8, 2), (128, 1), (48, 1), (96, 1)];
/// Machine code is passed no wider integer.
const WIDEST: u32 = 128;

/// What a processor has.
#[derive(Clone, Debug, Default)]
pub struct BackEnd {
    /// The width of its vector registers, or the least that they may have.
    pub vector_bits: u32,
    pub has_scalable_vectors: bool,
    pub has_x86_fp80: bool,
    /// The families of `llvm.x86` intrinsics, such as `sse2`.
    pub x86_extensions: &'static [&'static str],
}

impl BackEnd {
    pub(crate) fn draw_profile(&self, choices: &mut Choices) -> &'static Profile {
        let pass = choices.weighted(LIKE_PASSES);
        choices.weighted(&profiles_for(pass))
    }

    pub(crate) fn fit(&self, mix: &mut Mix, choices: &mut Choices) {
        let is_scalable = mix.vector.is_some() && self.has_scalable_vectors && choices.chance(35);
        let fills_registers = is_scalable || choices.chance(55);
        if fills_registers {
            let width =
                choices.weighted(if mix.vector.is_some() { LANE_WIDTHS } else { SCALAR_WIDTHS });
            (mix.width, mix.narrow) =
                (width, choices.pick(&[width / 2, width / 2, 8.min(width / 2)]));
            mix.wide = choices.pick(&[2 * width, 2 * width, 64.max(2 * width)]);
        }
        mix.wide = mix.wide.min(WIDEST.max(mix.width + 1));
        if let Some(vector) = &mut mix.vector {
            let bits = choices.pick(&[64, 128, 128, self.vector_bits, 2 * self.vector_bits]);
            let lanes =
                if fills_registers { (bits / mix.width).clamp(2, 32) } else { vector.lanes };
            let lanes = if is_scalable { lanes.min(256 / mix.width) } else { lanes };
            *vector = VectorType { element: Type::Int(mix.width), lanes, scalable: is_scalable };
        }
        if is_scalable {
            (mix.narrow, mix.wide) = (mix.narrow.max(8).min(mix.width), mix.wide.min(64));
        }
        for kind in [&mut mix.float, &mut mix.other_float] {
            let is_lacking = match kind {
                FloatKind::Float | FloatKind::Double => false,
                FloatKind::X86Fp80 => !self.has_x86_fp80,
                _ => is_scalable,
            };
            if is_lacking {
                *kind = choices.pick(&[FloatKind::Float, FloatKind::Double]);
            }
        }
        mix.back_end = Some(self.clone());
    }
}

/// Has the caller extend some narrow arguments, and the function its result. SVE is used for fixed
/// vectors too where its registers are known to be wide.
pub(crate) fn add_attributes(b: &mut Builder) {
    let is_aarch64 = b.module.triple.as_ref().is_some_and(|triple| triple.starts_with("aarch64"));
    let has_sve = is_aarch64 && b.mix.back_end.as_ref().is_some_and(|it| it.has_scalable_vectors);
    if has_sve && b.mix.vector.is_some() && b.choices.coin() {
        let (least, greatest) = b.choices.pick(&[(1, 4), (2, 4), (2, 2), (4, 4)]);
        b.attrs.function.insert(Attr::VscaleRange(least, greatest));
    }
    if b.module[b.function()].linkage.is_local() {
        return;
    }
    let types = b.body.args.iter().map(|arg| arg.ty).chain(b.result());
    for (index, ty) in types.enumerate().collect::<Vec<_>>() {
        if matches!(ty, Type::Int(..64)) && b.choices.chance(25) {
            let is_result = index == b.body.args.len();
            let attrs = if is_result { &mut b.attrs.result } else { b.attrs.param_mut(index) };
            attrs.insert(Attr::flag(b.choices.pick(&["signext", "zeroext"])));
        }
    }
}
