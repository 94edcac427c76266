//! The built-in PredicateInfo, as NewGVN uses it, judged by the oracle.

#![cfg_attr(not(feature = "afl"), no_main)]

misfold_fuzz::target!("predicateinfo");
