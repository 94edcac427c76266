//! What an aimed campaign knows: the *leads* that are worth following, and the pipelines that run
//! the focused code.
//!
//! A fold is a chain of tests, so a case that reaches a new block has passed one more, and becomes
//! a lead. So does a case on which the optimizer and its baseline differ. A lead is first shrunk to
//! what its block needs, and then swept around. Rare, deep and little-tried leads come most often.

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;
use std::time::Duration;

use misfold_driver::{Codegen, Flags, Focus, Reach};
use misfold_ir::{Module, Name};
use misfold_seeds::Variants;
use parking_lot::Mutex;
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64;

use super::cases::{Batch, Source};
use super::rewrites::{Rewrite, Rewrites, operations};
use super::schedule::Turn;

/// The share of batches that follow leads. The others look for new ones.
const FOLLOWED: f64 = 0.7;
/// The share of a corpus's batches that are generated, as its tests may miss the focused code.
const GENERATED: f64 = 0.25;
/// How often a pipeline that has been tried keeps its turn, whatever it has reached.
const UNSTEERED: f64 = 0.05;
/// After this many leads, a pipeline takes on fewer and fewer of the cases that differ.
const USUAL_DIFFERENCES: u32 = 16;

pub struct Aim {
    pub focus: Option<Arc<Focus>>,
    state: Mutex<State>,
}

struct State {
    leads: Vec<Lead>,
    /// The blocks that some lead reaches.
    held: HashSet<u32>,
    /// The operations of each difference that has been shrunk.
    differences: HashSet<(String, Vec<Name>)>,
    /// The shipped rewrites that have not been run yet.
    unsurveyed: Vec<Arc<Rewrite>>,
    pipelines: BTreeMap<String, Yield>,
    random: Pcg64,
}

#[derive(Clone)]
pub struct Lead {
    pub case: Arc<Module>,
    pub turn: Turn,
    pub flags: Flags,
    pub goal: Goal,
    sort: Sort,
    /// The other blocks that it was the first to reach.
    blocks: Vec<Goal>,
    /// How often it has been followed. The first time, it is shrunk.
    pub visits: u64,
    /// How many of its listed variants have been handed out.
    listed: u64,

    is_duplicate: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Sort {
    /// The optimizer changes it in the way that matters.
    Fired,
    /// It reaches a new block of a focused function.
    Own,
    Other,
}

/// What makes a case a lead.
#[derive(Clone, Copy, PartialEq)]
pub enum Goal {
    Differs,
    Reaches(u32),
    /// It reaches a block that changes the IR.
    Fires(u32),
}

struct Yield {
    turn: Turn,
    /// The cases that ran the focused code, and the time that all took.
    reached: u64,
    spent: Duration,
    differences: u32,
}

impl Goal {
    fn block(self) -> Option<u32> {
        match self {
            Goal::Differs => None,
            Goal::Reaches(block) | Goal::Fires(block) => Some(block),
        }
    }

    pub fn is_met(self, reach: &Reach, differs: bool) -> bool {
        self.block().map_or(differs, |block| reach.blocks.contains(&block))
    }
}

impl Aim {
    pub fn new(focus: Option<Arc<Focus>>, rewrites: &Rewrites, seed: u64) -> Aim {
        let (leads, held, differences, pipelines) = Default::default();
        let (unsurveyed, random) = (rewrites.to_vec(), Pcg64::seed_from_u64(seed));
        let state = State { leads, held, differences, unsurveyed, pipelines, random };
        Aim { focus, state: Mutex::new(state) }
    }

    /// Whether the batch should run shipped rewrites, as every other one does until all have run.
    pub fn surveys(&self, batch: &Batch) -> bool {
        batch.number % 2 == 1 && !self.state.lock().unsurveyed.is_empty()
    }

    pub fn next_to_survey(&self) -> Option<Arc<Rewrite>> {
        self.state.lock().unsurveyed.pop()
    }

