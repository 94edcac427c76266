//! Instructions. All share one shape, so that code which only moves values about needs no match.

use internment::Intern;
use smallvec::SmallVec;

use crate::{
    Attachment, AttrList, BinaryOp, BlockId, CastOp, DebugRecord, Dialect, Feature, Flags,
    FloatPredicate, FunctionType, IntPredicate, Name, Ordering, RmwOp, TailKind, Type, Value,
};

#[derive(Clone, Debug, PartialEq)]
pub struct Inst {
    pub op: Op,
    /// The result's type: `void` if there is none.
    pub ty: Type,
    pub flags: Flags,
    pub operands: SmallVec<[Value; 3]>,
    /// A terminator's successors, or a phi's incoming blocks, one for each operand.
    pub blocks: SmallVec<[BlockId; 4]>,
    /// A wish only: the printer keeps names apart.
    pub name: Name,
    pub attachments: Vec<Attachment>,
    /// The debug records just before this instruction. They are not uses.
    pub debug: Vec<DebugRecord>,
    /// Where it starts in the text that it was parsed from, counted from 1, or else 0.
    pub line: u32,
}

/// What an instruction does. Operands and blocks are in the order of the text, unless noted.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    Binary(BinaryOp),
    FNeg,
    Cast(CastOp),
    ICmp(IntPredicate),
    FCmp(FloatPredicate),
    Select,
    Phi,
    Freeze,
    /// The one operand, if any, is the element count. `suffix` is `inalloca`, `swifterror` or none.
    Alloca {
        element: Type,
        align: u64,
        suffix: Option<Intern<Name>>,
    },
    Load(Access),
    /// Operands: value, pointer.
    Store(Access),
    /// `in_range` is only ever on a constant expression, and is its text.
    Gep {
        element: Type,
        in_range: Option<Intern<Name>>,
    },
    AtomicRmw(RmwOp, Access),
    CmpXchg {
        access: Access,
        failure: Ordering,
        weak: bool,
    },
    /// Only the ordering and the scope matter.
    Fence(Access),
    ExtractElement,
    InsertElement,
    /// The mask is here and not an operand. `None` is a hole.
    Shuffle(Box<[Option<u32>]>),
    ExtractValue(Box<[u32]>),
    InsertValue(Box<[u32]>),
    /// Operands: the arguments, each bundle's operands, and last the callee.
    Call(Box<Call>),
    VaArg,
    /// The operands are the clauses: an array is a filter, anything else a catch.
    LandingPad {
        cleanup: bool,
    },
    /// Operands: the parent pad, then the arguments.
    CatchPad,
    CleanupPad,

    Ret,
    /// No operand and one block, or a condition and two.
    Br,
    /// Operands: the value, then each case's constant. Blocks: the default, then each case's.
    Switch,
    Unreachable,
    IndirectBr,
    /// Operands as for a call. Blocks: normal, unwind.
    Invoke(Box<Call>),
    CallBr(Box<Call>),
    Resume,
    /// Blocks: the handlers, then the unwind block unless it unwinds to the caller.
    CatchSwitch {
        unwinds_to_caller: bool,
    },
    CatchRet,
    /// With no block, it unwinds to the caller.
    CleanupRet,
}

/// How memory is touched.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Access {
    /// In bytes. The parser fills in the type's own where the text gives none.
    pub align: u64,
    pub volatile: bool,
    /// Whether each lane of a vector is an atomic access of its own.
    pub elementwise: bool,
    pub ordering: Option<Ordering>,
    pub sync_scope: Option<Intern<Name>>,
}

impl Access {
    pub fn aligned(align: u64) -> Access {
        Access { align, volatile: false, elementwise: false, ordering: None, sync_scope: None }
    }

    /// Neither volatile nor atomic.
    pub fn is_plain(&self) -> bool {
        !self.volatile && self.ordering.is_none()
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Call {
    pub ty: Intern<FunctionType>,
    pub attrs: AttrList,
    pub tail: Option<TailKind>,
    /// The calling convention as spelt, or empty for C's.
    pub convention: Name,
    pub bundles: Vec<Bundle>,
}

impl Call {
    pub fn new(ty: Intern<FunctionType>) -> Call {
        let (attrs, convention) = (AttrList::default(), Name::default());
        Call { ty, attrs, tail: None, convention, bundles: Vec::new() }
    }
}

/// An operand bundle, which owns the next `len` operands.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Bundle {
    pub tag: Name,
    pub len: usize,
}

impl Op {
    pub fn alloca(element: Type, align: u64) -> Op {
        Op::Alloca { element, align, suffix: None }
    }

