//! The weights of the search: which shapes suit which pass, and how often each type comes.

use misfold_ir::FloatKind;

use crate::platform::Architecture;
use crate::shapes::Shape::{self, *};

pub(crate) type Weights<T> = &'static [(T, u8)];

/// A kind of function, and the passes that have work to do on it.
pub(crate) struct Profile {
    /// Beginnings of pass names, each with the profile's weight for that pass.
    passes: Weights<&'static str>,
    /// Its weight for a pass that no profile names, and for `default<O2>`.
    general: u8,
    /// One of these is sure to appear, early on.
    pub theme: Weights<Shape>,
    pub shapes: &'static [Weights<Shape>],
    /// The least and the greatest number of statements, nested ones included.
    pub statements: (i64, i64),
    /// The percentage of cases that compute on vectors.
    pub vectors: u8,
    /// The percentage of cases whose memory holds floats.
    pub floats: u8,
    /// Peepholes take more risks, having no branch that poison would make undefined.
    pub peephole: bool,
}

const INTEGERS: Weights<Shape> = &[
    (Arithmetic, 16),
    (Compare, 4),
    (Select, 6),
    (Logic, 2),
    (Cast, 6),
    (IntIntrinsic, 4),
    (IntIdiom, 5),
    (Repeat, 3),
    (Freeze, 1),
];
const FLOATS: Weights<Shape> = &[
    (FloatArithmetic, 14),
    (FloatIntrinsic, 10),
    (FloatCompare, 5),
    (FloatSelect, 8),
    (FloatCast, 5),
    (FloatIdiom, 14),
    (Logic, 2),
    (Repeat, 1),
    (Freeze, 1),
];
const SOME_FLOATS: Weights<Shape> = &[(FloatArithmetic, 2), (FloatSelect, 1), (FloatIdiom, 1)];
const LANES: Weights<Shape> = &[
    (Shuffle, 16),
    (InsertLane, 10),
    (ExtractLane, 10),
    (Reduce, 4),
    (Reinterpret, 7),
    (Rearrange, 4),
    (X86Intrinsic, 3),
];
const ACCESSES: Weights<Shape> = &[(Load, 16), (Store, 14), (ChosenPointer, 7), (Offset, 3)];
const MEMORY: Weights<Shape> = &[
    (Load, 12),
    (Store, 14),
    (Transfer, 8),
    (Local, 5),
    (Spill, 2),
    (Aggregate, 2),
    (Atomic, 1),
    (Masked, 1),
    (ExternalCall, 3),
    (Repeat, 5),
];
const BRANCHES: Weights<Shape> = &[
    (If, 16),
    (Switch, 7),
    (RandomDag, 5),
    (EarlyExit, 4),
    (Assume, 3),
    (Repeat, 5),
    (UnreachableBlock, 1),
];
const LOOPS: Weights<Shape> = &[(Loop, 5), (If, 8), (Switch, 2), (EarlyExit, 7), (Cycle, 1)];
const EXTRAS: Weights<Shape> = &[(Assume, 2), (ExtraUse, 3), (Aggregate, 1), (Address, 1)];

/// The body of a loop that the vectorizer should accept.
pub(crate) const ARRAY_BODY: &[Weights<Shape>] =
    &[INTEGERS, &[(Load, 22), (Store, 8), (If, 7), (Invariant, 3), (FloatArithmetic, 3)]];

/// What the `Invariant` shape computes.
pub(crate) const INVARIANTS: Weights<Shape> = &[
    (Arithmetic, 5),
    (Division, 7),
    (Load, 6),
    (Store, 3),
    (Compare, 2),
    (Cast, 1),
    (IntIntrinsic, 1),
    (ExternalCall, 2),
];

/// What a mutation may add to a function.
pub(crate) const ADDITIONS: Profile = Profile {
    shapes: &[
        INTEGERS,
        ACCESSES,
        &[(Assume, 4), (FloatArithmetic, 1), (Transfer, 2), (ExternalCall, 3)],
    ],
    peephole: true,
    ..PLAIN
};

const PLAIN: Profile = Profile {
    passes: &[],
    general: 0,
    theme: &[(Arithmetic, 1)],
    shapes: &[INTEGERS],
    statements: (6, 16),
    vectors: 4,
    floats: 8,
    peephole: false,
};

/// One kind of loop over arrays, and little else.
const ARRAYS: Profile = Profile { general: 1, statements: (1, 4), vectors: 0, ..PLAIN };

