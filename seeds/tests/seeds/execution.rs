//! Generated functions can be run, and our interpreter runs them as `lli` does.

use std::fmt::Write;
use std::process::Command;

use misfold_ir::{Dialect, Module, Type};
use misfold_oracle::{End, RunOptions, defined_input, run};
use misfold_seeds::{Generator, Platform};
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64;

use crate::{batches, pipeline};

/// Instructions that may have more than one right result, whatever their operands.
const CHOICES: [&str; 8] =
    ["freeze", " nsz ", "minnum", "maxnum", ".fmin", ".fmax", "canonicalize", "ptrtoint"];

/// Prints bytes in hexadecimal, and is undefined if one is poison.
const DUMP: &str = r#"
@format = constant [5 x i8] c"%02x\00"
declare i32 @printf(ptr, ...)
declare i32 @putchar(i32)
define void @dump(ptr %bytes, i64 %count) {
entry:
  br label %each
each:
  %index = phi i64 [ 0, %entry ], [ %next, %each ]
  %at = getelementptr i8, ptr %bytes, i64 %index
  %byte = load i8, ptr %at
  %number = zext i8 %byte to i32
  call i32 (ptr, ...) @printf(ptr @format, i32 noundef %number)
  %next = add i64 %index, 1
  %more = icmp ult i64 %next, %count
  br i1 %more, label %each, label %done
done:
  ret void
}
"#;

#[test]
fn nine_in_ten_functions_have_a_defined_input() {
    let (mut defined, mut all) = (0, 0);
    for (batch, cases) in batches(2000) {
        let dialect = Dialect([22, 19, 15][batch as usize % 3]);
        let target = Platform::for_batch(1, batch, dialect);
        let module = Generator::new(pipeline(batch), dialect).module(1, cases.clone(), &target);
        for case in cases {
            let function = module.find(&format!("f{case}")).unwrap();
            defined += usize::from(defined_input(&module, function, dialect).is_some());
            all += 1;
        }
    }
    println!("{defined} of {all} have a defined input");
    assert!(defined * 10 >= all * 9);
}

#[test]
#[ignore = "needs llvm-22 on x86-64"]
fn the_interpreter_and_lli_agree() {
    let target = Platform { cpus: &[], ..Platform::for_batch(1, 0, Dialect(22)) };
    let (mut compared, mut all) = (0, 0);
    for (batch, cases) in batches(400) {
        let generator = Generator::new(pipeline(batch), Dialect(22));
        let programs: Vec<_> = cases
            .clone()
            .filter_map(|case| {
                let output = interpret(&program(&generator.module(1, [case], &target), &[case]))?;
                Some((case, output))
            })
            .collect();
        let (defined, expected): (Vec<u64>, Vec<String>) = programs.into_iter().unzip();
        let text = program(&generator.module(1, defined.clone(), &target), &defined);
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, &text).unwrap();
        let native = Command::new("lli-22")
            .args(["-O0", "-mcpu=x86-64-v2", "--dlopen=libatomic.so.1"])
            .arg(file.path())
            .output()
            .unwrap();
        assert!(native.status.success(), "{}\n{text}", String::from_utf8_lossy(&native.stderr));
        let actual = String::from_utf8(native.stdout).unwrap();
        assert_eq!(actual.lines().count(), expected.len());
        for ((case, expected), actual) in defined.iter().zip(&expected).zip(actual.lines()) {
            let alone = || program(&generator.module(1, [*case], &target), &[*case]);
            assert_eq!(expected.trim_end(), actual, "{}", alone());
        }
        (compared, all) = (compared + defined.len(), all + cases.count());
    }
    println!("{compared} of {all} functions were defined on their one input, and compared");
    assert!(compared * 3 >= all);
}

/// What a program prints, if it is defined and has only one right output.
fn interpret(text: &str) -> Option<String> {
    // The host has no scalable vectors, and may lack AVX2 and the conversions of `bfloat`.
    if ["vscale", "avx2", "bfloat"].iter().any(|word| text.contains(word)) {
        return None;
    }
    let module = misfold_ir::parse(text.as_bytes()).unwrap();
    let output = |trace| {
        let options = RunOptions { dialect: Dialect(22), args: vec![], fuel: 100_000, trace };
        let mut bytes = Vec::new();
        let end = run(&module, module.find("main").unwrap(), &options, &mut bytes).unwrap();
        matches!(end, End::Returned(_)).then(|| String::from_utf8(bytes).unwrap())
    };
    let printed = output(false)?;
    let is_free = |step: &str| {
        let result = step.rsplit_once("; ").map_or("", |(_, result)| result);
        CHOICES.iter().any(|word| step.contains(word)) || result.to_lowercase().contains("nan")
    };
    (!output(true)?.lines().any(is_free)).then_some(printed)
}