    pub fn gep(element: Type) -> Op {
        Op::Gep { element, in_range: None }
    }

    pub fn mnemonic(&self) -> &'static str {
        match self {
            Op::Binary(op) => op.into(),
            Op::FNeg => "fneg",
            Op::Cast(op) => op.into(),
            Op::ICmp(_) => "icmp",
            Op::FCmp(_) => "fcmp",
            Op::Select => "select",
            Op::Phi => "phi",
            Op::Freeze => "freeze",
            Op::Alloca { .. } => "alloca",
            Op::Load(_) => "load",
            Op::Store(_) => "store",
            Op::Gep { .. } => "getelementptr",
            Op::AtomicRmw(..) => "atomicrmw",
            Op::CmpXchg { .. } => "cmpxchg",
            Op::Fence(_) => "fence",
            Op::ExtractElement => "extractelement",
            Op::InsertElement => "insertelement",
            Op::Shuffle(_) => "shufflevector",
            Op::ExtractValue(_) => "extractvalue",
            Op::InsertValue(_) => "insertvalue",
            Op::Call(_) => "call",
            Op::VaArg => "va_arg",
            Op::LandingPad { .. } => "landingpad",
            Op::CatchPad => "catchpad",
            Op::CleanupPad => "cleanuppad",
            Op::Ret => "ret",
            Op::Br => "br",
            Op::Switch => "switch",
            Op::Unreachable => "unreachable",
            Op::IndirectBr => "indirectbr",
            Op::Invoke(_) => "invoke",
            Op::CallBr(_) => "callbr",
            Op::Resume => "resume",
            Op::CatchSwitch { .. } => "catchswitch",
            Op::CatchRet => "catchret",
            Op::CleanupRet => "cleanupret",
        }
    }

    pub fn is_terminator(&self) -> bool {
        matches!(
            self,
            Op::Ret
                | Op::Br
                | Op::Switch
                | Op::Unreachable
                | Op::IndirectBr
                | Op::Invoke(_)
                | Op::CallBr(_)
                | Op::Resume
                | Op::CatchSwitch { .. }
                | Op::CatchRet
                | Op::CleanupRet
        )
    }

    /// Whether it receives an exception, and so must come first after its block's phis.
    pub fn is_pad(&self) -> bool {
        matches!(
            self,
            Op::LandingPad { .. } | Op::CatchPad | Op::CleanupPad | Op::CatchSwitch { .. }
        )
    }

    /// The flags that `dialect` accepts on this operation with a result of type `ty`.
    pub fn allowed_flags(&self, ty: Type, dialect: Dialect) -> Flags {
        use {BinaryOp::*, Feature::*};
        let with = |feature, flags| if dialect.has(feature) { flags } else { Flags::empty() };
        match self {
            Op::Binary(Add | Sub | Mul | Shl) => Flags::NUW | Flags::NSW,
            Op::Binary(UDiv | SDiv | LShr | AShr) => Flags::EXACT,
            Op::Binary(Or) => with(DisjointOr, Flags::DISJOINT),
            Op::Binary(FAdd | FSub | FMul | FDiv | FRem) | Op::FNeg | Op::FCmp(_) => Flags::FAST,
            Op::Cast(CastOp::ZExt) => with(NonNegativeZExt, Flags::NNEG),
            Op::Cast(CastOp::UiToFp) => {
                with(NonNegativeUiToFp, Flags::NNEG) | with(FastMathOnIntToFloat, Flags::FAST)
            }
            Op::Cast(CastOp::SiToFp) => with(FastMathOnIntToFloat, Flags::FAST),
            Op::Cast(CastOp::AddrSpaceCast) => with(NonNullAddrSpaceCast, Flags::NONNULL),
            Op::Cast(CastOp::Trunc) => with(TruncNoWrap, Flags::NUW | Flags::NSW),
            Op::Cast(CastOp::FpTrunc | CastOp::FpExt) => with(FastMathOnResizes, Flags::FAST),
            Op::ICmp(_) => with(SameSign, Flags::SAMESIGN),
            Op::Gep { .. } => Flags::INBOUNDS | with(GepNoWrap, Flags::NUSW | Flags::NUW),
            Op::Select | Op::Phi | Op::Call(_) => match ty {
                Type::Array(array) => self.allowed_flags(array.element, dialect),
                Type::Struct(record)
                    if record.name.is_none()
                        && record.fields.windows(2).all(|pair| pair[0] == pair[1]) =>
                {
                    let is_float = record.fields.first().is_some_and(|ty| ty.scalar().is_float());
                    if is_float { with(FastMathOnStructs, Flags::FAST) } else { Flags::empty() }
                }
                _ if ty.scalar().is_float() => Flags::FAST,
                _ => Flags::empty(),
            },
            _ => Flags::empty(),
        }
    }
}

