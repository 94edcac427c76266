//! A reference interpreter for LLVM IR, and the refinement judgement.
//!
//! This crate is internal to misfold: its API may change in any release.
