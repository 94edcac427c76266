//! Integers of more than 128 bits.
//!
//! A lane holds such a value itself if it is below 2^127, and otherwise its index here with the top
//! bit set. Equal values get one index, so lanes of any width compare by their bits.

use std::cell::{Cell, RefCell};

use indexmap::IndexSet;
use misfold_ir::Int;
use num_bigint::BigUint;

use crate::limits;

const INDEXED: u128 = 1 << 127;

#[derive(Debug, Default)]
pub struct WideTable {
    values: RefCell<IndexSet<BigUint>>,
    bytes: Cell<u64>,
}

impl WideTable {
    pub fn encode(&self, value: BigUint, width: u32) -> u128 {
        match u128::try_from(&value) {
            Ok(bits) if width <= 128 || bits < INDEXED => bits,
            _ => {
                let size = value.bits() / 8 + size_of::<BigUint>() as u64;
                let (index, is_new) = self.values.borrow_mut().insert_full(value);
                self.bytes.update(|bytes| bytes + size * u64::from(is_new));
                INDEXED | index as u128
            }
        }
    }

    pub fn decode(&self, bits: u128, width: u32) -> BigUint {
        let index = (width > 128 && bits >= INDEXED).then_some((bits & !INDEXED) as usize);
        index
            .and_then(|index| self.values.borrow().get_index(index).cloned())
            .unwrap_or(bits.into())
    }

    pub fn bits_of(&self, int: &Int) -> u128 {
        match int.to_u128() {
            Some(bits) if int.width() <= 128 => bits,
            _ => self.encode(int.to_big(), int.width()),
        }
    }

    pub fn int_of(&self, bits: u128, width: u32) -> Int {
        if width <= 128 {
            Int::new(width, bits)
        } else {
            Int::from_big(width, &self.decode(bits, width).into())
        }
    }

    pub fn is_full(&self) -> bool {
        self.bytes.get() > limits::WIDE_BYTES
    }
}
