//! No text panics or hangs the parser, and whatever it accepts prints and parses back the same.

#![cfg_attr(not(feature = "afl"), no_main)]

misfold_fuzz::target!("parse");
