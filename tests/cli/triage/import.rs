//! `misfold triage import` of a user's own tests.

use super::*;

const REGRESSIONS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/seeds/regressions");

const STRIDE: &str = "define i64 @offset(i64 %i, ptr %out) {
  store i64 %i, ptr %out
  %p = getelementptr i32, ptr null, i64 %i
  %n = ptrtoint ptr %p to i64
  %more = add i64 %n, 7
  ret i64 %more
}
";

fn import(scratch: &Scratch, arguments: &str) -> Value {
    scratch.run(&format!("triage import --json {arguments}")).exits(0).json()
}

#[test]
fn a_failing_test_is_reduced_and_filed() {
    let scratch = Scratch::new();
    scratch.write("mine.ll", format!("; RUN: opt < %s -passes=dce,instsimplify -S\n{STRIDE}"));
    scratch.write("bare.ll", STRIDE);
    let imported = import(&scratch, &format!("mine.ll {MISCOMPILE}"));
    let finding = &imported["findings"][0];
    assert!(finding["pass"] == "instsimplify" && finding["instructions"] == 3, "{imported}");
    assert_eq!(imported["joined"]["mine.ll"], json!([finding["id"]]));

    scratch
        .run(&format!("triage import bare.ll mine.ll {MISCOMPILE}"))
        .exits(2)
        .says("give --passes");
    let again = import(&scratch, &format!("bare.ll --passes instsimplify {MISCOMPILE}"));
    assert_eq!(column(again["findings"].as_array().unwrap(), "hits"), ["3"]);
    scratch.run("triage import mine.ll --builtin").exits(0).says("mine.ll does not fail");
}

#[test]
#[ignore = "needs Debian's llvm-22"]
fn a_program_in_the_report_shows_a_wrong_value_under_lli() {
    let scratch = Scratch::new();
    scratch.write("mine.ll", STRIDE);
    import(&scratch, &format!("mine.ll --passes instsimplify {MISCOMPILE}"));
    let report = scratch.read(scratch.run("triage export").exits(0).stdout.lines().nth(1).unwrap());
    let blocks: Vec<_> = report.split_once("## A program").expect(&report).1.split("```").collect();
    scratch.write("main.ll", blocks[1].strip_prefix("llvm").unwrap());
    let session: Vec<_> =
        blocks[3].split("$ ").skip(1).map(|it| it.split_once('\n').unwrap()).collect();
    for (command, printed) in &session {
        assert_eq!(shell(&scratch, command).exits(0).stdout, *printed);
    }
    assert!(session.len() == 2 && session[0].1 != session[1].1);
}

#[test]
#[ignore = "needs Debian's llvm-19 and llvm-22"]
fn a_shipped_bug_is_named_with_its_pass_and_its_fix() {
    let scratch = Scratch::new();
    let test = format!("{REGRESSIONS}/instcombine-copysign-nsz.ll");
    let imported = import(&scratch, &format!("{test} --llvm 19 --passes thinlto<O2>"));
    let finding = &imported["findings"][0];
    assert!(
        finding["pass"] == "instcombine" && finding["matches"] == "instcombine-copysign-nsz",
        "{finding}"
    );
    assert!(finding["severity"] == "low" && finding["mended_in"].as_u64() <= Some(22), "{finding}");
    let report = scratch.read(scratch.run("triage export").exits(0).stdout.lines().nth(1).unwrap());
    assert!(report.contains("First good") && report.contains("## Where to look"), "{report}");
}

#[test]
#[ignore = "needs Debian's llvm-19"]
fn the_report_on_invalid_ir_has_what_opt_prints() {
    let scratch = Scratch::new();
    import(&scratch, &format!("{REGRESSIONS}/unify-loop-exits-unwind-edge.ll --llvm 19"));
    let report = scratch.read(scratch.run("triage export").exits(0).stdout.lines().nth(1).unwrap());
    assert!(
        report.contains("LLVM ERROR: Broken module") && report.contains("-disable-verify"),
        "{report}"
    );
}

#[test]
#[ignore = "needs Debian's llvm-22"]
fn a_stripped_library_still_tells_the_bugs_of_one_pass_apart() {
    let names = ["masked-load-past-store", "cttz-zero-poison", "narrows-ninf"];
    let tests = names.map(|name| format!("{REGRESSIONS}/instcombine-{name}.ll")).join(" ");
    let imported = import(&Scratch::new(), &format!("{tests} --llvm /usr/lib/llvm-22"));
    let findings = imported["findings"].as_array().unwrap();
    assert_eq!((findings.len(), column(findings, "cause")), (3, column(findings, "id")));
    assert!(column(findings, "suspects_note")[0].contains("stripped"), "{imported}");
}
