//! A copy of the best module while edits are made to it.
//!
//! An edit is listed against one module and may be applied to a later one, so it checks that its
//! place is still there. Work that takes a sweep of a body is put off and done once.

use std::collections::BTreeMap;

use misfold_ir::{BlockId, Body, Cfg, Constant, GlobalId, Inst, InstId, Module, Op, Type, Value};
use rustc_hash::{FxHashMap, FxHashSet};

/// Gives `None`, having changed nothing, if it does not apply.
pub(crate) type Edit = Box<dyn Fn(&mut Draft) -> Option<()>>;

pub(crate) fn edit(apply: impl Fn(&mut Draft) -> Option<()> + 'static) -> Edit {
    Box::new(apply)
}

/// Where an instruction is.
#[derive(Clone, Copy)]
pub(crate) struct At {
    pub function: GlobalId,
    pub inst: InstId,
}

#[derive(Default)]
struct Pending {
    /// The instructions to remove, each with the value that its users get instead.
    removed: FxHashMap<InstId, Option<Value>>,
    /// Once an edge may have gone, the blocks that were reachable before.
    reachable: Option<Vec<BlockId>>,
    removed_blocks: FxHashSet<BlockId>,
    drops_dead_code: bool,
}

impl Pending {
    fn resolve(&self, mut value: Value) -> Value {
        while let Some(&Some(next)) = value.as_inst().and_then(|inst| self.removed.get(&inst)) {
            value = next;
        }
        value
    }
}

pub(crate) struct Draft {
    pub module: Module,
    pending: BTreeMap<GlobalId, Pending>,
    removed_globals: FxHashSet<GlobalId>,
}

/// The plainest value of a type.
pub(crate) fn plain(ty: Type) -> Constant {
    if matches!(ty, Type::Other(_)) { Constant::Poison(ty) } else { Constant::zero(ty) }
}

impl Draft {
    /// `None` if no edit applies.
    pub fn apply(module: &Module, edits: &[Edit]) -> Option<Module> {
        let (pending, removed_globals) = Default::default();
        let mut draft = Draft { module: module.clone(), pending, removed_globals };
        edits.iter().filter_map(|edit| edit(&mut draft)).count().checked_sub(1)?;
        while let Some(&function) = draft.pending.keys().next() {
            draft.settle(function);
        }
        draft.module.retain(|id, _| !draft.removed_globals.contains(&id));
        Some(draft.module)
    }

    pub fn body(&mut self, function: GlobalId) -> Option<&mut Body> {
        self.module[function].body_mut()
    }

    /// The body that holds an instruction, if that is still there.
    pub fn around(&mut self, at: At) -> Option<&mut Body> {
        let is_removed =
            self.pending.get(&at.function).is_some_and(|it| it.removed.contains_key(&at.inst));
        self.body(at.function).filter(|body| !is_removed && body.block_of(at.inst).is_some())
    }

    pub fn inst(&mut self, at: At) -> Option<&mut Inst> {
        self.around(at).map(|body| &mut body[at.inst])
    }

    /// Removes an instruction, whose users get `value` instead.
    pub fn replace(&mut self, at: At, value: Value) -> Option<()> {
        let body = self.around(at)?;
        let exists = !matches!(value, Value::Arg(index) if index as usize >= body.args.len());
        if !exists || body.type_of(value) != body[at.inst].ty {
            return None;
        }
        let pending = self.pending.entry(at.function).or_default();
        (pending.resolve(value) != at.inst.into())
            .then(|| _ = pending.removed.insert(at.inst, Some(value)))
    }

    pub fn replace_by_constant(&mut self, at: At, constant: Constant) -> Option<()> {
        let value = self.around(at)?.constant(constant);
        self.replace(at, value)
    }

    /// Removes an instruction, whose users get zero instead.
    pub fn remove(&mut self, at: At) -> Option<()> {
        match self.inst(at)?.ty {
            Type::Void => {
                self.pending.entry(at.function).or_default().removed.insert(at.inst, None)
            }
            ty => return self.replace_by_constant(at, plain(ty)),
        };
        Some(())
    }

