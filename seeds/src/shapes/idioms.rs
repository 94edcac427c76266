//! Idioms: the expressions that programmers write and peephole optimizers know by sight.
//!
//! The `.idioms` files list them. One is never emitted just as it stands. Its variables
//! are values of the function, it gets flags, and now and then an operation, a constant or an
//! operand is changed, since the bugs are in the near misses that a fold accepts.

use std::hash::BuildHasher;
use std::sync::LazyLock;

use misfold_ir::{BinaryOp, CastOp, Constant, Op, Type, Value};
use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;

use crate::builder::{Builder, width_of};
use crate::constants::{Real, signed_min};
use crate::operation::{Intrinsic, Operation};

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
    builder: &'b mut Builder<'a, 'bytes>,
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

impl Builder<'_, '_> {
    pub fn int_idiom(&mut self, family: Family) {
        let ty = match self.pick_typed(|ty| width_of(ty) > 2) {
            Some(value) if self.choices.coin() => self.ty(value),
            _ => self.shaped(Type::Int(self.mix.width.max(3))),
        };
        let idioms = family.idioms(false);
        let idiom = &idioms[self.choices.below(idioms.len())];
        self.instantiate(idiom, ty, None);
    }

    pub fn float_idiom(&mut self) {
        let ty = self.shaped(Type::Int(self.mix.width.max(3)));
        let idiom = &FLOAT_IDIOMS[self.choices.below(FLOAT_IDIOMS.len())];
        self.instantiate(idiom, ty, None);
    }

    /// An idiom whose first variable is `subject`: a float, or an integer of three bits or more.
    pub fn idiom_about(&mut self, subject: Value, family: Family) -> Value {
        let ty = self.ty(subject);
        let (name, int) =
            if ty.is_float() { ("f", Type::Int(self.mix.width.max(3))) } else { ("x", ty) };
        let about = family.idioms(ty.is_float()).iter().filter(|idiom| idiom.mentions(name));
        let idiom = self.choices.pick_any(about).expect("each family has some");
        self.instantiate(idiom, int, Some((name, subject)))
    }

    fn instantiate(
        &mut self,
        idiom: &'static Term,
        int: Type,
        bound: Option<(&'static str, Value)>,
    ) -> Value {
        let bound_float = bound.map(|(_, value)| self.ty(value)).filter(|ty| ty.is_float());
        let float = bound_float.unwrap_or(int.with_scalar(Type::Float(self.mix.float)));
        let noise = self.choices.pick(&[0, 3, 8, 15]);
        let values =
            Vec::from_iter(bound.map(|(name, value)| ((name, &[][..], Type::Void), value)));
        let (numbers, positions) = Default::default();
        Instance { builder: self, int, float, noise, values, numbers, positions }.value(idiom, int)
    }
}

impl Instance<'_, '_, '_> {
    fn strays(&mut self) -> bool {
        self.builder.choices.chance(self.noise)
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
            Some(value) if !self.strays() => return value,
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
        let position =
            chosen.unwrap_or_else(|| self.builder.choices.below(options.clone().count()));
        self.positions.extend(chosen.is_none().then_some((key, position)));
        options.nth(position).unwrap_or(word)
    }

    fn with_width(&self, width: u32) -> Type {
        self.int.with_scalar(Type::Int(width))
    }

    fn narrow(&self) -> Type {
        let (width, narrow) = (width_of(self.int), self.builder.mix.narrow);
        self.with_width(if (2..width).contains(&narrow) { narrow } else { width.div_ceil(2) })
    }

    fn wide(&self) -> Type {
        let (width, wide) = (width_of(self.int), self.builder.mix.wide);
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
        match self.builder.pick(|builder, value| builder.ty(value) == ty && !is_taken(value)) {
            Some(value) if !self.builder.choices.chance(15) => value,
            _ => self.builder.input(ty),
        }
    }

