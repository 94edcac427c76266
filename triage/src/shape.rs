//! The shape of a reduced miscompile.

use std::collections::BTreeSet;

use misfold_ir::Module;

use crate::Failure;

#[derive(Debug, Default)]
pub(crate) struct Ingredients(BTreeSet<&'static str>);

impl Ingredients {
    pub(crate) fn of(module: &Module) -> Ingredients {
        let bodies = module.definitions().map(|(_, body)| body);
        Ingredients(
            bodies.flat_map(|body| body.insts().map(|inst| body[inst].op.mnemonic())).collect(),
        )
    }

    pub(crate) fn include(&self, other: &Ingredients) -> bool {
        self.0.is_superset(&other.0)
    }
}

pub(crate) fn of(failure: &Failure) -> String {
    let after = failure.target().map(|target| Ingredients::of(&target));
    format!("{:?} {after:?}", Ingredients::of(&failure.source))
}
