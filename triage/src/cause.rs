//! Which findings have one root cause.
//!
//! A cause is a layer over findings, worked out whenever a folder is read. Each finding, the oldest
//! first, joins the cause whose founder it is most like, or founds one. So a later finding never
//! changes the cause of an earlier one, and causes do not chain.

use std::collections::HashMap;

use crate::Finding;
use crate::analysis::Analysis;

/// How alike two lists of suspects have to be for one cause.
const SAME_CAUSE: f64 = 0.5;
/// Below this, even cases with one key are two bugs.
const OTHER_BUG: f64 = 0.15;
/// How much of the weight of one suspect the next one has.
const DECAY: f64 = 0.6;

/// Gives each finding its cause, and the mute of that cause.
pub(crate) fn assign(findings: &mut [Finding]) {
    findings
        .sort_by(|one, other| (one.bucket.found, &one.id).cmp(&(other.bucket.found, &other.id)));
    let mut founders: Vec<usize> = Vec::new();
    for index in 0..findings.len() {
        let joined = likeliest(&findings[index], founders.iter().map(|&it| &findings[it]));
        findings[index].cause = joined.unwrap_or(&findings[index]).id.clone();
        if findings[index].cause == findings[index].id {
            founders.push(index);
        }
    }
    let (mut mutes, mut matches) = (HashMap::new(), HashMap::new());
    for finding in findings.iter() {
        let mute = finding.mute.as_ref().filter(|mute| mute.says.covers_cause);
        mutes.extend(
            mute.and_then(|it| it.says.why.clone()).map(|why| (finding.cause.clone(), why)),
        );
        if let Some(found) = finding.analysis.as_ref().and_then(|it| it.matches.clone()) {
            matches.entry(finding.cause.clone()).or_insert(found);
        }
    }
    for finding in findings {
        finding.cause_muted_because = mutes.get(&finding.cause).cloned();
        let own = finding.analysis.as_ref().and_then(|it| it.matches.as_ref());
        finding.matches = own.or(matches.get(&finding.cause)).cloned();
    }
}

/// The one among `others` that is likeliest to have the same cause, if any is likely enough.
pub(crate) fn likeliest<'f>(
    finding: &Finding,
    others: impl Iterator<Item = &'f Finding>,
) -> Option<&'f Finding> {
    let rated = others.map(|other| (likeness(finding, other), other));
    let likely = rated
        .filter(|&(likeness, other)| likeness >= SAME_CAUSE && !is_mended_apart(finding, other));
    likely.min_by(|one, other| other.0.total_cmp(&one.0)).map(|(_, other)| other)
}

/// Whether the evidence shows two cases with one key to be two bugs.
pub(crate) fn is_other_bug(one: &Finding, other: &Finding) -> bool {
    one.example().symptom.departure().is_none()
        && (is_mended_apart(one, other)
            || suspects_likeness(one, other).is_some_and(|it| it < OTHER_BUG))
}

/// From 0 to 1.
fn likeness(one: &Finding, other: &Finding) -> f64 {
    let [this, that] = [one, other].map(Finding::example);
    if this.symptom.departure().is_some() || that.symptom.departure().is_some() {
        return 0.0;
    }
    let is_same_rewrite =
        one.kind() == other.kind() && this.source == that.source && this.output == that.output;
    if is_same_rewrite && (this.output.is_some() || one.pass() == other.pass()) {
        return 1.0;
    }
    suspects_likeness(one, other).unwrap_or_else(|| {
        f64::from(one.profile.key == other.profile.key && !one.profile.key.is_empty())
    })
}

/// `None` if either has no suspects.
fn suspects_likeness(one: &Finding, other: &Finding) -> Option<f64> {
    let (one, other) = (one.analysis.as_ref()?, other.analysis.as_ref()?);
    if one.build == other.build && !one.sites.is_empty() && !other.sites.is_empty() {
        return Some(overlap(&one.sites, &other.sites));
    }
    let names = |it: &'_ Analysis| Vec::from_iter(it.suspects.iter().map(|it| it.function.clone()));
    (!one.suspects.is_empty() && !other.suspects.is_empty())
        .then(|| overlap(&names(one), &names(other)))
}

/// The cosine of two ranked lists, in which an item weighs less the later it comes.
fn overlap<T: Eq>(one: &[T], other: &[T]) -> f64 {
    let weight = |index: usize| DECAY.powi(index as i32);
    let shared = one.iter().enumerate().filter_map(|(index, item)| {
        Some(weight(index) * weight(other.iter().position(|it| it == item)?))
    });
    let norm = |list: &[T]| (0..list.len()).map(|index| weight(index).powi(2)).sum::<f64>().sqrt();
    shared.sum::<f64>() / (norm(one) * norm(other))
}

/// Whether the newest release that judged both has one bug and not the other. Older releases say
/// little: what an example needs in order to reach the bug may have come later than the bug.
fn is_mended_apart(one: &Finding, other: &Finding) -> bool {
    let is_later = |version: &_| {
        [one, other].iter().all(|it| it.example().optimizer.version().is_older_than(version))
    };
    let theirs = other.releases();
    let both = one.releases().into_iter().filter_map(|ours| {
        let differs = theirs.iter().find(|it| it.name == ours.name)?.fails != ours.fails;
        Some((ours.version(), differs))
    });
    both.filter(|(version, _)| is_later(version)).max().is_some_and(|(_, differs)| differs)
}
