//! What the optimizer does in the failing run.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::Case;
use crate::Error;
use crate::code::{Address, Branch, names};
use crate::llvm::Client;
use crate::optimizer::Backend;

pub(super) struct Trace {
    /// The blocks that it reaches outside the utilities, by their start.
    pub blocks: BTreeMap<Address, Visit>,
    /// For each call that changes the IR: the function called, and the calls that led there.
    pub changes: Vec<Vec<Address>>,
    /// As a [`Visit::time`].
    pub first_change: Option<usize>,
}

pub(super) struct Visit {
    /// How many probes had fired before the block first ran.
    pub time: usize,
    pub branch: Option<Branch>,
}

impl Trace {
    /// One run finds the functions, so that the next needs probes on their blocks alone.
    pub fn record(case: &Case, worker: &mut Client) -> Result<Trace, Error> {
        let code = case.code;
        let all: Vec<_> = code.functions.iter().map(|function| function.addresses.start).collect();
        let entered = run(case, worker, &all, &[])?.concat();
        let (mut symbols, mut changers) = (HashSet::new(), Vec::new());
        for function in entered.into_iter().filter_map(|address| code.function_at(address)) {
            if names::changes_ir(code.symbol(function)) {
                changers.push(function.addresses.start);
            } else if !names::is_utility(code.name(function)) {
                symbols.insert(code.symbol(function));
            }
        }

        // By symbol, since the part of a function that was split off is not entered at its start.
        let functions = code.functions.iter().filter(|&it| symbols.contains(code.symbol(it)));
        let blocks = functions.flat_map(|function| code.blocks(function));
        let branches: HashMap<_, _> = blocks.map(|block| (block.start, block.branch)).collect();
        let starts: Vec<_> = branches.keys().copied().collect();
        let is_traced =
            |call| code.function_at(call).is_some_and(|it| symbols.contains(code.symbol(it)));
        let mut trace = Trace { blocks: BTreeMap::new(), changes: Vec::new(), first_change: None };
        for (time, hit) in run(case, worker, &starts, &changers)?.into_iter().enumerate() {
            match branches.get(&hit[0]) {
                Some(&branch) => _ = trace.blocks.insert(hit[0], Visit { time, branch }),
                // The pass manager touches the IR too.
                None if !hit.iter().any(|&call| is_traced(call)) => {}
                None => {
                    trace.first_change.get_or_insert(time);
                    trace.changes.push(hit);
                }
            }
        }
        Ok(trace)
    }

    /// The start of the block that holds an instruction which ran.
    pub fn block_of(&self, address: Address) -> Address {
        self.blocks.range(..=address).next_back().map_or(address, |(&start, _)| start)
    }
}

fn run(
    case: &Case,
    worker: &mut Client,
    blocks: &[Address],
    calls: &[Address],
) -> Result<Vec<Vec<Address>>, Error> {
    worker.set_probes(blocks, calls);
    worker.optimize(&case.text, &case.pipeline, case.limit)?;
    worker.hits()
}
