//! What `opt` can do and the C API cannot, done through the C++ functions that libLLVM exports.
//!
//! `LLVMRunPasses` keeps its `PassBuilder` to itself, so a [`Detour`] catches it on the way. No
//! C++ object is looked into: pointers are only passed on, as the Itanium ABI lays down. Each
//! function here gives `None` if the library or the machine lacks what it needs.

#![allow(unsafe_code)]

use std::cell::Cell;
use std::{mem, ptr};

use super::api::{Handle, Llvm};
use super::detour::Detour;

const ERRS: &str = "_ZN4llvm4errsEv";
const PRINT_PASS_NAMES: &str = "_ZN4llvm11PassBuilder14printPassNamesERNS_11raw_ostreamE";
const PARSE_PIPELINE: &str = "_ZN4llvm11PassBuilder17parsePassPipelineERNS_11PassManagerINS_6Module\
    ENS_15AnalysisManagerIS2_JEEEJEEENS_9StringRefE";
const PRINT_PIPELINE: &str = "_ZN4llvm11PassManagerINS_6ModuleENS_15AnalysisManagerIS1_JEEEJEE\
    13printPipelineERNS_11raw_ostreamENS_12function_refIFNS_9StringRefES8_EEE";
const REGISTER_CALLBACKS: &str = "_ZN4llvm24StandardInstrumentations17registerCallbacksERNS_\
    28PassInstrumentationCallbacksEPNS_15AnalysisManagerINS_6ModuleEJEEE";
const NAME_OF_CLASS: &str =
    "_ZN4llvm28PassInstrumentationCallbacks23getPassNameForClassNameENS_9StringRefE";

#[repr(C)]
#[derive(Clone, Copy)]
struct StringRef(*const u8, usize);

type Errs = extern "C" fn() -> Handle;
type NameOfClass = extern "C" fn(Handle, StringRef) -> StringRef;
/// The last two make up a `function_ref`.
type PrintPipeline = extern "C" fn(Handle, Handle, NameOfClass, Handle);
type RegisterCallbacks = extern "C" fn(Handle, Handle, Handle);
/// The first is where the `Error` is returned.
type ParsePipeline = extern "C" fn(Handle, Handle, Handle, StringRef) -> Handle;

static REGISTERING: Detour = Detour::new();
static PARSING: Detour = Detour::new();

thread_local! {
    static PRINTER: Cell<Option<(Errs, PrintPipeline, NameOfClass)>> = const { Cell::new(None) };
    /// The `PassInstrumentationCallbacks`, which know each class's name in a pipeline.
    static CALLBACKS: Cell<Handle> = const { Cell::new(ptr::null_mut()) };
}

/// Logs what `opt --print-passes` prints.
pub fn print_passes(llvm: &Llvm) -> Option<()> {
    // SAFETY: these are the signatures. The method does not use its object, and may become static.
    let (errs, print): (Errs, extern "C" fn(Handle, Handle)) =
        unsafe { (llvm.function(ERRS)?, llvm.function(PRINT_PASS_NAMES)?) };
    print(errs(), errs());
    Some(())
}

/// Makes the next `LLVMRunPasses` log what `opt -print-pipeline-passes` prints.
pub fn print_next_pipeline(llvm: &Llvm) -> Option<()> {
    // SAFETY: the types above are these functions' signatures.
    unsafe {
        let printer =
            (llvm.function(ERRS)?, llvm.function(PRINT_PIPELINE)?, llvm.function(NAME_OF_CLASS)?);
        PRINTER.set(Some(printer));
        REGISTERING.set(llvm.function(REGISTER_CALLBACKS)?, register_callbacks as *const ())?;
        PARSING.set(llvm.function(PARSE_PIPELINE)?, parse_pipeline as *const ())
    }
}

extern "C" fn register_callbacks(this: Handle, callbacks: Handle, analyses: Handle) {
    CALLBACKS.set(callbacks);
    // SAFETY: the detour that led here was set on this function.
    let real: RegisterCallbacks = unsafe { mem::transmute(REGISTERING.remove()) };
    real(this, callbacks, analyses);
}

extern "C" fn parse_pipeline(
    error: Handle,
    this: Handle,
    passes: Handle,
    text: StringRef,
) -> Handle {
    // SAFETY: the detour that led here was set on this function.
    let real: ParsePipeline = unsafe { mem::transmute(PARSING.remove()) };
    let result = real(error, this, passes, text);
    let callbacks = CALLBACKS.replace(ptr::null_mut());
    if let Some((errs, print, _)) = PRINTER.get()
        && !callbacks.is_null()
    {
        print(passes, errs(), name_of_class, callbacks);
    }
    result
}

extern "C" fn name_of_class(callbacks: Handle, class: StringRef) -> StringRef {
    let name = PRINTER.get().map(|(.., name_of_class)| name_of_class(callbacks, class));
    name.filter(|name| name.1 > 0).unwrap_or(class)
}
