//! Pass plugins in a worker, which the C API has no way to load.
//!
//! `LLVMRunPasses` makes a `PassBuilder` and first of all calls its `registerLoopAnalyses`. A
//! [`Detour`] from there hands the builder to each plugin, as `opt` would.

#![allow(unsafe_code)]

use std::cell::RefCell;
use std::ffi::{CStr, c_char, c_void};
use std::mem;
use std::path::Path;

use libloading::os::unix::{Library, RTLD_GLOBAL, RTLD_NOW};
use misfold_ir::{Dialect, Feature};

use super::api::{Handle, Llvm};
use super::detour::Detour;

const REGISTER_LOOP_ANALYSES: &str = "_ZN4llvm11PassBuilder20registerLoopAnalysesERNS_15AnalysisManager\
    INS_4LoopEJRNS_27LoopStandardAnalysisResultsEEEE";

type Register = extern "C" fn(Handle);

/// `PassPluginLibraryInfo`, with room for what later releases add to it.
#[repr(C)]
struct Info {
    api_version: u32,
    name: *const c_char,
    version: *const c_char,
    register: Option<Register>,
    later: [mem::MaybeUninit<usize>; 12],
}

static DETOUR: Detour = Detour::new();

thread_local! {
    static CALLBACKS: RefCell<Vec<Register>> = const { RefCell::new(Vec::new()) };
}

/// Gives one of the plugin's functions, or why it does not fit this release.
pub fn load(path: &Path, release: Dialect) -> Result<*const c_void, String> {
    // SAFETY: the user has named this code to be run, and the signature is that of LLVM's header.
    let get_info: extern "C" fn() -> Info = unsafe {
        let library = Library::open(Some(path), RTLD_NOW | RTLD_GLOBAL).map_err(|error| {
            error.to_string().trim_start_matches(&format!("{}: ", path.display())).to_owned()
        })?;
        let library = Box::leak(Box::new(library));
        *library.get(b"llvmGetPassPluginInfo").map_err(|_| "it has no `llvmGetPassPluginInfo`")?
    };
    let info = get_info();
    let expected = if release.has(Feature::PluginApi2) { 2 } else { 1 };
    if info.api_version != expected && release <= Dialect::NEWEST {
        return Err(format!(
            "it has version {} of the plugin API, not {expected}",
            info.api_version
        ));
    }
    // SAFETY: the header makes this a C string.
    let version = unsafe { info.version.as_ref().map(|start| CStr::from_ptr(start)) };
    if let Some(built_for) = version.and_then(|version| llvm_release(version.to_str().ok()?))
        && built_for != release
    {
        return Err(format!("it says that it was built for LLVM {built_for}"));
    }
    CALLBACKS.with_borrow_mut(|callbacks| callbacks.extend(info.register));
    Ok(get_info as *const c_void)
}

/// Most plugins give `LLVM_VERSION_STRING` as their own version.
fn llvm_release(version: &str) -> Option<Dialect> {
    let [major, "0" | "1", _] = version.split('.').collect::<Vec<_>>()[..] else { return None };
    Some(Dialect(major.parse().ok()?)).filter(|release| (11..100).contains(&release.0))
}

/// Runs `run_passes` so that it knows the plugins. Gives `None` if that could not be done.
pub fn registered<T>(llvm: &mut Llvm, run_passes: impl FnOnce(&mut Llvm) -> T) -> Option<T> {
    if CALLBACKS.with_borrow(Vec::is_empty) {
        return Some(run_passes(llvm));
    }
    // SAFETY: the two have the same signature.
    unsafe { DETOUR.set(llvm.function(REGISTER_LOOP_ANALYSES)?, register as *const ()) }?;
    let result = run_passes(llvm);
    // The detour is still there if the call was inlined.
    DETOUR.remove().is_null().then_some(result)
}

extern "C" fn register(builder: Handle, analyses: Handle) {
    // SAFETY: the detour that led here was set on this function.
    let real: extern "C" fn(Handle, Handle) = unsafe { mem::transmute(DETOUR.remove()) };
    CALLBACKS.with_borrow(|callbacks| callbacks.iter().for_each(|register| register(builder)));
    real(builder, analyses);
}