#[rustfmt::skip]
const PROFILES: &[Profile] = &[
    // Integer peepholes.
    Profile {
        passes: &[
            ("instcombine", 30), ("instsimplify", 30), ("aggressive-instcombine", 30),
            ("reassociate", 20), ("nary-reassociate", 20), ("bdce", 30), ("sccp", 8), ("ipsccp", 4),
            ("correlated-propagation", 10), ("early-cse", 10), ("newgvn", 3), ("div-rem-pairs", 20),
            ("slsr", 10), ("typepromotion", 10), ("codegenprepare", 10), ("constraint-elim", 6),
        ],
        general: 10,
        theme: &[(IntIdiom, 4), (Arithmetic, 1), (Select, 1)],
        shapes: &[INTEGERS, EXTRAS, &[(IntIdiom, 20)]],
        statements: (1, 5),
        vectors: 25,
        peephole: true,
        ..PLAIN
    },
    // Expressions that share work.
    Profile {
        passes: &[
            ("nary-reassociate", 120), ("slsr", 80), ("div-rem-pairs", 120), ("reassociate", 10),
            ("instcombine", 1), ("early-cse", 2),
        ],
        general: 1,
        theme: &[(RelatedIdiom, 4), (Duplicate, 1), (TwinArms, 1)],
        shapes: &[&[(RelatedIdiom, 12), (Division, 8), (Address, 10), (If, 3)], INTEGERS],
        statements: (1, 3),
        peephole: true,
        ..PLAIN
    },
    // Work on a few bits.
    Profile {
        passes: &[("bdce", 60), ("float2int", 120), ("aggressive-instcombine", 10), ("instcombine", 3)],
        general: 1,
        theme: &[(NarrowIdiom, 1)],
        shapes: &[&[(NarrowIdiom, 20), (ExtraUse, 2)], INTEGERS],
        statements: (1, 3),
        vectors: 15,
        peephole: true,
        ..PLAIN
    },
    // Float peepholes.
    Profile {
        passes: &[
            ("instcombine", 16), ("instsimplify", 16), ("aggressive-instcombine", 3),
            ("reassociate", 6), ("float2int", 30), ("early-cse", 3), ("sccp", 2), ("attributor", 5),
        ],
        general: 5,
        theme: &[(FloatIdiom, 3), (FloatSelect, 1), (FloatIntrinsic, 1), (FloatCast, 1)],
        shapes: &[FLOATS, &[(Assume, 1), (ExtraUse, 2), (If, 2)]],
        statements: (1, 5),
        vectors: 15,
        floats: 100,
        peephole: true,
    },
    // Vector peepholes.
    Profile {
        passes: &[
            ("instcombine", 10), ("instsimplify", 10), ("vector-combine", 40), ("scalarize", 30),
            ("expand-reductions", 20), ("slp-vectorizer", 2), ("bdce", 4), ("sccp", 3),
        ],
        general: 4,
        theme: LANES,
        shapes: &[
            LANES, LANES, INTEGERS,
            &[(FloatArithmetic, 8), (FloatIntrinsic, 3), (FloatSelect, 2), (FloatCast, 2)],
            &[(Load, 4), (Store, 4), (Masked, 4), (Bundle, 2)],
        ],
        statements: (2, 7),
        vectors: 100,
        floats: 20,
        peephole: true,
    },
    // Peepholes that need a dominating test or a phi.
    Profile {
        passes: &[
            ("instcombine", 10), ("instsimplify", 8), ("correlated-propagation", 12), ("sccp", 8),
            ("constraint-elim", 12), ("simplifycfg", 6), ("jump-threading", 5), ("gvn-", 30),
            ("early-cse", 3),
        ],
        general: 4,
        theme: &[(Premise, 3), (Siblings, 2)],
        shapes: &[INTEGERS, EXTRAS, &[(Premise, 6), (Siblings, 4)]],
        statements: (1, 3),
        vectors: 8,
        floats: 20,
        peephole: true,
    },
    // Tables and the C library.
    Profile {
        passes: &[
            ("instcombine", 4), ("aggressive-instcombine", 8), ("expand-memcmp", 30),
            ("instsimplify", 1), ("dse", 3), ("memcpyopt", 2), ("globalopt", 3), ("inferattrs", 9),
        ],
        general: 2,
        theme: &[(LibraryCall, 3), (Lookup, 1), (HeapBlock, 1)],
        shapes: &[&[(LibraryCall, 8), (Lookup, 3), (HeapBlock, 4), (If, 3), (Logic, 2)], MEMORY],
        statements: (1, 4),
        ..PLAIN
    },
    // Address arithmetic.
    Profile {
        passes: &[
            ("instcombine", 7), ("instsimplify", 18), ("separate-const-offset", 30), ("slsr", 20),
            ("nary-reassociate", 10), ("constraint-elim", 3),
        ],
        general: 2,
        theme: &[(Address, 1)],
        shapes: &[&[(Address, 40), (Offset, 8), (Load, 6), (Assume, 3)], INTEGERS],
        statements: (1, 5),
        peephole: true,
        ..PLAIN
    },
    // Accesses that could promise more alignment.
    Profile {
        passes: &[("alignment-from", 30), ("infer-alignment", 30), ("load-store-vectorizer", 3)],
        theme: &[(AlignedPointer, 1)],
        shapes: &[ACCESSES, &[(Transfer, 6), (Local, 3), (ArrayLoop, 4), (Bundle, 2), (If, 3)]],
        statements: (2, 6),
        ..PLAIN
    },
    // Code that is written twice.
    Profile {
        passes: &[
            ("gvn-", 60), ("simplifycfg", 12), ("mldst-motion", 40),
            ("iroutliner", 30), ("newgvn", 4), ("early-cse", 5), ("gvn", 2), ("instcombine", 2),
        ],
        general: 3,
        theme: &[(TwinArms, 3), (Duplicate, 1)],
        shapes: &[
            INTEGERS, ACCESSES, SOME_FLOATS,
            &[(TwinArms, 6), (Duplicate, 4), (ExternalCall, 4), (Division, 3), (Transfer, 2), (If, 2)],
            &[(Address, 2), (Atomic, 1), (Loop, 2)],
        ],
        statements: (2, 7),
        floats: 15,
        ..PLAIN
    },
    // Records that are compared field by field.
    Profile {
        passes: &[("mergeicmps", 30), ("simplifycfg", 1), ("jump-threading", 1)],
        theme: &[(CompareRecords, 1)],
        shapes: &[INTEGERS, ACCESSES],
        statements: (1, 3),
        vectors: 0,
        ..PLAIN
    },
    // Branches, and what they imply about values.
    Profile {
        passes: &[
            ("simplifycfg", 30), ("jump-threading", 30), ("correlated-propagation", 30),
            ("sccp", 20), ("ipsccp", 8), ("constraint-elim", 30), ("newgvn", 20), ("gvn", 6),
            ("instcombine", 7), ("instsimplify", 5), ("early-cse", 8), ("lower-switch", 20),
            ("flatten-cfg", 20), ("structurizecfg", 20), ("speculative-execution", 20),
            ("sink", 10), ("adce", 10), ("dfa-jump-threading", 5), ("predicateinfo", 30),
        ],
        general: 8,
        theme: &[(If, 5), (Switch, 4), (RandomDag, 3), (Assume, 1)],
        shapes: &[
            BRANCHES, INTEGERS, SOME_FLOATS,
            &[(Load, 3), (Store, 4), (ExtraUse, 6), (Loop, 2), (Cycle, 1), (ExternalCall, 1)],
        ],
        statements: (4, 14),
        floats: 18,
        ..PLAIN
    },
    // Redundant loads and stores among branches and loops.
    Profile {
        passes: &[
            ("gvn", 24), ("newgvn", 14), ("early-cse", 20), ("dse", 10), ("mldst-motion", 30),
            ("simplifycfg", 10), ("jump-threading", 10), ("sink", 20), ("instcombine", 3),
            ("memoryssa", 30), ("sroa", 6), ("licm", 3),
        ],
        general: 6,
        theme: &[(ChosenPointer, 2), (If, 2), (Switch, 1), (RandomDag, 1), (Loop, 1)],
        shapes: &[
            ACCESSES, ACCESSES, MEMORY, BRANCHES,
            &[(Arithmetic, 10), (Select, 2), (Cast, 2), (Loop, 5), (Cycle, 1), (Siblings, 2)],
        ],
        statements: (8, 20),
        ..PLAIN
    },
    // Copies, locals and overwritten stores.
    Profile {
        passes: &[
            ("dse", 30), ("memcpyopt", 30), ("sroa", 30), ("mem2reg", 30), ("gvn", 6),
            ("newgvn", 4), ("early-cse", 6), ("instcombine", 4), ("globalopt", 10),
            ("lower-atomic", 10), ("move-auto-init", 10), ("attributor", 8),
        ],
        general: 5,
        theme: &[(Local, 2), (Transfer, 2), (Store, 2)],
        shapes: &[
            MEMORY, MEMORY, ACCESSES, &[(If, 8), (Loop, 3), (Arithmetic, 6), (Cast, 2)],
            &[(HeapBlock, 4), (LibraryCall, 2), (Lookup, 1)],
        ],
        statements: (6, 16),
        vectors: 12,
        floats: 15,
        ..PLAIN
    },
    // Loops over induction variables.
    Profile {
        passes: &[
            ("indvars", 30), ("loop-", 14), ("loop-reduce", 20), ("loop-deletion", 20),
            ("loop-unroll", 10), ("irce", 30), ("constraint-elim", 8), ("licm", 4),
            ("correlated-propagation", 5), ("simple-loop-unswitch", 6), ("lcssa", 10),
            ("instcombine", 2), ("sccp", 3), ("canon-freeze", 10),
        ],
        general: 7,
        theme: &[(Loop, 1)],
        shapes: &[
            LOOPS, INTEGERS,
            &[(Division, 3), (Compare, 4), (ExtraUse, 4), (Load, 2), (Store, 4), (Assume, 1)],
            &[(LoopVariant, 16)],
        ],
        statements: (2, 10),
        vectors: 0,
        ..PLAIN
    },
    // Loops with invariant and guarded work.
    Profile {
        passes: &[
            ("licm", 30), ("lnicm", 30), ("simple-loop-unswitch", 30), ("loop-", 8), ("gvn", 4),
            ("loop-sink", 20), ("loop-versioning", 10), ("dse", 4), ("indvars", 4),
            ("memoryssa", 15), ("fix-irreducible", 10), ("unify-loop-exits", 10),
        ],
        general: 5,
        theme: &[(Loop, 1)],
        shapes: &[
            LOOPS, ACCESSES,
            &[(Invariant, 40), (If, 12), (Arithmetic, 12), (Select, 3), (ExternalCall, 4)],
            &[(IntIdiom, 3), (Transfer, 2), (Atomic, 1), (Local, 1), (FloatArithmetic, 1)],
            &[(LoopVariant, 8), (LocalLoop, 6)],
        ],
        statements: (4, 14),
        ..PLAIN
    },
    // State machines and irreducible flow.
    Profile {
        passes: &[("dfa-jump-threading", 30), ("fix-irreducible", 30), ("jump-threading", 4)],
        general: 1,
        theme: &[(Cycle, 1), (StateMachine, 2)],
        shapes: &[INTEGERS, BRANCHES, ACCESSES],
        ..PLAIN
    },
    // Loops over arrays.
    Profile {
        passes: &[
            ("loop-vectorize", 200), ("loop-idiom", 20), ("loop-load-elim", 20), ("loop-", 5),
            ("loop-distribute", 20), ("loop-versioning", 60), ("dse", 2),
        ],
        general: 5,
        theme: &[(ArrayLoop, 1)],
        shapes: &[&[(ArrayLoop, 6), (Arithmetic, 6), (Cast, 2), (Load, 2), (Select, 1)]],
        statements: (2, 9),
        vectors: 0,
        floats: 15,
        ..PLAIN
    },
    Profile {
        passes: &[("loop-load-elim", 200), ("loop-distribute", 200), ("loop-vectorize", 25), ("gvn", 1)],
        theme: &[(DependentLoop, 1)],
        ..ARRAYS
    },
    Profile { passes: &[("loop-idiom", 120), ("loop-vectorize", 5)], theme: &[(FillingLoop, 1)], ..ARRAYS },
    Profile { passes: &[("loop-fusion", 240)], theme: &[(AdjacentLoops, 1)], ..ARRAYS },
    // Loop nests.
    Profile {
        passes: &[
            ("loop-flatten", 200), ("loop-interchange", 20), ("loop-unroll-and-jam", 40),
            ("loop-vectorize", 10), ("loop-idiom", 10), ("lnicm", 10), ("indvars", 2),
        ],
        theme: &[(Nest, 1)],
        ..ARRAYS
    },
    Profile {
        passes: &[("loop-interchange", 240), ("loop-unroll-and-jam", 200), ("lnicm", 5)],
        theme: &[(GridNest, 1)],
        ..ARRAYS
    },
    // Runs of similar operations.
    Profile {
        passes: &[
            ("slp-vectorizer", 60), ("load-store-vectorizer", 30), ("vector-combine", 5),
            ("aggressive-instcombine", 30), ("memcpyopt", 3), ("reassociate", 5),
        ],
        general: 5,
        theme: &[(Bundle, 1)],
        shapes: &[&[(Bundle, 6), (Arithmetic, 3), (Store, 2), (Load, 2), (If, 2), (Loop, 1)]],
        statements: (1, 3),
        vectors: 0,
        floats: 20,
        ..PLAIN
    },
    // Calls between functions.
    Profile {
        passes: &[
            ("inline", 30), ("module-inline", 30), ("always-inline", 30), ("partial-inliner", 30),
            ("ipsccp", 30), ("function-attrs", 30), ("rpo-function-attrs", 30), ("attributor", 30),
            ("argpromotion", 30), ("deadargelim", 30), ("globalopt", 30), ("tailcallelim", 30),
            ("callsite-splitting", 30), ("called-value", 30), ("mergefunc", 30),
            ("jump-table-to-switch", 30), ("function-specialization", 30),
        ],
        general: 4,
        theme: &[(InternalCall, 3), (Recursion, 1)],
        shapes: &[
            INTEGERS, ACCESSES, SOME_FLOATS,
            &[(InternalCall, 10), (ExternalCall, 4), (If, 10), (EarlyExit, 4), (Local, 4)],
            &[(Transfer, 3), (Loop, 2), (Assume, 1), (Aggregate, 2), (Spill, 1)],
        ],
        statements: (4, 14),
        ..PLAIN
    },
];

