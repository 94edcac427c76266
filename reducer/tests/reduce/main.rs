//! The reducer, on seeded random predicates and on the files in `steps/`.
//!
//! A file there has `; keep: TEXT` lines, which together are the predicate, then a module, then
//! `; ---` and what it reduces to. Run with `UPDATE=1` to write today's results into the files.

mod properties;

use std::convert::Infallible;
use std::fs;
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};

use misfold_ir::{BlockId, Constant, GlobalId, Module, Type, Value, parse_and_verify};
use misfold_reducer::{Hints, Options, Predicate, Reduction, reduce};

/// A predicate on the text of a candidate, which it also checks for validity.
#[derive(Clone)]
struct OnText<F>(F);

impl<F: Fn(&str) -> bool + Send> Predicate for OnText<F> {
    type Evidence = ();
    type Error = Infallible;

    fn test(&mut self, candidate: &Module) -> Result<Option<()>, Infallible> {
        let text = candidate.to_string();
        read(&text);
        Ok(self.0(&text).then_some(()))
    }
}

fn read(text: &str) -> Module {
    parse_and_verify(text.as_bytes(), "candidate").unwrap_or_else(|error| panic!("{error}\n{text}"))
}

fn reduce_text(
    module: Module,
    jobs: usize,
    options: Options,
    keep: impl Fn(&str) -> bool + Send + Clone,
) -> Reduction {
    let options = Options { spelling_matters: true, ..options };
    let Ok(reduction) = reduce(module, &mut vec![OnText(keep); jobs], &options, |_, (), _| {});
    reduction
}

#[test]
fn each_file_reduces_to_its_recorded_result() {
    for entry in
        fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/reduce/steps")).unwrap()
    {
        let path = entry.unwrap().path();
        let file = fs::read_to_string(&path).unwrap();
        let (input, expected) = file.split_once("; ---\n").unwrap();
        let wanted: Vec<_> =
            input.lines().filter_map(|line| line.strip_prefix("; keep: ")).collect();
        let keep = |text: &str| wanted.iter().all(|part| text.contains(part));
        assert!(keep(&read(input).to_string()), "{}", path.display());
        let result = reduce_text(read(input), 1, Options::default(), keep).module.to_string();
        if std::env::var_os("UPDATE").is_some() {
            fs::write(&path, format!("{input}; ---\n{result}")).unwrap();
        } else {
            assert_eq!(result, expected, "{}", path.display());
        }
    }
}

fn chain(length: usize) -> Module {
    let link = |index| format!("  %v{} = xor i32 %v{index}, {index}\n", index + 1);
    let links: String = (0..length).map(link).collect();
    read(&format!(
        "define i32 @f(i32 %v0) {{\n{links}  %last = mul i32 %v{length}, 3\n  ret i32 %last\n}}"
    ))
}

#[test]
fn tests_grow_with_the_logarithm_of_the_size() {
    let [small, large] = [50, 5_000].map(|length| {
        reduce_text(chain(length), 1, Options::default(), |text| text.contains("mul"))
    });
    assert_eq!(large.module.instruction_count(), 2);
    assert!(large.tests < small.tests + 30, "{} and {}", small.tests, large.tests);
}

#[test]
fn a_budget_or_a_flag_ends_it_early() {
    let keep = |text: &str| text.contains("mul");
    for jobs in [1, 4] {
        let reduction =
            reduce_text(chain(50), jobs, Options { max_tests: 3, ..Options::default() }, keep);
        assert_eq!((reduction.tests, reduction.finished), (3, false));
    }
    let stop = AtomicBool::new(false);
    let options = Options { stop: Some(&stop), ..Options::default() };
    let reduction =
        reduce_text(chain(50), 1, options, |text| keep(text) & !stop.swap(true, Ordering::Relaxed));
    assert_eq!((reduction.tests, reduction.finished), (1, false));
}

/// Wants a division by something that is 1234 when it runs, which no blind edit would guess.
struct Divisor;

impl Hints for Divisor {
    fn ran(&self, _: GlobalId, _: BlockId) -> bool {
        true
    }

    fn value(&self, _: GlobalId, _: Value) -> Option<Constant> {
        Some(Constant::int(Type::I32, 1234))
    }

    fn successor(&self, _: GlobalId, _: BlockId) -> Option<BlockId> {
        None
    }
}

impl Predicate for Divisor {
    type Evidence = ();
    type Error = Infallible;

    fn test(&mut self, candidate: &Module) -> Result<Option<()>, Infallible> {
        let text = candidate.to_string();
        let is_computed = text.contains("add i32 1000, 234") && text.contains("udiv i32 0, %");
        Ok((is_computed || text.contains("udiv i32 0, 1234")).then_some(()))
    }

    fn hints<'m>(&mut self, _: &'m Module) -> Option<Box<dyn Hints + 'm>> {
        Some(Box::new(Divisor))
    }
}

#[test]
fn a_value_becomes_the_one_that_it_had() {
    let module =
        read("define i32 @f() {\n  %a = add i32 1000, 234\n  %b = udiv i32 0, %a\n  ret i32 %b\n}");
    let Ok(reduction) = reduce(module, &mut [Divisor], &Options::default(), |_, (), _| {});
    assert_eq!(
        reduction.module.to_string(),
        "define void @f() {\n  %v0 = udiv i32 0, 1234\n  ret void\n}\n"
    );
}
