//! What has to be asked of the optimizer about a finding: which pass and which code are at fault,
//! whether all of `-O2` shows it, and whether it is a bug that misfold ships a test for.

use misfold_harness::{
    Codegen, Effort, Error, Failure, Kind, Reproducer, Rerun, Spec, rerun, suspects, transplant,
    unless_refused,
};
use serde::{Deserialize, Serialize};

use crate::key::last_pass;
use crate::releases::Release;
use crate::{Example, blame};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Analysis {
    /// The build that was asked. Sites mean nothing in any other.
    pub build: String,
    /// The pass at fault, which may lie inside the example's.
    pub pass: String,
    /// The likeliest first.
    pub suspects: Vec<Suspect>,
    /// The branches of the build that decide whether the bug shows, the likeliest first.
    pub sites: Vec<u64>,
    /// Why the suspects are few or vague.
    pub caveat: Option<String>,
    pub under_o2: Option<bool>,
    pub matches: Option<Match>,
    /// Those that the finding had not been tried on before.
    pub releases: Vec<Release>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Suspect {
    pub function: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub line: Option<String>,
}

/// A shipped regression test.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Match {
    pub name: String,
    /// The first release that does not have it.
    pub mended_in: Option<u32>,
}

impl Analysis {
    /// Of a failure that has been narrowed to its pass. It leaves `matches` open.
    pub(crate) fn of(spec: &Spec, failure: &Failure) -> Result<Analysis, Error> {
        let found = suspects(spec, failure)?;
        let suspects =
            found.functions.into_iter().map(|it| Suspect { function: it.function, line: it.line });
        Ok(Analysis {
            build: format!("{} {}", spec.name(), spec.selector().join(" ")),
            pass: last_pass(failure).unwrap_or_default(),
            suspects: suspects.collect(),
            sites: found.sites,
            caveat: found.caveat,
            ..Analysis::default()
        })
    }
}

/// Whether `default<O2>` fails on it too. A hang would be waited for, to little purpose.
pub(crate) fn shows_under_o2(spec: &Spec, failure: &Failure) -> Result<Option<bool>, Error> {
    if spec.is_custom() || Codegen::of(&failure.pipeline).is_some() || failure.kind() == Kind::Hang
    {
        return Ok(None);
    }
    let whole = Failure { pipeline: "default<O2>".into(), ..failure.clone() };
    Ok(match rerun(spec, &spec.flags, &whole, Effort::Reduce)? {
        Rerun::Unjudged(_) => None,
        judged => Some(judged == Rerun::Fails),
    })
}

/// A stored example as `spec` fails on it, narrowed to one pass, with the spec as it needs it.
pub(crate) fn revive(spec: &Spec, example: &Example) -> Result<Option<(Spec, Failure)>, Error> {
    let attempt = || {
        let (optimizer, case) = transplant(spec, &example.flags, &example.failure()?)?;
        let spec = optimizer.spec().clone();
        let Some((mut reproducer, failure)) = Reproducer::confirming(&spec, &case)? else {
            return Ok(None);
        };
        Ok(Some((spec, blame::shorten(&mut reproducer, failure)?)))
    };
    Ok(unless_refused(attempt())?.flatten())
}
