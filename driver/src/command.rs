//! Any command that is spelt like `opt`: IR on stdin and stdout, one process for each module.

use std::process::{Command, Output};
use std::sync::Arc;
use std::time::Duration;

use misfold_ir::Dialect;

use crate::codegen::{self, Codegen, Emitted, FileType};
use crate::llvm::{self, Client, Library};
use crate::optimizer::Backend;
use crate::process::{self, QUERY_TIME};
use crate::{Error, Outcome, Pipeline, Spec, catalogue, crash, expand, machine, run_limited};

/// A command may be anything, such as a script for an interpreter with a large heap of its own.
const DEFAULT_MEMORY_MIB: u64 = 4096;

/// How the first line of a module can start.
const FIRST_WORDS: [&str; 10] = [
    "source_filename",
    "target ",
    "module ",
    "define ",
    "declare ",
    "attributes ",
    "@",
    "%",
    "$",
    "!",
];

/// How much is kept of an output that has no IR in it.
const SAMPLE_CHARACTERS: usize = 1000;

#[derive(Debug)]
pub(crate) struct OptCommand {
    pub words: Vec<String>,
    pub name: String,
    pub release: u32,
    release_was_given: bool,
    /// An LLVM of the same release, which says whether input and output are valid.
    pub verifier: Option<Arc<Library>>,
}

impl OptCommand {
    pub fn new(words: Vec<String>, given: Option<Dialect>) -> Result<OptCommand, Error> {
        let name = format!("`{}`", quote(&words));
        if words.is_empty() {
            return Err(Error::cannot_run(name, "the command is empty"));
        }
        let release = given.map_or_else(|| ask_release(&words, &name), |dialect| Ok(dialect.0))?;
        // Two builds of a release that is still in the making need not read the same IR.
        let is_known = Dialect(release) <= Dialect::NEWEST;
        let verifier = if is_known { llvm::any_of_release(release)?.map(Arc::new) } else { None };
        Ok(OptCommand { words, name, release, release_was_given: given.is_some(), verifier })
    }

    pub fn given_dialect(&self) -> Option<Dialect> {
        self.release_was_given.then_some(Dialect(self.release))
    }

    pub fn selector(&self) -> Vec<String> {
        let mut selector = vec!["--opt".into(), quote(&self.words)];
        if self.release_was_given {
            selector.extend(["--dialect".into(), self.release.to_string()]);
        }
        selector
    }
}

fn quote(words: &[String]) -> String {
    let quoter = shlex::Quoter::new().allow_nul(true);
    quoter.join(words.iter().map(String::as_str)).expect("only a NUL byte cannot be quoted")
}

fn command(words: &[String]) -> Command {
    let mut command = Command::new(&words[0]);
    // The symbolizer takes far longer than the crash, and the dynamic symbols are enough.
    command.args(&words[1..]).env("LLVM_DISABLE_SYMBOLIZATION", "1");
    command
}

fn ask_release(words: &[String], name: &str) -> Result<u32, Error> {
    let mut ask = command(words);
    ask.arg("--version");
    let output = run_limited(ask, b"", QUERY_TIME).map_err(|e| Error::from_io(name, e))?;
    let output = output.ok_or_else(|| {
        Error::cannot_run(name, "it does not answer `--version`; name its release with --dialect")
    })?;
    let Some((release, version)) = llvm::version_in(&String::from_utf8_lossy(&output.stdout))
    else {
        machine::require_sound(name, &String::from_utf8_lossy(&output.stderr), 0)?;
        let failure = format!("fails ({})", error_line(&output));
        let why = if output.status.success() { "names no LLVM release" } else { &failure };
        let advice = "if the command is right, name its release with --dialect";
        return Err(Error::cannot_run(name, format!("`--version` {why}; {advice}")));
    };
    llvm::require_supported(release, &format!("{name} is LLVM {version}"))?;
    Ok(release)
}

fn error_line(output: &Output) -> String {
    let line = crash::first_line(&String::from_utf8_lossy(&output.stderr));
    if line.is_empty() { output.status.to_string() } else { line }
}

