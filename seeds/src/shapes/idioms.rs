//! Idioms: the expressions that programmers write and peephole optimizers know by sight.
//!
//! The `.idioms` files list them. One is never emitted just as it stands. Its variables
//! are values of the function, it gets flags, and now and then an operation, a constant or an
//! operand is changed, since the bugs are in the near misses that a fold accepts.

use std::hash::BuildHasher;
use std::sync::LazyLock;

use misfold_ir::{BinaryOp, CastOp, Constant, Intrinsic, Op, Type, Value};
use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;

use super::scalars::{connective, extract_field, float_to_int, freeze, resize_float};
use crate::annotations::flagged;
use crate::builder::{Builder, width_of};
use crate::constants::{
    Real, int_constant, lanes_of, power_of_two, relative, scalar_constant, shift_amount,
    signed_min, some_constant, some_divisor, some_integer,
};
use crate::operands::{maybe_vector, new_input, pick, pick_typed, some_value};
use crate::operation::{Lanewise, Operation, apply, binary_op, sibling_of, some_comparison};

static INT_IDIOMS: LazyLock<Vec<Term>> = LazyLock::new(|| parse(include_str!("int.idioms")));
static FLOAT_IDIOMS: LazyLock<Vec<Term>> = LazyLock::new(|| parse(include_str!("float.idioms")));

static PREMISES: LazyLock<Vec<Term>> = LazyLock::new(|| parse(include_str!("premise.idioms")));
static LOOP_IDIOMS: LazyLock<Vec<Term>> = LazyLock::new(|| parse(include_str!("loop.idioms")));
static RELATED: LazyLock<Vec<Term>> = LazyLock::new(|| parse(include_str!("related.idioms")));
static NARROW: LazyLock<Vec<Term>> = LazyLock::new(|| parse(include_str!("narrow.idioms")));

/// Which idioms to draw from.
#[derive(Clone, Copy)]
pub(crate) enum Family {
    Peephole,
    Premise,
    Loop,
    Related,
    Narrow,
}

impl Family {
    fn idioms(self, on_floats: bool) -> &'static [Term] {
        match self {
            Family::Peephole if on_floats => &FLOAT_IDIOMS,
            Family::Peephole => &INT_IDIOMS,
            Family::Premise => &PREMISES,
            Family::Loop => &LOOP_IDIOMS,
            Family::Related => &RELATED,
            Family::Narrow => &NARROW,
        }
    }
}

/// A term's chosen word and its operands, with its type if it is a constant.
type TermKey = (&'static str, &'static [Term], Type);

/// Words that stand for a choice among operations.
const CLASSES: &[(&str, &str)] = &[
    ("logic", "and|or|xor"),
    ("shr", "lshr|ashr"),
    ("shift", "shl|lshr|ashr"),
    ("div", "udiv|sdiv"),
    ("rem", "urem|srem"),
    ("ext", "zext|sext"),
    ("minmax", "smin|smax|umin|umax"),
    ("fminmax", "minnum|maxnum|minimum|maximum"),
    ("sat", "uadd.sat|usub.sat|sadd.sat|ssub.sat"),
    ("rounding", "floor|ceil|trunc.f|round|roundeven|rint|nearbyint"),
    ("checked", "uadd.with.overflow|sadd.with.overflow|usub.with.overflow|ssub.with.overflow"),
];

/// A word, which may be alternatives such as `add|sub`, applied to operands if it has any.
#[derive(Debug, PartialEq)]
struct Term {
    word: &'static str,
    operands: Vec<Term>,
}

impl Term {
    fn mentions(&self, word: &str) -> bool {
        self.word == word || self.operands.iter().any(|operand| operand.mentions(word))
    }
}

fn parse(text: &'static str) -> Vec<Term> {
    let lines = text.lines().filter(|line| !line.starts_with('#'));
    let pieces = lines.flat_map(str::split_whitespace).flat_map(|word| word.split_inclusive(')'));
    let mut open = vec![Term { word: "", operands: Vec::new() }];
    for piece in pieces {
        let word = piece.trim_matches(['(', ')']);
        let word = CLASSES.iter().find(|class| class.0 == word).map_or(word, |class| class.1);
        if !word.is_empty() {
            open.push(Term { word, operands: Vec::new() });
        }
        let is_leaf = !word.is_empty() && !piece.starts_with('(');
        for _ in 0..usize::from(is_leaf) + usize::from(piece.ends_with(')')) {
            let term = open.pop().expect("parentheses balance");
            open.last_mut().expect("parentheses balance").operands.push(term);
        }
    }
    assert_eq!(open.len(), 1, "parentheses balance");
    open.remove(0).operands
}

