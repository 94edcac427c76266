//! An input as one line of text, which regression tests keep.
//!
//! ```text
//! %x = i8 -1; %p = ptr mem0+64; %v = <float 1.5, float poison>; *mem0+64 = i32 7;
//! call 1 writes memory, returns i32 0; call 2 never returns; globals as initialized; seed 5
//! ```

use std::fmt::{self, Display, Write};
use std::str::FromStr;

use misfold_ir::{Int, Type};
use num_bigint::BigInt;
use rustc_apfloat::Round;

use super::{Answer, Argument, Atom, Atoms, Cell, Exit, Input, Place};
use crate::arithmetic::{float_text, parse_float};
use crate::limits;

const WRITES: &str = "writes memory, ";
const FREES: &str = "frees memory, ";
/// As `round.*` spells them, the default first.
pub const ROUNDINGS: [(&str, Round); 5] = [
    ("tonearest", Round::NearestTiesToEven),
    ("downward", Round::TowardNegative),
    ("upward", Round::TowardPositive),
    ("towardzero", Round::TowardZero),
    ("tonearestaway", Round::NearestTiesToAway),
];
const NOTHING: &str = "none";
const INITIALIZED: &str = "globals as initialized";
/// The greatest `vscale` of any target.
const MAX_VSCALE: u32 = 1024;

#[derive(Clone, Debug, thiserror::Error)]
#[error("`{0}` is not part of an input")]
pub struct InputError(String);

impl Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Place::Null => f.write_str("null"),
            Place::Common(index) => write!(f, "mem{index}"),
            Place::Huge(index) => write!(f, "huge{index}"),
            Place::Own { index, size } => write!(f, "own{index}[{size}]"),
            Place::Global(label) => write!(f, "@{label}"),
            Place::Known(index) => write!(f, "kept{index}"),
        }
    }
}

impl Display for Atom {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Atom::Poison(Type::Ptr(_)) => f.write_str("ptr poison"),
            Atom::Poison(ty) => write!(f, "{ty} poison"),
            Atom::Undef(Type::Ptr(_)) => f.write_str("ptr undef"),
            Atom::Undef(ty) => write!(f, "{ty} undef"),
            Atom::Int(int) => write!(f, "i{} {int}", int.width()),
            Atom::Float(kind, bits) => write!(f, "{kind} {}", float_text(*kind, *bits)),
            Atom::Pointer(place, 0) => write!(f, "ptr {place}"),
            Atom::Pointer(place, offset) => write!(f, "ptr {place}{offset:+}"),
        }
    }
}

fn atoms_text(atoms: &[Atom]) -> String {
    match atoms {
        [atom] => atom.to_string(),
        _ => format!("<{}>", atoms.iter().map(Atom::to_string).collect::<Vec<_>>().join(", ")),
    }
}

impl Display for Answer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if self.writes { WRITES } else { "" })?;
        f.write_str(if self.frees { FREES } else { "" })?;
        self.exit.fmt(f)?;
        if self.exit == Exit::Returns && !self.result.is_empty() {
            f.write_char(' ')?;
            f.write_str(&atoms_text(&self.result))?;
        }
        Ok(())
    }
}

impl Display for Input {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let arguments = self
            .arguments
            .iter()
            .map(|argument| format!("%{} = {}", argument.name, atoms_text(&argument.atoms)));
        let cells = self
            .cells
            .iter()
            .map(|cell| format!("*{}+{} = {}", cell.place, cell.offset, cell.atom));
        let answers =
            (1..).zip(&self.answers).map(|(number, answer)| format!("call {number} {answer}"));
        let mut parts: Vec<_> = arguments.chain(cells).chain(answers).collect();
        if self.use_initializers {
            parts.push(INITIALIZED.into());
        }
        if self.vscale != 1 {
            parts.push(format!("vscale {}", self.vscale));
        }
        if let Some((name, _)) = ROUNDINGS[1..].iter().find(|mode| mode.1 == self.rounding) {
            parts.push(format!("rounding {name}"));
        }
        if self.seed != 0 {
            parts.push(format!("seed {}", self.seed));
        }
        f.write_str(&if parts.is_empty() { NOTHING.into() } else { parts.join("; ") })
    }
}

impl FromStr for Input {
    type Err = InputError;

    fn from_str(text: &str) -> Result<Input, InputError> {
        let mut input = Input::default();
        for part in
            text.split(';').map(str::trim).filter(|part| !part.is_empty() && *part != NOTHING)
        {
            input.read_part(part).ok_or_else(|| InputError(part.into()))?;
        }
        Ok(input)
    }
}

