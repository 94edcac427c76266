//! Single test cases, as text.

use misfold_ir::Dialect;
use misfold_seeds::Platform;

use super::optimizer::DEFAULT_RELEASE;
use super::{Error, dialect_of};

/// Writes valid modules, each of one test function with its globals and callees.
///
/// The same seed or bytes give the same module, within one version of misfold.
///
/// ```
/// let generator = misfold::Generator::for_llvm(19)?.focus("licm");
/// assert!(generator.case(7).contains("define "));
/// # Ok::<(), misfold::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Generator {
    dialect: Dialect,
    focus: String,
}

/// A bit of everything, for LLVM 22.
impl Default for Generator {
    fn default() -> Generator {
        Generator { dialect: Dialect(DEFAULT_RELEASE), focus: String::new() }
    }
}

impl Generator {
    /// A bit of everything, in the syntax of this release.
    pub fn for_llvm(release: u32) -> Result<Generator, Error> {
        Ok(Generator { dialect: dialect_of(release)?, ..Generator::default() })
    }

    /// Favours what these passes of LLVM work on, such as `"instcombine"` or `"gvn,licm"`. Names
    /// that misfold does not know have no effect.
    #[must_use]
    pub fn focus(self, passes: &str) -> Generator {
        Generator { focus: passes.to_owned(), ..self }
    }

    /// The case that a seed stands for.
    pub fn case(&self, seed: u64) -> String {
        let platform = Platform::for_batch(seed, seed, self.dialect);
        self.inner().module(seed, [0], &platform).to_string()
    }

    /// The case that a fuzzing engine's input stands for. Any bytes will do, and a small change
    /// to them usually makes a small change to the case.
    pub fn case_from_bytes(&self, bytes: &[u8]) -> String {
        self.inner().module_from_bytes(bytes).to_string()
    }

    fn inner(&self) -> misfold_seeds::Generator {
        misfold_seeds::Generator::new(&self.focus, self.dialect)
    }
}
