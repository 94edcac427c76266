//! The worker process: this same executable, run again with a library to load.
//!
//! It takes over before `main`, so every program that links this crate, a test binary too, can
//! serve as its own worker. Its stdin is a socket to the client.

#![allow(unsafe_code)]

use std::ffi::{CStr, OsString, c_char, c_int, c_void};
use std::os::fd::FromRawFd;
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, io, mem, ptr};

use super::api::Llvm;
use super::protocol;
use crate::coverage::{Map, Traps};
use crate::crash::FRAME_MARK;

const LIBRARY: &str = "MISFOLD_WORKER_LIBRARY";
const CPU: &str = "MISFOLD_WORKER_CPU";
/// One on each line.
const OPTIONS: &str = "MISFOLD_WORKER_OPTIONS";
/// The path of the coverage map, if there is one.
pub const COVERAGE: &str = "MISFOLD_WORKER_COVERAGE";

/// The one option that belongs to `opt` and that we carry out for it.
pub const FEATURES: &str = "-mattr=";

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
    let features: Vec<_> = options.lines().filter_map(|o| o.strip_prefix(FEATURES)).collect();
    let mut llvm = Llvm::load(Path::new(&library), &cpu, &features.join(","), report_fatal_error)?;
    llvm.set_options(options.lines().filter(|option| !option.starts_with(FEATURES)));
    let traps = env::var_os(COVERAGE).map(|map| arm(Path::new(&map), &llvm)).transpose()?;

    // SAFETY: nothing else in this process uses stdin.
    let mut socket = unsafe { UnixStream::from_raw_fd(libc::STDIN_FILENO) };
    protocol::write(&mut socket, &[(protocol::DONE, b"")])?;
    loop {
        let (request, argument) = protocol::read(&mut socket)?;
        let (_, ir) = protocol::read(&mut socket)?;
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
        _ => {}
    }
    let module = llvm.parse(ir).map_err(|why| (protocol::BAD_INPUT, why))?;
    module.verify().map_err(|why| (protocol::BAD_INPUT, why))?;
    if request == protocol::VERIFY {
        return Ok((protocol::DONE, Vec::new()));
    }
    Traps::set_in_passes(true);
    let result = llvm.run_passes(&module, argument);
    Traps::set_in_passes(false);
    result.map_err(|why| (protocol::BAD_PIPELINE, why))?;
    module.verify().map_err(|why| (protocol::BAD_OUTPUT, [why, module.print()].join(&0)))?;
    Ok((protocol::DONE, module.print()))
}

fn handle_signals() {
    // A stack of its own lets the handler report a stack overflow.
    let stack = vec![0u8; 256 << 10].leak();
    // SAFETY: the structures are valid for the calls, and the stack is never freed.
    unsafe {
        // The first call loads the unwinder, which a handler must not have to do.
        libc::backtrace([ptr::null_mut()].as_mut_ptr(), 1);
        let stack =
            libc::stack_t { ss_sp: stack.as_mut_ptr().cast(), ss_flags: 0, ss_size: stack.len() };
        libc::sigaltstack(&stack, ptr::null_mut());
        let mut action: libc::sigaction = mem::zeroed();
        action.sa_sigaction = report_signal as extern "C" fn(c_int) as usize;
        action.sa_flags = libc::SA_ONSTACK | libc::SA_RESETHAND;
        for signal in
            [libc::SIGSEGV, libc::SIGBUS, libc::SIGILL, libc::SIGFPE, libc::SIGABRT, libc::SIGTRAP]
        {
            libc::sigaction(signal, &action, ptr::null_mut());
        }
        // The client decides when a worker stops.
        libc::signal(libc::SIGINT, libc::SIG_IGN);
        libc::signal(libc::SIGTERM, libc::SIG_IGN);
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

extern "C" fn report_signal(signal: c_int) {
    log_frames();
    // SAFETY: the handler has been reset, so this ends the process with the same signal.
    unsafe { libc::raise(signal) };
}

extern "C" fn report_fatal_error(reason: *const c_char) {
    // SAFETY: LLVM passes a C string.
    log(&[b"LLVM ERROR: ", unsafe { CStr::from_ptr(reason) }.to_bytes(), b"\n"]);
    log_frames();
    // SAFETY: LLVM cannot go on after a fatal error.
    unsafe { libc::_exit(1) }
}

/// Names the frames that have a dynamic symbol. It does not allocate, since the heap may be broken.
fn log_frames() {
    let mut addresses = [ptr::null_mut::<c_void>(); 64];
    // SAFETY: the buffer has the length given, and a name from `dladdr` is a C string.
    unsafe {
        let count = libc::backtrace(addresses.as_mut_ptr(), addresses.len() as _);
        for &address in &addresses[..count as usize] {
            let mut info: libc::Dl_info = mem::zeroed();
            if libc::dladdr(address, &mut info) != 0 && !info.dli_sname.is_null() {
                log(&[FRAME_MARK.as_bytes(), CStr::from_ptr(info.dli_sname).to_bytes(), b"\n"]);
            }
        }
    }
}

fn log(parts: &[&[u8]]) {
    for part in parts {
        // SAFETY: the pointer and the length are those of a slice.
        unsafe { libc::write(libc::STDERR_FILENO, part.as_ptr().cast(), part.len()) };
    }
}
