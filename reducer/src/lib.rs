//! Shrinks an LLVM IR module while a predicate holds.
//!
//! This crate is internal to misfold: its API may change in any release.
