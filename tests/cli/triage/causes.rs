//! Causes over findings, their ranks, and the screen that lists them.

use super::*;

const ADD: [&str; 2] = ["%y = add i8 %x, 1", "%y = sub i8 %x, 1"];
const MUL: [&str; 2] = ["%y = mul i8 %x, 3", "%y = shl i8 %x, 1"];
const XOR: [&str; 2] = ["%y = xor i8 %x, 3", "%y = or i8 %x, 3"];

fn is_mended_in_22(stored: &mut Value) {
    stored["releases"][1]["fails"] = false.into();
}

#[test]
fn findings_are_ranked_by_release_then_pass_then_effect() {
    let scratch = Scratch::new();
    let symptom = |field: &'static str, value: &'static str| {
        move |stored: &mut Value| stored["example"]["symptom"][field] = value.into()
    };
    let flagged = ["%y = add nsw i8 %x, 1", "%y = sub nuw i8 %x, 1"];
    plant(&scratch, "mended", "gvn", ADD, is_mended_in_22);
    plant(&scratch, "off", "attributor", MUL, |_| {});
    plant(&scratch, "needs-poison", "sccp", XOR, symptom("input", "%x = i8 poison"));
    plant(&scratch, "zero", "dse", [ADD[0], MUL[0]], |stored| {
        symptom("expected", "returns float 0.0")(stored);
        symptom("actual", "returns float -0.0")(stored);
    });
    plant(&scratch, "flagged", "licm", flagged, symptom("mismatch", "new poison"));
    plant(&scratch, "crash", "sroa", ADD, |stored| {
        stored["example"]["symptom"] =
            json!({"kind": "crash", "message": "killed by SIGSEGV", "frames": []});
    });
    plant(&scratch, "bare", "simplifycfg", [ADD[0], XOR[0]], symptom("mismatch", "new poison"));
    plant(&scratch, "old", "indvars", [MUL[0], XOR[0]], |_| {});
    plant(&scratch, "regression", "instcombine", [XOR[0], ADD[0]], |stored| {
        stored["releases"]
            .as_array_mut()
            .unwrap()
            .push(json!({"name": "LLVM 16.0.6", "fails": false}));
    });

    let listed = findings(&scratch, "misfold-out");
    let order = "regression bare old crash flagged zero needs-poison off mended";
    assert_eq!(column(&listed, "id").join(" "), order);
    assert_eq!(column(&listed, "rank").join(""), "123456789");
    assert_eq!(
        column(&listed, "severity").join(" "),
        "high high high medium medium medium medium medium low"
    );
    scratch
        .run("triage show regression")
        .says("a regression since LLVM 16.0.6")
        .says("is on in default<O2>");
    scratch.run("triage show mended").says("mended in LLVM 22.1.8");

    let chosen = |flags| {
        column(
            scratch.run(&format!("triage list --json {flags}")).json()["findings"]
                .as_array()
                .unwrap(),
            "id",
        )
    };
    assert_eq!(chosen("--severity low"), ["mended"]);
    assert_eq!(chosen("--severity high --pass indvars --pass gvn"), ["old"]);
    scratch.run("triage list --severity dire").exits(2).says("medium");
}

#[test]
fn suspects_join_findings_across_passes_and_releases_part_them() {
    let scratch = Scratch::new();
    for (id, pass, bodies, functions) in [
        ("first", "dse", ADD, ["isOverwrite", "getLocation", "eliminate"]),
        ("second", "memcpyopt", MUL, ["isOverwrite", "getLocation", "process"]),
        ("third", "dse", XOR, ["trimMemset", "shorten", "eliminate"]),
    ] {
        plant(&scratch, id, pass, bodies, |_| {});
        suspect(&scratch, id, pass, &functions);
    }
    plant(&scratch, "mended", "dse", [ADD[0], XOR[0]], is_mended_in_22);
    suspect(&scratch, "mended", "dse", &["isOverwrite", "getLocation", "eliminate"]);
    let cause = |id| finding(&scratch, id)["cause"].clone();
    assert_eq!(
        ["first", "second", "third", "mended"].map(cause),
        ["first", "first", "third", "mended"]
    );
    scratch.run("triage list").says("3 causes, in 4 findings").says("in isOverwrite; 2 findings");
    scratch.run("triage show second").says("Same cause: first").says("Suspect:   isOverwrite");
}

