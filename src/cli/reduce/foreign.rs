//! The flags of llvm-reduce that mean nothing here. One that only tunes its search draws a warning,
//! and one that would change what is read, written or tried is refused.

use clap::{Arg, ArgAction, ArgMatches, Command};

use crate::cli::note;

const OWN_STEPS: &str = "misfold has steps of its own, and runs them all";
const ONLY_TEXT: &str = "misfold reads and writes only textual IR";

/// Each flag, whether it takes a value, whether it is refused, and why it does not apply.
const FLAGS: [(&str, bool, bool, &str); 13] = [
    ("delta-passes", true, true, OWN_STEPS),
    ("skip-delta-passes", true, true, OWN_STEPS),
    ("print-delta-passes", false, true, OWN_STEPS),
    ("output-bitcode", false, true, ONLY_TEXT),
    ("write-tmp-files-as-bitcode", false, true, ONLY_TEXT),
    ("ir-passes", true, false, "misfold runs no LLVM passes to reduce"),
    ("mtriple", true, false, "it is for machine IR"),
    ("print-invalid-reduction-machine-verifier-errors", false, false, "it is for machine IR"),
    ("abort-on-invalid-reduction", false, false, "an invalid candidate is never tested"),
    ("aggressive-named-md-reduction", false, false, "all named metadata is reduced"),
    ("reduce-callsite-inline-threshold", true, false, "a function is inlined at its only use"),
    ("starting-granularity-level", true, false, "the size of chunks adapts"),
    ("skip-verify-interesting-after-counting-chunks", false, false, "no such test is made"),
];

pub struct ForeignArgs(ArgMatches);

impl ForeignArgs {
    pub fn explain(&self) -> anyhow::Result<()> {
        let language = self.0.get_one::<String>("language");
        anyhow::ensure!(language.is_none_or(|it| it == "ir"), "-x does not apply: {ONLY_TEXT}");
        let given = FLAGS.into_iter().filter(|entry| self.0.contains_id(entry.0));
        for (flag, _, is_refused, why) in given {
            anyhow::ensure!(!is_refused, "--{flag} does not apply: {why}");
            note!("warning: --{flag} does not apply, and is ignored: {why}");
        }
        Ok(())
    }
}

impl clap::Args for ForeignArgs {
    fn augment_args(command: Command) -> Command {
        let flags = FLAGS.map(|(flag, takes_value, ..)| {
            let arg = Arg::new(flag).long(flag).hide(true).action(ArgAction::Append);
            if takes_value { arg } else { arg.num_args(0..=1).require_equals(true) }
        });
        command.args(flags).arg(Arg::new("language").short('x').hide(true))
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl clap::FromArgMatches for ForeignArgs {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        Ok(ForeignArgs(matches.clone()))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        self.0.clone_from(matches);
        Ok(())
    }
}
