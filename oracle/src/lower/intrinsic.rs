//! The intrinsics that compute a value from their arguments alone.

use misfold_ir::{BinaryOp, Flags, IntPredicate, Type};
use rustc_apfloat::Round;

use super::build::malformed;
use super::{Lowering, Slot};
use crate::arithmetic::{FloatOp, IntOp, NanRule};
use crate::code::MapOp;
use crate::stop::Stop;

impl Lowering<'_, '_> {
    /// Lowers `llvm.{name}` if it is one of them.
    pub(super) fn pure_intrinsic(
        &mut self,
        name: &str,
        flags: Flags,
        args: &[Slot],
        to: Slot,
    ) -> Option<Result<(), Stop>> {
        let last = args.last().map_or(0, |&slot| self.immediate(slot));
        if let Some((op, count)) = integer_op(name, last) {
            return Some(self.integer(op, Flags::empty(), args.get(..count)?, to));
        }
        if let Some((op, count)) = float_op(name, last) {
            return Some(self.float(op, flags, args.get(..count)?, to));
        }
        Some(match (name, args) {
            (
                "expect"
                | "expect.with.probability"
                | "ssa.copy"
                | "arithmetic.fence"
                | "threadlocal.address"
                | "launder.invariant.group"
                | "strip.invariant.group"
                | "annotation"
                | "ptr.annotation",
                [value, ..],
            ) => self.copy(*value, to),
            (
                "donothing" | "pseudoprobe" | "noalias.scope.decl" | "prefetch" | "var.annotation"
                | "fake.use",
                _,
            ) => Ok(()),
            ("vscale", []) => {
                self.machine.shapes.scaled = true;
                self.number(to.ty, self.machine.shapes.vscale.into())
                    .and_then(|vscale| self.copy(vscale, to))
            }
            // The optimizer answers these as it likes. This is what it says when it cannot tell.
            ("is.constant", _) => self.unspecified(0, to),
            ("allow.runtime.check" | "allow.ubsan.check" | "widenable.condition", _) => {
                self.unspecified(1, to)
            }
            ("objectsize", [_, least, ..]) => {
                self.unspecified(self.immediate(*least) as i128 - 1, to)
            }
            ("ptrmask", &[_, kept]) => {
                self.bits(kept).and_then(|bits| self.map(MapOp::PtrMask { bits }, args, to))
            }
            ("frexp", [_]) => fields(to).and_then(|[fraction, exponent]| {
                self.float(FloatOp::FrexpFraction, flags, args, fraction)?;
                self.float(FloatOp::FrexpExponent, Flags::empty(), args, exponent)
            }),
            (_, [_, _]) if name.ends_with(".with.overflow") => {
                let (signed, op) = signed_op(name.strip_suffix(".with.overflow")?)?;
                fields(to).and_then(|[result, overflows]| {
                    self.integer(IntOp::Binary(op), Flags::empty(), args, result)?;
                    self.integer(IntOp::Overflows { op, signed }, Flags::empty(), args, overflows)
                })
            }
            _ if name.starts_with("x86.") => self.x86_intrinsic(name, args, to)?,
            _ => self.vector_intrinsic(name, flags, args, to)?,
        })
    }

    /// Lowers a C library function that does what some intrinsic does, and does not set `errno`.
    pub(super) fn pure_library_call(
        &mut self,
        name: &str,
        flags: Flags,
        args: &[Slot],
        to: Slot,
    ) -> Option<Result<(), Stop>> {
        const EXACT: [&str; 9] = [
            "fabs",
            "copysign",
            "floor",
            "ceil",
            "trunc",
            "round",
            "roundeven",
            "rint",
            "nearbyint",
        ];
        let is_uniform = args.iter().all(|arg| arg.ty == to.ty) && to.ty.is_float();
        let stems = [Some(name), name.strip_suffix(['f', 'l'])];
        match (name, args) {
            ("abs" | "labs" | "llabs", [value]) if value.ty == to.ty && to.ty.is_int() => {
                Some(self.integer(IntOp::Abs { minimum_is_poison: true }, Flags::empty(), args, to))
            }
            ("ffs" | "ffsl" | "ffsll", &[value]) if value.ty.is_int() && to.ty.is_int() => {
                Some(self.first_set_bit(value, to))
            }
            _ => stems.into_iter().flatten().filter(|_| is_uniform).find_map(|stem| match stem {
                "fmin" => self.pure_intrinsic("minnum", flags | Flags::NSZ, args, to),
                "fmax" => self.pure_intrinsic("maxnum", flags | Flags::NSZ, args, to),
                _ if EXACT.contains(&stem) => self.pure_intrinsic(stem, flags, args, to),
                _ => None,
            }),
        }
    }

    fn first_set_bit(&mut self, value: Slot, to: Slot) -> Result<(), Stop> {
        let (zero, one) = (self.number(value.ty, 0)?, self.number(value.ty, 1)?);
        let below =
            self.computed(IntOp::TrailingZeros { zero_is_poison: false }, &[value], value.ty)?;
        let (position, is_zero) = (
            self.binary(BinaryOp::Add, below, one)?,
            self.compared(IntPredicate::Eq, value, zero)?,
        );
        let result = self.selected(is_zero, zero, position)?;
        let result = self.resized(result, self.bits(to)?, false)?;
        self.copy(result, to)
    }

    fn unspecified(&mut self, usual: i128, to: Slot) -> Result<(), Stop> {
        let usual = self.number(to.ty, usual)?;
        self.map(MapOp::Uncertain { bits: self.bits(to)? }, &[usual], to)
    }
}

