//! The schedule of steps, and the testing of their candidates.
//!
//! With several jobs, the candidates that would come next if each failed are tested at once. The
//! first that succeeds is taken and those after it are forgotten, so every job count makes the same
//! decisions.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::atomic::Ordering;

use misfold_ir::{Module, verify};
use rustc_hash::FxHashSet;

use crate::chunks::Chunks;
use crate::draft::{Draft, Edit};
use crate::steps::{self, Lister, Step};
use crate::weight::Weight;
use crate::{Options, Predicate, Progress, Reduction};

type Report<'a, P> = dyn FnMut(&Module, <P as Predicate>::Evidence, &Progress) + 'a;
type Answer<P> = Result<Option<<P as Predicate>::Evidence>, <P as Predicate>::Error>;

pub(crate) struct Search<'a, P: Predicate> {
    best: Module,
    weight: Weight,
    fingerprint: u64,
    /// The fingerprints of the candidates that have been tested.
    tested: FxHashSet<u64>,
    improvements: u64,
    progress: Progress,
    predicates: &'a mut [P],
    options: &'a Options<'a>,
    report: &'a mut Report<'a, P>,
}

struct Candidate {
    module: Module,
    weight: Weight,
    fingerprint: u64,
    /// The state of the search in which this is the current chunk.
    chunks: Chunks,
}

enum Built {
    Fit(Box<Candidate>),
    /// The edits no longer apply.
    Unchanged,
    /// It is invalid, no lighter, or known to fail.
    Unfit,
}

fn fingerprint(module: &Module) -> u64 {
    let mut hasher = DefaultHasher::new();
    module.to_string().hash(&mut hasher);
    hasher.finish()
}

impl<'a, P: Predicate> Search<'a, P> {
    pub fn new(
        mut best: Module,
        predicates: &'a mut [P],
        options: &'a Options,
        report: &'a mut Report<'a, P>,
    ) -> Self {
        // As in the text, so that a module reduces alike before and after it is printed.
        best.sort_globals_by_key(|_, global| {
            (global.function().is_some(), global.variable().is_none())
        });
        let (weight, fingerprint) = (Weight::of(&best), fingerprint(&best));
        let (tested, progress) = Default::default();
        Search {
            best,
            weight,
            fingerprint,
            tested,
            improvements: 0,
            progress,
            predicates,
            options,
            report,
        }
    }

    pub fn run(mut self) -> Result<Reduction, P::Error> {
        self.compact();
        let mut finished = false;
        while !finished && !self.is_stopped() && self.progress.round < self.options.max_rounds {
            self.progress.round += 1;
            let gained = self.round()?;
            if !gained || self.progress.round == self.options.max_rounds {
                let respelt = self.each(steps::COSMETIC)?;
                finished =
                    !(gained || respelt && self.options.spelling_matters || self.is_stopped());
            }
        }
        Ok(Reduction { module: self.best, tests: self.progress.tests, finished })
    }

    fn is_stopped(&self) -> bool {
        self.progress.tests >= self.options.max_tests
            || self.options.stop.is_some_and(|stop| stop.load(Ordering::Relaxed))
    }

    /// Says whether it gained anything, as do the functions below.
    fn round(&mut self) -> Result<bool, P::Error> {
        let before = self.improvements;
        // Finer steps cost tests in proportion to what is left, so they wait while a tier pays.
        let tiers = if self.options.only_slices { steps::SLICING } else { steps::TIERS };
        for tier in tiers {
            let size = self.weight.instructions();
            self.each(tier)?;
            if self.weight.instructions() > 12 && self.weight.instructions() * 4 < size * 3 {
                self.each(tiers[0])?;
            }
        }
        Ok(self.improvements > before)
    }

    fn each(&mut self, steps: &[Step]) -> Result<bool, P::Error> {
        let before = self.improvements;
        for step in steps {
            let mut gained = self.step(step)?;
            if gained && step.leaves_litter {
                self.each(steps::SWEEPS)?;
            }
            while gained && step.repeats {
                gained = self.step(step)?;
            }
        }
        Ok(self.improvements > before)
    }

