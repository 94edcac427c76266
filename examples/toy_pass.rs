//! A toy pass with a bug, which misfold finds, reduces and keeps as a test.
//!
//!     cargo run --example toy_pass

/// Turns each of these divisions into its shift, where the divisor is 2.
fn halve_by_shifting(ir: &str, rules: &[(&str, &str)]) -> String {
    let rewrite = |line: &str| {
        let start = line.strip_suffix(", 2")?;
        let (division, shift) = rules.iter().find(|(division, _)| start.contains(division))?;
        Some(format!("{}, 1", start.replace(division, shift)))
    };
    ir.lines().map(|line| rewrite(line).unwrap_or_else(|| line.to_owned()) + "\n").collect()
}

/// `sdiv` rounds towards zero, and `ashr` rounds down.
fn buggy(ir: &str) -> String {
    halve_by_shifting(ir, &[("= udiv ", "= lshr "), ("= sdiv ", "= ashr ")])
}

fn fixed(ir: &str) -> String {
    halve_by_shifting(ir, &[("= udiv ", "= lshr "), ("= sdiv exact ", "= ashr exact ")])
}

fn main() -> Result<(), misfold::Error> {
    // Find the bug, and reduce it.
    let campaign = misfold::Campaign::new(buggy).focus("instcombine").cases(100_000);
    let report = campaign.max_findings(1).run()?;
    println!("{report}\n");

    // Keep it. A real project would commit this folder.
    let tests = "target/toy-regressions";
    let bug = report.bugs.first().expect("the campaign finds the bug");
    println!("Kept as {}", bug.save(tests)?.display());

    // This call is the whole of a `#[test]`.
    assert!(misfold::replay(buggy, tests).is_err());
    misfold::replay(fixed, tests)?;
    println!("That test fails with the buggy pass, and passes with the fixed one.");
    Ok(())
}