    /// Whether the batch should follow leads. If not, it may be given to a pipeline that runs the
    /// focused code, drawn in proportion to the cases that do so each second.
    pub fn steer(&self, batch: &mut Batch) -> bool {
        let State { leads, pipelines, random, .. } = &mut *self.state.lock();
        let is_tried = pipelines.contains_key(&batch.turn.label) || self.focus.is_none();
        if is_tried && !leads.is_empty() && random.random_bool(FOLLOWED) {
            return true;
        }
        if self.focus.is_none() || !is_tried || batch.has_processor() {
            return false;
        }
        if matches!(batch.source, Source::Corpus(_)) && random.random_bool(GENERATED) {
            batch.source = Source::Generated;
        }
        let fits_any_target = |it: &&Yield| Codegen::of(&it.turn.pipeline).is_none();
        let yields: Vec<_> = pipelines.values().filter(fits_any_target).collect();
        let rate = |it: &&Yield| it.reached as f64 / it.spent.as_secs_f64().max(0.001);
        if batch.is_scheduled
            && !random.random_bool(UNSTEERED)
            && let Ok(chosen) = yields.choose_weighted(random, rate)
        {
            batch.turn = chosen.turn.clone();
        }
        false
    }

    /// Whether some case has run the focused code under this turn's pipeline.
    pub fn is_on_target(&self, turn: &Turn) -> bool {
        self.state.lock().pipelines.get(&turn.label).is_some_and(|it| it.reached > 0)
    }

    pub fn credit(&self, turn: &Turn, reach: &Reach, spent: Duration) {
        let mut state = self.state.lock();
        let (counts, is_reached) = (state.yield_of(turn), !reach.blocks.is_empty());
        counts.spent += spent;
        counts.reached += u64::from(is_reached);
        if is_reached {
            counts.turn.clone_from(turn);
        }
    }

    /// Makes a lead of a case that has reached a block which no lead does.
    pub fn note_reach(&self, case: &Module, turn: &Turn, flags: &Flags, reach: &Reach) {
        let mut state = self.state.lock();
        let new = reach.blocks.iter().filter(|&&block| state.held.insert(block));
        let goal = |&block| {
            if reach.changes.contains(&block) { Goal::Fires(block) } else { Goal::Reaches(block) }
        };
        let blocks: Vec<_> = new.map(goal).collect();
        if !blocks.is_empty() {
            state.leads.extend(self.lead_for(Arc::new(case.clone()), turn, flags, blocks));
        }
    }

    pub fn note_difference(&self, case: impl FnOnce() -> Module, turn: &Turn, flags: &Flags) {
        let mut state = self.state.lock();
        let earlier = state.yield_of(turn).differences;
        if state.random.random_ratio(USUAL_DIFFERENCES, earlier.max(USUAL_DIFFERENCES)) {
            state.yield_of(turn).differences += 1;
            state.leads.extend(self.lead_for(Arc::new(case()), turn, flags, vec![Goal::Differs]));
        }
    }

    /// Draws a lead, and gives its number and what it was like before this visit.
    pub fn visit(&self) -> Option<(usize, Lead)> {
        let State { leads, random, .. } = &mut *self.state.lock();
        // Each sort gets its share, though callees have far more blocks than the folds have.
        let sort = [(Sort::Fired, 9), (Sort::Own, 8), (Sort::Other, 3)];
        let present = sort.into_iter().filter(|it| leads.iter().any(|lead| lead.sort == it.0));
        let &(sort, _) = present.collect::<Vec<_>>().choose_weighted(random, |it| it.1).ok()?;
        let alike = leads.iter().enumerate().filter(|(_, lead)| lead.sort == sort);
        let weights: Vec<_> = alike.map(|(index, lead)| (index, self.weight(lead))).collect();
        let &(index, _) = weights.choose_weighted(random, |it| it.1).ok()?;
        let lead = leads[index].clone();
        leads[index].visits += 1;
        Some((index, lead))
    }

