//! A running optimizer: IR text in, an outcome out.

use std::time::Duration;

use misfold_ir::Module;

use crate::code::Address;
use crate::process::QUERY_TIME;
use crate::{Blocks, Codegen, Emitted, Error, FileType, Pipeline, Spec, host_triple};

/// The size of a module for which [`Limits::time`](crate::Limits) is allowed once more.
const BYTES_PER_TIME_LIMIT: usize = 100_000;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Outcome {
    Optimized(String),
    /// `message` is one line with no addresses, and `frames` names the innermost functions.
    Crash {
        message: String,
        frames: Vec<String>,
    },
    Hang,
    /// The output fails the verifier.
    Invalid {
        message: String,
        output: Option<String>,
    },
}

/// What each kind of optimizer has to do. A call after a crash or a hang starts afresh.
pub(crate) trait Backend: Send {
    fn optimize(
        &mut self,
        ir: &str,
        pipeline: &Pipeline,
        limit: Duration,
    ) -> Result<Outcome, Error>;

    fn emit(
        &mut self,
        _ir: &str,
        step: &Codegen,
        _file: FileType,
        _limit: Duration,
    ) -> Result<Emitted, Error> {
        Err(Error::pipeline(step, "this optimizer has no code generator"))
    }

    /// Fails if the optimizer does not know a pass or a flag.
    fn accepts(&mut self, pipeline: &Pipeline) -> Result<(), Error>;

    /// The layout that the optimizer's back end has for a triple, if there is such a back end.
    fn data_layout(&mut self, triple: &str) -> Result<Option<String>, Error>;

    /// The passes that a name such as `default<O2>` stands for, where they are known.
    fn expand_alias(&mut self, alias: &Pipeline) -> Result<Option<Vec<Pipeline>>, Error>;

    fn watch(&mut self, _blocks: &[u32]) -> Result<(), Error> {
        Ok(())
    }

    fn take_blocks(&mut self) -> Result<Blocks, Error> {
        Ok(Blocks::default())
    }

    /// The probes that fired in the last run, in order, each with the calls that led there.
    fn hits(&mut self) -> Result<Vec<Vec<Address>>, Error> {
        Ok(Vec::new())
    }

    /// The names of its passes over IR, or none if it does not say.
    fn pass_names(&mut self) -> Result<Vec<String>, Error> {
        Ok(Vec::new())
    }

    /// Those of these single passes that the optimizer has.
    fn select(&mut self, passes: Vec<Pipeline>) -> Result<Vec<Pipeline>, Error> {
        let mut known = Vec::new();
        for pass in passes {
            match self.accepts(&pass) {
                Ok(()) => known.push(pass),
                Err(Error::Pipeline { .. }) => {}
                Err(error) => return Err(error),
            }
        }
        Ok(known)
    }
}

pub struct Optimizer {
    spec: Spec,
    pub(crate) backend: Box<dyn Backend>,
}

impl Optimizer {
    pub(crate) fn new(spec: Spec, backend: Box<dyn Backend>) -> Optimizer {
        Optimizer { spec, backend }
    }

    pub fn spec(&self) -> &Spec {
        &self.spec
    }

    pub fn optimize(&mut self, ir: &str, pipeline: &str) -> Result<Outcome, Error> {
        self.optimize_within(ir, pipeline, self.time_limit(ir))
    }

    pub fn optimize_within(
        &mut self,
        ir: &str,
        pipeline: &str,
        limit: Duration,
    ) -> Result<Outcome, Error> {
        self.backend.optimize(ir, &self.spec.pipeline(pipeline)?, limit)
    }

    /// Generates code for a module that has a triple.
    pub fn emit(
        &mut self,
        ir: &str,
        step: &Codegen,
        file: FileType,
        limit: Duration,
    ) -> Result<Emitted, Error> {
        self.backend.emit(ir, step, file, limit)
    }

    /// Fails unless there is a code generator for `triple` that has the step's CPU and features.
    pub fn accepts_target(&mut self, triple: &str, step: &Codegen) -> Result<(), Error> {
        let ir = format!("target triple = {triple:?}");
        self.emit(&ir, step, FileType::Assembly, QUERY_TIME).map(drop)
    }

    /// After how long [`optimize`](Self::optimize) calls it a hang.
    pub fn time_limit(&self, ir: &str) -> Duration {
        let times = u32::try_from(1 + ir.len() / BYTES_PER_TIME_LIMIT).unwrap_or(u32::MAX);
        self.spec.limits.time.saturating_mul(times)
    }

    /// The pipeline in its normal form, once the optimizer has accepted it and the spec's flags.
    pub fn validate(&mut self, pipeline: &str) -> Result<Pipeline, Error> {
        let pipeline = self.spec.pipeline(pipeline)?;
        match Codegen::split(&pipeline.to_string())? {
            None => self.backend.accepts(&pipeline)?,
            Some((passes, step)) => {
                if !passes.is_empty() {
                    self.backend.accepts(&passes.parse()?)?;
                }
                // Without a triple, it is not yet known whose CPU the step names.
                match self.spec.flags.triple.clone() {
                    Some(triple) => self.accepts_target(&triple, &step)?,
                    None if self.spec.flags.cpu.is_some()
                        || !self.spec.flags.features().is_empty() => {}
                    None => self.accepts_target(&host_triple(), &Codegen::at_level(step.level))?,
                }
            }
        }
        Ok(pipeline)
    }

    /// The layout that the optimizer's back end has for a triple, if there is such a back end.
    pub fn data_layout(&mut self, triple: &str) -> Result<Option<String>, Error> {
        self.backend.data_layout(triple)
    }

    /// Gives the module the spec's triple, and its triple's layout unless it has one. Some
    /// optimizers would infer that layout and others not, and the oracle has to use the same.
    pub fn retarget(&mut self, module: &mut Module) -> Result<(), Error> {
        if let Some(triple) = &self.spec.flags.triple {
            module.triple = Some(triple.into());
        }
        if let Some(triple) = module.triple.as_ref().filter(|_| module.layout.text().is_empty())
            && let Some(layout) = self.data_layout(triple)?
        {
            let unreadable = |error| Error::Flag(format!("the layout for {triple}: {error}"));
            module.layout = layout.parse().map_err(unreadable)?;
        }
        Ok(())
    }

    /// What it has reached, if its spec is [`with_coverage`](Spec::with_coverage). A crash or a hang
    /// loses that.
    pub fn take_blocks(&mut self) -> Result<Blocks, Error> {
        self.backend.take_blocks()
    }

    /// Has each run say whether it reaches these blocks, which were new once. That lasts until the
    /// next call, crash or hang.
    pub fn watch(&mut self, blocks: &[u32]) -> Result<(), Error> {
        self.backend.watch(blocks)
    }

    /// The pipeline's single passes in order, with names such as `default<O2>` spelt out. Each
    /// runs alone, and so does any selection of them that is joined with commas.
    pub fn expand(&mut self, pipeline: &str) -> Result<Vec<String>, Error> {
        let mut passes = Vec::new();
        for pass in self.spec.pipeline(pipeline)?.passes() {
            let spelt = if pass.is_alias() { self.backend.expand_alias(&pass)? } else { None };
            passes.extend(spelt.unwrap_or_else(|| vec![pass]).iter().map(Pipeline::to_string));
        }
        Ok(passes)
    }
}
