//! MemorySSA: all of memory as one variable in SSA form.
//!
//! Each instruction that may write makes a new [`Version`] of memory, and a phi merges versions
//! where edges meet. Each access names the version just before it, and the walker looks further up
//! for the write that matters to one location. Unreachable blocks are left out.

mod print;
mod update;
mod verify;
mod walker;

use std::collections::BTreeMap;

use cranelift_entity::SecondaryMap;
use misfold_ir::{BlockId, Body, InstId};

pub use self::print::print;
pub use self::verify::{Defect, verify};
pub use self::walker::{clobber, source_of, writes_between};
use crate::unit::{Point, Unit};
use crate::{Fault, Faults};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Version {
    #[default]
    LiveOnEntry,
    Def(InstId),
    Phi(BlockId),
}

/// A MemoryDef if it writes, and otherwise a MemoryUse.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Access {
    pub writes: bool,
    pub defining: Version,
}

/// One entry for each edge.
type Incoming = Vec<(BlockId, Version)>;

#[derive(Clone, Debug, Default)]
pub struct MemorySsa {
    accesses: SecondaryMap<InstId, Option<Access>>,
    /// The version at the start of each block: its own phi, if it has one.
    starts: SecondaryMap<BlockId, Version>,
    phis: BTreeMap<BlockId, Incoming>,
    faults: Faults,
}

impl MemorySsa {
    /// Every block that a back edge enters gets a phi on trust, and loses it if it proves trivial.
    pub fn build(unit: &Unit) -> MemorySsa {
        let mut memory = MemorySsa { faults: unit.options.faults, ..MemorySsa::default() };
        let cfg = unit.cfg();
        let mut headers = Vec::new();
        for &block in cfg.reverse_postorder() {
            let mut incoming = memory.incoming_versions(unit, block);
            let edge_count = incoming.len();
            incoming.retain(|&(from, _)| cfg.rank(from) < cfg.rank(block));
            let is_header = incoming.len() < edge_count && !unit.has(Fault::BackedgeIsSelf);
            memory.starts[block] = match memory.only_version(block, &incoming) {
                _ if incoming.is_empty() => Version::LiveOnEntry,
                Some(version) if !is_header => version,
                _ => memory.add_phi(block, incoming),
            };
            if is_header {
                headers.push(block);
            }
            memory.link_accesses(unit, block);
        }
        for &header in &headers {
            memory.phis.insert(header, memory.incoming_versions(unit, header));
        }
        memory.remove_trivial_phis(headers);
        memory
    }

    fn link_accesses(&mut self, unit: &Unit, block: BlockId) {
        let mut defining = self.starts[block];
        for &inst in unit[block].insts() {
            self.accesses[inst] = access_of(unit, inst, defining);
            if self.is_def(inst) {
                defining = Version::Def(inst);
            }
        }
    }

    fn add_phi(&mut self, block: BlockId, incoming: Incoming) -> Version {
        self.phis.insert(block, incoming);
        Version::Phi(block)
    }

    /// What each reachable edge into `block` brings.
    fn incoming_versions(&self, unit: &Unit, block: BlockId) -> Incoming {
        let sources = unit.cfg().predecessors(block).iter();
        let reachable = sources.filter(|&&from| unit.cfg().is_reachable(from));
        reachable.map(|&from| (from, self.version_at(unit, unit.end_of(from)))).collect()
    }

    /// The one version that a phi in `block` would merge, apart from itself.
    fn only_version(&self, block: BlockId, incoming: &Incoming) -> Option<Version> {
        let read = if self.faults.contains(Fault::PhiReadsTwoOperands) { 2 } else { usize::MAX };
        let versions = incoming.iter().take(read).map(|&(_, version)| version);
        let mut others = versions.filter(|&version| version != Version::Phi(block));
        others.next().filter(|&first| others.all(|other| other == first))
    }

    pub fn access(&self, inst: InstId) -> Option<Access> {
        self.accesses[inst]
    }

    pub fn is_def(&self, inst: InstId) -> bool {
        self.accesses[inst].is_some_and(|access| access.writes)
    }

    /// The version that an instruction with an access starts from.
    pub fn version_before(&self, inst: InstId) -> Version {
        self.accesses[inst].expect("the instruction touches memory").defining
    }

    pub fn version_after(&self, inst: InstId) -> Version {
        if self.is_def(inst) { Version::Def(inst) } else { self.version_before(inst) }
    }

    pub fn version_at(&self, body: &Body, point: Point) -> Version {
        let above = &body[point.block].insts()[..point.index];
        let last_def = above.iter().rfind(|&&inst| self.is_def(inst));
        last_def.map_or(self.starts[point.block], |&inst| Version::Def(inst))
    }

    /// The operands of the block's phi, or nothing if it has none.
    pub fn phi(&self, block: BlockId) -> &[(BlockId, Version)] {
        self.phis.get(&block).map_or(&[], Vec::as_slice)
    }
}

fn access_of(unit: &Unit, inst: InstId, defining: Version) -> Option<Access> {
    let effects = unit.effects(inst);
    (effects.reads() || effects.writes()).then(|| Access { writes: effects.writes(), defining })
}