/// One use of an idiom, and what it has settled so far.
struct Instance<'b, 'a, 'bytes> {
    b: &'b mut Builder<'a, 'bytes>,
    int: Type,
    float: Type,
    /// The rate at which a term is changed.
    noise: u8,
    /// Each term so far.
    values: Vec<(TermKey, Value)>,
    numbers: Vec<(&'static str, i128)>,
    /// For each set of alternatives, by a hash that ignores their order, the position chosen.
    positions: Vec<(u64, usize)>,
}

pub fn int_idiom(b: &mut Builder, family: Family) {
    let ty = match pick_typed(b, |ty| width_of(ty) > 2) {
        Some(value) if b.choices.coin() => b.ty(value),
        _ => maybe_vector(b, Type::Int(b.mix.width.max(3))),
    };
    let idioms = family.idioms(false);
    let idiom = &idioms[b.choices.below(idioms.len())];
    instantiate(b, idiom, ty, None);
}

pub fn float_idiom(b: &mut Builder) {
    let ty = maybe_vector(b, Type::Int(b.mix.width.max(3)));
    let idiom = &FLOAT_IDIOMS[b.choices.below(FLOAT_IDIOMS.len())];
    instantiate(b, idiom, ty, None);
}

/// An idiom whose first variable is `subject`: a float, or an integer of three bits or more.
pub fn idiom_about(b: &mut Builder, subject: Value, family: Family) -> Value {
    let ty = b.ty(subject);
    let (name, int) = if ty.is_float() { ("f", Type::Int(b.mix.width.max(3))) } else { ("x", ty) };
    let about = family.idioms(ty.is_float()).iter().filter(|idiom| idiom.mentions(name));
    let idiom = b.choices.pick_any(about).expect("each family has some");
    instantiate(b, idiom, int, Some((name, subject)))
}

