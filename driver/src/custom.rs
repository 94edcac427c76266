//! A library user's optimizer: a function from text to text, in this process. A panic is a crash.

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use misfold_ir::Dialect;

use crate::optimizer::Backend;
use crate::watch::Watch;
use crate::{Error, Outcome, Pipeline, catch_panic};

/// What RUN lines and findings call such an optimizer's one pass. LLVM has none of this name, so it
/// is taken for a module pass, which is the safe assumption.
pub const CUSTOM_PASS: &str = "custom";

/// No command line can reach the function, so the commands in its findings have this to fill in.
pub(crate) const COMMAND: &str = "YOUR-COMMAND";

pub(crate) struct Custom {
    pub name: String,
    pub dialect: Dialect,
    pub optimize: Box<dyn Fn(&str) -> String + Send + Sync>,
}

impl fmt::Debug for Custom {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.name)
    }
}

pub(crate) struct Runner {
    custom: Arc<Custom>,
    watch: Watch,
}

impl Runner {
    pub fn new(custom: Arc<Custom>, watch: Watch) -> Runner {
        Runner { custom, watch }
    }
}

impl Backend for Runner {
    fn optimize(&mut self, ir: &str, _: &Pipeline, limit: Duration) -> Result<Outcome, Error> {
        let (custom, ir) = (self.custom.clone(), ir.to_owned());
        let job = move || {
            let output = catch_panic(|| (custom.optimize)(&ir));
            Ok(output.map_or_else(Outcome::from, Outcome::Optimized))
        };
        self.watch.run(&self.custom.name, limit, Box::new(job))
    }

    fn accepts(&mut self, _: &Pipeline) -> Result<(), Error> {
        Ok(())
    }

    fn data_layout(&mut self, _triple: &str) -> Result<Option<String>, Error> {
        Ok(None)
    }

    fn expand_alias(&mut self, _alias: &Pipeline) -> Result<Option<Vec<Pipeline>>, Error> {
        Ok(None)
    }
}
