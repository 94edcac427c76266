//! PredicateInfo: a new name for a value wherever a branch, a switch or an assume says more of it.
//!
//! The new name is a copy, which stands before the branch but is used only where its fact holds. A
//! pass can then attach the fact to a value, with no regard for control flow. Copies are no-op
//! bitcasts, and [`PredicateInfo::remove_copies`] takes them out again.

mod print;

use misfold_ir::{
    BinaryOp, BlockId, CastOp, Constant, FloatPredicate, Inst, InstId, IntPredicate, Intrinsic, Op,
    Type, Value,
};
use rustc_hash::FxHashMap;

pub use self::print::print;
use crate::Fault;
use crate::fold::float;
use crate::unit::{Unit, Use};

/// How many parts of one compound condition are looked at.
const CONDITION_LIMIT: usize = 8;
/// A value with more uses gets no copies, since each copy looks at them all.
const USE_LIMIT: usize = 500;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fact {
    /// An `i1` has this value.
    Condition(Value, bool),
    /// The subject is this constant.
    Case(Value),
}

/// Where a fact starts to hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    Edge {
        from: BlockId,
        to: BlockId,
    },
    /// From the instruction that follows an assume.
    Assumed {
        next: InstId,
    },
}

#[derive(Clone, Copy, Debug)]
pub struct Predicate {
    /// The value that it is about, which is itself no copy.
    pub subject: Value,
    pub fact: Fact,
    pub scope: Scope,
}

#[derive(Debug, Default)]
pub struct PredicateInfo {
    /// Each comes after any copy that it copies.
    copies: Vec<InstId>,
    predicates: FxHashMap<InstId, Predicate>,
}

impl PredicateInfo {
    pub fn insert_copies(unit: &mut Unit) -> PredicateInfo {
        let mut info = PredicateInfo::default();
        let mut copies_of = FxHashMap::<Value, Vec<InstId>>::default();
        let origins = unit.insts_in_dominance_order().into_iter();
        let predicates: Vec<_> = origins.flat_map(|inst| predicates_from(unit, inst)).collect();
        for predicate in predicates {
            let earlier = copies_of.entry(predicate.subject).or_default();
            let encloses =
                |copy: &&InstId| info.predicates[copy].scope.encloses(unit, predicate.scope);
            let name =
                earlier.iter().rfind(encloses).map_or(predicate.subject, |&copy| copy.into());
            if let Some(copy) = insert_copy(unit, name, predicate.scope, earlier.len()) {
                earlier.push(copy);
                info.copies.push(copy);
                info.predicates.insert(copy, predicate);
            }
        }
        info
    }

    pub fn remove_copies(self, unit: &mut Unit) {
        for copy in self.copies {
            if unit.is_placed(copy) {
                unit.replace(copy, unit[copy].operands[0]);
            }
        }
    }

    pub fn copies(&self) -> &[InstId] {
        &self.copies
    }

    pub fn predicate(&self, copy: InstId) -> Option<&Predicate> {
        self.predicates.get(&copy)
    }

    /// What `value` is a copy of, or else `value`.
    pub fn original(&self, value: Value) -> Value {
        value.as_inst().and_then(|inst| self.predicate(inst)).map_or(value, |copy| copy.subject)
    }

    /// Another value that can stand in wherever `copy` is used.
    pub fn equivalent(&self, unit: &mut Unit, copy: InstId) -> Option<Value> {
        let &Predicate { subject, fact, scope } = self.predicate(copy)?;
        let (condition, holds) = match fact {
            Fact::Case(constant) => return Some(constant),
            Fact::Condition(condition, holds) if condition == subject => {
                return Some(unit.constant(Constant::bool(holds)));
            }
            Fact::Condition(condition, holds) => (unit.definition(condition)?, holds),
        };
        let mut operands = condition.operands.iter().copied();
        let other = operands.find(|&operand| self.original(operand) != subject)?;
        let is_assumed = matches!(scope, Scope::Assumed { .. });
        let is_equal = proves_equality(unit, &condition.op, holds)
            || is_assumed && unit.has(Fault::AssumeIsEquality);
        (is_equal && is_interchangeable(unit, other)).then_some(other)
    }