    /// Which variants of a lead to try now. Once a fold fires its surroundings matter most, and until
    /// then its shape does.
    pub fn variants_for(&self, lead: &Lead) -> Variants {
        let [listed, near, far] = if lead.sort == Sort::Fired { [4, 3, 3] } else { [0, 3, 7] };
        let options = [(Variants::Listed, listed), (Variants::Near, near), (Variants::Far, far)];
        options
            .choose_weighted(&mut self.state.lock().random, |it| it.1)
            .map_or(Variants::Near, |it| it.0)
    }

    /// The first of the next `count` listed variants of a lead.
    pub fn take_listed(&self, index: usize, count: u64) -> u64 {
        let listed = &mut self.state.lock().leads[index].listed;
        std::mem::replace(listed, *listed + count)
    }

    /// Whether a block of the focused functions is among these that no lead reaches.
    pub fn has_news(&self, reach: &Reach) -> bool {
        let held = &self.state.lock().held;
        reach
            .blocks
            .iter()
            .any(|&block| !held.contains(&block) && self.is_own(Goal::Reaches(block)))
    }

    /// Replaces a lead's case with a smaller one, which has reached `reach`. The old case stays a
    /// lead to those blocks of the focused functions that the new one misses.
    pub fn replace(&self, index: usize, case: Arc<Module>, reach: &Reach) {
        let State { leads, differences, .. } = &mut *self.state.lock();
        let lead = &mut leads[index];
        lead.is_duplicate = lead.goal == Goal::Differs
            && !differences.insert((lead.turn.label.clone(), operations(&case)));
        let (old, mut missed) =
            (std::mem::replace(&mut lead.case, case), std::mem::take(&mut lead.blocks));
        missed.retain(|&goal| self.is_own(goal) && !goal.is_met(reach, true));
        let rest = self.lead_for(old, &lead.turn, &lead.flags, missed);
        leads.extend(rest);
    }

    fn lead_for(
        &self,
        case: Arc<Module>,
        turn: &Turn,
        flags: &Flags,
        mut blocks: Vec<Goal>,
    ) -> Option<Lead> {
        blocks.sort_by_key(|&goal| {
            (matches!(goal, Goal::Fires(_)), self.is_own(goal), self.depth(goal))
        });
        let (goal, turn, flags) = (blocks.pop()?, turn.clone(), flags.clone());
        let sort = match goal {
            Goal::Differs | Goal::Fires(_) => Sort::Fired,
            _ if self.is_own(goal) => Sort::Own,
            _ => Sort::Other,
        };
        Some(Lead {
            sort,
            case,
            turn,
            flags,
            goal,
            blocks,
            visits: 0,
            listed: 0,
            is_duplicate: false,
        })
    }

    fn weight(&self, lead: &Lead) -> f64 {
        let worth = match (lead.goal, &self.focus) {
            _ if lead.is_duplicate => 1e-6,
            (Goal::Reaches(block), Some(focus)) => {
                1.0 / f64::from(focus.cases_reaching(block)).sqrt()
            }

            _ => 1.0,
        };
        worth * f64::from(self.depth(lead.goal) + 1).sqrt() / (lead.visits + 1) as f64
    }

    fn is_own(&self, goal: Goal) -> bool {
        self.focus.as_ref().zip(goal.block()).is_some_and(|(focus, block)| focus.is_own(block))
    }

    fn depth(&self, goal: Goal) -> u32 {
        self.focus.as_ref().zip(goal.block()).map_or(0, |(focus, block)| focus.depth_of(block))
    }
}

impl State {
    fn yield_of(&mut self, turn: &Turn) -> &mut Yield {
        let untried =
            || Yield { turn: turn.clone(), reached: 0, spent: Duration::ZERO, differences: 0 };
        self.pipelines.entry(turn.label.clone()).or_insert_with(untried)
    }
}
