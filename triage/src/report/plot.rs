//! Findings and throughput over time, as inline SVG.
//!
//! The axis is campaign time: it stands still while no campaign runs, so that a month of nights is
//! not mostly days. Shards that run together share a stretch of it, and their rates add up.

use std::time::{Duration, SystemTime};

use maud::{Markup, html};

use super::grouped;
use crate::Snapshot;
use crate::log::Log;

const BINS: usize = 60;
const WIDTH: f64 = 480.0;
const HEIGHT: f64 = 70.0;

pub(super) fn plots(snapshot: &Snapshot) -> Markup {
    let clock = Clock::new(&snapshot.logs);
    if clock.total == 0.0 {
        return Markup::default();
    }
    let bugs = snapshot.findings.iter().filter(|f| f.example().symptom.departure().is_none());
    let found: Vec<_> = bugs.map(|finding| clock.bin(finding.bucket.found)).collect();
    let found_by = |bin| found.iter().filter(|&&at| at <= (bin + 1) as f64).count() as f64;
    html! {
        div.plots {
            (plot("Findings", &Vec::from_iter((0..BINS).map(found_by)), &clock))
            (plot("Functions judged a second", &throughput(&snapshot.logs, &clock), &clock))
        }
    }
}

/// Turns the time of day into campaign time.
struct Clock {
    /// The stretches in which some campaign ran, in order.
    busy: Vec<(SystemTime, SystemTime)>,
    /// Their length, in seconds.
    total: f64,
}

impl Clock {
    fn new(logs: &[Log]) -> Clock {
        let mut busy: Vec<_> = logs.iter().map(|log| (log.started, log.ended())).collect();
        busy.sort();
        busy.dedup_by(|next, last| {
            let overlaps = next.0 <= last.1;
            last.1 = if overlaps { last.1.max(next.1) } else { last.1 };
            overlaps
        });
        let total = busy.iter().map(|&(start, end)| seconds(start, end)).sum();
        Clock { busy, total }
    }

    /// From 0 to `BINS`.
    fn bin(&self, time: SystemTime) -> f64 {
        let passed: f64 = self.busy.iter().map(|&(start, end)| seconds(start, end.min(time))).sum();
        passed / self.total * BINS as f64
    }
}

fn seconds(start: SystemTime, end: SystemTime) -> f64 {
    end.duration_since(start).unwrap_or_default().as_secs_f64()
}

/// Spreads what was judged between each two samples evenly over the bins that lie between them.
fn throughput(logs: &[Log], clock: &Clock) -> Vec<f64> {
    let mut rates = vec![0.0; BINS];
    for log in logs {
        for pair in log.samples.windows(2) {
            let [start, end] = [pair[0], pair[1]].map(|sample| clock.bin(log.time_of(sample)));
            let judged = pair[1].1.saturating_sub(pair[0].1) as f64;
            for (bin, rate) in rates.iter_mut().enumerate() {
                let overlap = end.min((bin + 1) as f64) - start.max(bin as f64);
                if overlap > 0.0 {
                    *rate += judged * overlap / (end - start) / (clock.total / BINS as f64);
                }
            }
        }
    }
    rates
}

fn plot(title: &str, values: &[f64], clock: &Clock) -> Markup {
    let top = values.iter().copied().fold(1.0, f64::max);
    let step = |(bin, value): (usize, &f64)| {
        let (y, x) = (HEIGHT * (1.0 - value / top), WIDTH * (bin + 1) as f64 / BINS as f64);
        format!("V{y:.1}H{x:.1}")
    };
    let steps: String = values.iter().enumerate().map(step).collect();
    let length = humantime::format_duration(Duration::from_secs(clock.total.ceil() as u64));
    html! {
        figure {
            figcaption { b { (title) } span.quiet { "up to " (grouped(top.round() as u64)) } }
            svg viewBox={ "0 -1 " (WIDTH) " " (HEIGHT + 2.0) } role="img" aria-label=(title) {
                path d={ "M0," (HEIGHT) (steps) "V" (HEIGHT) "Z" } {}
            }
            div.axis.quiet { span { "0" } span { (length) " of campaign time" } }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Plan;
    use crate::log::Sample;

    #[test]
    fn shards_add_up_and_idle_days_take_no_room() {
        let log = |start, judged| Log {
            started: SystemTime::UNIX_EPOCH + Duration::from_secs(start),
            samples: vec![Sample(0, 0), Sample(100_000, judged)],
            ..Log::new(String::new(), String::new(), Plan::default())
        };
        let logs = [log(0, 1000), log(0, 2000), log(86_400, 500)];
        let rates = throughput(&logs, &Clock::new(&logs));
        let rounded: Vec<_> = rates.iter().map(|rate| rate.round()).collect();
        assert_eq!(rounded, [[30.0; BINS / 2], [5.0; BINS / 2]].concat());
    }
}
