//! Coverage of a stock libLLVM, with no rebuild. It works on x86-64 Linux.
//!
//! `blocks` finds the basic blocks in the library's file. Each worker then puts a one-shot
//! breakpoint on every block of its own copy in memory (`traps`), and notes first hits in a `map`
//! that all workers share and that outlives them. The signal is novelty alone, and a block's
//! number means something for one build only.

mod blocks;
mod map;
mod traps;

use std::collections::BTreeMap;
use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;

pub(crate) use self::map::Map;
pub(crate) use self::traps::Traps;
use crate::spec::Kind;
use crate::{Error, Spec, crash};

/// The blocks of one library that its passes have reached.
pub struct Coverage {
    library: PathBuf,
    pub(crate) map: Map,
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
        let unavailable = |why: &dyn fmt::Display| Error::NoCoverage(why.to_string());
        let Kind::Llvm(library) = &self.kind else {
            return Err(unavailable(&"it needs a libLLVM, as --llvm gives"));
        };
        if !cfg!(all(target_os = "linux", target_arch = "x86_64")) {
            return Err(unavailable(&"it needs x86-64 Linux"));
        }
        let blocks = blocks::find(&library.path).map_err(|error| unavailable(&error))?;
        let map = Map::create(&blocks).map_err(|error| Error::from_io(self.name(), error))?;
        let coverage = Arc::new(Coverage { library: library.path.clone(), map });
        let spec = Spec { coverage: Some(coverage.clone()), ..self.clone() };
        // A system that forbids writable code should be known now.
        spec.start().take_new_blocks().map_err(|error| unavailable(&error))?;
        Ok((spec, coverage))
    }

    /// The same optimizer with no breakpoints, if it has them. That starts several times faster.
    pub fn without_coverage(&self) -> Option<Spec> {
        self.coverage.is_some().then(|| Spec { coverage: None, ..self.clone() })
    }
}

impl Coverage {
    pub fn reached(&self) -> usize {
        self.map.count()
    }

    /// The functions that have a symbol.
    pub fn functions(&self) -> Result<Vec<FunctionCoverage>, Error> {
        let symbols =
            blocks::symbols(&self.library).map_err(|e| Error::NoCoverage(e.to_string()))?;
        let mut functions = BTreeMap::<String, (usize, usize)>::new();
        let index =
            |address| self.map.blocks().partition_point(|&block| u64::from(block) < address);
        for (symbol, addresses) in symbols {
            // A function that was split keeps its name, with a suffix such as `.cold`.
            let whole = symbol.split('.').next().unwrap_or_default();
            let (blocks, reached) = functions.entry(whole.into()).or_default();
            let range = index(addresses.start)..index(addresses.end);
            *blocks += range.len();
            *reached += range.filter(|&block| self.map.is_reached(block)).count();
        }
        let function = |(symbol, (blocks, reached)): (String, _)| FunctionCoverage {
            name: crash::function_name(&symbol).unwrap_or(symbol),
            blocks,
            reached,
        };
        Ok(functions.into_iter().map(function).filter(|function| function.blocks > 0).collect())
    }
}

impl fmt::Debug for Coverage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} blocks of {}", self.reached(), self.library.display())
    }
}
