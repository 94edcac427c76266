//! `misfold fuzz`: sets up a campaign, shows its progress, and sums it up.

mod bar;
mod diff;
mod focus;
mod summary;

use std::mem;
use std::num::NonZero;
use std::path::PathBuf;
use std::sync::Arc;
use std::thread;
use std::time::{Duration, Instant};

use anyhow::ensure;
use misfold_driver::{Coverage, Spec, host_triple, stop_on_signals};
use misfold_triage::{Plan, Store, Triage};

use self::bar::Bar;
use self::focus::FocusArgs;
use self::summary::{Summary, heading};
use super::args::validated;
use super::baseline::BaselineArgs;
use super::output::{aside, counted};
use super::{Exit, OptimizerArgs, ll_files, note, parse_duration, print_json};
use crate::campaign::{
    Aim, Campaign, Cases, Corpus, Cursor, Guide, Processors, Rewrites, Schedule, pinned_platform,
};
use crate::test_file::Optimizers;

const DEFAULT_TIME: Duration = Duration::from_secs(60);
const DEFAULT_FEEDBACK: Switch = Switch::Off;

#[derive(clap::Args)]
pub struct Args {
    /// A pipeline to test, as `opt -passes=` spells it. Repeat it to take turns over several
    /// [default: all that `misfold passes` lists]
    #[arg(long, value_name = "PIPELINE")]
    passes: Vec<String>,
    /// How long to run, such as 90s, 10m or 8h [default: 60s]
    #[arg(long, value_parser = parse_duration)]
    time: Option<Duration>,
    /// How many test functions to run, over all shards together
    #[arg(long, value_name = "N")]
    cases: Option<u64>,
    /// The same seed gives the same cases, or the next ones in a folder that has seen it
    /// [default: random]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// How many optimizers to run at once [default: one for each core]
    #[arg(long, short, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    jobs: Option<u16>,
    /// Where findings are kept
    #[arg(long, value_name = "DIR", default_value = "misfold-out")]
    out: PathBuf,
    /// Mutate these .ll files or folders, under their RUN lines unless --passes is given
    #[arg(long, value_name = "PATH", num_args = 1..)]
    corpus: Vec<PathBuf>,
    /// Run only part I of N, counted from 0. Give every part the same --seed
    #[arg(long, value_name = "I/N", value_parser = parse_shard, default_value = "0/1")]
    shard: (u64, u64),
    /// Slice out, keep and sweep around what reaches new blocks of LLVM. It is off under --cases
    #[arg(long)]
    feedback: Option<Switch>,
    /// Leave out the rewrites that ship with misfold, and the sweeps around them
    #[arg(long)]
    no_rewrites: bool,
    /// Stop after this many new findings
    #[arg(long, value_name = "N")]
    max_findings: Option<NonZero<usize>>,
    /// Leave failing cases pending, for a later campaign to reduce
    #[arg(long)]
    no_reduce: bool,
    /// Exit with 1 if a failure is unlike any stored finding, whether or not it was reduced in time
    #[arg(long, conflicts_with = "no_reduce")]
    fail_on_new: bool,
    /// Print the summary as one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    optimizer: OptimizerArgs,
    #[command(flatten)]
    baseline: BaselineArgs,
    #[command(flatten)]
    focus: FocusArgs,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Switch {
    On,
    Off,
}

fn parse_shard(text: &str) -> Result<(u64, u64), &'static str> {
    let number = |text: &str| text.parse::<u32>().ok().map(u64::from);
    let shard = text.split_once('/').and_then(|(index, count)| number(index).zip(number(count)));
    shard.filter(|(index, count)| index < count).ok_or("expected I/N with I below N, such as 0/4")
}

pub fn run(args: Args) -> anyhow::Result<Exit> {
    let (campaign, passes) = args.campaign()?;
    let interrupt = stop_on_signals();
    aside(args.json, &heading(&campaign, &passes))?;

    let watcher = Bar::new(&campaign);
    let ending = campaign.run(&watcher, interrupt);
    watcher.finish();
    let summary = Summary::new(&campaign, ending?, &args.out)?;
    summary.snapshot.damage.iter().for_each(|damage| note!("warning: {damage}"));
    summary.snapshot.notes.iter().for_each(|note| note!("warning: {note}"));
    if args.json {
        summary.warning().inspect(|warning| note!("warning: {warning}"));
        print_json(&summary.as_json()?)?;
    } else {
        summary.print()?;
    }
    Ok(if args.fail_on_new && campaign.triage.has_news() { Exit::Bug } else { summary.exit() })
}

