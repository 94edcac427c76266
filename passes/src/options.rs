//! What a run of the optimizer can be told, and the `opt` flags that say it.

use crate::Faults;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Options {
    pub faults: Faults,
    /// LICM hoists nothing from a block that more paths than this lead away from.
    pub licm_divergence_threshold: u32,
    /// Runs `verify<memoryssa>` after every pass.
    pub verify_memoryssa: bool,
}

impl Default for Options {
    fn default() -> Self {
        Options {
            faults: Faults::default(),
            licm_divergence_threshold: 50,
            verify_memoryssa: false,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum FlagError {
    #[error(
        "the built-in optimizer has no flag `{0}`; \
         it has -licm-divergence-threshold=N and -verify-memoryssa"
    )]
    Unknown(String),
    #[error("`{0}` needs a whole number, as in -licm-divergence-threshold=50")]
    NotANumber(String),
}

impl Options {
    /// Applies a flag that has one dash or two, and any value after `=`.
    pub fn set_flag(&mut self, flag: &str) -> Result<(), FlagError> {
        let (name, value) = flag.split_once('=').unwrap_or((flag, ""));
        match name.trim_start_matches('-') {
            "licm-divergence-threshold" => {
                self.licm_divergence_threshold =
                    value.parse().map_err(|_| FlagError::NotANumber(flag.into()))?;
            }
            "verify-memoryssa" if value.is_empty() => self.verify_memoryssa = true,
            _ => return Err(FlagError::Unknown(flag.into())),
        }
        Ok(())
    }
}
