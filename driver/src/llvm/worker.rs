//! The worker process: this same executable, run again with a library to load.
//!
//! It takes over before `main`, so every program that links this crate, a test binary too, can
//! serve as its own worker. Its stdin is a socket to the client.

#![allow(unsafe_code)]

use std::ffi::OsString;
use std::os::fd::FromRawFd;
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, io, mem};

use misfold_ir::Dialect;

use super::api::{Llvm, Module};
use super::last_words::{handle_signals, log, report_fatal_error, sample_every};
use super::patches::{self, Patch};
use super::{Library, memory, pass_builder, plugins, probes, protocol, trap};
use crate::coverage::{Map, Traps};

const LIBRARY: &str = "MISFOLD_WORKER_LIBRARY";
const CPU: &str = "MISFOLD_WORKER_CPU";
const RELEASE: &str = "MISFOLD_WORKER_RELEASE";
/// These two have one on each line.
const PLUGINS: &str = "MISFOLD_WORKER_PLUGINS";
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

pub fn command(library: &Library, cpu: &str, options: &[String]) -> io::Result<Command> {
    // On Linux this path still works after a rebuild has replaced the file.
    let is_linux = cfg!(target_os = "linux");
    let executable = if is_linux { PathBuf::from("/proc/self/exe") } else { env::current_exe()? };
    let mut command = Command::new(executable);
    command.arg0("misfold-worker");
    command.env(LIBRARY, &library.path).env(CPU, cpu).env(OPTIONS, options.join("\n"));
    let plugins: Vec<_> = library.plugins.iter().map(|plugin| plugin.as_os_str()).collect();
    command.env(PLUGINS, plugins.join("\n".as_ref())).env(RELEASE, library.release.to_string());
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
    trap::handle_traps();
    let mut llvm = load(Path::new(&library))?;
    // SAFETY: the client made the map from these files.
    let arm = |map: OsString| unsafe { Traps::arm(Map::open(Path::new(&map))?) };
    let traps = env::var_os(COVERAGE).map(arm).transpose()?;
    let mut heap_at_start = env::var_os(LIMITS_HEAP).and_then(|_| heap_bytes());

    // SAFETY: nothing else in this process uses stdin.
    let mut socket = unsafe { UnixStream::from_raw_fd(libc::STDIN_FILENO) };
    protocol::write(&mut socket, &[(protocol::DONE, b"")])?;
    let mut is_sampling = false;
    loop {
        let (request, argument) = protocol::read(&mut socket)?;
        let (_, ir) = protocol::read(&mut socket)?;
        // Code that is made writable counts as heap.
        let adds_heap = request == protocol::SET_PROBES;
        if let Some(bytes) = heap_at_start {
            limit_heap(if adds_heap { u64::MAX } else { bytes + (heap_mib(ir.len()) << 20) });
        }
        let (Ok((tag, text)) | Err((tag, text))) =
            answer(&mut llvm, traps, request, &argument, &ir);
        if mem::replace(&mut is_sampling, request == protocol::SAMPLE_NEXT) {
            sample_every(0);
        }
        if adds_heap {
            heap_at_start = heap_at_start.and_then(|_| heap_bytes());
        }
        protocol::write(&mut socket, &[(tag, &text)])?;
    }
}

fn load(library: &Path) -> Result<Llvm, Box<dyn std::error::Error>> {
    let (cpu, options, plugins) = (env::var(CPU)?, env::var(OPTIONS)?, env::var(PLUGINS)?);
    let features = features(options.lines());
    let llvm =
        Llvm::load(library, !plugins.is_empty(), &cpu, &features.join(","), report_fatal_error)?;
    let (release, mut files) = (Dialect(env::var(RELEASE)?.parse()?), vec![llvm.some_function()]);
    for plugin in plugins.lines().map(Path::new) {
        let name = plugin.file_name().unwrap_or_default().display();
        files.push(plugins::load(plugin, release).map_err(|why| format!("{name}: {why}"))?);
    }
    memory::locate(files.into_iter());
    // A plugin has options too.
    llvm.set_options(options.lines().filter(|option| features_in(option).is_none()));
    Ok(llvm)
}

