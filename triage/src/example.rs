//! A failure frozen as text, with all that it takes to show it and to run it again.

use std::fmt;
use std::path::Path;
use std::sync::Arc;

use misfold_harness::assembly::listing;
use misfold_harness::{Codegen, Error, Failure, Flags, Input, Spec, Symptom};
use serde::{Deserialize, Serialize};

use crate::releases::Version;
use crate::text::{changes, printable, shell_line};

/// What `lit` obeys wherever it stands in a file, even in a string.
const LIT_KEYWORDS: &[&str] =
    &["RUN:", "XFAIL:", "REQUIRES:", "UNSUPPORTED:", "DEFINE:", "ALLOW_RETRIES:"];

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Example {
    pub optimizer: Subject,
    /// The pass at fault, by its bare name.
    pub pass: String,
    pub pipeline: String,
    pub flags: Flags,
    pub symptom: Symptom,
    pub instructions: usize,
    /// The IR that the optimizer was given.
    pub source: String,
    /// What it gave back, as it spelt it.
    pub output: Option<String>,
}

/// An optimizer, as people and commands name it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Subject {
    pub name: String,
    /// The flags that select it on misfold's command line.
    pub selector: Vec<String>,
    /// The command that runs the example's pipeline on standard input.
    pub command: Vec<String>,
    /// The release whose rules it follows, if the name does not say.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub release: Option<u32>,
}

impl Subject {
    pub(crate) fn version(&self) -> Version {
        Version::new(&self.name, self.release)
    }

    pub(crate) fn is_builtin(&self) -> bool {
        self.selector.first().is_some_and(|flag| flag == "--builtin")
    }

    pub(crate) fn is_library(&self) -> bool {
        self.selector.first().is_some_and(|flag| flag == "--llvm")
    }
}

/// The inputs that a regression test records, to be tried first when it is replayed.
pub fn recorded_inputs(test: &str) -> Vec<Input> {
    let comments = test.lines().filter_map(|line| line.trim().strip_prefix(';'));
    let inputs = comments.filter_map(|comment| comment.trim().strip_prefix("Input:"));
    inputs.filter_map(|input| input.trim().parse().ok()).collect()
}

/// The tool of LLVM that runs a pipeline, and its arguments.
pub(crate) fn invocation(pipeline: &str, flags: &Flags) -> (&'static str, Vec<String>) {
    match Codegen::of(pipeline) {
        Some(step) => ("llc", step.llc_args(flags)),
        None => ("opt", [vec![format!("-passes={pipeline}")], flags.to_opt_args()].concat()),
    }
}

/// A RUN line, up to any pipe.
pub fn run_line(pipeline: &str, flags: &Flags) -> String {
    let (tool, arguments) = invocation(pipeline, flags);
    let end = if tool == "opt" { " -S" } else { "" };
    let arguments = shell_line(arguments.iter().map(String::as_str));
    format!("; RUN: {tool} < %s {}{end}", arguments.replace('%', "%%").replace(['\n', '\r'], " "))
}

impl Example {
    pub fn new(failure: &Failure, spec: &Spec) -> Result<Example, Error> {
        let pipeline = spec.pipeline(&failure.pipeline)?;
        let release = spec.is_command().then(|| spec.dialect().0);
        let command = spec.opt_command(&failure.pipeline);
        Ok(Example {
            optimizer: Subject {
                name: spec.name().to_owned(),
                selector: spec.selector(),
                command,
                release,
            },
            pass: pipeline.names().last().copied().unwrap_or_default().to_owned(),
            pipeline: pipeline.to_string(),
            flags: spec.flags.clone(),
            symptom: failure.symptom.clone(),
            instructions: failure.source.instruction_count(),
            source: misfold_ir::print(&failure.source, spec.dialect())?,
            output: failure.output.as_deref().map(str::to_owned),
        })
    }

    pub(crate) fn failure(&self) -> Result<Failure, Error> {
        Ok(Failure {
            source: misfold_ir::parse(self.source.as_bytes())?,
            pipeline: self.pipeline.clone(),
            symptom: self.symptom.clone(),
            output: self.output.as_deref().map(Arc::from),
        })
    }

    /// The name of the file that holds a copy of the output.
    pub(crate) fn output_name(&self) -> &'static str {
        if Codegen::of(&self.pipeline).is_some() { "compiled.s" } else { "optimized.ll" }
    }

    /// The self-contained test: `misfold check` needs nothing else to replay it.
    pub fn test(&self) -> String {
        let body = format!("{}\n{}", commented(&self.summary()), self.source);
        with_directives(&format!("{}\n", run_line(&self.pipeline, &self.flags)), &body)
    }

    /// Which optimizer does what wrong, in a few lines.
    pub(crate) fn summary(&self) -> String {
        let (kind, symptom) = (self.symptom.kind(), &self.symptom);
        let Example { optimizer, pass, .. } = self;
        format!("Found by misfold: {kind} in {pass}, with {}.\n{symptom}", optimizer.name)
    }

    /// The command that fails for as long as the bug is there.
    pub(crate) fn check_command(&self, test: &Path) -> String {
        let flags = self.optimizer.selector.iter().map(String::as_str);
        let test = test.to_string_lossy();
        shell_line(["misfold", "check"].into_iter().chain(flags).chain([&*test]))
    }

    /// The command that shows the bug without the oracle.
    pub(crate) fn opt_command(&self, test: &Path) -> String {
        let words = self.optimizer.command.iter().map(String::as_str);
        format!("{} < {}", shell_line(words), shell_line([&*test.to_string_lossy()]))
    }

    /// Orders examples, the best first. It is total, so that merges agree in any order.
    pub(crate) fn rank(&self) -> impl Ord {
        let passes = self.pipeline.matches(',').count();
        (passes, self.instructions, self.source.len(), self.test())
    }
}

/// The facts, then what the optimizer did to the source.
impl fmt::Display for Example {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let show = if Codegen::of(&self.pipeline).is_some() { listing } else { changes };
        write!(f, "{}\n{}", self.symptom, show(&self.source, self.output.as_deref()))
    }
}

pub(crate) fn commented(text: &str) -> String {
    printable(text).lines().map(|line| format!("; {line}").trim_end().to_owned() + "\n").collect()
}

/// A test of `lit`'s directives and a body, in which `lit` is kept from finding any more.
pub(crate) fn with_directives(directives: &str, body: &str) -> String {
    let is_risky = LIT_KEYWORDS.iter().any(|keyword| body.contains(keyword));
    format!("{directives}{}\n{body}", if is_risky { "; END.\n" } else { "" })
}
