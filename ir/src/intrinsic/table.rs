//! The target-independent intrinsics, as the newest release has them. A row is a signature, the
//! releases and the effects, and then each intrinsic that has those, with its name after `llvm.`.
//!
//! A signature is a row of words, the result first. `int`, `float`, `pointer`, `vector`, `ints`,
//! `floats` and `any` each introduce a type that the name spells out. A digit refers to one of
//! those, as it is or through `.mask` (as many `i1`), `.lane` (its element), `.checked` (with an
//! overflow bit) or `.pair`. `!` marks an operand that must be a literal.

use strum::{EnumString, IntoStaticStr, VariantArray};

use crate::release::{ALWAYS, Releases, since};

/// What a call does besides giving a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effects {
    /// Nothing: it is a function of its arguments that is defined for all of them.
    Computes,
    /// It reads, writes, or both reads and writes, the memory that its arguments point to.
    Reads,
    Writes,
    Updates,
    Other,
}

/// A signature that these words cannot say, and which is therefore not checked.
pub(super) const IRREGULAR: &str = "";

macro_rules! intrinsics {
    ($($signature:expr, $releases:expr, $effects:ident => $($variant:ident $name:literal),+;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, EnumString, IntoStaticStr, VariantArray)]
        pub enum Intrinsic { $($(#[strum(serialize = $name)] $variant,)+)* }

        impl Intrinsic {
            pub(super) fn row(self) -> (&'static str, Releases, Effects) {
                match self { $($(Self::$variant)|+ => ($signature, $releases, Effects::$effects),)* }
            }
        }
    };
}

intrinsics! {
    // Markers, hints and the stack.
    "void pointer", ALWAYS, Updates => LifetimeStart "lifetime.start", LifetimeEnd "lifetime.end";
    "void pointer", ALWAYS, Updates => VaStart "va_start", VaEnd "va_end";
    "void pointer 0", ALWAYS, Updates => VaCopy "va_copy";
    "pointer", ALWAYS, Other => StackSave "stacksave";
    "void pointer", ALWAYS, Other => StackRestore "stackrestore";
    "pointer", ALWAYS, Other => ThreadPointer "thread.pointer";
    "pointer 0", since(16), Other => ThreadLocalAddress "threadlocal.address";
    "void i1", ALWAYS, Other => Assume "assume";
    "void", ALWAYS, Other => Trap "trap", DebugTrap "debugtrap", DoNothing "donothing",
        SideEffect "sideeffect";
    "void i8!", ALWAYS, Other => UbsanTrap "ubsantrap";
    "void metadata", ALWAYS, Other => NoAliasScopeDecl "experimental.noalias.scope.decl";
    "i1", ALWAYS, Other => WidenableCondition "experimental.widenable.condition";
    IRREGULAR, since(19), Other => AllowRuntimeCheck "allow.runtime.check",
        AllowUbsanCheck "allow.ubsan.check";
    IRREGULAR, ALWAYS, Other => Annotation "annotation", PtrAnnotation "ptr.annotation",
        VarAnnotation "var.annotation", PseudoProbe "pseudoprobe";
    IRREGULAR, since(20), Other => FakeUse "fake.use";
    "void pointer i32! i32! i32!", ALWAYS, Other => Prefetch "prefetch";
    "int pointer i1! i1! i1!", ALWAYS, Other => ObjectSize "objectsize";
    "i1 any", ALWAYS, Other => IsConstant "is.constant";
    "ptr i64! pointer", ALWAYS, Other => InvariantStart "invariant.start";
    "void ptr i64! pointer", ALWAYS, Other => InvariantEnd "invariant.end";
    "pointer 0", ALWAYS, Other => LaunderInvariantGroup "launder.invariant.group",
        StripInvariantGroup "strip.invariant.group";
    "any 0", ALWAYS, Other => SsaCopy "ssa.copy";
    "int 0 0", ALWAYS, Other => Expect "expect";
    "int 0 0 double!", ALWAYS, Other => ExpectWithProbability "expect.with.probability";
    "float 0", ALWAYS, Other => ArithmeticFence "arithmetic.fence";
    "int", ALWAYS, Other => VScale "vscale";
    IRREGULAR, ALWAYS, Other => EhTypeIdFor "eh.typeid.for";

    // Memory.
    "void pointer pointer int i1!", ALWAYS, Updates => Memcpy "memcpy",
        MemcpyInline "memcpy.inline", Memmove "memmove";
    "void pointer i8 int i1!", ALWAYS, Writes => Memset "memset", MemsetInline "memset.inline";
    IRREGULAR, since(20), Writes => MemsetPattern "experimental.memset.pattern";
    "vector pointer 0.mask 0", ALWAYS, Reads => MaskedLoad "masked.load";
    "void vector pointer 0.mask", ALWAYS, Writes => MaskedStore "masked.store";
    "vector vector 0.mask 0", ALWAYS, Reads => MaskedGather "masked.gather";
    "void vector vector 0.mask", ALWAYS, Writes => MaskedScatter "masked.scatter";
    "vector pointer 0.mask 0", ALWAYS, Reads => MaskedExpandLoad "masked.expandload";
    "void vector pointer 0.mask", ALWAYS, Writes => MaskedCompressStore "masked.compressstore";
    "any 0 int", ALWAYS, Computes => PtrMask "ptrmask";

    // Integers.
    "int 0", ALWAYS, Computes => Bswap "bswap", BitReverse "bitreverse", Ctpop "ctpop";
    "int 0 i1!", ALWAYS, Computes => Abs "abs", Ctlz "ctlz", Cttz "cttz";
    "int 0 0", ALWAYS, Computes => SMax "smax", SMin "smin", UMax "umax", UMin "umin",
        SAddSat "sadd.sat", UAddSat "uadd.sat", SSubSat "ssub.sat", USubSat "usub.sat",
        SShlSat "sshl.sat", UShlSat "ushl.sat";
    "int 0 0", since(22), Computes => Clmul "clmul";
    "int 0 0", since(23), Computes => Pdep "pdep", Pext "pext";
    "int 0 0", since(24), Computes => SMulh "smulh", UMulh "umulh";
    "int 0 0 0.mask", since(23), Other => MaskedUDiv "masked.udiv", MaskedSDiv "masked.sdiv",
        MaskedURem "masked.urem", MaskedSRem "masked.srem";
    "int 0 0 0", ALWAYS, Computes => Fshl "fshl", Fshr "fshr";
    "int int 1", since(19), Computes => SCmp "scmp", UCmp "ucmp";
    "0.checked int 0", ALWAYS, Computes => SAddWithOverflow "sadd.with.overflow",
        UAddWithOverflow "uadd.with.overflow", SSubWithOverflow "ssub.with.overflow",
        USubWithOverflow "usub.with.overflow", SMulWithOverflow "smul.with.overflow",
        UMulWithOverflow "umul.with.overflow";
    "int 0 0 i32!", ALWAYS, Computes => SMulFix "smul.fix", UMulFix "umul.fix",
        SMulFixSat "smul.fix.sat", UMulFixSat "umul.fix.sat";
    "int 0 0 i32!", ALWAYS, Other => SDivFix "sdiv.fix", UDivFix "udiv.fix",
        SDivFixSat "sdiv.fix.sat", UDivFixSat "udiv.fix.sat";

    // Floating point.
    "float 0", ALWAYS, Computes => FAbs "fabs", Sqrt "sqrt", Floor "floor", Ceil "ceil",
        Trunc "trunc", Rint "rint", NearbyInt "nearbyint", Round "round", RoundEven "roundeven",
        Canonicalize "canonicalize", Sin "sin", Cos "cos", Exp "exp", Exp2 "exp2", Log "log",
        Log2 "log2", Log10 "log10";
    "float 0", since(18), Computes => Exp10 "exp10";
    "float 0", since(19), Computes => Tan "tan", Asin "asin", Acos "acos", Atan "atan", Sinh "sinh",
        Cosh "cosh", Tanh "tanh";
    "float 0 0", ALWAYS, Computes => CopySign "copysign", MinNum "minnum", MaxNum "maxnum",
        Minimum "minimum", Maximum "maximum", Pow "pow";
    "float 0 0", since(20), Computes => MinimumNum "minimumnum", MaximumNum "maximumnum",
        Atan2 "atan2";
    "float 0 0 0", ALWAYS, Computes => Fma "fma", FMulAdd "fmuladd";
    "float 0 int", ALWAYS, Computes => Powi "powi";
    "float 0 int", since(17), Computes => Ldexp "ldexp";
    "float,int 0", since(17), Computes => Frexp "frexp";
    "0.pair float", since(20), Computes => SinCos "sincos";
    "0.pair float", since(21), Computes => Modf "modf";
    "int float", ALWAYS, Computes => Lround "lround", Llround "llround", Lrint "lrint",
        Llrint "llrint", FpToSiSat "fptosi.sat", FpToUiSat "fptoui.sat";
    "0.mask float i32!", ALWAYS, Computes => IsFpClass "is.fpclass";

    // Vectors.
    "0.lane ints", ALWAYS, Computes => ReduceAdd "vector.reduce.add", ReduceMul "vector.reduce.mul",
        ReduceAnd "vector.reduce.and", ReduceOr "vector.reduce.or", ReduceXor "vector.reduce.xor",
        ReduceSMax "vector.reduce.smax", ReduceSMin "vector.reduce.smin",
        ReduceUMax "vector.reduce.umax", ReduceUMin "vector.reduce.umin";
    "0.lane floats", ALWAYS, Computes => ReduceFMax "vector.reduce.fmax",
        ReduceFMin "vector.reduce.fmin";
    "0.lane floats", since(17), Computes => ReduceFMaximum "vector.reduce.fmaximum",
        ReduceFMinimum "vector.reduce.fminimum";
    "0.lane floats", since(24), Computes => ReduceFMaximumNum "vector.reduce.fmaximumnum",
        ReduceFMinimumNum "vector.reduce.fminimumnum";
    "0.lane 0.lane floats", ALWAYS, Computes => ReduceFAdd "vector.reduce.fadd",
        ReduceFMul "vector.reduce.fmul";
    "vector 0", ALWAYS, Computes => VectorReverse "vector.reverse";
    "vector 0 0 i32!", ALWAYS, Computes => VectorSplice "vector.splice";
    IRREGULAR, since(22), Computes => VectorSpliceLeft "vector.splice.left",
        VectorSpliceRight "vector.splice.right";
    "vector 0 vector i64!", ALWAYS, Computes => VectorInsert "vector.insert";
    "vector vector i64!", ALWAYS, Computes => VectorExtract "vector.extract";
    IRREGULAR, since(17), Computes => VectorInterleave2 "vector.interleave2",
        VectorDeinterleave2 "vector.deinterleave2";
    IRREGULAR, since(21), Computes => VectorInterleave3 "vector.interleave3",
        VectorInterleave4 "vector.interleave4", VectorInterleave5 "vector.interleave5",
        VectorInterleave6 "vector.interleave6", VectorInterleave7 "vector.interleave7",
        VectorInterleave8 "vector.interleave8", VectorDeinterleave3 "vector.deinterleave3",
        VectorDeinterleave4 "vector.deinterleave4", VectorDeinterleave5 "vector.deinterleave5",
        VectorDeinterleave6 "vector.deinterleave6", VectorDeinterleave7 "vector.deinterleave7",
        VectorDeinterleave8 "vector.deinterleave8";
    "ints", ALWAYS, Computes => StepVector "stepvector";
    IRREGULAR, since(17), Other => GetVectorLength "experimental.get.vector.length";
    "ints int 1", ALWAYS, Computes => GetActiveLaneMask "get.active.lane.mask";
    IRREGULAR, since(18), Computes => CttzElts "experimental.cttz.elts";
    "vector 0 0.mask 0", since(19), Computes => VectorCompress "experimental.vector.compress";
    "0.lane vector 0.mask 0.lane", since(20), Computes =>
        VectorExtractLastActive "experimental.vector.extract.last.active";
}
