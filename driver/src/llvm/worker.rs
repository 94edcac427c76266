//! The worker process: this same executable, run again with a library to load.
//!
//! It takes over before `main`, so every program that links this crate, a test binary too, can
//! serve as its own worker. Its stdin is a socket to the client.

#![allow(unsafe_code)]

use std::ffi::{OsString, c_int};
use std::os::fd::FromRawFd;
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, io, mem, ptr};

use super::api::Llvm;
use super::last_words::{handle_signals, log, report_fatal_error, report_signal};
use super::{pass_builder, protocol};
use crate::coverage::{Map, Traps};

const LIBRARY: &str = "MISFOLD_WORKER_LIBRARY";
const CPU: &str = "MISFOLD_WORKER_CPU";
/// One on each line.
const OPTIONS: &str = "MISFOLD_WORKER_OPTIONS";
/// The path of the coverage map, if there is one.
pub const COVERAGE: &str = "MISFOLD_WORKER_COVERAGE";
/// Set if the worker is to limit its own heap, by [`heap_mib`].
pub const LIMITS_HEAP: &str = "MISFOLD_WORKER_LIMITS_HEAP";

/// Makes LLVM keep the names of its passes.
pub const PRINT_PIPELINE: &str = "-print-pipeline-passes";

/// The value of `-mattr`, the one option that belongs to `opt` and that we carry out for it.
pub fn features_in(option: &str) -> Option<&str> {
    option.strip_prefix('-')?.trim_start_matches('-').strip_prefix("mattr=")
}

/// All that those options name, each with its sign.
pub fn features<'o>(options: impl Iterator<Item = &'o str>) -> Vec<String> {
    let features = options.filter_map(features_in).flat_map(|list| list.split(','));
    let signed = |feature: &str| {
        if feature.starts_with(['+', '-']) { feature.to_owned() } else { format!("+{feature}") }
    };
    features.filter(|feature| !feature.is_empty()).map(signed).collect()
}

/// The heap for a module of this length. LLVM needs some tens of bytes for each byte of text, and
/// a pass that has run away takes a gigabyte a second.
pub fn heap_mib(ir_bytes: usize) -> u64 {
    200 + ir_bytes as u64 * 200 / (1 << 20)
}

pub fn command(library: &Path, cpu: &str, options: &[String]) -> io::Result<Command> {
    // On Linux this path still works after a rebuild has replaced the file.
    let is_linux = cfg!(target_os = "linux");
    let executable = if is_linux { PathBuf::from("/proc/self/exe") } else { env::current_exe()? };
    let mut command = Command::new(executable);
    command.arg0("misfold-worker");
    command.env(LIBRARY, library).env(CPU, cpu).env(OPTIONS, options.join("\n"));
    Ok(command)
}

#[used]
#[cfg_attr(target_vendor = "apple", unsafe(link_section = "__DATA,__mod_init_func"))]
#[cfg_attr(not(target_vendor = "apple"), unsafe(link_section = ".init_array"))]
static BEFORE_MAIN: extern "C" fn() = take_over_if_worker;

extern "C" fn take_over_if_worker() {
    let Some(library) = env::var_os(LIBRARY) else { return };
    if let Err(error) = serve(library) {
        log(&[error.to_string().as_bytes(), b"\n"]);
    }
    // SAFETY: ends the process without running LLVM's destructors.
    unsafe { libc::_exit(1) }
}

/// Answers requests until the client goes away.
fn serve(library: OsString) -> Result<(), Box<dyn std::error::Error>> {
    handle_signals();
    let (cpu, options) = (env::var(CPU)?, env::var(OPTIONS)?);
    let features = features(options.lines());
    let mut llvm = Llvm::load(Path::new(&library), &cpu, &features.join(","), report_fatal_error)?;
    llvm.set_options(options.lines().filter(|option| features_in(option).is_none()));
    let traps = env::var_os(COVERAGE).map(|map| arm(Path::new(&map), &llvm)).transpose()?;
    let heap_at_start = env::var_os(LIMITS_HEAP).and_then(|_| heap_bytes());

    // SAFETY: nothing else in this process uses stdin.
    let mut socket = unsafe { UnixStream::from_raw_fd(libc::STDIN_FILENO) };
    protocol::write(&mut socket, &[(protocol::DONE, b"")])?;
    loop {
        let (request, argument) = protocol::read(&mut socket)?;
        let (_, ir) = protocol::read(&mut socket)?;
        if let Some(bytes) = heap_at_start {
            limit_heap(bytes + (heap_mib(ir.len()) << 20));
        }
        let (Ok((tag, text)) | Err((tag, text))) =
            answer(&mut llvm, traps, request, &argument, &ir);
        protocol::write(&mut socket, &[(tag, &text)])?;
    }
}