/// The first line of stdout that comes before the module, or in its place.
fn stray_line(stdout: &str) -> Option<&str> {
    let before_module = stdout.split_once("; ModuleID = ").map(|(before, _)| before);
    let mut lines = before_module.unwrap_or(stdout).lines().map(str::trim);
    let first = lines.find(|line| !line.is_empty() && !line.starts_with(';'))?;
    let is_ir = before_module.is_none() && FIRST_WORDS.iter().any(|word| first.starts_with(word));
    (!is_ir).then_some(first)
}

pub(crate) struct Runner {
    command: Arc<OptCommand>,
    spec: Spec,
    verifier: Option<Client>,
}

impl Runner {
    pub fn new(command: Arc<OptCommand>, spec: Spec) -> Runner {
        let start =
            |library: &Arc<Library>| Client::new(library.clone(), spec.plain(library.clone()));
        Runner { verifier: command.verifier.as_ref().map(start), command, spec }
    }

    fn run(&self, ir: &str, passes: &str, time: Duration) -> Result<Option<Output>, Error> {
        let mut args = vec!["-S".into(), format!("-passes={passes}")];
        args.extend(self.spec.flags.to_opt_args());
        self.run_with(&args, ir, time)
    }

    fn run_with(&self, args: &[String], ir: &str, time: Duration) -> Result<Option<Output>, Error> {
        self.run_program(&self.command.words, args, ir, time)
    }

    fn run_program(
        &self,
        words: &[String],
        args: &[String],
        ir: &str,
        time: Duration,
    ) -> Result<Option<Output>, Error> {
        let name = &self.command.name;
        let memory_mib = self.spec.limits.memory_mib.unwrap_or(DEFAULT_MEMORY_MIB);
        let run = || {
            let mut opt = command(words);
            opt.args(args);
            process::run_optimizer(opt, ir.as_bytes(), time, memory_mib, self.spec.deadline)
                .map_err(|error| Error::from_io(name, error))
        };
        let output = machine::unless_killed(name, run, |output| Some(output.as_ref()?.status))?;
        if let Some(output) = &output
            && (!output.status.success() || output.stdout.is_empty())
        {
            machine::require_sound(name, &String::from_utf8_lossy(&output.stderr), memory_mib)?;
        }
        Ok(output)
    }

    /// What the command says if it turns down an empty module, in which there is nothing to get
    /// wrong. A crash or a hang is no refusal: those are findings.
    fn refusal(&self, passes: &str) -> Result<Option<String>, Error> {
        let output = self.run("", passes, self.spec.limits.time)?;
        let refused =
            |output: &Output| !output.status.success() && crash::signal(output.status).is_none();
        Ok(output.filter(refused).as_ref().map(error_line))
    }

    fn verify(&mut self, ir: &str) -> Result<Option<String>, Error> {
        self.verifier.as_mut().map_or(Ok(None), |verifier| verifier.verify(ir))
    }

    fn explain_failure(
        &mut self,
        ir: &str,
        pipeline: &Pipeline,
        output: &Output,
    ) -> Result<Outcome, Error> {
        let log = String::from_utf8_lossy(&output.stderr);
        if let Some(why) = self.verify(ir)? {
            return Err(Error::Rejected(why));
        }
        if crash::signal(output.status).is_none() {
            self.accepts(pipeline)?;
            // With no verifier, this is how `opt` tells of an input that it cannot read.
            if log.contains("<stdin>:") && log.contains("error:") {
                // The lines after the first quote what was refused.
                let lines: Vec<_> = log.lines().take(3).map(crash::tidy).collect();
                return Err(Error::Rejected(lines.join("\n")));
            }
        }
        crash::outcome(output.status, &log, pipeline)
    }

    fn check_output(&mut self, text: String) -> Result<Outcome, Error> {
        if let Some(line) = stray_line(&text).map(crash::tidy) {
            if text.contains("; ModuleID = ") || text.contains("\ndefine ") {
                let advice = "debug text belongs on stderr, as errs() and dbgs() write it";
                let message = format!("it prints `{line}` on stdout before the IR; {advice}");
                return Err(Error::cannot_run(&self.command.name, message));
            }
            let message = "its stdout holds other text, and no IR".into();
            let output = Some(text.chars().take(SAMPLE_CHARACTERS).collect());
            return Ok(Outcome::Invalid { message, output });
        }
        let Some(mut message) = self.verify(&text)? else { return Ok(Outcome::Optimized(text)) };
        if message.ends_with("expected top-level entity") {
            message += " (is this debug text on stdout?)";
        }
        Ok(Outcome::Invalid { message, output: Some(text) })
    }
}

