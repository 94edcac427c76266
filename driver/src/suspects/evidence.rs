//! Adds up what speaks against each function.

use std::collections::BTreeMap;

use super::{Suspect, Suspects};
use crate::code::{Address, Lines, Place, names};
use crate::crash;

const MOST_SUSPECTS: usize = 10;
const MOST_SITES: usize = 12;
/// Beside the first suspect's score, one below this share says nothing.
const FAINTEST: f64 = 0.05;
/// What is left of a change's weight with each caller further out.
const CALLER_WEIGHT: f64 = 0.5;

/// The instructions that one kind of evidence points at.
#[derive(Default)]
pub(super) struct Evidence {
    named: Scores,
    /// With the code that has no name, which can tell bugs apart all the same.
    all: Scores,
}

#[derive(Default)]
struct Scores(Vec<(Address, Place, f64)>);

impl Evidence {
    pub fn add(&mut self, address: Address, lines: &Lines, score: f64) {
        self.named.add(address, lines.own_places(address), score);
        self.all.add(address, lines.own_or_unnamed_places(address), score);
    }

    /// `calls` has the innermost first.
    pub fn add_stack(&mut self, calls: &[Address], lines: &Lines, weight: impl Fn(Address) -> f64) {
        self.named.add_stack(calls, |call| lines.own_places(call), &weight);
        self.all.add_stack(calls, |call| lines.own_or_unnamed_places(call), &weight);
    }
}

impl Scores {
    fn add(&mut self, address: Address, places: Vec<Place>, score: f64) {
        if let Some(innermost) = places.into_iter().next() {
            self.0.push((address, innermost, score));
        }
    }

    fn add_stack(
        &mut self,
        calls: &[Address],
        places: impl Fn(Address) -> Vec<Place>,
        weight: impl Fn(Address) -> f64,
    ) {
        let mut seen = Vec::new();
        for &call in calls {
            for place in places(call) {
                if !seen.contains(&place.function) && !crash::is_reporter(&place.function) {
                    let score = weight(call) * CALLER_WEIGHT.powi(seen.len() as i32);
                    seen.push(place.function.clone());
                    self.0.push((call, place, score));
                }
            }
        }
    }

    /// Best first, and scaled so that each kind counts the same. A pass's main loop has a hand in
    /// every change, so it counts as a caller.
    fn scaled(&self) -> Vec<(Address, &Place, f64)> {
        let best = self.0.iter().map(|&(.., score)| score).fold(f64::MIN_POSITIVE, f64::max);
        let mut all = Vec::new();
        for (address, place, score) in &self.0 {
            let weight = if names::runs_a_pass(&place.function) { CALLER_WEIGHT } else { 1.0 };
            all.push((*address, place, weight * score / best));
        }
        all.sort_by(|(.., one), (.., other)| other.total_cmp(one));
        all
    }
}

pub(super) fn suspects(kinds: &[Evidence]) -> Suspects {
    Suspects { functions: functions(kinds), sites: sites(kinds), caveat: None }
}

/// A function's score is the sum of its best of each kind. Its line is that of the first kind.
fn functions(kinds: &[Evidence]) -> Vec<Suspect> {
    let mut totals = BTreeMap::new();
    for kind in kinds {
        let mut best = BTreeMap::new();
        for (_, place, score) in kind.named.scaled() {
            best.entry(&place.function).or_insert((&place.line, score));
        }
        for (function, (line, score)) in best {
            totals.entry(function).or_insert((line, 0.0)).1 += score;
        }
    }
    let suspect = |(function, (line, score)): (&String, (&Option<String>, f64))| {
        (Suspect { function: function.clone(), line: line.clone() }, score)
    };
    best_of(totals.into_iter().map(suspect).collect(), MOST_SUSPECTS)
}

fn sites(kinds: &[Evidence]) -> Vec<u64> {
    let mut best = BTreeMap::new();
    for (address, _, score) in kinds.iter().flat_map(|kind| kind.all.scaled()) {
        best.entry(address.into()).or_insert(score);
    }
    best_of(best.into_iter().collect(), MOST_SITES)
}

fn best_of<T>(mut scored: Vec<(T, f64)>, most: usize) -> Vec<T> {
    scored.sort_by(|(_, one), (_, other)| other.total_cmp(one));
    let least = scored.first().map_or(0.0, |(_, best)| best * FAINTEST);
    scored
        .into_iter()
        .take(most)
        .filter(|&(_, score)| score >= least)
        .map(|(item, _)| item)
        .collect()
}
