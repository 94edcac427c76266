//! Whole programs: the C library, and the limits.

use misfold_ir::Dialect;
use misfold_oracle::{End, RunOptions, run};

/// What `main` prints, and how it ends.
fn outcome(text: &str, args: &[&str]) -> (String, String) {
    let module = crate::module(text);
    let options = RunOptions {
        dialect: Dialect::NEWEST,
        args: args.iter().map(|&arg| arg.into()).collect(),
        fuel: 50_000_000,
        trace: false,
    };
    let mut out = Vec::new();
    let end = match run(&module, module.find("main").unwrap(), &options, &mut out).unwrap() {
        End::Returned(value) => value,
        End::Undefined { what, .. } => what,
        End::Unsupported(what) => what.into(),
        other => format!("{other:?}"),
    };
    (String::from_utf8(out).unwrap(), end)
}

fn ending(body: &str) -> String {
    let declarations = "declare ptr @malloc(i64)\ndeclare void @free(ptr)\ndeclare ptr @realloc(ptr, i64)\ndeclare ptr @memset(ptr, i32, i64)";
    outcome(&format!("{declarations}\ndefine i8 @main() {{\n{body}\n}}"), &[]).1
}

#[test]
fn printf_formats_as_c_does() {
    let cases = [
        ("%5d|%-5d|%05d|%+d", "i32 42, i32 42, i32 -42, i32 0", "   42|42   |-0042|+0"),
        (
            "%hhu %lX %#x %#o %.3u",
            "i32 257, i64 -1, i32 255, i32 8, i32 7",
            "1 FFFFFFFFFFFFFFFF 0xff 010 007",
        ),
        ("%*c%.2s%%", "i32 3, i32 120, ptr @text", "  xhe%"),
        (
            "%f %.1e %g %g %G",
            "double 1.5, double 1250.5, double 100000.0, double 1.0e6, double 0x3EE4F8B588E368F1",
            "1.500000 1.3e+03 100000 1e+06 1E-05",
        ),
    ];
    for (format, args, expected) in cases {
        let program = format!(
            "@text = constant [6 x i8] c\"hello\\00\"\n@format = constant [{} x i8] c\"{format}\\00\"\ndeclare i32 @printf(ptr, ...)
            define i32 @main() {{\n%n = call i32 (ptr, ...) @printf(ptr @format, {args})\nret i32 %n\n}}",
            format.len() + 1
        );
        assert_eq!(outcome(&program, &[]), (expected.into(), format!("i32 {}", expected.len())));
    }
}

#[test]
fn main_gets_its_words() {
    let program = "declare i32 @puts(ptr)\ndefine i32 @main(i32 %argc, ptr %argv) {
        %at = getelementptr inbounds ptr, ptr %argv, i64 2\n%word = load ptr, ptr %at\ncall i32 @puts(ptr %word)\nret i32 %argc\n}";
    assert_eq!(outcome(program, &["one", "two"]), ("two\n".into(), "i32 3".into()));
}

#[test]
fn the_heap_keeps_contents_and_catches_misuse() {
    let start =
        "%p = call ptr @malloc(i64 2)\nstore i8 7, ptr %p\n%q = call ptr @realloc(ptr %p, i64 99)";
    assert_eq!(ending(&format!("{start}\n%v = load i8, ptr %q\nret i8 %v")), "i8 7");
    assert_eq!(
        ending(&format!("{start}\n%v = load i8, ptr %p\nret i8 %v")),
        "the object has been freed"
    );
    assert_eq!(
        ending("%p = alloca i8\ncall void @free(ptr %p)\nret i8 0"),
        "it frees what was not allocated"
    );
}

#[test]
fn each_limit_is_named() {
    let deeper = "%p = alloca i8\nstore i8 0, ptr %p\n%v = call i8 @main()\nret i8 %v";
    assert!(ending(deeper).starts_with("calls over 100,000 deep"));
    assert_eq!(ending("%v = call i8 @main()\nret i8 %v"), "Endless");
    let fill = "%p = call ptr @malloc(i64 40000000)\ncall ptr @memset(ptr %p, i32 0, i64 40000000)\nret i8 0";
    assert_eq!(ending(fill), "over 32 MiB of memory in use");
    assert_eq!(
        ending("%v = extractvalue [70000 x i8] zeroinitializer, 0\nret i8 %v"),
        "a value of over 65536 scalars"
    );
    assert_eq!(ending("br label %a\na:\nbr label %a"), "Endless");
}

#[test]
fn an_exception_goes_to_a_handler_of_its_base_and_is_destroyed_once() {
    let program = r#"
    @_ZTVN10__cxxabiv120__si_class_type_infoE = external global [0 x ptr]
    @_ZTI4Base = constant [2 x ptr] zeroinitializer
    @_ZTI7Derived = constant [3 x ptr] [ptr @_ZTVN10__cxxabiv120__si_class_type_infoE, ptr null, ptr @_ZTI4Base]
    declare ptr @__cxa_allocate_exception(i64)
    declare void @__cxa_throw(ptr, ptr, ptr)
    declare void @__cxa_rethrow()
    declare ptr @__cxa_begin_catch(ptr)
    declare void @__cxa_end_catch()
    declare i32 @putchar(i32)
    define void @destroy(ptr %this) {
      call i32 @putchar(i32 126)
      ret void
    }
    define void @inner() personality ptr null {
      %p = call ptr @__cxa_allocate_exception(i64 4)
      store i32 7, ptr %p
      invoke void @__cxa_throw(ptr %p, ptr @_ZTI7Derived, ptr @destroy) to label %never unwind label %pad
    pad:
      %e = landingpad { ptr, i32 } catch ptr null
      call ptr @__cxa_begin_catch(ptr %p)
      invoke void @__cxa_rethrow() to label %never unwind label %again
    again:
      %f = landingpad { ptr, i32 } cleanup
      call void @__cxa_end_catch()
      resume { ptr, i32 } %f
    never:
      unreachable
    }
    define i32 @main() personality ptr null {
      invoke void @inner() to label %never unwind label %pad
    pad:
      %e = landingpad { ptr, i32 } catch ptr @_ZTI4Base
      %header = extractvalue { ptr, i32 } %e, 0
      %p = call ptr @__cxa_begin_catch(ptr %header)
      %v = load i32, ptr %p
      call i32 @putchar(i32 99)
      call void @__cxa_end_catch()
      ret i32 %v
    never:
      unreachable
    }"#;
    assert_eq!(outcome(program, &[]), ("c~".into(), "i32 7".into()));
}
