//! The functions of the C library and of the compiler's runtime that machine code may call.
//!
//! They run on our side of the pipe, on the shared memory. Only those with one right answer are
//! here, and a call of any other is inconclusive.

mod float;
mod integer;
mod string;

use misfold_ir::{FunctionType, Intern, Type};

use crate::Architecture;
use crate::memory::Memory;

/// Gives the result, which is ignored if the type has none, or `None` for a bad pointer or a
/// division by zero.
type Body = Box<dyn Fn(&mut Memory, &[u128]) -> Option<u128>>;

pub struct Routine {
    pub ty: Intern<FunctionType>,
    pub body: Body,
}

impl Routine {
    pub fn named(name: &str, architecture: Architecture) -> Option<Routine> {
        string::routine(name)
            .or_else(|| integer::routine(name))
            .or_else(|| float::routine(name, architecture))
    }

    fn pure(result: Type, params: &[Type], body: impl Fn(&[u128]) -> u128 + 'static) -> Routine {
        let body = Box::new(move |_: &mut Memory, arguments: &[u128]| Some(body(arguments)));
        Routine { ty: FunctionType::new(result, params), body }
    }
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
