//! Which findings have one root cause.
//!
//! A cause is a layer over findings, worked out whenever a folder is read. Each finding, the oldest
//! first, joins the cause whose founder it is most like, or founds one. So a later finding never
//! changes the cause of an earlier one, and causes do not chain.

use std::collections::HashMap;

use misfold_harness::Kind;

use crate::Finding;
use crate::analysis::Analysis;

/// How alike two findings have to be for one cause.
const SAME_CAUSE: f64 = 0.6;
/// With suspects less alike than this, even cases with one key are two bugs.
const OTHER_BUG: f64 = 0.15;

/// The sites' share in the likeness of suspects. The functions have the rest.
const SITES_SHARE: f64 = 0.7;
/// Functions alone are alike too easily, since one of them can hold hundreds of folds.
const WITHOUT_SITES: f64 = -0.1;
const BOTH_MENDED: f64 = 0.1;
/// What lies between examples with all their operations in common, and with none.
const SAME_OPERATIONS: f64 = 0.15;
/// How much of the weight of one function the next one has. All sites weigh the same: the first is
/// often in a helper that many passes share.
const DECAY: f64 = 0.8;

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
    let likely = rated.filter(|&(likeness, _)| likeness >= SAME_CAUSE);
    likely.min_by(|one, other| other.0.total_cmp(&one.0)).map(|(_, other)| other)
}

/// Whether the evidence shows two cases with one key to be two bugs. Short of suspects, it is enough
/// that they need different flags: they then share a cause until analysis parts them.
pub(crate) fn is_other_bug(one: &Finding, other: &Finding) -> bool {
    let [ours, theirs] = [one, other].map(|finding| &finding.profile.needs);
    let needs_differ = one.kind() == Kind::Miscompile
        && !one.example().optimizer.is_builtin()
        && !(ours.is_empty() || theirs.is_empty())
        && ours.is_disjoint(theirs);
    one.example().symptom.departure().is_none()
        && (is_mended_apart(one, other)
            || suspects_likeness(one, other).map_or(needs_differ, |it| it < OTHER_BUG))
}

/// About 1 for findings that agree in everything, and 0 for those that cannot have one cause.
fn likeness(one: &Finding, other: &Finding) -> f64 {
    let [this, that] = [one, other].map(Finding::example);
    if this.symptom.departure().is_some() || that.symptom.departure().is_some() {
        return 0.0;
    }
    let is_same_rewrite =
        one.kind() == other.kind() && this.source == that.source && this.output == that.output;
    let by_key = || f64::from(one.profile.key == other.profile.key && !one.profile.key.is_empty());
    let likeness = match suspects_likeness(one, other) {
        _ if is_same_rewrite && (this.output.is_some() || one.pass() == other.pass()) => 1.0,
        None => by_key(),
        Some(suspects) => {
            suspects + SAME_OPERATIONS * (one.profile.shared_with(&other.profile) - 0.5)
        }
    };
    if likeness + BOTH_MENDED < SAME_CAUSE || is_mended_apart(one, other) {
        return 0.0;
    }
    let is_mended = |finding: &Finding| finding.span().first_good.is_some();
    likeness + if is_mended(one) && is_mended(other) { BOTH_MENDED } else { 0.0 }
}

/// `None` if either has no suspects.
fn suspects_likeness(one: &Finding, other: &Finding) -> Option<f64> {
    let (one, other) = (one.analysis.as_ref()?, other.analysis.as_ref()?);
    fn names(analysis: &Analysis) -> Vec<&str> {
        analysis.suspects.iter().map(|suspect| &*suspect.function).collect()
    }
    let sites = overlap(&one.sites, &other.sites, 1.0).filter(|_| one.build == other.build);
    match (sites, overlap(&names(one), &names(other), DECAY)) {
        (Some(sites), Some(names)) => Some(SITES_SHARE * sites + (1.0 - SITES_SHARE) * names),
        (None, Some(names)) => Some(names + WITHOUT_SITES),
        (sites, None) => sites,
    }
}

/// The cosine of two ranked lists, in which each item has `decay` times the weight of the last.
fn overlap<T: Eq>(one: &[T], other: &[T], decay: f64) -> Option<f64> {
    let weight = |index: usize| decay.powi(index as i32);
    let shared = one.iter().enumerate().filter_map(|(index, item)| {
        Some(weight(index) * weight(other.iter().position(|it| it == item)?))
    });
    let norm = |list: &[T]| (0..list.len()).map(|index| weight(index).powi(2)).sum::<f64>().sqrt();
    (!one.is_empty() && !other.is_empty()).then(|| shared.sum::<f64>() / (norm(one) * norm(other)))
}

/// Whether a later release has one bug and not the other. Older releases say little: what an
/// example needs in order to reach the bug may be younger than the bug. Nor does a crash's absence,
/// which may be luck.
fn is_mended_apart(one: &Finding, other: &Finding) -> bool {
    let found_with = [one, other].map(|finding| finding.example().optimizer.version());
    let (ours, theirs) = (one.releases(), other.releases());
    let mut later =
        ours.iter().filter(|it| found_with.iter().all(|own| own.is_older_than(&it.version())));
    ![one.kind(), other.kind()].contains(&Kind::Crash)
        && later.any(|ours| theirs.iter().any(|it| it.name == ours.name && it.fails != ours.fails))
}
