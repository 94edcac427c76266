//! The inputs that are tried by rule and not by chance. Arguments that they leave out are drawn.

use misfold_ir::{Int, Name};

use super::{Argument, Atom, HUGE_OBJECTS, Input, Place};
use crate::arithmetic::Format;
use crate::contract::{Interface, Param};
use crate::lane::mask;
use crate::layout::Scalar;

/// How many edge values each type has.
const EDGES: usize = 7;
/// How many parameters, from the first on, are paired with each other.
const PAIRED: usize = 8;
/// Past the widest vector loops, and past what 8 and 16 bits can count.
const TRIP_COUNTS: [u128; 9] = [64, 127, 128, 131, 256, 257, 515, 65_537, 70_003];

/// Each lane of the arguments, with how many values it has, poison included.
fn domains(interface: &Interface) -> impl Iterator<Item = (Scalar, Option<u64>)> {
    interface.params.iter().flat_map(|param| {
        let count = |scalar: Scalar| 1u64.checked_shl(scalar.bits()).filter(|_| !scalar.is_ptr());
        param.layout.scalars.iter().map(move |&scalar| {
            (scalar, count(scalar).map(|count| count + u64::from(!param.contract.noundef)))
        })
    })
}

/// How many lists of arguments there are, if they can be counted.
pub fn count_all(interface: &Interface) -> Option<u64> {
    domains(interface).try_fold(1u64, |total, (_, count)| total.checked_mul(count?))
}

pub fn nth_of_all(mut index: u64, interface: &Interface, names: &[Name]) -> Input {
    let seed = index + 1;
    let mut atoms = domains(interface).map(|(scalar, count)| {
        let count = count.unwrap_or(1);
        let bits = u128::from(index % count);
        index /= count;
        match scalar {
            _ if bits > mask(scalar.bits()) => Atom::Poison(scalar.ty()),
            Scalar::Float(kind) => Atom::Float(kind, bits),
            _ => Atom::Int(Int::new(scalar.bits(), bits)),
        }
    });
    let argument = |(param, name): (&Param, &Name)| Argument {
        name: name.clone(),
        atoms: atoms.by_ref().take(param.layout.scalars.len()).collect(),
    };
    Input {
        arguments: interface.params.iter().zip(names).map(argument).collect(),
        seed,
        use_initializers: true,
        ..Input::default()
    }
}

fn edge(scalar: Scalar, index: usize) -> Option<Atom> {
    Some(match scalar {
        _ if index == 2 => Atom::Poison(scalar.ty()),
        Scalar::Int(width) => {
            let least = -1 << (width.min(128) - 1);
            Atom::Int(Int::signed(width, [0, 1, 0, -1, 2, least, !least][index]))
        }
        Scalar::Float(kind) => {
            let value = [0.0, 1.0, 0.0, -0.0, -1.0, f64::INFINITY, f64::NAN][index];
            Atom::Float(kind, Format::of(kind).encode(value))
        }
        _ => return None,
    })
}

/// An argument with a value in each lane, if `atom` has one for each.
fn filled(param: &Param, name: &Name, atom: impl Fn(Scalar) -> Option<Atom>) -> Option<Argument> {
    let atoms = param.layout.scalars.iter().map(|&scalar| atom(scalar)).collect::<Option<_>>()?;
    Some(Argument { name: name.clone(), atoms })
}

/// Each edge value of each parameter beside each of every other's, the plainest first.
pub fn edge_pairs(interface: &Interface, names: &[Name]) -> Vec<Input> {
    let argument = |param: usize, index| {
        let (param, name) = (&interface.params[param], &names[param]);
        filled(param, name, |scalar| edge(scalar, index))
            .filter(|_| index != 2 || !param.contract.needs_defined())
    };
    let count = names.len().min(PAIRED);
    let mut values: Vec<_> = (0..EDGES * EDGES).map(|both| (both / EDGES, both % EDGES)).collect();
    values.sort_by_key(|&(a, b)| a.max(b));
    let mut inputs = Vec::new();
    for (a, b) in values {
        for (first, second) in (0..count).flat_map(|last| (0..last).map(move |it| (it, last))) {
            if let (Some(first), Some(second)) = (argument(first, a), argument(second, b)) {
                let seed = inputs.len() as u64 + 1;
                inputs.push(Input { arguments: vec![first, second], seed, ..Input::default() });
            }
        }
    }
    inputs
}

/// Each integer parameter as a large trip count, with room behind the pointers, shortest first.
pub fn long_trips(interface: &Interface, names: &[Name], stride: u64) -> Vec<Input> {
    let params = || interface.params.iter().zip(names);
    let roomy = |(index, (param, name)): (u32, (&Param, _))| {
        let place = if param.terms.noalias {
            Place::Own { index, size: stride / 2 }
        } else {
            Place::Huge(index % HUGE_OBJECTS)
        };
        let pointer = Atom::Pointer(place, (stride / 64 * u64::from(index % 16 + 1)) as i64);
        filled(param, name, |scalar| Some(pointer.clone()).filter(|_| scalar.is_ptr()))
    };
    let pointers: Vec<_> = (0..).zip(params()).filter_map(roomy).collect();
    let mut inputs = Vec::new();
    for trips in TRIP_COUNTS {
        let count = |scalar| match scalar {
            Scalar::Int(width) if trips <= mask(width) => Some(Atom::Int(Int::new(width, trips))),
            _ => None,
        };
        for count in params().take(PAIRED).filter_map(|(param, name)| filled(param, name, count)) {
            let arguments = pointers.iter().cloned().chain([count]).collect();
            // A multiple of five keeps the other integers small.
            inputs.push(Input {
                arguments,
                seed: 5 * (inputs.len() as u64 + 1),
                ..Input::default()
            });
        }
    }
    inputs
}
