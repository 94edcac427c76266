//! Asks an SMT solver for the inputs that search cannot find.
//!
//! Both sides are followed symbolically along the path of one run, with the input's integers as
//! variables. The solver is asked for values that make the sides differ on that path, and then for
//! values that take each other branch. It only proposes: the interpreter runs every proposal, so a
//! gap or a mistake in the encoding can lose a bug, but cannot raise an alarm.

mod arithmetic;
mod connection;
mod formula;
mod shadow;

use std::cell::RefCell;
use std::collections::VecDeque;
use std::rc::Rc;
use std::time::Instant;

use misfold_ir::Int;
use rustc_hash::FxHashSet;

pub use self::connection::{Connection, Solver};
use self::formula::{Formula, Term, variables};
use self::shadow::Shadow;
use crate::contract::Interface;
use crate::input::{Atom, Input};
use crate::interpreter::Watcher;

/// The most questions about one function.
const QUESTIONS: usize = 48;

/// A run of both sides, as formulas over its input.
pub struct Trace {
    formula: Formula,
    source: Shadow,
    target: Shadow,
}

impl Trace {
    pub fn new(source: &Rc<Interface>, target: &Rc<Interface>) -> Rc<RefCell<Trace>> {
        let (source, target) = (Shadow::new(source), Shadow::new(target));
        Rc::new(RefCell::new(Trace { formula: Formula::default(), source, target }))
    }

    /// For the source's interpreter, and for the target's.
    pub fn watchers(trace: &Rc<RefCell<Trace>>) -> [Watcher; 2] {
        [true, false].map(|is_source| -> Watcher {
            let trace = trace.clone();
            Box::new(move |visit| {
                let Trace { formula, source, target } = &mut *trace.borrow_mut();
                if is_source { source } else { target }.visit(formula, &visit);
            })
        })
    }
}

struct Question {
    /// The run that it is about, and the definitions of its terms.
    run: Rc<(Input, String)>,
    goal: Term,
}

/// The questions that are still to be asked about one function.
pub struct Explorer {
    questions: VecDeque<Question>,
    /// The paths that a run has taken, or that a question is about.
    paths: FxHashSet<u64>,
    asked: usize,
    deadline: Instant,
}

impl Explorer {
    pub fn until(deadline: Instant) -> Explorer {
        Explorer { questions: VecDeque::new(), paths: FxHashSet::default(), asked: 0, deadline }
    }

    /// Takes note of a run on `input`. If the source was undefined, the target has not run.
    pub fn learn(&mut self, trace: &mut Trace, input: &Input, is_defined: bool) {
        let Trace { formula, source, target } = trace;
        let is_new =
            self.paths.insert(source.path.rotate_left(1) ^ target.path ^ u64::from(is_defined));
        let first = if is_defined {
            let differs = source.differs_from(target, formula);
            let differs = formula.and(&target.reached, &differs);
            let is_wrong = formula.or(&target.undefined, &differs);
            formula.and(&source.reached, &is_wrong)
        } else {
            source.reached.clone()
        };
        let mut others = Vec::new();
        for fork in source.forks.iter().filter(|fork| self.paths.insert(fork.path)) {
            others.push(fork.otherwise.clone());
        }
        for fork in target.forks.iter().filter(|fork| self.paths.insert(!fork.path ^ source.path)) {
            others.push(formula.and(&source.reached, &fork.otherwise));
        }
        let run = Rc::new((input.clone(), formula.definitions().to_owned()));
        self.questions.extend(others.into_iter().map(|goal| Question { run: run.clone(), goal }));
        if is_new && !formula::is_constant(&first) {
            self.questions.push_front(Question { run, goal: first });
        }
    }

    /// The next input that answers a question.
    pub fn propose(&mut self, connection: &mut Connection) -> Option<Input> {
        while let Some(Question { run, goal }) = self.questions.pop_front() {
            let left = self.deadline.checked_duration_since(Instant::now())?;
            self.asked += 1;
            if self.asked > QUESTIONS {
                break;
            }
            // One hard question must not starve the others.
            let time = if self.questions.is_empty() { left } else { left / 2 };
            let (input, definitions) = &*run;
            let unknowns: Vec<_> = variables(input).collect();
            let Some(values) = connection.solve(&unknowns, definitions, &goal, time) else {
                continue;
            };
            let mut input = input.clone();
            for (unknown, value) in unknowns.iter().zip(values) {
                input.set_atom(unknown.index, Atom::Int(Int::new(unknown.width, value)));
            }
            return Some(input);
        }
        None
    }
}
