//! Every candidate of a reduction is valid.

#![cfg_attr(not(feature = "afl"), no_main)]

misfold_fuzz::target!("reduce");
