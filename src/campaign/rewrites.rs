//! Small functions that each make a pass do one thing, and whose turn it is to be swept around.
//!
//! Bugs live beside folds that fire. Each rewrite gets the same time, however seldom the generator
//! would come upon it.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::ops::{Deref, Range};
use std::sync::Arc;

use misfold_driver::{Codegen, Flags, Pipeline, run_lines};
use misfold_harness::visible_functions;
use misfold_ir::{Inst, Module, Name, Op, Type};
use misfold_seeds::{Platform, Sweep, Variants};
use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_pcg::Pcg64;

use super::cases::Cases;
use super::schedule::{Schedule, Turn};

/// The schedule gets this many batches while each rewrite gets one. Its batches take several times
/// as long.
const SCHEDULED_BATCHES: u64 = 1500;

/// The text of a module with one function, and how to run it.
pub struct Rewrite {
    pub text: Cow<'static, str>,
    pub turn: Turn,
    pub flags: Flags,
}

#[derive(Default)]
pub struct Rewrites(Vec<Arc<Rewrite>>);

impl Rewrite {
    /// `None` if the campaign's release or its target cannot have it.
    pub fn module(&self, cases: &Cases) -> Option<Module> {
        let mut module = misfold_ir::parse(self.text.as_bytes()).ok()?;
        module.weaken_to(cases.dialect);
        let own = module.triple.as_ref().and_then(|triple| Platform::named(triple, cases.dialect));
        if let Some(pinned) = &cases.platform {
            let architecture = |triple: &Name| triple.split('-').next().map(Name::from);
            let is_foreign =
                module.triple.iter().any(|it| architecture(it) != architecture(&pinned.triple));
            if is_foreign || self.text.contains("vscale") && !pinned.has_scalable_vectors() {
                return None;
            }
        }
        if let Some(Platform { triple, layout, .. }) = cases.platform.clone().or(own) {
            (module.triple, module.layout) = (Some(triple), layout);
        }
        let is_valid = misfold_ir::verify(&module).is_ok();
        (is_valid && misfold_ir::print(&module, cases.dialect).is_ok()).then_some(module)
    }

    /// These steps of its sweep, for the batch of this number.
    pub fn variants(&self, cases: &Cases, batch: u64, steps: Range<u64>) -> Option<Module> {
        let module = self.module(cases)?;
        let sweep = Sweep::new(&module, *visible_functions(&module).first()?, cases.dialect)?;
        Some(sweep.module(Variants::All, cases.seed.rotate_left(32) ^ batch, steps))
    }
}

impl Rewrites {
    /// Those whose pass the schedule has, in an order that the seed settles.
    pub fn shipped(schedule: &Schedule, flags: &Flags, seed: u64) -> Rewrites {
        let mut all = Rewrites::read(misfold_seeds::REWRITES, schedule, flags);
        all.0.shuffle(&mut Pcg64::seed_from_u64(seed));
        all
    }

    /// Each part of the text is a RUN line, and modules with a lone `;` between them.
    fn read(text: &'static str, schedule: &Schedule, flags: &Flags) -> Rewrites {
        let pipelines: BTreeSet<_> = schedule.pipelines().collect();
        let pipelines: Vec<_> = pipelines.into_iter().map(|it| (it, names_in(it))).collect();
        let mut all = Vec::new();
        for (line, modules) in text.split("; RUN:").filter_map(|part| part.split_once('\n')) {
            let run = run_lines(&format!("; RUN:{line}")).pop().and_then(|line| line.run.ok());
            let Some(own) = run.map(|run| run.pipeline) else { continue };
            let wanted = names_in(&own);
            let fitting = pipelines.iter().filter(|(_, names)| wanted.is_subset(names));
            let best = fitting.min_by_key(|(pipeline, names)| (*pipeline != own, names.len()));
            let Some(&(pipeline, _)) = best.filter(|_| !wanted.is_empty()) else { continue };
            all.extend(modules.split("\n;\n").map(|text| {
                Arc::new(Rewrite {
                    text: text.into(),
                    turn: Turn::of(pipeline),
                    flags: flags.clone(),
                })
            }));
        }
        Rewrites(all)
    }