type Answer = (u8, Vec<u8>);

fn answer(
    llvm: &mut Llvm,
    traps: Option<Traps>,
    request: u8,
    argument: &[u8],
    ir: &[u8],
) -> Result<Answer, Answer> {
    let unable = |error: io::Error| (protocol::UNABLE, error.to_string().into_bytes());
    let text = match request {
        protocol::DATA_LAYOUT => llvm.data_layout(argument).unwrap_or_default(),
        protocol::WATCH => {
            traps.inspect(|traps| traps.watch(protocol::unpack(argument).concat()));
            Vec::new()
        }
        protocol::BLOCKS => protocol::pack(&traps.map(Traps::take).unwrap_or_default()),
        protocol::HITS => protocol::pack(&probes::take_hits()),
        protocol::SET_PROBES => {
            let lists = protocol::unpack(argument);
            // SAFETY: the client read these addresses from the files that are loaded.
            unsafe { probes::set(&lists[0], &lists[1]) }.map(|()| Vec::new()).map_err(unable)?
        }
        protocol::SAMPLE_NEXT => {
            sample_every(protocol::unpack(argument)[0][0]);
            Vec::new()
        }
        protocol::TRY_PATCHES => try_patches(llvm, argument, ir).map_err(unable)?,
        protocol::PRINT_PASSES => {
            pass_builder::print_passes(llvm).map(|()| Vec::new()).unwrap_or_default()
        }
        protocol::VERIFY => read(llvm, ir).map(|_| Vec::new())?,
        protocol::EMIT_OBJECT | protocol::EMIT_ASSEMBLY => {
            let module = read(llvm, ir)?;
            let file = watched(|| llvm.emit(&module, argument, request == protocol::EMIT_OBJECT));
            file.map_err(|why| (protocol::BAD_PIPELINE, why))?
        }
        _ => {
            let module = read(llvm, ir)?;
            if request == protocol::PRINT_PIPELINE {
                pass_builder::print_next_pipeline(llvm);
            }
            watched(|| run_passes(llvm, &module, argument))?;
            module
                .verify()
                .map_err(|why| (protocol::BAD_OUTPUT, [why, module.print()].join(&0)))?;
            module.print()
        }
    };
    Ok((protocol::DONE, text))
}

/// Does the work under test, which alone counts for coverage and for probes.
fn watched<T>(work: impl FnOnce() -> T) -> T {
    Traps::set_in_passes(true);
    let result = probes::armed(work);
    Traps::set_in_passes(false);
    result
}

fn read(llvm: &Llvm, ir: &[u8]) -> Result<Module, Answer> {
    let module = llvm.parse(ir).map_err(|why| (protocol::BAD_INPUT, why))?;
    module.verify().map_err(|why| (protocol::BAD_INPUT, why))?;
    Ok(module)
}

fn run_passes(llvm: &mut Llvm, module: &Module, pipeline: &[u8]) -> Result<(), Answer> {
    match plugins::registered(llvm, |llvm| llvm.run_passes(module, pipeline)) {
        Some(result) => result.map_err(|why| (protocol::BAD_PIPELINE, why)),
        None => Err((protocol::UNABLE, b"it cannot be given a plugin".into())),
    }
}

fn try_patches(llvm: &mut Llvm, mut argument: &[u8], ir: &[u8]) -> io::Result<Vec<u8>> {
    let ((_, pipeline), (_, lists)) =
        (protocol::read(&mut argument)?, protocol::read(&mut argument)?);
    let all: Vec<_> = protocol::unpack(&lists).iter().map(|words| Patch::decode(words)).collect();
    patches::try_each(&all, |patch| {
        let module = llvm.parse(ir).ok()?;
        let mut run = || run_passes(llvm, &module, &pipeline).ok();
        match patch {
            // SAFETY: patches are tried only in a fork.
            Some(patch) => unsafe { patch.applied(run) }.ok()??,
            None => run()?,
        }
        module.verify().ok().map(|()| module.print())
    })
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
