//! `misfold fuzz`: sets up a campaign, shows its progress, and sums it up.

use std::num::NonZero;
use std::path::PathBuf;
use std::sync::Arc;
use std::thread;
use std::time::Duration;

use anyhow::ensure;
use indicatif::{HumanCount, ProgressBar, ProgressStyle};
use misfold_driver::{Coverage, Spec, host_triple, stop_on_signals};
use misfold_triage::{Filed, Plan, Snapshot, Store, Tally, Triage};
use serde_json::json;

use super::args::validated;
use super::output::{aside, counted, describe_tally};
use super::{Exit, OptimizerArgs, ll_files, note, outln, parse_duration, print_json};
use crate::campaign::{
    Campaign, Cases, Corpus, Cursor, Ending, Guide, Processors, Schedule, Watcher, pinned_platform,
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
    /// Keep and mutate the cases that reach new blocks of LLVM. It is off under --cases
    #[arg(long)]
    feedback: Option<Switch>,
    /// Stop after this many new findings
    #[arg(long, value_name = "N")]
    max_findings: Option<NonZero<usize>>,
    /// Leave failing cases pending, for a later campaign to reduce
    #[arg(long)]
    no_reduce: bool,
    /// Exit with 1 if a new finding was stored
    #[arg(long, conflicts_with = "no_reduce")]
    fail_on_new: bool,
    /// Print the summary as one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    optimizer: OptimizerArgs,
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
    watcher.bar.finish_and_clear();
    let (ending, snapshot) = (ending?, campaign.triage.snapshot()?);
    let total: Tally = ending.passes.values().sum();
    snapshot.damage.iter().for_each(|damage| note!("warning: {damage}"));
    if args.json {
        print_json(&as_json(&campaign, &ending, &total, &snapshot)?)?;
    } else {
        summarize(&campaign, &ending, &total, &snapshot)?;
    }
    Ok(if args.fail_on_new && campaign.triage.new_findings() > 0 {
        Exit::Bug
    } else if total.judged + total.failed + ending.reduced == 0 {
        Exit::Inconclusive
    } else {
        Exit::Done
    })
}

