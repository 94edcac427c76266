//! Any bytes give a valid module, which the interpreter runs without a panic.

#![cfg_attr(not(feature = "afl"), no_main)]

misfold_fuzz::target!("generate");
