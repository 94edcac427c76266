//! The planted faults. Each drops one guard of a pass, at the one place that names it.

use std::fmt;
use std::str::FromStr;

/// The part of the optimizer that a fault is in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum Transform {
    Gvn,
    PredicateInfo,
    Licm,
    MemorySsa,
    PtrToInt,
}

macro_rules! faults {
    ($($transform:ident, $pipeline:literal { $($fault:ident = $name:literal, $summary:literal;)* })*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Fault { $($(#[doc = $summary] $fault,)*)* }

        impl Fault {
            pub const ALL: &[Fault] = &[$($(Fault::$fault,)*)*];

            pub fn name(self) -> &'static str {
                match self { $($(Fault::$fault => $name,)*)* }
            }

            /// What goes wrong, in a line.
            pub fn summary(self) -> &'static str {
                match self { $($(Fault::$fault => $summary,)*)* }
            }

            /// A pipeline in which the fault shows.
            pub fn pipeline(self) -> &'static str {
                match self { $($(Fault::$fault)|* => $pipeline,)* }
            }

            pub fn transform(self) -> Transform {
                match self { $($(Fault::$fault)|* => Transform::$transform,)* }
            }
        }
    };
}

faults! {
    Gvn, "gvn" {
        SelectIgnoresClobber = "gvn-select-ignores-clobber",
            "writes above the select are not looked for";
        SelectScansFromLaterLoad = "gvn-select-scans-from-later-load",
            "a write between the two loads is missed";
        SelectChecksOneAddress = "gvn-select-checks-one-address",
            "only the first address is checked for writes";
        SelectSeesOnlyStores = "gvn-select-sees-only-stores",
            "a call is not taken for a write";
        SelectIgnoresType = "gvn-select-ignores-type",
            "a narrower load is reused, and extended";
        SelectKeepsMetadata = "gvn-select-keeps-metadata",
            "a reused load keeps its !range";
        TranslationAssumesPhi = "gvn-translation-assumes-phi",
            "panics on an address that a block computes for itself";
        IgnoresDominance = "gvn-ignores-dominance",
            "makes invalid IR: a value is reused where it was not computed";
    }
    PredicateInfo, "newgvn" {
        SharedCaseTarget = "predicate-shared-case-target",
            "two cases with one target each give a value";
        IgnoresDefaultEdge = "predicate-ignores-default-edge",
            "a case that shares the default's target gives a value";
        IgnoresOtherPredecessors = "predicate-ignores-other-predecessors",
            "an edge's fact holds in a target that has other ways in";
        TrueWhenEqual = "predicate-true-when-equal",
            "ule, uge, sle and sge are taken for equality";
        AssumeIsEquality = "predicate-assume-is-equality",
            "any assumed comparison is taken for equality";
        TrustsFloatZero = "predicate-trusts-float-zero",
            "a float that equals zero is taken for that zero";
        SplitsOr = "predicate-splits-or",
            "both sides of a true `or` are taken to hold";
        IgnoresEdgeTarget = "predicate-ignores-edge-target",
            "an edge's fact reaches phis in the other successors";
    }
    Licm, "loop-mssa(licm)" {
        SpeculatesAnyDivisor = "licm-speculates-any-divisor",
            "a division is speculated with no proof of a non-zero divisor";
        SpeculatesSignedOverflow = "licm-speculates-signed-overflow",
            "a signed division by -1 is speculated";
        SpeculatesAnyLoad = "licm-speculates-any-load",
            "a load is speculated with no proof that it is dereferenceable";
        PointersNeverAlias = "licm-pointers-never-alias",
            "a load is hoisted over a store through another pointer";
        KeepsNoundef = "licm-keeps-noundef",
            "a speculated load keeps its !noundef";
        SinksGuardedStore = "licm-sinks-guarded-store",
            "a store that may never run is sunk to the exits";
        CallsAlwaysReturn = "licm-calls-always-return",
            "what follows a call is taken to be sure to run";
    }
    MemorySsa, "gvn" {
        PhiReadsTwoOperands = "memoryssa-phi-reads-two-operands",
            "a phi is trivial if its first two operands agree";
        BackedgeIsSelf = "memoryssa-backedge-is-self",
            "a back edge is taken to bring the phi's own value";
    }
    MemorySsa, "simplifycfg,gvn" {
        DropsAllDuplicateEdges = "memoryssa-drops-all-duplicate-edges",
            "removing duplicate edges leaves none";
    }
    MemorySsa, "loop-simplify,verify<memoryssa>" {
        CleansWrongPhi = "memoryssa-cleans-wrong-phi",
            "a new backedge block keeps a trivial phi, which only the verifier sees";
    }
    PtrToInt, "instsimplify" {
        IgnoresStride = "ptrtoint-ignores-stride",
            "the last index is the result whatever its stride";
        IgnoresLeadingIndices = "ptrtoint-ignores-leading-indices",
            "the other indices need not be zero";
        IgnoresIndexWidth = "ptrtoint-ignores-index-width",
            "an index wider than the pointer's is not cut";
    }
    PtrToInt, "instcombine" {
        ZeroExtendsIndex = "ptrtoint-zero-extends-index",
            "a narrow index is zero-extended";
        StrideIsStoreSize = "ptrtoint-stride-is-store-size",
            "the stride leaves out padding";
        AlwaysNsw = "ptrtoint-always-nsw",
            "the scaling is nsw without inbounds";
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("there is no fault named `{0}`; `misfold faults` lists them")]
pub struct UnknownFault(String);

impl FromStr for Fault {
    type Err = UnknownFault;

    fn from_str(name: &str) -> Result<Fault, UnknownFault> {
        let found = Fault::ALL.iter().find(|fault| fault.name() == name);
        found.copied().ok_or_else(|| UnknownFault(name.into()))
    }
}

/// The faults that are switched on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Faults(u64);

const _: () = assert!(Fault::ALL.len() <= u64::BITS as usize);

impl Faults {
    pub fn contains(self, fault: Fault) -> bool {
        self.0 & 1 << fault as u32 != 0
    }

    pub fn iter(self) -> impl Iterator<Item = Fault> {
        Fault::ALL.iter().copied().filter(move |&fault| self.contains(fault))
    }
}

impl FromIterator<Fault> for Faults {
    fn from_iter<I: IntoIterator<Item = Fault>>(faults: I) -> Faults {
        Faults(faults.into_iter().fold(0, |set, fault| set | 1 << fault as u32))
    }
}
