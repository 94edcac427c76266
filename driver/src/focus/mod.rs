//! Aims at some functions of the optimizer, and says how far each case gets into them.
//!
//! `aim` chooses the blocks: those of the functions, and of what they call. Each has a probe that
//! is armed anew for every case. A block that many cases have reached tells nothing more and loses
//! its probe, unless it is where a function is entered or where the IR is changed.

mod aim;

use std::collections::BTreeSet;
use std::fmt;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use self::aim::{Aim, AimedBlock};
use crate::code::Address;
use crate::{Error, Optimizer, Spec};

/// A block that this many cases have reached is common.
const COMMON: u32 = 200;
/// The workers are told of common blocks once there are this many more.
const RETIRED_AT_ONCE: usize = 16;

pub struct Focus {
    aim: Aim,
    counts: Mutex<Counts>,
}

struct Counts {
    /// How many cases have reached each block, and each function.
    blocks: Vec<u32>,
    functions: Vec<u64>,
    common_blocks: usize,
}

/// What one case did in the focused functions. It is empty if the case ran none of them.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Reach {
    /// The blocks that it reached and that still have a probe, in the order of their first runs.
    pub blocks: Vec<u32>,
    /// The blocks of the focused functions that made or changed an instruction: a fold has fired.
    pub changes: Vec<u32>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, serde::Serialize)]
pub struct FocusedFunction {
    pub name: String,
    pub blocks: usize,
    pub reached: usize,
    pub cases: u64,
    /// Such as `Fold.cpp:12`: those with code of which none has run, if the build has lines.
    pub missed_lines: Vec<String>,
}

impl Spec {
    /// The same optimizer, with probes in the functions whose names hold one of these patterns, or
    /// without patterns in the code of its plugins.
    pub fn with_focus(&self, patterns: &[String]) -> Result<(Spec, Arc<Focus>), Error> {
        let aim = Aim::new(&*self.code()?, patterns, self.name())?;
        let (blocks, functions) = (vec![0; aim.blocks.len()], vec![0; aim.functions.len()]);
        let counts = Mutex::new(Counts { blocks, functions, common_blocks: 0 });
        let focus = Arc::new(Focus { aim, counts });
        Ok((Spec { focus: Some(focus.clone()), ..self.clone() }, focus))
    }

    /// Whether [`with_focus`](Self::with_focus) would take this pattern.
    pub fn has_function(&self, pattern: &str) -> bool {
        self.code().is_ok_and(|code| aim::has_function(&code, pattern))
    }
}

impl Optimizer {
    /// Counts the module that was last optimized as one case of the spec's focus.
    pub fn take_reach(&mut self) -> Result<Reach, Error> {
        let Some(focus) = self.spec().focus.clone() else { return Ok(Reach::default()) };
        Ok(focus.count(self.backend.hits()?.concat()))
    }
}

impl Focus {
    /// The count stops soon after a block has become common, unless it is among a case's `changes`.
    pub fn cases_reaching(&self, block: u32) -> u32 {
        self.counts().blocks[block as usize]
    }

    /// How many tests lie on the shortest way to a block from the entry of its focused function.
    pub fn depth_of(&self, block: u32) -> u32 {
        self.aim.blocks[block as usize].depth
    }

    /// Whether a block is in a focused function, and not in a callee that others may call too.
    pub fn is_own(&self, block: u32) -> bool {
        self.aim.blocks[block as usize].function.is_some()
    }

    pub fn functions(&self) -> Vec<FocusedFunction> {
        let counts = self.counts();
        let describe = |(index, name): (usize, &String)| {
            let own = self
                .aim
                .blocks
                .iter()
                .zip(&counts.blocks)
                .filter(|(it, _)| it.function == Some(index));
            let (reached, missed): (Vec<_>, Vec<_>) = own.partition(|&(_, &cases)| cases > 0);
            let lines = |blocks: &[(&AimedBlock, _)]| -> BTreeSet<_> {
                blocks
                    .iter()
                    .flat_map(|(block, _)| &block.lines)
                    .map(|line| (line.len(), line.clone()))
                    .collect()
            };
            FocusedFunction {
                name: name.clone(),
                blocks: reached.len() + missed.len(),
                reached: reached.len(),
                cases: counts.functions[index],
                missed_lines: lines(&missed)
                    .difference(&lines(&reached))
                    .map(|it| it.1.clone())
                    .collect(),
            }
        };
        self.aim.functions.iter().enumerate().map(describe).collect()
    }

    /// The blocks that need a probe, and that list's edition, unless it is the one given.
    pub(crate) fn probes_unless(&self, edition: Option<u32>) -> Option<(u32, Vec<Address>)> {
        let counts = self.counts();
        let newest = (counts.common_blocks / RETIRED_AT_ONCE) as u32;
        if edition == Some(newest) {
            return None;
        }
        let blocks = self.aim.blocks.iter().zip(&counts.blocks);
        let needed =
            blocks.filter(|&(it, &cases)| cases < COMMON || !it.enters.is_empty() || it.changes_ir);
        Some((newest, needed.map(|(block, _)| block.start).collect()))
    }

    fn count(&self, hits: Vec<Address>) -> Reach {
        let blocks = &self.aim.blocks;
        let index = |address| blocks.binary_search_by_key(address, |block| block.start).ok();
        let hits: Vec<_> = hits.iter().filter_map(index).collect();
        // What a callee did before a focused function first ran was for someone else.
        let first = hits.iter().position(|&hit| blocks[hit].function.is_some());
        let hits = &hits[first.unwrap_or(hits.len())..];

        let (mut counts, mut reach) = (self.counts(), Reach::default());
        for &function in hits.iter().flat_map(|&hit| &blocks[hit].enters).collect::<BTreeSet<_>>() {
            counts.functions[function] += 1;
        }
        for &hit in hits {
            counts.blocks[hit] = counts.blocks[hit].saturating_add(1);
            counts.common_blocks += usize::from(counts.blocks[hit] == COMMON);
            reach.blocks.push(hit as u32);
            if blocks[hit].changes_ir {
                reach.changes.push(hit as u32);
            }
        }
        reach
    }

    fn counts(&self) -> MutexGuard<'_, Counts> {
        self.counts.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl fmt::Debug for Focus {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(&self.aim.functions).finish()
    }
}
