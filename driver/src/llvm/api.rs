//! The part of LLVM's C API that a worker needs. These signatures hold from LLVM 15 on.
//!
//! Every `unsafe` block here calls that API as its headers lay down: handles come from the same
//! library and are disposed of once, and strings end in NUL and outlive the call.

#![allow(unsafe_code)]

use std::collections::HashMap;
use std::ffi::{CStr, CString, c_char, c_int, c_uint, c_void};
use std::path::Path;
use std::ptr;

use libloading::os::unix;

pub(super) type Handle = *mut c_void;
type Text = *const c_char;
/// A string that the caller has to dispose of.
type Message = *mut c_char;

const RETURN_STATUS: c_int = 2;
const FUNCTION_INDEX: c_uint = c_uint::MAX;

/// `LLVMInitializeAllTargets` is an inline function, so each back end is looked up by name.
pub(super) const BACK_ENDS: &str = "AArch64 AMDGPU ARC ARM AVR BPF CSKY DirectX Hexagon Lanai LoongArch M68k \
    MSP430 Mips NVPTX PowerPC RISCV SPIRV Sparc SystemZ VE WebAssembly X86 XCore Xtensa";

macro_rules! functions {
    ($($name:ident($($parameter:ty),*) $(-> $result:ty)?;)*) => {
        #[allow(non_snake_case)]
        pub(super) struct Api {
            $(pub $name: unsafe extern "C" fn($($parameter),*) $(-> $result)?,)*
        }

        impl Api {
            fn load(library: &'static libloading::Library) -> Result<Api, libloading::Error> {
                Ok(Api { $($name: *unsafe { library.get(stringify!($name).as_bytes()) }?,)* })
            }
        }
    };
}

functions! {
    LLVMAddAttributeAtIndex(Handle, c_uint, Handle);
    LLVMAddModuleFlag(Handle, c_int, Text, usize, Handle);
    LLVMContextCreate() -> Handle;
    LLVMContextDispose(Handle);
    LLVMCopyStringRepOfTargetData(Handle) -> Message;
    LLVMCreateMemoryBufferWithMemoryRangeCopy(Text, usize, Text) -> Handle;
    LLVMCreatePassBuilderOptions() -> Handle;
    LLVMCreateStringAttribute(Handle, Text, c_uint, Text, c_uint) -> Handle;
    LLVMCreateTargetDataLayout(Handle) -> Handle;
    LLVMCreateTargetMachine(Handle, Text, Text, Text, c_int, c_int, c_int) -> Handle;
    LLVMDisposeErrorMessage(Message);
    LLVMDisposeMemoryBuffer(Handle);
    LLVMDisposeMessage(Message);
    LLVMDisposeTargetData(Handle);
    LLVMDisposeTargetMachine(Handle);
    LLVMGetBufferSize(Handle) -> usize;
    LLVMGetBufferStart(Handle) -> Text;
    LLVMGetErrorMessage(Handle) -> Message;
    LLVMGetFirstFunction(Handle) -> Handle;
    LLVMGetHostCPUFeatures() -> Message;
    LLVMGetHostCPUName() -> Message;
    LLVMGetModuleFlag(Handle, Text, usize) -> Handle;
    LLVMGetNextFunction(Handle) -> Handle;
    LLVMGetStringAttributeAtIndex(Handle, c_uint, Text, c_uint) -> Handle;
    LLVMGetStringAttributeValue(Handle, *mut c_uint) -> Text;
    LLVMGetTarget(Handle) -> Text;
    LLVMGetTargetFromTriple(Text, *mut Handle, *mut Message) -> c_int;
    LLVMInstallFatalErrorHandler(extern "C" fn(Text));
    LLVMMDStringInContext2(Handle, Text, usize) -> Handle;
    LLVMNormalizeTargetTriple(Text) -> Message;
    LLVMParseCommandLineOptions(c_int, *const Text, Text);
    LLVMParseIRInContext(Handle, Handle, *mut Handle, *mut Message) -> c_int;
    LLVMPrintModuleToString(Handle) -> Message;
    LLVMRunPasses(Handle, Text, Handle, Handle) -> Handle;
    LLVMSetTargetMachineAsmVerbosity(Handle, c_int);
    LLVMTargetMachineEmitToMemoryBuffer(Handle, Handle, c_int, *mut Message, *mut Handle) -> c_int;
    LLVMVerifyModule(Handle, c_int, *mut Message) -> c_int;
}

