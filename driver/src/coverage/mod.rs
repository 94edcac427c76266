//! Coverage of a stock libLLVM, with no rebuild. It works on x86-64 Linux.
//!
//! Each worker puts a one-shot breakpoint on every block of its own copy of the library and the
//! plugins (`traps`), and notes first hits in a `map` that all workers share and that outlives them.
//! The signal is novelty alone, and a block's number means something for one build only.

mod map;
mod traps;

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

pub(crate) use self::map::Map;
pub(crate) use self::traps::Traps;
use crate::code::{Code, names};
use crate::{Error, Spec};

/// The blocks of one library that its passes have reached.
pub struct Coverage {
    code: Arc<Code>,
    pub(crate) map: Map,
}

/// Blocks by their numbers, each list in the order of first hits.
#[derive(Debug, Default)]
pub struct Blocks {
    /// Those that this optimizer was the first to reach, since it was last asked.
    pub new: Vec<u32>,
    /// The [watched](crate::Optimizer::watch) ones that its last run reached.
    pub watched: Vec<u32>,
}

/// How much of one function was reached.
#[derive(Clone, Debug, Default, PartialEq, Eq, serde::Serialize)]
pub struct FunctionCoverage {
    /// Without parameters and template arguments, so several may have the same.
    pub name: String,
    pub blocks: usize,
    pub reached: usize,
}

impl Spec {
    /// The same optimizer, with workers that note the blocks that they reach.
    pub fn with_coverage(&self) -> Result<(Spec, Arc<Coverage>), Error> {
        let code = self.code()?;
        let map =
            Map::create(&code.all_blocks()).map_err(|error| Error::from_io(self.name(), error))?;
        let coverage = Arc::new(Coverage { code, map });
        let spec = Spec { coverage: Some(coverage.clone()), ..self.clone() };
        // A system that forbids writable code should be known now.
        match spec.start().take_blocks() {
            Ok(_) => Ok((spec, coverage)),
            Err(error) if error.is_fatal() => Err(error),
            Err(error) => Err(Error::NoCoverage(error.to_string())),
        }
    }

    /// The same optimizer with no breakpoints, if it has them. That starts several times faster.
    pub fn without_coverage(&self) -> Option<Spec> {
        let has_breakpoints = self.coverage.is_some() || self.focus.is_some();
        has_breakpoints.then(|| Spec { coverage: None, focus: None, ..self.clone() })
    }
}

impl Coverage {
    pub fn reached(&self) -> usize {
        self.map.count()
    }

    /// The functions that have a symbol.
    pub fn functions(&self) -> Vec<FunctionCoverage> {
        let mut counts = BTreeMap::<&str, (usize, usize)>::new();
        let index = |address| self.map.blocks().partition_point(|&block| block < address);
        for function in &self.code.functions {
            let (blocks, reached) = counts.entry(self.code.symbol(function)).or_default();
            let range = index(function.addresses.start)..index(function.addresses.end);
            *blocks += range.len();
            *reached += range.filter(|&block| self.map.is_reached(block)).count();
        }
        counts.retain(|symbol, (blocks, _)| !symbol.is_empty() && *blocks > 0);
        let function = |(symbol, (blocks, reached))| FunctionCoverage {
            name: names::owner(symbol),
            blocks,
            reached,
        };
        counts.into_iter().map(function).collect()
    }
}

impl fmt::Debug for Coverage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} blocks reached", self.reached())
    }
}
