//! From a failing trial to a stored, named and exported finding.
//!
//! This crate is internal to misfold: its API may change in any release.
