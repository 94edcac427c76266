//! The register form that a function is lowered to.
//!
//! A register holds one lane, so a vector or an aggregate is a row of neighbouring registers. A
//! frame has the arguments first, then the instructions' results, then constants and temporaries.

use std::ops::Range;
use std::rc::Rc;

use cranelift_entity::SecondaryMap;
use misfold_ir::{Access, BinaryOp, Flags, GlobalId, InstId, IntPredicate, Ordering};
use smallvec::SmallVec;

use crate::arithmetic::{Constraints, LaneOp};
use crate::contract::Contract;
use crate::lane::{Lane, Site};
use crate::layout::{Layout, Piece, Scalar};
use crate::memory::{Bounds, Fields, TypePath};
use crate::stop::Stop;

pub type Reg = u32;

pub struct Code {
    pub function: GlobalId,
    pub steps: Vec<Step>,
    /// The instruction that each step is part of.
    pub insts: Vec<InstId>,
    pub first_site: Site,
    pub edges: Vec<Edge>,
    /// The fuel that the entry block takes.
    pub entry_cost: u32,
    /// Where each argument and each instruction's result starts.
    pub arguments: Vec<Reg>,
    pub argument_lanes: Reg,
    pub results: SecondaryMap<InstId, Reg>,
    /// The registers from `first_constant` to the frame's end, as they are on entry.
    pub constants: Vec<Lane>,
    pub first_constant: Reg,
    pub norecurse: bool,
    pub nounwind: bool,
    /// Whether it reads its variadic arguments or passes them on.
    pub takes_varargs: bool,
    /// Whether some loop has metadata that says it must make progress.
    pub has_annotated_loop: bool,
}

impl Code {
    pub fn frame_size(&self) -> usize {
        self.first_constant as usize + self.constants.len()
    }
}

/// A way into a block, with the copies that its phis make.
pub struct Edge {
    pub to: u32,
    pub cost: u32,
    /// To and from, in an order that reads each register before it is overwritten.
    pub moves: Box<[(Reg, Reg)]>,
}

/// A row of lanes, or one lane that stands for a whole row.
#[derive(Clone, Copy, Debug)]
pub struct Operand {
    pub first: Reg,
    pub is_row: bool,
}

impl Operand {
    #[inline]
    pub fn lane(self, index: u32) -> usize {
        (self.first + if self.is_row { index } else { 0 }) as usize
    }
}

/// The tag is a plain byte, so that dispatch need not decode it.
#[repr(u8)]
pub enum Step {
    /// The two commonest cases of `Map`: on one integer of at most 64 bits.
    Binary {
        op: BinaryOp,
        flags: Flags,
        width: u8,
        to: Reg,
        left: Reg,
        right: Reg,
    },
    Compare {
        predicate: IntPredicate,
        flags: Flags,
        width: u8,
        to: Reg,
        left: Reg,
        right: Reg,
    },
    /// A `zext`, `sext` or `trunc` without flags, within 64 bits.
    Resize {
        signed: bool,
        from_width: u8,
        to_width: u8,
        to: Reg,
        from: Reg,
    },
    Map(Box<Map>),
    /// Copies each of `from` to the next register of `to`.
    Gather {
        to: Reg,
        from: Box<[Reg]>,
    },
    Repack(Box<Repack>),
    /// A `bitcast` to or from a byte type, which is a store and a load.
    Reinterpret {
        to: Reg,
        from: Reg,
        layouts: Box<[Rc<Layout>; 2]>,
    },
    ExtractElement {
        to: Reg,
        vector: Reg,
        lanes: u32,
        index: Reg,
        bits: u32,
    },
    InsertElement {
        to: Reg,
        vector: Reg,
        lanes: u32,
        value: Reg,
        index: Reg,
        bits: u16,
    },
    Gep(Box<Gep>),
    Alloca {
        to: Reg,
        count: Option<Reg>,
        align_log2: u8,
        has_markers: bool,
        size: u64,
    },
    Load(Box<Transfer>),
    Store(Box<Transfer>),
    Masked(Box<Masked>),
    /// Enforces attributes or metadata on a value, in place.
    Restrict {
        at: Reg,
        layout: Rc<Layout>,
        contract: Box<Contract>,
    },
    Fence(Access),
    /// Starts the claim of the instruction whose steps follow, up to a [`Step::EndClaim`].
    Claim(Box<AliasTags>),
    EndClaim,
    /// Puts a new instance of an alias scope in its register.
    DeclareScope(Reg),
    /// Goes on unwinding with the exception that the lane points to.
    Resume(Reg),
    /// It is undefined unless the lane is true.
    Assume(Reg),
    Call(Box<CallSite>),
    /// Edges are indices into [`Code::edges`].
    Jump(u32),
    Branch {
        condition: Reg,
        edges: [u32; 2],
    },
    Switch(Box<Switch>),
    Return {
        from: Reg,
        lanes: u32,
    },
    Stop(Box<Stop>),
    /// Pauses, so that a tracer can look at the instruction that has just run or is about to branch.
    Note,
}

