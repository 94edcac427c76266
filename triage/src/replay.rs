//! Running a stored example again, on any optimizer.

use misfold_harness::{Effort, Rerun, Spec, Unjudged, rerun};

use crate::finding::{Release, Retest};
use crate::{Error, Example, Finding, Status, Store};

impl Store {
    /// Replays a finding, and marks it as still failing, fixed or come back. If it cannot be
    /// judged, its status stays as it was.
    pub fn replay(
        &self,
        finding: &Finding,
        spec: &Spec,
    ) -> Result<Result<Status, Unjudged>, Error> {
        let status = match finding.example().rerun(spec, Effort::Thorough)? {
            Rerun::Unjudged(why) => return Ok(Err(why)),
            Rerun::Passes => Status::Fixed,
            Rerun::Fails if finding.status() == Status::Fixed => Status::ComeBack,
            Rerun::Fails => Status::Failing,
        };
        self.set_status(&finding.id, Retest { status, optimizer: spec.name().to_owned() })?;
        Ok(Ok(status))
    }
}

/// Which of these LLVMs have the bug. One that cannot run or judge the example is left out.
pub(crate) fn try_releases(releases: &[Spec], example: &Example) -> Vec<Release> {
    let try_one = |spec: &Spec| match example.rerun(spec, Effort::Reduce).ok()? {
        Rerun::Unjudged(_) => None,
        judged => Some(Release { name: spec.name().to_owned(), fails: judged == Rerun::Fails }),
    };
    releases.iter().filter_map(try_one).collect()
}

impl Example {
    pub(crate) fn rerun(&self, spec: &Spec, effort: Effort) -> Result<Rerun, Error> {
        match self.failure() {
            Ok(case) => Ok(rerun(spec, &self.flags, &case, effort)?),
            Err(error) => Ok(Rerun::Unjudged(Unjudged::Refused(error.to_string()))),
        }
    }
}
