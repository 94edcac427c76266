//! A failure that is still in memory, where it can be tried again and reduced.

use std::fmt;
use std::sync::Arc;

use misfold_driver::Spec;
use misfold_ir::{GlobalId, Module};
use misfold_oracle::{Divergence, Input};

use crate::example::{Subject, changes};
use crate::{Error, Example, Kind, Miscompile, Origin, Symptom};

#[derive(Clone, Debug)]
pub struct Failure {
    pub source: Module,
    pub pipeline: String,
    pub symptom: Symptom,
    /// What the optimizer wrote. Until the failure is confirmed, that is for the whole batch.
    pub output: Option<Arc<str>>,
}

impl Failure {
    pub fn kind(&self) -> Kind {
        self.symptom.kind()
    }

    /// The name of the accepted departure from LangRef that this is, if it is one.
    pub fn departure(&self) -> Option<&str> {
        self.symptom.departure()
    }

    /// The function of `module` that has the miscompiled one's name.
    pub(crate) fn function_in(&self, module: &Module) -> Option<GlobalId> {
        module.find(&self.symptom.miscompile()?.function)
    }

    pub(crate) fn input(&self) -> Option<Input> {
        let miscompile = self.symptom.miscompile()?;
        Some(miscompile.input.parse::<Input>().ok()?.with_cost(miscompile.cost))
    }

    pub fn to_example(&self, spec: &Spec) -> Result<Example, Error> {
        let pipeline = spec.pipeline(&self.pipeline)?;
        Ok(Example {
            optimizer: Subject::new(spec, &self.pipeline),
            pass: pipeline.names().last().copied().unwrap_or_default().to_owned(),
            pipeline: pipeline.to_string(),
            flags: spec.flags.clone(),
            symptom: self.symptom.clone(),
            instructions: self.source.instruction_count(),
            source: misfold_ir::print(&self.source, spec.dialect())?,
            output: self.output.as_deref().map(str::to_owned),
        })
    }

    pub(crate) fn from_example(example: &Example) -> Result<Failure, Error> {
        Ok(Failure {
            source: misfold_ir::parse(example.source.as_bytes())?,
            pipeline: example.pipeline.clone(),
            symptom: example.symptom.clone(),
            output: example.output.as_deref().map(Arc::from),
        })
    }

    /// The output as a module, unless there is none or it does not parse.
    pub(crate) fn target(&self) -> Option<Module> {
        misfold_ir::parse(self.output.as_ref()?.as_bytes()).ok()
    }

    /// The part of `module` that the miscompiled function reaches.
    fn focus(&self, module: &Module) -> String {
        let part = self.function_in(module).map(|function| module.extract([function]));
        part.as_ref().unwrap_or(module).to_string()
    }
}

/// The input, both results, the instruction at fault, and a diff.
impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let focused = self.target().map(|target| self.focus(&target));
        let output = focused.as_deref().or(self.output.as_deref());
        write!(f, "{}\n{}", self.symptom, changes(&self.focus(&self.source), output))
    }
}

impl From<&Divergence> for Symptom {
    fn from(divergence: &Divergence) -> Symptom {
        let origin = divergence.origin.as_ref();
        Symptom::Miscompile(Miscompile {
            function: divergence.function.to_string(),
            input: divergence.input.to_string(),
            mismatch: divergence.mismatch.to_string(),
            expected: divergence.expected.clone(),
            actual: divergence.actual.clone(),
            origin: origin.map(|origin| {
                Box::new(Origin { instruction: origin.text.clone(), cause: origin.cause.clone() })
            }),
            departure: divergence.departure.map(|departure| departure.name().to_owned()),
            cost: divergence.input.cost(),
        })
    }
}