/// One operation on each lane.
pub struct Map {
    pub op: MapOp,
    pub to: Reg,
    pub lanes: u32,
    pub operands: SmallVec<[Operand; 3]>,
}

#[derive(Clone, Copy, Debug)]
pub enum MapOp {
    Lane(LaneOp),
    Constrained(LaneOp, Constraints),
    Select {
        bits: u32,
    },
    Freeze {
        bits: u32,
    },
    /// Leaves the operand as one of many values that it could have been.
    Uncertain {
        bits: u32,
    },
    /// The operand, or else zero: a weak `cmpxchg` may fail for no reason.
    MayFail,
    /// The operand, or zero if that is poison.
    OrZero,
    ComparePointers {
        predicate: IntPredicate,
        flags: Flags,
        bits: u32,
    },
    /// An assumption about an address does not capture it.
    PtrToInt {
        bits: u32,
        captures: bool,
    },
    IntToPtr,
    PtrMask {
        bits: u32,
    },
    AddrSpaceCast {
        bits: u32,
    },
}

/// A `bitcast` between lanes of different widths.
pub struct Repack {
    pub to: Reg,
    pub from: Reg,
    /// The count and the width of the lanes.
    pub to_row: (u32, u32),
    pub from_row: (u32, u32),
}

pub struct Gep {
    pub to: Reg,
    pub lanes: u32,
    pub base: Operand,
    /// Each with its width and its stride.
    pub indices: SmallVec<[(Operand, u32, u64); 2]>,
    pub bounds: Bounds,
}

pub struct Transfer {
    pub value: Reg,
    pub pointer: Reg,
    pub layout: Rc<Layout>,
    /// All that there is to move, if that is one scalar and the access is plain.
    pub scalar: Option<Piece>,
    pub access: Access,
    pub null_is_valid: bool,
    /// What a load's metadata asks of the value, so that an input can be chosen to fit.
    pub contract: Contract,
    pub part: Part,
}

/// Which part of its instruction a load or a store is.
#[derive(Clone, Copy)]
pub enum Part {
    Whole,
    /// Of an `atomicrmw` or a `cmpxchg`, whose store stands for both.
    Read,
    Update,
    /// The store of a `cmpxchg`, which is only a load with that ordering unless the lane is true.
    Exchange(Reg, Ordering),
}

/// The registers hold the scopes' instances, or zero for one that has yet to be used.
pub struct AliasTags {
    pub tbaa: Option<TypePath>,
    pub fields: Option<Fields>,
    /// Each with its domain first.
    pub scopes: Vec<(u32, Reg)>,
    pub noalias: Vec<Reg>,
}

pub struct Masked {
    /// Where a load puts its result. A store has none.
    pub to: Option<Reg>,
    /// What is stored, or what a load passes through.
    pub value: Reg,
    /// One pointer for each lane, or the first lane's.
    pub pointers: Operand,
    pub mask: Reg,
    pub lanes: u32,
    pub scalar: Scalar,
    /// Whether the lanes that are off take up no room in memory.
    pub is_compressed: bool,
}

pub struct CallSite {
    pub inst: InstId,
    pub callee: Reg,
    pub arguments: Box<[Reg]>,
    pub to: Reg,
    pub unwind: Unwind,
    /// Whether a [`Step::Claim`] is in force for it.
    pub has_claim: bool,
}

/// What an exception does at a call.
pub enum Unwind {
    Passes,
    IsUndefined,
    Lands(Box<LandingPad>),
    IsUnmodelled,
}

pub struct LandingPad {
    pub edge: u32,
    /// The exception's pointer goes here, and the selector in the next register.
    pub to: Reg,
    pub cleanup: bool,
    /// Each clause's type descriptors, and whether it is a filter.
    pub clauses: Vec<(Range<Reg>, bool)>,
}

pub struct Switch {
    pub value: Reg,
    pub bits: u32,
    /// Sorted by value, each with its edge.
    pub cases: Vec<(u128, u32)>,
    pub default: u32,
}
