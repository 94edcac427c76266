//! All that a run depends on besides the code: arguments, memory, and what external calls do.
//!
//! An input names things rather than addresses, so it means the same on both sides, and is still a
//! good guess after the function has been edited.

mod dictionary;
mod program;
mod search;
mod systematic;
mod text;

use misfold_ir::{FloatKind, Int, Name, Type};
use rustc_apfloat::Round;
use smallvec::SmallVec;

pub use self::dictionary::{Dictionary, Role};
pub use self::program::Extras;
pub use self::search::{Search, simplifications};
pub use self::systematic::{count_all, edge_pairs, long_trips, nth_of_all};
pub use self::text::{InputError, ROUNDINGS, parse_atom};

/// The size of a [`Place::Common`] object, and of a global whose size is not known.
pub const COMMON_SIZE: u64 = 256;
pub const COMMON_OBJECTS: u32 = 4;
pub const HUGE_OBJECTS: u32 = 2;
pub const OWN_OBJECTS: u32 = 24;
use crate::arithmetic::{Format, class};

#[derive(Clone, Debug, PartialEq)]
pub struct Input {
    pub(crate) arguments: Vec<Argument>,
    pub(crate) cells: Vec<Cell>,
    /// One for each recorded external call, in order.
    pub(crate) answers: Vec<Answer>,
    /// Decides all that is not spelt out. With zero, the rest of memory is zero.
    pub(crate) seed: u64,
    /// Whether the globals that a caller could have changed still have their initializers.
    pub(crate) use_initializers: bool,
    pub(crate) vscale: u32,
    /// The mode that constrained floating-point operations find.
    pub(crate) rounding: Round,
    /// The fuel that it last took, if that is known.
    pub(crate) cost: Option<u64>,
}

pub type Atoms = SmallVec<[Atom; 1]>;

#[derive(Clone, Debug, PartialEq)]
pub struct Argument {
    pub name: Name,
    pub atoms: Atoms,
}

/// A value in memory at the start.
#[derive(Clone, Debug, PartialEq)]
pub struct Cell {
    pub place: Place,
    pub offset: u64,
    pub atom: Atom,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Answer {
    /// Whether the callee overwrites the memory that it can reach.
    pub writes: bool,
    /// Whether it frees an object that it can reach.
    pub frees: bool,
    pub exit: Exit,
    pub result: Atoms,
}

/// How an external call ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::EnumString)]
pub enum Exit {
    #[strum(to_string = "returns")]
    Returns,
    #[strum(to_string = "never returns")]
    Halts,
    #[strum(to_string = "unwinds")]
    Unwinds,
    /// To the latest `setjmp` whose buffer it can reach.
    #[strum(to_string = "calls longjmp")]
    Jumps,
}

/// One lane of an input.
#[derive(Clone, Debug, PartialEq)]
pub enum Atom {
    Poison(Type),
    Undef(Type),
    Int(Int),
    Float(FloatKind, u128),
    Pointer(Place, i64),
}

/// An object that an input can point to.
#[derive(Clone, Debug, PartialEq)]
pub enum Place {
    Null,
    /// Roomy, and open to aliasing.
    Common(u32),
    /// So large that most indices are in bounds.
    Huge(u32),
    /// Pointed to only once, and often no larger than it must be.
    Own {
        index: u32,
        size: u64,
    },
    Global(Name),
    /// Only as a call's result: one of the pointers that the callee has been able to keep.
    Known(u32),
}

impl Default for Input {
    fn default() -> Self {
        Input {
            arguments: Vec::new(),
            cells: Vec::new(),
            answers: Vec::new(),
            seed: 0,
            use_initializers: false,
            vscale: 1,
            rounding: Round::NearestTiesToEven,
            cost: None,
        }
    }
}

impl Input {
    /// The fuel that the source took on it, which its text leaves out.
    pub fn cost(&self) -> Option<u64> {
        self.cost
    }

    pub fn has_poison(&self) -> bool {
        self.atoms().any(|atom| matches!(atom, Atom::Poison(_) | Atom::Undef(_)))
    }

    pub fn with_cost(self, cost: Option<u64>) -> Input {
        Input { cost, ..self }
    }

    /// Takes over the lists of an input that is done with, which saves allocating for each run.
    pub(crate) fn take_room_of(&mut self, used: &mut Input) {
        fn take_room<T>(own: &mut Vec<T>, used: &mut Vec<T>) {
            if own.is_empty() {
                used.clear();
                std::mem::swap(own, used);
            }
        }
        take_room(&mut self.arguments, &mut used.arguments);
        take_room(&mut self.cells, &mut used.cells);
        take_room(&mut self.answers, &mut used.answers);
    }

    pub(crate) fn may_have_poison(&self) -> bool {
        dictionary::Bias::of(self.seed) == dictionary::Bias::Poisonous
    }

    pub fn has_signalling_nan(&self) -> bool {
        let signals = |kind, bits| Format::of(kind).is(bits, class::SIGNALLING);
        self.atoms().any(|atom| matches!(*atom, Atom::Float(kind, bits) if signals(kind, bits)))
    }

    pub(crate) fn atoms(&self) -> impl Iterator<Item = &Atom> + Clone {
        let arguments = self.arguments.iter().flat_map(|argument| &argument.atoms);
        arguments
            .chain(self.cells.iter().map(|cell| &cell.atom))
            .chain(self.answers.iter().flat_map(|answer| &answer.result))
    }

    pub(crate) fn set_atom(&mut self, index: usize, atom: Atom) {
        if let Some(slot) = self.atoms_mut().nth(index) {
            *slot = atom;
        }
    }

    pub(crate) fn atoms_mut(&mut self) -> impl Iterator<Item = &mut Atom> {
        let arguments = self.arguments.iter_mut().flat_map(|argument| &mut argument.atoms);
        let results = self.answers.iter_mut().flat_map(|answer| &mut answer.result);
        arguments.chain(self.cells.iter_mut().map(|cell| &mut cell.atom)).chain(results)
    }
}

impl Atom {
    pub fn ty(&self) -> Type {
        match self {
            Atom::Poison(ty) | Atom::Undef(ty) => *ty,
            Atom::Int(int) => Type::Int(int.width()),
            Atom::Float(kind, _) => Type::Float(*kind),
            Atom::Pointer(..) => Type::PTR,
        }
    }
}
