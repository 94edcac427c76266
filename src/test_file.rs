//! A user's `.ll` test: its module, and the runs that it or the command line asks for.

use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use misfold_driver::{Error, Flags, Optimizer, Run, RunLine, Spec};
use misfold_ir::{Dialect, Module};
use misfold_triage::counted;
use walkdir::WalkDir;

const STDIN: &str = "-";

/// The files that are named, and the `.ll` files below the folders that are named, in name order.
pub fn ll_files(paths: &[PathBuf]) -> anyhow::Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for path in paths {
        if path == STDIN {
            files.push(path.clone());
            continue;
        }
        let metadata =
            path.metadata().with_context(|| format!("cannot read {}", path.display()))?;
        if !metadata.is_dir() {
            files.push(path.clone());
            continue;
        }
        let before = files.len();
        for entry in WalkDir::new(path).sort_by_file_name() {
            let file = entry?.into_path();
            if file.extension().is_some_and(|extension| extension == "ll") && file.is_file() {
                files.push(file);
            }
        }
        ensure!(files.len() > before, "{} holds no .ll file", path.display());
    }
    Ok(files)
}

pub struct TestFile {
    pub label: String,
    bytes: Vec<u8>,
}

impl TestFile {
    pub fn new(label: String, text: String) -> TestFile {
        TestFile { label, bytes: text.into() }
    }

    pub fn read(path: &Path) -> anyhow::Result<TestFile> {
        if path == STDIN {
            return Ok(TestFile {
                label: "<stdin>".into(),
                bytes: misfold_ir::read_text(Path::new("/dev/stdin"))?,
            });
        }
        Ok(TestFile { label: path.display().to_string(), bytes: misfold_ir::read_text(path)? })
    }

    /// The module without the promises that `dialect` cannot spell, and a note if it had any.
    pub fn module(&self, dialect: Dialect) -> anyhow::Result<(Module, Option<String>)> {
        let mut module = misfold_ir::parse_and_verify(&self.bytes, &self.label)?;
        let dropped = module.weaken_to(dialect).join(", ");
        let note = format!("{}: dropped what LLVM {dialect} lacks: {dropped}", self.label);
        Ok((module, (!dropped.is_empty()).then_some(note)))
    }

    pub fn needs_plugin(&self) -> bool {
        let lines = misfold_driver::run_lines(&String::from_utf8_lossy(&self.bytes));
        lines.iter().any(|line| line.run.as_ref().is_ok_and(|run| run.needs_plugin))
    }

    pub fn recorded_inputs(&self) -> Vec<misfold_oracle::Input> {
        misfold_triage::recorded_inputs(&String::from_utf8_lossy(&self.bytes))
    }

    /// Its RUN lines, with the command line's flags laid over their own. A line is skipped if it
    /// repeats another, or if the optimizer turns it down.
    pub fn run_lines(&self, optimizers: &mut Optimizers) -> Result<Vec<RunLine>, Error> {
        let mut lines: Vec<RunLine> = Vec::new();
        for RunLine { line, run } in
            misfold_driver::run_lines(&String::from_utf8_lossy(&self.bytes))
        {
            let mut run = match run {
                Ok(run) => optimizers.adopt(run)?,
                skipped => skipped,
            };
            if let Some(earlier) = lines.iter().find(|earlier| run.is_ok() && earlier.run == run) {
                run = Err(format!("it runs the same as line {}", earlier.line));
            }
            lines.push(RunLine { line, run });
        }
        Ok(lines)
    }
}

/// The optimizer under test, restarted whenever a run needs other flags.
pub struct Optimizers {
    spec: Spec,
    current: Optimizer,
}

impl Optimizers {
    pub fn new(spec: &Spec) -> Optimizers {
        Optimizers { spec: spec.clone(), current: spec.start() }
    }

    pub fn with_flags(&mut self, flags: &Flags) -> &mut Optimizer {
        if self.current.spec().flags != *flags {
            self.current = self.spec.with_flags(flags.clone()).start();
        }
        &mut self.current
    }

    /// A run of a pipeline from the command line.
    pub fn run_of(&mut self, pipeline: &str) -> Result<Run, Error> {
        let flags = self.spec.flags.clone();
        let pipeline = self.with_flags(&flags).validate(pipeline)?.to_string();
        Ok(Run { pipeline, flags, ..Run::default() })
    }

    /// Fails if the optimizer cannot run, or does not take the command line's flags.
    pub fn require_working(&mut self) -> Result<(), Error> {
        self.run_of("verify").map(drop)
    }

    /// The module with the run's triple and layout.
    pub fn prepare(&mut self, mut module: Module, run: &Run) -> anyhow::Result<Module> {
        if let Some(layout) = &run.layout {
            module.layout = layout.parse()?;
        }
        self.with_flags(&run.flags).retarget(&mut module)?;
        Ok(module)
    }

    fn adopt(&mut self, run: Run) -> Result<Result<Run, String>, Error> {
        if run.needs_plugin && !self.spec.has_plugin() {
            return Ok(Err("it loads a plugin, and none is named; give --plugin".into()));
        }
        let ours = self.spec.flags.clone();
        let flags = Flags {
            triple: ours.triple.or(run.flags.triple),
            cpu: ours.cpu.or(run.flags.cpu),
            llvm_args: [run.flags.llvm_args, ours.llvm_args].concat(),
        };
        match self.with_flags(&flags).validate(&run.pipeline) {
            Ok(pipeline) => Ok(Ok(Run { pipeline: pipeline.to_string(), flags, ..run })),
            Err(error) if error.is_fatal() => Err(error),
            Err(refusal) => Ok(Err(refusal.to_string())),
        }
    }
}

/// What to do about a module whose functions no pass is going to touch.
pub fn optnone_hint(module: &Module) -> Option<String> {
    const REMEDY: &str = "clang leaves that out with `-Xclang -disable-O0-optnone`";
    let functions = module.definitions().filter_map(|(id, _)| module[id].function());
    let count = functions.filter(|function| function.attrs.function.has("optnone")).count() as u64;
    let skipped = counted(count, "function");
    (count > 0).then(|| format!("passes skip the {skipped} marked `optnone`; {REMEDY}"))
}
