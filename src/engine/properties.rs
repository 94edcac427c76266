//! The targets that test misfold itself. Each panics if its property does not hold.

use std::convert::Infallible;
use std::fmt;
use std::hash::{DefaultHasher, Hash, Hasher};

use arbitrary::Unstructured;
use misfold_driver::{Optimizer, Outcome, Spec};
use misfold_ir::{BlockId, Constant, Dialect, GlobalId, Module, Value};
use misfold_oracle::{Effort, Judge, Options, Scope, Verdict};
use misfold_reducer::{Hints, Predicate};
use misfold_seeds::Generator;

use super::cases::first_line;

/// Between them these bring out every mix of features.
const FOCUSES: &[&str] = &[
    "",
    "instcombine",
    "gvn",
    "newgvn",
    "licm",
    "loop-vectorize",
    "slp-vectorizer",
    "simplifycfg",
    "sroa",
    "inline",
    "default<O2>",
];

/// This bounds the time of one input, and is enough for most reductions to end.
const MOST_CANDIDATES: u64 = 150;

/// No text panics the parser or the verifier, and one that parses comes back the same from printing.
pub(super) fn parse(text: &[u8]) {
    let Ok(module) = misfold_ir::parse(text) else { return };
    let is_valid = misfold_ir::verify(&module).is_ok();
    let again = round_trip(&module, &module.to_string());
    if is_valid && let Err(error) = misfold_ir::verify(&again) {
        panic!("printing made a valid module invalid: {}\n\n{again}", error.message);
    }
}

fn round_trip(module: &Module, printed: &str) -> Module {
    let mut again = misfold_ir::parse(printed.as_bytes())
        .unwrap_or_else(|error| panic!("what was printed does not parse: {error}\n\n{printed}"));
    again.dialect = module.dialect;
    let reprinted = again.to_string();
    assert!(reprinted == printed, "this:\n\n{printed}\ncame back as this:\n\n{reprinted}");
    again
}

/// The first line chooses the release and the passes to generate for.
pub(super) fn generated(bytes: &[u8]) -> Module {
    let (header, rest) = first_line(bytes);
    let mut header = Unstructured::new(header);
    let focus = header.choose(FOCUSES).unwrap_or(&"");
    // Half of the modules are for the newest release, which the referee most likely is.
    let releases = Dialect::NEWEST.0 - Dialect::OLDEST.0;
    let age = header.int_in_range(0..=2 * releases).unwrap_or(0).saturating_sub(releases);
    Generator::new(focus, Dialect(Dialect::NEWEST.0 - age)).module_from_bytes(rest)
}

/// Any bytes give a valid module, and each of its functions runs and refines itself.
pub(super) fn generate(bytes: &[u8], referee: &mut Referee) {
    let module = generated(bytes);
    let text = misfold_ir::print(&module, module.dialect)
        .unwrap_or_else(|error| panic!("{error}\n\n{module}"));
    referee.require_valid(&module, &text);
    let mut judge = Judge::new(&module, &module, &Options::new(module.dialect, Effort::Campaign));
    for function in misfold_oracle::entry_points(&module, Scope::EveryFunction) {
        if let Verdict::Diverges(divergence) = judge.compare(function, function).verdict {
            let symptom = misfold_harness::Symptom::Miscompile(divergence);
            panic!("a function differs from itself:\n{symptom}\n{text}");
        }
    }
}

/// Every candidate of a reduction is valid, whatever the predicate answers and hints.
pub(super) fn reduce(bytes: &[u8], referee: &mut Referee) {
    let dice = Dice { seed: hash(first_line(bytes).0) };
    let options = misfold_reducer::Options { max_tests: MOST_CANDIDATES, ..Default::default() };
    let predicate = RandomPredicate { dice, referee };
    let Ok(_) = misfold_reducer::reduce(generated(bytes), &mut [predicate], &options, |_, _, _| {});
}

/// Says whether IR is valid. misfold's verifier does so always, and LLVM's for its own release.
pub(super) struct Referee(Option<Optimizer>);

impl Referee {
    pub fn new(spec: &Spec) -> anyhow::Result<Referee> {
        Ok(Referee((!spec.is_builtin()).then(|| spec.start_unguarded()).transpose()?))
    }

    fn require_valid(&mut self, module: &Module, text: &str) {
        if let Err(error) = misfold_ir::verify(&round_trip(module, text)) {
            panic!("the module is invalid: {}\n\n{text}", error.message);
        }
        if let Some(llvm) = self.0.as_mut().filter(|llvm| llvm.spec().dialect() == module.dialect) {
            let outcome = llvm.optimize(text, "verify");
            assert!(matches!(outcome, Ok(Outcome::Optimized(_))), "LLVM: {outcome:?}\n\n{text}");
        }
    }
}

impl fmt::Display for Referee {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0 {
            Some(llvm) => write!(f, "against its own verifier and that of {}", llvm.spec().name()),
            None => f.write_str("against its own verifier"),
        }
    }
}

fn hash(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

/// Arbitrary answers, each the same whenever it is asked for.
#[derive(Clone, Copy)]
struct Dice {
    seed: u64,
}

impl Dice {
    fn below(self, bound: usize, question: impl Hash) -> usize {
        (hash((self.seed, question)) % bound.max(1) as u64) as usize
    }
}

struct RandomPredicate<'r> {
    dice: Dice,
    referee: &'r mut Referee,
}

impl Predicate for RandomPredicate<'_> {
    type Evidence = ();
    type Error = Infallible;

    fn test(&mut self, candidate: &Module) -> Result<Option<()>, Infallible> {
        // A real predicate cannot use what its release is unable to express either.
        let Ok(text) = misfold_ir::print(candidate, candidate.dialect) else { return Ok(None) };
        self.referee.require_valid(candidate, &text);
        // Keeping some instructions lets the search get to the finer steps.
        let is_large = candidate.instruction_count() > self.dice.below(16, "size");
        let one_in = 1 + self.dice.below(4, "rate");
        Ok((is_large && self.dice.below(one_in, text) == 0).then_some(()))
    }

    fn hints<'m>(&mut self, best: &'m Module) -> Option<Box<dyn Hints + 'm>> {
        Some(Box::new(RandomHints { dice: self.dice, module: best }))
    }
}

struct RandomHints<'m> {
    dice: Dice,
    module: &'m Module,
}

impl Hints for RandomHints<'_> {
    fn ran(&self, function: GlobalId, block: BlockId) -> bool {
        self.dice.below(4, (function, block)) != 0
    }

    fn value(&self, function: GlobalId, value: Value) -> Option<Constant> {
        let ty = self.module[function].body()?.type_of(value);
        ty.is_int().then(|| Constant::int(ty, self.dice.below(5, value) as i128 - 2))
    }

    fn successor(&self, function: GlobalId, block: BlockId) -> Option<BlockId> {
        let successors = self.module[function].body()?.successors(block);
        successors.get(self.dice.below(successors.len() + 1, block)).copied()
    }
}