impl Api {
    pub(super) fn take(&self, message: Message) -> Vec<u8> {
        take_with(message, self.LLVMDisposeMessage)
    }
}

fn take_with(message: Message, dispose: unsafe extern "C" fn(Message)) -> Vec<u8> {
    if message.is_null() {
        return Vec::new();
    }
    let bytes = unsafe { CStr::from_ptr(message) }.to_bytes().to_vec();
    unsafe { dispose(message) };
    bytes
}

/// LLVM would stop reading at a NUL anyway.
pub(super) fn c_string(bytes: impl AsRef<[u8]>) -> CString {
    let before_nul = bytes.as_ref().split(|&byte| byte == 0).next().unwrap_or_default();
    CString::new(before_nul).unwrap_or_default()
}

/// Two lists of a target's features, of which the second has the last word.
pub(super) fn joined(first: &[u8], second: &CStr) -> CString {
    let mut lists = vec![first, second.to_bytes()];
    lists.retain(|list| !list.is_empty());
    c_string(lists.join(&b','))
}

/// The loaded library. It stays until the process ends.
pub struct Llvm {
    library: &'static libloading::Library,
    pub(super) api: &'static Api,
    pub(super) cpu: CString,
    pub(super) features: CString,
    pass_options: Handle,
    /// By triple. Null where the library has no back end.
    machines: HashMap<CString, Handle>,
}

// SAFETY: LLVM ties none of these handles to the thread that made it.
unsafe impl Send for Llvm {}

/// A module in a context of its own, so that its types and constants go with it.
pub struct Module {
    pub(super) api: &'static Api,
    pub(super) context: Handle,
    pub(super) module: Handle,
}

impl Llvm {
    pub fn load(
        path: &Path,
        has_plugins: bool,
        cpu: &str,
        features: &str,
        on_fatal_error: extern "C" fn(Text),
    ) -> Result<Llvm, libloading::Error> {
        // A plugin finds LLVM's symbols among the global ones.
        let scope = if has_plugins { unix::RTLD_GLOBAL } else { unix::RTLD_LOCAL };
        let library = unsafe { unix::Library::open(Some(path), unix::RTLD_LAZY | scope) }?;
        let library: &libloading::Library = Box::leak(Box::new(library.into()));
        let api: &Api = Box::leak(Box::new(Api::load(library)?));
        for back_end in BACK_ENDS.split_whitespace() {
            for part in ["TargetInfo", "Target", "TargetMC"] {
                let name = format!("LLVMInitialize{back_end}{part}");
                if let Ok(initialize) = unsafe { library.get::<extern "C" fn()>(name.as_bytes()) } {
                    initialize();
                }
            }
        }
        unsafe { (api.LLVMInstallFatalErrorHandler)(on_fatal_error) };
        let pass_options = unsafe { (api.LLVMCreatePassBuilderOptions)() };
        let (mut cpu, mut features) = (c_string(cpu), c_string(features));
        if cpu.as_c_str() == c"native" {
            cpu = c_string(api.take(unsafe { (api.LLVMGetHostCPUName)() }));
            features = joined(&api.take(unsafe { (api.LLVMGetHostCPUFeatures)() }), &features);
        }
        Ok(Llvm { library, api, cpu, features, pass_options, machines: HashMap::new() })
    }

    /// Any function that the library exports.
    ///
    /// # Safety
    ///
    /// `T` is a pointer to a function with its signature.
    pub unsafe fn function<T: Copy>(&self, symbol: &str) -> Option<T> {
        unsafe { self.library.get::<T>(symbol.as_bytes()) }.ok().map(|function| *function)
    }

    /// Any one of the library's functions.
    pub fn some_function(&self) -> *const c_void {
        self.api.LLVMRunPasses as *const c_void
    }

