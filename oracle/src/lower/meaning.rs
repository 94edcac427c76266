//! What each intrinsic means. The match is exhaustive, so a new one does not compile without a row.

use misfold_ir::{BinaryOp, IntPredicate, Intrinsic};
use rustc_apfloat::Round as To;

use super::build::arguments;
use super::{Lowering, Slot};
use crate::arithmetic::{FloatOp, IntOp, NanRule};
use crate::stop::Stop;

#[derive(Clone, Copy)]
pub(super) enum Meaning {
    /// An operation on each lane of the first so many arguments.
    Int(IntOp, usize),
    Float(FloatOp, usize),
    /// The operation applied lane after lane.
    ReduceInt(IntOp),
    ReduceFloat(FloatOp),
    WithOverflow {
        op: BinaryOp,
        signed: bool,
    },
    /// Its first argument.
    Identity,
    Nothing,
    /// The optimizer answers as it likes. This is what it says when it cannot tell.
    Unspecified(i128),
    Masked {
        is_load: bool,
        is_compressed: bool,
    },
    MaskedDivision(BinaryOp),
    /// It is spelt out in steps by this function of the arguments and the result.
    Steps(fn(&mut Lowering, &[Slot], Slot) -> Result<(), Stop>),
    /// It stays a call, which `library` makes if it can.
    Call,
}

