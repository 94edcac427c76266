//! What one campaign process did. Only that process writes its log, so counts never race, and
//! merging a log twice counts nothing twice.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::AddAssign;
use std::time::{Duration, SystemTime};

use misfold_harness::{Kind, Outcome, Trial, Unjudged};
use serde::{Deserialize, Serialize};

/// A log keeps this many samples, however long the campaign runs.
const MAX_SAMPLES: usize = 64;

/// What became of some test functions.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Tally {
    pub generated: u64,
    pub instructions: u64,
    pub changed: u64,
    pub judged: u64,
    pub executions: u64,
    pub failed: u64,
    /// Why the rest were not judged.
    pub inconclusive: BTreeMap<String, u64>,
}

impl Tally {
    /// Why some functions were not judged, the commonest reason first.
    pub fn reasons(&self) -> Vec<(&String, &u64)> {
        let mut reasons = Vec::from_iter(&self.inconclusive);
        reasons.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
        reasons
    }

    /// Counts all but the instructions.
    pub fn add(&mut self, trial: &Trial) {
        self.generated += trial.functions.len() as u64;
        self.executions += trial.executions;
        for (_, outcome) in &trial.functions {
            let is_judged = match outcome {
                Outcome::Unchanged => continue,
                Outcome::Agrees { .. } => true,
                Outcome::Inconclusive(reason) => {
                    *self.inconclusive.entry(reason.to_string()).or_default() += 1;
                    self.changed += u64::from(*reason != Unjudged::FailedBatch);
                    continue;
                }
                Outcome::Fails(failure) => {
                    self.failed += 1;
                    failure.kind() == Kind::Miscompile
                }
            };
            self.changed += u64::from(is_judged);
            self.judged += u64::from(is_judged);
        }
    }
}

impl AddAssign<&Tally> for Tally {
    fn add_assign(&mut self, other: &Tally) {
        self.generated += other.generated;
        self.instructions += other.instructions;
        self.changed += other.changed;
        self.judged += other.judged;
        self.executions += other.executions;
        self.failed += other.failed;
        for (reason, count) in &other.inconclusive {
            *self.inconclusive.entry(reason.clone()).or_default() += count;
        }
    }
}

impl<'a> std::iter::Sum<&'a Tally> for Tally {
    fn sum<I: Iterator<Item = &'a Tally>>(tallies: I) -> Tally {
        let mut total = Tally::default();
        tallies.for_each(|tally| total += tally);
        total
    }
}

/// Which cases a campaign runs. A later campaign with the same plan goes on where this one stopped.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Plan {
    pub seed: u64,
    /// This shard's index, and how many there are.
    pub shard: (u64, u64),
    /// Whatever else decides the cases, such as the pipelines that were asked for.
    pub recipe: String,
}

/// How far a campaign has come.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Progress {
    /// Every case of the plan before this one has been run.
    pub next_case: u64,
    pub passes: BTreeMap<String, Tally>,
    /// How many of LLVM's blocks were reached, if there was coverage feedback.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub blocks: Option<u64>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Log {
    pub optimizer: String,
    /// The name of the optimizer's folder of pending cases.
    pub queue: String,
    pub plan: Plan,
    #[serde(with = "humantime_serde")]
    pub started: SystemTime,
    /// Counts the times that it was saved: of two copies, the later has the higher.
    pub revision: u64,
    pub progress: Progress,
    pub samples: Vec<Sample>,
    pub hits: BTreeMap<String, u64>,
    /// Failing cases that were not kept, because enough like them were waiting.
    pub surplus: u64,
    /// Failing cases that did not fail again in a fresh optimizer.
    pub unconfirmed: u64,
    /// Confirmed failures, unlike any finding, that it had no time to reduce.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub unreduced_news: BTreeSet<String>,
    /// The seconds that its jobs spent on suspects, releases and shipped tests.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub analysis_seconds: Option<u64>,
    /// The pending cases of earlier campaigns that this one finished.
    pub finished: BTreeSet<String>,
}

