//! Coverage feedback: keeps each function that reaches a new block of LLVM, and steers
//! batches to where new blocks have lately been cheapest.
//!
//! Each pipeline has up to three *arms*: its own mix of generated features, a mix of everything,
//! and mutants of the functions that were kept for it.

use std::collections::{BTreeMap, VecDeque};
use std::path::{Path, PathBuf};
use std::time::Duration;

use misfold_driver::{Codegen, Flags, Optimizer, Run, run_lines};
use misfold_ir::Module;
use misfold_oracle::Scope;
use misfold_seeds::Mutator;
use misfold_triage::{Error, Store};
use parking_lot::Mutex;
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64;

use super::cases::{Batch, Cases, Source};
use super::schedule::Turn;
use crate::test_file::Optimizers;

/// The share of batches that are steered. The rest keep to the schedule.
const STEERED: f64 = 0.5;
/// How much of an arm's past still counts after each batch.
const MEMORY: f64 = 0.8;
/// A few blocks for free, so that an arm that has run dry is tried again now and then.
const HOPE: f64 = 0.5;
/// A pass's first batches reach thousands of blocks, which says nothing of the next.
const MOST_CREDIT: u32 = 50;

pub struct Guide {
    store: Store,
    state: Mutex<State>,
}

struct State {
    arms: BTreeMap<(String, Kind), Arm>,
    /// What earlier campaigns kept, and this one has not run yet.
    inherited: Vec<PathBuf>,
    random: Pcg64,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Kind {
    Scheduled,
    Everything,
    Mutants,
}

struct Arm {
    turn: Turn,
    blocks: f64,
    seconds: f64,
    /// The files to mutate, the next one first.
    kept: VecDeque<PathBuf>,
}

/// A kept function, with how to run it.
struct Kept {
    text: String,
    turn: Turn,
    flags: Flags,
}

impl Guide {
    pub fn new(store: Store, seed: u64) -> Result<Guide, Error> {
        let (inherited, random) = (store.corpus()?, Pcg64::seed_from_u64(seed));
        Ok(Guide { store, state: Mutex::new(State { arms: BTreeMap::new(), inherited, random }) })
    }

    /// Runs one inherited function, so that its blocks are not found and kept all over again.
    /// Gives false if none is left.
    pub fn replay_one(&self, cases: &Cases, optimizers: &mut Optimizers) -> Result<bool, Error> {
        let Some(path) = self.state.lock().inherited.pop() else { return Ok(false) };
        let Some(Kept { text, turn, flags }) = Kept::read(&path, cases) else { return Ok(true) };
        let optimizer = optimizers.with_flags(&flags);
        // It may have been written for another release.
        let module = misfold_ir::parse(text.as_bytes()).ok();
        if let Some(Ok(text)) = module.map(|module| misfold_ir::print(&module, cases.dialect))
            && optimizer.optimize(&text, &turn.pipeline).is_ok()
        {
            optimizer.take_new_blocks()?;
            self.state.lock().arm(&turn, Kind::Mutants).kept.push_back(path);
        }
        Ok(true)
    }

    /// May give the batch to an arm, drawn in proportion to the new blocks that it finds a second.
    pub fn steer(&self, batch: &mut Batch, cases: &Cases) {
        let State { arms, random, .. } = &mut *self.state.lock();
        // No arm can be compared with the rest until each pipeline has had a turn.
        let is_early = batch.number < cases.schedule.round();
        if is_early || batch.has_processor() || !random.random_bool(STEERED) {
            return;
        }
        let rates: Vec<_> =
            arms.iter().map(|(key, arm)| (key, (arm.blocks + HOPE) / arm.seconds)).collect();
        let Ok(key) = rates.choose_weighted(random, |rate| rate.1).map(|rate| rate.0.clone())
        else {
            return;
        };
        let Some(arm) = arms.get_mut(&key) else { return };
        match key.1 {
            Kind::Scheduled => batch.turn = arm.turn.clone(),
            Kind::Everything => (batch.turn, batch.source) = (arm.turn.clone(), Source::Everything),
            Kind::Mutants => {
                arm.kept.rotate_left(arm.kept.len().min(1));
                let kept = arm.kept.back().and_then(|path| Kept::read(path, cases));
                if let Some(Kept { text, turn, flags }) = kept
                    && let Ok(module) = misfold_ir::parse_and_verify(text.as_bytes(), "")
                    && misfold_ir::print(&module, cases.dialect).is_ok()
                    && let Some(mutator) = Mutator::new(module, cases.dialect)
                {
                    (batch.turn, batch.flags, batch.source) =
                        (turn, flags, Source::Kept(Box::new(mutator)));
                }
            }
        }
    }

    /// Credits the arm with what `optimizer` has just reached on `source`, and finds and keeps the
    /// functions that reached it.
    pub fn learn(
        &self,
        batch: &Batch,
        source: &Module,
        optimizer: &mut Optimizer,
        spent: Duration,
    ) -> Result<(), Error> {
        let mut unexplained = optimizer.take_new_blocks()?;
        // A code generator's turn fits only the processor that was drawn for it, so it is no arm.
        if Codegen::of(&batch.turn.pipeline).is_some() {
            return Ok(());
        }
        self.state.lock().credit(batch, unexplained, spent);
        for function in misfold_oracle::entry_points(source, Scope::Visible) {
            if unexplained == 0 {
                break;
            }
            let text = misfold_ir::print(&source.extract([function]), optimizer.spec().dialect())?;
            let outcome = optimizer.optimize(&text, &batch.turn.pipeline)?;
            if !matches!(outcome, misfold_driver::Outcome::Optimized(_)) {
                // The worker that knew the new blocks is gone.
                break;
            }
            let retraced = optimizer.take_retraced()?;
            unexplained = unexplained.saturating_sub(retraced);
            if retraced > 0 {
                let path = self.store.add_to_corpus(&batch.turn.pipeline, &batch.flags, &text)?;
                self.state.lock().arm(&batch.turn, Kind::Mutants).kept.push_front(path);
            }
        }
        Ok(())
    }
}

impl State {
    fn arm(&mut self, turn: &Turn, kind: Kind) -> &mut Arm {
        let untried =
            || Arm { turn: turn.clone(), blocks: 1.0, seconds: 0.02, kept: VecDeque::new() };
        self.arms.entry((turn.label.clone(), kind)).or_insert_with(untried)
    }

    fn credit(&mut self, batch: &Batch, blocks: u32, spent: Duration) {
        let kind = match batch.source {
            Source::Generated => Kind::Scheduled,
            Source::Everything => Kind::Everything,
            Source::Kept(_) => Kind::Mutants,
            // The user's own files keep their equal turns.
            Source::Corpus(_) => return,
        };
        if kind == Kind::Scheduled {
            self.arm(&batch.turn, Kind::Everything);
        }
        let arm = self.arm(&batch.turn, kind);
        arm.turn = batch.turn.clone();
        arm.blocks = arm.blocks * MEMORY + f64::from(blocks.min(MOST_CREDIT));
        arm.seconds = arm.seconds * MEMORY + spent.as_secs_f64();
    }
}

impl Kept {
    /// `None` if the file is gone or damaged, or was kept for passes that this campaign does not run.
    fn read(path: &Path, cases: &Cases) -> Option<Kept> {
        let text = std::fs::read_to_string(path).ok()?;
        let Run { pipeline, flags, .. } = run_lines(&text).pop()?.run.ok()?;
        Some(Kept { turn: cases.turn_of(&pipeline, &flags)?, text, flags })
    }
}
