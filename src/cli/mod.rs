//! The command line. Each subcommand has a file with its `Args` and its `run`.

mod analyze;
mod args;
mod baseline;
mod check;
mod compare;
mod coverage;
mod faults;
mod fuzz;
mod generate;
mod import;
mod opt;
mod output;
mod passes;
mod reduce;
mod run;
mod solver;
mod triage;

use std::ffi::OsString;
use std::process::ExitCode;

use clap::{Parser, Subcommand};

pub(crate) use self::args::{OptimizerArgs, parse_dialect, parse_duration};
pub(crate) use self::output::{note, out, outln, print_json};
pub(crate) use crate::test_file::ll_files;

/// The subcommands that stand in for one of LLVM's tools, whose long flags have one dash.
const SINGLE_DASH: &[&str] = &["opt", "reduce"];

/// Finds the places where an LLVM IR optimizer changes what a program does.
#[derive(Parser)]
#[command(name = "misfold", version, max_term_width = 100)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Run a campaign: generate functions, optimize them, and reduce what goes wrong
    Fuzz(fuzz::Args),
    /// Optimize files, and judge every function in them
    Check(check::Args),
    /// Judge a target module against a source module, or @tgt against @src
    Compare(compare::Args),
    /// Run a function in the reference interpreter
    Run(run::Args),
    /// Print the test functions that a campaign starts from, as one module
    Generate(generate::Args),
    /// Shrink a file while an optimizer fails on it, or while a script accepts it
    Reduce(reduce::Args),
    /// List the passes that a campaign runs, and those that it leaves out
    Passes(passes::Args),
    /// Count the blocks of LLVM that files reach, and list the largest gaps
    Coverage(coverage::Args),
    /// List, analyse, replay, mute, export, report, merge and import the findings in a folder
    Triage(triage::Args),
    /// Run the built-in optimizer, with the flags of LLVM's opt
    Opt(opt::Args),
    /// List the faults that the built-in optimizer can switch on, each with its pipeline
    Faults(faults::Args),
}

impl Command {
    fn run(self) -> anyhow::Result<Exit> {
        match self {
            Command::Fuzz(args) => fuzz::run(args),
            Command::Check(args) => check::run(args),
            Command::Compare(args) => compare::run(args),
            Command::Run(args) => run::run(args),
            Command::Generate(args) => generate::run(args),
            Command::Reduce(args) => reduce::run(args),
            Command::Passes(args) => passes::run(args),
            Command::Coverage(args) => coverage::run(args),
            Command::Triage(args) => triage::run(args),
            Command::Opt(args) => opt::run(args),
            Command::Faults(args) => faults::run(args),
        }
    }
}

/// How a command ended. An error ends it with 2.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Exit {
    Done = 0,
    Bug = 1,
    Inconclusive = 3,
}

pub fn main() -> ExitCode {
    let result = Cli::parse_from(arguments()).command.run();
    misfold_harness::stop_runners();
    match result {
        Ok(exit) => ExitCode::from(exit as u8),
        Err(error) => {
            note!("error: {}", describe(&error));
            ExitCode::from(2)
        }
    }
}

/// The error and its causes, without a cause that the message has already quoted.
fn describe(error: &anyhow::Error) -> String {
    let causes = error.chain().skip(1).map(ToString::to_string);
    causes.fold(error.to_string(), |message, cause| {
        if message.contains(&cause) { message } else { format!("{message}: {cause}") }
    })
}

/// The arguments, with a second dash on each of the subcommand's own long flags that lacks one.
fn arguments() -> Vec<OsString> {
    let mut words: Vec<_> = std::env::args_os().collect();
    let Some(name) = SINGLE_DASH.iter().find(|&name| words.get(1).is_some_and(|word| word == name))
    else {
        return words;
    };
    let cli = <Cli as clap::CommandFactory>::command();
    let flags: Vec<_> =
        cli.find_subcommand(name).into_iter().flat_map(|c| c.get_arguments()).collect();
    let mut is_value = false;
    for word in &mut words[2..] {
        let text = word.to_str().unwrap_or_default().to_owned();
        let long = text.trim_start_matches('-').split('=').next().unwrap_or_default();
        let flag = flags.iter().find(|flag| {
            flag.get_long() == Some(long)
                || flag.get_all_aliases().unwrap_or_default().contains(&long)
        });
        let flag = flag.filter(|_| text.starts_with('-') && !is_value);
        is_value =
            flag.is_some_and(|flag| flag.is_allow_hyphen_values_set() && !text.contains('='));
        if flag.is_some() && !text.starts_with("--") {
            *word = format!("-{text}").into();
        }
    }
    words
}
