//! Integer constants of any width: bits only, with no arithmetic.

use std::fmt;

use num_bigint::{BigInt, BigUint};
use smallvec::SmallVec;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Int {
    width: u32,
    /// The unsigned value, least significant word first, without high zero words.
    words: SmallVec<[u64; 2]>,
}

impl Int {
    /// The low `width` bits of `value`.
    pub fn new(width: u32, value: u128) -> Int {
        let value = if width < 128 { value & ((1 << width) - 1) } else { value };
        let len = (128 - value.leading_zeros()).div_ceil(64) as usize;
        let words = SmallVec::from_buf_and_len([value as u64, (value >> 64) as u64], len);
        Int { width, words }
    }

    /// `value` truncated or sign-extended to `width` bits.
    pub fn signed(width: u32, value: i128) -> Int {
        if width <= 128 || value >= 0 {
            Int::new(width, value as u128)
        } else {
            Int::from_big(width, &value.into())
        }
    }

    /// `value` modulo 2 to the `width`.
    pub fn from_big(width: u32, value: &BigInt) -> Int {
        let mask = (BigInt::from(1) << width) - 1;
        let bits: BigInt = value & mask;
        Int { width, words: bits.iter_u64_digits().collect() }
    }

    pub fn width(&self) -> u32 {
        self.width
    }

    pub fn is_zero(&self) -> bool {
        self.words.is_empty()
    }

    /// The unsigned value, if it fits.
    pub fn to_u64(&self) -> Option<u64> {
        self.to_u128()?.try_into().ok()
    }

    /// The unsigned value, if it fits.
    pub fn to_u128(&self) -> Option<u128> {
        let word = |index: usize| u128::from(self.words.get(index).copied().unwrap_or(0));
        (self.words.len() <= 2).then(|| word(0) | word(1) << 64)
    }

    /// The signed value, if it fits.
    pub fn to_i128(&self) -> Option<i128> {
        match 128u32.checked_sub(self.width) {
            Some(spare) => Some((self.to_u128()? << spare) as i128 >> spare),
            None => self.to_signed_big().try_into().ok(),
        }
    }

    pub fn to_big(&self) -> BigUint {
        BigUint::new(
            self.words.iter().flat_map(|&word| [word as u32, (word >> 32) as u32]).collect(),
        )
    }

    pub fn to_signed_big(&self) -> BigInt {
        let value = BigInt::from(self.to_big());
        if value.bit(u64::from(self.width) - 1) {
            value - (BigInt::from(1) << self.width)
        } else {
            value
        }
    }
}

/// As LLVM writes it: signed, or `true` and `false` for `i1`.
impl fmt::Display for Int {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.to_i128() {
            Some(value) if self.width == 1 => (value != 0).fmt(f),
            Some(value) => value.fmt(f),
            None => self.to_signed_big().fmt(f),
        }
    }
}
