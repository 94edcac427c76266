//! Output with words that no known release has.

use misfold_ir::read_tolerantly;

const SOUND: &str = "define i8 @sound(i8 %x) {\n  ret i8 %x\n}\n";

/// Why `@f` cannot be used, with the line, when `text` stands before a function that is sound.
fn reason(text: &str) -> Option<String> {
    let module = read_tolerantly(format!("{text}\n{SOUND}").as_bytes()).unwrap();
    let sound = module.find("sound").unwrap();
    assert!(module.unread_from(sound).is_none() && module[sound].body().is_some(), "{text}");
    let error = module.unread_from(module.find("f").unwrap())?;
    assert!(module.first_unread().is_some());
    Some(format!("{}: {}", error.line, error.message))
}

fn with_body(line: &str) -> String {
    format!("define void @f(i8 %x) {{\n  {line}\n  ret void\n}}\n")
}

#[test]
fn an_unknown_word_costs_its_function_and_is_quoted() {
    for line in [
        "%r = novel i8 %x",
        "%r = add nuw novel i8 %x, 1",
        "%r = alloca novel",
        "%r = add i8 %x, novel",
        "%r = call novel @sound(i8 %x)",
        "%r = call i8 @sound(i8 novel)",
        "%r = atomicrmw novel ptr null, i8 %x monotonic",
    ] {
        let reason = reason(&with_body(line)).expect(line);
        assert!(reason.starts_with("2: ") && reason.contains("`novel`"), "{reason}");
    }
}

#[test]
fn it_also_costs_the_functions_that_reach_it() {
    for (line, rest) in [
        ("call void @g()", "define void @g() {\n  novel\n  ret void\n}"),
        ("call void @g()", "declare void @g(novel)"),
        ("store i8 %x, ptr @g", "@g = global novel zeroinitializer"),
        ("%r = alloca %t", "%t = type { novel }"),
        ("call void @sound() #0", "attributes #0 = { denormal_fpenv(novel) }"),
        ("%r = load i8, ptr null, !kind !0", "!0 = !{!1}\n!1 = !{novel 1}"),
    ] {
        let reason = reason(&(with_body(line) + rest)).expect(rest);
        assert!(reason.contains("`novel`"), "{reason}");
    }
}

#[test]
fn what_nothing_reaches_costs_nothing() {
    for rest in ["novel directive\n  \"more\"", "%t = type novel", "!0 = !{novel 1}"] {
        assert_eq!(reason(&(with_body("") + rest)), None);
    }
}

#[test]
fn a_function_that_does_not_verify_costs_only_itself() {
    let reason = reason(&with_body("%r = trunc i8 %x to i9")).unwrap();
    assert!(reason.starts_with("2: ") && reason.contains("`trunc`"), "{reason}");
}

#[test]
fn unknown_arguments_of_an_attribute_are_carried_along() {
    let text = "declare void @f() #0\n\nattributes #0 = { memory(read, novel: none) }\n";
    let module = read_tolerantly(text.as_bytes()).unwrap();
    assert_eq!((module.first_unread(), module.to_string().as_str()), (None, text));
}

#[test]
fn no_function_is_trusted_under_an_unknown_layout() {
    let error = read_tolerantly(format!("target datalayout = \"novel\"\n{SOUND}").as_bytes());
    assert!(error.unwrap_err().message.contains("`novel`"));
}
