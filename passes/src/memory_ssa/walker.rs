//! The walker: looks up through versions of memory for the writes that matter to a location.

use misfold_ir::InstId;
use rustc_hash::FxHashSet;

use super::Version;
use crate::analysis::alias::{self, Location};
use crate::unit::Unit;

/// How many versions one query may visit before it assumes the worst.
const STEP_LIMIT: usize = 200;

/// The earliest version from which an instruction that reads would read the same.
pub fn source_of(unit: &Unit, reader: InstId) -> Version {
    let version = unit.memory().version_before(reader);
    Location::of_access(unit, reader).map_or(version, |location| clobber(unit, version, &location))
}

/// The earliest version known to hold in `location` what `version` does.
pub fn clobber(unit: &Unit, mut version: Version, location: &Location) -> Version {
    for _ in 0..STEP_LIMIT {
        match version {
            Version::Def(inst) if !alias::may_write(unit, inst, location) => {
                version = unit.memory().version_before(inst);
            }
            Version::Phi(_) => return common_clobber(unit, version, location).unwrap_or(version),
            _ => break,
        }
    }
    version
}

/// The one version at which all paths up from a phi stop, if they do agree.
fn common_clobber(unit: &Unit, phi: Version, location: &Location) -> Option<Version> {
    let mut stops = stopping_points(unit, phi, |version| match version {
        Version::Def(inst) => alias::may_write(unit, inst, location),
        // Above a loop's phi, an address that the loop computes is that of another iteration.
        Version::Phi(block) => !location.address.is_defined_above(unit, block),
        Version::LiveOnEntry => true,
    })?;
    stops.pop().filter(|_| stops.is_empty())
}

/// Whether a write that `matters` may run between two versions, of which `earlier` dominates.
pub fn writes_between(
    unit: &Unit,
    earlier: Version,
    later: Version,
    matters: impl Fn(InstId) -> bool,
) -> bool {
    let stops_at =
        |version| version == earlier || matches!(version, Version::Def(inst) if matters(inst));
    stopping_points(unit, later, stops_at).is_none_or(|stops| stops != [earlier])
}

/// The versions at which the paths up from `start` first stop, unless the search is too long.
fn stopping_points(
    unit: &Unit,
    start: Version,
    stops_at: impl Fn(Version) -> bool,
) -> Option<Vec<Version>> {
    let mut seen = FxHashSet::default();
    let mut pending = vec![start];
    let mut stops = Vec::new();
    while let Some(version) = pending.pop() {
        match version {
            _ if !seen.insert(version) => {}
            _ if seen.len() > STEP_LIMIT => return None,
            Version::Def(inst) if !stops_at(version) => {
                pending.push(unit.memory().version_before(inst));
            }
            Version::Phi(block) if !stops_at(version) => {
                pending.extend(unit.memory().phi(block).iter().map(|&(_, incoming)| incoming));
            }
            _ => stops.push(version),
        }
    }
    Some(stops)
}
