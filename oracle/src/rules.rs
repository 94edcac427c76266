//! Every answer to "is this poison, undefined or fine here?" that depends on who asks.
//!
//! Where LangRef leaves room, the source is read strictly, so that a doubtful run is discarded,
//! and the target leniently, so that a doubtful run is not blamed. Both can only lose a bug.

use misfold_ir::Dialect;

/// Which half of a comparison is running.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    Source,
    Target,
}

/// A way in which LLVM knowingly departs from LangRef.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::Display, strum::VariantArray)]
pub enum Departure {
    #[strum(to_string = "undef in a phi or in fresh memory becomes a value that may be poison")]
    UndefPhi,
    #[strum(to_string = "a pointer replaces an equal one that has another provenance")]
    EqualPointers,
    #[strum(to_string = "a pointer replaces its own round trip through an integer")]
    IntToPtr,
    #[strum(to_string = "memory is moved as a wider integer, which spreads poison")]
    WidePoison,
    #[strum(to_string = "the bits of a NaN change")]
    NanBits,
    #[strum(to_string = "a store of undef is dropped, which leaves poison in memory")]
    UndefStore,
}

impl Departure {
    /// A short name that never changes.
    pub fn name(self) -> &'static str {
        match self {
            Departure::UndefPhi => "undef-phi",
            Departure::EqualPointers => "equal-pointers",
            Departure::IntToPtr => "inttoptr",
            Departure::WidePoison => "wide-poison",
            Departure::NanBits => "nan-bits",
            Departure::UndefStore => "undef-store",
        }
    }
}

macro_rules! rules {
    (|$source:ident, $release:ident, $bends:ident| $($(#[$doc:meta])* $name:ident: $holds:expr,)*) => {
        #[derive(Clone, Copy, Debug)]
        pub struct Rules {
            $($(#[$doc])* pub $name: bool,)*
        }

        impl Rules {
            /// Bending a departure's rule tells whether a divergence comes of that alone.
            pub fn new(side: Side, $release: Dialect, bent: Option<Departure>) -> Rules {
                use {Departure::*, misfold_ir::Feature::*};
                let ($source, $bends) = (side == Side::Source, |rule| bent == Some(rule));
                Rules { $($name: $holds,)* }
            }
        }
    };
}

rules! { |source, release, bends|
    /// A value stands for those of all other legal runs too. The target need only make one run.
    covers_all_runs: source,
    /// Attributes hold in their widest reading: see each use for what LangRef leaves open.
    strict_attributes: source,
    /// A library function needs all that LLVM assumes of it, whether or not it would look.
    strict_library: source,
    /// `"no-nans-fp-math"` and its kin act as flags, and `fabs nsz` may give a negative zero.
    strict_fast_math: source,
    /// An access needs an object even if it is empty, and one that is exposed if it has an integer.
    strict_provenance: source,
    /// Bits that no value was stored to are undef, and one poison lane spoils its whole byte.
    strict_bytes: source,
    read_against_attribute_is_undefined: source,
    poison_mask_is_undefined: source,
    /// LLVM speculates `llvm.vp.*` whatever its length, so in a target all lanes are then off.
    excess_length_is_undefined: source,
    poison_dividend_may_overflow: source,
    mistyped_call_is_undefined: source,
    huge_alloca_is_undefined: source,
    loops_may_need_progress: source,
    undeclared_scopes_span_loops: source,
    markers_kill_any_memory: source,
    /// An index that is not zero moves an `inbounds` pointer even if its stride is.
    empty_stride_needs_bounds: source,
    zero_index_needs_bounds: source && !release.has(ZeroOffsetIsInBounds),
    broken_metadata_is_undefined: source && !release.has(BrokenMetadataIsPoison),
    /// Older releases say so, but hoist loads out of a lifetime all the same.
    dead_load_is_undefined: source && !release.has(DeadLoadIsPoison),
    /// `dereferenceable` says that the object is not freed later either.
    dereferenceable_lasts: !release.has(DereferenceableAtEntry),
    /// Otherwise it only lets the sign of a zero operand flip.
    nsz_frees_results: !release.has(NszOnOperandsOnly),
    obeys_denormal_strings: !release.has(DenormalAttribute),
    compares_address_bits: release.has(ComparesAddressBits),
    shuffle_hole_is_poison: release.has(PoisonShuffleHoles),
    undef_may_be_poison: bends(UndefPhi),
    /// A byte of poison stays when undef is written over it.
    undef_leaves_poison: source && bends(UndefStore),
    pointers_are_addresses: bends(EqualPointers) || bends(IntToPtr),
    ignores_provenance: !source && (bends(EqualPointers) || bends(IntToPtr)),
    keeps_poison_apart: !source && bends(WidePoison),
    nans_are_equal: bends(NanBits),
    nans_pass_through: !source && bends(NanBits),
}
