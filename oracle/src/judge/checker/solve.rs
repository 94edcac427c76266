//! The inputs that a solver proposes, once search has found nothing.

use std::time::Instant;

use super::{Checker, Conclusion};
use crate::input::{Atom, Exit, Input};
use crate::judge::pair::{Functions, InputVerdict, RunBudget};
use crate::solver::{Explorer, Trace};

/// How many inputs are drawn for one to start from.
const STARTS: usize = 32;

impl Checker<'_, '_> {
    pub(super) fn solve(&mut self, functions: &Functions, vscale: u32) -> Conclusion {
        let Some(connection) = &self.judge.connection else { return Ok(()) };
        let mut explorer = Explorer::until(Instant::now() + connection.solver.time);
        let mut next = Some(self.start(functions, vscale)?);
        while let Some(input) = next {
            self.follow(functions, input, &mut explorer);
            next =
                self.judge.connection.as_mut().and_then(|connection| explorer.propose(connection));
            if let Some(input) = &mut next {
                self.attempt(input.clone(), self.budget.fuel[0], true)?;
                input.clone_from(&self.judge.pair(vscale).environment.input);
            }
        }
        Ok(())
    }

    /// An input with no poison, as that would be no variable, and if possible a defined one.
    fn start(&mut self, functions: &Functions, vscale: u32) -> Result<Input, crate::Verdict> {
        let mut start = Input::default();
        for _ in 0..STARTS {
            let (input, agreed) =
                (self.search.next(&functions.source.dictionary), self.tally.agreed);
            self.attempt(Input { vscale, ..input }, self.budget.fuel[0], true)?;
            let input = &self.judge.pair(vscale).environment.input;
            if !input.atoms().any(|atom| matches!(atom, Atom::Poison(_))) {
                start = input.clone();
                if self.tally.agreed > agreed {
                    break;
                }
            }
        }
        // A call that does not return would hide the rest of the path.
        start.answers.iter_mut().for_each(|answer| answer.exit = Exit::Returns);
        Ok(Input { vscale, ..start })
    }

    /// Runs both sides on `input` again, with terms for what they compute.
    fn follow(&mut self, functions: &Functions, input: Input, explorer: &mut Explorer) {
        let trace = Trace::new(&functions.source.entry.interface, &functions.target.interface);
        let budget = RunBudget { fuel: self.budget.fuel[0], choices: 0, is_open: false };
        self.on_pair(input.vscale, |pair| {
            [pair.source.watcher, pair.target.watcher] = Trace::watchers(&trace).map(Some);
            let is_defined =
                !matches!(pair.compare(functions, input, budget), InputVerdict::Undefined);
            (pair.source.watcher, pair.target.watcher) = (None, None);
            explorer.learn(&mut trace.borrow_mut(), &pair.environment.input, is_defined);
        });
    }
}
