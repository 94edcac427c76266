//! The ways in which a run stops short of returning.

use misfold_ir::Name;

use crate::lane::{Birth, Lane};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Stop {
    /// What went wrong, and where the poison was born if poison was to blame.
    Undefined(&'static str, Option<Birth>),
    /// What machine code did that no function may, as a phrase.
    Crashed(Box<Name>),
    Unsupported(Box<Name>),
    OutOfFuel,
    /// It came back to a state that it had been in.
    Endless,
    /// It will, unless another thread changes what it keeps loading.
    Waiting,
    /// An external function did not return.
    Halted,
    /// It called `exit`.
    Exited(i32),
    /// It made an external call that the run being replayed did not make.
    Strayed,
    /// An exception, known by its address, is on its way up the stack or has left it.
    Unwinding(u64),
    /// A `longjmp` to the buffer at this address is on its way, with the value for `setjmp` to give.
    Jumping(u64, u32),
    /// A replayed call could not follow a pointer that the source's call had followed.
    Lost,
    Interrupted,
    /// It reached a `Step::Note`, and can go on.
    Paused,
}

impl Stop {
    pub fn undefined(what: &'static str) -> Stop {
        Stop::Undefined(what, None)
    }

    /// Undefined behaviour that comes of using `lane`.
    pub fn misuse(what: &'static str, lane: &Lane) -> Stop {
        Stop::Undefined(what, lane.is_poison().then_some(lane.birth))
    }

    pub fn unsupported(what: impl Into<Name>) -> Stop {
        Stop::Unsupported(Box::new(what.into()))
    }
}

/// Undefined behaviour unless `condition` holds.
#[inline]
pub fn require(condition: bool, what: &'static str) -> Result<(), Stop> {
    if condition { Ok(()) } else { Err(Stop::undefined(what)) }
}
