//! What the targets in `fuzz/` do with an engine's input, whichever the engine.
//!
//! The environment sets a target up, since its command line belongs to the engine.

mod cases;
mod optimizing;
mod properties;

use std::env;
use std::path::Path;

use anyhow::{Context, bail};
use misfold_driver::Spec;
use misfold_triage::{Finding, Known, Store};

pub(crate) use self::cases::{Cases, LLVM_TARGET, OPTIMIZER_TARGETS};
use self::optimizing::Optimizing;
use self::properties::Referee;

pub(crate) const FAULTS: &str = "MISFOLD_FAULTS";
pub(crate) const LLVM: &str = "MISFOLD_LLVM";
pub(crate) const PASSES: &str = "MISFOLD_PASSES";
const OUT: &str = "MISFOLD_OUT";

/// One fuzz target, ready for inputs.
pub struct Target(Kind);

enum Kind {
    Optimizing(Box<Optimizing>),
    Parse,
    Generate(Referee),
    Reduce(Referee),
}

/// What came of one input. A fault in misfold itself is a panic instead.
#[derive(Debug, PartialEq, Eq)]
pub enum Run {
    Fine,
    /// It shows a known bug, so the engine should not build on it.
    PassedOver,
    /// The optimizer has a bug, and this is the report.
    Failed(String),
}

impl Target {
    /// The target of this name, as the environment sets it up.
    pub fn from_env(name: &str) -> anyhow::Result<Target> {
        Ok(Target(match name {
            "parse" => Kind::Parse,
            "generate" => Kind::Generate(Referee::new(&llvm_from_env()?)?),
            "reduce" => Kind::Reduce(Referee::new(&llvm_from_env()?)?),
            _ => {
                let (spec, passes) = (spec_from_env(name)?, variable(PASSES)?);
                return Target::optimizing(name, spec, passes.as_deref(), &findings_from_env()?);
            }
        }))
    }

    /// One of the optimizer targets, which passes over those of `findings` that are muted.
    pub fn optimizing(
        name: &str,
        mut spec: Spec,
        passes: Option<&str>,
        findings: &[Finding],
    ) -> anyhow::Result<Target> {
        // Workers are this executable, which may have a sanitizer's huge mappings.
        spec.limits.memory_mib = Some(0);
        let cases = Cases::new(name, &spec, passes)?;
        let target = Optimizing::new(spec, cases, Known::among(findings)?)?;
        Ok(Target(Kind::Optimizing(Box::new(target))))
    }

    /// One line on what is being tested.
    pub fn heading(&self) -> String {
        match &self.0 {
            Kind::Optimizing(target) => target.heading(),
            Kind::Parse => "Fuzzing misfold's parser and printer".into(),
            Kind::Generate(referee) => format!("Fuzzing misfold's generator, {referee}"),
            Kind::Reduce(referee) => format!("Fuzzing misfold's reducer, {referee}"),
        }
    }

    /// The IR that an input stands for.
    pub fn show(&self, bytes: &[u8]) -> String {
        match &self.0 {
            Kind::Optimizing(target) => target.show(bytes),
            Kind::Parse => misfold_triage::printable(&String::from_utf8_lossy(bytes)),
            Kind::Generate(_) | Kind::Reduce(_) => properties::generated(bytes).to_string(),
        }
    }

    /// # Panics
    /// If the input shows a fault in misfold itself.
    pub fn run(&mut self, bytes: &[u8]) -> Run {
        match &mut self.0 {
            Kind::Optimizing(target) => return target.run(bytes),
            Kind::Parse => properties::parse(bytes),
            Kind::Generate(referee) => properties::generate(bytes, referee),
            Kind::Reduce(referee) => properties::reduce(bytes, referee),
        }
        Run::Fine
    }
}

/// An empty variable counts as unset.
pub(crate) fn variable(name: &str) -> anyhow::Result<Option<String>> {
    match env::var(name) {
        Err(env::VarError::NotPresent) => Ok(None),
        value => Ok(Some(value.context(name.to_owned())?).filter(|value| !value.is_empty())),
    }
}

/// The optimizer that the environment gives this target.
pub(crate) fn spec_from_env(target: &str) -> anyhow::Result<Spec> {
    if target == LLVM_TARGET {
        let spec = llvm_from_env()?;
        if spec.is_builtin() {
            bail!("no LLVM was found; {LLVM} can name a build tree or a libLLVM");
        }
        return Ok(spec);
    }
    let faults = variable(FAULTS)?.unwrap_or_default();
    let faults = faults.split([',', ' ']).filter(|name| !name.is_empty()).map(str::to_owned);
    Spec::builtin(&faults.collect::<Vec<_>>()).context(FAULTS)
}

/// A folder that is named has to exist, and the default one need not.
fn findings_from_env() -> anyhow::Result<Vec<Finding>> {
    let named = variable(OUT)?;
    let folder = Path::new(named.as_deref().unwrap_or("misfold-out"));
    if named.is_none() && !Store::exists(folder) {
        return Ok(Vec::new());
    }
    Ok(Store::open(folder).context(OUT)?.snapshot()?.findings)
}

fn llvm_from_env() -> anyhow::Result<Spec> {
    variable(LLVM)?.map_or_else(|| Ok(Spec::best()?), |which| Spec::llvm(&which).context(LLVM))
}
