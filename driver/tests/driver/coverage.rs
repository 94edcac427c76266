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
    let new = llvm.take_blocks().unwrap().new;
    assert!(new.len() > 10_000 && new.len() == coverage.reached(), "{}", new.len());

    // A smaller pipeline reaches a part of those blocks again, and the same one nearly all.
    llvm.watch(&new).unwrap();
    let [part, all] = ["gvn", "default<O2>"].map(|pipeline| {
        optimized(&mut llvm, SAMPLE, pipeline);
        llvm.take_blocks().unwrap().watched.len()
    });
    assert!(part > 1000 && all > 2 * part && (new.len() * 8 / 10..=new.len()).contains(&all));

    let crash = llvm.optimize(SAMPLE, "trigger-crash-function").unwrap();
    assert!(matches!(crash, Outcome::Crash { message, .. } if message == "killed by SIGABRT"));
    // The map outlives the worker. Addresses steer hash tables, so a few blocks come and go.
    optimized(&mut llvm, SAMPLE, "default<O2>");
    assert!(llvm.take_blocks().unwrap().new.len() < new.len() / 20);
}
