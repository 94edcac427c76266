//! A release that is newer than misfold: the built-in optimizer, behind a script that claims to be
//! LLVM 25 and prints words that no release has.

use serde_json::Value;

use crate::support::Scratch;

const FUZZ: &str = "fuzz --opt 'sh llvm25' --passes gvn,simplifycfg --seed 1 --cases 320 --jobs 1";

/// `refused` is a shell pattern for the inputs that it turns down, and `edit` a script for `sed`.
fn llvm_25(refused: &str, edit: &str) -> Scratch {
    let scratch = Scratch::new();
    let script = format!(
        r#"case "$*" in *--version*) echo 'LLVM version 25.0.0git'; exit;; esac
ir=$(cat)
case $ir in {refused})
  printf 'opt: <stdin>:1:1: error: expected instruction opcode\n  %%v = freeze i8 %%x\n' >&2; exit 1;;
esac
printf '%s\n' "$ir" | tee -a inputs | "$MISFOLD" opt "$@" | sed -E '{edit}'
"#
    );
    scratch.write("llvm25", script);
    scratch
}

fn reasons(summary: &Value) -> Vec<&String> {
    summary["inconclusive"].as_object().unwrap().keys().collect()
}

#[test]
fn it_is_said_once_to_be_newer_and_gets_the_newest_spellings() {
    let scratch = llvm_25("never", "");
    scratch.write(
        "loop.ll",
        "define void @f(i1 %c) {\n  br label %l\nl:\n  br i1 %c, label %l, label %e, !llvm.loop !0\ne:\n  ret void\n}
         !0 = distinct !{!0, !1}\n!1 = !{!\"llvm.loop.distribute.enable\", i1 true}\n",
    );
    let ran = scratch.run("check --opt 'sh llvm25' --passes dce loop.ll").exits(0);
    assert_eq!(ran.stderr.lines().filter(|line| line.contains("newer")).count(), 1, "{ran:?}");
    assert!(scratch.read("inputs").contains("!{!\"llvm.loop.distribute.enable\"}"));
}

#[test]
fn an_unknown_flag_costs_the_functions_that_have_it() {
    let scratch = llvm_25("never", "s/= srem /= srem sideways /");
    let summary = scratch.run(&format!("{FUZZ} --fail-on-new --json")).exits(0).json();
    assert!(reasons(&summary).iter().any(|why| why.contains("sideways")), "{summary}");
    let [judged, unsupported] = ["judged", "unsupported"].map(|it| summary[it].as_u64().unwrap());
    assert!(unsupported > 0 && judged > unsupported && summary["failed"] == 0, "{summary}");

    let unreadable = &summary["unreadable"];
    let sample = scratch.read(unreadable["file"].as_str().unwrap());
    let line = sample.lines().nth(unreadable["line"].as_u64().unwrap() as usize - 1).unwrap();
    assert!(line.contains("srem sideways"), "{line}");
    scratch.run(&format!("{FUZZ} --out text")).says("text/unreadable.ll:").says(line.trim());
}

#[test]
fn unknown_attributes_metadata_and_intrinsics_are_carried_along_and_named() {
    let source =
        "define i8 @f(i8 %x) {\n  %dead = add i8 %x, 1\n  %r = mul i8 %x, 3\n  ret i8 %r\n}\n";
    let intrinsic =
        r"s/mul i8 %x, 3/call i8 @llvm.thrice.i8(i8 %x)/; $ a declare i8 @llvm.thrice.i8(i8)";
    for (edit, word, code) in [
        (r"s/^(define.*\)) \{/\1 hasty {/", "hasty", 0),
        ("s/, 3$/, 3, !hunch !{}/", "hunch", 0),
        (intrinsic, "llvm.thrice", 3),
        ("s/= mul /= triple /", "triple", 3),
        ("s/= mul i8/= mul q8/", "q8", 3),
    ] {
        let scratch = llvm_25("never", edit);
        scratch.write("a.ll", source);
        scratch.run("check --opt 'sh llvm25' --passes dce a.ll").exits(code).says(word);
    }
}

#[test]
fn what_it_refuses_is_named_and_the_rest_is_judged() {
    let scratch = llvm_25("*' = freeze '*", "");
    let ran = scratch.run(&format!("{FUZZ} --json")).exits(0).says("going on without");
    let summary = ran.says("= freeze").json();
    let reason = reasons(&summary).into_iter().find(|why| why.contains("refused")).unwrap();
    let refused = summary["inconclusive"][reason].as_u64().unwrap();
    assert!((1..64).contains(&refused) && summary["generated"] == 320, "{summary}");
    assert!(summary["judged"].as_u64().unwrap() > refused, "{summary}");
}

#[test]
fn the_summary_leads_with_what_went_unjudged() {
    let lead = |edit: &str, code| {
        let ran = llvm_25("never", edit).run(FUZZ).exits(code);
        ran.stdout.split("\n\n").nth(1).unwrap().contains("unjudged for reasons of misfold's own")
    };
    assert!(!lead("", 0));
    assert!(lead("s/= (shl|lshr|ashr) /= \\1 sideways /", 0));
    assert!(lead("s/= (add|icmp|load|select) /= \\1 sideways /", 3));
}
