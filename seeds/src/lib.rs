//! Generators and mutators of LLVM IR.
//!
//! This crate is internal to misfold: its API may change in any release.
