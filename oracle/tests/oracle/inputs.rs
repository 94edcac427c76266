//! How inputs are found, shrunk, shown and read back.

use misfold_ir::{Dialect, Value};
use misfold_oracle::{Divergence, Effort, Input, Judge, Options, Verdict, defined_input, witness};

use crate::module;

fn verdict(source: &str, target: &str) -> Verdict {
    let (source, target) = (module(source), module(target));
    Judge::new(&source, &target, &Options::new(Dialect::NEWEST, Effort::Thorough))
        .entry(source.find("f").unwrap())
        .verdict
}

fn divergence(source: &str, target: &str) -> Divergence {
    match verdict(source, target) {
        Verdict::Diverges(found) => *found,
        other => panic!("{other:?}"),
    }
}

#[test]
fn a_small_space_is_tried_in_full() {
    let function = |op| format!("define i8 @f(i8 %x, i1 noundef %c) {{\n%r = {op}\nret i8 %r\n}}");
    let found = verdict(&function("add i8 %x, %x"), &function("shl i8 %x, 1"));
    assert!(matches!(found, Verdict::Agrees { inputs: 514, exhaustive: true, .. }), "{found:?}");
}

#[test]
fn the_search_gets_past_two_guards_on_computed_values() {
    let source = "define i1 @f(i64 %x, i32 %y) {
        %a = xor i64 %x, 81985529216486895
        %b = add i64 %a, 977
        %first = icmp eq i64 %b, 5001000
        br i1 %first, label %inner, label %no
      inner:
        %c = mul i32 %y, 3
        %second = icmp eq i32 %c, 9000003
        ret i1 %second
      no:
        ret i1 false
    }";
    let found = divergence(source, "define i1 @f(i64, i32) {\nret i1 false\n}");
    assert_eq!(
        found.input.to_string(),
        format!("%x = i64 {}; %y = i32 3000001", (5001000 - 977) ^ 81985529216486895i64)
    );
}

#[test]
fn a_report_has_a_simple_input_and_the_birth_of_the_poison() {
    let function = |flag| {
        format!(
            "define i32 @f(i32 %x, ptr %p) {{\n%y = load i32, ptr %p\n%s = add {flag} i32 %y, 1\n%r = xor i32 %s, %x\nret i32 %r\n}}"
        )
    };
    let found = divergence(&function(""), &function("nsw"));
    assert_eq!(found.input.to_string(), "%x = i32 0; %p = ptr mem0+64; *mem0+64 = i32 2147483647");
    assert_eq!(
        (&*found.expected, &*found.actual),
        ("returns i32 -2147483648", "returns i32 poison")
    );
    let origin = found.origin.unwrap();
    assert_eq!((origin.line, &*origin.text), (3, "%s = add nsw i32 %y, 1"));
    assert_eq!(origin.cause, "poison is born here: it wraps as a signed number");
}

#[test]
fn a_function_is_unchanged_only_with_all_that_it_reaches() {
    let program = |name, value| {
        format!(
            "@g = internal constant i8 {value}\ndefine i8 @f() {{\n%{name} = call i8 @h()\nret i8 %{name}\n}}\ndefine internal i8 @h() {{\n%v = load i8, ptr @g\nret i8 %v\n}}"
        )
    };
    assert!(matches!(verdict(&program("a", 1), &program("b", 1)), Verdict::Unchanged));
    assert_eq!(divergence(&program("a", 1), &program("a", 2)).actual, "returns i8 2");
}

/// Regression tests keep inputs in this form, so it must stay readable.
#[test]
fn a_new_local_is_not_the_declaration_whose_name_it_took() {
    let function =
        |global| format!("define void @f(i8 %x) {{\nstore i8 %x, ptr {global}\nret void\n}}");
    let source = format!(
        "@g = internal global [2 x i8] zeroinitializer\n@g.0 = external global i8\n{}",
        function("@g")
    );
    let split = verdict(&source, &format!("@g.0 = internal global i8 0\n{}", function("@g.0")));
    assert!(matches!(split, Verdict::Agrees { .. }), "{split:?}");
    divergence(&source, &format!("@g.0 = external global i8\n{}", function("@g.0")));
}

#[test]
fn the_text_of_an_input_reads_back() {
    let text = "%x = i8 -1; %0 = i200 1606938044258990275541962092341162602522202993782792835301; %p = ptr own0[16]; \
        %q = ptr @a\\2Db-4; %v = <float 0.1, half nan(0x7e01), double -0.0, ptr poison, fp128 bits(0x1)>; %e = <>; \
        *huge1+64 = ptr mem0+8; call 1 writes memory, returns ptr kept2; call 2 returns; call 3 never returns; \
        globals as initialized; vscale 4; seed 9";
    assert_eq!(text.parse::<Input>().unwrap().to_string(), text);
    assert_eq!("none".parse::<Input>().unwrap().to_string(), "none");
    for bad in ["%x = i8 256", "%x = i0 0", "vscale 0", "call 1 sleeps", "*mem0-1 = i8 0", "what"] {
        assert!(bad.parse::<Input>().is_err(), "{bad}");
    }
}

#[test]
fn a_witness_tells_what_ran() {
    let module = module(
        "define i8 @f(i8 %x) {\n%c = icmp eq i8 %x, 77\nbr i1 %c, label %a, label %b\na:\nret i8 0\nb:\nunreachable\n}",
    );
    let function = module.find("f").unwrap();
    let input = defined_input(&module, function, Dialect::NEWEST).unwrap();
    let witness = witness(&module, function, &input, Dialect::NEWEST).unwrap();
    let [entry, a, b] = module[function].body().unwrap().order[..] else { panic!("three blocks") };
    assert_eq!(
        (witness.successor(function, entry), witness.ran(function, a), witness.ran(function, b)),
        (Some(a), true, false)
    );
    assert_eq!(
        witness.value(function, Value::Arg(0)).unwrap().as_int().unwrap().to_u64(),
        Some(77)
    );
}

#[test]
fn the_cost_of_an_endless_source_does_not_grow_when_its_input_is_tried_again() {
    let source = module("define void @f() {\nbr label %on\non:\nbr label %on\n}");
    let target = module("define void @f() {\nret void\n}");
    let mut options = Options::new(Dialect::NEWEST, Effort::Reduce);
    let costs = [(); 6].map(|()| {
        let verdict =
            Judge::new(&source, &target, &options).entry(source.find("f").unwrap()).verdict;
        let Verdict::Diverges(found) = verdict else { panic!("{verdict:?}") };
        options.first_inputs = vec![found.input.clone()];
        found.input.cost().unwrap()
    });
    assert_eq!(costs[1], costs[5]);
}

#[test]
fn accesses_deep_in_calls_with_attributes_take_more_fuel() {
    let cost = |attribute| {
        let function = |last| {
            format!(
                "define i8 @f(ptr %p) {{\ncall void @down(i32 200, ptr %p)\nret i8 {last}\n}}
                 define void @down(i32 %n, ptr {attribute} %p) {{
                   store i8 0, ptr %p
                   %less = add i32 %n, -1
                   %done = icmp eq i32 %n, 0
                   br i1 %done, label %end, label %on
                 on:
                   call void @down(i32 %less, ptr %p)
                   br label %end
                 end:
                   ret void
                 }}"
            )
        };
        divergence(&function(0), &function(1)).input.cost().unwrap()
    };
    assert!(cost("noalias") > 2 * cost(""));
}
