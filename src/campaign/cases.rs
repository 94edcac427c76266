//! What each case is. Cases are numbered, and a batch of them in a row share a module, a pipeline and a
//! platform. All of that follows from the seed and the number, whichever job or shard runs it.

use std::ops::Range;
use std::sync::Arc;

use anyhow::Context;
use misfold_driver::{Flags, Spec};
use misfold_ir::{Dialect, Module};
use misfold_seeds::{Generator, Mutator, Platform};

use super::batches::Batches;
use super::corpus::CorpusEntry;
use super::processors::Processors;
use super::rewrites::{Rewrite, Rewrites};
use super::schedule::{Schedule, Turn};

/// In every so many rounds, the second half of a batch is made of mutants of what the optimizer
/// made of the first half. That is in the canonical form which later folds expect.
const FEEDBACK_EVERY: u64 = 3;

pub struct Cases {
    pub seed: u64,
    pub dialect: Dialect,
    pub flags: Flags,
    pub schedule: Schedule,
    /// If this is empty, the cases are generated.
    pub corpus: Vec<CorpusEntry>,
    /// These take turns with the schedule, once that has had its small batches.
    pub rewrites: Rewrites,
    /// `None` lets each batch draw its own.
    pub platform: Option<Platform>,
    /// What the batches for a code generator draw from.
    pub processors: Processors,
    /// The passes to generate for, if not those that run.
    pub focus: Option<String>,
}

/// The cases of one batch that are to be run.
pub struct Batch<'c> {
    cases: &'c Cases,
    pub number: u64,
    range: Range<u64>,
    feeds_back: bool,
    /// Whether its pipeline is the schedule's, and not that of a RUN line.
    pub is_scheduled: bool,
    /// The platform that was drawn with the turn's code generator.
    processor: Option<Platform>,
    pub source: Source<'c>,
    pub turn: Turn,
    pub flags: Flags,
}

/// Where a batch's functions come from.
pub enum Source<'c> {
    /// The generator, with the mix of features for the pipeline.
    Generated,
    Corpus(&'c Mutator),
    /// The variants of a rewrite that come after those of so many earlier batches.
    Sweep(Arc<Rewrite>, u64),
}

impl Cases {
    pub fn batches(&self) -> Batches {
        let unscheduled = self.corpus.iter().all(|entry| entry.pipeline.is_some());
        let round = if unscheduled && !self.corpus.is_empty() { 1 } else { self.schedule.round() };
        Batches::for_round(round * self.corpus.len().max(1) as u64)
    }

    /// `range` lies within one batch.
    pub fn batch(&self, range: Range<u64>) -> Batch<'_> {
        let number = self.batches().number_of(range.start);
        let (swept, sweep) = self.rewrites.turn(self.batches().among_large(number));
        let entries = self.corpus.len().max(1) as u64;
        // A short campaign on a large corpus should not always see the same files.
        let origin = self.corpus.get(((number + self.seed % entries) % entries) as usize);
        let visit = (number - swept) / entries;
        let (mut turn, round) = match origin.and_then(|entry| entry.pipeline.as_ref()) {
            Some(pipeline) => (Turn::of(pipeline), visit),
            // The offset keeps all the feedback of a long round from coming at once.
            None => {
                let round = self.schedule.round();
                (self.schedule.turn(visit), visit / round + visit % round)
            }
        };
        let mut processor = None;
        if origin.is_none()
            && sweep.is_none()
            && let Some((pipeline, platform)) =
                self.processors.draw(&turn.pipeline, self.seed, number)
        {
            (turn.pipeline, processor) = (pipeline, Some(platform));
        }
        let feeds_back = round % FEEDBACK_EVERY == FEEDBACK_EVERY - 1 && processor.is_none();
        let source = origin.map_or(Source::Generated, |entry| Source::Corpus(&entry.mutator));
        let flags = origin.map_or(&self.flags, |entry| &entry.flags).clone();
        let is_scheduled = origin.is_none_or(|entry| entry.pipeline.is_none());
        let mut batch = Batch {
            cases: self,
            number,
            range,
            feeds_back,
            is_scheduled,
            processor,
            source,
            turn,
            flags,
        };
        sweep.into_iter().for_each(|(rewrite, visits)| batch.sweep(rewrite, visits));
        batch
    }

    /// A turn for this pipeline, if some batch could have it and these flags.
    pub fn turn_of(&self, pipeline: &str, flags: &Flags) -> Option<Turn> {
        let mut entries = self.corpus.iter().filter(|entry| entry.flags == *flags);
        if entries.clone().any(|entry| entry.pipeline.as_deref() == Some(pipeline)) {
            return Some(Turn::of(pipeline));
        }
        let is_scheduled = entries.any(|entry| entry.pipeline.is_none())
            || self.corpus.is_empty() && self.flags == *flags;
        self.schedule.turn_of(pipeline).filter(|_| is_scheduled)
    }
}

impl Batch<'_> {
    pub fn has_processor(&self) -> bool {
        self.processor.is_some()
    }

    /// Gives the batch to a rewrite that has had so many before.
    pub fn sweep(&mut self, rewrite: Arc<Rewrite>, visits: u64) {
        (self.turn, self.flags) = (rewrite.turn.clone(), rewrite.flags.clone());
        (self.source, self.feeds_back) = (Source::Sweep(rewrite, visits), false);
    }

    /// The cases of each module, in the order in which to run them.
    pub fn parts(&self) -> impl Iterator<Item = Range<u64>> {
        let Range { start, end } = self.range;
        let whole = self.cases.batches().cases_of(self.number);
        let middle = if self.feeds_back { whole.start.midpoint(whole.end) } else { end };
        let middle = middle.clamp(start, end);
        [start..middle, middle..end].into_iter().filter(|part| !part.is_empty())
    }

    /// `optimized` is what became of the part before this one.
    pub fn module(&self, part: Range<u64>, optimized: Option<Module>) -> Module {
        let Cases { seed, dialect, ref platform, .. } = *self.cases;
        let optimized = optimized.filter(|module| misfold_ir::verify(module).is_ok());
        let fed_back = optimized.and_then(|module| Mutator::new(module, dialect));
        match (&fed_back, &self.source) {
            (Some(mutator), _) | (None, &Source::Corpus(mutator)) => {
                return mutator.module(seed, part);
            }
            (None, Source::Sweep(rewrite, visits)) => {
                let whole = self.cases.batches().cases_of(self.number);
                let step = |case| visits * (whole.end - whole.start) + case - whole.start;
                let steps = step(part.start)..step(part.end);
                if let Some(variants) = rewrite.variants(self.cases, self.number, steps) {
                    return variants;
                }
            }
            (None, Source::Generated) => {}
        }
        let passes = self.cases.focus.as_ref().unwrap_or(&self.turn.pipeline);
        let platform = self.processor.as_ref().or(platform.as_ref()).cloned();
        let platform = platform.unwrap_or_else(|| Platform::for_batch(seed, self.number, dialect));
        Generator::new(passes, dialect).module(seed, part, &platform)
    }
}

/// The platform that the spec's flags ask for, if they name a triple.
pub fn pinned_platform(spec: &Spec) -> anyhow::Result<Option<Platform>> {
    let Some(triple) = &spec.flags.triple else { return Ok(None) };
    let mut platform = match spec.start().data_layout(triple)? {
        Some(layout) => Platform::new(triple, layout.parse()?),
        None => Platform::named(triple, spec.dialect())
            .with_context(|| format!("the data layout for the triple `{triple}` is not known"))?,
    };
    if spec.flags.cpu.is_some() {
        platform.cpus = &[];
    }
    Ok(Some(platform))
}
