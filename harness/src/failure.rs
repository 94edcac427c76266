//! A failure that is still in memory, where it can be tried again and reduced.

use std::fmt;
use std::sync::Arc;

use misfold_ir::{GlobalId, Module};
use misfold_oracle::{Departure, Input};

use crate::assembly::listing;
use crate::text::changes;
use crate::{Codegen, Kind, Symptom};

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

    pub fn departure(&self) -> Option<Departure> {
        self.symptom.departure()
    }

    /// The function of `module` that has the miscompiled one's name.
    pub fn function_in(&self, module: &Module) -> Option<GlobalId> {
        module.find(&self.symptom.miscompile()?.function)
    }

    pub(crate) fn input(&self) -> Option<Input> {
        Some(self.symptom.miscompile()?.input.clone())
    }

    /// The output as a module, unless there is none or it does not parse.
    pub fn target(&self) -> Option<Module> {
        let text = self.output.as_ref()?.as_bytes();
        let in_part = || misfold_ir::read_tolerantly(text).ok().filter(|_| self.input().is_some());
        misfold_ir::parse(text).ok().or_else(in_part)
    }
}

/// The input, both results, the instruction at fault, and a diff.
impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let reached = |module: &Module| match self.function_in(module) {
            Some(function) => module.extract([function]).to_string(),
            None => module.to_string(),
        };
        if Codegen::of(&self.pipeline).is_some() {
            let listing = listing(&reached(&self.source), self.output.as_deref());
            return write!(f, "{}\n{listing}", self.symptom);
        }
        let focused = self.target().as_ref().map(reached);
        let output = focused.as_deref().or(self.output.as_deref());
        write!(f, "{}\n{}", self.symptom, changes(&reached(&self.source), output))
    }
}