impl Args {
    /// The campaign, and a phrase for its passes. All usage is checked before the folder is made.
    fn campaign(&self) -> anyhow::Result<(Campaign, String)> {
        let spec = self.spec()?;
        let seed = self.seed.unwrap_or_else(|| u64::from(random_seed()));
        let (schedule, mut passes) = self.schedule(&spec, seed)?;
        let (files, obey_run_lines) = (ll_files(&self.corpus)?, self.passes.is_empty());
        let mut corpus = Vec::new();
        if !files.is_empty() {
            let count = counted(files.len() as u64, "file");
            let source = Corpus { files, named: &self.corpus, obey_run_lines };
            corpus = source.load(&spec, &|message| note!("warning: {message}"))?;
            if corpus.iter().any(|entry| entry.pipeline.is_some()) {
                passes = "those of the RUN lines".into();
            }
            passes += &format!(", on mutants of {count}");
        }
        let (dialect, flags, platform) =
            (spec.dialect(), spec.flags.clone(), pinned_platform(&spec)?);
        let processors = Processors::for_schedule(&spec, &schedule)?;
        let cases =
            Cases { seed, dialect, flags, schedule, corpus, platform, processors, focus: None };

        let corpus = self.corpus.iter().map(|path| path.display().to_string());
        let recipe =
            [self.passes.clone(), spec.flags.to_args(), corpus.collect()].concat().join(" ");
        let plan = Plan { seed, shard: self.shard, recipe };
        let triage = Triage::new(Store::create(&self.out)?, spec.clone(), plan, !self.no_reduce)?;
        let (spec, coverage) = self.measured(spec);
        let is_guided =
            coverage.is_some() && self.feedback.unwrap_or(DEFAULT_FEEDBACK) == Switch::On;
        let guide = is_guided.then(|| Guide::new(Store::open(&self.out)?, seed)).transpose()?;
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
            jobs: self.jobs.map_or_else(cores, usize::from),
            time: self.time.or(self.cases.is_none().then_some(DEFAULT_TIME)),
            max_findings: self.max_findings.map(NonZero::get),
            reduces: !self.no_reduce,
        };
        Ok((campaign, passes))
    }

    fn spec(&self) -> anyhow::Result<Spec> {
        let mut spec = self.optimizer.spec()?;
        // A CPU belongs to one architecture, so batches cannot draw their own.
        if spec.flags.cpu.is_some() && self.corpus.is_empty() {
            spec.flags.triple.get_or_insert_with(host_triple);
        }
        Ok(spec)
    }

    /// The spec with coverage, where that can be had. A run of so many cases stays without, since
    /// it has to be repeatable.
    fn measured(&self, spec: Spec) -> (Spec, Option<Arc<Coverage>>) {
        let why = match self.cases.is_none().then(|| spec.with_coverage()) {
            Some(Ok((spec, coverage))) => return (spec, Some(coverage)),
            Some(Err(error)) => error.to_string(),
            None => "--cases is given".into(),
        };
        if self.feedback.unwrap_or(DEFAULT_FEEDBACK) == Switch::On {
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
            return Ok((Schedule::of_catalogue(&catalogue, seed), phrase));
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

fn heading(campaign: &Campaign, passes: &str) -> String {
    let Cursor { next, shard: (index, count), .. } = campaign.cursor;
    let jobs = counted(campaign.jobs as u64, "job");
    let mut facts = vec![format!("seed {}", campaign.cases.seed), jobs];
    if count > 1 {
        facts.push(format!("shard {index}/{count}"));
    }
    facts.extend(campaign.time.map(|time| humantime::format_duration(time).to_string()));
    if campaign.guide.is_some() {
        facts.push("with coverage feedback".into());
    }
    if next > 0 {
        facts.push(format!("going on from case {next}"));
    }
    format!("Fuzzing {} ({})\nPasses: {passes}", campaign.spec.name(), facts.join(", "))
}

fn summarize(
    campaign: &Campaign,
    ending: &Ending,
    total: &Tally,
    snapshot: &Snapshot,
) -> anyhow::Result<()> {
    let verb = if ending.interrupted { "Interrupted after" } else { "Finished in" };
    let reached = campaign
        .blocks()
        .map(|blocks| format!(", having reached {} of LLVM", counted(blocks, "block")));
    outln!("\n{verb} {:.1} s{}.", ending.elapsed.as_secs_f64(), reached.unwrap_or_default())?;
    outln!("{}", describe_tally(total, "generated"))?;
    if total.judged + total.failed == 0 && total.generated > 0 {
        outln!("Nothing was judged, so this campaign says nothing about the optimizer.\n")?;
    }
    outln!("{}", snapshot.to_string().trim_end())?;
    if !snapshot.findings.is_empty() {
        outln!("\n`misfold triage show ID` explains a finding.")?;
    }
    Ok(())
}

fn as_json(
    campaign: &Campaign,
    ending: &Ending,
    total: &Tally,
    snapshot: &Snapshot,
) -> serde_json::Result<serde_json::Value> {
    let mut summary = serde_json::to_value(total)?;
    summary["optimizer"] = json!(campaign.spec.name());
    summary["seed"] = json!(campaign.cases.seed);
    summary["seconds"] = json!(ending.elapsed.as_secs_f64());
    summary["interrupted"] = json!(ending.interrupted);
    summary["passes"] = serde_json::to_value(&ending.passes)?;
    if let Some(blocks) = campaign.blocks() {
        summary["blocks"] = json!(blocks);
    }
    summary["pending"] = json!(snapshot.pending);
    summary["findings"] = serde_json::to_value(&snapshot.findings)?;
    Ok(summary)
}

/// The progress bar, on stderr if that is a terminal, and the time or the cases that fill it.
struct Bar {
    bar: ProgressBar,
    time: Option<Duration>,
    cases: u64,
}

impl Bar {
    const STEPS: u64 = 1000;

    fn new(campaign: &Campaign) -> Bar {
        let style = ProgressStyle::with_template("{elapsed_precise} {bar:24} {wide_msg}");
        let bar = ProgressBar::new(Bar::STEPS).with_style(style.expect("the template is valid"));
        let Cursor { next, end, shard: (_, shards) } = campaign.cursor;
        Bar { bar, time: campaign.time, cases: (end - next) / shards }
    }
}

impl Watcher for Bar {
    fn progress(&self, total: &Tally, elapsed: Duration) {
        let Bar { bar, time, cases } = self;
        let of_time = time.map_or(0.0, |time| elapsed.div_duration_f64(time));
        let done = of_time.max(total.generated as f64 / *cases as f64);
        bar.set_position((done.min(1.0) * Bar::STEPS as f64) as u64);
        let [generated, judged, failed] =
            [total.generated, total.judged, total.failed].map(HumanCount);
        let closing = if done >= 1.0 { "; reducing" } else { "" };
        bar.set_message(format!(
            "{generated} generated, {judged} judged, {failed} failed{closing}"
        ));
    }

    fn filed(&self, filed: &Filed) {
        self.bar.suspend(|| super::import::announce(filed));
    }

    fn warn(&self, message: &str) {
        self.bar.suspend(|| note!("warning: {message}"));
    }
}
