//! Questions about a function. Each answer errs on the side that forbids a change.

pub mod address;
pub mod alias;
pub mod effects;
pub mod loops;
pub mod speculation;
pub mod support;
