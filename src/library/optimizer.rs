//! The optimizer under test.

use std::sync::Arc;

use misfold_driver::Spec;

use super::{Error, dialect_of};

/// The release that is written and judged for unless another is named. It stays when misfold
/// learns newer ones, since a user's parser may not.
pub(super) const DEFAULT_RELEASE: u32 = 22;

/// Anything that turns a module of LLVM IR into one that is meant to do the same.
///
/// Any `Fn(&str) -> String` is one. To lend the same one to several calls, put it in an [`Arc`].
pub trait Optimizer: Send + Sync + 'static {
    /// Optimizes a valid module, which may have many functions. Whatever it does not understand it
    /// should leave as it is.
    ///
    /// It is called on other threads, and should give the same output for the same input. A panic
    /// is reported as a crash. A call that takes more than ten seconds for each 100 kB is reported
    /// as a hang, and its thread is left running.
    fn optimize(&self, ir: &str) -> String;

    /// What reports and tests call it.
    fn name(&self) -> &str {
        std::any::type_name::<Self>()
    }

    /// The release of LLVM whose syntax it reads and whose rules it follows: 22 by default, and at
    /// least 15.
    fn llvm_release(&self) -> u32 {
        DEFAULT_RELEASE
    }
}

impl<F: Fn(&str) -> String + Send + Sync + 'static> Optimizer for F {
    fn optimize(&self, ir: &str) -> String {
        self(ir)
    }
}

impl<O: Optimizer + ?Sized> Optimizer for Arc<O> {
    fn optimize(&self, ir: &str) -> String {
        O::optimize(self, ir)
    }

    fn name(&self) -> &str {
        O::name(self)
    }

    fn llvm_release(&self) -> u32 {
        O::llvm_release(self)
    }
}

pub(super) fn spec_of(optimizer: impl Optimizer) -> Result<Spec, Error> {
    let (name, dialect) = (optimizer.name().to_owned(), dialect_of(optimizer.llvm_release())?);
    Ok(Spec::custom(name, dialect, move |ir| optimizer.optimize(ir)))
}