fn instantiate(
    b: &mut Builder,
    idiom: &'static Term,
    int: Type,
    bound: Option<(&'static str, Value)>,
) -> Value {
    let bound_float = bound.map(|(_, value)| b.ty(value)).filter(|ty| ty.is_float());
    let float = bound_float.unwrap_or(int.with_scalar(Type::Float(b.mix.float)));
    let noise = b.choices.pick(&[0, 3, 8, 15]);
    let values = Vec::from_iter(bound.map(|(name, value)| ((name, &[][..], Type::Void), value)));
    let (numbers, positions) = Default::default();
    Instance { b, int, float, noise, values, numbers, positions }.value(idiom, int)
}

impl Instance<'_, '_, '_> {
    fn deviates(&mut self) -> bool {
        self.b.choices.chance(self.noise)
    }

    /// Whether `term` is a constant, which takes the type of the operand beside it.
    fn is_constant(&mut self, term: &Term) -> bool {
        let word = self.choose(term.word);
        let is_variable = word.len() == 1 && word.starts_with(char::is_lowercase);
        if term.operands.is_empty() { !is_variable } else { word.starts_with('=') }
    }

    /// The value of `term`. Equal terms share one. A constant gets the type `beside`.
    fn value(&mut self, term: &'static Term, beside: Type) -> Value {
        let (word, is_constant) = (self.choose(term.word), self.is_constant(term));
        let key = (word, &term.operands[..], if is_constant { beside } else { Type::Void });
        let value = match self.values.iter().find(|it| it.0 == key).map(|it| it.1) {
            Some(value) if !self.deviates() => return value,
            _ if is_constant => self.constant(term, beside),
            _ if term.operands.is_empty() => self.variable(word),
            _ => self.application(term),
        };
        self.values.push((key, value));
        value
    }

    /// One of the alternatives of `word`. `and|or` and `or|and` come out as opposites.
    fn choose(&mut self, word: &'static str) -> &'static str {
        if !word.contains('|') {
            return word;
        }
        let mut options = word.split('|');
        let key = options.clone().fold(0, |key, option| key ^ FxBuildHasher.hash_one(option));
        let chosen = self.positions.iter().find(|it| it.0 == key).map(|it| it.1);
        let position = chosen.unwrap_or_else(|| self.b.choices.below(options.clone().count()));
        if chosen.is_none() {
            self.positions.push((key, position));
        }
        options.nth(position).unwrap_or(word)
    }

    fn with_width(&self, width: u32) -> Type {
        self.int.with_scalar(Type::Int(width))
    }

    fn narrow(&self) -> Type {
        let (width, narrow) = (width_of(self.int), self.b.mix.narrow);
        self.with_width(if (2..width).contains(&narrow) { narrow } else { width.div_ceil(2) })
    }

    fn wide(&self) -> Type {
        let (width, wide) = (width_of(self.int), self.b.mix.wide);
        self.with_width(if wide > width { wide } else { 2 * width })
    }

    fn variable(&mut self, name: &str) -> Value {
        let ty = match name {
            "x" | "y" | "z" | "w" => self.int,
            "n" | "m" => self.narrow(),
            "b" | "c" => self.with_width(1),
            "f" | "g" | "h" => self.float,
            _ => panic!("`{name}` is not a variable of an idiom"),
        };
        let is_taken = |value| self.values.iter().any(|it| it.1 == value);
        match pick(self.b, |b, value| b.ty(value) == ty && !is_taken(value)) {
            Some(value) if !self.b.choices.chance(15) => value,
            _ => new_input(self.b, ty),
        }
    }

    fn constant(&mut self, term: &'static Term, ty: Type) -> Value {
        let word = self.choose(term.word);
        let lane = match ty.scalar() {
            Type::Float(kind) => {
                let magnitude = word.trim_start_matches('-');
                let real = match magnitude.parse() {
                    _ if self.deviates() => return some_constant(self.b, ty),
                    Ok(value) => Real::Near(value),
                    Err(_) if magnitude == "tiny" => Real::SmallestNormal,
                    Err(_) => return some_constant(self.b, ty),
                };
                real.constant(kind, magnitude != word)
            }
            scalar => {
                let number = self.number(term, width_of(ty));
                let deviant = self.deviates().then(|| relative(self.b, number, width_of(ty)));
                Constant::int(scalar, self.b.remember(deviant.unwrap_or(number)))
            }
        };
        // A lane that differs from the rest stays near them.
        let mut lanes = 0;
        let constant = lanes_of(self.b, ty, true, |b| {
            lanes += 1;
            if lanes > 1 && b.choices.chance(30) {
                scalar_constant(b, ty.scalar())
            } else {
                lane.clone()
            }
        });
        self.b.body.constant(constant)
    }

    fn number(&mut self, term: &'static Term, width: u32) -> i128 {
        let word = self.choose(term.word);
        let operands: SmallVec<[_; 2]> =
            term.operands.iter().map(|operand| self.number(operand, width)).collect();
        let narrow = width_of(self.narrow());
        match (word, &operands[..]) {
            ("=add", &[a, b]) => a.wrapping_add(b),
            ("=sub", &[a, b]) => a.wrapping_sub(b),
            ("=mul", &[a, b]) => a.wrapping_mul(b),
            ("=shl", &[a, b]) => a.wrapping_shl(b as u32),
            ("=neg", &[a]) => a.wrapping_neg(),
            ("=not", &[a]) => !a,
            ("bits", []) => width.into(),
            ("top", []) => i128::from(width) - 1,
            ("min", []) => signed_min(width),
            ("max", []) => !signed_min(width),
            ("nbits", []) => narrow.into(),
            ("nmin", []) => signed_min(narrow),
            ("nmax", []) => !signed_min(narrow),
            ("nmask", []) => !(signed_min(narrow) << 1),
            _ => word.parse().unwrap_or_else(|_| self.named_number(word, width)),
        }
    }

    fn named_number(&mut self, name: &'static str, width: u32) -> i128 {
        if let Some(&(_, number)) = self.numbers.iter().find(|it| it.0 == name) {
            return number;
        }
        let number = match name {
            "C" | "D" | "E" => some_integer(self.b, width),
            "P" | "Q" => power_of_two(self.b, width),
            "M" => power_of_two(self.b, width).wrapping_sub(1),
            "S" | "T" => shift_amount(self.b, width),
            _ => panic!("`{name}` is not a constant of an idiom"),
        };
        self.numbers.push((name, self.b.remember(number)));
        number
    }

    /// The values of terms that must have one type, which is `default` if all are constants.
    fn alike(&mut self, terms: &'static [Term], default: Type) -> SmallVec<[Value; 3]> {
        let early: SmallVec<[_; 3]> = terms
            .iter()
            .map(|it| (!self.is_constant(it)).then(|| self.value(it, default)))
            .collect();
        let ty = early.iter().flatten().next().map_or(default, |&value| self.b.ty(value));
        let rest = |(term, early): (_, Option<Value>)| match early {
            Some(value) if self.b.ty(value) == ty => value,
            Some(_) => some_value(self.b, ty),
            None => self.value(term, ty),
        };
        terms.iter().zip(early).map(rest).collect()
    }

    fn application(&mut self, term: &'static Term) -> Value {
        let other = self.deviates().then(|| self.b.choices.pick_any(term.word.split('|')));
        let word = other.flatten().unwrap_or_else(|| self.choose(term.word));
        if let "select" | "fselect" = word {
            return self.select(term, if word == "select" { self.int } else { self.float });
        }
        let operands = self.alike(&term.operands, self.int);
        let (first, b) = (operands[0], &mut *self.b);
        let ty = b.ty(first);
        match word {
            "both" | "either" => {
                let op = if word == "both" { BinaryOp::And } else { BinaryOp::Or };
                let short_circuit = b.choices.coin();
                let flip = b.choices.below(2);
                connective(b, op, short_circuit, [operands[flip], operands[1 - flip]])
            }
            "not" => {
                let ones = int_constant(b, ty, |_, _| -1);
                b.plain(Op::Binary(BinaryOp::Xor), ty, &[first, ones])
            }
            "neg" => {
                let zero = int_constant(b, ty, |_, _| 0);
                flagged(b, Op::Binary(BinaryOp::Sub), ty, &[zero, first])
            }
            "result" => extract_field(b, first, 0),
            "overflow" => extract_field(b, first, 1),
            "freeze" => freeze(b, first),
            "fpcast" => resize_float(b, first),
            "fptoi" => float_to_int(b, first),
            _ => match self.cast(word, ty) {
                Some((cast, to)) => flagged(self.b, Op::Cast(cast), to, &[first]),
                None => self.operate(word, operands),
            },
        }
    }

    fn select(&mut self, term: &'static Term, default: Type) -> Value {
        let condition = self.value(&term.operands[0], self.with_width(1));
        let mut arms = self.alike(&term.operands[1..], default);
        let b = &mut *self.b;
        // The same choice, by the opposite test. That needs a test which nothing else uses.
        let is_unshared = b.unused().contains(&condition);
        if let Some(test) = condition.as_inst().filter(|_| is_unshared && b.choices.chance(40)) {
            match &mut b.body[test].op {
                Op::ICmp(predicate) => *predicate = predicate.inverse(),
                Op::FCmp(predicate) => *predicate = predicate.inverse(),
                _ => {}
            }
            arms.reverse();
        }
        flagged(b, Op::Select, b.ty(arms[0]), &[condition, arms[0], arms[1]])
    }

    /// The cast that `word` names, and where it takes `from`: one step along the idiom's types.
    fn cast(&mut self, word: &str, from: Type) -> Option<(CastOp, Type)> {
        let step = width_of(from).cmp(&width_of(self.int));
        let float_bits = self.with_width(self.b.module.layout.bit_size(self.float.scalar()) as u32);
        Some(match word {
            "zext" | "sext" => {
                (word.parse().ok()?, if step.is_lt() { self.int } else { self.wide() })
            }
            "trunc" => (CastOp::Trunc, if step.is_gt() { self.int } else { self.narrow() }),
            "bit" => (CastOp::Trunc, self.with_width(1)),
            "sitofp" | "uitofp" => (word.parse().ok()?, self.float),
            "tobits" => (CastOp::BitCast, float_bits),
            "frombits" => (CastOp::BitCast, self.float),
            _ => return None,
        })
    }

    fn operate(&mut self, word: &str, mut operands: SmallVec<[Value; 3]>) -> Value {
        let ty = self.b.ty(operands[0]);
        let mut operation = self.operation(word, ty);
        if self.deviates() {
            operation = sibling_of(self.b, operation, ty);
        }
        let is_constant = |value| self.b.body.as_constant(value).is_some();
        let rate = if operands.iter().copied().any(is_constant) { 4 } else { 40 };
        if let Some(commuted) = operation.commuted().filter(|_| self.b.choices.chance(rate)) {
            operands.reverse();
            operation = commuted;
        }
        if matches!(operation, Operation::Binary(op) if op.is_division()) {
            let divisor = self.b.body.as_constant(operands[1]);
            let is_unfit = |it: &Constant| it.is_zero() || matches!(it, Constant::Poison(_));
            if divisor.is_some_and(|it| is_unfit(it) || it.parts().iter().any(is_unfit)) {
                operands[1] = some_divisor(self.b, ty);
            }
        }
        apply(self.b, operation, &operands)
    }

    fn operation(&mut self, word: &str, ty: Type) -> Operation {
        let is_float = ty.scalar().is_float();
        let named = match word {
            "cmp" => Some(some_comparison(self.b, ty)),
            "op" => Some(Operation::Binary(binary_op(self.b, ty))),
            "fneg" => Some(Operation::FNeg),
            _ if is_float => word.parse().ok().map(Operation::FCmp),
            _ => word.parse().ok().map(Operation::ICmp),
        };
        named.or_else(|| word.parse().ok().map(Operation::Binary)).unwrap_or_else(|| {
            let intrinsic = word.trim_end_matches(".f").parse().ok().and_then(Lanewise::of);
            let intrinsic = intrinsic.unwrap_or_else(|| panic!("`{word}` is not an operation"));
            match intrinsic.name {
                _ if self.b.has(intrinsic.name) && intrinsic.accepts(ty) => {
                    Operation::Intrinsic(intrinsic)
                }
                Intrinsic::Bswap => self.operation("bitreverse", ty),
                Intrinsic::Ldexp => Operation::FNeg,
                _ => Operation::Binary(BinaryOp::Sub),
            }
        })
    }
}