impl Args {
    /// The campaign, and a phrase for its passes. All usage is checked before the folder is made.
    fn campaign(&self) -> anyhow::Result<(Campaign, String)> {
        let (requested, spec) = (Instant::now(), self.spec()?);
        // Both compilers have to be able to read each case.
        let dialect = spec.baseline.iter().map(|it| it.dialect()).fold(spec.dialect(), Ord::min);
        let seed = self.seed.unwrap_or_else(|| u64::from(random_seed()));
        let (schedule, mut passes) = self.schedule(&spec, seed)?;
        let (files, obey_run_lines) = (ll_files(&self.corpus)?, self.passes.is_empty());
        let (focused, texts) = self.focus.aim(&spec)?;
        let mut corpus = Vec::new();
        if !files.is_empty() || !texts.is_empty() {
            let count = counted((files.len() + texts.len()) as u64, "file");
            let source = Corpus { files, named: &self.corpus, texts, obey_run_lines, dialect };
            corpus = source.load(&spec, &|message| note!("warning: {message}"))?;
            if corpus.iter().any(|entry| entry.pipeline.is_some()) {
                passes = "those of the RUN lines".into();
            }
            passes += &format!(", on mutants of {count}");
        } else if let Some(tests) = self.optimizer.llvm_tests() {
            let tests = tests.display();
            note!(
                "note: this build's tests are in {tests}; give --corpus a folder of them to mutate those"
            );
        }
        let (flags, platform) = (spec.flags.clone(), pinned_platform(&spec)?);
        let processors = Processors::for_schedule(&spec, &schedule)?;
        let mut rewrites = Rewrites::default();
        if !self.no_rewrites && corpus.is_empty() && !spec.is_builtin() {
            rewrites = Rewrites::shipped(&schedule, &flags, seed);
        }
        // A focus sweeps only around those that reach it.
        let to_survey =
            if focused.is_some() { mem::take(&mut rewrites) } else { Rewrites::default() };
        let cases = Cases {
            seed,
            dialect,
            flags,
            schedule,
            corpus,
            rewrites,
            platform,
            processors,
            focus: None,
        };

        let corpus = self.corpus.iter().map(|path| path.display().to_string());
        let recipe =
            [self.passes.clone(), spec.flags.to_args(), corpus.collect()].concat().join(" ");
        let plan = Plan { seed, shard: self.shard, recipe };
        let triage = Triage::new(Store::create(&self.out)?, spec.clone(), plan, !self.no_reduce)?;
        let triage = triage.with_regressions(misfold_seeds::REGRESSIONS);
        // A run of so many cases has to be repeatable, unless it is asked to aim.
        let follows_differences =
            spec.baseline.is_some() && self.cases.is_none() && self.feedback != Some(Switch::Off);
        let (spec, coverage, aim) = match focused {
            Some((spec, focus)) => (spec, None, Some(Aim::new(Some(focus), &to_survey, seed))),
            None if spec.baseline.is_some() => {
                (spec, None, follows_differences.then(|| Aim::new(None, &to_survey, seed)))
            }
            None => {
                let (spec, coverage) = self.measured(spec);
                (spec, coverage, None)
            }
        };
        let is_guided =
            coverage.is_some() && self.feedback.unwrap_or(DEFAULT_FEEDBACK) == Switch::On;
        let guide = is_guided.then(|| Guide::new(Store::open(&self.out)?, &cases)).transpose()?;
        let next = triage.resume_point();
        let end = next.saturating_add(self.cases.unwrap_or(u64::MAX));
        let cores = || thread::available_parallelism().map_or(1, NonZero::get);
        let campaign = Campaign {
            spec,
            cases,
            cursor: Cursor { next, end, shard: self.shard },
            triage,
            coverage,
            guide,
            aim,
            jobs: self.jobs.map_or_else(cores, usize::from),
            time: self.time.or(self.cases.is_none().then_some(DEFAULT_TIME)),
            requested,
            max_findings: self.max_findings.map(NonZero::get),
            reduces: !self.no_reduce,
        };
        Ok((campaign, passes))
    }

    fn spec(&self) -> anyhow::Result<Spec> {
        let mut spec = self.baseline.attach(self.optimizer.spec()?)?;
        // A CPU belongs to one architecture, so batches cannot draw their own.
        if spec.flags.cpu.is_some() && self.corpus.is_empty() {
            spec.flags.triple.get_or_insert_with(host_triple);
        }
        Ok(spec)
    }

    /// The spec with coverage, where that can be had. A run of so many cases stays without, since
    /// it has to be repeatable.
    fn measured(&self, spec: Spec) -> (Spec, Option<Arc<Coverage>>) {
        let is_asked = self.feedback.unwrap_or(DEFAULT_FEEDBACK) == Switch::On;

        let why = match self.cases.is_none().then(|| spec.with_coverage()) {
            Some(Ok((spec, coverage))) => return (spec, Some(coverage)),
            Some(Err(error)) => error.to_string(),
            None => "--cases is given".into(),
        };
        if is_asked {
            note!("note: the campaign runs unguided, since {why}");
        }
        (spec, None)
    }

    fn schedule(&self, spec: &Spec, seed: u64) -> anyhow::Result<(Schedule, String)> {
        if self.passes.is_empty() {
            let catalogue = spec.start().catalogue()?;
            let count = catalogue.run.len();
            ensure!(count > 0, "{} has none of LLVM's passes; give --passes", spec.name());
            let phrase = format!("{count} alone and in random sequences (see `misfold passes`)");
            let schedule = Schedule::of_catalogue(&catalogue, seed);
            let are_libraries = spec.is_library() && spec.baseline.iter().all(|it| it.is_library());
            if are_libraries && !spec.has_plugin() && self.corpus.is_empty() {
                return Ok((schedule.with_codegen(), phrase + ", and the code generators"));
            }
            return Ok((schedule, phrase));
        }
        let runs = validated(&self.passes, &mut Optimizers::new(spec))?;
        let pipelines: Vec<_> = runs.into_iter().map(|run| run.pipeline).collect();
        let phrase = pipelines.join("; ");
        Ok((Schedule::of_pipelines(pipelines), phrase))
    }
}

/// Short enough to type again.
fn random_seed() -> u32 {
    use rand::{Rng, SeedableRng};
    rand_pcg::Pcg32::from_os_rng().random()
}
