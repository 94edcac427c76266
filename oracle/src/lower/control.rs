//! Terminators, and the copies that stand in for phis.

use std::collections::hash_map::Entry;

use misfold_ir::{BlockId, Inst, Op, Type};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Lowering;
use crate::code::{Edge, LandingPad, Reg, Step, Switch, Unwind};
use crate::stop::Stop;

/// Whether it is a pointer and a selector, as in the Itanium ABI.
fn is_exception(ty: Type) -> bool {
    ty.member_count() == 2
        && ty.member(0).is_some_and(Type::is_ptr)
        && ty.member(1) == Some(Type::I32)
}

impl Lowering<'_, '_> {
    pub(super) fn terminator(&mut self, inst: &Inst) -> Result<(), Stop> {
        let step = match (&inst.op, &inst.operands[..]) {
            (Op::Ret, []) => Step::Return { from: 0, lanes: 0 },
            (Op::Ret, &[value]) => {
                self.slot(value).map(|slot| Step::Return { from: slot.first, lanes: slot.lanes })?
            }
            (Op::Br, []) => return self.jump(inst.blocks[0]),
            (Op::Br, &[condition]) => Step::Branch {
                condition: self.slot(condition)?.first,
                edges: [self.edge(inst.blocks[0])?, self.edge(inst.blocks[1])?],
            },
            (Op::Resume, &[value]) if is_exception(self.body.type_of(value)) => {
                Step::Resume(self.slot(value)?.first)
            }
            (Op::Switch, _) => self.switch(inst)?,
            (Op::Unreachable, _) => return Err(Stop::undefined("it reaches unreachable")),
            (op, _) => return Err(Stop::unsupported(op.mnemonic())),
        };
        self.push(step);
        Ok(())
    }

    pub(super) fn jump(&mut self, to: BlockId) -> Result<(), Stop> {
        let edge = self.edge(to)?;
        self.push(Step::Jump(edge));
        Ok(())
    }

    pub(super) fn unwind(&mut self, inst: &Inst) -> Result<Unwind, Stop> {
        if inst.call().is_some_and(|call| call.attrs.function.has("nounwind")) {
            return Ok(Unwind::IsUndefined);
        }
        let Some(&block) = inst.blocks.get(1) else {
            return Ok(if inst.bundles().any(|(tag, _)| tag == "funclet") {
                Unwind::IsUnmodelled
            } else {
                Unwind::Passes
            });
        };
        let id = self.body[block].insts()[self.body.phis(block).len()];
        let (pad, &Op::LandingPad { cleanup }, true) =
            (&self.body[id], &self.body[id].op, is_exception(self.body[id].ty))
        else {
            return Ok(Unwind::IsUnmodelled);
        };
        let clauses = self.slots(&pad.operands)?;
        let clauses =
            clauses.iter().map(|clause| (clause.registers(), !clause.ty.is_ptr())).collect();
        Ok(Unwind::Lands(Box::new(LandingPad {
            edge: self.edge(block)?,
            to: self.results[id],
            cleanup,
            clauses,
        })))
    }

    fn switch(&mut self, inst: &Inst) -> Result<Step, Stop> {
        let value = self.slot(inst.operands[0])?;
        let mut edges = FxHashMap::default();
        for &block in &inst.blocks {
            if let Entry::Vacant(slot) = edges.entry(block) {
                slot.insert(self.edge(block)?);
            }
        }
        let case =
            |(value, block)| Some((self.alu.wide.bits_of(self.body.as_int(value)?), edges[&block]));
        let mut cases: Vec<_> = inst.incoming().skip(1).filter_map(case).collect();
        cases.sort_unstable();
        Ok(Step::Switch(Box::new(Switch {
            value: value.first,
            bits: self.bits(value)?,
            cases,
            default: edges[&inst.blocks[0]],
        })))
    }

    fn edge(&mut self, to: BlockId) -> Result<u32, Stop> {
        let body = self.body;
        let mut moves = Vec::new();
        for &phi in body.phis(to) {
            let Some(value) =
                body.block_of(self.current).and_then(|from| body[phi].incoming_from(from))
            else {
                continue;
            };
            moves.extend(self.slot(phi.into())?.registers().zip(self.slot(value)?.registers()));
        }
        let moves = self.sequence(moves)?;
        self.edges.push((to, Edge { to: 0, cost: 0, moves: moves.into() }));
        Ok(self.edges.len() as u32 - 1)
    }

    /// Phis all read before any writes, so a value that one overwrites is first put aside.
    fn sequence(&mut self, mut moves: Vec<(Reg, Reg)>) -> Result<Vec<(Reg, Reg)>, Stop> {
        let (mut saves, mut written) = (Vec::new(), FxHashSet::default());
        for (to, from) in &mut moves {
            if written.contains(from) {
                let aside = self.fresh(Type::I1)?.first;
                saves.push((aside, std::mem::replace(from, aside)));
            }
            written.insert(*to);
        }
        saves.extend(moves);
        Ok(saves)
    }
}
