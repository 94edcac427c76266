//! Scripts around an optimizer that go wrong in a known way. Each has to be caught, reduced, and
//! kept as a test that fails with the script and passes without it.

use crate::support::Scratch;

const MOST_INSTRUCTIONS: u64 = 12;
const BUILT_IN: &str = "\"$MISFOLD\" opt";

/// `script` reads `$ir`, and calls `optimize` for the real optimizer's output.
fn scratch_with(opt: &str, script: &str) -> Scratch {
    let scratch = Scratch::new();
    scratch.write("sound", format!("exec {opt} \"$@\"\n"));
    let setup = "ir=$(cat)\noptimize() { printf '%s\\n' \"$ir\" | sh sound \"$@\"; }";
    scratch.write("wrapper", format!("{setup}\n{script}\n"));
    scratch
}

fn is_caught(opt: &str, script: &str, kind: &str) {
    let scratch = scratch_with(opt, script);
    let wrapper = "--opt 'sh wrapper' --opt-timeout 0.5s";
    let line =
        format!("fuzz {wrapper} --passes dce --seed 1 --cases 2000 --jobs 1 --max-findings 1");
    let summary = scratch.run(&format!("{line} --fail-on-new --json")).exits(1).json();
    let finding = &summary["findings"][0];
    assert_eq!(finding["kind"], kind, "{summary}");
    let test = finding["test"].as_str().unwrap();
    let size = misfold_ir::read(&scratch.path(test)).unwrap().instruction_count() as u64;
    assert!(size <= MOST_INSTRUCTIONS, "{}", scratch.read(test));
    scratch.run(&format!("check {wrapper} {test}")).exits(1);
    scratch.run(&format!("check --opt 'sh sound' {test}")).exits(0);
}

fn edit_is_caught(opt: &str, edit: &str) {
    is_caught(opt, &format!("optimize \"$@\" | sed -E '{edit}'"), "miscompile");
}

/// Does `action` if the module has an `xor`.
fn on_xor(action: &str) -> String {
    format!("case $ir in *' = xor '*) {action};; esac\noptimize \"$@\"")
}

fn changes_nothing(opt: &str) {
    let scratch = scratch_with(opt, "optimize \"$@\"");
    let line = "fuzz --opt 'sh wrapper' --passes simplifycfg --seed 1 --cases 500 --json";
    let summary = scratch.run(&format!("{line} --fail-on-new")).exits(0).json();
    assert!(summary["judged"].as_u64().unwrap() > 100, "{summary}");
}

/// Each case runs once around the built-in optimizer, and once around LLVM's `opt`.
macro_rules! cases {
    ($($name:ident: $body:expr;)*) => {
        mod built_in {
            use super::*;
            $(#[test] fn $name() { ($body)(BUILT_IN) })*
        }

        mod opt {
            use super::*;
            $(#[test] #[ignore = "needs Debian's llvm-22"] fn $name() { ($body)("opt-22") })*
        }
    };
}

cases! {
    a_wrong_opcode: |opt| edit_is_caught(opt, "s/= lshr /= ashr /");
    a_wrong_predicate: |opt| edit_is_caught(opt, "s/icmp slt/icmp sle/");
    an_added_flag: |opt| edit_is_caught(opt, "s/= mul (i[0-9])/= mul nsw \\1/");
    a_dropped_store: |opt| edit_is_caught(opt, "/^ *store i32 /d");
    swapped_branches: |opt| edit_is_caught(opt, "s/(br i1 [^,]*), (label [^,]*), (label [^,]*)/\\1, \\3, \\2/");
    a_crash: |opt| is_caught(opt, &on_xor("kill -SEGV $$"), "crash");
    a_hang: |opt| is_caught(opt, &on_xor("sleep 1000"), "hang");
    invalid_ir: |opt| is_caught(opt, "optimize \"$@\" | sed -E 's/(%[^ ]+) = xor (i[0-9]+) [^,]*/\\1 = xor \\2 \\1/'", "invalid-ir");
    no_edit: changes_nothing;
}

#[test]
fn an_optimizer_that_changes_nothing_judges_nothing() {
    let line = "fuzz --opt 'sh -c cat' --dialect 22 --passes gvn --cases 200 --json";
    let summary = Scratch::new().run(line).exits(3).json();
    assert_eq!([&summary["generated"], &summary["changed"], &summary["failed"]], [200, 0, 0]);
}
