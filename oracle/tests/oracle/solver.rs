//! Differences on a handful of inputs in billions, which only a solver finds.

use std::time::Duration;

use misfold_ir::Dialect;
use misfold_oracle::{Effort, Judge, Options, Solver, Verdict};

use crate::module;

/// Each function can use `%h`, a bijection of `%x` that hides it from the search.
fn verdict(source: &str, target: &str, solver: Option<Solver>) -> Verdict {
    let [source, target] = [source, target].map(|body| {
        module(&format!(
            "declare i32 @get()
            declare void @put(i32)
            define internal i32 @mix(i32 %x) {{
              %high = lshr i32 %x, 13
              %mixed = xor i32 %x, %high
              %turned = call i32 @llvm.fshl(i32 %mixed, i32 %mixed, i32 7)
              %h = xor i32 %turned, 1540483477
              ret i32 %h
            }}
            define i32 @f(i32 noundef %x, ptr %p) {{
              %h = call i32 @mix(i32 %x)
              {body}
            }}"
        ))
    });
    let options = Options { solver, ..Options::new(Dialect::NEWEST, Effort::Campaign) };
    Judge::new(&source, &target, &options).entry(source.find("f").unwrap()).verdict
}

/// The long time is for a busy machine: no question here is hard.
fn solver() -> Option<Solver> {
    Some(Solver::installed(Duration::from_secs(60)).expect("a solver is installed"))
}

fn assert_found(source: &str, target: &str) {
    let (alone, helped) = (verdict(source, target, None), verdict(source, target, solver()));
    assert!(!matches!(alone, Verdict::Diverges(_)), "search finds it too: {source}");
    assert!(matches!(helped, Verdict::Diverges(_)), "{source}\n{target}\n{helped:?}");
}

fn is(value: &str, number: u32) -> String {
    format!("%c = icmp eq i32 {value}, {number}\n %r = zext i1 %c to i32\n ret i32 %r")
}

#[test]
#[ignore = "needs z3"]
fn each_operation_is_solved_for_its_result() {
    for (operation, result) in [
        ("sub nuw nsw i32 %h, 77", 123_456_789),
        ("mul i32 %h, 12345", 123_456_789),
        ("ashr exact i32 %h, 2", 0xf123_4567),
        ("sdiv i32 %h, -2", 123_456_789),
        ("call i32 @llvm.bswap(i32 %h)", 123_456_789),
        ("call i32 @llvm.bitreverse(i32 %h)", 123_456_789),
        ("call i32 @llvm.fshr(i32 %h, i32 %h, i32 37)", 123_456_789),
        ("call i32 @llvm.ctpop(i32 %h)", 31),
        ("call i32 @llvm.ctlz(i32 %h, i1 true)", 29),
        ("call i32 @llvm.cttz(i32 %h, i1 false)", 30),
        ("call i32 @llvm.abs(i32 %h, i1 true)", 123_456_789),
        ("call i32 @llvm.smax(i32 %h, i32 5)", 123_456_789),
        ("call i32 @llvm.sadd.sat(i32 %h, i32 -3)", 0x8000_0000),
        ("call i32 @llvm.usub.sat(i32 %h, i32 3)", 0),
    ] {
        assert_found(&format!("%v = {operation}\n {}", is("%v", result)), "ret i32 0");
    }
}

#[test]
#[ignore = "needs z3"]
fn rare_poison_and_undefined_behaviour_are_found() {
    let giving = |operation: &str| format!("%r = {operation}\n ret i32 %r");
    for (source, target) in [
        ("add i32 %h, 1", "add nsw i32 %h, 1"),
        ("sub i32 %h, 1", "sub nuw i32 %h, 1"),
        ("call i32 @llvm.abs(i32 %h, i1 false)", "call i32 @llvm.abs(i32 %h, i1 true)"),
        ("freeze i32 %h", "call range(i32 8, 7) i32 @mix(i32 %x)"),
    ] {
        assert_found(&giving(source), &giving(target));
    }
    assert_found("ret i32 0", "%q = udiv i32 1, %h\n ret i32 0");
}

#[test]
#[ignore = "needs z3"]
fn values_are_followed_through_branches_memory_vectors_and_calls() {
    let guarded = "%c = icmp eq i32 %h, 99\n br i1 %c, label %rare, label %end
        rare:\n store i32 1, ptr %p\n br label %end\n end:\n ret i32 0";
    let loaded = "%l = load i32, ptr %p\n %v = call i32 @mix(i32 %l)\n";
    let lanes = "%l = bitcast i32 %h to <2 x i16>
        %s = shufflevector <2 x i16> %l, <2 x i16> poison, <2 x i32> <i32 1, i32 0>
        %m = alloca i32\n store <2 x i16> %s, ptr %m\n %v = load i32, ptr %m\n";
    let assumed = "%c = icmp eq i32 %h, 99\n call void @llvm.assume(i1 %c)\n ret i32 1";
    for source in [
        guarded,
        &(loaded.to_owned() + &is("%v", 99)),
        &(lanes.to_owned() + &is("%v", 99)),
        assumed,
    ] {
        assert_found(source, "ret i32 0");
    }
    let answered = "%a = call i32 @get()\n %v = call i32 @mix(i32 %a)\n";
    assert_found(&format!("{answered} {}", is("%v", 99)), &format!("{answered} ret i32 0"));
    let clamped = "%v = call i32 @llvm.umax(i32 %h, i32 1)\n";
    for sink in ["call void @put(i32 VALUE)\n ret i32 0", "store i32 VALUE, ptr %p\n ret i32 0"] {
        assert_found(
            &sink.replace("VALUE", "%h"),
            &(clamped.to_owned() + &sink.replace("VALUE", "%v")),
        );
    }
}

#[test]
#[ignore = "needs z3"]
fn a_right_rewrite_still_agrees() {
    let (source, target) = ("%r = mul i32 %h, 8\n ret i32 %r", "%r = shl i32 %h, 3\n ret i32 %r");
    assert!(matches!(verdict(source, target, solver()), Verdict::Agrees { .. }));
}
