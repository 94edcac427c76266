//! Reads what a dying optimizer wrote, so that two crashes with one cause look alike.

use std::os::unix::process::ExitStatusExt;
use std::process::ExitStatus;

use cpp_demangle::{DemangleOptions, Symbol};

use crate::code::Address;
use crate::{Error, Outcome, Pipeline};

const MOST_FRAMES: usize = 5;
const LONGEST_MESSAGE: usize = 200;

/// The starts of the lines in which a worker gives a stack's addresses, and a frame's name.
pub(crate) const STACK_MARK: &str = "misfold-stack ";
pub(crate) const FRAME_MARK: &str = "misfold-frame ";

/// Fatal errors that blame the pipeline, not the optimizer.
const MISUSES: [&str; 3] =
    ["requires MemorySSA", "does not preserve MemorySSA", "did not reach a fixpoint"];

/// How LLVM, C++, Rust and the C library say so.
const OUT_OF_MEMORY: [&str; 4] =
    ["ERROR: out of memory", "std::bad_alloc", "memory allocation of ", "Cannot allocate memory"];

/// Parts of the names of the frames that report a crash, as opposed to those that cause it.
const REPORTERS: [&str; 9] = [
    "PrintStackTrace",
    "SignalHandler",
    "report_fatal_error",
    "reportFatal",
    "report_bad_alloc_error",
    "llvm_unreachable_internal",
    "operator new",
    "allocate_buffer",
    "LLVMContext::diagnose",
];

/// Parts of the names of the frames that run passes. Those below say nothing about a crash.
const MANAGERS: [&str; 4] = ["PassManager", "PassAdaptor", "PassModel", "LLVMRunPasses"];

/// The signal that ended a process, or that ended the last command of a shell script.
pub(crate) fn signal(status: ExitStatus) -> Option<i32> {
    status.signal().or_else(|| status.code().map(|code| code - 128).filter(|n| (1..32).contains(n)))
}

pub(crate) fn signal_name(signal: i32) -> String {
    signal_hook::low_level::signal_name(signal).map_or(format!("signal {signal}"), String::from)
}

pub(crate) fn is_out_of_memory(log: &str) -> bool {
    OUT_OF_MEMORY.iter().any(|mark| log.contains(mark))
}

/// What it means that the optimizer ended with `status` on a valid input.
pub(crate) fn outcome(
    status: ExitStatus,
    log: &str,
    pipeline: &Pipeline,
) -> Result<Outcome, Error> {
    // Which allocation met the limit says nothing about what took the rest.
    if is_out_of_memory(log) {
        let message = "ran out of memory (see --opt-memory)".into();
        return Ok(Outcome::Crash { message, frames: Vec::new() });
    }
    let message = message(status, log);
    if MISUSES.iter().any(|misuse| message.contains(misuse)) {
        return Err(Error::pipeline(pipeline, message));
    }
    if message.contains("Broken module found") || message.contains("Broken function found") {
        return Ok(Outcome::Invalid { message: first_line(log), output: None });
    }
    Ok(Outcome::Crash { message, frames: frames(log) })
}

pub(crate) fn first_line(text: &str) -> String {
    tidy(
        text.lines()
            .find(|line| !line.trim().is_empty() && !line.starts_with(STACK_MARK))
            .unwrap_or_default(),
    )
}

/// The line of the log that says what went wrong, or else how the process ended.
pub(crate) fn message(status: ExitStatus, log: &str) -> String {
    let marks = ["LLVM ERROR:", "Assertion ", "UNREACHABLE executed", "panicked at", "error:"];
    let marked = marks.iter().find_map(|mark| {
        log.lines().find_map(|line| line.find(mark).map(|start| tidy(&line[start..])))
    });
    marked.unwrap_or_else(|| match (signal(status), first_line(log)) {
        (Some(signal), _) => format!("killed by {}", signal_name(signal)),
        (None, line) if line.is_empty() => status.to_string(),
        (None, line) => format!("{status}: {line}"),
    })
}

/// Shortens a line, and takes out the addresses, which differ from run to run.
pub(crate) fn tidy(line: &str) -> String {
    let line: String = line.trim().chars().take(2 * LONGEST_MESSAGE).collect();
    let mut parts = line.split("0x");
    let first = parts.next().unwrap_or_default().to_owned();
    let line = parts.fold(first, |line, part| {
        let rest = part.trim_start_matches(|c: char| c.is_ascii_hexdigit());
        if part.len() - rest.len() >= 8 { line + "0x..." + rest } else { line + "0x" + part }
    });
    line.chars().map(|c| if c.is_control() { ' ' } else { c }).take(LONGEST_MESSAGE).collect()
}

