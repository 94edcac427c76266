//! A job's part in an aimed campaign: it runs cases one at a time to see how far each gets, and
//! follows leads.

use std::ops::Range;
use std::sync::Arc;
use std::time::Instant;

use misfold_driver::Reach;
use misfold_harness::visible_functions;
use misfold_ir::Module;
use misfold_reducer::{Options, Predicate};
use misfold_seeds::{Sweep, Variants};
use misfold_triage::Error;

use super::{Examined, Job, Setting};
use crate::campaign::aim::{Aim, Lead};
use crate::campaign::rewrites::is_observable;

/// How many cases one visit to a lead gets, if they are run one at a time, and if together.
const SINGLY: u64 = 24;
const TOGETHER: u64 = 64;
/// A lead of this many instructions is not worth shrinking.
const SMALL: usize = 4;

impl Job<'_> {
    /// Examines cases that come from the generator or the corpus, and looks for leads among them.
    pub(super) fn explore(
        &mut self,
        aim: &Aim,
        setting: Setting,
        source: &Module,
    ) -> Result<Option<Module>, Error> {
        if aim.focus.is_some() && aim.is_on_target(setting.turn) {
            return self.examine_each(aim, setting, source, true).map(|()| None);
        }
        let began = Instant::now();
        let Examined { optimized, differing, .. } = self.examine(setting, source)?;
        aim.credit(setting.turn, &self.take_reach(setting)?, began.elapsed());
        for function in differing.iter().filter_map(|name| source.find(name)) {
            aim.note_difference(|| source.extract([function]), setting.turn, setting.flags);
        }

        Ok(optimized)
    }

    /// Spends these case numbers on shipped rewrites, to see which of them run the focused code.
    pub(super) fn survey(&mut self, aim: &Aim, cases: Range<u64>) -> Result<(), Error> {
        for rewrite in cases.map_while(|_| aim.next_to_survey()) {
            if let Some(case) = rewrite.module(&self.running.campaign.cases) {
                let setting = Setting { turn: &rewrite.turn, flags: &rewrite.flags };
                // The bugs of other folds would take the time, and bury the answer.
                let is_elsewhere =
                    self.optimizes(setting, &case)? && self.take_reach(setting)?.blocks.is_empty();
                if !is_elsewhere {
                    self.examine_one(aim, setting, &case)?;
                }
            }
        }
        Ok(())
    }

    /// Spends these case numbers on leads.
    pub(super) fn follow_leads(&mut self, aim: &Aim, mut cases: Range<u64>) -> Result<(), Error> {
        let Some((index, mut lead)) = aim.visit() else { return Ok(()) };
        if lead.visits == 0 {
            self.shrink(aim, index, &mut lead, &mut cases)?;
        }
        let (Lead { case, turn, flags, .. }, variants) = (&lead, aim.variants_for(&lead));
        // Near variants seldom get further, and one module of many cases is several times cheaper.
        let is_watched = aim.focus.is_some() && variants == Variants::Far;
        let count = (cases.end - cases.start).min(if is_watched { SINGLY } else { TOGETHER });
        let (setting, all) = (Setting { turn, flags }, &self.running.campaign.cases);
        let function = visible_functions(case).first().copied().filter(|_| count > 0);
        if let Some(sweep) = function.and_then(|function| Sweep::new(case, function, all.dialect)) {
            let first = if variants == Variants::Listed {
                aim.take_listed(index, count)
            } else {
                cases.start
            };
            let source = sweep.module(variants, all.seed ^ index as u64, first..first + count);
            if is_watched {
                self.examine_each(aim, setting, &source, false)?;
            } else {
                self.examine_together(aim, setting, &source)?;
            }
        }
        cases.start += count;
        if cases.is_empty() || self.is_over() { Ok(()) } else { self.follow_leads(aim, cases) }
    }

    fn examine_together(
        &mut self,
        aim: &Aim,
        setting: Setting,
        source: &Module,
    ) -> Result<(), Error> {
        self.examine(setting, source)?;
        if aim.has_news(&self.take_reach(setting)?) {
            for function in visible_functions(source) {
                let case = source.extract([function]);
                if self.optimizes(setting, &case)? {
                    aim.note_reach(&case, setting.turn, setting.flags, &self.take_reach(setting)?);
                }
            }
        }
        Ok(())
    }

    fn examine_each(
        &mut self,
        aim: &Aim,
        setting: Setting,
        source: &Module,
        is_fresh: bool,
    ) -> Result<(), Error> {
        for function in visible_functions(source) {
            let (began, case) = (Instant::now(), source.extract([function]));
            let (reach, differs) = self.examine_one(aim, setting, &case)?;
            if is_fresh {
                aim.credit(setting.turn, &reach, began.elapsed());
            }
            if is_fresh && differs {
                aim.note_difference(|| case, setting.turn, setting.flags);
            }
        }
        Ok(())
    }

    /// Gives how far the case got, and whether the baseline's output differs.
    fn examine_one(
        &mut self,
        aim: &Aim,
        setting: Setting,
        case: &Module,
    ) -> Result<(Reach, bool), Error> {
        let differs = !self.examine(setting, case)?.differing.is_empty();
        let reach = self.take_reach(setting)?;
        aim.note_reach(case, setting.turn, setting.flags, &reach);
        Ok((reach, differs))
    }

    fn take_reach(&mut self, setting: Setting) -> Result<Reach, Error> {
        Ok(self.optimizers.with_flags(setting.flags).take_reach()?)
    }

    /// Each candidate is a case like any other, and uses up one of `cases`.
    fn shrink(
        &mut self,
        aim: &Aim,
        index: usize,
        lead: &mut Lead,
        cases: &mut Range<u64>,
    ) -> Result<(), Error> {
        let mut best = None;
        let shrinker =
            Shrinker { job: self, aim, lead, cases, size: lead.case.instruction_count() };
        let keep = |module: &Module, reach, _: &_| best = Some((Arc::new(module.clone()), reach));
        let result = misfold_reducer::reduce(
            (*lead.case).clone(),
            &mut [shrinker],
            &Options::default(),
            keep,
        );
        if let Some((case, reach)) = best {
            lead.case = case.clone();
            aim.replace(index, case, &reach);
        }
        result.err().flatten().map_or(Ok(()), Err)
    }
}

struct Shrinker<'s, 'r> {
    job: &'s mut Job<'r>,
    aim: &'s Aim,
    lead: &'s Lead,
    cases: &'s mut Range<u64>,
    /// The instructions of the best so far.
    size: usize,
}

impl Predicate for Shrinker<'_, '_> {
    type Evidence = Reach;
    /// `None` if it has shrunk enough.
    type Error = Option<Error>;

    fn test(&mut self, candidate: &Module) -> Result<Option<Reach>, Option<Error>> {
        if self.size <= SMALL || self.job.is_over() {
            return Err(None);
        }
        // Only fewer instructions help. Plainer constants and types would leave less to vary.
        if candidate.instruction_count() >= self.size || !is_observable(candidate) {
            return Ok(None);
        }
        self.cases.next().ok_or(None)?;
        let setting = Setting { turn: &self.lead.turn, flags: &self.lead.flags };
        let (reach, differs) = self.job.examine_one(self.aim, setting, candidate)?;
        Ok(self.lead.goal.is_met(&reach, differs).then_some(reach))
    }

    fn accepted(&mut self, best: &Module, _: &Reach) {
        self.size = best.instruction_count();
    }
}