    /// For the batch that has this number among those that may be sweeps: how many before it are,
    /// and if it is one too, its rewrite and how many batches that has had.
    pub fn turn(&self, batch: Option<u64>) -> (u64, Option<(Arc<Rewrite>, u64)>) {
        let (count, Some(batch)) = (self.len() as u64, batch) else { return (0, None) };
        let among = |batches: u64| {
            (u128::from(batches) * u128::from(count) / u128::from(count + SCHEDULED_BATCHES)) as u64
        };
        let before = among(batch);
        let sweep = || (self[(before % count) as usize].clone(), before / count);
        (before, (among(batch + 1) > before).then(sweep))
    }
}

impl Deref for Rewrites {
    type Target = [Arc<Rewrite>];

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

/// The passes of a pipeline, or none if it generates code, which needs cases made for its target.
fn names_in(pipeline: &str) -> BTreeSet<String> {
    let passes = pipeline.parse::<Pipeline>().ok().filter(|_| Codegen::of(pipeline).is_none());
    passes.iter().flat_map(Pipeline::names).map(String::from).collect()
}

/// Whether it is one case that returns or does something, so that a wrong fold could show.
pub fn is_observable(module: &Module) -> bool {
    let [function] = visible_functions(module)[..] else { return false };
    module[function].body().is_some_and(|body| {
        let shows = |inst: &Inst| match inst.op {
            Op::Ret => inst.operands.iter().any(|it| it.as_inst().is_some()),
            _ => inst.ty == Type::Void && !inst.op.is_terminator(),
        };
        body.insts().any(|id| shows(&body[id]))
    })
}

/// What tells one small function from another that no sweep would make of it.
pub fn operations(module: &Module) -> Vec<Name> {
    let mut names = Vec::new();
    for (_, body) in module.definitions() {
        let name = |inst: &Inst| {
            module.intrinsic(body, inst).map_or(inst.op.mnemonic(), |it| it.base_name())
        };
        names.extend(body.insts().map(|id| Name::from(name(&body[id]))));
    }
    names.sort();
    names
}

#[cfg(test)]
mod tests {
    use misfold_ir::Dialect;

    use super::*;

    const TEXT: &str = "; RUN: opt -passes=gvn -S %s\na\n;\nb\n; RUN: opt -passes=dse -S %s\nc\n";

    fn under(pipelines: &[&str]) -> Rewrites {
        let schedule = Schedule::of_pipelines(pipelines.iter().map(|&it| it.into()).collect());
        Rewrites::read(TEXT, &schedule, &Flags::default())
    }

    #[test]
    fn a_rewrite_runs_under_the_shortest_pipeline_that_has_its_pass() {
        let turns =
            |pipelines| Vec::from_iter(under(pipelines).iter().map(|it| it.turn.pipeline.clone()));
        assert_eq!(turns(&["gvn,dse", "gvn<pre>"]), ["gvn<pre>", "gvn<pre>", "gvn,dse"]);
        assert!(turns(&["sroa", "gvn,codegen<O2>"]).is_empty());
    }

    #[test]
    fn each_shipped_rewrite_is_one_valid_case() {
        let parts = misfold_seeds::REWRITES.split("; RUN:").filter_map(|it| it.split_once('\n'));
        let texts: Vec<_> = parts.flat_map(|(_, modules)| modules.split("\n;\n")).collect();
        assert!(texts.len() > 1000);
        for text in texts {
            let mut module = misfold_ir::parse(text.as_bytes()).expect(text);
            if let Some(triple) = &module.triple {
                module.layout = Platform::named(triple, Dialect(23)).expect(text).layout;
            }
            misfold_ir::verify(&module).expect(text);
            assert!(is_observable(&module), "{text}");
        }
    }

    #[test]
    fn each_rewrite_gets_each_visit_once_and_the_schedule_loses_no_turn() {
        let (rewrites, mut sweeps) = (under(&["gvn", "dse"]), Vec::new());
        for batch in 0..2 * (SCHEDULED_BATCHES + 3) {
            let (before, sweep) = rewrites.turn(Some(batch));
            assert_eq!(before, sweeps.len() as u64);
            sweeps.extend(sweep.map(|(it, visits)| format!("{}{visits}", it.text.trim())));
        }
        assert_eq!(sweeps, ["a0", "b0", "c0", "a1", "b1", "c1"]);
        assert!(Rewrites::default().turn(Some(7)).1.is_none());
    }
}
