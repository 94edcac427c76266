//! Breakpoints in the worker's copy of the library.

#![cfg(all(target_os = "linux", target_arch = "x86_64"))]

use misfold_driver::{Outcome, Spec};

use crate::{SAMPLE, optimized};

#[test]
fn each_block_is_new_once_and_breakpoints_change_nothing() {
    let plain = Spec::llvm("rustc").unwrap();
    let (spec, coverage) = plain.with_coverage().unwrap();
    let mut llvm = spec.start();
    assert!(llvm.optimize("define void @unreadable(", "gvn").is_err());
    assert_eq!(coverage.reached(), 0, "parsing does not count");

    let expected = optimized(&mut plain.start(), SAMPLE, "default<O2>");
    assert_eq!(optimized(&mut llvm, SAMPLE, "default<O2>"), expected);
    let new = llvm.take_new_blocks().unwrap();
    assert!(new > 10_000 && new as usize == coverage.reached(), "{new}");

    // A smaller pipeline retraces a part of those blocks, and the same one nearly all the rest.
    optimized(&mut llvm, SAMPLE, "gvn");
    let part = llvm.take_retraced().unwrap();
    optimized(&mut llvm, SAMPLE, "default<O2>");
    let rest = llvm.take_retraced().unwrap();
    assert!(part > 1000 && rest > part && (new * 8 / 10..=new).contains(&(part + rest)));

    let crash = llvm.optimize(SAMPLE, "trigger-crash-function").unwrap();
    assert!(matches!(crash, Outcome::Crash { message, .. } if message == "killed by SIGABRT"));
    // The map outlives the worker. Addresses steer hash tables, so a few blocks come and go.
    optimized(&mut llvm, SAMPLE, "default<O2>");
    assert!(llvm.take_new_blocks().unwrap() < new / 20);
}
