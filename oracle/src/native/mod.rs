//! Machine code as the target of a comparison.
//!
//! The oracle runs the source, and boils that run down to a [`Scene`] of plain bits: arguments,
//! memory, and what each external call does. Whatever executes the code plays the scene, and gives
//! back a [`Trace`]. That becomes an observation, and is compared like any other.

mod executor;

use std::cell::RefCell;
use std::ops::RangeInclusive;
use std::rc::Rc;

use misfold_ir::{Attrs, Global, GlobalId, Name};

pub(crate) use self::executor::Native;
use crate::input::{COMMON_OBJECTS, HUGE_OBJECTS, OWN_OBJECTS};

/// The objects that inputs point to lie at the origin and at each stride after it. None is longer
/// than half a stride.
pub const INPUT_ORIGIN: u64 = 1 << 37;
pub const INPUT_STRIDE: u64 = 1 << 20;
pub const INPUT_OBJECTS: u64 = (COMMON_OBJECTS + HUGE_OBJECTS + OWN_OBJECTS) as u64;

/// A module that has been compiled and loaded.
pub trait MachineCode {
    /// Where a global lies that other modules can name.
    fn address_of(&self, global: GlobalId) -> Option<u64>;

    /// The values of `vscale` at which a function may run. The least is a power of two.
    fn vscales(&self, function: GlobalId) -> RangeInclusive<u32>;

    /// Each run starts with all globals as they were loaded.
    fn run(&mut self, function: GlobalId, scene: &Scene) -> Trace;
}

pub(crate) type SharedCode<'m> = Rc<RefCell<dyn MachineCode + 'm>>;

/// Whether a call of `callee` is the C library's to answer, and so is in no scene.
pub fn is_library_function(callee: &Global) -> bool {
    crate::libc::is_library_call(callee, &Attrs::default(), &Attrs::default())
}

/// Values are rows of lanes, each of at most 128 bits.
#[derive(Debug, Default)]
pub struct Scene {
    pub arguments: Vec<u128>,
    /// All that the source touched of the memory which it shares with its caller.
    pub memory: Vec<Region>,
    pub calls: Vec<Reply>,
    pub vscale: u32,
    /// The instructions that the source took.
    pub cost: u64,
}

#[derive(Debug)]
pub struct Region {
    pub address: u64,
    pub bytes: Vec<u8>,
    /// Whether it holds an initializer. The code generator wrote that, so it is left as loaded.
    pub is_preset: bool,
}

/// What one external call does, in this order.
#[derive(Debug)]
pub struct Reply {
    pub callee: u64,
    /// Each a pointer and a size.
    pub reads: Vec<(Word, u64)>,
    pub writes: Vec<(Word, Vec<u8>)>,
    /// `None` if it never returns.
    pub result: Option<Vec<Word>>,
}

#[derive(Clone, Copy, Debug)]
pub enum Word {
    Bits(u128),
    /// What the code has passed, such as the address of a stack slot, which only it can know.
    Argument {
        call: usize,
        lane: usize,
    },
}

#[derive(Debug, Default)]
pub struct Trace {
    pub end: Ending,
    pub calls: Vec<Called>,
    /// These two are there if it returned. The memory is that of each of the scene's regions.
    pub result: Vec<u128>,
    pub memory: Vec<Vec<u8>>,
}

#[derive(Debug)]
pub struct Called {
    pub callee: GlobalId,
    pub arguments: Vec<u128>,
    pub reads: Vec<Vec<u8>>,
}

#[derive(Debug, Default, PartialEq, Eq)]
pub enum Ending {
    #[default]
    Returned,
    /// Its last call is one that never returns.
    Halted,
    /// Its last call is not the scene's next.
    Strayed,
    Exited(i32),
    Aborted,
    /// It executed an instruction that is meant to trap.
    Trapped,
    /// It did what no function may, as a phrase such as `traps in a division`.
    Crashed(String),
    TimedOut,
    Unsupported(Name),
}
