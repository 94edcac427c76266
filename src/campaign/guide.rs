//! Coverage feedback. A case that reaches new blocks of LLVM is a *lead*. What those blocks need is
//! sliced out of it, and swept around. A slice that is a new rewrite is also kept in the folder.

use std::collections::{BTreeMap, HashSet, VecDeque};
use std::path::Path;
use std::sync::Arc;

use misfold_driver::{Flags, Run, run_lines};
use misfold_ir::{Module, Name};
use misfold_triage::{Error, Store};
use parking_lot::Mutex;

use super::cases::{Batch, Cases, Source};
use super::rewrites::{Rewrite, operations};
use super::schedule::Turn;

/// With more than this, the largest are forgotten.
const MOST_LEADS: usize = 20_000;

pub struct Guide {
    store: Store,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    /// The shipped and the inherited rewrites that this campaign has not run yet.
    unseen: Vec<Arc<Rewrite>>,
    /// By size and then by age, since a small one is sliced soonest.
    leads: BTreeMap<(usize, u64), Lead>,
    arrivals: u64,
    /// The slices that have not been swept yet.
    fresh: VecDeque<Arc<Rewrite>>,
    /// The rewrites of the folder, the next one first, each with how many batches it has had.
    kept: VecDeque<(Arc<Rewrite>, u64)>,
    /// The pipeline of each rewrite, and its operations before and after.
    known: HashSet<(String, [Vec<Name>; 2])>,
}

pub struct Lead {
    pub case: Module,
    pub turn: Turn,
    pub flags: Flags,
    /// The blocks that no slice is known to reach.
    pub blocks: Vec<u32>,
}

impl Guide {
    pub fn new(store: Store, cases: &Cases) -> Result<Guide, Error> {
        let inherited = Vec::from_iter(store.corpus()?.iter().filter_map(|it| read(it, cases)));
        let kept = inherited.iter().map(|rewrite| (rewrite.clone(), 0)).collect();
        let unseen = [&cases.rewrites[..], &inherited].concat();
        Ok(Guide { store, state: Mutex::new(State { unseen, kept, ..State::default() }) })
    }

    pub fn next_unseen(&self) -> Option<Arc<Rewrite>> {
        self.state.lock().unseen.pop()
    }

    /// Of each four batches, fresh slices may have three, and kept ones one.
    pub fn steer(&self, batch: &mut Batch) {
        let is_free = !batch.has_processor() && !matches!(batch.source, Source::Sweep(..));
        let State { fresh, kept, .. } = &mut *self.state.lock();
        // Dividing first keeps the turns of a short schedule from falling into step with these.
        let place = (batch.number + batch.number / 61) % 4;
        if !is_free || place == 0 {
            return;
        }
        if let Some(slice) = fresh.pop_front() {
            batch.sweep(slice, 0);
        } else if let Some((rewrite, visits)) = kept.pop_front_if(|_| place == 1) {
            batch.sweep(rewrite.clone(), visits);
            kept.push_back((rewrite, visits + 1));
        }
    }

    pub fn add_lead(&self, lead: Lead) {
        let State { leads, arrivals, .. } = &mut *self.state.lock();
        *arrivals += 1;
        leads.insert((lead.case.instruction_count(), *arrivals), lead);
        if leads.len() > MOST_LEADS {
            leads.pop_last();
        }
    }

    pub fn next_lead(&self) -> Option<Lead> {
        self.state.lock().leads.pop_first().map(|(_, lead)| lead)
    }

    /// Whether no earlier rewrite has made the same of the same under this pipeline.
    pub fn is_new(&self, turn: &Turn, source: &Module, optimized: &Module) -> bool {
        let key = (turn.pipeline.clone(), [source, optimized].map(operations));
        self.state.lock().known.insert(key)
    }

    /// A slice that is no new rewrite may be close to one, so it is swept once all the same.
    pub fn add_slice(&self, slice: Rewrite, is_new: bool) -> Result<(), Error> {
        let slice = Arc::new(slice);
        if is_new {
            self.store.add_to_corpus(&slice.turn.pipeline, &slice.flags, &slice.text)?;
            self.state.lock().kept.push_back((slice.clone(), 1));
        }
        self.state.lock().fresh.push_back(slice);
        Ok(())
    }
}

/// `None` if the file is gone or damaged, or was kept for passes that this campaign does not run.
fn read(path: &Path, cases: &Cases) -> Option<Arc<Rewrite>> {
    let text = std::fs::read_to_string(path).ok()?;
    let Run { pipeline, flags, .. } = run_lines(&text).pop()?.run.ok()?;
    Some(Arc::new(Rewrite { turn: cases.turn_of(&pipeline, &flags)?, text: text.into(), flags }))
}
