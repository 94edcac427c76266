//! The keywords that tell instructions apart, each with its spelling.

use bitflags::bitflags;
use strum::{Display, EnumString, IntoStaticStr, VariantArray};

macro_rules! keywords {
    ($($(#[$doc:meta])* $name:ident { $($body:tt)* })*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[derive(Display, EnumString, IntoStaticStr, VariantArray)]
        #[strum(serialize_all = "lowercase")]
        pub enum $name { $($body)* }
    )*};
}

keywords! {
    BinaryOp {
        Add, Sub, Mul, UDiv, SDiv, URem, SRem, Shl, LShr, AShr, And, Or, Xor,
        FAdd, FSub, FMul, FDiv, FRem,
    }
    CastOp {
        Trunc, ZExt, SExt, FpTrunc, FpExt, FpToUi, FpToSi, UiToFp, SiToFp,
        PtrToInt, PtrToAddr, IntToPtr, BitCast, AddrSpaceCast,
    }
    IntPredicate { Eq, Ne, Ugt, Uge, Ult, Ule, Sgt, Sge, Slt, Sle }
    /// As a number, a set of outcomes: 1 equal, 2 greater, 4 less, 8 unordered.
    FloatPredicate {
        False, Oeq, Ogt, Oge, Olt, Ole, One, Ord, Uno, Ueq, Ugt, Uge, Ult, Ule, Une, True,
    }
    RmwOp {
        Xchg, Add, Sub, And, Nand, Or, Xor, Max, Min, UMax, UMin,
        FAdd, FSub, FMax, FMin, FMaximum, FMinimum, FMaximumNum, FMinimumNum,
        #[strum(serialize = "uinc_wrap")] UIncWrap,
        #[strum(serialize = "udec_wrap")] UDecWrap,
        #[strum(serialize = "usub_cond")] USubCond,
        #[strum(serialize = "usub_sat")] USubSat,
    }
    Ordering {
        Unordered, Monotonic, Acquire, Release,
        #[strum(serialize = "acq_rel")] AcqRel,
        #[strum(serialize = "seq_cst")] SeqCst,
    }
    TailKind { Tail, MustTail, NoTail }
}

bitflags! {
    /// Flags that make an instruction poison more often, or let it be rewritten more freely.
    /// A flag's spelling is its name in lower case. `INBOUNDS` implies `NUSW`, which is then not set.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Flags: u32 {
        const INBOUNDS = 1 << 0;
        const NUSW = 1 << 1;
        const NUW = 1 << 2;
        const NSW = 1 << 3;
        const EXACT = 1 << 4;
        const DISJOINT = 1 << 5;
        const NNEG = 1 << 6;
        const SAMESIGN = 1 << 7;
        const REASSOC = 1 << 8;
        const NNAN = 1 << 9;
        const NINF = 1 << 10;
        const NSZ = 1 << 11;
        const ARCP = 1 << 12;
        const CONTRACT = 1 << 13;
        const AFN = 1 << 14;
        const NONNULL = 1 << 15;
    }
}

impl Flags {
    /// The fast-math flags under which a result has no single right value.
    pub const APPROXIMATE: Flags =
        Self::REASSOC.union(Self::ARCP).union(Self::CONTRACT).union(Self::AFN);
    pub const FAST: Flags = Self::APPROXIMATE.union(Self::NNAN).union(Self::NINF).union(Self::NSZ);

    /// In the order in which they are written.
    #[rustfmt::skip]
    const WORDS: [(Flags, &str); 17] = [
        (Self::FAST, "fast"), (Self::REASSOC, "reassoc"), (Self::NNAN, "nnan"),
        (Self::NINF, "ninf"), (Self::NSZ, "nsz"), (Self::ARCP, "arcp"),
        (Self::CONTRACT, "contract"), (Self::AFN, "afn"), (Self::INBOUNDS, "inbounds"),
        (Self::NUSW, "nusw"), (Self::NUW, "nuw"), (Self::NSW, "nsw"), (Self::EXACT, "exact"),
        (Self::DISJOINT, "disjoint"), (Self::NNEG, "nneg"), (Self::SAMESIGN, "samesign"),
        (Self::NONNULL, "nonnull"),
    ];

    /// As they are spelt, in the order in which they are written.
    pub fn words(mut self) -> impl Iterator<Item = &'static str> {
        let present = Self::WORDS.into_iter().filter(move |&(flags, _)| {
            let is_present = self.contains(flags);
            if is_present {
                self -= flags;
            }
            is_present
        });
        present.map(|(_, word)| word)
    }
}

impl std::fmt::Display for Flags {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.words().collect::<Vec<_>>().join(" "))
    }
}

impl BinaryOp {
    pub fn is_float(self) -> bool {
        self >= Self::FAdd
    }

    pub fn is_commutative(self) -> bool {
        use BinaryOp::*;
        matches!(self, Add | Mul | And | Or | Xor | FAdd | FMul)
    }

    /// Whether it is an integer division or remainder, which can be undefined behaviour.
    pub fn is_division(self) -> bool {
        matches!(self, Self::UDiv | Self::SDiv | Self::URem | Self::SRem)
    }

    pub fn is_shift(self) -> bool {
        matches!(self, Self::Shl | Self::LShr | Self::AShr)
    }
}

impl RmwOp {
    pub fn is_float(self) -> bool {
        (Self::FAdd..=Self::FMinimumNum).contains(&self)
    }
}

impl IntPredicate {
    /// The predicate that holds exactly when this one does not.
    pub fn inverse(self) -> Self {
        use IntPredicate::*;
        [Ne, Eq, Ule, Ult, Uge, Ugt, Sle, Slt, Sge, Sgt][self as usize]
    }

    /// The predicate that says the same of swapped operands.
    pub fn swapped(self) -> Self {
        use IntPredicate::*;
        [Eq, Ne, Ult, Ule, Ugt, Uge, Slt, Sle, Sgt, Sge][self as usize]
    }

    pub fn is_signed(self) -> bool {
        self >= Self::Sgt
    }
}

impl FloatPredicate {
    pub fn inverse(self) -> Self {
        Self::VARIANTS[self as usize ^ 15]
    }

    pub fn swapped(self) -> Self {
        let outcomes = self as usize;
        Self::VARIANTS[outcomes & 9 | (outcomes & 2) << 1 | (outcomes & 4) >> 1]
    }
}
