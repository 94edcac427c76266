//! A small optimizer for LLVM IR, with faults to switch on.
//!
//! This crate is internal to misfold: its API may change in any release.
