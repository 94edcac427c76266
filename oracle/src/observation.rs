//! All that a run lets its caller see. Executors make observations, and `refine` compares them.

use std::rc::Rc;

use misfold_ir::{ModRef, Name};
use rustc_apfloat::Round;
use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use crate::arithmetic::Exceptions;
use crate::input::Exit;
use crate::lane::{Lane, Site};
use crate::layout::{Layout, Scalar};
use crate::memory::{Byte, Location, Memory, Span};
use crate::stop::Stop;

pub struct Observation<'a> {
    pub end: &'a Result<(), Stop>,
    pub result: &'a [Lane],
    pub events: &'a Events,
    /// As the run left it. Looking at a page may bring it into being.
    pub memory: &'a mut Memory,
    /// Whether other choices could have taken another path or been undefined.
    pub doubt: bool,
    /// The fuel that the run took.
    pub cost: u64,
    /// If so, nothing is known of where its slots and its internal globals lie.
    pub is_machine_code: bool,
}

/// What a run did on its way, each kind in order.
#[derive(Default)]
pub struct Events {
    pub calls: Vec<CallRecord>,
    pub output: Vec<u8>,
    /// Where in the output it changes stream, and to which.
    pub streams: Vec<(usize, Option<u128>)>,
    pub volatile: Vec<(ModRef, Location, u64)>,
    pub has_volatile_blocks: bool,
    /// Those since the last call.
    pub float_exceptions: Exceptions,
    /// Whether an attribute kept a call from the effects that its callee may have. The target may
    /// lack the attribute, so its calls cannot be matched with the source's for certain.
    pub has_muted_call: bool,
    /// The first function that was stood in for although LLVM knows what it does.
    pub library_call: Option<Name>,
    /// The digests of such calls that keep no state.
    pub library_digests: FxHashSet<u64>,
    /// See [`Threads::script`](crate::memory::Threads::script).
    pub threads: (Vec<Span>, Vec<Location>),
}

impl Events {
    pub fn clear(&mut self) {
        self.calls.clear();
        self.output.clear();
        self.streams.clear();
        self.volatile.clear();
        self.library_digests.clear();
        self.library_call = None;
        (self.has_volatile_blocks, self.has_muted_call) = (false, false);
    }

    pub fn emit(&mut self, stream: Option<u128>, bytes: &[u8]) {
        if self.streams.last().and_then(|last| last.1) != stream {
            self.streams.push((self.output.len(), stream));
        }
        self.output.extend(bytes);
    }
}

#[derive(Clone, Debug)]
pub struct CallRecord {
    pub site: Site,
    pub callee: Lane,
    pub arguments: SmallVec<[Passed; 1]>,
    pub windows: Vec<Window>,
    /// How much had been printed before it.
    pub output_len: usize,
    /// What had been raised since the call before, and the mode that it leaves.
    pub float_exceptions: Exceptions,
    pub rounding: Round,
    pub result_layout: Rc<Layout>,
    /// The arguments that it keeps.
    pub captured: Vec<usize>,
    /// The window whose object it frees.
    pub freed: Option<usize>,
    pub exit: Exit,
    pub result: ResultFrom,
}

#[derive(Clone, Copy, Debug)]
pub struct Passed {
    pub scalar: Scalar,
    pub lane: Lane,
    /// Whether it is a pointer that the callee could not tell from one to a copy.
    pub is_anonymous: bool,
}

/// The memory behind one pointer.
#[derive(Clone, Debug)]
pub struct Window {
    pub via: Via,
    /// How far from that pointer the window starts, and the pointer to there.
    pub offset: i64,
    pub pointer: Lane,
    pub read: Vec<Byte>,
    pub size: u64,
    pub is_written: bool,
}

#[derive(Clone, Copy, Debug)]
pub enum Via {
    /// An index into the arguments' lanes.
    Argument(usize),
    Known(usize),
    /// A pointer that an earlier window holds at this offset.
    Stored {
        window: usize,
        offset: usize,
    },
}

/// Where a recorded call's result comes from.
#[derive(Clone, Copy, Debug)]
pub enum ResultFrom {
    Input,
    Argument(usize),
    /// A new object of this size, unless the input says null.
    Fresh(u64),
}
