//! A user's test, under llvm-reduce's contract: the file is the last argument, and exit 0 means
//! that it is interesting.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

use anyhow::{Context, bail, ensure};
use indicatif::ProgressBar;
use misfold_ir::Module;
use misfold_reducer::Predicate;

use crate::cli::output::counted;
use crate::cli::{note, parse_duration};

/// The time limit on the input. Candidates get [`TIME_MARGIN`] times what the input took.
const FIRST_LIMIT: Duration = Duration::from_secs(30);
const TIME_MARGIN: u32 = 10;
const LEAST_LIMIT: Duration = Duration::from_secs(2);
/// The input is tested this often to see if the test is flaky: the most, if that is quick.
const REPEATS: std::ops::Range<u32> = 3..8;
const QUICK: Duration = Duration::from_millis(200);

#[derive(clap::Args)]
#[command(next_help_heading = "In place of llvm-reduce")]
pub struct ScriptArgs {
    /// A program that is given a file as its last argument, and exits 0 if that is interesting
    #[arg(long, value_name = "SCRIPT")]
    test: Option<PathBuf>,
    /// An argument for it, before the file
    #[arg(long = "test-arg", value_name = "ARG", allow_hyphen_values = true, requires = "test")]
    test_args: Vec<OsString>,
    /// How long it may take [default: 30s on the input, then ten times what that took, at least 2s]
    #[arg(long, value_name = "TIME", value_parser = parse_duration, requires = "test")]
    test_timeout: Option<Duration>,
    /// Stop after this many rounds of all the steps [default: when a round gains nothing]
    #[arg(long, value_name = "N", requires = "test")]
    pub max_pass_iterations: Option<u32>,
    /// Let LLVM's tools symbolize their crashes, which is slow
    #[arg(long, requires = "test")]
    preserve_debug_environment: bool,
}

impl ScriptArgs {
    pub fn is_given(&self) -> bool {
        self.test.is_some()
    }
}

pub struct Script<'a> {
    args: &'a ScriptArgs,
    program: PathBuf,
    limit: Duration,
    runs: AtomicU64,
    timeouts: AtomicU64,
}

pub struct Job<'a> {
    script: &'a Script<'a>,
    progress: &'a ProgressBar,
}

impl Predicate for Job<'_> {
    type Evidence = ();
    type Error = anyhow::Error;

    fn test(&mut self, candidate: &Module) -> anyhow::Result<Option<()>> {
        let runs = self.script.runs.fetch_add(1, Ordering::Relaxed);
        self.progress.set_prefix(format!("{}, ", counted(runs, "test")));
        Ok(self.script.accepts(candidate.to_string().as_bytes())?.then_some(()))
    }
}

impl<'a> Script<'a> {
    /// The script, once it has shown that it can guide a reduction of `module`, read from `file`.
    pub fn vetted(args: &'a ScriptArgs, module: &Module, file: &Path) -> anyhow::Result<Self> {
        let named = args.test.clone().unwrap_or_default();
        // A bare name is a file here, as for llvm-reduce, before it is one on the PATH.
        let program = if named.is_file() { Path::new(".").join(named) } else { named };
        let limit = args.test_timeout.unwrap_or(FIRST_LIMIT);
        let (runs, timeouts) = Default::default();
        let mut script = Script { args, program, limit, runs, timeouts };
        let (text, start) = (module.to_string(), Instant::now());
        let advice = "--test-timeout gives it longer";
        let timed_out = || format!("the test timed out on the input after {limit:?}; {advice}");
        let first = script.run(text.as_bytes())?.with_context(timed_out)?;
        let took = start.elapsed();
        for repeat in 1..REPEATS.end {
            if repeat < REPEATS.start || start.elapsed() < QUICK {
                let agrees = script.accepts(text.as_bytes())? == first.status.success();
                ensure!(agrees, "the test is flaky: it gave different answers for the same input");
            }
        }
        if !first.status.success() {
            return script.explain_refusal(&first, module, file);
        }
        script.limit = args.test_timeout.unwrap_or((took * TIME_MARGIN).max(LEAST_LIMIT));
        ensure!(
            !script.accepts(b"")?,
            "the test also accepts an empty module, so nothing would be left; it must exit 0 only for what is interesting"
        );
        Ok(script)
    }

    fn explain_refusal<T>(
        &self,
        output: &Output,
        module: &Module,
        file: &Path,
    ) -> anyhow::Result<T> {
        let said = String::from_utf8_lossy(&output.stderr);
        let mut last: Vec<_> =
            said.lines().rev().take(5).map(|line| format!("\n  {line}")).collect();
        last.reverse();
        let (label, last, status) = (file.display(), last.concat(), output.status);
        ensure!(
            !self.accepts(&misfold_ir::read_text(file)?)?,
            "{label} is not interesting once it is printed again, for LLVM {}: the test depends on \
             comments or spelling, or needs another --dialect{last}",
            module.dialect
        );
        bail!("{label} is not interesting: the test ended with {status}{last}")
    }

    pub fn job<'j>(&'j self, progress: &'j ProgressBar) -> Job<'j> {
        Job { script: self, progress }
    }

    /// Catches a test that is flaky too seldom to show it on the input.
    pub fn confirm(&self, result: &Module) -> anyhow::Result<()> {
        let text = result.to_string();
        for _ in 1..REPEATS.start {
            ensure!(
                self.accepts(text.as_bytes())?,
                "the test is flaky: it now rejects the result that it accepted"
            );
        }
        Ok(())
    }

    pub fn warn_of_timeouts(&self) {
        let (count, limit) = (self.timeouts.load(Ordering::Relaxed), self.limit);
        if count > 0 {
            let tests = counted(count, "test");
            note!("warning: {tests} timed out after {limit:.1?}, and counted as not interesting");
        }
    }

    fn accepts(&self, text: &[u8]) -> anyhow::Result<bool> {
        Ok(self.run(text)?.is_some_and(|output| output.status.success()))
    }

    /// `None` if it timed out. The file has a folder of its own, for whatever the script leaves.
    fn run(&self, text: &[u8]) -> anyhow::Result<Option<Output>> {
        let folder = tempfile::tempdir().context("cannot make a folder for candidates")?;
        let file = folder.path().join("candidate.ll");
        fs::write(&file, text).context("cannot write a candidate")?;
        let mut command = Command::new(&self.program);
        command.args(&self.args.test_args).arg(file);
        if !self.args.preserve_debug_environment {
            command.envs([("LLVM_DISABLE_CRASH_REPORT", "1"), ("LLVM_DISABLE_SYMBOLIZATION", "1")]);
        }
        let output = misfold_driver::run_limited(command, b"", self.limit)
            .with_context(|| format!("cannot run the test {}", self.program.display()))?;
        self.timeouts.fetch_add(output.is_none().into(), Ordering::Relaxed);
        Ok(output)
    }
}
