//! Loads whose value is known on the edges above them: on all, or on all but one.
//!
//! The search goes up the graph, and translates the address through the phis of each block that it
//! leaves. Values that it finds at the ends of blocks are then joined by new phis.

use misfold_ir::{Attachment, BlockId, Inst, InstId, Op, Type};
use rustc_hash::FxHashMap;

use super::available::{self, Available};
use super::select;
use crate::Fault;
use crate::analysis::address::Address;
use crate::analysis::alias::{self, Location};
use crate::transform::loop_simplify::is_pad;
use crate::unit::{SsaBuilder, Unit};

/// How many blocks are searched for one load.
const BLOCK_LIMIT: usize = 50;

/// Says whether the load is gone.
pub fn eliminate_load(unit: &mut Unit, load: InstId) -> bool {
    let address = Address::of(unit, unit[load].operands[0]);
    let point = unit.before(load);
    let search = Search::new(unit[load].ty);
    if search.is_written_by(unit, &unit[point.block].insts()[..point.index], &address) {
        return false;
    }
    let mut full = search.clone();
    let complete = match full.known_at_start(unit, point.block, address.clone()) {
        true => Some(full),
        false => search.complete_by_loading(unit, load, address),
    };
    complete.map(|search| search.replace(unit, load)).is_some()
}

#[derive(Clone)]
struct Search {
    ty: Type,
    /// The address at each start and end of a block that the search has reached. It is known
    /// there if the search succeeds. A block holds one value for the load, so one address too.
    starts: FxHashMap<BlockId, Address>,
    ends: FxHashMap<BlockId, Address>,
    /// The blocks that have the value at their end.
    found: Vec<(BlockId, Available)>,
}

impl Search {
    fn new(ty: Type) -> Search {
        Search { ty, starts: FxHashMap::default(), ends: FxHashMap::default(), found: Vec::new() }
    }

    fn is_written_by(&self, unit: &Unit, insts: &[InstId], address: &Address) -> bool {
        let location = Location::typed(unit, address.clone(), self.ty);
        insts
            .iter()
            .any(|&inst| unit.memory().is_def(inst) && alias::may_write(unit, inst, &location))
    }

    fn known_at_start(&mut self, unit: &Unit, block: BlockId, address: Address) -> bool {
        if let Some(earlier) = self.starts.get(&block) {
            return *earlier == address;
        }
        self.starts.insert(block, address.clone());
        let sources = unit.cfg().predecessors(block);
        !sources.is_empty()
            && self.starts.len() <= BLOCK_LIMIT
            && sources.iter().all(|&from| self.known_on_edge(unit, from, block, &address))
    }

    fn known_on_edge(&mut self, unit: &Unit, from: BlockId, to: BlockId, below: &Address) -> bool {
        let Some(address) = translate(unit, below, from, to) else { return false };
        if let Some(earlier) = self.ends.insert(from, address.clone()) {
            return earlier == address;
        }
        let insts = unit[from].insts();
        let is_written = self.is_written_by(unit, insts, &address);
        // Asking is costly, and otherwise finds only what the search comes to anyway.
        let has_news = is_written
            || address != *below
            || select::base_of(unit, &address).is_some()
            || insts.iter().any(|&inst| available::accesses(unit, inst, &address));
        if has_news && let Some(known) = available::find(unit, unit.end_of(from), &address, self.ty)
        {
            self.found.push((from, known));
            return true;
        }
        !is_written && self.known_at_start(unit, from, address)
    }

    /// Adds a load on the one edge that lacks the value, into the join above `load`.
    fn complete_by_loading(
        mut self,
        unit: &mut Unit,
        load: InstId,
        address: Address,
    ) -> Option<Search> {
        let (join, address) = self.climb_to_join(unit, load, address)?;
        let mut sources = unit.distinct_predecessors(join);
        let source_count = sources.len();
        sources.retain(|&from| {
            let mut trial = self.clone();
            let is_known = trial.known_on_edge(unit, from, join, &address);
            if is_known {
                self = trial;
            }
            !is_known
        });
        let ([mut source], 2..) = (<[_; 1]>::try_from(sources).ok()?, source_count) else {
            return None;
        };
        let translated = translate(unit, &address, source, join)?;
        if unit.successors(source).len() > 1 {
            // A block on a back edge would cost the loop more than the load does.
            if is_pad(unit, join) || unit.dominators().dominates(join, source) {
                return None;
            }
            source = unit.split_predecessors(join, &[source], "pre");
        }
        let copy = copy_load(unit, load, &translated, source, join);
        self.found.push((source, Available::Access(copy)));
        Some(self)
    }

    /// The nearest block with several ways in, if `load` is sure to run, on the same memory, once
    /// that block starts. Gives the address there too.
    fn climb_to_join(
        &mut self,
        unit: &Unit,
        load: InstId,
        mut address: Address,
    ) -> Option<(BlockId, Address)> {
        let mut point = unit.before(load);
        loop {
            let above = &unit[point.block].insts()[..point.index];
            if self.is_written_by(unit, above, &address)
                || !above.iter().all(|&inst| unit.effects(inst).continues)
            {
                return None;
            }
            self.starts.insert(point.block, address.clone());
            let &[from] = unit.cfg().predecessors(point.block) else {
                return Some((point.block, address));
            };
            address = translate(unit, &address, from, point.block)
                .filter(|_| unit.successors(from).len() == 1)?;
            point = unit.end_of(from);
        }
    }

    fn replace(self, unit: &mut Unit, load: InstId) {
        let mut builder = SsaBuilder::new(self.ty, unit[load].name.clone());
        for (block, known) in self.found {
            builder.assign(block, known.emit(unit, unit.last(block), load));
        }
        let value = builder.value_at_start(unit, unit.home(load));
        unit.replace(load, value);
        builder.finish(unit);
    }
}

/// An address at the start of `to`, as it is at the end of `from`.
fn translate(unit: &Unit, address: &Address, from: BlockId, to: BlockId) -> Option<Address> {
    address.translated(unit, to, |inst| {
        let incoming = inst.incoming_from(from).filter(|_| inst.op == Op::Phi);
        assert!(
            incoming.is_some() || !unit.has(Fault::TranslationAssumesPhi),
            "no phi to translate through"
        );
        incoming
    })
}

/// Loads from `address` at the end of `source`, which leads only to `join`.
fn copy_load(
    unit: &mut Unit,
    load: InstId,
    address: &Address,
    source: BlockId,
    join: BlockId,
) -> InstId {
    let anchor = unit.last(source);
    let original = unit[load].operands[0];
    let pointer =
        if unit.is_defined_above(original, join) { original } else { address.emit(unit, anchor) };
    let mut copy = Inst::new(unit[load].op.clone(), unit[load].ty, [pointer]);
    if !unit[load].name.is_empty() {
        copy.name = format!("{}.pre", unit[load].name).into();
    }
    // Other kinds may speak of the place where the load was.
    let attachments =
        unit[load].attachments.iter().filter(|kind| !matches!(kind, Attachment::Other(..)));
    copy.attachments = attachments.cloned().collect();
    unit.insert(unit.before(anchor), copy)
}
