//! The catalogue and the worker, against each release's library and its own `opt`.

use std::process::Command;

use misfold_driver::{Optimizer, Pipeline, Spec, catalogue, is_function_level};

use crate::{SAMPLE, optimized};

const RELEASES: [&str; 9] = ["15", "16", "17", "18", "19", "20", "21", "22", "23"];
const WITH_OPT: [&str; 4] = ["15", "16", "19", "22"];

/// Each name that `opt --print-passes` lists as an IR pass, after the heading that it is under.
fn listed_passes(release: &str) -> Vec<(String, String)> {
    let output = Command::new(format!("opt-{release}")).arg("--print-passes").output().unwrap();
    let (mut heading, mut passes) = (String::new(), Vec::new());
    for line in String::from_utf8(output.stdout).unwrap().lines() {
        match line.strip_prefix("  ") {
            None => heading = line.into(),
            Some(_) if !heading.contains(" passes") || heading.starts_with("Machine") => {}
            Some(pass) => passes.push((heading.clone(), pass.split('<').next().unwrap().into())),
        }
    }
    assert!(passes.len() > 200);
    passes
}

#[test]
#[ignore = "needs Debian's llvm-15, llvm-16, llvm-19 and llvm-22"]
fn each_pass_is_run_or_left_out_with_a_reason() {
    for release in WITH_OPT {
        let catalogue = Spec::llvm(release).unwrap().start().catalogue().unwrap();
        let listed = listed_passes(release);
        let is_missing = |name: &&str| {
            let covers = |entry: &str| {
                entry.strip_suffix('*').map_or(entry == *name, |start| name.starts_with(start))
            };
            !catalogue.run.iter().any(|entry| entry.pipeline.names() == [*name])
                && !catalogue.left_out.iter().any(|(entry, _)| covers(entry))
        };
        let missing: Vec<_> =
            listed.iter().map(|pass| pass.1.as_str()).filter(is_missing).collect();
        assert!(missing.is_empty(), "LLVM {release}: {missing:?}");

        for name in catalogue.run.iter().flat_map(|entry| entry.pipeline.names()) {
            let is_local =
                |heading: &str| heading.starts_with("Function") || heading.starts_with("Loop");
            let listed_as_local = listed.iter().any(|pass| pass.1 == name && is_local(&pass.0));
            assert_eq!(is_function_level(name), listed_as_local, "{name} of LLVM {release}");
        }
    }
}

fn runs_its_catalogue(llvm: &mut Optimizer) {
    let catalogue = llvm.catalogue().unwrap();
    assert!(catalogue.run.len() > 100);
    let unknown: Vec<_> =
        catalogue.left_out.iter().filter(|it| it.1 == catalogue::UNKNOWN).collect();
    assert!(unknown.is_empty(), "{}: {unknown:?}", llvm.spec().name());
    for entry in catalogue.run {
        assert_eq!(catalogue::objection(&entry.pipeline), None);
        optimized(llvm, SAMPLE, &entry.pipeline.to_string());
        for other in ["instcombine", "licm", "inline", "ipsccp"] {
            llvm.validate(&format!("{},{other}", entry.pipeline)).unwrap();
            llvm.validate(&format!("{other},{}", entry.pipeline)).unwrap();
        }
    }
}

fn spells_out_its_default_pipeline(llvm: &mut Optimizer) {
    let passes = llvm.expand("default<O2>").unwrap();
    assert!(passes.len() > 70, "{passes:?}");
    let step_by_step = passes.iter().fold(SAMPLE.to_owned(), |ir, pass| optimized(llvm, &ir, pass));
    let joined = optimized(llvm, SAMPLE, &passes.join(","));
    let instructions = |ir: &str| ir.lines().filter(|line| line.starts_with("  ")).count();
    let whole = instructions(&optimized(llvm, SAMPLE, "default<O2>"));
    assert_ne!(whole, instructions(SAMPLE));
    assert_eq!((instructions(&step_by_step), instructions(&joined)), (whole, whole));

    for alias in ["lto<O2>", "thinlto<O2>", "scc-oz-module-inliner"] {
        if llvm.validate(alias).is_ok() {
            let passes = llvm.expand(alias).unwrap();
            assert!(passes.iter().any(|pass| pass == "dse"), "{alias}: {passes:?}");
            optimized(llvm, SAMPLE, &passes.join(","));
        }
    }
}

#[test]
fn the_rust_toolchain_runs_its_catalogue_and_spells_out_its_pipelines() {
    let mut llvm = Spec::llvm("rustc").unwrap().start();
    runs_its_catalogue(&mut llvm);
    spells_out_its_default_pipeline(&mut llvm);
}

#[test]
#[ignore = "needs LLVM 15 to 23"]
fn each_release_runs_its_catalogue_and_spells_out_its_pipelines() {
    for release in RELEASES {
        let mut llvm = Spec::llvm(release).unwrap().start();
        runs_its_catalogue(&mut llvm);
        spells_out_its_default_pipeline(&mut llvm);
    }
}

#[test]
#[ignore = "needs Debian's llvm-15, llvm-16, llvm-19 and llvm-22"]
fn the_library_and_opt_give_the_same_output() {
    for release in WITH_OPT {
        let library = Spec::llvm(release).unwrap();
        let command = Spec::command(&format!("opt-{release}"), None).unwrap();
        assert_eq!(library.dialect(), command.dialect());
        for pipeline in ["default<O3>", "licm,instcombine,loop-vectorize", "loop-reduce"] {
            let [ours, theirs] =
                [&library, &command].map(|spec| optimized(&mut spec.start(), SAMPLE, pipeline));
            assert_eq!(ours, theirs, "{pipeline} of LLVM {release}");
        }
    }
}

#[test]
#[ignore = "needs Debian's llvm-15, llvm-16, llvm-19 and llvm-22"]
fn each_release_is_found_by_number_and_by_path() {
    let installed: Vec<_> =
        Spec::installed().iter().map(|spec| spec.dialect().to_string()).collect();
    for release in WITH_OPT {
        assert!(installed.iter().any(|found| found == release));
        let by_path = Spec::llvm(&format!("/usr/lib/llvm-{release}")).unwrap();
        assert_eq!(by_path.dialect().to_string(), release);
    }
}

#[test]
#[ignore = "needs LLVM 15 to 23"]
fn names_and_parameters_are_respelt_for_each_release() {
    for release in RELEASES {
        let mut llvm = Spec::llvm(release).unwrap().start();
        let old = "flattencfg,loweratomic,lowerinvoke,lowerswitch,gvn<pre>,gvn<no-pre>";
        let new =
            "flatten-cfg,lower-atomic,lower-invoke,lower-switch,gvn<scalar-pre>,gvn<no-scalar-pre>";
        assert_eq!(llvm.validate(old).unwrap(), llvm.validate(new).unwrap());
    }
    let mut newest = Spec::llvm("23").unwrap().start();
    assert!(newest.validate("default<Os>").unwrap_err().to_string().contains("optsize"));
}

#[test]
#[ignore = "needs Debian's llvm-19 and llvm-22"]
fn a_library_spells_out_a_pipeline_as_its_opt_does() {
    for release in ["19", "22"] {
        let mut library = Spec::llvm(release).unwrap().start();
        let mut command = Spec::command(&format!("opt-{release}"), None).unwrap().start();
        for alias in ["default<O3>", "lto<O2>"] {
            let names = |passes: Vec<String>| {
                passes.join(",").parse::<Pipeline>().unwrap().names().join(",")
            };
            assert_eq!(
                names(library.expand(alias).unwrap()),
                names(command.expand(alias).unwrap())
            );
        }
    }
}