#[test]
fn a_mute_covers_the_future_findings_of_its_cause() {
    let scratch = Scratch::new();
    let add = |id, bodies| {
        plant(&scratch, id, "dse", bodies, |_| {});
        suspect(&scratch, id, "dse", &["isOverwrite"]);
    };
    let known = || column(&findings(&scratch, "misfold-out"), "known").join(" ");
    add("first", ADD);
    add("second", MUL);
    scratch.run("triage mute second --only").exits(0);
    assert_eq!(known(), "false true");
    scratch.run("triage mute first --why reported").exits(0).says("and 1 finding with its cause");
    add("third", XOR);
    assert_eq!(
        (known(), &finding(&scratch, "third")["muted"]),
        ("true true true".into(), &json!("reported"))
    );
    scratch.run("triage report --fail-on-new").exits(0);
    scratch.run("triage mute third --undo").exits(0);
    assert_eq!(known(), "false false false");
}

#[test]
fn a_merge_keeps_two_bugs_that_have_one_id() {
    let [ours, theirs] = [(ADD, "foldAdd"), (MUL, "foldMul")].map(|(bodies, function)| {
        let scratch = Scratch::new();
        plant(&scratch, "instcombine-0", "instcombine", bodies, |_| {});
        suspect(&scratch, "instcombine-0", "instcombine", &[function]);
        scratch
    });
    for _ in 0..2 {
        ours.run(&format!("triage merge {}", theirs.path("misfold-out").display()))
            .exits(0)
            .says(": 2 (");
    }
    assert_eq!(finding(&ours, "instcombine-0")["suspects"], json!([{"function": "foldAdd"}]));
}

#[test]
fn cases_with_one_id_and_no_suspects_are_kept_apart_if_they_need_other_flags() {
    let [ours, more, other] = ["nsw", "nuw nsw", "nuw"].map(|flags| {
        let (scratch, source) = (Scratch::new(), format!("%y = add {flags} i8 %x, 1"));
        plant(&scratch, "instcombine-0", "instcombine", [&source, ADD[1]], |_| {});
        scratch
    });
    let merge = |theirs: &Scratch| {
        ours.run(&format!("triage merge {}", theirs.path("misfold-out").display())).exits(0)
    };
    merge(&other).says(": 2 (");
    merge(&more).says(": 2 (");
}

#[test]
fn the_list_fits_a_screen_and_says_how_to_see_the_rest() {
    let scratch = Scratch::new();
    for number in 0..60 {
        plant(
            &scratch,
            &format!("gvn-{number}"),
            &format!("pass{number}"),
            [ADD[0], &format!("%y = sub i8 %x, {number}")],
            |_| {},
        );
    }
    let screen =
        scratch.run("triage list").exits(0).says("list --all").says("(60), the first 10").stdout;
    assert!(screen.lines().count() <= 16, "{screen}");
    assert_eq!(scratch.run("triage list --all").stdout.matches("turns add into sub").count(), 60);
}

#[test]
#[ignore = "needs Debian's llvm-19"]
fn format_1_gains_an_analysis_and_loses_nothing() {
    let scratch = with_sample();
    edit_example(&scratch, |example| {
        (example["pass"], example["pipeline"]) = ("lto".into(), "lto<O2>".into())
    });
    let before = contents(&scratch.path("misfold-out"));
    scratch.run("triage list").says("No suspects yet for 2 findings");
    let listed = scratch.run("triage analyze").exits(0).stdout;
    let after = contents(&scratch.path("misfold-out"));
    assert!(
        !listed.contains("No suspects") && before.iter().all(|(path, bytes)| after[path] == *bytes)
    );
    let finding = finding(&scratch, "instcombine");
    assert!(
        finding["pass"] == "instcombine" && finding["suspects"][0]["function"].is_string(),
        "{finding}"
    );
}
