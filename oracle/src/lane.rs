//! One scalar of a running program. A vector or an aggregate is a row of lanes.
//!
//! A lane always holds the concrete value of one legal run. Beside it, `unknown` bounds what other
//! legal runs could hold there: a bit outside it is the same in all of them. So an equal target
//! value proves refinement, and one that differs outside `unknown` proves a bug.

use bitflags::bitflags;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Lane {
    /// An integer, a float's bits or an address. See `WideTable` for more than 128 bits.
    pub bits: u128,
    pub unknown: u128,
    pub provenance: Provenance,
    pub state: State,
    pub birth: Birth,
}

bitflags! {
    /// How a value falls short of being one definite value.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct State: u8 {
        const POISON = 1 << 0;
        /// Some bits are unknown.
        const UNKNOWN = 1 << 1;
        /// The unknown bits are chosen afresh at each use.
        const UNDEF = 1 << 2;
        /// The unknown bits are only a bound: not every setting of them need be possible.
        const INEXACT = 1 << 3;
        /// In another legal run it may be poison.
        const RISKY = 1 << 4;
        /// A byte of input memory that nothing has looked at, so it can still be chosen.
        const PRISTINE = 1 << 5;
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ObjectId(pub u32);

impl ObjectId {
    /// What null and integers have.
    pub const NONE: ObjectId = ObjectId(0);
    /// What `inttoptr` gives: the pointer may reach any object whose address is known.
    pub const ANY: ObjectId = ObjectId(1);
    /// The memory at address zero, which only a load or a store can reach, and only where null is valid.
    pub const ZERO: ObjectId = ObjectId(2);
}

/// What a pointer may reach.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Provenance {
    pub object: ObjectId,
    /// The innermost loan that it was passed under, counted from 1.
    pub loan: u32,
}

/// A step of a lowered program, numbered across all its functions from 1.
pub type Site = u32;

/// Where poison came from. Packed, because each byte of memory has one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(Rust, packed)]
pub struct Birth {
    pub site: Site,
    pub cause: Cause,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, strum::Display)]
pub enum Cause {
    #[default]
    #[strum(to_string = "the input is poison")]
    Input,
    #[strum(to_string = "it uses the constant poison")]
    Constant,
    #[strum(to_string = "it wraps as a signed number")]
    SignedWrap,
    #[strum(to_string = "it wraps as an unsigned number")]
    UnsignedWrap,
    #[strum(to_string = "it is not exact")]
    Inexact,
    #[strum(to_string = "the operands are not disjoint")]
    Overlap,
    #[strum(to_string = "the operand is negative")]
    Negative,
    #[strum(to_string = "the operands' signs differ")]
    SignsDiffer,
    #[strum(to_string = "it shifts by the width or more")]
    ShiftTooFar,
    #[strum(to_string = "the operand is one that the call rules out")]
    RuledOut,
    #[strum(to_string = "it meets a NaN under nnan")]
    Nan,
    #[strum(to_string = "it meets an infinity under ninf")]
    Infinity,
    #[strum(to_string = "the value does not fit the integer type")]
    DoesNotFit,
    #[strum(to_string = "the index is past the vector's end")]
    NoSuchLane,
    #[strum(to_string = "the pointer leaves its object")]
    OutOfBounds,
    #[strum(to_string = "the value is outside its range")]
    Range,
    #[strum(to_string = "a nonnull pointer is null")]
    Null,
    #[strum(to_string = "the pointer lacks its stated alignment")]
    Misaligned,
    #[strum(to_string = "the value is of a class that nofpclass rules out")]
    FloatClass,
    #[strum(to_string = "the memory is dead")]
    DeadMemory,
    #[strum(to_string = "it reads memory that an attribute says is not read")]
    Unreadable,
    #[strum(to_string = "it reads what was written under a !tbaa or !noalias that rules this out")]
    Aliased,
    #[strum(to_string = "it reads shared memory before the acquire that the source waits for")]
    Race,
}

/// The low `width` bits, or all of them from 128 up.
#[inline]
pub fn mask(width: u32) -> u128 {
    u128::MAX.unbounded_shr(128 - width.min(128))
}

/// The signed reading of the low `width` bits, for a width from 1 to 128.
#[inline]
pub fn sign_extend(bits: u128, width: u32) -> i128 {
    ((bits << (128 - width)) as i128) >> (128 - width)
}

impl Lane {
    #[inline]
    pub fn of(bits: impl Into<u128>) -> Lane {
        Lane { bits: bits.into(), ..Lane::default() }
    }

    pub fn poison(site: Site, cause: Cause) -> Lane {
        Lane { state: State::POISON, birth: Birth { site, cause }, ..Lane::default() }
    }

    /// The selector of the exceptions that this type descriptor catches.
    pub fn type_id(&self) -> u32 {
        self.provenance.object.0 + 1
    }

    /// A pointer that is `bytes` further on.
    pub fn advanced(self, bytes: u64) -> Lane {
        Lane { bits: self.bits.wrapping_add(bytes.into()), ..self }
    }

    pub fn undef(width: u32) -> Lane {
        let wide = if width > 128 { State::INEXACT } else { State::empty() };
        Lane::default().widened(mask(width), State::UNDEF | wide)
    }

    #[inline]
    pub fn is_definite(&self) -> bool {
        self.state.is_empty()
    }

    #[inline]
    pub fn is_poison(&self) -> bool {
        self.state.contains(State::POISON)
    }

    /// Whether two uses could surely see two values.
    pub fn is_surely_undef(&self) -> bool {
        self.state & (State::UNDEF | State::INEXACT) == State::UNDEF
    }

    /// The lane with more unknown bits, which behave as `how` says.
    pub fn widened(mut self, bits: u128, how: State) -> Lane {
        self.unknown |= bits;
        self.state |= how | State::UNKNOWN;
        self.tidied()
    }

    /// Drops the flags that describe unknown bits if there are none.
    pub fn tidied(mut self) -> Lane {
        if self.unknown == 0 {
            self.state -= State::UNKNOWN | State::UNDEF | State::INEXACT;
        }
        self
    }

    /// A lane that stands for this one, and for `other` in another run.
    pub fn or_else(self, other: Lane, width: u32) -> Lane {
        if self.is_poison() {
            return self;
        }
        if other.is_poison() {
            return self.widened(0, State::RISKY);
        }
        let comparable = self.provenance == other.provenance && width <= 128;
        let differing = if comparable { self.bits ^ other.bits } else { mask(width) };
        let unknown = differing | other.unknown;
        let is_exact = (unknown | self.unknown).is_power_of_two();
        self.widened(unknown, other.state | if is_exact { State::empty() } else { State::INEXACT })
    }
}
