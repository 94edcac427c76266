//! What an instruction may do besides giving a value.

use misfold_ir::Intrinsic::{self, *};
use misfold_ir::intrinsic::Effects::Computes;
use misfold_ir::{Access, Body, Call, Inst, MemoryEffects, ModRef, Module, Op, Ordering, TailKind};

#[derive(Clone, Copy, Debug)]
pub struct Effects {
    /// For a load or a store, `argument` is the memory at its address.
    pub memory: MemoryEffects,
    /// Whether control surely goes on from it: it does not unwind, exit or run for ever.
    pub continues: bool,
    /// Whether it has a part to play that its result and its writes do not show.
    pub pinned: bool,
    /// Only one that the passes know by name. Any other is what its attributes say.
    pub intrinsic: Option<Intrinsic>,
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
        let intrinsic = module.intrinsic(body, inst);
        let effects = match intrinsic {
            Some(Assume) => Effects::PINNED,
            _ if !call.bundles.is_empty() => return Effects::UNKNOWN,
            // The alias analysis does not follow a pointer through a call.
            Some(known) if known.effects() == Computes && !inst.ty.scalar().is_ptr() => {
                Effects::NONE
            }
            Some(LifetimeStart | LifetimeEnd) => Effects::through_arguments(ModRef::all()),
            Some(Memset | MemsetInline | Memcpy | MemcpyInline | Memmove) if is_volatile() => {
                Effects::UNKNOWN
            }
            Some(Memset | MemsetInline) => Effects::through_arguments(ModRef::WRITE),
            Some(Memcpy | MemcpyInline | Memmove) => Effects::through_arguments(ModRef::all()),
            _ => return Effects::from_attributes(module, body, inst, call),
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
