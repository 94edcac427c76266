//! The originals are the files of `tests/originals`, and what the generator writes.

use std::collections::BTreeSet;
use std::path::Path;

use misfold_ir::{Dialect, Linkage, Module};
use misfold_seeds::{Generator, Mutator, Platform};

use crate::{RELEASES, assert_valid, batches, llvm, pipeline};

fn originals() -> impl Iterator<Item = Module> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/originals");
    let paths: BTreeSet<_> = folder.read_dir().unwrap().map(|it| it.unwrap().path()).collect();
    paths.into_iter().map(|path| misfold_ir::read(&path).unwrap())
}

fn mutator(text: &str) -> Option<Mutator> {
    Mutator::new(misfold_ir::parse(text.as_bytes()).unwrap(), Dialect::NEWEST)
}

fn assert_llvm_accepts_all(release: &str, usual_cases: u64) {
    let mut llvm = llvm(release);
    let dialect = llvm.spec().dialect();
    for (batch, cases) in batches(usual_cases) {
        let platform = Platform::for_batch(1, batch, dialect);
        let generated =
            Generator::new(pipeline(batch), dialect).module(1, cases.clone(), &platform);
        assert_valid(&mut llvm, &Mutator::new(generated, dialect).unwrap().module(1, cases));
    }
    for original in originals() {
        let mutator = Mutator::new(original, dialect).unwrap();
        for (_, cases) in batches(usual_cases / 4) {
            assert_valid(&mut llvm, &mutator.module(1, cases));
        }
    }
}

#[test]
fn the_toolchains_llvm_accepts_every_mutant() {
    assert_llvm_accepts_all("rustc", 2000);
}

#[test]
#[ignore = "needs LLVM 15 to 23"]
fn each_release_accepts_every_mutant() {
    RELEASES.iter().for_each(|release| assert_llvm_accepts_all(release, 450));
}

#[test]
fn the_mutants_are_the_only_external_functions_and_keep_the_target() {
    for original in originals() {
        let module = Mutator::new(original.clone(), Dialect::NEWEST).unwrap().module(1, 5..25);
        let defined = module.definitions().map(|(id, _)| &module[id]);
        let external = defined.filter(|global| global.linkage != Linkage::Internal);
        let cases: Vec<u64> =
            external.map(|it| it.name().rsplit_once(".m").unwrap().1.parse().unwrap()).collect();
        assert_eq!(cases, Vec::from_iter(5..25));
        assert_eq!((&module.triple, &module.layout), (&original.triple, &original.layout));
    }
}

#[test]
fn a_mutant_is_the_same_in_any_company() {
    for original in originals() {
        let mutator = Mutator::new(original, Dialect::NEWEST).unwrap();
        let together = mutator.module(1, 0..40);
        for case in 0..40 {
            let text = |module: &Module| {
                let is_mutant = |&id: &_| module[id].name().ends_with(&format!(".m{case}"));
                let mut part = module.extract(module.globals().iter().copied().find(is_mutant));
                part.sort_globals_by_key(|_, global| global.name().clone());
                part.to_string()
            };
            assert_eq!(text(&together), text(&mutator.module(1, [case])));
        }
    }
}

#[test]
fn every_kind_of_change_turns_up() {
    let original = "
        define i8 @f(ptr %p, i8 %x) {
          %a = load i8, ptr %p
          %sum = add i8 %a, 41
          %b = load i8, ptr %p
          %less = icmp ult i8 %sum, %b
          %r = select i1 %less, i8 %sum, i8 %x
          ret i8 %r
        }
        define i8 @g(i8 %y) {
          %third = udiv i8 %y, 3
          ret i8 %third
        }";
    let module = mutator(original).unwrap().module(1, 0..3000).to_string();
    let mutants: Vec<_> = module.split("\ndefine ").filter(|it| it.contains("@f.m")).collect();
    let signs = [
        "%sum = add nsw i8 %a, 41",
        "%sum = add i8 %a, 42",
        "%sum = sub i8 %a, 41",
        "%sum = add i8 %x, 41",
        "%sum = add i32 %a, 41",
        "%less = icmp sgt i8 %sum, %b",
        "select i1 %less, i8 %x, i8 %sum",
        "i8 noundef %x",
        "%a = load i8, ptr %p, align 1, !range",
        "call void @use.i8(i8 %sum)",
        "%sum = add <",
        "%third = udiv",
        "phi i32 [ 0,",
        "switch i8",
        "phi ptr",
        ", ptr %p, ptr %",
        ", ptr %p, align 1\n  %b = load",
    ];
    for sign in signs {
        assert!(mutants.iter().any(|mutant| mutant.contains(sign)), "no mutant has `{sign}`");
    }
}

#[test]
fn a_select_of_structs_keeps_its_one_condition() {
    let original = "
        define i8 @f(i8 %x) {
          %pair = insertvalue { i8, i8 } poison, i8 %x, 0
          %less = icmp ult i8 %x, 3
          %chosen = select i1 %less, { i8, i8 } %pair, { i8, i8 } poison
          %r = extractvalue { i8, i8 } %chosen, 0
          ret i8 %r
        }";
    misfold_ir::verify(&mutator(original).unwrap().module(1, 0..1000)).unwrap();
}

#[test]
fn a_module_with_nothing_to_mutate_has_no_mutator() {
    assert!(mutator("declare void @f()").is_none());
    let pinned = "
        define i8 @f(i8 %x) {
          %r = musttail call i8 @f(i8 %x)
          ret i8 %r
        }";
    assert!(mutator(pinned).is_none());
}
