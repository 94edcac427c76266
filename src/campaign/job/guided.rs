//! A job's part in coverage feedback: it finds the cases behind new blocks, and slices them.

use std::collections::HashSet;
use std::time::Instant;

use misfold_driver::{Blocks, Codegen};
use misfold_harness::visible_functions;
use misfold_ir::{GlobalId, Module};
use misfold_oracle::defined_input;
use misfold_reducer::{Options, Predicate};
use misfold_triage::Error;

use super::{Job, Setting};
use crate::campaign::guide::{Guide, Lead};
use crate::campaign::rewrites::{Rewrite, is_observable};

/// At most one part in so many of a campaign goes to running the rewrites that it starts with, and
/// to slicing.
const REPLAY_SHARE: u32 = 3;
const SLICING_SHARE: u32 = 2;
const MOST_TESTS: u64 = 300;
/// A sweep would take too long to get through the edits of a slice with more instructions.
const LARGEST_SLICE: usize = 40;

impl Job<'_> {
    /// Runs the known rewrites, so that they are not found and kept all over again.
    pub(super) fn replay(&mut self, guide: &Guide) -> Result<(), Error> {
        let campaign = self.running.campaign;
        let limit = campaign.time.map(|time| time / REPLAY_SHARE);
        while !self.is_over()
            && !self.running.is_past(limit)
            && let Some(rewrite) = guide.next_unseen()
        {
            if let Some(module) = rewrite.module(&campaign.cases) {
                self.blocks_of(Setting { turn: &rewrite.turn, flags: &rewrite.flags }, &module)?;
            }
        }
        Ok(())
    }

    /// Makes leads of the cases that reached new blocks when `source` was last run.
    pub(super) fn find_leads(
        &mut self,
        guide: &Guide,
        setting: Setting,
        source: &Module,
    ) -> Result<(), Error> {
        let new = self.optimizers.with_flags(setting.flags).take_blocks()?.new;
        // A code generator's case fits only the processor that was drawn for it.
        if Codegen::of(&setting.turn.pipeline).is_none() && !new.is_empty() {
            self.bisect(guide, setting, source, &visible_functions(source), new)?;
            self.watch(setting, &[])?;
        }
        Ok(())
    }

    fn bisect(
        &mut self,
        guide: &Guide,
        setting: Setting,
        source: &Module,
        cases: &[GlobalId],
        blocks: Vec<u32>,
    ) -> Result<(), Error> {
        match cases {
            _ if blocks.is_empty() || cases.is_empty() || self.is_over() => {}
            &[case] => guide.add_lead(lead(source.extract([case]), setting, blocks)),
            _ => {
                let (first, second) = cases.split_at(cases.len() / 2);
                self.watch(setting, &blocks)?;
                let seen = self.blocks_of(setting, &source.extract(first.iter().copied()))?.watched;
                let rest = without(blocks, &seen);
                self.bisect(guide, setting, source, first, seen)?;
                self.bisect(guide, setting, source, second, rest)?;
            }
        }
        Ok(())
    }

    pub(super) fn slice_leads(&mut self, guide: &Guide) -> Result<(), Error> {
        while !self.is_over()
            && self.slicing < self.running.started.elapsed() / SLICING_SHARE
            && let Some(lead) = guide.next_lead()
        {
            let began = Instant::now();
            self.follow(guide, lead)?;
            self.slicing += began.elapsed();
        }
        Ok(())
    }

    /// Slices out what the last of a lead's blocks needs, which is the furthest into its fold. The
    /// case stays a lead to the blocks that the slice misses.
    fn follow(
        &mut self,
        guide: &Guide,
        Lead { case, turn, flags, blocks }: Lead,
    ) -> Result<(), Error> {
        let setting = Setting { turn: &turn, flags: &flags };
        self.watch(setting, &blocks)?;
        let mut blocks = self.blocks_of(setting, &case)?.watched;
        let Some(goal) = blocks.pop() else { return self.watch(setting, &[]) };
        self.watch(setting, &[goal])?;
        let slice = Slicer { job: self, guide, setting }.slice(case.clone())?;

        self.watch(setting, &blocks)?;
        let examined = self.examine(setting, &slice)?;
        let seen = self.optimizers.with_flags(&flags).take_blocks()?.watched;
        self.watch(setting, &[])?;
        if slice.instruction_count() <= LARGEST_SLICE && is_observable(&slice) {
            let optimized = examined.optimized.filter(|_| examined.has_agreement);
            let is_new = optimized.is_some_and(|it| guide.is_new(&turn, &slice, &it));
            let text = misfold_ir::print(&slice, self.running.campaign.cases.dialect)?.into();
            guide.add_slice(Rewrite { text, turn: turn.clone(), flags: flags.clone() }, is_new)?;
        }
        let rest = without(blocks, &seen);
        if !rest.is_empty() {
            guide.add_lead(lead(case, setting, rest));
        }
        Ok(())
    }

    fn watch(&mut self, setting: Setting, blocks: &[u32]) -> Result<(), Error> {
        Ok(self.optimizers.with_flags(setting.flags).watch(blocks)?)
    }

    fn blocks_of(&mut self, setting: Setting, module: &Module) -> Result<Blocks, Error> {
        if !self.optimizes(setting, module)? {
            return Ok(Blocks::default());
        }
        Ok(self.optimizers.with_flags(setting.flags).take_blocks()?)
    }
}

fn lead(case: Module, setting: Setting, blocks: Vec<u32>) -> Lead {
    Lead { case, turn: setting.turn.clone(), flags: setting.flags.clone(), blocks }
}

fn without(mut blocks: Vec<u32>, others: &[u32]) -> Vec<u32> {
    let others: HashSet<_> = others.iter().collect();
    blocks.retain(|block| !others.contains(block));
    blocks
}

/// Holds of a case that reaches the watched block, and that the oracle can judge.
struct Slicer<'s, 'r> {
    job: &'s mut Job<'r>,
    guide: &'s Guide,
    setting: Setting<'s>,
}

impl Slicer<'_, '_> {
    fn slice(self, case: Module) -> Result<Module, Error> {
        let options = Options { only_slices: true, max_tests: MOST_TESTS, ..Options::default() };
        let mut slicers = [self];
        let slice = misfold_reducer::reduce(case, &mut slicers, &options, |_, (), _| ())?.module;
        // The oracle and LLVM agree on the layout only if it stays with its triple, or both go.
        let mut portable = slice.clone();
        (portable.triple, portable.layout) = Default::default();
        let is_free = slicers[0].setting.flags.triple.is_none();
        Ok(if is_free && slicers[0].test(&portable)?.is_some() { portable } else { slice })
    }
}

impl Predicate for Slicer<'_, '_> {
    type Evidence = ();
    type Error = Error;

    fn test(&mut self, candidate: &Module) -> Result<Option<()>, Error> {
        if !is_observable(candidate) || self.job.is_over() {
            return Ok(None);
        }
        let Blocks { new, watched } = self.job.blocks_of(self.setting, candidate)?;
        if !new.is_empty() {
            self.guide.add_lead(lead(candidate.clone(), self.setting, new));
        }
        let (function, dialect) = (visible_functions(candidate)[0], candidate.dialect);
        let holds = !watched.is_empty() && defined_input(candidate, function, dialect).is_some();
        Ok(holds.then_some(()))
    }
}