impl Inst {
    pub fn new(op: Op, ty: Type, operands: impl IntoIterator<Item = Value>) -> Inst {
        Inst {
            op,
            ty,
            flags: Flags::empty(),
            operands: operands.into_iter().collect(),
            blocks: SmallVec::new(),
            name: Name::default(),
            attachments: Vec::new(),
            debug: Vec::new(),
            line: 0,
        }
    }

    pub fn with_flags(self, flags: Flags) -> Inst {
        Inst { flags, ..self }
    }

    pub fn with_blocks(self, blocks: impl IntoIterator<Item = BlockId>) -> Inst {
        Inst { blocks: blocks.into_iter().collect(), ..self }
    }

    pub fn named(self, name: impl Into<Name>) -> Inst {
        Inst { name: name.into(), ..self }
    }

    pub fn jump(target: BlockId) -> Inst {
        Inst::new(Op::Br, Type::Void, []).with_blocks([target])
    }

    pub fn branch(condition: Value, then: BlockId, otherwise: BlockId) -> Inst {
        Inst::new(Op::Br, Type::Void, [condition]).with_blocks([then, otherwise])
    }

    pub fn phi(ty: Type, incoming: impl IntoIterator<Item = (Value, BlockId)>) -> Inst {
        let (operands, blocks) = incoming.into_iter().unzip();
        Inst { operands, blocks, ..Inst::new(Op::Phi, ty, []) }
    }

    pub fn new_call(call: Call, callee: Value, args: impl IntoIterator<Item = Value>) -> Inst {
        let result = call.ty.result;
        Inst::new(Op::Call(Box::new(call)), result, args.into_iter().chain([callee]))
    }

    /// A phi's values, each with its block. A block with several edges here appears that often.
    pub fn incoming(&self) -> impl Iterator<Item = (Value, BlockId)> + '_ {
        self.operands.iter().copied().zip(self.blocks.iter().copied())
    }

    pub fn incoming_from(&self, block: BlockId) -> Option<Value> {
        self.incoming().find_map(|(value, from)| (from == block).then_some(value))
    }

    /// The call that a `call`, `invoke` or `callbr` makes.
    pub fn call(&self) -> Option<&Call> {
        match &self.op {
            Op::Call(call) | Op::Invoke(call) | Op::CallBr(call) => Some(call),
            _ => None,
        }
    }

    pub fn call_mut(&mut self) -> Option<&mut Call> {
        match &mut self.op {
            Op::Call(call) | Op::Invoke(call) | Op::CallBr(call) => Some(call),
            _ => None,
        }
    }

    pub fn callee(&self) -> Option<Value> {
        self.call().and(self.operands.last().copied())
    }

    /// A call's arguments. Any other instruction has none.
    pub fn args(&self) -> &[Value] {
        let Some(call) = self.call() else { return &[] };
        let bundled: usize = call.bundles.iter().map(|bundle| bundle.len).sum();
        &self.operands[..self.operands.len() - 1 - bundled]
    }

    /// A call's bundles, each as its tag and operands.
    pub fn bundles(&self) -> impl Iterator<Item = (&str, &[Value])> {
        let bundles = self.call().map_or(&[][..], |call| &call.bundles);
        bundles.iter().scan(self.args().len(), |end, bundle| {
            *end += bundle.len;
            Some((bundle.tag.as_str(), &self.operands[*end - bundle.len..*end]))
        })
    }

    /// The address that a load, a store or an atomic update touches, and how.
    pub fn access(&self) -> Option<(Value, Access)> {
        match self.op {
            Op::Store(access) => Some((self.operands[1], access)),
            Op::Load(access) | Op::AtomicRmw(_, access) | Op::CmpXchg { access, .. } => {
                Some((self.operands[0], access))
            }
            _ => None,
        }
    }
}
