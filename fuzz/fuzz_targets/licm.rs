//! The built-in LICM, judged by the oracle.

#![cfg_attr(not(feature = "afl"), no_main)]

misfold_fuzz::target!("licm");
