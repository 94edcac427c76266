//! The branches of the optimizer that mend its output when they are forced, as a fix would.

use std::collections::HashMap;

use super::contrast::Contrast;
use super::trace::Trace;
use super::{Case, Judge};
use crate::Error;
use crate::code::{Address, names};
use crate::llvm::{Client, Patch};

/// Each costs about a millisecond.
const BRANCHES: usize = 240;
/// A function's branch after this many others has half its claim to a try, so that one large
/// function does not take all.
const HALF_CLAIM: f64 = 6.0;

struct Candidate {
    patch: Patch,
    specificity: f64,
    claim: f64,
}

/// Each such branch with its score, which is higher if the output changes less: a fix is small.
pub(super) fn mending_branches(
    case: &Case,
    wrong: &str,
    trace: &Trace,
    contrast: &Contrast,
    worker: &mut Client,
    is_right: &mut Judge,
) -> Result<Vec<(Address, f64)>, Error> {
    let mut candidates = candidates(case, trace, contrast);
    candidates.sort_by(|one, other| other.claim.total_cmp(&one.claim));
    candidates.truncate(case.scaled(BRANCHES));
    let patches: Vec<_> = candidates.iter().map(|candidate| &candidate.patch).collect();
    let outputs = worker.try_patches(&case.text, &case.pipeline, &patches)?;

    let whole_change = distance(&case.text, wrong).max(1.0);
    let mut closeness = HashMap::from([(wrong.to_owned(), None)]);
    let mut mending = Vec::new();
    for (candidate, output) in candidates.iter().zip(outputs) {
        let Some(output) = output else { continue };
        let closeness = closeness.entry(output).or_insert_with_key(|output| {
            let closeness = 1.0 / (1.0 + 2.0 * distance(output, wrong) / whole_change);
            is_right(case.source, output)?.then_some(closeness)
        });
        if let Some(closeness) = *closeness {
            mending.push((candidate.patch.address, candidate.specificity * closeness));
        }
    }
    Ok(mending)
}

/// For each way that a branch may have gone, the patch that closes that way.
fn candidates(case: &Case, trace: &Trace, contrast: &Contrast) -> Vec<Candidate> {
    let mut visits: Vec<_> = trace.blocks.iter().collect();
    // The later of two tests is the nearer to what it guards.
    visits.sort_by_key(|(_, visit)| std::cmp::Reverse(visit.time));
    let mut candidates = Vec::new();
    for (&block, visit) in visits {
        let Some(branch) = visit.branch else { continue };
        for (closed, is_taken) in [(branch.next, true), (branch.target, false)] {
            let is_routine = contrast.is_routine(block) && contrast.is_routine(closed);
            if trace.blocks.contains_key(&closed) && !is_routine {
                let specificity = contrast.specificity(block).max(contrast.specificity(closed));
                let patch = Patch { address: branch.address, bytes: branch.forced(is_taken) };
                candidates.push(Candidate { patch, specificity, claim: 0.0 });
            }
        }
    }
    candidates.sort_by(|one, other| other.specificity.total_cmp(&one.specificity));
    let mut earlier = HashMap::new();
    for candidate in &mut candidates {
        let name =
            case.code.function_at(candidate.patch.address).map_or("", |it| case.code.name(it));
        let earlier = earlier.entry(name).or_insert(0.0);
        if !names::weighs_costs(name) {
            candidate.claim = candidate.specificity * HALF_CLAIM / (HALF_CLAIM + *earlier);
        }
        *earlier += 1.0;
    }
    candidates.retain(|candidate| candidate.claim > 0.0);
    candidates
}

/// How many instructions one text has and the other lacks, whatever their values are called.
fn distance(one: &str, other: &str) -> f64 {
    let mut surplus = HashMap::<Vec<&str>, i32>::new();
    for (text, sign) in [(one, 1), (other, -1)] {
        for line in text.lines().filter(|line| line.starts_with("  ")) {
            let words = line.split(", !").next().unwrap_or_default().split_whitespace();
            let words = words.map(|word| word.split('%').next().unwrap_or_default());
            *surplus.entry(words.collect()).or_default() += sign;
        }
    }
    surplus.values().map(|count| f64::from(count.abs())).sum()
}
