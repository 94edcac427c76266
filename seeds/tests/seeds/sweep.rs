use misfold_ir::Dialect;
use misfold_seeds::{Generator, Platform, Sweep, Variants};

use crate::{assert_valid, batches, llvm, pipeline};

/// Each listed variant of `@f`.
fn single_edits(original: &str) -> String {
    let module = misfold_ir::parse(original.as_bytes()).unwrap();
    let sweep = Sweep::new(&module, module.find("f").unwrap(), Dialect(22)).unwrap();
    sweep.module(Variants::Listed, 0, 0..sweep.single_edits()).to_string()
}

#[test]
fn the_single_edits_cover_a_folds_surroundings() {
    let original = "
        define i8 @f(i8 %x, ptr %p) {
          %bits = call i8 @llvm.ctpop.i8(i8 %x)
          %sum = add i8 %bits, 41
          %v = load i8, ptr %p
          %zero = icmp eq i8 %x, 7
          %r = select i1 %zero, i8 %v, i8 %sum
          ret i8 %r
        }
        declare i8 @llvm.ctpop.i8(i8)";
    let text = single_edits(original);
    let signs = [
        "%sum = add nuw i8",
        "%sum = add nuw nsw i8",
        "%zero = icmp samesign eq",
        "add i8 %bits, 42",
        "add i8 %bits, -128",
        "add i8 %bits, -7",
        "add i64 %bits, 41",
        "add <2 x i8> %bits, <i8 41, i8 poison>",
        "add <2 x i8> %bits, <i8 41, i8 42>",
        "call void @use.i8(i8 %sum)",
        "add i8 41, %bits",
        "select i1 %zero, i8 %sum, i8 %v",
        ", ptr %p, align 1\n  %v = load",
        "call range(i8 1, 9) i8 @llvm.ctpop",
        "i8 range(i8 8, 7) %x",
        "%v = load i8, ptr %p, align 1, !noundef",
        "%zero = icmp sle i8 %x, 7",
        "%sum = ashr i8 %bits, 41",
        "freeze i8 %sum",
    ];
    for sign in signs {
        assert!(text.contains(sign), "no step has `{sign}`");
    }
}

#[test]
fn an_atomic_access_gets_other_widths_but_no_lanes() {
    let text = single_edits(
        "define i32 @f(ptr %p, i32 %x) {
           %v = load atomic i32, ptr %p unordered, align 8
           %r = add i32 %v, %x
           ret i32 %r
         }",
    );
    assert!(text.contains("load atomic i64") && !text.contains("load atomic <"));
}

#[test]
fn an_operand_bundle_keeps_its_types() {
    let text = single_edits(
        r#"define i64 @f(ptr %p, i64 %x) {
             call void @llvm.assume(i1 true) [ "dereferenceable"(ptr %p, i64 8) ]
             %r = add i64 %x, 1
             ret i64 %r
           }
           declare void @llvm.assume(i1)"#,
    );
    let bundles: Vec<_> = text.lines().filter(|it| it.contains("\"dereferenceable\"")).collect();
    assert!(bundles.len() > 20 && bundles.iter().all(|it| it.ends_with(", i64 8) ]")));
}

#[test]
fn the_toolchains_llvm_accepts_every_step() {
    let mut llvm = llvm("rustc");
    let dialect = llvm.spec().dialect();
    for (case, _) in batches(2500) {
        let platform = Platform::for_batch(1, case, dialect);
        let module = Generator::new(pipeline(case), dialect).module(1, [case], &platform);
        let sweep =
            Sweep::new(&module, module.find(&format!("f{case}")).unwrap(), dialect).unwrap();
        let first = case * 97 % sweep.single_edits();
        for variants in [Variants::Listed, Variants::Near, Variants::Far] {
            assert_valid(&mut llvm, &sweep.module(variants, 1, first..first + 32));
        }
    }
}