/// Milliseconds since the start, and the functions judged by then.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Sample(pub u64, pub u64);

impl Log {
    pub(crate) fn new(optimizer: String, queue: String, plan: Plan) -> Log {
        Log {
            optimizer,
            queue,
            plan,
            started: SystemTime::now(),
            revision: 0,
            progress: Progress::default(),
            samples: vec![Sample::default()],
            hits: BTreeMap::new(),
            surplus: 0,
            unconfirmed: 0,
            unreduced_news: BTreeSet::new(),
            analysis_seconds: None,
            finished: BTreeSet::new(),
        }
    }

    pub(crate) fn advance(&mut self, progress: Progress, elapsed: Duration) {
        let judged = progress.passes.values().map(|tally| tally.judged).sum();
        self.progress = progress;
        self.samples.push(Sample(elapsed.as_millis() as u64, judged));
        if self.samples.len() > MAX_SAMPLES {
            let spans = self.samples.windows(3).map(|three| three[2].0 - three[0].0);
            let (_, crowded) = spans.zip(1..).min().expect("more than two samples");
            self.samples.remove(crowded);
        }
    }

    pub(crate) fn time_of(&self, sample: Sample) -> SystemTime {
        self.started + Duration::from_millis(sample.0)
    }

    pub(crate) fn ended(&self) -> SystemTime {
        self.time_of(self.samples.last().copied().unwrap_or_default())
    }
}

/// When the latest campaign began. It is the last process to start, the other shards of its seed,
/// and whatever was still running beside it.
pub(crate) fn start_of_latest(logs: &[Log]) -> SystemTime {
    let Some(last) = logs.iter().max_by_key(|log| log.started) else {
        return SystemTime::UNIX_EPOCH;
    };
    let is_sibling = |plan: &Plan| {
        plan.shard.1 > 1 && (plan.seed, plan.shard.1) == (last.plan.seed, last.plan.shard.1)
    };
    let together = logs.iter().filter(|log| is_sibling(&log.plan) || log.ended() >= last.started);
    together.map(|log| log.started).fold(last.started, SystemTime::min)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn log(seed: u64, shard: (u64, u64), start: u64, length: u64) -> Log {
        let plan = Plan { seed, shard, ..Plan::default() };
        let mut log = Log::new(String::new(), String::new(), plan);
        log.started = SystemTime::UNIX_EPOCH + Duration::from_secs(start);
        log.advance(Progress::default(), Duration::from_secs(length));
        log
    }

    #[test]
    fn the_latest_campaign_takes_in_its_shards_and_its_neighbours() {
        let start = |logs: &[Log]| start_of_latest(logs).duration_since(SystemTime::UNIX_EPOCH);
        let start = |logs: &[Log]| start(logs).unwrap().as_secs();
        assert_eq!(start(&[log(1, (0, 1), 10, 5), log(1, (0, 1), 20, 5)]), 20);
        assert_eq!(start(&[log(1, (0, 1), 10, 15), log(2, (0, 1), 20, 5)]), 10);
        let shards = [log(1, (0, 2), 5, 1), log(2, (0, 2), 10, 5), log(2, (1, 2), 20, 5)];
        assert_eq!(start(&shards), 10);
    }

    #[test]
    fn samples_stay_few_and_span_the_whole_campaign() {
        let mut log = log(0, (0, 1), 0, 1);
        (2..=5000).for_each(|time| log.advance(Progress::default(), Duration::from_secs(time)));
        let times: Vec<_> = log.samples.iter().map(|sample| sample.0 / 1000).collect();
        assert_eq!((times.len(), times[0], times[MAX_SAMPLES - 1]), (MAX_SAMPLES, 0, 5000));
        assert!(times.windows(2).all(|pair| pair[1] - pair[0] < 3 * 5000 / MAX_SAMPLES as u64));
    }
}
