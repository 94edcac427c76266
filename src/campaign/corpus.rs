//! The user's own tests, ready to be mutated.

use std::path::PathBuf;

use anyhow::{Context, ensure};
use misfold_driver::{Flags, Run, Spec};
use misfold_ir::Dialect;
use misfold_seeds::Mutator;

use crate::test_file::{Optimizers, TestFile, optnone_hint};

/// One file, with one way to run it.
pub struct CorpusEntry {
    pub mutator: Mutator,
    /// `None` leaves the choice to the campaign's schedule.
    pub pipeline: Option<String>,
    pub flags: Flags,
}

pub struct Corpus<'a> {
    pub files: Vec<PathBuf>,
    /// The paths as the user gave them. A file that is among them has to be usable.
    pub named: &'a [PathBuf],
    /// Tests that are in no file.
    pub texts: Vec<TestFile>,
    pub obey_run_lines: bool,
    pub dialect: Dialect,
}

impl Corpus<'_> {
    /// `warn` hears of each file and each RUN line that is left out.
    pub fn load(&self, spec: &Spec, warn: &dyn Fn(String)) -> anyhow::Result<Vec<CorpusEntry>> {
        let mut optimizers = Optimizers::new(spec);
        let mut entries = Vec::new();
        for path in &self.files {
            match TestFile::read(path)
                .and_then(|file| self.load_file(&file, spec, &mut optimizers, warn))
            {
                Ok(more) => entries.extend(more),
                Err(error) if self.named.contains(path) => return Err(error),
                Err(error) => warn(format!("skipped a file of the corpus: {error:#}")),
            }
        }
        for file in &self.texts {
            let more = self.load_file(file, spec, &mut optimizers, warn);
            entries.extend(
                more.map_err(|error| warn(format!("skipped a test: {error:#}")))
                    .unwrap_or_default(),
            );
        }
        ensure!(!entries.is_empty() || self.files.is_empty(), "no file of the corpus can be used");
        // Neighbours that share their flags can share a worker.
        entries.sort_by_cached_key(|entry| entry.flags.to_args());
        Ok(entries)
    }

    fn load_file(
        &self,
        file: &TestFile,
        spec: &Spec,
        optimizers: &mut Optimizers,
        warn: &dyn Fn(String),
    ) -> anyhow::Result<Vec<CorpusEntry>> {
        let ((module, weakened), label) = (file.module(self.dialect)?, &file.label);
        weakened.into_iter().for_each(warn);
        if let Some(hint) = optnone_hint(&module) {
            warn(format!("{label}: {hint}"));
        }
        misfold_ir::print(&module, self.dialect).with_context(|| label.clone())?;
        let mut runs = Vec::new();
        for line in if self.obey_run_lines { file.run_lines(optimizers)? } else { Vec::new() } {
            match line.run {
                Ok(run) => runs.push(run),
                Err(why) => warn(format!("{label}:{}: skipped this RUN line: {why}", line.line)),
            }
        }
        if runs.is_empty() {
            let lacks_plugin = self.obey_run_lines && file.needs_plugin() && !spec.has_plugin();
            ensure!(!lacks_plugin, "{label} is a test of a pass plugin; give --plugin");
            runs.push(Run { flags: spec.flags.clone(), ..Run::default() });
        }
        let entry = |run: Run| {
            let module = optimizers.prepare(module.clone(), &run).with_context(|| label.clone())?;
            let mutator = Mutator::new(module, self.dialect)
                .with_context(|| format!("{label} defines no function to mutate"))?;
            let pipeline = Some(run.pipeline).filter(|pipeline| !pipeline.is_empty());
            // The module has the triple now, so that it needs no worker of its own.
            let flags = Flags { triple: spec.flags.triple.clone(), ..run.flags };
            Ok(CorpusEntry { mutator, pipeline, flags })
        };
        runs.into_iter().map(entry).collect()
    }
}
