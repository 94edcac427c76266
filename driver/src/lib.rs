//! Runs an optimizer under test, and knows its passes.
//!
//! This crate is internal to misfold: its API may change in any release.