    /// The result of an `icmp`, if a fact about its operands settles it.
    pub fn outcome(&self, unit: &Unit, compare: &Inst) -> Option<bool> {
        let asked = self.comparison(compare)?;
        let copied = |&value: &Value| {
            self.predicate(value.as_inst()?)
                .and(unit.definition(value))
                .map(|copy| copy.operands[0])
        };
        let names =
            compare.operands.iter().flat_map(|&name| std::iter::successors(Some(name), copied));
        names.filter_map(|name| self.predicate(name.as_inst()?)).find_map(|predicate| {
            let Fact::Condition(condition, holds) = predicate.fact else { return None };
            let (known, operands) = self.comparison(unit.definition(condition)?)?;
            let is_related =
                operands == asked.1 && (known == asked.0 || known.inverse() == asked.0);
            is_related.then_some(holds == (known == asked.0))
        })
    }

    /// An `icmp` in terms of original values, in a fixed order.
    fn comparison(&self, inst: &Inst) -> Option<(IntPredicate, [Value; 2])> {
        let Op::ICmp(predicate) = inst.op else { return None };
        let [left, right] = [0, 1].map(|index| self.original(inst.operands[index]));
        Some(if left <= right {
            (predicate, [left, right])
        } else {
            (predicate.swapped(), [right, left])
        })
    }
}

fn proves_equality(unit: &Unit, compare: &Op, holds: bool) -> bool {
    use IntPredicate::*;
    match *compare {
        Op::ICmp(predicate) => match if holds { predicate } else { predicate.inverse() } {
            Eq => true,
            Ule | Uge | Sle | Sge => unit.has(Fault::TrueWhenEqual),
            _ => false,
        },
        Op::FCmp(predicate) => {
            (if holds { predicate } else { predicate.inverse() }) == FloatPredicate::Oeq
        }
        _ => false,
    }
}

/// Whether all that compares equal to `value` is the same as it. Equal pointers may differ in
/// provenance, and equal floats in the sign of a zero.
fn is_interchangeable(unit: &Unit, value: Value) -> bool {
    match unit.as_constant(value) {
        Some(&Constant::Float(kind, bits)) => {
            float::is_normal(kind, bits) || bits == 0 && unit.has(Fault::TrustsFloatZero)
        }
        _ => unit.type_of(value).is_int(),
    }
}

impl Scope {
    /// The instruction before which copies stand.
    fn anchor(self, unit: &Unit) -> InstId {
        match self {
            Scope::Edge { from, .. } => unit.last(from),
            Scope::Assumed { next } => next,
        }
    }

    fn encloses(self, unit: &Unit, inner: Scope) -> bool {
        self == inner || self.holds_at(unit, inner.anchor(unit))
    }

    fn holds_at(self, unit: &Unit, inst: InstId) -> bool {
        let block = unit.home(inst);
        match self {
            Scope::Edge { to, .. } if unit.has(Fault::IgnoresOtherPredecessors) => {
                unit.dominators().dominates(to, block)
            }
            Scope::Edge { from, to } => unit.edge_dominates(from, to, block),
            Scope::Assumed { next } if unit.home(next) == block => {
                unit.before(next).index <= unit.before(inst).index
            }
            Scope::Assumed { next } => unit.dominators().dominates(unit.home(next), block),
        }
    }

    /// A phi uses its value on an edge, so it can have a fact that holds in no block.
    fn covers(self, unit: &Unit, used: Use) -> bool {
        if unit[used.user].op != Op::Phi {
            return self.holds_at(unit, used.user);
        }
        let source = unit.block_of_use(used);
        let is_on_edge = matches!(self, Scope::Edge { from, to }
            if from == source && (to == unit.home(used.user) || unit.has(Fault::IgnoresEdgeTarget)));
        is_on_edge || self.holds_at(unit, unit.last(source))
    }
}

