//! The flags that name a baseline.

use std::sync::Arc;

use misfold_driver::Spec;

#[derive(clap::Args)]
#[command(next_help_heading = "Baseline (to report only what it gets right)")]
pub struct BaselineArgs {
    /// The LLVM to compare with, named as for --llvm
    #[arg(long, value_name = "WHICH", conflicts_with = "baseline_opt")]
    baseline: Option<String>,
    /// The command to compare with, which is run as --opt is
    #[arg(long, value_name = "COMMAND")]
    baseline_opt: Option<String>,
}

impl BaselineArgs {
    /// `spec` with the baseline, if one is named.
    pub fn attach(&self, mut spec: Spec) -> anyhow::Result<Spec> {
        let baseline = match (&self.baseline, &self.baseline_opt) {
            (Some(which), _) => Spec::llvm(which)?,
            // A command that does not name its release is taken to be of the one under test.
            (_, Some(command)) => Spec::command(command, None)
                .or_else(|_| Spec::command(command, Some(spec.dialect())))?,
            _ => return Ok(spec),
        };
        baseline.start().validate("verify")?;
        spec.baseline = Some(Arc::new(baseline));
        Ok(spec)
    }
}
