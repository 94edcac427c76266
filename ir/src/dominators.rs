//! The dominator tree, by the iteration of Cooper, Harvey and Kennedy.

use std::ops::Range;

use cranelift_entity::SecondaryMap;
use smallvec::SmallVec;

use crate::{BlockId, Cfg};

#[derive(Clone, Debug, Default)]
struct Node {
    parent: Option<BlockId>,
    children: SmallVec<[BlockId; 4]>,
    /// The preorder numbers of the subtree. Empty for an unreachable block.
    subtree: Range<u32>,
}

#[derive(Clone, Debug)]
pub struct Dominators {
    nodes: SecondaryMap<BlockId, Node>,
}

impl Dominators {
    pub fn new(cfg: &Cfg) -> Dominators {
        let order = cfg.reverse_postorder();
        let parents = immediate_dominators(cfg);
        let mut sizes = vec![1; order.len()];
        (1..order.len()).rev().for_each(|rank| sizes[parents[rank]] += sizes[rank]);

        let mut nodes = SecondaryMap::<BlockId, Node>::with_capacity(order.len());
        let mut next_number = vec![0; order.len()];
        for (rank, &block) in order.iter().enumerate() {
            let start = next_number[parents[rank]];
            next_number[parents[rank]] += sizes[rank];
            next_number[rank] = start + 1;
            nodes[block].subtree = start..start + sizes[rank];
            if rank > 0 {
                nodes[block].parent = Some(order[parents[rank]]);
                nodes[order[parents[rank]]].children.push(block);
            }
        }
        Dominators { nodes }
    }

    /// `None` for the entry and for unreachable blocks.
    pub fn immediate(&self, block: BlockId) -> Option<BlockId> {
        self.nodes[block].parent
    }

    /// In reverse postorder.
    pub fn children(&self, block: BlockId) -> &[BlockId] {
        &self.nodes[block].children
    }

    /// `block`, then each block that dominates it, up to the entry.
    pub fn ancestors(&self, block: BlockId) -> impl Iterator<Item = BlockId> + '_ {
        std::iter::successors(Some(block), |&block| self.immediate(block))
    }

    /// A block dominates itself and, as in LLVM, every unreachable block.
    pub fn dominates(&self, above: BlockId, below: BlockId) -> bool {
        let below = &self.nodes[below].subtree;
        below.is_empty() || self.nodes[above].subtree.contains(&below.start)
    }
}

/// Each reachable block's immediate dominator, both as ranks. The entry is its own.
fn immediate_dominators(cfg: &Cfg) -> Vec<usize> {
    const UNKNOWN: usize = usize::MAX;
    let order = cfg.reverse_postorder();
    let mut parents: Vec<_> =
        (0..order.len()).map(|rank| if rank == 0 { 0 } else { UNKNOWN }).collect();
    let (mut walked, mut walk) = (vec![0; order.len()], 0usize);
    let mut changed = true;
    while std::mem::take(&mut changed) {
        for (rank, &block) in order.iter().enumerate().skip(1) {
            let ranks = cfg.predecessors(block).iter().filter_map(|&from| cfg.rank(from));
            let known = ranks.map(|from| from as usize).filter(|&from| parents[from] != UNKNOWN);
            // A block that an earlier predecessor walked through is below what they have in common.
            // Without stopping there, a chain of blocks with one exit would take quadratic time.
            walk += 1;
            let common = known.reduce(|mut common, mut next| {
                while common != next && walked[next] != walk {
                    let deeper = if common > next { &mut common } else { &mut next };
                    walked[*deeper] = walk;
                    *deeper = parents[*deeper];
                }
                common
            });
            let common = common.unwrap_or(UNKNOWN);
            changed |= std::mem::replace(&mut parents[rank], common) != common;
        }
    }
    parents
}