/// A whole program that calls each case once, and prints a line of all that the case shows.
fn program(module: &Module, cases: &[u64]) -> String {
    let (mut text, mut main) = (DUMP.to_owned(), String::new());
    for line in module.to_string().lines() {
        let name = line.split_once('@').and_then(|(_, rest)| rest.split(['(', ' ']).next());
        match name.and_then(|name| module.find(name)).map(|id| &module[id]) {
            Some(global) if global.is_declaration() && line.starts_with('@') => {
                text +=
                    &line.replace("external ", "").replace(", align", " zeroinitializer, align");
            }
            Some(global) if line.starts_with("declare") && is_invented(global.name()) => {
                let ty = global.function().unwrap().ty;
                text += &stand_in(module, global.name(), ty.result, ty.params[0]);
            }
            _ if line.starts_with("target") => text.insert_str(0, &format!("{line}\n")),
            _ => text += line,
        }
        text.push('\n');
    }
    for &case in cases {
        text += &caller(module, case);
        writeln!(main, "  call void @run{case}()\n  call i32 @putchar(i32 10)").unwrap();
    }
    format!("{text}define i32 @main() {{\n{main}  ret i32 0\n}}\n")
}

/// Whether a declared function is neither an intrinsic nor the C library's.
fn is_invented(name: &str) -> bool {
    name.contains('.') && !name.starts_with("llvm.")
}

/// A body for a declared function, which prints the argument.
fn stand_in(module: &Module, name: &str, result: Type, param: Type) -> String {
    let value = if result == Type::Void { "" } else { "1" };
    format!(
        "define {result} @{name}({param} %v) {{\n{}  ret {result} {value}\n}}",
        show(module, param)
    )
}

/// Instructions that print `%v`, unless it is a pointer.
fn show(module: &Module, ty: Type) -> String {
    let (widen, wide) = match ty.scalar() {
        Type::Int(width) if !width.is_multiple_of(64) => {
            ("zext", ty.with_scalar(Type::Int(width.next_multiple_of(64))))
        }
        Type::Int(_) | Type::Float(_) => ("bitcast", ty),
        _ => return String::new(),
    };
    let size = module.layout.store_size(wide);
    format!(
        "  %slot = alloca {wide}
  %wide = {widen} {ty} %v to {wide}
  store {wide} %wide, ptr %slot
  call void @dump(ptr %slot, i64 {size})\n"
    )
}

/// `@runN`, which calls `@fN` on small numbers and filled buffers, then prints what it left.
fn caller(module: &Module, case: u64) -> String {
    let mut random = Pcg64::seed_from_u64(case);
    let id = module.find(&format!("f{case}")).unwrap();
    let ty = module[id].function().unwrap().ty;
    let (mut buffers, mut dumps, mut args) = (String::new(), String::new(), Vec::new());
    for (index, &param) in ty.params.iter().enumerate() {
        if param.is_ptr() {
            let name = format!("@buffer{case}.{index}");
            let bytes: String =
                (0..256).map(|_| format!("\\{:02x}", random.random_range(0..70))).collect();
            writeln!(buffers, "{name} = global [256 x i8] c\"{bytes}\", align 64").unwrap();
            writeln!(dumps, "  call void @dump(ptr {name}, i64 256)").unwrap();
            args.push(format!("ptr getelementptr (i8, ptr {name}, i64 64)"));
        } else {
            args.push(format!("{param} %a{index}"));
        }
    }
    for global in module.reachable([id]).into_iter().map(|id| &module[id]) {
        // A constant may be a table of addresses.
        if let Some(variable) = global.variable().filter(|it| !it.constant && !it.ty.is_ptr()) {
            let size = module.layout.store_size(variable.ty);
            writeln!(dumps, "  call void @dump(ptr @{}, i64 {size})", global.name()).unwrap();
        }
    }
    let numbers = ty.params.iter().enumerate().filter(|(_, param)| !param.is_ptr());
    let numbers: String =
        numbers.map(|(index, &param)| number(index, param, &mut random)).collect();
    let (result, args, shown) = (ty.result, args.join(", "), show(module, ty.result));
    let assigned = if result == Type::Void { "" } else { "%v = " };
    format!(
        "{buffers}define void @run{case}() {{
{numbers}  {assigned}call {result} @f{case}({args})
{shown}{dumps}  ret void
}}\n"
    )
}

/// An instruction that makes `%aINDEX` a small number, or a vector of them.
fn number(index: usize, ty: Type, random: &mut Pcg64) -> String {
    let cast = match ty.scalar().int_width() {
        Some(..8) => "trunc",
        Some(8) => "bitcast",
        Some(_) => "sext",
        None => "sitofp",
    };
    let mut lane = || random.random_range(-3..12).to_string();
    let value = match ty.member_count() {
        0 => lane(),
        _ if ty.is_scalable() => "zeroinitializer".into(),
        lanes => {
            format!("<{}>", Vec::from_iter((0..lanes).map(|_| format!("i8 {}", lane()))).join(", "))
        }
    };
    format!("  %a{index} = {cast} {} {value} to {ty}\n", ty.with_scalar(Type::I8))
}
