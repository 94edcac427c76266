//! One finding for each root cause, measured on the planted faults.

use std::collections::BTreeSet;

use super::*;

/// Each fault's campaign is this long, in cases.
const CASES: u64 = 1500;

#[test]
#[ignore = "needs a minute or two: a campaign for each planted fault"]
fn each_fault_has_few_buckets_and_shares_them_only_within_a_transform() {
    let scratch = Scratch::new();
    let mut counts = Vec::new();
    let mut transforms = BTreeMap::<String, BTreeSet<String>>::new();
    for line in scratch.run("faults").exits(0).stdout.lines() {
        let [fault, pipeline] = [0, 1].map(|word| line.split_whitespace().nth(word).unwrap());
        let fuzz = format!("fuzz --builtin --fault {fault} --passes {pipeline} --out {fault}");
        scratch.run(&format!("{fuzz} --seed 1 --jobs 1 --cases {CASES}")).exits(0);
        scratch.run(&format!("triage merge {fault} --out merged")).exits(0);
        let ids = column(&findings(&scratch, fault), "id");
        println!("{fault}: {}", ids.join(" "));
        counts.extend((!ids.is_empty()).then_some(ids.len()));
        for id in ids {
            transforms.entry(id).or_default().extend(fault.split('-').next().map(str::to_owned));
        }
    }
    counts.sort();
    let (median, most) = (counts[counts.len() / 2], counts[counts.len() - 1]);
    let merged = findings(&scratch, "merged").len();
    println!("buckets for each fault: median {median}, most {most}; merged: {merged}");
    assert!(median == 1 && most <= 3 && merged >= 22);
    // MemorySSA rewrites nothing itself, so its faults can look like those of the pass that asks it.
    let shared: Vec<_> = transforms.values().filter(|transforms| transforms.len() > 1).collect();
    let is_analysis = |both: &&BTreeSet<String>| both.iter().eq(["gvn", "memoryssa"]);
    assert!(shared.len() <= 1 && shared.iter().all(is_analysis), "{transforms:?}");
}
