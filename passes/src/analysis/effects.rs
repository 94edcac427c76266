//! What an instruction may do besides giving a value.

use misfold_ir::{
    Access, Body, Call, Inst, MemoryEffects, ModRef, Module, Op, Ordering, TailKind, intrinsic,
};

#[derive(Clone, Copy, Debug)]
pub struct Effects {
    /// For a load or a store, `argument` is the memory at its address.
    pub memory: MemoryEffects,
    /// Whether control surely goes on from it: it does not unwind, exit or run for ever.
    pub continues: bool,
    /// Whether it has a part to play that its result and its writes do not show.
    pub pinned: bool,
    pub intrinsic: Option<Intrinsic>,
}

/// The intrinsics that the passes know by name. Any other is what its attributes say.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Intrinsic {
    /// A function of its arguments that is defined for all of them.
    Arithmetic,
    Assume,
    Lifetime,
    Memset,
    /// `memcpy` or `memmove`.
    Transfer,
}

impl Intrinsic {
    fn of(module: &Module, body: &Body, inst: &Inst) -> Option<Intrinsic> {
        match intrinsic::base_name(module.callee(body, inst)?.name())? {
            "assume" => Some(Intrinsic::Assume),
            "lifetime.start" | "lifetime.end" => Some(Intrinsic::Lifetime),
            "memset" | "memset.inline" => Some(Intrinsic::Memset),
            "memcpy" | "memcpy.inline" | "memmove" => Some(Intrinsic::Transfer),
            "abs" | "smin" | "smax" | "umin" | "umax" | "scmp" | "ucmp" | "ctpop" | "ctlz"
            | "cttz" | "bswap" | "bitreverse" | "fshl" | "fshr" | "fabs" | "copysign" | "sqrt"
            | "fma" | "floor" | "ceil" | "trunc" | "round" | "roundeven" | "minnum" | "maxnum"
            | "minimum" | "maximum" | "is.fpclass" => Some(Intrinsic::Arithmetic),
            "sadd.sat" | "uadd.sat" | "ssub.sat" | "usub.sat" | "sshl.sat" | "ushl.sat" => {
                Some(Intrinsic::Arithmetic)
            }
            name if name.ends_with(".with.overflow") || name.starts_with("vector.reduce.") => {
                Some(Intrinsic::Arithmetic)
            }
            _ => None,
        }
    }
}

impl Effects {
    const NONE: Effects =
        Effects { memory: MemoryEffects::NONE, continues: true, pinned: false, intrinsic: None };
    const PINNED: Effects = Effects { pinned: true, ..Effects::NONE };
    pub const UNKNOWN: Effects =
        Effects { memory: MemoryEffects::ANY, continues: false, ..Effects::PINNED };

    pub fn of(module: &Module, body: &Body, inst: &Inst) -> Effects {
        match &inst.op {
            Op::Load(access) => Effects::of_access(access, ModRef::READ),
            Op::Store(access) => Effects::of_access(access, ModRef::WRITE),
            Op::Call(call) => Effects::of_call(module, body, inst, call),
            Op::Invoke(call) => {
                Effects { pinned: true, ..Effects::of_call(module, body, inst, call) }
            }
            Op::AtomicRmw(..) | Op::CmpXchg { .. } | Op::Fence(_) | Op::VaArg => Effects::UNKNOWN,
            Op::CallBr(_) | Op::CatchPad | Op::CatchRet => Effects::UNKNOWN,
            op if op.is_terminator() || op.is_pad() => Effects::PINNED,
            _ => Effects::NONE,
        }
    }

    const fn through_arguments(access: ModRef) -> Effects {
        Effects {
            memory: MemoryEffects { argument: access, ..MemoryEffects::NONE },
            ..Effects::NONE
        }
    }

    fn of_access(access: &Access, direction: ModRef) -> Effects {
        match access.ordering {
            None if !access.volatile => Effects::through_arguments(direction),
            Some(Ordering::Unordered) if !access.volatile => {
                Effects { pinned: true, ..Effects::through_arguments(direction) }
            }
            // It may synchronize with another thread, or be seen by a device.
            _ => Effects::UNKNOWN,
        }
    }

    fn of_call(module: &Module, body: &Body, inst: &Inst, call: &Call) -> Effects {
        let is_volatile = || {
            inst.args()
                .last()
                .and_then(|&flag| body.as_int(flag))
                .is_none_or(|flag| !flag.is_zero())
        };
        let intrinsic = Intrinsic::of(module, body, inst);
        let effects = match intrinsic {
            Some(Intrinsic::Assume) => Effects::PINNED,
            _ if !call.bundles.is_empty() => Effects::UNKNOWN,
            Some(Intrinsic::Arithmetic) => Effects::NONE,
            Some(Intrinsic::Lifetime) => Effects::through_arguments(ModRef::all()),
            Some(Intrinsic::Memset | Intrinsic::Transfer) if is_volatile() => Effects::UNKNOWN,
            Some(Intrinsic::Memset) => Effects::through_arguments(ModRef::WRITE),
            Some(Intrinsic::Transfer) => Effects::through_arguments(ModRef::all()),
            None => Effects::from_attributes(module, body, inst, call),
        };
        Effects { intrinsic, ..effects }
    }

    fn from_attributes(module: &Module, body: &Body, inst: &Inst, call: &Call) -> Effects {
        let Some(callee) = module.callee(body, inst).and_then(|callee| callee.function()) else {
            return Effects::UNKNOWN;
        };
        let lists = [&call.attrs, &callee.attrs];
        let has = |keyword| lists.iter().any(|attrs| attrs.function.has(keyword));
        let mut memory = call.attrs.function.memory().intersect(callee.attrs.function.memory());
        if lists.iter().flat_map(|attrs| &attrs.params).any(|param| param.has("byval")) {
            memory.argument |= ModRef::READ;
        }
        let pinned = has("convergent")
            || has("noduplicate")
            || call.tail == Some(TailKind::MustTail)
            || lists.iter().any(|attrs| attrs.result.has("noalias"));
        Effects { memory, continues: has("willreturn") && has("nounwind"), pinned, intrinsic: None }
    }

    pub fn reads(self) -> bool {
        self.memory.anywhere().contains(ModRef::READ)
    }

    pub fn writes(self) -> bool {
        self.memory.anywhere().contains(ModRef::WRITE)
    }

    /// Whether its result is all that it is for, so that it may be dropped, or merged with its like.
    pub fn only_computes(self) -> bool {
        self.continues && !self.pinned && !self.writes()
    }
}
