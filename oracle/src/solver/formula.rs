//! SMT-LIB terms over bit-vectors. Each compound term is defined once under a name, so that equal
//! computations are equal terms, and the text grows with the run and no faster.

use std::fmt::{Display, Write};

use rustc_hash::FxHashMap;
use smol_str::{SmolStr, format_smolstr};

use crate::input::{Atom, Input};
use crate::lane::mask;

/// A name or a literal.
pub type Term = SmolStr;

pub const TRUE: Term = Term::new_static("true");
pub const FALSE: Term = Term::new_static("false");

pub fn is_constant(truth: &Term) -> bool {
    *truth == TRUE || *truth == FALSE
}

pub fn number(width: u32, bits: u128) -> Term {
    format_smolstr!("(_ bv{} {width})", bits & mask(width))
}

/// An integer of the input.
pub struct Variable {
    /// Among the input's atoms.
    pub index: usize,
    pub width: u32,
}

impl Variable {
    pub fn of(index: usize, atom: &Atom) -> Option<Variable> {
        match atom {
            Atom::Int(int) if int.width() <= 128 => Some(Variable { index, width: int.width() }),
            _ => None,
        }
    }

    pub fn name(&self) -> Term {
        format_smolstr!("x{}", self.index)
    }
}

pub fn variables(input: &Input) -> impl Iterator<Item = Variable> {
    input.atoms().enumerate().filter_map(|(index, atom)| Variable::of(index, atom))
}

/// An integer lane.
#[derive(Clone, PartialEq)]
pub struct Symbol {
    pub bits: Term,
    pub width: u32,
    pub is_poison: Term,
}

impl Symbol {
    pub fn defined(bits: Term, width: u32) -> Symbol {
        Symbol { bits, width, is_poison: FALSE }
    }
}

#[derive(Default)]
pub struct Formula {
    definitions: String,
    names: FxHashMap<String, Term>,
}

impl Formula {
    pub fn definitions(&self) -> &str {
        &self.definitions
    }

    fn define(&mut self, sort: impl Display, expression: String) -> Term {
        let next = self.names.len();
        let name = self.names.entry(expression).or_insert_with_key(|expression| {
            let _ = writeln!(self.definitions, "(define-fun t{next} () {sort} {expression})");
            format_smolstr!("t{next}")
        });
        name.clone()
    }

    pub fn bits(&mut self, width: u32, expression: String) -> Term {
        self.define(format_args!("(_ BitVec {width})"), expression)
    }

    pub fn truth(&mut self, expression: String) -> Term {
        self.define("Bool", expression)
    }

    pub fn not(&mut self, a: &Term) -> Term {
        match a.as_str() {
            "true" => FALSE,
            "false" => TRUE,
            _ => self.truth(format!("(not {a})")),
        }
    }

    pub fn and(&mut self, a: &Term, b: &Term) -> Term {
        match (a.as_str(), b.as_str()) {
            ("false", _) | (_, "true") => a.clone(),
            ("true", _) | (_, "false") => b.clone(),
            _ => self.truth(format!("(and {a} {b})")),
        }
    }

    pub fn or(&mut self, a: &Term, b: &Term) -> Term {
        match (a.as_str(), b.as_str()) {
            ("true", _) | (_, "false") => a.clone(),
            ("false", _) | (_, "true") => b.clone(),
            _ => self.truth(format!("(or {a} {b})")),
        }
    }

    pub fn equal(&mut self, a: &Term, b: &Term) -> Term {
        if a == b { TRUE } else { self.truth(format!("(= {a} {b})")) }
    }

    /// Whether `target` is something that `source` cannot be.
    pub fn differs(&mut self, source: &Symbol, target: &Symbol) -> Term {
        if source == target || source.width != target.width {
            return FALSE;
        }
        let is_equal = self.equal(&source.bits, &target.bits);
        let (is_unequal, is_defined) = (self.not(&is_equal), self.not(&source.is_poison));
        let is_other = self.or(&target.is_poison, &is_unequal);
        self.and(&is_defined, &is_other)
    }

    /// Poison if any of `operands` is, or if `also` holds.
    pub fn derived(&mut self, bits: String, width: u32, operands: &[Symbol], also: Term) -> Symbol {
        let is_poison = operands.iter().fold(also, |so_far, it| self.or(&so_far, &it.is_poison));
        Symbol { bits: self.bits(width, bits), width, is_poison }
    }

    pub fn select(&mut self, condition: &Term, then: &Symbol, otherwise: &Symbol) -> Symbol {
        let bits =
            self.bits(then.width, format!("(ite {condition} {} {})", then.bits, otherwise.bits));
        let is_poison = if then.is_poison == otherwise.is_poison {
            then.is_poison.clone()
        } else {
            self.truth(format!("(ite {condition} {} {})", then.is_poison, otherwise.is_poison))
        };
        Symbol { bits, width: then.width, is_poison }
    }

    /// `parts` side by side, the least significant first.
    pub fn join(&mut self, parts: &[Symbol]) -> Symbol {
        let [first, rest @ ..] = parts else { return Symbol::defined(number(1, 0), 1) };
        rest.iter().fold(first.clone(), |low, high| {
            let (bits, width) =
                (format!("(concat {} {})", high.bits, low.bits), low.width + high.width);
            self.derived(bits, width, &[low, high.clone()], FALSE)
        })
    }

    pub fn part(&mut self, whole: &Symbol, low: u32, width: u32) -> Symbol {
        if (low, width) == (0, whole.width) {
            return whole.clone();
        }
        let bits = format!("((_ extract {} {low}) {})", low + width - 1, whole.bits);
        Symbol { bits: self.bits(width, bits), width, is_poison: whole.is_poison.clone() }
    }
}
