//! `misfold run` and `misfold compare`, and the oracle on programs that others wrote.

use misfold_ir::Dialect;
use misfold_oracle::{Effort, Judge, Options, Scope, Verdict, entry_points};
use misfold_seeds::{Generator, Platform};

use crate::support::Scratch;

const DIVIDE: &str = "define i8 @f(i8 %x, <2 x float> %v) {\n  %d = add nsw i8 %x, 1\n  %r = udiv i8 100, %d\n  ret i8 %r\n}\n";

#[test]
fn run_ends_with_the_result_or_points_at_what_went_wrong() {
    let scratch = Scratch::new();
    scratch.write("a.ll", DIVIDE);
    let run = |x: &str, more: &str| {
        scratch.run(&format!("run a.ll --function f --arg '{x}' --arg '<1.5, poison>' {more}"))
    };
    assert_eq!(run("i8 9", "").exits(0).stdout, "returned i8 10\n");
    run("9", "--trace").exits(0).says("%d = add nsw i8 %x, 1").says("; i8 10");
    run("-1", "").exits(1).says("a.ll:3: division by zero");
    run("127", "").exits(1).says("a.ll:2: poison is born here: it wraps as a signed number");
    assert_eq!(run("-1", "--json").exits(1).json()["end"], "undefined");
    run("300", "").exits(2).says("`300` is not a value of type i8");
    scratch.run("run a.ll --function f").exits(2).says("takes 2 arguments");
    scratch.run("run a.ll").exits(2).says("does not define @main");
}

#[test]
fn run_says_why_it_cannot_go_on() {
    let scratch = Scratch::new();
    scratch.write(
        "call.ll",
        "declare void @elsewhere()\ndefine void @main() {\ncall void @elsewhere()\nret void\n}",
    );
    scratch.run("run call.ll").exits(3).says("not modelled: a call to elsewhere");
    scratch.write("loop.ll", "define void @main() {\nbr label %a\na:\n%i = phi i64 [ 0, %0 ], [ %j, %a ]\n%j = add i64 %i, 1\nbr label %a\n}");
    scratch.run("run loop.ll --fuel 1000").exits(3).says("out of fuel after 1000");
}

#[test]
fn compare_takes_two_files_or_one() {
    let scratch = Scratch::new();
    scratch.write("a.ll", DIVIDE);
    scratch.write("b.ll", DIVIDE.replace(" nsw", ""));
    scratch.run("compare a.ll b.ll").exits(0).says("@f: agrees on");
    scratch
        .run("compare b.ll a.ll")
        .exits(1)
        .says("%x = i8 127")
        .says("a.ll:2: poison is born here");
    assert_eq!(
        scratch.run("compare a.ll a.ll --json").exits(0).json()["functions"][0]["verdict"],
        "unchanged"
    );
    scratch.run("compare a.ll").exits(2).says("both @src and @tgt");
    scratch.write("one.ll", "define i8 @src() {\nunreachable\n}\ndefine i8 @tgt() {\nret i8 0\n}");
    scratch.run("compare one.ll").exits(3).says("undefined on every input");
}

#[test]
fn compare_picks_functions_and_sums_up_removed_ones() {
    let scratch = Scratch::new();
    let others: String =
        (0..5).map(|index| format!("define void @g{index}() {{\nret void\n}}\n")).collect();
    scratch.write("a.ll", format!("{DIVIDE}\n{others}"));
    scratch.write("b.ll", DIVIDE);
    scratch.run("compare a.ll b.ll").exits(0).says("5 functions, from @g0 on");
    let json = scratch.run("compare a.ll b.ll --function @g1 --function f --json").exits(0).json();
    assert_eq!(json["functions"].as_array().unwrap().len(), 2);
    scratch.run("compare a.ll b.ll --function h").exits(2).says("no function @h");
}

#[test]
fn compare_gives_a_source_without_a_layout_that_of_the_target() {
    let scratch = Scratch::new();
    let size =
        |value| format!("target triple = \"i686-linux\"\ndefine i64 @f() {{\nret i64 {value}\n}}");
    scratch.write("a.ll", size("ptrtoint (ptr getelementptr (ptr, ptr null, i32 1) to i64)"));
    scratch.write("b.ll", format!("target datalayout = \"e-p:32:32\"\n{}", size("4")));
    scratch.run("compare a.ll b.ll").exits(0).says("agrees");
}

/// The two sides read doubtful points differently and make their own choices, which must not show.
#[test]
fn a_function_refines_itself() {
    for (batch, pipeline) in (0..).zip(
        ["instcombine", "gvn", "loop-vectorize", "default<O2>", "slp-vectorizer", "dse"].repeat(4),
    ) {
        let dialect = Dialect([22, 16, 19, 15][batch as usize / 6]);
        let module = Generator::new(pipeline, dialect).module(
            batch,
            0..100,
            &Platform::for_batch(1, batch, dialect),
        );
        let mut judge = Judge::new(&module, &module, &Options::new(dialect, Effort::Campaign));
        for function in entry_points(&module, Scope::Visible) {
            let verdict = judge.compare(function, function).verdict;
            assert!(
                !matches!(verdict, Verdict::Diverges(_)),
                "{verdict:?}\n{}",
                module.extract([function])
            );
        }
    }
}

/// `CSMITH_PROGRAMS=100` gives the figure in the docs.
#[test]
#[ignore = "needs csmith and clang-22"]
fn csmith_programs_print_the_checksum_that_they_do_when_compiled() {
    let count = std::env::var("CSMITH_PROGRAMS").map_or(6, |count| count.parse().unwrap());
    let scratch = Scratch::new();
    // Csmith does not promise that a program ends, and it takes misaligned pointers to packed fields.
    let programs = (1..).filter_map(|seed| {
        scratch.shell(&format!("csmith --no-packed-struct --seed {seed} -o program.c && clang-22 -w -I/usr/include/csmith program.c -o program")).exits(0);
        Some((seed, scratch.shell("timeout 1 ./program"))).filter(|(_, ran)| ran.code == Some(0))
    });
    for (seed, compiled) in programs.take(count) {
        let level = seed % 3;
        scratch
            .shell(&format!("clang-22 -w -I/usr/include/csmith -O{level} -S -emit-llvm program.c"))
            .exits(0);
        let interpreted = scratch.run("run program.ll --fuel 20000000000");
        assert_eq!(
            interpreted.stdout,
            compiled.stdout + "returned i32 0\n",
            "seed {seed}, -O{level}"
        );
    }
}
