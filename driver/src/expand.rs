//! The passes behind a name such as `default<O2>`, which LLVM's C API does not tell.

use std::process::Command;

use crate::process::QUERY_TIME;
use crate::{Pipeline, catalogue, run_limited};

/// Asks `opt`. The answer leaves out what does not transform, such as `require<aa>`.
pub(crate) fn ask(mut opt: Command, alias: &Pipeline) -> Option<Vec<Pipeline>> {
    opt.args([&format!("-passes={alias}"), "-print-pipeline-passes", "-disable-output"]);
    let output = run_limited(opt, b"", QUERY_TIME).ok()??;
    transforms(String::from_utf8_lossy(&output.stdout).lines().next()?)
}

/// What LLVM 22 answers, for a library that comes without `opt` and cannot be asked itself.
pub(crate) fn stored(alias: &Pipeline) -> Option<Vec<Pipeline>> {
    transforms(match alias.to_string().as_str() {
        "default<O1>" => include_str!("expansions/O1.txt"),
        "default<O2>" | "default<Os>" | "default<Oz>" => include_str!("expansions/O2.txt"),
        "default<O3>" => include_str!("expansions/O3.txt"),
        _ => return None,
    })
}

/// The passes of a printed pipeline that transform, if there are several.
pub(crate) fn transforms(text: &str) -> Option<Vec<Pipeline>> {
    let mut passes = text.parse::<Pipeline>().ok()?.passes();
    passes.retain(|pass| !pass.names().into_iter().all(catalogue::only_observes));
    Some(passes).filter(|passes| passes.len() > 1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    #[ignore = "needs Debian's llvm-22"]
    fn the_stored_expansions_are_those_of_llvm_22() {
        for level in 1..=3 {
            let alias = format!("default<O{level}>").parse().unwrap();
            assert_eq!(stored(&alias).unwrap(), ask(Command::new("opt-22"), &alias).unwrap());
        }
    }
}
