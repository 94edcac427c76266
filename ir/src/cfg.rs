//! The control-flow graph of a body, as it was when this was built.

use cranelift_entity::SecondaryMap;
use smallvec::SmallVec;

use crate::{BlockId, Body};

#[derive(Clone, Debug)]
pub struct Cfg {
    predecessors: SecondaryMap<BlockId, SmallVec<[BlockId; 4]>>,
    reverse_postorder: Vec<BlockId>,
    ranks: SecondaryMap<BlockId, Option<u32>>,
}

impl Cfg {
    pub fn new(body: &Body) -> Cfg {
        let mut predecessors = SecondaryMap::<_, SmallVec<_>>::with_capacity(body.block_capacity());
        for &block in &body.order {
            body.successors(block).iter().for_each(|&next| predecessors[next].push(block));
        }
        let mut reverse_postorder = postorder(body);
        reverse_postorder.reverse();
        let mut ranks = SecondaryMap::with_capacity(body.block_capacity());
        (0..).zip(&reverse_postorder).for_each(|(rank, &block)| ranks[block] = Some(rank));
        Cfg { predecessors, reverse_postorder, ranks }
    }

    /// One entry for each edge, from unreachable blocks too.
    pub fn predecessors(&self, block: BlockId) -> &[BlockId] {
        &self.predecessors[block]
    }

    /// The reachable blocks, each after all that dominate it.
    pub fn reverse_postorder(&self) -> &[BlockId] {
        &self.reverse_postorder
    }

    /// A block's index in the reverse postorder.
    pub fn rank(&self, block: BlockId) -> Option<u32> {
        self.ranks[block]
    }

    pub fn is_reachable(&self, block: BlockId) -> bool {
        self.ranks[block].is_some()
    }
}

fn postorder(body: &Body) -> Vec<BlockId> {
    let mut seen = SecondaryMap::<BlockId, bool>::with_capacity(body.block_capacity());
    let mut finished = Vec::with_capacity(body.order.len());
    let mut stack = Vec::new();
    if let Some(&entry) = body.order.first() {
        seen[entry] = true;
        stack.push((entry, body.successors(entry).iter()));
    }
    while let Some((block, successors)) = stack.last_mut() {
        match successors.find(|&&next| !seen[next]) {
            Some(&next) => {
                seen[next] = true;
                stack.push((next, body.successors(next).iter()));
            }
            None => {
                finished.push(*block);
                stack.pop();
            }
        }
    }
    finished
}
