//! The built-in optimizer, in this process. A panic is a crash.

use std::sync::Arc;
use std::time::Duration;

use misfold_ir::Dialect;
use misfold_passes::{Fault, Faults, Options};

use crate::catalogue::{Catalogue, Entry};
use crate::optimizer::Backend;
use crate::watch::Watch;
use crate::{Error, Flags, Outcome, Pipeline, Spec, catch_panic, crash};

#[derive(Debug)]
pub(crate) struct Builtin {
    pub name: String,
    pub dialect: Dialect,
    faults: Faults,
}

impl Builtin {
    pub fn new(names: &[String], dialect: Dialect) -> Result<Builtin, Error> {
        let faults: Result<Faults, _> = names.iter().map(|name| name.parse::<Fault>()).collect();
        let faults = faults.map_err(|unknown| Error::Flag(unknown.to_string()))?;
        let names = faults.iter().map(|fault| fault.to_string()).collect::<Vec<_>>().join(", ");
        let with = if names.is_empty() { "" } else { " with " };
        let name = format!("the built-in optimizer{with}{names}");
        Ok(Builtin { name, dialect, faults })
    }

    /// `first`, and then the faults and the dialect as misfold's commands spell them.
    pub fn arguments(&self, first: &str) -> Vec<String> {
        let mut words = vec![first.to_owned()];
        words.extend(self.faults.iter().flat_map(|fault| ["--fault".into(), fault.to_string()]));
        if self.dialect != Dialect::default() {
            words.extend(["--dialect".into(), self.dialect.to_string()]);
        }
        words
    }

    pub fn opt_command(&self) -> Vec<String> {
        [vec!["misfold".into()], self.arguments("opt"), vec!["-verify-memoryssa".into()]].concat()
    }
}

pub(crate) fn catalogue(spec: &Spec) -> Result<Catalogue, Error> {
    let entry = |text: &&str| spec.pipeline(text).map(|pipeline| Entry { pipeline, busy: true });
    let run = misfold_passes::CAMPAIGN.iter().map(entry).collect::<Result<_, _>>()?;
    let left_out = misfold_passes::LEFT_OUT.iter().map(|&(name, why)| (name.into(), why));
    Ok(Catalogue { run, left_out: left_out.collect() })
}

struct Job {
    ir: String,
    dialect: Dialect,
    passes: misfold_passes::Pipeline,
    options: Options,
}

impl Job {
    fn run(&self) -> Result<Outcome, Error> {
        let mut module = misfold_ir::parse(self.ir.as_bytes())
            .map_err(|error| Error::Rejected(error.to_string()))?;
        module.dialect = self.dialect;
        let optimize = || {
            let checked = self.passes.run(&mut module, &self.options);
            let valid = misfold_ir::verify(&module);
            match (valid, checked) {
                // A module that is broken may not be fit to print.
                (Err(error), _) => {
                    let output = catch_panic(|| module.to_string()).ok();
                    Outcome::Invalid { message: crash::first_line(&error.message), output }
                }
                (_, Err(failure)) => {
                    let message = crash::first_line(&failure.to_string());
                    Outcome::Crash { message, frames: Vec::new() }
                }
                _ => Outcome::Optimized(module.to_string()),
            }
        };
        Ok(catch_panic(optimize).unwrap_or_else(Outcome::from))
    }
}

pub(crate) struct Runner {
    builtin: Arc<Builtin>,
    flags: Flags,
    /// Without one it runs on the caller's thread, and a hang does not return.
    watch: Option<Watch>,
}

impl Runner {
    pub fn new(builtin: Arc<Builtin>, flags: Flags, watch: Option<Watch>) -> Runner {
        Runner { builtin, flags, watch }
    }

    fn job(&self, ir: &str, pipeline: &Pipeline) -> Result<Job, Error> {
        let passes = pipeline.to_string().parse().map_err(|why| Error::pipeline(pipeline, why))?;
        let faults = self.builtin.faults;
        let mut options = Options { faults, verify_memoryssa: true, ..Options::default() };
        for flag in &self.flags.llvm_args {
            options.set_flag(flag).map_err(|error| Error::Flag(error.to_string()))?;
        }
        Ok(Job { ir: ir.into(), dialect: self.builtin.dialect, passes, options })
    }
}

impl Backend for Runner {
    fn optimize(
        &mut self,
        ir: &str,
        pipeline: &Pipeline,
        limit: Duration,
    ) -> Result<Outcome, Error> {
        let job = self.job(ir, pipeline)?;
        match &mut self.watch {
            Some(watch) => watch.run(&self.builtin.name, limit, Box::new(move || job.run())),
            None => job.run(),
        }
    }

    fn accepts(&mut self, pipeline: &Pipeline) -> Result<(), Error> {
        self.job("", pipeline).map(drop)
    }

    fn data_layout(&mut self, _triple: &str) -> Result<Option<String>, Error> {
        Ok(None)
    }

    fn expand_alias(&mut self, alias: &Pipeline) -> Result<Option<Vec<Pipeline>>, Error> {
        let passes = self.job("", alias)?.passes.passes();
        passes.iter().map(|pass| pass.parse()).collect::<Result<_, _>>().map(Some)
    }
}
