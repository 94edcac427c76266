//! Which optimizer is under test, and with which flags.

use std::sync::Arc;
use std::time::{Duration, Instant};

use misfold_ir::Dialect;
use serde::{Deserialize, Serialize};

use crate::builtin::{self, Builtin};
use crate::code::Code;
use crate::codegen::{self, Codegen};
use crate::command::{OptCommand, Runner};
use crate::custom::{self, Custom};
use crate::llvm::{self, Client, InProcess, Library};
use crate::optimizer::Backend;
use crate::watch::Watch;
use crate::{Coverage, Error, Focus, Optimizer, Pipeline, plugin};

/// All that it takes to start an optimizer. Cheap to clone.
#[derive(Clone, Debug)]
pub struct Spec {
    pub(crate) kind: Kind,
    pub flags: Flags,
    pub limits: Limits,
    /// A call that is still running then fails with [`Error::Interrupted`].
    pub deadline: Option<Instant>,
    /// What this optimizer is compared with: only what that one gets right is a finding.
    pub baseline: Option<Arc<Spec>>,
    pub(crate) coverage: Option<Arc<Coverage>>,
    pub(crate) focus: Option<Arc<Focus>>,
}

#[derive(Clone, Debug)]
pub(crate) enum Kind {
    Llvm(Arc<Library>),
    Command(Arc<OptCommand>),
    Builtin(Arc<Builtin>),
    Custom(Arc<Custom>),
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Flags {
    pub triple: Option<String>,
    pub cpu: Option<String>,
    /// Options of LLVM's own, such as `-force-vector-width=4`, and `opt`'s `-mattr=`.
    pub llvm_args: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limits {
    /// CPU time, for each 100 kB of IR. Sleep counts half.
    pub time: Duration,
    /// On the heap. Zero is no limit, which a build with sanitizers needs. Without one, a worker's
    /// limit grows with the module, and a command's is ample.
    pub memory_mib: Option<u64>,
}

impl Default for Limits {
    fn default() -> Self {
        Limits { time: Duration::from_secs(2), memory_mib: None }
    }
}

/// A triple with this machine's architecture.
pub fn host_triple() -> String {
    format!("{}-unknown-linux-gnu", std::env::consts::ARCH)
}

impl Flags {
    /// As misfold's command line spells them.
    pub fn to_args(&self) -> Vec<String> {
        self.spell(["--triple=", "--cpu=", "--llvm-arg="])
    }

    /// As `opt` spells them.
    pub fn to_opt_args(&self) -> Vec<String> {
        self.spell(["-mtriple=", "-mcpu=", ""])
    }

    fn spell(&self, prefixes: [&str; 3]) -> Vec<String> {
        let values = [self.triple.as_slice(), self.cpu.as_slice(), &self.llvm_args];
        let groups = prefixes.into_iter().zip(values);
        groups
            .flat_map(|(prefix, values)| values.iter().map(move |v| format!("{prefix}{v}")))
            .collect()
    }
}

impl Spec {
    fn new(kind: Kind) -> Spec {
        let (flags, limits) = Default::default();
        Spec { kind, flags, limits, deadline: None, baseline: None, coverage: None, focus: None }
    }

    fn of_library(library: Library) -> Spec {
        Spec::new(Kind::Llvm(Arc::new(library)))
    }

    /// `which` is a release, `rustc`, or the path of a library or of a build or install tree.
    /// A tree that has no shared library is tested through its `opt`.
    pub fn llvm(which: &str) -> Result<Spec, Error> {
        match llvm::opt_of_static_tree(which) {
            Some(opt) => Spec::of_words(vec![opt], None),
            None => llvm::find(which).map(Spec::of_library),
        }
    }

    /// Without a dialect, the command's `--version` has to name an LLVM release.
    pub fn command(line: &str, dialect: Option<Dialect>) -> Result<Spec, Error> {
        let unreadable = || Error::cannot_run(format!("`{line}`"), "a quote is not closed");
        Spec::of_words(shlex::split(line).ok_or_else(unreadable)?, dialect)
    }

    pub(crate) fn of_words(words: Vec<String>, dialect: Option<Dialect>) -> Result<Spec, Error> {
        Ok(Spec::new(Kind::Command(Arc::new(OptCommand::new(words, dialect)?))))
    }

    pub fn builtin(faults: &[String]) -> Result<Spec, Error> {
        Spec::builtin_for(faults, Dialect::default())
    }

    /// The built-in optimizer under the rules of the given release.
    pub fn builtin_for(faults: &[String], dialect: Dialect) -> Result<Spec, Error> {
        Ok(Spec::new(Kind::Builtin(Arc::new(Builtin::new(faults, dialect)?))))
    }

    /// A function from IR to IR, which is given [`CUSTOM_PASS`](crate::CUSTOM_PASS) to run.
    pub fn custom(
        name: String,
        dialect: Dialect,
        optimize: impl Fn(&str) -> String + Send + Sync + 'static,
    ) -> Spec {
        Spec::new(Kind::Custom(Arc::new(Custom { name, dialect, optimize: Box::new(optimize) })))
    }

    /// The newest LLVM installed, else the Rust toolchain's, else the built-in optimizer. One that
    /// is there and will not load is an error, and no reason to test another.
    pub fn best() -> Result<Spec, Error> {
        llvm::newest()?.map_or_else(|| Spec::builtin(&[]), |library| Ok(Spec::of_library(library)))
    }

    /// One LLVM for each release that the machine has and can load, oldest first.
    pub fn installed() -> Vec<Spec> {
        let mut libraries: Vec<_> = llvm::installed().chain(llvm::find("rustc")).collect();
        libraries.sort_by_key(|library| library.release);
        libraries.dedup_by_key(|library| library.release);
        libraries.into_iter().map(Spec::of_library).collect()
    }

    /// A library with no flags and no breakpoints, under these same limits.
    pub(crate) fn plain(&self, library: Arc<Library>) -> Spec {
        Spec { limits: self.limits, deadline: self.deadline, ..Spec::new(Kind::Llvm(library)) }
    }

    pub fn with_flags(&self, flags: Flags) -> Spec {
        Spec { flags, ..self.clone() }
    }

    /// One line, such as `LLVM 19.1.7`.
    pub fn name(&self) -> &str {
        match &self.kind {
            Kind::Llvm(library) => &library.name,
            Kind::Command(command) => &command.name,
            Kind::Builtin(builtin) => &builtin.name,
            Kind::Custom(custom) => &custom.name,
        }
    }

    pub fn dialect(&self) -> Dialect {
        match &self.kind {
            Kind::Llvm(library) => Dialect(library.release),
            Kind::Command(command) => Dialect(command.release),
            Kind::Builtin(builtin) => builtin.dialect,
            Kind::Custom(custom) => custom.dialect,
        }
    }

    pub fn is_builtin(&self) -> bool {
        matches!(self.kind, Kind::Builtin(_))
    }

    /// Whether it is a libLLVM, whose code can be watched.
    pub fn is_library(&self) -> bool {
        matches!(self.kind, Kind::Llvm(_))
    }

    pub(crate) fn code(&self) -> Result<Arc<Code>, Error> {
        match &self.kind {
            Kind::Llvm(library) => library.code(),
            _ => Err(Error::NoCoverage("it needs a libLLVM, as --llvm gives".into())),
        }
    }

    pub fn is_command(&self) -> bool {
        matches!(self.kind, Kind::Command(_))
    }

    pub fn is_custom(&self) -> bool {
        matches!(self.kind, Kind::Custom(_))
    }

    /// Whether optimized text has passed the verifier of some LLVM.
    pub fn verifies_output(&self) -> bool {
        match &self.kind {
            Kind::Llvm(_) => true,
            // A newer `opt` may write what no one here can read, and it verifies that itself.
            Kind::Command(command) => {
                command.verifier.is_some() || Dialect(command.release) > Dialect::NEWEST
            }
            Kind::Builtin(_) | Kind::Custom(_) => false,
        }
    }

    /// The arguments that make misfold choose this optimizer, apart from its [`Flags`].
    pub fn selector(&self) -> Vec<String> {
        match &self.kind {
            Kind::Llvm(library) => {
                let plugins =
                    library.plugins.iter().map(|it| ["--plugin".into(), it.display().to_string()]);
                [["--llvm".into(), library.selector.clone()]]
                    .into_iter()
                    .chain(plugins)
                    .flatten()
                    .collect()
            }
            Kind::Command(command) => command.selector(),
            Kind::Builtin(builtin) => builtin.arguments("--builtin"),
            Kind::Custom(_) => vec!["--opt".into(), custom::COMMAND.into()],
        }
    }

    /// The command line that does what [`Optimizer::optimize`] does, from stdin to stdout.
    pub fn opt_command(&self, pipeline: &str) -> Vec<String> {
        let mut words = match &self.kind {
            Kind::Llvm(library) => {
                let opt = library.opt.clone().unwrap_or_else(|| "opt".into());
                [opt]
                    .into_iter()
                    .chain(library.plugins.iter().map(|it| plugin::option(it)))
                    .collect()
            }
            Kind::Command(command) => command.words.clone(),
            Kind::Builtin(builtin) => builtin.opt_command(),
            Kind::Custom(_) => vec![custom::COMMAND.into()],
        };
        if let Some(step) = Codegen::of(pipeline) {
            let llc = codegen::llc_beside(&words[0]).unwrap_or_else(|| "llc".into());
            return [vec![llc], step.llc_args(&self.flags)].concat();
        }
        let pipeline = self.pipeline(pipeline).map_or(pipeline.into(), |normal| normal.to_string());
        words.extend(["-S".into(), format!("-passes={pipeline}")]);
        words.extend(self.flags.to_opt_args());
        words
    }

    /// The pipeline in its normal form for this optimizer's release.
    pub fn pipeline(&self, text: &str) -> Result<Pipeline, Error> {
        Ok(text.parse::<Pipeline>()?.normalized(self.dialect()))
    }

    /// Nothing is started before the optimizer's first use.
    pub fn start(&self) -> Optimizer {
        let (spec, watch) = (self.clone(), Watch::until(self.deadline));
        let backend: Box<dyn Backend> = match &self.kind {
            Kind::Llvm(library) => Box::new(Client::new(library.clone(), spec)),
            Kind::Command(command) => Box::new(Runner::new(command.clone(), spec)),
            Kind::Builtin(builtin) => {
                Box::new(builtin::Runner::new(builtin.clone(), spec.flags, Some(watch)))
            }
            Kind::Custom(custom) => Box::new(custom::Runner::new(custom.clone(), watch)),
        };
        Optimizer::new(self.clone(), backend)
    }

    /// An optimizer that runs on the calling thread, for a fuzzing engine to watch. It has no flags
    /// and no limits, and if LLVM crashes then so does the caller.
    pub fn start_unguarded(&self) -> Result<Optimizer, Error> {
        let backend: Box<dyn Backend> = match &self.kind {
            Kind::Llvm(library) => Box::new(InProcess::load(library)?),
            Kind::Builtin(builtin) => {
                Box::new(builtin::Runner::new(builtin.clone(), Flags::default(), None))
            }
            Kind::Command(_) | Kind::Custom(_) => {
                return Err(Error::cannot_run(self.name(), "it has no shared library to load"));
            }
        };
        Ok(Optimizer::new(self.with_flags(Flags::default()), backend))
    }
}
