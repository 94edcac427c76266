//! The built-in MemorySSA, under the passes that use and update it, judged by the oracle.

#![cfg_attr(not(feature = "afl"), no_main)]

misfold_fuzz::target!("memoryssa");
