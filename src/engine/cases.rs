//! The case that an input of an optimizer target stands for.
//!
//! The first line chooses the pipeline, and the generator reads the rest. So neither shifts the
//! other's bytes.

use anyhow::{Context, ensure};
use arbitrary::Unstructured;
use misfold_driver::Spec;
use misfold_ir::{Dialect, Module};
use misfold_seeds::Generator;

pub(crate) const LLVM_TARGET: &str = "llvm";
const PIPELINE_TARGET: &str = "pipeline";

pub(crate) const OPTIMIZER_TARGETS: [&str; 7] =
    ["gvn", "predicateinfo", "licm", "memoryssa", "ptrtoint", PIPELINE_TARGET, LLVM_TARGET];

const LONGEST_SEQUENCE: usize = 4;

/// The pipelines that make use of one of the built-in transforms.
fn pipelines_of(transform: &str) -> Option<&'static [&'static str]> {
    Some(match transform {
        "gvn" => &["gvn"],
        "predicateinfo" => &["newgvn"],
        "licm" => &["loop-mssa(licm)"],
        "memoryssa" => &["gvn", "simplifycfg,gvn", "loop-simplify,verify<memoryssa>"],
        "ptrtoint" => &["instsimplify", "instcombine"],
        _ => return None,
    })
}

pub(crate) struct Cases {
    pub target: String,
    dialect: Dialect,
    /// What a pipeline starts with. The function is generated for that part.
    firsts: Vec<String>,
    /// The passes that may follow.
    followers: Vec<String>,
}

pub(crate) struct Case {
    pub pipeline: String,
    pub source: Module,
}

impl Cases {
    /// `passes` is the one pipeline of the `llvm` target, which otherwise has a campaign's.
    pub fn new(target: &str, spec: &Spec, passes: Option<&str>) -> anyhow::Result<Cases> {
        let (mut firsts, mut followers, mut optimizer) = (Vec::new(), Vec::new(), spec.start());
        match (target, passes) {
            (LLVM_TARGET, Some(passes)) => firsts.push(optimizer.validate(passes)?.to_string()),
            (LLVM_TARGET | PIPELINE_TARGET, _) => {
                for entry in optimizer.catalogue()?.run {
                    let (pass, may_follow) =
                        (entry.pipeline.to_string(), !entry.pipeline.is_alias());
                    if entry.busy && may_follow {
                        followers.push(pass.clone());
                    }
                    firsts.push(pass);
                }
                ensure!(!followers.is_empty(), "{} has none of LLVM's passes", spec.name());
            }
            _ => {
                let unknown = || format!("there is no optimizer target named `{target}`");
                for pipeline in pipelines_of(target).with_context(unknown)? {
                    firsts.push(optimizer.validate(pipeline)?.to_string());
                }
            }
        }
        Ok(Cases { target: target.to_owned(), dialect: spec.dialect(), firsts, followers })
    }

    /// The pipeline, if there is only one.
    pub fn only_pipeline(&self) -> Option<&str> {
        match (&self.firsts[..], &self.followers[..]) {
            ([pipeline], []) => Some(pipeline),
            _ => None,
        }
    }

    pub fn case(&self, bytes: &[u8]) -> Case {
        let (header, rest) = first_line(bytes);
        let mut header = Unstructured::new(header);
        let first = header.choose(&self.firsts).expect("there is a pipeline");
        let mut passes = vec![first.as_str()];
        while passes.len() < LONGEST_SEQUENCE
            && !header.is_empty()
            && let Ok(pass) = header.choose(&self.followers)
        {
            passes.push(pass);
        }
        let source = Generator::new(first, self.dialect).module_from_bytes(rest);
        Case { pipeline: passes.join(","), source }
    }
}

/// The first line, of no more bytes than a header can use, and what follows it.
pub(super) fn first_line(bytes: &[u8]) -> (&[u8], &[u8]) {
    match bytes.iter().take(2 * LONGEST_SEQUENCE).position(|&byte| byte == b'\n') {
        Some(end) => (&bytes[..end], &bytes[end + 1..]),
        None => bytes.split_at(bytes.len().min(2 * LONGEST_SEQUENCE)),
    }
}

#[cfg(test)]
mod tests {
    use misfold_passes::Fault;

    use super::*;

    #[test]
    fn each_fault_shows_in_the_target_of_its_transform() {
        for fault in Fault::ALL {
            let target = fault.transform().to_string();
            assert!(OPTIMIZER_TARGETS.contains(&target.as_str()), "{fault}");
            assert!(pipelines_of(&target).unwrap().contains(&fault.pipeline()), "{fault}");
        }
    }
}
