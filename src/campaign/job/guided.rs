//! A job's part in coverage feedback: it finds the smallest function behind each new block of LLVM,
//! and makes that a lead.

use misfold_harness::visible_functions;
use misfold_ir::Module;
use misfold_triage::Error;

use super::{Job, Setting};
use crate::campaign::{Aim, Guide};

/// A function of more instructions than this is not sliced.
const LARGEST_SLICED: usize = 40;

impl Job<'_> {
    /// Runs one inherited function, so that its blocks are not found and kept all over again.
    /// Gives false if none is left.
    pub(super) fn replay_one(&mut self, guide: &Guide, aim: &Aim) -> Result<bool, Error> {
        let Some((case, turn, flags)) = guide.inherit(&self.running.campaign.cases) else {
            return Ok(false);
        };
        let rewrites = self.examine(Setting { turn: &turn, flags: &flags }, &case)?.has_changes;
        self.optimizers.with_flags(&flags).take_new_blocks()?;
        aim.note_coverage(case, &turn, &flags, rewrites);
        Ok(true)
    }

    /// Explains the new blocks that `source` has just reached, if the campaign is guided.
    pub(super) fn learn(
        &mut self,
        aim: &Aim,
        setting: Setting,
        source: &Module,
    ) -> Result<(), Error> {
        let Some(guide) = &self.running.campaign.guide else { return Ok(()) };
        let mut unexplained = self.optimizers.with_flags(setting.flags).take_new_blocks()?;
        let mut functions = visible_functions(source);
        functions.sort_by_key(|&id| source[id].body().map(|body| body.instruction_count()));
        for function in functions {
            if unexplained == 0 || self.is_over() {
                break;
            }
            let case = source.extract([function]);
            let Some(mut own) = self.retraced_by(setting, &case)? else { break };
            unexplained = unexplained.saturating_sub(own);
            if own == 0 {
                continue;
            }
            self.optimizers.with_flags(setting.flags).rearm_retraced()?;
            let slices = misfold_seeds::slices(&case, function).filter(|_| {
                case.instruction_count() <= LARGEST_SLICED && aim.slices_pay(setting.turn)
            });
            for part in slices.chain([case.clone()]) {
                let reached = self.retraced_by(setting, &part)?.unwrap_or(0);
                aim.note_slice(setting.turn, reached > 0 && part.find("slice").is_some());
                if reached > 0 {
                    let rewrites = self.examine(setting, &part)?.has_changes;
                    guide.keep(&part, setting.turn, setting.flags)?;
                    aim.note_coverage(part, setting.turn, setting.flags, rewrites);
                }
                own = own.saturating_sub(reached);
                if own == 0 {
                    break;
                }
            }
        }
        // What the slices have reached besides is not the next batch's.
        Ok(self.optimizers.with_flags(setting.flags).take_new_blocks().map(drop)?)
    }

    /// How many of the new blocks a case reaches, or `None` if the worker that knew them is gone.
    fn retraced_by(&mut self, setting: Setting, case: &Module) -> Result<Option<u32>, Error> {
        let is_alive = self.optimizes(setting, case)?;
        Ok(is_alive
            .then(|| self.optimizers.with_flags(setting.flags).take_retraced())
            .transpose()?)
    }
}