/// The two halves of a struct of two scalars or two vectors.
fn fields(pair: Slot) -> Result<[Slot; 2], Stop> {
    let lanes = pair.lanes / 2;
    let field = |index: u32, ty: Type| Slot { first: pair.first + index * lanes, lanes, ty };
    match (pair.ty.member(0), pair.ty.member(1)) {
        (Some(first), Some(second)) => Ok([field(0, first), field(1, second)]),
        _ => Err(malformed()),
    }
}

/// Reads `sadd`, `umul` and the like.
fn signed_op(name: &str) -> Option<(bool, BinaryOp)> {
    let op = name.strip_prefix(['s', 'u'])?.parse().ok();
    Some((
        name.starts_with('s'),
        op.filter(|op| {
            matches!(op, BinaryOp::Add | BinaryOp::Sub | BinaryOp::Mul | BinaryOp::Shl)
        })?,
    ))
}

pub(super) fn integer_extreme(name: &str) -> Option<IntOp> {
    Some(IntOp::Extreme(match name {
        "smax" => IntPredicate::Sgt,
        "smin" => IntPredicate::Slt,
        "umax" => IntPredicate::Ugt,
        "umin" => IntPredicate::Ult,
        _ => return None,
    }))
}

pub(super) fn float_extreme(name: &str) -> Option<FloatOp> {
    let nan = match name.strip_prefix("min").or(name.strip_prefix("max"))? {
        "num" => NanRule::IgnoreQuiet,
        "imum" => NanRule::Propagate,
        "imumnum" => NanRule::Ignore,
        _ => return None,
    };
    Some(FloatOp::Extreme { greatest: name.starts_with("max"), nan })
}

/// The operation and how many operands it has. `last` is the last argument, if that is a constant.
fn integer_op(name: &str, last: u128) -> Option<(IntOp, usize)> {
    let signed = name.starts_with('s');
    Some(match name {
        "abs" => (IntOp::Abs { minimum_is_poison: last != 0 }, 1),
        "ctpop" => (IntOp::CountOnes, 1),
        "ctlz" => (IntOp::LeadingZeros { zero_is_poison: last != 0 }, 1),
        "cttz" => (IntOp::TrailingZeros { zero_is_poison: last != 0 }, 1),
        "bswap" => (IntOp::Reverse(8), 1),
        "bitreverse" => (IntOp::Reverse(1), 1),
        "fshl" => (IntOp::FunnelLeft, 3),
        "fshr" => (IntOp::FunnelRight, 3),
        "scmp" | "ucmp" => (IntOp::ThreeWay { signed }, 2),
        "smax" | "smin" | "umax" | "umin" => (integer_extreme(name)?, 2),
        _ => match name.get(1..)? {
            "mul.fix" | "div.fix" | "mul.fix.sat" | "div.fix.sat" => {
                let (divide, saturate) = (name.contains("div"), name.ends_with("sat"));
                (
                    IntOp::FixedPoint {
                        divide,
                        signed,
                        saturate,
                        scale: u8::try_from(last).ok()?.into(),
                    },
                    2,
                )
            }
            _ => signed_op(name.strip_suffix(".sat")?)
                .map(|(signed, op)| (IntOp::Saturating { op, signed }, 2))?,
        },
    })
}

fn float_op(name: &str, last: u128) -> Option<(FloatOp, usize)> {
    Some(match name {
        "fabs" => (FloatOp::Abs, 1),
        "copysign" => (FloatOp::CopySign, 2),
        "is.fpclass" => (FloatOp::IsClass(last as u32), 1),
        "canonicalize" => (FloatOp::Canonicalize, 1),
        "fma" => (FloatOp::Fma, 3),
        "fmuladd" => (FloatOp::MulAdd, 3),
        "sqrt" => (FloatOp::Sqrt, 1),
        "floor" => (FloatOp::Integral(Round::TowardNegative), 1),
        "ceil" => (FloatOp::Integral(Round::TowardPositive), 1),
        "trunc" => (FloatOp::Integral(Round::TowardZero), 1),
        "round" => (FloatOp::Integral(Round::NearestTiesToAway), 1),
        "roundeven" | "rint" | "nearbyint" => (FloatOp::Integral(Round::NearestTiesToEven), 1),
        "lround" | "llround" => (FloatOp::RoundToInt(Round::NearestTiesToAway), 1),
        "lrint" | "llrint" => (FloatOp::RoundToInt(Round::NearestTiesToEven), 1),
        "fptosi.sat" | "fptoui.sat" => {
            (FloatOp::ToInt { signed: name == "fptosi.sat", saturate: true }, 1)
        }
        "ldexp" => (FloatOp::Ldexp, 2),
        "powi" => (FloatOp::Powi, 2),
        "pow" => (FloatOp::Library(f64::powf), 2),
        "atan2" => (FloatOp::Library(f64::atan2), 2),
        _ => match transcendental(name) {
            Some(function) => (FloatOp::Library(function), 1),
            None => (float_extreme(name)?, 2),
        },
    })
}

fn transcendental(name: &str) -> Option<fn(f64, f64) -> f64> {
    Some(match name {
        "sin" => |x, _| x.sin(),
        "cos" => |x, _| x.cos(),
        "tan" => |x, _| x.tan(),
        "asin" => |x, _| x.asin(),
        "acos" => |x, _| x.acos(),
        "atan" => |x, _| x.atan(),
        "sinh" => |x, _| x.sinh(),
        "cosh" => |x, _| x.cosh(),
        "tanh" => |x, _| x.tanh(),
        "exp" => |x, _| x.exp(),
        "exp2" => |x, _| x.exp2(),
        "exp10" => |x, _| 10f64.powf(x),
        "log" => |x, _| x.ln(),
        "log2" => |x, _| x.log2(),
        "log10" => |x, _| x.log10(),
        _ => return None,
    })
}