    pub fn set_options<'o>(&self, options: impl Iterator<Item = &'o str>) {
        let words: Vec<_> = ["LLVM"].into_iter().chain(options).map(c_string).collect();
        let pointers: Vec<_> = words.iter().map(|word| word.as_ptr()).collect();
        let count = pointers.len() as c_int;
        unsafe { (self.api.LLVMParseCommandLineOptions)(count, pointers.as_ptr(), c"".as_ptr()) };
    }

    pub fn parse(&self, ir: &[u8]) -> Result<Module, Vec<u8>> {
        let api = self.api;
        let context = unsafe { (api.LLVMContextCreate)() };
        let mut parsed = Module { api, context, module: ptr::null_mut() };
        let mut message = ptr::null_mut();
        let failed = unsafe {
            let (start, name) = (ir.as_ptr().cast(), c"<stdin>".as_ptr());
            let buffer = (api.LLVMCreateMemoryBufferWithMemoryRangeCopy)(start, ir.len(), name);
            // This call consumes the buffer.
            (api.LLVMParseIRInContext)(context, buffer, &mut parsed.module, &mut message)
        };
        if failed == 0 { Ok(parsed) } else { Err(api.take(message)) }
    }

    /// Fails if the pipeline cannot be read.
    pub fn run_passes(&mut self, module: &Module, pipeline: &[u8]) -> Result<(), Vec<u8>> {
        let (api, pipeline) = (self.api, c_string(pipeline));
        let machine = self.machine(unsafe { CStr::from_ptr((api.LLVMGetTarget)(module.module)) });
        let options = self.pass_options;
        module.add_features(&self.features);
        let error =
            unsafe { (api.LLVMRunPasses)(module.module, pipeline.as_ptr(), machine, options) };
        if error.is_null() {
            return Ok(());
        }
        Err(take_with(unsafe { (api.LLVMGetErrorMessage)(error) }, api.LLVMDisposeErrorMessage))
    }

    pub fn data_layout(&mut self, triple: &[u8]) -> Option<Vec<u8>> {
        let machine = Some(self.machine(&c_string(triple))).filter(|machine| !machine.is_null())?;
        let layout = unsafe { (self.api.LLVMCreateTargetDataLayout)(machine) };
        let text = self.api.take(unsafe { (self.api.LLVMCopyStringRepOfTargetData)(layout) });
        unsafe { (self.api.LLVMDisposeTargetData)(layout) };
        Some(text)
    }

    /// The target machine that `opt` would make, whose costs steer many passes.
    pub(super) fn machine(&mut self, triple: &CStr) -> Handle {
        let Llvm { api, cpu, features, machines, .. } = self;
        *machines.entry(triple.into()).or_insert_with(|| unsafe {
            let triple = c_string(api.take((api.LLVMNormalizeTargetTriple)(triple.as_ptr())));
            let (mut target, mut message) = (ptr::null_mut(), ptr::null_mut());
            if (api.LLVMGetTargetFromTriple)(triple.as_ptr(), &mut target, &mut message) != 0 {
                api.take(message);
                return ptr::null_mut();
            }
            let (triple, cpu, features) = (triple.as_ptr(), cpu.as_ptr(), features.as_ptr());
            // No code generation level, and the default relocation and code models.
            (api.LLVMCreateTargetMachine)(target, triple, cpu, features, 0, 0, 0)
        })
    }
}

impl Module {
    /// A function's own features replace the target machine's, so `opt` adds `-mattr` to them.
    pub(super) fn add_features(&self, features: &CStr) {
        let (api, key) = (self.api, c"target-features");
        let (key, key_length) = (key.as_ptr(), key.count_bytes() as c_uint);
        let mut function = unsafe { (api.LLVMGetFirstFunction)(self.module) };
        while !function.is_null() && !features.is_empty() {
            unsafe {
                let own =
                    (api.LLVMGetStringAttributeAtIndex)(function, FUNCTION_INDEX, key, key_length);
                if !own.is_null() {
                    let mut length = 0;
                    let own = (api.LLVMGetStringAttributeValue)(own, &mut length);
                    let own = ptr::slice_from_raw_parts(own.cast::<u8>(), length as usize);
                    let all = joined(own.as_ref().unwrap_or_default(), features);
                    let (value, length) = (all.as_ptr(), all.count_bytes() as c_uint);
                    let attribute = (api.LLVMCreateStringAttribute)(
                        self.context,
                        key,
                        key_length,
                        value,
                        length,
                    );
                    (api.LLVMAddAttributeAtIndex)(function, FUNCTION_INDEX, attribute);
                }
                function = (api.LLVMGetNextFunction)(function);
            }
        }
    }

    pub fn verify(&self) -> Result<(), Vec<u8>> {
        let mut message = ptr::null_mut();
        let broken =
            unsafe { (self.api.LLVMVerifyModule)(self.module, RETURN_STATUS, &mut message) };
        let message = self.api.take(message);
        if broken == 0 { Ok(()) } else { Err(message) }
    }

    pub fn print(&self) -> Vec<u8> {
        self.api.take(unsafe { (self.api.LLVMPrintModuleToString)(self.module) })
    }
}

impl Drop for Module {
    fn drop(&mut self) {
        // The context owns the module.
        unsafe { (self.api.LLVMContextDispose)(self.context) };
    }
}
