//! The worker, on the Rust toolchain's libLLVM.

use std::time::Duration;

use misfold_driver::{Error, Flags, Limits, Optimizer, Outcome, Spec, host_triple};

use crate::{SAMPLE, optimized};

fn spec() -> Spec {
    Spec::llvm("rustc").unwrap()
}

fn with_args(args: &[&str]) -> Optimizer {
    let llvm_args = args.iter().map(|&arg| arg.into()).collect();
    spec().with_flags(Flags { llvm_args, ..Flags::default() }).start()
}

/// A loop that full unrolling turns into a billion instructions.
fn endless_work() -> String {
    SAMPLE.replace("%next, %n\n", "%next, 200000000\n")
}

#[test]
fn the_call_after_a_crash_works() {
    let mut llvm = spec().start();
    for _ in 0..2 {
        let outcome = llvm.optimize(SAMPLE, "trigger-crash-function").unwrap();
        let Outcome::Crash { message, .. } = outcome else { panic!("{outcome:?}") };
        assert_eq!(message, "killed by SIGABRT");
        assert!(optimized(&mut llvm, SAMPLE, "instcombine,licm").contains("shl i32 %scale, 1"));
    }
}

#[test]
fn output_that_fails_the_verifier_is_invalid() {
    let outcome = spec().start().optimize(SAMPLE, "function(trigger-verifier-error)").unwrap();
    let Outcome::Invalid { message, output } = outcome else { panic!("{outcome:?}") };
    assert!(message.contains("Terminator"), "{message}");
    assert!(output.unwrap().contains("@sum"));
}

#[test]
fn a_worker_is_held_to_its_time() {
    let mut llvm = with_args(&["-unroll-count=200000000", "-unroll-threshold=4000000000"]);
    let outcome = llvm.optimize_within(&endless_work(), "loop-unroll", Duration::from_millis(50));
    assert_eq!(outcome.unwrap(), Outcome::Hang);
    optimized(&mut llvm, SAMPLE, "gvn");
}

#[test]
fn a_worker_is_held_to_its_memory() {
    let mut spec =
        with_args(&["-unroll-count=200000000", "-unroll-threshold=4000000000"]).spec().clone();
    for memory_mib in [Some(100), None] {
        spec.limits = Limits { time: Duration::from_secs(100), memory_mib };
        let outcome = spec.start().optimize(&endless_work(), "loop-unroll").unwrap();
        assert_eq!(
            outcome,
            Outcome::Crash {
                message: "ran out of memory (see --opt-memory)".into(),
                frames: vec![]
            }
        );
    }
}

#[test]
fn bad_input_is_not_a_finding() {
    let mut llvm = spec().start();
    let undominated = SAMPLE.replace("mul i32 %scale, 2", "mul i32 %more, 2");
    let debug_info = "!llvm.module.flags = !{!0}\n!0 = !{i32 2, !\"Debug Info Version\", i32 3}";
    for ir in ["nonsense", &undominated, &format!("{undominated}{debug_info}")] {
        let result = llvm.optimize(ir, "gvn");
        assert!(matches!(result, Err(Error::Rejected(_))), "{result:?}");
    }
}

#[test]
fn bad_usage_is_not_a_finding() {
    let mut llvm = spec().start();
    for pipeline in ["no-such-pass", "gvn<no-such-option>", "loop(gvn)", "default<O9>"] {
        assert!(matches!(llvm.validate(pipeline), Err(Error::Pipeline { .. })), "{pipeline}");
        assert!(matches!(llvm.optimize(SAMPLE, pipeline), Err(Error::Pipeline { .. })));
    }
    for arg in ["-no-such-option", "-force-vector-width=wide", "stray"] {
        assert!(matches!(with_args(&[arg]).validate("gvn"), Err(Error::Flag(_))), "{arg}");
    }
    for triple in ["x86_64-linux-gnu", "aarch64-linux-gnu"] {
        let (triple, cpu) = (Some(triple.into()), Some("no-such-cpu".into()));
        let mut llvm = spec().with_flags(Flags { triple, cpu, ..Flags::default() }).start();
        assert!(matches!(llvm.validate("gvn"), Err(Error::Flag(_))));
    }
}

#[test]
fn options_and_features_reach_the_passes() {
    let vectorize = |args| optimized(&mut with_args(args), SAMPLE, "loop-vectorize");
    assert!(vectorize(&["-force-vector-width", "32"]).contains("<32 x i32>"));
    assert!(vectorize(&["-mattr=+avx2"]).contains("<8 x i32>"));
    assert!(!vectorize(&[]).contains("<8 x i32>"));
}

#[test]
fn features_override_those_of_a_function_as_in_opt() {
    let narrow = SAMPLE.replace("i64 %n) {", r#"i64 %n) "target-features"="-avx2" {"#);
    let vectorize = |args| optimized(&mut with_args(args), &narrow, "loop-vectorize");
    assert!(!vectorize(&[]).contains("<8 x i32>"));
    let wide = vectorize(&["--mattr=avx2"]);
    assert!(wide.contains("<8 x i32>") && wide.contains(r#""-avx2,+avx2""#), "{wide}");
    let (triple, cpu) = (Some(host_triple()), Some("native".into()));
    spec().with_flags(Flags { triple, cpu, ..Flags::default() }).start().validate("gvn").unwrap();
}

#[test]
fn a_triple_brings_its_layout() {
    let flags = Flags { triple: Some("powerpc64-linux-gnu".into()), ..Flags::default() };
    let mut module = misfold_ir::Module::default();
    spec().with_flags(flags).start().retarget(&mut module).unwrap();
    assert!(module.layout.big_endian);
    assert_eq!(spec().start().data_layout("no-such-machine").unwrap(), None);
}

#[test]
fn what_is_not_an_llvm_is_refused() {
    for which in ["14", "999", "/no/such/path", "/bin/sh", env!("CARGO_MANIFEST_DIR")] {
        assert!(matches!(Spec::llvm(which), Err(Error::NotFound(_))), "{which}");
    }
}
