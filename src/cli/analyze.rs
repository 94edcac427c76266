//! `misfold triage analyze`: gives stored findings their suspects, and with those their causes.

use std::collections::HashMap;
use std::path::Path;

use misfold_driver::{Spec, stop_on_signals};
use misfold_ir::Dialect;
use misfold_triage::{Filer, Finding, Store};

use super::{Exit, OptimizerArgs, note, out};

/// Finds the optimizer that a finding was found with, unless the user has named one.
pub struct Origins {
    named: Option<Spec>,
    by_selector: HashMap<Vec<String>, Option<Spec>>,
}

impl Origins {
    pub fn new(optimizer: &OptimizerArgs) -> anyhow::Result<Origins> {
        let named = optimizer.is_named().then(|| optimizer.spec()).transpose()?;
        Ok(Origins { named, by_selector: HashMap::new() })
    }

    pub fn of(&mut self, finding: &Finding) -> Option<Spec> {
        let stored = &finding.example().optimizer;
        let find = || match &stored.selector[..] {
            [flag, which] if flag == "--llvm" => {
                let installed =
                    || Spec::installed().into_iter().find(|it| it.name() == stored.name);
                let is_safe = which == "rustc"
                    || which.parse::<u32>().is_ok()
                    || is_outside(Path::new(which), &finding.folder);
                let chosen = if is_safe { Spec::llvm(which).ok() } else { None };
                chosen.filter(|spec| spec.name() == stored.name).or_else(installed)
            }
            [flag, rest @ ..] if flag == "--builtin" => builtin(rest),
            // A folder may come from anywhere, so a command in it is run only if the user names it.
            _ => None,
        };
        self.named.clone().or_else(|| {
            self.by_selector.entry(stored.selector.clone()).or_insert_with(find).clone()
        })
    }
}

/// Whether a library lies outside the findings folder that names it.
fn is_outside(library: &Path, finding: &Path) -> bool {
    let root = finding.join("../..").canonicalize();
    library.canonicalize().is_ok_and(|library| root.is_ok_and(|root| !library.starts_with(root)))
}

fn builtin(flags: &[String]) -> Option<Spec> {
    let values =
        |flag| flags.chunks_exact(2).filter(move |it| it[0] == flag).map(|it| it[1].clone());
    let dialect = values("--dialect").find_map(|release| release.parse().ok()).map(Dialect);
    Spec::builtin_for(&Vec::from_iter(values("--fault")), dialect.unwrap_or_default()).ok()
}

pub fn run(
    folder: &Path,
    findings: &[&Finding],
    only_lacking: bool,
    optimizer: &OptimizerArgs,
) -> anyhow::Result<Exit> {
    let (store, mut origins) = (Store::open(folder)?, Origins::new(optimizer)?);
    let filer = Filer::new(store.clone())?.with_regressions(misfold_seeds::REGRESSIONS);
    stop_on_signals();
    let (mut done, mut left) = (0, 0);
    for finding in findings.iter().filter(|finding| !only_lacking || finding.lacks_analysis()) {
        let (id, found_with) = (&finding.id, &finding.example().optimizer.name);
        match origins.of(finding) {
            Some(spec) if filer.analyze(&spec, finding)? => {
                note!("analysed {id}");
                done += 1;
                continue;
            }
            Some(spec) => note!("warning: {id} does not fail with {}", spec.name()),
            None => {
                note!("warning: {id} was found with {found_with}; name it with --llvm or --opt")
            }
        }
        left += 1;
    }
    out!("{}", store.snapshot()?)?;
    Ok(if left > 0 && done == 0 { Exit::Inconclusive } else { Exit::Done })
}
