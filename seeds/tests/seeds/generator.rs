use misfold_ir::{Dialect, Module, Op};
use misfold_seeds::{Generator, Platform};
use rand::{Rng, RngCore, SeedableRng};
use rand_pcg::Pcg64;

use crate::{RELEASES, assert_valid, batches, llvm, pipeline};

fn generated(pipeline: &str, dialect: Dialect, batch: u64, cases: std::ops::Range<u64>) -> Module {
    Generator::new(pipeline, dialect).module(1, cases, &Platform::for_batch(1, batch, dialect))
}

fn assert_llvm_accepts_all(release: &str, usual_cases: u64) {
    let mut llvm = llvm(release);
    let dialect = llvm.spec().dialect();
    for (batch, cases) in batches(usual_cases) {
        assert_valid(&mut llvm, &generated(pipeline(batch), dialect, batch, cases));
    }
}

#[test]
fn the_toolchains_llvm_accepts_every_function() {
    assert_llvm_accepts_all("rustc", 4000);
}

#[test]
#[ignore = "needs LLVM 15 to 23"]
fn each_release_accepts_every_function() {
    RELEASES.iter().for_each(|release| assert_llvm_accepts_all(release, 1000));
}

#[test]
#[ignore = "needs LLVM 15 to 23"]
fn layouts_are_those_of_each_release() {
    for release in RELEASES {
        let mut llvm = llvm(release);
        for batch in 0..100 {
            let platform = Platform::for_batch(1, batch, llvm.spec().dialect());
            let own = llvm.data_layout(&platform.triple).unwrap();
            assert_eq!(own.as_deref(), Some(platform.layout.text()), "on {release}");
        }
    }
}

#[test]
fn any_bytes_give_a_valid_module() {
    let mut random = Pcg64::seed_from_u64(2);
    let constant = (0..=255).flat_map(|byte| [vec![byte; 100], vec![byte; 4000]]);
    let ragged = (0..2000).map(|_| {
        // Fuzzing engines favour short inputs, and bytes from a small alphabet.
        let (alphabet, len): ([u8; 3], _) = (random.random(), random.random_range(0..700));
        (0..len).map(|_| alphabet[random.random_range(0..3)]).collect()
    });
    for (index, bytes) in (0..).zip(constant.chain(ragged).chain([vec![]])) {
        let module = Generator::new(pipeline(index / 2), Dialect::NEWEST).module_from_bytes(&bytes);
        misfold_ir::verify(&module).unwrap_or_else(|error| panic!("{error}\n{bytes:?}\n{module}"));
        assert!(module.instruction_count() < 2000, "{bytes:?}");
    }
}

/// There are enough cases for each idiom to turn up many times.
#[test]
fn every_idiom_is_well_formed() {
    for dialect in [Dialect::OLDEST, Dialect::NEWEST] {
        misfold_ir::verify(&generated("instcombine,reassociate,float2int", dialect, 0, 0..16_000))
            .unwrap();
    }
}

#[test]
fn a_case_is_the_same_in_any_company() {
    for (batch, cases) in batches(400) {
        let together = generated(pipeline(batch), Dialect::NEWEST, batch, cases.clone());
        for case in cases.step_by(7) {
            let alone = generated(pipeline(batch), Dialect::NEWEST, batch, case..case + 1);
            let text = |module: &Module| {
                let mut part = module.extract(module.find(&format!("f{case}")));
                part.sort_globals_by_key(|_, global| global.name().clone());
                part.to_string()
            };
            assert_eq!(text(&together), text(&alone));
        }
    }
}

#[test]
fn a_changed_byte_seldom_changes_much() {
    let (mut random, generator) = (Pcg64::seed_from_u64(3), Generator::new("gvn", Dialect::NEWEST));
    let operations = |bytes: &[u8]| -> Vec<&str> {
        let module = generator.module_from_bytes(bytes);
        let bodies = module.definitions().map(|(_, body)| body);
        bodies.flat_map(|body| body.insts().map(|id| body[id].op.mnemonic())).collect()
    };
    let (mut changes, mut small_changes) = (0, 0);
    for _ in 0..15_000 {
        let mut bytes = [0; 512];
        random.fill_bytes(&mut bytes);
        let (before, text) = (operations(&bytes), generator.module_from_bytes(&bytes).to_string());
        bytes[random.random_range(0..512)] = random.random();
        let mut after = operations(&bytes);
        let mut take =
            |op| after.iter().position(|other| other == op).map(|at| after.swap_remove(at));
        let kept = before.iter().filter_map(&mut take).count();
        if generator.module_from_bytes(&bytes).to_string() != text {
            changes += 1;
            small_changes += usize::from(kept * 4 >= before.len() * 3);
        }
    }
    assert!(changes > 100 && small_changes * 4 > changes * 3, "{small_changes} of {changes}");
}

#[test]
fn functions_for_gvn_are_large_and_choose_between_pointers() {
    let module = generated("gvn", Dialect::NEWEST, 0, 0..500);
    assert!(module.instruction_count() >= 20 * 500);
    let count = |op: Op| {
        let bodies = module.definitions().map(|(_, body)| body);
        bodies
            .filter(|body| body.insts().any(|id| body[id].op == op && body[id].ty.is_ptr()))
            .count()
    };
    assert!(count(Op::Select) > 75 && count(Op::Phi) > 50);
}

#[test]
fn what_is_new_in_llvm_23_is_generated_for_it_alone() {
    let text =
        |release| generated("instcombine,dse,inline", Dialect(release), 0, 0..6000).to_string();
    let (old, new) = (text(22), text(23));
    let signs = [
        "load b32",
        "store b8",
        "sitofp nsz",
        "denormal_fpenv",
        "!nofpclass",
        "dead_on_return(",
        "llvm.pdep",
        "llvm.pext",
        "llvm.masked.sdiv",
        "extract.last.active",
        "atomicrmw elementwise",
        "atomicrmw fm",
        "noipa",
    ];
    for sign in signs {
        assert!(new.contains(sign) && !old.contains(sign), "{sign}");
    }
}

#[test]
fn memory_has_types_and_scopes() {
    let text = generated("gvn", Dialect::NEWEST, 0, 0..300).to_string();
    for sign in ["!tbaa", "!\"pair.", "!alias.scope", "!noalias", "scope.decl", "catch ptr null"] {
        assert!(text.contains(sign), "{sign}");
    }
    let loops = generated("licm", Dialect::NEWEST, 0, 0..300).to_string();
    assert!(loops.contains("!\"this\"") && loops.contains("!\"that\""));
}
