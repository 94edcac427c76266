//! Showing a failure with LLVM's own tools, to someone who does not have misfold.

use std::process::Command;
use std::time::Duration;

use misfold_driver::{self as driver, Codegen, Spec, run_limited};
use misfold_ir::Module;
use misfold_oracle::{End, Extras, RunOptions};

use crate::{Error, Failure, Mismatch, unless_refused};

const FUEL: u64 = 10_000_000;
const TOOL_TIME: Duration = Duration::from_secs(5);

/// A program that prints one thing under `lli`, and another once it has been optimized.
#[derive(Debug)]
pub struct Demonstration {
    pub program: String,
    pub lli: String,
    pub expected: String,
    pub actual: String,
}

/// `None` unless both were run, and the source printed what the oracle says that it must.
pub fn demonstrate(spec: &Spec, failure: &Failure) -> Result<Option<Demonstration>, Error> {
    let (Some(divergence), Some(function)) =
        (failure.symptom.miscompile(), failure.function_in(&failure.source))
    else {
        return Ok(None);
    };
    if Codegen::of(&failure.pipeline).is_some() {
        return Ok(None);
    }
    let (mut optimizer, interpreters) = (spec.start(), interpreters(spec));
    for fills_memory in [false, true] {
        let extras =
            Extras { fills_memory, prints_memory: divergence.mismatch == Mismatch::Memory };
        let Some(module) = divergence.input.program(&failure.source, function, extras) else {
            break;
        };
        let Some(expected) = interpret(&module, spec) else { continue };
        let Ok(program) = misfold_ir::print(&module, spec.dialect()) else { break };
        let outcome =
            unless_refused(optimizer.optimize(&program, &failure.pipeline).map_err(Error::from))?;
        let Some(driver::Outcome::Optimized(optimized)) = outcome else { continue };
        let runs_source = |lli: &&String| run_under(lli, &program).as_ref() == Some(&expected);
        if let Some(lli) = interpreters.iter().find(runs_source)
            && let Some(actual) = run_under(lli, &optimized).filter(|actual| *actual != expected)
        {
            return Ok(Some(Demonstration { program, lli: lli.clone(), expected, actual }));
        }
    }
    Ok(None)
}

/// What the optimizer's own command says on stderr, if there is such a command and it fails.
pub fn complaint(spec: &Spec, failure: &Failure) -> Option<String> {
    let words = spec.opt_command(&failure.pipeline);
    // Without an `opt` of its own, a library is given the bare name, which may be another release's.
    let program =
        words.first().filter(|&it| spec.is_command() || it != "opt" && !spec.is_builtin())?;
    let mut command = Command::new(program);
    command.args(&words[1..]).env("LLVM_DISABLE_SYMBOLIZATION", "1");
    let source = misfold_ir::print(&failure.source, spec.dialect()).ok()?;
    let output = run_limited(command, source.as_bytes(), TOOL_TIME).ok()??;
    let said = String::from_utf8_lossy(&output.stderr);
    let lines = said.lines().take_while(|line| !line.starts_with("PLEASE submit"));
    (!output.status.success()).then(|| lines.flat_map(|line| [line, "\n"]).collect())
}

/// The `lli` beside each `opt`, that of `spec` first and then the newest.
fn interpreters(spec: &Spec) -> Vec<String> {
    let specs = [spec.clone()].into_iter().chain(Spec::installed().into_iter().rev());
    let beside = |spec: Spec| {
        let opt = spec.opt_command("verify").into_iter().next().filter(|_| !spec.is_command())?;
        let (folder, release) = opt.rsplit_once("opt").filter(|(_, rest)| !rest.contains('/'))?;
        Some(format!("{folder}lli{release}"))
    };
    specs.filter_map(beside).collect()
}

/// What the program prints, if it is defined and ends.
fn interpret(program: &Module, spec: &Spec) -> Option<String> {
    let options =
        RunOptions { dialect: spec.dialect(), args: Vec::new(), fuel: FUEL, trace: false };
    let mut printed = Vec::new();
    let end = misfold_oracle::run(program, program.find("main")?, &options, &mut printed).ok()?;
    String::from_utf8(printed).ok().filter(|_| matches!(end, End::Returned(_)))
}

fn run_under(lli: &str, program: &str) -> Option<String> {
    let mut command = Command::new(lli);
    command.arg("-O0");
    let output = run_limited(command, program.as_bytes(), TOOL_TIME).ok()??;
    String::from_utf8(output.stdout).ok().filter(|_| output.status.success())
}