    /// A body whose edges are to change. The blocks that this cuts off are removed.
    pub fn reshape(&mut self, function: GlobalId) -> Option<&mut Body> {
        let body = self.module[function].body_mut()?;
        let pending = self.pending.entry(function).or_default();
        pending.reachable.get_or_insert_with(|| Cfg::new(body).reverse_postorder().to_vec());
        Some(body)
    }

    pub fn remove_block(&mut self, function: GlobalId, block: BlockId) -> Option<()> {
        self.body(function)?.terminator(block)?;
        self.pending.entry(function).or_default().removed_blocks.insert(block).then_some(())
    }

    /// Also removes whatever the function then computes for nothing.
    pub fn drop_dead_code(&mut self, function: GlobalId) {
        self.pending.entry(function).or_default().drops_dead_code = true;
    }

    /// Its uses are the caller's business.
    pub fn remove_global(&mut self, global: GlobalId) -> Option<()> {
        self.removed_globals.insert(global).then_some(())
    }

    /// Does the work that was put off in a function.
    pub fn settle(&mut self, function: GlobalId) {
        let Some(mut pending) = self.pending.remove(&function) else { return };
        let Some(body) = self.module[function].body_mut() else { return };
        if let Some(reachable) = &pending.reachable {
            let cfg = Cfg::new(body);
            pending
                .removed_blocks
                .extend(reachable.iter().filter(|&&block| !cfg.is_reachable(block)));
        }
        remove_blocks(body, &pending.removed_blocks);
        body.map_values(|value| pending.resolve(value));
        remove_instructions(body, |inst| pending.removed.contains_key(&inst));
        mend_uses(body);
        if pending.drops_dead_code {
            let dead: FxHashSet<_> = dead_code(body).into_iter().collect();
            remove_instructions(body, |inst| dead.contains(&inst));
        }
    }
}

/// Their debug records pass to the next instruction that stays.
fn remove_instructions(body: &mut Body, is_removed: impl Fn(InstId) -> bool) {
    let mut records = Vec::new();
    body.for_each_inst_mut(|id, inst| {
        records.append(&mut inst.debug);
        if !is_removed(id) && inst.op != Op::Phi {
            inst.debug = std::mem::take(&mut records);
        }
    });
    body.retain(|inst, _| !is_removed(inst));
}

fn remove_blocks(body: &mut Body, removed: &FxHashSet<BlockId>) {
    for block in body.order.clone() {
        if removed.contains(&block)
            || body.successors(block).iter().any(|next| removed.contains(next))
        {
            body.narrow_terminator(block, Inst::new(Op::Unreachable, Type::Void, []));
        }
    }
    removed.iter().for_each(|&block| body.move_tail(block, 0, None));
    body.order.retain(|block| !removed.contains(block));
}

/// Gives zero to the users of whatever went with a block, and of a phi that has no entry left.
fn mend_uses(body: &mut Body) {
    body.retain(|_, inst| inst.op != Op::Phi || !inst.operands.is_empty());
    for user in body.insts().collect::<Vec<_>>() {
        for index in 0..body[user].operands.len() {
            let used = body[user].operands[index].as_inst();
            if let Some(gone) = used.filter(|&used| body.block_of(used).is_none()) {
                body[user].operands[index] = body.constant(plain(body[gone].ty));
            }
        }
    }
}

/// The instructions that have no effect, and that nothing with an effect depends on, in order.
pub(crate) fn dead_code(body: &Body) -> Vec<InstId> {
    let has_effect = |inst: &Inst| match &inst.op {
        Op::Load(access) => !access.is_plain(),
        Op::Call(_) | Op::AtomicRmw(..) | Op::CmpXchg { .. } | Op::VaArg => true,
        op => inst.ty == Type::Void || op.is_terminator() || op.is_pad(),
    };
    let mut pending: Vec<_> = body.insts().filter(|&inst| has_effect(&body[inst])).collect();
    let mut live: FxHashSet<_> = pending.iter().copied().collect();
    while let Some(inst) = pending.pop() {
        let used = body[inst].operands.iter().filter_map(|operand| operand.as_inst());
        pending.extend(used.filter(|&used| live.insert(used)));
    }
    body.insts().filter(|inst| !live.contains(inst)).collect()
}