type Answer = (u8, Vec<u8>);

fn answer(
    llvm: &mut Llvm,
    traps: Option<Traps>,
    request: u8,
    argument: &[u8],
    ir: &[u8],
) -> Result<Answer, Answer> {
    let count = |take: fn(Traps) -> u32| traps.map_or(0, take).to_string().into_bytes();
    match request {
        protocol::DATA_LAYOUT => {
            return Ok((protocol::DONE, llvm.data_layout(argument).unwrap_or_default()));
        }
        protocol::NEW_BLOCKS => return Ok((protocol::DONE, count(Traps::take_new))),
        protocol::RETRACED => return Ok((protocol::DONE, count(Traps::take_retraced))),
        protocol::PRINT_PASSES => {
            _ = pass_builder::print_passes(llvm);
            return Ok((protocol::DONE, Vec::new()));
        }
        protocol::PRINT_PIPELINE => _ = pass_builder::print_next_pipeline(llvm),
        _ => {}
    }
    let module = llvm.parse(ir).map_err(|why| (protocol::BAD_INPUT, why))?;
    module.verify().map_err(|why| (protocol::BAD_INPUT, why))?;
    if request == protocol::VERIFY {
        return Ok((protocol::DONE, Vec::new()));
    }
    if let protocol::EMIT_OBJECT | protocol::EMIT_ASSEMBLY = request {
        Traps::set_in_passes(true);
        let file = llvm.emit(&module, argument, request == protocol::EMIT_OBJECT);
        Traps::set_in_passes(false);
        return Ok((protocol::DONE, file.map_err(|why| (protocol::BAD_PIPELINE, why))?));
    }
    Traps::set_in_passes(true);
    let result = llvm.run_passes(&module, argument);
    Traps::set_in_passes(false);
    result.map_err(|why| (protocol::BAD_PIPELINE, why))?;
    module.verify().map_err(|why| (protocol::BAD_OUTPUT, [why, module.print()].join(&0)))?;
    Ok((protocol::DONE, module.print()))
}

/// What counts against the limit on the heap, where the system says.
fn heap_bytes() -> Option<u64> {
    let status = fs::read_to_string("/proc/self/status").ok()?;
    let kib = status.lines().find_map(|line| line.strip_prefix("VmData:"))?;
    Some(kib.split_whitespace().next()?.parse::<u64>().ok()? << 10)
}

fn limit_heap(bytes: u64) {
    let mut limit = libc::rlimit { rlim_cur: 0, rlim_max: 0 };
    // SAFETY: `limit` is valid for the calls.
    unsafe {
        libc::getrlimit(libc::RLIMIT_DATA, &mut limit);
        limit.rlim_cur = limit.rlim_max.min(bytes);
        libc::setrlimit(libc::RLIMIT_DATA, &limit);
    }
}

fn arm(map: &Path, llvm: &Llvm) -> io::Result<Traps> {
    // SAFETY: the structure is valid for the call, and the client made the map from this library.
    unsafe {
        let mut action: libc::sigaction = mem::zeroed();
        action.sa_sigaction = on_trap as extern "C" fn(_, _, _) as usize;
        action.sa_flags = libc::SA_ONSTACK | libc::SA_SIGINFO;
        libc::sigaction(libc::SIGTRAP, &action, ptr::null_mut());
        Traps::arm(Map::open(map)?, llvm.base())
    }
}

extern "C" fn on_trap(signal: c_int, _: *mut libc::siginfo_t, _context: *mut libc::ucontext_t) {
    #[cfg(all(target_os = "linux", target_arch = "x86_64"))]
    {
        // SAFETY: the kernel passes the context that it will resume.
        let next = unsafe { &mut (*_context).uc_mcontext.gregs[libc::REG_RIP as usize] };
        if let Some(address) = Traps::resume_address(*next as usize) {
            *next = address as _;
            return;
        }
    }
    // SAFETY: this trap is a crash, which has to end the process.
    unsafe { libc::signal(signal, libc::SIG_DFL) };
    report_signal(signal);
}
