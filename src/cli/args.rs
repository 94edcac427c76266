//! The arguments that several subcommands share.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::ensure;
use misfold_driver::{Flags, Limits, Run, Spec, catalogue};
use misfold_ir::Dialect;

use super::note;
use crate::test_file::Optimizers;

/// A number further ahead than this is a slip of the finger.
const RELEASES_TO_COME: u32 = 20;

// With none of the first three: the newest LLVM installed, else the Rust toolchain's, else ours.
#[derive(clap::Args, Clone, Debug, Default)]
#[command(next_help_heading = "Optimizer (by default the newest LLVM installed, else Rust's)")]
pub struct OptimizerArgs {
    /// An installed release such as 19, `rustc` for the Rust toolchain's own, or the path of a
    /// build tree or a libLLVM
    #[arg(long, value_name = "WHICH", group = "optimizer")]
    llvm: Option<String>,
    /// A command that is run as `COMMAND -S -passes=P`, with IR on stdin and stdout
    #[arg(long, value_name = "COMMAND", group = "optimizer")]
    opt: Option<String>,
    /// misfold's own small optimizer
    #[arg(long, group = "optimizer")]
    builtin: bool,
    /// Switch on a planted fault of the built-in optimizer (see `misfold faults`)
    #[arg(long = "fault", value_name = "NAME", requires = "builtin", conflicts_with_all = ["llvm", "opt"])]
    faults: Vec<String>,
    /// A pass plugin to load, built for the same LLVM
    #[arg(long = "plugin", value_name = "FILE", conflicts_with = "builtin")]
    plugins: Vec<PathBuf>,
    /// The LLVM release whose syntax and rules apply, if the optimizer does not say
    #[arg(long, value_name = "N", value_parser = parse_dialect)]
    pub dialect: Option<Dialect>,
    /// The target triple, which also decides the data layout
    #[arg(long)]
    triple: Option<String>,
    /// The CPU whose costs steer the passes, as `opt -mcpu` names it
    #[arg(long)]
    cpu: Option<String>,
    /// An option for LLVM, such as -force-vector-width=4
    #[arg(long = "llvm-arg", value_name = "ARG", allow_hyphen_values = true)]
    llvm_args: Vec<String>,
    /// How much CPU time the optimizer may take for each 100 kB of IR [default: 2s]
    #[arg(long, value_name = "TIME", value_parser = parse_duration)]
    opt_timeout: Option<Duration>,
    /// How much memory it may use, or 0 for no limit [default: 200 and more for a large module;
    /// 4096 for --opt]
    #[arg(long, value_name = "MIB")]
    opt_memory: Option<u64>,
}

impl OptimizerArgs {
    /// LLVM's tests of its passes, if `--llvm` names a CMake build tree whose sources are at hand.
    pub fn llvm_tests(&self) -> Option<PathBuf> {
        let path = Path::new(self.llvm.as_ref()?);
        // It may also name the library, in the tree's `lib`.
        let tree = if path.is_dir() { path } else { path.parent()?.parent()? };
        let cache = std::fs::read_to_string(tree.join("CMakeCache.txt")).ok()?;
        let sources =
            cache.lines().find_map(|it| it.strip_prefix("CMAKE_HOME_DIRECTORY:INTERNAL="));
        Some(Path::new(sources?).join("test/Transforms")).filter(|tests| tests.is_dir())
    }

    /// Whether the user chose an optimizer.
    pub fn is_named(&self) -> bool {
        self.llvm.is_some() || self.opt.is_some() || self.builtin
    }

    pub fn spec(&self) -> anyhow::Result<Spec> {
        self.spec_or(|| Ok(Spec::best()?))
    }

    /// `default` gives the optimizer if none is named.
    pub fn spec_or(&self, default: impl FnOnce() -> anyhow::Result<Spec>) -> anyhow::Result<Spec> {
        let mut spec = match (&self.llvm, &self.opt, self.dialect) {
            (Some(which), ..) => Spec::llvm(which)?,
            (_, Some(command), dialect) => Spec::command(command, dialect)?,
            (.., dialect) if self.builtin => {
                Spec::builtin_for(&self.faults, dialect.unwrap_or_default())?
            }
            _ => default()?,
        };
        if let Some(dialect) = self.dialect {
            let name = spec.name();
            ensure!(
                dialect == spec.dialect(),
                "--dialect {dialect} does not fit {name}; `--llvm {dialect}` chooses that release"
            );
        }
        if spec.dialect() > Dialect::NEWEST {
            let (release, newest) = (spec.dialect(), Dialect::NEWEST);
            note!(
                "note: LLVM {release} is newer than misfold knows, so the rules of {newest} apply"
            );
        }
        let was_library = spec.is_library();
        spec = spec.with_plugins(&self.plugins)?;
        if was_library && !spec.is_library() {
            let name = spec.name();
            note!(
                "note: a worker cannot load plugins here, so {name} runs: slower, and with no coverage"
            );
        }
        let (triple, cpu) = (self.triple.clone(), self.cpu.clone());
        spec.flags = Flags { triple, cpu, llvm_args: self.llvm_args.clone() };
        spec.limits = Limits {
            time: self.opt_timeout.unwrap_or(spec.limits.time),
            memory_mib: self.opt_memory.or(spec.limits.memory_mib),
        };
        Ok(spec)
    }
}

pub fn parse_dialect(text: &str) -> Result<Dialect, String> {
    let (oldest, newest) = (Dialect::OLDEST, Dialect::NEWEST);
    let plausible = oldest..=Dialect(newest.0 + RELEASES_TO_COME);
    let dialect = text.parse().map(Dialect).ok().filter(|it| plausible.contains(it));
    dialect.ok_or_else(|| {
        format!("expected an LLVM release from {oldest} to {newest}, or one to come")
    })
}

/// A time such as `90s`, `10m` or `1h30m`. A bare number is in seconds.
pub fn parse_duration(text: &str) -> Result<Duration, String> {
    let time = match text.parse() {
        Ok(seconds) => Duration::try_from_secs_f64(seconds).ok(),
        Err(_) => humantime::parse_duration(text).ok(),
    };
    let time = time.filter(|time| !time.is_zero());
    time.ok_or_else(|| "expected a time above zero, such as 90s, 10m or 1h30m".into())
}

/// The runs that `--passes` asks for, once the optimizer has accepted each.
pub fn validated(passes: &[String], optimizers: &mut Optimizers) -> anyhow::Result<Vec<Run>> {
    let validate = |pipeline: &String| {
        let run = optimizers.run_of(pipeline)?;
        if let Some(objection) = catalogue::objection(&run.pipeline.parse()?) {
            note!("warning: {objection}, so what is reported may not be a bug");
        }
        Ok(run)
    };
    passes.iter().map(validate).collect()
}
