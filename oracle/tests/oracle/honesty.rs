//! That a verdict says what it left out, and that no function makes the oracle stall.

use std::time::Instant;

use misfold_ir::Dialect;
use misfold_oracle::{Caveats, Effort, Judge, Judgement, Options, Reason, Verdict};

fn thorough() -> Options {
    Options::new(Dialect::default(), Effort::Thorough)
}

/// Judges `@f` against the same text with `from` replaced by `to`.
fn edited(source: &str, from: &str, to: &str, options: &Options) -> Judgement {
    assert!(source.contains(from));
    let (target, source) = (crate::module(&source.replace(from, to)), crate::module(source));
    Judge::new(&source, &target, options).entry(source.find("f").unwrap())
}

fn caveats(judgement: Judgement) -> Caveats {
    match judgement.verdict {
        Verdict::Agrees { caveats, .. } => caveats,
        other => panic!("{other:?}"),
    }
}

#[test]
fn only_what_bears_on_no_run_is_unchanged() {
    let source = r#"define float @f(ptr %p, float %x) cold strictfp {
      store i32 0, ptr %p, !tbaa !3, !nontemporal !4
      %r = call float @llvm.experimental.constrained.fadd.f32(float %x, float %x,
        metadata !"round.dynamic", metadata !"fpexcept.ignore") strictfp
      ret float %r
    }
    !0 = !{!"root"}
    !1 = !{!"int", !0, i64 0}
    !3 = !{!1, !1, i64 0}
    !4 = !{i32 1}"#;
    let options = Options::new(Dialect::default(), Effort::Campaign);
    let is_unchanged =
        |from, to| matches!(edited(source, from, to, &options).verdict, Verdict::Unchanged);
    assert!(
        is_unchanged("cold", "hot")
            && is_unchanged(", !nontemporal !4", "")
            && is_unchanged("!1", "!7")
    );
    for (from, to) in
        [("\"int\"", "\"long\""), ("dynamic", "upward"), ("cold", "nounwind"), ("cold", "nosync")]
    {
        assert!(!is_unchanged(from, to), "{to}");
    }
}

#[test]
fn an_agreement_names_what_it_left_out() {
    let counting = "define i64 @f(i64 noundef %n) {
    entry:
      br label %loop
    loop:
      %i = phi i64 [ 0, %entry ], [ %next, %loop ]
      %next = add i64 %i, 1
      %more = icmp ult i64 %next, %n
      br i1 %more, label %loop, label %exit
    exit:
      ret i64 %i
    }";
    let found = caveats(edited(counting, "add i64 %i, 1", "sub i64 %i, -1", &thorough()));
    assert!(
        found.out_of_fuel > 0 && found.to_string().ends_with("inputs ran out of fuel"),
        "{found}"
    );

    let plain = "define i8 @f(ptr %p) {\n%v = load i8, ptr %p\nret i8 %v\n}";
    let found = caveats(edited(plain, "%p\n", "%p, !invariant.load !{}\n", &thorough()));
    assert_eq!(found.to_string(), "not enforced: !invariant.load");
    assert!(caveats(edited(plain, "%p)", "%p) nounwind", &thorough())).is_empty());
}

#[test]
fn an_endless_source_is_found_early() {
    let source = "define i8 @f(i1 %x) {\nbr label %a\na:\nbr label %a\n}";
    let options = Options { first_inputs: vec!["%x = i1 true".parse().unwrap()], ..thorough() };
    let Verdict::Diverges(found) =
        edited(source, "a:\nbr label %a", "a:\nret i8 0", &options).verdict
    else {
        panic!("the target returns")
    };
    assert!(found.expected == "loops for ever" && found.input.cost() < Some(2_000), "{found:?}");
}

