//! What each release of LLVM has. The parser infers a text's dialect from these facts, the printer
//! holds a module to them, and the oracle takes its rules from them. Attributes and intrinsics have
//! their releases in their own rows. Nothing else compares release numbers.

use std::fmt;

use crate::{Attr, BinaryOp, CastOp, Flags, Op, RmwOp, Type};

/// The LLVM major version whose syntax and rules apply.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Dialect(pub u32);

/// The releases that have something, both ends included.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Releases {
    pub since: u32,
    pub until: u32,
}

pub(crate) const ALWAYS: Releases = since(Dialect::OLDEST.0);

pub(crate) const fn since(release: u32) -> Releases {
    Releases { since: release, until: u32::MAX }
}

pub(crate) const fn until(release: u32) -> Releases {
    Releases { until: release, ..ALWAYS }
}

macro_rules! features {
    ($($feature:ident $releases:expr, $meaning:literal;)*) => {
        /// A spelling or a rule that only some releases have.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Feature { $(#[doc = $meaning] $feature,)* }

        impl From<Feature> for Releases {
            fn from(feature: Feature) -> Releases {
                match feature { $(Feature::$feature => $releases,)* }
            }
        }
    };
}

features! {
    TypedPointers until(15), "`i8*` and the like are read.";
    MemoryAttribute since(16), "`memory(…)` stands for a function's `readonly` and its kin.";
    BrokenMetadataIsPoison since(16), "A broken `!range` or `!nonnull` is poison, and not UB.";
    RiscVNativeI32 since(16), "RV64's layout lists `i32` as native.";
    PoisonShuffleHoles since(17), "A hole in a shuffle's mask gives poison, and not undef.";
    ZeroOffsetIsInBounds since(17), "`inbounds` with zero indices holds on any base.";
    SelectKeepsNanBits since(19), "No pass turns a selected NaN into a computed one.";
    PowerPcFunctionAlignment since(17), "PowerPC's layout has `Fi64`.";
    RiscVHalfCalls since(17), "RISC-V passes a `half` to its runtime as a float, and not as an `i16`.";
    DisjointOr since(18), "`or disjoint`.";
    NonNegativeZExt since(18), "`zext nneg`.";
    SplatSyntax since(18), "`splat (…)` is read.";
    PtrMaskOfIndexWidth since(18), "The mask of `llvm.ptrmask` is as wide as an index.";
    InstCombineFixpointCheck since(18), "A bare `instcombine` is fatal if it needs two rounds.";
    PluginApi2 since(22), "A pass plugin has version 2 of the plugin API.";
    X86AlignedI128 since(18), "x86's layout has `i128:128`.";
    DebugRecords since(19), "`#dbg_value` stands for a call of `llvm.dbg.value`.";
    InRangeBounds since(19), "`inrange` has bounds, and no longer marks an index.";
    GepNoWrap since(19), "`getelementptr nusw nuw`.";
    TruncNoWrap since(19), "`trunc nuw nsw`.";
    NonNegativeUiToFp since(19), "`uitofp nneg`.";
    AArch64FunctionAlignment since(19), "AArch64's layout has `Fn32`.";
    SplatsAreWritten since(20), "A vector of equal numbers is written as a splat.";
    SameSign since(20), "`icmp samesign`.";
    FastMathOnResizes since(20), "`fptrunc` and `fpext` take fast-math flags.";
    FastMathOnStructs since(20), "A struct of floats can have fast-math flags.";
    AArch64MixedPointers since(20), "AArch64's layout has the address spaces 270 to 272.";
    PowerPcAlignedI128 since(20), "PowerPC's layout has `i128:128`.";
    CapturesAttribute since(21), "`captures(…)` stands for `nocapture`.";
    ErrnoMemory since(21), "`errnomem` is apart from other memory.";
    TargetMemory since(22), "`target_mem0` and `target_mem1` are apart from inaccessible memory.";
    WholeLifetimes since(22), "A lifetime marker has no size, and is only for an `alloca`.";
    DeadLoadIsPoison since(22), "A load outside a slot's lifetime is poison, and not UB.";
    MaskedAlignAttribute since(22), "`llvm.masked.*` has `align` in place of an operand.";
    BundlesAssumeTrue since(22), "An assumption with bundles has no condition.";
    ComparesAddressBits since(22), "`icmp` looks only at as many bits of a pointer as an index has.";
    PhiKeepsUndef since(20), "`phi(undef, x)` no longer becomes an `x` that may be poison.";
    FloatLiterals since(23), "`+inf`, `f0x…` and decimals that are rounded stand for `0x…`.";
    HexFloats until(23), "Floating-point literals of the form `0x…` are read.";
    ByteType since(23), "The type `bN`.";
    FastMathOnIntToFloat since(23), "`sitofp` and `uitofp` take fast-math flags.";
    NszOnOperandsOnly since(23), "`nsz` frees the sign of zero operands, and not of a result.";
    DenormalAttribute since(23), "`denormal_fpenv` stands for the string attributes.";
    DereferenceableAtEntry since(23), "`dereferenceable` holds only where it stands.";
    SizedDeadOnReturn since(23), "`dead_on_return(N)`.";
    NoFpClassMetadata since(23), "`!nofpclass` on a load.";
    VectorAtomics since(23), "`atomicrmw` takes integer vectors, and `elementwise`.";
    AllTargetMemory since(23), "`target_mem` stands for both of the target's kinds of memory.";
    ModuleAsmProperties since(23), "`module asm` has properties, and several lines.";
    NullBitsInLayout since(23), "A layout says whether null is all zeros or all ones.";
    ListedAssumeTags since(23), "Only a few attributes can be assumed in a bundle.";
    BareLoopHints since(24), "A loop hint that turns something on or off has no operand.";
    NonNullAddrSpaceCast since(24), "`addrspacecast nonnull`.";
    ElementwiseLoads since(24), "`load atomic elementwise`.";
}

