//! Coverage feedback's memory: the small functions that have reached new blocks of LLVM, as files
//! that later campaigns start from.

use std::path::PathBuf;

use misfold_driver::{Flags, Run, run_lines};
use misfold_ir::Module;
use misfold_triage::{Error, Store};
use parking_lot::Mutex;

use super::cases::Cases;
use super::schedule::Turn;

pub struct Guide {
    store: Store,
    /// What earlier campaigns kept, and this one has not run yet.
    inherited: Mutex<Vec<PathBuf>>,
}

impl Guide {
    pub fn new(store: Store) -> Result<Guide, Error> {
        Ok(Guide { inherited: Mutex::new(store.corpus()?), store })
    }

    pub fn keep(&self, case: &Module, turn: &Turn, flags: &Flags) -> Result<(), Error> {
        self.store.add_to_corpus(&turn.pipeline, flags, &case.to_string()).map(drop)
    }

    /// The next inherited function that is whole, and was kept for passes that this campaign runs.
    pub fn inherit(&self, cases: &Cases) -> Option<(Module, Turn, Flags)> {
        std::iter::from_fn(|| self.inherited.lock().pop()).find_map(|path| {
            let text = std::fs::read_to_string(path).ok()?;
            let Run { pipeline, flags, .. } = run_lines(&text).pop()?.run.ok()?;
            let turn = cases.turn_of(&pipeline, &flags)?;
            let module = misfold_ir::parse_and_verify(text.as_bytes(), "").ok()?;
            // It may have been written for another release.
            misfold_ir::print(&module, cases.dialect).ok()?;
            Some((module, turn, flags))
        })
    }
}