impl Backend for Runner {
    fn optimize(
        &mut self,
        ir: &str,
        pipeline: &Pipeline,
        limit: Duration,
    ) -> Result<Outcome, Error> {
        let Some(output) = self.run(ir, &pipeline.to_string(), limit)? else {
            return Ok(Outcome::Hang);
        };
        let text = String::from_utf8_lossy(&output.stdout).into_owned();
        // A script that pipes `opt` into a filter hides its exit status, but prints nothing.
        let is_silent = text.trim().is_empty() && ir.contains("define ");
        if !output.status.success() || is_silent && !output.stderr.is_empty() {
            return self.explain_failure(ir, pipeline, &output);
        }
        if is_silent && pipeline.is_function_level() {
            return Err(Error::cannot_run(&self.command.name, "it prints no IR on stdout"));
        }
        self.check_output(text)
    }

    fn emit(
        &mut self,
        ir: &str,
        step: &Codegen,
        file: FileType,
        limit: Duration,
    ) -> Result<Emitted, Error> {
        let llc = codegen::llc_beside(&self.command.words[0]).ok_or_else(|| {
            Error::pipeline(step, format!("{} has no `llc` beside it", self.command.name))
        })?;
        let mut args = step.llc_args(&self.spec.flags);
        args.push(if file == FileType::Object { "-filetype=obj" } else { "-filetype=asm" }.into());
        let Some(output) = self.run_program(&[llc], &args, ir, limit)? else {
            return Ok(Emitted::Hang);
        };
        let log = String::from_utf8_lossy(&output.stderr);
        if output.status.success() {
            return codegen::require_known_target(&log).map(|()| Emitted::File(output.stdout));
        }
        match self.verify(ir)? {
            Some(why) => Err(Error::Rejected(why)),
            None if log.contains("Unknown command line") => Err(Error::Flag(error_line(&output))),
            None => codegen::death(output.status, &log),
        }
    }

    fn accepts(&mut self, pipeline: &Pipeline) -> Result<(), Error> {
        let Some(message) = self.refusal(&pipeline.to_string())? else { return Ok(()) };
        Err(match self.refusal("verify")? {
            Some(message) => Error::cannot_run(&self.command.name, message),
            None => Error::pipeline(pipeline, message),
        })
    }

    fn data_layout(&mut self, triple: &str) -> Result<Option<String>, Error> {
        if let Some(verifier) = &mut self.verifier {
            return verifier.data_layout(triple);
        }
        let output =
            self.run(&format!("target triple = {triple:?}"), "verify", self.spec.limits.time)?;
        let text = String::from_utf8_lossy(output.as_ref().map_or(&[], |output| &output.stdout));
        let layout = text.lines().find_map(|line| line.strip_prefix("target datalayout = "));
        Ok(layout.map(|quoted| quoted.trim_matches('"').to_owned()))
    }

    fn expand_alias(&mut self, alias: &Pipeline) -> Result<Option<Vec<Pipeline>>, Error> {
        match (expand::ask(command(&self.command.words), alias), &mut self.verifier) {
            (None, Some(verifier)) => verifier.expand_alias(alias),
            (passes, _) => Ok(passes),
        }
    }

    /// Starting the command once for each pass would take seconds, so it is asked for its list.
    fn select(&mut self, mut passes: Vec<Pipeline>) -> Result<Vec<Pipeline>, Error> {
        self.accepts(&"verify".parse()?)?;
        if let Some(verifier) = &mut self.verifier {
            passes = verifier.select(passes)?;
        }
        let listed = self.pass_names()?;
        if !listed.is_empty() {
            passes.retain(|pass| {
                pass.is_alias() || listed.iter().any(|name| name == pass.names()[0])
            });
        }
        Ok(passes)
    }

    fn pass_names(&mut self) -> Result<Vec<String>, Error> {
        let output = self.run_with(&["--print-passes".into()], "", self.spec.limits.time)?;
        let listing = output.map(|output| output.stdout).unwrap_or_default();
        Ok(catalogue::names_in(&String::from_utf8_lossy(&listing)))
    }
}
