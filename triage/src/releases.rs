//! Which releases of LLVM have a bug.

use std::sync::LazyLock;
use std::time::Instant;

use misfold_harness::{Effort, Error, Kind, Rerun, Spec};
use serde::{Deserialize, Serialize};

use crate::{Example, Finding};

static INSTALLED: LazyLock<Vec<Spec>> = LazyLock::new(Spec::installed);

/// A hang that is known on one release need not be waited for as long on each of the others.
const HANG_TIME_DIVISOR: u32 = 5;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Release {
    pub name: String,
    pub fails: bool,
}

/// As much of a version as is known: all of a library's, and the release of a command.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Version(Vec<u32>);

impl Version {
    /// A library is named as in `LLVM 19.1.7` or `LLVM 24.0.0git`.
    pub(crate) fn new(name: &str, release: Option<u32>) -> Version {
        let is_numeral = |c: char| c.is_ascii_digit() || c == '.';
        match name.strip_prefix("LLVM ").and_then(|it| it.split(|c| !is_numeral(c)).next()) {
            Some(numbers) => Version(numbers.split('.').map_while(|it| it.parse().ok()).collect()),
            None => Version(release.into_iter().collect()),
        }
    }

    pub(crate) fn of(spec: &Spec) -> Version {
        Version::new(spec.name(), Some(spec.dialect().0))
    }

    pub(crate) fn major(&self) -> Option<u32> {
        self.0.first().copied()
    }

    /// False where too little is known to tell.
    pub(crate) fn is_older_than(&self, other: &Version) -> bool {
        let shared = self.0.len().min(other.0.len());
        self.0[..shared] < other.0[..shared]
    }
}

impl Release {
    pub(crate) fn version(&self) -> Version {
        Version::new(&self.name, None)
    }
}

/// The LLVMs on which a finding of `spec` is tried, oldest first.
pub(crate) fn others_than(spec: &Spec) -> impl DoubleEndedIterator<Item = Spec> {
    // No LLVM has a library user's pass, and the user's program is not ours to run as a worker.
    let installed = if spec.is_custom() { &[][..] } else { &INSTALLED };
    let (selector, deadline): (_, Option<Instant>) = (spec.selector(), spec.deadline);
    installed.iter().filter(move |other| other.selector() != selector).map(move |other| {
        let mut other = other.clone();
        other.deadline = deadline;
        other
    })
}

/// The newest LLVM at hand, if it is newer than `spec`.
pub(crate) fn newest_beyond(spec: &Spec) -> Option<Spec> {
    let newest = if spec.is_builtin() { None } else { others_than(spec).next_back() };
    newest.filter(|newest| Version::of(spec).is_older_than(&Version::of(newest)))
}

/// Which of `others` fail on the example as `own` does. One that cannot judge it is left out.
pub(crate) fn try_releases(
    example: &Example,
    own: &Spec,
    others: impl IntoIterator<Item = Spec>,
) -> Result<Vec<Release>, Error> {
    let mut releases = Vec::new();
    for mut other in others {
        if example.symptom.kind() == Kind::Hang {
            other.limits.time = own.limits.time / HANG_TIME_DIVISOR;
        }
        let fails = match example.retry(&other, Effort::Reduce) {
            Ok(Rerun::Fails) => true,
            Ok(Rerun::Passes) => false,
            Err(Error::Driver(error)) if error.is_fatal() => return Err(error.into()),
            Ok(Rerun::Unjudged(_)) | Err(_) => continue,
        };
        releases.push(Release { name: other.name().into(), fails });
    }
    if !own.is_builtin() && !own.is_custom() {
        // A patched build has the name of the release that it was made from.
        let mut name = own.name().to_owned();
        match releases.iter().find(|release| release.name == name) {
            Some(Release { fails: true, .. }) => return Ok(releases),
            Some(_) => name = format!("{name} with {}", own.selector().join(" ")),
            None => {}
        }
        let version = Version::of(own);
        let place = releases.partition_point(|it| !version.is_older_than(&it.version()));
        releases.insert(place, Release { name, fails: true });
    }
    Ok(releases)
}

/// When a bug came and went, as far as the releases that were tried can tell.
#[derive(Debug, Default)]
pub(crate) struct Span {
    /// The release before the first bad one, if that is good.
    pub last_good: Option<String>,
    pub first_bad: Option<String>,
    pub last_bad: Option<String>,
    /// The first release after the last bad one.
    pub first_good: Option<String>,
    /// The release that the optimizer was made from is good, so the bug is in the user's own code.
    pub is_own: bool,
}

impl Finding {
    pub(crate) fn span(&self) -> Span {
        let (found_with, mut releases) = (&self.example().optimizer, self.releases());
        if found_with.is_builtin() {
            return Span { is_own: true, ..Span::default() };
        }
        // Format 1 left out one that was named by its path.
        if !releases.iter().any(|release| release.name == found_with.name) {
            releases.push(Release { name: found_with.name.clone(), fails: true });
        }
        releases.retain(|release| release.version().major().is_some());
        releases.sort_by_key(Release::version);
        let own = found_with.version();
        let is_base = |release: &Release| {
            let version = release.version();
            own.major().is_some() && !own.is_older_than(&version) && !version.is_older_than(&own)
        };
        let last_bad = releases.iter().rposition(|release| release.fails);
        let is_own = last_bad.is_none() || releases.iter().any(|it| !it.fails && is_base(it));
        let Some(last_bad) = last_bad.filter(|_| !is_own) else {
            return Span { is_own, ..Span::default() };
        };
        let last_good = releases[..last_bad].iter().rposition(|release| !release.fails);
        let name = |index: usize| releases.get(index).map(|release| release.name.clone());
        Span {
            last_good: last_good.and_then(name),
            first_bad: name(last_good.map_or(0, |good| good + 1)),
            last_bad: name(last_bad),
            first_good: name(last_bad + 1),
            is_own,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn versions_are_compared_as_far_as_both_are_known() {
        let is_older =
            |one, other| Version::new(one, Some(22)).is_older_than(&Version::new(other, None));
        assert!(is_older("LLVM 22.1.0", "LLVM 22.1.8") && is_older("LLVM 9.0.1", "LLVM 24.0.0git"));
        assert!(is_older("`opt`", "LLVM 23.1.3") && !is_older("`opt`", "LLVM 22.1.8"));
        assert!(!is_older("LLVM 19.1.7", "`opt`") && !is_older("LLVM 23.1.3", "LLVM 22.1.8"));
    }
}
