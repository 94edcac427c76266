//! What `misfold-ir` holds of each release, against that release's library.

use std::path::Path;
use std::process::Command;

use misfold_driver::{Optimizer, Outcome, Spec};
use misfold_ir::{Dialect, Intrinsic, Releases, parse_and_verify, print};
use strum::VariantArray;

use crate::optimized;

const TEXTS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../ir/tests/text");

fn start(release: u32) -> Optimizer {
    Spec::llvm(&release.to_string()).unwrap().start()
}

/// LLVM must see no difference between a module and misfold's copy of it.
fn assert_reads_back(llvm: &mut Optimizer, text: &str) {
    let module = parse_and_verify(text.as_bytes(), "the output").unwrap();
    let copy = print(&module, llvm.spec().dialect()).unwrap();
    let [before, after] = [text, &copy].map(|it| optimized(llvm, it, "verify"));
    assert_eq!(before.lines().zip(after.lines()).find(|(before, after)| before != after), None);
    assert_eq!(before.len(), after.len());
}

#[test]
#[ignore = "needs LLVM 15 to 23"]
fn each_release_reads_what_is_printed_for_it() {
    let mut llvms: Vec<_> = (Dialect::OLDEST.0..=Dialect::NEWEST.0).map(start).collect();
    let mut accepted = 0;
    for entry in Path::new(TEXTS).join("dialects").read_dir().unwrap() {
        let file = std::fs::read_to_string(entry.unwrap().path()).unwrap();
        for input in file.split(";; ").filter_map(|section| section.strip_prefix("input\n")) {
            for llvm in &mut llvms {
                let mut module = parse_and_verify(input.as_bytes(), "the input").unwrap();
                module.weaken_to(llvm.spec().dialect());
                if let Ok(text) = print(&module, module.dialect) {
                    let output = optimized(llvm, &text, "verify");
                    parse_and_verify(output.as_bytes(), llvm.spec().name()).unwrap();
                    accepted += 1;
                }
            }
        }
    }
    assert!(accepted > 100, "only {accepted} modules could be printed");
}

#[test]
#[ignore = "needs LLVM 15 to 23"]
fn each_intrinsic_begins_in_the_release_that_its_row_gives() {
    // LLVM lets an unknown `llvm.` function have any type, and no known one has this one.
    let is_known = |llvm: &mut Optimizer, intrinsic: Intrinsic| {
        let text = format!(
            "declare {{ i7 }} @{intrinsic}({{ i7 }})
            define void @f() {{\n call {{ i7 }} @{intrinsic}({{ i7 }} poison)\n ret void\n}}"
        );
        !matches!(llvm.optimize(&text, "verify"), Ok(Outcome::Optimized(_)))
    };
    for release in Dialect::OLDEST.0 + 1..=Dialect::NEWEST.0 {
        let (mut before, mut llvm) = (start(release - 1), start(release));
        for &intrinsic in Intrinsic::VARIANTS {
            // These had another name first, or are taken for the one that their name starts with.
            let is_renamed = matches!(
                intrinsic,
                Intrinsic::VectorInterleave2
                    | Intrinsic::VectorDeinterleave2
                    | Intrinsic::VectorSpliceLeft
                    | Intrinsic::VectorSpliceRight
                    | Intrinsic::VectorExtractLastActive
            );
            if Releases::from(intrinsic).since == release && !is_renamed {
                let known = [&mut before, &mut llvm].map(|it| is_known(it, intrinsic));
                assert_eq!(known, [false, true], "{intrinsic} in {release}");
            }
        }
    }
}

#[test]
#[ignore = "needs LLVM 23, clang-22 and csmith"]
fn compiler_output_reads_back_after_the_newest_release_optimized_it() {
    let clang = "clang-22 -w -O2 -g -Xclang -disable-llvm-passes -S -emit-llvm -o -";
    let rust = "fn main() { let x = std::env::args().count() as f32 * 0.1; println!(\"{}\", x.sqrt().min(f32::INFINITY)) }";
    let folder = tempfile::tempdir().unwrap();
    let mut llvm = start(Dialect::NEWEST.0);
    for command in [
        format!("csmith --seed 3 | {clang} -I/usr/include/csmith -x c -"),
        format!("{clang} {TEXTS}/sample.cpp"),
        format!("echo '{rust}' | rustc -O -g -Cno-prepopulate-passes --emit=llvm-ir -o - -"),
    ] {
        let compiled = Command::new("sh").args(["-c", &command]).current_dir(&folder).output();
        let source = String::from_utf8(compiled.unwrap().stdout).unwrap();
        let output = optimized(&mut llvm, &source, "default<O3>");
        assert!(output.contains("define "), "{command}");
        assert_reads_back(&mut llvm, &output);
    }
}
