//! How specific each block of the failing run is to the failure.
//!
//! The near misses that are optimized rightly show which blocks are harmless, and those that fail
//! too show which are needed.

use std::cmp::Reverse;
use std::collections::HashMap;

use super::trace::Trace;
use super::{Case, Judge, near_misses};
use crate::code::Address;
use crate::llvm::Client;
use crate::optimizer::Backend;
use crate::{Error, Outcome};

const NEAR_MISSES: usize = 24;
/// A block that this many passing runs have all reached is taken to be reached by the rest. Most
/// blocks are, and a probe that fires costs as much as a thousand instructions.
const ENOUGH_PASSES: u32 = 8;
/// The specificity of a block that runs whatever the input is.
const ROUTINE: f64 = 0.01;

#[derive(Default)]
pub(super) struct Contrast {
    runs: Runs,
    /// The runs that reached each block, which is not here if it is routine.
    blocks: HashMap<Address, Runs>,
}

#[derive(Clone, Copy, Default)]
struct Runs {
    passing: u32,
    failing: u32,
}

impl Contrast {
    pub fn measure(
        case: &Case,
        trace: &Trace,
        worker: &mut Client,
        is_right: &mut Judge,
    ) -> Result<Contrast, Error> {
        let mut contrast = Contrast::default();
        let mut probed: Vec<_> = trace.blocks.keys().copied().collect();
        contrast.blocks.extend(probed.iter().map(|&block| (block, Runs::default())));
        worker.set_probes(&probed, &[]);
        let triple = case.source.triple.as_deref().unwrap_or_default();
        let trivial =
            format!("target triple = \"{triple}\"\ndefine i32 @f(i32 %x) {{\n  ret i32 %x\n}}");
        worker.optimize(&trivial, &case.pipeline, case.limit)?;
        for block in worker.hits()?.concat() {
            contrast.blocks.remove(&block);
        }
        probed.retain(|block| contrast.blocks.contains_key(block));
        worker.set_probes(&probed, &[]);

        let mut assumed = Vec::new();
        for module in near_misses::of(case.source, case.scaled(NEAR_MISSES)) {
            let Ok(text) = misfold_ir::print(&module, case.spec.dialect()) else { continue };
            let verdict = match worker.optimize(&text, &case.pipeline, case.limit) {
                Ok(Outcome::Optimized(output)) => is_right(&module, &output),
                Ok(Outcome::Invalid { .. }) => Some(false),
                Err(error) if error.is_fatal() => return Err(error),
                _ => None,
            };
            let Some(passes) = verdict else { continue };
            contrast.count(passes, worker.hits()?.concat().iter().chain(&assumed));
            if passes && contrast.runs.passing == ENOUGH_PASSES {
                (assumed, probed) =
                    probed.iter().partition(|&it| contrast.blocks[it].passing == ENOUGH_PASSES);
                worker.set_probes(&probed, &[]);
            }
        }
        Ok(contrast)
    }

    fn count<'a>(&mut self, passes: bool, reached: impl Iterator<Item = &'a Address>) {
        let add =
            |runs: &mut Runs| *if passes { &mut runs.passing } else { &mut runs.failing } += 1;
        add(&mut self.runs);
        for block in reached {
            self.blocks.entry(*block).and_modify(add);
        }
    }

    /// The blocks that led up to the first change and are not routine: the best first, and of
    /// equals the latest.
    pub fn most_specific(&self, trace: &Trace) -> Vec<Address> {
        let mut blocks: Vec<_> =
            trace.blocks.iter().filter(|&(&it, _)| !self.is_routine(it)).collect();
        let first_change = trace.first_change.unwrap_or(usize::MAX);
        blocks.retain(|(_, visit)| visit.time < first_change);
        blocks.sort_by_key(|(_, visit)| Reverse(visit.time));
        blocks
            .sort_by(|one, other| self.specificity(*other.0).total_cmp(&self.specificity(*one.0)));
        blocks.into_iter().map(|(&block, _)| block).collect()
    }

    pub fn is_routine(&self, block: Address) -> bool {
        !self.blocks.contains_key(&block)
    }

    /// One for a block that every failing run reaches and no passing one, and never quite zero.
    pub fn specificity(&self, block: Address) -> f64 {
        let Some(reached) = self.blocks.get(&block) else { return ROUTINE };
        let avoided = 1.0 - f64::from(reached.passing) / (f64::from(self.runs.passing) + 0.5);
        avoided * f64::from(1 + reached.failing) / f64::from(1 + self.runs.failing)
    }
}
