//! The built-in optimizer, which has no passes to run yet.

use std::sync::Arc;
use std::time::Duration;

use misfold_ir::Dialect;

use crate::catalogue::Catalogue;
use crate::optimizer::Backend;
use crate::{Error, Flags, Outcome, Pipeline, Spec};

#[derive(Debug)]
pub(crate) struct Builtin {
    pub name: String,
    pub dialect: Dialect,
}

impl Builtin {
    pub fn new(_: &[String], dialect: Dialect) -> Result<Builtin, Error> {
        Ok(Builtin { name: "the built-in optimizer".into(), dialect })
    }
    pub fn arguments(&self, first: &str) -> Vec<String> {
        vec![first.into()]
    }
    pub fn opt_command(&self) -> Vec<String> {
        vec!["misfold".into(), "opt".into()]
    }
}

pub(crate) fn catalogue(_: &Spec) -> Result<Catalogue, Error> {
    Ok(Catalogue::default())
}

pub(crate) struct Runner;

impl Runner {
    pub fn new(_: Arc<Builtin>, _: Flags) -> Runner {
        Runner
    }
}

impl Backend for Runner {
    fn optimize(&mut self, _: &str, pipeline: &Pipeline, _: Duration) -> Result<Outcome, Error> {
        Err(Error::pipeline(pipeline, "no such pass"))
    }
    fn accepts(&mut self, pipeline: &Pipeline) -> Result<(), Error> {
        Err(Error::pipeline(pipeline, "no such pass"))
    }
    fn data_layout(&mut self, _: &str) -> Result<Option<String>, Error> {
        Ok(None)
    }
    fn spell_out(&mut self, _: &Pipeline) -> Result<Option<Vec<Pipeline>>, Error> {
        Ok(None)
    }
}
