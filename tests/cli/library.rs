//! The `misfold` crate, as someone with a pass of their own uses it.

use std::sync::Arc;

use misfold::{Campaign, Error, FailureKind, Generator, Optimizer, Verdict};

use crate::support::Scratch;

type Pass = fn(&str) -> String;

const SHIFT: &str = "define i8 @f(i8 %x) {\n  %y = ashr i8 %x, 1\n  ret i8 %y\n}\n";

fn wrong_shifts(ir: &str) -> String {
    ir.replace(" = ashr ", " = lshr ")
}

fn drops_flags(ir: &str) -> String {
    ir.replace(" = add nsw ", " = add ").replace(" = ashr exact ", " = ashr ")
}

fn panics(ir: &str) -> String {
    assert!(!ir.contains(" = ashr "), "no shifts, please");
    ir.to_owned()
}

fn misspells(ir: &str) -> String {
    ir.replace(" = ashr ", " = sar ")
}

#[test]
fn each_kind_of_bug_is_found_reduced_and_kept_as_a_test() {
    let passes: [(Pass, _); 3] = [
        (wrong_shifts, FailureKind::Miscompile),
        (panics, FailureKind::Crash),
        (misspells, FailureKind::InvalidIr),
    ];
    for (pass, kind) in passes {
        let report = Campaign::new(pass).max_findings(1).run().unwrap();
        let [bug] = &report.bugs[..] else { panic!("{report}") };
        assert!(bug.kind() == kind && bug.source().lines().count() <= 6, "{bug}");
        assert_eq!(bug.output().is_none(), kind == FailureKind::Crash);

        let folder = Scratch::new();
        let test = bug.save(folder.path("tests")).unwrap();
        let error = misfold::replay(pass, folder.path("tests")).unwrap_err();
        assert!(matches!(&error, Error::Regressions(failed) if failed[0].0 == test));
        assert!(format!("{error:?}").contains("ashr"), "{error}");
        misfold::replay(drops_flags, folder.path("tests")).unwrap();
    }
}

#[test]
fn a_correct_pass_is_judged_alike_by_any_number_of_jobs() {
    let run = |jobs| Campaign::new(drops_flags).seed(3).cases(640).jobs(jobs).run().unwrap();
    let report = run(1);
    assert!(report.bugs.is_empty() && report.warnings.is_empty(), "{report}");
    assert!(report.generated == 640 && report.judged > 20, "{report}");
    assert_eq!(run(3).to_string(), report.to_string());
}

#[test]
fn a_campaign_folder_is_one_that_the_command_can_mute_in() {
    let scratch = Scratch::new();
    let out = scratch.path("misfold-out");
    let run = || Campaign::new(panics).cases(320).out(&out).run().unwrap();
    assert_eq!(run().bugs.len(), 1);
    assert!(misfold::replay(panics, &out).is_err());
    let finding = &scratch.run("triage list --json").exits(0).json()["findings"][0];
    assert_eq!(finding["releases"].as_array().unwrap().len(), 0, "a worker was started");
    scratch.run(&format!("triage mute {}", finding["id"])).exits(0);
    let report = run();
    assert_eq!((report.bugs.len(), report.known.len()), (0, 1));
    misfold::replay(panics, &out).unwrap();
}

#[test]
fn an_optimizer_gets_the_syntax_of_its_release() {
    struct Old(u32);
    impl Optimizer for Old {
        fn optimize(&self, ir: &str) -> String {
            assert!(!ir.contains("memory(") && !ir.contains("splat ("));
            ir.to_owned()
        }

        fn llvm_release(&self) -> u32 {
            self.0
        }
    }
    let bugs = |release| Campaign::new(Arc::new(Old(release))).cases(320).max_findings(1).run();
    assert_eq!([15, 22].map(|release| bugs(release).unwrap().bugs.len()), [0, 1]);
    assert!(matches!(bugs(14), Err(Error::Release(14))));
}

#[test]
fn one_module_is_checked_and_minimized() {
    assert!(matches!(misfold::check(drops_flags, SHIFT), Ok(Verdict::Unchanged)));
    let exact = SHIFT.replace("ashr", "ashr exact");
    assert!(matches!(misfold::check(drops_flags, &exact), Ok(Verdict::Agrees { .. })));
    assert!(misfold::minimize(drops_flags, &exact).unwrap().is_none());

    let generator = Generator::default();
    let fails = |case: &String| matches!(misfold::check(wrong_shifts, case), Ok(Verdict::Fails(_)));
    let mut cases = (0..2000).map(|seed| generator.case(seed));
    let case = cases.find(|case| case.lines().count() > 30 && fails(case)).unwrap();
    let bug = misfold::minimize(wrong_shifts, &case).unwrap().unwrap();
    assert!(bug.source().lines().count() <= 8, "{bug}");
    assert!(matches!(misfold::judge(bug.source(), bug.output().unwrap()), Ok(Verdict::Fails(_))));
}

#[test]
fn what_is_no_bug_is_not_called_one() {
    let source = include_str!("check/departure.ll");
    let verdict = misfold::judge(source, &source.replace("i8, ptr %q", "i8, ptr %p")).unwrap();
    assert!(matches!(verdict, Verdict::Departs(_)), "{verdict}");
    let verdict = misfold::judge(SHIFT, &SHIFT.replace("@f", "@g")).unwrap();
    assert_eq!(verdict.to_string(), "inconclusive: the function was removed");
}

#[test]
fn a_replay_that_shows_nothing_does_not_pass() {
    let scratch = Scratch::new();
    let message =
        |pass: Pass| misfold::replay(pass, scratch.path("tests")).unwrap_err().to_string();
    assert!(message(drops_flags).contains("cannot read"));
    scratch.write("tests/notes.txt", "");
    assert!(message(drops_flags).contains("holds no .ll file"));
    let Ok(Verdict::Fails(bug)) = misfold::check(wrong_shifts, SHIFT) else { panic!("no bug") };
    bug.save(scratch.path("tests")).unwrap();
    assert!(message(|_| String::new()).contains("inconclusive"));
    scratch.write("tests/broken.ll", "define i8 @f(");
    assert!(message(drops_flags).contains("broken.ll:1:"));
}

#[test]
fn bad_text_is_an_error_that_says_where() {
    assert!(misfold::judge(SHIFT, "ret").unwrap_err().to_string().starts_with("target:1:1"));
    assert!(matches!(misfold::check(drops_flags, ""), Err(Error::Ir(_))));
    assert!(matches!(misfold::reduce(SHIFT, |_| false), Err(Error::NotInteresting)));
}