pub(crate) const ARCHITECTURES: Weights<Architecture> = &[
    (Architecture::X86_64, 11),
    (Architecture::I686, 4),
    (Architecture::AArch64, 3),
    (Architecture::PowerPc64, 2),
    (Architecture::RiscV64, 1),
    (Architecture::Arm, 1),
];

/// The percentage of mutants that start with another width or format, or with vectors for scalars.
pub(crate) const RETYPED: u8 = 12;

/// How many mutations a mutant has.
pub(crate) const MUTATION_COUNTS: Weights<usize> = &[(1, 9), (2, 6), (3, 3), (5, 1)];

/// Narrow types come often, since the oracle can try all their values.
pub(crate) const PEEPHOLE_WIDTHS: Weights<u32> = &[
    (8, 40),
    (32, 16),
    (4, 8),
    (16, 7),
    (64, 7),
    (3, 3),
    (5, 3),
    (2, 2),
    (1, 2),
    (7, 1),
    (12, 1),
    (33, 1),
    (65, 1),
    (128, 2),
];
pub(crate) const WIDTHS: Weights<u32> =
    &[(32, 34), (8, 30), (64, 16), (16, 12), (4, 2), (24, 1), (128, 2)];
pub(crate) const CELL_WIDTHS: Weights<u32> = &[(8, 4), (32, 4), (16, 2), (64, 2)];
pub(crate) const FLOAT_KINDS: Weights<FloatKind> = &[
    (FloatKind::Float, 18),
    (FloatKind::Half, 12),
    (FloatKind::Double, 12),
    (FloatKind::BFloat, 1),
    (FloatKind::Fp128, 1),
    (FloatKind::X86Fp80, 1),
];
pub(crate) const LANE_COUNTS: Weights<u32> = &[(2, 10), (4, 8), (3, 2), (8, 2), (1, 1)];

/// The profiles that suit the passes of `pipeline`, with their weights.
pub(crate) fn profiles_for(pipeline: &str) -> Vec<(&'static Profile, u8)> {
    let words = pipeline.split(|c: char| !c.is_ascii_alphanumeric() && c != '-');
    // `loop-mssa` only nests passes, though it looks like one.
    let names: Vec<_> = words.filter(|&word| word != "loop-mssa").collect();
    let suited = |profile: &Profile| {
        let entries = profile.passes.iter();
        let named = entries.filter(|(start, _)| names.iter().any(|name| name.starts_with(start)));
        named.fold(0, |sum: u8, &(_, weight)| sum.saturating_add(weight))
    };
    let is_named = PROFILES.iter().any(|profile| suited(profile) > 0);
    let weight = |profile| if is_named { suited(profile) } else { profile.general };
    PROFILES.iter().map(|profile| (profile, weight(profile))).collect()
}
