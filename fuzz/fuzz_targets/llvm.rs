//! A real libLLVM in this process, judged by the oracle. `MISFOLD_LLVM` says which.

#![cfg_attr(not(feature = "afl"), no_main)]

misfold_fuzz::target!("llvm");