/// Gives the uses of `value` within `scope` a copy of it, if there are any.
fn insert_copy(unit: &mut Unit, value: Value, scope: Scope, serial: usize) -> Option<InstId> {
    let covered: Vec<_> = unit.uses(value).filter(|&used| scope.covers(unit, used)).collect();
    covered.first()?;
    let name = match value {
        Value::Arg(index) => unit.args[index as usize].name.as_str(),
        _ => unit.definition(value).map_or("", |inst| &inst.name),
    };
    let copy = Inst::new(Op::Cast(CastOp::BitCast), unit.type_of(value), [value]);
    let copy = unit.insert_before(scope.anchor(unit), copy.named(format!("{name}.{serial}")));
    covered.into_iter().for_each(|used| unit.set_operand(used, copy));
    copy.as_inst()
}

fn predicates_from(unit: &Unit, id: InstId) -> Vec<Predicate> {
    let inst = &unit[id];
    let edge = |to| Scope::Edge { from: unit.home(id), to };
    let mut predicates = match (&inst.op, &inst.blocks[..]) {
        (Op::Br, &[then, otherwise]) if then != otherwise => {
            let sides = [(true, then), (false, otherwise)].into_iter();
            sides.flat_map(|(holds, to)| implied(unit, inst.operands[0], holds, edge(to))).collect()
        }
        (Op::Switch, targets) => {
            let cases = (1..targets.len()).filter(|&case| has_own_target(unit, targets, case));
            let predicate = |case| Predicate {
                subject: inst.operands[0],
                fact: Fact::Case(inst.operands[case]),
                scope: edge(targets[case]),
            };
            cases.map(predicate).collect()
        }
        (Op::Call(_), _) if unit.effects(id).intrinsic == Some(Intrinsic::Assume) => {
            let point = unit.before(id);
            let next = unit[point.block].insts()[point.index + 1];
            implied(unit, inst.operands[0], true, Scope::Assumed { next })
        }
        _ => Vec::new(),
    };
    predicates.retain(|predicate| {
        !matches!(predicate.subject, Value::Const(_))
            && unit.uses(predicate.subject).nth(USE_LIMIT).is_none()
    });
    predicates
}

/// Whether no other edge of a switch leads where this case does.
fn has_own_target(unit: &Unit, targets: &[BlockId], case: usize) -> bool {
    let shares_default = targets[0] == targets[case];
    let shares_case =
        (1..targets.len()).any(|other| other != case && targets[other] == targets[case]);
    (!shares_default || unit.has(Fault::IgnoresDefaultEdge))
        && (!shares_case || unit.has(Fault::SharedCaseTarget))
}

/// What follows from a condition's value: for it, for its parts, and for what they compare.
fn implied(unit: &Unit, condition: Value, holds: bool, scope: Scope) -> Vec<Predicate> {
    let mut predicates = Vec::new();
    let mut conditions = vec![condition];
    for next in 0..CONDITION_LIMIT {
        let Some(&condition) = conditions.get(next) else { break };
        let about = |subject| Predicate { subject, fact: Fact::Condition(condition, holds), scope };
        predicates.push(about(condition));
        let Some(inst) = unit.definition(condition) else { continue };
        if matches!(inst.op, Op::ICmp(_) | Op::FCmp(_)) && inst.operands[0] != inst.operands[1] {
            predicates.extend(inst.operands.iter().copied().map(about));
        } else if let Some((is_and, parts)) = logical_parts(unit, inst)
            && (is_and == holds || holds && unit.has(Fault::SplitsOr))
        {
            conditions.extend(parts);
        }
    }
    predicates
}

/// Whether `inst` is an `and` or else an `or`, maybe written as a select, and of what.
fn logical_parts(unit: &Unit, inst: &Inst) -> Option<(bool, [Value; 2])> {
    let is = |value, truth| unit.as_constant(value) == Some(&Constant::bool(truth));
    match (&inst.op, &inst.operands[..]) {
        _ if inst.ty != Type::I1 => None,
        (Op::Binary(BinaryOp::And), &[left, right]) => Some((true, [left, right])),
        (Op::Binary(BinaryOp::Or), &[left, right]) => Some((false, [left, right])),
        (Op::Select, &[left, right, otherwise]) if is(otherwise, false) => {
            Some((true, [left, right]))
        }
        (Op::Select, &[left, then, right]) if is(then, true) => Some((false, [left, right])),
        _ => None,
    }
}