    fn constant(&mut self, term: &'static Term, ty: Type) -> Value {
        let word = self.choose(term.word);
        let lane = match ty.scalar() {
            Type::Float(kind) => {
                let magnitude = word.trim_start_matches('-');
                let real = match magnitude.parse() {
                    _ if self.strays() => return self.builder.constant(ty),
                    Ok(value) => Real::Near(value),
                    Err(_) if magnitude == "tiny" => Real::SmallestNormal,
                    Err(_) => return self.builder.constant(ty),
                };
                real.constant(kind, magnitude != word)
            }
            scalar => {
                let number = self.number(term, width_of(ty));
                let strayed = self.strays().then(|| self.builder.relative(number, width_of(ty)));
                Constant::int(scalar, self.builder.remember(strayed.unwrap_or(number)))
            }
        };
        // A lane that differs from the rest stays near them.
        let mut lanes = 0;
        let constant = self.builder.lanes_of(ty, true, |builder| {
            lanes += 1;
            match lanes > 1 && builder.choices.chance(30) {
                true => builder.scalar_constant(ty.scalar()),
                false => lane.clone(),
            }
        });
        self.builder.body.constant(constant)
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
            "C" | "D" | "E" => self.builder.integer(width),
            "P" | "Q" => self.builder.power_of_two(width),
            "M" => self.builder.power_of_two(width).wrapping_sub(1),
            "S" | "T" => self.builder.shift_amount(width),
            _ => panic!("`{name}` is not a constant of an idiom"),
        };
        self.numbers.push((name, self.builder.remember(number)));
        number
    }

    /// The values of terms that must have one type, which is `default` if all are constants.
    fn alike(&mut self, terms: &'static [Term], default: Type) -> SmallVec<[Value; 3]> {
        let early: SmallVec<[_; 3]> = terms
            .iter()
            .map(|it| (!self.is_constant(it)).then(|| self.value(it, default)))
            .collect();
        let ty = early.iter().flatten().next().map_or(default, |&value| self.builder.ty(value));
        let rest = |(term, early): (_, Option<Value>)| match early {
            Some(value) if self.builder.ty(value) == ty => value,
            Some(_) => self.builder.value(ty),
            None => self.value(term, ty),
        };
        terms.iter().zip(early).map(rest).collect()
    }

    fn application(&mut self, term: &'static Term) -> Value {
        let other = self.strays().then(|| self.builder.choices.pick_any(term.word.split('|')));
        let word = other.flatten().unwrap_or_else(|| self.choose(term.word));
        if let "select" | "fselect" = word {
            return self.select(term, if word == "select" { self.int } else { self.float });
        }
        let operands = self.alike(&term.operands, self.int);
        let (first, builder) = (operands[0], &mut *self.builder);
        let ty = builder.ty(first);
        match word {
            "both" | "either" => {
                let op = if word == "both" { BinaryOp::And } else { BinaryOp::Or };
                let short_circuit = builder.choices.coin();
                let flip = builder.choices.below(2);
                builder.connective(op, short_circuit, [operands[flip], operands[1 - flip]])
            }
            "not" => {
                let ones = builder.int_constant(ty, |_, _| -1);
                builder.plain(Op::Binary(BinaryOp::Xor), ty, &[first, ones])
            }
            "neg" => {
                let zero = builder.int_constant(ty, |_, _| 0);
                builder.flagged(Op::Binary(BinaryOp::Sub), ty, &[zero, first])
            }
            "result" => builder.field(first, 0),
            "overflow" => builder.field(first, 1),
            "freeze" => builder.freeze(first),
            "fpcast" => builder.resize_float(first),
            "fptoi" => builder.float_to_int(first),
            _ => match self.cast(word, ty) {
                Some((cast, to)) => self.builder.flagged(Op::Cast(cast), to, &[first]),
                None => self.operate(word, operands),
            },
        }
    }

    fn select(&mut self, term: &'static Term, default: Type) -> Value {
        let condition = self.value(&term.operands[0], self.with_width(1));
        let mut arms = self.alike(&term.operands[1..], default);
        let builder = &mut *self.builder;
        // The same choice, by the opposite test. That needs a test which nothing else uses.
        let is_unshared = builder.waiting.contains(&condition);
        if let Some(test) =
            condition.as_inst().filter(|_| is_unshared && builder.choices.chance(40))
        {
            match &mut builder.body[test].op {
                Op::ICmp(predicate) => *predicate = predicate.inverse(),
                Op::FCmp(predicate) => *predicate = predicate.inverse(),
                _ => {}
            }
            arms.reverse();
        }
        builder.flagged(Op::Select, builder.ty(arms[0]), &[condition, arms[0], arms[1]])
    }

    /// The cast that `word` names, and where it takes `from`: one step along the idiom's types.
    fn cast(&mut self, word: &str, from: Type) -> Option<(CastOp, Type)> {
        let step = width_of(from).cmp(&width_of(self.int));
        let float_bits =
            self.with_width(self.builder.module.layout.bit_size(self.float.scalar()) as u32);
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
        let ty = self.builder.ty(operands[0]);
        let mut operation = self.operation(word, ty);
        if self.strays() {
            operation = self.builder.sibling(operation, ty);
        }
        let is_constant = |value| self.builder.body.as_constant(value).is_some();
        let rate = if operands.iter().copied().any(is_constant) { 4 } else { 40 };
        if let Some(commuted) = operation.commuted().filter(|_| self.builder.choices.chance(rate)) {
            operands.reverse();
            operation = commuted;
        }
        if matches!(operation, Operation::Binary(op) if op.is_division()) {
            let divisor = self.builder.body.as_constant(operands[1]);
            let is_unfit = |it: &Constant| it.is_zero() || matches!(it, Constant::Poison(_));
            if divisor.is_some_and(|it| is_unfit(it) || it.parts().iter().any(is_unfit)) {
                operands[1] = self.builder.divisor(ty);
            }
        }
        self.builder.apply(operation, &operands)
    }

    fn operation(&mut self, word: &str, ty: Type) -> Operation {
        let is_float = ty.scalar().is_float();
        let named = match word {
            "cmp" => Some(self.builder.comparison(ty)),
            "op" => Some(Operation::Binary(self.builder.binary_op(ty))),
            "fneg" => Some(Operation::FNeg),
            _ if is_float => word.parse().ok().map(Operation::FCmp),
            _ => word.parse().ok().map(Operation::ICmp),
        };
        named.or_else(|| word.parse().ok().map(Operation::Binary)).unwrap_or_else(|| {
            let intrinsic = Intrinsic::named(word.trim_end_matches(".f"));
            let intrinsic = intrinsic.unwrap_or_else(|| panic!("`{word}` is not an operation"));
            match intrinsic.name {
                _ if intrinsic.is_in(self.builder.module.dialect) && intrinsic.accepts(ty) => {
                    Operation::Intrinsic(intrinsic)
                }
                "llvm.bswap" => self.operation("bitreverse", ty),
                "llvm.ldexp" => Operation::FNeg,
                _ => Operation::Binary(BinaryOp::Sub),
            }
        })
    }
}