/// `last` is the last argument, if that is a constant.
#[rustfmt::skip]
pub(super) fn meaning(intrinsic: Intrinsic, last: u128) -> Meaning {
    use {BinaryOp::*, IntPredicate::*, Intrinsic::*, Meaning::*, NanRule::*};
    let signed = intrinsic.base_name().starts_with('s');
    let saturating = |op| Int(IntOp::Saturating { op, signed }, 2);
    let fixed = |divide, saturate| match u8::try_from(last) {
        Ok(scale) => Int(IntOp::FixedPoint { divide, signed, saturate, scale: scale.into() }, 2),
        Err(_) => Call,
    };
    let greatest = intrinsic.base_name().contains("max");
    let extreme = |nan| FloatOp::Extreme { greatest, nan };
    let libm = |function| Float(FloatOp::Library(function), 1);
    match intrinsic {
        Abs => Int(IntOp::Abs { minimum_is_poison: last != 0 }, 1),
        Ctpop => Int(IntOp::CountOnes, 1),
        Ctlz => Int(IntOp::LeadingZeros { zero_is_poison: last != 0 }, 1),
        Cttz => Int(IntOp::TrailingZeros { zero_is_poison: last != 0 }, 1),
        Bswap => Int(IntOp::Reverse(8), 1),
        BitReverse => Int(IntOp::Reverse(1), 1),
        Fshl => Int(IntOp::FunnelLeft, 3),
        Fshr => Int(IntOp::FunnelRight, 3),
        Clmul => Int(IntOp::CarrylessProduct, 2),
        Pdep => Int(IntOp::Deposit, 2),
        Pext => Int(IntOp::Extract, 2),
        SMulh | UMulh => Int(IntOp::HighProduct { signed }, 2),
        SCmp | UCmp => Int(IntOp::ThreeWay { signed }, 2),
        SMax | SMin => Int(IntOp::Extreme(if greatest { Sgt } else { Slt }), 2),
        UMax | UMin => Int(IntOp::Extreme(if greatest { Ugt } else { Ult }), 2),
        SAddSat | UAddSat => saturating(Add),
        SSubSat | USubSat => saturating(Sub),
        SShlSat | UShlSat => saturating(Shl),
        SMulFix | UMulFix => fixed(false, false),
        SMulFixSat | UMulFixSat => fixed(false, true),
        SDivFix | UDivFix => fixed(true, false),
        SDivFixSat | UDivFixSat => fixed(true, true),
        SAddWithOverflow | UAddWithOverflow => WithOverflow { op: Add, signed },
        SSubWithOverflow | USubWithOverflow => WithOverflow { op: Sub, signed },
        SMulWithOverflow | UMulWithOverflow => WithOverflow { op: Mul, signed },

        FAbs => Float(FloatOp::Abs, 1),
        CopySign => Float(FloatOp::CopySign, 2),
        IsFpClass => Float(FloatOp::IsClass(last as u32), 1),
        Canonicalize => Float(FloatOp::Canonicalize, 1),
        Fma => Float(FloatOp::Fma, 3),
        FMulAdd => Float(FloatOp::MulAdd, 3),
        Sqrt => Float(FloatOp::Sqrt, 1),
        Floor => Float(FloatOp::Integral(To::TowardNegative), 1),
        Ceil => Float(FloatOp::Integral(To::TowardPositive), 1),
        Trunc => Float(FloatOp::Integral(To::TowardZero), 1),
        Round => Float(FloatOp::Integral(To::NearestTiesToAway), 1),
        RoundEven => Float(FloatOp::Integral(To::NearestTiesToEven), 1),
        Rint | NearbyInt => Float(FloatOp::Rint, 1),
        Lround | Llround => Float(FloatOp::RoundToInt(To::NearestTiesToAway), 1),
        Lrint | Llrint => Float(FloatOp::RoundToInt(To::NearestTiesToEven), 1),
        FpToSiSat | FpToUiSat => Float(FloatOp::ToInt { signed: intrinsic == FpToSiSat, saturate: true }, 1),
        MinNum | MaxNum => Float(extreme(IgnoreQuiet), 2),
        Minimum | Maximum => Float(extreme(Propagate), 2),
        MinimumNum | MaximumNum => Float(extreme(Ignore), 2),
        Ldexp => Float(FloatOp::Ldexp, 2),
        Powi => Float(FloatOp::Powi, 2),
        Pow => Float(FloatOp::Library(f64::powf), 2),
        Atan2 => Float(FloatOp::Library(f64::atan2), 2),
        Sin => libm(|x, _| x.sin()),
        Cos => libm(|x, _| x.cos()),
        Tan => libm(|x, _| x.tan()),
        Asin => libm(|x, _| x.asin()),
        Acos => libm(|x, _| x.acos()),
        Atan => libm(|x, _| x.atan()),
        Sinh => libm(|x, _| x.sinh()),
        Cosh => libm(|x, _| x.cosh()),
        Tanh => libm(|x, _| x.tanh()),
        Exp => libm(|x, _| x.exp()),
        Exp2 => libm(|x, _| x.exp2()),
        Exp10 => libm(|x, _| 10f64.powf(x)),
        Log => libm(|x, _| x.ln()),
        Log2 => libm(|x, _| x.log2()),
        Log10 => libm(|x, _| x.log10()),

        ReduceAdd => ReduceInt(IntOp::Binary(Add)),
        ReduceMul => ReduceInt(IntOp::Binary(Mul)),
        ReduceAnd => ReduceInt(IntOp::Binary(And)),
        ReduceOr => ReduceInt(IntOp::Binary(Or)),
        ReduceXor => ReduceInt(IntOp::Binary(Xor)),
        ReduceSMax | ReduceSMin => ReduceInt(IntOp::Extreme(if greatest { Sgt } else { Slt })),
        ReduceUMax | ReduceUMin => ReduceInt(IntOp::Extreme(if greatest { Ugt } else { Ult })),
        ReduceFAdd => ReduceFloat(FloatOp::Binary(FAdd)),
        ReduceFMul => ReduceFloat(FloatOp::Binary(FMul)),
        ReduceFMax | ReduceFMin => ReduceFloat(extreme(IgnoreQuiet)),
        ReduceFMaximum | ReduceFMinimum => ReduceFloat(extreme(Propagate)),
        ReduceFMaximumNum | ReduceFMinimumNum => ReduceFloat(extreme(Ignore)),
        MaskedUDiv => MaskedDivision(UDiv),
        MaskedSDiv => MaskedDivision(SDiv),
        MaskedURem => MaskedDivision(URem),
        MaskedSRem => MaskedDivision(SRem),
        MaskedLoad | MaskedGather => Masked { is_load: true, is_compressed: false },
        MaskedExpandLoad => Masked { is_load: true, is_compressed: true },
        MaskedStore | MaskedScatter => Masked { is_load: false, is_compressed: false },
        MaskedCompressStore => Masked { is_load: false, is_compressed: true },

        Expect | ExpectWithProbability | SsaCopy | ArithmeticFence | ThreadLocalAddress
        | LaunderInvariantGroup | StripInvariantGroup | Annotation | PtrAnnotation => Identity,
        DoNothing | PseudoProbe |  Prefetch | VarAnnotation | FakeUse => Nothing,
        IsConstant => Unspecified(0),
        AllowRuntimeCheck | AllowUbsanCheck | WidenableCondition => Unspecified(1),
        Assume => Steps(|this, _, _| this.assume()),
        NoAliasScopeDecl => Steps(|this, _, _| this.declare_scope()),
        EhTypeIdFor => Steps(|this, args, to| this.type_id(arguments(args)?, to)),
        VScale => Steps(|this, _, to| this.vscale(to)),
        ObjectSize => Steps(|this, args, to| this.object_size(arguments(args)?, to)),
        PtrMask => Steps(|this, args, to| this.pointer_mask(arguments(args)?, to)),
        Frexp => Steps(|this, args, to| this.frexp(arguments(args)?, to)),
        Modf => Steps(|this, args, to| this.both([FloatOp::Fraction, FloatOp::Integral(To::TowardZero)], args, to)),
        SinCos => Steps(|this, args, to| this.both([|x: f64, _| x.sin(), |x: f64, _| x.cos()].map(FloatOp::Library), args, to)),
        VectorCompress => Steps(|this, args, to| this.compress(arguments(args)?, to)),
        VectorExtractLastActive => Steps(|this, args, to| this.last_active(arguments(args)?, to)),
        GetVectorLength => Steps(|this, args, to| this.vector_length(arguments(args)?, to)),
        VectorReverse => Steps(|this, args, to| this.reverse(arguments(args)?, to)),
        VectorExtract => Steps(|this, args, to| this.extract_part(arguments(args)?, to)),
        VectorInsert => Steps(|this, args, to| this.insert_part(arguments(args)?, to)),
        VectorSplice | VectorSpliceLeft => Steps(|this, args, to| this.splice(false, arguments(args)?, to)),
        VectorSpliceRight => Steps(|this, args, to| this.splice(true, arguments(args)?, to)),
        StepVector => Steps(|this, _, to| this.lane_numbers(to).and_then(|steps| this.copy(steps, to))),
        GetActiveLaneMask => Steps(|this, args, to| this.active_lanes(arguments(args)?, to)),
        CttzElts => Steps(|this, args, to| this.first_set_lane(arguments(args)?, to)),
        VectorInterleave2 | VectorInterleave3 | VectorInterleave4 | VectorInterleave5 | VectorInterleave6
        | VectorInterleave7 | VectorInterleave8 => Steps(|this, args, to| this.interleave(args, to)),
        VectorDeinterleave2 | VectorDeinterleave3 | VectorDeinterleave4 | VectorDeinterleave5
        | VectorDeinterleave6 | VectorDeinterleave7
        | VectorDeinterleave8 => Steps(|this, args, to| this.deinterleave(arguments(args)?, to)),
        Memcpy | MemcpyInline | Memmove | Memset | MemsetInline | MemsetPattern | LifetimeStart
        | LifetimeEnd | StackSave | StackRestore | SideEffect | Trap | UbsanTrap | VaStart | VaEnd
        | VaCopy => Call,
        // Not modelled: the call stops the run, and names them.
        ThreadPointer | DebugTrap | InvariantStart | InvariantEnd => Call,
    }
}
