//! The functions of the C library and of the compiler's runtime that machine code may call.
//!
//! They run on our side of the pipe, on the shared memory. Only those with one right answer are
//! here, and a call of any other is inconclusive.

mod float;
pub mod heap;
mod integer;
mod string;

use misfold_ir::{FunctionType, Intern, Type};

use crate::Architecture;
use crate::memory::Memory;

/// Gives the result, which is ignored if the type has none.
type Body = Box<dyn Fn(&mut Memory, &[u128]) -> Result<u128, Fault>>;

pub enum Fault {
    /// It was given a bad pointer, or a divisor of zero.
    Trap,
    OutOfHeap,
}

pub struct Routine {
    pub ty: Intern<FunctionType>,
    pub body: Body,
}

impl Routine {
    pub fn named(name: &str, architecture: Architecture) -> Option<Routine> {
        string::routine(name)
            .or_else(|| heap::routine(name))
            .or_else(|| integer::routine(name))
            .or_else(|| float::routine(name, architecture))
    }

    fn pure(result: Type, params: &[Type], body: impl Fn(&[u128]) -> u128 + 'static) -> Routine {
        let body = Box::new(move |_: &mut Memory, arguments: &[u128]| Ok(body(arguments)));
        Routine { ty: FunctionType::new(result, params), body }
    }
}

/// The first arguments as words, with zeros for those that there are not.
fn words<const N: usize>(arguments: &[u128]) -> [u64; N] {
    std::array::from_fn(|index| arguments.get(index).map_or(0, |&word| word as u64))
}

/// The width that GCC's name for a machine mode stands for.
fn integer_mode(mode: &str) -> Option<u32> {
    match mode {
        "si" => Some(32),
        "di" => Some(64),
        "ti" => Some(128),
        _ => None,
    }
}

fn signed(value: u128, bits: u32) -> i128 {
    (value << (128 - bits)).cast_signed() >> (128 - bits)
}
