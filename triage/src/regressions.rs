//! Telling whether a finding is one of the bugs that misfold ships a test for.
//!
//! Suspects belong to one build, so the tests are run on the optimizer at hand. All those of the
//! finding's pass are run, and suspects are sought for the few that look most like it.

use std::collections::HashMap;

use misfold_harness::{Error, Failure, Pipeline, Spec, first_failure, run_lines, unless_refused};
use misfold_ir::Dialect;
use parking_lot::Mutex;

use crate::analysis::{Analysis, Match};
use crate::cause::likeliest;
use crate::finding::Bucket;
use crate::releases::Release;
use crate::{Example, Finding, recorded_inputs};

/// For how many tests one finding may have suspects sought.
const MOST_CANDIDATES: usize = 2;
/// The share of their operations that a test and a finding must have in common for that.
const LEAST_RESEMBLANCE: f64 = 0.25;

/// Each test's name and text.
pub type Shipped = &'static [(&'static str, &'static str)];

#[derive(Default)]
pub(crate) struct Regressions {
    pub shipped: Shipped,
    /// What became of each test that was tried, by its name and the optimizer's.
    tried: Mutex<HashMap<(&'static str, String), Option<Tried>>>,
}

#[derive(Clone)]
struct Tried {
    spec: Spec,
    failure: Failure,
    finding: Finding,
}

impl Regressions {
    /// Unless it `may_examine`, no suspects are sought for any test.
    pub(crate) fn find(
        &self,
        spec: &Spec,
        finding: &Finding,
        may_examine: bool,
    ) -> Result<Option<Match>, Error> {
        if spec.is_builtin() || spec.is_custom() {
            return Ok(None);
        }
        let mut candidates = Vec::new();
        for &(name, text) in
            self.shipped.iter().filter(|(_, text)| is_of_pass(text, finding.pass()))
        {
            let key = (name, spec.name().to_owned());
            let known = self.tried.lock().get(&key).cloned();
            let tried = match known {
                Some(tried) => tried,
                None => unless_refused(try_test(spec, name, text, finding))?.flatten(),
            };
            self.tried.lock().insert(key.clone(), tried.clone());
            candidates
                .extend(tried.map(|tried| (resemblance(finding, &tried.finding), key, tried)));
        }
        candidates.sort_by(|one, other| other.0.total_cmp(&one.0));
        for (resemblance, key, tried) in candidates.iter_mut().take(MOST_CANDIDATES) {
            let is_twin = tried.finding.example().source == finding.example().source;
            if is_twin {
                break;
            }
            if may_examine && *resemblance >= LEAST_RESEMBLANCE && tried.finding.analysis.is_none()
            {
                tried.spec.deadline = spec.deadline;
                tried.finding.analysis = Some(Analysis::of(&tried.spec, &tried.failure)?);
                self.tried.lock().insert(key.clone(), Some(tried.clone()));
            }
        }
        let tests = || candidates.iter().map(|(.., tried)| &tried.finding);
        let twin = tests().find(|test| test.example().source == finding.example().source);
        let found = twin.or_else(|| likeliest(finding, tests()));
        let test = found.and_then(|found| self.shipped.iter().find(|(name, _)| *name == found.id));
        Ok(test.map(|&(name, text)| Match { name: name.into(), mended_in: mended_in(text) }))
    }
}

/// The test as a finding, if `spec` fails on it. It gets the releases that `model` was tried on.
fn try_test(spec: &Spec, name: &str, text: &str, model: &Finding) -> Result<Option<Tried>, Error> {
    let Some(run) = run_lines(text).into_iter().find_map(|line| line.run.ok()) else {
        return Ok(None);
    };
    let (spec, mut source) = (spec.with_flags(run.flags), misfold_ir::parse(text.as_bytes())?);
    let (mut optimizer, failing) = (spec.start(), fails_on(text));
    source.weaken_to(spec.dialect());
    optimizer.retarget(&mut source)?;
    let Some(failure) =
        first_failure(&mut optimizer, &source, &run.pipeline, recorded_inputs(text))?
    else {
        return Ok(None);
    };
    let releases = model.releases().into_iter().filter_map(|release| {
        let major = release.version().major().filter(|&major| Dialect(major).is_known())?;
        Some(Release { fails: failing.contains(&major), ..release })
    });
    let bucket = Bucket {
        releases: releases.collect(),
        ..Bucket::new(&failure, Example::new(&failure, &spec)?)
    };
    Ok(Some(Tried { spec, failure, finding: Finding::new(name.into(), bucket) }))
}

fn header<'t>(text: &'t str, label: &str) -> &'t str {
    text.lines().find_map(|line| line.strip_prefix(label)).unwrap_or_default()
}

fn fails_on(text: &str) -> Vec<u32> {
    header(text, "; Fails on:").split_whitespace().flat_map(str::parse).collect()
}

fn mended_in(text: &str) -> Option<u32> {
    fails_on(text).into_iter().max().map(|last| last + 1).filter(|&next| Dialect(next).is_known())
}

/// Variants such as `attributor-cgscc` share the code of their pass.
fn is_of_pass(text: &str, pass: &str) -> bool {
    let Some(run) = run_lines(text).into_iter().find_map(|line| line.run.ok()) else {
        return false;
    };
    let is_related = |name: &&str| name.starts_with(pass) || pass.starts_with(*name);
    run.pipeline.parse().is_ok_and(|it: Pipeline| it.names().iter().any(is_related))
}

fn resemblance(one: &Finding, other: &Finding) -> f64 {
    if one.example().source == other.example().source {
        return f64::INFINITY;
    }
    one.profile.shared_with(&other.profile)
        + f64::from(one.profile.key == other.profile.key)
        + f64::from(one.profile.deed == other.profile.deed)
}