    fn step(&mut self, step: &Step) -> Result<bool, P::Error> {
        if self.is_stopped() {
            return Ok(false);
        }
        self.progress.step = step.name;
        let edits = match step.list {
            Lister::Plain(list) => list(&self.best),
            Lister::Hinted(list) => {
                let hints = self.predicates[0].hints(&self.best);
                hints.map_or_else(Vec::new, |hints| list(&self.best, &*hints))
            }
        };
        let before = self.improvements;
        let mut chunks = Chunks::new(edits.len(), if step.is_hopeful { edits.len() } else { 1 });
        while chunks.current().is_some() && !self.is_stopped() {
            let candidates = self.next_candidates(step, &edits, &mut chunks);
            let answers = self.test(&candidates);
            for (candidate, answer) in candidates.into_iter().zip(answers) {
                self.progress.tests += 1;
                self.tested.insert(candidate.fingerprint);
                if let Some(evidence) = answer? {
                    chunks = candidate.chunks.after_success();
                    self.accept(candidate, evidence);
                    break;
                }
            }
        }
        if self.improvements > before {
            self.compact();
        }
        Ok(self.improvements > before)
    }

    /// One for each job. Leaves `chunks` as it is to be if they all fail.
    fn next_candidates(&self, step: &Step, edits: &[Edit], chunks: &mut Chunks) -> Vec<Candidate> {
        let wanted =
            (self.options.max_tests - self.progress.tests).min(self.predicates.len() as u64);
        let mut candidates = Vec::<Candidate>::new();
        while let Some(chunk) = chunks.current()
            && (candidates.len() as u64) < wanted
            && !self.is_stopped()
        {
            let built = self.build(step, &edits[chunk], *chunks);
            *chunks = if let Built::Unchanged = built {
                chunks.after_success()
            } else {
                chunks.after_failure()
            };
            if let Built::Fit(new) = built
                && candidates.iter().all(|earlier| earlier.fingerprint != new.fingerprint)
            {
                candidates.push(*new);
            }
        }
        candidates
    }

    fn build(&self, step: &Step, edits: &[Edit], chunks: Chunks) -> Built {
        let Some(module) = Draft::apply(&self.best, edits) else { return Built::Unchanged };
        if verify(&module).is_err() {
            return Built::Unfit;
        }
        let weight = Weight::of(&module);
        if weight > self.weight || weight == self.weight && !step.is_cosmetic {
            return Built::Unfit;
        }
        match fingerprint(&module) {
            same if same == self.fingerprint => Built::Unchanged,
            known if self.tested.contains(&known) => Built::Unfit,
            fingerprint => Built::Fit(Box::new(Candidate { module, weight, fingerprint, chunks })),
        }
    }

    fn test(&mut self, candidates: &[Candidate]) -> Vec<Answer<P>> {
        let mut jobs = self.predicates.iter_mut().zip(candidates.iter().map(|it| &it.module));
        let Some((predicate, first)) = jobs.next() else { return Vec::new() };
        std::thread::scope(|scope| {
            let others: Vec<_> =
                jobs.map(|(predicate, module)| scope.spawn(|| predicate.test(module))).collect();
            let first = predicate.test(first);
            let others = others
                .into_iter()
                .map(|job| job.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
            [first].into_iter().chain(others).collect()
        })
    }

    fn accept(&mut self, candidate: Candidate, evidence: P::Evidence) {
        (self.best, self.weight, self.fingerprint) =
            (candidate.module, candidate.weight, candidate.fingerprint);
        self.improvements += 1;
        self.predicates.iter_mut().for_each(|predicate| predicate.accepted(&self.best, &evidence));
        (self.report)(&self.best, evidence, &self.progress);
    }

    /// Frees what edits have only unlinked, so that candidates cost less to copy. Instructions get
    /// new ids, so no list of edits outlives this.
    fn compact(&mut self) {
        self.best = self.best.extract(self.best.globals().iter().copied());
        for id in self.best.globals().to_vec() {
            if let Some(body) = self.best[id].body_mut() {
                body.compact();
            }
        }
        self.weight = Weight::of(&self.best);
    }
}
