//! Triage against optimizers whose bugs are known.

mod minimize;
#[path = "../../../harness/tests/harness/scripted.rs"]
mod scripted;
