//! The passes. Each is a `run` on one function, all of whose blocks are reachable.

pub mod dce;
mod expression;
pub mod gvn;
pub mod instcombine;
pub mod instsimplify;
pub mod lcssa;
pub mod licm;
pub mod loop_simplify;
pub mod newgvn;
pub mod simplifycfg;
