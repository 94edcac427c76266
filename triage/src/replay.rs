//! Running a stored example again, on any optimizer, and keeping its status on each.
//!
//! A finding's own status is the latest of those, but an optimizer that never had the bug fixes
//! nothing, and one from before the fix does not bring the bug back.

use misfold_harness::{Effort, Reason, Rerun, Spec, Unjudged, rerun};

use crate::finding::Retest;
use crate::releases::Version;
use crate::{Error, Example, Finding, Status, Store};

impl Store {
    /// Replays a finding, and gives its status on `spec`. If it cannot be judged, nothing changes.
    pub fn replay(
        &self,
        finding: &Finding,
        spec: &Spec,
    ) -> Result<Result<Status, Unjudged>, Error> {
        let status = match finding.example().retry(spec, Effort::Thorough)? {
            Rerun::Unjudged(why) => return Ok(Err(why)),
            Rerun::Fails => finding.status_if_failing(spec),
            Rerun::Passes if finding.could_be_fixed_by(spec) => Status::Fixed,
            Rerun::Passes => match finding.status_on(spec) {
                None | Some(Status::Unaffected) => Status::Unaffected,
                Some(Status::Failing | Status::ComeBack | Status::Fixed) => Status::Fixed,
            },
        };
        self.record_status(finding, spec, status)?;
        Ok(Ok(status))
    }

    pub(crate) fn record_status(
        &self,
        finding: &Finding,
        spec: &Spec,
        status: Status,
    ) -> Result<(), Error> {
        let retest =
            Retest { status, optimizer: spec.name().into(), release: Some(spec.dialect().0) };
        self.add_replay(finding, retest.clone())?;
        if status.is_failing() || finding.could_be_fixed_by(spec) {
            self.set_status(&finding.id, retest)?;
        }
        Ok(())
    }
}

impl Finding {
    fn status_on(&self, spec: &Spec) -> Option<Status> {
        self.replays.get(spec.name()).map(|replay| replay.says.status)
    }

    pub(crate) fn status_if_failing(&self, spec: &Spec) -> Status {
        let fix = self.retest.as_ref().filter(|retest| retest.says.status == Status::Fixed);
        let is_after_fix =
            fix.is_some_and(|fix| !Version::of(spec).is_older_than(&fix.says.version()));
        if is_after_fix || self.status_on(spec) == Some(Status::Fixed) {
            Status::ComeBack
        } else {
            Status::Failing
        }
    }

    fn could_be_fixed_by(&self, spec: &Spec) -> bool {
        let (found_with, version) = (&self.example().optimizer, Version::of(spec));
        let failed = self.retest.iter().filter(|retest| retest.says.status.is_failing());
        let mut failing = failed.map(|retest| retest.says.version()).chain([found_with.version()]);
        match (found_with.is_builtin(), spec.is_builtin()) {
            (false, false) => !failing.any(|failing| version.is_older_than(&failing)),
            (was_builtin, is_builtin) => was_builtin == is_builtin,
        }
    }
}

impl Example {
    /// Whether the bug is there. A crash is gone even if nothing can be said of the output.
    pub(crate) fn retry(
        &self,
        spec: &Spec,
        effort: Effort,
    ) -> Result<Rerun, misfold_harness::Error> {
        Ok(match self.rerun(spec, effort)? {
            Rerun::Unjudged(Unjudged::Oracle(why))
                if self.symptom.miscompile().is_none() && why != Reason::Interrupted =>
            {
                Rerun::Passes
            }
            other => other,
        })
    }

    pub(crate) fn rerun(
        &self,
        spec: &Spec,
        effort: Effort,
    ) -> Result<Rerun, misfold_harness::Error> {
        match self.failure() {
            Ok(case) => rerun(spec, &self.flags, &case, effort),
            Err(error) => Ok(Rerun::Unjudged(Unjudged::Refused(error.to_string()))),
        }
    }
}
