//! `verify<memoryssa>`: compares the form that the updater has kept with a fresh build.
//!
//! In an irreducible loop, phis can pass one version round among themselves though none of them is
//! trivial, and either form may hold such a ring. So two versions agree if they are the same or
//! merge the same writes.

use std::collections::BTreeSet;

use misfold_ir::BlockId;

use super::{MemorySsa, Version};
use crate::unit::{Point, Unit};

/// What is wrong with a function's MemorySSA.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Defect {
    #[error("a trivial MemoryPhi is left over")]
    TrivialPhi,
    #[error("a MemoryPhi does not match the edges into its block")]
    PhiEdges,
    #[error("an instruction's access is missing or of the wrong kind")]
    AccessKind,
    #[error("a version of memory differs from that of a fresh build")]
    StaleVersion,
}

pub fn verify(unit: &Unit) -> Result<(), Defect> {
    let forms = Forms { kept: unit.memory(), fresh: MemorySsa::build(unit) };
    unit.cfg().reverse_postorder().iter().try_for_each(|&block| {
        forms.check_phi(unit, block)?;
        forms.check_accesses(unit, block)
    })
}

struct Forms<'a> {
    kept: &'a MemorySsa,
    fresh: MemorySsa,
}

impl Forms<'_> {
    fn check_phi(&self, unit: &Unit, block: BlockId) -> Result<(), Defect> {
        let Some(incoming) = self.kept.phis.get(&block) else { return Ok(()) };
        if self.kept.only_version(block, incoming).is_some() {
            return Err(Defect::TrivialPhi);
        }
        let (mut kept, mut fresh) = (incoming.clone(), self.fresh.incoming_versions(unit, block));
        kept.sort();
        fresh.sort();
        if kept.iter().map(|edge| edge.0).ne(fresh.iter().map(|edge| edge.0)) {
            return Err(Defect::PhiEdges);
        }
        kept.iter().zip(&fresh).try_for_each(|(kept, fresh)| self.check_version(kept.1, fresh.1))
    }

    fn check_accesses(&self, unit: &Unit, block: BlockId) -> Result<(), Defect> {
        let start = Point { block, index: 0 };
        self.check_version(self.kept.version_at(unit, start), self.fresh.version_at(unit, start))?;
        unit[block].insts().iter().try_for_each(|&inst| {
            match (self.kept.access(inst), self.fresh.access(inst)) {
                (None, None) => Ok(()),
                (Some(kept), Some(fresh)) if kept.writes == fresh.writes => {
                    self.check_version(kept.defining, fresh.defining)
                }
                _ => Err(Defect::AccessKind),
            }
        })
    }

    fn check_version(&self, kept: Version, fresh: Version) -> Result<(), Defect> {
        let is_gone = matches!(kept, Version::Phi(block) if !self.kept.phis.contains_key(&block));
        let agrees =
            kept == fresh || merged_writes(self.kept, kept) == merged_writes(&self.fresh, fresh);
        if agrees && !is_gone { Ok(()) } else { Err(Defect::StaleVersion) }
    }
}

/// The versions that reach `version` through phis alone.
fn merged_writes(memory: &MemorySsa, version: Version) -> BTreeSet<Version> {
    let mut seen = BTreeSet::new();
    let mut pending = vec![version];
    while let Some(version) = pending.pop() {
        if let (true, Version::Phi(block)) = (seen.insert(version), version) {
            pending.extend(memory.phi(block).iter().map(|&(_, incoming)| incoming));
        }
    }
    seen.retain(|version| !matches!(version, Version::Phi(_)));
    seen
}