impl Dialect {
    pub const OLDEST: Dialect = Dialect(15);
    /// The newest that misfold is tested with. Any later one has its rules.
    pub const NEWEST: Dialect = Dialect(23);
    /// The one in the making, of which some spellings are known.
    pub const TRUNK: Dialect = Dialect(24);

    pub fn is_known(self) -> bool {
        (Self::OLDEST..=Self::NEWEST).contains(&self)
    }

    /// Whether it has a [`Feature`], or an [`Intrinsic`](crate::Intrinsic).
    pub fn has(self, what: impl Into<Releases>) -> bool {
        let releases = what.into();
        (releases.since..=releases.until).contains(&self.0)
    }

    pub fn has_attribute(self, keyword: &str) -> bool {
        self.has(attribute(keyword))
    }
}

/// What is generated where nobody names a release. It stays, as scripts feed that text to their LLVM.
impl Default for Dialect {
    fn default() -> Self {
        Dialect(22)
    }
}

impl fmt::Display for Dialect {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

pub(crate) fn attribute(keyword: &str) -> Releases {
    crate::attribute_table::attr_rule(keyword).map_or(ALWAYS, |rule| rule.releases)
}

/// The attribute as it is, where [`attribute`] has only its keyword.
pub(crate) fn whole_attribute(attr: &Attr) -> Releases {
    match attr {
        Attr::String(..) => ALWAYS,
        Attr::Captures { returned, other } if !(*returned | *other).is_empty() => {
            Feature::CapturesAttribute.into()
        }
        Attr::DeadOnReturn(_) => Feature::SizedDeadOnReturn.into(),
        _ => attribute(attr.key()),
    }
}

/// The tag of a bundle of `llvm.assume`.
pub(crate) fn assumption(tag: &str) -> Releases {
    match tag {
        "align"
        | "cold"
        | "dereferenceable"
        | "dereferenceable_or_null"
        | "ignore"
        | "nonnull"
        | "noundef"
        | "separate_storage" => ALWAYS,
        _ => until(Releases::from(Feature::ListedAssumeTags).since - 1),
    }
}

pub(crate) fn operation(op: &Op, ty: Type) -> Releases {
    match op {
        Op::Load(access) | Op::Store(access) if access.elementwise => {
            Feature::ElementwiseLoads.into()
        }
        Op::AtomicRmw(update, access)
            if access.elementwise || ty.is_vector() && !update.is_float() =>
        {
            Feature::VectorAtomics.into()
        }
        Op::AtomicRmw(RmwOp::FMaximumNum | RmwOp::FMinimumNum, _) => since(23),
        Op::AtomicRmw(RmwOp::UIncWrap | RmwOp::UDecWrap, _) => since(16),
        Op::AtomicRmw(RmwOp::USubCond | RmwOp::USubSat, _) => since(20),
        Op::AtomicRmw(RmwOp::FMaximum | RmwOp::FMinimum, _) => since(21),
        Op::Cast(CastOp::PtrToAddr) => since(22),
        _ => ALWAYS,
    }
}

/// `None` if no release has these flags on the operation.
pub(crate) fn flags(op: &Op, ty: Type, flags: Flags) -> Option<Releases> {
    let mut releases = Dialect::OLDEST.0..=Dialect::TRUNK.0;
    releases.find(|&release| op.allowed_flags(ty, Dialect(release)).contains(flags)).map(since)
}

/// Those in which the operation can be a constant expression.
pub(crate) fn expression(op: &Op) -> Releases {
    use {BinaryOp::*, CastOp::*};
    match op {
        Op::Binary(Add | Sub | Xor)
        | Op::Cast(Trunc | PtrToInt | PtrToAddr | IntToPtr | BitCast | AddrSpaceCast)
        | Op::Gep { .. }
        | Op::ExtractElement
        | Op::InsertElement
        | Op::Shuffle(_) => ALWAYS,
        Op::Binary(Mul) => until(20),
        Op::Binary(Shl) | Op::ICmp(_) | Op::FCmp(_) => until(18),
        Op::Binary(And | Or | LShr | AShr) | Op::Cast(_) => until(17),
        Op::Select => until(16),
        Op::FNeg => until(15),
        _ => until(14),
    }
}

/// A field of a debug-info node bears on no behaviour, so the printer leaves it out for the others.
pub(crate) fn debug_field(kind: &str, label: &str) -> Releases {
    match (kind, label) {
        (_, "num_extra_inhabitants") | ("DICompositeType", "specification") => since(20),
        ("DILocation", "atomGroup" | "atomRank")
        | ("DISubprogram", "keyInstructions")
        | ("DICompositeType", "enumKind" | "bitStride")
        | ("DILabel", "column" | "isArtificial" | "coroSuspendIdx") => since(21),
        ("DIBasicType", "dataSize") | ("DICompileUnit", "sourceLanguageVersion") => since(22),
        _ => ALWAYS,
    }
}

/// A keyword which the model only keeps: a type, a constant, a clause, a kind of debug record or a
/// kind of metadata node.
pub(crate) fn keyword(keyword: &str) -> Releases {
    match keyword {
        "target" | "assign" | "DIAssignID" => since(16),
        "code_model" => since(18),
        "ptrauth" => since(19),
        "DISubrangeType" | "DIFixedPointType" => since(21),
        "declare_value" => since(22),
        "prefalign" => since(23),
        _ => ALWAYS,
    }
}

/// What a text's syntax says of the release that wrote it.
#[derive(Clone, Copy)]
pub(crate) struct Evidence(Releases);

impl Evidence {
    pub const NONE: Evidence = Evidence(until(Dialect::NEWEST.0));

    /// The text has something that only these releases have.
    pub fn has(&mut self, what: impl Into<Releases>) {
        let (old, new) = (self.0, what.into());
        self.0 = Releases { since: old.since.max(new.since), until: old.until.min(new.until) };
    }

    /// The text has the spelling that these releases replaced.
    pub fn predates(&mut self, what: impl Into<Releases>) {
        self.has(until(what.into().since - 1));
    }

    /// New releases read most old spellings, so where the two conflict the new one decides.
    pub fn dialect(self) -> Dialect {
        Dialect(self.0.until.max(self.0.since))
    }
}