/// The stacks in a worker's log, each with its calls, innermost first. Where it ends in a crash,
/// only that one counts, unless what failed was an allocation, which any caller could have made.
pub(crate) fn stacks(log: &str) -> Vec<Vec<Address>> {
    let calls = |line: &str| {
        // A frame holds the address after its call.
        let call = |frame: &str| frame.parse::<Address>().ok()?.checked_sub(1);
        Some(line.strip_prefix(STACK_MARK)?.split(' ').filter_map(call).collect())
    };
    let mut stacks: Vec<_> = log.lines().filter_map(calls).collect();
    if log.contains(FRAME_MARK) && !is_out_of_memory(log) {
        stacks.drain(..stacks.len().saturating_sub(1));
    }
    stacks
}

pub(crate) fn is_reporter(function: &str) -> bool {
    REPORTERS.iter().any(|part| function.contains(part))
}

fn frames(log: &str) -> Vec<String> {
    let mut frames: Vec<_> = log
        .lines()
        .filter_map(frame)
        .filter(|frame| !is_reporter(frame))
        .take_while(|frame| !MANAGERS.iter().any(|part| frame.contains(part)))
        .collect();
    frames.dedup();
    frames.truncate(MOST_FRAMES);
    frames
}

/// The function in one line of a backtrace, without its template arguments and parameters. The
/// line is a worker's, or LLVM's: `4  libLLVM.so 0x00007f3c llvm::Value::getName() const + 12`.
fn frame(line: &str) -> Option<String> {
    if let Some(symbol) = line.strip_prefix(FRAME_MARK) {
        return function_name(symbol);
    }
    let (number, rest) = line.trim_start().split_once(' ')?;
    number.parse::<u32>().ok()?;
    let (_address, name) = rest.split_once(" 0x")?.1.split_once(' ')?;
    // The C library's functions have no parameter list, and are of no interest.
    name.contains('(').then(|| bare_name(name))?
}

/// The name behind a C++ symbol, without its template arguments and parameters.
pub(crate) fn function_name(symbol: &str) -> Option<String> {
    let options = DemangleOptions::new().no_params().no_return_type();
    bare_name(&Symbol::new(symbol).ok()?.demangle(&options).ok()?)
}

fn bare_name(name: &str) -> Option<String> {
    let name = name.replace("(anonymous namespace)::", "");
    name.split(['(', '<']).next().filter(|name| !name.is_empty()).map(str::to_owned)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn died(signal: i32, log: &str) -> Result<Outcome, Error> {
        outcome(ExitStatus::from_raw(signal), log, &"gvn".parse().unwrap())
    }

    #[test]
    fn opt_and_a_worker_describe_one_crash_alike() {
        let opt = "Stack dump:\n0.\tProgram arguments: opt -S\n\
            0  libLLVM.so 0x00007f01 llvm::sys::PrintStackTrace(llvm::raw_ostream&, int) + 5\n\
            1  libc.so.6  0x00007f02 abort + 211\n\
            2  libLLVM.so 0x00007f03\n\
            3  libLLVM.so 0x00007f04 llvm::Value::getName() const + 12\n\
            4  libLLVM.so 0x00007f05 llvm::PassManager<llvm::Function>::run(llvm::Function&) + 1\n\
            5  libLLVM.so 0x00007f06 llvm::runPassPipeline(llvm::StringRef) + 1\n";
        let worker = "misfold-frame abort\nmisfold-frame _ZNK4llvm5Value7getNameEv\n";
        let expected = Outcome::Crash {
            message: "killed by SIGSEGV".into(),
            frames: vec!["llvm::Value::getName".into()],
        };
        assert_eq!(died(libc::SIGSEGV, opt).unwrap(), expected);
        assert_eq!(died(libc::SIGSEGV, worker).unwrap(), expected);
    }

    #[test]
    fn a_message_loses_its_addresses_and_keeps_its_constants() {
        let log = "noise\nopt: x.cpp:3: Assertion `n < 0x10' failed at 0x55d0c0ffee00.\n";
        let Ok(Outcome::Crash { message, .. }) = died(libc::SIGABRT, log) else { panic!() };
        assert_eq!(message, "Assertion `n < 0x10' failed at 0x....");
    }

    #[test]
    fn not_every_death_is_a_crash() {
        let misuse = died(libc::SIGABRT, "LLVM ERROR: LICM requires MemorySSA (loop-mssa)");
        assert!(matches!(misuse, Err(Error::Pipeline { .. })));
        let broken = died(libc::SIGABRT, "Bad phi!\nLLVM ERROR: Broken module found, aborted!");
        assert_eq!(broken.unwrap(), Outcome::Invalid { message: "Bad phi!".into(), output: None });
    }
}
