//! Sequences of one to four built-in passes, judged by the oracle.

#![cfg_attr(not(feature = "afl"), no_main)]

misfold_fuzz::target!("pipeline");