impl Input {
    fn read_part(&mut self, part: &str) -> Option<()> {
        if let Some((left, value)) = part.split_once('=') {
            let (left, atoms) = (left.trim(), parse_atoms(value)?);
            match left.strip_prefix('%') {
                Some(name) => self.arguments.push(Argument { name: name.into(), atoms }),
                None => {
                    let (place, offset) = parse_pointer(left.strip_prefix('*')?)?;
                    let [atom] = atoms.into_inner().ok()?;
                    self.cells.push(Cell { place, offset: offset.try_into().ok()?, atom });
                }
            }
            return Some(());
        }
        match part.split_once(' ')? {
            ("rounding", name) => self.rounding = ROUNDINGS.iter().find(|mode| mode.0 == name)?.1,
            ("seed", seed) => self.seed = seed.parse().ok()?,
            ("vscale", vscale) => {
                self.vscale =
                    vscale.parse().ok().filter(|vscale| (1..=MAX_VSCALE).contains(vscale))?
            }
            ("call", rest) => self.answers.push(parse_answer(rest.split_once(' ')?.1)?),
            _ if part == INITIALIZED => self.use_initializers = true,
            _ => return None,
        }
        Some(())
    }
}

fn parse_answer(text: &str) -> Option<Answer> {
    let (writes, text) = text.strip_prefix(WRITES).map_or((false, text), |rest| (true, rest));
    let (frees, text) = text.strip_prefix(FREES).map_or((false, text), |rest| (true, rest));
    let (exit, result) = match text.strip_prefix("returns ") {
        Some(result) => (Exit::Returns, parse_atoms(result)?),
        None => (text.parse().ok()?, Atoms::new()),
    };
    Some(Answer { writes, frees, exit, result })
}

fn parse_atoms(text: &str) -> Option<Atoms> {
    let list = text.trim().trim_start_matches('<').trim_end_matches('>');
    list.split_terminator(',')
        .map(|typed| {
            typed.trim().split_once(' ').and_then(|(ty, value)| parse_atom(parse_type(ty)?, value))
        })
        .collect()
}

fn parse_type(text: &str) -> Option<Type> {
    match text.strip_prefix('i') {
        Some(width) => width
            .parse()
            .ok()
            .filter(|width| (1..=limits::INTEGER_BITS).contains(width))
            .map(Type::Int),
        None if text == "ptr" => Some(Type::PTR),
        None => text.parse().ok().map(Type::Float),
    }
}

/// A value of a scalar type, written without the type.
pub fn parse_atom(ty: Type, text: &str) -> Option<Atom> {
    Some(match (ty, text.trim()) {
        (_, "poison") => Atom::Poison(ty),
        (_, "undef") => Atom::Undef(ty),
        (Type::I1, word @ ("true" | "false")) => Atom::Int(Int::new(1, (word == "true").into())),
        (Type::Int(width), digits) => {
            let value = digits.strip_prefix("0x").map_or_else(
                || digits.parse().ok(),
                |hex| BigInt::parse_bytes(hex.as_bytes(), 16),
            )?;
            let int = Int::from_big(width, &value);
            (value == int.to_big().into() || value == int.to_signed_big())
                .then_some(Atom::Int(int))?
        }
        (Type::Float(kind), text) => Atom::Float(kind, parse_float(kind, text)?),
        (_, text) => parse_pointer(text).map(|(place, offset)| Atom::Pointer(place, offset))?,
    })
}

fn parse_pointer(text: &str) -> Option<(Place, i64)> {
    let (name, offset) = text.split_at(text.find(['+', '-']).unwrap_or(text.len()));
    let numbered = |prefix| name.strip_prefix(prefix)?.parse().ok();
    let own = || {
        let (index, size) = name.strip_prefix("own")?.strip_suffix(']')?.split_once('[')?;
        Some(Place::Own { index: index.parse().ok()?, size: size.parse().ok()? })
    };
    let place = (name == "null")
        .then_some(Place::Null)
        .or_else(|| name.strip_prefix('@').map(|label| Place::Global(label.into())))
        .or_else(|| numbered("mem").map(Place::Common))
        .or_else(|| numbered("huge").map(Place::Huge))
        .or_else(|| numbered("kept").map(Place::Known))
        .or_else(own)?;
    Some((place, if offset.is_empty() { 0 } else { offset.parse().ok()? }))
}
