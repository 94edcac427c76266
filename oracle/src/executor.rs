//! What it takes to run a function, whether it is interpreted or compiled.

use std::rc::Rc;
use std::time::Instant;

use misfold_ir::GlobalId;

use crate::contract::Interface;
use crate::input::{Dictionary, Input};
use crate::lane::ObjectId;
use crate::observation::{Events, Observation};

pub trait Executor {
    /// Runs a function on the environment's input, whose arguments must fit it.
    fn run(
        &mut self,
        entry: &Entry,
        environment: &mut Box<Environment>,
        fuel: u64,
    ) -> Observation<'_>;
}

/// A function to run from outside.
pub struct Entry {
    pub function: GlobalId,
    pub interface: Rc<Interface>,
    /// The variables that both the function and an undefined callee can name.
    pub globals: Vec<ObjectId>,
    /// Whether it may use atomics or fences, so that the order of its accesses is worth a record.
    pub may_synchronize: bool,
}

/// What lies outside the function. The source runs in it first, and then the target.
#[derive(Default)]
pub struct Environment {
    /// A run adds to it whatever it needs and does not find there.
    pub input: Input,
    pub dictionary: Rc<Dictionary>,
    /// Whether the run may add to the input's memory.
    pub is_open: bool,
    /// What the source did, while the target replays its external calls.
    pub script: Option<Events>,
    /// Whether stand-ins only read and write 64 bytes behind each pointer, and return or halt.
    pub plain_callees: bool,
    /// Whether other threads may see and change the memory that the caller shares.
    pub has_threads: bool,
    pub deadline: Option<Instant>,
}
