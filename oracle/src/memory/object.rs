//! An allocation, and the bytes in it.

use std::rc::Rc;

use smallvec::SmallVec;

use crate::lane::{Birth, Cause, Lane, ObjectId, Provenance, State};

/// An eight-bit [`Lane`], kept small.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Byte {
    pub value: u8,
    pub unknown: u8,
    pub state: State,
    pub birth: Birth,
    pub provenance: Provenance,
}

impl From<Lane> for Byte {
    fn from(Lane { bits, unknown, provenance, state, birth }: Lane) -> Byte {
        Byte { value: bits as u8, unknown: unknown as u8, state, birth, provenance }
    }
}

impl From<Byte> for Lane {
    fn from(Byte { value, unknown, state, birth, provenance }: Byte) -> Lane {
        let state = state - State::PRISTINE;
        Lane { bits: value.into(), unknown: unknown.into(), state, birth, provenance }
    }
}

impl Byte {
    pub const UNDEF: Byte = Byte {
        value: 0,
        unknown: 0xff,
        state: State::UNDEF.union(State::UNKNOWN),
        birth: Birth { site: 0, cause: Cause::Input },
        provenance: Provenance { object: ObjectId::NONE, loan: 0 },
    };

    /// Whether all its bits are.
    pub fn is_undef(&self) -> bool {
        self.state.contains(State::UNDEF) && self.unknown == u8::MAX
    }

    #[inline]
    pub fn of(value: u8) -> Byte {
        Byte { value, ..Byte::default() }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Kind {
    #[default]
    Nothing,
    /// Memory that the input points to. Only one of its pointers leads to an own object.
    Input {
        is_own: bool,
    },
    /// A variable, or a function as a constant of no size.
    Global {
        is_visible: bool,
        is_constant: bool,
        is_fixed: bool,
    },
    Stack,
    Heap,
}

impl Kind {
    /// Whether the caller has the object too, so that it is the same one on both sides.
    pub fn is_shared(self) -> bool {
        matches!(self, Kind::Input { .. } | Kind::Global { is_visible: true, .. })
    }

    /// Whether its address is the implementation's choice rather than part of the input.
    pub fn is_placed(self) -> bool {
        matches!(self, Kind::Stack | Kind::Heap | Kind::Global { is_fixed: false, .. })
    }

    pub fn is_visible_variable(self) -> bool {
        matches!(self, Kind::Global { is_visible: true, is_constant: false, .. })
    }

    pub fn is_constant(self) -> bool {
        matches!(self, Kind::Global { is_constant: true, .. })
    }
}

/// What the bytes that have not been touched hold.
#[derive(Clone, Debug, Default)]
pub enum Fill {
    #[default]
    Undef,
    Zero,
    /// A global's initializer. Zeros follow it.
    Image(Rc<[Byte]>),
    /// Whatever the input has there: noise with this salt, or if it asks for them the initializer.
    Input(u64, Option<Rc<[Byte]>>),
    /// An initializer that could not be evaluated.
    Unknown,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Life {
    #[default]
    Alive,
    /// A stack slot outside its lifetime markers.
    Dormant,
    Freed,
}

#[derive(Clone, Debug, Default)]
pub struct Object {
    pub kind: Kind,
    pub base: u64,
    pub size: u64,
    pub align: u64,
    pub life: Life,
    pub fill: Fill,
    /// How many objects the run had made before this one.
    pub serial: u64,
    /// Whether a pointer to it may be anywhere but in the registers of its own call and of callees.
    pub leaked: bool,
    /// Whether its address has been made an integer.
    pub exposed: bool,
    /// Whether it has had a volatile access.
    pub is_volatile: bool,
    /// How often its contents have been forgotten.
    pub generation: u32,
    /// The touched pages, in order: each one's number here and its index in the pool.
    pub pages: SmallVec<[(u64, u32); 2]>,
}

impl Object {
    pub fn new(kind: Kind, base: u64, size: u64, align: u64, fill: Fill) -> Object {
        Object { kind, base, size, align, fill, ..Object::default() }
    }

    /// The offset of `address`, if `size` bytes from there on are all inside.
    #[inline]
    pub fn offset_of(&self, address: u128, size: u64) -> Option<u64> {
        let offset = u64::try_from(address).ok()?.checked_sub(self.base)?;
        (offset <= self.size && size <= self.size - offset).then_some(offset)
    }
}
