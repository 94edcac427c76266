//! What a campaign shows while it runs.

use std::time::Duration;

use indicatif::{HumanCount, ProgressBar, ProgressStyle};
use misfold_triage::{Filed, Tally};

use crate::campaign::{Campaign, Cursor, Watcher};
use crate::cli::note;

/// The progress bar, on stderr if that is a terminal, and the time or the cases that fill it.
pub struct Bar {
    bar: ProgressBar,
    time: Option<Duration>,
    cases: u64,
}

impl Bar {
    const STEPS: u64 = 1000;

    pub fn finish(&self) {
        self.bar.finish_and_clear();
    }

    pub fn new(campaign: &Campaign) -> Bar {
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
        self.bar.suspend(|| crate::cli::import::announce(filed));
    }

    fn warn(&self, message: &str) {
        self.bar.suspend(|| note!("warning: {message}"));
    }
}