#[test]
fn a_deadline_ends_a_long_run() {
    let source = "define void @f() {
    entry:
      br label %loop
    loop:
      %i = phi i64 [ 0, %entry ], [ %next, %loop ]
      %next = add i64 %i, 1
      br label %loop
    }";
    let deadline = Some(Instant::now() + std::time::Duration::from_millis(20));
    let found = edited(source, "%i, 1", "%i, 2", &Options { deadline, ..thorough() });
    assert!(matches!(found.verdict, Verdict::Inconclusive(Reason::Interrupted)), "{found:?}");
}

#[test]
fn limits_are_checked_before_memory_is_taken() {
    let source = "@big = global [300000000 x i8] zeroinitializer
    define internal void @clear(ptr noalias %p, i64 %size) {
      call void @llvm.memset.p0.i64(ptr %p, i8 0, i64 %size, i1 false)
      ret void
    }
    define void @f() {
      call void @clear(ptr @big, i64 SIZE)
      ret void
    }";
    for (size, limit) in [("300000000", "8 MiB"), ("4000000", "1 MiB")] {
        let found = edited(&source.replace("SIZE", size), "i8 0", "i8 1", &thorough()).verdict;
        assert!(
            matches!(&found, Verdict::Inconclusive(Reason::Unsupported(what)) if what.contains(limit)),
            "{found:?}"
        );
    }

    let marker = "declare void @llvm.lifetime.start.p0(i64, ptr)
    define i8 @f(ptr %p) {
      call void @llvm.lifetime.start.p0(i64 4000000000, ptr %p)
      ret i8 0
    }";
    assert!(caveats(edited(marker, "%p) {", "%p) nounwind {", &thorough())).out_of_fuel > 0);
}

#[test]
fn undef_is_an_input_only_if_asked_for() {
    let source = "define i8 @f(i8 %x) {\n%r = mul i8 %x, 2\nret i8 %r\n}";
    let verdict = |undef| {
        edited(source, "mul i8 %x, 2", "add i8 %x, %x", &Options { undef, ..thorough() }).verdict
    };
    assert!(matches!(verdict(false), Verdict::Agrees { .. }));
    assert!(
        matches!(verdict(true), Verdict::Diverges(found) if found.input.to_string() == "%x = i8 undef")
    );
}

#[test]
fn with_one_thread_a_new_store_is_harmless() {
    let source = "define i8 @f(ptr %p) {\n%v = load i8, ptr %p\nret i8 %v\n}";
    let verdict = |single_threaded| {
        edited(
            source,
            "ret",
            "store i8 %v, ptr %p\nret",
            &Options { single_threaded, ..thorough() },
        )
        .verdict
    };
    assert!(
        matches!(verdict(false), Verdict::Diverges(_))
            && matches!(verdict(true), Verdict::Agrees { .. })
    );
}

#[test]
fn a_loop_of_longjmps_takes_fuel_too() {
    let jumping = "@env = global [200 x i8] zeroinitializer
    declare i32 @_setjmp(ptr) returns_twice
    declare void @longjmp(ptr, i32) noreturn
    define void @f() {
      call i32 @_setjmp(ptr @env)
      call void @longjmp(ptr @env, i32 1)
      unreachable
    }";
    let found =
        edited(jumping, "@f()", "@f() nofree", &Options::new(Dialect::default(), Effort::Campaign))
            .verdict;
    assert!(matches!(found, Verdict::Agrees { .. }), "{found:?}");
}

#[test]
fn a_recorded_rounding_mode_needs_strictfp() {
    let source = r#"define float @f() strictfp {
      %r = call float @llvm.experimental.constrained.fsub.f32(float 1.0, float 1.0,
        metadata !"round.dynamic", metadata !"fpexcept.ignore")
      ret float %r
    }"#;
    let first_inputs = vec!["rounding downward".parse().unwrap()];
    let options = Options { first_inputs, ..Options::new(Dialect::default(), Effort::Campaign) };
    let diverges = |source: &str| {
        matches!(
            edited(source, "ret float %r", "ret float 0.0", &options).verdict,
            Verdict::Diverges(_)
        )
    };
    assert!(diverges(source) && !diverges(&source.replace("strictfp", "")));
}
